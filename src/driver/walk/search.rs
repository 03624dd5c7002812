//! A walk that looks for one resource, and works only on the stacks that lead to it. Any other stack is just opened,
//! which costs no call if its template is at hand.

use indexmap::IndexMap;

use super::{Child, Progress, Task, Walk, Walked, Work};
use crate::{
    driver::session::stack_error,
    error::Error,
    facts::NoAnswer,
    stack,
    target::{self, Candidate, Miss},
    template::Text,
};

/// Work on one resource. It has no pieces until it is aimed.
pub trait Search: Work {
    /// What the caller asks for.
    type Goal;

    fn target_of(goal: &Self::Goal) -> &str;

    /// All the resources of its stack, which has these ids.
    fn candidates(&self, stack_ids: &[Text]) -> Vec<Candidate>;

    /// Whether the work can be done on this resource. A target is looked for among these first.
    fn is_eligible(&self, logical_id: &str) -> bool;

    /// `logical_id` is that of `found` if this stack has the target, and otherwise that of the next nested stack.
    fn aim(&mut self, logical_id: &Text, found: &Candidate, goal: &Self::Goal, has_target: bool);
}

/// Which nested stacks are opened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    LocalTemplates,
    DeployedTemplatesToo,
}

impl<W: Search> Walk<W> {
    pub async fn run_on(mut self, goal: &W::Goal) -> Result<Walked<W>, Error> {
        let found = self.find(W::target_of(goal)).await?;
        let way = self.way_to(&found);
        let next_ids = found.stack_ids.iter().skip(1).chain([&found.logical_id]);
        for (&index, logical_id) in way.iter().zip(next_ids) {
            let Some(progress) = self.stacks.get_mut(index) else { continue };
            progress.work.aim(logical_id, &found, goal, way.last() == Some(&index));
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

    async fn find(&mut self, target: &str) -> Result<Candidate, Error> {
        self.open_stacks(Reach::LocalTemplates).await?;
        // A nested stack whose template an app lacks is not built from its constructs.
        let is_app = self.session.engine.is_app();
        if let Ok(found) = self.match_target(target)
            && (is_app || found.has_whole_name(target))
        {
            return Ok(found);
        }
        self.open_stacks(Reach::DeployedTemplatesToo).await?;
        self.match_target(target).map_err(|miss| {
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

    /// A resource that is not eligible is found only if no other fits, so that the work can say what it is.
    fn match_target(&self, target: &str) -> Result<Candidate, Miss> {
        let mut eligible = Vec::new();
        let mut others = Vec::new();
        for (ids, index) in self.indices_by_ids() {
            let Some(Progress { work, .. }) = self.stacks.get(index) else { continue };
            for candidate in work.candidates(&ids) {
                if work.is_eligible(&candidate.logical_id) { eligible.push(candidate) } else { others.push(candidate) }
            }
        }
        match target::find(target, &eligible) {
            Err(miss @ Miss::NoFit { .. }) => target::find(target, &others).map_err(|_| miss).cloned(),
            found => found.cloned(),
        }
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

    /// A walk of whole stacks leaves out a nested one that it may not describe. Here, that would leave no result.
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
