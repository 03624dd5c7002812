//! What a resource or an output does with something that only one may have: a name, an identity or an export's name.

use ipnet::IpNet;

use crate::{
    report::Unanswered,
    resource_types::failures::{self, Identity, Reach, Sharing},
    template::Text,
};

/// A value, in a form that is equal only for values that surely are.
#[derive(Clone, Debug, Default)]
pub struct Term {
    /// Unless the value is known, it has a placeholder for each unknown part, and is not for people.
    pub text: String,
    pub is_known: bool,
    /// Whether it holds the id of a resource that is yet to be created, so that it is no deployed value.
    pub has_new_id: bool,
}

impl Term {
    /// Two unknown values that are spelt differently may still be equal.
    pub fn surely_differs_from(&self, other: &Self) -> bool {
        let is_settled = |term: &Self| term.is_known || term.has_new_id;
        self.text != other.text && is_settled(self) && is_settled(other)
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    Name { resource_type: Text, property: &'static str },
    Identity(&'static Identity),
    Export,
}

impl Kind {
    /// Claims clash only if this is the same.
    pub fn id(&self) -> &str {
        match self {
            Self::Name { resource_type, .. } => resource_type,
            Self::Identity(row) => row.id,
            Self::Export => "",
        }
    }

    pub fn sharing(&self) -> Sharing {
        if let Self::Identity(row) = self { row.sharing } else { Sharing::Never }
    }

    pub fn reach(&self) -> Reach {
        match self {
            Self::Name { resource_type, .. } => failures::reach_of(resource_type),
            Self::Identity(row) => failures::reach_of(row.resource_type),
            Self::Export => Reach::Region,
        }
    }
}

/// One name or identity.
#[derive(Clone, Debug, Default)]
pub struct Held {
    /// As the service reads them, less any range.
    pub parts: Vec<Term>,
    /// All the parts, as the template gives them. The last is the most particular.
    pub written: Vec<String>,
    pub range: Option<IpNet>,
    /// Resources with one owner may share the identity, as the listeners of one load balancer share a target group.
    pub owner: Option<Term>,
    /// Two resources with one identity and the same content may be merged.
    pub content: Option<Term>,
    /// Whether a message may quote it.
    pub is_shown: bool,
}

impl Held {
    pub fn is_known(&self) -> bool {
        self.parts.iter().all(|part| part.is_known)
    }

    /// Whether it is within, or owned by, a resource that is yet to be created.
    pub fn has_new_id(&self) -> bool {
        self.parts.iter().chain(&self.owner).any(|part| part.has_new_id)
    }

    pub fn key(&self) -> Vec<&str> {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let owners = [self, other].map(|held| held.owner.as_ref().map(|owner| &owner.text));
        self.key() == other.key() && self.range == other.range && matches!(owners, [a, b] if a == b)
    }

    /// For two with the same key.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.range.zip(other.range).is_none_or(|(a, b)| a.contains(&b.network()) || b.contains(&a.network()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It gets what it did not have, or its replacement gets what it has.
    Takes,
    Keeps,
    /// It gives that up in an update in place.
    EditsAway,
    /// It has that until it is deleted, in the clean-up at the end of the deployment.
    IsDeletedWith,
    /// It leaves its stack, and lives on with that.
    IsRetainedWith,
}

/// What the account says of something that is taken.
#[derive(Clone, Debug)]
pub enum InAccount {
    /// It is free, or was not looked for.
    NotFound,
    Found {
        /// The stack that has it, which only an export tells.
        stack: Option<Text>,
        /// Whether it may be a leftover that goes before the deployment starts.
        may_be_deleted_first: bool,
    },
    Unread(Unanswered),
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: Kind,
    /// The logical id of the resource, or the name of the output.
    pub claimant: Text,
    pub role: Role,
    /// `None` if the claimant gives up something that is not known.
    pub held: Option<Held>,
    pub is_certain: bool,
    /// Whether the claimant is added or removed as a whole.
    pub comes_or_goes: bool,
    /// What a claimant that takes has in `DependsOn`.
    pub dependencies: Vec<Text>,
    pub in_account: InAccount,
}

impl Claim {
    pub fn new(kind: Kind, claimant: &Text, role: Role, held: Option<Held>) -> Self {
        Self {
            kind,
            claimant: claimant.clone(),
            role,
            held,
            is_certain: false,
            comes_or_goes: false,
            dependencies: Vec::new(),
            in_account: InAccount::NotFound,
        }
    }
}
