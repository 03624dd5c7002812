//! Secrets that a template has written out: text that it passes to a `NoEcho` parameter of a nested stack, and the
//! credentials of a resource that comes or goes. They are withheld from both sides of the comparison.

use super::{
    change::{PropertyChange, deployed_type},
    children::local_child,
    deployed::is_written_alike,
    markers::Marker,
    parameters::declared_parameters,
};
use crate::{
    compare::{Key, Shape, Side},
    facts::{Facts, STACK_NOT_FOUND},
    report::{Reason, Resolved, catch_failure},
    resource_types::{TEMPLATE_PROPERTIES, is_credential_property, is_nested_stack},
    stack::{View, ViewKind, deployment::MASK, parameters::Declaration, resources},
    template::{Call, Text, Value},
};

const PASSED: [&str; 2] = ["Properties", "Parameters"];

/// Which of the parameters of a nested stack are secrets.
#[derive(Default)]
pub(super) struct Secrets {
    /// Those that are `NoEcho` in its deployed or its local template, in order.
    names: Vec<Text>,
    /// Whether any may be one, since the deployed stack cannot be described or a declaration cannot be read.
    is_unknown: bool,
    /// Whether any may be one if the stack gets another template, since that is not at hand.
    lacks_template: bool,
    /// Whether the resource goes, so that its credentials would be shown for the first time.
    withholds_credentials: bool,
}

/// The secrets that may be among what differs in the definition of this resource. `given` is null if it goes.
pub(super) fn secrets_of(view: &mut View<'_>, logical_id: &Text, given: &Value) -> Resolved<Secrets> {
    let goes = *given == Value::Null;
    let resource_type =
        if goes { deployed_type(view, logical_id)? } else { given.get("Type").and_then(Value::as_text).cloned() };
    let mut secrets = Secrets::default();
    if resource_type.is_some_and(|name| is_nested_stack(&name)) {
        let has_plain_properties = given.get("Properties").is_none_or(Value::is_map);
        let path = ["Resources", logical_id, "Properties", "Parameters"];
        if goes || !has_plain_properties || !is_written_alike(view, &path)? {
            secrets = of_nested_stack(view, logical_id)?;
        }
    }
    Ok(Secrets { withholds_credentials: goes && !view.settings().reveal_secrets, ..secrets })
}

fn of_nested_stack(view: &mut View<'_>, logical_id: &Text) -> Resolved<Secrets> {
    let mut secrets = Secrets::default();
    match catch_failure(resources::nested_arn(view, logical_id))? {
        Ok(arn) => match view.parameters_holding(arn, MASK)? {
            Ok(names) => secrets.names = names,
            Err(why) => secrets.is_unknown = !why.is_refusal(STACK_NOT_FOUND),
        },
        Err(reason) => secrets.is_unknown = matches!(reason, Reason::Lookup { .. }),
    }
    match local_child(view, logical_id)? {
        Some(child) => {
            let child = &mut view.of(child, ViewKind::Given);
            for (name, _) in declared_parameters(child).entries() {
                let declaration = catch_failure(Declaration::of(child, name))?;
                if !declaration.is_ok_and(|declaration| declaration.is_none_or(|declaration| !declaration.no_echo)) {
                    secrets.names.push(name.clone());
                }
            }
        }
        None => secrets.lacks_template = true,
    }
    secrets.names.sort_unstable();
    let withholds_in_doubt = !view.settings().reveal_secrets;
    secrets.is_unknown &= withholds_in_doubt;
    secrets.lacks_template &= withholds_in_doubt;
    Ok(secrets)
}

impl Secrets {
    pub(super) fn out_of_deployed(&self, deployed: &Value, given: &Value) -> Value {
        let deployed = self.out_of(deployed, given, gets_other_template(deployed, given), "before");
        if self.withholds_credentials { without_credentials(&deployed) } else { deployed }
    }

    pub(super) fn out_of_given(&self, given: &Value, deployed: &Value) -> Value {
        self.out_of(given, deployed, gets_other_template(deployed, given), "after")
    }

    fn includes(&self, name: &Text, gets_other_template: bool) -> bool {
        self.is_unknown || (self.lacks_template && gets_other_template) || self.names.binary_search(name).is_ok()
    }

    /// `resource`, without the secrets that it passes and `other` does not. `side` keeps two of them from looking alike.
    fn out_of(&self, resource: &Value, other: &Value, gets_other_template: bool, side: &str) -> Value {
        if self.names.is_empty() && !self.is_unknown && !(self.lacks_template && gets_other_template) {
            return resource.clone();
        }
        withhold(resource, other, &PASSED, &|name| self.includes(name, gets_other_template), side)
    }
}

fn gets_other_template(deployed: &Value, given: &Value) -> bool {
    let differs = |name: &&str| deployed.at(&["Properties", name]) != given.at(&["Properties", name]);
    let has_built_properties = given.get("Properties").is_some_and(|properties| !properties.is_map());
    *given != Value::Null && (has_built_properties || TEMPLATE_PROPERTIES.iter().any(differs))
}

/// Follows `keys` to the map of parameters, in both branches of each `Fn::If` on the way.
fn withhold(value: &Value, other: &Value, keys: &[&str], is_secret: &dyn Fn(&Text) -> bool, side: &str) -> Value {
    if value == other || !value.is_container() || is_bare_name(value) {
        return value.clone();
    }
    if let Some(Call::If { condition, if_true, if_false }) = Call::of(value) {
        let (other_if_true, other_if_false) = match Call::of(other) {
            Some(Call::If { if_true, if_false, .. }) => (if_true, if_false),
            _ => (&Value::Null, &Value::Null),
        };
        let if_true = withhold(if_true, other_if_true, keys, is_secret, side);
        let if_false = withhold(if_false, other_if_false, keys, is_secret, side);
        return Value::record([("Fn::If", Value::list(vec![condition.clone(), if_true, if_false]))]);
    }
    if !value.is_map() {
        return Marker::Withheld(side).into_value();
    }
    let member = |(key, member): &(Text, Value)| {
        let counterpart = other.get(key).unwrap_or(&Value::Null);
        let screened = match keys.split_first() {
            Some((wanted, rest)) if key == wanted => withhold(member, counterpart, rest, is_secret, side),
            None if is_secret(key) && member != counterpart && !is_bare_name(member) => {
                Marker::Withheld(side).into_value()
            }
            _ => member.clone(),
        };
        (key.clone(), screened)
    };
    Value::object(value.entries().iter().map(member).collect())
}

/// Whether an expression has no text of its own in its value.
fn is_bare_name(expression: &Value) -> bool {
    matches!(Call::of(expression), Some(Call::Ref(_) | Call::GetAtt(_) | Call::GetAttDotted(_) | Call::NoValue))
}

/// `value`, without what stands under a key such as `MasterUserPassword`.
pub(super) fn without_credentials(value: &Value) -> Value {
    let member = |(key, member): &(Text, Value)| {
        let may_be_text = member.as_function().is_some() || matches!(member, Value::String(_) | Value::Number(_));
        let is_credential = may_be_text && is_credential_property(key);
        (
            key.clone(),
            if is_credential { Marker::Withheld("credential").into_value() } else { without_credentials(member) },
        )
    };
    match value {
        Value::List(items) => items.iter().map(without_credentials).collect(),
        Value::Object(entries) => Value::object(entries.iter().map(member).collect()),
        scalar => scalar.clone(),
    }
}

/// Hides the values that go to a secret parameter. An expression that stays as it is may still build one from its text.
pub(super) fn hide_in_changes(view: &mut View<'_>, logical_id: &Text, changes: &mut [PropertyChange]) -> Resolved<()> {
    if view.settings().reveal_secrets || !changes.iter().any(|change| change.touches(&["Parameters"])) {
        return Ok(());
    }
    let secrets = of_nested_stack(view, logical_id)?;
    let gets_other_template = changes.iter().any(|change| change.touches(&TEMPLATE_PROPERTIES));
    for PropertyChange { path, before, after, .. } in changes {
        for side in [before, after] {
            hide(side, path, &|name| secrets.includes(name, gets_other_template));
        }
    }
    Ok(())
}

/// The same, in all the properties of a nested stack that comes or goes.
pub(super) fn hide_in_properties(
    view: &mut View<'_>,
    logical_id: &Text,
    side: &mut Side,
    is_new: bool,
) -> Resolved<()> {
    if !view.settings().reveal_secrets {
        let secrets = of_nested_stack(view, logical_id)?;
        hide(side, &[Key::Name("Properties".into())], &|name| secrets.includes(name, is_new));
    }
    Ok(())
}

/// `side` stands at `path` in a nested stack's definition.
fn hide(side: &mut Side, path: &[Key], is_secret: &dyn Fn(&Text) -> bool) {
    if !path.iter().zip(PASSED).all(|(key, wanted)| key.name().is_some_and(|name| name == wanted)) {
        return;
    }
    match (path.get(PASSED.len()), &mut side.shape) {
        (Some(Key::Name(name)), _) if !is_secret(name) => {}
        (None, Shape::Object(entries)) => {
            for (key, member) in entries {
                hide(member, &[path, &[Key::Name(key.clone())]].concat(), is_secret);
            }
        }
        _ => side.hide(),
    }
}
