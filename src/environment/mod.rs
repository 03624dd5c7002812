//! The environment of a function, a container or a build project. It knows where each type declares its variables,
//! and has the language evaluate those alone.

mod containers;
mod declarations;
mod parts;
mod result;
mod services;
mod standard;
mod values;

use declarations::Runtime;
use parts::{Part, Reader};
pub use result::{EnvironmentTarget, ResourceEnvironment, UnresolvedVariable, Variables};
pub use services::{is_service, task_definition_of};

use crate::{
    error::Error,
    lang::FailedLoops,
    stack::View,
    step::{Step, together},
    template::{Text, Value},
};

/// The resource whose environment is wanted.
pub struct Workload {
    pub logical_id: Text,
    /// Its entry in `Resources`.
    pub definition: Value,
    /// What a message calls it.
    pub name: String,
    pub container: Option<Text>,
}

/// Whether this entry of `Resources` is of a type that has an environment.
pub fn has_environment(resource: &Value) -> bool {
    Runtime::of(resource).is_some()
}

pub fn variables(
    view: &mut View<'_>,
    workload: &Workload,
    failed_loops: &FailedLoops,
) -> Step<Result<Variables, Error>> {
    let runtime = match runtime_of(workload) {
        Ok(runtime) => runtime,
        Err(error) => return Ok(Err(error)),
    };
    // This comes first, so that its look-ups start together with those of the variables.
    let standard = standard::variables(view, runtime, workload, failed_loops);

    let mut reader = Reader::new(view, failed_loops);
    let properties = reader.member(&[Part::of_resource(&workload.logical_id, &workload.definition)], "Properties")?;
    let declarations = match runtime {
        Runtime::Function => declarations::of_function(&mut reader, &properties)?,
        Runtime::Project => declarations::of_project(&mut reader, &properties)?,
        Runtime::Container => match containers::choose(&mut reader, &properties, workload)? {
            Ok(container) => declarations::of_container(&mut reader, &container)?,
            Err(error) => return Ok(Err(error)),
        },
    };
    let outcomes = together(declarations.iter().map(|declared| values::outcome(&mut reader, workload, declared)))?;

    let mut variables = Variables::default();
    for report in reader.gaps {
        variables.unresolved.push(UnresolvedVariable { name: None, report });
    }
    for (declared, outcome) in declarations.iter().zip(outcomes) {
        variables.add(declared, outcome);
    }
    for (name, value) in standard? {
        variables.add_unless_declared(name, value);
    }
    Ok(Ok(variables))
}

fn runtime_of(workload: &Workload) -> Result<Runtime, Error> {
    let name = &workload.name;
    match Runtime::of(&workload.definition) {
        None => {
            let resource_type =
                workload.definition.get("Type").and_then(Value::as_text).map_or("unknown", Text::as_str);
            Err(Error::InvalidOptions(format!(
                "{name} is of type {resource_type:.100}; name a function, an ECS service or task definition, or a CodeBuild project"
            )))
        }
        Some(Runtime::Function | Runtime::Project) if workload.container.is_some() => {
            Err(Error::InvalidOptions(format!("A container is named, but {name} is no ECS task definition")))
        }
        Some(runtime) => Ok(runtime),
    }
}
