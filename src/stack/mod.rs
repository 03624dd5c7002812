//! What names mean in a stack. The code is synchronous, and has the five layers that `docs/architecture.md` lists.
//! The only way up is to ask the memo for a node, which `dispatch.rs` hands to the layer that works it out.

#[cfg(test)]
mod cancellation_tests;
mod dispatch;
pub mod explain;
pub mod predict;
mod resolve;
mod secrecy;
mod world;

pub use predict::{LiveVariable, Obstacle, live_variable, template_of};
pub use resolve::{
    constraints::{Checked, broken_constraints},
    dynamic_references::references_in,
    passing::pass_all,
    properties::property,
    reads::{build_identifier, listed_identifier},
    resources::{resource, takes_undeclared_names},
    stored::{ReadBy, stored_value},
};
pub use secrecy::withholds as withholds_secrets;
pub use world::{
    Engine, Explain, Fallback, GivenTemplate, Leniencies, Member, ParameterInput, Parameters, PlaceHint, Resource,
    Settings, SsmAssumptions, Stack, StackId, StackName, StackSettings, View,
    definitions::prepared_template,
    deployment::{Standing, asked_name, deployed_name, is_settled, standing, unsettled_status},
    listing::physical_id,
    lost_text::may_have_lost_characters,
    nested::child,
};
