//! The environment of one resource, as the work of a walk that first looks for that resource.

use std::sync::Arc;

use foldhash::HashMap;

use indexmap::IndexMap;

use super::{
    AppStack, Evaluating, Options, Recorded, StackRequest,
    app::walk_app,
    checks,
    single::walk_one,
    walk::{Search, Summary, Work},
};
use crate::{
    environment::{self, EnvironmentTarget, ResourceEnvironment, Subject, Variables},
    error::Error,
    lang::{FailedLoops, Language},
    report::Warning,
    source::Source,
    stack::{Obstacle, View},
    step::Step,
    target::Candidate,
    template::{Text, Value, syntax},
};

/// Gives the variables of a function, a container or a build project in a stack, or in one that is nested in it. It
/// resolves dynamic references whatever `options` say, and looks up only what those variables need.
///
/// # Errors
///
/// It fails as [`evaluate_template`](crate::evaluate_template) does, and if `target` names no one environment.
pub async fn evaluate_environment(
    source: Arc<dyn Source>,
    request: StackRequest,
    target: &EnvironmentTarget,
    options: &Options,
) -> Result<Recorded<ResourceEnvironment>, Error> {
    let options = with_references(options);
    let Recorded { result, snapshot } =
        walk_one::<Gathering, _>(source, request, &options, |walk| walk.run_on(target)).await?;
    Ok(Recorded { result: environment_among([result])?, snapshot })
}

/// The same, in the selected stacks of an app. Only the stack that has the target is read.
///
/// # Errors
///
/// It fails as [`evaluate_app`](crate::evaluate_app) does for that stack, and if `target` names no one environment.
pub async fn evaluate_app_environment(
    source: Arc<dyn Source>,
    stacks: Vec<AppStack>,
    target: &EnvironmentTarget,
    options: &Options,
) -> Result<Recorded<ResourceEnvironment>, Error> {
    let options = with_references(options);
    let Recorded { result, snapshot } =
        walk_app::<Gathering, _>(source, stacks, &options, |walk| walk.run_on(target), |stack| &mut stack.warnings)
            .await?;
    Ok(Recorded { result: environment_among(result.into_values())?, snapshot })
}

fn with_references(options: &Options) -> Options {
    Options { resolve_dynamic_references: true, ..options.clone() }
}

fn environment_among(stacks: impl IntoIterator<Item = Gathered>) -> Result<ResourceEnvironment, Error> {
    let found = stacks.into_iter().find_map(|stack| Some((stack.environment?, stack.warnings)));
    let (environment, warnings) = found.ok_or_else(|| Error::Internal("the target gave no result".to_owned()))?;
    Ok(ResourceEnvironment { warnings, ..environment? })
}

/// What one stack comes to.
pub struct Gathered {
    /// It is there if the target is in this stack, or in one that is nested in it.
    environment: Option<Result<ResourceEnvironment, Error>>,
    /// Those of each stack on the way to the target.
    warnings: Vec<Warning>,
}

/// A stack's resources, of which at most one is worked on.
#[derive(Default)]
pub struct Gathering {
    template: Value,
    construct_paths: HashMap<Text, Text>,
    failed_loops: FailedLoops,
    /// The target itself, or the nested stack that leads to it.
    subject: Option<Subject>,
    has_target: bool,
    variables: Option<Result<Variables, Error>>,
}

impl Gathering {
    fn resources(&self) -> &[(Text, Value)] {
        self.template.get("Resources").map(Value::entries).unwrap_or_default()
    }

    fn definition(&self, logical_id: &str) -> Value {
        self.template.at(&["Resources", logical_id]).cloned().unwrap_or_default()
    }
}

impl Search for Gathering {
    type Goal = EnvironmentTarget;

    fn target_of(goal: &EnvironmentTarget) -> &str {
        &goal.resource
    }

    fn candidates(&self, stack_ids: &[Text]) -> Vec<Candidate> {
        let logical_ids = self.resources().iter().map(|(key, _)| key).filter(|key| !syntax::adds_siblings(key));
        let candidate = |logical_id: &Text| Candidate {
            stack_ids: stack_ids.to_vec(),
            logical_id: logical_id.clone(),
            construct_path: self.construct_paths.get(logical_id).cloned(),
        };
        logical_ids.map(candidate).collect()
    }

    fn is_eligible(&self, logical_id: &str) -> bool {
        environment::has_environment(&self.definition(logical_id))
    }

    fn aim(&mut self, logical_id: &Text, found: &Candidate, goal: &EnvironmentTarget, has_target: bool) {
        self.has_target = has_target;
        self.subject = Some(Subject {
            logical_id: logical_id.clone(),
            definition: self.definition(logical_id),
            name: found.name(),
            container: goal.container.clone(),
        });
    }
}

impl Work for Gathering {
    type Finished = Option<Result<Variables, Error>>;
    type Output = Gathered;

    const IS_SEARCH: bool = true;

    fn plan(view: &mut View<'_>, template: Value, failed_loops: FailedLoops) -> Step<Result<Self, Obstacle>> {
        checks::warn_of_macros(view, &template);
        let construct_paths = view.stack().construct_paths(&template);
        Ok(Ok(Self { template, construct_paths, failed_loops, ..Self::default() }))
    }

    fn check_parameters(view: &mut View<'_>) -> Step<()> {
        Evaluating::check_parameters(view)
    }

    fn piece_count(&self) -> usize {
        usize::from(self.subject.is_some())
    }

    fn attempt(&self, view: &mut View<'_>, _: usize) -> Step<Self::Finished> {
        let Some(subject) = &self.subject else { return Ok(None) };
        if let Some(condition) = subject.definition.get("Condition")
            && let Some(condition) = Language::new(view).dropping_condition(condition)?
        {
            let whose = if self.has_target { "its" } else { "its nested stack's" };
            let message = format!("{} is left out, since {whose} condition '{condition}' is false", subject.name);
            return Ok(Some(Err(Error::InvalidOptions(message))));
        }
        if self.has_target { environment::variables(view, subject, &self.failed_loops).map(Some) } else { Ok(None) }
    }

    fn finish(&mut self, _: usize, finished: Self::Finished) {
        self.variables = finished;
    }

    fn assemble(self, summary: Summary<Gathered>) -> Gathered {
        let Summary { stack_name, deployed, warnings, nested_stacks, .. } = summary;
        let (Some(variables), Some(subject)) = (self.variables, self.subject) else {
            return from_nested_stacks(nested_stacks, warnings);
        };
        let environment = variables.map(|variables| ResourceEnvironment {
            target: subject.name,
            stack_name,
            deployed,
            variables: variables.known,
            unresolved: variables.unresolved,
            warnings: Vec::new(),
        });
        Gathered { environment: Some(environment), warnings }
    }
}

fn from_nested_stacks(nested_stacks: IndexMap<Text, Gathered>, mut warnings: Vec<Warning>) -> Gathered {
    let Some(nested) = nested_stacks.into_values().find(|nested| nested.environment.is_some()) else {
        return Gathered { environment: None, warnings };
    };
    for warning in nested.warnings {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Gathered { environment: nested.environment, warnings }
}
