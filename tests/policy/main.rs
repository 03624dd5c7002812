//! The comparison of policies and of network rules, against plain evaluators of single requests. The seed is fixed;
//! `PROPTEST_CASES` runs more.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod network;
mod oracle;

use cfn_evaluate::internals::{
    policy::{Meaning, Permissions, Policy, Symbols, newly_allowed},
    template::json,
};
use oracle::{Request, Side};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value as Json, json};

/// The first symbol of any table.
const SYMBOL: &str = "\u{F0000}";

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..ProptestConfig::default() }
}

/// The requests that show a difference between generated policies, if anything does, are all in `oracle::requests`.
fn statement(resources: &'static [&'static str]) -> impl Strategy<Value = Json> {
    let some_of = |items: &'static [&'static str]| prop::collection::vec(select(items), 1..3);
    let name = |name: &'static str| {
        prop::bool::weighted(0.2).prop_map(move |not| ["", "Not"][usize::from(not)].to_owned() + name)
    };
    let test = prop_oneof![
        (
            select(&["", "ForAnyValue:", "ForAllValues:"][..]),
            select(&["StringEquals", "StringNotEquals", "StringLike", "StringNotLike"][..]),
            select(&["", "IfExists"][..]),
            some_of(&["a", "b", "a*"]),
        )
            .prop_map(|(start, operator, end, values)| json!({ format!("{start}{operator}{end}"): { "Tag": values } })),
        (select(&["NumericLessThan", "NumericGreaterThanEquals", "NumericNotEquals"][..]), select(&[2, 4][..]))
            .prop_map(|(operator, bound)| json!({ operator: { "size": bound } })),
        any::<bool>().prop_map(|is_absent| json!({ "Null": { "tag": is_absent } })),
    ];
    (
        prop::bool::weighted(0.7),
        (name("Action"), some_of(&["*", "s:*", "s:Get*", "S:geta", "s:?eta", "t:a"])),
        select(&["*", oracle::ACCOUNT, oracle::ROLE][..]),
        (name("Resource"), some_of(resources)),
        prop::option::weighted(0.4, test),
    )
        .prop_map(|(allows, (action, actions), principal, (resource, resources), test)| {
            let effect = if allows { "Allow" } else { "Deny" };
            let condition = test.unwrap_or_else(|| json!({}));
            json!({ "Effect": effect, action: actions, "Principal": { "AWS": principal }, resource: resources, "Condition": condition })
        })
}

/// Two sides that share some statements, as those of a real edit do.
fn sides(resources: &'static [&'static str]) -> impl Strategy<Value = (Side, Side)> {
    let statements = move |most: usize| prop::collection::vec(statement(resources), 0..=most);
    let boundary = move || prop::option::weighted(0.15, statements(2));
    (statements(2), statements(2), statements(2), boundary(), boundary()).prop_map(
        |(shared, old, new, old_limit, new_limit)| {
            let side = |own: Vec<Json>, boundary| Side { statements: [shared.clone(), own].concat(), boundary };
            (side(old, old_limit), side(new, new_limit))
        },
    )
}

/// Whether each part that the comparison finds is certain.
fn compare(before: &Side, after: &Side, meaning: Meaning) -> Vec<bool> {
    let mut symbols = Symbols::default();
    assert_eq!(symbols.symbol("it".to_owned(), meaning).to_string(), SYMBOL);
    let mut read = |statements: &Vec<Json>| {
        let document = json::parse(&json!({ "Version": "2012-10-17", "Statement": statements }).to_string()).unwrap();
        let policy = Policy::read(&document, 0, "111122223333", &mut symbols);
        assert_eq!(policy.unreadable, []);
        policy.statements
    };
    let [before, after] = [before, after].map(|side| Permissions {
        statements: read(&side.statements),
        boundary: side.boundary.as_ref().map(&mut read),
    });
    newly_allowed(&before, &after, &symbols).iter().map(|excess| excess.is_certain).collect()
}

fn gained_request(before: &Side, after: &Side) -> Option<Request> {
    oracle::requests().into_iter().find(|request| after.permits(request) && !before.permits(request))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_gain_is_found_exactly_if_some_request_shows_it((before, after) in sides(&["*", "x*", "*y", "xy"])) {
        let (found, request) = (compare(&before, &after, Meaning::Anything), gained_request(&before, &after));
        prop_assert!(!found.contains(&false), "nothing is unknown, and yet there is doubt");
        prop_assert_eq!(!found.is_empty(), request.is_some(), "{:?}", request);
    }

    #[test]
    fn no_value_of_a_symbol_hides_a_gain(
        (before, after) in sides(&["*", "x*", "xy", SYMBOL]),
        value in select(&["xy", "x", "z", "x*", "*"][..]),
    ) {
        let request = gained_request(&before.with(SYMBOL, value), &after.with(SYMBOL, value));
        prop_assert!(request.is_none() || !compare(&before, &after, Meaning::Anything).is_empty(), "{:?}", request);
    }
}

fn allowing(resources: &[&str], condition: Json) -> Side {
    let statement =
        |resource| json!({ "Effect": "Allow", "Action": "s:a", "Resource": resource, "Condition": condition });
    Side { statements: resources.iter().map(statement).collect(), boundary: None }
}

#[test]
fn each_kind_of_condition_is_compared_by_its_values() {
    // In each pair, the first is the narrower.
    let pairs = [
        (("IpAddress", "10.1.0.0/16"), ("IpAddress", "10.0.0.0/8")),
        (("NotIpAddress", "2001:db8::/32"), ("NotIpAddress", "2001:db8::1")),
        (("DateLessThan", "2030-01-31T00:00:00Z"), ("DateLessThanEquals", "1896048000")),
        (("NumericLessThanEquals", "-1.5"), ("NumericLessThan", "0")),
        (("StringEquals", "Ab"), ("StringEqualsIgnoreCase", "aB")),
        (("Bool", "true"), ("BoolIfExists", "True")),
        (("ArnLike", "arn:aws:sns:*:1:a"), ("StringLike", "arn:aws:sns:*:1:a")),
    ];
    for (narrow, wide) in pairs {
        let [narrow, wide] =
            [narrow, wide].map(|(operator, value)| allowing(&["*"], json!({ operator: { "k": value } })));
        assert_eq!(compare(&narrow, &wide, Meaning::Anything), [true], "{wide:?}");
        assert_eq!(compare(&wide, &narrow, Meaning::Anything), [false; 0], "{wide:?}");
    }
}

#[test]
fn what_cannot_be_decided_is_in_doubt() {
    let under = |operator: &str| allowing(&["*"], json!({ operator: { "k": "1" } }));
    assert_eq!(compare(&under("StringEquals"), &under("Resembles"), Meaning::Anything), [false]);
    assert_eq!(compare(&under("StringEquals"), &under("NumericEquals"), Meaning::Anything), [false]);

    let words: Vec<String> = (0..30).map(|index| format!("*word{index}x*")).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    assert_eq!(compare(&allowing(&words, json!({})), &allowing(&["*other*"], json!({})), Meaning::Anything), [false]);
}

#[test]
fn a_made_up_name_is_matched_only_by_a_wildcard_that_leaves_names_open() {
    let gain_over = |old: &str| compare(&allowing(&[old], json!({})), &allowing(&[SYMBOL], json!({})), Meaning::MadeUp);
    assert_eq!(gain_over("*"), [false; 0]);
    assert_eq!(gain_over("arn:aws:s3:::app-*"), [false]);
    assert_eq!(gain_over("arn:aws:s3:::files"), [true]);
    assert_eq!(gain_over("arn:aws:s3:::files/*"), [true]);
}
