//! `Fn::GetAtt`: the order in which the sources of an attribute are tried.

use smol_str::format_smolstr;

use super::{
    dynamic_references, generated, nested_outputs,
    properties::{self, ResourceProperties},
    reads, resources,
};
use crate::{
    facts::{Facts, Query},
    lang::{Marked, Marks},
    report::{OriginSource, Reason, Resolved, Stop, catch_failure},
    resource_types::{self, AfterUpdate, DeployedResource, NESTED_STACK, Property, Secrecy, TypeInfo},
    stack::{
        secrecy,
        world::{
            Resource, View, ViewKind, definitions,
            deployment::{self, MASK},
            listing,
        },
    },
    step::Step,
    template::Text,
};

/// The attributes of these change in place, so what they are now need not be what went into another resource.
const DRIFTING_TYPES: [&str; 3] = ["AWS::EC2::Instance", "AWS::EC2::LaunchTemplate", "AWS::SSM::Parameter"];

pub fn attribute(view: &mut View<'_>, logical_id: &Text, attribute: &Text) -> Resolved<Marked> {
    if let Some(given) = given_attribute(view, logical_id, attribute)? {
        view.note_source(OriginSource::Given);
        return Ok(given.looked_up());
    }
    match generated::attribute(view, logical_id, attribute)? {
        Some(of_another_id) => Ok(of_another_id),
        None => from_export_reader_or(view, logical_id, attribute, deployed_attribute),
    }
}

/// The attribute of the CDK's export reader, or else what `find` gives.
pub fn from_export_reader_or(
    view: &mut View<'_>,
    logical_id: &Text,
    attribute: &Text,
    find: fn(&mut View<'_>, &Text, &Text) -> Resolved<Marked>,
) -> Resolved<Marked> {
    let reference_failure = match catch_failure(dynamic_references::reader_attribute(view, logical_id, attribute))? {
        Ok(Some(value)) => {
            view.note_source(OriginSource::Read);
            return Ok(value.looked_up());
        }
        Ok(None) => None,
        Err(cause) => Some(cause),
    };
    // If an export reader's reference has failed, a deployed output may still hold the value. With no such
    // output, the failed reference is the cause.
    match (catch_failure(find(view, logical_id, attribute))?, reference_failure) {
        (Ok(value), _) => Ok(value.looked_up()),
        (Err(Reason::Attribute { resource, resource_type, attribute, .. }), Some(cause)) => {
            Err(Reason::Attribute { resource, resource_type, attribute, cause: cause.into() }.into())
        }
        (Err(reason @ Reason::AfterDeployment(_)), _) => Err(reason.into()),
        (Err(reason), reference_failure) => Err(reference_failure.unwrap_or(reason).into()),
    }
}

fn given_attribute(view: &mut View<'_>, logical_id: &Text, attribute: &Text) -> Resolved<Option<Marked>> {
    let attributes = &view.stack().attributes;
    if view.kind == ViewKind::Deployed || attributes.entries().is_empty() {
        return Ok(None);
    }
    let Some(given) = attributes.get(&format!("{logical_id}.{attribute}")).cloned() else { return Ok(None) };
    let declared_type = definitions::declared_type(view, logical_id)?.unwrap_or_default();
    let mut marks = secrecy::marks_of_given_attribute(&declared_type, attribute);
    if definitions::has_unknown_type(view, logical_id)? {
        marks |= Marks::MAY_BE_SECRET;
    }
    Ok(Some(Marked { value: given, marks }))
}

fn deployed_attribute(view: &mut View<'_>, logical_id: &Text, attribute: &Text) -> Resolved<Marked> {
    let resource = resources::resource(view, logical_id);
    if let Err(Stop::Blocked) = resource {
        anticipate(view, logical_id, attribute)?;
    }
    let resource = resource?;
    if resource.resource_type == NESTED_STACK
        && let Some(output) = attribute.strip_prefix("Outputs.")
    {
        view.note_source(OriginSource::Deployed);
        return nested_outputs::output(view, &resource, output);
    }
    let sensitivity = secrecy::of_attribute(view, logical_id, &resource.resource_type, attribute)?;
    let name = format_smolstr!("{logical_id}.{attribute}");
    secrecy::guarded(view, &name, sensitivity, |view| derived_or_read(view, &resource, attribute))
}

/// Asks now for what the attribute will need once the resources are listed, to save a round trip.
fn anticipate(view: &mut View<'_>, logical_id: &Text, attribute: &Text) -> Resolved<()> {
    if let Some(stack) = deployment::asked_name(view)?
        && let Some(declared_type) = definitions::declared_type(view, logical_id)?
        && needs_deployed_template(&declared_type, attribute, secrecy::withholds(view))
    {
        view.want(Query::Stack(stack.clone()));
        view.want(Query::Template(stack));
    }
    Ok(())
}

fn needs_deployed_template(resource_type: &str, attribute: &str, withholds_secrets: bool) -> bool {
    if let Some(rule) = resource_types::rules_for(resource_type, attribute).next() {
        return rule.needs_properties();
    }
    match (resource_types::secrecy(resource_type, attribute), TypeInfo::bundled(resource_type)) {
        (Secrecy::Secret, _) if withholds_secrets => false,
        (Secrecy::AsProperty(_), _) => withholds_secrets,
        (_, Some(info)) if info.is_in_ref(attribute) => false,
        (_, Some(info)) => !info.readable || resource_types::identifier_needs_properties(resource_type, &info),
        (_, None) => resource_types::is_custom(resource_type),
    }
}

fn derived_or_read(view: &mut View<'_>, resource: &Resource, attribute: &Text) -> Resolved<Marked> {
    let physical_id = listing::physical_id(view, resource)?;
    if let Some(derived) =
        derived(view, &resource.resource_type, &physical_id, attribute, ResourceProperties::of(resource))?
    {
        view.note_source(OriginSource::Derived);
        return Ok(derived);
    }
    if view.kind == ViewKind::Before
        && let Ok(Some(mirrored)) =
            catch_failure(mirrored(view, &resource.logical_id, &resource.resource_type, attribute))?
    {
        view.note_source(OriginSource::Derived);
        return Ok(mirrored);
    }
    if !view.stack().is_online {
        return Err(deployment::no_stack(view, &format_smolstr!("{}.{attribute}", resource.logical_id)).into());
    }
    if view.kind == ViewKind::Deployed && DRIFTING_TYPES.contains(&resource.resource_type.as_str()) {
        return Err(Reason::Unreadable("it may have changed since the deployment").into());
    }
    let cause = match catch_failure(reads::read(view, resource, &physical_id, attribute))? {
        Ok(value) => return Ok(value),
        Err(cause) => cause,
    };
    // The output of a resource that has gone is out of date.
    let is_gone = matches!(&cause, Reason::Lookup { why, .. } if why.is_refusal("ResourceNotFoundException"));
    if !is_gone && let Some(value) = output_holding(view, resource, attribute)? {
        view.note_source(OriginSource::Deployed);
        return Ok(Marked::plain(value));
    }
    if let Reason::Identifier { .. } = cause {
        return Err(cause.into());
    }
    Err(Stop::Failed(Reason::Attribute {
        resource: resource.logical_id.clone(),
        resource_type: resource.resource_type.clone(),
        attribute: attribute.clone(),
        cause: cause.into(),
    }))
}

/// The attribute by a row of the rule table or, if it has no row, as a part of the physical id.
pub fn derived(
    view: &mut View<'_>,
    resource_type: &str,
    physical_id: &Text,
    attribute: &str,
    mut properties: ResourceProperties<'_>,
) -> Resolved<Option<Marked>> {
    if resource_types::rules_for(resource_type, attribute).next().is_none() {
        let Some(info) = reads::type_info(view, resource_type)? else { return Ok(None) };
        return Ok(info.identifier_attribute(resource_type, attribute, physical_id).map(Marked::plain));
    }
    let place = deployment::place_for_names(view)?;
    let deployed = DeployedResource { resource_type, physical_id, place: place.as_deref() };
    let takes_any_id = view.leniencies().formats_on_any_id;
    let derived = resource_types::derive(&deployed, attribute, takes_any_id, &mut |name| properties.get(view, name))?;
    Ok(derived.map(|text| Marked { value: text.into(), marks: properties.marks }))
}

/// The value of a deployed output that is exactly this attribute.
fn output_holding(view: &mut View<'_>, resource: &Resource, attribute: &str) -> Step<Option<Text>> {
    let stack = &resource.stack;
    if stack.is_empty() {
        return Ok(None);
    }
    view.want(Query::Template(stack.clone()));
    if !deployment::is_settled(view, stack)? {
        return Ok(None);
    }
    let dotted = format_smolstr!("{}.{attribute}", resource.logical_id);
    for output in view.outputs_holding(stack.clone(), &dotted)?.unwrap_or_default() {
        if let Ok(Some(value)) = view.output_value(Query::Stack(stack.clone()), &output)?
            && !value.contains(MASK)
            && !value.contains('?')
        {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// The value of an attribute that mirrors a property, in this view.
pub fn mirrored(
    view: &mut View<'_>,
    logical_id: &str,
    resource_type: &str,
    attribute: &str,
) -> Resolved<Option<Marked>> {
    let AfterUpdate::Mirrors(property) = resource_types::after_update(resource_type, attribute) else {
        return Ok(None);
    };
    match properties::property(view, logical_id, property)? {
        (Property::Text(text), marks) => Ok(Some(Marked { value: text.into(), marks: marks.restrictions() })),
        _ => Ok(None),
    }
}
