//! What a diff could not compare, and what to do about it.

use serde::{Deserialize, Serialize};

use crate::{
    error::Failure,
    facts::{NoAnswer, UNREACHABLE},
    report::{Audience, Reason, Remedy, Unanswered},
    template::Text,
};

/// Why something was not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum IncompleteCode {
    /// A call that the comparison needs is denied, or fails.
    NotReadable,
    /// A nested stack changes, and its new template is not at hand, or nested stacks are left out.
    TemplateMissing,
    /// A macro that is not known may rewrite a template that has changed.
    Macro,
    /// The stack is being updated, or an update has failed.
    NotSettled,
    /// The snapshot lacks what this template needs.
    NotInSnapshot,
    /// The assembly holds the CDK's dummy values.
    MissingContext,
}

/// What a gap is in.
#[derive(Clone, Debug)]
pub enum Subject {
    Stack,
    Settings,
    Resource(Text),
    NestedStack(Text),
    Output(Text),
    /// The stacks that import the output with this name.
    Importers(Text),
}

#[derive(Clone, Debug)]
pub enum Cause {
    Unanswered(Unanswered),
    /// AWS has answered, with something that cannot be compared.
    Unusable(Reason),
    TemplateMissing,
    NestedStacksLeftOut,
    /// The name of a macro, or the type of a module.
    Macro(Text),
    LoopNotExpanded(Reason),
    /// The status of the stack or the resource.
    NotSettled(Text),
    MissingContext(Vec<Text>),
    /// The nested stack's own diff has a gap with this code.
    Within(IncompleteCode),
}

impl Cause {
    pub fn of_failure(reason: Reason) -> Self {
        Unanswered::behind(&reason).map_or(Self::Unusable(reason), Self::Unanswered)
    }
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub subject: Subject,
    pub cause: Cause,
}

impl Gap {
    pub fn new(subject: Subject, cause: Cause) -> Self {
        Self { subject, cause }
    }

    pub fn code(&self) -> IncompleteCode {
        match &self.cause {
            Cause::Unanswered(Unanswered { why: NoAnswer::NotRecorded, .. }) => IncompleteCode::NotInSnapshot,
            Cause::Unanswered(_) | Cause::Unusable(_) => IncompleteCode::NotReadable,
            Cause::TemplateMissing | Cause::NestedStacksLeftOut => IncompleteCode::TemplateMissing,
            Cause::Macro(_) | Cause::LoopNotExpanded(_) => IncompleteCode::Macro,
            Cause::NotSettled(_) => IncompleteCode::NotSettled,
            Cause::MissingContext(_) => IncompleteCode::MissingContext,
            Cause::Within(code) => *code,
        }
    }

    pub fn resource(&self) -> Option<&Text> {
        match &self.subject {
            Subject::Resource(logical_id) | Subject::NestedStack(logical_id) => Some(logical_id),
            _ => None,
        }
    }

    /// What was not compared, why, and the remedy, as one sentence.
    pub fn sentence(&self, audience: Audience) -> String {
        let subject = match &self.subject {
            Subject::Stack if matches!(self.cause, Cause::MissingContext(_)) => "The assembly".to_owned(),
            Subject::Stack => "The stack".to_owned(),
            Subject::Settings => "What is set on the stack".to_owned(),
            Subject::Resource(logical_id) => format!("Resource '{logical_id}'"),
            Subject::NestedStack(logical_id) => format!("Nested stack '{logical_id}'"),
            Subject::Output(name) => format!("Output '{name}'"),
            Subject::Importers(output) => format!("Who imports the output '{output}'"),
        };
        format!("{subject} {}; {}.", self.predicate(), self.remedy(audience))
    }

    fn predicate(&self) -> String {
        match &self.cause {
            Cause::Unanswered(Unanswered { why: NoAnswer::NotRecorded, .. }) => {
                "cannot be checked, since the snapshot lacks what that needs".to_owned()
            }
            Cause::Unanswered(call) => format!("cannot be checked ({})", call.reason()),
            Cause::Unusable(reason) => format!("cannot be checked ({reason})"),
            Cause::TemplateMissing => "changes, and its new template is not at hand".to_owned(),
            Cause::NestedStacksLeftOut => "changes, and nested stacks are left out".to_owned(),
            Cause::Macro(name) => format!("changes, and {name:.200} is not run, which may rewrite it"),
            Cause::LoopNotExpanded(reason) => format!("is a loop that cannot be expanded ({reason})"),
            Cause::NotSettled(status) => format!("is {status}, so the deployed template need not describe it"),
            Cause::MissingContext(keys) => {
                format!("may hold dummy values, since the app lacks the context '{}'", keys.join("', '"))
            }
            Cause::Within(_) => "is not wholly compared".to_owned(),
        }
    }

    fn remedy(&self, audience: Audience) -> String {
        let clause = match &self.cause {
            Cause::Unanswered(Unanswered { why: NoAnswer::NotRecorded, .. }) => {
                audience.choose("record the snapshot again, with this diff", "record the snapshot again with --diff")
            }
            Cause::Unanswered(Unanswered { api, why: NoAnswer::Refused(failure) }) => match failure.code.as_str() {
                _ if failure.is_denial() => return Remedy::Allow(api).clause(audience),
                Failure::WRONG_ACCOUNT => "use credentials for its account, or select other stacks",
                UNREACHABLE => "leave out `sdk`, or give one that has that call",
                _ => "try again",
            },
            Cause::Unanswered(_) | Cause::Unusable(_) => "review a change set for it",
            Cause::TemplateMissing => audience.choose(
                "name that template by a local path and pass `templatePath`, or compare an app's assembly",
                "name that template by a local path in the file of --template, or use --app",
            ),
            Cause::NestedStacksLeftOut => "set `nested` to compare it",
            Cause::Macro(_) => "compare the expanded template, or review a change set",
            Cause::LoopNotExpanded(reason) => {
                return reason
                    .remedy()
                    .map_or("compare the expanded template".to_owned(), |remedy| remedy.clause(audience));
            }
            Cause::NotSettled(status) if status.ends_with("_IN_PROGRESS") => "compare again when that has ended",
            Cause::NotSettled(_) => "finish or roll back the operation that failed, and compare again",
            Cause::MissingContext(_) => "run `cdk synth` with credentials to look it up",
            Cause::Within(_) => SEE_NESTED_STACK,
        };
        clause.to_owned()
    }
}

/// The remedy of an entry that only points to the entries of a nested stack.
pub(super) const SEE_NESTED_STACK: &str = "see its own `incomplete`";
