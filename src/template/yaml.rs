//! YAML text to a [`Value`], with short tags, anchors and merge keys.

use foldhash::HashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::{Entries, Text, Value, yaml_scalar};
use crate::{
    error::{Error, Position},
    limits,
};

/// Reads the one document in `text`, and warns of scalars that YAML 1.1 reads in a surprising way.
pub fn parse(text: &str, warnings: &mut Vec<String>) -> Result<Value, Error> {
    let mut reader = Reader { parser: Parser::new_from_str(text), anchors: HashMap::default(), aliased: 0, warnings };
    let mut document = Value::Null;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(document),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, at) => match (reader.node(event, at, 0)?, &document) {
                (Value::Null, _) => {}
                (first, Value::Null) => document = first,
                _ => return Err(invalid("a second YAML document starts here, and a template is one", at)),
            },
        }
    }
}

fn invalid(message: impl Into<String>, at: Marker) -> Error {
    Error::invalid_template(message, Some(Position { line: at.line(), column: at.col() + 1 }))
}

fn scan_error(error: &ScanError) -> Error {
    match error.info() {
        info if info.contains("recursion limit") => Error::too_deep(),
        info if info.starts_with("tab") => invalid("YAML allows no tab here; indent with spaces", *error.marker()),
        info => invalid(info, *error.marker()),
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    /// The weight of every alias so far. A small text can stand for a huge tree.
    aliased: usize,
    warnings: &'a mut Vec<String>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Marker), Error> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start)),
            Some(Err(error)) => Err(scan_error(&error)),
            None => Err(Error::invalid_template("the text ends too soon", None)),
        }
    }

    fn node(&mut self, event: Event<'a>, at: Marker, depth: usize) -> Result<Value, Error> {
        if depth > limits::NESTING {
            return Err(Error::too_deep());
        }
        let (value, anchor, tag) = match event {
            Event::Alias(anchor) => {
                let value =
                    self.anchors.get(&anchor).ok_or_else(|| invalid("an alias is inside its own anchor", at))?;
                self.aliased += value.weight();
                if self.aliased > limits::TEMPLATE_WEIGHT {
                    return Err(Error::too_large("The template, with its aliases expanded,", limits::TEMPLATE_WEIGHT));
                }
                return Ok(value.clone());
            }
            Event::Scalar(text, style, anchor, tag) => (self.scalar(&text, style, tag.as_deref(), at), anchor, tag),
            Event::SequenceStart(anchor, tag) => (self.sequence(depth)?, anchor, tag),
            Event::MappingStart(anchor, tag) => (self.mapping(depth)?, anchor, tag),
            _ => return Err(invalid("a value is missing", at)),
        };
        let value = match tag.as_deref().and_then(function_name) {
            Some(function) => Value::record([(&function, value)]),
            None => value,
        };
        // Tags and aliases add levels that the text does not show.
        if value.depth() > limits::NESTING {
            return Err(Error::too_deep());
        }
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, at: Marker) -> Value {
        let is_typed = match tag {
            None => style == ScalarStyle::Plain,
            Some(tag) => tag.is_yaml_core_schema() && matches!(tag.suffix.as_str(), "int" | "float" | "bool" | "null"),
        };
        if !is_typed {
            return text.into();
        }
        let (value, is_surprising) = yaml_scalar::read(text);
        if is_surprising && self.warnings.len() < limits::TEXT_WARNINGS {
            let line = at.line();
            self.warnings
                .push(format!("Line {line}: YAML 1.1 reads this value as a number; quote it to keep its text."));
        }
        value
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::list(items)),
                (event, at) => items.push(self.node(event, at, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Error> {
        let mut own = Entries::default();
        let mut merges = Vec::new();
        loop {
            let (event, at) = self.next()?;
            if event == Event::MappingEnd {
                return merge(own.finish(), &merges);
            }
            let is_merge = matches!(&event, Event::Scalar(text, ScalarStyle::Plain, _, None) if text == "<<");
            let key = self.key(event, at)?;
            if own.has(&key) {
                return Err(invalid(format!("the key '{key}' appears twice"), at));
            }
            let (event, value_at) = self.next()?;
            let value = self.node(event, value_at, depth + 1)?;
            if is_merge {
                merges.push((own.len(), value, at));
            } else {
                own.push(key, value);
            }
        }
    }

    /// A key is its text as written: JSON has no other kind.
    fn key(&mut self, event: Event<'a>, at: Marker) -> Result<Text, Error> {
        match event {
            // Text from a web page is indented with these, which YAML takes for a part of the key.
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.starts_with('\u{a0}') => {
                return Err(invalid("a key starts with a no-break space (U+00A0); indent with spaces", at));
            }
            Event::Scalar(text, _, anchor, tag) if tag.as_deref().and_then(function_name).is_none() => {
                if anchor != 0 {
                    self.anchors.insert(anchor, text.as_ref().into());
                }
                Some(text.into())
            }
            Event::Alias(anchor) => self.anchors.get(&anchor).and_then(Value::as_text).cloned(),
            _ => None,
        }
        .ok_or_else(|| invalid("a key must be plain text; quote a value that starts with `{{`", at))
    }
}

/// The long name of a short tag.
fn function_name(tag: &Tag) -> Option<String> {
    match (tag.handle.as_str(), tag.suffix.as_str()) {
        ("!", "") => None,
        ("!", name @ ("Ref" | "Condition")) => Some(name.to_owned()),
        ("!", name) => Some(format!("Fn::{name}")),
        _ => None,
    }
}

/// Puts each `<<` entry's keys where it stood. An own key wins, then the earlier source.
fn merge(own: Value, merges: &[(usize, Value, Marker)]) -> Result<Value, Error> {
    if merges.is_empty() {
        return Ok(own);
    }
    let mut merged = Entries::default();
    let mut own_entries = own.entries().iter().cloned();
    let mut placed = 0;
    for (position, sources, at) in merges {
        own_entries.by_ref().take(position - placed).for_each(|(key, value)| merged.push(key, value));
        placed = *position;
        for source in sources.as_list().unwrap_or(std::slice::from_ref(sources)) {
            let source =
                source.as_object().ok_or_else(|| invalid("`<<` takes a mapping or a list of mappings", *at))?;
            for (key, value) in source.iter() {
                if !merged.has(key) && own.as_object().is_some_and(|own| own.get(key).is_none()) {
                    merged.push(key.clone(), value.clone());
                }
            }
        }
    }
    own_entries.for_each(|(key, value)| merged.push(key, value));
    Ok(merged.finish())
}
