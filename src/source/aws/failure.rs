//! What went wrong in one attempt, and whether another might go better.

use aws_smithy_runtime_api::client::{
    orchestrator::HttpResponse,
    result::{ConnectorError, SdkError},
};
use aws_smithy_types::error::metadata::ProvideErrorMetadata;

use crate::error::Failure;

const THROTTLING: [&str; 6] = [
    "RequestLimitExceeded",
    "RequestThrottled",
    "RequestThrottledException",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    Lasting,
    Passing,
    Throttled,
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub(super) failure: Failure,
    pub(super) outlook: Outlook,
}

impl Fault {
    pub(super) fn is_lasting(&self) -> bool {
        self.outlook == Outlook::Lasting
    }

    pub(super) fn retried(self) -> Self {
        Self { outlook: Outlook::Passing, ..self }
    }

    pub(super) fn malformed(message: impl std::fmt::Display) -> Self {
        Self::from(Failure::malformed(message)).retried()
    }

    pub(super) fn timeout() -> Self {
        Self::from(Failure::new("TimeoutError", "AWS did not answer in time")).retried()
    }

    /// A reply with an error in it, or with no sense at all.
    pub(super) fn of_reply(status: u16, code: Option<&str>, message: Option<&str>) -> Self {
        let failure = match code {
            Some(code) => Failure::new(code, message.unwrap_or_default()),
            None if status < 300 => return Self::malformed("the reply cannot be read"),
            None => Failure::new("HttpError", format!("the reply has status {status} and names no error")),
        };
        let outlook = match status {
            _ if status == 429 || THROTTLING.contains(&failure.code.as_str()) => Outlook::Throttled,
            500 | 502..=504 => Outlook::Passing,
            _ => Outlook::Lasting,
        };
        Self { failure, outlook }
    }

    pub(super) fn of_connection(error: &ConnectorError) -> Self {
        let fault = Self::from(Failure::new("NetworkError", causes(error)));
        match error {
            _ if error.is_timeout() => Self::timeout(),
            _ if error.is_user() => fault,
            _ => fault.retried(),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self { failure, outlook: Outlook::Lasting }
    }
}

impl<E: ProvideErrorMetadata + std::error::Error + 'static> From<SdkError<E, HttpResponse>> for Fault {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        match &error {
            SdkError::ServiceError(it) => {
                Self::of_reply(it.raw().status().as_u16(), it.err().code(), it.err().message())
            }
            SdkError::ResponseError(_) => Self::malformed("the reply is cut short or cannot be read"),
            SdkError::TimeoutError(_) => Self::timeout(),
            SdkError::DispatchFailure(it) if let Some(connection) = it.as_connector_error() => {
                Self::of_connection(connection)
            }
            _ => Failure::new("RequestError", causes(&error)).into(),
        }
    }
}

/// The messages below `error`, whose own is generic. Not its `Debug`, which dumps whole replies.
pub(super) fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let below: Vec<String> = std::iter::successors(error.source(), |it| it.source()).map(ToString::to_string).collect();
    if below.is_empty() { error.to_string() } else { below.join(": ") }
}
