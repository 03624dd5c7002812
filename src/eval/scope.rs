//! All that the caller says about one stack.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Reason;
use crate::{
    place::Place,
    template::{Document, Text, Value},
};

/// What the caller, or a parent stack, says of one parameter.
#[derive(Clone, Debug)]
pub enum Supplied {
    Value(Value),
    /// A value that stays out of reasons and snapshots.
    Secret(Value),
    /// The caller forbids its use, perhaps with a reason.
    Unavailable(Option<Text>),
    /// The parent stack passes a secret that it does not give.
    Withheld,
    /// The parent stack cannot evaluate what it passes.
    Unknown(Reason),
    /// The parent stack cannot evaluate what it passes, but that has not changed since the deployment.
    AsDeployed,
}

impl Supplied {
    /// From a map of each unavailable name to a reason, or to `null`.
    pub fn forbidden(unavailable: &Value) -> impl Iterator<Item = (Text, Self)> {
        unavailable.entries().iter().map(|(name, why)| (name.clone(), Self::Unavailable(why.as_text().cloned())))
    }
}

/// Where a parameter that is not supplied gets its value.
#[derive(Clone, Debug, Default)]
pub enum Fallback {
    /// From the deployed stack, then from its `Default`.
    #[default]
    Deployed,
    /// From its `Default`, as a nested stack's does.
    Default,
    /// The parent's whole `Parameters` map is not known.
    As(Supplied),
}

/// Whose habits the evaluation accommodates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Template,
    /// The CDK toolkit's: undeclared names, masks and resolved SSM values among the parameters, and its own
    /// attribute formats on any physical id.
    Toolkit,
}

/// One stack's template and settings.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub template: Arc<Document>,
    /// The name or ARN of the deployed stack.
    pub stack: Option<Text>,
    /// The name of a stack that is not deployed yet.
    pub planned_name: Option<Text>,
    /// Where the stack is, if that is known with no call.
    pub place: Option<Place>,
    /// All that is known of the place when there is no account.
    pub region: Option<Text>,
    pub parameters: Arc<HashMap<Text, Supplied>>,
    pub fallback: Fallback,
    /// `Resource.Attribute` to its value.
    pub attributes: Value,
    pub reveal_secrets: bool,
    /// What the app's own templates fill with a secret: names of exports, `Stack.Output` and
    /// `Stack:Parameter`. A nested stack is `Parent/LogicalId`.
    pub app_secrets: Arc<HashSet<Text>>,
    pub dialect: Dialect,
    /// Evaluate a nested stack's outputs from the toolkit's local template, where it has one.
    pub local_outputs: bool,
    /// How many parents the stack has.
    pub depth: usize,
}

impl Scope {
    /// The parameters as a caller names them. An unavailable one wins.
    pub fn supplied(given: &Value, unavailable: &Value) -> Arc<HashMap<Text, Supplied>> {
        let values = given.entries().iter().filter(|(_, value)| *value != Value::Null);
        let values = values.map(|(name, value)| (name.clone(), Supplied::Value(value.clone())));
        Arc::new(values.chain(Supplied::forbidden(unavailable)).collect())
    }

    /// The scope of a nested stack, less its template.
    pub fn child(&self, stack: Option<Text>, mut parameters: HashMap<Text, Supplied>, fallback: Fallback) -> Self {
        let is_inherited = |name: &str| name.starts_with("AWS::") && !name.starts_with("AWS::Stack");
        parameters
            .extend(self.parameters.iter().filter(|(name, _)| is_inherited(name)).map(|(k, v)| (k.clone(), v.clone())));
        Self {
            template: Arc::default(),
            stack,
            planned_name: None,
            parameters: Arc::new(parameters),
            fallback,
            attributes: Value::Null,
            depth: self.depth + 1,
            ..self.clone()
        }
    }

    /// Whether there is an account to ask.
    pub(super) fn is_online(&self) -> bool {
        self.stack.is_some() || self.place.is_some()
    }
}
