//! The driver: attempt, ask what is missing, and attempt again only what waited for each answer.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};

use crate::{
    error::Error,
    eval::{Evaluator, Memory, Scope, Step},
    facts::{Fact, Facts, Gap, Query, STACK_NOT_FOUND},
    source::{BoxFuture, Source},
};

type Arrival = (Query, Result<Fact, Error>);

/// The evaluation of one stack. Its queries advance only while it is awaited, and others may be waiting
/// for the same calls: so [`finish`](Self::finish) it or drop it, and never set it aside.
pub(super) struct Session {
    pub(super) scope: Arc<Scope>,
    pub(super) facts: Facts,
    pub(super) memory: Memory,
    /// The query whose failure ended the session.
    pub(super) failed: Option<Query>,
    source: Arc<dyn Source>,
    in_flight: FuturesUnordered<BoxFuture<'static, Arrival>>,
    /// Each query in flight, with the pieces of work that wait for it.
    waiting: HashMap<Query, Vec<usize>>,
    /// The pieces that are worth an attempt.
    ready: BTreeSet<usize>,
}

impl Session {
    pub(super) fn new(source: Arc<dyn Source>, scope: Arc<Scope>, facts: Facts) -> Self {
        let (memory, in_flight, waiting, ready) = Default::default();
        Self { scope, facts, memory, failed: None, source, in_flight, waiting, ready }
    }

    /// Starts a query that is not answered yet, unless it is under way.
    pub(super) fn ask(&mut self, query: Query) -> &mut Vec<usize> {
        self.waiting.entry(query).or_insert_with_key(|query| {
            let (source, query) = (Arc::clone(&self.source), query.clone());
            self.in_flight.push(Box::pin(async move {
                let answer = source.answer(&query).await;
                (query, answer)
            }));
            Vec::new()
        })
    }

    /// Finishes `count` pieces of work.
    pub(super) async fn all<T>(
        &mut self,
        count: usize,
        attempt: impl Fn(&mut Evaluator<'_>, usize) -> Step<T>,
    ) -> Result<Vec<T>, Error> {
        let mut finished: Vec<Option<T>> = std::iter::repeat_with(|| None).take(count).collect();
        let mut left = count;
        self.ready = (0..count).collect();
        while left > 0 {
            let Some(piece) = self.ready.pop_first() else {
                self.receive().await?;
                continue;
            };
            let Some(slot @ None) = finished.get_mut(piece) else { continue };
            match Evaluator::attempt(&self.scope, &self.facts, &mut self.memory, |it| attempt(it, piece))? {
                Ok(result) => (*slot, left) = (Some(result), left - 1),
                Err(needs) => {
                    needs.into_iter().for_each(|query| self.ask(query).push(piece));
                    // This starts the calls now, and spares the later pieces a wait for what has come meanwhile.
                    self.take_arrived()?;
                }
            }
        }
        self.waiting.values_mut().for_each(Vec::clear);
        Ok(finished.into_iter().flatten().collect())
    }

    pub(super) async fn one<T>(&mut self, attempt: impl Fn(&mut Evaluator<'_>) -> Step<T>) -> Result<T, Error> {
        self.all(1, |evaluator, _| attempt(evaluator)).await?.pop().ok_or_else(stalled)
    }

    pub(super) async fn answer(&mut self, query: Query) -> Result<Fact, Error> {
        loop {
            if let Some(fact) = self.facts.answers.get(&query) {
                return Ok(fact.clone());
            }
            self.ask(query.clone());
            self.receive().await?;
        }
    }

    /// Waits for what was asked ahead of need, so that a failure does not depend on who was quicker.
    pub(super) async fn finish(&mut self) -> Result<(), Error> {
        while !self.in_flight.is_empty() {
            self.receive().await?;
        }
        Ok(())
    }

    /// Waits for the next answer, and takes any others that are there.
    async fn receive(&mut self) -> Result<(), Error> {
        let arrival = self.in_flight.next().await.ok_or_else(stalled)?;
        self.take(arrival)?;
        self.take_arrived()
    }

    fn take_arrived(&mut self) -> Result<(), Error> {
        while let Some(arrival) = self.in_flight.next().now_or_never().flatten() {
            self.take(arrival)?;
        }
        Ok(())
    }

    fn take(&mut self, (query, answer): Arrival) -> Result<(), Error> {
        let fact =
            answer.and_then(|fact| self.admit(&query, fact)).inspect_err(|_| self.failed = Some(query.clone()))?;
        self.ready.extend(self.waiting.remove(&query).unwrap_or_default());
        self.facts.answers.insert(query, fact);
        self.memory.forget_blocked();
        Ok(())
    }

    /// There is no evaluation without the stack itself and its resources.
    fn admit(&self, query: &Query, fact: Fact) -> Result<Fact, Error> {
        let (Query::Stack(stack) | Query::Resources(stack), Fact::Gap(gap @ Gap::Refused(_))) = (query, &fact) else {
            return Ok(fact);
        };
        if Some(stack) != self.scope.stack.as_ref() {
            return Ok(fact);
        }
        Err(self.stack_error(query, gap))
    }

    /// The error for a query about the stack itself that has no answer. A replay fails in the same way.
    pub(super) fn stack_error(&self, query: &Query, gap: &Gap) -> Error {
        let stack = self.scope.stack.clone().unwrap_or_default();
        let is_missing = gap.is_refusal(STACK_NOT_FOUND);
        if let Some(recorder) = &self.facts.recorder {
            recorder.note(
                &if is_missing { Query::Stack(stack.clone()) } else { query.clone() },
                &[],
                &Err(gap.clone()),
            );
        }
        match gap {
            Gap::Refused(failure) if is_missing => Error::StackNotFound { stack, failure: Arc::clone(failure) },
            Gap::Refused(failure) => Error::Aws { api: query.api(), failure: Arc::clone(failure) },
            Gap::Unknown => {
                Error::InvalidOptions(format!("The sdk gives no template for stack '{stack}'; pass `template`"))
            }
            Gap::NotRecorded => {
                Error::InvalidOptions(format!("The snapshot holds no template for stack '{stack}'; pass `template`"))
            }
        }
    }
}

/// Work that is blocked always has a query in flight, unless the evaluator has a bug.
fn stalled() -> Error {
    Error::Internal("the evaluation waits for nothing".to_owned())
}
