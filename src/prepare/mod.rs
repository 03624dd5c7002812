//! The edits to a template that come before its evaluation, in this order: overrides, loops, SAM.

mod local;
mod loops;
mod macros;
mod overrides;
mod sam;

pub use local::{LocalTemplate, nested_stack_ids};
pub use loops::{Expanded, LOOP_SECTIONS, expand_loops};
pub use macros::{first_module, has_macro, transforms_not_run, unknown_macro};
pub use overrides::apply_overrides;
pub use sam::{Globals, SAM_SECTIONS, apply_sam};
