//! The interface through which the host program supplies AWS settings and credentials.

use std::collections::HashMap;

use serde::Deserialize;

use crate::{error::Failure, source::BoxFuture};

/// Environment variables, by name.
pub type Variables = HashMap<String, String>;

/// One set of AWS credentials.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keys {
    /// The public half of the key.
    pub access_key_id: String,
    /// The secret half of the key.
    pub secret_access_key: String,
    /// Only temporary credentials have one.
    pub session_token: Option<String>,
    /// In milliseconds since 1970.
    pub expiration: Option<u64>,
}

/// Neither method is called until the evaluation has a call to make.
pub trait Caller: Send + Sync {
    /// The `AWS_*` variables that set the default region, the endpoints and the number of attempts.
    fn variables(&self) -> BoxFuture<'_, Result<Variables, Failure>>;

    /// Fresh credentials. `region` is that of the first call, for a provider that has to ask STS.
    fn keys<'a>(&'a self, region: &'a str) -> BoxFuture<'a, Result<Keys, Failure>>;
}
