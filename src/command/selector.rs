//! The text of `--select` and `--explain`.

use crate::template::{Text, Value};

/// A diff prints this between the path of a string and a path in the JSON that the string holds.
const INTO_JSON: &str = " › ";
const PROPERTIES: &str = "Properties";
const SECTIONS: [&str; 12] = [
    "AWSTemplateFormatVersion",
    "Conditions",
    "Description",
    "Globals",
    "Hooks",
    "Mappings",
    "Metadata",
    "Outputs",
    "Parameters",
    "Resources",
    "Rules",
    "Transform",
];
const RESOURCE_KEYS: [&str; 9] = [
    "Condition",
    "CreationPolicy",
    "DeletionPolicy",
    "DependsOn",
    "Metadata",
    PROPERTIES,
    "Type",
    "UpdatePolicy",
    "UpdateReplacePolicy",
];

/// A path such as `Data/Outputs.Url.Value`.
pub struct Selector {
    /// The logical ids of the nested stacks that it goes into, outermost first.
    pub nested_ids: Vec<Text>,
    /// Keys and list positions in that stack's evaluated template.
    pub keys: Vec<Text>,
    /// Further keys, in the JSON of the string at `keys`.
    pub json_keys: Vec<Text>,
}

impl Selector {
    pub fn parse(mut text: &str) -> Self {
        let mut nested_ids = Vec::new();
        while let Some((logical_id, rest)) = text.split_once('/')
            && !logical_id.is_empty()
            && !logical_id.contains('.')
        {
            nested_ids.push(logical_id.into());
            text = rest;
        }
        let (keys, json_keys) = split_path(text);
        Self { nested_ids, keys, json_keys }
    }

    /// A path that starts at a resource of `template`. With none, it selects the whole resource. `Properties` may be
    /// left out, as a diff leaves it out.
    pub fn in_resource(nested_ids: &[Text], template: &Value, logical_id: &Text, path: Option<&str>) -> Self {
        let (inner_keys, json_keys) = path.map(split_path).unwrap_or_default();
        let mut keys = vec!["Resources".into(), logical_id.clone()];
        if let Some(first) = inner_keys.first() {
            let is_own_key = template.at(&["Resources", logical_id, first]).is_some();
            let is_property = template.at(&["Resources", logical_id, PROPERTIES, first]).is_some();
            if !is_own_key && (is_property || !RESOURCE_KEYS.contains(&first.as_str())) {
                keys.push(PROPERTIES.into());
            }
        }
        keys.extend(inner_keys);
        Self { nested_ids: nested_ids.to_vec(), keys, json_keys }
    }

    /// Whether it starts at a section of a template. Any other text may start with a target.
    pub fn starts_at_section(&self) -> bool {
        self.keys.first().is_some_and(|key| SECTIONS.contains(&key.as_str()))
    }

    pub fn may_leave_top_level(&self) -> bool {
        !self.nested_ids.is_empty() || !self.starts_at_section()
    }
}

fn split_path(path: &str) -> (Vec<Text>, Vec<Text>) {
    match path.split_once(INTO_JSON) {
        Some((outer, inner)) => (split_keys(outer), split_keys(inner)),
        None => (split_keys(path), Vec::new()),
    }
}

/// Cuts a path at its dots. `\.` is a dot inside a key.
pub fn split_keys(path: &str) -> Vec<Text> {
    let mut keys = Vec::new();
    let mut key = String::new();
    let mut characters = path.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '\\' && characters.next_if_eq(&'.').is_some() {
            key.push('.');
        } else if character == '.' {
            keys.push(std::mem::take(&mut key).into());
        } else {
            key.push(character);
        }
    }
    keys.push(key.into());
    keys
}
