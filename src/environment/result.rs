//! What a caller asks for, and gets.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{declarations::Declaration, parts::Leaf};
use crate::{
    report::{Reason, Report, Warning},
    template::Text,
};

/// Whose environment is wanted.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct EnvironmentTarget {
    /// A logical id, a construct path, or a tail of one.
    pub resource: Text,
    /// The container of a task definition. It may be left out if there is only one.
    pub container: Option<Text>,
}

/// The environment of a function, a container or a build project.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceEnvironment {
    /// The whole name of the resource that the target fits.
    pub target: String,
    /// The real name of the resource's stack, if the stack has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_name: Option<Text>,
    /// Whether its stack is deployed.
    pub deployed: bool,
    /// Each variable that has a value, in template order.
    pub variables: IndexMap<Text, Text>,
    /// Why each of the others has none.
    pub unresolved: Vec<UnresolvedVariable>,
    /// What may make a value doubtful or incomplete.
    pub warnings: Vec<Warning>,
}

/// One reason why a variable has no value.
#[derive(Debug, Serialize)]
pub struct UnresolvedVariable {
    /// There is none if the expression may give any variables, or if the name may be a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Text>,
    /// The expression, and the cause.
    #[serde(flatten)]
    pub report: Report,
}

/// The variables of one resource, as they are gathered.
#[derive(Default)]
pub struct Variables {
    pub known: IndexMap<Text, Text>,
    pub unresolved: Vec<UnresolvedVariable>,
    unknown_names: HashSet<Text>,
}

impl Variables {
    /// A list may declare a name twice, and which one AWS then takes is not on record.
    pub(super) fn add(&mut self, declared: &Declaration, outcome: Leaf) {
        let name = &declared.name;
        let reports = match outcome {
            _ if self.unknown_names.contains(name) => return,
            Leaf::Absent => return,
            Leaf::Text(text, _) if *self.known.entry(name.clone()).or_insert_with(|| text.clone()) == text => return,
            Leaf::Text(..) => {
                vec![declared.part.report("Value", Reason::uncertain("A variable", "a name with two values"))]
            }
            Leaf::Unknown(reports, _) => reports,
        };
        self.known.shift_remove(name);
        self.unknown_names.insert(name.clone());
        let shown_name = if declared.name_marks.may_be_secret() { None } else { Some(name.clone()) };
        self.unresolved
            .extend(reports.into_iter().map(|report| UnresolvedVariable { name: shown_name.clone(), report }));
    }

    pub(super) fn add_unless_declared(&mut self, name: &str, value: Text) {
        if !self.unknown_names.contains(name) {
            self.known.entry(name.into()).or_insert(value);
        }
    }
}
