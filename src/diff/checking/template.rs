//! What CloudFormation rejects before it looks at any resource's properties.

use super::{
    expressions,
    subject::{Stack, dependencies_of},
    terms::surely_reached,
};
use crate::{
    diff::{Problem, ProblemCode},
    facts::Facts,
    lang::{self, Language},
    report::{Reason, catch_failure},
    resource_types::failures::{SECTION_QUOTAS, TEMPLATE_BYTES_QUOTA},
    stack::{
        self, View,
        predict::{self, Presence},
    },
    step::{Step, together, with_room_to_recurse},
    template::{Text, Value, syntax},
};

pub(super) fn problems(view: &mut View<'_>, stack: &Stack) -> Step<Vec<Problem>> {
    let mut problems: Vec<Problem> = status(view, stack)?.into_iter().collect();
    if view.stack().template.unknown_macro().is_none() {
        problems.extend(quotas(view, stack));
        problems.extend(conditions(view, stack)?);
        problems.extend(dependencies(view, stack)?);
        problems.extend(stray_parameters(view, stack)?);
    }
    Ok(problems)
}

/// A nested stack follows its parent. An operation that is under way ends by itself, and one that has failed with no
/// rollback can be retried.
fn status(view: &mut View<'_>, stack: &Stack) -> Step<Option<Problem>> {
    let Some(name) = stack::deployed_name(view)?.filter(|_| view.stack().parent.is_none()) else { return Ok(None) };
    let Ok(Some(status)) = stack::unsettled_status(view, &name)? else { return Ok(None) };
    let label = &view.stack().label;
    let command = |cdk: &str, aws: &str| {
        stack.tool.choose(format!("`cdk {cdk} {label}`"), format!("`aws cloudformation {aws} --stack-name {name}`"))
    };
    let remedy = match status.as_str() {
        "UPDATE_ROLLBACK_FAILED" => {
            format!("mend what the stack's events show, and run {}", command("rollback", "continue-update-rollback"))
        }
        "DELETE_FAILED" | "IMPORT_ROLLBACK_FAILED" => format!(
            "mend what the stack's events show, save the data that you need, and delete the stack with {}",
            command("destroy", "delete-stack")
        ),
        _ => return Ok(None),
    };
    let clause = format!("The stack is {status}, in which CloudFormation refuses any update");
    Ok(Some(Problem::new(ProblemCode::StackNotUpdatable, clause, remedy)))
}

fn quotas(view: &View<'_>, stack: &Stack) -> Vec<Problem> {
    let split =
        stack.tool.choose("move constructs to a `NestedStack` or another stack", "move a part to a nested stack");
    let problem = |clause| Problem::new(ProblemCode::TemplateInvalid, clause, split);
    let mut problems = Vec::new();
    for (section, most) in SECTION_QUOTAS {
        let count = stack.section(section).iter().filter(|(key, _)| !syntax::adds_siblings(key)).count();
        // A stack that is past a quota already shows that the quota does not hold for it.
        let deployed = match section {
            "Resources" => stack.deployed_resource_count,
            "Outputs" => stack.deployed_output_count,
            _ => 0,
        };
        if count > most && deployed <= most {
            problems.push(problem(format!("The template has {count} {section}, and CloudFormation takes {most}")));
        }
    }
    let written = view.stack().template.document.whole().as_ref().map(|template| &template.root);
    if written.is_ok_and(|root| root.weight() > TEMPLATE_BYTES_QUOTA && least_bytes(root) > TEMPLATE_BYTES_QUOTA) {
        problems
            .push(problem("The template has more than 1 MB, which is the most that CloudFormation takes".to_owned()));
    }
    problems
}

/// No spelling of the value is shorter, in JSON or in YAML.
fn least_bytes(value: &Value) -> usize {
    with_room_to_recurse(|| match value {
        Value::String(text) | Value::Number(text) => text.len() + 1,
        Value::List(items) => items.iter().map(least_bytes).sum(),
        _ => {
            value.entries().iter().map(|(key, member)| key.trim_start_matches("Fn::").len() + least_bytes(member)).sum()
        }
    })
}

fn conditions(view: &mut View<'_>, stack: &Stack) -> Step<Vec<Problem>> {
    let resources = stack.section("Resources").iter().map(|(key, entry)| ("Resource", key, entry));
    let outputs = stack.section("Outputs").iter().map(|(key, entry)| ("Output", key, entry));
    // An entry that is not touched has been deployed with its condition as that is now.
    let touched = resources.filter(|(_, key, _)| stack.touched.contains_key(*key));
    let problems = together(touched.chain(outputs).map(|(noun, key, entry)| {
        let Some(Value::String(name)) = entry.get("Condition") else { return Ok(None) };
        let Err(reason) = catch_failure(Language::new(view).condition(name))? else { return Ok(None) };
        let fault = expressions::of_condition(stack.tool, name, &reason);
        Ok(fault.and_then(|fault| fault.told_of(view, &format!("{noun} '{key}'"), (noun == "Resource").then_some(key))))
    }))?;
    Ok(problems.into_iter().flatten().collect())
}

fn dependencies(view: &mut View<'_>, stack: &Stack) -> Step<Vec<Problem>> {
    let mut problems = Vec::new();
    for (logical_id, resource) in stack.section("Resources") {
        for name in dependencies_of(resource).iter().filter(|name| *stack.resource(name) == Value::Null) {
            if is_undeclared(view, stack, name)? && will_be_there(view, logical_id)? {
                let clause =
                    format!("Resource '{logical_id}' depends on '{name}', which the template does not declare");
                let remedy = stack.tool.choose(
                    "call `node.addDependency` with the construct itself, and write no logical id into `DependsOn`",
                    "remove that name from its DependsOn, or correct it",
                );
                problems.push(Problem::new(ProblemCode::TemplateInvalid, clause, remedy).about(logical_id));
            }
        }
    }
    Ok(problems)
}

/// `Ref` knows the resources that SAM, a module or a loop may give.
fn is_undeclared(view: &mut View<'_>, stack: &Stack, name: &Text) -> Step<bool> {
    if stack.template.at(&["Parameters", name]).is_some() {
        return Ok(true);
    }
    let value = catch_failure(lang::value_of(view, &Value::record([("Ref", name.clone().into())])))?;
    Ok(matches!(value, Err(Reason::Undeclared(_))))
}

pub(super) fn will_be_there(view: &mut View<'_>, logical_id: &Text) -> Step<bool> {
    Ok(matches!(catch_failure(predict::presence(view, "Resources", logical_id, false))?, Ok(Presence::Added)))
}

/// The parameters that the parent passes to this nested stack, and that this stack does not declare.
fn stray_parameters(view: &mut View<'_>, stack: &Stack) -> Step<Vec<Problem>> {
    let Some((mut parent, logical_id)) = view.in_parent() else { return Ok(Vec::new()) };
    let passed = parent.stack().template.document.at(&["Resources", &logical_id, "Properties", "Parameters"]);
    let passed = passed.filter(Value::is_map).unwrap_or_default();
    let mut strays = Vec::new();
    for (name, value) in passed.entries() {
        if stack.template.at(&["Parameters", name]).is_some() || syntax::adds_siblings(name) {
            continue;
        }
        let value = surely_reached(&mut parent, value)?;
        let may_be_left_out =
            value == Value::Null || value.any_text(&|text| text == syntax::NO_VALUE || text == "Fn::If");
        if !may_be_left_out && will_be_there(&mut parent, &logical_id)? {
            strays.push(name);
        }
    }
    let mut problems = Vec::new();
    for name in strays {
        // A transform may have taken a parameter out of the deployed template.
        if view.stack().local.is_none()
            && let Some(deployed) = stack::deployed_name(view)?
            && view.has_entry(deployed, "Parameters", name)? != Ok(false)
        {
            continue;
        }
        let clause = format!("The parent stack passes the parameter '{name}', which this template does not declare");
        let remedy = stack.tool.choose(
            format!(
                "remove '{name}' from the nested stack's `parameters`, or add a `CfnParameter` with that logical id"
            ),
            format!("remove '{name}' from the Parameters of '{logical_id}', or declare it in the nested template"),
        );
        problems.push(Problem::new(ProblemCode::TemplateInvalid, clause, remedy));
    }
    Ok(problems)
}
