//! The evaluation or the diff of a stack or an app.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use indexmap::IndexMap;
use napi::{
    Env,
    bindgen_prelude::{Buffer, PromiseRaw},
};
use napi_derive::napi;
use serde::Serialize;

use super::{
    connections::Connections,
    handles::{Canceller, Lookups},
    host::{Callback, Host},
    reply::{Thrown, decode, encode},
    request::{AwsRequest, CallRequest, Texts},
    runtime::off_the_workers,
};
use crate::{
    AppStack, Cancellation, Error, Explain, Options, Place, Recorded, StackRequest, Text, command,
    driver::free_later,
    source::{self, Api, CachingSource, Meter, Observer, Sharing, Snapshot, Source, aws},
};

/// All of a call's answer but its stacks.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<Review> {
    /// In the order of the stacks' own replies. The stack of a call that is not about an app has an empty one.
    stack_ids: Vec<Text>,
    snapshot: Option<Snapshot>,
    calls: BTreeMap<&'static str, usize>,
    review: Option<Review>,
}

enum Subject {
    Stack(Box<StackRequest>),
    App(Vec<AppStack>),
}

/// The native objects that come with a request.
struct Handles {
    host: Host,
    lookups: Sharing,
    connections: aws::Connections,
    cancellation: Cancellation,
}

impl Handles {
    /// Reports each call if asked to. It holds back a call that gets its turn between an abort and the work's end.
    fn observer(&self, has_progress: bool) -> Observer {
        let host = has_progress.then(|| self.host.clone());
        let cancellation = self.cancellation.clone();
        Box::new(move |progress| {
            let host = host.clone();
            let cancellation = cancellation.clone();
            Box::pin(async move {
                if let Some(host) = host {
                    host.report(progress).await;
                }
                if cancellation.is_cancelled() {
                    std::future::pending::<()>().await;
                }
            })
        })
    }
}

/// Evaluates or compares one stack, or an app. The first reply is the response, and each other one a stack, so that Node
/// can decode them one at a time. After `canceller` is used, the answer means nothing.
#[napi(catch_unwind)]
pub fn evaluate<'env>(
    env: &'env Env,
    request: String,
    texts: &mut Texts,
    #[napi(ts_arg_type = "(message: string) => Promise<string[]>")] callback: Callback,
    canceller: &Canceller,
    connections: Option<&Connections>,
    lookups: Option<&Lookups>,
) -> napi::Result<PromiseRaw<'env, Vec<Buffer>>> {
    let handles = Handles {
        host: Host::new(callback),
        lookups: Lookups::sharing(lookups, false),
        connections: connections.map(|connections| connections.0.clone()).unwrap_or_default(),
        cancellation: canceller.cancellation.clone(),
    };
    let cancelled = Arc::clone(&canceller.notify);
    let texts = std::mem::take(texts);
    let input_bytes = texts.bytes();
    let work = async move {
        let replies = Error::catching_panics(answer(&request, texts, handles)).await;
        replies.unwrap_or_else(|bug| Err(bug.into())).unwrap_or_else(|thrown| vec![encode::<()>(Err(thrown))])
    };
    env.spawn_future(async move {
        Ok(tokio::select! {
            biased;
            () = cancelled.notified() => Vec::new(),
            replies = off_the_workers(input_bytes, work) => replies.into_iter().map(|reply| reply.into_bytes().into()).collect(),
        })
    })
}

async fn answer(request: &str, texts: Texts, handles: Handles) -> Result<Vec<String>, Thrown> {
    let request: CallRequest = decode(request)?;
    let is_command = request.command.is_some();
    let replies = run(request, texts, &handles).await;
    replies.map_err(|error| if is_command { Thrown::for_command(error) } else { error.into() })
}

async fn run(request: CallRequest, texts: Texts, handles: &Handles) -> Result<Vec<String>, Error> {
    let flags = request.command.clone();
    if let Some(flags) = &flags {
        flags.check()?;
    }
    let meter = Arc::new(Meter::new(Some(handles.observer(request.has_progress))));
    let options = Options {
        region: request.region.clone(),
        reveal_secrets: request.reveal_secrets,
        resolve_dynamic_references: request.resolve_dynamic_references,
        predict: request.predict,
        reset_parameters: !request.use_previous_parameters,
        offline: request.offline,
        exports: request.exports.clone(),
        ssm_parameters: request.ssm_parameters.clone(),
        explain: if flags.as_ref().is_some_and(command::Flags::needs_origins) {
            Explain::Everything
        } else {
            request.explain.clone().into()
        },
        missing_context: request.missing_context.clone(),
        record: request.record,
        cancellation: handles.cancellation.clone(),
    };
    let is_diff = request.is_diff;
    let target = request.target.clone();
    let (source, subject) = open(request, texts, handles, &meter)?;

    if let Some(flags) = &flags
        && let Some(wanted) = &flags.get
    {
        let found = match subject {
            Subject::Stack(stack) => crate::evaluate_value(source, *stack, wanted, &options).await?,
            Subject::App(stacks) => crate::evaluate_app_value(source, stacks, wanted, &options).await?,
        };
        let review = command::review_value(&found.result, flags);
        Ok(replies(with_empty_id(found), Some(review), &meter))
    } else if let Some(target) = target {
        let environment = match subject {
            Subject::Stack(stack) => crate::evaluate_environment(source, *stack, &target, &options).await?,
            Subject::App(stacks) => crate::evaluate_app_environment(source, stacks, &target, &options).await?,
        };
        let review = flags.map(|flags| command::review_environment(&environment.result, &flags));
        Ok(replies(with_empty_id(environment), review, &meter))
    } else if is_diff {
        let diffs = match subject {
            Subject::Stack(stack) => with_empty_id(crate::diff_template(source, *stack, &options).await?),
            Subject::App(stacks) => crate::diff_app(source, stacks, &options).await?,
        };
        let review = flags.map(|flags| command::review_diff(&diffs.result, &flags));
        Ok(replies(diffs, review, &meter))
    } else {
        let evaluations = match subject {
            Subject::Stack(stack) => with_empty_id(crate::evaluate_template(source, *stack, &options).await?),
            Subject::App(stacks) => crate::evaluate_app(source, stacks, &options).await?,
        };
        let review = flags.map(|flags| command::review(&evaluations.result, &flags));
        Ok(replies(evaluations, review, &meter))
    }
}

fn with_empty_id<T>(Recorded { result, snapshot }: Recorded<T>) -> Recorded<IndexMap<Text, T>> {
    Recorded { result: IndexMap::from([(Text::default(), result)]), snapshot }
}

fn replies<T: Serialize + Send + 'static>(
    Recorded { result: stacks, snapshot }: Recorded<IndexMap<Text, T>>,
    review: Option<impl Serialize>,
    meter: &Meter,
) -> Vec<String> {
    let response = Response { stack_ids: stacks.keys().cloned().collect(), snapshot, calls: meter.calls(), review };
    let mut replies = vec![encode(Ok(response))];
    replies.extend(stacks.values().map(|stack| encode(Ok(stack))));
    free_later(stacks);
    replies
}

/// What a request is about, and the source that answers for it.
fn open(
    mut request: CallRequest,
    mut texts: Texts,
    handles: &Handles,
    meter: &Arc<Meter>,
) -> Result<(Arc<dyn Source>, Subject), Error> {
    let snapshot = request.snapshot.map(|index| Snapshot::read(&texts.take(index))).transpose()?;
    let Some(stack) = request.take_single_stack() else {
        let source: Arc<dyn Source> = match snapshot {
            _ if request.offline => source::nothing(),
            Some(snapshot) => snapshot.replay()?,
            None => Arc::new(live_source(&request, request.region.clone(), handles, meter)),
        };
        let stacks = request.stacks.into_iter().map(|stack| stack.into_app_stack(&mut texts)).collect();
        return Ok((source, Subject::App(stacks)));
    };

    let mut stack: StackRequest = stack.into_request(&mut texts);
    stack.nested |= request.command.as_ref().is_some_and(command::Flags::needs_nested_stacks);
    let source: Arc<dyn Source> = match (snapshot, stack.name.clone()) {
        _ if request.offline => source::nothing(),
        (Some(snapshot), name) => {
            stack.name = name.or_else(|| snapshot.stack_name().cloned());
            snapshot.replay()?
        }
        (None, Some(name)) => {
            let region = Place::of_arn(&name).map(|place| place.region).or(request.region.clone());
            Arc::new(live_source(&request, region, handles, meter).around(name))
        }
        (None, None) => source::nothing(),
    };
    Ok((source, Subject::Stack(Box::new(stack))))
}

/// The source that calls AWS: through the host's `sdk`, or by itself.
fn live_source(request: &CallRequest, region: Option<Text>, handles: &Handles, meter: &Arc<Meter>) -> CachingSource {
    let api: Arc<dyn Api> = match request.aws {
        None => Arc::new(handles.host.clone()),
        Some(AwsRequest { timeout_ms }) => Arc::new(aws::Aws::new(aws::Settings {
            caller: Arc::new(handles.host.clone()),
            region,
            timeout: timeout_ms.map(Duration::from_millis),
            connections: handles.connections.clone(),
        })),
    };
    let sharing = if request.has_toolkit_lookups { Sharing::Toolkit } else { handles.lookups.clone() };
    CachingSource::new(api, Arc::clone(meter), sharing, request.concurrency)
}
