//! What can be said of a number from its text.

use super::Value;
use crate::limits;

pub fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) && text != "-0"
}

/// Whether a double, printed in its shortest form, gives this very text back.
fn survives_a_double(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|number| number.to_string() == text)
}

/// An integer that JavaScript would round.
pub fn is_unsafe_integer(text: &str) -> bool {
    text.len() > 15 && is_integer(text) && !survives_a_double(text)
}

/// Whether CloudFormation surely turns this number into this text. Java prints 10^7 and up with an exponent.
pub fn has_certain_text(text: &str) -> bool {
    let is_small = || text.parse::<f64>().is_ok_and(|number| number.abs() < 1e7);
    is_integer(text) || (text.contains('.') && survives_a_double(text) && is_small())
}

/// Whether a trip through a JavaScript object keeps every number's text and every key's place.
pub fn survives_javascript(value: &Value) -> bool {
    match value {
        Value::Number(text) => text.len() <= 15 && has_certain_text(text) && !text.contains("0.00000"),
        Value::List(list) => list.iter().all(survives_javascript),
        Value::Object(object) => object.iter().all(|(key, value)| !is_integer(key) && survives_javascript(value)),
        _ => true,
    }
}

/// A warning for each integer in `value` that the result gives as a string.
pub fn warn_of_unsafe_integers(value: &Value, warnings: &mut Vec<String>) {
    match value {
        Value::Number(text) if is_unsafe_integer(text) && warnings.len() < limits::TEXT_WARNINGS => {
            warnings.push(format!("The integer {text:.40} is too large for JavaScript, so it is given as a string."));
        }
        Value::List(list) => list.iter().for_each(|item| warn_of_unsafe_integers(item, warnings)),
        Value::Object(object) => object.iter().for_each(|(_, item)| warn_of_unsafe_integers(item, warnings)),
        _ => {}
    }
}
