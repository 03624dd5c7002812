//! The evaluator. It is pure and synchronous: an expression gives a value, or what is left of it with
//! reports, or is [`Blocked`] on the queries that it has noted.

mod attribute;
mod calls;
mod conditions;
mod cross_stack;
mod deployed;
mod expression;
mod functions;
mod loops;
mod mappings;
mod memo;
mod mentions;
mod nested;
mod parameters;
mod pseudo;
mod read;
mod reason;
mod resources;
mod scope;
mod secrecy;
mod strict;
mod sub;
mod walk;

use indexmap::IndexSet;

pub use memo::Memory;
pub use nested::NestedStack;
pub use reason::{Reason, Report};
pub use scope::{Dialect, Fallback, Scope, Supplied};
pub use walk::{Finished, Walk};

use crate::{
    error::Error,
    facts::{Facts, Gap, Query},
    limits,
    template::{Text, Value, syntax},
};

/// The evaluation needs an answer that is not at hand.
#[derive(Clone, Copy, Debug)]
pub struct Blocked;

/// Take every sibling's step before the first `?`, or their queries are asked one after another.
pub type Step<T> = Result<T, Blocked>;

/// Why there is no value.
#[derive(Clone, Debug)]
enum Stop {
    Blocked,
    Failed(Reason),
}

type Resolved<T> = Result<T, Stop>;

impl From<Blocked> for Stop {
    fn from(_: Blocked) -> Self {
        Self::Blocked
    }
}

impl From<Reason> for Stop {
    fn from(reason: Reason) -> Self {
        Self::Failed(reason)
    }
}

/// Parts what must wait from what has an outcome, good or bad.
fn settle<T>(resolved: Resolved<T>) -> Step<Result<T, Reason>> {
    match resolved {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Failed(reason)) => Ok(Err(reason)),
        Err(Stop::Blocked) => Err(Blocked),
    }
}

/// What an expression comes to.
#[derive(Clone, Debug)]
enum Outcome {
    Known(Value),
    NoValue,
    /// The expression with its known parts filled in. A report tells why the rest is not.
    Residual(Value),
}

impl Outcome {
    /// As it is written where it cannot vanish.
    fn into_expression(self) -> Value {
        match self {
            Self::Known(value) | Self::Residual(value) => value,
            Self::NoValue => Value::record([("Ref", syntax::NO_VALUE.into())]),
        }
    }
}

/// What went into a value. Marks pass to whatever is built from it.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    /// It stays out of reasons and snapshots.
    secret: bool,
    /// One of the caller's `unavailableParameters`.
    unavailable: bool,
    /// A list lost an item to `AWS::NoValue`.
    vanished: bool,
    /// A `Number` parameter, which `Fn::ToJsonString` may or may not quote.
    numeric: bool,
    /// Looked-up text that JSON would have to escape.
    unescaped: bool,
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.secret |= other.secret;
        self.unavailable |= other.unavailable;
        self.vanished |= other.vanished;
        self.numeric |= other.numeric;
        self.unescaped |= other.unescaped;
    }
}

/// Whose definitions and parameter values are in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum View {
    /// The template under evaluation, with what the caller supplied.
    #[default]
    Given,
    /// The template and the parameters that the stack was deployed with.
    Deployed,
}

/// Where in its work the evaluator is. It is put back when that part is done.
#[derive(Clone, Copy, Debug, Default)]
struct Context {
    view: View,
    /// Inside a function's arguments, where a dynamic reference may still be a piece of a longer one.
    in_arguments: bool,
    /// The arguments hold a secret, so what is asked with them is not recorded.
    off_the_record: bool,
    building_identifier: bool,
    call_depth: usize,
}

#[derive(Clone, Debug)]
enum Segment {
    Key(Text),
    Index(usize),
}

/// The queries that an attempt waits for, each once.
pub type Needs = IndexSet<Query, foldhash::fast::RandomState>;

/// One attempt at one piece of work, over the facts at hand.
pub struct Evaluator<'a> {
    scope: &'a Scope,
    facts: &'a Facts,
    memory: &'a mut Memory,
    context: Context,
    path: Vec<Segment>,
    marks: Marks,
    needs: Needs,
    reports: Vec<Report>,
    /// How many outermost functions have given a value.
    resolved: usize,
    /// The weight of what this attempt has computed.
    spent: usize,
}

impl<'a> Evaluator<'a> {
    /// Runs `work`. The inner error is the queries to answer before the next attempt.
    pub fn attempt<T>(
        scope: &'a Scope,
        facts: &'a Facts,
        memory: &'a mut Memory,
        work: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Result<Result<T, Needs>, Error> {
        let mut evaluator = Self::new(scope, facts, memory);
        let step = work(&mut evaluator);
        if evaluator.is_exhausted() {
            return Err(Error::too_large("What the template evaluates to", limits::COMPUTED_WEIGHT));
        }
        if step.is_ok() {
            evaluator.memory.spent += evaluator.spent;
        }
        Ok(step.map_err(|Blocked| evaluator.needs))
    }

    fn new(scope: &'a Scope, facts: &'a Facts, memory: &'a mut Memory) -> Self {
        let (context, marks, needs) = Default::default();
        Self {
            scope,
            facts,
            memory,
            context,
            path: Vec::new(),
            marks,
            needs,
            reports: Vec::new(),
            resolved: 0,
            spent: 0,
        }
    }

    fn is_exhausted(&self) -> bool {
        self.memory.spent + self.spent > limits::COMPUTED_WEIGHT
    }

    /// One part of the answer to `query`.
    fn fact(&mut self, query: Query, path: &[&str]) -> Step<Result<Option<Value>, Gap>> {
        let Some(fact) = self.facts.answers.get(&query) else {
            self.want(query);
            return Err(Blocked);
        };
        let part = fact.at(path);
        if let Some(recorder) = self.facts.recorder.as_ref().filter(|_| !self.context.off_the_record) {
            recorder.note(&query, path, &part);
        }
        Ok(part)
    }

    /// As [`Self::fact`], where a gap is a failure.
    fn require(&mut self, query: Query, path: &[&str]) -> Resolved<Option<Value>> {
        let api = query.api();
        self.fact(query, path)?.map_err(|gap| Reason::Lookup { api, gap }.into())
    }

    fn require_text(&mut self, query: Query, path: &[&str]) -> Resolved<Option<Text>> {
        Ok(self.require(query, path)?.and_then(|value| value.as_text().cloned()))
    }

    /// Has `query` asked with whatever else this attempt waits for.
    fn want(&mut self, query: Query) {
        if self.facts.answers.contains_key(&query) {
            return;
        }
        if self.context.building_identifier {
            self.memory.identifier_queries.insert(query.clone());
        }
        self.needs.insert(query);
    }

    fn warn(&mut self, warning: String) {
        self.memory.warnings.insert(warning);
    }

    fn report(&mut self, intrinsic: &str, reason: Reason) {
        if self.is_exhausted() {
            return;
        }
        let mut path = String::new();
        for segment in &self.path {
            match segment {
                Segment::Key(key) => syntax::push_key(&mut path, key),
                Segment::Index(index) => syntax::push_key(&mut path, &index.to_string()),
            }
        }
        self.spent += path.len() + reason.to_string().len() + size_of::<Report>();
        self.reports.push(Report { path, intrinsic: intrinsic.into(), reason });
    }

    fn at<T>(&mut self, segment: Segment, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = work(self);
        self.path.pop();
        result
    }

    fn at_key<T>(&mut self, key: &Text, work: impl FnOnce(&mut Self) -> T) -> T {
        self.at(Segment::Key(key.clone()), work)
    }

    fn within<T>(&mut self, context: Context, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = work(self);
        self.context = outer;
        result
    }

    /// Runs `work`, and tells which marks it picked up.
    fn watching<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Marks) {
        let outer = std::mem::take(&mut self.marks);
        let result = work(self);
        let inner = self.marks;
        self.marks |= outer;
        (result, inner)
    }

    /// Runs `work`, and takes its reports out of the list.
    fn capturing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Report>) {
        let before = self.reports.len();
        let result = work(self);
        (result, self.reports.drain(before..).collect())
    }

    /// Runs `work` one level deeper, on a stack that grows as needed. `None` past the limit.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const RED_ZONE: usize = 256 << 10;
        const GROWTH: usize = 4 << 20;
        if self.context.call_depth >= limits::CALL_DEPTH || self.is_exhausted() {
            return None;
        }
        let context = Context { call_depth: self.context.call_depth + 1, ..self.context };
        Some(stacker::maybe_grow(RED_ZONE, GROWTH, || self.within(context, work)))
    }
}
