//! The rules behind problems. Each has a case that fails or warns, and a near case that must do neither.
//! `docs/development.md` describes a case.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

// Without the path, rustfmt looks for these in `problems/`.
#[path = "support"]
#[allow(dead_code, reason = "the other cases use the rest")]
mod support {
    pub mod engine;
    pub mod json;
    pub mod stub;
    pub mod suite;
}

use std::{collections::BTreeSet, sync::Arc};

use cfn_evaluate::internals::resource_types::failures::rule_ids;
use serde_json::{Value as Json, json};
use support::{
    engine,
    json::{entries, items, mismatch},
    stub::Stub,
    suite,
};

#[test]
fn every_case_holds() {
    suite::run(suite::read_cases("problems"), mismatches);
}

#[test]
fn each_rule_has_a_case_that_finds_something_and_one_that_finds_nothing() {
    let cases = suite::read_cases("problems");
    for is_sound in [true, false] {
        let of_kind = cases.iter().map(|(_, case)| case).filter(|case| (case["gives"] == "nothing") == is_sound);
        let covered: BTreeSet<&str> = of_kind.filter_map(|case| case["rule"].as_str()).collect();
        assert_eq!(covered, rule_ids().into_iter().collect(), "among the cases where is_sound is {is_sound}");
    }
}

#[test]
fn each_quota_holds_at_its_bound() {
    let entries = [
        ("Resources", 500, json!({ "Type": "AWS::CloudFormation::WaitConditionHandle" })),
        ("Outputs", 200, json!({ "Value": "v" })),
        ("Parameters", 200, json!({ "Type": "String", "Default": "v" })),
        ("Mappings", 200, json!({ "a": { "b": "v" } })),
    ];
    for (section, most, entry) in entries {
        let with = |count| json!({ section: (0..count).map(|at| (format!("N{at}"), entry.clone())).collect::<Json>() });
        for (count, gives) in [(most, "nothing"), (most + 1, "TEMPLATE_INVALID")] {
            let case = json!({ "deployed": with(1), "template": with(count), "gives": gives });
            assert_eq!(mismatches(&case), [""; 0], "{count} {section}");
        }
    }
    for (bytes, gives) in [(1_000_000, "nothing"), (1_100_000, "TEMPLATE_INVALID")] {
        let template = json!({ "Resources": {}, "Metadata": { "Note": "n".repeat(bytes) } });
        assert_eq!(mismatches(&json!({ "template": template, "gives": gives })), [""; 0], "{bytes} bytes");
    }
}

#[test]
fn a_snapshot_without_the_read_of_a_name_warns_and_is_complete() {
    let template = json!({ "Resources": { "Orders": { "Type": "AWS::DynamoDB::Table", "Properties": { "TableName": "orders" } } } });
    let mut options = json!({ "stackName": "app", "region": "us-east-1", "template": template });
    let aws = Arc::new(Stub::new(&Json::Null, &json!({ "Resources": {} })));
    let recorded = engine::call("diffTemplate", &options, &aws).unwrap_or_else(|thrown| panic!("{thrown:?}"));
    options["snapshot"] = recorded["snapshot"].clone();
    assert_eq!(remove_reads(&mut options["snapshot"]), 1);

    let replayed = engine::call("diffTemplate", &options, &aws).unwrap_or_else(|thrown| panic!("{thrown:?}"));
    let warning =
        "The account may already have the name of 'Orders': the snapshot lacks that read; record the snapshot again.";
    let mut wanted = recorded["result"].clone();
    wanted["warnings"] = json!([warning]);
    assert_eq!(replayed["result"], wanted);
}

/// Gives how many reads of Cloud Control it has removed.
fn remove_reads(snapshot: &mut Json) -> usize {
    let Some(members) = snapshot.as_object_mut() else { return 0 };
    let count = members.len();
    members.retain(|query, _| !query.starts_with("read "));
    count - members.len() + members.values_mut().map(remove_reads).sum::<usize>()
}

/// The account of a case, in which the stack `app` has every resource of `deployed` that has no condition.
fn stub_of(case: &Json) -> Stub {
    let mut account = case["account"].clone();
    for (logical_id, resource) in entries(&case["deployed"]["Resources"]) {
        let physical_id = case["ids"].get(logical_id).cloned().unwrap_or(json!(logical_id.to_lowercase() + "-1"));
        if resource.get("Condition").is_none() || case["ids"].get(logical_id).is_some() {
            let listed = &mut account["stacks"]["app"]["resources"][logical_id];
            (listed["type"], listed["physicalId"]) = (resource["Type"].clone(), physical_id);
        }
    }
    Stub::new(&account, &case["deployed"])
}

fn mismatches(case: &Json) -> Vec<String> {
    let aws = Arc::new(stub_of(case));
    let stack_name = if case["deployed"].is_null() { "new" } else { "app" };
    let mut options = json!({ "stackName": stack_name, "region": "us-east-1", "template": case["template"] });
    for (name, value) in entries(&case["options"]) {
        options[name] = value.clone();
    }
    let outcome = engine::call("diffTemplate", &options, &aws).unwrap_or_else(|thrown| panic!("{thrown:?}"));
    let mut found = judge(case, &outcome);
    for (api, most) in entries(&case["maxCalls"]) {
        let count = aws.calls().get(api).copied().unwrap_or_default();
        found.extend((count > most.as_u64().unwrap()).then(|| mismatch(&format!("calls of {api}"), count, most)));
    }

    options["snapshot"] = outcome["snapshot"].clone();
    let replayed = engine::call("diffTemplate", &options, &Arc::new(Stub::new(&Json::Null, &Json::Null)));
    let replayed = replayed.unwrap_or_else(|thrown| panic!("{thrown:?}"));
    found.extend(
        (replayed["result"] != outcome["result"]).then(|| mismatch("replay", &replayed["result"], &outcome["result"])),
    );
    found
}

fn with_nested<'a>(diff: &'a Json, key: &str) -> Vec<&'a Json> {
    let nested = entries(&diff["nestedStacks"]).flat_map(|(_, nested)| with_nested(nested, key));
    items(&diff[key]).iter().chain(nested).collect()
}

fn judge(case: &Json, outcome: &Json) -> Vec<String> {
    let problems = with_nested(&outcome["result"], "problems");
    let mut warnings = with_nested(&outcome["result"], "warnings");
    let is_about_a_rule =
        |text: &str| text.starts_with("Resource '") || text.contains(" may fail") || text.contains(" may already");
    warnings.retain(|warning| is_about_a_rule(warning.as_str().unwrap()));
    let mut gives: BTreeSet<&str> = problems.iter().map(|problem| problem["code"].as_str().unwrap()).collect();
    if gives.is_empty() {
        gives.insert(if warnings.is_empty() { "nothing" } else { "a warning" });
    }

    let told = json!([problems, warnings]).to_string();
    let mut found = Vec::new();
    if gives != BTreeSet::from([case["gives"].as_str().unwrap()]) {
        found.push(mismatch("gives", &told, &case["gives"]));
    }
    if problems.iter().any(|problem| problem["remedy"].as_str().is_none_or(|remedy| remedy.len() < 10)) {
        found.push(mismatch("remedies", &told, "one for each problem"));
    }
    for text in items(&case["says"]).iter().filter(|text| !told.contains(text.as_str().unwrap())) {
        found.push(mismatch("says", &told, text));
    }
    for text in items(&case["neverShown"]).iter().filter(|text| outcome.to_string().contains(text.as_str().unwrap())) {
        found.push(mismatch("neverShown", outcome, text));
    }
    found
}
