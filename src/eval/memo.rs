//! What outlives an attempt: conditions and attributes are worked out once.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{Context, Evaluator, Marks, Needs, Reason, Resolved, Stop, View};
use crate::{
    facts::Query,
    limits,
    template::{Text, Value},
};

/// The state of one stack's evaluation.
#[derive(Debug, Default)]
pub struct Memory {
    finished: HashMap<(View, Subject), (Result<Value, Reason>, Marks)>,
    /// Kept until an answer arrives, so that a diamond of dependencies is not walked once for each route.
    blocked: HashMap<(View, Subject), Needs>,
    /// What is being worked out, outermost first, and whether each has turned out to depend on itself.
    chain: Vec<((View, Subject), bool)>,
    /// Why each loop that is still in the template was not expanded.
    pub(super) failed_loops: HashMap<Text, Reason>,
    pub(super) spent: usize,
    /// Sorted, so that the order of answers does not show.
    pub warnings: BTreeSet<String>,
    /// The queries that were asked in order to build a Cloud Control identifier.
    pub identifier_queries: HashSet<Query>,
}

impl Memory {
    /// Call it whenever the facts have grown.
    pub fn forget_blocked(&mut self) {
        self.blocked.clear();
    }

    /// Call it before another expression, which has a budget of its own.
    pub fn start_afresh(&mut self) {
        self.blocked.clear();
        self.spent = 0;
    }

    /// Call it when the template has changed.
    pub fn forget_definitions(&mut self) {
        self.finished.clear();
        self.blocked.clear();
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Condition(Text),
    Ref(Text),
    Attribute(Text, Text),
    IsSecret(Text, Text),
}

impl Subject {
    fn name(&self) -> &Text {
        let (Self::Condition(name) | Self::Ref(name) | Self::Attribute(name, _) | Self::IsSecret(name, _)) = self;
        name
    }
}

impl Evaluator<'_> {
    /// The result of `work`, which runs once for each subject and view.
    pub(super) fn once(
        &mut self,
        subject: Subject,
        work: impl FnOnce(&mut Self) -> Resolved<Value>,
    ) -> Resolved<Value> {
        let key = (self.context.view, subject);
        if let Some((result, marks)) = self.memory.finished.get(&key) {
            self.marks |= *marks;
            return Ok(result.clone()?);
        }
        if let Some(needs) = self.memory.blocked.get(&key) {
            self.needs.extend(needs.iter().cloned());
            return Err(Stop::Blocked);
        }
        if let Some(start) = self.memory.chain.iter().position(|(link, _)| *link == key) {
            self.memory.chain.iter_mut().skip(start).for_each(|(_, is_circular)| *is_circular = true);
            return Err(Reason::Circular(key.1.name().clone()).into());
        }
        if self.memory.chain.len() >= limits::CHAIN_LENGTH {
            return Err(Reason::Limit("The chain of conditions or attributes").into());
        }

        self.memory.chain.push((key.clone(), false));
        let outer_needs = std::mem::take(&mut self.needs);
        let context = Context { in_arguments: false, ..self.context };
        let (result, marks) = self.watching(|it| it.within(context, |it| it.deeper(work)));
        let needs = std::mem::replace(&mut self.needs, outer_needs);
        let result = match (self.memory.chain.pop(), result) {
            (Some((_, true)), _) => Err(Reason::Circular(key.1.name().clone())),
            (_, None) => Err(Reason::Limit("The depth of functions")),
            (_, Some(Ok(value))) => Ok(value),
            (_, Some(Err(Stop::Failed(reason)))) => Err(reason),
            (_, Some(Err(Stop::Blocked))) => {
                self.needs.extend(needs.iter().cloned());
                self.memory.blocked.insert(key, needs);
                return Err(Stop::Blocked);
            }
        };
        // What an exhausted budget cut short says nothing of the subject.
        if !self.is_exhausted() {
            self.memory.finished.insert(key, (result.clone(), marks));
        }
        Ok(result?)
    }
}
