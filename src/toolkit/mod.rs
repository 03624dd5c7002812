//! All that exists only for the sake of the CDK toolkit's `EvaluateCloudFormationTemplate`: one stack that is asked
//! many small questions, each of which has one answer or one failure.

mod blame;
mod circumstances;
mod create_only;
mod detectors;
mod fields;
mod habits;
mod identifier;
mod parts;
mod references;
mod refusal;
mod resent;
mod sites;
mod stack;
mod subjects;

pub use create_only::create_only_properties;
pub use refusal::{Circumstances, Refusal, exception_message};
pub use stack::{Props, ToolkitStack};
