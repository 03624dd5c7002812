//! The stacks of a CDK app, each in its own account and region.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashSet;
use futures_util::future::try_join_all;
use indexmap::IndexMap;

use super::stack::{Evaluation, Job, Recorded, Run};
use crate::{
    error::Error,
    eval::{Evaluator, Memory, Scope},
    facts::{Facts, Recorder},
    source::{Environment, Source, snapshot::Snapshot},
    template::{Document, Text},
};

pub struct AppStack {
    /// Its hierarchical id.
    pub id: Text,
    pub environment: Environment,
    pub job: Job,
    /// A stack that is not selected only tells which of its outputs are secret.
    pub is_selected: bool,
}

/// By hierarchical id.
pub type AppEvaluation = IndexMap<Text, Evaluation>;

/// Evaluates all the selected stacks at once, within the one limit of `source`.
pub async fn evaluate_app(
    source: Arc<dyn Source>,
    stacks: Vec<AppStack>,
    record: bool,
) -> Result<Recorded<AppEvaluation>, Error> {
    let secret_outputs = Arc::new(secret_outputs(&stacks)?);
    let stacks: Vec<AppStack> = stacks.into_iter().filter(|stack| stack.is_selected).collect();
    let recorders: BTreeMap<String, Recorder> =
        stacks.iter().filter(|_| record).map(|stack| (stack.environment.name(), Recorder::default())).collect();

    let evaluations = stacks.into_iter().map(|AppStack { id, environment, mut job, .. }| {
        let (source, recorders, secret_outputs) = (&source, &recorders, Arc::clone(&secret_outputs));
        async move {
            let (source, place) = source.enter(&environment).await?;
            job.scope = Scope { place: Some(place.clone()), secret_outputs, ..job.scope };
            let run = Run { source, recorder: recorders.get(&environment.name()).cloned() };
            Ok::<_, Error>(((id, run.evaluate_if_deployed(job).await?), (environment.name(), place)))
        }
    });
    let (result, mut places): (AppEvaluation, BTreeMap<_, _>) = try_join_all(evaluations).await?.into_iter().unzip();

    let snapshot = record.then(|| {
        let mut snapshot = Snapshot::new(None);
        for (name, recorder) in recorders {
            let place = places.remove(&name);
            snapshot.add(name, place, recorder.take());
        }
        snapshot
    });
    Ok(Recorded { result, snapshot })
}

/// From the local templates alone, so that what one stack withholds is not shown where another imports it.
fn secret_outputs(stacks: &[AppStack]) -> Result<HashSet<Text>, Error> {
    let mut names = HashSet::default();
    for Job { scope, local, .. } in stacks.iter().map(|stack| &stack.job) {
        let (Some(local), Some(stack)) = (local, &scope.stack) else { continue };
        let template = Arc::new(Document::from_value(local.template.root.clone()));
        let offline = Scope { template, stack: None, planned_name: Some(stack.clone()), ..scope.clone() };
        let found =
            Evaluator::attempt(&offline, &Facts::default(), &mut Memory::default(), |it| it.secret_outputs(stack))?;
        names.extend(found.unwrap_or_default());
    }
    Ok(names)
}
