//! Sends the requests of a caller's own credential providers, so that they get the same proxy and certificates.

use std::{collections::HashMap, time::Duration};

use aws_smithy_runtime_api::{box_error::BoxError, client::orchestrator::HttpRequest};
use aws_smithy_types::body::SdkBody;
use serde::{Deserialize, Serialize};

use super::Connections;
use crate::{
    error::Failure,
    source::aws::{config::DEFAULT_TIMEOUT, failure::Fault},
};

/// A request that is ready to send. STS, SSO and the sign-in service all speak text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlainRequest {
    pub method: String,
    pub url: String,
    pub headers: HashMap<String, String>,
    pub body: String,
    pub timeout_ms: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlainResponse {
    pub status_code: u16,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Connections {
    /// Makes one attempt. An error status is still a response; only getting no response is a failure.
    pub(crate) async fn send_plain(&self, request: PlainRequest) -> Result<PlainResponse, Failure> {
        let timeout = request.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
        // The cause is left out, since it may quote a header.
        let request =
            to_http(request).map_err(|_| Failure::new(Failure::BAD_REQUEST, "the request is not valid HTTP"))?;
        let outcome = tokio::time::timeout(timeout, self.exchange(request)).await;
        let (response, body) = outcome.unwrap_or_else(|_| Err(Fault::timeout())).map_err(|fault| fault.failure)?;
        Ok(PlainResponse {
            status_code: response.status().as_u16(),
            headers: response.headers().iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }
}

fn to_http(plain: PlainRequest) -> Result<HttpRequest, BoxError> {
    let mut request = HttpRequest::new(SdkBody::from(plain.body));
    request.set_method(plain.method.as_str())?;
    request.set_uri(plain.url)?;
    for (name, value) in plain.headers {
        request.headers_mut().try_insert(name, value)?;
    }
    Ok(request)
}
