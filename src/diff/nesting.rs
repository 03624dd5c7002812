//! The pass that settles, for each nested stack, what only its own delta can tell of its resource in the parent.

use super::{
    Action, Fate,
    delta::{ResourceDelta, StackComparison, StackDelta, StackOutcome},
    gap::{Cause, Gap, Subject},
};
use crate::{
    report::Warning,
    resource_types::{TEMPLATE_PROPERTIES, is_nested_stack},
};

pub(super) fn settle(stack: &mut StackComparison) {
    let StackOutcome::Compared(delta) = &mut stack.outcome else { return };
    delta.nested.values_mut().for_each(settle);
    let StackDelta { resources, nested, gaps, .. } = delta.as_mut();
    resources.retain(|logical_id, resource| {
        if !is_nested_stack(&resource.resource_type) {
            return true;
        }
        match nested.get(logical_id) {
            Some(child) => child.delta().is_none_or(|child| follow_child(resource, child)),
            None if touches_content(resource) => {
                gaps.push(Gap::new(Subject::NestedStack(logical_id.clone()), Cause::NestedStacksLeftOut));
                stack.warnings.push(Warning::NestedNotCompared(logical_id.clone()));
                true
            }
            None => true,
        }
    });
}

/// Gives whether anything is left to tell of the resource.
fn follow_child(resource: &mut ResourceDelta, child: &StackDelta) -> bool {
    if resource.data == Some(Fate::Deleted) {
        let stores = child.resources.values().filter(|inner| inner.is_stateful);
        resource.data = stores.filter_map(|store| store.data).max().or(resource.data);
    }
    if !is_untouched(child) || resource.action != Action::MayUpdate {
        return true;
    }
    // A local file gets its address only from packaging, and the same template does the same at any address.
    resource
        .changes
        .retain(|delta| !delta.change.property().is_some_and(|name| TEMPLATE_PROPERTIES.contains(&name.as_str())));
    !resource.changes.is_empty()
}

fn is_untouched(delta: &StackDelta) -> bool {
    let mut children = delta.nested.values();
    !delta.has_changes() && delta.gaps.is_empty() && children.all(|child| child.delta().is_some_and(is_untouched))
}

/// Whether the deployment may do anything inside this nested stack.
fn touches_content(resource: &ResourceDelta) -> bool {
    let has_new_properties = resource
        .changes
        .iter()
        .any(|delta| delta.change.path.first().and_then(|key| key.name()).is_some_and(|key| key == "Properties"));
    match resource.action.in_doubt() {
        Action::MayUpdate => has_new_properties,
        Action::MayRemove => has_new_properties || resource.fate != Some(Fate::Retained),
        _ => true,
    }
}
