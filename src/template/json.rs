//! [`Value`] from and to JSON.

use std::{fmt, io::Read};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
};

use super::{Entries, Text, Value, number};
use crate::{
    error::{Error, Position},
    limits,
};

/// The key under which serde_json hands over the text of a number that is no 64-bit integer.
const NUMBER_KEY: &str = "$serde_json::private::Number";
const TOO_DEEP: &str = "too many levels of nesting";

/// Reads strict JSON.
pub fn parse(text: &str) -> Result<Value, Error> {
    let mut json = serde_json::Deserializer::from_str(text);
    json.disable_recursion_limit();
    Value::deserialize(&mut json).and_then(|value| json.end().map(|()| value)).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        if message == TOO_DEEP {
            return Error::too_deep();
        }
        Error::invalid_template(message, Some(Position { line, column: column.max(1) }))
    })
}

/// Reads the value that `text` starts with.
pub fn parse_first(text: &str) -> Option<Value> {
    let mut json = serde_json::Deserializer::from_str(text);
    json.disable_recursion_limit();
    Value::deserialize(&mut json).ok()
}

/// Reads JSON that may have comments.
pub fn parse_commented(text: &str) -> Result<Value, Error> {
    parse(text).or_else(|strict| {
        let mut blanked = String::new();
        if json_comments::StripComments::new(text.as_bytes()).read_to_string(&mut blanked).is_err() || blanked == text {
            return Err(strict);
        }
        // The library also blanks the line ends in a block comment, which would shift an error's line.
        let same_lines = blanked.bytes().zip(text.bytes()).map(|(new, old)| if old == b'\n' { old } else { new });
        parse(&String::from_utf8(same_lines.collect()).map_err(|_| strict)?)
    })
}

/// Whether `text` opens as a JSON object does. A YAML flow mapping need not quote its first key.
pub fn looks_like_json(text: &str) -> bool {
    let bytes = std::io::BufReader::with_capacity(1, json_comments::StripComments::new(text.as_bytes())).bytes();
    let mut opening = bytes.map_while(Result::ok).filter(|byte| !byte.is_ascii_whitespace());
    opening.next() == Some(b'{') && matches!(opening.next(), Some(b'"' | b'}') | None)
}

#[derive(Clone, Copy)]
struct Reader {
    depth: usize,
}

impl Reader {
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth < limits::NESTING { Ok(Self { depth: self.depth + 1 }) } else { Err(E::custom(TOO_DEEP)) }
    }
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Number(smol_str::format_smolstr!("{value}")))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(Value::Number(smol_str::format_smolstr!("{value}")))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let (inside, mut items) = (self.inside()?, Vec::new());
        while let Some(item) = seq.next_element_seed(inside)? {
            items.push(item);
        }
        Ok(Value::list(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (inside, mut entries) = (self.inside()?, Entries::default());
        while let Some(key) = map.next_key::<Text>()? {
            if key == NUMBER_KEY && entries.is_empty() {
                return map.next_value_seed(NumberText).map(Value::Number);
            }
            // Before the value, so that the error's position is the key's.
            if entries.has(&key) {
                return Err(de::Error::custom(format!("the key '{key}' appears twice")));
            }
            entries.push(key, map.next_value_seed(inside)?);
        }
        Ok(entries.finish())
    }
}

/// serde_json lends every string of the input and gives away only a number's text, so a user's object with
/// [`NUMBER_KEY`] is refused, not taken for a number.
struct NumberText;

impl<'de> DeserializeSeed<'de> for NumberText {
    type Value = Text;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Text, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl Visitor<'_> for NumberText {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "another key than the reserved '{NUMBER_KEY}'")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<Text, E> {
        Err(E::invalid_type(de::Unexpected::Map, &self))
    }

    fn visit_string<E>(self, text: String) -> Result<Text, E> {
        Ok(text.into())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Reader { depth: 0 }.deserialize(deserializer)
    }
}

/// As JavaScript can hold it: a number that a double would change is written as a string.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(text) if number::is_unsafe_integer(text) => serializer.serialize_str(text),
            Self::Number(text) => match (text.parse::<i64>(), text.parse::<f64>()) {
                (Ok(integer), _) => serializer.serialize_i64(integer),
                (_, Ok(decimal)) if decimal.is_finite() => serializer.serialize_f64(decimal),
                _ => serializer.serialize_str(text),
            },
            Self::String(text) => serializer.serialize_str(text),
            Self::List(list) => serializer.collect_seq(list.iter()),
            Self::Object(object) => serializer.collect_map(object.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// Compact JSON, with each number as it was written.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &Text| serde_json::to_string(text).map_err(|_| fmt::Error);
        let comma = |at: usize| if at == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(text) => f.write_str(text),
            Self::String(text) => f.write_str(&quoted(text)?),
            Self::List(list) => {
                f.write_str("[")?;
                list.iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", comma(at)))?;
                f.write_str("]")
            }
            Self::Object(object) => {
                f.write_str("{")?;
                for (at, (key, value)) in object.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(at), quoted(key)?)?;
                }
                f.write_str("}")
            }
        }
    }
}
