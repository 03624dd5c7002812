//! An ECS service has the environment of the task definition that it runs.

use super::{Workload, declarations::Runtime};
use crate::{
    error::Error,
    lang::Choice,
    stack::View,
    step::Step,
    template::{Call, Text, Value},
};

/// Whether this entry of `Resources` is an ECS service.
pub fn is_service(resource: &Value) -> bool {
    resource.get("Type").and_then(Value::as_text).is_some_and(|name| name == "AWS::ECS::Service")
}

/// The task definition in `template` that `service` names. Messages go on calling it by the service's name.
pub fn task_definition_of(view: &mut View<'_>, service: Workload, template: &Value) -> Step<Result<Workload, Error>> {
    let refusal = |problem: String| {
        let message = format!("The task definition of {} {problem}; name the task definition itself", service.name);
        Ok(Err(Error::InvalidOptions(message)))
    };
    let mut written = service.definition.at(&["Properties", "TaskDefinition"]).unwrap_or(&Value::Null);
    while let Some(choice) = Choice::of(written) {
        match choice.taken(view)? {
            Ok(branch) => written = branch,
            Err(_) => return refusal(format!("depends on the condition '{}', which is not known", choice.condition)),
        }
    }
    let named = Call::of(written).and_then(named_resource);
    let found = named.and_then(|logical_id| Some((template.at(&["Resources", &logical_id])?.clone(), logical_id)));
    match found {
        Some((definition, logical_id)) if Runtime::of(&definition) == Some(Runtime::Container) => {
            Ok(Ok(Workload { logical_id, definition, ..service }))
        }
        _ => refusal("is not a resource of the service's own template".to_owned()),
    }
}

/// The logical id in a function that gives nothing but a `Ref` or an attribute.
fn named_resource(call: Call<'_>) -> Option<Text> {
    let name = match call {
        Call::Ref(name) | Call::GetAtt([name, _]) | Call::GetAttDotted(name) => name.as_text()?.as_str(),
        Call::Sub { text, variables: None } => {
            text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))?
        }
        _ => return None,
    };
    name.split('.').next().map(Text::from)
}
