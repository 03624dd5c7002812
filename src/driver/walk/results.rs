//! The results of a finished walk.

use indexmap::IndexMap;

use super::{
    Summary, Work,
    progress::{Child, Progress},
};
use crate::{
    driver::free_later,
    error::Error,
    facts::{NoAnswer, Part, Query, STACK_NOT_FOUND},
    graph::{SourceId, Trail},
    report::{Reason, Unanswered, Warning},
    stack::{Engine, SsmAssumptions},
};

/// Whether the walk's results stand, and what that was told from.
#[derive(Default)]
pub(super) struct Revision {
    pub(super) assumptions: Option<SsmAssumptions>,
    /// All that the tasks of the whole call were made from. No stack has their warnings.
    pub(super) trail: Trail,
}

pub struct Walked<W> {
    engine: Engine,
    /// The roots come first. Each is taken out when its result is built.
    stacks: Vec<Option<Progress<W>>>,
    root_count: usize,
    revision: Revision,
}

impl<W: Work> Walked<W> {
    pub(super) fn new(engine: Engine, stacks: Vec<Progress<W>>, root_count: usize, revision: Revision) -> Self {
        Self { engine, stacks: stacks.into_iter().map(Some).collect(), root_count, revision }
    }

    /// The assumptions with which the walk must be made again, unless its results stand.
    pub fn revised_assumptions(&self) -> Option<&SsmAssumptions> {
        self.revision.assumptions.as_ref()
    }

    /// Visits each part of a fact that went into the results, with its dotted path.
    pub fn for_each_read(&self, visit: impl FnMut(SourceId, &Query, &str, &Part)) {
        let trails = self.stacks.iter().flatten().map(|progress| &progress.trail);
        self.engine.finished().for_each_read(trails.chain([&self.revision.trail]), visit);
    }

    /// One for each root, in order.
    pub fn into_outputs(mut self) -> Vec<W::Output> {
        let mut roots: Vec<Progress<W>> = (0..self.root_count).filter_map(|index| self.take(index)).collect();
        // These warnings are about the whole call, so one stack has them. A search has work in only one root.
        let first_with_work = roots.iter().position(|root| root.work.piece_count() > 0).unwrap_or_default();
        if let Some(root) = roots.get_mut(first_with_work) {
            root.text_warnings.extend(self.engine.unused_ssm_names().cloned().map(Warning::UnusedSsmValue));
        }
        let outputs = roots.into_iter().map(|progress| self.output(progress, true)).collect();
        free_later(self.engine);
        outputs
    }

    /// The result of a walk with one root.
    pub fn into_only_output(self) -> Result<W::Output, Error> {
        self.into_outputs().pop().ok_or_else(Error::no_result)
    }

    fn take(&mut self, index: usize) -> Option<Progress<W>> {
        self.stacks.get_mut(index)?.take()
    }

    /// Warns that a stack is not deployed, unless its parent already has that warning.
    fn output(&mut self, progress: Progress<W>, is_parent_deployed: bool) -> W::Output {
        let (stack_name, deployed) =
            progress.standing.map(|standing| (standing.real_name, standing.is_deployed)).unwrap_or_default();
        let mut warnings = Vec::new();
        if !deployed && is_parent_deployed && !self.engine.predicts() && self.engine.stack(progress.stack).is_online {
            warnings.push(Warning::NotDeployed);
        }
        warnings.extend(progress.text_warnings);
        warnings.extend(self.engine.finished().warnings_under(&progress.trail));

        let mut nested_stacks = IndexMap::new();
        let mut left_out = Vec::new();
        for (logical_id, child) in progress.children {
            let (why, reason) = match child {
                Child::Dropped => continue,
                Child::Skipped(reason) => (reason.to_string(), reason),
                Child::Walked(index) => {
                    let Some(child) = self.take(index) else { continue };
                    let Some((why, reason)) = self.why_left_out(&child) else {
                        nested_stacks.insert(logical_id, self.output(child, deployed));
                        continue;
                    };
                    (why.to_owned(), reason)
                }
            };
            warnings.push(Warning::NestedStackSkipped { logical_id: logical_id.clone(), why });
            left_out.push((logical_id, reason));
        }

        let unanswered = progress.refusal;
        progress.work.assemble(Summary { stack_name, deployed, warnings, nested_stacks, left_out, unanswered })
    }

    /// Why a nested stack has no result: the clause for a warning, and the call that failed.
    fn why_left_out(&self, child: &Progress<W>) -> Option<(&'static str, Reason)> {
        let has_local_template = self.engine.stack(child.stack).local.is_some();
        let not_described = child.standing.as_ref().and_then(|standing| standing.no_answer.clone());
        let not_described = not_described.map(|why| Unanswered { api: "DescribeStacks", why });
        for call in not_described.iter().chain(&child.refusal) {
            let why = match &call.why {
                NoAnswer::Refused(failure) if failure.is_denial() => "access to it is denied",
                why if why.is_refusal(STACK_NOT_FOUND) && !has_local_template => "it is not deployed",
                _ => continue,
            };
            return Some((why, call.reason()));
        }
        child.refusal.as_ref().map(|call| ("its template is not at hand", call.reason()))
    }
}
