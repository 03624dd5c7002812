//! Shapes whose cost could outgrow their size. Each is large enough that doubling at each step would never end.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

mod support;

use cfn_evaluate::{AppStack, LocalTemplate, Options, StackRequest, evaluate_app, limits, source};
use serde_json::{Value as Json, json};
use support::{Account, arn_of, block_on, evaluate, request, value};

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";
const VPC: &str = "AWS::EC2::VPC";

fn many(count: usize, entry: impl Fn(usize) -> (String, Json)) -> Json {
    (0..count).map(entry).collect()
}

fn passing(value: Json) -> Json {
    json!({ "Type": NESTED_STACK, "Properties": { "Parameters": { "P": value } } })
}

fn output_of(child: &str) -> Json {
    json!({ "Fn::GetAtt": [child, "Outputs.O"] })
}

fn deployed_as(stack: &str) -> Json {
    json!([NESTED_STACK, arn_of(stack)])
}

/// A stack with the parameter `P` and the output `O`, which are both `v`.
fn link(resources: Json, output: Json, deployed_resources: Json) -> Json {
    json!({
        "template": { "Parameters": { "P": { "Type": "String" } }, "Resources": resources, "Outputs": { "O": { "Value": output } } },
        "parameters": { "P": "v" },
        "outputs": { "O": "v" },
        "resources": deployed_resources,
    })
}

fn last_link() -> Json {
    link(json!({}), json!({ "Ref": "P" }), json!({}))
}

fn deployed_app(nested: bool) -> StackRequest {
    StackRequest { name: Some("app".into()), nested, ..StackRequest::default() }
}

fn offline(template: &Json) -> StackRequest {
    StackRequest { name: None, ..request(&template.to_string()) }
}

fn stack_calls(account: &Account) -> [usize; 3] {
    ["DescribeStacks", "GetTemplate", "ListStackResources"].map(|api| account.calls(api))
}

#[test]
fn each_level_of_nested_stacks_is_asked_about_once() {
    let levels = limits::STACK_DEPTH;
    let name = |level: usize| if level == 0 { "app".to_owned() } else { format!("s{level}") };
    let mut stacks = many(levels, |level| {
        let child = json!({ "C": passing(json!({ "Ref": "P" })) });
        (name(level), link(child, output_of("C"), json!({ "C": deployed_as(&name(level + 1)) })))
    });
    stacks[name(levels)] = last_link();
    let account = Account::of(json!({ "stacks": stacks }));
    let outcome = evaluate(account.source(8), deployed_app(false)).unwrap();
    assert_eq!(outcome["result"]["template"]["Outputs"]["O"]["Value"], "v");
    assert_eq!(stack_calls(&account), [levels + 1, levels + 1, levels]);
}

#[test]
fn each_nested_stack_in_a_row_is_asked_about_once() {
    const COUNT: usize = 90;
    let passed = |index: usize| if index == 0 { json!("v") } else { output_of(&format!("C{}", index - 1)) };
    let children = many(COUNT, |index| (format!("C{index}"), passing(passed(index))));
    let deployed = many(COUNT, |index| (format!("C{index}"), deployed_as(&format!("s{index}"))));
    let mut stacks = many(COUNT, |index| (format!("s{index}"), last_link()));
    stacks["app"] = link(children, passed(COUNT), deployed);
    let account = Account::of(json!({ "stacks": stacks }));
    let outcome = evaluate(account.source(8), deployed_app(true)).unwrap();
    assert_eq!(outcome["result"]["template"]["Outputs"]["O"]["Value"], "v");
    assert_eq!(stack_calls(&account), [COUNT + 1; 3]);
}

#[test]
fn judging_a_stack_that_nests_itself_twice_ends_at_the_limit() {
    let children = json!({ "A": passing(json!("v")), "B": passing(json!("v")) });
    let both = json!({ "Fn::Join": ["", [output_of("A"), output_of("B")]] });
    let app = link(children, both, json!({ "A": deployed_as("app"), "B": deployed_as("app") }));
    let account = Account::of(json!({ "stacks": { "app": app } }));
    assert_eq!(evaluate(account.source(8), deployed_app(false)).unwrap_err().code(), "LIMIT_EXCEEDED");
}

#[test]
fn thousands_of_reads_in_one_resource_are_made_once_each() {
    const COUNT: usize = 2000;
    let mut resources = many(COUNT, |index| (format!("W{index}"), json!({ "Type": VPC })));
    let uses =
        many(COUNT, |index| (format!("k{index}"), json!({ "Fn::GetAtt": format!("W{index}.DefaultSecurityGroup") })));
    resources["User"] = json!({ "Type": VPC, "Properties": uses });
    let deployed = many(COUNT, |index| (format!("W{index}"), json!([VPC, format!("vpc-{index}")])));
    let reads = many(COUNT, |index| (format!("vpc-{index}"), json!({ "DefaultSecurityGroup": "sg" })));
    let account = Account::of(json!({ "stacks": { "app": { "resources": deployed } }, "reads": reads }));
    let outcome = evaluate(account.source(8), request(&json!({ "Resources": resources }).to_string())).unwrap();
    assert_eq!((&outcome["result"]["resolved"], account.calls("GetResource")), (&json!(COUNT), COUNT));
}

#[test]
fn thousands_of_defaults_in_one_large_map_stay_within_the_budget() {
    const COUNT: usize = 6000;
    let map = many(COUNT, |index| (format!("k{index}"), json!({ "a": "v" })));
    let missing = |index| json!({ "Fn::FindInMap": ["M", format!("z{index}"), "a", { "DefaultValue": "d" }] });
    let outputs = many(COUNT, |index| (format!("O{index}"), json!({ "Value": missing(index) })));
    let outcome =
        evaluate(source::nothing(), offline(&json!({ "Mappings": { "M": map }, "Outputs": outputs }))).unwrap();
    assert_eq!(outcome["result"]["resolved"], COUNT);
}

#[test]
fn only_the_first_stray_parameters_are_compared_with_every_name() {
    let declared = many(200, |index| (format!("DatabaseInstance{index}"), json!({ "Type": "String" })));
    let mut request = offline(&json!({ "Parameters": declared, "Resources": {} }));
    request.parameters = value(&many(1500, |index| (format!("OtherStackSetting{index}"), json!("v"))));
    let warnings = evaluate(source::nothing(), request).unwrap()["result"]["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 1500);
    assert_eq!(warnings.to_string().matches("the nearest is").count(), 20);
}

/// Its outputs come to three eighths of what a call may compute.
fn wide_template() -> Json {
    let outputs = many(24, |index| (format!("O{index}"), json!({ "Value": { "Fn::Sub": "${P}".repeat(16) } })));
    let default = "x".repeat(limits::COMPUTED_WEIGHT / 1024);
    json!({ "Parameters": { "P": { "Type": "String", "Default": default } }, "Outputs": outputs })
}

#[test]
fn the_budget_holds_for_all_the_nested_stacks_of_a_call() {
    let run = |count: usize| {
        let children = many(count, |index| (format!("C{index}"), json!({ "Type": NESTED_STACK })));
        let deployed = many(count, |index| (format!("C{index}"), deployed_as("wide")));
        let app = json!({ "template": { "Resources": children }, "resources": deployed });
        let account = Account::of(json!({ "stacks": { "app": app, "wide": { "template": wide_template() } } }));
        block_on(cfn_evaluate::evaluate_template(account.source(8), deployed_app(true), &Options::default()))
    };
    assert_eq!(run(2).unwrap().result.nested_stacks.len(), 2);
    assert_eq!(run(3).unwrap_err().code(), "LIMIT_EXCEEDED");
}

#[test]
fn the_budget_holds_for_all_the_stacks_of_an_app() {
    let stack = |name: &str| AppStack {
        id: name.into(),
        request: StackRequest {
            name: Some(name.into()),
            template: Some(LocalTemplate::from_serialized(wide_template().to_string())),
            ..StackRequest::default()
        },
        is_selected: true,
        ..AppStack::default()
    };
    let run = |names: &[&str]| {
        let stacks = names.iter().copied().map(stack).collect();
        block_on(evaluate_app(Account::of(json!({})).source(8), stacks, &Options::default()))
    };
    assert_eq!(run(&["a", "b"]).unwrap().result.len(), 2);
    assert_eq!(run(&["a", "b", "c"]).unwrap_err().code(), "LIMIT_EXCEEDED");
}
