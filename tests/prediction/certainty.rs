//! Values that surely change, or surely stay, although they are not known.

use serde_json::{Value as Json, json};

use crate::{
    assert_no_change, diff, diff_of_app, entries, local, replay, selected,
    support::{Account, arn_of, request},
};

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";

fn resource(short_type: &str, properties: Json) -> Json {
    json!({ "Type": format!("AWS::{short_type}"), "Properties": properties })
}

fn deployed(template: &Json) -> Json {
    let listed = entries(&template["Resources"]).map(|(id, resource)| (id, json!([resource["Type"], id])));
    json!({ "template": template, "resources": listed.collect::<Json>() })
}

/// The diff of two sets of resources, which its snapshot must give again.
fn diff_of(before: Json, after: Json) -> Json {
    let parameters = json!({ "Key": { "Type": "String", "NoEcho": true } });
    let [before, after] = [before, after].map(|resources| json!({ "Parameters": parameters, "Resources": resources }));
    let mut stack = deployed(&before);
    stack["parameters"] = json!({ "Key": "hidden" });
    let mut outcome = diff(Account::of(json!({ "stacks": { "app": stack } })).source(8), request(&after.to_string()));
    assert_eq!(diff(replay(&outcome), request(&after.to_string()))["result"], outcome["result"]);
    outcome["result"].take()
}

fn actions(diff: &Json) -> Json {
    entries(&diff["resources"]).map(|(id, resource)| (id, resource["action"].clone())).collect()
}

fn reader(value: &Json) -> Json {
    resource("SNS::Topic", json!({ "DisplayName": value }))
}

fn vpc(range: &str) -> Json {
    resource("EC2::VPC", json!({ "CidrBlock": range }))
}

#[test]
fn a_new_id_goes_down_a_chain_and_reaches_a_name_that_stays() {
    let stack = |range| {
        json!({
            "Vpc": vpc(range),
            "Subnet": resource("EC2::Subnet", json!({ "VpcId": { "Ref": "Vpc" } })),
            "Host": resource("EC2::Instance", json!({ "SubnetId": { "Ref": "Subnet" } })),
            "Targets": resource("ElasticLoadBalancingV2::TargetGroup", json!({ "Name": "web", "VpcId": { "Ref": "Vpc" } })),
        })
    };
    let diff = diff_of(stack("10.0.0.0/16"), stack("10.1.0.0/16"));
    assert_eq!(
        actions(&diff),
        json!({ "Vpc": "replace", "Subnet": "replace", "Host": "replace", "Targets": "replace" })
    );
    assert_eq!(diff["resources"]["Host"]["changes"][0]["after"]["$unknown"], "KNOWN_AFTER_DEPLOYMENT");
    assert_eq!([&diff["problems"][0]["code"], &diff["problems"][0]["resource"]], ["CUSTOM_NAME_REPLACED", "Targets"]);
}

#[test]
fn only_a_function_that_keeps_the_whole_id_surely_changes() {
    for (value, wanted) in [
        (json!({ "Fn::Base64": { "Fn::Sub": "${Key} ${Vpc}" } }), "update"),
        (json!({ "Fn::Join": [",", ["a", { "Fn::GetAtt": "Vpc.DefaultSecurityGroup" }]] }), "update"),
        (json!({ "Fn::Select": [0, { "Fn::Split": ["-", { "Ref": "Vpc" }] }] }), "may-update"),
        (json!({ "Fn::GetAtt": "Vpc.Ipv6CidrBlocks" }), "may-update"),
    ] {
        let stack = |range| json!({ "Vpc": vpc(range), "Reader": reader(&value) });
        let action = actions(&diff_of(stack("10.0.0.0/16"), stack("10.1.0.0/16")))["Reader"].take();
        assert_eq!(action, wanted, "{value}");
    }
}

#[test]
fn a_resource_that_only_may_be_replaced_may_keep_its_id() {
    let stack = |kind| {
        let host = resource("EC2::Instance", json!({ "InstanceType": kind }));
        json!({ "Host": host, "Reader": reader(&json!({ "Ref": "Host" })) })
    };
    assert_eq!(
        actions(&diff_of(stack("t3.large"), stack("m7g.large"))),
        json!({ "Host": "may-replace", "Reader": "may-update" })
    );
}

#[test]
fn an_added_resource_has_a_new_name_unless_the_template_gives_the_name() {
    for (added, wanted) in [
        (resource("S3::Bucket", json!({})), "update"),
        (resource("S3::Bucket", json!({ "BucketName": { "Ref": "AWS::NoValue" } })), "update"),
        (resource("S3::Bucket", json!({ "BucketName": { "Ref": "Key" } })), "may-update"),
        (json!({ "Type": "Custom::Lookup" }), "may-update"),
    ] {
        let after = json!({ "New": added, "Reader": reader(&json!({ "Ref": "New" })) });
        assert_eq!(actions(&diff_of(json!({ "Reader": reader(&json!("files")) }), after))["Reader"], wanted, "{added}");
    }
}

#[test]
fn a_launch_templates_next_version_differs_only_from_its_last() {
    let latest = json!({ "Fn::GetAtt": ["Launch", "LatestVersionNumber"] });
    let stack = |image, description, version: &Json| {
        let properties = json!({ "LaunchTemplateData": { "ImageId": image }, "VersionDescription": description });
        json!({ "Launch": resource("EC2::LaunchTemplate", properties), "Reader": reader(version) })
    };
    let action = |before, after| actions(&diff_of(before, after))["Reader"].take();
    assert_eq!(action(stack("a", "x", &latest), stack("b", "x", &latest)), "update");
    assert_eq!(action(stack("a", "x", &json!("4")), stack("b", "x", &latest)), "may-update");
    assert_eq!(action(stack("a", "x", &latest), stack("a", "y", &latest)), "may-update");
}

#[test]
fn the_next_version_of_a_function_has_another_number() {
    let stack = |version: &str, function| {
        json!({
            version: resource("Lambda::Version", json!({ "FunctionName": function })),
            "Reader": reader(&json!({ "Fn::GetAtt": [version, "Version"] })),
        })
    };
    assert_eq!(actions(&diff_of(stack("V1", "worker"), stack("V2", "worker")))["Reader"], "update");
    assert_eq!(actions(&diff_of(stack("V1", "worker"), stack("V2", "other")))["Reader"], "may-update");
}

#[test]
fn a_new_id_goes_into_a_nested_stack_and_out_again() {
    let child = json!({
        "Parameters": { "Vpc": { "Type": "String" } },
        "Resources": { "Subnet": resource("EC2::Subnet", json!({ "VpcId": { "Ref": "Vpc" } })) },
        "Outputs": { "Id": { "Value": { "Ref": "Subnet" } } },
    });
    let parent = |range| {
        json!({ "Resources": {
            "Vpc": vpc(range),
            "Child": { "Type": NESTED_STACK, "Properties": { "Parameters": { "Vpc": { "Ref": "Vpc" } } } },
            "Host": resource("EC2::Instance", json!({ "SubnetId": { "Fn::GetAtt": "Child.Outputs.Id" } })),
        } })
    };
    let mut stacks = json!({ "app": deployed(&parent("10.0.0.0/16")), "app-Child-1": deployed(&child) });
    stacks["app"]["resources"]["Child"][1] = json!(arn_of("app-Child-1"));
    stacks["app-Child-1"]["parent"] = json!("app");
    stacks["app-Child-1"]["parameters"] = json!({ "Vpc": "Vpc" });
    stacks["app-Child-1"]["outputs"] = json!({ "Id": "Subnet" });
    let app = vec![selected("app", local(&parent("10.1.0.0/16")).with_nested("Child", local(&child)))];
    let diff = &diff_of_app(Account::of(json!({ "stacks": stacks })).source(8), app)["result"]["app"];
    assert_eq!(actions(diff), json!({ "Vpc": "replace", "Child": "update", "Host": "replace" }));
    assert_eq!(actions(&diff["nestedStacks"]["Child"]), json!({ "Subnet": "replace" }));
}

#[test]
fn a_new_id_goes_to_another_stack_of_the_app() {
    let producer = json!({
        "Resources": { "Vpc": vpc("10.0.0.0/16") },
        "Outputs": { "Id": { "Value": { "Ref": "Vpc" }, "Export": { "Name": "vpc" } } },
    });
    let consumer = |id| json!({ "Resources": { "Subnet": resource("EC2::Subnet", json!({ "VpcId": id })) } });
    let account = Account::of(json!({ "stacks": { "consumer": deployed(&consumer(json!("vpc-1"))) } }));
    let importing = consumer(json!({ "Fn::ImportValue": "vpc" }));
    let app = vec![selected("producer", local(&producer)), selected("consumer", local(&importing))];
    assert_eq!(actions(&diff_of_app(account.source(8), app)["result"]["consumer"]), json!({ "Subnet": "replace" }));
}

#[test]
fn another_spelling_of_an_unknown_value_is_no_change() {
    let spellings = [
        json!({ "Fn::Sub": "${Key}:${Look.Name}" }),
        json!({ "Fn::Join": [":", [{ "Ref": "Key" }, { "Fn::GetAtt": ["Look", "Name"] }]] }),
        json!({ "Fn::Sub": ["${k}:${n}", { "k": { "Fn::Sub": "${Key}" }, "n": { "Fn::GetAtt": "Look.Name" } }] }),
    ];
    let stack = |value: &Json, added: &[&str]| {
        let first = json!({ "Fn::Select": [0, { "Fn::Split": ["/", value] }] });
        let topics: Json = added.iter().map(|text| json!(text)).chain([value.clone(), first]).collect();
        json!({ "Look": { "Type": "Custom::Lookup" }, "Reader": resource("SNS::TopicPolicy", json!({ "Topics": topics })) })
    };
    for (before, after) in spellings.iter().flat_map(|before| spellings.iter().map(move |after| (before, after))) {
        assert_no_change(&diff_of(stack(before, &[]), stack(after, &[])));
        let changes = diff_of(stack(before, &[]), stack(after, &["new"]))["resources"]["Reader"]["changes"].take();
        assert_eq!(changes.as_array().unwrap().len(), 1, "{changes}");
    }
}

#[test]
fn a_lost_character_gets_the_full_warning_only_beside_an_edit() {
    let stack = |topics| json!({ "Reader": resource("SNS::TopicPolicy", json!({ "Topics": topics })) });
    let warnings = |after| diff_of(stack(json!(["caf?", "a"])), stack(after))["warnings"].to_string();
    let note = warnings(json!(["café", "a"]));
    assert!(note.contains("'?'") && !note.contains("is not seen"), "{note}");
    assert!(warnings(json!(["café", "b"])).contains("is not seen"));
}
