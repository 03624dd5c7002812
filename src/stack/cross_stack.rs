//! The functions that read beyond the stack: exports, other stacks' outputs and availability zones.

use std::sync::Arc;

use smol_str::format_smolstr;

use super::{
    View, ViewKind,
    deployment::{self, MASK},
    lost_text, predicted, pseudo, secrecy,
};
use crate::{
    facts::{Facts, Query},
    lang::{Marked, StackOutput},
    place,
    report::{OriginSource, Reason, Resolved},
    template::Text,
};

const GET_STACK_OUTPUT: &str = "Fn::GetStackOutput";
const LONGEST_STACK_NAME: usize = 128;

fn check_online(view: &View<'_>, function: &'static str) -> Result<(), Reason> {
    if view.stack().is_online { Ok(()) } else { Err(Reason::Offline(function)) }
}

/// Fails in the deployed view, for a function whose value now need not be the one that was deployed.
fn check_not_historic(view: &View<'_>, function: &'static str) -> Result<(), Reason> {
    if view.kind == ViewKind::Deployed {
        return Err(Reason::invalid(function, "its value may have changed since the deployment"));
    }
    check_online(view, function)
}

pub(super) fn import(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    match view.settings().exports.get(name) {
        Some(given) if !view.is_deployed_view() => {
            let given = Marked::plain(given.clone());
            view.note_source(OriginSource::Given);
            Ok(given.looked_up())
        }
        _ if view.is_predicting() => predicted::import(view, name),
        _ => deployed_import(view, name),
    }
}

/// The export as the account has it now.
pub(super) fn deployed_import(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    check_online(view, "Fn::ImportValue")?;
    view.note_source(OriginSource::Read);
    let sensitivity = secrecy::of_export(view, name)?;
    secrecy::guarded(view, name, sensitivity, |view| {
        let value = view.export_value(name.clone())?.map_err(Reason::lookup("ListExports"))?;
        published(view, "export", name, value.ok_or_else(|| Reason::NoExport(name.clone()))?)
    })
}

pub(super) fn stack_output(view: &mut View<'_>, output: &Arc<StackOutput>) -> Resolved<Marked> {
    if view.is_predicting()
        && let Some(value) = predicted::stack_output(view, output)?
    {
        return Ok(value);
    }
    check_not_historic(view, GET_STACK_OUTPUT)?;
    view.note_source(OriginSource::Read);
    let query = outputs_query(view, output)?;
    let sensitivity = secrecy::of_stack_output(view, query.clone(), output)?;
    let name = format_smolstr!("{}.{}", place::stack_name(&output.stack), output.output);
    secrecy::guarded(view, &name, sensitivity, |view| deployed_output(view, query, &output.stack, &output.output))
}

/// The query that answers an `Fn::GetStackOutput`.
pub(super) fn outputs_query(view: &mut View<'_>, output: &StackOutput) -> Resolved<Query> {
    let other_region = match &output.region {
        Some(region) if pseudo::region(view)?.as_ref() != Some(region) => Some(region.clone()),
        _ => None,
    };
    // Either would go into a request whose error quotes it, although it may be a secret; and a region into a host name.
    let is_name = |text: &str| {
        text.len() <= LONGEST_STACK_NAME
            && text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    for name in std::iter::once(place::stack_name(&output.stack)).chain(other_region.as_deref()) {
        if !is_name(name) {
            return Err(Reason::wrong_type(GET_STACK_OUTPUT, "the names of a stack and a region", &name.into()).into());
        }
    }
    Ok(Query::Outputs { stack: output.stack.clone(), region: other_region, role: output.role.clone() })
}

/// An output of the stack that `described` asks about.
pub(super) fn deployed_output(view: &mut View<'_>, described: Query, stack: &str, name: &str) -> Resolved<Marked> {
    match view.output_value(described, name)?.map_err(Reason::lookup("DescribeStacks"))? {
        Some(value) => published(view, "output", name, value),
        None => Err(Reason::NoOutput { stack: place::stack_name(stack).into(), name: name.into() }.into()),
    }
}

/// The value of an output or an export, unless CloudFormation has masked it.
fn published(view: &mut View<'_>, kind: &str, name: &str, value: Text) -> Resolved<Marked> {
    if value.contains(MASK) {
        return Err(Reason::Masked(name.into()).into());
    }
    if lost_text::needs_restoring(view, &value) {
        return Err(Reason::LostCharacters(format!("{kind} '{name}'")).into());
    }
    deployment::check_for_loss(view, kind, name, &value)?;
    Ok(Marked::plain(value).looked_up())
}

pub(super) fn zones(view: &mut View<'_>, region: &Text) -> Resolved<Marked> {
    const NAME: &str = "Fn::GetAZs";
    check_not_historic(view, NAME)?;
    if !region.is_empty() && pseudo::region(view)?.as_ref() != Some(region) {
        return Err(Reason::uncertain(NAME, "a region other than the stack's").into());
    }
    let zones = view.zones()?.map_err(Reason::lookup("DescribeAvailabilityZones"))?;
    Ok(Marked::plain(zones.ok_or_else(|| Reason::invalid(NAME, "the region lists no zones"))?))
}
