//! Counts calls, and tells an observer of each.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

use super::BoxFuture;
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

impl Counts {
    fn start(&mut self, api: &'static str) -> Progress {
        *self.started_by_api.entry(api).or_default() += 1;
        self.progress(api)
    }

    fn finish(&mut self, api: &'static str) -> Progress {
        self.finished += 1;
        self.progress(api)
    }

    fn progress(&self, api: &'static str) -> Progress {
        Progress { api, stack_name: None, started: self.started_by_api.values().sum(), finished: self.finished }
    }
}

impl Meter {
    /// A meter that has counted nothing yet.
    pub fn new(observer: Option<Observer>) -> Self {
        Self { counts: Mutex::default(), observer }
    }

    /// The calls so far, by API. Each page counts; retries do not.
    pub fn calls(&self) -> BTreeMap<&'static str, usize> {
        self.counts().started_by_api.clone()
    }

    pub(super) async fn measure<T>(&self, api: &'static str, stack: Option<&Text>, call: impl Future<Output = T>) -> T {
        let started = self.counts().start(api);
        self.tell(started, stack).await;
        let result = call.await;
        let finished = self.counts().finish(api);
        self.tell(finished, stack).await;
        result
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn tell(&self, progress: Progress, stack: Option<&Text>) {
        if let Some(observer) = &self.observer {
            let stack_name = stack.map(|stack| place::stack_name(stack).into());
            observer(Progress { stack_name, ..progress }).await;
        }
    }
}
