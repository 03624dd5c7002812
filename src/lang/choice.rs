//! The branch of an `Fn::If`, for work that walks an expression and does not evaluate all of it.

use super::{Marks, Names, conditions};
use crate::{
    report::{Reason, catch_failure},
    step::Step,
    template::{Call, Text, Value},
};

/// An `Fn::If` that names its condition.
pub struct Choice<'a> {
    pub condition: &'a Text,
    /// If true, and if false.
    pub branches: [&'a Value; 2],
}

impl<'a> Choice<'a> {
    pub fn of(expression: &'a Value) -> Option<Self> {
        let Call::If { condition: Value::String(condition), if_true, if_false } = Call::of(expression)? else {
            return None;
        };
        Some(Self { condition, branches: [if_true, if_false] })
    }

    /// The branch that is taken, or why the condition is unknown.
    pub fn taken(&self, names: &mut dyn Names) -> Step<Result<&'a Value, Reason>> {
        let [if_true, if_false] = self.branches;
        let truth = catch_failure(conditions::named(names, self.condition, Marks::empty()))?;
        Ok(truth.map(|is_true| if is_true { if_true } else { if_false }))
    }
}
