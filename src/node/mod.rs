//! The Node.js addon: JSON text in, JSON text out. It holds no rule of CloudFormation.
//!
//! Every result is `{"value": ...}` or `{"error": ...}`, and the TypeScript layer builds the error classes.

mod command;
mod connections;
mod evaluate;
mod hand_over;
mod handles;
mod host;
mod reply;
mod request;
mod runtime;
mod shared;
mod templates;
mod toolkit;

/// Evaluation is mostly small allocations, which the platform's allocator makes slowly across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
