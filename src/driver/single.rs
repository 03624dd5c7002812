//! The evaluation and the diff of one stack.

use std::sync::Arc;

use super::{
    Evaluating, Evaluation, Options, Recorded, StackRequest, Walk,
    request::read_templates,
    rerun::walk_until_settled,
    walk::{Walked, Work},
};
use crate::{
    diff::{self, Plan, StackDiff},
    error::Error,
    facts::Recording,
    source::{Snapshot, Source, snapshot::DEFAULT_ENVIRONMENT},
    stack::PlaceHint,
    template::Text,
};

/// Evaluates a template as far as `source` allows. Each expression becomes the value that CloudFormation gives, or
/// stays in place and is reported.
///
/// # Errors
///
/// It fails if the input is bad or past a limit, or if the source cannot be read. Unless it predicts, it also fails if
/// the stack is not deployed.
pub async fn evaluate_template(
    source: Arc<dyn Source>,
    request: StackRequest,
    options: &Options,
) -> Result<Recorded<Evaluation>, Error> {
    walk_one::<Evaluating, _>(source, request, options, Walk::run).await
}

/// Tells what deploying a template would do. It only reads, and it predicts whatever `options` say.
///
/// # Errors
///
/// It fails if the input is bad or past a limit, or if the stack, its resources or its template cannot
/// be read.
pub async fn diff_template(
    source: Arc<dyn Source>,
    request: StackRequest,
    options: &Options,
) -> Result<Recorded<StackDiff>, Error> {
    let Recorded { result, snapshot } = walk_one::<Plan, _>(source, request, &options.for_diff(), Walk::run).await?;
    let (_, result) = diff::conclude([(Text::default(), result)].into()).pop().ok_or_else(Error::no_result)?;
    Ok(Recorded { result, snapshot })
}

pub(super) async fn walk_one<W: Work, Run: Future<Output = Result<Walked<W>, Error>>>(
    source: Arc<dyn Source>,
    request: StackRequest,
    options: &Options,
    run: impl Fn(Walk<W>) -> Run,
) -> Result<Recorded<W::Output>, Error> {
    let stack_name = request.name.clone();
    let mut root = request.into_root(options)?;
    root.stack.place = options.region.clone().map_or(PlaceHint::None, PlaceHint::Region);
    root.stack.may_be_missing = options.predict;
    read_templates([&root], &options.cancellation)?;

    let mut recording = Recording::default();
    let settings = options.settings::<W>(source.as_ref());
    let note_reads = |walked: &Walked<W>| walked.for_each_read(|_, query, path, part| recording.add(query, path, part));
    let walked = walk_until_settled(settings, options, vec![source], vec![root], run, note_reads).await?;

    let mut snapshot = None;
    if options.record {
        snapshot.insert(Snapshot::new(stack_name)).add(DEFAULT_ENVIRONMENT.to_owned(), None, recording);
    }
    Ok(Recorded { result: walked.into_only_output()?, snapshot })
}
