//! A name that the physical id shows is the old value of that name, whatever expression gave it. That matters where
//! the deployed template cannot give the old value again, as for another stack's output or an `ssm` reference.

use super::{
    deployed::Definitions,
    sides::{after, before},
    ssm_references::unversioned_name,
    ssm_writers,
    steadiness::is_unchanged,
};
use crate::{
    compare::{Shape, Side},
    facts::{Facts, Query},
    lang::Marks,
    report::{Code, catch_failure},
    resource_types,
    stack::{
        resolve::stored::{ReadBy, stored_value},
        world::{Marker, View, deployment},
    },
    step::Step,
    template::{ParameterKind, StoredValue, Text, Value},
};

/// The definitions of a resource, with the name that it has in place of the deployed expression, where that tells
/// more. `is_doubtful` says that the deployed template may not describe the resource at all.
pub(super) fn with_shown_name(
    view: &mut View<'_>,
    logical_id: &Text,
    resource_type: &str,
    definitions: Definitions,
    is_doubtful: bool,
) -> Step<Definitions> {
    let Some(name) = resource_types::unique_name(resource_type) else { return Ok(definitions) };
    let path = ["Properties", name.property];
    let (Some(old), Some(new)) = (definitions.deployed.at(&path), definitions.given.at(&path)) else {
        return Ok(definitions);
    };
    if old.is_plain() && !is_doubtful {
        return Ok(definitions);
    }
    let may_mislead = is_doubtful || old.any_text(&|text| text == "Fn::GetStackOutput");
    let looks_unchanged = is_unchanged(view, old, new)?;
    if looks_unchanged && !may_mislead {
        return Ok(definitions);
    }
    let old_side = before(view, old);
    let new_side = after(view, new)?;
    let old_side = old_side?;
    let is_secret = match &old_side.shape {
        Shape::Unknown(unknown) if !old_side.may_vanish() => unknown.code == Code::Secret,
        Shape::Scalar(_) if may_mislead => old_side.is_hidden,
        _ => return Ok(definitions),
    };
    let resolved = with_references_resolved(view, &new_side)?;
    let new_name =
        if let Shape::Scalar(Value::String(text)) = &new_side.shape { Some(text) } else { resolved.as_ref() };
    // A name may also be given as an ARN, which the physical id does not repeat.
    if (looks_unchanged && new_name.is_none()) || new_name.is_some_and(|text| text.contains(':')) {
        return Ok(definitions);
    }

    let is_same = |shown: &str, new_name: &str| {
        if name.is_case_sensitive { shown == new_name } else { shown.eq_ignore_ascii_case(new_name) }
    };
    let shown = match new_name {
        Some(new_name) if is_secret && !new_side.is_hidden => {
            let verdict = has_name(view, logical_id, resource_type, new_name, is_same)?;
            // A colon is in no new name, so that text stands for any other name.
            verdict.map(|has_it| if has_it { new_name.clone() } else { ":".into() })
        }
        None if is_secret => None,
        _ => {
            let marks = if is_secret { Marks::SECRET } else { Marks::empty() };
            let shown = view.off_the_record_if(marks, |view| shown_name(view, logical_id, resource_type))?;
            shown.map(|shown| new_name.filter(|new_name| is_same(&shown, new_name)).cloned().unwrap_or(shown))
        }
    };
    let Some(shown) = shown else { return Ok(definitions) };
    let shown = if is_secret { Marker::Hidden(&shown).into_value() } else { shown.into() };
    let with_name = |resource: &Value, value: &Value| {
        resource.with("Properties", &resource.get("Properties").unwrap_or(&Value::Null).with(name.property, value))
    };
    Ok(Definitions {
        deployed: with_name(&definitions.deployed, &shown),
        given: resolved.map_or_else(|| definitions.given.clone(), |text| with_name(&definitions.given, &text.into())),
    })
}

fn shown_name(view: &mut View<'_>, logical_id: &Text, resource_type: &str) -> Step<Option<Text>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    let physical_id = view.physical_id(stack, logical_id)?.ok().flatten().filter(|id| !id.is_empty());
    Ok(physical_id.and_then(|id| resource_types::name_in_physical_id(resource_type, &id).map(Text::from)))
}

/// Whether a resource whose name is a secret has this name. A snapshot holds that verdict, and not the physical id.
fn has_name(
    view: &mut View<'_>,
    logical_id: &Text,
    resource_type: &str,
    name: &str,
    is_same: impl Fn(&str, &str) -> bool,
) -> Step<Option<bool>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    let path = [logical_id.as_str(), "$hasName", name];
    let verdict = view.take(Query::Resources(stack), &path, |fact| {
        let Ok(physical_id) = fact.at(&[logical_id, "PhysicalId"]) else { return fact.at(&path) };
        let physical_id = physical_id.as_ref().and_then(Value::as_text).filter(|id| !id.is_empty());
        let shown = physical_id.and_then(|id| resource_types::name_in_physical_id(resource_type, id));
        Ok(shown.map(|shown| Value::Bool(is_same(shown, name))))
    })?;
    Ok(verdict.ok().flatten().map(|verdict| verdict == Value::Bool(true)))
}

/// The text that the deployment will read, if all that is unknown in `side` is `ssm` references that nothing writes.
fn with_references_resolved(view: &mut View<'_>, side: &Side) -> Step<Option<Text>> {
    let Some(partial) = side.partial_text.as_ref().filter(|partial| !partial.is_base64) else { return Ok(None) };
    let mut text = String::new();
    for (known, hole) in &partial.holes {
        let Some(name) = unversioned_name(&hole.name) else { return Ok(None) };
        if ssm_writers::may_be_written(view, &name)? {
            return Ok(None);
        }
        let parameter = StoredValue::Parameter { name, kind: ParameterKind::Plain };
        let stored = catch_failure(stored_value(view, &parameter, ReadBy::CloudFormation, Marks::empty()))?;
        let Some(value) = stored.ok().and_then(|stored| stored.value.as_text().cloned()) else { return Ok(None) };
        text.extend([known.as_str(), &value]);
    }
    Ok(Some((text + &partial.end).into()))
}
