//! Where answers come from: AWS's read APIs, reached in one way or another, or a snapshot.

mod api;
#[cfg(feature = "aws")]
pub mod aws;
pub mod snapshot;

use std::sync::Arc;

pub use api::*;
pub use futures_util::future::BoxFuture;
use serde::Deserialize;

use crate::{
    error::Error,
    facts::{Fact, Query},
    place::Place,
    template::Text,
};

/// Answers queries about one account and region.
pub trait Source: Send + Sync {
    /// A failure that asking again would not cure is a [`Fact::Gap`]. Any other is an error.
    fn answer<'a>(&'a self, query: &'a Query) -> BoxFuture<'a, Result<Fact, Error>>;

    /// The source for one environment of a CDK app.
    fn enter<'a>(&'a self, environment: &'a Environment) -> BoxFuture<'a, Result<Entered, Error>>;
}

/// The source of one environment, and its place.
pub type Entered = (Arc<dyn Source>, Place);

/// Where a CDK app puts a stack. What it leaves open is the caller's.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    pub account: Option<Text>,
    pub region: Option<Text>,
    /// Its ARN may hold `${AWS::Partition}`, `${AWS::AccountId}` and `${AWS::Region}`.
    pub lookup_role: Option<Role>,
}

impl Environment {
    /// As CDK writes it.
    pub fn name(&self) -> String {
        let (account, region) = (self.account.as_deref(), self.region.as_deref());
        format!("aws://{}/{}", account.unwrap_or("unknown-account"), region.unwrap_or("unknown-region"))
    }
}
