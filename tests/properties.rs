//! What holds for any template, tried on generated ones. The seed is fixed; `PROPTEST_CASES` runs more.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

#[path = "support/generated.rs"]
mod generated;
mod support;

use std::sync::Arc;

use cfn_evaluate::{
    Audience, Options, Place, Value,
    internals::{
        GivenTemplate,
        toolkit::{Props, Refusal, ToolkitStack},
    },
    source::{Sharing, Snapshot},
};
use proptest::{prelude::*, sample::subsequence, test_runner::RngSeed};
use serde_json::{Value as Json, json};
use support::{Account, block_on, evaluate, request, value};

/// Parameters that are made unavailable, and calls that are denied.
#[derive(Clone, Debug, Default)]
struct Hidden(Vec<&'static str>, Vec<&'static str>);

fn hidden() -> impl Strategy<Value = Hidden> {
    let parameters = subsequence(vec!["Stage", "Empty", "Size", "Names", "AWS::Region"], 0..3);
    let calls = subsequence(vec!["runner", "orders", "db", "ListExports", "DescribeAvailabilityZones"], 0..3);
    (parameters, calls).prop_map(|(parameters, calls)| Hidden(parameters, calls))
}

/// `{ result, snapshot }`.
fn run(template: &Json, Hidden(parameters, calls): &Hidden, seed: u64, concurrency: usize) -> Json {
    let denied = calls.iter().map(ToString::to_string).collect();
    let account = Arc::new(Account { data: generated::account(), denied, seed, ..Account::default() });
    let mut request = request(&template.to_string());
    request.unavailable_parameters = value(&parameters.iter().map(|name| (*name, Json::Null)).collect());
    request.nested = true;
    evaluate(account.source(concurrency), request).unwrap()
}

fn result(template: &Json, hidden: &Hidden) -> Json {
    run(template, hidden, 0, 8)["result"].take()
}

fn is_reported(result: &Json, output: &str) -> bool {
    support::codes(result).iter().any(|(path, _)| path.split('.').take(2).eq(["Outputs", output]))
}

/// Each output in order, with no value if it is reported: what is left of one may be filled in more or less.
fn values(result: &Json) -> Vec<(&String, Option<&Json>)> {
    let outputs = result["template"]["Outputs"].as_object().unwrap().iter();
    outputs.map(|(name, output)| (name, (!is_reported(result, name)).then_some(output))).collect()
}

/// In block style, with short tags, and with no quotes where YAML 1.1 needs none.
fn yaml(value: &Json, indent: usize) -> String {
    let pad = " ".repeat(indent);
    let tagged = |object: &serde_json::Map<String, Json>| {
        let (name, argument) = object.iter().next().filter(|_| object.len() == 1)?;
        let tag = name.strip_prefix("Fn::").filter(|it| !it.contains(':')).or((name == "Ref").then_some("Ref"))?;
        (argument.is_string() || argument.is_array()).then(|| format!(" !{tag}{}", yaml(argument, indent)))
    };
    match value {
        Json::Object(object) if let Some(short) = tagged(object) => short,
        Json::Object(object) => {
            object.iter().map(|(key, it)| format!("\n{pad}'{key}':{}", yaml(it, indent + 2))).collect()
        }
        Json::Array(items) if !items.is_empty() => {
            items.iter().map(|it| format!("\n{pad}-{}", yaml(it, indent + 2))).collect()
        }
        Json::String(text) if text != "yes" && !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphabetic()) => {
            format!(" {text}")
        }
        other => format!(" {other}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn evaluating_a_partial_result_again_equals_evaluating_once(template in generated::template(), hidden in hidden()) {
        let all = Hidden::default();
        let partial = result(&template, &hidden);
        let (twice, once) = (result(&partial["template"], &all), result(&template, &all));
        prop_assert_eq!(values(&twice), values(&once));
        prop_assert_eq!(&twice["conditions"], &once["conditions"]);
    }

    #[test]
    fn hiding_a_fact_changes_no_value_that_is_still_given(template in generated::template(), hidden in hidden()) {
        let (partial, full) = (result(&template, &hidden), result(&template, &Hidden::default()));
        for (name, output) in partial["template"]["Outputs"].as_object().unwrap() {
            prop_assert!(is_reported(&partial, name) || *output == full["template"]["Outputs"][name], "{name}");
        }
        for (name, truth) in partial["conditions"].as_object().unwrap() {
            prop_assert!(truth.is_null() || *truth == full["conditions"][name], "{name}");
        }
    }

    #[test]
    fn neither_the_order_of_answers_nor_the_limit_shows(template in generated::template(), hidden in hidden(), seed: u64, limit in 1..5_usize) {
        prop_assert_eq!(run(&template, &hidden, seed, limit).to_string(), run(&template, &hidden, 0, 100).to_string());
    }

    #[test]
    fn strict_and_best_effort_agree(template in generated::template(), expression in generated::expression()) {
        let mut template = template;
        template["Outputs"] = json!({ "Only": { "Value": expression } });
        let walked = result(&template, &Hidden::default());
        let mut stack = ToolkitStack::with_no_habits(Props {
            stack_name: "app".into(),
            place: Place::of_arn(&support::arn_of("app")).unwrap(),
            parameters: Value::Null,
            unavailable_parameters: Value::Null,
            chosen_parameters: Vec::new(),
            sharing: Sharing::Nobody,
            resolves_references: false,
        });
        stack.set_template(GivenTemplate::from_serialized(template.to_string()));
        match block_on(stack.evaluate(Account::of(generated::account()), &value(&expression))) {
            Ok(strict) => {
                prop_assert!(!is_reported(&walked, "Only"));
                prop_assert_eq!(&json!(strict), &walked["template"]["Outputs"]["Only"]["Value"]);
            }
            Err(Refusal::Unresolved(reason, _)) => {
                let first = walked["unresolved"].as_array().unwrap().iter().find(|it| it["path"].as_str().unwrap().starts_with("Outputs"));
                let has_vanished = walked["template"]["Outputs"]["Only"] == json!({});
                let sentence = json!(reason.sentence(Audience::Library));
                // The class takes its expression for a property, where a reference has a remedy that it lacks in an output.
                let is_alike = |report: &Json| match report["code"].as_str() {
                    Some("DYNAMIC_REFERENCE") => report["code"] == json!(reason.code()),
                    _ => report["reason"] == sentence,
                };
                prop_assert!(first.map_or(has_vanished, is_alike), "{sentence} against {first:?}");
            }
            Err(other) => prop_assert!(false, "{other:?}"),
        }
    }

    #[test]
    fn a_replay_equals_its_recording(template in generated::template(), Hidden(_, calls) in hidden()) {
        let recorded = run(&template, &Hidden(Vec::new(), calls), 0, 8);
        let source = Snapshot::read(&recorded["snapshot"].to_string()).unwrap().replay().unwrap();
        let mut request = request(&template.to_string());
        request.nested = true;
        prop_assert_eq!(evaluate(source, request).unwrap(), recorded);
    }

    #[test]
    fn json_and_yaml_of_one_template_agree(template in generated::template()) {
        let of_text = |text: &str| evaluate(Account::of(generated::account()).source(8), request(text)).unwrap().to_string();
        prop_assert_eq!(of_text(&yaml(&template, 0)), of_text(&template.to_string()));
    }

    #[test]
    fn a_secret_is_in_no_result_or_snapshot(template in generated::template(), hidden in hidden()) {
        let shown = run(&template, &hidden, 0, 8).to_string();
        prop_assert!(!generated::SECRETS.iter().any(|secret| shown.contains(secret)), "{shown}");
    }

    #[test]
    fn a_given_or_revealed_secret_is_in_no_reason(template in generated::template()) {
        let mut request = request(&template.to_string());
        request.parameters = value(&json!({ "Token": "given-token" }));
        let options = Options { reveal_secrets: true, ..Options::default() };
        let outcome = support::evaluate_with(Account::of(generated::account()).source(8), request, options).unwrap();
        let told = json!([outcome["result"]["unresolved"], outcome["result"]["warnings"]]).to_string();
        prop_assert!(!generated::SECRETS.iter().chain(&["given-token"]).any(|secret| told.contains(secret)), "{told}");
        prop_assert!(!outcome["snapshot"].to_string().contains("given-token"));
    }
}
