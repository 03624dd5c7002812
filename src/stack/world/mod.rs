//! The lowest layer: what the caller gives, what the templates say, what is deployed, and the engine with its keys.
//! It works out no value of an expression, and asks the memo for any that it needs.

pub mod app;
pub mod declaration;
pub mod definitions;
pub mod deployment;
mod engine;
pub mod given;
mod inputs;
mod keys;
pub mod listing;
pub mod lost_text;
mod markers;
pub mod nested;
mod settings;
mod view;

pub use declaration::Declaration;
pub use engine::{Engine, StackId};
pub use inputs::{
    Fallback, GivenTemplate, Member, ParameterInput, Parameters, Parent, PlaceHint, Stack, StackName, StackSettings,
};
pub use keys::{AppNode, Found, FromFound, Key, Node, Reach, SecretSite, SsmWrite, Steady};
pub use listing::Resource;
pub use markers::Marker;
pub use settings::{Assumed, Explain, Leniencies, Settings, SsmAssumptions};
pub use view::{Basis, View, ViewKind};
