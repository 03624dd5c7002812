//! `--explain` follows a value back to its origins, and `--uses` follows an origin forward to the values made from it.

mod explain;
mod naming;
mod uses;

pub use explain::explain;
pub use uses::uses;

use super::text::Line;

/// One answer, for a person and for a program.
pub struct Listing {
    pub lines: Vec<Line>,
    pub data: serde_json::Value,
}
