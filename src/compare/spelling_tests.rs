//! Which expressions are spellings of each other.

use super::{Likeness, plain_spelling};
use crate::template::{Value, json};

fn are_alike(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|text| json::parse(&text.replace('\'', "\"")).unwrap());
    let verdict = Likeness::default().expressions(&one, &other);
    assert_eq!(verdict, Likeness::default().expressions(&other, &one));
    verdict
}

#[test]
fn the_spellings_of_one_expression_are_alike() {
    for spellings in [
        &["{'Ref': 'A'}", "{'Fn::Sub': '${A}'}", "{'Fn::Join': ['-', [{'Ref': 'A'}]]}"][..],
        &[
            "{'Fn::GetAtt': ['A', 'Outputs.B']}",
            "{'Fn::GetAtt': 'A.Outputs.B'}",
            "{'Fn::Sub': '${A.Outputs.B}'}",
            "{'Fn::Sub': ['${v}', {'v': {'Fn::GetAtt': 'A.Outputs.B'}, 'unused': 1}]}",
        ],
        &[
            "{'Fn::Sub': 'a:${A}:${B.C}:${!D}'}",
            "{'Fn::Join': [':', ['a', {'Ref': 'A'}, {'Fn::GetAtt': ['B', 'C']}, '${D}']]}",
            "{'Fn::Join': ['', ['a', ':', {'Fn::Sub': '${A}:${B.C}'}, '', ':${D}']]}",
        ],
        &[
            "{'Fn::Select': [0, {'Fn::Split': [',', {'Fn::ImportValue': {'Fn::Sub': '${A}-x'}}]}]}",
            "{'Fn::Select': ['0', {'Fn::Split': [',', {'Fn::ImportValue': {'Fn::Join': ['-', [{'Ref': 'A'}, 'x']]}}]}]}",
        ],
        &["{'Fn::Equals': [{'Ref': 'A'}, '']}", "{'Fn::Equals': [{'Fn::Sub': '${A}'}, '']}"],
        &["{'Fn::ToJsonString': [{'Fn::Sub': '${A}'}]}", "{'Fn::ToJsonString': [{'Fn::Join': ['', [{'Ref': 'A'}]]}]}"],
    ] {
        for other in spellings {
            assert!(are_alike(spellings[0], other), "{other}");
        }
    }
}

#[test]
fn expressions_that_may_give_other_values_are_not_alike() {
    let maybe = "{'Fn::If': ['C', 'x', {'Ref': 'AWS::NoValue'}]}";
    for (one, other) in [
        ("{'Fn::Sub': '${A}'}", "{'Fn::Sub': '${!A}'}"),
        ("{'Fn::Sub': '${A}${B}'}", "{'Fn::Sub': '${B}${A}'}"),
        ("{'Fn::Sub': ['${A}', {'A': {'Ref': 'B'}}]}", "{'Ref': 'A'}"),
        ("{'Fn::Sub': '${AWS::NoValue}'}", "{'Ref': 'AWS::NoValue'}"),
        (&format!("{{'Fn::Join': ['', [{maybe}]]}}"), maybe),
        (&format!("{{'Fn::Join': ['-', ['a', {maybe}]]}}"), &format!("{{'Fn::Join': ['', ['a-', {maybe}]]}}")),
        ("{'Fn::Join': [',', {'Ref': 'List'}]}", "{'Ref': 'List'}"),
        ("{'Fn::ToJsonString': [{'Fn::Sub': '${A.Port}'}]}", "{'Fn::ToJsonString': [{'Fn::GetAtt': 'A.Port'}]}"),
        ("{'Fn::Transform': {'P': {'Fn::Sub': '${A}'}}}", "{'Fn::Transform': {'P': {'Ref': 'A'}}}"),
    ] {
        assert!(!are_alike(one, other), "{one}");
    }
}

#[test]
fn nested_variables_do_not_double_at_every_level() {
    let twice =
        |inner| Value::record([("Fn::Sub", Value::list(vec!["${v}${v}".into(), Value::record([("v", inner)])]))]);
    let expression = (0..60).fold(Value::record([("Ref", "A".into())]), |inner, _| twice(inner));
    assert!(plain_spelling(&expression).weight() < 200 * expression.weight());
}
