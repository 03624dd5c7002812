//! Turns the predicted view of a stack and its deployed one into a delta.

mod certainty;
mod data;
mod exports;
mod names;
mod outputs;
mod plan;
mod resources;
mod traits;
mod whole_stack;

pub use plan::{Finding, Plan};
