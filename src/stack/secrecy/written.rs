//! Secrets that a template has written out: text that it passes to a `NoEcho` parameter of a nested stack, and the
//! credentials of a resource that comes or goes. They are withheld from both sides of the comparison.

use crate::{
    compare::{Key, Shape, Side},
    facts::{Facts, STACK_NOT_FOUND},
    report::{Reason, Resolved, catch_failure},
    resource_types::{TEMPLATE_PROPERTIES, is_credential_property},
    stack::world::{
        Declaration, Marker, View, ViewKind, declaration::declared_parameters, deployment::MASK, listing, nested,
    },
    template::{Call, Text, Value},
};

const PASSED: [&str; 2] = ["Properties", "Parameters"];

/// Which of the parameters of a nested stack are secrets.
#[derive(Default)]
pub struct Secrets {
    /// Those that are `NoEcho` in its deployed or its local template, in order.
    names: Vec<Text>,
    /// Whether any parameter may be a secret, since the deployed stack cannot be described or a declaration cannot be read.
    is_unknown: bool,
    /// Whether any parameter may be a secret if the stack gets another template, since the new template is not at hand.
    lacks_template: bool,
}

pub fn of_nested_stack(view: &mut View<'_>, logical_id: &Text) -> Resolved<Secrets> {
    let mut secrets = Secrets::default();
    match catch_failure(listing::nested_arn(view, logical_id))? {
        Ok(arn) => match view.parameters_holding(arn, MASK)? {
            Ok(names) => secrets.names = names,
            Err(why) => secrets.is_unknown = !why.is_refusal(STACK_NOT_FOUND),
        },
        Err(reason) => secrets.is_unknown = matches!(reason, Reason::Lookup { .. }),
    }
    match nested::local_child(view, logical_id)? {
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
    let withholds_in_doubt = super::withholds(view);
    secrets.is_unknown &= withholds_in_doubt;
    secrets.lacks_template &= withholds_in_doubt;
    Ok(secrets)
}

impl Secrets {
    pub fn out_of_deployed(&self, deployed: &Value, given: &Value) -> Value {
        self.out_of(deployed, given, gets_other_template(deployed, given), "before")
    }

    pub fn out_of_given(&self, given: &Value, deployed: &Value) -> Value {
        self.out_of(given, deployed, gets_other_template(deployed, given), "after")
    }

    fn includes(&self, name: &Text, gets_other_template: bool) -> bool {
        self.is_unknown || (self.lacks_template && gets_other_template) || self.names.binary_search(name).is_ok()
    }

    /// `resource`, with a marker for each secret that it passes and `other` does not. The marker holds `side`, so that a
    /// withheld old value never equals a withheld new value.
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
pub fn without_credentials(value: &Value) -> Value {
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

/// Hides what each side, at its path in a nested stack's definition, passes to a secret parameter. An expression that
/// both templates have is not withheld beforehand, and may still build a secret from its text.
pub fn hide_passed<'a>(
    view: &mut View<'_>,
    logical_id: &Text,
    gets_other_template: bool,
    sides: impl IntoIterator<Item = (&'a [Key], &'a mut Side)>,
) -> Resolved<()> {
    if super::withholds(view) {
        let secrets = of_nested_stack(view, logical_id)?;
        sides
            .into_iter()
            .for_each(|(path, side)| hide(side, path, &|name| secrets.includes(name, gets_other_template)));
    }
    Ok(())
}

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
