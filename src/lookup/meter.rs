//! Counts calls, and tells an observer of each.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::Serialize;

use crate::source::BoxFuture;

/// A call has started or finished. It names no resource, since an identifier may be a secret.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress {
    pub api: &'static str,
    pub started: usize,
    pub finished: usize,
}

pub type Observer = Box<dyn Fn(Progress) -> BoxFuture<'static, ()> + Send + Sync>;

#[derive(Default)]
pub struct Meter {
    counts: Mutex<Counts>,
    observer: Option<Observer>,
}

#[derive(Default)]
struct Counts {
    by_api: BTreeMap<&'static str, usize>,
    finished: usize,
}

impl Meter {
    pub fn new(observer: Option<Observer>) -> Self {
        Self { counts: Mutex::default(), observer }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The calls so far, by API. Each page counts; retries do not.
    pub fn calls(&self) -> BTreeMap<&'static str, usize> {
        self.counts().by_api.clone()
    }

    pub(super) async fn measure<T>(&self, api: &'static str, call: impl Future<Output = T>) -> T {
        self.update(api, |counts| *counts.by_api.entry(api).or_default() += 1).await;
        let result = call.await;
        self.update(api, |counts| counts.finished += 1).await;
        result
    }

    async fn update(&self, api: &'static str, change: impl FnOnce(&mut Counts)) {
        let progress = {
            let mut counts = self.counts();
            change(&mut counts);
            Progress { api, started: counts.by_api.values().sum(), finished: counts.finished }
        };
        if let Some(observer) = &self.observer {
            observer(progress).await;
        }
    }
}
