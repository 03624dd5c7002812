//! Evaluates an expression into one side of a comparison: as it is deployed, or as it will be.

use super::{new_ids, pieces, steadiness::inputs_are_steady};
use crate::{
    compare::{Shape, Side, Unknown, plain_spelling},
    lang::{self, Asked, Choice, Input, Language, Outcome},
    report::{Code, Reason, Unanswered},
    stack::{
        secrecy,
        world::{Marker, View, ViewKind},
    },
    step::{Step, together, with_room_to_recurse},
    template::{Value, syntax},
};

/// An expression of the deployed template, as it is deployed.
pub fn before(view: &mut View<'_>, expression: &Value) -> Step<Side> {
    side(view, ViewKind::Before, expression)
}

/// An expression of the given template, in this view.
pub fn after(view: &mut View<'_>, expression: &Value) -> Step<Side> {
    let kind = view.kind;
    side(view, kind, expression)
}

/// Each function is evaluated by itself, so that a secret or an unknown value hides nothing beside it.
pub(super) fn side(view: &mut View<'_>, kind: ViewKind, expression: &Value) -> Step<Side> {
    if expression.is_plain() {
        return Ok(Side::known(expression));
    }
    with_room_to_recurse(|| {
        if let Some(items) = expression.as_list() {
            let mut items = together(items.iter().map(|item| side(view, kind, item)))?;
            items.retain(|item| !item.is_absent());
            return Ok(Side::of(Shape::List(items)));
        }
        if expression.is_map() {
            let members = expression.entries().iter().map(|(key, member)| Ok((key.clone(), side(view, kind, member)?)));
            return Ok(Side::of(Shape::Object(together(members)?)));
        }
        if let Some(marker) = Marker::of(expression) {
            return marked(view, kind, marker);
        }
        if let Some(choice) = Choice::of(expression)
            && let Ok(taken) = choice.taken(&mut view.as_kind(kind))?
        {
            let mut branch = side(view, kind, taken)?;
            branch.inputs.insert(0, Input::Condition(choice.condition.clone()));
            return Ok(branch);
        }
        leaf(view, kind, expression)
    })
}

fn marked(view: &mut View<'_>, kind: ViewKind, marker: Marker<'_>) -> Step<Side> {
    Ok(match marker {
        Marker::Withheld(_) => Side::unknown(Code::Secret, false),
        Marker::Hidden(text) => Side { is_hidden: true, ..Side::known(&text.clone().into()) },
        Marker::Packaged => Side::unknown(Code::KnownAfterDeployment, false),
        Marker::ReadAgain { expression, references } => {
            let mut side = side(view, kind, expression)?;
            doubt_references(&mut side, references);
            side
        }
    })
}

/// Makes each of these references a part that may change, and a cause of that.
fn doubt_references(side: &mut Side, references: &Value) {
    side.members_mut().into_iter().for_each(|member| doubt_references(member, references));
    let Some(text) = &mut side.partial_text else { return };
    let has_built_name = text.known_parts().any(|known| known.contains("{{resolve:ssm:"));
    for (_, hole) in &mut text.holes {
        let is_listed = references.texts().any(|reference| *reference == hole.name);
        if is_listed {
            side.inputs.push(Input::DynamicReference(hole.name.clone()));
        }
        if is_listed || has_built_name || hole.is_function() {
            hole.steady_spellings.clear();
            side.steady_spellings.clear();
        }
    }
}

fn leaf(view: &mut View<'_>, kind: ViewKind, expression: &Value) -> Step<Side> {
    let (evaluated, asked) = lang::observe(&mut view.as_kind(kind), |names| Language::new(names).evaluate(expression));
    let is_steady = inputs_are_steady(view, expression);
    let evaluated = evaluated?;

    let mut side =
        Side { inputs: Asked::flatten(asked), spelling: Some(plain_spelling(expression)), ..Side::default() };
    let is_steady = is_steady?;
    if is_steady {
        side.steady_spellings.extend(side.spelling.clone());
    }
    let is_secret = secrecy::hides(view, evaluated.marks);
    let mut text_with_references = None;
    match evaluated.outcome {
        Outcome::NoValue => return Ok(side),
        Outcome::Known(value) => {
            side.shape = Side::known(&value).shape;
            side.is_hidden = is_secret;
        }
        Outcome::Residual(residual, reports) => {
            side.shape = Shape::Unknown(Unknown {
                code: code_in_diff(&reports.first().reason),
                may_vanish: residual.any_text(&|text| text == syntax::NO_VALUE || syntax::adds_siblings(text)),
                unanswered: reports.iter().find_map(|report| Unanswered::behind(&report.reason)),
            });
            if !is_secret && residual.has_dynamic_reference() {
                text_with_references = residual.as_text().cloned();
            }
            // What is left may have a secret filled in, as the name of an export.
            if view.off_the_record_if(evaluated.marks, |view| inputs_are_steady(view, &residual))? {
                side.steady_spellings.push(plain_spelling(&residual));
            }
            if kind == ViewKind::Predicted && !is_steady {
                side.novelty = new_ids::novelty_of(view, expression)?;
            }
        }
    }
    if side.is_hidden || matches!(side.shape, Shape::Unknown(_)) {
        side.partial_text = Some(pieces::partial_text(view, kind, expression, &side, text_with_references)?.into());
    }
    Ok(side)
}

/// A diff has one code for every secret.
pub(super) fn code_in_diff(reason: &Reason) -> Code {
    match reason.code() {
        Code::NoEcho => Code::Secret,
        code => code,
    }
}
