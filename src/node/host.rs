//! Calls into JavaScript: the toolkit's `sdk`, the AWS settings and credentials, and `onProgress`.

use std::sync::Arc;

use napi::{Status, bindgen_prelude::Promise, threadsafe_function::ThreadsafeFunction};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    error::Failure,
    source::{
        Api, BoxFuture, Progress, Reply, Request, Route,
        aws::{Caller, Keys, Variables},
    },
    template::Text,
};

/// Takes a [`Message`], never throws, and resolves to the JSON of an [`Answer`], followed by any template's raw text.
/// Each call brings its own callback and drops it at the end, so the addon never keeps the process alive.
pub type Callback = ThreadsafeFunction<String, Promise<Vec<String>>, String, Status, false>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase", tag = "kind")]
enum Message<'a> {
    Call { request: &'a Request, route: &'a Route },
    Variables,
    Credentials { region: &'a str },
    Progress(Progress),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer<T> {
    Value(T),
    Error { name: Text, message: String, thrown: Option<u32> },
}

#[derive(Clone)]
pub struct Host(Arc<Callback>);

impl Host {
    pub fn new(callback: Callback) -> Self {
        Self(Arc::new(callback))
    }

    async fn send<T: DeserializeOwned>(&self, message: &Message<'_>) -> Result<(T, Option<String>), Failure> {
        let closed = |error: napi::Error| Failure::new("HostError", error.status.as_ref());
        let message = serde_json::to_string(message).map_err(Failure::malformed)?;
        let mut texts = self.0.call_async_catch(message).await.map_err(closed)?.await.map_err(closed)?.into_iter();
        // serde's message would quote the value, which may be a secret.
        match serde_json::from_str(&texts.next().unwrap_or_default()) {
            Ok(Answer::Value(value)) => Ok((value, texts.next())),
            Ok(Answer::Error { name, message, thrown }) => Err(Failure { code: name, message, thrown }),
            Err(_) => Err(Failure::malformed("the answer has a member of the wrong type")),
        }
    }

    /// Waits for the callback, so that no event arrives after the result.
    pub async fn report(&self, progress: Progress) {
        drop(self.send::<()>(&Message::Progress(progress)).await);
    }
}

impl Caller for Host {
    fn variables(&self) -> BoxFuture<'_, Result<Variables, Failure>> {
        Box::pin(async move { Ok(self.send(&Message::Variables).await?.0) })
    }

    fn keys<'a>(&'a self, region: &'a str) -> BoxFuture<'a, Result<Keys, Failure>> {
        Box::pin(async move { Ok(self.send(&Message::Credentials { region }).await?.0) })
    }
}

impl Api for Host {
    fn call<'a>(&'a self, request: &'a Request, route: &'a Route) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let (reply, template_body) = self.send::<Reply>(&Message::Call { request, route }).await?;
            Ok(Reply { template_body, ..reply })
        })
    }

    fn has_get_parameters(&self) -> bool {
        false
    }
}
