//! Reads and compares JSON as the Jest tests do, so that one file of cases serves both.

use serde_json::{Value as Json, json};

/// The entries of an object. Anything else has none.
pub fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

/// The items of a list. Anything else has none.
pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The value as JavaScript holds it: a number loses its spelling, and keys that are indexes come first.
pub fn as_in_javascript(value: &Json) -> Json {
    match value {
        Json::Number(number) => match number.as_f64() {
            Some(double) => serde_json::from_str(&double.to_string()).unwrap(),
            None => Json::Null,
        },
        Json::Array(list) => list.iter().map(as_in_javascript).collect(),
        Json::Object(object) => {
            let mut ordered: Vec<_> = object.iter().collect();
            ordered.sort_by_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
            ordered.into_iter().map(|(key, member)| (key.clone(), as_in_javascript(member))).collect()
        }
        other => other.clone(),
    }
}

fn array_index(key: &str) -> Option<u32> {
    key.parse().ok().filter(|index: &u32| index.to_string() == key)
}

/// The value at a path such as `Outputs.Url.Value.0`. A dot in a key is `\.`.
pub fn at<'a>(root: &'a Json, path: &str) -> Option<&'a Json> {
    let mut node = root;
    for key in path.replace("\\.", "\0").split('.') {
        node = match node {
            Json::Array(list) => list.get(key.parse::<usize>().ok()?)?,
            other => other.get(key.replace('\0', "."))?,
        };
    }
    Some(node)
}

/// A result's reports, without the wording of their reasons.
pub fn pinned_reports(result: &Json) -> Json {
    let pin =
        |report: &Json| json!({ "path": report["path"], "intrinsic": report["intrinsic"], "code": report["code"] });
    items(&result["unresolved"]).iter().map(pin).collect()
}

/// A diff, with only the code of each problem and gap, and only the kind and the name of each cause.
pub fn pinned_diff(diff: &Json) -> Json {
    let mut resources = diff["resources"].clone();
    for resource in resources.as_object_mut().into_iter().flat_map(|resources| resources.values_mut()) {
        for change in resource["changes"].as_array_mut().unwrap() {
            change["causes"] = json!(origin_names(&change["causes"]));
        }
    }
    let problems: Json = items(&diff["problems"]).iter().map(|problem| problem["code"].clone()).collect();
    let mut pinned = json!({ "resources": resources, "outputs": diff["outputs"], "problems": problems });
    if !items(&diff["incomplete"]).is_empty() {
        pinned["incomplete"] = items(&diff["incomplete"]).iter().map(|gap| gap["code"].clone()).collect();
    }
    for (logical_id, nested) in entries(&diff["nestedStacks"]) {
        pinned["nestedStacks"][logical_id] = pinned_diff(nested);
    }
    pinned
}

/// Such as `parameter Env`, for each origin and then for those that it is made from.
fn origin_names(origins: &Json) -> Vec<String> {
    let mut names = Vec::new();
    for origin in items(origins) {
        names.push(format!("{} {}", origin["kind"].as_str().unwrap(), origin["name"].as_str().unwrap()));
        names.extend(origin_names(&origin["from"]));
    }
    names
}

/// Describes each innermost place where the two differ, by its JSON pointer. The order of keys counts.
pub fn differences(place: &str, got: &Json, wanted: &Json) -> Vec<String> {
    match (got, wanted) {
        (Json::Object(got), Json::Object(wanted)) if got.keys().eq(wanted.keys()) => {
            got.iter().flat_map(|(key, member)| differences(&format!("{place}/{key}"), member, &wanted[key])).collect()
        }
        (Json::Array(got), Json::Array(wanted)) if got.len() == wanted.len() => (0..got.len())
            .flat_map(|index| differences(&format!("{place}/{index}"), &got[index], &wanted[index]))
            .collect(),
        _ if got == wanted && !got.is_object() => Vec::new(),
        _ => vec![mismatch(place, got, wanted)],
    }
}

pub fn mismatch(place: &str, got: impl std::fmt::Display, wanted: impl std::fmt::Display) -> String {
    format!("{place}\n      got:    {got}\n      wanted: {wanted}")
}
