//! Everything that is worked out once for a stack and a view, and the function that works out each.

use std::sync::Arc;

use super::{
    ParameterInput, Resource, StackId, View, ViewKind,
    app::{self, LocalExports},
    attributes, cross_stack,
    definitions::{self, Section},
    deployment, dynamic_references,
    inputs::Parent,
    nested,
    opening::{self, Opening},
    passing,
    predicted::{self, Definitions, PredictedExports, Reach, ResourceChange, SsmEffect, SsmWriters, StackFate, Steady},
    reads,
    reads::BuiltIdentifier,
    resources,
    secrecy::{self, Subject},
};
use crate::{
    graph,
    lang::{Marked, StackOutput},
    place::Place,
    report::Resolved,
    template::{Document, Text},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub(super) stack: StackId,
    pub(super) view: ViewKind,
    pub(super) node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// `Ref` of a parameter, a pseudo parameter or a resource.
    Reference(Text),
    Condition(Text),
    /// The deployed resource behind a logical id.
    Resource(Text),
    /// By logical id and attribute.
    Attribute(Text, Text),
    /// A resource's Cloud Control identifier.
    Identifier(Text),
    /// An output, evaluated from the view's template.
    Output(Text),
    Export(Text),
    StackOutput(Arc<StackOutput>),
    /// By its text, braces included.
    DynamicReference(Text),
    /// By map, and perhaps its top key.
    RetypedKeys(Text, Option<Text>),
    /// A section of the given template, with its loops expanded.
    Section(&'static str),
    /// What is passed to a nested stack, by its logical id and the parameter's name.
    Passed(Text, Text),
    /// The ARN of a nested stack.
    NestedArn(Text),
    /// The stack's partition, region and account.
    Place,
    /// The stack that this one is deployed in, although the caller named it by itself.
    DeployedParent,
    /// The stack of the app that has this ARN.
    AppStack(Text),
    /// The exports that the app's local templates declare.
    LocalExports,
    /// What a deployment does to the resource with this logical id.
    Change(Text),
    /// Whether something surely keeps its value through the deployment.
    IsSteady(Box<Steady>),
    /// The exports that the selected stacks will have.
    PredictedExports(Reach),
    /// The SSM parameters that the selected stacks write.
    SsmWriters,
    /// What a deployment of the resource with this logical id does to the SSM parameter with this name.
    SsmEffect(Text, Text),
    /// What a deployment does to the stack with this name, in this place.
    StackFate(Box<(Text, Option<Place>)>),
    /// Whether a deployment has anything to do in the stack.
    IsUpdated,
    /// The deployed template, for a stack of which the caller has none.
    Opened,
    /// The deployed template as it was submitted, with its loops expanded.
    Original,
    /// The type of each resource in that template.
    OriginalTypes,
    /// The deployed and the given definition of an entry, by its section and its key.
    Definitions(&'static str, Text),
    /// Whether a name or an output holds an id that the deployment surely changes.
    HoldsNewId(Box<predicted::NewId>),
    /// It is `true`, `false`, or a failure that says why it is unknown.
    MayBeSecret(Subject),
}

pub(super) fn compute(view: &mut View<'_>, node: &Node) -> Resolved<Found> {
    Ok(match node {
        Node::Reference(name) => Found::Value(resources::reference(view, name)?),
        Node::Condition(name) => Found::Value(definitions::condition(view, name)?),
        Node::Resource(logical_id) => Found::Resource(resources::find_resource(view, logical_id)?),
        Node::Attribute(logical_id, attribute) => Found::Value(attributes::attribute(view, logical_id, attribute)?),
        Node::Identifier(logical_id) => Found::Identifier(reads::identifier(view, logical_id)?),
        Node::Output(name) => Found::Value(nested::evaluate_output(view, name)?),
        Node::Export(name) => Found::Value(cross_stack::import(view, name)?),
        Node::StackOutput(output) => Found::Value(cross_stack::stack_output(view, output)?),
        Node::DynamicReference(text) => Found::Value(dynamic_references::dynamic_reference(view, text)?),
        Node::RetypedKeys(map, top_key) => Found::Value(definitions::retyped_keys(view, map, top_key.as_ref())?),
        Node::Section(name) => Found::Section(definitions::expand_section(view, name)?),
        Node::Passed(logical_id, name) => Found::Input(passing::pass_named(view, logical_id, name)?.map(Arc::new)),
        Node::NestedArn(logical_id) => Found::Text(resources::nested_arn(view, logical_id)?),
        Node::Place => Found::Place(deployment::find_place(view)?),
        Node::DeployedParent => Found::Parent(nested::find_deployed_parent(view)?),
        Node::AppStack(arn) => Found::Stack(app::find_stack(view, arn)?),
        Node::LocalExports => Found::LocalExports(app::find_local_exports(view)?),
        Node::Change(logical_id) => Found::Change(predicted::find_change(view, logical_id)?),
        Node::IsSteady(subject) => Found::Verdict(predicted::find_is_steady(view, subject)?),
        Node::PredictedExports(reach) => Found::PredictedExports(predicted::find_predicted_exports(view, *reach)?),
        Node::SsmWriters => Found::SsmWriters(predicted::find_ssm_writers(view)?),
        Node::SsmEffect(logical_id, name) => Found::SsmEffect(predicted::find_ssm_effect(view, logical_id, name)?),
        Node::StackFate(stack) => Found::StackFate(predicted::find_stack_fate(view, &stack.0, stack.1.as_ref())?),
        Node::IsUpdated => Found::Verdict(predicted::find_is_updated(view)?),
        Node::Opened => Found::Opening(opening::open_deployed(view)?),
        Node::OriginalTypes => Found::Value(predicted::find_original_types(view)?),
        Node::Original => Found::Document(predicted::find_original(view)?),
        Node::Definitions(section, key) => Found::Definitions(predicted::find_definitions(view, section, key)?),
        Node::HoldsNewId(question) => Found::Verdict(predicted::find_holds_new_id(view, question)?),
        Node::MayBeSecret(subject) => Found::Verdict(secrecy::judge(view, subject)?),
    })
}

impl graph::Key for Key {
    fn name(&self) -> Text {
        match &self.node {
            Node::Reference(name)
            | Node::Condition(name)
            | Node::Resource(name)
            | Node::Attribute(name, _)
            | Node::Identifier(name)
            | Node::Change(name)
            | Node::Output(name)
            | Node::Passed(name, _) => name.clone(),
            Node::Section(name) => Text::new_static(name),
            // The others may be named by a secret, or by nothing that a user wrote.
            _ => Text::new_static("The value"),
        }
    }

    fn survives_cycle(&self) -> bool {
        // One loop that needs its own section must not undo the others. And a resource whose condition is unknown,
        // for whatever reason, is still the deployed one.
        matches!(self.node, Node::Section(_) | Node::Resource(_) | Node::PredictedExports(_))
    }
}

/// The type of a node's result.
pub(super) trait FromFound: Sized {
    fn from_found(found: Found) -> Option<Self>;
}

/// Declares `Found`, with one variant for each type of result.
macro_rules! results {
    ($($variant:ident($result:ty),)*) => {
        #[derive(Clone)]
        pub enum Found {
            $($variant($result),)*
        }

        $(impl FromFound for $result {
            fn from_found(found: Found) -> Option<Self> {
                if let Found::$variant(result) = found { Some(result) } else { None }
            }
        })*
    };
}

results! {
    Value(Marked),
    Text(Text),
    Verdict(bool),
    Resource(Arc<Resource>),
    Identifier(Arc<BuiltIdentifier>),
    Section(Arc<Section>),
    Input(Option<Arc<ParameterInput>>),
    Place(Option<Arc<Place>>),
    Parent(Option<Parent>),
    Stack(Option<StackId>),
    LocalExports(Arc<LocalExports>),
    Change(Arc<ResourceChange>),
    PredictedExports(Arc<PredictedExports>),
    SsmWriters(Arc<SsmWriters>),
    Definitions(Arc<Definitions>),
    SsmEffect(Arc<SsmEffect>),
    StackFate(StackFate),
    Opening(Arc<Opening>),
    Document(Arc<Document>),
}
