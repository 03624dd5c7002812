//! The properties of a SAM resource that decide what is generated for it.

use crate::{
    lang::{self, Marks},
    prepare::Globals,
    report::Resolved,
    resource_types::SERVERLESS_PREFIX,
    stack::world::{View, definitions},
    template::{Text, Value},
};

/// A SAM resource, with its globals.
pub(super) struct Owner {
    pub(super) logical_id: Text,
    /// The last part of its type, such as `Function`.
    pub(super) kind: Text,
    /// Whether it is an API that SAM adds only if an event needs it.
    pub(super) is_implicit: bool,
    properties: Value,
    /// The restrictions on the settings that were read.
    pub(super) marks: Marks,
}

impl Owner {
    /// `None` unless it is a resource of SAM's, declared or implicit.
    pub(super) fn find(view: &mut View<'_>, logical_id: &Text) -> Resolved<Option<Self>> {
        let declared = definitions::definition(view, &["Resources", logical_id])?;
        let is_implicit = declared.is_none();
        let Some(definition) = declared.or_else(|| implicit_api(view, logical_id)) else { return Ok(None) };
        let declared_type = definition.get("Type").and_then(Value::as_text);
        let Some(kind) = declared_type.and_then(|name| name.strip_prefix(SERVERLESS_PREFIX)) else { return Ok(None) };
        Ok(Some(Self {
            logical_id: logical_id.clone(),
            kind: kind.into(),
            is_implicit,
            properties: definition.get("Properties").cloned().unwrap_or_default(),
            marks: Marks::empty(),
        }))
    }

    /// What is written at `path` in its properties. A function or a macro on the way there is evaluated.
    pub(super) fn written(&mut self, view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Value>> {
        let mut value = self.properties.clone();
        for key in path {
            if value.get(key).is_none() && value.has_expression() && !value.is_map() {
                value = self.evaluate(view, &value)?.unwrap_or_default();
            }
            let Some(member) = value.get(key).cloned() else { return Ok(None) };
            value = member;
        }
        Ok(Some(value))
    }

    /// The value of the scalar at `path`. `None` if it is not set, or is empty, which SAM takes for the same.
    pub(super) fn text(&mut self, view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Text>> {
        let Some(expression) = self.written(view, path)? else { return Ok(None) };
        let Some(value) = self.evaluate(view, &expression)? else { return Ok(None) };
        let text = lang::text(&path.join("."), &value)?;
        Ok(if text.is_empty() { None } else { Some(text) })
    }

    fn evaluate(&mut self, view: &mut View<'_>, expression: &Value) -> Resolved<Option<Value>> {
        let Some(marked) = view.value_of(expression)? else { return Ok(None) };
        self.marks |= marked.marks.restrictions();
        Ok(Some(marked.value))
    }
}

/// The API that SAM adds for the events that name none.
fn implicit_api(view: &View<'_>, logical_id: &str) -> Option<Value> {
    let (resource_type, properties) = match logical_id {
        "ServerlessRestApi" => ("AWS::Serverless::Api", Value::record([("StageName", "Prod".into())])),
        "ServerlessHttpApi" => ("AWS::Serverless::HttpApi", Value::record([])),
        _ => return None,
    };
    let api = Value::record([("Type", resource_type.into()), ("Properties", properties)]);
    Some(Globals::of(&view.stack().template.document).merged_into(&api))
}
