//! Whether a difference in a resource's properties forces its replacement.

use super::{Comparison, Difference, Edit, Key, Likeness, Shape, Side, corrections};
use crate::{
    resource_types::{Replaces, UpdateRules},
    template::syntax::is_under,
};

/// `difference` is one of those of `edit`, and has a path that starts with `Properties`.
pub fn replaces(rules: &UpdateRules, likeness: &Likeness, edit: &Edit<'_>, difference: &Difference<'_>) -> Replaces {
    let path = difference.path.get(1..).unwrap_or_default();
    let answer = |pattern, correction| corrections::answer(correction, pattern, likeness, edit);
    let is_around = |pattern: &str| rest_of(pattern, path).is_some_and(|rest| rest.is_empty());

    let around = rules.corrections().filter(|(pattern, _)| is_around(pattern));
    let verdict = match around.max_by_key(|(pattern, _)| pattern.split('.').count()) {
        Some((pattern, correction)) => verdict_at(pattern, likeness, difference, || answer(pattern, correction)),
        None => Some(uncorrected(rules, likeness, difference)),
    };

    // A value that comes, goes or is unknown as a whole may hold corrected paths.
    let inside = rules.corrections().filter(|(pattern, _)| !is_around(pattern));
    let verdicts_inside =
        inside.map(|(pattern, correction)| verdict_at(pattern, likeness, difference, || answer(pattern, correction)));
    verdicts_inside.fold(verdict, Option::max).unwrap_or(Replaces::Maybe)
}

/// What the generated data says of the paths that have no correction.
fn uncorrected(rules: &UpdateRules, likeness: &Likeness, difference: &Difference<'_>) -> Replaces {
    let is_corrected = |pattern: &str| rules.corrections().any(|(corrected, _)| is_under(pattern, corrected));
    let patterns = rules.replacing_paths().filter(|(pattern, _)| !is_corrected(pattern));
    let verdicts =
        patterns.filter_map(|(pattern, if_changed)| verdict_at(pattern, likeness, difference, || if_changed));
    verdicts.max().unwrap_or_else(|| match difference.path.get(1) {
        Some(Key::Name(property)) => rules.otherwise(property),
        // The properties are unknown as a whole, so it may be any.
        _ => rules.otherwise(""),
    })
}

/// What `difference` does through the values at `pattern`, or `None` if it leaves those values alone.
fn verdict_at(
    pattern: &str,
    likeness: &Likeness,
    difference: &Difference<'_>,
    if_changed: impl FnOnce() -> Replaces,
) -> Option<Replaces> {
    let inside = rest_of(pattern, difference.path.get(1..).unwrap_or_default())?;
    match compare_inside(likeness, difference.before, difference.after, &inside) {
        Comparison::Same => None,
        Comparison::Differ if difference.is_certain => Some(if_changed()),
        Comparison::Differ | Comparison::MayDiffer => Some(if_changed().min(Replaces::Maybe)),
    }
}

/// The part of `pattern` that leads into the value at `path`, or `None` if the pattern leads elsewhere.
fn rest_of<'a>(pattern: &'a str, path: &[Key]) -> Option<Vec<&'a str>> {
    let mut pattern = pattern.split('.');
    path.iter().zip(pattern.by_ref()).all(|(key, wanted)| matches(key, wanted)).then(|| pattern.collect())
}

fn matches(key: &Key, wanted: &str) -> bool {
    wanted == "*" || matches!(key, Key::Name(name) if name == wanted)
}

/// Compares what a pattern finds in two sides.
fn compare_inside(likeness: &Likeness, before: &Side, after: &Side, pattern: &[&str]) -> Comparison {
    if pattern.is_empty() {
        return likeness.compare(before, after);
    }
    let (Some(before), Some(after)) = (find(before, pattern), find(after, pattern)) else {
        return Comparison::MayDiffer;
    };
    if before.len() != after.len() {
        return if before.iter().chain(&after).any(|side| side.may_vanish()) {
            Comparison::MayDiffer
        } else {
            Comparison::Differ
        };
    }
    before.iter().zip(after).map(|(before, after)| likeness.compare(before, after)).max().unwrap_or(Comparison::Same)
}

/// The values at `pattern`, or `None` if it leads into something that is unknown.
fn find<'a>(side: &'a Side, pattern: &[&str]) -> Option<Vec<&'a Side>> {
    let Some((&wanted, rest)) = pattern.split_first() else {
        return Some(if side.is_absent() { Vec::new() } else { vec![side] });
    };
    let members: Vec<&Side> = match &side.shape {
        Shape::Unknown(_) => return None,
        Shape::List(items) if wanted == "*" => items.iter().collect(),
        Shape::Object(entries) => {
            entries.iter().filter(|(key, _)| wanted == "*" || key == wanted).map(|(_, member)| member).collect()
        }
        _ => Vec::new(),
    };
    let found: Option<Vec<Vec<&Side>>> = members.into_iter().map(|member| find(member, rest)).collect();
    Some(found?.concat())
}
