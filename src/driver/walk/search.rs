//! A walk that looks for one resource, and works only on the stacks that lead to it. Any other stack is just opened,
//! which costs no call if its template is at hand.

use indexmap::IndexMap;

use super::{Child, Progress, Task, Walk, Walked, Work};
use crate::{
    driver::{
        asking::{Asking, Question},
        session::stack_error,
    },
    error::Error,
    facts::NoAnswer,
    stack,
    target::{self, Candidate, Miss},
    template::Text,
};

/// Whether the work can be done on a resource. A target is looked for in each of these classes in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Eligibility {
    Itself,
    /// The work is done on a resource that this one names.
    ThroughAnother,
    /// It is found only so that the work can say what it is.
    Not,
}

/// The resource that a question names.
pub struct Located<'a> {
    pub resource: Candidate,
    /// The part of the question that names the resource.
    pub target: &'a str,
    /// What follows the target and a dot.
    pub member: Option<&'a str>,
}

/// Which nested stacks are opened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    LocalTemplates,
    DeployedTemplatesToo,
}

impl<Q: Question> Walk<Asking<Q>> {
    pub(in crate::driver) async fn run_on(mut self, question: &Q) -> Result<Walked<Asking<Q>>, Error> {
        let found = self.find(question).await?;
        let way = self.way_to(&found.resource);
        let next_ids = found.resource.stack_ids.iter().skip(1).chain([&found.resource.logical_id]);
        for (&index, logical_id) in way.iter().zip(next_ids) {
            let Some(progress) = self.stacks.get_mut(index) else { continue };
            progress.work.aim(logical_id, &found, question, way.last() == Some(&index));
            self.session.add_task((index, Task::Describe));
            if index < self.root_count {
                self.session.add_task((index, Task::CheckConstraints));
            }
            for piece in 0..progress.work.piece_count() {
                self.session.add_task((index, Task::Piece(piece)));
            }
        }
        self.run_tasks().await?;
        self.check_access(&way)?;
        self.end().await
    }

    async fn find<'a>(&mut self, question: &'a Q) -> Result<Located<'a>, Error> {
        self.open_stacks(Reach::LocalTemplates).await?;
        // A nested stack whose template an app lacks is not built from its constructs.
        let is_app = self.session.engine.is_app();
        if let Ok(found) = question.locate(|target| self.match_target(target))
            && (is_app || found.resource.has_whole_name(found.target))
        {
            return Ok(found);
        }
        self.open_stacks(Reach::DeployedTemplatesToo).await?;
        question.locate(|target| self.match_target(target)).map_err(|miss| {
            let unsearched = self.unsearched_stacks();
            Error::InvalidOptions(match miss {
                Miss::NoFit { .. } if !unsearched.is_empty() => {
                    format!("{miss}; no template is at hand for the nested stack {}", unsearched.join(", "))
                }
                _ => miss.to_string(),
            })
        })
    }

    async fn open_stacks(&mut self, reach: Reach) -> Result<(), Error> {
        self.run_tasks().await?;
        let mut searched = 0;
        while searched < self.stacks.len() {
            let opened = self.stacks.len();
            for index in searched..opened {
                self.open_children(index, reach)?;
            }
            searched = opened;
            self.run_tasks().await?;
        }
        Ok(())
    }

    fn open_children(&mut self, index: usize, reach: Reach) -> Result<(), Error> {
        let Some(progress) = self.stacks.get(index) else { return Ok(()) };
        let parent = progress.stack;
        let children = progress.children.iter().enumerate();
        let unopened: Vec<(usize, Text)> = children
            .filter(|(_, (_, child))| matches!(child, Child::Dropped))
            .map(|(position, (logical_id, _))| (position, logical_id.clone()))
            .collect();
        for (position, logical_id) in unopened {
            let view = &mut self.session.engine.view(parent);
            if view.stack().local.as_ref().is_some_and(|local| local.nested(&logical_id).is_some()) {
                let child = stack::child(view, &logical_id).map_err(|limit| Error::LimitExceeded(limit.to_string()))?;
                let child = Child::Walked(self.start(Progress::new(child)));
                self.set_child(index, position, child);
            } else if reach == Reach::DeployedTemplatesToo {
                self.session.add_task((index, Task::Nest(position)));
            }
        }
        Ok(())
    }

    /// The index of each stack that has been started, by the ids that lead to it.
    fn indices_by_ids(&self) -> IndexMap<Vec<Text>, usize> {
        let engine = &self.session.engine;
        let mut indices = IndexMap::new();
        for (index, root) in self.stacks.iter().take(self.root_count).enumerate() {
            let id = if engine.is_app() { engine.stack(root.stack).label.clone() } else { Text::default() };
            self.add_with_children(&mut indices, vec![id], index);
        }
        indices
    }

    fn add_with_children(&self, indices: &mut IndexMap<Vec<Text>, usize>, ids: Vec<Text>, index: usize) {
        indices.insert(ids.clone(), index);
        for (logical_id, child) in self.stacks.get(index).into_iter().flat_map(|progress| &progress.children) {
            if let Child::Walked(child) = child {
                self.add_with_children(indices, ids.iter().chain([logical_id]).cloned().collect(), *child);
            }
        }
    }

    /// If nothing fits, the miss lists the nearest of the resources that are eligible themselves.
    fn match_target(&self, target: &str) -> Result<Candidate, Miss> {
        let find_among = |eligibility| target::find(target, &self.candidates(eligibility)).cloned();
        let miss = match find_among(Eligibility::Itself) {
            Err(miss @ Miss::NoFit { .. }) => miss,
            found => return found,
        };
        match find_among(Eligibility::ThroughAnother) {
            Err(Miss::NoFit { .. }) => find_among(Eligibility::Not).map_err(|_| miss),
            found => found,
        }
    }

    fn candidates(&self, eligibility: Eligibility) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (ids, index) in self.indices_by_ids() {
            let Some(Progress { work, .. }) = self.stacks.get(index) else { continue };
            let all = work.candidates(&ids).into_iter();
            candidates.extend(all.filter(|candidate| work.eligibility(&candidate.logical_id) == eligibility));
        }
        candidates
    }

    /// The indices of the stacks from the top-level one down to that of `found`.
    fn way_to(&self, found: &Candidate) -> Vec<usize> {
        let indices = self.indices_by_ids().into_iter();
        indices.filter(|(ids, _)| found.stack_ids.starts_with(ids)).map(|(_, index)| index).collect()
    }

    /// The logical ids of the nested stacks whose template could not be had.
    fn unsearched_stacks(&self) -> Vec<&str> {
        let is_unsearched = |child: &Child| match child {
            Child::Skipped(_) => true,
            Child::Walked(index) => self.stacks.get(*index).is_some_and(|child| child.refusal.is_some()),
            Child::Dropped => false,
        };
        let children = self.stacks.iter().flat_map(|progress| &progress.children);
        children.filter(|(_, child)| is_unsearched(child)).map(|(logical_id, _)| logical_id.as_str()).collect()
    }

    /// A walk of whole stacks skips a nested stack that cannot be described. A search would then have no result.
    fn check_access(&self, way: &[usize]) -> Result<(), Error> {
        for progress in way.iter().filter_map(|&index| self.stacks.get(index)) {
            let stack = self.session.engine.stack(progress.stack);
            if let Some(why @ NoAnswer::Refused(failure)) =
                progress.standing.as_ref().and_then(|standing| standing.no_answer.as_ref())
                && failure.is_denial()
            {
                return Err(stack_error(&stack.label, "DescribeStacks", why));
            }
        }
        Ok(())
    }
}
