//! How far the walk of one stack has come.

use crate::{
    graph::Trail,
    report::{Reason, Unanswered, Warning},
    stack::{StackId, Standing},
    template::{Text, Value},
};

/// What becomes of a nested stack.
pub(super) enum Child {
    /// It is at this index among the walk's stacks.
    Walked(usize),
    /// It cannot be evaluated, for this reason.
    Skipped(Reason),
    /// Its condition is false.
    Dropped,
}

pub(super) struct Progress<W> {
    pub(super) stack: StackId,
    pub(super) overrides: Value,
    pub(super) is_nested_too: bool,
    pub(super) standing: Option<Standing>,
    /// Why its template or its listing cannot be had.
    pub(super) refusal: Option<Unanswered>,
    /// The template after overrides, and before loops.
    pub(super) template: Value,
    pub(super) text_warnings: Vec<Warning>,
    pub(super) work: W,
    /// By logical id.
    pub(super) children: Vec<(Text, Child)>,
    /// All that its finished tasks were made from.
    pub(super) trail: Trail,
}

impl<W: Default> Progress<W> {
    /// The start of a nested stack, which has no overrides.
    pub(super) fn new(stack: StackId) -> Self {
        Self {
            stack,
            overrides: Value::Null,
            is_nested_too: true,
            standing: None,
            refusal: None,
            template: Value::Null,
            text_warnings: Vec::new(),
            work: W::default(),
            children: Vec::new(),
            trail: Trail::default(),
        }
    }
}
