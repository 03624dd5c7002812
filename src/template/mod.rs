//! Templates as data: reading them, and the edits that come before evaluation.

mod document;
pub mod json;
pub mod number;
mod overrides;
mod read;
pub mod syntax;
mod value;
mod yaml;
mod yaml_scalar;

pub use document::{ATTRIBUTE_OUTPUTS, Document};
pub use overrides::{UNDEFINED, apply_overrides};
pub use read::{Input, Template, read_serialized, read_text};
pub use value::{Entries, Object, Text, Value};
pub use yaml_scalar::read_plain_scalar;
