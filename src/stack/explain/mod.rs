//! What values were made from. An origin is a name that an expression asked for, and the memo has its value.
//!
//! The same search gives an explanation, which has every origin, and the causes of a change, which are the origins
//! that do not keep their value.

mod behind;
mod describe;
mod search;

use super::{
    resolve::dynamic_references::references_in,
    world::{View, ViewKind},
};
use crate::{
    lang::{self, Asked, Input, Language, Marks, Outermost, References},
    report::{Explained, Explanation, Origin},
    step::{Step, together},
    template::{Value, syntax::is_under},
};
use search::Search;
use search::Wanted;

/// The origins among `inputs` that do not keep their value, each with the causes of its own change.
pub fn causes(view: &mut View<'_>, inputs: &[Input]) -> Step<Vec<Origin>> {
    let asked: Vec<Asked> = inputs.iter().cloned().map(Asked::plain).collect();
    Search::new(view, Wanted::Changed).among(view, &asked)
}

/// Explains each outermost expression of the resource or the output at `path` that the caller wants. A
/// dropped entry gets only its condition explained.
pub fn explain_entry(view: &mut View<'_>, path: &str, entry: &Value) -> Step<Vec<(String, Explanation)>> {
    let mut explained = Vec::new();
    let condition_path = format!("{path}.Condition");
    if let Some(condition) = entry.get("Condition") {
        let (dropping, asked) = lang::observe(view, |names| Language::new(names).dropping_condition(condition));
        let is_dropped = dropping?.is_some();
        if view.settings().explain.covers(&condition_path) || is_dropped {
            let value = if is_dropped { Explained::Dropped } else { Explained::Condition };
            let origins = Search::new(view, Wanted::All).among(view, &asked)?;
            explained.push((condition_path.clone(), Explanation { value, origins }));
        }
        if is_dropped {
            return Ok(explained);
        }
    }

    let properties_path = format!("{path}.Properties");
    let in_properties = if is_under(path, "Resources") { references_in(entry) } else { References::Left };
    let mut expressions = lang::outermost(entry, path);
    expressions.retain(|(path, _)| *path != condition_path && view.settings().explain.covers(path));
    let others = together(expressions.into_iter().map(|(path, outermost)| match outermost {
        Outermost::Expression(expression) => {
            let references = if is_under(&path, &properties_path) { in_properties } else { References::Left };
            Ok(Some((path, explain(view, view.kind, references, expression)?)))
        }
        Outermost::Loop(_) => Ok(None),
    }))?;
    explained.extend(others.into_iter().flatten());
    Ok(explained)
}

/// Explains the collection of each loop in a section, since the expanded template no longer shows it.
pub fn explain_loops(view: &mut View<'_>, section: &str) -> Step<Vec<(String, Explanation)>> {
    let written = view.stack().template.document.at(&[section]).unwrap_or_default();
    let mut collections = Vec::new();
    find_collections(&written, section, &mut collections);
    collections.retain(|(path, _)| view.settings().explain.covers(path));
    together(
        collections
            .into_iter()
            .map(|(path, collection)| Ok((path, explain(view, ViewKind::Written, References::Left, collection)?))),
    )
}

fn find_collections<'a>(written: &'a Value, path: &str, collections: &mut Vec<(String, &'a Value)>) {
    if !written.has_loop() {
        return;
    }
    for (path, outermost) in lang::outermost(written, path) {
        if let Outermost::Loop(arguments) = outermost
            && let Some([_identifier, collection, body]) = arguments.as_list()
        {
            if collection.has_expression() {
                collections.push((format!("{path}.1"), collection));
            }
            find_collections(body, &format!("{path}.2"), collections);
        }
    }
}

/// `kind` is the view in which the expression is evaluated.
fn explain(view: &mut View<'_>, kind: ViewKind, references: References, expression: &Value) -> Step<Explanation> {
    let (evaluated, asked) = lang::observe(&mut view.as_kind(kind), |names| {
        Language::new(names).with_references(references).evaluate(expression)
    });
    let value = match evaluated?.strictly() {
        Ok(Some(marked)) => describe::shown(view, marked).map_or(Explained::Secret, Explained::Value),
        Ok(None) => Explained::NoValue,
        Err(reason) if Marks::of_failure(&reason).may_be_secret() => Explained::Secret,
        Err(_) => Explained::Unknown,
    };
    Ok(Explanation { value, origins: Search::new(view, Wanted::All).among(view, &asked)? })
}
