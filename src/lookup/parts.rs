//! Cuts a large expression into parts, so that an answer resumes only the part that waited for it.

use crate::template::{Text, Value};

/// A list or an object that is heavier than this is cut.
const PART_WEIGHT: usize = 4 << 10;

/// The lists and objects around the parts of a large expression.
pub(super) enum Frame {
    Part,
    List(Vec<Frame>),
    Object(Vec<(Text, Frame)>),
}

/// Adds the parts of `expression` to `parts`, in order.
pub(super) fn cut(expression: &Value, parts: &mut Vec<Value>) -> Frame {
    let is_plain = |(key, _): &(Text, Value)| !key.starts_with("Fn::") && key != "Ref";
    match expression {
        Value::List(items) if expression.weight() > PART_WEIGHT => {
            Frame::List(items.iter().map(|it| cut(it, parts)).collect())
        }
        Value::Object(entries) if expression.weight() > PART_WEIGHT && entries.iter().all(is_plain) => {
            Frame::Object(entries.iter().map(|(key, member)| (key.clone(), cut(member, parts))).collect())
        }
        _ => {
            parts.push(expression.clone());
            Frame::Part
        }
    }
}

impl Frame {
    /// `None` is `AWS::NoValue`.
    pub(super) fn rejoin(self, values: &mut impl Iterator<Item = Option<Value>>) -> Option<Value> {
        match self {
            Self::Part => values.next()?,
            Self::List(items) => Some(items.into_iter().filter_map(|item| item.rejoin(values)).collect()),
            Self::Object(entries) => Some(Value::object(
                entries.into_iter().filter_map(|(key, it)| Some((key, it.rejoin(values)?))).collect(),
            )),
        }
    }
}
