//! What evaluation asks of the world, and what it is told: all that `eval` and `lookup` share.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;

use crate::{
    error::Failure,
    template::{Document, Text, Value, syntax},
};

/// The failure of a query about a stack that is not deployed.
pub const STACK_NOT_FOUND: &str = "StackNotFound";
/// The failure of a query that the source has no way to send.
pub const UNREACHABLE: &str = "Unreachable";
/// Where a recording keeps a whole template.
pub const TEMPLATE_BODY: &str = "Body";

/// One question about an account. Each comment gives the shape of the answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// `{ StackId, StackStatus, NotificationARNs, Parameters: { name: { Value, ResolvedValue } }, Outputs }`
    Stack(Text),
    /// `{ logical id: { Type, Status, PhysicalId } }`
    Resources(Text),
    /// The processed template.
    Template(Text),
    /// `{ Outputs: { name: value } }`, of a stack other than the evaluated one.
    Outputs { stack: Text, region: Option<Text>, role: Option<Text> },
    /// `{ Value }`
    Export(Text),
    /// `{ Names }`, as `Fn::GetAZs` gives them.
    Zones,
    /// `{ Readable, PrimaryIdentifier, ReadOnly }`, with properties as dotted paths.
    Schema(Text),
    /// The resource's properties.
    Read { resource_type: Text, identifier: Text },
    /// `{ Identifier }`, of the listed resource that has `part` in its identifier.
    Listed { resource_type: Text, part: Text },
    /// The toolkit's local template for the nested stack with this logical id and deployed name.
    LocalTemplate { logical_id: Text, stack: Text },
}

impl Query {
    /// The API that answers it.
    pub fn api(&self) -> &'static str {
        match self {
            Self::Stack(_) | Self::Outputs { .. } => "DescribeStacks",
            Self::Resources(_) => "ListStackResources",
            Self::Template(_) => "GetTemplate",
            Self::Export(_) => "ListExports",
            Self::Zones => "DescribeAvailabilityZones",
            Self::Schema(_) => "DescribeType",
            Self::Read { .. } => "GetResource",
            Self::Listed { .. } => "ListResources",
            Self::LocalTemplate { .. } => "LocalTemplate",
        }
    }
}

/// The query's name in a snapshot, so part of that format.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stack(stack) => write!(f, "stack {stack}"),
            Self::Resources(stack) => write!(f, "resources {stack}"),
            Self::Template(stack) => write!(f, "template {stack}"),
            Self::Outputs { stack, region, role } => {
                write!(f, "outputs {stack}")?;
                region.iter().try_for_each(|region| write!(f, " in {region}"))?;
                role.iter().try_for_each(|role| write!(f, " as {role}"))
            }
            Self::Export(name) => write!(f, "export {name}"),
            Self::Zones => f.write_str("zones"),
            Self::Schema(resource_type) => write!(f, "schema {resource_type}"),
            Self::Read { resource_type, identifier } => write!(f, "read {resource_type} {identifier}"),
            Self::Listed { resource_type, part } => write!(f, "listed {resource_type} {part}"),
            Self::LocalTemplate { logical_id, stack } => write!(f, "local {logical_id} {stack}"),
        }
    }
}

/// Why a query has no answer. Asking again would not help.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    Refused(Arc<Failure>),
    /// The source gave an empty reply, as a mock does to a call that it does not expect.
    Unknown,
    NotRecorded,
}

impl Gap {
    pub fn is_refusal(&self, code: &str) -> bool {
        matches!(self, Self::Refused(failure) if failure.code == code)
    }
}

/// The answer to a query.
#[derive(Clone, Debug)]
pub enum Fact {
    Answer(Value),
    Template(Arc<Document>),
    /// The parts of an answer that an evaluation used, by dotted path. `null` is a part known to be absent.
    Parts(Arc<BTreeMap<String, Value>>),
    Gap(Gap),
}

fn dotted(path: &[&str]) -> String {
    let mut dotted = String::new();
    path.iter().for_each(|key| syntax::push_key(&mut dotted, &key.replace('\\', "\\\\")));
    dotted
}

impl Fact {
    /// One part of the answer; `None` if the answer says that there is none.
    pub fn at(&self, path: &[&str]) -> Result<Option<Value>, Gap> {
        match self {
            Self::Answer(answer) => Ok(answer.at(path).cloned()),
            Self::Template(document) if path == [TEMPLATE_BODY] => Ok(Some(document.portable())),
            Self::Template(document) => Ok(document.at(path)),
            Self::Parts(parts) => {
                let part = parts.get(&dotted(path)).ok_or(Gap::NotRecorded)?;
                Ok((*part != Value::Null).then(|| part.clone()))
            }
            Self::Gap(gap) => Err(gap.clone()),
        }
    }
}

/// What was used of one answer.
pub type Used = Result<BTreeMap<String, Value>, Gap>;

/// Collects the parts of answers that evaluations use, by query. Nothing else reaches a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Recorder(Arc<Mutex<BTreeMap<String, Used>>>);

impl Recorder {
    pub fn note(&self, query: &Query, path: &[&str], part: &Result<Option<Value>, Gap>) {
        let mut used = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match part {
            Ok(part) => {
                if let Ok(parts) = used.entry(query.to_string()).or_insert_with(|| Ok(BTreeMap::new())) {
                    parts.insert(dotted(path), part.clone().into());
                }
            }
            Err(Gap::NotRecorded) => {}
            Err(gap) => drop(used.insert(query.to_string(), Err(gap.clone()))),
        }
    }

    pub fn take(&self) -> BTreeMap<String, Used> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The answers at hand.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub answers: HashMap<Query, Fact>,
    pub recorder: Option<Recorder>,
}
