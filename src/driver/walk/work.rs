//! What a walk does with each stack: an evaluation, a diff, or the environment of one resource.

use indexmap::IndexMap;

use crate::{
    lang::FailedLoops,
    report::{Reason, Unanswered, Warning},
    stack::{Engine, Obstacle, StackId, View},
    step::Step,
    template::{Text, Value},
};

/// What every result says of a stack.
pub struct Summary<Output> {
    pub stack_name: Option<Text>,
    pub deployed: bool,
    pub warnings: Vec<Warning>,
    pub nested_stacks: IndexMap<Text, Output>,
    /// The nested stacks that have no result, each with its reason. A warning tells of each.
    pub left_out: Vec<(Text, Reason)>,
    /// In the diff of an app, the call that keeps a top-level stack from being compared.
    pub unanswered: Option<Unanswered>,
}

/// The work on one stack, in pieces. Its default is that of a stack that was never opened.
pub trait Work: Default {
    /// What one piece comes to.
    type Finished;
    type Output;

    /// A diff walks a removed nested stack as if its new template were empty. A diff also goes on after a failed call,
    /// since `incomplete` tells what was left out.
    const IS_DIFF: bool = false;
    /// Whether the result has the whole template in it.
    const SHOWS_TEMPLATE: bool = false;

    /// Whether each stack is only opened and planned, until a search has chosen among them.
    const IS_SEARCH: bool = false;

    /// `template` has its loops expanded.
    fn plan(view: &mut View<'_>, template: Value, failed_loops: FailedLoops) -> Step<Result<Self, Obstacle>>;

    /// The logical ids of the nested stacks that only the deployed stack may have.
    fn deployed_children(&self) -> &[Text] {
        &[]
    }

    /// Gives any warnings about the parameters of a stack that the caller named.
    fn check_parameters(view: &mut View<'_>) -> Step<()>;

    fn piece_count(&self) -> usize;

    fn attempt(&self, view: &mut View<'_>, piece: usize) -> Step<Self::Finished>;

    fn finish(&mut self, piece: usize, finished: Self::Finished);

    /// Gives any warnings that need all the pieces of all the stacks to be finished.
    fn close(&self, _view: &mut View<'_>) -> Step<()> {
        Ok(())
    }

    /// Does the work that needs the finished pieces of all the stacks at once.
    fn work_across(_engine: &mut Engine, _works: &mut [(StackId, &mut Self)]) -> Step<()> {
        Ok(())
    }

    fn assemble(self, summary: Summary<Self::Output>) -> Self::Output;
}
