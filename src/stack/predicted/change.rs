//! What a deployment does to one resource.

use std::sync::Arc;

use super::{
    deployed::{Definitions, definitions_of},
    sides::{self, after, before, deployed_definition},
    steadiness::{Steady, are_alike, is_steady, is_unchanged},
    withheld,
};
use crate::{
    compare::{self, Edit, Key, Likeness, Shape, Side},
    facts::Query,
    lang::{Input, Language, Names},
    report::{Reason, Resolved, ResourceProblem, Warning, catch_failure},
    resource_types::{Replaces, SERVERLESS_PREFIX, UpdateRules, is_nested_stack},
    stack::{View, definitions, deployment, generated, node::Node, resources},
    step::{Step, together, with_room_to_recurse},
    template::{Text, Value},
};

const PROPERTIES: &str = "Properties";

/// Whether a resource or an output is there before the deployment, and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Never,
    Stays,
    Added,
    MayBeAdded,
    Removed,
    MayBeRemoved,
}

/// One innermost value of a resource that differs, or may.
#[derive(Debug)]
pub struct PropertyChange {
    pub path: String,
    /// The top-level property that it is in, unless the properties are unknown as a whole.
    pub property: Option<Text>,
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub is_certain: bool,
    pub replaces: Replaces,
    pub inputs: Vec<Input>,
}

pub struct ResourceChange {
    pub presence: Presence,
    /// Its type in the given template.
    pub declared_type: Option<Text>,
    /// Its type in the stack's listing.
    pub deployed_type: Option<Text>,
    /// The changes to its properties. Its metadata and policies change no value, so they are not here.
    pub changes: Vec<PropertyChange>,
    pub replaces: Replaces,
}

impl ResourceChange {
    pub fn has_other_type(&self) -> bool {
        self.declared_type.is_some() && self.deployed_type.is_some() && self.declared_type != self.deployed_type
    }

    /// Whether the deployed resource is still the one behind its logical id, if there is any.
    pub fn keeps_resource(&self) -> bool {
        self.deployed_type.is_some() && self.presence != Presence::Removed && self.replaces == Replaces::No
    }

    /// Whether any of these top-level properties changes, or may.
    pub fn touches(&self, properties: &[&str]) -> bool {
        self.changes
            .iter()
            .any(|change| change.property.as_ref().is_none_or(|property| properties.contains(&property.as_str())))
    }
}

pub fn change(view: &mut View<'_>, logical_id: &Text) -> Resolved<Arc<ResourceChange>> {
    view.ask(Node::Change(logical_id.clone()))
}

pub(in crate::stack) fn find_change(view: &mut View<'_>, logical_id: &Text) -> Resolved<Arc<ResourceChange>> {
    if let Some(stack) = deployment::asked_name(view)? {
        view.want(Query::Resources(stack.clone()));
        view.want(Query::Template(stack));
    }
    let deployed_type = deployed_type(view, logical_id)?;
    let mut change = ResourceChange {
        presence: presence(view, "Resources", logical_id, deployed_type.is_some())?,
        declared_type: definitions::declared_type(view, logical_id)?,
        deployed_type,
        changes: Vec::new(),
        replaces: Replaces::No,
    };
    if !matches!(change.presence, Presence::Stays | Presence::MayBeRemoved) {
        return Ok(Arc::new(change));
    }
    match &change.declared_type {
        Some(declared) if !change.has_other_type() => {
            let Definitions { deployed, given } = definitions_of(view, "Resources", logical_id)?;
            if deployed == Value::Null {
                return Err(Reason::Unreadable("The deployed template lacks the resource").into());
            }
            change.changes = changes_under(view, PROPERTIES, &deployed, &given, Some(&UpdateRules::of(declared)))?;
            if is_nested_stack(declared) {
                withheld::in_changes(view, logical_id, &mut change.changes)?;
            }
            change.replaces = change.changes.iter().map(|change| change.replaces).max().unwrap_or(Replaces::No);
        }
        Some(declared) if !declared.starts_with(SERVERLESS_PREFIX) => change.replaces = Replaces::Yes,
        // Only a macro knows what becomes of it.
        _ => change.replaces = Replaces::Maybe,
    }
    Ok(Arc::new(change))
}

/// The type of a resource in the stack's listing, if it is there.
pub fn deployed_type(view: &mut View<'_>, logical_id: &Text) -> Resolved<Option<Text>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    match catch_failure(resources::listed(view, stack, logical_id))? {
        Err(Reason::Resource { problem: ResourceProblem::NotThere(_), .. }) => Ok(None),
        listed => Ok(listed?.map(|resource| resource.resource_type)),
    }
}

/// What becomes of an entry of `Resources` or `Outputs`, given whether it is there now.
pub fn presence(view: &mut View<'_>, section: &'static str, key: &str, is_deployed: bool) -> Resolved<Presence> {
    let will_be_there = match definitions::as_read(view, &[section, key])? {
        None if definitions::may_gain_entries(view, section)? => None,
        None if generated::may_be_in_module(view, key)? => None,
        None => Some(false),
        Some(entry) => match entry.get("Condition") {
            None => Some(true),
            Some(condition) => truth_after(view, &[section, key], condition, is_deployed)?,
        },
    };
    Ok(match (is_deployed, will_be_there) {
        (false, Some(false)) => Presence::Never,
        (false, Some(true)) => Presence::Added,
        (false, None) => Presence::MayBeAdded,
        (true, Some(false)) => Presence::Removed,
        (true, Some(true)) => Presence::Stays,
        (true, None) => Presence::MayBeRemoved,
    })
}

/// The truth of an entry's condition. An unknown one that does not change is as it was at the last deployment.
fn truth_after(view: &mut View<'_>, entry_path: &[&str], condition: &Value, was_true: bool) -> Resolved<Option<bool>> {
    let name = match catch_failure(view.value_of(condition))? {
        Ok(None) => return Ok(Some(true)),
        Ok(Some(name)) if !name.marks.may_be_secret() => name.value,
        _ => return Ok(None),
    };
    let Value::String(text) = &name else { return Ok(None) };
    if let Ok(truth) = catch_failure(Language::new(view).condition(text))? {
        return Ok(Some(truth));
    }
    let had_same_condition = deployed_definition(view, &[entry_path, &["Condition"]].concat())?.as_ref() == Some(&name);
    if had_same_condition && is_steady(view, Steady::Input(Input::Condition(text.clone())))? {
        return Ok(Some(was_true));
    }
    Ok(None)
}

/// Whether the policy in a resource's deployed definition keeps it when it leaves the stack.
pub fn is_retained(view: &mut View<'_>, logical_id: &str) -> Step<bool> {
    let policy = catch_failure(deployed_definition(view, &["Resources", logical_id, "DeletionPolicy"]))?;
    let policy = before(view, &policy.ok().flatten().unwrap_or_default())?;
    let policy = policy.as_scalar().and_then(Value::as_text);
    Ok(policy.is_some_and(|policy| policy == "Retain" || policy == "RetainExceptOnCreate"))
}

/// The changes under one key of a resource, between its `deployed` and its `given` definition. With no `rules`,
/// none replaces it.
pub fn changes_under(
    view: &mut View<'_>,
    key: &str,
    deployed: &Value,
    given: &Value,
    rules: Option<&UpdateRules>,
) -> Step<Vec<PropertyChange>> {
    // No `Properties` or `Metadata` is the same as an empty one.
    let is_map = [deployed, given].iter().any(|entry| entry.get(key).is_some_and(Value::is_map));
    let member =
        |entry: &Value| entry.get(key).cloned().unwrap_or_else(|| if is_map { Value::record([]) } else { Value::Null });
    let Some((before, after)) = sides_unless_unchanged(view, &member(deployed), &member(given))? else {
        return Ok(Vec::new());
    };

    let context_in = |definition| rules.map(|rules| rules.context_in(definition)).unwrap_or_default();
    let context_before = sides::before(view, &context_in(deployed));
    let context_after = sides::after(view, &context_in(given))?;
    let edit = Edit { before: &before, after: &after, context_before: &context_before?, context_after: &context_after };

    let likeness = Likeness::default();
    let mut changes = Vec::new();
    for difference in likeness.differences(vec![Key::Name(key.into())], &before, &after) {
        let path = difference.dotted_path();
        view.spend(path.len() + difference.inputs.len() * size_of::<Input>())?;
        changes.push(PropertyChange {
            path,
            property: if let Some(Key::Name(name)) = difference.path.get(1) { Some(name.clone()) } else { None },
            before: difference.before.shown(),
            after: difference.after.shown(),
            is_certain: difference.is_certain,
            replaces: rules.map_or(Replaces::No, |rules| compare::replaces(rules, &likeness, &edit, &difference)),
            inputs: difference.inputs.into_iter().cloned().collect(),
        });
    }
    if likeness.has_guessed() {
        view.warn(Warning::LossyComparison);
    }
    Ok(changes)
}

/// Evaluates both expressions, less the members that are unchanged, which would only cost look-ups.
fn sides_unless_unchanged(view: &mut View<'_>, deployed: &Value, given: &Value) -> Step<Option<(Side, Side)>> {
    if !deployed.is_map() || !given.is_map() {
        if is_unchanged(view, deployed, given)? {
            return Ok(None);
        }
        let before = before(view, deployed);
        let after = after(view, given)?;
        return Ok(Some((before?, after)));
    }
    if !given.has_expression() && are_alike(view, deployed, given) {
        return Ok(None);
    }

    let is_gone = |key: &&Text| given.as_object().is_some_and(|given| given.get(key).is_none());
    let gone_keys = deployed.entries().iter().map(|(key, _)| key).filter(is_gone);
    let keys = given.entries().iter().map(|(key, _)| key).chain(gone_keys);
    let members = together(keys.map(|key| {
        let old = deployed.get(key).unwrap_or(&Value::Null);
        let new = given.get(key).unwrap_or(&Value::Null);
        Ok((key, with_room_to_recurse(|| sides_unless_unchanged(view, old, new))?))
    }))?;

    let mut old_members = Vec::new();
    let mut new_members = Vec::new();
    for (key, sides) in members {
        let Some((old, new)) = sides else { continue };
        if deployed.get(key).is_some() {
            old_members.push((key.clone(), old));
        }
        if given.get(key).is_some() {
            new_members.push((key.clone(), new));
        }
    }
    if old_members.is_empty() && new_members.is_empty() {
        return Ok(None);
    }
    Ok(Some((Side::of(Shape::Object(old_members)), Side::of(Shape::Object(new_members)))))
}
