//! Gets the template that a stack is evaluated from: the caller's, or else a deployed one.

use std::sync::Arc;

use crate::{
    error::{Error, Fix},
    facts::{Facts, NoAnswer, Query},
    prepare,
    report::{Resolved, Unanswered, Warning, catch_failure},
    stack::{
        predict,
        world::{GivenTemplate, Node, View, ViewKind, definitions, deployment},
    },
    step::Step,
    template::{Template, Text, Value, syntax},
};

/// A template, and what is doubtful in its text.
#[derive(Clone, Default)]
pub struct Opened {
    pub root: Value,
    pub warnings: Vec<Warning>,
    /// Whether it is a processed template, in which a transform may have written the old values of parameters.
    pub may_hold_old_values: bool,
    /// The call that would have told that.
    pub lacks_original: Option<Unanswered>,
}

impl Opened {
    fn of(template: &Template) -> Self {
        let warnings = template.warnings.iter().cloned().map(Warning::Told).collect();
        Self { root: template.root.clone(), warnings, ..Self::default() }
    }
}

/// Why there is no work on a stack.
#[derive(Clone)]
pub enum Obstacle {
    Error(Error),
    /// A call about the stack with this name has no answer.
    NoAnswer(Text, Unanswered),
}

impl Obstacle {
    pub fn no_answer(stack: &Text, api: &'static str, why: NoAnswer) -> Self {
        Self::NoAnswer(stack.clone(), Unanswered { api, why })
    }
}

pub type Opening = Result<Opened, Obstacle>;

pub fn template_of(view: &mut View<'_>) -> Step<Opening> {
    if is_removed(view)? {
        return Ok(Ok(Opened { root: Value::record([]), ..Opened::default() }));
    }
    if let Some(local) = &view.stack().local {
        return Ok(local.read().map(Opened::of).map_err(Obstacle::Error));
    }
    Ok(match catch_failure(view.as_kind(ViewKind::Given).ask(Node::Opened))? {
        Ok(opening) => Arc::unwrap_or_clone(opening),
        Err(reason) => Err(Obstacle::Error(Error::InvalidOptions(reason.to_string()))),
    })
}

/// Whether this is a nested stack that the deployment would delete, which is to leave it with an empty template.
fn is_removed(view: &mut View<'_>) -> Step<bool> {
    let Some(parent) = view.stack().parent.clone().filter(|_| view.settings().predicts) else { return Ok(false) };
    let change = catch_failure(predict::change(&mut view.of(parent.stack, ViewKind::Predicted), &parent.logical_id))?;
    Ok(change.is_ok_and(|change| change.presence == predict::Presence::Removed))
}

/// A nested stack gets its template at once, since its parent may ask for an output before the walk comes to it.
pub fn open_deployed(view: &mut View<'_>) -> Resolved<Arc<Opening>> {
    let opening = deployed_template(view)?;
    if let (Ok(opened), false) = (&opening, view.stack().is_root) {
        view.set_template(GivenTemplate::from_value(opened.root.clone()));
    }
    Ok(Arc::new(opening))
}

fn deployed_template(view: &mut View<'_>) -> Step<Opening> {
    let Some(name) = deployment::asked_name(view)? else {
        return Ok(Err(Obstacle::Error(Error::lacking("There is nothing to evaluate", Fix::NameStacks))));
    };
    view.want(Query::Resources(name.clone()));
    view.want(Query::Template(name.clone()));
    // The stack is described first, so that one that is missing fails in the same way whichever answer is quicker.
    if let Err(why @ NoAnswer::Refused(_)) = view.status(Query::Stack(name.clone()))? {
        return Ok(Err(Obstacle::no_answer(&name, "DescribeStacks", why)));
    }
    let processed = match read_whole(view, Query::Template(name.clone()), &name)? {
        Ok(processed) if view.settings().predicts && may_get_new_parameters(view, &processed.root)? => processed,
        opening => return Ok(opening),
    };

    // A transform may have written the old values into the processed template, or chosen its resources by them.
    let original = Query::Original(name.clone());
    let kind = view.take(original.clone(), &["$kind"], |fact| match fact.whole_template() {
        Some(template) => Ok(Some(kind_of(&template.root).into())),
        None => fact.at(&["$kind"]),
    })?;
    match kind.as_ref().map(|kind| kind.as_ref().and_then(Value::as_text).map(Text::as_str)) {
        Ok(Some(EXTENDED)) => read_whole(view, original, &name),
        // An evaluation of a source template would lack what its macro generates.
        Ok(Some(WITH_MACRO)) if view.settings().is_diff => read_whole(view, original, &name),
        Ok(Some(WITH_MACRO)) | Err(NoAnswer::Empty) => Ok(Ok(Opened { may_hold_old_values: true, ..processed })),
        Ok(_) => Ok(Ok(processed)),
        Err(why) => {
            let lacks_original = Some(Unanswered { api: "GetTemplate", why: why.clone() });
            Ok(Ok(Opened { may_hold_old_values: true, lacks_original, ..processed }))
        }
    }
}

const EXTENDED: &str = "extended";
const WITH_MACRO: &str = "macro";

fn kind_of(original: &Value) -> &'static str {
    if syntax::transform_names(original).iter().any(|name| name == syntax::LANGUAGE_EXTENSIONS) {
        EXTENDED
    } else if prepare::has_macro(original) {
        WITH_MACRO
    } else {
        "plain"
    }
}

fn read_whole(view: &mut View<'_>, query: Query, stack: &Text) -> Step<Opening> {
    Ok(match definitions::whole_deployed_template(view, query)? {
        Ok(Ok(template)) => {
            let mut opened = Opened::of(&template);
            if opened.root.any_text(&|text| text.contains('?')) {
                opened.warnings.push(Warning::LossyTemplate);
            }
            Ok(opened)
        }
        Ok(Err(error)) => Err(Obstacle::Error(error)),
        Err(why) => Err(Obstacle::no_answer(stack, "GetTemplate", why)),
    })
}

/// Whether the deployment may give this stack other parameters than it has. The template is not evaluated yet, so
/// this looks only at where they come from.
fn may_get_new_parameters(view: &mut View<'_>, template: &Value) -> Step<bool> {
    let Some(declared) = template.get("Parameters").filter(|declared| !declared.entries().is_empty()) else {
        return Ok(false);
    };
    if declared.any_text(&|text| text.starts_with("AWS::SSM::Parameter::Value<")) {
        return Ok(true);
    }
    let Some(parent) = view.stack().parent.clone() else {
        let is_given = |(name, _): &(Text, Value)| view.stack().parameters.get(name).is_some();
        return Ok(view.settings().resets_parameters || declared.entries().iter().any(is_given));
    };
    let change = catch_failure(predict::change(&mut view.of(parent.stack, ViewKind::Predicted), &parent.logical_id))?;
    Ok(!change.is_ok_and(|change| !change.touches(&["Parameters"])))
}
