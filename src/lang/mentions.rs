//! What an expression refers to in any of its branches, found from its text alone.

use crate::template::{
    Call, Text, Value,
    syntax::{self, Piece},
};

/// Something that an expression names.
#[derive(Debug)]
pub enum Mention {
    /// A parameter, a pseudo parameter or a resource.
    Reference(Text),
    Attribute {
        resource: Text,
        attribute: Text,
    },
    /// A map, or any map if its name is built.
    Map(Option<Text>),
    /// An export, by the expression that names it.
    Export(Value),
    /// Another stack's output, by the arguments of `Fn::GetStackOutput`.
    StackOutput(Value),
    /// A macro, or a `Ref` or an `Fn::GetAtt` whose target is built.
    Anything,
}

/// True if `{{` and `resolve` both appear, even in different strings: the CDK builds a dynamic reference with
/// `Fn::Join`.
pub fn may_hold_dynamic_reference(value: &Value) -> bool {
    value.any_text(&|text| text.contains("{{")) && value.any_text(&|text| text.contains("resolve"))
}

/// All that `expression` names.
pub fn mentions(expression: &Value) -> Vec<Mention> {
    let mut found = Vec::new();
    collect(expression, &mut found);
    found
}

/// The conditions that the definition of a condition names, or `None` if it builds such a name.
pub fn conditions_in(definition: &Value) -> Option<Vec<Text>> {
    if let [(key, name)] = definition.entries()
        && key == "Condition"
    {
        return Some(vec![name.as_text()?.clone()]);
    }
    let found: Option<Vec<Vec<Text>>> = definition.members().map(conditions_in).collect();
    Some(found?.concat())
}

fn collect(expression: &Value, found: &mut Vec<Mention>) {
    if !expression.has_expression() {
        return;
    }
    if expression.entries().iter().any(|(key, _)| syntax::adds_siblings(key)) {
        found.push(Mention::Anything);
    }
    if let Some((name, arguments)) = expression.as_function() {
        match Call::parse(name, arguments) {
            Ok(Call::Sub { text, variables }) => return collect_from_sub(text, variables, found),
            Ok(call) => found.extend(named_by(call)),
            Err(_) => {}
        }
    }
    for member in expression.members() {
        collect(member, found);
    }
}

/// What the call itself names, apart from the expressions in its arguments.
fn named_by(call: Call<'_>) -> Option<Mention> {
    Some(match call {
        Call::Ref(Value::String(name)) | Call::GetAttDotted(Value::String(name)) => variable(name),
        Call::GetAtt([Value::String(resource), Value::String(attribute)]) => {
            Mention::Attribute { resource: resource.clone(), attribute: attribute.clone() }
        }
        Call::Ref(_) | Call::GetAtt(_) | Call::GetAttDotted(_) => Mention::Anything,
        Call::ImportValue(name) => Mention::Export(name.clone()),
        Call::GetStackOutput(arguments) => Mention::StackOutput(arguments.clone()),
        Call::FindInMap { keys: [map, ..], .. } => Mention::Map(map.as_text().cloned()),
        _ => return None,
    })
}

/// The map is walked entry by entry, since one with the single variable `Ref` is no function.
fn collect_from_sub(text: &str, variables: Option<&Value>, found: &mut Vec<Mention>) {
    for piece in syntax::parse_sub(text).unwrap_or_default() {
        if let Piece::Variable(name) = piece
            && variables.is_none_or(|variables| variables.get(name).is_none())
        {
            found.push(variable(name));
        }
    }
    for (_, value) in variables.map(Value::entries).unwrap_or_default() {
        collect(value, found);
    }
}

fn variable(name: &str) -> Mention {
    match name.split_once('.') {
        Some((resource, attribute)) => Mention::Attribute { resource: resource.into(), attribute: attribute.into() },
        None => Mention::Reference(name.into()),
    }
}
