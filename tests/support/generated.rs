//! Generated templates, over one account that has a fact of each kind.

use proptest::{prelude::*, sample::select};
use serde_json::{Value as Json, json};

use crate::support::arn_of;

/// What must never be shown. Each stands in the account, where a careless evaluation would find it.
pub const SECRETS: [&str; 3] = ["hidden-token", "hidden-client-secret", "da2-hiddenkey"];

fn get_att(dotted: &str) -> Json {
    json!({ "Fn::GetAtt": dotted.split_once('.') })
}

fn no_value() -> Json {
    json!({ "Ref": "AWS::NoValue" })
}

fn parameter() -> impl Strategy<Value = Json> {
    select(vec!["Stage", "Empty", "Size", "Token", "AWS::Region"]).prop_map(|name| json!({ "Ref": name }))
}

fn leaf() -> impl Strategy<Value = Json> {
    let literals =
        vec![json!("a"), json!("prod"), json!(""), json!("x,y"), json!("yes"), json!("007"), json!(1), json!(true)];
    let oddities =
        vec![json!("{{resolve:ssm:p}}"), json!("{{resolve:"), json!("}}"), no_value(), json!({ "Ref": "Nope" })];
    let attributes = [
        "Role.Arn",
        "Table.Arn",
        "Table.StreamArn",
        "Db.Endpoint.Port",
        "Seeder.Host",
        "Seeder.Port",
        "Child.Outputs.Url",
    ];
    let secrets = ["Client.ClientSecret", "Client.Name", "Key.ApiKey", "Stored.Value", "Child.Outputs.Echo"];
    prop_oneof![
        4 => select(literals),
        4 => parameter(),
        2 => select(vec!["Table", "Role", "Key", "AWS::AccountId"]).prop_map(|name| json!({ "Ref": name })),
        4 => select(attributes.to_vec()).prop_map(get_att),
        1 => select(secrets.to_vec()).prop_map(get_att),
        1 => select(oddities),
    ]
}

fn condition_name() -> impl Strategy<Value = &'static str> + Clone {
    select(vec!["A", "B", "C"])
}

/// Mostly well-typed, so that most have a value.
pub fn expression() -> impl Strategy<Value = Json> {
    leaf().prop_recursive(4, 24, 3, |text| {
        let list = prop_oneof![
            3 => prop::collection::vec(text.clone(), 0..4).prop_map(Json::from),
            1 => text.clone().prop_map(|it| json!({ "Fn::Split": [",", it] })),
            1 => select(vec![json!({ "Ref": "Names" }), json!({ "Fn::GetAZs": "" }), json!({ "Fn::Cidr": ["10.0.0.0/16", { "Ref": "Size" }, 8] })]),
        ];
        let sub = select(vec!["${V}-${Stage}", "${!V}${V}${Table.StreamArn}", "${V}${V}", "${Token}${Role.Arn}"]);
        let key = prop_oneof![parameter(), text.clone()];
        prop_oneof![
            list.clone().prop_map(|list| json!({ "Fn::Join": ["-", list] })),
            (0..2, list.clone()).prop_map(|(index, list)| json!({ "Fn::Select": [index, list] })),
            list.prop_map(|list| json!({ "Fn::Length": list })),
            (condition_name(), text.clone(), text.clone()).prop_map(|(name, yes, no)| json!({ "Fn::If": [name, yes, no] })),
            (sub, text.clone()).prop_map(|(source, it)| json!({ "Fn::Sub": [source, { "V": it }] })),
            (key, text.clone()).prop_map(|(key, it)| json!({ "Fn::FindInMap": ["Sizes", key, "Cpu", { "DefaultValue": it }] })),
            parameter().prop_map(|name| json!({ "Fn::ImportValue": name })),
            text.clone().prop_map(|it| json!({ "Fn::Base64": it })),
            (text.clone(), text).prop_map(|(a, b)| json!({ "Fn::ToJsonString": { "a": a, "b": [b] } })),
        ]
    })
}

fn condition(earlier: &'static [&'static str]) -> impl Strategy<Value = Json> {
    let equals =
        (parameter(), select(vec!["prod", "", "2"])).prop_map(|(left, right)| json!({ "Fn::Equals": [left, right] }));
    let named: Vec<Json> = earlier.iter().map(|name| json!({ "Condition": name })).chain([json!(true)]).collect();
    prop_oneof![3 => equals, 1 => select(named)].prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            inner.clone().prop_map(|it| json!({ "Fn::Not": [it] })),
            (select(vec!["Fn::And", "Fn::Or"]), inner.clone(), inner).prop_map(|(name, a, b)| json!({ name: [a, b] })),
        ]
    })
}

fn deployed_template() -> Json {
    json!({
        "Parameters": {
            "Stage": { "Type": "String", "Default": "dev" },
            "Empty": { "Type": "String" },
            "Size": { "Type": "Number" },
            "Names": { "Type": "CommaDelimitedList" },
            "Token": { "Type": "String", "NoEcho": true },
        },
        "Mappings": { "Sizes": { "prod": { "Cpu": "big" }, "a": { "Cpu": 0 } } },
        "Resources": {
            "Role": { "Type": "AWS::IAM::Role", "Properties": { "Path": { "Fn::Sub": "/${Stage}/" } } },
            "Table": { "Type": "AWS::DynamoDB::Table" },
            "Db": { "Type": "AWS::RDS::DBInstance" },
            "Seeder": { "Type": "Custom::Seeder" },
            "Client": { "Type": "AWS::Cognito::UserPoolClient", "Properties": { "UserPoolId": "pool" } },
            "Key": { "Type": "AWS::AppSync::ApiKey" },
            "Stored": { "Type": "AWS::SSM::Parameter", "Properties": { "Value": { "Ref": "Token" } } },
            "Child": { "Type": "AWS::CloudFormation::Stack", "Properties": { "Parameters": { "Passed": { "Ref": "Token" } } } },
        },
        "Outputs": { "Host": { "Value": get_att("Seeder.Host") }, "Secret": { "Value": get_att("Client.ClientSecret") } },
    })
}

/// The deployed template with generated conditions, outputs `O0` and on, and a loop.
pub fn template() -> impl Strategy<Value = Json> {
    let output = (expression(), prop::option::weighted(0.2, condition_name()));
    let conditions = (condition(&[]), condition(&["A"]), condition(&["A", "B"]));
    (conditions, prop::collection::vec(output, 1..6), expression()).prop_map(|((a, b, c), outputs, looped)| {
        let mut template = deployed_template();
        template["Conditions"] = json!({ "C": c, "A": a, "B": b });
        template["Outputs"] = json!({ "Fn::ForEach::Each": ["Name", { "Ref": "Names" }, { "For${Name}": { "Value": [{ "Ref": "Name" }, looped] } }] });
        for (at, (value, condition)) in outputs.into_iter().enumerate() {
            template["Outputs"][format!("O{at}")] = condition.map_or(json!({ "Value": value }), |it| json!({ "Condition": it, "Value": value }));
        }
        template
    })
}

pub fn account() -> Json {
    let [token, client_secret, key] = SECRETS;
    json!({
        "stacks": {
            "app": {
                "template": deployed_template(),
                "parameters": { "Stage": "prod", "Empty": "", "Size": "2", "Names": "m,n", "Token": token },
                "outputs": { "Host": "db.example.com", "Secret": client_secret },
                "resources": {
                    "Role": ["AWS::IAM::Role", "runner"],
                    "Table": ["AWS::DynamoDB::Table", "orders"],
                    "Db": ["AWS::RDS::DBInstance", "db"],
                    "Seeder": ["Custom::Seeder", "seed"],
                    "Client": ["AWS::Cognito::UserPoolClient", "client"],
                    "Key": ["AWS::AppSync::ApiKey", format!("arn:aws:appsync:eu-west-2:111122223333:apis/a/apikeys/{key}")],
                    "Stored": ["AWS::SSM::Parameter", "/stored"],
                    "Child": ["AWS::CloudFormation::Stack", arn_of("child")],
                },
            },
            "child": {
                "template": {
                    "Parameters": { "Passed": { "Type": "String" } },
                    "Outputs": { "Url": { "Value": "https://child" }, "Echo": { "Value": { "Ref": "Passed" } } },
                },
                "parameters": { "Passed": token },
                "outputs": { "Url": "https://child", "Echo": token },
            },
        },
        "reads": {
            "runner": { "Arn": "arn:aws:iam::111122223333:role/prod/runner" },
            "orders": { "StreamArn": "arn:aws:dynamodb:eu-west-2:111122223333:table/orders/stream/\"1\"" },
            "db": { "Endpoint": { "Port": 5432 } },
            "pool|client": { "Name": "web", "ClientSecret": client_secret },
            "/stored": { "Value": token },
        },
        "exports": { "prod": "imported", "2": "two" },
    })
}
