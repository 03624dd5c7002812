//! JSON as CloudFormation lets people write it: with comments, trailing commas and repeated keys.

use jsonc_parser::{
    CollectOptions, ParseOptions, Scanner, ScannerOptions, ast,
    errors::{ParseError, ParseErrorKind},
    tokens::Token,
};

use super::{Text, Value, members::Members, position, reading::Reading};
use crate::{error::Error, limits};

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_hexadecimal_numbers: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_non_finite_numbers: false,
    allow_single_quoted_strings: false,
    allow_unary_plus_numbers: false,
};

/// Whether `text` opens as a JSON object does. A YAML flow mapping need not put its first key in double quotes.
pub fn looks_like_json(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    if !next_token(&mut scanner, text).starts_with('{') {
        return false;
    }
    let after_brace = next_token(&mut scanner, text);
    after_brace.is_empty() || after_brace.starts_with(['"', '}'])
}

/// The text from the next token on, whether that token is valid or not. Comments are skipped.
fn next_token<'text>(scanner: &mut Scanner<'text>, text: &'text str) -> &'text str {
    while let Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) = scanner.scan() {}
    text.get(scanner.token_start()..).unwrap_or_default()
}

pub fn parse(text: &str, reading: &mut Reading) -> Result<Value, Error> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS);
    match parsed.map_err(|error| describe(&error, text))?.value {
        Some(root) => convert(root, text, reading),
        None => Ok(Value::Null),
    }
}

/// Each key of a section, with the byte at which it starts.
pub fn offsets_in_section(text: &str, section: &str) -> Vec<(Text, usize)> {
    let root = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS).ok().and_then(|ast| ast.value);
    let section = root.as_ref().and_then(|root| root.as_object()?.get_object(section));
    let members = section.into_iter().flat_map(|section| &section.properties);
    members.map(|member| (member.name.as_str().into(), member.range.start)).collect()
}

fn describe(error: &ParseError, text: &str) -> Error {
    let message = match error.kind() {
        ParseErrorKind::NestingDepthExceeded => return Error::too_deep(),
        ParseErrorKind::UnexpectedToken | ParseErrorKind::UnexpectedWord => {
            "JSON has no such value; put text in double quotes".to_owned()
        }
        other => other.to_string(),
    };
    Error::invalid_template(message, Some(position::at_offset(text, error.range().start)))
}

fn convert(node: ast::Value<'_>, text: &str, reading: &mut Reading) -> Result<Value, Error> {
    let value = match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(boolean) => Value::Bool(boolean.value),
        ast::Value::NumberLit(number) => Value::Number(number.value.into()),
        ast::Value::StringLit(string) => Value::String(string.value.into()),
        ast::Value::Array(array) => {
            let mut items = Vec::with_capacity(array.elements.len());
            for element in array.elements {
                items.push(convert(element, text, reading)?);
            }
            Value::list(items)
        }
        ast::Value::Object(object) => {
            let mut members = Members::default();
            for property in object.properties {
                let value = convert(property.value, text, reading)?;
                let line = || position::at_offset(text, property.range.start).line;
                members.add(property.name.as_str().into(), value, line, reading);
            }
            members.finish()
        }
    };
    if value.depth() > limits::NESTING {
        return Err(Error::too_deep());
    }
    Ok(value)
}
