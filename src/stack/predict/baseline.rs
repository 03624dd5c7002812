//! The baseline: the deployed template that a diff compares with. That is normally the processed template. The engine
//! runs no macro, so a given template with a macro is compared with the deployed template as it was submitted.

use std::sync::Arc;

use crate::{
    facts::{Fact, Facts, Part, Query, Reading},
    prepare::{self, LOOP_SECTIONS, SAM_SECTIONS},
    report::{Reason, Resolved},
    stack::world::{Node, View, ViewKind, definitions, deployment},
    step::Step,
    template::{Document, Text, Value, syntax},
};

/// Whether the comparison needs the template as it was submitted.
pub fn needs_original(view: &View<'_>) -> bool {
    view.settings().predicts && view.stack().template.has_macro()
}

/// Fails if the template as it was submitted cannot be had.
pub fn check_original(view: &mut View<'_>, stack: &Text) -> Reading<()> {
    let part =
        view.condensed_definition(Query::Original(stack.clone()), &["$exists"], &["Resources"], |_| Value::Bool(true))?;
    Ok(part.map(drop))
}

/// Whether the stack is deployed, and is compared with its template as it was submitted.
pub(super) fn is_original(view: &mut View<'_>) -> Step<bool> {
    if !needs_original(view) {
        return Ok(false);
    }
    match deployment::deployed_name(view)? {
        Some(stack) => Ok(check_original(view, &stack)?.is_ok()),
        None => Ok(false),
    }
}

/// Starts the calls that any comparison in this stack needs.
pub fn want(view: &mut View<'_>) -> Step<()> {
    if let Some(stack) = deployment::asked_name(view)? {
        view.want(Query::Resources(stack.clone()));
        view.want(if needs_original(view) { Query::Original(stack) } else { Query::Template(stack) });
    }
    Ok(())
}

/// What `condense` makes of the baseline at `path`. A snapshot holds that under `label`, and not the text.
pub(super) fn condensed(
    view: &mut View<'_>,
    stack: Text,
    label: &[&str],
    path: &[&str],
    condense: impl FnOnce(&Value) -> Value,
) -> Resolved<Part> {
    if !is_original(view)? {
        return Ok(view.condensed_definition(Query::Template(stack), label, path, condense)?);
    }
    let is_live = matches!(view.peek(Query::Original(stack.clone())), Some(Fact::Template(_)));
    let prepared: Option<Arc<Document>> =
        if is_live { Some(view.as_kind(ViewKind::Before).ask(Node::Original)?) } else { None };
    let recorded_path = [path, label].concat();
    Ok(view.take(Query::Original(stack), &recorded_path, |fact| match prepared {
        Some(prepared) => Ok(Some(condense(&prepared.at(path).unwrap_or_default()))),
        None => fact.at(&recorded_path),
    })?)
}

/// What stands at `path` in the baseline. A stack that is not deployed has nothing there.
pub fn deployed_definition(view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Value>> {
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
    if !is_original(view)? {
        return definitions::as_read(&mut view.as_kind(ViewKind::Before), path);
    }
    let part = condensed(view, stack, &[], path, Value::clone)?.map_err(Reason::lookup("GetTemplate"))?;
    Ok(part.filter(|definition| *definition != Value::Null))
}

/// The names of the outputs in the baseline.
pub fn deployed_outputs(view: &mut View<'_>, stack: Text) -> Resolved<Vec<Text>> {
    let names_in = |outputs: &Value| outputs.entries().iter().map(|(name, _)| name.clone()).collect();
    let names = condensed(view, stack, &["$names"], &["Outputs"], names_in)?.map_err(Reason::lookup("GetTemplate"))?;
    Ok(names.unwrap_or_default().texts().filter(|name| *name != syntax::TRANSFORM).cloned().collect())
}

/// The submitted template, with its loops expanded and its `Globals` merged as they were at the last deployment.
pub fn find_original(view: &mut View<'_>) -> Resolved<Arc<Document>> {
    let stack = deployment::asked_name(view)?.ok_or(Reason::StackNotDeployed)?;
    let Some(Fact::Template(written)) = view.peek(Query::Original(stack)).cloned() else {
        return Err(Reason::StackNotDeployed.into());
    };
    let Ok(template) = written.whole() else {
        return Err(Reason::Unreadable("The deployed template cannot be read").into());
    };
    let is_sam = template.root.get("Transform").is_some_and(syntax::names_sam);
    let mut prepared = template.root.clone();
    for name in LOOP_SECTIONS {
        let Some(section) = template.root.get(name) else { continue };
        let mut section = prepare::expand_loops(view.names_for(section)?, section)?.value;
        if is_sam && SAM_SECTIONS.contains(&name) {
            section = prepare::apply_sam(view, &written, name, &section)?.0;
        }
        prepared = prepared.with(name, &section);
    }
    Ok(Arc::new(Document::from_value(prepared)))
}
