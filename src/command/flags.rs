//! The flags that decide what the command says of a result, and whether it fails.

use serde::Deserialize;

use super::{diff::FailOn, selector::Selector};
use crate::{
    error::Error,
    report::{Audience, Code},
};

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Flags {
    pub(super) select: Option<String>,
    /// The target at which `select` starts.
    pub(super) resource: Option<String>,
    /// A target, or a path as `select` takes it.
    pub(super) explain: Option<String>,
    pub(super) uses: Option<String>,
    /// `TARGET` or `TARGET.Attribute`.
    pub get: Option<String>,
    /// `--format env`.
    pub(super) as_variables: bool,
    pub(super) strict: bool,
    /// The codes of the reports that do not fail `--strict`.
    allow: Vec<String>,
    pub(super) fail_on: Vec<FailOn>,
    /// The targets and codes whose findings fail nothing.
    pub(super) accept: Vec<String>,
    pub(super) is_app: bool,
}

impl Flags {
    /// Refuses what only the engine can tell is wrong, before AWS is asked anything.
    pub fn check(&self) -> Result<(), Error> {
        match self.allow.iter().find(|name| serde_json::from_value::<Code>(name.as_str().into()).is_err()) {
            Some(name) => Err(Error::InvalidOptions(format!(
                "--allow takes the code of a report, such as NO_STACK, and '{name}' is none"
            ))),
            None => Ok(()),
        }
    }

    /// Whether the selection is inside a nested stack, or a target may be.
    pub fn needs_nested_stacks(&self) -> bool {
        self.resource.is_some()
            || self.needs_origins()
            || self.select.as_deref().is_some_and(|path| Selector::parse(path).may_leave_top_level())
    }

    pub fn needs_origins(&self) -> bool {
        self.explain.is_some() || self.uses.is_some()
    }

    /// Whether the command prints something other than the whole result.
    pub(super) fn has_selection(&self) -> bool {
        self.select.is_some() || self.resource.is_some() || self.needs_origins()
    }

    pub(super) fn allows(&self, code: Code) -> bool {
        self.allow.iter().any(|name| *name == code.name())
    }

    pub(super) fn audience(&self) -> Audience {
        if self.is_app { Audience::AppCommand } else { Audience::Command }
    }
}
