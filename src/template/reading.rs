//! What the JSON reader and the YAML reader share while they read one text.

use crate::limits;

/// Where a template's text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// A person or a program wrote it, and each character is what it seems.
    User,
    /// `GetTemplate` gave it, with a `?` in place of each character outside ASCII.
    Aws,
}

pub struct Reading {
    pub writer: Writer,
    pub warnings: Vec<String>,
}

impl Reading {
    pub fn new(writer: Writer) -> Self {
        Self { writer, warnings: Vec::new() }
    }

    /// Adds a warning. Past the limit it is not even built, since finding its line may scan the whole text.
    pub fn warn(&mut self, warning: impl FnOnce() -> String) {
        if self.warnings.len() < limits::TEXT_WARNINGS {
            self.warnings.push(warning());
        }
    }
}
