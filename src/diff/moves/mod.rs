//! The pass that pairs a resource that goes with one that comes, where the two are plainly the same thing. Each kind
//! of evidence pairs only what it singles out on both sides, so a tie is never broken.

mod evidence;

pub use evidence::without_common_tail;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{
    Action, Whereabouts,
    delta::{ResourceDelta, StackComparison, StackOutcome},
};
use crate::{place::Place, template::Text};

/// What a resource that comes or goes is recognised by.
pub struct Traits {
    pub place: Option<Arc<Place>>,
    /// Its innermost written values, in order, without its own names and the targets of its references.
    pub leaves: Vec<Text>,
}

/// A resource that comes or goes.
struct Candidate<'a> {
    /// The id of its top-level stack, and then the logical id of each nested stack.
    stack_ids: Vec<Text>,
    logical_id: &'a Text,
    delta: &'a ResourceDelta,
    traits: &'a Traits,
    /// The resources of its stack that may use it.
    neighbours: &'a IndexMap<Text, ResourceDelta>,
}

pub(super) fn pair(stacks: &mut IndexMap<Text, StackComparison>) {
    let mut candidates = Vec::new();
    for (id, stack) in stacks.iter() {
        gather(vec![id.clone()], stack, &mut candidates);
    }
    let (going, coming): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|candidate| candidate.delta.action == Action::Remove);
    let mut notes = Vec::new();
    for (old, new) in evidence::pairs(&going, &coming) {
        for (from, to) in [(old, new), (new, old)] {
            let is_elsewhere = from.stack_ids != to.stack_ids;
            let other = Whereabouts {
                logical_id: to.logical_id.clone(),
                construct_path: to.delta.construct_path.clone(),
                stack: is_elsewhere.then(|| hierarchical_id(stacks, &to.stack_ids)),
            };
            notes.push((from.stack_ids.clone(), from.logical_id.clone(), other));
        }
    }
    for (stack_ids, logical_id, other) in notes {
        if let Some(resource) = resource_at(stacks, &stack_ids, &logical_id) {
            resource.moved = Some(other);
        }
    }
}

fn gather<'a>(stack_ids: Vec<Text>, stack: &'a StackComparison, candidates: &mut Vec<Candidate<'a>>) {
    let Some(stack) = stack.delta() else { return };
    for (logical_id, delta) in &stack.resources {
        if let Some(traits) = &delta.traits {
            candidates.push(Candidate {
                stack_ids: stack_ids.clone(),
                logical_id,
                delta,
                traits,
                neighbours: &stack.resources,
            });
        }
    }
    for (logical_id, nested) in &stack.nested {
        gather([stack_ids.as_slice(), std::slice::from_ref(logical_id)].concat(), nested, candidates);
    }
}

/// Outside an app, the top-level stack goes by its name.
fn hierarchical_id(stacks: &IndexMap<Text, StackComparison>, stack_ids: &[Text]) -> Text {
    let name = stacks.get("").and_then(|stack| stack.stack_name.as_ref());
    let ids: Vec<&str> = name.into_iter().chain(stack_ids).map(Text::as_str).filter(|id| !id.is_empty()).collect();
    ids.join("/").into()
}

fn resource_at<'a>(
    stacks: &'a mut IndexMap<Text, StackComparison>,
    stack_ids: &[Text],
    logical_id: &Text,
) -> Option<&'a mut ResourceDelta> {
    let (id, nested_ids) = stack_ids.split_first()?;
    let StackOutcome::Compared(stack) = &mut stacks.get_mut(id)?.outcome else { return None };
    if nested_ids.is_empty() {
        stack.resources.get_mut(logical_id)
    } else {
        resource_at(&mut stack.nested, nested_ids, logical_id)
    }
}
