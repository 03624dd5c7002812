//! Cuts a large expression into parts, so that an answer resumes only the part that waited for it.

use crate::template::{Text, Value, syntax};

/// A list or an object that is heavier than this is cut.
const PART_WEIGHT: usize = 4 << 10;

/// The lists and objects around the parts of a large expression.
pub(super) enum Outline {
    Part,
    List(Vec<Outline>),
    Object(Vec<(Text, Outline)>),
}

pub(super) struct Part {
    /// Its dotted path in the whole expression.
    pub path: String,
    pub expression: Value,
}

/// Adds the parts of `expression`, which stands at `path`, to `parts`, in order.
pub(super) fn cut(expression: &Value, path: String, parts: &mut Vec<Part>) -> Outline {
    let mut cut_member = |key: &str, member: &Value| {
        let mut path = path.clone();
        syntax::push_key(&mut path, key);
        cut(member, path, parts)
    };
    let is_large = expression.weight() > PART_WEIGHT;
    let is_ordinary = |(key, _): &(Text, Value)| !key.starts_with("Fn::") && key != "Ref";
    match expression {
        Value::List(items) if is_large => {
            Outline::List(items.iter().enumerate().map(|(index, item)| cut_member(&index.to_string(), item)).collect())
        }
        Value::Object(entries) if is_large && entries.iter().all(is_ordinary) => {
            Outline::Object(entries.iter().map(|(key, member)| (key.clone(), cut_member(key, member))).collect())
        }
        _ => {
            parts.push(Part { path, expression: expression.clone() });
            Outline::Part
        }
    }
}

impl Outline {
    /// Puts the values of the parts in their places. `None` is `AWS::NoValue`.
    pub(super) fn fill(self, values: &mut impl Iterator<Item = Option<Value>>) -> Option<Value> {
        match self {
            Self::Part => values.next()?,
            Self::List(items) => Some(items.into_iter().filter_map(|item| item.fill(values)).collect()),
            Self::Object(entries) => {
                let entries = entries.into_iter().filter_map(|(key, member)| Some((key, member.fill(values)?)));
                Some(Value::object(entries.collect()))
            }
        }
    }
}
