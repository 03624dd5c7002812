//! Notes that are put into a definition before a comparison. A marker has the form of a function, so that no code takes
//! a marker for a value, and a marker never equals what the other template has in that place.

use crate::template::{Text, Value};

const WITHHELD: &str = "Fn::Withheld";
const HIDDEN: &str = "Fn::Hidden";
const PACKAGED: &str = "Fn::Packaged";
const READ_AGAIN: &str = "Fn::ReadAgain";

pub enum Marker<'a> {
    /// A secret was written here. The text, such as `before` or `after`, keeps two withheld secrets from being equal.
    Withheld(&'a str),
    /// A secret with this value.
    Hidden(&'a Text),
    /// Packaging puts the address of an upload here.
    Packaged,
    /// The expression holds `ssm` references, and those in the list may give other values than they gave.
    ReadAgain { expression: &'a Value, references: &'a Value },
}

impl<'a> Marker<'a> {
    pub fn of(expression: &'a Value) -> Option<Self> {
        let (name, arguments) = expression.as_function()?;
        match (name.as_str(), arguments.as_list()) {
            (WITHHELD, _) => Some(Self::Withheld(arguments.as_text()?)),
            (HIDDEN, _) => Some(Self::Hidden(arguments.as_text()?)),
            (PACKAGED, _) => Some(Self::Packaged),
            (READ_AGAIN, Some([expression, references])) => Some(Self::ReadAgain { expression, references }),
            _ => None,
        }
    }

    pub fn into_value(self) -> Value {
        Value::record([match self {
            Self::Withheld(side) => (WITHHELD, side.into()),
            Self::Hidden(text) => (HIDDEN, text.clone().into()),
            Self::Packaged => (PACKAGED, Value::Null),
            Self::ReadAgain { expression, references } => {
                (READ_AGAIN, Value::list(vec![expression.clone(), references.clone()]))
            }
        }])
    }
}
