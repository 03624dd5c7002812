//! Builds the tree of origins under one expression.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::{
    behind::{Behind, behind, behind_output},
    describe::{Described, describe, describe_output},
};
use crate::{
    lang::{Asked, Input, Marks},
    limits,
    report::{Origin, Resolved, Warning, catch_failure},
    stack::{
        StackId, View,
        predicted::{self, Steady},
    },
    step::{Blocked, Step, with_room_to_recurse},
    template::Text,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    All,
    /// Those that a deployment changes, or may.
    Changed,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Input(Input),
    Output(Text),
}

pub(super) struct Search {
    /// The stack of the value that is explained.
    home: StackId,
    wanted: Wanted,
    /// The origins whose own origins have been given.
    seen: HashSet<(StackId, Subject)>,
    depth: usize,
    /// How many top-level stacks the present chain of origins has entered, besides that of `home`.
    crossings: usize,
}

impl Search {
    pub(super) fn new(view: &View<'_>, wanted: Wanted) -> Self {
        Self { home: view.id, wanted, seen: HashSet::default(), depth: 0, crossings: 0 }
    }

    /// One origin for each distinct name.
    pub(super) fn among(&mut self, view: &mut View<'_>, asked: &[Asked]) -> Step<Vec<Origin>> {
        let mut origins = Vec::new();
        let mut listed = HashSet::default();
        let mut is_blocked = false;
        let mut queue: VecDeque<&Asked> = asked.iter().collect();
        while let Some(asked) = queue.pop_front() {
            if listed.insert(&asked.input) {
                match with_room_to_recurse(|| self.origin(view, asked)) {
                    Ok(origin) => origins.extend(origin),
                    Err(Blocked) => is_blocked = true,
                }
            }
            // What built a name that is repeated, or is no origin, has still gone into the value.
            let is_new = |builder: &&Asked| !self.seen.contains(&(view.id, Subject::Input(builder.input.clone())));
            queue.extend(asked.named_by.iter().filter(is_new));
        }
        if is_blocked { Err(Blocked) } else { Ok(origins) }
    }

    fn origin(&mut self, view: &mut View<'_>, Asked { input, named_by }: &Asked) -> Step<Option<Origin>> {
        if self.wanted == Wanted::Changed && predicted::is_steady(view, Steady::Input(input.clone()))? {
            return Ok(None);
        }
        let Ok(Some(described)) = catch_failure(describe(view, input))? else { return Ok(None) };
        let origin = self.build(view, Subject::Input(input.clone()), described, |search, view| {
            let builders = search.among(view, named_by);
            let sources = search.follow(view, |view| behind(view, input))?;
            Ok([builders?, sources].concat())
        })?;
        Ok(Some(origin))
    }

    fn output(&mut self, view: &mut View<'_>, name: &Text) -> Step<Origin> {
        let described = describe_output(view, name)?;
        self.build(view, Subject::Output(name.clone()), described, |search, view| {
            search.follow(view, |view| behind_output(view, name))
        })
    }

    /// What cannot be found out is not followed.
    fn follow(
        &mut self,
        view: &mut View<'_>,
        find: impl FnOnce(&mut View<'_>) -> Resolved<Behind>,
    ) -> Step<Vec<Origin>> {
        match catch_failure(find(view))? {
            Ok(Behind::Names { stack, kind, asked }) => self.among(&mut view.of(stack, kind), &asked),
            Ok(Behind::Output { stack, kind, name }) => {
                let is_crossing = view.engine.stack(stack).source != view.stack().source;
                if is_crossing && self.wanted == Wanted::Changed && self.crossings >= limits::CAUSE_STACKS {
                    return Ok(Vec::new());
                }
                self.crossings += usize::from(is_crossing);
                let origin = self.output(&mut view.of(stack, kind), &name);
                self.crossings -= usize::from(is_crossing);
                Ok(vec![origin?])
            }
            Ok(Behind::Nothing) | Err(_) => Ok(Vec::new()),
        }
    }

    fn build(
        &mut self,
        view: &mut View<'_>,
        subject: Subject,
        Described { mut origin, is_secret }: Described,
        find_own_origins: impl FnOnce(&mut Self, &mut View<'_>) -> Step<Vec<Origin>>,
    ) -> Step<Origin> {
        if self.depth >= limits::ORIGIN_DEPTH {
            view.warn(Warning::OriginsCut);
        } else if self.seen.insert((view.id, subject)) {
            // The deployed template may spell a secret out, so no snapshot holds what is read on the way to one.
            let marks = if is_secret { Marks::SECRET } else { Marks::empty() };
            self.depth += 1;
            let from = view.off_the_record_if(marks, |view| find_own_origins(self, view));
            self.depth -= 1;
            origin.from = from?;
        }
        if view.id != self.home {
            origin.stack = Some(view.stack().label.clone());
        }
        view.engine.graph.spend(size_of::<Origin>() + origin.value.as_ref().map_or(0, |value| value.weight()))?;
        Ok(origin)
    }
}
