//! The addon's replies. They are outside `node`, so that `cargo test` can write their TypeScript with no addon.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use crate::source::Snapshot;

/// All of a call's answer but its stacks.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    /// In the order of the stacks' own replies. The id is empty if the call is not about an app.
    pub stack_ids: Vec<String>,
    #[ts(type = "import('./results').Snapshot | null")]
    pub snapshot: Option<Snapshot>,
    pub calls: BTreeMap<&'static str, usize>,
}

/// An error for TypeScript to build and throw. An error object that the addon made would fail `instanceof` in Jest.
#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    /// An error's code, or `UNRESOLVED` for the toolkit's exception.
    pub code: &'static str,
    pub message: String,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub function_name: Option<String>,
    pub cause: Option<Box<Cause>>,
}

#[derive(Serialize, TS)]
pub struct Cause {
    pub name: String,
    pub message: String,
    pub thrown: Option<u32>,
}
