//! A template that is parsed only as far as it is asked about.

use std::{fmt, sync::OnceLock};

use foldhash::HashMap;
use serde::{
    Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};

use super::{Template, Text, Value, json, number, read, syntax};
use crate::error::Error;

/// A section that no template has: `Resource.Attribute` to the outputs that are exactly that attribute.
pub const ATTRIBUTE_OUTPUTS: &str = "AttributeOutputs";

/// The definitions of one template, looked up by path.
#[derive(Debug, Default)]
pub struct Document {
    text: String,
    /// `None` if the text is not plain JSON.
    outline: OnceLock<Option<Outline>>,
    whole: OnceLock<Result<Template, Error>>,
    attribute_outputs: OnceLock<Value>,
}

#[derive(Debug)]
struct Outline {
    sections: HashMap<Text, Part>,
    resources: HashMap<Text, Part>,
}

#[derive(Debug)]
struct Part {
    /// Where its key ends in the text.
    key_end: usize,
    value: OnceLock<Option<Value>>,
}

/// The keys of a template and of its `Resources`, as slices of its text. One scan finds them all.
#[derive(Default)]
struct Keys<'a> {
    sections: Vec<&'a str>,
    resources: HashMap<&'a str, IgnoredAny>,
}

impl<'de> Visitor<'de> for Keys<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a template")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(section) = map.next_key()? {
            self.sections.push(section);
            match section {
                "Resources" => self.resources = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}

impl Outline {
    fn of(text: &str) -> Option<Self> {
        let keys = serde_json::Deserializer::from_str(text).deserialize_map(Keys::default()).ok()?;
        let part = |key: &str| {
            let key_end = key.as_ptr().addr() - text.as_ptr().addr() + key.len();
            (Text::from(key), Part { key_end, value: OnceLock::new() })
        };
        Some(Self {
            sections: keys.sections.into_iter().map(part).collect(),
            resources: keys.resources.into_keys().map(part).collect(),
        })
    }
}

impl Document {
    pub fn from_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn from_value(root: Value) -> Self {
        let whole = Ok(Template { root, warnings: Vec::new() });
        Self { outline: None.into(), whole: whole.into(), ..Self::default() }
    }

    pub fn whole(&self) -> &Result<Template, Error> {
        self.whole.get_or_init(|| read::read_text(&self.text))
    }

    /// The template as a JavaScript program can keep it with no loss: an object if that is exact, else its text.
    pub fn portable(&self) -> Value {
        match self.whole() {
            Ok(template) if template.warnings.is_empty() && number::survives_javascript(&template.root) => {
                template.root.clone()
            }
            _ => self.text.as_str().into(),
        }
    }

    /// What stands at `path`. Where a function or a macro may supply it, the answer is an `Fn::Transform`,
    /// which no evaluation takes for a value, or for the absence of one.
    pub fn at(&self, path: &[&str]) -> Option<Value> {
        let (mut value, inner) = match *path {
            [ATTRIBUTE_OUTPUTS, attribute] => return self.attribute_outputs().get(attribute).cloned(),
            ["Resources", id, ref inner @ ..] => (self.resource(id)?, inner),
            [section, name, ref inner @ ..] => (self.section(section)?.get(name)?, inner),
            [section] => return self.section(section).cloned(),
            [] => return None,
        };
        for key in inner {
            let is_open =
                || value.as_function().is_some() || value.entries().iter().any(|(k, _)| syntax::adds_siblings(k));
            value = match value.get(key) {
                Some(member) => member,
                None => return is_open().then(|| Value::record([(syntax::TRANSFORM, Value::Null)])),
            };
        }
        Some(value.clone())
    }

    fn outline(&self) -> Option<&Outline> {
        self.outline.get_or_init(|| self.whole.get().is_none().then(|| Outline::of(&self.text)).flatten()).as_ref()
    }

    fn parsed<'a>(&'a self, part: &'a Part) -> Option<&'a Value> {
        part.value.get_or_init(|| json::parse_first(self.text.get(part.key_end..)?.split_once(':')?.1)).as_ref()
    }

    fn section(&self, name: &str) -> Option<&Value> {
        match self.outline() {
            Some(outline) => self.parsed(outline.sections.get(name)?),
            None => self.whole().as_ref().ok()?.root.get(name),
        }
    }

    fn resource(&self, id: &str) -> Option<&Value> {
        match self.outline() {
            Some(outline) => self.parsed(outline.resources.get(id)?),
            None => self.section("Resources")?.get(id),
        }
    }

    fn attribute_outputs(&self) -> &Value {
        self.attribute_outputs.get_or_init(|| {
            let mut outputs = HashMap::<String, Vec<Value>>::default();
            for (name, output) in self.section("Outputs").map(Value::entries).unwrap_or_default() {
                if let Some(attribute) = output.get("Value").and_then(syntax::attribute_named) {
                    outputs.entry(attribute).or_default().push(name.clone().into());
                }
            }
            Value::object(
                outputs.into_iter().map(|(attribute, names)| (attribute.into(), Value::list(names))).collect(),
            )
        })
    }
}
