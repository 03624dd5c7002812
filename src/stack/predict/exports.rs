//! The exports that the stacks of a deployment will have, and whether a deployed export belongs to one of them.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    change::{Presence, is_retained, presence},
    steadiness::open_value,
};
use crate::{
    facts::{Facts, Query},
    lang::{self, Language, Mention},
    place::{self, Place},
    prepare::nested_stack_ids,
    report::{Resolved, catch_failure},
    stack::{
        resolve::resources,
        world::{
            AppNode, Node, Reach, StackId, StackName, View, ViewKind, app, definitions, deployment, nested::local_child,
        },
    },
    step::{Step, together},
    template::{Text, Value},
};

#[derive(Default)]
pub struct PredictedExports {
    by_name: HashMap<Text, Vec<Exported>>,
    /// Whether there is an export whose name cannot be told.
    pub(super) has_unknown_name: bool,
}

pub(super) struct Exported {
    pub(super) stack: StackId,
    pub(super) output: Text,
    place: Option<Arc<Place>>,
}

impl PredictedExports {
    pub(super) fn find(&self, name: &str, place: Option<&Place>) -> Option<&Exported> {
        self.by_name.get(name)?.iter().find(|exported| exported.place.as_deref() == place)
    }
}

pub(super) fn predicted_exports(view: &mut View<'_>, reach: Reach) -> Resolved<Arc<PredictedExports>> {
    view.ask_app(AppNode::PredictedExports(reach))
}

/// The output of this stack that will be exported under this name.
pub fn output_exported_as(view: &mut View<'_>, name: &str) -> Resolved<Option<Text>> {
    let exports: Arc<PredictedExports> = view.as_kind(ViewKind::Predicted).ask(Node::OwnExports)?;
    Ok(exports.by_name.get(name).and_then(|namesakes| namesakes.first()).map(|exported| exported.output.clone()))
}

pub fn find_own_exports(view: &mut View<'_>) -> Step<PredictedExports> {
    let mut exports = PredictedExports::default();
    add_outputs(view, Reach::All, &mut exports)?;
    Ok(exports)
}

pub fn find_predicted_exports(view: &mut View<'_>, reach: Reach) -> Step<PredictedExports> {
    let mut exports = PredictedExports::default();
    together(
        view.roots().into_iter().map(|root| add_stack(&mut view.of(root, ViewKind::Predicted), reach, &mut exports)),
    )?;
    Ok(exports)
}

fn add_stack(view: &mut View<'_>, reach: Reach, exports: &mut PredictedExports) -> Step<()> {
    add_outputs(view, reach, exports)?;
    if reach == Reach::All { add_nested_stacks(view, exports) } else { Ok(()) }
}

fn add_outputs(view: &mut View<'_>, reach: Reach, exports: &mut PredictedExports) -> Step<()> {
    let place = catch_failure(deployment::place_for_names(view))?.ok().flatten();
    let outputs = catch_failure(definitions::as_read(view, &["Outputs"]))?.ok().flatten().unwrap_or_default();
    together(outputs.entries().iter().map(|(output, entry)| {
        let Some(name) = entry.at(&["Export", "Name"]) else { return Ok(()) };
        if (reach == Reach::PlainNames && !is_plain_name(view, name)) || is_dropped(view, entry)? {
            return Ok(());
        }
        match open_value(view, name)? {
            Some(Value::String(name)) => {
                let exported = Exported { stack: view.id, output: output.clone(), place: place.clone() };
                exports.by_name.entry(name).or_default().push(exported);
            }
            _ => exports.has_unknown_name = true,
        }
        Ok(())
    }))?;
    Ok(())
}

fn add_nested_stacks(view: &mut View<'_>, exports: &mut PredictedExports) -> Step<()> {
    let Some(local) = view.stack().local.clone() else { return Ok(()) };
    let Ok(template) = local.read() else { return Ok(()) };
    together(nested_stack_ids(&template.root).iter().map(|logical_id| {
        if catch_failure(resources::check_not_dropped(view, logical_id))?.is_err() {
            return Ok(());
        }
        match local_child(view, logical_id) {
            Ok(Some(child)) => add_stack(&mut view.of(child, ViewKind::Predicted), Reach::All, exports),
            _ => {
                exports.has_unknown_name = true;
                Ok(())
            }
        }
    }))?;
    Ok(())
}

/// Whether a name in a top-level stack is made only from text, parameters and maps.
pub(super) fn is_plain_name(view: &View<'_>, name: &Value) -> bool {
    lang::mentions(name).iter().all(|mention| match mention {
        Mention::Reference(name) => view.stack().template.document.at(&["Resources", name]).is_none(),
        Mention::Map(_) => true,
        _ => false,
    })
}

fn is_dropped(view: &mut View<'_>, output: &Value) -> Step<bool> {
    match output.get("Condition") {
        Some(condition) => Ok(Language::new(view).dropping_condition(condition)?.is_some()),
        None => Ok(false),
    }
}

/// What the deployment does to a stack that another one reads from.
#[derive(Clone, Copy)]
pub enum StackFate {
    /// It stays as it is, as far as can be told.
    Untouched,
    /// It gets a template that is at hand.
    Redeployed(StackId),
    Deleted,
}

/// The fate of the stack that has this export now. `None` if no stack has the export, or AWS does not say which.
pub(super) fn fate_of_owner(view: &mut View<'_>, export: &Text, place: Option<&Place>) -> Resolved<Option<StackFate>> {
    if !view.stack().is_online {
        return Ok(None);
    }
    match view.stack_id(Query::Export(export.clone()))? {
        Ok(Some(arn)) => fate_of_stack(view, &arn, place).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn fate_of_stack(view: &mut View<'_>, name_or_arn: &str, place: Option<&Place>) -> Resolved<StackFate> {
    let stack = Box::new((place::stack_name(name_or_arn).into(), place.cloned()));
    view.ask_app(AppNode::StackFate(stack)).map(Arc::unwrap_or_clone)
}

pub fn find_stack_fate(view: &mut View<'_>, name_or_arn: &str, place: Option<&Place>) -> Resolved<StackFate> {
    if let Some(stack) = selected_stack(view, name_or_arn, place)? {
        return Ok(StackFate::Redeployed(stack));
    }
    for root in view.roots() {
        let root = &mut view.of(root, ViewKind::Predicted);
        if let Some(stack) = nested_stack_named(root, place::stack_name(name_or_arn), place)? {
            return fate_of_nested(&mut view.of(stack, ViewKind::Predicted));
        }
    }
    Ok(StackFate::Untouched)
}

/// The selected stack that has this name in this place.
fn selected_stack(view: &mut View<'_>, name_or_arn: &str, place: Option<&Place>) -> Resolved<Option<StackId>> {
    let wanted = place::stack_name(name_or_arn);
    for stack in view.roots() {
        if matches!(&view.stack_of(stack).name, StackName::Asked(name) | StackName::Planned(name) if name == wanted)
            && deployment::place_for_names(&mut view.of(stack, ViewKind::Predicted))?.as_deref() == place
        {
            return Ok(Some(stack));
        }
    }
    Ok(None)
}

/// The stack that is deployed under this name, at any depth within the view's. Another name costs no call.
fn nested_stack_named(view: &mut View<'_>, wanted: &str, place: Option<&Place>) -> Resolved<Option<StackId>> {
    let Some(own_name) = deployment::asked_name(view)? else { return Ok(None) };
    if !app::is_named_after(wanted, &own_name)
        || deployment::deployed_name(view)?.is_none()
        || deployment::place_for_names(view)?.as_deref() != place
    {
        return Ok(None);
    }
    app::search_nested(view, &own_name, None, wanted)
}

/// Follows the way down to a nested stack, for as long as there are local templates.
fn fate_of_nested(view: &mut View<'_>) -> Resolved<StackFate> {
    let mut lineage = Vec::new();
    let mut stack = view.id;
    while let Some(parent) = view.stack_of(stack).parent.clone() {
        let child = std::mem::replace(&mut stack, parent.stack);
        lineage.push((parent, child));
    }
    for (parent, child) in lineage.into_iter().rev() {
        let parent_view = &mut view.of(parent.stack, ViewKind::Predicted);
        if presence(parent_view, "Resources", &parent.logical_id, true)? == Presence::Removed {
            let is_kept = is_retained(parent_view, &parent.logical_id)?;
            return Ok(if is_kept { StackFate::Untouched } else { StackFate::Deleted });
        }
        if view.stack_of(child).local.is_none() {
            return Ok(StackFate::Untouched);
        }
    }
    Ok(StackFate::Redeployed(view.id))
}
