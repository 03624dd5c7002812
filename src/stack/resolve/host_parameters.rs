//! The CDK toolkit fills in parameters by itself, so a value that it gives need not be what the user chose.

use super::parameters::{Field, deployed_field, shown_field};
use crate::{
    compare::Likeness,
    report::{ParameterProblem, Reason, Resolved, catch_failure},
    stack::world::{Declaration, View, deployment, lost_text},
    template::Text,
};

/// Whether the host program may have supplied a given value by itself. What a nested stack is passed is always chosen.
fn may_be_filled_in(view: &View<'_>, name: &Text) -> bool {
    view.stack().depth == 0 && !view.settings().chosen_parameters.contains(name)
}

/// The real text of a given value. `cdk deploy` keeps a parameter by giving what `DescribeStacks` shows of it.
pub fn restore_if_kept(view: &mut View<'_>, name: &Text, given: Text) -> Resolved<Text> {
    if lost_text::needs_restoring(view, &given) && may_be_filled_in(view, name) {
        // The toolkit prefers the resolved value, even if the parameter is no longer SSM-typed.
        let shown = [shown_field(view, name, Field::Value)?, shown_field(view, name, Field::ResolvedValue)?];
        if shown.iter().flatten().any(|text| *text == given) {
            return lost_text::parameter(view, name, &given);
        }
    }
    Ok(given)
}

/// Fails if `given` is the `Default` and would replace another deployed value. `cdk watch` fills in every `Default`,
/// and that cannot be told from a choice.
pub fn refuse_displacing_default(view: &mut View<'_>, declaration: &Declaration, given: &Text) -> Resolved<()> {
    if !view.leniencies().filled_in_defaults || !may_be_filled_in(view, &declaration.name) {
        return Ok(());
    }
    let name = &declaration.name;
    let is_given = |text: &Text| declaration.value_of(text) == declaration.value_of(given);
    let is_default = matches!(catch_failure(declaration.default(view))?, Ok(Some(default)) if is_given(&default));
    if !is_default || deployment::given_parameters_stand_in(view)? {
        return Ok(());
    }
    if declaration.no_echo {
        return Err(Reason::parameter(name, ParameterProblem::NoEcho).into());
    }
    let fits =
        |deployed: &Text| Likeness::default().values(&declaration.value_of(deployed), &declaration.value_of(given));
    match deployed_field(view, name, Field::Value)? {
        Some(deployed) if !fits(&deployed) => Err(Reason::parameter(name, ParameterProblem::DisplacedByDefault).into()),
        _ => Ok(()),
    }
}
