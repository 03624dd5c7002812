//! A template is packaged before it is deployed, which puts the address of an upload in place of each local path.

use super::deployed::Definitions;
use crate::{
    resource_types::{Packaged, is_local_path, is_nested_stack, packaged_properties},
    stack::world::Marker,
    template::{Text, Value},
};

/// `sam package` writes these into the metadata of each resource that it packages.
const SAM_METADATA: [&str; 2] = ["SamNormalized", "SamResourceId"];

/// The definitions of a resource, with a marker for each value that only packaging can tell.
pub(super) fn with_uploads_unknown(Definitions { deployed, mut given }: Definitions) -> Definitions {
    let resource_type = given.get("Type").and_then(Value::as_text).cloned().unwrap_or_default();
    for packaged in packaged_properties(&resource_type) {
        let Some(properties) = given.get("Properties").filter(|properties| properties.is_map()) else { break };
        let old = deployed.get("Properties").and_then(|old| old.at(packaged.path));
        // A nested stack that was deployed with such a name was not packaged, so the name is compared as it is.
        if is_nested_stack(&resource_type) && old.is_some_and(is_path) {
            continue;
        }
        let marked = match packaged.path {
            [key] if old.is_some() && is_left_to_packaging(packaged, key, properties) => {
                let upload = (Text::from(*key), Marker::Packaged.into_value());
                Value::object(
                    properties.entries().iter().filter(|(name, _)| name != key).cloned().chain([upload]).collect(),
                )
            }
            path => with_paths_marked(properties, path),
        };
        given = given.with("Properties", &marked);
    }
    Definitions { deployed: without_sam_metadata(deployed), given: without_sam_metadata(given) }
}

fn is_path(value: &Value) -> bool {
    value.as_text().is_some_and(|text| is_local_path(text))
}

fn is_left_to_packaging(packaged: &Packaged, key: &str, properties: &Value) -> bool {
    let is_unset = |name: &&str| properties.get(name).is_none();
    packaged.default_unless.is_some_and(|others| is_unset(&key) && others.iter().all(is_unset))
}

fn with_paths_marked(value: &Value, path: &[&str]) -> Value {
    match path.split_first() {
        None if is_path(value) => Marker::Packaged.into_value(),
        Some((wanted, rest)) if value.is_map() => {
            let mark = |(key, member): &(Text, Value)| {
                let is_wanted = *wanted == "*" || key == wanted;
                (key.clone(), if is_wanted { with_paths_marked(member, rest) } else { member.clone() })
            };
            Value::object(value.entries().iter().map(mark).collect())
        }
        _ => value.clone(),
    }
}

fn without_sam_metadata(resource: Value) -> Value {
    let Some(metadata) = resource.get("Metadata").filter(|metadata| metadata.get("SamResourceId").is_some()) else {
        return resource;
    };
    let others = metadata.entries().iter().filter(|(key, _)| !SAM_METADATA.contains(&key.as_str()));
    resource.with("Metadata", &Value::object(others.cloned().collect()))
}
