//! What a deployment does to the resources that SAM, a module or a hosted rotation generates. No template declares
//! them, so each follows the resource that it was generated for.

use super::{
    baseline,
    change::{Presence, ResourceChange, change},
    updates::is_updated,
};
use crate::{
    facts::Facts,
    lang::{Language, Marked},
    report::{Reason, Resolved, catch_failure},
    resource_types::{self, SERVERLESS_PREFIX, is_listed_under_other_ids, is_module},
    stack::world::{Node, View, ViewKind, definitions, deployment},
    step::Step,
    template::{Text, Value, syntax},
};

/// How the logical ids start that SAM generates for a whole template, and for no one resource.
const SHARED: [&str; 4] = ["ApiGatewayDomainName", "CodeDeployServiceRole", "RecordSetGroup", "Serverless"];

fn generates_resources(resource_type: &str) -> bool {
    resource_type.starts_with(SERVERLESS_PREFIX)
        || is_module(resource_type)
        || resource_type == "AWS::SecretsManager::RotationSchedule"
}

/// The type of each resource in the submitted template. `None` unless the baseline is the submitted template.
fn original_types(view: &mut View<'_>) -> Resolved<Option<Value>> {
    if !baseline::is_original(view)? {
        return Ok(None);
    }
    view.ask(Node::OriginalTypes).map(|types: Marked| Some(types.value))
}

pub fn find_original_types(view: &mut View<'_>) -> Resolved<Marked> {
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    let types_in = |resources: &Value| {
        let type_of = |resource: &Value| resource.get("Type").and_then(Value::as_text).cloned().unwrap_or_default();
        Value::object(resources.entries().iter().map(|(id, resource)| (id.clone(), type_of(resource).into())).collect())
    };
    let types = baseline::condensed(view, stack, &["$types"], &["Resources"], types_in)?;
    Ok(Marked::plain(types.map_err(Reason::lookup("GetTemplate"))?))
}

/// The logical ids in the submitted template, if that is the baseline. The stack may list some under other ids.
pub fn submitted_ids(view: &mut View<'_>) -> Step<Vec<Text>> {
    let types = catch_failure(original_types(view))?.ok().flatten().unwrap_or_default();
    Ok(types.entries().iter().map(|(id, _)| id).filter(|id| !syntax::adds_siblings(id)).cloned().collect())
}

/// Whether the baseline is the submitted template, and has this entry.
pub(super) fn was_submitted(view: &mut View<'_>, section: &str, key: &str) -> Resolved<bool> {
    match original_types(view)? {
        Some(types) => Ok(section != "Resources" || types.get(key).is_some()),
        None => Ok(false),
    }
}

/// The type that a deployed resource has in the submitted template. `is_listed` is whether the stack has its id.
pub(super) fn submitted_type(view: &mut View<'_>, logical_id: &Text, is_listed: bool) -> Resolved<Option<Text>> {
    let written = original_types(view)?.and_then(|types| types.get(logical_id)?.as_text().cloned());
    let Some(written) = written.filter(|written| !written.is_empty()) else { return Ok(None) };
    if is_listed {
        return Ok(Some(written));
    }
    let may_be_renamed = is_listed_under_other_ids(&written) || view.stack().template.unknown_macro().is_some();
    Ok((may_be_renamed && was_deployed_under_other_ids(view, logical_id)?).then_some(written))
}

fn was_deployed_under_other_ids(view: &mut View<'_>, logical_id: &Text) -> Resolved<bool> {
    let Some(Value::String(condition)) = baseline::deployed_definition(view, &["Resources", logical_id, "Condition"])?
    else {
        return Ok(true);
    };
    if let Ok(truth) = catch_failure(Language::new(&mut view.as_kind(ViewKind::Before)).condition(&condition))? {
        return Ok(truth);
    }
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    let listed = view.logical_ids(stack)?.map_err(Reason::lookup("ListStackResources"))?;
    Ok(listed.iter().any(|id| id.starts_with(logical_id.as_str())))
}

/// What becomes of a listed resource that the given template lacks, if a macro generated it.
pub(super) fn presence(view: &mut View<'_>, logical_id: &Text) -> Resolved<Option<Presence>> {
    let Some(types) = original_types(view)? else { return Ok(None) };
    // A loop that is not expanded may have declared it.
    if types.get(logical_id).is_some() || types.entries().iter().any(|(key, _)| syntax::is_loop(key)) {
        return Ok(None);
    }
    let is_shared = SHARED.iter().any(|start| logical_id.starts_with(start));
    let mut cuts = (1..logical_id.len()).rev().filter_map(|length| logical_id.split_at_checked(length));
    let owner =
        cuts.find(|(owner, _)| types.get(owner).and_then(Value::as_text).is_some_and(|name| generates_resources(name)));
    let Some((owner, member)) = owner.filter(|_| !is_shared) else { return Ok(Some(Presence::Stays)) };
    let owner = change(view, &owner.into())?;
    Ok(Some(match owner.presence {
        Presence::Removed => Presence::Removed,
        Presence::Stays if keeps(&owner, member) => Presence::Stays,
        _ => Presence::MayBeRemoved,
    }))
}

/// Whether what is generated for `owner` under the name `member` stays as it is.
fn keeps(owner: &ResourceChange, member: &str) -> bool {
    let is_sam = owner.declared_type.as_ref().is_some_and(|name| name.starts_with(SERVERLESS_PREFIX));
    match resource_types::deciding_properties(member).filter(|_| is_sam) {
        Some(properties) => owner.keeps_resource() && !owner.touches(properties),
        None => owner.keeps_resource() && owner.changes.is_empty(),
    }
}

/// Whether a name such as `Worker.Alias` or `Store.Files.Arn` keeps its value. It is `None` for any other name.
pub(super) fn keeps_member(view: &mut View<'_>, dotted: &str) -> Resolved<Option<bool>> {
    let mut parts = dotted.split('.');
    let (Some(owner), Some(member), true) = (parts.next(), parts.next(), baseline::needs_original(view)) else {
        return Ok(None);
    };
    let declared = definitions::declared_type(view, owner)?;
    let is_member = match &declared {
        Some(declared) => match declared.strip_prefix(SERVERLESS_PREFIX) {
            Some(kind) => resource_types::referenced_type(kind, member).is_some(),
            None => is_module(declared),
        },
        None => owner.starts_with("Serverless") && resource_types::is_referenceable_name(member),
    };
    if !is_member {
        return Ok(None);
    }
    if !baseline::is_original(view)? {
        return Ok(Some(false));
    }
    // An implicit API gets a new deployment from the events of any function.
    let follows_owner = declared.is_some() || resource_types::deciding_properties(member).is_some();
    Ok(Some(if follows_owner { keeps(&*change(view, &owner.into())?, member) } else { !is_updated(view)? }))
}
