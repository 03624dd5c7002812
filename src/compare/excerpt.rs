//! Stores a deployed definition as a delta against the local definition, so that shared text, such as a password, stays
//! out of snapshots.

use foldhash::HashMap;

use crate::{
    step::with_room_to_recurse,
    template::{Text, Value},
};

/// Stands for what the given definition has at the same place.
const GIVEN: &str = "$given";
/// With an index after it, stands for that item of the given list.
const GIVEN_ITEM: &str = "$given.";
/// Comes before text that would be taken for one of those.
const ESCAPE: &str = "$given:";

/// `deployed`, with a marker in place of each part that `given` has too.
pub fn excerpt(deployed: &Value, given: &Value) -> Value {
    if deployed == given {
        return GIVEN.into();
    }
    with_room_to_recurse(|| match deployed {
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, member)| (key.clone(), excerpt(member, member_of(given, key))));
            Value::object(entries.collect())
        }
        Value::List(items) => excerpt_of_list(items, given),
        Value::String(text) if text.starts_with(GIVEN) => format!("{ESCAPE}{text}").into(),
        scalar => scalar.clone(),
    })
}

fn excerpt_of_list(deployed: &[Value], given: &Value) -> Value {
    let given_items = given.as_list().unwrap_or_default().iter().enumerate();
    let positions: HashMap<String, usize> = given_items.map(|(index, item)| (item.to_string(), index)).collect();
    let items = deployed.iter().enumerate().map(|(index, item)| match positions.get(&item.to_string()) {
        Some(position) => format!("{GIVEN_ITEM}{position}").into(),
        None => excerpt(item, item_of(given, index)),
    });
    Value::list(items.collect())
}

/// The deployed definition whose [`excerpt`] was made with this very `given` one.
pub fn restore(excerpt: &Value, given: &Value) -> Value {
    with_room_to_recurse(|| match excerpt {
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, member)| (key.clone(), restore(member, member_of(given, key))));
            Value::object(entries.collect())
        }
        Value::List(items) => restore_list(items, given),
        Value::String(text) if text == GIVEN => given.clone(),
        Value::String(text) => text.strip_prefix(ESCAPE).unwrap_or(text).into(),
        scalar => scalar.clone(),
    })
}

fn restore_list(excerpts: &[Value], given: &Value) -> Value {
    let position_in = |item: &Value| item.as_text()?.strip_prefix(GIVEN_ITEM)?.parse::<usize>().ok();
    let items = excerpts.iter().enumerate().map(|(index, item)| match position_in(item) {
        Some(position) => item_of(given, position).clone(),
        None => restore(item, item_of(given, index)),
    });
    Value::list(items.collect())
}

fn member_of<'a>(object: &'a Value, key: &Text) -> &'a Value {
    object.get(key).unwrap_or(&Value::Null)
}

fn item_of(list: &Value, index: usize) -> &Value {
    list.as_list().and_then(|items| items.get(index)).unwrap_or(&Value::Null)
}
