//! A view: one stack, with one meaning for its names.

use std::sync::Arc;

use super::{
    Engine, Leniencies, Settings, Stack, StackId, cross_stack, definitions, generated,
    node::{FromFound, Key, Node},
};
use crate::{
    facts::{Fact, Facts, Part, Query},
    graph,
    lang::{self, Marked, Marks, Name, Names},
    report::{OriginSource, Reason, Resolved, Warning, catch_failure},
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
    /// The same, with such values taken as they are read now. It is the "before" of a diff.
    Current,
}

pub struct View<'a> {
    pub(super) engine: &'a mut Engine,
    pub(super) id: StackId,
    pub(super) kind: ViewKind,
}

impl<'a> View<'a> {
    pub(super) fn new(engine: &'a mut Engine, id: StackId, kind: ViewKind) -> Self {
        Self { engine, id, kind }
    }

    pub fn stack(&self) -> &Stack {
        self.engine.stack(self.id)
    }

    pub fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    pub fn leniencies(&self) -> Leniencies {
        self.engine.settings.leniencies
    }

    pub(super) fn is_deployed_view(&self) -> bool {
        matches!(self.kind, ViewKind::Deployed | ViewKind::Current)
    }

    pub fn is_predicting(&self) -> bool {
        self.kind == ViewKind::Predicted
    }

    /// Whether `Ref` or `Fn::GetAtt` has been looked up for this resource, and it is deployed.
    pub fn has_used(&self, logical_id: &Text) -> bool {
        self.engine.graph.has_value(&Key { stack: self.id, view: self.kind, node: Node::Resource(logical_id.clone()) })
    }

    /// Does `work`, which looks up a name with these marks. If that is a secret, no snapshot holds the look-up.
    pub(super) fn off_the_record_if<T>(&mut self, name_marks: Marks, work: impl FnOnce(&mut Self) -> T) -> T {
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

    /// The same view of the stack that this one is nested in, and the logical id that this one has there.
    pub fn in_parent(&mut self) -> Option<(View<'_>, Text)> {
        let parent = self.stack().parent.clone()?;
        Some((View::new(self.engine, parent.stack, self.kind), parent.logical_id))
    }

    /// A view of another stack.
    pub(super) fn of(&mut self, stack: StackId, kind: ViewKind) -> View<'_> {
        View::new(self.engine, stack, kind)
    }

    /// The result of a node in this view.
    pub(super) fn ask<T: FromFound>(&mut self, node: Node) -> Resolved<T> {
        let found = graph::memoised(self.engine, Key { stack: self.id, view: self.kind, node })?;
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
    pub(super) fn note_source(&mut self, source: OriginSource) {
        self.engine.graph.note_source(source);
    }

    /// What a node in this view has noted of where its value was found.
    pub(super) fn source_of(&self, node: Node) -> Option<OriginSource> {
        self.engine.graph.source_of(&Key { stack: self.id, view: self.kind, node })
    }

    /// Warns whoever uses the value that is being worked out.
    pub fn warn(&mut self, warning: Warning) {
        self.engine.graph.warn(warning);
    }

    /// This view, for the evaluation of `expression`. It fails if that would recurse too deep.
    pub(super) fn names_for(&mut self, expression: &Value) -> Result<&mut dyn Names, Reason> {
        self.engine.graph.descend(expression.depth())?;
        Ok(self)
    }

    /// The value of `expression`, or its first failure. `None` is `AWS::NoValue`.
    pub(super) fn value_of(&mut self, expression: &Value) -> Resolved<Option<Marked>> {
        lang::value_of(self.names_for(expression)?, expression)
    }

    fn look_up(&mut self, name: Name<'_>) -> Resolved<Marked> {
        let node = match name {
            Name::Reference(name) => Node::Reference(name.clone()),
            Name::Attribute { resource, attribute } => Node::Attribute(resource.clone(), attribute.clone()),
            // A branch must not be chosen by text that may have lost characters.
            Name::Condition(name) if self.kind == ViewKind::Current => {
                return self.as_kind(ViewKind::Deployed).ask(Node::Condition(name.clone()));
            }
            Name::Condition(name) => Node::Condition(name.clone()),
            Name::RetypedKeys { map, top_key } => Node::RetypedKeys(map.clone(), top_key.cloned()),
            Name::Export(name) => Node::Export(name.clone()),
            Name::StackOutput(output) => Node::StackOutput(Arc::new(output.clone())),
            Name::DynamicReference(text) => Node::DynamicReference(text.clone()),
            Name::MapEntry(keys) => return definitions::map_entry(self, keys),
            Name::Zones(region) => return cross_stack::zones(self, region),
        };
        self.ask(node)
    }
}

impl Names for View<'_> {
    fn resolve(&mut self, name: Name<'_>, name_marks: Marks) -> Resolved<Marked> {
        self.off_the_record_if(name_marks, |view| view.look_up(name))
    }

    fn spend(&mut self, weight: usize) -> Step<()> {
        self.engine.graph.spend(weight)
    }

    fn may_be_rewritten(&mut self, variable: &str) -> Step<bool> {
        Ok(catch_failure(generated::sam_may_rewrite(self, variable))?.unwrap_or(true))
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
