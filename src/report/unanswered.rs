//! A call that gave no answer, as opposed to an answer that says that there is no value.

use super::Reason;
use crate::facts::{NoAnswer, STACK_NOT_FOUND};

/// These refusals are answers: they tell of the stack or the resource, and no permission or retry would change them.
const ANSWERS: [&str; 4] =
    [STACK_NOT_FOUND, "ResourceNotFoundException", "TypeNotFoundException", "UnsupportedActionException"];

/// A call that was denied or failed, or that the snapshot lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Unanswered {
    pub api: &'static str,
    pub why: NoAnswer,
}

impl Unanswered {
    pub fn reason(&self) -> Reason {
        Reason::Lookup { api: self.api, why: self.why.clone() }
    }

    /// The call that is to blame for `reason`, if there is one.
    pub fn behind(reason: &Reason) -> Option<Self> {
        match reason.root() {
            Reason::MayBeSecret { cause, .. } => Self::behind(cause),
            Reason::Lookup { why: NoAnswer::Empty | NoAnswer::OnlyInAccount, .. } => None,
            Reason::Lookup { why, .. } if ANSWERS.iter().any(|code| why.is_refusal(code)) => None,
            Reason::Lookup { api, why } => Some(Self { api, why: why.clone() }),
            _ => None,
        }
    }
}
