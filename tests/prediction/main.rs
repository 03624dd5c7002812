//! Predictions and diffs that a case cannot describe: those of apps, and those of generated or very large templates.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

#[allow(dead_code)]
#[path = "../support/apps.rs"]
mod apps;
mod base;
mod between_stacks;
mod certainty;
mod gate;
#[path = "../support/generated.rs"]
mod generated;
mod generated_apps;
mod generated_templates;
mod growth;
#[allow(dead_code)]
#[path = "../support/json.rs"]
mod json;
mod stores;
#[path = "../support/mod.rs"]
mod support;

use std::sync::Arc;

use cfn_evaluate::{
    AppStack, LocalTemplate, Options, StackRequest, diff_app, diff_template, evaluate_app,
    source::{Snapshot, Source},
};
use serde_json::{Value as Json, json};
use support::block_on;

fn predicting() -> Options {
    Options { predict: true, record: true, ..Options::default() }
}

/// `{ result, snapshot }`.
fn diff(source: Arc<dyn Source>, request: StackRequest) -> Json {
    json!(block_on(diff_template(source, request, &predicting())).unwrap())
}

/// `{ result, snapshot }`.
fn diff_of_app(source: Arc<dyn Source>, stacks: Vec<AppStack>) -> Json {
    json!(block_on(diff_app(source, stacks, &predicting())).unwrap())
}

/// `{ result, snapshot }`.
fn evaluation_of_app(source: Arc<dyn Source>, stacks: Vec<AppStack>, options: &Options) -> Json {
    json!(block_on(evaluate_app(source, stacks, options)).unwrap())
}

fn replay(outcome: &Json) -> Arc<dyn Source> {
    Snapshot::read(&outcome["snapshot"].to_string()).unwrap().replay().unwrap()
}

fn local(template: &Json) -> LocalTemplate {
    LocalTemplate::from_serialized(template.to_string())
}

fn selected(name: &str, template: LocalTemplate) -> AppStack {
    let request =
        StackRequest { name: Some(name.into()), template: Some(template), nested: true, ..StackRequest::default() };
    AppStack { id: name.into(), request, is_selected: true, ..AppStack::default() }
}

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

/// Checks that a diff, and those nested in it, tell of nothing.
#[track_caller]
fn assert_no_change(diff: &Json) {
    assert_eq!(json!([diff["resources"], diff["outputs"], diff["problems"]]), json!([{}, {}, []]));
    for (_, nested) in entries(&diff["nestedStacks"]) {
        assert_no_change(nested);
    }
}

/// Checks that a diff which knows less leaves nothing out, and is certain only of what the full one says too.
#[track_caller]
fn assert_only_less_certain(partial: &Json, full: &Json) {
    for section in ["resources", "outputs"] {
        for (name, entry) in entries(&full[section]) {
            let action = entry["action"].as_str().unwrap().trim_start_matches("may-");
            let vaguer = partial[section][name]["action"].as_str().unwrap_or("nothing");
            let is_covered = vaguer.ends_with(action) || (action == "update" && vaguer.starts_with("may-re"));
            assert!(is_covered, "{name}: {vaguer} in place of {entry}");
        }
        for (name, entry) in entries(&partial[section]) {
            let is_certain = !entry["action"].as_str().unwrap().starts_with("may-");
            assert!(!is_certain || entry["action"] == full[section][name]["action"], "{name}: {entry}");
        }
    }
    for problem in partial["problems"].as_array().unwrap() {
        assert!(full["problems"].as_array().unwrap().contains(problem), "{problem}");
    }
    for (logical_id, nested) in entries(&full["nestedStacks"]) {
        match partial["nestedStacks"].get(logical_id) {
            Some(partial) => assert_only_less_certain(partial, nested),
            None => assert!(partial["warnings"].to_string().contains(logical_id), "{logical_id} is left out"),
        }
    }
}
