//! Generated apps, each in two versions whose values the generator knows. The seed is fixed; `PROPTEST_CASES` runs more.

use std::sync::Arc;

use cfn_evaluate::{AppStack, LocalTemplate, Options, source::Request};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value as Json;

use crate::{
    apps::{App, Choices, SECRET, Stack},
    assert_no_change, assert_only_less_certain, diff_of_app, entries, evaluation_of_app,
    json::differences,
    local, predicting, replay, selected,
    support::Account,
};

const STACK_COUNT: usize = 3;

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 100..400)
}

fn generate(supply: &[u8], edited: &[String]) -> App {
    App::generate_edited(&mut Choices(Vec::from(supply).into_iter()), STACK_COUNT, edited)
}

/// The app as it is deployed, and as it will be once some of its stacks are edited.
pub fn versions(supply: &[u8], edits: Vec<u8>) -> (App, App) {
    let before = generate(supply, &[]);
    let mut edits = Choices(edits.into_iter());
    let names = before.all_stacks().into_iter().map(|stack| stack.name.clone());
    let edited: Vec<String> = names.filter(|_| edits.one_in(3)).collect();
    let after = generate(supply, &edited);
    (before, after)
}

fn denied_calls(app: &App, denials: Vec<u8>) -> Vec<String> {
    let mut calls = vec!["ListExports".to_owned(), "ListImports".to_owned(), "GetResource".to_owned()];
    for stack in app.all_stacks().iter().filter(|stack| stack.name.contains("Child")) {
        calls
            .extend(["GetTemplate", "DescribeStacks", "ListStackResources"].map(|api| format!("{api} {}", stack.name)));
    }
    let mut denials = Choices(denials.into_iter());
    vec![denials.among(&calls), denials.among(&calls)]
}

fn local_template(stack: &Stack) -> LocalTemplate {
    let mut template = local(&stack.template);
    for (logical_id, child) in &stack.children {
        template = template.with_nested(logical_id.as_str(), local_template(child));
    }
    template
}

pub fn stacks_of(app: &App) -> Vec<AppStack> {
    app.stacks.iter().map(|stack| selected(&stack.name, local_template(stack))).collect()
}

/// Checks that each output that is predicted comes true, and that one with no secret in it is predicted.
fn check_prediction(stack: &Stack, result: &Json) {
    for (name, value) in &stack.outputs {
        let predicted = &result["template"]["Outputs"][name]["Value"];
        let is_value = predicted.as_str().is_some_and(|text| !text.contains("{{resolve:"));
        if is_value || !value.draws_on_secret {
            assert_eq!(*predicted, value.text, "{name} of {}: {:#}", stack.name, result["unresolved"]);
        }
    }
    for (logical_id, child) in &stack.children {
        check_prediction(child, &result["nestedStacks"][logical_id]);
    }
}

/// Checks that the diff has just the outputs that change, and is vague only where a secret is in the way.
fn check_diff(before: &Stack, after: &Stack, diff: &Json) {
    for ((name, old), (_, new)) in before.outputs.iter().zip(&after.outputs) {
        let action = diff["outputs"][name]["action"].as_str();
        let is_excused = action == Some("may-update") && new.draws_on_secret;
        let wanted = if old.text == new.text { None } else { Some("update") };
        assert!(action == wanted || is_excused, "{name} of {}: {diff:#}", after.name);
    }
    for ((logical_id, old), (_, new)) in before.children.iter().zip(&after.children) {
        check_diff(old, new, &diff["nestedStacks"][logical_id]);
    }
}

/// Checks that a prediction has each value of an evaluation. It may have more: the template tells what an evaluation
/// withholds for the sake of a secret in a branch that is not taken.
fn check_agreement(prediction: &Json, evaluation: &Json) {
    let is_function = entries(evaluation).any(|(key, _)| key == "Ref" || key.starts_with("Fn::"));
    if !evaluation.is_object() {
        assert_eq!(prediction, evaluation);
    } else if !is_function {
        for (key, member) in entries(evaluation).filter(|(key, _)| *key != "unresolved" && *key != "resolved") {
            check_agreement(&prediction[key], member);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases / 8, rng_seed: RngSeed::Fixed(13), failure_persistence: None, max_shrink_iters: 100, ..ProptestConfig::default() })]

    #[test]
    fn an_unchanged_app_has_no_change_and_costs_three_calls_a_stack(supply in choices()) {
        let app = generate(&supply, &[]);
        let account = Account::of(app.account.clone());
        for (_, diff) in entries(&diff_of_app(account.source(8), stacks_of(&app))["result"]) {
            assert_no_change(diff);
        }
        let others = account.calls("GetCallerIdentity") + account.calls("ListExports");
        prop_assert!(others <= 2);
        // A name from `Fn::GetStackOutput` may be out of date, so a nested stack that it names is described by that name.
        let is_by_name = |request: &Request| {
            matches!(request, Request::DescribeStacks { stack_name } if stack_name.contains("-Child") && !stack_name.starts_with("arn:"))
        };
        let calls = account.log.lock().unwrap().iter().filter(|(request, _)| !is_by_name(request)).count();
        prop_assert_eq!(calls - others, 3 * app.all_stacks().len());
    }

    #[test]
    fn the_prediction_of_an_unchanged_app_is_its_evaluation(supply in choices()) {
        let app = generate(&supply, &[]);
        let run = |options| evaluation_of_app(Account::of(app.account.clone()).source(8), stacks_of(&app), options);
        let predicting = predicting();
        let evaluating = Options::default();
        let prediction = run(&predicting);
        let evaluation = run(&evaluating);
        check_agreement(&prediction["result"], &evaluation["result"]);
    }

    #[test]
    fn a_prediction_comes_true_and_holds_no_secret(supply in choices(), edits in choices()) {
        let (before, after) = versions(&supply, edits);
        let recorded = evaluation_of_app(Account::of(before.account).source(8), stacks_of(&after), &predicting());
        for stack in &after.stacks {
            check_prediction(stack, &recorded["result"][&stack.name]);
        }
        prop_assert!(!recorded.to_string().contains(SECRET), "{recorded}");
        prop_assert_eq!(evaluation_of_app(replay(&recorded), stacks_of(&after), &predicting()), recorded);
    }

    #[test]
    fn a_diff_comes_true_and_holds_no_secret(supply in choices(), edits in choices(), seed: u64) {
        let (before, after) = versions(&supply, edits);
        let run = |seed| {
            let account = Arc::new(Account { data: before.account.clone(), seed, ..Account::default() });
            diff_of_app(account.source(8), stacks_of(&after))
        };
        let recorded = run(0);
        for (old, new) in before.stacks.iter().zip(&after.stacks) {
            check_diff(old, new, &recorded["result"][&new.name]);
        }
        prop_assert!(!recorded.to_string().contains(SECRET), "{recorded}");
        prop_assert_eq!(&diff_of_app(replay(&recorded), stacks_of(&after)), &recorded);
        // The answers come in another order.
        prop_assert_eq!(run(seed), recorded);
    }

    #[test]
    fn a_replay_gives_the_codes_of_its_recording(supply in choices(), edits in choices(), denials in choices()) {
        let (before, after) = versions(&supply, edits);
        let denied = denied_calls(&before, denials);
        let source = || Arc::new(Account { data: before.account.clone(), denied: denied.clone(), ..Account::default() }).source(8);
        for options in [Options { record: true, ..Options::default() }, predicting()] {
            let recorded = evaluation_of_app(source(), stacks_of(&after), &options);
            let replayed = evaluation_of_app(replay(&recorded), stacks_of(&after), &options);
            prop_assert_eq!(differences("", &replayed["result"], &recorded["result"]), [""; 0]);
        }
        let recorded = diff_of_app(source(), stacks_of(&after));
        let replayed = diff_of_app(replay(&recorded), stacks_of(&after));
        // A replay may list a further cause, which stands behind a secret.
        let found = differences("", &replayed["result"], &recorded["result"]);
        prop_assert_eq!(found.iter().find(|difference| !difference.contains("/causes")), None);
    }

    #[test]
    fn a_denial_only_makes_a_diff_less_certain(supply in choices(), edits in choices(), denials in choices()) {
        let (before, after) = versions(&supply, edits);
        let run = |denied| {
            let account = Arc::new(Account { data: before.account.clone(), denied, ..Account::default() });
            diff_of_app(account.source(8), stacks_of(&after))
        };
        let full = run(Vec::new());
        let partial = run(denied_calls(&before, denials));
        for (name, diff) in entries(&full["result"]) {
            assert_only_less_certain(&partial["result"][name], diff);
        }
        prop_assert!(!partial.to_string().contains(SECRET), "{partial}");
    }
}
