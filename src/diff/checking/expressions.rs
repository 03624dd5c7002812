//! The expressions that CloudFormation would reject. Only those that the first round has evaluated are looked at.

use indexmap::IndexMap;

use super::{
    subject::{Stack, Subject, certain_or_warned, type_of},
    terms::{descend, surely_reached},
};
use crate::{
    compare::{Key, Shape, Side},
    diff::{Problem, ProblemCode, problems::Tool},
    lang::{self, Language, Mention, Outcome, Outermost},
    prepare,
    report::{Code, Reason, Report, ResourceProblem, catch_failure},
    resource_types::SERVERLESS_PREFIX,
    stack::{
        View,
        predict::{self, Presence},
    },
    step::{Step, together},
    template::{Text, Value},
};

/// These fail only on what the template and its parameters say.
const PURE_FUNCTIONS: [&str; 7] =
    ["Fn::Base64", "Fn::Cidr", "Fn::Join", "Fn::Length", "Fn::Select", "Fn::Split", "Fn::Sub"];

/// Why CloudFormation rejects an expression.
pub(super) struct Fault {
    clause: String,
    remedy: String,
    is_certain: bool,
    is_about_dropped_resource: bool,
}

impl Fault {
    fn new(clause: impl ToString, remedy: impl Into<String>) -> Self {
        Self { clause: clause.to_string(), remedy: remedy.into(), is_certain: true, is_about_dropped_resource: false }
    }

    /// `place` is such as `Resource 'Orders'`.
    pub fn told_of(self, view: &mut View<'_>, place: &str, logical_id: Option<&Text>) -> Option<Problem> {
        let problem =
            Problem::new(ProblemCode::TemplateInvalid, format!("{place} is invalid: {}", self.clause), self.remedy);
        certain_or_warned(view, Problem { resource: logical_id.cloned(), ..problem }, self.is_certain)
    }
}

pub(super) fn of_resource(view: &mut View<'_>, subject: &Subject<'_>) -> Step<Vec<Problem>> {
    // Each expression, and whether it failed in the deployed template too. A denied call may hide that failure.
    let mut expressions: IndexMap<Vec<&str>, bool> = IndexMap::new();
    match subject.change.presence {
        Presence::Added => expressions.extend([(vec!["Properties"], false)]),
        Presence::Stays => {
            for change in &subject.change.changes {
                let mut keys: Vec<&str> = change.path.iter().map_while(Key::name).map(Text::as_str).collect();
                keys.truncate(keys.len() - descend(subject.given, &keys).1.len());
                *expressions.entry(keys).or_default() |=
                    has_invalid_part(&change.before) || change.before.unanswered().is_some();
            }
        }
        _ => return Ok(Vec::new()),
    }
    // An expression that CloudFormation has taken before is not invalid, whatever this engine makes of it.
    let new_ones = expressions.iter().filter(|(_, was_taken)| !**was_taken);
    let faults = together(new_ones.map(|(keys, _)| {
        let mut faults = faults_in(view, subject.stack, descend(subject.given, keys).0)?;
        // SAM moves a function's events and the like into resources that may have other conditions.
        if type_of(subject.given).starts_with(SERVERLESS_PREFIX) {
            faults.iter_mut().for_each(|fault| fault.is_certain &= !fault.is_about_dropped_resource);
        }
        Ok(faults)
    }));
    // Metadata is evaluated only as far as it differs, so only its names are checked.
    let in_metadata = undeclared_names(view, subject.stack, subject.given.get("Metadata").unwrap_or(&Value::Null))?;
    let place = format!("Resource '{}'", subject.logical_id);
    let faults = faults?.into_iter().flatten().chain(in_metadata);
    Ok(faults.filter_map(|fault| fault.told_of(view, &place, Some(subject.logical_id))).collect())
}

pub(super) fn of_output(view: &mut View<'_>, stack: &Stack, name: &Text) -> Step<Vec<Problem>> {
    let Some(output) = stack.template.at(&["Outputs", name]) else { return Ok(Vec::new()) };
    if !matches!(catch_failure(predict::presence(view, "Outputs", name, false))?, Ok(Presence::Added)) {
        return Ok(Vec::new());
    }
    let parts = [output.get("Value"), output.at(&["Export", "Name"])];
    let faults = together(parts.into_iter().flatten().map(|part| faults_in(view, stack, part)))?;
    let place = format!("Output '{name}'");
    Ok(faults.into_iter().flatten().filter_map(|fault| fault.told_of(view, &place, None)).collect())
}

fn has_invalid_part(side: &Side) -> bool {
    match &side.shape {
        Shape::Unknown(unknown) => matches!(unknown.code, Code::InvalidExpression | Code::NotInMap),
        _ => side.members().into_iter().any(has_invalid_part),
    }
}

fn undeclared_names(view: &mut View<'_>, stack: &Stack, expression: &Value) -> Step<Vec<Fault>> {
    let is_declared =
        |name: &Text| ["Resources", "Parameters"].iter().any(|in_| stack.template.at(&[in_, name]).is_some());
    let mut references = Vec::new();
    for mention in lang::mentions(&surely_reached(view, expression)?) {
        if let Mention::Reference(name) | Mention::Attribute { resource: name, .. } = mention
            && !is_declared(&name)
            && !name.starts_with("AWS::")
        {
            references.push(Value::record([("Ref", name.into())]));
        }
    }
    faults_in(view, stack, &Value::list(references))
}

fn faults_in(view: &mut View<'_>, stack: &Stack, expression: &Value) -> Step<Vec<Fault>> {
    if !expression.has_expression() || view.stack().template.unknown_macro().is_some() {
        return Ok(Vec::new());
    }
    let reached = surely_reached(view, expression)?;
    let faults = together(lang::outermost(&reached, "").into_iter().map(|(_, found)| {
        let Outermost::Expression(function) = found else { return Ok(Vec::new()) };
        let Outcome::Residual(_, reports) = Language::new(view).evaluate(function)?.outcome else {
            return Ok(Vec::new());
        };
        let names = Named::in_expression(function);
        Ok(reports.iter().filter_map(|report| fault_behind(view, stack, report, &names)).collect())
    }))?;
    Ok(faults.into_iter().flatten().collect())
}

/// What an expression names itself. A reason may also come from far away, as from the output behind an import.
#[derive(Default)]
struct Named {
    names: foldhash::HashSet<Text>,
    /// Each output of a nested stack that is read, with the logical id of that stack.
    outputs: Vec<(Text, Text)>,
    has_attribute: bool,
}

impl Named {
    fn in_expression(expression: &Value) -> Self {
        let mut named = Self::default();
        for mention in lang::mentions(expression) {
            match mention {
                Mention::Reference(name) => drop(named.names.insert(name)),
                Mention::Attribute { resource, attribute } => {
                    named
                        .outputs
                        .extend(attribute.strip_prefix("Outputs.").map(|name| (resource.clone(), name.into())));
                    named.names.insert(resource);
                    named.has_attribute = true;
                }
                _ => {}
            }
        }
        named
    }
}

fn fault_behind(view: &View<'_>, stack: &Stack, report: &Report, named: &Named) -> Option<Fault> {
    let reason = &report.reason;
    let is_own = |function: &Text| *function == report.intrinsic && PURE_FUNCTIONS.contains(&function.as_str());
    let fix_arguments = |function: &Text| format!("correct the arguments of that {function}");
    Some(match reason {
        Reason::Undeclared(name) if named.names.contains(name) => undeclared(stack.tool, name),
        Reason::Resource { name, problem: ResourceProblem::Dropped(condition) } if named.names.contains(name) => {
            let function = stack.tool.choose("`Fn.conditionIf`", "an Fn::If");
            let clause = format!("it refers to '{name}', whose condition '{condition}' is false");
            let remedy = format!(
                "give it the condition '{condition}' too, or put the reference in {function} on that condition"
            );
            Fault { is_about_dropped_resource: true, ..Fault::new(clause, remedy) }
        }
        Reason::NotInMap(_) | Reason::Redacted { code: Code::NotInMap, .. } if report.intrinsic == "Fn::FindInMap" => {
            not_in_map(reason)
        }
        // An attribute may have another length or type than its read shows.
        Reason::Invalid { function, .. } if is_own(function) => {
            Fault { is_certain: !named.has_attribute, ..Fault::new(reason, fix_arguments(function)) }
        }
        // The argument is left out, since it may be a password.
        Reason::WrongType { function, expected, .. } if is_own(function) => Fault {
            is_certain: !named.has_attribute,
            ..Fault::new(format!("{function} expects {expected}"), fix_arguments(function))
        },
        Reason::Condition { name, cause } => return of_condition(stack.tool, name, cause),
        _ => {
            let Reason::NoOutput { name, .. } = reason.root() else { return None };
            let (child, _) = named.outputs.iter().find(|(_, output)| output == name)?;
            let local = view.stack().local.as_ref().and_then(|local| local.nested(child)?.read().ok());
            let declare = stack.tool.choose("add a `CfnOutput` with that logical id to", "add that output to");
            Fault {
                is_certain: local.is_some_and(|local| prepare::unknown_macro(&local.root).is_none()),
                ..Fault::new(
                    format!("it reads the output '{name}', which the nested stack '{child}' will not have"),
                    format!("{declare} the nested stack, or stop reading it"),
                )
            }
        }
    })
}

/// The fault in a condition that has no value for this `cause`, unless that is merely not known.
pub(super) fn of_condition(tool: Tool, name: &Text, cause: &Reason) -> Option<Fault> {
    let mut cause = cause;
    let mut name = name;
    while let Reason::Condition { name: inner_name, cause: inner } = cause {
        (name, cause) = (inner_name, inner);
    }
    match cause {
        Reason::Invalid { function, .. } if function == "Conditions" => Some(Fault::new(
            format!("the template declares no condition '{name}'"),
            tool.choose(
                "create that `CfnCondition` in the same stack",
                "declare it under Conditions, or correct its name",
            ),
        )),
        Reason::Undeclared(inner) => {
            let fault = undeclared(tool, inner);
            Some(Fault { clause: format!("in its condition '{name}', {}", fault.clause), ..fault })
        }
        Reason::NotInMap(_) => Some(not_in_map(cause)),
        _ => None,
    }
}

fn undeclared(tool: Tool, name: &Text) -> Fault {
    let remedy = tool.choose(
        "refer to the construct itself, and not to its logical id, so that the CDK passes the value between stacks",
        "declare it, correct its name, or import the value from the stack that has it",
    );
    Fault::new(format!("the template declares no parameter or resource '{name}'"), remedy)
}

fn not_in_map(reason: &Reason) -> Fault {
    Fault::new(reason, "add that entry to the mapping, or correct the keys")
}
