//! What each name stands for in a stack as it is deployed or given: parameters, resources, attributes, the outputs of
//! nested stacks, and imports. Each value that AWS gives is read through the secrecy layer.

pub mod attributes;
pub mod constraints;
pub mod cross_stack;
pub mod dynamic_references;
pub mod generated;
mod host_parameters;
pub mod nested_outputs;
pub mod parameters;
pub mod passing;
pub mod properties;
pub mod pseudo;
pub mod reads;
pub mod resources;
pub mod stored;
