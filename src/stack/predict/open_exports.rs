//! Against a base, the name of an export or of an import may have a part that only the account knows, such as the
//! region, and so has the name of a nested stack. What is read by such a name keeps its value only if every output that
//! the name could stand for does.

use super::{
    exports::{Exported, predicted_exports},
    sides::after,
    steadiness::is_steady,
};
use crate::{
    lang::StackOutput,
    place,
    report::catch_failure,
    stack::world::{Reach, StackName, Steady, View, ViewKind, nested},
    step::{Step, together},
    template::{Text, Value},
};

/// The known text at the start and at the end of a name.
#[derive(Default)]
pub(super) struct Ends {
    start: String,
    end: String,
}

impl Ends {
    pub(super) fn of(view: &mut View<'_>, name: &Value) -> Step<Self> {
        let name = after(view, name)?;
        Ok(match (name.as_scalar().and_then(Value::as_text), &name.partial_text) {
            (Some(whole), _) => Self::whole(whole),
            (None, Some(text)) => {
                let start = text.holes.first().map(|(known, _)| known.to_string()).unwrap_or_default();
                Self { start, end: text.end.to_string() }
            }
            (None, None) => Self::default(),
        })
    }

    fn whole(name: &str) -> Self {
        Self { start: name.to_owned(), end: name.to_owned() }
    }

    fn may_be(&self, other: &Self) -> bool {
        (self.start.starts_with(&other.start) || other.start.starts_with(&self.start))
            && (self.end.ends_with(&other.end) || other.end.ends_with(&self.end))
    }
}

/// Whether an import that no known export's name matches keeps its value. `name` is the import's argument.
pub(super) fn import_is_steady(view: &mut View<'_>, name: &Value) -> Step<bool> {
    let Ok(exports) = catch_failure(predicted_exports(view, Reach::All))? else { return Ok(false) };
    let wanted = Ends::of(view, name)?;
    let mut fitting: Vec<&Exported> =
        exports.with_open_names.iter().filter(|(ends, _)| ends.may_be(&wanted)).map(|(_, exported)| exported).collect();
    if !name.is_plain() {
        fitting.extend(
            exports.named().filter(|(name, _)| Ends::whole(name).may_be(&wanted)).map(|(_, exported)| exported),
        );
    }
    view.spend_budget(exports.with_open_names.len())?;
    let own = view.id;
    let verdicts = fitting.into_iter().filter(|exported| exported.stack != own).map(|exported| {
        is_steady(&mut view.of(exported.stack, ViewKind::Predicted), Steady::Output(exported.output.clone()))
    });
    Ok(!together(verdicts)?.contains(&false))
}

/// Whether the output of a stack that is none of the app's top-level stacks keeps its value.
pub(super) fn stack_output_is_steady(view: &mut View<'_>, output: &StackOutput) -> Step<bool> {
    let wanted = place::stack_name(&output.stack);
    for root in view.roots() {
        let StackName::Asked(name) = &view.stack_of(root).name else { continue };
        let Some(rest) = wanted.strip_prefix(name.as_str()).and_then(|rest| rest.strip_prefix('-')) else { continue };
        // Each level of nesting adds a logical id and a random suffix to the name.
        let mut logical_ids = rest.split('-').step_by(2).map(Text::from);
        let child =
            |parent, logical_id| nested::local_child(&mut view.of(parent, ViewKind::Predicted), &logical_id).ok()?;
        if let Some(stack) = logical_ids.try_fold(root, child) {
            return is_steady(&mut view.of(stack, ViewKind::Predicted), Steady::Output(output.output.clone()));
        }
    }
    Ok(true)
}
