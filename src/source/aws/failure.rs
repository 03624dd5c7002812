//! What went wrong in one attempt, and whether another might go better.

use std::time::SystemTime;

use aws_runtime::retries::classifiers::{THROTTLING_ERRORS, TRANSIENT_ERRORS};
use aws_smithy_runtime_api::client::{
    orchestrator::HttpResponse,
    result::{ConnectorError, SdkError},
};
use aws_smithy_types::{DateTime, date_time::Format, error::metadata::ProvideErrorMetadata};

use crate::{error::Failure, source::refusal::UNREADABLE_RESOURCE};

/// Transient errors that the SDK's lists lack. Cloud Control gives the first while a resource is being changed.
const OTHER_TRANSIENT_ERRORS: [&str; 2] = ["ResourceConflictException", "IDPCommunicationError"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    /// Another attempt would fail in the same way.
    Lasting,
    /// Another attempt may well work at once, and a long wait would not make that likelier.
    Glitch,
    /// AWS says that it cannot answer for now.
    Unavailable,
    /// AWS asks for fewer calls.
    Throttled,
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) failure: Failure,
    pub(super) outlook: Outlook,
    /// The time in the reply's `Date` header.
    pub(super) aws_time: Option<SystemTime>,
}

impl Fault {
    pub(super) fn is_lasting(&self) -> bool {
        self.outlook == Outlook::Lasting
    }

    pub(super) fn into_glitch(self) -> Self {
        Self { outlook: Outlook::Glitch, ..self }
    }

    pub(super) fn malformed(message: impl std::fmt::Display) -> Self {
        Self::from(Failure::malformed(message)).into_glitch()
    }

    pub(super) fn timeout() -> Self {
        Self::from(Failure::new(Failure::TIMEOUT, "AWS did not answer in time")).into_glitch()
    }

    /// The fault of a reply that has an error in it, or that makes no sense at all.
    pub(super) fn of_reply(response: &HttpResponse, code: Option<&str>, message: Option<&str>) -> Self {
        let status = response.status().as_u16();
        let failure = match code {
            Some(code) => Failure::new(code, message.unwrap_or_default()),
            None if status < 300 => return Self::malformed("the reply cannot be read"),
            None => Failure::new("HttpError", format!("the reply has status {status} and names no error")),
        };
        Self { outlook: outlook_of(status, &failure.code), aws_time: date_of(response), failure }
    }

    pub(super) fn of_connection(error: &ConnectorError) -> Self {
        if error.is_timeout() {
            return Self::timeout();
        }
        let fault = Self::from(Failure::new(Failure::NETWORK, causes(error)));
        // A user's error is a bad setting, such as a proxy that is no URL.
        if error.is_user() { fault } else { fault.into_glitch() }
    }
}

fn outlook_of(status: u16, code: &str) -> Outlook {
    let is_server_fault = matches!(status, 500 | 502 | 503 | 504);
    if status == 429 || THROTTLING_ERRORS.contains(&code) {
        Outlook::Throttled
    } else if is_server_fault && UNREADABLE_RESOURCE.contains(&code) {
        // A read handler that always fails is reported in the end, and must not hold up the whole result.
        Outlook::Glitch
    } else if is_server_fault || TRANSIENT_ERRORS.contains(&code) || OTHER_TRANSIENT_ERRORS.contains(&code) {
        Outlook::Unavailable
    } else {
        Outlook::Lasting
    }
}

fn date_of(response: &HttpResponse) -> Option<SystemTime> {
    let date = DateTime::from_str(response.headers().get("date")?, Format::HttpDate).ok()?;
    SystemTime::try_from(date).ok()
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self { failure, outlook: Outlook::Lasting, aws_time: None }
    }
}

impl<E: ProvideErrorMetadata + std::error::Error + 'static> From<SdkError<E, HttpResponse>> for Fault {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        match &error {
            SdkError::ServiceError(refusal) => {
                Self::of_reply(refusal.raw(), refusal.err().code(), refusal.err().message())
            }
            SdkError::ResponseError(_) => Self::malformed("the reply is cut short or cannot be read"),
            SdkError::TimeoutError(_) => Self::timeout(),
            SdkError::DispatchFailure(dispatch) if let Some(connection) = dispatch.as_connector_error() => {
                Self::of_connection(connection)
            }
            _ => Failure::new(Failure::BAD_REQUEST, causes(&error)).into(),
        }
    }
}

/// The messages of `error`'s causes. The SDK's top-level message is generic, and its `Debug` dumps whole replies.
pub(super) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let below = std::iter::successors(error.source(), |cause| cause.source());
    let messages: Vec<String> = below.map(ToString::to_string).collect();
    if messages.is_empty() { error.to_string() } else { messages.join(": ") }
}
