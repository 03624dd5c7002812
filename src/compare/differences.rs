//! Finds the innermost values that differ between two sides.

use foldhash::HashMap;
use similar::DiffOp;

use super::{Likeness, PartialText, Shape, Side, text::may_be_spelt_alike};
use crate::{
    lang::Input,
    limits,
    step::with_room_to_recurse,
    template::{Text, Value, syntax},
};

/// One level of the path to a difference.
#[derive(Clone, Debug)]
pub enum Key {
    Name(Text),
    Index(usize),
}

impl Key {
    pub fn name(&self) -> Option<&Text> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

/// A place where the two sides differ, or may.
#[derive(Debug)]
pub struct Difference<'a> {
    pub path: Vec<Key>,
    pub before: &'a Side,
    pub after: &'a Side,
    pub is_certain: bool,
    /// What the new expressions at this place, and around it, named; and the conditions of the old ones.
    pub inputs: Vec<&'a Input>,
}

/// Such as `Properties.Tags.0.Value`. A dot in a key is `\.`.
pub fn dotted_path(path: &[Key]) -> String {
    let mut dotted = String::new();
    for key in path {
        match key {
            Key::Name(name) => syntax::push_key(&mut dotted, name),
            Key::Index(index) => syntax::push_key(&mut dotted, &index.to_string()),
        }
    }
    dotted
}

/// How two sides relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    Same,
    MayDiffer,
    Differ,
}

/// Two members that stand at the same place.
type Pair<'a> = (Key, &'a Side, &'a Side);

impl Likeness {
    pub fn compare(&self, before: &Side, after: &Side) -> Comparison {
        if self.share_a_spelling(&before.steady_spellings, &after.steady_spellings) {
            return Comparison::Same;
        }
        let worst = |pairs: Vec<Pair<'_>>| {
            let comparisons = pairs.iter().map(|(_, before, after)| self.compare(before, after));
            with_room_to_recurse(|| comparisons.max().unwrap_or(Comparison::Same))
        };
        match (&before.shape, &after.shape) {
            (Shape::Absent, Shape::Absent) => Comparison::Same,
            (Shape::Scalar(before), Shape::Scalar(after)) if self.scalars(before, after) => Comparison::Same,
            (Shape::Scalar(before), Shape::Scalar(after)) if may_be_spelt_alike(before, after) => Comparison::MayDiffer,
            (Shape::Object(before), Shape::Object(after)) => worst(self.pair_members(before, after)),
            (Shape::List(before), Shape::List(after)) => match worst(pair_by_position(before, after)) {
                // An item that vanishes moves the later ones, so their positions prove nothing.
                Comparison::Differ if before.iter().chain(after).any(Side::may_vanish) => Comparison::MayDiffer,
                comparison => comparison,
            },
            (Shape::Absent, _) | (_, Shape::Absent) if !before.may_vanish() && !after.may_vanish() => {
                Comparison::Differ
            }
            (Shape::Unknown(_), _) | (_, Shape::Unknown(_)) => self.in_pieces(before, after),
            _ => Comparison::Differ,
        }
    }

    pub(super) fn share_a_spelling(&self, before: &[Value], after: &[Value]) -> bool {
        before.iter().any(|old| after.iter().any(|new| self.values(old, new)))
    }

    /// Compares the parts that are known of two texts, at least one of which is not known as a whole.
    fn in_pieces(&self, before: &Side, after: &Side) -> Comparison {
        let counterpart = |partial: &PartialText, known: &Side| partial.counterpart(known.as_scalar()?.as_text()?);
        let comparison = match (&before.partial_text, &after.partial_text) {
            (Some(old), Some(new)) => Some(self.partial_texts(old, new)),
            (Some(old), None) => counterpart(old, after).map(|new| self.partial_texts(old, &new)),
            (None, Some(new)) => counterpart(new, before).map(|old| self.partial_texts(&old, new)),
            (None, None) => None,
        };
        comparison.unwrap_or(Comparison::MayDiffer)
    }

    /// The differences between two sides that stand at `path`. One of them is certain if the sides surely differ.
    pub fn differences<'a>(&self, path: Vec<Key>, before: &'a Side, after: &'a Side) -> Vec<Difference<'a>> {
        let mut found = Vec::new();
        self.collect(Difference { path, before, after, is_certain: true, inputs: Vec::new() }, &mut found);
        found
    }

    /// `place` is certain unless the lists around it may be the same after all.
    fn collect<'a>(&self, mut place: Difference<'a>, found: &mut Vec<Difference<'a>>) {
        let comparison = self.compare(place.before, place.after);
        if comparison == Comparison::Same {
            return;
        }
        place.is_certain &= comparison == Comparison::Differ;
        // A condition that drops an item of a list is known only from the side that still has the item.
        let old_conditions = place.before.inputs.iter().filter(|input| matches!(input, Input::Condition(_)));
        place.inputs.extend(place.after.inputs.iter().chain(old_conditions));
        let pairs = match (&place.before.shape, &place.after.shape) {
            // The path into a secret would tell of its shape.
            _ if place.before.is_hidden || place.after.is_hidden => return found.push(place),
            (Shape::Object(before), Shape::Object(after)) => self.pair_members(before, after),
            (Shape::List(before), Shape::List(after)) => self.align(before, after),
            _ => return found.push(place),
        };
        for (key, before, after) in pairs {
            let path = place.path.iter().cloned().chain([key]).collect();
            let inner = Difference { path, before, after, is_certain: place.is_certain, inputs: place.inputs.clone() };
            with_room_to_recurse(|| self.collect(inner, found));
        }
    }

    /// Pairs the members of two objects by key: the new ones in their order, and then those that go.
    fn pair_members<'a>(&self, before: &'a [(Text, Side)], after: &'a [(Text, Side)]) -> Vec<Pair<'a>> {
        let mut unpaired: HashMap<&str, &Side> = before.iter().map(|(key, member)| (key.as_str(), member)).collect();
        let mut pairs = Vec::with_capacity(after.len());
        for (key, member) in after {
            let partner = self.member(key, |key| unpaired.remove(key));
            pairs.push((Key::Name(key.clone()), partner.unwrap_or(Side::ABSENT), member));
        }
        let gone = before.iter().filter(|(key, _)| unpaired.contains_key(key.as_str()));
        pairs.extend(gone.map(|(key, member)| (Key::Name(key.clone()), member, Side::ABSENT)));
        pairs
    }

    /// Pairs the items that are not in both lists. An index is that of the new list, or of the old for an item that goes.
    fn align<'a>(&self, before: &'a [Side], after: &'a [Side]) -> Vec<Pair<'a>> {
        let is_same = |(old, new): &(&Side, &Side)| self.compare(old, new) == Comparison::Same;
        let same_at_start = before.iter().zip(after).take_while(is_same).count();
        let from_the_end = before.iter().skip(same_at_start).rev().zip(after.iter().skip(same_at_start).rev());
        let same_at_end = from_the_end.take_while(is_same).count();
        let old_range = same_at_start..before.len() - same_at_end;
        let new_range = same_at_start..after.len() - same_at_end;
        if old_range.len().saturating_mul(new_range.len()) > limits::ALIGNED_PAIRS {
            return pair_by_position(before, after);
        }

        let item = |side| Item { side, likeness: self };
        let old_items: Vec<Item<'_>> = before.iter().map(item).collect();
        let new_items: Vec<Item<'_>> = after.iter().map(item).collect();
        let mut edits = similar::algorithms::Replace::new(similar::algorithms::Capture::new());
        let Ok(()) = similar::algorithms::myers::diff(&mut edits, &old_items, old_range, &new_items, new_range);

        let mut pairs = Vec::new();
        for edit in edits.into_inner().into_ops().into_iter().filter(|edit| !matches!(edit, DiffOp::Equal { .. })) {
            let old = before.iter().enumerate().skip(edit.old_range().start).take(edit.old_range().len());
            let new = after.iter().enumerate().skip(edit.new_range().start).take(edit.new_range().len());
            pairs.extend(self.pair_nearest(old.collect(), new.collect()));
        }
        pairs
    }

    /// Pairs a run of old items with the run of new ones that takes its place. Of the longer run, it leaves unpaired
    /// those that are least like their counterparts, so that an edited statement beside a new one is still an edit.
    fn pair_nearest<'a>(&self, old: Vec<(usize, &'a Side)>, new: Vec<(usize, &'a Side)>) -> Vec<Pair<'a>> {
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

fn pair_by_position<'a>(before: &'a [Side], after: &'a [Side]) -> Vec<Pair<'a>> {
    let at = |items: &'a [Side], index: usize| items.get(index).unwrap_or(Side::ABSENT);
    (0..before.len().max(after.len())).map(|index| (Key::Index(index), at(before, index), at(after, index))).collect()
}

/// An item of a list, as the alignment compares it.
struct Item<'a> {
    side: &'a Side,
    likeness: &'a Likeness,
}

/// The alignment puts the new item on the left.
impl PartialEq for Item<'_> {
    fn eq(&self, old: &Self) -> bool {
        self.likeness.compare(old.side, self.side) == Comparison::Same
    }
}
