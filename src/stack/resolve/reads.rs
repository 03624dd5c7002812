//! Attributes that only Cloud Control knows.

use std::sync::Arc;

use super::{dynamic_references::EXPORT_READER, properties::ResourceProperties, resources};
use crate::{
    facts::{Facts, NoAnswer, Reading},
    lang::{Marked, Marks},
    report::{Reason, Resolved},
    resource_types::{self, DeployedResource, Identifier, TypeInfo},
    stack::world::{Node, Resource, View, deployment, listing},
    step::Step,
    template::{Text, Value},
};

/// The errors that say that an identifier was the wrong one.
const WRONG_IDENTIFIER: [&str; 3] = ["ResourceNotFoundException", "InvalidRequestException", "ValidationException"];

/// An identifier, with the restrictions on the properties that it was built from.
pub struct BuiltIdentifier {
    pub identifier: Identifier,
    marks: Marks,
}

/// The bundled entry for a type, or else what its schema says. `None` for a custom resource, or with no schema.
pub fn type_info(view: &mut View<'_>, resource_type: &str) -> Step<Option<TypeInfo>> {
    match TypeInfo::bundled(resource_type) {
        None if !resource_types::is_custom(resource_type) => Ok(described(view, resource_type)?.ok()),
        bundled => Ok(bundled),
    }
}

fn described(view: &mut View<'_>, resource_type: &str) -> Reading<TypeInfo> {
    Ok(view.described(resource_type)?.map(|schema| {
        let primary_identifier: Vec<&str> = schema.primary_identifier.texts().map(Text::as_str).collect();
        let read_only: Vec<&str> = schema.read_only_properties.texts().map(Text::as_str).collect();
        TypeInfo::described(schema.is_readable, &primary_identifier, &read_only)
    }))
}

pub fn read(view: &mut View<'_>, resource: &Resource, physical_id: &Text, attribute: &str) -> Resolved<Marked> {
    let resource_type = &resource.resource_type;
    if resource_type == EXPORT_READER && !view.settings().resolves_references {
        return Err(Reason::ReferencesNotResolved.into());
    }
    if resource_types::is_custom(resource_type) {
        return Err(Reason::Unreadable("no API returns a custom resource's data").into());
    }
    let info = type_info(view, resource_type)?;
    if info.as_ref().is_some_and(|info| !info.readable) {
        return Err(Reason::Unreadable("Cloud Control cannot read this type").into());
    }
    if resource_types::read_differs(resource_type, attribute) {
        return Err(Reason::Unreadable("a read gives another value under that name").into());
    }
    check_is_attribute(view, resource_type, attribute)?;

    let built: Arc<BuiltIdentifier> = view.ask(Node::Identifier(resource.logical_id.clone()))?;
    let part = match &built.identifier {
        Identifier::Exact(identifier) => view.live_property(resource_type, identifier, attribute)?,
        Identifier::Either(first, second) => match view.live_property(resource_type, first, attribute)? {
            Err(why) if WRONG_IDENTIFIER.iter().any(|code| why.is_refusal(code)) => {
                view.live_property(resource_type, second, attribute)?
            }
            part => part,
        },
        Identifier::Newest { name, property } => {
            let revision = view.live_property(resource_type, name, property)?.map_err(Reason::lookup("GetResource"))?;
            if revision.as_ref().and_then(Value::as_text) != Some(physical_id) {
                return Err(Reason::Unreadable("a read gives another revision").into());
            }
            view.live_property(resource_type, name, attribute)?
        }
        Identifier::Listed => {
            let identifier = listed_identifier(view, resource_type, physical_id)?;
            match info.as_ref().and_then(|info| info.identifier_part(attribute, &identifier)) {
                Some(part) => Ok(Some(part.into())),
                None => view.live_property(resource_type, &identifier, attribute)?,
            }
        }
    };
    let value = part.map_err(Reason::lookup("GetResource"))?;
    let value = value.ok_or(Reason::Unreadable("the resource's read does not include it"))?;
    Ok(Marked { value, marks: built.marks })
}

/// A read holds every property, but CloudFormation gives only attributes.
fn check_is_attribute(view: &mut View<'_>, resource_type: &str, attribute: &str) -> Resolved<()> {
    let is_listed = TypeInfo::bundled(resource_type).is_none_or(|info| info.has_attribute(attribute));
    let has_rule = || resource_types::rules_for(resource_type, attribute).next().is_some();
    if is_listed || has_rule() || view.leniencies().properties_as_attributes {
        return Ok(());
    }
    match described(view, resource_type)? {
        Ok(info) if info.covers(attribute) => Ok(()),
        Ok(_) => Err(Reason::Unreadable("the type has no attribute of that name").into()),
        Err(why) if why == NoAnswer::Empty || why.is_refusal("TypeNotFoundException") => Ok(()),
        Err(why) => Err(Reason::Lookup { api: "DescribeType", why }.into()),
    }
}

/// The whole identifier of a resource whose physical id is only a part of it.
pub fn listed_identifier(view: &mut View<'_>, resource_type: &Text, physical_id: &Text) -> Resolved<Text> {
    let listed = view.listed_identifier(resource_type, physical_id)?;
    let listed = listed.and_then(|identifier| identifier.ok_or_else(|| NoAnswer::refusal("ResourceNotFoundException")));
    Ok(listed.map_err(Reason::lookup("ListResources"))?)
}

pub fn identifier(view: &mut View<'_>, logical_id: &Text) -> Resolved<Arc<BuiltIdentifier>> {
    let resource = resources::resource(view, logical_id)?;
    let physical_id = listing::physical_id(view, &resource)?;
    Ok(Arc::new(build_identifier(view, &resource, &physical_id)?))
}

pub fn build_identifier(view: &mut View<'_>, resource: &Resource, physical_id: &Text) -> Resolved<BuiltIdentifier> {
    let info = type_info(view, &resource.resource_type)?;
    let place = deployment::place(view)?;
    let deployed = DeployedResource { resource_type: &resource.resource_type, physical_id, place: place.as_deref() };
    let mut properties = ResourceProperties::of(resource);
    match resource_types::identifier(&deployed, info.as_ref(), &mut |name| properties.get(view, name))? {
        Some(identifier) => Ok(BuiltIdentifier { identifier, marks: properties.marks }),
        None => {
            let cause =
                properties.last_failure.unwrap_or(Reason::Unreadable("Its deployed properties do not single it out"));
            Err(Reason::Identifier { resource: resource.logical_id.clone(), cause: cause.into() }.into())
        }
    }
}
