//! The marks by which CloudFormation tells code from data.

use super::{Text, Value};

pub const NO_VALUE: &str = "AWS::NoValue";
pub const TRANSFORM: &str = "Fn::Transform";

pub fn is_function(key: &str) -> bool {
    key == "Ref" || (key.starts_with("Fn::") && !is_loop(key))
}

pub fn is_loop(key: &str) -> bool {
    key.starts_with("Fn::ForEach::")
}

/// Whether `key` stands for entries of the object that holds it.
pub fn adds_siblings(key: &str) -> bool {
    key == TRANSFORM || is_loop(key)
}

/// What follows the first `{{resolve:` in `text`. A space before `resolve` counts: sources differ on it.
fn dynamic_reference_start(text: &str) -> Option<&str> {
    memchr::memchr_iter(b'{', text.as_bytes())
        .find_map(|at| text.get(at..)?.strip_prefix("{{")?.trim_start().strip_prefix("resolve:"))
}

pub fn has_dynamic_reference(text: &str) -> bool {
    text.len() >= "{{resolve:}}".len() && dynamic_reference_start(text).is_some_and(|rest| rest.contains("}}"))
}

/// A piece of an `Fn::Sub` string.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Literal(&'a str),
    Variable(&'a str),
}

/// Cuts an `Fn::Sub` string into pieces, or says what is wrong with it.
pub fn parse_sub(mut text: &str) -> Result<Vec<Piece<'_>>, &'static str> {
    let mut pieces = Vec::new();
    while let Some((literal, rest)) = text.split_once("${") {
        let (inside, after) = rest.split_once('}').ok_or("a `${` is not closed")?;
        pieces.push(Piece::Literal(literal));
        match (inside.strip_prefix('!'), inside.trim()) {
            _ if inside.contains("${") => return Err("one `${` is inside another"),
            (Some(escaped), _) => pieces.extend(["${", escaped, "}"].map(Piece::Literal)),
            (None, "") => return Err("a `${}` has no name"),
            (None, name) if name.starts_with('!') => return Err("a space stands between `${` and `!`"),
            (None, name) => pieces.push(Piece::Variable(name)),
        }
        text = after;
    }
    pieces.push(Piece::Literal(text));
    Ok(pieces)
}

/// The string and the variable map of an `Fn::Sub`.
pub fn sub_arguments(arguments: &Value) -> Option<(&Text, Option<&Value>)> {
    match (arguments, arguments.as_list()) {
        (Value::String(text), _) | (_, Some([Value::String(text)])) => Some((text, None)),
        (_, Some([Value::String(text), map @ Value::Object(entries)])) => {
            entries.iter().all(|(name, _)| !name.starts_with("Fn::")).then_some((text, Some(map)))
        }
        _ => None,
    }
}

/// `Resource.Attribute`, for an expression that is exactly one attribute, however it is spelt.
pub fn attribute_named(expression: &Value) -> Option<String> {
    let (function, arguments) = expression.as_function()?;
    match (function.as_str(), arguments, arguments.as_list()) {
        ("Fn::GetAtt", Value::String(dotted), _) => Some(dotted.to_string()),
        ("Fn::GetAtt", _, Some([Value::String(resource), Value::String(name)])) => Some(format!("{resource}.{name}")),
        ("Fn::Sub", ..) => {
            let (text, map) = sub_arguments(arguments)?;
            match parse_sub(text).ok()?.as_slice() {
                [Piece::Literal(""), Piece::Variable(name), Piece::Literal("")]
                    if name.contains('.') && map.is_none_or(|map| map.entries().is_empty()) =>
                {
                    Some((*name).to_owned())
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Adds `key` to a dotted path, with its own dots escaped.
pub fn push_key(path: &mut String, key: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(&key.replace('.', "\\."));
}
