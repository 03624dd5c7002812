//! What one set of IAM statements, or of network rules, allows that another does not. It knows no CloudFormation.
//!
//! A text may hold [`Symbols`] for parts that are not known. An answer that rests on a symbol, on an operator that is
//! not known, or on more steps than a comparison has, is marked as uncertain. It is never left out.

mod classes;
mod comparison;
mod condition;
mod network;
mod outcomes;
mod overlap;
mod pattern;
mod ranges;
mod search;
mod statement;
mod symbols;
mod truth;

pub use comparison::{Excess, Permissions, lifted_denials, newly_allowed, widened_boundary};
pub use network::{Opening, Peer, Rule, newly_open};
pub use statement::{Policy, Statement, account_of, holds_statements};
pub use symbols::{Meaning, Symbols};
