//! What a parent stack passes to the parameters of a nested one.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{
    facts::Query,
    lang::{self, Language, Marked, Marks, Mention, Name, Names, Outcome, References},
    report::{Reason, Report, Reports, Resolved, catch_failure},
    stack::world::{Fallback, ParameterInput, Parameters, View, ViewKind, definitions::definition, deployment, nested},
    step::{Step, together},
    template::{Text, Value, syntax},
};

/// Whether an expression, which evaluates to a residual, has the inputs that it was deployed with.
pub type KeepsInputs = fn(&mut View<'_>, &Value, &Value) -> Step<bool>;

/// What one passed expression comes to.
enum Passed {
    Omitted,
    Input(ParameterInput),
    /// The expression has no value, for a cause other than a secret or an unavailable parameter.
    Unresolved {
        residual: Value,
        reports: Reports,
    },
}

impl Passed {
    fn into_input(self) -> Option<ParameterInput> {
        match self {
            Self::Omitted => None,
            Self::Input(input) => Some(input),
            Self::Unresolved { reports, .. } => Some(ParameterInput::Unknown(reports.first().reason.clone())),
        }
    }
}

/// The input of one parameter of a nested stack, or `None` if it takes its `Default`.
pub fn pass_named(
    view: &mut View<'_>,
    logical_id: &Text,
    name: &Text,
    keeps_inputs: KeepsInputs,
) -> Resolved<Option<ParameterInput>> {
    let passed = definition(view, &["Resources", logical_id, "Properties", "Parameters"])?.unwrap_or_default();
    if passed.as_function().is_some() {
        let (parameters, fallback) = pass_all(view, &passed)?;
        return Ok(parameters.get(name).cloned().or(input_for_the_rest(fallback)));
    }
    let Some(expression) = passed.get(name) else { return Ok(input_for_the_rest(fallback_of(&passed))) };
    let outcome = pass_one(view, expression)?;
    if let Passed::Unresolved { residual, reports } = &outcome
        && reports.iter().all(is_unreadable_attribute)
        && is_passed_as_deployed(view, logical_id, name, expression)?
        && keeps_inputs(view, expression, residual)?
    {
        return Ok(Some(ParameterInput::AsDeployed));
    }
    Ok(outcome.into_input())
}

/// The inputs that a `Parameters` property gives, and what holds for the parameters that it does not name.
pub fn pass_all(view: &mut View<'_>, passed: &Value) -> Step<(Parameters, Fallback)> {
    if passed.as_function().is_some() {
        return Ok(match pass_one(view, passed)?.into_input() {
            Some(ParameterInput::Value(Marked { value: map, marks })) => {
                let given = map.entries().iter().filter(|(_, value)| *value != Value::Null);
                let inputs = given
                    .map(|(name, value)| (name.clone(), ParameterInput::Value(Marked { value: value.clone(), marks })));
                (Parameters(Arc::new(inputs.collect())), Fallback::Default)
            }
            Some(input) => (Parameters::default(), Fallback::Input(input)),
            None => (Parameters::default(), Fallback::Default),
        });
    }
    let outcomes = together(passed.entries().iter().map(|(_, expression)| pass_one(view, expression)))?;
    let mut inputs = HashMap::default();
    for ((name, _), outcome) in passed.entries().iter().zip(outcomes) {
        if let Some(input) = outcome.into_input() {
            inputs.insert(name.clone(), input);
        }
    }
    Ok((Parameters(Arc::new(inputs)), fallback_of(passed)))
}

/// A macro or a loop among the passed parameters may give any parameter that is not written out.
fn fallback_of(passed: &Value) -> Fallback {
    match passed.entries().iter().find(|(key, _)| syntax::adds_siblings(key)) {
        Some((key, _)) => Fallback::Input(ParameterInput::Unknown(Reason::Unsupported(key.clone()))),
        None => Fallback::Default,
    }
}

fn input_for_the_rest(fallback: Fallback) -> Option<ParameterInput> {
    match fallback {
        Fallback::Input(input) => Some(input),
        _ => None,
    }
}

fn pass_one(view: &mut View<'_>, expression: &Value) -> Step<Passed> {
    let evaluated = match view.names_for(expression) {
        Ok(names) => Language::new(names).with_references(References::Resolved).evaluate(expression)?,
        Err(reason) => return Ok(Passed::Input(ParameterInput::Unknown(reason))),
    };
    let marks = evaluated.marks.restrictions();
    let (residual, reports) = match evaluated.outcome {
        Outcome::NoValue | Outcome::Known(Value::Null) => return Ok(Passed::Omitted),
        Outcome::Known(value) => return Ok(Passed::Input(ParameterInput::Value(Marked { value, marks }))),
        Outcome::Residual(residual, reports) => (residual, reports),
    };
    if marks.contains(Marks::UNAVAILABLE) {
        let is_refusal = |report: &&Report| Marks::of_failure(&report.reason).contains(Marks::UNAVAILABLE);
        let cause = reports.iter().find(is_refusal).unwrap_or(reports.first());
        return Ok(Passed::Input(ParameterInput::BuiltFromUnavailable(cause.reason.clone())));
    }
    // A reference that was parsed and looked up has the mark if it is a secret. Of any other, that is not known.
    let is_judged = reports.iter().all(|report| {
        report.intrinsic == lang::DYNAMIC_REFERENCE
            && matches!(report.reason, Reason::Stored { .. } | Reason::Lookup { .. })
    });
    if marks.contains(Marks::SECRET) || (!is_judged && lang::may_hold_dynamic_reference(&residual)) {
        return Ok(Passed::Input(ParameterInput::Withheld));
    }
    Ok(Passed::Unresolved { residual, reports })
}

fn is_unreadable_attribute(report: &Report) -> bool {
    matches!(report.reason, Reason::Attribute { .. } | Reason::Identifier { .. })
}

/// Whether the deployed template passes the same expression. If the inputs are the same too, the nested stack holds
/// the value that the parent cannot work out.
fn is_passed_as_deployed(view: &mut View<'_>, logical_id: &Text, name: &Text, expression: &Value) -> Step<bool> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(false) };
    if nested::has_hosted_templates(view) {
        return Ok(false);
    }
    view.want(Query::Template(stack.clone()));
    if !deployment::is_settled(view, &stack)? {
        return Ok(false);
    }
    let path = ["Resources", logical_id, "Properties", "Parameters", name];
    let deployed_expression = catch_failure(definition(&mut view.as_kind(ViewKind::Deployed), &path))?;
    Ok(matches!(deployed_expression, Ok(Some(deployed)) if deployed == *expression))
}

pub fn has_deployed_inputs(view: &mut View<'_>, expression: &Value, residual: &Value) -> Step<bool> {
    let variables = lang::mentions(residual);
    let given = known_parts(view, expression, &variables);
    let deployed = known_parts(&mut view.as_kind(ViewKind::Deployed), expression, &variables);
    Ok(given? == deployed?)
}

/// What is left of `expression`, and the value of each variable, since an `Fn::Sub` that stays does not show those.
fn known_parts(view: &mut View<'_>, expression: &Value, variables: &[Mention]) -> Step<(Value, Vec<Option<Value>>)> {
    let whole = Language::new(view).evaluate(expression);
    let values = together(variables.iter().map(|mention| {
        let name = match mention {
            Mention::Reference(name) => Name::Reference(name),
            Mention::Attribute { resource, attribute } => Name::Attribute { resource, attribute },
            _ => return Ok(None),
        };
        let resolved = catch_failure(view.resolve(name, Marks::empty()))?;
        Ok(resolved.ok().map(|marked| marked.value))
    }))?;
    let (residual, _) = whole?.into_parts();
    Ok((residual, values))
}
