//! What a snapshot holds of one answer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::damaged;
use crate::{
    error::Error,
    facts::{Fact, NoAnswer, Used},
    template::{Text, Value, json, number},
};

/// The answers to these queries hold text, but for the parts in `has_its_type`. A value of another type would be taken
/// for an absent one.
const QUERIES_OF_TEXT: [&str; 6] = ["ssm ", "stack ", "resources ", "outputs ", "export ", "listed "];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) values: BTreeMap<String, Value>,
    /// As JSON text, the values whose numbers or order of keys JavaScript would change.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    exact: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<Text>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    empty: bool,
}

impl Entry {
    pub(super) fn of(used: Used) -> Self {
        let mut entry = Self::default();
        match used {
            Ok(parts) => {
                for (path, value) in parts {
                    if number::survives_javascript(&value) {
                        entry.values.insert(path, value);
                    } else {
                        entry.exact.insert(path, value.to_string());
                    }
                }
            }
            Err(NoAnswer::Refused(failure)) => entry.refused = Some(failure.code.clone()),
            Err(_) => entry.empty = true,
        }
        entry
    }

    pub(super) fn is_answered(&self) -> bool {
        self.refused.is_none() && !self.empty
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.values.keys().chain(self.exact.keys())
    }

    pub(super) fn into_fact(self, query: &str) -> Result<Fact, Error> {
        let mut parts = self.values;
        for (path, text) in self.exact {
            parts.insert(path, json::parse(&text).map_err(|_| damaged(format!("'{query}' holds broken JSON")))?);
        }
        match self.refused {
            Some(code) if !self.empty && parts.is_empty() => Ok(Fact::NoAnswer(NoAnswer::refusal(&code))),
            None if self.empty && parts.is_empty() => Ok(Fact::NoAnswer(NoAnswer::Empty)),
            None if !self.empty && are_valid(query, &parts) => Ok(Fact::Parts(parts.into())),
            _ => Err(damaged(format!("'{query}' has no valid answer"))),
        }
    }
}

fn are_valid(query: &str, parts: &BTreeMap<String, Value>) -> bool {
    if query.starts_with("importers ") {
        let is_list_of_text = |names: &Value| names.as_list().is_some_and(|items| items.len() == names.texts().count());
        return parts.get("Names").is_some_and(is_list_of_text);
    }
    let must_be_text = QUERIES_OF_TEXT.iter().any(|start| query.starts_with(start));
    !parts.is_empty() && (!must_be_text || parts.iter().all(|(path, value)| has_its_type(path, value)))
}

fn has_its_type(path: &str, value: &Value) -> bool {
    match value {
        Value::Null | Value::String(_) => true,
        Value::Number(_) => path.rsplit('.').next() == Some("Updated"),
        Value::Bool(_) => path == "EnableTerminationProtection" || path.contains(".$hasName."),
        _ => path == "NotificationARNs" || path == "Tags",
    }
}
