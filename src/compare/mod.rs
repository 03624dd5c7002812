//! Compares a value as it is deployed with what it will be, where parts of either may be unknown. It is pure, and knows
//! nothing of stacks.

mod differences;
mod excerpt;
mod partial_text;
mod replacement;
mod side;
#[cfg(test)]
mod tests;
mod text;

pub use differences::{Comparison, Difference, Key, dotted_path};
pub use excerpt::{excerpt, restore};
pub use partial_text::{Hole, PartialText};
pub use replacement::replaces;
pub use side::{Shape, Side, Unknown};
pub use text::Likeness;
