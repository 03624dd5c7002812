//! What becomes of the data in a resource.

use crate::{
    compare::{Comparison, Likeness, Shape, Side},
    diff::{Action, Fate, Loss},
    report::{Resolved, catch_failure},
    resource_types::{self, Replaces},
    stack::{
        View,
        predict::{self, Definitions, PropertyChange, ResourceChange},
    },
    step::Step,
    template::{Text, Value},
};

const ON_DELETION: &str = "DeletionPolicy";
const ON_REPLACEMENT: &str = "UpdateReplacePolicy";

/// What a policy does with the old resource. A removal follows the deployed policy, and a replacement the new one.
pub(super) fn fate(
    view: &mut View<'_>,
    logical_id: &Text,
    change: &ResourceChange,
    given: &Value,
    action: Action,
) -> Step<Option<Fate>> {
    let resource_type = change.real_type();
    let mut fate = None;
    if action.in_doubt() == Action::MayRemove {
        let written = catch_failure(predict::deployed_definition(view, &["Resources", logical_id, ON_DELETION]))?;
        let policy = predict::before(view, &written.ok().flatten().unwrap_or_default())?;
        let default = default_on_deletion(view, logical_id, resource_type)?;
        fate = Some(fate_under(&policy, resource_type, default).unwrap_or(Fate::Deleted));
    }
    let may_be_replaced = change.replaces != Replaces::No && change.declared_type.is_some();
    if action.in_doubt() == Action::MayReplace || (action == Action::MayRemove && may_be_replaced) {
        let policy = predict::after(view, given.get(ON_REPLACEMENT).unwrap_or(&Value::Null))?;
        fate = fate.max(Some(fate_under(&policy, resource_type, Fate::Deleted).unwrap_or(Fate::Deleted)));
    }
    Ok(fate)
}

/// `None` if the policy is not known.
fn fate_under(policy: &Side, resource_type: &str, default: Fate) -> Option<Fate> {
    if policy.is_absent() {
        return Some(default);
    }
    Some(match policy.as_scalar()?.as_text()?.as_str() {
        "Retain" | "RetainExceptOnCreate" => Fate::Retained,
        "Snapshot" if resource_types::takes_snapshots(resource_type) => Fate::Snapshot,
        _ => Fate::Deleted,
    })
}

fn default_on_deletion(view: &mut View<'_>, logical_id: &Text, resource_type: &str) -> Step<Fate> {
    let is_snapshot = match resource_types::snapshot_by_default(resource_type) {
        Some(Some(unless)) => {
            let path = ["Resources", logical_id, "Properties", unless];
            matches!(catch_failure(predict::deployed_definition(view, &path))?, Ok(None))
        }
        row => row.is_some(),
    };
    Ok(if is_snapshot { Fate::Snapshot } else { Fate::Deleted })
}

/// What a resource with data loses although it stays. `other_changes` are those beside its properties.
pub(super) fn losses(
    view: &mut View<'_>,
    logical_id: &Text,
    change: &ResourceChange,
    other_changes: &[PropertyChange],
) -> Resolved<Vec<Loss>> {
    let mut losses = Vec::new();
    let resource_type = change.real_type();
    for PropertyChange { path, before, after, .. } in other_changes {
        let default = match path.first().and_then(|key| key.name()).map(Text::as_str) {
            Some(ON_DELETION) => default_on_deletion(view, logical_id, resource_type)?,
            Some(ON_REPLACEMENT) => Fate::Deleted,
            _ => continue,
        };
        let may_have_kept = fate_under(before, resource_type, default) != Some(Fate::Deleted);
        let may_delete = fate_under(after, resource_type, default).is_none_or(|fate| fate == Fate::Deleted);
        if may_have_kept && may_delete && losses.is_empty() {
            losses.push(Loss::Policy);
        }
    }
    if let Some((list, member)) = resource_types::replica_list(resource_type)
        && change.touches(&[list])
        && may_lose_item(view, logical_id, list, member)?
    {
        losses.push(Loss::Replica);
    }
    Ok(losses)
}

/// Whether a list among the properties may lose an item, where `member` tells one item from another.
fn may_lose_item(view: &mut View<'_>, logical_id: &Text, list: &str, member: &str) -> Resolved<bool> {
    let Definitions { deployed, given } = predict::definitions_of(view, "Resources", logical_id)?;
    let only_list = |resource: &Value| match resource.get("Properties") {
        Some(properties) if !properties.is_map() => properties.clone(),
        _ => Value::record([(list, resource.at(&["Properties", list]).cloned().unwrap_or_default())]),
    };
    let before = predict::before(view, &only_list(&deployed));
    let after = predict::after(view, &only_list(&given))?;
    let before = before?;
    let (before, after) = (before.member(list), after.member(list));
    let stays = |old: &&Side| {
        let is_same =
            |new: &Side| Likeness::default().compare(old.member(member), new.member(member)) == Comparison::Same;
        after.members().into_iter().any(is_same)
    };
    Ok(matches!(before.shape, Shape::Unknown(_)) || !before.members().iter().all(stays))
}
