//! Errors, with remedies that name the command's flags.

use crate::error::{Error, Failure, Fix};

/// What went wrong and what to do, as one line.
pub fn error_message(error: &Error) -> String {
    let remedy = match error {
        Error::Aws { failure, .. } => remedy_for(failure),
        _ => error.fix().and_then(clause_for),
    };
    let problem = error.problem();
    match remedy {
        Some(remedy) => format!("{}; {remedy}", problem.trim_end_matches('.')),
        None => problem,
    }
}

fn clause_for(fix: Fix) -> Option<&'static str> {
    match fix {
        Fix::NameContainer => Some("name one with --container"),
        Fix::NameSubject => Some("give a stack's name, --template or --app"),
        // The command reads the file itself.
        Fix::PassContents => None,
        Fix::PassRegion => Some("pass --region, or set AWS_REGION or the profile's region"),
        Fix::PassTemplate => Some("pass --template"),
        Fix::RecordDiff => Some("record it again with --diff"),
        Fix::RecordSnapshot => Some("--record makes one"),
    }
}

fn remedy_for(failure: &Failure) -> Option<&'static str> {
    if failure.is_denial() {
        return Some("allow that call in IAM, or pass --profile");
    }
    if failure.is_expiry() {
        return Some("log in again (for example with `aws sso login`), or pass --profile");
    }
    match failure.code.as_str() {
        Failure::NO_CREDENTIALS => Some(
            "log in (for example with `aws sso login`), set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or check --profile",
        ),
        "InvalidClientTokenId"
        | "UnrecognizedClientException"
        | "InvalidCredentialsException"
        | "SignatureDoesNotMatch" => {
            Some("check the keys, log in again (for example with `aws sso login`), or pass --profile")
        }
        Failure::WRONG_ACCOUNT => Some("pass --profile for that account, or select other stacks"),
        Failure::NETWORK | Failure::TIMEOUT => Some("check the network, the region and any proxy"),
        "Throttling" | "ThrottlingException" | "RequestLimitExceeded" => Some("try again in a moment"),
        _ => None,
    }
}
