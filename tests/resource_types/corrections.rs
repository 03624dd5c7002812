//! The corrections, against the generated data and the reference's prose.

use std::collections::BTreeSet;

use cfn_evaluate::internals::{
    resource_types::{CORRECTIONS, Correction, UpdateRules},
    template::{Value, json},
};

use crate::{has_property, lines, update_rules::replaces};

/// Each type, path and correction.
fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static Correction)> {
    CORRECTIONS.iter().flat_map(|(resource_type, corrections)| {
        corrections
            .iter()
            .flat_map(move |correction| correction.paths.iter().map(move |path| (*resource_type, *path, correction)))
    })
}

fn top_level(path: &str) -> &str {
    path.split('.').next().unwrap()
}

#[test]
fn each_type_and_each_path_is_listed_once_with_a_source() {
    assert!(CORRECTIONS.is_sorted_by(|(one, _), (next, _)| one < next));
    let mut seen = BTreeSet::new();
    for (resource_type, path, correction) in rows() {
        assert!(seen.insert((resource_type, path)), "{resource_type} {path}");
        assert!(correction.source.ends_with('.'), "{resource_type} {path}");
        assert!(UpdateRules::of(resource_type).corrections().any(|(known, _)| known == path), "{resource_type} {path}");
    }
}

#[test]
fn each_correction_names_real_properties() {
    for (resource_type, path, correction) in rows() {
        assert!(has_property(resource_type, top_level(path)), "{resource_type} {path}");
        for read in correction.context_paths() {
            let is_real = match read.strip_prefix("Properties.") {
                Some(property) => has_property(resource_type, top_level(property)),
                None => read.starts_with("UpdatePolicy."),
            };
            assert!(is_real && !read.contains('*'), "{resource_type} {read}");
        }
    }
}

#[test]
fn a_condition_on_the_value_itself_has_one_value_to_look_at() {
    for (resource_type, path, correction) in rows().filter(|(_, path, _)| path.contains('*')) {
        for condition in correction.cases.iter().flat_map(|(conditions, _)| *conditions) {
            assert!(condition.context_path().is_some(), "{resource_type} {path}");
        }
    }
}

#[test]
fn each_correction_says_something_new() {
    for (resource_type, path, correction) in rows() {
        let outer =
            UpdateRules::of(resource_type).corrections().find(|(outer, _)| path.starts_with(&format!("{outer}.")));
        let without = outer.map_or_else(|| replaces(resource_type, path), |(_, outer)| outer.otherwise);
        let mut answers = correction.cases.iter().map(|(_, answer)| *answer).chain([correction.otherwise]);
        assert!(answers.any(|answer| answer != without), "{resource_type} {path}");
    }
}

#[test]
fn prose_that_tells_of_a_replacement_has_a_correction_or_a_reason() {
    for [short_type, property, _digest, verdict] in lines(include_str!("replacement_prose.txt")) {
        let rules = UpdateRules::of(&format!("AWS::{short_type}"));
        let is_corrected = rules.corrections().any(|(path, _)| top_level(path) == property);
        assert_eq!(is_corrected, verdict == "corrected", "{short_type} {property}");
        assert!(is_corrected || verdict.ends_with('.'), "{short_type} {property}");
    }
}

#[test]
fn the_context_holds_only_what_conditions_read() {
    let context =
        |resource_type, definition| UpdateRules::of(resource_type).context_in(&json::parse(definition).unwrap());
    let instance = r#"{"Properties": {"MasterUserPassword": "x", "DBSecurityGroups": [{"Ref": "G"}]}, "Metadata": {}}"#;
    let groups = json::parse(r#"{"Properties": {"DBSecurityGroups": [{"Ref": "G"}]}}"#).unwrap();
    assert_eq!(context("AWS::RDS::DBInstance", instance), groups);
    assert_eq!(context("AWS::DynamoDB::Table", instance), Value::Null);

    let branches = r#"{"UpdatePolicy": {"Fn::If": ["Prod", {"EnableVersionUpgrade": true}, {}]}}"#;
    assert_eq!(context("AWS::OpenSearchService::Domain", branches), json::parse(branches).unwrap());
}
