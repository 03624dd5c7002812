//! What a view's template says: the given one with its loops expanded and its `Globals` merged, or the deployed one.

use std::sync::Arc;

use super::{Node, View, ViewKind, declaration, deployment};
use crate::{
    error::Error,
    facts::{Fact, Facts, NoAnswer, Query, Reading, TEMPLATE_BODY},
    lang::{self, FailedLoops, Marked},
    prepare::{self, Expanded, LOOP_SECTIONS, SAM_SECTIONS},
    report::{Reason, Resolved, catch_failure},
    resource_types::is_module,
    step::Step,
    template::{self, Document, Template, Text, Value, syntax},
};

/// CloudFormation allows no longer logical id.
const LONGEST_ID: usize = 255;

/// A section with its loops expanded, and then with the edits of SAM.
pub struct Section {
    pub expanded: Expanded,
    /// A template that has only this section.
    document: Document,
}

/// What stands at `path` in the view's template, for use in a value.
pub fn definition(view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Value>> {
    match as_read(view, path)? {
        Some(value) if view.kind == ViewKind::Deployed && value.any_text(&|text| text.contains('?')) => {
            Err(deployment::LOSSY_TEXT.into())
        }
        definition => Ok(definition),
    }
}

/// What stands at `path` in the view's template. Deployed text may have `?` in place of other characters.
pub fn as_read(view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Value>> {
    if !view.is_deployed_view() {
        return given(view, path);
    }
    let stack = deployment::asked_name(view)?.ok_or(Reason::Offline("The deployed template"))?;
    match view.definition(stack, path)? {
        Err(NoAnswer::Empty) if deployment::takes_given_for_empty(view) => {
            given(&mut view.as_kind(ViewKind::Given), path)
        }
        definition => Ok(definition.map_err(Reason::lookup("GetTemplate"))?),
    }
}

fn given(view: &mut View<'_>, path: &[&str]) -> Resolved<Option<Value>> {
    let template = &view.stack().template;
    let section = LOOP_SECTIONS.into_iter().find(|name| path.first() == Some(name) && template.prepares(name));
    let Some(section) = section else { return Ok(template.document.at(path)) };
    if view.kind == ViewKind::Written {
        let written = template.document.at(path);
        // A collection may depend on a condition that a loop gives, but on nothing else that one gives.
        if section != "Conditions" || written.as_ref().is_some_and(|written| !written.has_loop()) {
            return Ok(written);
        }
    }
    Ok(expanded_section(view, section)?.document.at(path))
}

/// The template with its loops expanded and its `Globals` merged, and why the loops that are left are not expanded.
pub fn prepared_template(view: &mut View<'_>, written: &Value) -> Step<(Value, FailedLoops)> {
    let mut template = written.clone();
    let mut failed_loops = FailedLoops::default();
    for name in LOOP_SECTIONS {
        if written.get(name).is_some()
            && view.stack().template.prepares(name)
            && let Ok(section) = catch_failure(expanded_section(view, name))?
        {
            template = template.with(name, &section.expanded.value);
            failed_loops.extend(section.expanded.failed_loops.clone());
        }
    }
    Ok((template, failed_loops))
}

/// One of the [`LOOP_SECTIONS`] of the given template.
pub fn expanded_section(view: &mut View<'_>, name: &'static str) -> Resolved<Arc<Section>> {
    view.as_kind(ViewKind::Written).ask(Node::Section(name))
}

pub fn expand_section(view: &mut View<'_>, name: &str) -> Resolved<Arc<Section>> {
    let written = view.stack().template.document.at(&[name]).unwrap_or_default();
    let mut expanded = prepare::expand_loops(view.names_for(&written)?, &written)?;
    if is_sam_source(view) && SAM_SECTIONS.contains(&name) {
        let template = Arc::clone(&view.stack().template.document);
        let (edited, warnings) = prepare::apply_sam(view, &template, name, &expanded.value)?;
        expanded.value = edited;
        for warning in warnings {
            view.warn(warning);
        }
    }
    let document = Document::from_value(Value::record([(name, expanded.value.clone())]));
    Ok(Arc::new(Section { expanded, document }))
}

/// Whether a macro may add entries to this section. In the deployed template, all macros have already run.
pub fn macro_may_add_to(view: &View<'_>, section: &str) -> bool {
    let document = &view.stack().template.document;
    let has_macro = |path: &[&str]| document.at(path).is_some();
    !view.is_deployed_view() && (has_macro(&[section, syntax::TRANSFORM]) || has_macro(&[syntax::TRANSFORM]))
}

/// Whether a macro, or a loop that is not expanded, may give entries of this section that the template does not show.
pub fn may_gain_entries(view: &mut View<'_>, section: &'static str) -> Resolved<bool> {
    Ok(has_failed_loop(view, section)? || macro_may_add_to(view, section) || is_sam_source(view))
}

pub fn has_failed_loop(view: &mut View<'_>, section: &'static str) -> Resolved<bool> {
    Ok(view.stack().template.may_have_loops && !expanded_section(view, section)?.expanded.failed_loops.is_empty())
}

/// Whether SAM adds resources, such as `ServerlessRestApi`, that the template does not declare.
pub fn is_sam_source(view: &View<'_>) -> bool {
    !view.is_deployed_view() && view.stack().template.is_sam()
}

pub fn declared_type(view: &mut View<'_>, logical_id: &str) -> Resolved<Option<Text>> {
    let declared = definition(view, &["Resources", logical_id, "Type"])?;
    Ok(declared.as_ref().and_then(Value::as_text).cloned())
}

pub fn condition(view: &mut View<'_>, name: &str) -> Resolved<Marked> {
    match definition(view, &["Conditions", name])? {
        Some(expression) => Ok(Marked::plain(Value::Bool(lang::truth_of(view.names_for(&expression)?, &expression)?))),
        None if macro_may_add_to(view, "Conditions") => Err(Reason::FromMacro("it".to_owned()).into()),
        None => Err(Reason::invalid("Conditions", format!("'{name:.100}' is not declared")).into()),
    }
}

pub fn map_entry(view: &mut View<'_>, [map, top_key, second_key]: &[Text; 3]) -> Resolved<Marked> {
    let entry = definition(view, &["Mappings", map, top_key, second_key])?;
    if entry.is_none() && macro_may_add_to(view, "Mappings") && definition(view, &["Mappings", map])?.is_none() {
        return Err(Reason::FromMacro(format!("the mapping '{map:.100}'")).into());
    }
    Ok(Marked::plain(entry))
}

pub fn retyped_keys(view: &mut View<'_>, map: &str, top_key: Option<&Text>) -> Resolved<Marked> {
    let map = definition(view, &["Mappings", map])?;
    let level = match top_key {
        Some(top_key) => map.as_ref().and_then(|map| map.get(top_key)),
        None => map.as_ref(),
    };
    Ok(Marked::plain(level.map(lang::retyped_keys)))
}

/// Whether the source gave an empty reply about the deployed template, and the given one counts in its place.
pub fn given_template_stands_in(view: &mut View<'_>, stack: &Text, logical_id: &str) -> Step<bool> {
    let declared_type = view.definition(stack.clone(), &["Resources", logical_id, "Type"])?;
    Ok(declared_type == Err(NoAnswer::Empty) && deployment::takes_given_for_empty(view))
}

/// The whole deployed template, for a stack that has no local template. Unless the result shows the template, each
/// secret's `Default` is masked: nothing uses that text, and a snapshot would hold it.
pub fn whole_deployed_template(view: &mut View<'_>, template: Query) -> Reading<Result<Template, Error>> {
    let source = view.stack().source;
    let is_shown = view.settings().shows_template;
    let (query, fact) = view.engine.graph.fact(source, template)?;
    let mut fact = fact.clone();
    if !is_shown
        && let Some(template) = fact.whole_template()
        && let Some(masked) = with_secret_defaults_masked(&template.root)
    {
        fact = Fact::Answer(Value::record([(TEMPLATE_BODY, masked)]));
    }
    view.engine.graph.note_read(query, &[TEMPLATE_BODY], || fact.at(&[TEMPLATE_BODY]));
    if let Fact::Template(document) = &fact {
        return Ok(Ok(document.whole().clone()));
    }
    Ok(match fact.at(&[TEMPLATE_BODY]) {
        Ok(Some(Value::String(text))) => Ok(template::read_deployed_text(&text)),
        Ok(Some(root @ Value::Object(_))) => Ok(Ok(Template { root, warnings: Vec::new() })),
        Ok(_) => Err(NoAnswer::NotRecorded),
        Err(why) => Err(why),
    })
}

/// `None` if no `NoEcho` parameter has a `Default`.
fn with_secret_defaults_masked(template: &Value) -> Option<Value> {
    let declarations = template.get("Parameters")?;
    let masked = declarations.entries().iter().map(|(name, declaration)| {
        let mut declaration = declaration.clone();
        if declaration::is_no_echo(declaration.get("NoEcho")) {
            declaration = declaration.with("Default", &deployment::MASK.into());
        }
        (name.clone(), declaration)
    });
    let masked = Value::object(masked.collect());
    if masked == *declarations { None } else { Some(template.with("Parameters", &masked)) }
}

/// Whether `name` starts with the logical id of a module, as those of the module's resources do.
pub fn may_be_in_module(view: &mut View<'_>, name: &str) -> Resolved<bool> {
    let prefixes = (1..name.len().min(LONGEST_ID)).filter_map(|length| name.get(..length));
    for prefix in prefixes {
        if is_declared_module(view, prefix)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `name` is a module or a resource inside a module. The view's template then does not give its type.
pub fn has_unknown_type(view: &mut View<'_>, name: &str) -> Resolved<bool> {
    match declared_type(view, name)? {
        Some(declared) => Ok(is_module(&declared)),
        None => may_be_in_module(view, name),
    }
}

pub fn is_declared_module(view: &mut View<'_>, logical_id: &str) -> Resolved<bool> {
    Ok(declared_type(view, logical_id)?.is_some_and(|declared| is_module(&declared)))
}
