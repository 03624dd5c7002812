//! Text of which some parts are not known, such as `${Orders.Arn}/index/*`.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Comparison, Likeness};
use crate::template::{StoredValue, Text, Value, split_at_reference, unpinned};

const SECRET: &str = "${secret}";

/// A part of a text that is not known, or that is a secret.
#[derive(Clone, Debug)]
pub struct Hole {
    /// As a diff shows it: `${Orders.Arn}`, `${secret}`, or an `ssm` reference.
    pub name: Text,
    /// Spellings of its expression whose inputs all keep their values. Two holes that share one are the same.
    pub steady_spellings: Vec<Value>,
}

impl Hole {
    pub fn named(name: &str, steady_spellings: Vec<Value>) -> Self {
        Self { name: format!("${{{name}}}").into(), steady_spellings }
    }

    pub fn secret(steady_spellings: Vec<Value>) -> Self {
        Self { name: SECRET.into(), steady_spellings }
    }

    /// CloudFormation compares a dynamic reference as text, so that text is its steady spelling.
    fn of_reference(reference: &str) -> Self {
        let reference = unpinned(reference);
        let is_open = StoredValue::of_reference(&reference).is_ok_and(|stored| !stored.is_secret());
        let name = if is_open { &reference } else { SECRET };
        Self { name: name.into(), steady_spellings: vec![reference.as_ref().into()] }
    }

    /// Whether it stands for a function as a whole, such as `${Fn::Select}`.
    pub fn is_function(&self) -> bool {
        self.name.starts_with("${Fn::")
    }
}

#[derive(Clone, Debug, Default)]
pub struct PartialText {
    /// Each hole, after the known text that comes before it.
    pub holes: Vec<(String, Hole)>,
    /// The known text after the last hole.
    pub end: String,
    /// Whether the value is this text in base64.
    pub is_base64: bool,
}

impl PartialText {
    pub fn of_hole(hole: Hole) -> Self {
        Self { holes: vec![(String::new(), hole)], ..Self::default() }
    }

    pub fn of_text(text: &str) -> Self {
        Self { end: text.to_owned(), ..Self::default() }
    }

    pub fn append(&mut self, other: &Self) {
        for (known, hole) in &other.holes {
            self.end += known;
            self.holes.push((std::mem::take(&mut self.end), hole.clone()));
        }
        self.end += &other.end;
    }

    /// About how many bytes it takes.
    pub fn weight(&self) -> usize {
        self.holes.iter().map(|(known, _)| known.len() + size_of::<(String, Hole)>()).sum::<usize>() + self.end.len()
    }

    /// The same text, with a hole for each dynamic reference in its known parts.
    pub fn with_references_as_holes(self) -> Self {
        let mut holes = Vec::new();
        let split = |mut known: &str, holes: &mut Vec<(String, Hole)>| {
            while let Some((before, reference, after)) = split_at_reference(known) {
                holes.push((before.to_owned(), Hole::of_reference(reference)));
                known = after;
            }
            known.to_owned()
        };
        for (known, hole) in self.holes {
            let rest = split(&known, &mut holes);
            holes.push((rest, hole));
        }
        let end = split(&self.end, &mut holes);
        Self { holes, end, is_base64: self.is_base64 }
    }

    pub fn known_parts(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().map(|(known, _)| known.as_str()).chain([self.end.as_str()])
    }

    /// As a diff shows it, with a known `${` escaped as in `Fn::Sub`. `None` if that would tell nothing.
    pub fn shown(&self) -> Option<String> {
        if let [(known, hole)] = self.holes.as_slice()
            && known.is_empty()
            && self.end.is_empty()
            && (hole.name == SECRET || hole.is_function())
        {
            return None;
        }
        let escaped = |known: &str| known.replace("${", "${!");
        let start: String = self.holes.iter().map(|(known, hole)| escaped(known) + &hole.name).collect();
        Some(start + &escaped(&self.end))
    }

    /// A known value, as text to compare with this one.
    pub(super) fn counterpart(&self, known: &str) -> Option<Self> {
        if !self.is_base64 {
            return Some(Self::of_text(known));
        }
        let decoded = String::from_utf8(BASE64_STANDARD.decode(known).ok()?).ok()?;
        Some(Self { end: decoded, holes: Vec::new(), is_base64: true })
    }
}

impl Likeness {
    pub(super) fn partial_texts(&self, before: &PartialText, after: &PartialText) -> Comparison {
        if before.is_base64 != after.is_base64 {
            return Comparison::MayDiffer;
        }
        let has_same_holes = before.holes.len() == after.holes.len()
            && before.holes.iter().zip(&after.holes).all(|((_, old), (_, new))| self.holes(old, new));
        if has_same_holes && before.known_parts().zip(after.known_parts()).all(|(old, new)| self.texts(old, new)) {
            return Comparison::Same;
        }
        // Text inside a reference only names a value, and two names may have the same value.
        let has_open_reference =
            before.known_parts().chain(after.known_parts()).any(|known| known.contains("{{resolve"));
        if !has_open_reference && (has_same_holes || self.starts_or_ends_otherwise(before, after)) {
            Comparison::Differ
        } else {
            Comparison::MayDiffer
        }
    }

    fn holes(&self, before: &Hole, after: &Hole) -> bool {
        self.share_a_spelling(&before.steady_spellings, &after.steady_spellings)
    }

    /// Whether the two texts conflict at their first known difference, read from the start or from the end.
    fn starts_or_ends_otherwise(&self, before: &PartialText, after: &PartialText) -> bool {
        let backwards = |text: &PartialText| {
            let mut knowns = text.known_parts().map(|known| known.chars().rev().collect()).collect::<Vec<String>>();
            let end = knowns.remove(0);
            let holes = knowns.into_iter().zip(text.holes.iter().map(|(_, hole)| hole.clone())).rev().collect();
            PartialText { holes, end, is_base64: text.is_base64 }
        };
        self.starts_otherwise(before, after) || self.starts_otherwise(&backwards(before), &backwards(after))
    }

    fn starts_otherwise(&self, before: &PartialText, after: &PartialText) -> bool {
        let pairs = before.holes.iter().zip(&after.holes);
        let shared =
            pairs.take_while(|((old, old_hole), (new, new_hole))| old == new && self.holes(old_hole, new_hole));
        let shared = shared.count();
        let old = before.known_parts().nth(shared).unwrap_or_default();
        let new = after.known_parts().nth(shared).unwrap_or_default();
        // A `?` in deployed text may stand for a character outside ASCII.
        if old.contains('?') && !new.is_ascii() {
            return false;
        }
        let old_may_go_on = shared < before.holes.len() && new.starts_with(old);
        let new_may_go_on = shared < after.holes.len() && old.starts_with(new);
        !old_may_go_on && !new_may_go_on && old != new
    }
}
