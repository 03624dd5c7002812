//! What names mean in a stack: parameters, resources, attributes, nested stacks and exports, and which are secret.
//!
//! It is synchronous. Each file is a few functions over a [`View`], and they reach one another's results through the
//! nodes of the one memo, which `node.rs` lists.

mod app;
mod attributes;
#[cfg(test)]
mod cancellation_tests;
mod constraints;
mod cross_stack;
mod definitions;
mod deployment;
mod dynamic_references;
mod engine;
mod generated;
mod inputs;
mod live_variable;
mod lost_text;
mod nested;
mod node;
mod opening;
pub mod origins;
mod parameters;
mod passing;
pub mod predicted;
mod properties;
mod pseudo;
mod reads;
mod resources;
mod secrecy;
mod stored;
mod view;

pub use constraints::{Checked, broken_constraints};
pub use definitions::prepared_template;
pub use deployment::{Standing, asked_name, deployed_name, is_settled, standing, unsettled_status};
pub use dynamic_references::references_in;
pub use engine::{Engine, Leniencies, Settings, StackId};
pub use inputs::{
    Fallback, GivenTemplate, Member, ParameterInput, Parameters, PlaceHint, Stack, StackName, StackSettings,
};
pub use live_variable::{LiveVariable, live_variable};
pub use lost_text::may_have_lost_characters;
pub use nested::child;
pub use opening::{Obstacle, template_of};
pub use passing::pass_all;
pub use properties::property;
pub use reads::{build_identifier, listed_identifier};
pub use resources::{Resource, physical_id, resource};
pub use stored::{ReadBy, stored_value};
pub use view::{View, ViewKind};
