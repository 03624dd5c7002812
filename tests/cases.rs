//! The language and the attributes as data: each case in `cases/` runs against an account in memory, and again
//! from its own snapshot. `docs/development.md` describes a case.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

// Without the path, rustfmt looks for these in `cases/`.
#[path = "support"]
mod support {
    pub mod engine;
    pub mod json;
    pub mod stub;
    pub mod suite;
}

use std::sync::Arc;

use serde_json::{Value as Json, json};
use support::{
    engine,
    json::{as_in_javascript, at, differences, entries, items, mismatch, pinned_diff, pinned_reports},
    stub::Stub,
    suite,
};

const EXPECTATIONS: &[&str] = &[
    "values",
    "absent",
    "variables",
    "unresolved",
    "diff",
    "access",
    "result",
    "warnings",
    "neverShown",
    "neverRecorded",
    "maxCalls",
    "throws",
];

#[test]
fn every_case_holds() {
    suite::run(suite::read_cases("cases"), problems_of);
}

fn problems_of(case: &Json) -> Vec<String> {
    let wanted = &case["expect"];
    if let Some((key, _)) = entries(wanted).find(|(key, _)| !EXPECTATIONS.contains(&key.as_str())) {
        return vec![format!("nothing checks `expect.{key}`")];
    }
    let aws = Arc::new(Stub::new(&case["account"], &case["template"]));
    let mut options = json!({ "stackName": "app", "region": aws.region(), "template": case["template"] });
    for (name, value) in entries(&case["options"]) {
        options[name] = value.clone();
    }

    let function = case["call"].as_str().unwrap_or("evaluateTemplate");
    match (engine::call(function, &options, &aws), wanted["throws"].as_str()) {
        (Ok(outcome), None) => {
            let outcome = as_in_javascript(&outcome);
            [
                value_problems(&outcome["result"], wanted),
                result_problems(&outcome["result"], wanted),
                text_problems(&outcome, wanted),
                call_problems(&aws, wanted),
                replay_problems(function, &outcome, options, wanted),
            ]
            .concat()
        }
        (Ok(_), Some(code)) => vec![mismatch("throws", "a result", code)],
        (Err(thrown), Some(code)) if thrown.codes.contains(&code.to_owned()) => Vec::new(),
        (Err(thrown), code) => vec![mismatch("throws", format!("{thrown:?}"), code.unwrap_or("a result"))],
    }
}

fn value_problems(result: &Json, wanted: &Json) -> Vec<String> {
    let mut problems = Vec::new();
    for (path, value) in entries(&wanted["values"]) {
        match at(&result["template"], path) {
            Some(got) => problems.extend(differences(path, got, value)),
            None => problems.push(mismatch(path, "nothing", value)),
        }
    }
    for path in texts(&wanted["absent"]) {
        if let Some(got) = at(&result["template"], path) {
            problems.push(mismatch(path, got, "nothing"));
        }
    }
    for (name, value) in entries(&wanted["variables"]) {
        problems.extend(differences(name, &result["variables"][name], value));
    }
    let wanted_reports = json!(items(&wanted["unresolved"]));
    if pinned_reports(result) != wanted_reports {
        problems.push(mismatch("unresolved", &result["unresolved"], wanted_reports));
    }
    problems
}

fn result_problems(result: &Json, wanted: &Json) -> Vec<String> {
    let mut problems = Vec::new();
    if let Some(access) = wanted.get("access") {
        problems.extend(differences("access: ", &result["access"], access));
    }
    if (result.get("problems").is_some() && wanted.get("access").is_none()) || wanted.get("diff").is_some() {
        problems.extend(differences("diff: ", &pinned_diff(result), &wanted["diff"]));
    }
    for (path, value) in entries(&wanted["result"]) {
        problems.extend(differences(path, at(result, path).unwrap_or(&Json::Null), value));
    }
    problems
}

fn text_problems(outcome: &Json, wanted: &Json) -> Vec<String> {
    let mut problems = Vec::new();
    let warnings = &outcome["result"]["warnings"];
    if wanted["warnings"] == json!([]) && !items(warnings).is_empty() {
        problems.push(mismatch("warnings", warnings, "none"));
    }
    for text in texts(&wanted["warnings"]) {
        if !texts(warnings).any(|warning| warning.contains(text)) {
            problems.push(mismatch("warnings", warnings, format!("one that holds '{text}'")));
        }
    }
    for text in texts(&wanted["neverShown"]) {
        for part in ["result", "snapshot"] {
            if outcome[part].to_string().contains(text) {
                problems.push(mismatch(part, &outcome[part], format!("no '{text}' in it")));
            }
        }
    }
    for text in texts(&wanted["neverRecorded"]) {
        if outcome["snapshot"].to_string().contains(text) {
            problems.push(mismatch("snapshot", &outcome["snapshot"], format!("no '{text}' in it")));
        }
    }
    problems
}

fn call_problems(aws: &Stub, wanted: &Json) -> Vec<String> {
    let mut problems = Vec::new();
    for (api, count) in aws.calls() {
        if let Some(most) = wanted["maxCalls"][&api].as_u64()
            && count > most
        {
            problems.push(mismatch(&format!("calls of {api}"), count, format!("at most {most}")));
        }
    }
    problems
}

/// The snapshot must give the very same result, wording included, with no call. If it leaves a secret out, it must
/// report that. Offline, no snapshot is needed.
fn replay_problems(function: &str, outcome: &Json, mut options: Json, wanted: &Json) -> Vec<String> {
    if options["offline"] != true {
        options["snapshot"] = outcome["snapshot"].clone();
    }
    let aws = Arc::new(Stub::new(&Json::Null, &Json::Null));
    let mut problems = match engine::call(function, &options, &aws) {
        Ok(replayed) if !wanted["neverRecorded"].is_null() => {
            let reports = &replayed["result"]["unresolved"];
            let is_reported = items(reports).iter().any(|report| report["code"] == "NOT_IN_SNAPSHOT");
            if is_reported { Vec::new() } else { vec![mismatch("replay", reports, "a NOT_IN_SNAPSHOT report")] }
        }
        Ok(replayed) => differences("replay: ", &as_in_javascript(&replayed["result"]), &outcome["result"]),
        Err(thrown) => vec![mismatch("replay", thrown.message, "a result")],
    };
    if !aws.calls().is_empty() {
        problems.push(mismatch("calls of the replay", json!(aws.calls()), "none"));
    }
    problems
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    items(list).iter().map(|text| text.as_str().unwrap())
}
