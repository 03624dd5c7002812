//! Outside an app, the caller's own stacks are one family: a top-level stack, and all that are nested in it.

use super::{is_named_after, search_nested, uncut_start};
use crate::{
    limits,
    report::{Reason, Resolved},
    resource_types::{is_module, is_nested_stack},
    stack::world::{StackId, View, ViewKind, deployment, nested},
};

/// Whether the stack has a parent or may have nested stacks. It costs no call of its own.
pub fn may_have_family(view: &mut View<'_>) -> Resolved<bool> {
    let stack = view.stack();
    let resources = stack.template.document.at(&["Resources"]).unwrap_or_default();
    if !stack.is_root || resources.any_text(&|text| is_nested_stack(text) || is_module(text)) {
        return Ok(true);
    }
    Ok(nested::parent_arn(view)?.is_some())
}

/// The stack of this name in the view's family. A name that starts unlike the family's names costs no call.
pub(super) fn find_relative(view: &mut View<'_>, wanted: &str) -> Resolved<Option<StackId>> {
    let mut outermost = view.id;
    while let Some(parent) = &view.engine.stack(outermost).parent {
        outermost = parent.stack;
    }
    let view = &mut view.of(outermost, ViewKind::Deployed);
    let own_name = deployment::real_name(view)?.unwrap_or_default();
    if own_name == wanted {
        return Ok(Some(outermost));
    }
    // All the names in a family start as that of its top-level stack does.
    if uncut_start(&own_name).split('-').next() != uncut_start(wanted).split('-').next() || !may_have_family(view)? {
        return Ok(None);
    }

    let top = top_level_stack(view)?;
    let top = &mut view.of(top, ViewKind::Deployed);
    let top_name = deployment::real_name(top)?.unwrap_or_default();
    match deployment::asked_name(top)? {
        _ if top_name == wanted => Ok(Some(top.id)),
        Some(asked) if is_named_after(wanted, &top_name) => search_nested(top, &asked, None, wanted),
        _ => Ok(None),
    }
}

fn top_level_stack(view: &mut View<'_>) -> Resolved<StackId> {
    let mut stack = view.id;
    for _ in 0..=limits::STACK_DEPTH {
        match nested::parent(&mut view.of(stack, ViewKind::Deployed))? {
            Some(parent) => stack = parent.stack,
            None => return Ok(stack),
        }
    }
    Err(Reason::Limit("The depth of nested stacks").into())
}
