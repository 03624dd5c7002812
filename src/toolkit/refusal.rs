//! Why the class gives no value, in the words that the toolkit and a hotswap's user need.

use crate::{
    error::Error,
    facts::NoAnswer,
    report::{Audience, ParameterProblem, Reason, Remedy},
};

/// What a hotswap's user can do about any value that is not known. It names `cdk deploy`, because
/// `cdk watch --hotswap-fallback` resets every parameter to its `Default`.
const FULL_DEPLOYMENT: &str = "deploy this change in full, with `cdk deploy` or `cdk deploy --hotswap-fallback`";

/// What that user can also do about a parameter that was given its `Default` unasked.
const KEEP_PARAMETERS: &str = "keep the deployed values with `cdk deploy --watch --hotswap` in place of `cdk watch`";

/// How that user, or a program, has dynamic references resolved.
const RESOLVE_REFERENCES: &str = "set CFN_EVALUATE_RESOLVE_REFERENCES=1 or the prop `resolveDynamicReferences`";

#[derive(Debug)]
pub enum Refusal {
    /// The value is not known. Hotswap falls back to a full deployment on this one.
    Unresolved(Reason, Box<Circumstances>),
    Error(Error),
}

/// What a message says besides the cause.
#[derive(Debug, Default)]
pub struct Circumstances {
    /// The property and its resource.
    pub(super) place: Option<String>,
    /// What the template has there.
    pub(super) reference: Option<String>,
    /// Whether hotswap may apply the stack's other changes all the same.
    pub(super) spares_other_changes: bool,
    /// Whether the parameter at fault is one of the top-level stack's, which `--parameters` can give.
    pub(super) is_top_level_parameter: bool,
    /// Whether that parameter was given its `Default`, and is not known to have been chosen.
    pub(super) is_default_filled_in: bool,
}

/// A reason, and the dotted path of the part of the expression that it is about.
pub(super) struct Fault {
    pub reason: Reason,
    pub path: String,
}

impl From<Reason> for Fault {
    fn from(reason: Reason) -> Self {
        Self { reason, path: String::new() }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self::Unresolved(reason, Box::default())
    }
}

impl Refusal {
    /// Hotswap also falls back if a Cloud Control read fails, or a call on the way to one.
    pub(super) fn falling_back(self) -> Self {
        match self {
            Self::Error(Error::Aws { api, failure }) => Reason::Lookup { api, why: NoAnswer::Refused(failure) }.into(),
            other => other,
        }
    }

    /// Makes hotswap fall back on a denied call. It calls with the user's own credentials, where a full deployment has
    /// the CDK's role.
    pub(super) fn falling_back_if_denied(self) -> Self {
        let is_denied = matches!(&self, Self::Error(Error::Aws { failure, .. }) if failure.is_denial());
        if is_denied { self.falling_back() } else { self }
    }
}

/// The message of the toolkit's exception. Its callers match on the start, and on the words about a parameter that
/// is not available.
pub fn exception_message(reason: &Reason, circumstances: &Circumstances) -> String {
    let whereabouts = match (&circumstances.reference, &circumstances.place) {
        (Some(reference), Some(place)) => format!(" See {reference} in {place}."),
        (Some(only), None) | (None, Some(only)) => format!(" See {only}."),
        (None, None) => String::new(),
    };
    // The CLI goes on to print "no changes", which reads as if the stack were up to date.
    let outcome = if circumstances.spares_other_changes {
        "This change was not applied, though others in the stack may be"
    } else {
        "Nothing in the stack was applied"
    };
    let remedies = remedies(reason.root(), circumstances);
    let alternatives = if remedies.is_empty() { String::new() } else { format!("{}, or ", remedies.join(", ")) };
    format!("{}.{whereabouts} {outcome}; {alternatives}{FULL_DEPLOYMENT}.", cause(reason))
}

fn cause(reason: &Reason) -> String {
    let mut cause = reason.to_string();
    for part in [reason, reason.root()] {
        if let Some(toolkits_words) = as_not_found(part) {
            cause = cause.replacen(&part.to_string(), &toolkits_words, 1);
        }
    }
    match reason.root() {
        Reason::Parameter { name, problem: ParameterProblem::Unavailable(_) } => {
            format!("{cause}. Parameter '{name}' can't be used: its deployed value is not available")
        }
        _ => cause,
    }
}

/// The ways out besides a full deployment.
fn remedies(root: &Reason, circumstances: &Circumstances) -> Vec<String> {
    use ParameterProblem::{DisplacedByDefault, LostCharacters, NoEcho, NoValue, OtherSsmName, Withheld};

    let give = |name| format!("give its value with `cdk deploy --hotswap --parameters {name}=...`");
    match root {
        Reason::Parameter { name, problem: DisplacedByDefault } => vec![KEEP_PARAMETERS.to_owned(), give(name)],
        Reason::Parameter { problem: OtherSsmName, .. } if circumstances.is_default_filled_in => {
            vec![KEEP_PARAMETERS.to_owned()]
        }
        Reason::Parameter { name, problem: NoValue | NoEcho | LostCharacters }
            if circumstances.is_top_level_parameter =>
        {
            vec![give(name)]
        }
        Reason::Parameter { problem: Withheld, .. } => vec![
            "for a NoEcho parameter give its value with `cdk deploy --hotswap --parameters`".to_owned(),
            format!("for a dynamic reference {RESOLVE_REFERENCES}"),
        ],
        Reason::ReferencesNotResolved => vec![RESOLVE_REFERENCES.to_owned()],
        // The remedy for a Cloud Control read names an option that the class does not have.
        Reason::Lookup { api: "GetResource" | "ListResources" | "DescribeType", .. } => Vec::new(),
        _ => match root.remedy() {
            Some(allow @ Remedy::Allow(_)) => vec![allow.clause(Audience::Library)],
            _ => Vec::new(),
        },
    }
}

/// The toolkit's own evaluator says this of any name that has no value.
fn as_not_found(reason: &Reason) -> Option<String> {
    let (name, problem) = match reason {
        Reason::Undeclared(name) => (name, "the template does not declare it".to_owned()),
        Reason::Parameter { name, problem } => (name, problem.to_string()),
        Reason::Resource { name, problem } => (name, problem.to_string()),
        _ => return None,
    };
    Some(format!("Parameter or resource '{name}' could not be found for evaluation: {problem}"))
}
