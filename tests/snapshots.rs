//! The snapshot format. Each file in `fixtures/` was written by a release, and must never be edited.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod support;

use cfn_evaluate::{Error, StackRequest, source::Snapshot};
use serde_json::{Value as Json, json};
use support::{Account, codes, evaluate, request};

const VERSION_1: &str = include_str!("fixtures/snapshot-v1.json");

fn deployed_request() -> StackRequest {
    StackRequest { name: Some("app".into()), nested: true, ..StackRequest::default() }
}

fn replay(snapshot: &str, request: StackRequest) -> Result<Json, Error> {
    Ok(evaluate(Snapshot::read(snapshot)?.replay()?, request)?["result"].take())
}

#[test]
fn version_1_opens_whole() {
    let result = replay(VERSION_1, deployed_request()).unwrap();
    let values: Json = result["template"]["Outputs"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, it)| (name.clone(), it["Value"].clone()))
        .collect();
    let wanted = json!({
        "Role": "arn:aws:iam::111122223333:role/prod/runner",
        "Port": "5432",
        "Weights": "[{\"200\":2,\"b\":1}]",
        "Import": "vpc-1",
        "Zone": "eu-west-2a",
        "Other": "example.com",
        "Nested": "https://child",
        "Allocation": "eipalloc-1",
        "Denied": { "Fn::GetAtt": "Table.StreamArn" },
    });
    assert_eq!(values, wanted);
    assert_eq!(codes(&result), [("Outputs.Denied.Value", "ACCESS_DENIED")]);
    assert_eq!(result["nestedStacks"]["Child"]["template"]["Outputs"]["Url"]["Value"], "https://child");
}

#[test]
fn what_a_snapshot_lacks_is_reported_and_never_defaulted() {
    let template = json!({
        "Parameters": { "Unused": { "Type": "String", "Default": "wrong" } },
        "Resources": { "Other": { "Type": "AWS::S3::Bucket" } },
        "Outputs": { "A": { "Value": { "Ref": "Unused" } }, "B": { "Value": { "Ref": "Other" } }, "C": { "Value": { "Fn::ImportValue": "x" } } },
    });
    let result = replay(VERSION_1, request(&template.to_string())).unwrap();
    assert_eq!(codes(&result).iter().map(|(_, code)| *code).collect::<Vec<_>>(), ["NOT_IN_SNAPSHOT"; 3]);
}

#[test]
fn a_snapshot_holds_only_what_was_used() {
    let account = Account::of(json!({
        "stacks": { "app": {
            "template": { "Resources": { "Role": { "Type": "AWS::IAM::Role", "Properties": { "Description": "unused" } } } },
            "parameters": { "Other": "unused" },
            "outputs": { "Other": "unused" },
            "resources": { "Role": ["AWS::IAM::Role", "runner"], "Other": ["AWS::S3::Bucket", "unused"] },
        } },
        "reads": { "runner": { "RoleId": "AROA1", "Description": "unused" } },
        "exports": { "a": "b", "other": "unused" },
    }));
    let template = "Resources: {Role: {Type: AWS::IAM::Role}}\nOutputs: {O: {Value: [!GetAtt Role.Arn, !GetAtt Role.RoleId, !ImportValue a]}}";
    let outcome = evaluate(account.source(8), request(template)).unwrap();
    assert_eq!(
        outcome["result"]["template"]["Outputs"]["O"]["Value"],
        json!(["arn:aws:iam::111122223333:role/runner", "AROA1", "b"])
    );
    assert!(!outcome["snapshot"].to_string().contains("unused"));
}

#[test]
fn a_newer_or_damaged_snapshot_says_so() {
    let spoilt = |from: &str, to: &str| VERSION_1.replacen(from, to, 1);
    for (text, wanted) in [
        (spoilt("\"version\": 1", "\"version\": 3"), "upgrade cfn-evaluate"),
        (spoilt("\"version\": 1", "\"version\": 0"), "damaged"),
        (spoilt("\"facts\"", "\"fats\""), "damaged"),
        (spoilt("\"prod\"", "7"), "damaged"),
        (spoilt("\"refused\": \"AccessDeniedException\"", ""), "damaged"),
        (VERSION_1[..VERSION_1.len() / 2].to_owned(), "damaged"),
        ("{\"Resources\": {}}".to_owned(), "not a snapshot"),
    ] {
        let error = replay(&text, deployed_request()).unwrap_err();
        assert!(error.code() == "INVALID_OPTIONS" && error.to_string().contains(wanted), "{error}");
    }
}
