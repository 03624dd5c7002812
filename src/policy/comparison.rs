//! What one side allows that the other does not. Swap the sides to find what is lost.
#![allow(clippy::mutable_key_type, reason = "a statement's hash leaves out its JSON, whose index is built lazily")]

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::{
    Statement, Symbols,
    search::{self, Gains, Part, Question, Rival},
    truth::{OutOfSteps, Steps},
};
use crate::template::Text;

/// A request is permitted if an `Allow` matches it, no `Deny` does, and the same is true of the boundary.
#[derive(Default)]
pub struct Permissions {
    pub statements: Vec<Statement>,
    pub boundary: Option<Vec<Statement>>,
}

/// A part of one statement that the other side lacks. Each list has patterns as they are written, or one text that
/// starts with `* except `.
#[derive(Debug)]
pub struct Excess<'a> {
    pub statement: &'a Statement,
    pub is_certain: bool,
    pub actions: Vec<Text>,
    pub principals: Vec<Text>,
    pub resources: Vec<Text>,
}

impl Permissions {
    fn allows(&self) -> Vec<&Statement> {
        self.statements.iter().filter(|statement| statement.allows).collect()
    }

    fn denials(&self) -> Vec<&Statement> {
        self.statements.iter().chain(self.boundary.iter().flatten()).filter(|statement| !statement.allows).collect()
    }

    fn limits(&self) -> Option<Vec<&Statement>> {
        Some(self.boundary.as_ref()?.iter().filter(|statement| statement.allows).collect())
    }
}

/// The parts of the new `Allow` statements that permit a request which was not permitted before.
pub fn newly_allowed<'a>(before: &'a Permissions, after: &'a Permissions, symbols: &Symbols) -> Vec<Excess<'a>> {
    let lifted: IndexSet<&Statement> = lifted_denials(before, after, symbols).iter().map(|it| it.statement).collect();
    let has_wider_boundary =
        before.boundary.is_some() && (after.boundary.is_none() || !widened_boundary(before, after, symbols).is_empty());
    let old_allows = before.allows();
    let unchanged: HashSet<&Statement> = old_allows.iter().copied().collect();

    let mut rivals = Vec::new();
    let mut add =
        |part, statements: Vec<&'a Statement>| rivals.extend(statements.into_iter().map(|it| Rival::new(it, part)));
    add(Part::OldAllow, old_allows);
    add(Part::LiftedDeny, lifted.iter().copied().collect());
    add(Part::NewDeny, after.denials());
    add(Part::OldLimit, before.limits().filter(|_| has_wider_boundary).unwrap_or_default());
    add(Part::NewLimit, after.limits().unwrap_or_default());

    let mut steps = Steps::default();
    let mut found = Vec::new();
    for statement in after.allows() {
        let is_new = !unchanged.contains(statement);
        if is_new || has_wider_boundary || !lifted.is_empty() {
            let question = Question { statement, is_new, has_wider_boundary, has_boundary: after.boundary.is_some() };
            found.extend(excesses(statement, search::gains(&question, &rivals, symbols, &mut steps)));
        }
    }
    found
}

/// The parts of the old `Deny` statements that no new one makes up for, whether or not anything allows them.
pub fn lifted_denials<'a>(before: &'a Permissions, after: &'a Permissions, symbols: &Symbols) -> Vec<Excess<'a>> {
    uncovered(before.denials(), after.denials(), symbols)
}

/// The parts of the new boundary that the old one lacks, if there are both.
pub fn widened_boundary<'a>(before: &'a Permissions, after: &'a Permissions, symbols: &Symbols) -> Vec<Excess<'a>> {
    after.limits().zip(before.limits()).map(|(new, old)| uncovered(new, old, symbols)).unwrap_or_default()
}

/// The parts of `statements` that none of `cover` matches, whatever their effects.
fn uncovered<'a>(statements: Vec<&'a Statement>, cover: Vec<&'a Statement>, symbols: &Symbols) -> Vec<Excess<'a>> {
    let rivals: Vec<Rival<'_>> = cover.iter().map(|statement| Rival::new(statement, Part::OldAllow)).collect();
    let unchanged: HashSet<&Statement> = cover.into_iter().collect();
    let mut steps = Steps::default();
    let changed = statements.into_iter().filter(|statement| !unchanged.contains(statement));
    let excesses_of = |statement| {
        let question = Question { statement, is_new: true, has_wider_boundary: false, has_boundary: false };
        excesses(statement, search::gains(&question, &rivals, symbols, &mut steps))
    };
    changed.flat_map(excesses_of).collect()
}

/// Gathers single actions, principals and resources into as few lists as have no other combination in them.
fn excesses(statement: &Statement, gains: Result<Gains, OutOfSteps>) -> Vec<Excess<'_>> {
    let rows: Vec<([Vec<Text>; 3], bool)> = match gains {
        Ok(gains) => {
            gains.into_iter().map(|(names, truth)| (names.map(|name| vec![name]), truth.is_certain())).collect()
        }
        Err(OutOfSteps) => vec![(statement.elements.each_ref().map(search::names_in), false)],
    };
    let excess = |([actions, principals, resources], is_certain): ([Vec<Text>; 3], bool)| Excess {
        statement,
        is_certain,
        actions,
        principals,
        resources,
    };
    [0, 2, 1].into_iter().fold(rows, merged_along).into_iter().map(excess).collect()
}

/// Merges the rows that differ only in one column.
fn merged_along(rows: Vec<([Vec<Text>; 3], bool)>, column: usize) -> Vec<([Vec<Text>; 3], bool)> {
    let mut groups: IndexMap<_, Vec<Text>> = IndexMap::new();
    for (mut lists, is_certain) in rows {
        let names = lists.get_mut(column).map(std::mem::take).unwrap_or_default();
        groups.entry((lists, is_certain)).or_default().extend(names);
    }
    let row = |((mut lists, is_certain), names): (([Vec<Text>; 3], bool), Vec<Text>)| {
        if let Some(list) = lists.get_mut(column) {
            *list = names;
        }
        (lists, is_certain)
    };
    groups.into_iter().map(row).collect()
}
