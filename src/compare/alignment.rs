//! Pairs the items of two lists, so that an item that comes or goes is one difference.

use std::{cell::Cell, hash::BuildHasher};

use foldhash::{HashSet, fast::FixedState};
use similar::{
    DiffOp,
    algorithms::{Capture, myers},
};

use super::{
    Comparison, Key, Likeness, Shape, Side,
    differences::{Pair, pair_by_position},
};
use crate::{limits, step::with_room_to_recurse, template::Value};

/// An item, with its index in its list.
type Indexed<'a> = (usize, &'a Side);

impl Likeness {
    /// Pairs the items that are not in both lists. An index is that of the new list, or of the old for an item that goes.
    pub(super) fn align<'a>(&self, before: &'a [Side], after: &'a [Side]) -> Vec<Pair<'a>> {
        let is_same = |(old, new): &(&Side, &Side)| self.compare(old, new) == Comparison::Same;
        let same_at_start = before.iter().zip(after).take_while(is_same).count();
        let from_the_end = before.iter().skip(same_at_start).rev().zip(after.iter().skip(same_at_start).rev());
        let same_at_end = from_the_end.take_while(is_same).count();
        let middle = |items: &'a [Side]| -> Vec<Indexed<'a>> {
            items.iter().enumerate().take(items.len() - same_at_end).skip(same_at_start).collect()
        };
        let (old, new) = (middle(before), middle(after));

        let kept = if old.len().saturating_mul(new.len()) <= limits::ALIGNED_PAIRS {
            self.kept_items(&old, &new, usize::MAX)
        } else {
            // The search costs the square of the edits, so the items that surely have no partner are left out of it.
            let allowance = limits::ALIGNED_PAIRS + limits::ALIGNED_PAIRS_PER_ITEM * (old.len() + new.len());
            self.kept_items(&with_lookalike(&old, &new), &with_lookalike(&new, &old), allowance)
        };
        let Some(kept) = kept else { return pair_by_position(before, after) };

        let (mut old, mut new) = (old.into_iter(), new.into_iter());
        let mut pairs = Vec::new();
        for (old_index, new_index) in kept {
            // Each `take_while` also consumes the kept item that ends the run.
            let old_run = old.by_ref().take_while(|(index, _)| *index < old_index).collect();
            let new_run = new.by_ref().take_while(|(index, _)| *index < new_index).collect();
            pairs.extend(self.pair_nearest(old_run, new_run));
        }
        pairs.extend(self.pair_nearest(old.collect(), new.collect()));
        pairs
    }

    /// The old and the new index of each item in a longest common subsequence. `None` if finding that takes more than
    /// `allowance` comparisons.
    fn kept_items(&self, old: &[Indexed<'_>], new: &[Indexed<'_>], allowance: usize) -> Option<Vec<(usize, usize)>> {
        let allowance = &Cell::new(allowance);
        let old_items: Vec<Item<'_>> = old.iter().map(|(_, side)| Item { side, likeness: self, allowance }).collect();
        let new_items: Vec<Item<'_>> = new.iter().map(|(_, side)| Item { side, likeness: self, allowance }).collect();
        let mut edits = Capture::new();
        let Ok(()) = myers::diff(&mut edits, &old_items, 0..old.len(), &new_items, 0..new.len());
        if allowance.get() == 0 {
            return None;
        }
        let equal_runs = edits.into_ops().into_iter().filter(|edit| matches!(edit, DiffOp::Equal { .. }));
        let positions = equal_runs.flat_map(|run| run.old_range().zip(run.new_range()));
        positions.map(|(in_old, in_new)| Some((old.get(in_old)?.0, new.get(in_new)?.0))).collect()
    }

    /// Pairs a run of old items with the run of new ones that takes its place. Of the longer run, it leaves unpaired
    /// those that are least like their counterparts, so that an edited statement beside a new one is still an edit.
    fn pair_nearest<'a>(&self, old: Vec<Indexed<'a>>, new: Vec<Indexed<'a>>) -> Vec<Pair<'a>> {
        let mut old = old.as_slice();
        let mut new = new.as_slice();
        let mut pairs = Vec::new();
        while let ([(old_index, old_item), old_rest @ ..], [(new_index, new_item), new_rest @ ..]) = (old, new) {
            let shared = self.shared(old_item, new_item);
            let is_added =
                new.len() > old.len() && new_rest.first().is_some_and(|(_, next)| self.shared(old_item, next) > shared);
            let is_removed =
                old.len() > new.len() && old_rest.first().is_some_and(|(_, next)| self.shared(next, new_item) > shared);
            if is_added {
                pairs.push((Key::Index(*new_index), Side::ABSENT, *new_item));
                new = new_rest;
            } else if is_removed {
                pairs.push((Key::Index(*old_index), *old_item, Side::ABSENT));
                old = old_rest;
            } else {
                pairs.push((Key::Index(*new_index), *old_item, *new_item));
                old = old_rest;
                new = new_rest;
            }
        }
        pairs.extend(old.iter().map(|(index, item)| (Key::Index(*index), *item, Side::ABSENT)));
        pairs.extend(new.iter().map(|(index, item)| (Key::Index(*index), Side::ABSENT, *item)));
        pairs
    }

    /// How many members two objects have in common.
    fn shared(&self, before: &Side, after: &Side) -> usize {
        let (Shape::Object(before), Shape::Object(after)) = (&before.shape, &after.shape) else { return 0 };
        let pairs = self.pair_members(before, after);
        pairs.iter().filter(|(_, before, after)| self.compare(before, after) == Comparison::Same).count()
    }
}

/// The items that have the fingerprint of some item of `others`.
fn with_lookalike<'a>(items: &[Indexed<'a>], others: &[Indexed<'_>]) -> Vec<Indexed<'a>> {
    let fingerprints: HashSet<u64> = others.iter().map(|(_, other)| fingerprint(other)).collect();
    items.iter().filter(|(_, item)| fingerprints.contains(&fingerprint(item))).copied().collect()
}

/// A hash that ignores what a comparison forgives: the order of keys, the type of a scalar, and lost characters.
fn fingerprint(side: &Side) -> u64 {
    let of_text = |text: &str| match text.parse::<f64>() {
        Ok(number) => number.to_bits(),
        Err(_) => FixedState::default().hash_one(text.replace(|letter: char| letter == '?' || !letter.is_ascii(), "")),
    };
    match &side.shape {
        Shape::Scalar(Value::String(text) | Value::Number(text)) => of_text(text),
        Shape::Scalar(other) => of_text(&other.to_string()),
        _ => with_room_to_recurse(|| side.members().into_iter().map(fingerprint).fold(0, u64::wrapping_add)),
    }
}

/// An item of a list, as the search compares it.
struct Item<'a> {
    side: &'a Side,
    likeness: &'a Likeness,
    /// How many more comparisons the search may make.
    allowance: &'a Cell<usize>,
}

/// The search puts the new item on the left. It cannot be stopped, but ends at once when all items are called equal.
impl PartialEq for Item<'_> {
    fn eq(&self, old: &Self) -> bool {
        self.allowance.set(self.allowance.get().saturating_sub(1));
        self.allowance.get() == 0 || self.likeness.compare(old.side, self.side) == Comparison::Same
    }
}
