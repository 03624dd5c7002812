//! The outputs of a nested stack, as its parent reads them back.

use smol_str::format_smolstr;

use super::cross_stack;
use crate::{
    facts::{Facts, NoAnswer, Query},
    lang::{self, Language, Marked},
    report::{Reason, Resolved},
    stack::{
        secrecy,
        world::{Node, Resource, View, ViewKind, definitions::definition, deployment, listing, nested},
    },
    template::{Text, Value},
};

/// The attribute `Outputs.{name}` of a nested stack.
pub fn output(view: &mut View<'_>, resource: &Resource, name: &str) -> Resolved<Marked> {
    if resource.stack.is_empty() {
        return Err(deployment::no_stack(view, &resource.logical_id).into());
    }
    let arn = listing::physical_id(view, resource)?;
    if let Some(hosted) = nested::hosted_child(view, &resource.logical_id, &arn)? {
        return view.of(hosted, ViewKind::Given).ask(Node::Output(name.into()));
    }
    let attribute = format_smolstr!("Outputs.{name}");
    let sensitivity = secrecy::of_attribute(view, &resource.logical_id, &resource.resource_type, &attribute)?;
    let full_name = format_smolstr!("{}.{attribute}", resource.logical_id);
    let guarded = secrecy::guarded(view, &full_name, sensitivity, |view| {
        cross_stack::deployed_output(view, Query::outputs(arn.clone()), &arn, name)
    });
    // If the nested stack cannot be described, that is the cause, and there is no value to withhold.
    if let Err(why @ NoAnswer::Refused(_)) = view.status(Query::outputs(arn))? {
        return Err(Reason::Lookup { api: "DescribeStacks", why }.into());
    }
    guarded
}

/// An output of this stack, evaluated from the view's template.
pub fn evaluate_output(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    let stack = deployment::real_name(view)?.unwrap_or_else(|| view.stack().label.clone());
    let missing = || Reason::NoOutput { stack: stack.clone(), name: name.clone() };
    let expression = definition(view, &["Outputs", name, "Value"])?.ok_or_else(missing)?;
    if let Some(Value::String(condition)) = definition(view, &["Outputs", name, "Condition"])?
        && !Language::new(view).condition(&condition)?
    {
        return Err(missing().into());
    }
    let Marked { value, marks } = view.value_of(&expression)?.ok_or_else(missing)?;
    // An output is always text.
    let value = lang::text("Fn::GetAtt", &value).map_or(value, Value::from);
    Ok(Marked { value, marks: marks.in_new_text() })
}
