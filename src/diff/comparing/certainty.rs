//! How far the diff of a stack can be trusted, whatever is in the stack.

use crate::{
    diff::Action,
    report::catch_failure,
    stack::{
        self, View,
        predict::{self, Presence},
    },
    step::Step,
};

/// From the most certain down.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    #[default]
    Certain,
    /// The stack is changing, so its template need not describe it.
    Unsettled,
    /// A macro that is not known gets another template, and may make anything of it.
    MayBeRewritten,
    /// It is nested, and may not be there after the deployment. If so, all that it has now stays as it is.
    MayBeLeftOut,
    /// It is nested, and may be deleted with all that is in it.
    MayBeDeleted,
}

impl Certainty {
    pub(super) fn of(view: &mut View<'_>) -> Step<Self> {
        let mut certainty = Self::Certain;
        if let Some(stack) = stack::deployed_name(view)?
            && !stack::is_settled(view, &stack)?
        {
            certainty = Self::Unsettled;
        }
        if view.stack().template.unknown_macro().is_some() && !predict::is_left_alone(view)? {
            certainty = Self::MayBeRewritten;
        }
        let Some((mut parent, logical_id)) = view.in_parent() else { return Ok(certainty) };
        let presence = catch_failure(predict::change(&mut parent, &logical_id))?.map(|change| change.presence);
        let in_parent = match presence {
            Ok(Presence::MayBeRemoved) if !predict::is_retained(&mut parent, &logical_id)? => Self::MayBeDeleted,
            Ok(Presence::MayBeRemoved | Presence::MayBeAdded) | Err(_) => Self::MayBeLeftOut,
            Ok(_) => Self::Certain,
        };
        Ok(certainty.max(in_parent).max(Self::of(&mut parent)?))
    }

    /// What becomes of a resource or an output that would have this presence in a stack that is certain.
    pub(super) fn presence(self, presence: Presence) -> Presence {
        if self == Self::MayBeDeleted && presence == Presence::Stays { Presence::MayBeRemoved } else { presence }
    }

    pub(super) fn action(self, action: Action) -> Action {
        if self == Self::Certain { action } else { action.in_doubt() }
    }

    /// Whether the template is surely deployed, so that a problem in it surely fails the deployment.
    pub(super) fn is_surely_deployed(self) -> bool {
        self < Self::MayBeRewritten
    }
}
