//! What went into a value. A mark travels with the value, and passes to whatever is built from it.

use crate::{
    report::{Code, ParameterProblem, Reason},
    template::Value,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// It stays out of reasons, and what is looked up by it stays out of snapshots.
        const SECRET = 1;
        /// The value was revealed with no call to find out whether it is a secret, so reasons must not quote it.
        const MAY_BE_SECRET = 1 << 1;
        /// It needs a parameter whose use the caller forbids.
        const UNAVAILABLE = 1 << 2;
        /// It is a list that lost an item to `AWS::NoValue`, which `Fn::Length` may or may not count.
        const LOST_ITEM = 1 << 3;
        /// A list somewhere inside it lost an item.
        const LOST_INNER_ITEM = 1 << 4;
        /// It holds a `Number` parameter, which `Fn::ToJsonString` may or may not quote.
        const NUMBER_PARAMETER = 1 << 5;
        /// The value holds text that JSON must escape, and that CloudFormation inserts only after `Fn::ToJsonString`
        /// has run.
        const NEEDS_ESCAPING = 1 << 6;
        /// It was asked for as an attribute, but the two names are those of one resource, as in `${Worker.Alias}`.
        const WHOLE_RESOURCE = 1 << 7;
    }
}

impl Marks {
    /// The marks that say who may see or use a value. Unlike the others, no function removes them.
    pub fn restrictions(self) -> Self {
        self & (Self::SECRET | Self::MAY_BE_SECRET | Self::UNAVAILABLE)
    }

    /// The marks of new text that is built from a value with these marks.
    pub fn in_new_text(self) -> Self {
        self.restrictions() | (self & Self::NEEDS_ESCAPING)
    }

    /// The marks of a list or an object that has a member with these marks.
    pub fn in_container(self) -> Self {
        if self.contains(Self::LOST_ITEM) { (self - Self::LOST_ITEM) | Self::LOST_INNER_ITEM } else { self }
    }

    /// The marks of the value that a failure stands for.
    pub fn of_failure(reason: &Reason) -> Self {
        match reason.root() {
            Reason::Parameter { problem: ParameterProblem::Unavailable(_), .. } => Self::UNAVAILABLE,
            Reason::Redacted { .. } => Self::SECRET,
            root if matches!(root.code(), Code::Secret | Code::NoEcho) => Self::SECRET,
            _ => Self::empty(),
        }
    }

    pub fn may_be_secret(self) -> bool {
        self.intersects(Self::SECRET | Self::MAY_BE_SECRET)
    }

    /// The one place that redacts. `reason` is the failure of `function` on arguments with these marks.
    pub fn screen(self, function: &str, reason: Reason) -> Reason {
        if self.may_be_secret() { reason.redacted(function) } else { reason }
    }
}

/// A value, with its marks.
#[derive(Clone, Debug)]
pub struct Marked {
    pub value: Value,
    pub marks: Marks,
}

impl Marked {
    pub fn plain(value: impl Into<Value>) -> Self {
        Self { value: value.into(), marks: Marks::empty() }
    }

    pub fn with(self, marks: Marks) -> Self {
        Self { value: self.value, marks: self.marks | marks }
    }

    /// Marks a value that CloudFormation gets only while it deploys.
    pub fn looked_up(self) -> Self {
        if needs_escaping(&self.value) { self.with(Marks::NEEDS_ESCAPING) } else { self }
    }
}

/// Whether JSON would escape any character in `value`.
pub(super) fn needs_escaping(value: &Value) -> bool {
    value.any_text(&|text| text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')))
}
