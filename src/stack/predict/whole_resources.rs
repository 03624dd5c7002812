//! What a diff tells of a resource as a whole: its properties if it comes or goes, and whether it holds data.

use super::{
    change::ResourceChange,
    deployed::{Definitions, definitions_of},
    packaged::with_uploads_unknown,
    sides::{after, before},
};
use crate::{
    compare::{Key, Side},
    facts::Facts,
    report::{Resolved, catch_failure},
    resource_types::{UpdateRules, is_nested_stack},
    stack::{
        secrecy::{self, written},
        world::{
            View, ViewKind, definitions, deployment,
            nested::{self, local_child},
        },
    },
    step::{Step, together},
    template::{Text, Value},
};

/// The properties of a resource that comes, as they will be, or of one that goes, as they are deployed.
pub fn properties(view: &mut View<'_>, logical_id: &Text, change: &ResourceChange) -> Resolved<Option<Side>> {
    let is_new = change.deployed_type.is_none();
    let definition = if is_new {
        let given = definitions::as_read(view, &["Resources", logical_id])?.unwrap_or_default();
        with_uploads_unknown(Definitions { deployed: Value::Null, given }).given
    } else {
        definitions_of(view, "Resources", logical_id)?.deployed
    };
    if definition == Value::Null {
        return Ok(None);
    }
    let mut properties = definition.get("Properties").cloned().unwrap_or_else(|| Value::record([]));
    if secrecy::withholds(view) {
        properties = written::without_credentials(&properties);
    }
    let mut side = if is_new { after(view, &properties)? } else { before(view, &properties)? };
    if is_nested_stack(change.real_type()) {
        written::hide_passed(view, logical_id, is_new, [([Key::Name("Properties".into())].as_slice(), &mut side)])?;
    }
    Ok(Some(side))
}

/// Whether a resource of this type holds data. A nested stack holds data if any of its resources does, or in doubt.
pub fn holds_data(view: &mut View<'_>, logical_id: &Text, resource_type: &str) -> Step<bool> {
    if !is_nested_stack(resource_type) {
        return Ok(UpdateRules::of(resource_type).is_stateful());
    }
    Ok(!view.stack().opens_children || catch_failure(nested_stack_holds_data(view, logical_id))?.unwrap_or(true))
}

fn nested_stack_holds_data(view: &mut View<'_>, logical_id: &Text) -> Resolved<bool> {
    let is_local = local_child(view, logical_id)?.is_some();
    let child = nested::child(view, logical_id)?;
    let child = &mut view.of(child, ViewKind::Given);

    let mut types = Vec::new();
    if is_local {
        let resources = child.stack().template.document.at(&["Resources"]).unwrap_or_default();
        for (logical_id, resource) in resources.entries() {
            // A loop or a macro may give any type.
            let Some(declared) = resource.get("Type").and_then(Value::as_text) else { return Ok(true) };
            types.push((logical_id.clone(), declared.clone()));
        }
    }
    match deployment::deployed_name(child)? {
        Some(stack) => {
            let Ok(logical_ids) = child.logical_ids(stack.clone())? else { return Ok(true) };
            for logical_id in logical_ids {
                let Ok(Some(listed)) = child.listed(&stack, &logical_id)? else { return Ok(true) };
                types.push((logical_id, listed.resource_type));
            }
        }
        None if !is_local => return Ok(true),
        None => {}
    }
    types.sort_unstable();
    types.dedup();
    Ok(together(types.iter().map(|(logical_id, name)| holds_data(child, logical_id, name)))?.contains(&true))
}
