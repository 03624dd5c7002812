//! Outputs as they will be after the deployment, and their way to a parent or to another stack of the app.

use std::sync::Arc;

use super::{
    change::{Presence, presence},
    children::child_with_template,
    deployed::{Definitions, definitions_of},
    exports::{self, Exported, StackFate, predicted_exports},
    open_exports,
    sides::{self, code_in_diff},
    steadiness::{self, is_steady},
    updates::is_left_alone,
};
use crate::{
    compare::{Side, plain_spelling},
    facts::{Facts, Query},
    lang::{self, Language, Marked, Marks, Mention, Name, Names, StackOutput},
    place,
    report::{Reason, Resolved, Warning, catch_failure},
    stack::{
        resolve::cross_stack,
        secrecy,
        world::{Node, Reach, StackId, Steady, View, ViewKind, declaration, deployment},
    },
    template::{Text, Value},
};

pub(super) fn output_is_steady(view: &mut View<'_>, name: &Text) -> Resolved<bool> {
    if is_left_alone(view)? {
        return Ok(true);
    }
    let Definitions { deployed, given } = definitions_of(view, "Outputs", name)?;
    let (Some(old_value), Some(new_value)) = (deployed.get("Value"), given.get("Value")) else { return Ok(false) };
    Ok(was_there(view, name, &deployed)?
        && presence(view, "Outputs", name, true)? == Presence::Stays
        && steadiness::is_unchanged(view, old_value, new_value)?)
}

/// Whether the deployed stack has the output whose `deployed` definition this is.
pub fn was_there(view: &mut View<'_>, name: &str, deployed: &Value) -> Resolved<bool> {
    let Some(condition) = deployed.get("Condition") else { return Ok(*deployed != Value::Null) };
    if let Value::String(condition) = condition
        && let Ok(truth) = catch_failure(Language::new(&mut view.as_kind(ViewKind::Before)).condition(condition))?
    {
        return Ok(truth);
    }
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    Ok(view.has_entry(stack, "Outputs", name)?.map_err(Reason::lookup("DescribeStacks"))?)
}

/// An output's value as it is deployed. `expression` is its `Value` in the deployed template.
pub fn before(view: &mut View<'_>, name: &Text, expression: &Value) -> Resolved<Side> {
    if *expression == Value::Null || mentions_new_secret(view, expression)? {
        return Ok(sides::before(view, expression)?);
    }
    let mut before = match catch_failure(held_output(view, name))? {
        Ok(held) if !secrecy::hides(view, held.marks) => Side::known(&held.value),
        Err(reason) if Marks::of_failure(&reason).may_be_secret() => Side::unknown(code_in_diff(&reason), false),
        _ => return Ok(sides::before(view, expression)?),
    };
    before.spelling = Some(plain_spelling(expression));
    if steadiness::inputs_are_steady(view, expression)? {
        before.steady_spellings.extend(before.spelling.clone());
    }
    Ok(before)
}

/// Whether a deployed expression names a parameter that the given template makes a secret.
fn mentions_new_secret(view: &mut View<'_>, expression: &Value) -> Resolved<bool> {
    for mention in lang::mentions(expression) {
        if let Mention::Reference(name) = mention
            && declaration::is_no_echo_as_given(view, &name)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The value that the deployed stack holds for one of its own outputs.
pub fn held_output(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    let sensitivity = secrecy::of_own_output(view, name);
    secrecy::guarded(view, name, sensitivity, |view| {
        cross_stack::deployed_output(view, Query::Stack(stack.clone()), &stack, name)
    })
}

/// A deployed template with none of these texts keeps its outputs for as long as it keeps its parameters.
const OUTSIDE_INPUTS: [&str; 4] =
    ["AWS::SSM::Parameter::Value<", "AWS::CloudFormation::Stack", "Fn::GetStackOutput", "{{resolve:ssm:"];

pub(super) fn nested_output_is_kept(
    view: &mut View<'_>,
    logical_id: &Text,
    output: &str,
    keeps_properties: bool,
) -> Resolved<bool> {
    let Some(child) = child_with_template(view, logical_id)? else { return Ok(keeps_properties) };
    let child = &mut view.of(child, ViewKind::Predicted);
    let reads_outside = |text: &str| OUTSIDE_INPUTS.iter().any(|input| text.contains(input));
    if keeps_properties && child.stack().local.is_none() && !child.stack().template.any_text(&reads_outside) {
        return Ok(true);
    }
    Ok(is_steady(child, Steady::Output(output.into()))?)
}

/// The predicted output of a nested stack. `None` if the nested stack's next template is not at hand.
pub(super) fn nested_output(view: &mut View<'_>, logical_id: &Text, output: &str) -> Resolved<Option<Marked>> {
    let Some(child) = child_with_template(view, logical_id)? else {
        view.warn(Warning::NestedOutputsUnknown(logical_id.clone()));
        return Ok(None);
    };
    let child = &mut view.of(child, ViewKind::Predicted);
    let output: Marked = child.ask(Node::Output(output.into()))?;
    if child.stack().local.is_none() && output.value.any_text(&|text| text.contains('?')) {
        view.warn(Warning::LossyValue(format!("template of nested stack '{logical_id}'")));
    }
    Ok(Some(output))
}

/// Who will give an export or another stack's output.
pub enum Producer {
    /// This output of a stack that is deployed with this one.
    Selected(StackId, Text),
    /// A selected stack has it now, and will not.
    Nobody,
    /// No selected stack, as far as can be told.
    Account,
}

pub fn exporter(view: &mut View<'_>, name: &Text) -> Resolved<Producer> {
    if view.settings().app.is_empty() {
        return Ok(Producer::Account);
    }
    let place = deployment::place_for_names(view)?;
    if let Some(exported) = predicted_exports(view, Reach::PlainNames)?.find(name, place.as_deref()) {
        return Ok(producer_of(view, exported));
    }
    // The other names may be built from imports, which must be answered without them.
    let owner = exports::fate_of_owner(view, name, place.as_deref())?;
    if let Some(StackFate::Untouched) = owner {
        return Ok(Producer::Account);
    }
    let all_exports = predicted_exports(view, Reach::All)?;
    if let Some(exported) = all_exports.find(name, place.as_deref()) {
        return Ok(producer_of(view, exported));
    }
    match owner {
        None | Some(StackFate::Untouched) => Ok(Producer::Account),
        Some(_) if !all_exports.has_unknown_name => Ok(Producer::Nobody),
        Some(StackFate::Deleted) => Err(Reason::AfterDeployment(name.clone()).into()),
        Some(StackFate::Redeployed(stack)) => {
            let output = output_that_keeps(&mut view.of(stack, ViewKind::Predicted), name)?;
            Ok(Producer::Selected(stack, output.ok_or_else(|| Reason::AfterDeployment(name.clone()))?))
        }
    }
}

/// A stack resolves its imports before it has any new export of its own.
fn producer_of(view: &View<'_>, exported: &Exported) -> Producer {
    if exported.stack == view.id {
        Producer::Account
    } else {
        Producer::Selected(exported.stack, exported.output.clone())
    }
}

/// The output that this stack exports under this name now, if it still will although the name cannot be evaluated.
fn output_that_keeps(view: &mut View<'_>, export: &Text) -> Resolved<Option<Text>> {
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    match view.output_exported_as(stack, export)?.map_err(Reason::lookup("DescribeStacks"))? {
        Some(output) if keeps_export_name(view, &output)? => Ok(Some(output)),
        _ => Ok(None),
    }
}

fn keeps_export_name(view: &mut View<'_>, output: &Text) -> Resolved<bool> {
    let Definitions { deployed, given } = definitions_of(view, "Outputs", output)?;
    match (deployed.get("Export"), given.get("Export")) {
        (Some(deployed), Some(given)) => Ok(steadiness::is_unchanged(view, deployed, given)?),
        _ => Ok(false),
    }
}

pub fn output_producer(view: &mut View<'_>, output: &StackOutput) -> Resolved<Producer> {
    if view.settings().app.is_empty() {
        return Ok(Producer::Account);
    }
    let mut place = deployment::place_for_names(view)?.map(Arc::unwrap_or_clone);
    if let Some(place) = &mut place {
        place.region = output.region.clone().unwrap_or_else(|| place.region.clone());
        let account_of_role = output.role.as_ref().and_then(|role| role.split(':').nth(4));
        place.account = account_of_role.map_or_else(|| place.account.clone(), Text::from);
    }
    Ok(match exports::fate_of_stack(view, &output.stack, place.as_ref())? {
        StackFate::Untouched => Producer::Account,
        StackFate::Redeployed(stack) => Producer::Selected(stack, output.output.clone()),
        StackFate::Deleted => Producer::Nobody,
    })
}

/// CloudFormation does not let an export change while it is imported, unless this very deployment tries to.
pub(super) fn export_is_kept(view: &mut View<'_>, name: &Text) -> Resolved<bool> {
    if view.settings().exports.get(name).is_some() {
        return Ok(false);
    }
    let producer = exporter(view, name)?;
    if let Producer::Selected(stack, output) = &producer
        && !keeps_export_name(&mut view.of(*stack, ViewKind::Predicted), output)?
    {
        return Ok(false);
    }
    if view.settings().has_base && matches!(producer, Producer::Account) {
        return Ok(open_exports::import_is_steady(view, &name.clone().into())?);
    }
    is_kept_by(view, producer)
}

pub(super) fn stack_output_is_kept(view: &mut View<'_>, output: &StackOutput) -> Resolved<bool> {
    let producer = output_producer(view, output)?;
    if view.settings().has_base && matches!(producer, Producer::Account) {
        return Ok(open_exports::stack_output_is_steady(view, output)?);
    }
    is_kept_by(view, producer)
}

fn is_kept_by(view: &mut View<'_>, producer: Producer) -> Resolved<bool> {
    Ok(match producer {
        Producer::Selected(stack, output) => {
            is_steady(&mut view.of(stack, ViewKind::Predicted), Steady::Output(output))?
        }
        Producer::Nobody => false,
        Producer::Account => true,
    })
}

pub fn import(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    if let Some(given) = cross_stack::given_import(view, name) {
        return Ok(given);
    }
    match exporter(view, name)? {
        Producer::Selected(stack, output) => {
            let is_kept = export_is_kept(view, name);
            produced(view, stack, output, Name::Export(name), catch_failure(is_kept)?.unwrap_or(false))
        }
        Producer::Nobody => Err(Reason::NoExport(name.clone()).into()),
        Producer::Account => match catch_failure(cross_stack::import(view, name))? {
            Err(Reason::NoExport(_))
                if !view.settings().app.is_empty() && predicted_exports(view, Reach::All)?.has_unknown_name =>
            {
                Err(Reason::AfterDeployment(name.clone()).into())
            }
            imported => Ok(imported?),
        },
    }
}

pub fn stack_output(view: &mut View<'_>, output: &Arc<StackOutput>) -> Resolved<Marked> {
    match output_producer(view, output)? {
        Producer::Selected(stack, name) => {
            let is_kept = is_steady(&mut view.of(stack, ViewKind::Predicted), Steady::Output(name.clone()))?;
            produced(view, stack, name, Name::StackOutput(output), is_kept)
        }
        Producer::Nobody => {
            Err(Reason::NoOutput { stack: place::stack_name(&output.stack).into(), name: output.output.clone() }.into())
        }
        Producer::Account => cross_stack::stack_output(view, output),
    }
}

/// An output of a selected stack, which the view's stack reads as `name`. A kept output has its deployed value.
fn produced(view: &mut View<'_>, stack: StackId, output: Text, name: Name<'_>, is_kept: bool) -> Resolved<Marked> {
    if is_kept {
        match catch_failure(view.as_kind(ViewKind::Before).resolve(name, Marks::empty()))? {
            Ok(deployed) => return Ok(deployed),
            Err(secret @ Reason::Secret(_)) => return Err(secret.into()),
            Err(_) => {}
        }
    }
    let producer = &mut view.of(stack, ViewKind::Predicted);
    let predicted: Result<Marked, Reason> = catch_failure(producer.ask(Node::Output(output.clone())))?;
    // The deployed stack may hold what cannot be worked out, such as a custom resource's attribute.
    if predicted.is_err()
        && is_steady(producer, Steady::Output(output.clone()))?
        && let Ok(held) = catch_failure(held_output(producer, &output))?
    {
        return Ok(held);
    }
    Ok(predicted?.looked_up())
}
