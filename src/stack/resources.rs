//! `Ref`, and the deployed resource behind a logical id.

use std::sync::Arc;

use super::{
    View, ViewKind,
    definitions::{self, declared_type, definition},
    deployment, generated, lost_text,
    node::Node,
    parameters::{self, Declaration},
    predicted, pseudo, secrecy,
};
use crate::{
    facts::{Facts, Query},
    lang::{Language, Marked},
    report::{OriginSource, Reason, Resolved, ResourceProblem, Stop, catch_failure},
    resource_types::{NESTED_STACK, deployed_type},
    template::Text,
};

/// In these, a resource may have a physical id, and yet it does not exist.
const NOT_THERE: [&str; 6] =
    ["CREATE_IN_PROGRESS", "CREATE_FAILED", "IMPORT_FAILED", "DELETE_IN_PROGRESS", "DELETE_COMPLETE", "DELETE_SKIPPED"];

/// A resource that the deployed stack has.
pub struct Resource {
    /// The name or ARN of its stack. It is empty if the caller gives the physical id, and there is no stack.
    pub stack: Text,
    pub logical_id: Text,
    pub resource_type: Text,
    /// An import does not check the template's properties against the resource.
    pub is_imported: bool,
}

pub(super) fn reference(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    if name.starts_with("AWS::") {
        return pseudo::pseudo_parameter(view, name);
    }
    if let Some(declaration) = Declaration::of(view, name)? {
        return parameters::parameter(view, &declaration);
    }
    if view.leniencies().undeclared_names
        && let Some(given) = parameters::given_undeclared(view, name)?
    {
        return Ok(given);
    }
    if view.is_predicting() {
        return predicted::reference(view, name);
    }
    if let Some(of_another_id) = generated::reference(view, name)? {
        return Ok(of_another_id);
    }
    let resource = match (catch_failure(resource(view, name))?, given_id(view, name)) {
        (Ok(resource), _) => resource,
        // Only the listing has the type of a generated resource, and `Ref` can do without it.
        (Err(_), Some(given)) if declared_type(view, name)?.is_none() && may_be_generated(view, name)? => {
            view.note_source(OriginSource::Given);
            return Ok(Marked::plain(given).looked_up());
        }
        (Err(reason), _) => return Err(reason.into()),
    };
    if given_id(view, name).is_some() {
        view.note_source(OriginSource::Given);
    }
    let sensitivity = secrecy::of_reference(&resource.resource_type);
    secrecy::guarded(view, name, sensitivity, |view| Ok(Marked::plain(physical_id(view, &resource)?).looked_up()))
}

/// The deployed resource that a logical id stands for in this view.
pub fn resource(view: &mut View<'_>, logical_id: &Text) -> Resolved<Arc<Resource>> {
    view.ask(Node::Resource(logical_id.clone()))
}

pub(super) fn find_resource(view: &mut View<'_>, logical_id: &Text) -> Resolved<Arc<Resource>> {
    check_declared(view, logical_id)?;
    let declared_type = declared_type(view, logical_id)?;
    if let (Some(_), Some(resource_type)) = (given_id(view, logical_id), &declared_type) {
        check_not_dropped(view, logical_id)?;
        let stack = deployment::deployed_name(view)?.unwrap_or_default();
        return Ok(Arc::new(Resource {
            stack,
            logical_id: logical_id.clone(),
            resource_type: deployed_type(resource_type).unwrap_or(resource_type).into(),
            is_imported: false,
        }));
    }
    if let Some(stack) = deployment::asked_name(view)? {
        if view.kind == ViewKind::Given && view.stack().may_differ_from_deployed {
            // The check for a replacement will need it.
            view.want(Query::Template(stack.clone()));
        }
        view.want(Query::Resources(stack));
    }
    let stack = deployment::deployed_name(view)?.ok_or_else(|| deployment::no_stack(view, logical_id))?;
    check_not_dropped(view, logical_id)?;
    match (listed(view, stack, logical_id)?, declared_type) {
        (None, None) => Err(undeclared(view, logical_id)),
        (None, Some(_)) => Err(failure(logical_id, ResourceProblem::NotDeployed)),
        (Some(resource), Some(declared)) if !may_be_deployed_as(&declared, &resource.resource_type) => {
            Err(failure(logical_id, ResourceProblem::OtherType(resource.resource_type)))
        }
        (Some(resource), _) => Ok(Arc::new(resource)),
    }
}

fn may_be_deployed_as(declared: &str, listed: &str) -> bool {
    declared == listed || deployed_type(declared).is_none_or(|deployed| deployed == listed)
}

fn failure(logical_id: &Text, problem: ResourceProblem) -> Stop {
    Reason::resource(logical_id, problem).into()
}

fn undeclared(view: &View<'_>, name: &Text) -> Stop {
    let written = || view.stack().template.document.at(&["Resources", name]);
    let has_macro_for_type = !view.is_deployed_view()
        && written().is_some_and(|resource| resource.any_text(&|text| text == "Fn::Transform"));
    if has_macro_for_type || definitions::macro_may_add_to(view, "Resources") {
        Reason::FromMacro(format!("the resource '{name:.100}'")).into()
    } else if definitions::macro_may_add_to(view, "Parameters") {
        Reason::FromMacro(format!("the parameter '{name:.100}'")).into()
    } else {
        Reason::Undeclared(name.clone()).into()
    }
}

pub(super) fn check_declared(view: &mut View<'_>, logical_id: &Text) -> Resolved<()> {
    let is_declared = declared_type(view, logical_id)?.is_some();
    if is_declared || view.leniencies().undeclared_names || may_be_generated(view, logical_id)? {
        Ok(())
    } else {
        Err(undeclared(view, logical_id))
    }
}

/// Whether SAM or a module may give a resource that the template does not declare.
fn may_be_generated(view: &mut View<'_>, name: &str) -> Resolved<bool> {
    Ok(definitions::is_sam_source(view) || (!view.is_deployed_view() && generated::may_be_in_module(view, name)?))
}

/// Fails if the resource's condition is false. One that is unknown drops nothing, and the listing decides.
pub(super) fn check_not_dropped(view: &mut View<'_>, logical_id: &Text) -> Resolved<()> {
    let Some(condition) = definition(view, &["Resources", logical_id, "Condition"])? else { return Ok(()) };
    match Language::new(view.names_for(&condition)?).dropping_condition(&condition)? {
        Some(name) => Err(failure(logical_id, ResourceProblem::Dropped(name))),
        None => Ok(()),
    }
}

/// The physical id that the caller gives, which wins over the listing.
pub(super) fn given_id(view: &View<'_>, logical_id: &str) -> Option<Text> {
    view.stack().physical_ids.get(logical_id)?.as_text().cloned()
}

/// The resource as the stack's listing has it, whatever any template says.
pub(super) fn listed(view: &mut View<'_>, stack: Text, logical_id: &Text) -> Resolved<Option<Resource>> {
    let Some(listed) = view.listed(&stack, logical_id)?.map_err(Reason::lookup("ListStackResources"))? else {
        return Ok(None);
    };
    if NOT_THERE.contains(&listed.status.as_str()) {
        return Err(failure(logical_id, ResourceProblem::NotThere(listed.status)));
    }
    let is_imported = listed.status.starts_with("IMPORT_");
    Ok(Some(Resource { stack, logical_id: logical_id.clone(), resource_type: listed.resource_type, is_imported }))
}

pub fn physical_id(view: &mut View<'_>, resource: &Resource) -> Resolved<Text> {
    if let Some(given) = given_id(view, &resource.logical_id) {
        return Ok(given);
    }
    match view
        .physical_id(resource.stack.clone(), &resource.logical_id)?
        .map_err(Reason::lookup("ListStackResources"))?
    {
        Some(id) if lost_text::needs_restoring(view, &id) => lost_text::physical_id(view, &resource.logical_id, &id),
        Some(id) if !id.is_empty() => Ok(id),
        _ => Err(failure(&resource.logical_id, ResourceProblem::NotDeployed)),
    }
}

/// The ARN of the deployed nested stack with this logical id, whatever any template says.
pub(super) fn nested_arn(view: &mut View<'_>, logical_id: &Text) -> Resolved<Text> {
    let stack = deployment::deployed_name(view)?.ok_or(Reason::StackNotDeployed)?;
    if let Some(given) = given_id(view, logical_id) {
        return Ok(given);
    }
    match listed(view, stack, logical_id)? {
        Some(resource) if resource.resource_type == NESTED_STACK => physical_id(view, &resource),
        _ => Err(failure(logical_id, ResourceProblem::NotDeployed)),
    }
}
