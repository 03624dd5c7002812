//! Nested stacks: finding a child or a parent.

use std::sync::Arc;

use smol_str::format_smolstr;

use super::{
    Fallback, GivenTemplate, Node, Parent, Stack, StackId, StackName, View, ViewKind, deployment, engine::Identity,
};
use crate::{
    facts::{Fact, Facts, NoAnswer, Query},
    graph::SourceId,
    limits, place,
    report::{Reason, Resolved},
    resource_types::NESTED_STACK,
    template::{Text, Value},
};

/// The nested stack with this logical id, whether it is deployed or not.
pub fn child(view: &mut View<'_>, logical_id: &Text) -> Result<StackId, Reason> {
    check_depth(view)?;
    // The session ends the call for this, but only between two attempts, and one attempt can reach many stacks.
    if view.engine.stack_count() > limits::STACKS {
        return Err(Reason::Limit("The number of stacks"));
    }
    let parent = Parent { stack: view.id, logical_id: logical_id.clone() };
    Ok(view.engine.find_or_add(Identity::Nested(view.id, logical_id.clone()), |engine| {
        child_of(engine.stack(parent.stack), parent)
    }))
}

fn check_depth(view: &View<'_>) -> Result<(), Reason> {
    if view.stack().depth < limits::STACK_DEPTH { Ok(()) } else { Err(Reason::Limit("The depth of nested stacks")) }
}

fn child_of(stack: &Stack, parent: Parent) -> Stack {
    let local = stack.local.as_ref().and_then(|local| local.nested(&parent.logical_id)).cloned();
    let prefix = format!("{}/", parent.logical_id);
    let for_child = |given: &Value| {
        let entries =
            given.entries().iter().filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?.into(), value.clone())));
        Value::object(entries.collect())
    };
    Stack {
        label: format_smolstr!("{}/{}", stack.label, parent.logical_id),
        may_differ_from_deployed: stack.may_differ_from_deployed,
        opens_children: stack.opens_children,
        settings: None,
        source: stack.source,
        name: StackName::InParent,
        place: stack.place.clone(),
        is_online: stack.is_online,
        may_be_missing: local.is_some(),
        is_root: false,
        parent: Some(parent),
        depth: stack.depth + 1,
        template: GivenTemplate::of_local(local.as_deref()),
        local,
        parameters: stack.parameters.inherited(),
        fallback: Fallback::Parent,
        attributes: for_child(&stack.attributes),
        physical_ids: for_child(&stack.physical_ids),
    }
}

/// A deployed stack that is looked at only to judge what is secret, or to follow an origin.
pub fn witness(view: &mut View<'_>, source: SourceId, name: &Text, label: &str) -> StackId {
    let stack = Stack {
        source,
        label: label.into(),
        name: StackName::Asked(name.clone()),
        is_online: true,
        ..Stack::default()
    };
    view.engine.find_or_add(Identity::Witness(view.settings().first_alike(source), name.clone()), |_| stack)
}

/// A stack with no name, whose nodes are shared by all the stacks that have this stack's account, region and roles.
pub fn keeper_of_account(view: &mut View<'_>) -> StackId {
    let source = view.stack().source;
    let stack = Stack { source, is_online: true, ..Stack::default() };
    view.engine.find_or_add(Identity::Account(view.settings().first_alike(source)), |_| stack)
}

/// The view's parent stack.
pub fn parent(view: &mut View<'_>) -> Resolved<Option<Parent>> {
    match view.stack().parent.clone() {
        Some(parent) => Ok(Some(parent)),
        None => view.as_kind(ViewKind::Deployed).ask_cloned(Node::DeployedParent),
    }
}

/// The ARN of the parent of a stack that was named by itself.
pub fn parent_arn(view: &mut View<'_>) -> Resolved<Option<Text>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    match view.parent_id(stack)? {
        Err(NoAnswer::Empty) => Ok(None),
        parent_id => Ok(parent_id.map_err(Reason::lookup("DescribeStacks"))?),
    }
}

pub fn find_deployed_parent(view: &mut View<'_>) -> Resolved<Option<Parent>> {
    let Some(parent_arn) = parent_arn(view)? else { return Ok(None) };
    let own_name = deployment::real_name(view)?.unwrap_or_default();
    let parent = witness(view, view.stack().source, &parent_arn, place::stack_name(&parent_arn));
    for (logical_id, arn) in deployed_children(&mut view.of(parent, ViewKind::Deployed), &parent_arn)? {
        if place::stack_name(&arn) == own_name {
            return Ok(Some(Parent { stack: parent, logical_id }));
        }
    }
    Err(Reason::Unreadable("Its parent stack does not list it").into())
}

/// The logical id and the ARN of each nested stack in a stack's listing.
pub fn deployed_children(view: &mut View<'_>, stack: &Text) -> Resolved<Vec<(Text, Text)>> {
    let lookup_failed = Reason::lookup("ListStackResources");
    let mut children = Vec::new();
    for logical_id in view.logical_ids_of_type(stack.clone(), NESTED_STACK)?.map_err(&lookup_failed)? {
        if let Some(arn) = view.physical_id(stack.clone(), &logical_id)?.map_err(&lookup_failed)? {
            children.push((logical_id, arn));
        }
    }
    Ok(children)
}

pub fn has_hosted_templates(view: &View<'_>) -> bool {
    view.leniencies().hosted_nested_templates
}

/// The nested stack with the template that the host program holds for it, if it has one.
pub fn hosted_child(view: &mut View<'_>, logical_id: &Text, arn: &str) -> Resolved<Option<StackId>> {
    if !has_hosted_templates(view) || view.is_deployed_view() {
        return Ok(None);
    }
    let name = Text::from(place::stack_name(arn));
    let query = Query::LocalTemplate { logical_id: logical_id.clone(), stack: name.clone() };
    let (_, Fact::Template(document)) = view.engine.graph.fact(view.stack().source, query)? else { return Ok(None) };
    let template = GivenTemplate::new(Arc::clone(document), true);
    check_depth(view)?;
    let parent = Parent { stack: view.id, logical_id: logical_id.clone() };
    let hosted = view.engine.find_or_add(Identity::Hosted(view.id, logical_id.clone()), |engine| Stack {
        name: StackName::Asked(name),
        template,
        ..child_of(engine.stack(parent.stack), parent)
    });
    Ok(Some(hosted))
}

/// The nested stack, if the caller has its template.
pub fn local_child(view: &mut View<'_>, logical_id: &Text) -> Result<Option<StackId>, Reason> {
    let is_local = view.stack().local.as_ref().is_some_and(|local| local.nested(logical_id).is_some());
    if is_local { child(view, logical_id).map(Some) } else { Ok(None) }
}
