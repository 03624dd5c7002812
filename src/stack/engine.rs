//! The state of one call: its settings, its stacks and its memo.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{
    GivenTemplate, Member, ParameterInput, Stack, StackName, View, ViewKind,
    node::{Found, Key, Node, compute},
    origins::Explain,
    predicted::{SsmAssumptions, SsmWrite},
};
use crate::{
    graph::{self, Cancellation, Computation, Graph, NodeId, QueryId, SourceId},
    report::Resolved,
    template::{Text, Value},
};

/// A stack's place in its engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackId(pub(super) usize);

/// Departures from CloudFormation's rules that a host program may need. All are off by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leniencies {
    /// `Ref` finds a given parameter or a deployed resource that the template does not declare.
    pub undeclared_names: bool,
    /// A given `****` is CloudFormation's mask, whatever the template declares.
    pub masks_among_parameters: bool,
    /// An SSM-typed parameter may be given its resolved value in place of its name.
    pub resolved_ssm_values: bool,
    /// A top-level parameter that is given its `Default` may only have been filled in, and not chosen.
    pub filled_in_defaults: bool,
    /// Deployed text whose `?` may stand for another character is restored or refused, and not used with a warning.
    /// A top-level parameter may be given such text.
    pub restores_lost_text: bool,
    /// Some ARN and name formats apply to a physical id of any shape.
    pub formats_on_any_id: bool,
    /// `Fn::GetAtt` gives any property of a Cloud Control read.
    pub properties_as_attributes: bool,
    /// Where the source gives an empty reply about the stack, what is given counts as deployed.
    pub given_counts_as_deployed: bool,
    /// A nested stack's outputs are evaluated from a template that the host holds, if it has one.
    pub hosted_nested_templates: bool,
    /// The name that a stack is asked for by is no alias, so `AWS::StackName` costs no call.
    pub names_are_real: bool,
}

/// What holds for every stack of a call.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub reveal_secrets: bool,
    /// Whether a dynamic reference in a resource gets its present value.
    pub resolves_references: bool,
    /// Whether a snapshot is being made.
    pub records: bool,
    /// Whether the caller wants the values after a deployment.
    pub predicts: bool,
    /// Whether the caller wants what differs, and no evaluated template.
    pub is_diff: bool,
    /// Whether the result has each stack's whole template in it.
    pub shows_template: bool,
    /// Whether a deployment gives a parameter that is not given its `Default`, and not its deployed value.
    pub resets_parameters: bool,
    /// The name of an export to its value. These win over look-ups.
    pub exports: Value,
    /// The name of an SSM parameter to its value. These win over look-ups.
    pub ssm_parameters: Value,
    pub explain: Explain,
    /// Whether the facts come from a snapshot.
    pub is_replay: bool,
    pub leniencies: Leniencies,
    /// The given top-level parameters that a user chose, so that no leniency need doubt them.
    pub chosen_parameters: Vec<Text>,
    /// The stacks of the app, if the call is about one.
    pub app: Arc<[Member]>,
    /// The context keys that the app was synthesized without.
    pub missing_context: Vec<Text>,
    pub ssm_assumptions: SsmAssumptions,
}

impl Settings {
    /// The first source that gets the same answers as this one.
    pub(super) fn first_alike(&self, source: SourceId) -> SourceId {
        self.app.get(source.0).map_or(source, |member| member.first_alike)
    }

    /// Whether a revealed value must still be judged, so that the snapshot holds no copy of a reference's secret.
    pub(super) fn screens_recording(&self) -> bool {
        self.resolves_references && self.records
    }
}

/// Identifies a stack that the engine adds by itself, so that it is added only once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// A nested stack, by its parent and its logical id.
    Nested(StackId, Text),
    /// The same, with the template that the host program holds for it.
    Hosted(StackId, Text),
    /// A deployed stack that is looked at only to judge what is secret.
    Witness(SourceId, Text),
    /// No stack, but the account and the region of a source.
    Account(SourceId),
    /// The local template of the member of the app at this index, with no account.
    Local(usize),
}

pub struct Engine {
    pub graph: Graph<Key, Found>,
    pub(super) settings: Settings,
    stacks: Vec<Stack>,
    identities: HashMap<Identity, StackId>,
    /// The writes to SSM that were asked about by a stack that may be deployed before them or after.
    pub(super) unordered_writes: IndexSet<SsmWrite>,
    /// The stacks whose own values have needed a listing. Who else asks for a listing depends on timing.
    pub(super) listed: IndexSet<StackId>,
    /// The names in `Settings::ssm_parameters` whose value has been asked for.
    pub(super) used_ssm_names: IndexSet<Text>,
    /// Stands in if an id from another engine is ever used here.
    no_stack: Stack,
}

impl Engine {
    /// With `keeps_reads`, each node remembers the parts of facts that it read, from which a snapshot is made.
    pub fn new(settings: Settings, keeps_reads: bool, cancellation: Cancellation) -> Self {
        let graph = Graph::new(keeps_reads, cancellation);
        Self {
            graph,
            settings,
            stacks: Vec::new(),
            identities: HashMap::default(),
            unordered_writes: IndexSet::new(),
            listed: IndexSet::new(),
            used_ssm_names: IndexSet::new(),
            no_stack: Stack::default(),
        }
    }

    pub fn add_stack(&mut self, stack: Stack) -> StackId {
        self.stacks.push(stack);
        StackId(self.stacks.len() - 1)
    }

    /// The stack with this identity, which `make` describes the first time.
    pub(super) fn find_or_add(&mut self, identity: Identity, make: impl FnOnce(&Self) -> Stack) -> StackId {
        if let Some(&id) = self.identities.get(&identity) {
            return id;
        }
        let id = self.add_stack(make(self));
        self.identities.insert(identity, id);
        id
    }

    pub fn stack(&self, id: StackId) -> &Stack {
        self.stacks.get(id.0).unwrap_or(&self.no_stack)
    }

    /// The SSM names that the caller gives a value for, and that nothing has asked for.
    pub fn unused_ssm_names(&self) -> impl Iterator<Item = &Text> {
        let given = self.settings.ssm_parameters.entries().iter().map(|(name, _)| name);
        given.filter(|name| !self.used_ssm_names.contains(*name))
    }

    pub fn stack_count(&self) -> usize {
        self.stacks.len()
    }

    /// Call it before anything is evaluated in the stack's given view.
    pub fn set_template(&mut self, id: StackId, template: GivenTemplate) {
        if let Some(stack) = self.stacks.get_mut(id.0) {
            stack.template = template;
        }
    }

    /// The stacks that the caller named.
    pub(super) fn roots(&self) -> Vec<StackId> {
        self.stacks.iter().take_while(|stack| stack.is_root).zip(0..).map(|(_, index)| StackId(index)).collect()
    }

    pub(super) fn roots_named(&self, name: &str) -> Vec<StackId> {
        let has_name = |id: &StackId| matches!(&self.stack(*id).name, StackName::Asked(own) | StackName::Planned(own) if own == name);
        self.roots().into_iter().filter(has_name).collect()
    }

    /// Whether the caller forbids the use of any parameter of this stack, or of one that it is nested in.
    pub(super) fn has_refusals(&self, id: StackId) -> bool {
        let stack = self.stack(id);
        stack
            .parameters
            .0
            .values()
            .any(|input| matches!(input, ParameterInput::Unavailable(_) | ParameterInput::BuiltFromUnavailable(_)))
            || stack.parent.as_ref().is_some_and(|parent| self.has_refusals(parent.stack))
    }

    pub fn is_app(&self) -> bool {
        !self.settings.app.is_empty()
    }

    pub fn is_diff(&self) -> bool {
        self.settings.is_diff
    }

    pub fn predicts(&self) -> bool {
        self.settings.predicts
    }

    /// The view that the caller asked for.
    pub(super) fn main_kind(&self) -> ViewKind {
        if self.settings.predicts { ViewKind::Predicted } else { ViewKind::Given }
    }

    pub fn view(&mut self, stack: StackId) -> View<'_> {
        let kind = self.main_kind();
        View::new(self, stack, kind)
    }

    /// Attempts a node that was blocked. Its result stays in the memo for whoever waits for it.
    pub fn retry(&mut self, node: NodeId) {
        if let Some(key) = self.graph.key_of(node).cloned() {
            self.graph.begin_job();
            let _memoised = graph::memoised(self, key);
        }
    }

    /// Whether an unanswered query was asked in order to build a Cloud Control identifier.
    pub fn is_for_identifier(&self, query: QueryId) -> bool {
        self.graph.keys_behind(query).any(|key| matches!(key.node, Node::Identifier(_)))
    }
}

impl Computation for Engine {
    type Key = Key;
    type Value = Found;

    fn graph(&mut self) -> &mut Graph<Key, Found> {
        &mut self.graph
    }

    fn compute(&mut self, key: &Key) -> Resolved<Found> {
        compute(&mut View::new(self, key.stack, key.view), &key.node)
    }
}
