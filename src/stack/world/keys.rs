//! The keys of the memo: everything that is worked out once. `dispatch.rs` names the function behind each key.

use std::{any::Any, sync::Arc};

use super::{StackId, ViewKind};
use crate::{
    compare::Novelty,
    graph,
    lang::{Input, Marked, StackOutput},
    place::Place,
    template::Text,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    View(StackId, ViewKind, Node),
    App(AppNode),
}

/// What is worked out for one stack, in one view.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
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
    /// The deployed parent of a nested stack that the caller named directly.
    DeployedParent,
    /// The stack of the app that has this ARN.
    AppStack(Text),
    /// What a deployment does to the resource with this logical id.
    Change(Text),
    /// Whether something surely keeps its value through the deployment.
    IsSteady(Box<Steady>),
    /// What a deployment of the resource with this logical id does to the SSM parameter with this name.
    SsmEffect(Text, Text),
    /// The exports that this stack will have.
    OwnExports,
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
    /// Whether a name or an output surely gets a new value, for this reason.
    HoldsNewId(Box<Steady>, Novelty),
    /// Whether a template has put a secret there. A failure says why that is unknown.
    MayBeSecret(SecretSite),
}

/// What is the same for every stack of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AppNode {
    /// The exports that the app's local templates declare.
    LocalExports,
    /// The exports that the selected stacks will have.
    PredictedExports(Reach),
    /// The SSM parameters that the selected stacks write.
    SsmWriters,
    /// What a deployment does to the stack with this name, in this place.
    StackFate(Box<(Text, Option<Place>)>),
}

/// Which exports an index holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The exports of top-level stacks whose names cannot depend on an import, so that any import may ask for them.
    PlainNames,
    /// All exports, those of nested stacks included.
    All,
}

/// A place where a template may have put a secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SecretSite {
    /// A property of the resource with this logical id.
    Property(Text, &'static str),
    Output(Text),
    Parameter(Text),
    /// An export in the stack's account and region.
    Export(Text),
    StackOutput(Arc<StackOutput>),
}

/// Something that may keep its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Steady {
    Input(Input),
    /// A whole map, or with no name all of them.
    Map(Option<Text>),
    /// An output of this stack.
    Output(Text),
}

/// A resource that holds an SSM parameter, now or after the deployment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SsmWrite {
    pub stack: StackId,
    pub logical_id: Text,
    pub name: Text,
}

impl graph::Key for Key {
    fn name(&self) -> Text {
        let Self::View(.., node) = self else { return Text::new_static("The value") };
        match node {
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
        // A loop that needs its own section must not undo the section's other loops. A resource whose condition is
        // circular is still the deployed resource.
        matches!(
            self,
            Self::View(.., Node::Section(_) | Node::Resource(_) | Node::OwnExports)
                | Self::App(AppNode::PredictedExports(_))
        )
    }
}

/// The result of a node. A type that a higher layer defines is shared, so that this layer need not know the type.
#[derive(Clone)]
pub enum Found {
    Value(Marked),
    Verdict(bool),
    Shared(Arc<dyn Any + Send + Sync>),
}

impl Found {
    pub(in crate::stack) fn shared<T: Any + Send + Sync>(result: T) -> Self {
        Self::Shared(Arc::new(result))
    }
}

pub trait FromFound: Sized {
    fn from_found(found: Found) -> Option<Self>;
}

impl FromFound for Marked {
    fn from_found(found: Found) -> Option<Self> {
        if let Found::Value(value) = found { Some(value) } else { None }
    }
}

impl FromFound for bool {
    fn from_found(found: Found) -> Option<Self> {
        if let Found::Verdict(verdict) = found { Some(verdict) } else { None }
    }
}

impl<T: Any + Send + Sync> FromFound for Arc<T> {
    fn from_found(found: Found) -> Option<Self> {
        if let Found::Shared(shared) = found { shared.downcast().ok() } else { None }
    }
}
