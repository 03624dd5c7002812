//! The resources of a deployed stack, as its listing has them.

use super::{View, deployment, given, lost_text};
use crate::{
    facts::Facts,
    report::{Reason, Resolved, ResourceProblem},
    resource_types::NESTED_STACK,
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

/// The resource as the stack's listing has it, whatever any template says.
pub fn listed(view: &mut View<'_>, stack: Text, logical_id: &Text) -> Resolved<Option<Resource>> {
    let Some(listed) = view.listed(&stack, logical_id)?.map_err(Reason::lookup("ListStackResources"))? else {
        return Ok(None);
    };
    if NOT_THERE.contains(&listed.status.as_str()) {
        return Err(Reason::resource(logical_id, ResourceProblem::NotThere(listed.status)).into());
    }
    let is_imported = listed.status.starts_with("IMPORT_");
    Ok(Some(Resource { stack, logical_id: logical_id.clone(), resource_type: listed.resource_type, is_imported }))
}

pub fn physical_id(view: &mut View<'_>, resource: &Resource) -> Resolved<Text> {
    if let Some(given) = given::given_id(view, &resource.logical_id) {
        return Ok(given);
    }
    match view
        .physical_id(resource.stack.clone(), &resource.logical_id)?
        .map_err(Reason::lookup("ListStackResources"))?
    {
        Some(id) if lost_text::needs_restoring(view, &id) => lost_text::physical_id(view, &resource.logical_id, &id),
        Some(id) if !id.is_empty() => Ok(id),
        _ => Err(Reason::resource(&resource.logical_id, ResourceProblem::NotDeployed).into()),
    }
}

/// The ARN of the deployed nested stack with this logical id, whatever any template says.
pub fn nested_arn(view: &mut View<'_>, logical_id: &Text) -> Resolved<Text> {
    let stack = deployment::deployed_name(view)?.ok_or(Reason::StackNotDeployed)?;
    if let Some(given) = given::given_id(view, logical_id) {
        return Ok(given);
    }
    match listed(view, stack, logical_id)? {
        Some(resource) if resource.resource_type == NESTED_STACK => physical_id(view, &resource),
        _ => Err(Reason::resource(logical_id, ResourceProblem::NotDeployed).into()),
    }
}
