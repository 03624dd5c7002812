//! An entry before it is worded.

use super::{
    AccessKind, Reach, Shift,
    holdings::{Holder, ResourceId},
};
use crate::template::{Text, Value};

/// Its texts may hold symbols.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) holder: Holder,
    pub(super) change: Shift,
    pub(super) kind: AccessKind,
    pub(super) who: Vec<Text>,
    pub(super) what: Vec<Text>,
    pub(super) on: Vec<Text>,
    pub(super) when: Option<Value>,
    pub(super) reach: Reach,
    /// The resources whose change does it.
    pub(super) causes: Vec<ResourceId>,
}

impl Draft {
    /// A gain of nothing, with the holder as `who`. Each entry about a holder is made from such a draft.
    pub(super) fn about(holder: &Holder, name: Text, kind: AccessKind, causes: Vec<ResourceId>) -> Self {
        Self {
            holder: holder.clone(),
            change: Shift::Gain,
            kind,
            who: vec![name],
            what: Vec::new(),
            on: Vec::new(),
            when: None,
            reach: if matches!(holder, Holder::Resource(_)) { Reach::App } else { Reach::Account },
            causes,
        }
    }

    pub(super) fn with(&self, change: Shift, what: impl Into<Text>) -> Self {
        Self { change, what: vec![what.into()], ..self.clone() }
    }

    pub(super) fn in_doubt(self) -> Self {
        Self { change: self.change.in_doubt(), ..self }
    }

    /// Narrows the causes to these, unless there is none.
    pub(super) fn caused_by(self, causes: &[ResourceId]) -> Self {
        if causes.is_empty() { self } else { Self { causes: causes.to_vec(), ..self } }
    }
}

/// Both directions of a comparison. What the second of a pair has beyond the first is a change of that kind.
pub(super) fn both_ways<'a, T>(before: &'a T, after: &'a T) -> [(Shift, &'a T, &'a T); 2] {
    [(Shift::Gain, before, after), (Shift::Loss, after, before)]
}
