//! The nested stacks whose template, as it will be deployed, is at hand.

use super::{
    change::{ResourceChange, change},
    opening,
};
use crate::{
    prepare::nested_stack_ids,
    report::{Resolved, catch_failure},
    resource_types::TEMPLATE_PROPERTIES,
    stack::world::{
        StackId, View, ViewKind,
        nested::{self, local_child},
    },
    template::{Text, Value},
};

/// Each nested stack that is written out in the view's template, and whose own template the caller has.
pub(super) fn local_children(view: &mut View<'_>) -> Vec<StackId> {
    let template = Value::record([("Resources", view.stack().template.document.at(&["Resources"]).into())]);
    nested_stack_ids(&template).iter().filter_map(|logical_id| local_child(view, logical_id).ok().flatten()).collect()
}

/// Whether a nested stack stays, and is deployed again from the template that it has.
pub fn keeps_template(change: &ResourceChange) -> bool {
    change.keeps_resource() && !change.touches(&TEMPLATE_PROPERTIES)
}

/// The nested stack, if its next template is at hand: a local template, or an unchanged deployed template that the call
/// reads anyway.
pub(super) fn child_with_template(view: &mut View<'_>, logical_id: &Text) -> Resolved<Option<StackId>> {
    if let Some(child) = local_child(view, logical_id)? {
        return Ok(Some(child));
    }
    if !view.stack().opens_children
        || !catch_failure(change(view, logical_id))?.is_ok_and(|change| keeps_template(&change))
    {
        return Ok(None);
    }
    let child = nested::child(view, logical_id)?;
    Ok(opening::template_of(&mut view.of(child, ViewKind::Predicted))?.is_ok().then_some(child))
}
