//! The value of a parameter: unavailable, given, deployed or `Default`, in that order.

mod declaration;

use std::sync::Arc;

pub(super) use declaration::{Declaration, is_no_echo};

use super::{
    Fallback, ParameterInput, View, ViewKind,
    deployment::{self, MASK},
    lost_text,
    node::Node,
    predicted, secrecy,
};
use crate::{
    compare::Likeness,
    facts::{Facts, NoAnswer},
    lang::Marked,
    report::{OriginSource, ParameterProblem, Reason, Resolved, Stop, catch_failure},
    template::{Text, Value},
};

pub(super) fn parameter(view: &mut View<'_>, declaration: &Declaration) -> Resolved<Marked> {
    if view.is_predicting() || (view.kind == ViewKind::Written && view.settings().predicts) {
        return predicted::parameter(view, declaration);
    }
    let name = &declaration.name;
    let input = input(view, name)?;
    let given = given_value(view, name, input.as_deref())?;
    let is_given = given.as_ref().is_some_and(|given| !is_mask(&given.value));
    if declaration.no_echo && (!is_given || declaration.is_ssm_value()) {
        return Err(failure(name, ParameterProblem::NoEcho));
    }
    if view.kind == ViewKind::Current && is_no_echo_as_given(view, name)? {
        return Err(failure(name, ParameterProblem::NoEcho));
    }

    let mut marks = declaration.marks();
    let mut given_text = None;
    if let Some(given) = given {
        marks |= given.marks;
        given_text = Some(declaration.text_of(&given.value).map_err(|reason| marks.screen("Ref", reason))?);
    }
    let is_as_deployed = matches!(input.as_deref(), Some(ParameterInput::AsDeployed));
    let asks_stack = is_as_deployed || view.is_deployed_view() || matches!(view.stack().fallback, Fallback::Deployed);

    let text = if declaration.is_ssm_value() {
        let ssm_name = if given_text.is_some() || asks_stack { given_text } else { declaration.default(view)? };
        match known_ssm_value(view, declaration, ssm_name.as_ref())? {
            Some(known) => {
                view.note_source(OriginSource::Given);
                known
            }
            None => resolved_ssm_value(view, name, ssm_name, input.is_some())?,
        }
    } else if let Some(text) = given_text {
        let text = restore_if_kept(view, name, text)?;
        refuse_displacing_default(view, declaration, &text)?;
        view.note_source(OriginSource::Given);
        text
    } else if asks_stack && let Some(deployed) = guarded_deployed_value(view, name)? {
        marks |= deployed.marks;
        deployed.value.as_text().cloned().unwrap_or_default()
    } else if !is_as_deployed && let Some(default) = declaration.default(view)? {
        view.note_source(OriginSource::Default);
        default
    } else if asks_stack {
        return Err(failure(name, ParameterProblem::NoValue));
    } else {
        return Err(lacking_default(view, name));
    };
    Ok(Marked { value: declaration.value_of(&text), marks })
}

/// Whether the given template makes a secret of this parameter. A diff then shows no old value of it either.
pub(super) fn is_no_echo_as_given(view: &mut View<'_>, name: &Text) -> Resolved<bool> {
    let declaration = Declaration::of(&mut view.as_kind(ViewKind::Given), name)?;
    Ok(declaration.is_some_and(|declaration| declaration.no_echo))
}

/// The failure of a parameter that falls back on its `Default`, and has none. A caller gives none to a nested stack.
pub(super) fn lacking_default(view: &View<'_>, name: &Text) -> Stop {
    match view.stack().fallback {
        Fallback::Parent => failure(name, ParameterProblem::NotPassed),
        _ => failure(name, ParameterProblem::NoValue),
    }
}

fn failure(name: &Text, problem: ParameterProblem) -> Stop {
    Reason::parameter(name, problem).into()
}

pub(super) fn is_mask(value: &Value) -> bool {
    match (value, value.as_list()) {
        (Value::String(text), _) | (_, Some([Value::String(text)])) => text == MASK,
        _ => false,
    }
}

/// What the caller or the parent stack says of a declared parameter.
pub(super) fn input(view: &mut View<'_>, name: &Text) -> Resolved<Option<Arc<ParameterInput>>> {
    let stack = view.stack();
    match (stack.parameters.get(name), &stack.fallback, stack.parent.clone()) {
        (Some(input), ..) | (None, Fallback::Input(input), _) => Ok(Some(Arc::new(input.clone()))),
        // The deployed view heeds only refusals, and working out what is passed could cost reads.
        (None, Fallback::Parent, Some(parent))
            if !view.is_deployed_view() || view.engine.has_refusals(parent.stack) =>
        {
            let kind = if view.kind == ViewKind::Given { ViewKind::Given } else { view.engine.main_kind() };
            view.of(parent.stack, kind).ask(Node::Passed(parent.logical_id, name.clone()))
        }
        _ => Ok(None),
    }
}

/// What the caller gives for a name that the template does not declare, such as a pseudo parameter.
pub(super) fn given_undeclared(view: &View<'_>, name: &Text) -> Resolved<Option<Marked>> {
    given_value(view, name, view.stack().parameters.get(name))
}

/// The value in an input, or `None` if the search goes on. The deployed view heeds only the caller's refusals.
pub(super) fn given_value(view: &View<'_>, name: &Text, input: Option<&ParameterInput>) -> Resolved<Option<Marked>> {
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
    Err(failure(name, problem))
}

/// Whether the host program may have supplied a given value by itself. What a nested stack is passed is always chosen.
fn may_be_filled_in(view: &View<'_>, name: &Text) -> bool {
    view.stack().depth == 0 && !view.settings().chosen_parameters.contains(name)
}

/// The real text of a given value. `cdk deploy` keeps a parameter by giving what `DescribeStacks` shows of it.
fn restore_if_kept(view: &mut View<'_>, name: &Text, given: Text) -> Resolved<Text> {
    if lost_text::needs_restoring(view, &given) && may_be_filled_in(view, name) {
        // The toolkit prefers the resolved value, even if the parameter is no longer SSM-typed.
        let shown = [shown_field(view, name, Field::Value)?, shown_field(view, name, Field::ResolvedValue)?];
        if shown.iter().flatten().any(|text| *text == given) {
            return lost_text::parameter(view, name, &given);
        }
    }
    Ok(given)
}

/// Fails if `given` is the `Default` and would replace another deployed value. `cdk watch` fills in every `Default`,
/// and that cannot be told from a choice.
fn refuse_displacing_default(view: &mut View<'_>, declaration: &Declaration, given: &Text) -> Resolved<()> {
    if !view.leniencies().filled_in_defaults || !may_be_filled_in(view, &declaration.name) {
        return Ok(());
    }
    let name = &declaration.name;
    let is_given = |text: &Text| declaration.value_of(text) == declaration.value_of(given);
    let is_default = matches!(catch_failure(declaration.default(view))?, Ok(Some(default)) if is_given(&default));
    if !is_default || deployment::given_parameters_stand_in(view)? {
        return Ok(());
    }
    if declaration.no_echo {
        return Err(failure(name, ParameterProblem::NoEcho));
    }
    let fits =
        |deployed: &Text| Likeness::default().values(&declaration.value_of(deployed), &declaration.value_of(given));
    match deployed_field(view, name, Field::Value)? {
        Some(deployed) if !fits(&deployed) => Err(failure(name, ParameterProblem::DisplacedByDefault)),
        _ => Ok(()),
    }
}

/// What the caller gives for the SSM parameter of this name.
pub(super) fn given_ssm_value(view: &mut View<'_>, ssm_name: &str) -> Option<Text> {
    let given = view.settings().ssm_parameters.get(ssm_name)?.as_text().cloned();
    view.engine.used_ssm_names.insert(ssm_name.into());
    given
}

/// What the caller gives for the SSM parameter that is named by `ssm_name`, or else as deployed or by default.
fn known_ssm_value(view: &mut View<'_>, declaration: &Declaration, ssm_name: Option<&Text>) -> Resolved<Option<Text>> {
    if view.is_deployed_view() || view.settings().ssm_parameters.entries().is_empty() {
        return Ok(None);
    }
    let ssm_name = match ssm_name {
        Some(given) => Some(given.clone()),
        None => deployed_field(view, &declaration.name, Field::Value)?.or(declaration.default(view)?),
    };
    Ok(ssm_name.and_then(|ssm_name| given_ssm_value(view, &ssm_name)))
}

/// Whether the deployed stack has a value for this parameter.
pub(super) fn is_deployed(view: &mut View<'_>, name: &str) -> Resolved<bool> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(false) };
    Ok(view.has_entry(stack, "Parameters", name)?.map_err(Reason::lookup("DescribeStacks"))?)
}

/// The deployed `ResolvedValue`, provided that `ssm_name`, if there is one, is the deployed name.
fn resolved_ssm_value(view: &mut View<'_>, name: &Text, ssm_name: Option<Text>, is_given: bool) -> Resolved<Text> {
    let may_be_resolved = view.leniencies().resolved_ssm_values;
    if let Some(given) = &ssm_name
        && may_be_resolved
        && is_given
        && deployment::given_parameters_stand_in(view)?
    {
        return Ok(given.clone());
    }
    let deployed_name = deployed_field(view, name, Field::Value)?;
    let Some(resolved) = deployed_field(view, name, Field::ResolvedValue)? else {
        return Err(failure(name, ParameterProblem::NoResolvedValue));
    };
    match ssm_name {
        None => Ok(resolved),
        Some(given) if Some(&given) == deployed_name.as_ref() => Ok(resolved),
        Some(given) if may_be_resolved && Likeness::default().texts(&given, &resolved) => Ok(resolved),
        Some(_) => Err(failure(name, ParameterProblem::OtherSsmName)),
    }
}

/// The deployed value, unless a parent stack may have passed a secret in it.
pub(super) fn guarded_deployed_value(view: &mut View<'_>, name: &Text) -> Resolved<Option<Marked>> {
    let sensitivity = secrecy::of_deployed_parameter(view, name)?;
    let deployed =
        secrecy::guarded(view, name, sensitivity, |view| Ok(Marked::plain(deployed_field(view, name, Field::Value)?)))?;
    Ok(if deployed.value == Value::Null { None } else { Some(deployed) })
}

#[derive(Clone, Copy)]
enum Field {
    Value,
    ResolvedValue,
}

fn deployed_field(view: &mut View<'_>, name: &Text, field: Field) -> Resolved<Option<Text>> {
    let Some(text) = shown_field(view, name, field)? else { return Ok(None) };
    if text == MASK {
        return Err(failure(name, ParameterProblem::NoEcho));
    }
    if !lost_text::needs_restoring(view, &text) {
        deployment::check_for_loss(view, "parameter", name, &text)?;
        return Ok(Some(text));
    }
    Ok(Some(match field {
        Field::Value => lost_text::parameter(view, name, &text)?,
        Field::ResolvedValue => {
            let ssm_name = shown_field(view, name, Field::Value)?.unwrap_or_default();
            lost_text::resolved_parameter(view, name, ssm_name, &text)?
        }
    }))
}

/// The field as `DescribeStacks` shows it, which may be masked.
fn shown_field(view: &mut View<'_>, name: &Text, field: Field) -> Resolved<Option<Text>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    let reading = match field {
        Field::Value => view.parameter_value(stack, name)?,
        Field::ResolvedValue => view.resolved_parameter_value(stack, name)?,
    };
    match reading {
        Err(NoAnswer::Empty) => Ok(None),
        reading => Ok(reading.map_err(Reason::lookup("DescribeStacks"))?),
    }
}
