//! Counts calls, and tells an observer of each.

use std::{collections::BTreeMap, sync::Mutex};

use serde::Serialize;

use super::{BoxFuture, lock};
use crate::{place, template::Text};

/// A call has started or finished. This names no resource, since an identifier may be a secret.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// Such as `GetResource`.
    pub api: &'static str,
    /// The name of the top-level stack that the call is made for.
    pub stack_name: Option<Text>,
    /// The calls that have started so far.
    pub started: usize,
    /// The calls that have finished so far.
    pub finished: usize,
}

/// Is told of each call. The call waits for the observer's future.
pub type Observer = Box<dyn Fn(Progress) -> BoxFuture<'static, ()> + Send + Sync>;

/// Counts the calls of one evaluation.
#[derive(Default)]
pub struct Meter {
    counts: Mutex<Counts>,
    observer: Option<Observer>,
}

#[derive(Default)]
struct Counts {
    started_by_api: BTreeMap<&'static str, usize>,
    finished: usize,
}

impl Meter {
    /// A meter that has counted nothing yet.
    pub fn new(observer: Option<Observer>) -> Self {
        Self { counts: Mutex::default(), observer }
    }

    /// The calls so far, by API. Each page counts; retries do not.
    pub fn calls(&self) -> BTreeMap<&'static str, usize> {
        lock(&self.counts).started_by_api.clone()
    }

    pub(super) async fn measure<T>(&self, api: &'static str, stack: Option<&Text>, call: impl Future<Output = T>) -> T {
        self.count(api, stack, |counts| *counts.started_by_api.entry(api).or_default() += 1).await;
        let result = call.await;
        self.count(api, stack, |counts| counts.finished += 1).await;
        result
    }

    /// Changes the counts, and tells the observer.
    async fn count(&self, api: &'static str, stack: Option<&Text>, change: impl FnOnce(&mut Counts)) {
        let (started, finished) = {
            let mut counts = lock(&self.counts);
            change(&mut counts);
            (counts.started_by_api.values().sum(), counts.finished)
        };
        if let Some(observer) = &self.observer {
            let stack_name = stack.map(|stack| place::stack_name(stack).into());
            observer(Progress { api, stack_name, started, finished }).await;
        }
    }
}
