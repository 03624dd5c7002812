//! The toolkit's habits, each of which is a named leniency of the engine.

use crate::stack::{Leniencies, Settings};

/// The settings for an evaluator. With shared look-ups, the toolkit reads a nested stack's outputs from the deployed
/// stack; with none, it evaluates them from its own templates.
pub(super) fn settings(has_lookups: bool) -> Settings {
    let leniencies = Leniencies {
        // Its tests and its callers use names that no template declares.
        undeclared_names: true,
        // It passes on the parameters of `DescribeStacks` as they come, and prefers their resolved values.
        masks_among_parameters: true,
        resolved_ssm_values: true,
        // `cdk watch` gives every parameter its `Default`.
        filled_in_defaults: true,
        // It has no warnings, and writes each value into a live resource.
        restores_lost_text: true,
        // Its own evaluator checks neither the shape of a physical id nor the name of an attribute.
        formats_on_any_id: true,
        properties_as_attributes: true,
        // Its mocks answer `{}` or `undefined` to a call that its own evaluator never makes.
        given_counts_as_deployed: true,
        hosted_nested_templates: !has_lookups,
        names_are_real: true,
    };
    // Hotswap has to write secrets into live resources.
    Settings { reveal_secrets: true, leniencies, ..Settings::default() }
}
