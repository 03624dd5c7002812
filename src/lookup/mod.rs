//! The only async code: it asks each query once, within a limit, and resumes whatever waited for the answer.

mod app;
mod cache;
mod live;
mod meter;
mod page;
mod parts;
mod session;
mod stack;
mod toolkit;

pub use app::{AppEvaluation, AppStack, evaluate_app};
pub use cache::SharedLookups;
pub use live::{Live, Sharing};
pub use meter::{Meter, Observer, Progress};
pub use stack::{Evaluation, Job, LocalTemplate, Recorded, evaluate_template};
pub use toolkit::{Refusal, ToolkitStack};
