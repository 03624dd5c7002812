//! Finds out what there is to walk under a nested stack.

use crate::{
    report::{Reason, ResourceProblem, catch_failure},
    stack::{
        self, StackId, View,
        predict::{self, Presence},
    },
    step::Step,
    template::Text,
};

/// What there is to walk under the logical id of a nested stack.
pub(super) enum Found {
    Stack(StackId),
    /// A deployment would delete it, with all that is in it.
    Removed(StackId),
    /// Its condition is false, or a policy keeps it as it is.
    Nothing,
    /// It has no template to walk, for this reason.
    NoTemplate(Reason),
    TooDeep,
}

pub(super) fn find_child(view: &mut View<'_>, logical_id: &Text) -> Step<Found> {
    let has_local_template = view.stack().local.as_ref().is_some_and(|local| local.nested(logical_id).is_some());
    let deployed_template_serves = if view.is_predicting() {
        match catch_failure(predict::change(view, logical_id))? {
            Ok(change) if change.presence == Presence::Never => return Ok(Found::Nothing),
            Ok(change) if change.presence == Presence::Removed => return find_removed_child(view, logical_id),
            Ok(change) if change.is_generated => return Ok(Found::Nothing),
            Ok(change) if predict::keeps_template(&change) => find_deployed(view, logical_id)?,
            Ok(_) => Err(Reason::Unreadable("its new template is not at hand")),
            Err(reason) => Err(reason),
        }
    } else {
        find_deployed(view, logical_id)?
    };
    Ok(match deployed_template_serves {
        Err(Reason::Resource { problem: ResourceProblem::Dropped(_), .. }) => Found::Nothing,
        Err(reason) if !has_local_template => Found::NoTemplate(reason),
        _ => stack::child(view, logical_id).map_or(Found::TooDeep, Found::Stack),
    })
}

/// Fails, with the reason, unless the resource is a deployed nested stack.
fn find_deployed(view: &mut View<'_>, logical_id: &Text) -> Step<Result<(), Reason>> {
    let arn = stack::resource(view, logical_id).and_then(|resource| stack::physical_id(view, &resource));
    Ok(catch_failure(arn)?.map(drop))
}

fn find_removed_child(view: &mut View<'_>, logical_id: &Text) -> Step<Found> {
    if predict::is_retained(view, logical_id)? {
        return Ok(Found::Nothing);
    }
    Ok(stack::child(view, logical_id).map_or(Found::TooDeep, Found::Removed))
}
