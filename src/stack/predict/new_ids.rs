//! Whether an output surely changes, although its new value is not known.

use super::{change::change, deployed::definitions_of, steadiness::are_alike};
use crate::{
    lang::{self, Mention},
    report::{Resolved, catch_failure},
    resource_types::{self, Replaces},
    stack::world::{Node, View, ViewKind, definitions, nested::local_child},
    step::together,
    template::Text,
};

/// The functions whose value has each of their arguments in it.
const KEEPING_FUNCTIONS: [&str; 3] = ["Fn::GetAtt", "Fn::Join", "Fn::Sub"];

/// Whether an output is built as before, and holds the id or the ARN of a resource that surely gets another.
pub fn holds_new_id(view: &mut View<'_>, output: &Text) -> Resolved<bool> {
    view.ask(Node::HoldsNewId(output.clone()))
}

pub fn find_holds_new_id(view: &mut View<'_>, output: &Text) -> Resolved<bool> {
    let definitions = definitions_of(view, "Outputs", output)?;
    let (Some(deployed), Some(given)) = (definitions.deployed.get("Value"), definitions.given.get("Value")) else {
        return Ok(false);
    };
    let may_drop_a_part = given.any_text(&|text| text.starts_with("Fn::") && !KEEPING_FUNCTIONS.contains(&text));
    if may_drop_a_part || !are_alike(view, deployed, given) {
        return Ok(false);
    }
    let verdicts = together(lang::mentions(given).iter().map(|mention| catch_failure(is_new_id(view, mention))))?;
    Ok(verdicts.iter().any(|verdict| matches!(verdict, Ok(true))))
}

fn is_new_id(view: &mut View<'_>, mention: &Mention) -> Resolved<bool> {
    let (logical_id, attribute) = match mention {
        Mention::Reference(logical_id) => (logical_id, None),
        Mention::Attribute { resource, attribute } => (resource, Some(attribute.as_str())),
        _ => return Ok(false),
    };
    let Some(resource_type) = definitions::declared_type(view, logical_id)? else { return Ok(false) };
    if let Some(output) = attribute.and_then(|attribute| attribute.strip_prefix("Outputs.")) {
        return match local_child(view, logical_id)? {
            Some(child) => holds_new_id(&mut view.of(child, ViewKind::Predicted), &output.into()),
            None => Ok(false),
        };
    }
    if attribute.is_some_and(|attribute| !holds_id(&resource_type, attribute)) {
        return Ok(false);
    }
    gets_new_id(view, logical_id, &resource_type)
}

/// An id is made up, or it follows from the name. So it is new if the resource is replaced, and keeps no name.
fn gets_new_id(view: &mut View<'_>, logical_id: &Text, resource_type: &str) -> Resolved<bool> {
    let change = change(view, logical_id)?;
    if change.replaces != Replaces::Yes {
        return Ok(false);
    }
    if let Some(name) = resource_types::unique_name(resource_type)
        && definitions::as_read(view, &["Resources", logical_id, "Properties", name.property])?.is_some()
    {
        let mut certain_changes = change.changes.iter().filter(|change| change.is_certain);
        return Ok(certain_changes.any(|change| change.property().is_some_and(|property| property == name.property)));
    }
    Ok(resource_types::replacement_gets_new_id(resource_type))
}

/// Whether an attribute is the resource's own id or ARN, or is made from that.
fn holds_id(resource_type: &str, attribute: &str) -> bool {
    let kind = resource_type.rsplit(':').next().unwrap_or_default();
    matches!(attribute.strip_prefix(kind).unwrap_or(attribute), "Arn" | "Id")
        || resource_types::rules_for(resource_type, attribute).next().is_some_and(|rule| rule.format.contains("{id}"))
}
