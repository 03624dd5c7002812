//! The imports that a deployment would not find.

use crate::{
    lang::Choice,
    report::{Code, Reason, catch_failure},
    stack::world::View,
    step::{Step, together, with_room_to_recurse},
    template::{Call, Value},
};

/// The failure of each import in `expression` that is surely reached, and that nothing would give. It evaluates
/// nothing else.
pub fn missing_imports(view: &mut View<'_>, expression: &Value) -> Step<Vec<Reason>> {
    if !expression.has_expression() {
        return Ok(Vec::new());
    }
    let parts: Vec<&Value> = match Call::of(expression) {
        Some(Call::ImportValue(_)) => {
            let failure = catch_failure(view.value_of(expression))?.err();
            return Ok(failure.into_iter().filter(|reason| reason.code() == Code::ExportNotFound).collect());
        }
        Some(Call::If { .. }) => match Choice::of(expression) {
            Some(choice) => choice.taken(view)?.into_iter().collect(),
            None => Vec::new(),
        },
        _ => expression.members().collect(),
    };
    Ok(together(parts.into_iter().map(|part| with_room_to_recurse(|| missing_imports(view, part))))?.concat())
}
