//! What the caller, or a parent stack, gives in place of what AWS holds.

use super::{Fallback, Node, ParameterInput, View, ViewKind, deployment::MASK};
use crate::{
    lang::Marked,
    report::{ParameterProblem, Reason, Resolved},
    template::{Text, Value},
};

/// What the caller or the parent stack says of a declared parameter.
pub fn input(view: &mut View<'_>, name: &Text) -> Resolved<Option<ParameterInput>> {
    let stack = view.stack();
    match (stack.parameters.get(name), &stack.fallback, stack.parent.clone()) {
        (Some(input), ..) | (None, Fallback::Input(input), _) => Ok(Some(input.clone())),
        // The deployed view heeds only refusals, and working out what is passed could cost reads.
        (None, Fallback::Parent, Some(parent))
            if !view.is_deployed_view() || view.engine.has_refusals(parent.stack) =>
        {
            let kind = if view.kind == ViewKind::Given { ViewKind::Given } else { view.engine.main_kind() };
            view.of(parent.stack, kind).ask_cloned(Node::Passed(parent.logical_id, name.clone()))
        }
        _ => Ok(None),
    }
}

/// What the caller gives for a name that the template does not declare, such as a pseudo parameter.
pub fn given_undeclared(view: &View<'_>, name: &Text) -> Resolved<Option<Marked>> {
    given_value(view, name, view.stack().parameters.get(name))
}

/// The value in an input, or `None` if the search goes on. The deployed view heeds only the caller's refusals.
pub fn given_value(view: &View<'_>, name: &Text, input: Option<&ParameterInput>) -> Resolved<Option<Marked>> {
    let problem = match input {
        Some(ParameterInput::Unavailable(why)) => ParameterProblem::Unavailable(why.clone()),
        Some(ParameterInput::BuiltFromUnavailable(cause)) => {
            ParameterProblem::Unavailable(Some(cause.to_string().into()))
        }
        _ if view.is_deployed_view() => return Ok(None),
        None | Some(ParameterInput::AsDeployed) => return Ok(None),
        Some(ParameterInput::Withheld) => ParameterProblem::Withheld,
        Some(ParameterInput::Unknown(cause)) => ParameterProblem::FromParent(cause.clone().into()),
        Some(ParameterInput::Value(given)) if view.leniencies().masks_among_parameters && is_mask(&given.value) => {
            ParameterProblem::NoEcho
        }
        Some(ParameterInput::Value(given)) => return Ok(Some(given.clone())),
    };
    Err(Reason::parameter(name, problem).into())
}

pub fn is_mask(value: &Value) -> bool {
    match (value, value.as_list()) {
        (Value::String(text), _) | (_, Some([Value::String(text)])) => text == MASK,
        _ => false,
    }
}

/// What the caller gives for the SSM parameter of this name.
pub fn given_ssm_value(view: &mut View<'_>, ssm_name: &str) -> Option<Text> {
    let given = view.settings().ssm_parameters.get(ssm_name)?.as_text().cloned();
    view.engine.used_ssm_names.insert(ssm_name.into());
    given
}

/// The physical id that the caller gives, which wins over the listing.
pub fn given_id(view: &View<'_>, logical_id: &str) -> Option<Text> {
    view.stack().physical_ids.get(logical_id)?.as_text().cloned()
}
