//! The message and the remedy for something that is taken.

use super::{
    Tool,
    claim::{Held, Kind, Role},
    sites::Call,
    taken::Party,
};
use crate::{
    diff::{Problem, ProblemCode},
    facts::NoAnswer,
    report::Unanswered,
    template::Text,
};

pub(super) struct Clash<'a> {
    pub call: &'a Call<'a>,
    pub taker: &'a Party<'a>,
    pub held: &'a Held,
    pub rival: &'a Party<'a>,
}

impl Clash<'_> {
    pub fn problem(&self) -> Problem {
        let rival = self.rival_name();
        let rest = match self.rival.claim.role {
            _ if self.rival.is(self.taker) => "as it is replaced, while the old resource still exists".to_owned(),
            Role::Takes => format!("which {rival} takes too"),
            Role::Keeps => format!("which {rival} has and keeps"),
            Role::IsRetainedWith => format!("which {rival} keeps, since it is retained"),
            Role::EditsAway | Role::IsDeletedWith => format!("which {rival} still has at that time"),
        };
        problem(self.taker, self.held, &rest, self.remedy())
    }

    /// A clause on two resources that stand for one thing, of which one goes.
    pub fn merging(&self) -> String {
        let rival = if self.rival.is(self.taker) { "its old self".to_owned() } else { self.rival_name() };
        let rest = format!("as {rival} has it, so the deployment fails, or deletes that in its clean-up");
        problem(self.taker, self.held, &rest, self.remedy()).clause()
    }

    fn rival_name(&self) -> String {
        let noun = if matches!(self.rival.claim.kind, Kind::Export) { "the output " } else { "" };
        let name = format!("{noun}'{}'", self.rival.claim.claimant);
        if self.rival.is_in_stack_of(self.taker) {
            name
        } else {
            format!("{name} of {}", self.rival.stack.delta.site.label)
        }
    }

    fn remedy(&self) -> String {
        let Self { call, taker, rival, .. } = self;
        let tool = taker.stack.delta.site.tool;
        let (old, new) = (&rival.claim.claimant, &taker.claim.claimant);
        let other = another(taker);
        let is_export = matches!(taker.claim.kind, Kind::Export);
        let comes_and_goes = taker.is_in_stack_of(rival) && taker.claim.comes_or_goes && rival.claim.comes_or_goes;
        // Under its old logical id, a resource that spells its identity otherwise would be replaced, and clash again.
        let is_written_alike = rival.claim.held.as_ref().is_some_and(|theirs| theirs.written == self.held.written);
        match rival.claim.role {
            Role::Takes | Role::Keeps => other,
            _ if self.held.owner.is_some() => other,
            Role::IsRetainedWith if !taker.is_in_stack_of(rival) => {
                format!("deploy the removal of '{old}' alone, and then {}; or {other}", adopt(tool))
            }
            _ if self.held.range.is_some() && !(comes_and_goes && is_written_alike) => {
                format!("{other}; or remove '{old}' in an earlier deployment")
            }
            _ if rival.is(taker) => format!("remove '{old}' in one deployment, and add it again in the next"),
            _ if taker.tree() != rival.tree() && !call.is_before(taker.tree(), rival.tree()) => {
                let (first, second) = (call.label(rival.tree()), call.label(taker.tree()));
                format!(
                    "deploy {first} first, with `cdk deploy --exclusively {first}`, or make {second} depend on it with `addDependency`"
                )
            }
            _ if taker.tree() != rival.tree() => {
                let first = call.label(rival.tree());
                format!("deploy {first} first, with `cdk deploy --exclusively {first}`; or {other}")
            }
            Role::IsDeletedWith if is_export => {
                let child = rival.stack.address.path.last().map_or("", Text::as_str);
                format!("keep the nested stack's logical id '{child}', or drop its export in an earlier deployment")
            }
            _ if comes_and_goes => {
                let first_choice = if is_written_alike { keep_id(tool, old, new) } else { other };
                format!("{first_choice}; or remove '{old}' in one deployment, and add '{new}' in the next")
            }
            _ => format!("deploy the change to '{old}' first, and that to '{new}' afterwards; or {other}"),
        }
    }
}

/// How the resource `new` can be the deployed resource `old`.
pub(super) fn keep_id(tool: Tool, old: &str, new: &str) -> String {
    tool.choose(
        format!("keep the deployed logical id, with `this.renameLogicalId('{new}', '{old}')` in the stack"),
        format!("keep the deployed logical id, by renaming '{new}' to '{old}'"),
    )
}

fn adopt(tool: Tool) -> &'static str {
    tool.choose(
        "adopt the resource with `cdk deploy --import-existing-resources`",
        "adopt the resource with `aws cloudformation create-change-set --import-existing-resources`",
    )
}

/// How the taker can do without what it takes.
fn another(taker: &Party<'_>) -> String {
    let tool = taker.stack.delta.site.tool;
    match &taker.claim.kind {
        Kind::Name { property, .. } => format!("give '{}' another {property}", taker.claim.claimant),
        Kind::Identity(row) => tool.way_out(row.way_out).to_owned(),
        Kind::Export => tool
            .choose(
                "give the output another `exportName`, such as one that starts with the stack's name",
                "give the export another Name, such as one that starts with `${AWS::StackName}`",
            )
            .to_owned(),
    }
}

pub(super) fn in_account(taker: &Party<'_>, held: &Held, stack: Option<&Text>) -> Problem {
    let other = another(taker);
    match stack {
        Some(stack) => {
            let remedy = format!("{other}; or remove the export from {stack} first");
            problem(taker, held, &format!("which the stack {stack} exports already"), remedy)
        }
        None => {
            let adopt = adopt(taker.stack.delta.site.tool);
            let remedy = format!("{other}; or, if no stack owns what is there, delete that, or {adopt}");
            problem(taker, held, "which exists in the account already", remedy)
        }
    }
}

fn problem(taker: &Party<'_>, held: &Held, rest: &str, remedy: String) -> Problem {
    let claimant = &taker.claim.claimant;
    let is_known = held.range.is_some() || held.parts.last().is_some_and(|part| part.is_known);
    let value = held.written.last().filter(|_| held.is_shown && is_known);
    let quoted = value.map(|value| format!(" '{value:.300}'")).unwrap_or_default();
    let what = match &taker.claim.kind {
        Kind::Export => {
            let clause = format!("Output '{claimant}' takes the export name{quoted}, {rest}");
            return Problem::new(ProblemCode::ExportTaken, clause, remedy);
        }
        Kind::Name { property, .. } => format!("{property}{quoted}"),
        Kind::Identity(row) if held.range.is_some() => format!("{}{quoted}", row.noun),
        Kind::Identity(row) => row.noun.to_owned(),
    };
    Problem::new(ProblemCode::NameTaken, format!("Resource '{claimant}' takes the {what}, {rest}"), remedy)
        .about(claimant)
}

/// Why the account was not asked, and what to do about that.
pub(super) fn why_unread(read: &Unanswered) -> String {
    let reason = read.reason();
    match (&read.why, read.api) {
        (NoAnswer::NotRecorded, _) => "the snapshot lacks that read; record the snapshot again".to_owned(),
        (NoAnswer::Refused(failure), "GetResource") if failure.is_denial() => {
            format!("{reason}; allow cloudformation:GetResource and the type's read permissions")
        }
        (NoAnswer::Refused(failure), api) if failure.is_denial() => format!("{reason}; allow cloudformation:{api}"),
        _ => reason.to_string(),
    }
}
