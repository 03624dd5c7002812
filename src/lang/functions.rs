//! The bodies of the functions that need nothing but their arguments.

use std::net::IpAddr;

use base64::Engine;
use ipnet::IpNet;

use super::{Marked, Marks};
use crate::{
    limits,
    report::{Reason, Resolved},
    template::{Text, Value, number},
};

const TOO_LONG: Reason = Reason::Limit("The length of the computed string");

pub(super) fn string<'a>(function: &str, value: &'a Value) -> Result<&'a Text, Reason> {
    value.as_text().ok_or_else(|| Reason::wrong_type(function, "a string", value))
}

/// The items of an argument that must be a list.
pub fn list<'a>(function: &str, value: &'a Value) -> Result<&'a [Value], Reason> {
    value.as_list().ok_or_else(|| Reason::wrong_type(function, "an array", value))
}

/// A scalar, as CloudFormation writes it into a string.
pub fn text(function: &str, value: &Value) -> Result<Text, Reason> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(true) => Ok(Text::new_static("true")),
        Value::Bool(false) => Ok(Text::new_static("false")),
        Value::Number(_) if value.has_doubtful_number() => Err(Reason::DoubtfulNumber),
        Value::Number(digits) if number::has_certain_text(digits) => Ok(digits.clone()),
        Value::Number(digits) => Err(Reason::uncertain(function, format!("the unquoted number {digits:.40} as text"))),
        _ => Err(Reason::wrong_type(function, "a string", value)),
    }
}

/// An integer from 0, or its text.
fn whole_number(function: &str, value: &Value) -> Result<usize, Reason> {
    let parsed = match value {
        Value::Number(_) if value.has_doubtful_number() => return Err(Reason::DoubtfulNumber),
        Value::Number(digits) | Value::String(digits) if number::spells_integer(digits) => digits.parse().ok(),
        _ => None,
    };
    parsed.ok_or_else(|| Reason::wrong_type(function, "an integer from 0", value))
}

/// A string under construction, which fails before it grows past the limit.
#[derive(Default)]
pub(super) struct BoundedText(String);

impl BoundedText {
    pub(super) fn push(&mut self, piece: &str) -> Result<(), Reason> {
        if self.0.len() + piece.len() > limits::VALUE_BYTES {
            return Err(TOO_LONG);
        }
        self.0.push_str(piece);
        Ok(())
    }

    pub(super) fn finish(self) -> Value {
        self.0.into()
    }
}

pub(super) fn join([delimiter, items]: &[Value; 2]) -> Resolved<Marked> {
    const NAME: &str = "Fn::Join";
    let delimiter = string(NAME, delimiter)?;
    let mut joined = BoundedText::default();
    for (index, item) in list(NAME, items)?.iter().enumerate() {
        if index > 0 {
            joined.push(delimiter)?;
        }
        match item {
            Value::String(item) => joined.push(item)?,
            other => joined.push(&text(NAME, other)?)?,
        }
    }
    Ok(Marked::plain(joined.finish()))
}

pub(super) fn split([delimiter, source]: &[Value; 2]) -> Resolved<Marked> {
    const NAME: &str = "Fn::Split";
    let delimiter = string(NAME, delimiter)?;
    let source = string(NAME, source)?;
    if delimiter.is_empty() {
        return Err(Reason::invalid(NAME, "the delimiter is empty").into());
    }
    if source.len() > limits::VALUE_BYTES {
        return Err(Reason::Limit("The length of the string to split").into());
    }
    Ok(Marked::plain(source.split(delimiter.as_str()).collect::<Value>()))
}

pub(super) fn index(value: &Value) -> Result<usize, Reason> {
    whole_number("Fn::Select", value)
}

pub(super) fn select(position: &Value, items: &Value) -> Result<Value, Reason> {
    const NAME: &str = "Fn::Select";
    let position = index(position)?;
    let items = list(NAME, items)?;
    match items.get(position) {
        Some(Value::Null) => Err(Reason::invalid(NAME, format!("item {position} is null"))),
        Some(item) => Ok(item.clone()),
        None => Err(Reason::invalid(NAME, format!("index {position} is out of range for a list of {}", items.len()))),
    }
}

pub(super) fn base64(value: &Value) -> Resolved<Marked> {
    const NAME: &str = "Fn::Base64";
    let source = string(NAME, value)?;
    if !source.is_ascii() {
        return Err(Reason::uncertain(NAME, "text outside ASCII").into());
    }
    if source.len() > limits::VALUE_BYTES / 4 * 3 {
        return Err(TOO_LONG.into());
    }
    Ok(Marked::plain(base64::engine::general_purpose::STANDARD.encode(source.as_bytes())))
}

pub(super) fn cidr([block, count, host_bits]: &[Value; 3]) -> Resolved<Marked> {
    const NAME: &str = "Fn::Cidr";
    let network: IpNet = string(NAME, block)?.parse().map_err(|_| Reason::wrong_type(NAME, "a CIDR block", block))?;
    let count = whole_number(NAME, count)?;
    let host_bits = whole_number(NAME, host_bits)?;
    if network.trunc() != network {
        return Err(Reason::uncertain(NAME, "a block with host bits set").into());
    }
    if !(1..=256).contains(&count) {
        return Err(Reason::invalid(NAME, format!("the count is {count}, and must be from 1 to 256")).into());
    }
    let blocks = subnets(network, host_bits, count).unwrap_or_default();
    if blocks.len() < count {
        return Err(
            Reason::invalid(NAME, format!("{count} blocks of {host_bits} host bits do not fit in {network}")).into()
        );
    }
    Ok(Marked::plain(blocks.into_iter().map(spell_block).collect::<Value>()))
}

/// The first `count` blocks of that size in `network`, or fewer if no more fit.
fn subnets(network: IpNet, host_bits: usize, count: usize) -> Option<Vec<IpNet>> {
    let prefix_length = network.max_prefix_len().checked_sub(u8::try_from(host_bits).ok()?)?;
    Some(network.subnets(prefix_length).ok()?.take(count).collect())
}

/// CloudFormation writes all eight groups of an IPv6 address.
fn spell_block(block: IpNet) -> String {
    match block.addr() {
        IpAddr::V4(_) => block.to_string(),
        IpAddr::V6(address) => {
            let groups = address.segments().map(|group| format!("{group:x}"));
            format!("{}/{}", groups.join(":"), block.prefix_len())
        }
    }
}

pub(super) fn length_doubt(marks: Marks) -> Option<&'static str> {
    if marks.contains(Marks::LOST_ITEM) { Some("a list with AWS::NoValue in it") } else { None }
}

pub(super) fn length(items: &Value) -> Resolved<Marked> {
    Ok(Marked::plain(Value::Number(list("Fn::Length", items)?.len().to_string().into())))
}

pub(super) fn json_doubt(marks: Marks) -> Option<&'static str> {
    if marks.contains(Marks::NUMBER_PARAMETER) {
        Some("a Number parameter")
    } else if marks.contains(Marks::NEEDS_ESCAPING) {
        Some("a looked-up value that needs escaping")
    } else {
        None
    }
}

const TO_JSON_STRING: &str = "Fn::ToJsonString";

pub(super) fn to_json_string(value: &Value) -> Resolved<Marked> {
    if !value.is_container() {
        return Err(Reason::wrong_type(TO_JSON_STRING, "an object or an array", value).into());
    }
    if value.weight() > limits::VALUE_BYTES {
        return Err(TOO_LONG.into());
    }
    check_numbers(value)?;
    let mut json = BoundedText::default();
    json.push(&value.to_string())?;
    Ok(Marked::plain(json.finish()))
}

/// Fails on a number whose text is in doubt.
fn check_numbers(value: &Value) -> Result<(), Reason> {
    match value {
        Value::Number(_) => text(TO_JSON_STRING, value).map(drop),
        _ => value.members().try_for_each(check_numbers),
    }
}
