//! Exports between the stacks of an app, where the one that gives an export is not the one that gave it.

use cfn_evaluate::LocalTemplate;
use serde_json::{Value as Json, json};

use crate::{
    diff_of_app, evaluation_of_app, local, predicting, selected,
    support::{Account, arn_of, codes},
};

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";

fn exported(value: &str, name: Json) -> Json {
    json!({ "Value": value, "Export": { "Name": name } })
}

fn importing(name: &str) -> Json {
    json!({ "Outputs": { "Read": { "Value": { "Fn::ImportValue": name } } } })
}

/// The prediction of a new stack that imports `name`, and is deployed after the stack `producer`.
fn import(account: Json, producer: LocalTemplate, name: &str) -> Json {
    let stacks = vec![selected("producer", producer), selected("consumer", local(&importing(name)))];
    evaluation_of_app(Account::of(account).source(8), stacks, &predicting())["result"]["consumer"].take()
}

fn value_in(prediction: &Json) -> &Json {
    &prediction["template"]["Outputs"]["Read"]["Value"]
}

#[test]
fn an_export_that_moves_to_another_output_has_the_value_of_that() {
    let deployed = json!({ "Outputs": { "A": exported("a", json!("shared")), "B": { "Value": "b" } } });
    let stack = json!({ "template": deployed, "outputs": { "A": "a", "B": "b" }, "exports": { "A": "shared" } });
    let given = json!({ "Outputs": { "A": { "Value": "a" }, "B": exported("b", json!("shared")) } });
    assert_eq!(value_in(&import(json!({ "stacks": { "producer": stack } }), local(&given), "shared")), "b");
}

/// The stack `producer`, whose nested stack exports `shared`.
fn with_exporting_child(policy: &str) -> Json {
    let child = json!({ "Outputs": { "A": exported("a", json!("shared")) } });
    json!({ "stacks": {
        "producer": {
            "template": { "Resources": { "Child": { "Type": NESTED_STACK, "DeletionPolicy": policy } } },
            "resources": { "Child": [NESTED_STACK, arn_of("producer-Child-1")] },
        },
        "producer-Child-1": { "template": child, "parent": "producer", "outputs": { "A": "a" }, "exports": { "A": "shared" } },
    } })
}

#[test]
fn an_export_goes_with_the_output_of_a_nested_stack_or_with_that_stack() {
    let parent = json!({ "Resources": { "Child": { "Type": NESTED_STACK } } });
    let empty = json!({ "Resources": {} });
    for producer in [local(&parent).with_nested("Child", local(&empty)), local(&empty)] {
        let prediction = import(with_exporting_child("Delete"), producer, "shared");
        assert_eq!(codes(&prediction), [("Outputs.Read.Value", "EXPORT_NOT_FOUND")]);
    }
    assert_eq!(value_in(&import(with_exporting_child("Retain"), local(&empty), "shared")), "a");
}

#[test]
fn an_export_whose_name_is_unknown_is_followed_if_that_name_stays() {
    let template = |value: &str, name: &str| {
        let parameters = json!({ "Key": { "Type": "String", "NoEcho": true } });
        json!({ "Parameters": parameters, "Outputs": { "A": exported(value, json!({ "Fn::Sub": name })) } })
    };
    let account = || {
        json!({ "stacks": { "producer": {
            "template": template("old", "${Key}"),
            "parameters": { "Key": "shared" },
            "outputs": { "A": "old" },
            "exports": { "A": "shared" },
        } } })
    };
    assert_eq!(value_in(&import(account(), local(&template("new", "${Key}")), "shared")), "new");
    let renamed = import(account(), local(&template("new", "${Key}-2")), "shared");
    assert_eq!(codes(&renamed), [("Outputs.Read.Value", "KNOWN_AFTER_DEPLOYMENT")]);
}

#[test]
fn the_name_of_an_export_may_come_from_an_import() {
    let passed = json!({ "Parameters": { "Prefix": { "Fn::ImportValue": "prefix" } } });
    let parent = json!({ "Resources": { "Child": { "Type": NESTED_STACK, "Properties": passed } } });
    let child = json!({
        "Parameters": { "Prefix": { "Type": "String" } },
        "Outputs": { "A": exported("a", json!({ "Fn::Sub": "${Prefix}-a" })) },
    });
    let producer = local(&parent).with_nested("Child", local(&child));
    let account = json!({ "stacks": { "base": { "outputs": { "A": "team" }, "exports": { "A": "prefix" } } } });
    assert_eq!(value_in(&import(account, producer, "team-a")), "a");
}

#[test]
fn what_is_in_a_nested_stack_that_may_come_may_be_added() {
    let parent = json!({
        "Parameters": { "Key": { "Type": "String", "NoEcho": true, "Default": "x" } },
        "Conditions": { "On": { "Fn::Equals": [{ "Ref": "Key" }, "y"] } },
        "Resources": { "Child": { "Type": NESTED_STACK, "Condition": "On" } },
    });
    let topic = json!({ "Type": "AWS::SNS::Topic", "Properties": { "DisplayName": { "Fn::ImportValue": "missing" } } });
    let child = json!({ "Parameters": { "Needed": { "Type": "String" } }, "Resources": { "Topic": topic } });
    let stacks = vec![selected("app", local(&parent).with_nested("Child", local(&child)))];
    let outcome = diff_of_app(Account::of(json!({})).source(8), stacks);
    let nested = &outcome["result"]["app"]["nestedStacks"]["Child"];
    assert_eq!(nested["resources"]["Topic"]["action"], "may-add");
    assert_eq!(nested["problems"], json!([]));
    let warning = "The deployment may fail: Parameter 'Needed' can't be used: its parent stack passes it no value, and it \
                   has no Default; add 'Needed' to the nested stack's `parameters` in its parent, or give the \
                   parameter a default.";
    assert!(nested["warnings"].as_array().unwrap().contains(&json!(warning)), "{nested}");
}
