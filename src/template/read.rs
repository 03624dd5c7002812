//! Template text, as people and tools save it, to a checked [`Template`].

use super::{Value, json, number, yaml};
use crate::{
    error::{Error, Position},
    limits,
};

/// The sections that map names to entries.
const MAP_SECTIONS: [&str; 5] = ["Parameters", "Mappings", "Conditions", "Resources", "Outputs"];

/// A template, and what was doubtful in its text.
#[derive(Clone, Debug)]
pub struct Template {
    pub root: Value,
    pub warnings: Vec<String>,
}

/// What a caller hands over as a template.
#[derive(Clone, Debug)]
pub enum Input {
    /// JSON or YAML, as a person or a tool saved it.
    Text(String),
    /// The JSON of an object that a program holds. Positions in it mean nothing to that program.
    Serialized(String),
}

impl Input {
    pub fn read(&self) -> Result<Template, Error> {
        match self {
            Self::Text(text) => read_text(text),
            Self::Serialized(text) => {
                let root = read_serialized(text)?;
                match root.as_object() {
                    Some(sections) if sections.is_empty() => Ok(Template { root, warnings: Vec::new() }),
                    _ => unwrap_and_check(root, Vec::new(), None),
                }
            }
        }
    }
}

/// Reads JSON that a program made from its own data.
pub fn read_serialized(text: &str) -> Result<Value, Error> {
    check_length(text)?;
    json::parse(text).map_err(|error| match error {
        Error::InvalidTemplate { message, .. } => Error::invalid_template(message, None),
        other => other,
    })
}

/// Reads JSON or YAML.
pub fn read_text(text: &str) -> Result<Template, Error> {
    parse(text, unwrap_and_check)
}

type Finish = fn(Value, Vec<String>, Option<&str>) -> Result<Template, Error>;

fn parse(text: &str, finish: Finish) -> Result<Template, Error> {
    check_length(text)?;
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\0') {
        let message = "the text has NUL characters; if the file is UTF-16, decode it as that, or save it as UTF-8";
        return Err(Error::invalid_template(message, position_of(text, "\0")));
    }
    let mut warnings = Vec::new();
    let root = if json::looks_like_json(text) { json::parse_commented(text) } else { yaml::parse(text, &mut warnings) };
    let root = root.map_err(|error| slip_behind(&error, text).unwrap_or(error))?;
    number::warn_of_unsafe_integers(&root, &mut warnings);
    finish(root, warnings, Some(text))
}

/// A parser stops on the line of a common slip, or next to it, but does not name it.
fn slip_behind(error: &Error, text: &str) -> Option<Error> {
    let Error::InvalidTemplate { message, position: Some(stop) } = error else { return None };
    let near = text.lines().zip(1..).skip(stop.line.saturating_sub(2)).take(3);
    near.filter(|_| !message.ends_with("appears twice")).find_map(|(content, line)| {
        let is_tag = |word: &&str| word.starts_with('!');
        let words: Vec<_> = content.split(' ').collect();
        let slip = if content.starts_with("```") {
            "this is a Markdown fence; remove it"
        } else if content.starts_with("<<<<<<< ") {
            "a merge conflict starts here; resolve it"
        } else if content.trim_start_matches(' ').starts_with('\u{a0}') || content.contains(":\u{a0}") {
            "a no-break space (U+00A0) stands for a space; replace it"
        } else if line == stop.line && words.windows(2).any(|pair| pair.iter().all(is_tag)) {
            "a value can have only one short tag; write the outer function in its long form, such as `Fn::Base64:`"
        } else {
            return None;
        };
        Some(Error::invalid_template(slip, Some(Position { line, column: 1 })))
    })
}

fn check_length(text: &str) -> Result<(), Error> {
    if text.len() > limits::TEXT_BYTES { Err(Error::too_large("The template", limits::TEXT_BYTES)) } else { Ok(()) }
}

/// `aws cloudformation get-template` wraps the template; with `--query TemplateBody` it quotes YAML. Only one
/// wrapper comes off, since text can be made to unwrap to itself.
fn unwrap_and_check(root: Value, warnings: Vec<String>, text: Option<&str>) -> Result<Template, Error> {
    let is_quoted = root.as_text().is_some() && text.is_some_and(|text| text.trim_start().starts_with('"'));
    match root.get("TemplateBody").filter(|_| root.get("Resources").is_none()).or(is_quoted.then_some(&root)) {
        Some(Value::String(body)) => parse(body, check),
        Some(body) => check(body.clone(), warnings, text),
        None => check(root, warnings, text),
    }
}

fn check(root: Value, warnings: Vec<String>, text: Option<&str>) -> Result<Template, Error> {
    if !root.entries().iter().any(|(key, _)| MAP_SECTIONS.contains(&key.as_str())) {
        let message = match root {
            Value::Null => "it is empty",
            Value::Object(_) => "it has no Resources section, so it is not a CloudFormation template",
            Value::String(_) => "it is plain text, not a CloudFormation template; pass a file's contents, not its path",
            _ => "it is not an object, so it is not a CloudFormation template",
        };
        return Err(Error::invalid_template(message, text.map(|_| Position { line: 1, column: 1 })));
    }
    if let Some(name) = MAP_SECTIONS.iter().find(|name| root.get(name).is_some_and(|it| it.as_object().is_none())) {
        let position = text.and_then(|text| position_of_key(text, name));
        return Err(Error::invalid_template(format!("the {name} section must map names to entries"), position));
    }
    if root.weight() > limits::TEMPLATE_WEIGHT {
        return Err(Error::too_large("The template", limits::TEMPLATE_WEIGHT));
    }
    Ok(Template { root, warnings })
}

fn position_of_key(text: &str, key: &str) -> Option<Position> {
    let unindented = text.lines().position(|line| line.starts_with(key)).map(|at| Position { line: at + 1, column: 1 });
    unindented.or_else(|| position_of(text, &format!("\"{key}\""))).or_else(|| position_of(text, key))
}

fn position_of(text: &str, needle: &str) -> Option<Position> {
    let (before, _) = text.split_once(needle)?;
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    Some(Position { line: before.matches('\n').count() + 1, column })
}
