//! Each request once, however many wait for it.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use foldhash::HashMap;
use tokio::sync::{OnceCell, Semaphore};

use super::page::Page;
use crate::{error::Failure, source::Request, template::Text};

pub(super) type Fetched = Result<Page, Arc<Failure>>;

pub(super) struct Cache<Key> {
    slots: Mutex<HashMap<Key, Arc<OnceCell<Fetched>>>>,
    /// Right only for a cache that ends with its evaluation.
    keeps_failures: bool,
}

impl<Key: Clone + Eq + Hash> Cache<Key> {
    pub(super) fn new(keeps_failures: bool) -> Self {
        Self { slots: Mutex::default(), keeps_failures }
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<Key, Arc<OnceCell<Fetched>>>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first caller fetches, and the others share its outcome. If it is cancelled, the next one takes over.
    pub(super) async fn get(&self, key: Key, fetch: impl Future<Output = Fetched>) -> Fetched {
        let slot = Arc::clone(self.slots().entry(key.clone()).or_default());
        let fetched = slot.get_or_init(|| fetch).await.clone();
        if fetched.is_err() && !self.keeps_failures {
            let mut slots = self.slots();
            if slots.get(&key).is_some_and(|current| Arc::ptr_eq(current, &slot)) {
                slots.remove(&key);
            }
        }
        fetched
    }

    pub(super) fn forget(&self, is_stale: impl Fn(&Key) -> bool) {
        self.slots().retain(|key, _| !is_stale(key));
    }
}

/// Resource reads and other stacks' outputs, and one limit on calls in flight, for any number of evaluations.
pub struct SharedLookups {
    pub(super) limit: Arc<Semaphore>,
    /// By `account/region`.
    pub(super) cache: Cache<(Text, Request)>,
}

impl SharedLookups {
    pub fn new(concurrency: usize) -> Self {
        Self { limit: limit(concurrency), cache: Cache::new(false) }
    }
}

pub(super) fn limit(concurrency: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(concurrency.clamp(1, Semaphore::MAX_PERMITS)))
}
