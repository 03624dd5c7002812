//! What a resource that comes, goes or is replaced does with a name that must be unique.

use crate::{
    compare::{Comparison, Likeness, Side},
    diff::{
        Action,
        problems::{FullName, NameUse},
    },
    report::Resolved,
    resource_types::{self, Replaces, UniqueName, UpdateRules},
    stack::{
        View,
        predict::{self, ResourceChange},
    },
    step::{Step, together},
    template::{Text, Value},
};

/// `given` is the resource's definition in the given template.
pub(super) fn use_of(
    view: &mut View<'_>,
    logical_id: &Text,
    change: &ResourceChange,
    action: Action,
    given: &Value,
) -> Resolved<Option<NameUse>> {
    let resource_type = &Text::from(change.real_type());
    let Some(unique) = resource_types::unique_name(resource_type) else { return Ok(None) };
    if action.in_doubt() == Action::MayUpdate || change.is_generated {
        return Ok(None);
    }
    let properties: Vec<&str> = std::iter::once(unique.property).chain(unique.within.iter().copied()).collect();
    let mut old_expressions = Vec::new();
    let mut new_expressions = Vec::new();
    for property in &properties {
        if change.deployed_type.is_some() {
            let path = ["Resources", logical_id, "Properties", property];
            old_expressions.push(predict::deployed_definition(view, &path)?.unwrap_or_default());
        }
        if action != Action::Remove {
            new_expressions.push(given.at(&["Properties", property]).cloned().unwrap_or_default());
        }
    }
    let before = together(if_named(&old_expressions).iter().map(|expression| predict::before(view, expression)));
    let mut after = together(if_named(&new_expressions).iter().map(|expression| predict::after(view, expression)))?;
    let mut before = before?;
    // The change may know the name better than the templates do, from the physical id.
    let renaming = change.changes.iter().find(|change| change.path.len() == 2 && change.touches(&[unique.property]));
    if let (Some(renaming), Some(old), Some(new)) = (renaming, before.first_mut(), after.first_mut()) {
        (*old, *new) = (renaming.before.clone(), renaming.after.clone());
    }

    let old = if has_name(&before) || change.deployed_type.is_none() || !unique.within.is_empty() {
        full_name(resource_type, &unique, &before)
    } else {
        full_name(resource_type, &unique, &[generated_name(view, logical_id)?])
    };
    let new = full_name(resource_type, &unique, &after);
    let has_both = action.in_doubt() == Action::MayReplace && !UpdateRules::of(resource_type).deletes_before_creating();
    let mut keeps_it = if has_both && old.is_some() && old == new {
        change.replaces
    } else if !has_both || !has_name(&before) || !has_name(&after) {
        Replaces::No
    } else {
        replaced_otherwise(change, &properties).min(keeps(&before, &after))
    };
    let is_certain = action.is_certain();
    if !is_certain {
        keeps_it = keeps_it.min(Replaces::Maybe);
    }
    let logical_id = logical_id.clone();
    Ok(Some(NameUse {
        logical_id,
        child: None,
        property: unique.property,
        is_certain,
        comes_or_goes: action.in_doubt() != Action::MayReplace,
        is_given: has_name(&after),
        keeps_it,
        old,
        new,
    }))
}

/// The name that CloudFormation made up, which is the physical id, or the end of one that is an ARN or a URL.
fn generated_name(view: &mut View<'_>, logical_id: &Text) -> Step<Side> {
    let id = predict::before(view, &Value::record([("Ref", logical_id.clone().into())]))?;
    let address = id.as_scalar().and_then(Value::as_text).filter(|id| id.starts_with("arn:") || id.contains("://"));
    let name = address.and_then(|address| address.rsplit([':', '/']).next());
    Ok(name.map(|name| Side::known(&name.into())).unwrap_or(id))
}

/// The expressions of a name and of its parents. The parents are worth evaluating only if there is a name.
fn if_named(expressions: &[Value]) -> &[Value] {
    if expressions.first() == Some(&Value::Null) { &[] } else { expressions }
}

fn has_name(sides: &[Side]) -> bool {
    sides.first().is_some_and(|name| !name.is_absent())
}

/// Whether anything but these properties replaces the resource.
fn replaced_otherwise(change: &ResourceChange, properties: &[&str]) -> Replaces {
    let others = change
        .changes
        .iter()
        .filter(|change| change.property().is_none_or(|name| !properties.contains(&name.as_str())));
    others.map(|change| change.replaces).max().unwrap_or(Replaces::No)
}

/// Whether the name and its parents all stay.
fn keeps(before: &[Side], after: &[Side]) -> Replaces {
    let likeness = Likeness::default();
    match before.iter().zip(after).map(|(before, after)| likeness.compare(before, after)).max() {
        Some(Comparison::Same) if !after.iter().any(Side::may_vanish) => Replaces::Yes,
        Some(Comparison::Same | Comparison::MayDiffer) => Replaces::Maybe,
        Some(Comparison::Differ) | None => Replaces::No,
    }
}

/// `None` unless there is a name, and all its parts are known.
fn full_name(resource_type: &Text, unique: &UniqueName, sides: &[Side]) -> Option<FullName> {
    let (name, parent_sides) = sides.split_first()?;
    let name = name.as_scalar()?.as_text()?;
    let name = if unique.is_case_sensitive { name.clone() } else { name.to_lowercase().into() };
    let mut parents = Vec::new();
    for parent in parent_sides {
        parents.push(if parent.is_absent() { None } else { Some(parent.as_scalar()?.to_string()) });
    }
    Some(FullName { resource_type: resource_type.clone(), name, parents })
}
