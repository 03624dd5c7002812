//! The one parser of functions: it checks the shape of a function's arguments, and looks at no value.

use super::{Text, Value, syntax};

/// The key of the fourth argument of `Fn::FindInMap`.
pub const DEFAULT_VALUE: &str = "DefaultValue";

/// A function with arguments of the right shape. They are still expressions.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    /// `Ref: AWS::NoValue`.
    NoValue,
    Ref(&'a Value),
    /// `Fn::GetAtt` of a resource and an attribute.
    GetAtt(&'a [Value; 2]),
    /// `Fn::GetAtt` of `Resource.Attribute`.
    GetAttDotted(&'a Value),
    Sub {
        text: &'a Text,
        variables: Option<&'a Value>,
    },
    If {
        condition: &'a Value,
        if_true: &'a Value,
        if_false: &'a Value,
    },
    FindInMap {
        keys: &'a [Value; 3],
        default: Option<&'a Value>,
    },
    Select {
        index: &'a Value,
        list: &'a Value,
    },
    Join(&'a [Value; 2]),
    Split(&'a [Value; 2]),
    Cidr(&'a [Value; 3]),
    Base64(&'a Value),
    GetAZs(&'a Value),
    ImportValue(&'a Value),
    GetStackOutput(&'a Value),
    Length(&'a Value),
    ToJsonString(&'a Value),
    /// A macro, or a function that is not known.
    Unsupported,
}

/// The arguments have the wrong shape. Holds a description of the right shape.
#[derive(Clone, Copy, Debug)]
pub struct Expected(pub &'static str);

const TWO_ARGUMENTS: Expected = Expected("an array of two arguments");

impl<'a> Call<'a> {
    pub fn parse(name: &str, arguments: &'a Value) -> Result<Self, Expected> {
        Ok(match name {
            "Ref" if arguments.as_text().is_some_and(|target| target == syntax::NO_VALUE) => Self::NoValue,
            "Ref" => Self::Ref(arguments),
            "Fn::GetAtt" if arguments.as_list().is_some() => Self::GetAtt(exactly(arguments).ok_or(TWO_ARGUMENTS)?),
            "Fn::GetAtt" => Self::GetAttDotted(arguments),
            "Fn::Sub" => parse_sub(arguments).ok_or(Expected("a string, or an array of a string and a map"))?,
            "Fn::If" => {
                let expected = Expected("an array of a condition's name and two values");
                let [condition, if_true, if_false] = exactly(arguments).ok_or(expected)?;
                Self::If { condition, if_true, if_false }
            }
            "Fn::FindInMap" => {
                let expected = Expected("an array of a map's name, two keys and perhaps a DefaultValue");
                parse_find_in_map(arguments).ok_or(expected)?
            }
            "Fn::Select" => {
                let [index, list] = exactly(arguments).ok_or(TWO_ARGUMENTS)?;
                Self::Select { index, list }
            }
            "Fn::Join" => Self::Join(exactly(arguments).ok_or(TWO_ARGUMENTS)?),
            "Fn::Split" => Self::Split(exactly(arguments).ok_or(TWO_ARGUMENTS)?),
            "Fn::Cidr" => Self::Cidr(exactly(arguments).ok_or(Expected("an array of three arguments"))?),
            "Fn::Base64" => Self::Base64(arguments),
            "Fn::GetAZs" => Self::GetAZs(arguments),
            "Fn::ImportValue" => Self::ImportValue(arguments),
            "Fn::GetStackOutput" => Self::GetStackOutput(arguments),
            "Fn::Length" => Self::Length(arguments),
            "Fn::ToJsonString" => Self::ToJsonString(arguments),
            _ => Self::Unsupported,
        })
    }

    /// The function call in `expression`, if that is a well-formed call.
    pub fn of(expression: &'a Value) -> Option<Self> {
        let (name, arguments) = expression.as_function()?;
        Self::parse(name, arguments).ok()
    }
}

fn exactly<const N: usize>(arguments: &Value) -> Option<&[Value; N]> {
    arguments.as_list()?.try_into().ok()
}

fn parse_sub(arguments: &Value) -> Option<Call<'_>> {
    if let Value::String(text) = arguments {
        return Some(Call::Sub { text, variables: None });
    }
    match arguments.as_list()? {
        [Value::String(text)] => Some(Call::Sub { text, variables: None }),
        [Value::String(text), variables @ Value::Object(_)] => {
            let is_function = variables.entries().iter().any(|(name, _)| name.starts_with("Fn::"));
            if is_function { None } else { Some(Call::Sub { text, variables: Some(variables) }) }
        }
        _ => None,
    }
}

fn parse_find_in_map(arguments: &Value) -> Option<Call<'_>> {
    let (keys, rest) = arguments.as_list()?.split_first_chunk()?;
    match rest {
        [] => Some(Call::FindInMap { keys, default: None }),
        [options] => match options.entries() {
            [(key, default)] if key == DEFAULT_VALUE => Some(Call::FindInMap { keys, default: Some(default) }),
            _ => None,
        },
        _ => None,
    }
}

/// `Resource.Attribute`, for an expression that is exactly one attribute, however it is spelt.
pub fn attribute_named(expression: &Value) -> Option<String> {
    match Call::of(expression)? {
        Call::GetAttDotted(Value::String(dotted)) => Some(dotted.to_string()),
        Call::GetAtt([Value::String(resource), Value::String(attribute)]) => Some(format!("{resource}.{attribute}")),
        Call::Sub { text, variables } if variables.is_none_or(|variables| variables.entries().is_empty()) => {
            match syntax::parse_sub(text).ok()?.as_slice() {
                [syntax::Piece::Literal(""), syntax::Piece::Variable(name), syntax::Piece::Literal("")]
                    if name.contains('.') =>
                {
                    Some((*name).to_owned())
                }
                _ => None,
            }
        }
        _ => None,
    }
}
