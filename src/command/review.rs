//! All that the command says about a result, besides the result itself.

use indexmap::IndexMap;
use serde::Serialize;

use super::{
    Flags,
    causes::{Cause, all_reported},
    origins::{self, Listing},
    selection::{Selected, dotted, is_beyond_sam, select},
    selector::Selector,
    targets::{all_stacks, locate, locate_with_path, only_stack},
};
use crate::{
    driver::Evaluation,
    report::{Audience, Code, Reason, Warning},
    target::Miss,
    template::{Text, Value},
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// Why the selection cannot be made. The evaluation is still good, so its snapshot can be saved.
    refusal: Option<String>,
    selection: Option<Selection>,
    /// What `--explain` or `--uses` prints.
    listing: Option<Listing>,
    /// Whether any stack has a report that fails `--strict`.
    has_failing_report: bool,
    /// Whether any stack has a warning that fails `--strict`.
    has_failing_warning: bool,
    /// Each stack, followed by those that are nested in it.
    stacks: Vec<StackReview>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Selection {
    /// It is left out if there is nothing to print.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    is_resolved: bool,
}

#[derive(Serialize)]
struct StackReview {
    /// The id of the top-level stack, and then the logical id of each nested stack on the way.
    ids: Vec<Text>,
    warnings: Vec<String>,
    /// With `--select` and no `--strict`, those of the selection alone.
    causes: Vec<WordedCause>,
}

#[derive(Serialize)]
struct WordedCause {
    code: Code,
    reason: String,
    path: String,
    /// Its index in the stack's `unresolved`, if it is there.
    report: Option<usize>,
}

/// Reviews the top-level stacks of one call, which are given by their ids.
pub fn review(stacks: &IndexMap<Text, Evaluation>, flags: &Flags) -> Review {
    let audience = flags.audience();
    let mut reviewer =
        Reviewer { flags, audience, selected_causes: IndexMap::new(), is_beyond_sam: false, review: Review::default() };
    if let Err(refusal) = reviewer.pick_output(stacks) {
        return Review { refusal: Some(refusal), ..Review::default() };
    }
    for (id, stack) in stacks {
        reviewer.visit(stack, vec![id.clone()], false);
    }
    reviewer.review
}

/// The top-level stack that `--select` and `--resource` lead into, with its id, and the way on from there.
fn aim<'a>(
    stacks: &'a IndexMap<Text, Evaluation>,
    flags: &Flags,
) -> Result<(&'a Text, &'a Evaluation, Selector), String> {
    let all = all_stacks(stacks);
    let (resource, path) = match (&flags.resource, flags.select.as_deref()) {
        (Some(target), path) => (locate(stacks, target)?, path),
        (None, text) => {
            let text = text.unwrap_or_default();
            let selector = Selector::parse(text);
            let from_top = |selector| only_stack(stacks, "--select").map(|(id, root)| (id, root, selector));
            let is_top_level_key = |key: &Text| stacks.values().any(|stack| stack.template.get(key).is_some());
            if selector.starts_at_section() || selector.keys.first().is_some_and(is_top_level_key) {
                return from_top(selector);
            }
            match locate_with_path(&all, text) {
                Ok(located) => located,
                // Either a section or a target may be misspelt, so the error lists both.
                Err(miss @ Miss::NoFit { .. }) if stacks.len() == 1 => {
                    let (id, root, selector) = from_top(selector)?;
                    select(root, &selector, false).map_err(|problem| format!("{problem}. {miss}"))?;
                    return Ok((id, root, selector));
                }
                Err(miss) => return Err(miss.to_string()),
            }
        }
    };
    let no_result = "The target's stack has no result";
    let (id, nested_ids) = resource.stack_ids.split_first().ok_or(no_result)?;
    let (id, root) = stacks.get_key_value(id).ok_or(no_result)?;
    let template = &all.get(&resource.stack_ids).ok_or(no_result)?.template;
    Ok((id, root, Selector::in_resource(nested_ids, template, &resource.logical_id, path)))
}

struct Reviewer<'a> {
    flags: &'a Flags,
    audience: Audience,
    /// By the ids of their stack.
    selected_causes: IndexMap<Vec<Text>, Vec<Cause>>,
    /// Whether SAM's transform, which is not run, would leave all that is printed as it is.
    is_beyond_sam: bool,
    review: Review,
}

impl Reviewer<'_> {
    fn pick_output(&mut self, stacks: &IndexMap<Text, Evaluation>) -> Result<(), String> {
        if let Some(wanted) = &self.flags.explain {
            self.review.listing = Some(origins::explain(stacks, wanted, self.flags)?);
            self.is_beyond_sam = true;
        } else if let Some(target) = &self.flags.uses {
            self.review.listing = Some(origins::uses(stacks, target)?);
        } else if self.flags.has_selection() {
            self.make_selection(stacks)?;
        }
        Ok(())
    }

    fn make_selection(&mut self, stacks: &IndexMap<Text, Evaluation>) -> Result<(), String> {
        let (id, root, selector) = aim(stacks, self.flags)?;
        let Selected { value, causes } = select(root, &selector, self.flags.as_variables)?;
        self.is_beyond_sam = is_beyond_sam(&selector.keys, value.as_ref());
        self.review.selection = Some(Selection { value, is_resolved: causes.iter().all(Vec::is_empty) });
        let mut ids = Vec::new();
        for (id, causes) in std::iter::once(id).chain(&selector.nested_ids).zip(causes) {
            ids.push(id.clone());
            self.selected_causes.insert(ids.clone(), causes);
        }
        Ok(())
    }

    /// `parent_is_missing` says that a warning has told of an outer stack that is not deployed.
    fn visit(&mut self, stack: &Evaluation, ids: Vec<Text>, parent_is_missing: bool) {
        self.review.has_failing_report |= stack.unresolved.iter().any(|report| !self.flags.allows(report.code()));
        self.review.has_failing_warning |= stack.warnings.iter().any(Warning::fails_strict);
        let is_missing = parent_is_missing || stack.warnings.contains(&Warning::NotDeployed);
        let causes = self.causes_to_show(stack, &ids);
        self.review.stacks.push(StackReview {
            ids: ids.clone(),
            warnings: stack
                .warnings
                .iter()
                .filter(|warning| self.is_relevant(warning))
                .map(|warning| warning.sentence(self.audience))
                .collect(),
            causes: causes.iter().filter_map(|cause| self.word(stack, cause, is_missing)).collect(),
        });
        for (logical_id, nested) in &stack.nested_stacks {
            let nested_ids = ids.iter().chain([logical_id]).cloned().collect();
            self.visit(nested, nested_ids, is_missing);
        }
    }

    fn is_relevant(&self, warning: &Warning) -> bool {
        !(self.is_beyond_sam && matches!(warning, Warning::SamSource(_)))
    }

    /// Each report comes once, in template order. The command's own findings follow.
    fn causes_to_show(&mut self, stack: &Evaluation, ids: &[Text]) -> Vec<Cause> {
        let mut causes = self.selected_causes.swap_remove(ids).unwrap_or_default();
        if !self.flags.has_selection() || self.flags.strict {
            causes.extend(all_reported(stack));
        }
        causes.sort_by_key(|cause| if let Cause::Reported(index) = cause { *index } else { usize::MAX });
        causes.dedup_by(
            |one, other| matches!((one, other), (Cause::Reported(one), Cause::Reported(other)) if one == other),
        );
        causes
    }

    fn word(&self, stack: &Evaluation, cause: &Cause, is_missing: bool) -> Option<WordedCause> {
        let worded = match cause {
            Cause::Reported(index) => {
                let report = stack.unresolved.get(*index)?;
                let is_told = is_missing && matches!(report.reason.root(), Reason::StackNotDeployed);
                let reason = if is_told { "See the warning above.".to_owned() } else { report.reason(self.audience) };
                WordedCause { code: report.code(), reason, path: report.path(), report: Some(*index) }
            }
            Cause::Found { keys, reason } => WordedCause {
                code: reason.code(),
                reason: reason.sentence(self.audience),
                path: dotted(keys),
                report: None,
            },
            Cause::NotEvaluated { keys } => WordedCause {
                code: Code::UnsupportedFunction,
                reason: "A function is evaluated only where it is written under Resources or Outputs.".to_owned(),
                path: dotted(keys),
                report: None,
            },
        };
        Some(worded)
    }
}
