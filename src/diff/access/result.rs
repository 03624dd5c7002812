//! One entry of a diff's `access`.

use serde::{Deserialize, Serialize};

use crate::template::{Text, Value};

/// Access that someone gains or loses, or may. It has only what is new or gone, and not the whole statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AccessChange {
    /// A guard that goes is a gain.
    pub change: Shift,
    /// What declares it.
    pub kind: AccessKind,
    /// Construct paths, ARNs, services, ranges of addresses, or `*`.
    pub who: Vec<String>,
    /// Actions, a managed policy, ports, or the guard.
    pub what: Vec<String>,
    /// Resolved, with `${Orders.Arn}` for what is not yet known.
    pub on: Vec<String>,
    /// The same, with each resource of the templates under its construct path, if there is such a resource.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_names: Vec<String>,
    /// The statement's condition.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Value>,
    /// Who gains or loses, by the widest class.
    pub reach: Reach,
    /// The logical ids in this stack whose change does it.
    pub resources: Vec<Text>,
}

/// Which way access changes, from the gravest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shift {
    /// Something is allowed that was not.
    Gain,
    /// That rests on what is not known.
    MayGain,
    /// Something that was allowed no longer is.
    Loss,
    /// That rests on what is not known.
    MayLose,
}

impl Shift {
    /// Whether access is gained, or may be.
    pub fn broadens(self) -> bool {
        self <= Self::MayGain
    }

    /// The same change, where it is not certain.
    pub(super) fn in_doubt(self) -> Self {
        if self.broadens() { Self::MayGain } else { Self::MayLose }
    }

    pub(super) fn if_certain(self, is_certain: bool) -> Self {
        if is_certain { self } else { self.in_doubt() }
    }
}

/// What declares some access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AccessKind {
    /// A policy of a role, a user or a group.
    Identity,
    /// A policy of a resource.
    Resource,
    /// Who may assume a role.
    Trust,
    /// A rule of a security group.
    Network,
    /// A boundary, a `Deny` of a resource, or a setting that keeps the public out.
    Guard,
}

/// How far outside the templates a change reaches, from the widest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// Anyone.
    Public,
    /// Another account, an organization, a federated user, or addresses that are not private.
    OtherAccount,
    /// The account, its principals outside the templates, a service, or private addresses.
    Account,
    /// A principal or a group of the templates.
    App,
}
