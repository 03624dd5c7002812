//! The SSM parameters that the stacks of a deployment write. Another stack that reads one gets the old value or the
//! new, depending on which stack is deployed first.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{
    change::{Presence, change, is_retained, presence_of_resource},
    children::{child_with_template, local_children},
    exports::is_plain_name,
    steadiness::open_value,
};
use crate::{
    facts::Facts,
    graph::SourceId,
    lang::{self, Marked, Mention},
    report::{Reason, Resolved, Unanswered, catch_failure},
    resource_types::{Property, Replaces},
    stack::{
        resolve::properties,
        world::{AppNode, Assumed, Node, SsmAssumptions, SsmWrite, StackId, View, ViewKind, deployment, nested},
    },
    step::{Step, together},
    template::{Text, Value},
};

const SSM_PARAMETER: &str = "AWS::SSM::Parameter";

#[derive(Default)]
pub struct SsmWriters {
    by_name: HashMap<Text, IndexSet<SsmWrite>>,
    /// The stacks that may create a parameter whose name cannot be told without a prediction.
    unnamed: Vec<StackId>,
}

/// What a deployment does to an SSM parameter.
#[derive(Clone)]
pub enum SsmEffect {
    LeavesIt,
    Writes(Marked),
    Deletes,
    /// It may get another value. There is a call to blame for that, or else only the deployment can tell.
    Unknown(Option<Unanswered>),
}

/// SSM takes `name`, `/name` and its ARN for the same parameter.
fn key_of(ssm_name: &str) -> Text {
    let name = ssm_name.strip_prefix("arn:").and_then(|arn| arn.split_once(":parameter/"));
    name.map_or(ssm_name, |(_, name)| name).trim_start_matches('/').into()
}

/// What has become of this SSM parameter by the time that the view's stack reads its parameters.
pub(super) fn before_deployment(view: &mut View<'_>, ssm_name: &str, is_missing: bool) -> Resolved<SsmEffect> {
    if view.settings().app.is_empty() {
        return Ok(SsmEffect::LeavesIt);
    }
    let writers = writers(view)?;
    // A stack reads its parameters before it changes anything in itself.
    let mut writes = writes_of(view, &writers, ssm_name)?;
    writes.retain(|write| !is_within(view, write.stack));
    let mut effects = together(writes.iter().map(|write| effect_on_reader(view, write)))?;
    effects.retain(|effect| !matches!(effect, SsmEffect::LeavesIt));
    Ok(match effects.as_slice() {
        [] if is_missing && writers.unnamed.iter().any(|stack| !is_within(view, *stack)) => SsmEffect::Unknown(None),
        [] => SsmEffect::LeavesIt,
        [only] => only.clone(),
        _ => SsmEffect::Unknown(None),
    })
}

/// Whether any selected stack, the view's included, may give this SSM parameter another value.
pub(super) fn may_be_written(view: &mut View<'_>, ssm_name: &str) -> Step<bool> {
    let writes = writers(view).and_then(|writers| writes_of(view, &writers, ssm_name));
    let Ok(writes) = catch_failure(writes)? else { return Ok(true) };
    let effects = together(writes.iter().map(|write| effect_on_reader(view, write)))?;
    Ok(effects.iter().any(|effect| !matches!(effect, SsmEffect::LeavesIt)))
}

fn writers(view: &mut View<'_>) -> Resolved<Arc<SsmWriters>> {
    view.ask_app(AppNode::SsmWriters)
}

/// The writes of this name in the view's account and region.
fn writes_of(view: &mut View<'_>, writers: &SsmWriters, ssm_name: &str) -> Resolved<Vec<SsmWrite>> {
    let mut writes = Vec::new();
    for write in writers.by_name.get(&key_of(ssm_name)).into_iter().flatten() {
        if deployment::place_for_names(view)?
            == deployment::place_for_names(&mut view.of(write.stack, ViewKind::Given))?
        {
            writes.push(write.clone());
        }
    }
    Ok(writes)
}

/// Whether `stack` is the view's, or is nested in it.
fn is_within(view: &View<'_>, stack: StackId) -> bool {
    let parent_of = |stack: &StackId| view.stack_of(*stack).parent.as_ref().map(|parent| parent.stack);
    std::iter::successors(Some(stack), parent_of).any(|stack| stack == view.id)
}

/// Whether the view's top-level stack depends, at any distance, on the one that has this source.
fn is_deployed_after(view: &View<'_>, writer: SourceId) -> bool {
    let mut seen = HashSet::default();
    let mut to_visit = vec![view.stack().source];
    while let Some(member) = to_visit.pop().and_then(|source| view.settings().app.get(source.0)) {
        if member.dependencies.contains(&writer) {
            return true;
        }
        to_visit.extend(member.dependencies.iter().filter(|source| seen.insert(**source)));
    }
    false
}

fn effect_on_reader(view: &mut View<'_>, write: &SsmWrite) -> Step<SsmEffect> {
    let as_effect = |found: Result<SsmEffect, Reason>| {
        found.unwrap_or_else(|reason| SsmEffect::Unknown(Unanswered::behind(&reason)))
    };
    if is_deployed_after(view, view.stack_of(write.stack).source) {
        return Ok(as_effect(own_effect(view, write)?));
    }
    view.unordered_writes().insert(write.clone());
    Ok(match view.settings().ssm_assumptions.0.get(&lasting_key(view, write)) {
        Some(Assumed::LeavesIt) => SsmEffect::LeavesIt,
        Some(Assumed::ChangesIt) => SsmEffect::Unknown(None),
        None => match as_effect(own_effect(view, write)?) {
            SsmEffect::Writes(_) | SsmEffect::Deletes => SsmEffect::Unknown(None),
            effect => effect,
        },
    })
}

fn own_effect(view: &mut View<'_>, write: &SsmWrite) -> Step<Result<SsmEffect, Reason>> {
    let node = Node::SsmEffect(write.logical_id.clone(), write.name.clone());
    catch_failure(view.of(write.stack, ViewKind::Predicted).ask(node).map(Arc::unwrap_or_clone))
}

/// Names a write in a way that holds from one run of a call to the next.
fn lasting_key(view: &View<'_>, write: &SsmWrite) -> [Text; 3] {
    [view.stack_of(write.stack).label.clone(), write.logical_id.clone(), write.name.clone()]
}

/// The assumptions for another run of the call, unless the results of this finished run stand.
pub fn revised_assumptions(view: &mut View<'_>) -> Step<Option<SsmAssumptions>> {
    let mut assumptions = view.settings().ssm_assumptions.clone();
    let mut circular = Vec::new();
    let mut broken = Vec::new();
    // Working out one write may ask about further ones.
    let mut index = 0;
    while let Some(write) = view.unordered_writes().get_index(index).cloned() {
        index += 1;
        let key = lasting_key(view, &write);
        match (assumptions.0.get(&key), own_effect(view, &write)?) {
            (None, Err(Reason::Circular(_))) => circular.push((key, Assumed::LeavesIt)),
            (Some(Assumed::LeavesIt), effect) if !matches!(effect, Ok(SsmEffect::LeavesIt)) => {
                broken.push((key, Assumed::ChangesIt));
            }
            _ => {}
        }
    }
    // A circle spoils the results around it, so those break no assumption.
    let revisions = if circular.is_empty() { broken } else { circular };
    if revisions.is_empty() {
        return Ok(None);
    }
    assumptions.0.extend(revisions);
    Ok(Some(assumptions))
}

pub fn find_ssm_effect(view: &mut View<'_>, logical_id: &Text, name: &Text) -> Resolved<Arc<SsmEffect>> {
    let effect = match effect_of_parents(view)? {
        Some(effect) => effect,
        None => effect_of_resource(view, logical_id, name)?,
    };
    Ok(Arc::new(effect))
}

/// What follows for every parameter of a nested stack that goes, or whose new template is not at hand.
fn effect_of_parents(view: &mut View<'_>) -> Resolved<Option<SsmEffect>> {
    let Some((mut parent, logical_id)) = view.in_parent() else { return Ok(None) };
    if let Some(effect) = effect_of_parents(&mut parent)? {
        return Ok(Some(effect));
    }
    Ok(match presence_of_resource(&mut parent, &logical_id)? {
        Presence::Never => Some(SsmEffect::LeavesIt),
        Presence::Removed if is_retained(&mut parent, &logical_id)? => Some(SsmEffect::LeavesIt),
        Presence::Stays | Presence::Added if child_with_template(&mut parent, &logical_id)?.is_some() => None,
        _ => Some(SsmEffect::Unknown(None)),
    })
}

fn effect_of_resource(view: &mut View<'_>, logical_id: &Text, name: &Text) -> Resolved<SsmEffect> {
    let change = change(view, logical_id)?;
    match change.presence {
        Presence::Never => return Ok(SsmEffect::LeavesIt),
        Presence::Removed if is_retained(view, logical_id)? => return Ok(SsmEffect::LeavesIt),
        Presence::Removed => return Ok(SsmEffect::Deletes),
        Presence::MayBeAdded | Presence::MayBeRemoved => return Ok(SsmEffect::Unknown(None)),
        Presence::Stays if change.replaces == Replaces::No && !change.touches(&["Value"]) => {
            return Ok(SsmEffect::LeavesIt);
        }
        Presence::Stays | Presence::Added => {}
    }
    let will_have_name = change.keeps_resource()
        || matches!(properties::property(view, logical_id, "Name")?, (Property::Text(new), _) if key_of(&new) == *name);
    Ok(match properties::property(view, logical_id, "Value")? {
        (Property::Text(text), marks) if will_have_name => {
            SsmEffect::Writes(Marked { value: text.into(), marks: marks.restrictions() })
        }
        _ => SsmEffect::Unknown(None),
    })
}

/// A deployed parameter has its name as its physical id. The name of a new one is evaluated as given, since a
/// prediction of that name could need the very parameter that is asked about.
pub fn find_ssm_writers(view: &mut View<'_>) -> Resolved<Arc<SsmWriters>> {
    let mut writers = SsmWriters::default();
    let roots = view.roots();
    together(roots.into_iter().map(|stack| writers.add_stack(&mut view.of(stack, ViewKind::Given))))?;
    Ok(Arc::new(writers))
}

impl SsmWriters {
    fn add(&mut self, stack: StackId, logical_id: &Text, ssm_name: &str) {
        let write = SsmWrite { stack, logical_id: logical_id.clone(), name: key_of(ssm_name) };
        self.by_name.entry(write.name.clone()).or_default().insert(write);
    }

    fn add_stack(&mut self, view: &mut View<'_>) -> Step<()> {
        let mut children: IndexSet<StackId> = local_children(view).into_iter().collect();
        let mut deployed_ids = Vec::new();
        if let Some(stack) = deployment::deployed_name(view)? {
            deployed_ids = view.logical_ids_of_type(stack.clone(), SSM_PARAMETER)?.unwrap_or_default();
            for logical_id in &deployed_ids {
                if let Ok(Some(name)) = view.physical_id(stack.clone(), logical_id)? {
                    self.add(view.id, logical_id, &name);
                }
            }
            if view.stack().opens_children {
                let deployed = catch_failure(nested::deployed_children(view, &stack))?.unwrap_or_default();
                children.extend(deployed.iter().filter_map(|(logical_id, _)| nested::child(view, logical_id).ok()));
            }
        }
        let own = self.add_local_template(view, &deployed_ids);
        together(children.into_iter().map(|child| self.add_stack(&mut view.of(child, ViewKind::Given))))?;
        own
    }

    fn add_local_template(&mut self, view: &mut View<'_>, deployed_ids: &[Text]) -> Step<()> {
        if view.stack().local.is_none() {
            return Ok(());
        }
        let resources = view.stack().template.document.at(&["Resources"]).unwrap_or_default();
        together(resources.entries().iter().map(|(logical_id, resource)| {
            let is_loop_of_writers = resource.as_list().is_some() && resource.any_text(&|text| text == SSM_PARAMETER);
            let is_writer = resource.get("Type").and_then(Value::as_text).is_some_and(|name| name == SSM_PARAMETER);
            let name = match resource.at(&["Properties", "Name"]).filter(|_| is_writer) {
                Some(name) if costs_no_read(view, name) => open_value(view, name)?,
                Some(_) => None,
                None if is_loop_of_writers => None,
                None => return Ok(()),
            };
            match name {
                Some(Value::String(name)) => self.add(view.id, logical_id, &name),
                _ if deployed_ids.contains(logical_id) => {}
                _ => self.unnamed.push(view.id),
            }
            Ok(())
        }))?;
        Ok(())
    }
}

/// True if the name can be evaluated with no Cloud Control read. In a nested stack, only pseudo parameters qualify.
fn costs_no_read(view: &View<'_>, name: &Value) -> bool {
    let is_pseudo = |mention: &Mention| matches!(mention, Mention::Reference(name) if name.starts_with("AWS::"));
    if view.stack().is_root { is_plain_name(view, name) } else { lang::mentions(name).iter().all(is_pseudo) }
}
