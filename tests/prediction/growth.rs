//! Shapes whose diff could cost more than their size, in work or in depth.

use cfn_evaluate::{Options, limits};
use serde_json::{Value as Json, json};

use crate::{
    diff, diff_of_app, entries, evaluation_of_app, local, selected,
    support::{Account, arn_of, request},
};

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";
const TOPIC: &str = "AWS::SNS::Topic";

/// The entry of an account for a stack that is deployed from this template.
fn deployed(template: &Json) -> Json {
    let listed = entries(&template["Resources"]).map(|(id, resource)| (id, json!([resource["Type"], id])));
    json!({ "template": template, "resources": listed.collect::<Json>() })
}

fn resources_of_diff(before: &Json, after: &Json) -> Json {
    let account = Account::of(json!({ "stacks": { "app": deployed(before) } }));
    diff(account.source(8), request(&after.to_string()))["result"]["resources"].take()
}

/// The paths at which two values of one property differ.
fn paths(before: Json, after: Json) -> Vec<String> {
    let template = |value| json!({ "Resources": { "R": { "Type": TOPIC, "Properties": { "P": value } } } });
    let resources = resources_of_diff(&template(before), &template(after));
    let changes = resources["R"]["changes"].as_array().unwrap().iter();
    changes.map(|change| change["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_new_item_in_a_long_list_is_one_change() {
    let before: Vec<usize> = (0..5000).collect();
    let mut after = before.clone();
    after.insert(2500, 9999);
    assert_eq!(paths(json!(before), json!(after)), ["Properties.P.2500"]);
}

#[test]
fn additions_far_apart_in_a_long_list_are_one_change_each() {
    let distinct: Vec<String> = (0..10_000).map(|index| format!("10.0.{index}")).collect();
    let repeated: Vec<String> = (0..10_000).map(|index| format!("10.0.{}", index % 3)).collect();
    for (before, added) in [(distinct, "new"), (repeated, "10.0.1")] {
        let mut after = before.clone();
        after.insert(0, added.to_owned());
        after.insert(9999, added.to_owned());
        let paths = paths(json!(before), json!(after));
        assert_eq!(paths.len(), 2, "{added}");
        assert_eq!(paths[0], "Properties.P.0");
    }
}

#[test]
fn any_number_of_new_items_in_a_long_list_are_one_change_each() {
    let before: Vec<usize> = (0..6000).filter(|number| number % 3 != 0).collect();
    assert_eq!(paths(json!(before), json!((0..6000).collect::<Vec<_>>())).len(), 2000);
}

#[test]
fn a_long_list_that_is_reversed_is_compared_by_position() {
    let before: Vec<usize> = (0..5000).collect();
    let paths = paths(json!(before), json!(before.iter().rev().collect::<Vec<_>>()));
    assert_eq!(paths, before.iter().map(|index| format!("Properties.P.{index}")).collect::<Vec<_>>());
}

#[test]
fn keys_outside_ascii_are_not_each_compared_with_all_others() {
    const COUNT: usize = 20_000;
    let map = |prefix: &str| (0..COUNT).map(|index| (format!("{prefix}{index}"), json!(1))).collect();
    assert_eq!(paths(map("a?"), map("bé")).len(), 2 * COUNT);
}

#[test]
fn the_deepest_value_is_compared() {
    // The JSON parser of these tests takes no more than this.
    const DEPTH: usize = 100;
    let nested = |leaf: Json| (0..DEPTH).fold(leaf, |inner, _| json!({ "k": inner, "r": { "Ref": "AWS::Region" } }));
    assert_eq!(paths(nested(json!("a")), nested(json!("b"))), [format!("Properties.P{}", ".k".repeat(DEPTH))]);
}

#[test]
fn a_change_runs_through_a_chain_of_all_the_resources_of_a_stack() {
    const COUNT: usize = 500;
    let template = |first: &str| {
        let topic = |index: usize| {
            let last = json!({ "Fn::GetAtt": [format!("T{}", index + 1), "DisplayName"] });
            let name = if index + 1 == COUNT { json!(first) } else { last };
            (format!("T{index}"), json!({ "Type": TOPIC, "Properties": { "DisplayName": name } }))
        };
        json!({ "Resources": (0..COUNT).map(topic).collect::<Json>() })
    };
    let resources = resources_of_diff(&template("a"), &template("b"));
    assert_eq!(entries(&resources).filter(|(_, resource)| resource["action"] == "update").count(), COUNT);
}

#[test]
fn an_output_that_each_level_reads_twice_is_judged_once() {
    let output = |value: Json| json!({ "O": { "Value": { "Fn::Join": ["", [value, value]] } } });
    let innermost = |block: &str| {
        let vpc = json!({ "Type": "AWS::EC2::VPC", "Properties": { "CidrBlock": block } });
        json!({ "Resources": { "Vpc": vpc }, "Outputs": output(json!({ "Ref": "Vpc" })) })
    };
    let parent = json!({ "Resources": { "C": { "Type": NESTED_STACK } }, "Outputs": output(json!({ "Fn::GetAtt": "C.Outputs.O" })) });
    let levels = limits::STACK_DEPTH;
    let mut stacks = json!({ format!("s{levels}"): deployed(&innermost("10.0.0.0/16")) });
    let mut template = local(&innermost("10.1.0.0/16"));
    for level in (0..levels).rev() {
        let child = json!({ "C": [NESTED_STACK, arn_of(&format!("s{}", level + 1))] });
        stacks[format!("s{level}")] = json!({ "template": parent, "resources": child, "outputs": { "O": "old" } });
        template = local(&parent).with_nested("C", template);
    }
    let outcome = diff_of_app(Account::of(json!({ "stacks": stacks })).source(8), vec![selected("s0", template)]);
    assert_eq!(outcome["result"]["s0"]["outputs"]["O"]["action"], "update");
}

fn topic_named(name: Json) -> Json {
    json!({ "Resources": { "Note": { "Type": TOPIC, "Properties": { "DisplayName": name } } } })
}

#[test]
fn hundreds_of_stacks_may_import_one_export_from_outside() {
    let template = topic_named(json!({ "Fn::ImportValue": "vpc" }));
    let names: Vec<String> = (0..300).map(|index| format!("app{index}")).collect();
    let mut data = json!({ "stacks": names.iter().map(|name| (name, deployed(&template))).collect::<Json>() });
    data["stacks"]["network"] = json!({ "outputs": { "Vpc": "vpc-1" }, "exports": { "Vpc": "vpc" } });
    let stacks = names.iter().map(|name| selected(name, local(&template))).collect();
    let account = Account::of(data);
    let result = evaluation_of_app(account.source(8), stacks, &Options::default())["result"].take();
    assert_eq!(result["app299"]["template"], topic_named(json!("vpc-1")));
    assert!(account.log.lock().unwrap().len() <= 3 * names.len());
}

/// The size of the diff of stacks that each pass on what the one before exports, where the first value changes.
fn size_of_chain(length: usize) -> usize {
    let template = |index: usize, first: &str| {
        let value = if index == 0 { json!(first) } else { json!({ "Fn::ImportValue": format!("app{}", index - 1) }) };
        let mut template = topic_named(value.clone());
        template["Outputs"]["Out"] = json!({ "Value": value, "Export": { "Name": format!("app{index}") } });
        template
    };
    let mut data = json!({});
    let mut stacks = Vec::new();
    for index in 0..length {
        let name = format!("app{index}");
        data["stacks"][&name] = deployed(&template(index, "old"));
        data["stacks"][&name]["outputs"]["Out"] = json!("old");
        data["stacks"][&name]["exports"]["Out"] = json!(name);
        stacks.push(selected(&name, local(&template(index, "new"))));
    }
    let result = diff_of_app(Account::of(data).source(8), stacks)["result"].take();
    assert_eq!(result[format!("app{}", length - 1)]["resources"]["Note"]["changes"][0]["after"], "new");
    result.to_string().len()
}

#[test]
fn the_diff_of_a_chain_of_stacks_grows_as_the_chain_does() {
    assert!(size_of_chain(200) < 12 * size_of_chain(20));
}
