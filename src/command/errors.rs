//! Errors, with remedies that name the command's flags.

use serde::Deserialize;
use ts_rs::TS;

use super::{
    arguments::{FLAGS, Flag, Flags, STANDARD_INPUT, with_mode_hint},
    output::{Output, Streams},
    text::{Line, Style, printable},
};
use crate::error::{Error, Failure, Fix};

/// An error that TypeScript caught, with the facts that decide its wording.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    pub message: String,
    pub is_invalid_template: bool,
    /// The name of the library's option that is at fault, and what is wrong with its value.
    #[ts(optional)]
    pub option: Option<(String, String)>,
    /// The pattern that matches no stack of the app.
    #[ts(optional)]
    pub pattern: Option<String>,
}

pub fn output(message: &str, streams: Streams) -> Output {
    let line = Line::of(Style::Danger, "cfn-evaluate:").with(Style::Plain, format!(" {}", printable(message)));
    Output { stderr: streams.stderr.line(&line), status: 1, ..Output::default() }
}

pub fn message(fault: Fault, cause: Option<&Error>, flags: &Flags) -> String {
    if let Some((option, problem)) = &fault.option {
        if option == "stacks" {
            return format!("What follows --app {problem}");
        }
        if let Some(flag) = FLAGS.iter().find(|flag| flag.row().option == Some(option) && flags.has(**flag)) {
            return format!("{flag} {problem}");
        }
    }
    let message = cause.map_or(fault.message, with_remedy);
    match (cause, fault.pattern, flags.value(Flag::Template)) {
        (Some(Error::StackNotFound { stack, .. }), ..) if !flags.is_app() => with_mode_hint(message, stack),
        (_, Some(pattern), _) => with_mode_hint(message, &pattern),
        (.., Some(STANDARD_INPUT)) if fault.is_invalid_template => format!("standard input: {message}"),
        (.., Some(file)) if fault.is_invalid_template => format!("{file}: {message}"),
        _ => message,
    }
}

fn with_remedy(error: &Error) -> String {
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
        Fix::NameStacks => Some("give a stack's name, --template or --app"),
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
