//! The value of a parameter: unavailable, given, deployed or `Default`, in that order.

use super::{
    host_parameters::{refuse_displacing_default, restore_if_kept},
    stored::{ReadBy, stored_value},
};
use crate::{
    compare::Likeness,
    facts::{Facts, NoAnswer},
    lang::{Marked, Marks},
    report::{OriginSource, ParameterProblem, Reason, Resolved, Stop, catch_failure},
    stack::{
        secrecy,
        world::{
            Declaration, Fallback, ParameterInput, View, ViewKind,
            declaration::is_no_echo_as_given,
            deployment::{self, MASK},
            given, lost_text,
        },
    },
    template::{ParameterKind, StoredValue, Text, Value},
};

pub fn parameter(view: &mut View<'_>, declaration: &Declaration) -> Resolved<Marked> {
    let name = &declaration.name;
    let input = given::input(view, name)?;
    let given = given::given_value(view, name, input.as_ref())?;
    let is_given = given.as_ref().is_some_and(|given| !given::is_mask(&given.value));
    if declaration.no_echo && (!is_given || declaration.is_ssm_value()) {
        return Err(failure(name, ParameterProblem::NoEcho));
    }
    if view.kind == ViewKind::Before && is_no_echo_as_given(view, name)? {
        return Err(failure(name, ParameterProblem::NoEcho));
    }

    let mut marks = declaration.marks();
    let mut given_text = None;
    if let Some(given) = given {
        marks |= given.marks;
        given_text = Some(declaration.text_of(&given.value).map_err(|reason| marks.screen("Ref", reason))?);
    }
    let is_as_deployed = matches!(input.as_ref(), Some(ParameterInput::AsDeployed));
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

/// The failure of a parameter that needs a `Default`, and has none. In a nested stack, the fault is the parent's.
pub fn lacking_default(view: &View<'_>, name: &Text) -> Stop {
    match view.stack().fallback {
        Fallback::Parent => failure(name, ParameterProblem::NotPassed),
        _ => failure(name, ParameterProblem::NoValue),
    }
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
    Ok(ssm_name.and_then(|ssm_name| given::given_ssm_value(view, &ssm_name)))
}

/// Whether the deployed stack has a value for this parameter.
pub fn is_deployed(view: &mut View<'_>, name: &str) -> Resolved<bool> {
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
pub fn guarded_deployed_value(view: &mut View<'_>, name: &Text) -> Resolved<Option<Marked>> {
    let sensitivity = secrecy::of_deployed_parameter(view, name)?;
    let deployed =
        secrecy::guarded(view, name, sensitivity, |view| Ok(Marked::plain(deployed_field(view, name, Field::Value)?)))?;
    Ok(if deployed.value == Value::Null { None } else { Some(deployed) })
}

#[derive(Clone, Copy)]
pub enum Field {
    Value,
    ResolvedValue,
}

pub fn deployed_field(view: &mut View<'_>, name: &Text, field: Field) -> Resolved<Option<Text>> {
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
            restored_ssm_value(view, name, ssm_name, &text)?
        }
    }))
}

/// The field as `DescribeStacks` shows it, which may be masked.
pub fn shown_field(view: &mut View<'_>, name: &Text, field: Field) -> Resolved<Option<Text>> {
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

fn failure(name: &Text, problem: ParameterProblem) -> Stop {
    Reason::parameter(name, problem).into()
}

/// The real text of an SSM-typed parameter, from what SSM holds now under `ssm_name`.
fn restored_ssm_value(view: &mut View<'_>, name: &Text, ssm_name: Text, deployed: &str) -> Resolved<Text> {
    let stored = StoredValue::Parameter { name: ssm_name, kind: ParameterKind::Plain };
    let present = catch_failure(stored_value(view, &stored, ReadBy::CloudFormation, Marks::empty()))?;
    let real = present.ok().and_then(|present| lost_text::only_fit(deployed, present.value.as_text().into_iter()));
    Ok(real.ok_or_else(|| Reason::LostCharacters(format!("SSM-typed parameter '{name}'")))?)
}
