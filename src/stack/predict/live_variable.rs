//! A variable as the deployed function has it. Nothing tells what went into its value, so it counts as a secret.

use crate::{
    facts::{Facts, Query},
    lang::Marks,
    report::{Reason, Resolved, catch_failure},
    stack::{
        predict,
        resolve::resources,
        secrecy,
        world::{Resource, View, ViewKind, deployment, listing},
    },
    template::{Text, Value},
};

const FUNCTION: &str = "AWS::Lambda::Function";
/// Lambda leaves these out of a read if the reader may not decrypt them.
const VARIABLES: &[&str] = &["Environment", "Variables"];

pub enum LiveVariable {
    Set(Text),
    /// The function has variables, and this is none of them.
    Unset,
    /// No deployed function is known to have the value that the expression would give.
    NotAsDeployed,
}

/// The variable `name` of a function. `expression` gives it, and stands at `path` in the view's template.
pub fn live_variable(
    view: &mut View<'_>,
    logical_id: &Text,
    name: &Text,
    path: &[&str],
    expression: &Value,
) -> Resolved<LiveVariable> {
    let Ok(Some(function_name)) = catch_failure(function_deployed_with(view, logical_id, path, expression))? else {
        return Ok(LiveVariable::NotAsDeployed);
    };
    secrecy::require_revealed(view, name)?;
    let query = Query::DecryptedRead { resource_type: FUNCTION.into(), identifier: function_name, property: VARIABLES };
    let read = view.off_the_record_if(Marks::SECRET, |view| view.part(query, VARIABLES))?;
    let variables = read
        .map_err(Reason::lookup("GetResource"))?
        .ok_or(Reason::Unreadable("its read has no variables, as happens without kms:Decrypt"))?;
    Ok(match variables.get(name) {
        Some(Value::String(text)) => LiveVariable::Set(text.clone()),
        Some(_) => LiveVariable::NotAsDeployed,
        None => LiveVariable::Unset,
    })
}

/// The name of the function, if it was deployed with this very expression and the same inputs.
fn function_deployed_with(
    view: &mut View<'_>,
    logical_id: &Text,
    path: &[&str],
    expression: &Value,
) -> Resolved<Option<Text>> {
    if let Some(stack) = deployment::asked_name(view)? {
        view.want(Query::Template(stack));
    }
    let function = resources::resource(&mut view.as_kind(ViewKind::Given), logical_id)?;
    let Resource { stack, resource_type, is_imported, .. } = function.as_ref();
    if stack.is_empty() || *is_imported || resource_type != FUNCTION || !deployment::is_settled(view, stack)? {
        return Ok(None);
    }
    let Some(deployed) = predict::deployed_definition(view, path)? else { return Ok(None) };
    if !predict::has_deployed_value(view, &deployed, expression)? {
        return Ok(None);
    }
    Ok(Some(listing::physical_id(view, &function)?))
}
