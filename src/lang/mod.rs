//! The template language alone. It is pure and synchronous, and all that it knows of a stack comes through
//! [`Names`]. Whatever an expression means, its marks and reports included, is in the value that is returned.

mod apply;
mod asked;
mod branches;
mod choice;
mod conditions;
mod constraints;
mod dynamic_references;
mod entries;
mod evaluated;
mod expression;
mod functions;
mod java_pattern;
mod mappings;
mod marks;
mod mentions;
mod names;
mod outermost;
mod references;
mod rules;
mod sub;
#[cfg(test)]
mod tests;

pub use asked::{Asked, observe};
pub use choice::Choice;
pub use conditions::truth_of;
pub use constraints::broken_by;
pub use dynamic_references::{DYNAMIC_REFERENCE, References};
pub use evaluated::{Evaluated, Outcome};
pub use expression::{FailedLoops, Language, value_of};
pub use functions::{list, text};
pub use mappings::retyped_keys;
pub use marks::{Marked, Marks};
pub use mentions::{Mention, conditions_in, may_hold_dynamic_reference, mentions};
pub use names::{Input, Name, Names, StackOutput};
pub use outermost::{Outermost, outermost};
pub use rules::{Assertion, KnownValues, assertions};
