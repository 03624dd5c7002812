//! Whether a template has put a secret somewhere. It is decided from the text of the templates, in every branch,
//! before any value is read. A deployed value is judged by what was deployed, and only in a settled stack.

use std::sync::Arc;

use super::{Sensitivity, assembled};
use crate::{
    facts::{Facts, NoAnswer, Query},
    lang::{self, Marked, Marks, Mention, StackOutput, may_hold_dynamic_reference},
    report::{Reason, Resolved, any_true, catch_failure},
    stack::world::{
        Declaration, Fallback, Node, ParameterInput, SecretSite, StackId, StackName, View, ViewKind, app,
        declaration::is_no_echo_as_given,
        definitions::{self, as_read, declared_type},
        deployment::{self, MASK},
        nested,
    },
    template::{Call, Text, Value, syntax},
};

/// `Ok(true)` is a secret, `Ok(false)` is none, and a failure says why it is unknown.
type Verdict = Resolved<bool>;

const NOT_IN_TEMPLATE: Reason = Reason::Unreadable("The deployed template lacks the resource that it comes from");
const FROM_MODULE: Reason = Reason::Unreadable("It comes from a resource inside a module");
const BUILT_NAME: Reason = Reason::Unreadable("It comes from a macro, or from a name that is built");

pub fn judge(view: &mut View<'_>, site: &SecretSite) -> Verdict {
    match site {
        SecretSite::Property(logical_id, property) => judge_property(view, logical_id, property, None),
        SecretSite::Output(name) => {
            require_settled(view)?;
            let value = as_read(view, &["Outputs", name, "Value"])?;
            holds_secret(view, &value.unwrap_or_default())
        }
        SecretSite::Parameter(name) => judge_parameter(view, name),
        SecretSite::Export(name) => judge_export(view, name),
        SecretSite::StackOutput(output) => judge_stack_output(view, output),
    }
}

/// While a stack changes, its values may come from a template other than the one that AWS gives.
fn require_settled(view: &mut View<'_>) -> Resolved<()> {
    if !view.is_deployed_view() {
        return Ok(());
    }
    let name = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    view.want(Query::Template(name.clone()));
    // A nested stack is described anyway, for the output that its parent reads.
    let described = if view.stack().parent.is_some() { Query::outputs(name) } else { Query::Stack(name) };
    let has_status = deployment::require_settled(view, described)?;
    match view.stack().parent.clone() {
        // Some hosts give only the outputs of a nested stack, which changes when its parent does.
        Some(parent) if !has_status => require_settled(&mut view.of(parent.stack, ViewKind::Deployed)),
        _ => Ok(()),
    }
}

/// Judges a property or, with `key`, one entry of the map that it is.
fn judge_property(view: &mut View<'_>, logical_id: &str, property: &str, key: Option<&str>) -> Verdict {
    require_settled(view)?;
    // The entry is read by itself where it can be, since another in the map may be a password, and reads are recorded.
    if let Some(key) = key
        && let Ok(entry) = catch_failure(as_read(view, &["Resources", logical_id, "Properties", property, key]))?
    {
        match entry {
            Some(entry) if entry.get(syntax::TRANSFORM).is_none() => return holds_secret(view, &entry),
            None if declared_type(view, logical_id)?.is_some() => return Ok(false),
            _ => {}
        }
    }
    let path = ["Resources", logical_id, "Properties", property];
    if let Some(key) = key
        && view.is_deployed_view()
        && let Some(stack) = deployment::asked_name(view)?
        && let Ok(Some(entries)) =
            view.condensed_definition(Query::Template(stack), &["$entry", key], &path, |map| entry_in(map, key))?
        && declared_type(view, logical_id)?.is_some()
    {
        return holds_secret(view, &entries);
    }
    let Some(value) = as_read(view, &path)? else {
        return if declared_type(view, logical_id)?.is_some() { Ok(false) } else { Err(NOT_IN_TEMPLATE.into()) };
    };
    holds_secret(view, &key.map_or_else(|| value.clone(), |key| entry_in(&value, key)))
}

/// What a map has under `key`, in each branch of any `Fn::If` around that map. Any other function may give anything.
fn entry_in(map: &Value, key: &str) -> Value {
    match Call::of(map) {
        Some(Call::If { if_true, if_false, .. }) => Value::list(vec![entry_in(if_true, key), entry_in(if_false, key)]),
        Some(Call::NoValue) => Value::Null,
        _ if map.is_map() || !map.has_expression() => map.get(key).cloned().unwrap_or_default(),
        _ => Value::record([(syntax::TRANSFORM, Value::Null)]),
    }
}

fn judge_parameter(view: &mut View<'_>, name: &Text) -> Verdict {
    let stack = view.stack();
    let input = match (stack.parameters.get(name), &stack.fallback) {
        (None, Fallback::Input(input)) => Some(input),
        (input, _) => input,
    };
    let is_given_a_secret = match input {
        Some(ParameterInput::Withheld) => true,
        Some(ParameterInput::Value(given)) => {
            given.marks.contains(Marks::SECRET) || may_hold_dynamic_reference(&given.value)
        }
        _ => false,
    };
    if is_given_a_secret || Declaration::of(view, name)?.is_some_and(|declaration| declaration.no_echo) {
        return Ok(true);
    }
    // A parameter that the deployment makes `NoEcho` may keep its value, so the old value is a secret too.
    if view.settings().predicts && is_no_echo_as_given(view, name)? {
        return Ok(true);
    }
    if as_read(view, &["Parameters", name, "Default"])?.as_ref().is_some_and(may_hold_dynamic_reference) {
        return Ok(true);
    }
    if let Some(parent) = nested::parent(view)? {
        let kind = view.kind;
        return judge_property(&mut view.of(parent.stack, kind), &parent.logical_id, "Parameters", Some(name));
    }
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(false) };
    match view.parameter_value(stack, name)? {
        Ok(Some(value)) => Ok(value == MASK || may_hold_dynamic_reference(&value.into())),
        Ok(None) | Err(NoAnswer::Empty) => Ok(false),
        Err(why) => Err(Reason::Lookup { api: "DescribeStacks", why }.into()),
    }
}

/// Judges an export by the deployed stack that has it. If that stack is not the app's, the app's local templates
/// decide. A prediction always heeds the local templates too, since an export that becomes a secret may keep its value.
fn judge_export(view: &mut View<'_>, name: &Text) -> Verdict {
    let owner = app::exporter(view, name)?;
    if owner.is_none() || view.settings().predicts {
        let mut outputs = app::local_outputs_exported_as(view, name)?;
        // A stack in another region may export the same name.
        outputs
            .retain(|(local, _)| owner.is_none_or(|owner| top_level_name(view, owner) == top_level_name(view, *local)));
        if any_local_secret(view, outputs)? {
            return Ok(true);
        }
    }
    let Some(owner) = owner else { return Ok(false) };
    let owner = &mut view.of(owner, ViewKind::Deployed);
    require_settled(owner)?;
    let stack = deployment::asked_name(owner)?.ok_or(Reason::StackNotDeployed)?;
    let output = owner.output_exported_as(stack, name)?.map_err(Reason::lookup("DescribeStacks"))?;
    let output = output.ok_or(Reason::Unreadable("The stack that exports it names no such export"))?;
    owner.ask(Node::MayBeSecret(SecretSite::Output(output)))
}

fn top_level_name<'a>(view: &'a View<'_>, stack: StackId) -> Option<&'a Text> {
    let stack = view.stack_of(stack);
    match (&stack.parent, &stack.name) {
        (Some(parent), _) => top_level_name(view, parent.stack),
        (None, StackName::Asked(name) | StackName::Planned(name)) => Some(name),
        _ => None,
    }
}

fn judge_stack_output(view: &mut View<'_>, output: &StackOutput) -> Verdict {
    let owner = app::owner_of_output(view, output)?;
    if owner.is_none() || view.settings().predicts {
        let stacks = app::local_stacks_named(view, &output.stack);
        if any_local_secret(view, stacks.into_iter().map(|stack| (stack, output.output.clone())).collect())? {
            return Ok(true);
        }
    }
    let Some(owner) = owner else { return Ok(false) };
    view.of(owner, ViewKind::Deployed).ask(Node::MayBeSecret(SecretSite::Output(output.output.clone())))
}

/// Whether a local template puts a secret in any of these outputs. A local template says nothing of what is deployed,
/// so a doubt counts as "no": the deployed value then comes from somebody else's stack, and is open.
fn any_local_secret(view: &mut View<'_>, outputs: Vec<(StackId, Text)>) -> Verdict {
    let verdicts = outputs
        .into_iter()
        .map(|(stack, output)| view.of(stack, ViewKind::Given).ask(Node::MayBeSecret(SecretSite::Output(output))));
    Ok(catch_failure(any_true(verdicts))?.unwrap_or(false))
}

/// Whether any branch of `expression` draws on a secret.
fn holds_secret(view: &mut View<'_>, expression: &Value) -> Verdict {
    if may_hold_dynamic_reference(expression) {
        return Ok(true);
    }
    let is_secret = any_true(lang::mentions(expression).iter().map(|mention| judge_mention(view, mention)))?;
    Ok(is_secret || assembled::is_dynamic_reference(view, expression)?)
}

fn judge_mention(view: &mut View<'_>, mention: &Mention) -> Verdict {
    let sensitivity = match mention {
        Mention::Anything => return Err(BUILT_NAME.into()),
        Mention::Map(name) => return judge_map(view, name.as_deref()),
        Mention::Reference(name) if name.starts_with("AWS::") => Sensitivity::Open,
        Mention::Reference(name) => match Declaration::of(view, name)? {
            Some(_) => Sensitivity::Like(view.id, SecretSite::Parameter(name.clone())),
            None if definitions::has_unknown_type(view, name)? => return Err(FROM_MODULE.into()),
            None => super::of_reference(&declared_type(view, name)?.unwrap_or_default()),
        },
        Mention::Attribute { resource, attribute } => {
            if definitions::has_unknown_type(view, resource)? || is_joined(view, resource, attribute)? {
                return Err(FROM_MODULE.into());
            }
            let resource_type = declared_type(view, resource)?.unwrap_or_default();
            super::of_attribute(view, resource, &resource_type, attribute)?
        }
        Mention::Export(_) | Mention::StackOutput(_)
            if view.settings().app.is_empty() && !app::may_have_family(view)? =>
        {
            Sensitivity::Open
        }
        Mention::Export(name) => {
            let name = lang::text("Fn::ImportValue", &name_from(view, name)?)?;
            Sensitivity::Like(view.id, SecretSite::Export(name))
        }
        Mention::StackOutput(fields) => {
            let output = StackOutput::parse(&name_from(view, fields)?)?;
            Sensitivity::Like(view.id, SecretSite::StackOutput(Arc::new(output)))
        }
    };
    match sensitivity {
        Sensitivity::Open => Ok(false),
        Sensitivity::Secret => Ok(true),
        Sensitivity::Like(stack, site) => {
            let kind = view.kind;
            view.of(stack, kind).ask(Node::MayBeSecret(site))
        }
    }
}

/// Whether a processed template has kept `Store.Files` for what it declares as `StoreFiles`.
fn is_joined(view: &mut View<'_>, resource: &str, attribute: &str) -> Resolved<bool> {
    if declared_type(view, resource)?.is_some() {
        return Ok(false);
    }
    let joined: String = resource.split('.').chain(attribute.split('.')).take(2).collect();
    Ok(matches!(catch_failure(declared_type(view, &joined))?, Ok(Some(_))))
}

/// Judges one map or, with no name, all of them.
fn judge_map(view: &mut View<'_>, name: Option<&str>) -> Verdict {
    let path: Vec<&str> = std::iter::once("Mappings").chain(name).collect();
    if view.is_deployed_view()
        && let Some(stack) = deployment::asked_name(view)?
        && let Some(verdict) = view.holds_dynamic_reference(stack, &path, may_hold_dynamic_reference)?
    {
        return Ok(verdict);
    }
    // The template is a local one, or a snapshot holds the map itself.
    Ok(as_read(view, &path)?.as_ref().is_some_and(may_hold_dynamic_reference))
}

/// The value of an expression that names an export or an output.
fn name_from(view: &mut View<'_>, expression: &Value) -> Resolved<Value> {
    match catch_failure(view.value_of(expression))? {
        Ok(Some(Marked { value, marks })) if !marks.may_be_secret() => Ok(value),
        Err(reason @ Reason::Lookup { .. }) => Err(reason.into()),
        _ => Err(BUILT_NAME.into()),
    }
}
