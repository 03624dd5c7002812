//! Nested stacks: finding a child or a parent, and the outputs that a parent reads back.

use std::sync::Arc;

use smol_str::format_smolstr;

use super::{
    Fallback, GivenTemplate, Resource, Stack, StackId, StackName, View, ViewKind, cross_stack, definitions::definition,
    deployment, engine::Identity, inputs::Parent, node::Node, resources, secrecy,
};
use crate::{
    facts::{Fact, Facts, NoAnswer, Query},
    graph::SourceId,
    lang::{self, Language, Marked},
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
pub(super) fn witness(view: &mut View<'_>, source: SourceId, name: &Text, label: &str) -> StackId {
    let stack = Stack {
        source,
        label: label.into(),
        name: StackName::Asked(name.clone()),
        is_online: true,
        ..Stack::default()
    };
    view.engine.find_or_add(Identity::Witness(view.settings().first_alike(source), name.clone()), |_| stack)
}

/// A stack with no name, which keeps what is the same for all the stacks that are read as this one is.
pub(super) fn keeper_of_account(view: &mut View<'_>) -> StackId {
    let source = view.stack().source;
    let stack = Stack { source, is_online: true, ..Stack::default() };
    view.engine.find_or_add(Identity::Account(view.settings().first_alike(source)), |_| stack)
}

/// The stack that this one is nested in.
pub(super) fn parent(view: &mut View<'_>) -> Resolved<Option<Parent>> {
    match view.stack().parent.clone() {
        Some(parent) => Ok(Some(parent)),
        None => view.as_kind(ViewKind::Deployed).ask(Node::DeployedParent),
    }
}

/// The ARN of the parent of a stack that was named by itself.
pub(super) fn parent_arn(view: &mut View<'_>) -> Resolved<Option<Text>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    match view.parent_id(stack)? {
        Err(NoAnswer::Empty) => Ok(None),
        parent_id => Ok(parent_id.map_err(Reason::lookup("DescribeStacks"))?),
    }
}

pub(super) fn find_deployed_parent(view: &mut View<'_>) -> Resolved<Option<Parent>> {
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
pub(super) fn deployed_children(view: &mut View<'_>, stack: &Text) -> Resolved<Vec<(Text, Text)>> {
    let lookup_failed = Reason::lookup("ListStackResources");
    let mut children = Vec::new();
    for logical_id in view.logical_ids_of_type(stack.clone(), NESTED_STACK)?.map_err(&lookup_failed)? {
        if let Some(arn) = view.physical_id(stack.clone(), &logical_id)?.map_err(&lookup_failed)? {
            children.push((logical_id, arn));
        }
    }
    Ok(children)
}

/// The attribute `Outputs.{name}` of a nested stack.
pub(super) fn output(view: &mut View<'_>, resource: &Resource, name: &str) -> Resolved<Marked> {
    if resource.stack.is_empty() {
        return Err(deployment::no_stack(view, &resource.logical_id).into());
    }
    let arn = resources::physical_id(view, resource)?;
    if view.leniencies().hosted_nested_templates
        && !view.is_deployed_view()
        && let Some(hosted) = hosted_child(view, &resource.logical_id, &arn)?
    {
        return view.of(hosted, ViewKind::Given).ask(Node::Output(name.into()));
    }
    let attribute = format_smolstr!("Outputs.{name}");
    let sensitivity = secrecy::of_attribute(view, &resource.logical_id, &resource.resource_type, &attribute)?;
    let full_name = format_smolstr!("{}.{attribute}", resource.logical_id);
    let guarded = secrecy::guarded(view, &full_name, sensitivity, |view| {
        cross_stack::deployed_output(view, Query::outputs(arn.clone()), &arn, name)
    });
    // If the nested stack cannot be described, that is the cause, and there is no value to withhold.
    if let Err(why @ NoAnswer::Refused(_)) = view.status(Query::outputs(arn))? {
        return Err(Reason::Lookup { api: "DescribeStacks", why }.into());
    }
    guarded
}

/// The nested stack with the template that the host program holds for it, if it has one.
fn hosted_child(view: &mut View<'_>, logical_id: &Text, arn: &str) -> Resolved<Option<StackId>> {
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

/// An output of this stack, evaluated from the view's template.
pub(super) fn evaluate_output(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    let stack = deployment::real_name(view)?.unwrap_or_else(|| view.stack().label.clone());
    let missing = || Reason::NoOutput { stack: stack.clone(), name: name.clone() };
    let expression = definition(view, &["Outputs", name, "Value"])?.ok_or_else(missing)?;
    if let Some(Value::String(condition)) = definition(view, &["Outputs", name, "Condition"])?
        && !Language::new(view).condition(&condition)?
    {
        return Err(missing().into());
    }
    let Marked { value, marks } = view.value_of(&expression)?.ok_or_else(missing)?;
    // An output is always text.
    let value = lang::text("Fn::GetAtt", &value).map_or(value, Value::from);
    Ok(Marked { value, marks: marks.in_new_text() })
}
