//! The type of an unquoted YAML scalar. CloudFormation reads YAML 1.1, less its dates and one-letter booleans.

use super::Value;

/// The value of a plain scalar, and whether its author probably meant text.
pub fn read(text: &str) -> (Value, bool) {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => (Value::Null, false),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => (Value::Bool(true), false),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => (Value::Bool(false), false),
        _ => match number(text) {
            Some(number) => {
                let is_surprising = number != text && !text.contains(['.', 'e', 'E', '+']);
                (Value::Number(number.into()), is_surprising)
            }
            None => (text.into(), false),
        },
    }
}

/// What `text` is as an unquoted value.
pub fn read_plain_scalar(text: &str) -> Value {
    read(text).0
}

/// The number that `text` spells, as JSON.
fn number(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let digits = unsigned.replace('_', "");
    let magnitude = if is_decimal(&digits) && (digits == "0" || !digits.starts_with('0')) {
        digits
    } else if let Some(integer) = in_another_base(&digits) {
        integer.to_string()
    } else {
        float(&digits)?
    };
    Some(if magnitude == "0" { magnitude } else { format!("{sign}{magnitude}") })
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn in_another_base(text: &str) -> Option<u128> {
    let (digits, base) = match (text.strip_prefix("0x"), text.strip_prefix("0b"), text.strip_prefix('0')) {
        (Some(digits), ..) => (digits, 16),
        (_, Some(digits), _) => (digits, 2),
        (.., Some(digits)) => (digits, 8),
        _ => return base_60(text),
    };
    u128::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'))
}

/// `1:30` is 90.
fn base_60(text: &str) -> Option<u128> {
    let (first, rest) = text.split_once(':')?;
    rest.split(':').try_fold(first.parse::<u128>().ok()?, |sum, part| {
        let digit = part.parse::<u128>().ok().filter(|&digit| digit < 60 && part.len() <= 2 && is_decimal(part))?;
        sum.checked_mul(60)?.checked_add(digit)
    })
}

/// A spelling that JSON lacks gets an exponent, so that it is never taken for the number's text.
fn float(text: &str) -> Option<String> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some(if text.parse::<serde_json::Number>().is_ok() { text.to_owned() } else { format!("{number:e}") })
}
