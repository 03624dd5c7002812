//! What an evaluation throws. What it merely cannot know is a [`Report`](crate::Report).

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;

use crate::template::Text;

/// A place in template text. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The character in that line.
    pub column: usize,
}

/// A call that failed, after any retries.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Failure {
    /// AWS's error code, or the name of what went wrong on the way there.
    pub code: Text,
    /// What AWS or the client said.
    pub message: String,
    /// The host's handle on the error object that its `sdk` threw.
    pub thrown: Option<u32>,
}

impl Failure {
    /// The code if no credentials could be had.
    pub const NO_CREDENTIALS: &str = "CredentialsProviderError";
    /// The code if the connection failed.
    pub const NETWORK: &str = "NetworkError";
    /// The code if no whole reply came in time.
    pub const TIMEOUT: &str = "TimeoutError";
    /// The code if the request could not be built or signed.
    pub const BAD_REQUEST: &str = "RequestError";
    /// The code if the credentials are for another account than the stack's.
    pub const WRONG_ACCOUNT: &str = "WrongAccount";

    /// A failure that no host program threw.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), thrown: None }
    }

    /// A reply that is not what the API promises.
    pub fn malformed(message: impl fmt::Display) -> Self {
        Self::new("MalformedReply", message.to_string())
    }

    /// Whether the caller lacks a permission.
    pub fn is_denial(&self) -> bool {
        matches!(self.code.as_str(), "AccessDenied" | "AccessDeniedException" | "UnauthorizedOperation")
    }

    /// Whether the credentials or the signature are out of date.
    pub fn is_expiry(&self) -> bool {
        matches!(self.code.as_str(), "ExpiredToken" | "ExpiredTokenException" | "RequestExpired")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.message.is_empty() || self.message == self.code {
            f.write_str(&self.code)
        } else {
            write!(f, "{}: {}", self.code, self.message)
        }
    }
}

/// A remedy for an error that each front end words in its own terms. Its `Display` is in the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fix {
    /// Say which container is meant.
    #[error("pass one as `container`")]
    NameContainer,
    /// Say what is to be evaluated.
    #[error("pass `stackName`, `template` or both")]
    NameStacks,
    /// Give the template itself.
    #[error("pass a file's contents, not its path")]
    PassContents,
    /// Give a region.
    #[error("pass `region`, or set AWS_REGION or the profile's region")]
    PassRegion,
    /// Give a template.
    #[error("pass `template`")]
    PassTemplate,
    /// Record a snapshot.
    #[error("`record` makes one")]
    RecordSnapshot,
    /// Record a snapshot in a diff, and not in an evaluation.
    #[error("record it again with this diff")]
    RecordDiff,
}

/// Why there is no result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The stack is not deployed in that account and region.
    #[error("Stack '{stack}' is not deployed; check its name, the region and the profile")]
    StackNotFound {
        /// The name that it was asked for by.
        stack: Text,
        /// What AWS said.
        failure: Arc<Failure>,
    },
    /// The template cannot be read.
    #[error("Invalid template{}: {message}{}", at(*position), as_clause(*fix))]
    InvalidTemplate {
        /// What is wrong.
        message: String,
        /// Where it is, if the template was given as text.
        position: Option<Position>,
        /// What to do, if the message does not say.
        fix: Option<Fix>,
    },
    /// The options lack something that the evaluation needs.
    #[error("{problem}; {fix}")]
    Lacking {
        /// What is lacking.
        problem: String,
        /// How to give it.
        fix: Fix,
    },
    /// An option or a snapshot is not what it must be.
    #[error("{0}")]
    InvalidOptions(String),
    /// The input is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    LimitExceeded(String),
    /// A call failed, after any retries.
    #[error("{api} failed: {failure}")]
    Aws {
        /// Such as `DescribeStacks`.
        api: &'static str,
        /// How it failed.
        failure: Arc<Failure>,
    },
    /// The caller has cancelled the call.
    #[error("The evaluation was cancelled")]
    Cancelled,
    /// This crate has a bug.
    #[error("cfn-evaluate has a bug: {0}")]
    Internal(String),
}

fn at(position: Option<Position>) -> String {
    match position {
        Some(Position { line, column }) => format!(" at line {line}, column {column}"),
        None => String::new(),
    }
}

fn as_clause(fix: Option<Fix>) -> String {
    match fix {
        Some(fix) => format!("; {fix}"),
        None => String::new(),
    }
}

impl Error {
    /// The stable name that programs match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::StackNotFound { .. } => "STACK_NOT_FOUND",
            Self::InvalidTemplate { .. } => "INVALID_TEMPLATE",
            Self::InvalidOptions(_) | Self::Lacking { .. } => "INVALID_OPTIONS",
            Self::LimitExceeded(_) => "LIMIT_EXCEEDED",
            Self::Aws { .. } => "AWS_ERROR",
            Self::Cancelled => "CANCELLED",
            Self::Internal(_) => "INTERNAL_ERROR",
        }
    }

    /// What went wrong, without the [`fix`](Self::fix).
    pub fn problem(&self) -> String {
        match self {
            Self::Lacking { problem, .. } => problem.clone(),
            Self::InvalidTemplate { message, position, .. } => Self::invalid_template(message, *position).to_string(),
            _ => self.to_string(),
        }
    }

    /// The remedy, if its wording depends on the front end.
    pub fn fix(&self) -> Option<Fix> {
        match self {
            Self::Lacking { fix, .. } => Some(*fix),
            Self::InvalidTemplate { fix, .. } => *fix,
            _ => None,
        }
    }

    /// The failed call behind this error.
    pub fn failure(&self) -> Option<&Arc<Failure>> {
        match self {
            Self::StackNotFound { failure, .. } | Self::Aws { failure, .. } => Some(failure),
            _ => None,
        }
    }

    /// Runs `work`. A panic becomes an error that keeps its message, which napi would drop.
    pub async fn catching_panics<T>(work: impl Future<Output = T>) -> Result<T, Self> {
        AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            Self::Internal(message.unwrap_or("it panicked").to_owned())
        })
    }

    pub(crate) fn aws(api: &'static str, failure: Failure) -> Self {
        Self::Aws { api, failure: Arc::new(failure) }
    }

    pub(crate) fn invalid_template(message: impl Into<String>, position: Option<Position>) -> Self {
        Self::InvalidTemplate { message: message.into(), position, fix: None }
    }

    pub(crate) fn lacking(problem: impl Into<String>, fix: Fix) -> Self {
        Self::Lacking { problem: problem.into(), fix }
    }

    pub(crate) fn no_result() -> Self {
        Self::Internal("the walk gave no result".to_owned())
    }

    pub(crate) fn too_deep() -> Self {
        Self::LimitExceeded(format!("The template is nested more than {} levels deep", crate::limits::NESTING))
    }

    pub(crate) fn too_large(what: &str, bytes: usize) -> Self {
        Self::LimitExceeded(format!("{what} is larger than the limit of {} MiB", bytes >> 20))
    }
}
