//! A dynamic reference that no one text shows, since a function puts it together from parameters and maps.

use crate::{
    lang::{self, Marked, Mention, Names, may_hold_dynamic_reference},
    report::{Resolved, catch_failure},
    stack::world::{Declaration, View, ViewKind},
    step::with_room_to_recurse,
    template::{
        Call, Value,
        syntax::{self, Piece},
    },
};

/// Whether any branch of `expression` may come to a dynamic reference. None of its parameters may be a secret.
pub fn is_dynamic_reference(view: &mut View<'_>, expression: &Value) -> Resolved<bool> {
    if !expression.any_text(&|text| text == "Fn::Join" || text == "Fn::Sub") {
        return Ok(false);
    }
    // The deployed view refuses text with a `?`, which is no part of a reference.
    let kind = if view.is_deployed_view() { ViewKind::Before } else { view.kind };
    let mut text = String::new();
    add_text(&mut view.as_kind(kind), expression, &mut text)?;
    Ok(may_hold_dynamic_reference(&text.into()))
}

/// Adds the text of `expression` in the order in which a function would join it. A resource or an import adds none.
fn add_text(view: &mut View<'_>, expression: &Value, text: &mut String) -> Resolved<()> {
    view.spend(expression.as_text().map_or(0, |text| text.len()))?;
    with_room_to_recurse(|| match (Call::of(expression), expression) {
        (Some(Call::Sub { text: written, variables }), _) => {
            for piece in syntax::parse_sub(written).unwrap_or_default() {
                match piece {
                    Piece::Literal(literal) => *text += literal,
                    Piece::Variable(name) if variables.is_some_and(|variables| variables.get(name).is_some()) => {}
                    Piece::Variable(name) => add_text(view, &Value::record([("Ref", name.into())]), text)?,
                }
            }
            // Each variable is added once, so that a text that repeats one cannot grow without bound.
            variables
                .map(Value::entries)
                .unwrap_or_default()
                .iter()
                .try_for_each(|(_, value)| add_text(view, value, text))
        }
        (Some(Call::Ref(_) | Call::FindInMap { .. }), _) => match local_value(view, expression)? {
            Some(value) => add_text(view, &value, text),
            None => Ok(()),
        },
        (Some(Call::If { if_true, if_false, .. }), _) => {
            [if_true, if_false].into_iter().try_for_each(|branch| add_text(view, branch, text))
        }
        (Some(Call::GetAtt(_) | Call::GetAttDotted(_) | Call::ImportValue(_) | Call::GetStackOutput(_)), _) => Ok(()),
        (_, Value::String(literal)) => {
            *text += literal;
            Ok(())
        }
        _ => expression.members().try_for_each(|member| add_text(view, member, text)),
    })
}

/// The value of an expression that names only parameters and maps.
fn local_value(view: &mut View<'_>, expression: &Value) -> Resolved<Option<Value>> {
    let mentions = lang::mentions(expression);
    let reads_map = mentions.iter().any(|mention| matches!(mention, Mention::Map(_)));
    for mention in mentions {
        let is_local = match mention {
            Mention::Reference(name) if name.starts_with("AWS::") => reads_map,
            Mention::Reference(name) => Declaration::of(view, &name)?.is_some(),
            Mention::Map(_) => true,
            _ => false,
        };
        if !is_local {
            return Ok(None);
        }
    }
    let value = catch_failure(view.value_of(expression))?.ok().flatten();
    Ok(value.map(|Marked { value, .. }| value).filter(|value| !value.has_expression()))
}
