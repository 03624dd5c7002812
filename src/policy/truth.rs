//! Truth that may be in doubt, and the steps that a comparison may take to find it.

use std::ops::Not;

use crate::limits;

/// Whether something holds for a class of requests. `min` is "and", and `max` is "or".
///
/// Each class has one example. A gain is certain if it holds for the example, and is ruled out only if it fails for
/// the whole class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Truth {
    No,
    NotForExample,
    Maybe,
    ForExample,
    Yes,
}

impl Truth {
    pub(super) fn any(truths: impl IntoIterator<Item = Self>) -> Self {
        truths.into_iter().max().unwrap_or(Self::No)
    }

    pub(super) fn is_certain(self) -> bool {
        self >= Self::ForExample
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::NotForExample => Self::ForExample,
            Self::Maybe => Self::Maybe,
            Self::ForExample => Self::NotForExample,
            Self::Yes => Self::No,
        }
    }
}

pub(super) struct OutOfSteps;

pub(super) struct Steps {
    left: usize,
}

impl Default for Steps {
    fn default() -> Self {
        Self { left: limits::POLICY_STEPS }
    }
}

impl Steps {
    pub(super) fn take(&mut self, count: usize) -> Result<(), OutOfSteps> {
        self.left = self.left.saturating_sub(count);
        if self.left == 0 { Err(OutOfSteps) } else { Ok(()) }
    }
}
