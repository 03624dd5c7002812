//! The value that a deployment gives a parameter: given, else deployed, else `Default`, as with `cdk deploy`.

use super::{
    baseline::deployed_definition,
    deployed::definitions_of,
    ssm_writers::{self, SsmEffect},
    steadiness,
};
use crate::{
    facts::{Facts, SsmParameter},
    lang::{Marked, Marks, Name, Names},
    report::{OriginSource, ParameterProblem, Reason, Resolved, catch_failure},
    stack::{
        resolve::parameters,
        world::{
            Declaration, Fallback, ParameterInput, View, ViewKind, declaration::declared_parameters, definitions, given,
        },
    },
    step::{Step, together},
    template::{Text, Value, syntax},
};

/// Where the deployment takes a parameter's text from. For an SSM-typed parameter, that text is a name.
pub(super) enum Choice {
    Given(Marked),
    Previous,
    Default,
}

pub(super) fn choice(view: &mut View<'_>, declaration: &Declaration) -> Resolved<Choice> {
    let name = &declaration.name;
    let input = given::input(view, name)?;
    match given::given_value(view, name, input.as_ref())? {
        Some(given) if !(declaration.no_echo && given::is_mask(&given.value)) => return Ok(Choice::Given(given)),
        _ if matches!(input.as_ref(), Some(ParameterInput::AsDeployed)) => return Ok(Choice::Previous),
        _ => {}
    }
    let may_keep = matches!(view.stack().fallback, Fallback::Deployed) && !view.settings().resets_parameters;
    if may_keep && parameters::is_deployed(view, name)? && !holds_no_ssm_name(view, declaration)? {
        return Ok(Choice::Previous);
    }
    match definitions::definition(view, &["Parameters", name, "Default"])? {
        Some(_) => Ok(Choice::Default),
        None => Err(parameters::lacking_default(view, name)),
    }
}

/// Whether the stack was deployed with an SSM-typed parameter, and yet has no resolved value for it. The deployed
/// text is then the value itself, and not a name to read again.
fn holds_no_ssm_name(view: &mut View<'_>, declaration: &Declaration) -> Resolved<bool> {
    if !declaration.is_ssm_value() || declaration.no_echo {
        return Ok(false);
    }
    let deployed =
        catch_failure(view.as_kind(ViewKind::Before).resolve(Name::Reference(&declaration.name), Marks::empty()))?;
    Ok(matches!(deployed, Err(Reason::Parameter { problem: ParameterProblem::NoResolvedValue, .. })))
}

pub fn parameter(view: &mut View<'_>, declaration: &Declaration) -> Resolved<Marked> {
    let (text, marks) = chosen_text(view, declaration)?;
    let (text, marks) =
        if declaration.is_ssm_value() { read_ssm(view, &declaration.name, &text, marks)? } else { (text, marks) };
    Ok(Marked { value: declaration.value_of(&text), marks })
}

fn chosen_text(view: &mut View<'_>, declaration: &Declaration) -> Resolved<(Text, Marks)> {
    let name = &declaration.name;
    let mut marks = declaration.marks();
    let text = match choice(view, declaration)? {
        Choice::Given(given) if !(declaration.no_echo && declaration.is_ssm_value()) => {
            marks |= given.marks;
            declaration.text_of(&given.value).map_err(|reason| marks.screen("Ref", reason))?
        }
        _ if declaration.no_echo => return Err(Reason::parameter(name, ParameterProblem::NoEcho).into()),
        Choice::Previous => {
            let deployed = parameters::guarded_deployed_value(view, name)?;
            let deployed = deployed.ok_or_else(|| Reason::parameter(name, ParameterProblem::NoValue))?;
            marks |= deployed.marks;
            deployed.value.as_text().cloned().unwrap_or_default()
        }
        Choice::Given(_) | Choice::Default => declaration.default(view)?.unwrap_or_default(),
    };
    Ok((text, marks))
}

/// Every deployment reads an SSM-typed parameter again.
fn read_ssm(view: &mut View<'_>, name: &Text, ssm_name: &Text, marks: Marks) -> Resolved<(Text, Marks)> {
    if let Some(given) = given::given_ssm_value(view, ssm_name) {
        return Ok((given, marks));
    }
    let reading = if view.stack().is_online {
        view.off_the_record_if(marks, |view| view.ssm_parameter(ssm_name.clone()))?
            .map_err(Reason::lookup("GetParameters"))
    } else {
        Err(Reason::Offline("An SSM-typed parameter"))
    };
    let reading = match ssm_writers::before_deployment(view, ssm_name, matches!(reading, Ok(SsmParameter::Missing)))? {
        SsmEffect::LeavesIt => reading,
        SsmEffect::Deletes => Ok(SsmParameter::Missing),
        SsmEffect::Writes(written) => {
            view.note_source(OriginSource::Predicted);
            return Ok((written.value.as_text().cloned().unwrap_or_default(), marks | written.marks));
        }
        SsmEffect::Unknown(Some(unanswered)) => return Err(unanswered.reason().into()),
        SsmEffect::Unknown(None) => return Err(Reason::AfterDeployment(name.clone()).into()),
    };
    let shown_name = if marks.may_be_secret() { None } else { Some(ssm_name.clone()) };
    match reading? {
        SsmParameter::Value(value) => Ok((value, marks)),
        SsmParameter::Missing => Err(Reason::parameter(name, ParameterProblem::NoSuchSsmParameter(shown_name)).into()),
        SsmParameter::Secure => Err(Reason::parameter(name, ParameterProblem::SecureSsmParameter(shown_name)).into()),
    }
}

/// Whether the parameter keeps its value, as far as that can be told without evaluating it as it is deployed.
pub(super) fn is_kept(view: &mut View<'_>, declaration: &Declaration) -> Resolved<bool> {
    let name = &declaration.name;
    let type_path = ["Parameters", name, "Type"];
    if deployed_definition(view, &type_path)? != definitions::as_read(view, &type_path)? {
        return Ok(false);
    }
    if holds_no_ssm_name(view, declaration)? {
        let held = parameters::guarded_deployed_value(view, name)?;
        let held = held.and_then(|held| held.value.as_text().map(|text| declaration.value_of(text)));
        return Ok(held == Some(view.resolve(Name::Reference(name), Marks::empty())?.value));
    }
    let has_base = view.settings().has_base;
    if declaration.is_ssm_value() && (!has_base || may_read_new_value(view, declaration)?) {
        return Ok(false);
    }
    if matches!(view.stack().fallback, Fallback::Parent) {
        return is_passed_as_before(view, name);
    }
    match catch_failure(choice(view, declaration))? {
        Ok(Choice::Previous) => Ok(true),
        Ok(Choice::Given(_)) if has_base => Ok(true),
        _ if has_base => steadiness::definition_is_unchanged(view, &["Parameters", name, "Default"]),
        other => Ok(other.map(|_| false)?),
    }
}

/// Whether a selected stack may write the SSM parameter that this parameter names. An unknown name counts as unwritten.
fn may_read_new_value(view: &mut View<'_>, declaration: &Declaration) -> Step<bool> {
    match catch_failure(chosen_text(view, declaration))? {
        Ok((ssm_name, _)) => ssm_writers::may_be_written(view, &ssm_name),
        Err(_) => Ok(false),
    }
}

/// The name in SSM that the deployment gives a parameter. `None` unless the parameter is SSM-typed.
pub fn ssm_name_of(view: &mut View<'_>, name: &Text) -> Resolved<Option<Marked>> {
    let Some(declaration) = Declaration::of(view, name)?.filter(Declaration::is_ssm_value) else { return Ok(None) };
    let (ssm_name, marks) = chosen_text(view, &declaration)?;
    Ok(Some(Marked { value: ssm_name.into(), marks }))
}

/// Whether the parent stack passes the same to a parameter, or leaves it the same `Default`.
fn is_passed_as_before(view: &mut View<'_>, name: &Text) -> Resolved<bool> {
    let Some((mut parent, logical_id)) = view.in_parent() else { return Ok(false) };
    let resource = definitions_of(&mut parent, "Resources", &logical_id)?;
    let deployed = passed_by(&resource.deployed, name);
    let given = passed_by(&resource.given, name);
    // Another stack's output may have changed since the last deployment, and the nested stack holds the old value.
    let reads_other_stack = given.any_text(&|text| text == "Fn::GetStackOutput");
    if !steadiness::is_unchanged(&mut parent, deployed, given)? || (reads_other_stack && has_both_values(view, name)?) {
        return Ok(false);
    }
    let is_by_name = resource.given.at(&["Properties", "Parameters", name]).is_some();
    let is_surely_passed = is_by_name && !given.any_text(&|text| text == syntax::NO_VALUE);
    Ok(is_surely_passed || steadiness::definition_is_unchanged(view, &["Parameters", name, "Default"])?)
}

fn has_both_values(view: &mut View<'_>, name: &Text) -> Step<bool> {
    let after = catch_failure(view.resolve(Name::Reference(name), Marks::empty()));
    let before = catch_failure(view.as_kind(ViewKind::Before).resolve(Name::Reference(name), Marks::empty()))?;
    Ok(after?.is_ok() && before.is_ok())
}

/// The innermost expression in the definition of a nested stack that decides what one parameter is passed.
pub(super) fn passed_by<'a>(resource: &'a Value, name: &str) -> &'a Value {
    let mut expression = resource;
    for key in ["Properties", "Parameters", name] {
        if expression.is_map() {
            expression = expression.get(key).unwrap_or(&Value::Null);
        }
    }
    expression
}

/// Where the value of a parameter comes from, if it has one.
pub fn source(view: &mut View<'_>, declaration: &Declaration) -> Resolved<OriginSource> {
    Ok(match choice(view, declaration)? {
        _ if declaration.is_ssm_value() => OriginSource::Read,
        Choice::Given(_) => OriginSource::Given,
        Choice::Previous => OriginSource::Deployed,
        Choice::Default => OriginSource::Default,
    })
}

/// Why CloudFormation would refuse each parameter that it would.
pub fn parameter_problems(view: &mut View<'_>) -> Step<Vec<Reason>> {
    let declared = declared_parameters(view);
    let checks = together(declared.entries().iter().map(|(name, _)| catch_failure(check_parameter(view, name))))?;
    let is_refused = |reason: &Reason| {
        matches!(
            reason,
            Reason::Parameter {
                problem: ParameterProblem::NoValue
                    | ParameterProblem::NotPassed
                    | ParameterProblem::NoSuchSsmParameter(_)
                    | ParameterProblem::SecureSsmParameter(_),
                ..
            }
        )
    };
    // Whoever deploys may give a value that the caller of a diff against a base does not have.
    let may_be_given = |reason: &Reason| {
        view.settings().has_base && matches!(reason, Reason::Parameter { problem: ParameterProblem::NoValue, .. })
    };
    Ok(checks
        .into_iter()
        .filter_map(Result::err)
        .filter(|reason| is_refused(reason) && !may_be_given(reason))
        .collect())
}

fn check_parameter(view: &mut View<'_>, name: &Text) -> Resolved<()> {
    let Some(declaration) = Declaration::of(view, name)? else { return Ok(()) };
    // What a parent passes has a value in the deployment, and working it out could cost reads.
    if !declaration.is_ssm_value()
        && let Some((mut parent, logical_id)) = view.in_parent()
        && let Some(passed) =
            definitions::as_read(&mut parent, &["Resources", &logical_id, "Properties", "Parameters", name])?
        && !passed.any_text(&|text| text == syntax::NO_VALUE)
    {
        return Ok(());
    }
    choice(view, &declaration)?;
    if declaration.is_ssm_value() {
        view.resolve(Name::Reference(name), Marks::empty())?;
    }
    Ok(())
}
