//! The rules of the `cfn-evaluate` command: what a selection comes to, what fails `--strict`, how a diff reads, and how
//! each cause is worded for someone who passes flags. It reads finished results, and prints nothing.

mod causes;
mod diff;
mod environment;
mod errors;
mod flags;
mod origins;
mod review;
mod selection;
mod selector;
mod targets;
mod text;

pub use diff::review_diff;
pub use environment::{review_environment, review_value};
pub use errors::error_message;
pub use flags::Flags;
pub use review::review;
