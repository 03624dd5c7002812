//! CDK's escape hatch, `CfnResource.addOverride`, on a finished template.

use indexmap::IndexMap;

use super::{Text, Value};
use crate::{error::Error, limits};

/// The one key of the object that stands for JavaScript's `undefined`. As an override, it deletes.
pub const UNDEFINED: &str = "cfn-evaluate:undefined";

/// CDK loses this key as it resolves the overrides, so it does not keep a function beside it from being one.
const PROTO: &str = "__proto__";

/// The keys that CDK skips, to protect JavaScript's prototypes.
const IGNORED_KEYS: [&str; 3] = [PROTO, "constructor", "prototype"];

/// The functions that CDK replaces whole. It merges into newer ones, such as `Fn::ToJsonString`.
const WHOLE_FUNCTIONS: [&str; 17] = [
    "Ref",
    "Fn::And",
    "Fn::Base64",
    "Fn::Cidr",
    "Fn::Equals",
    "Fn::FindInMap",
    "Fn::GetAZs",
    "Fn::GetAtt",
    "Fn::If",
    "Fn::ImportValue",
    "Fn::Join",
    "Fn::Not",
    "Fn::Or",
    "Fn::Select",
    "Fn::Split",
    "Fn::Sub",
    "Fn::Transform",
];

/// What the overrides of one resource do at one key.
enum Change {
    Delete,
    Set(Value),
    Merge(Changes),
}

type Changes = IndexMap<Text, Change>;

/// Applies `overrides`, which maps a logical id to `{ path: value }`.
pub fn apply_overrides(template: &Value, overrides: &Value) -> Result<Value, Error> {
    if overrides.entries().is_empty() {
        return Ok(template.clone());
    }
    let declared = template.get("Resources").map(Value::entries).unwrap_or_default();
    let mut resources: IndexMap<Text, Value> = declared.iter().cloned().collect();
    for (id, paths) in overrides.entries() {
        let Some(resource) = resources.get_mut(id) else {
            return Err(Error::InvalidOptions(format!(
                "`overrides` names '{id}', which is no resource of the template"
            )));
        };
        let mut changes = Changes::new();
        for (path, value) in paths.entries() {
            let keys = split_path(path);
            if keys.len() + value.depth() > limits::NESTING {
                return Err(Error::too_deep());
            }
            insert(&mut changes, &keys, Change::of(value));
        }
        *resource = merge(Some(resource), &changes).unwrap_or_else(|| Value::record([]));
    }
    Ok(template.with("Resources", &Value::object(resources.into_iter().collect())))
}

fn is_undefined(value: &Value) -> bool {
    matches!(value.entries(), [(key, _)] if key == UNDEFINED)
}

impl Change {
    fn of(value: &Value) -> Self {
        match value {
            _ if is_undefined(value) => Self::Delete,
            Value::Object(object) => Self::Merge(object.iter().map(|(key, it)| (key.clone(), Self::of(it))).collect()),
            _ => Self::Set(without_undefined(value)),
        }
    }
}

fn without_undefined(value: &Value) -> Value {
    match value {
        Value::List(list) => list.iter().filter(|item| !is_undefined(item)).map(without_undefined).collect(),
        Value::Object(object) => {
            let defined = object.iter().filter(|(key, member)| key != PROTO && !is_undefined(member));
            Value::object(defined.map(|(key, member)| (key.clone(), without_undefined(member))).collect())
        }
        _ => value.clone(),
    }
}

/// A backslash makes the next character ordinary.
fn split_path(path: &str) -> Vec<Text> {
    let (mut keys, mut key, mut characters) = (Vec::new(), String::new(), path.chars());
    while let Some(character) = characters.next() {
        match character {
            '.' => keys.push(std::mem::take(&mut key).into()),
            '\\' => key.push(characters.next().unwrap_or('\\')),
            _ => key.push(character),
        }
    }
    keys.push(key.into());
    keys
}

fn insert(changes: &mut Changes, keys: &[Text], change: Change) {
    match keys {
        [] => {}
        [key] => drop(changes.insert(key.clone(), change)),
        [key, rest @ ..] => match changes.entry(key.clone()).or_insert(Change::Delete) {
            Change::Merge(inner) => insert(inner, rest, change),
            other => {
                let mut inner = Changes::new();
                insert(&mut inner, rest, change);
                *other = Change::Merge(inner);
            }
        },
    }
}

/// `target` with `changes` merged in, or `None` if nothing is left of it.
fn merge(target: Option<&Value>, changes: &Changes) -> Option<Value> {
    let is_whole = |keys: &mut dyn Iterator<Item = &Text>| {
        keys.next().is_some_and(|key| WHOLE_FUNCTIONS.contains(&key.as_str())) && keys.next().is_none()
    };
    let is_replaced = |target: &Value| {
        is_whole(&mut changes.keys().filter(|key| *key != PROTO))
            || is_whole(&mut target.entries().iter().map(|(key, _)| key))
    };
    let target = target.filter(|target| !is_replaced(target));
    let items = target.and_then(Value::as_list);
    // As in JavaScript, a list is an object whose keys are its positions.
    let mut members: IndexMap<Text, Value> = match items {
        Some(items) => items.iter().enumerate().map(|(at, item)| (at.to_string().into(), item.clone())).collect(),
        None => target.map(Value::entries).unwrap_or_default().iter().cloned().collect(),
    };
    for (key, change) in changes.iter().filter(|(key, _)| !IGNORED_KEYS.contains(&key.as_str())) {
        let member = match change {
            Change::Delete => None,
            Change::Set(value) => Some(value.clone()),
            Change::Merge(inner) => merge(members.get(key), inner),
        };
        match member {
            Some(member) => members.insert(key.clone(), member),
            None => members.shift_remove(key),
        };
    }
    if members.is_empty() {
        return None;
    }
    if items.is_none() {
        return Some(Value::object(members.into_iter().collect()));
    }
    let position = |key: &Text| key.parse::<u32>().ok().filter(|at| at.to_string() == *key);
    let by_position: std::collections::BTreeMap<u32, Value> =
        members.into_iter().filter_map(|(key, item)| Some((position(&key)?, item))).collect();
    Some(by_position.into_values().collect())
}
