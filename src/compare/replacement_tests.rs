//! The corrections, where values are unknown and where paths are nested.

use super::{Edit, Key, Likeness, Shape, Side, replaces};
use crate::{
    report::Code,
    resource_types::{
        CORRECTIONS,
        Replaces::{self, Maybe, No, Yes},
        UpdateRules,
    },
    template::{Value, json},
};

/// `"?"` is an unknown value, and `"??"` an unknown value that may vanish.
fn side(value: &Value) -> Side {
    match value {
        Value::String(text) if text == "?" || text == "??" => Side::unknown(Code::Uncertain, text == "??"),
        Value::List(items) => Side::of(Shape::List(items.iter().map(side).collect())),
        Value::Object(entries) => {
            Side::of(Shape::Object(entries.iter().map(|(key, member)| (key.clone(), side(member))).collect()))
        }
        known => Side::known(known),
    }
}

/// The worst answer for the differences between two sets of properties, with the same `UpdatePolicy` on both sides.
fn with_policy(short_type: &str, before: &str, after: &str, policy: &str) -> Replaces {
    with_policies(short_type, [before, after], [policy, policy])
}

fn with_policies(short_type: &str, [before, after]: [&str; 2], [old_policy, new_policy]: [&str; 2]) -> Replaces {
    let rules = UpdateRules::of(&format!("AWS::{short_type}"));
    let sides = |properties, policy| {
        let properties = json::parse(properties).unwrap();
        let definition =
            Value::record([("Properties", properties.clone()), ("UpdatePolicy", json::parse(policy).unwrap())]);
        (side(&properties), side(&rules.context_in(&definition)))
    };
    let ((before, context_before), (after, context_after)) = (sides(before, old_policy), sides(after, new_policy));
    let edit = Edit { before: &before, after: &after, context_before: &context_before, context_after: &context_after };
    let likeness = Likeness::default();
    let differences = likeness.differences(vec![Key::Name("Properties".into())], &before, &after);
    differences.iter().map(|difference| replaces(&rules, &likeness, &edit, difference)).max().unwrap()
}

fn worst(short_type: &str, before: &str, after: &str) -> Replaces {
    with_policy(short_type, before, after, "null")
}

#[test]
fn only_a_policy_that_is_surely_true_protects_a_domain() {
    for (version, policy, wanted) in [
        ("b", r#"{"EnableVersionUpgrade": true}"#, No),
        ("?", r#"{"EnableVersionUpgrade": true}"#, No),
        ("b", r#"{"EnableVersionUpgrade": "True"}"#, Maybe),
        ("b", r#"{"EnableVersionUpgrade": "?"}"#, Maybe),
        ("b", r#""?""#, Maybe),
        ("?", "{}", Maybe),
        ("b", r#"{"EnableVersionUpgrade": "false"}"#, Yes),
    ] {
        let after = format!(r#"{{"EngineVersion": "{version}"}}"#);
        let got = with_policy("OpenSearchService::Domain", r#"{"EngineVersion": "a"}"#, &after, policy);
        assert_eq!(got, wanted, "{version} {policy}");
    }
}

#[test]
fn a_value_that_may_vanish_may_be_added_or_removed() {
    let vpc = r#"{"VPCOptions": {"SubnetIds": ["a"]}}"#;
    assert_eq!(worst("OpenSearchService::Domain", vpc, r#"{"VPCOptions": "??"}"#), Maybe);
    assert_eq!(worst("OpenSearchService::Domain", vpc, r#"{"VPCOptions": {"SubnetIds": "??"}}"#), No);
    assert_eq!(worst("OpenSearchService::Domain", vpc, r#""?""#), Maybe);
    assert_eq!(worst("OpenSearchService::Domain", "{}", vpc), Maybe);
    assert_eq!(worst("AppSync::GraphQLApi", "{}", r#"{"Visibility": "??"}"#), Maybe);
    assert_eq!(worst("AppSync::GraphQLApi", "{}", r#"{"Visibility": "?"}"#), Yes);
    assert_eq!(worst("AppSync::GraphQLApi", r#"{"Visibility": "GLOBAL"}"#, "{}"), Maybe);
}

#[test]
fn items_are_matched_by_their_key() {
    let table = |attributes: &[(&str, &str)]| {
        let item = |(name, kind): &(&str, &str)| format!(r#"{{"AttributeName": "{name}", "AttributeType": "{kind}"}}"#);
        format!(r#"{{"AttributeDefinitions": [{}]}}"#, attributes.iter().map(item).collect::<Vec<_>>().join(","))
    };
    let before = table(&[("id", "S"), ("at", "N")]);
    for (after, wanted) in [
        (table(&[("at", "N"), ("id", "S")]), No),
        (table(&[("id", "S")]), No),
        (table(&[("id", "S"), ("at", "N"), ("?", "?")]), No),
        (table(&[("id", "S"), ("?", "N")]), No),
        (table(&[("id", "S"), ("?", "S")]), Maybe),
        (table(&[("id", "S"), ("at", "?")]), Maybe),
        (r#"{"AttributeDefinitions": "?"}"#.to_owned(), Maybe),
        (r#"{"AttributeDefinitions": ["??"]}"#.to_owned(), Maybe),
        (table(&[("at", "S"), ("id", "S")]), Yes),
    ] {
        assert_eq!(worst("DynamoDB::Table", &before, &after), wanted, "{after}");
    }
}

#[test]
fn the_innermost_correction_wins() {
    let service =
        |token, group| format!(r#"{{"ServiceDetails": {{"GitLab": {{"TokenValue": {token}, "GroupId": {group}}}}}}}"#);
    assert_eq!(worst("DevOpsAgent::Service", &service(1, 1), &service(2, 1)), No);
    assert_eq!(worst("DevOpsAgent::Service", &service(1, 1), &service(1, 2)), Maybe);
}

#[test]
fn a_correction_counts_inside_a_value_that_comes_as_a_whole() {
    let record = |kind, ttl| format!(r#"{{"DnsConfig": {{"DnsRecords": [{{"Type": "{kind}", "TTL": {ttl}}}]}}}}"#);
    assert_eq!(worst("ServiceDiscovery::Service", &record("A", 1), &record("A", 2)), No);
    assert_eq!(worst("ServiceDiscovery::Service", &record("A", 1), &record("SRV", 1)), Maybe);
    assert_eq!(worst("ServiceDiscovery::Service", "{}", &record("A", 1)), Maybe);
    assert_eq!(worst("ServiceDiscovery::Service", "{}", r#"{"DnsConfig": {"RoutingPolicy": "WEIGHTED"}}"#), No);
}

#[test]
fn spelling_out_the_default_key_of_a_simple_table_replaces_nothing() {
    let key = |name, kind| format!(r#"{{"PrimaryKey": {{"Name": "{name}", "Type": "{kind}"}}}}"#);
    assert_eq!(worst("Serverless::SimpleTable", "{}", &key("id", "String")), No);
    assert_eq!(worst("Serverless::SimpleTable", &key("id", "String"), "{}"), No);
    assert_eq!(worst("Serverless::SimpleTable", "{}", &key("?", "String")), Maybe);
    assert_eq!(worst("Serverless::SimpleTable", "{}", &key("id", "Number")), Yes);
    assert_eq!(worst("Serverless::SimpleTable", &key("pk", "String"), &key("id", "String")), Yes);
}

/// The JSON of a map with these `path=value` pairs. A value that is not JSON is text, and `*` is a list of one item.
fn map_of<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    fn with(outer: &Value, path: &[&str], value: Value) -> Value {
        match path {
            [] => value,
            ["*", rest @ ..] => {
                Value::list(vec![with(outer.as_list().and_then(<[_]>::first).unwrap_or(&Value::Null), rest, value)])
            }
            [key, rest @ ..] => {
                let member = ((*key).into(), with(outer.get(key).unwrap_or(&Value::Null), rest, value));
                let others = outer.entries().iter().filter(|(name, _)| name != key).cloned();
                Value::object(others.chain([member]).collect())
            }
        }
    }
    let map = pairs.filter(|(_, value)| *value != "-").fold(Value::record([]), |map, (path, value)| {
        with(&map, &path.split('.').collect::<Vec<_>>(), json::parse(value).unwrap_or_else(|_| value.into()))
    });
    map.to_string()
}

#[test]
fn each_correction_gives_each_of_its_answers() {
    let mut tested = Vec::new();
    for line in include_str!("../../tests/resource_types/corrections.txt").lines().filter(|line| !line.starts_with('#'))
    {
        let [short_type, edits, wanted] = line.split(" | ").collect::<Vec<_>>().try_into().unwrap();
        let edits = edits.split(' ').map(|edit| {
            let (path, values) = edit.split_once('=').unwrap();
            (path, values.split_once('>').unwrap_or((values, values)))
        });
        let (policy, properties): (Vec<_>, Vec<_>) = edits.partition(|(path, _)| path.starts_with('@'));
        let sides = |edits: &[(&str, (&str, &str))]| {
            let edits = edits.iter().map(|(path, values)| (path.trim_start_matches('@'), *values));
            [
                map_of(edits.clone().map(|(path, (old, _))| (path, old))),
                map_of(edits.map(|(path, (_, new))| (path, new))),
            ]
        };
        let ([before, after], [old_policy, new_policy]) = (sides(&properties), sides(&policy));
        let got = with_policies(short_type, [&before, &after], [&old_policy, &new_policy]);
        assert_eq!(format!("{got:?}"), wanted, "{line}");
        tested.push((format!("AWS::{short_type}"), format!("{}.", properties.first().unwrap().0), got));
    }
    for (resource_type, corrections) in CORRECTIONS {
        for correction in *corrections {
            for answer in correction.cases.iter().map(|(_, answer)| *answer).chain([correction.otherwise]) {
                let is_tested = tested.iter().any(|(name, edited, got)| {
                    let is_inside = correction.paths.iter().any(|path| edited.starts_with(&format!("{path}.")));
                    name == resource_type && is_inside && *got == answer
                });
                assert!(is_tested, "no line: {resource_type} {:?} {answer:?}", correction.paths);
            }
        }
    }
}
