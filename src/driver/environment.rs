//! The environment of one resource.

use std::sync::Arc;

use super::{
    Options, Recorded, Stacks,
    asking::{Answered, Asked, Question, ask},
    walk::{Eligibility, Located},
};
use crate::{
    environment::{self, EnvironmentTarget, ResourceEnvironment, Variables, Workload},
    error::Error,
    source::Source,
    stack::View,
    step::Step,
    target::{Candidate, Miss},
    template::Value,
};

/// Gives the variables of a function, a container or a build project. It resolves dynamic references whatever `options`
/// say, and looks up only what those variables need.
///
/// # Errors
///
/// It fails as [`evaluate_template`](crate::evaluate_template) does, and if `target` names no one environment.
pub async fn evaluate_environment(
    source: Arc<dyn Source>,
    stacks: Stacks,
    target: &EnvironmentTarget,
    options: &Options,
) -> Result<Recorded<ResourceEnvironment>, Error> {
    let options = Options { resolve_dynamic_references: true, ..options.clone() };
    let Recorded { result, snapshot } = ask(source, stacks, target, &options).await?;
    let Answered { answer: Variables { known, unresolved, .. }, target, stack_name, deployed, warnings } = result;
    let result = ResourceEnvironment { target, stack_name, deployed, variables: known, unresolved, warnings };
    Ok(Recorded { result, snapshot })
}

impl Question for EnvironmentTarget {
    type Answer = Variables;

    fn locate(&self, find: impl Fn(&str) -> Result<Candidate, Miss>) -> Result<Located<'_>, Miss> {
        Ok(Located { resource: find(&self.resource)?, target: &self.resource, member: None })
    }

    fn eligibility(definition: &Value) -> Eligibility {
        if environment::has_environment(definition) {
            Eligibility::Itself
        } else if environment::is_service(definition) {
            Eligibility::ThroughAnother
        } else {
            Eligibility::Not
        }
    }

    fn answer(&self, view: &mut View<'_>, asked: &Asked<'_>) -> Step<Result<Variables, Error>> {
        let Asked { aim, template, failed_loops } = asked;
        let mut subject = Workload {
            logical_id: aim.logical_id.clone(),
            definition: template.at(&["Resources", &aim.logical_id]).cloned().unwrap_or_default(),
            name: aim.name.clone(),
            container: self.container.clone(),
        };
        if environment::is_service(&subject.definition) {
            subject = match environment::task_definition_of(view, subject, template)? {
                Ok(task_definition) => task_definition,
                Err(error) => return Ok(Err(error)),
            };
        }
        environment::variables(view, &subject, failed_loops)
    }
}
