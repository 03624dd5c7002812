//! The alignment of lists, and what is certain in it.

use super::{Likeness, Shape, Side};
use crate::{report::Code, template::json};

/// `"?"` is an unknown value, and `"??"` one that may vanish.
fn side(text: &str) -> Side {
    fn with_unknowns(side: Side) -> Side {
        match side.shape {
            Shape::Scalar(value) if value == "?".into() || value == "??".into() => {
                Side::unknown(Code::Uncertain, value == "??".into())
            }
            Shape::List(items) => Side::of(Shape::List(items.into_iter().map(with_unknowns).collect())),
            Shape::Object(entries) => {
                Side::of(Shape::Object(entries.into_iter().map(|(key, member)| (key, with_unknowns(member))).collect()))
            }
            shape => Side::of(shape),
        }
    }
    with_unknowns(Side::known(&json::parse(text).unwrap()))
}

/// Each difference as `+path`, `-path` or `~path`, with `?` after one that is not certain.
fn differences(before: &str, after: &str) -> Vec<String> {
    let (before, after) = (side(before), side(after));
    let found = Likeness::default().differences(Vec::new(), &before, &after);
    let spell = |difference: &super::Difference<'_>| {
        let sign = if difference.before.is_absent() {
            '+'
        } else if difference.after.is_absent() {
            '-'
        } else {
            '~'
        };
        format!("{sign}{}{}", super::dotted_path(&difference.path), if difference.is_certain { "" } else { "?" })
    };
    found.iter().map(spell).collect()
}

#[test]
fn lists_are_aligned() {
    assert_eq!(differences("[1, 3, 4]", "[1, 2, 3, 4]"), ["+1"]);
    assert_eq!(differences("[1, 2, 3, 4]", "[1, 3]"), ["-1", "-3"]);
    assert_eq!(differences(r#"[{"a": 1, "b": 1}]"#, r#"[{"c": 1}, {"a": 1, "b": 2}]"#), ["+0", "~1.b"]);
    assert_eq!(differences(r#"[{"c": 1}, {"a": 1, "b": 1}]"#, r#"[{"a": 1, "b": 2}]"#), ["-0", "~0.b"]);
    assert_eq!(differences(r#"["h?llo", "b"]"#, r#"["a", "héllo", "b"]"#), ["+0"]);
}

#[test]
fn another_spelling_is_no_difference() {
    assert_eq!(
        differences(r#"{"a": 30, "b": true, "c": 1.10, "d": null}"#, r#"{"c": 1.1, "b": "true", "a": "30"}"#),
        [""; 0]
    );
    assert_eq!(differences(r#"{"k?": "a??b"}"#, r#"{"ké": "a😀b"}"#), [""; 0]);
    assert_eq!(
        differences(r#"{"a": "007", "b": 12345678901234567890}"#, r#"{"a": 7, "b": 12345678901234567891}"#),
        ["~a", "~b"]
    );
}

#[test]
fn a_difference_is_certain_only_if_no_value_of_the_unknowns_undoes_it() {
    assert_eq!(differences(r#"{"a": 1}"#, r#"{"a": "?", "b": "?", "c": "??"}"#), ["~a?", "+b", "+c?"]);
    assert_eq!(differences(r#"["?", 1]"#, r#"[1, "?"]"#), ["-0?", "+1?"]);
    assert_eq!(differences("[1]", r#"["?", 1]"#), ["+0"]);
    assert_eq!(differences("[1]", r#"["??", 1]"#), ["+0?"]);
}

#[test]
fn an_excerpt_holds_only_what_differs_and_gives_back_the_whole() {
    let deployed = r#"{"a": "kept", "b": [{"k": "kept", "v": 1}, "kept", "$given.0"], "c": "$given", "d": null}"#;
    let deployed = json::parse(deployed).unwrap();
    let given = json::parse(r#"{"b": [{"k": "kept", "v": 2}, "new", "kept"], "a": "kept", "c": "x", "d": 1}"#).unwrap();
    let excerpt = super::excerpt(&deployed, &given);
    assert!(!excerpt.to_string().contains("kept"), "{excerpt}");
    assert_eq!(super::restore(&excerpt, &given), deployed);
}
