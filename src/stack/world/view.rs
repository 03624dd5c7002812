//! A view: one stack, with one meaning for its names.

use std::{any::Any, sync::Arc};

use indexmap::IndexSet;

use super::{AppNode, Engine, FromFound, GivenTemplate, Key, Leniencies, Node, Settings, SsmWrite, Stack, StackId};
use crate::{
    facts::{Fact, Facts, Part, Query},
    graph,
    lang::{self, Input, Marked, Marks, Names},
    report::{OriginSource, Reason, Resolved, Warning},
    step::Step,
    template::{Text, Value},
};

/// Whose definitions and parameter values are in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewKind {
    /// The template under evaluation, with what the caller gives.
    Given,
    /// The same, before its loops are expanded. Their collections are evaluated in this view.
    Written,
    /// The given template, with the values that deploying it will give.
    Predicted,
    /// The template and the parameters that the stack was deployed with, as far as they are certain. Attributes are
    /// derived from this view, so it refuses text that may have lost characters, and values that may have drifted.
    Deployed,
    /// The "before" of a diff: the deployed template, with even such values taken as AWS gives them now.
    Before,
}

pub struct View<'a> {
    pub(super) engine: &'a mut Engine,
    pub(in crate::stack) id: StackId,
    pub(in crate::stack) kind: ViewKind,
}

/// What the resolver has made a value from.
#[derive(Clone)]
pub enum Basis {
    /// These other names of the same view.
    Names(Vec<Input>),
    /// The expression at this path of the view's template.
    Expression(Vec<Text>),
    /// The output with this name, of a nested stack.
    Output(StackId, Text),
}

impl<'a> View<'a> {
    pub(in crate::stack) fn new(engine: &'a mut Engine, id: StackId, kind: ViewKind) -> Self {
        Self { engine, id, kind }
    }

    pub fn stack(&self) -> &Stack {
        self.engine.stack(self.id)
    }

    pub(in crate::stack) fn stack_of(&self, id: StackId) -> &Stack {
        self.engine.stack(id)
    }

    /// The stacks that the caller named.
    pub(in crate::stack) fn roots(&self) -> Vec<StackId> {
        self.engine.roots()
    }

    /// Gives a nested stack the deployed template that has just been read for it.
    pub(in crate::stack) fn set_template(&mut self, template: GivenTemplate) {
        self.engine.set_template(self.id, template);
    }

    pub(in crate::stack) fn unordered_writes(&mut self) -> &mut IndexSet<SsmWrite> {
        &mut self.engine.unordered_writes
    }

    pub(in crate::stack) fn spend_budget(&mut self, weight: usize) -> Step<()> {
        self.engine.graph.spend(weight)
    }

    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    pub fn leniencies(&self) -> Leniencies {
        self.engine.settings.leniencies
    }

    pub(in crate::stack) fn is_deployed_view(&self) -> bool {
        matches!(self.kind, ViewKind::Deployed | ViewKind::Before)
    }

    pub fn is_predicting(&self) -> bool {
        self.kind == ViewKind::Predicted
    }

    /// Whether `Ref` or `Fn::GetAtt` has been looked up for this resource, and it is deployed.
    pub fn has_used(&self, logical_id: &Text) -> bool {
        self.engine.graph.has_value(&self.key(Node::Resource(logical_id.clone())))
    }

    /// Does `work`, which looks up a name with these marks. If the name is a secret, no snapshot holds the look-up.
    pub(in crate::stack) fn off_the_record_if<T>(&mut self, name_marks: Marks, work: impl FnOnce(&mut Self) -> T) -> T {
        let first_edge = self.engine.graph.edge_count();
        let result = work(self);
        if name_marks.contains(Marks::SECRET) {
            self.engine.graph.hide_edges_from(first_edge);
        }
        result
    }

    /// Another view of this stack.
    pub fn as_kind(&mut self, kind: ViewKind) -> View<'_> {
        View::new(self.engine, self.id, kind)
    }

    /// The same kind of view of the parent stack, and this stack's logical id in the parent.
    pub fn in_parent(&mut self) -> Option<(View<'_>, Text)> {
        let parent = self.stack().parent.clone()?;
        Some((View::new(self.engine, parent.stack, self.kind), parent.logical_id))
    }

    /// A view of another stack.
    pub(in crate::stack) fn of(&mut self, stack: StackId, kind: ViewKind) -> View<'_> {
        View::new(self.engine, stack, kind)
    }

    /// The result of a node in this view.
    pub(in crate::stack) fn ask<T: FromFound>(&mut self, node: Node) -> Resolved<T> {
        self.memoised(self.key(node))
    }

    /// The result of a node of the whole app.
    pub(in crate::stack) fn ask_app<T: FromFound>(&mut self, node: AppNode) -> Resolved<T> {
        self.memoised(Key::App(node))
    }

    /// A copy of the result of a node in this view.
    pub(in crate::stack) fn ask_cloned<T: Any + Clone + Send + Sync>(&mut self, node: Node) -> Resolved<T> {
        self.ask(node).map(Arc::unwrap_or_clone)
    }

    fn key(&self, node: Node) -> Key {
        Key::View(self.id, self.kind, node)
    }

    fn memoised<T: FromFound>(&mut self, key: Key) -> Resolved<T> {
        let found = graph::memoised(self.engine, key)?;
        Ok(T::from_found(found).ok_or(Reason::Unreadable("cfn-evaluate has a bug: a result is of the wrong type"))?)
    }

    /// Has a query started together with whatever else blocks this attempt.
    pub fn want(&mut self, query: Query) {
        self.engine.graph.want(self.stack().source, query);
    }

    /// The answer to a query, if it has come.
    pub fn peek(&mut self, query: Query) -> Option<&Fact> {
        self.engine.graph.peek(self.stack().source, query)
    }

    /// Whether any of this stack's values so far has needed a listing of resources.
    pub fn has_needed_listing(&self) -> bool {
        self.engine.listed.contains(&self.id)
    }

    /// Notes where the value that is being worked out was found, for its origin.
    pub(in crate::stack) fn note_source(&mut self, source: OriginSource) {
        self.engine.graph.note_source(source);
    }

    /// What a node in this view has noted of where its value was found.
    pub(in crate::stack) fn source_of(&self, node: Node) -> Option<OriginSource> {
        self.engine.graph.source_of(&self.key(node))
    }

    /// Notes what the value of `name` is made from, so that its origins need not retrace the resolver's steps.
    pub(in crate::stack) fn note_basis(&mut self, name: &Text, basis: Basis) {
        self.engine.bases.insert((self.id, self.kind, name.clone()), basis);
    }

    pub(in crate::stack) fn basis_of(&self, name: Text) -> Option<Basis> {
        self.engine.bases.get(&(self.id, self.kind, name)).cloned()
    }

    /// Warns whoever uses the value that is being worked out.
    pub fn warn(&mut self, warning: Warning) {
        self.engine.graph.warn(warning);
    }

    /// This view, for the evaluation of `expression`. It fails if that would recurse too deep.
    pub(in crate::stack) fn names_for(&mut self, expression: &Value) -> Result<&mut dyn Names, Reason> {
        self.engine.graph.descend(expression.depth())?;
        Ok(self)
    }

    /// The value of `expression`, or its first failure. `None` is `AWS::NoValue`.
    pub(in crate::stack) fn value_of(&mut self, expression: &Value) -> Resolved<Option<Marked>> {
        lang::value_of(self.names_for(expression)?, expression)
    }
}

impl Facts for View<'_> {
    fn take(&mut self, query: Query, path: &[&str], take: impl FnOnce(&Fact) -> Part) -> Step<Part> {
        if matches!(query, Query::Resources(_)) {
            self.engine.listed.insert(self.id);
        }
        self.engine.graph.read(self.stack().source, query, path, take)
    }
}
