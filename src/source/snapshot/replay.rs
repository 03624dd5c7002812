//! The source that answers from a snapshot.

use std::{collections::BTreeMap, sync::Arc};

use super::{DEFAULT_ENVIRONMENT, Section};
use crate::{
    error::Error,
    facts::{Fact, NoAnswer, Query},
    source::{BoxFuture, Entered, Environment, Source},
    template::Text,
};

pub(super) struct Replay {
    environments: Arc<BTreeMap<String, Section<Fact>>>,
    /// The name of the environment that this source answers for.
    current: String,
}

impl Replay {
    pub(super) fn new(environments: BTreeMap<String, Section<Fact>>) -> Self {
        Self { environments: Arc::new(environments), current: DEFAULT_ENVIRONMENT.to_owned() }
    }
}

impl Source for Replay {
    fn answer<'a>(&'a self, query: &'a Query) -> BoxFuture<'a, Result<Fact, Error>> {
        let recorded =
            self.environments.get(&self.current).and_then(|environment| environment.facts.get(&query.to_string()));
        let fact = recorded.cloned().unwrap_or(Fact::NoAnswer(NoAnswer::NotRecorded));
        Box::pin(std::future::ready(Ok(fact)))
    }

    fn enter<'a>(&'a self, environment: &'a Environment, _: Option<&'a Text>) -> BoxFuture<'a, Result<Entered, Error>> {
        let name = environment.name();
        let entered = match self.environments.get(&name).and_then(|environment| environment.place.clone()) {
            Some(place) => {
                let source = Self { environments: Arc::clone(&self.environments), current: name };
                Ok(Entered { source: Arc::new(source), place, warnings: Vec::new() })
            }
            None => Err(Error::InvalidOptions(format!(
                "The snapshot holds nothing of {name}; record it again with this app"
            ))),
        };
        Box::pin(std::future::ready(entered))
    }

    fn is_replay(&self) -> bool {
        true
    }
}

/// The source for a template that has no deployed stack. It answers nothing.
pub fn nothing() -> Arc<dyn Source> {
    Arc::new(Replay::new(BTreeMap::new()))
}
