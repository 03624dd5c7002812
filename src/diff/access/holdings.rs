//! What each holder has before the deployment and after it, as the templates declare it.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use crate::{
    resource_types::{
        Replaces,
        access::{AccessRule, Direction, Gives},
    },
    stack::StackId,
    template::{Text, Value},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct ResourceId {
    pub(super) stack: StackId,
    pub(super) logical_id: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Resource(ResourceId),
    /// It is in none of the templates.
    Outside {
        resource_type: &'static str,
        /// The account and, for a regional type, the region.
        scope: Text,
        name: Text,
    },
}

/// What of a holder is compared by itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    Identity,
    Trust,
    Resource,
    Network(Direction),
    /// By its rule's path.
    Role(&'static str),
    /// By its rule's path.
    Setting(&'static str),
    /// The policies that no rule tells of, under this top-level property.
    Found(Text),
}

impl Aspect {
    pub(super) fn of(rule: &AccessRule) -> Self {
        match rule.gives {
            Gives::Policies | Gives::SamPolicies | Gives::Link(_) | Gives::Boundary => Self::Identity,
            Gives::Trust => Self::Trust,
            Gives::ResourcePolicy(_) | Gives::Permission(_) | Gives::Statement => Self::Resource,
            Gives::Rules(direction) => Self::Network(direction),
            Gives::Role => Self::Role(rule.path),
            Gives::Exposure { .. } | Gives::Blocks(_) | Gives::Unjudged(_) => Self::Setting(rule.path),
        }
    }
}

/// What one rule of one resource gives a holder at one moment. Its text may hold symbols.
#[derive(Clone)]
pub(super) struct Declaration {
    pub(super) source: ResourceId,
    /// A policy that was only found has none.
    pub(super) rule: Option<&'static AccessRule>,
    /// Whether the deployment changes what the rule reads.
    pub(super) is_touched: bool,
    /// Whether the source may not be there.
    pub(super) is_in_doubt: bool,
    pub(super) values: Vec<Value>,
    /// For an exposure, the values that say what is exposed.
    pub(super) scope: Vec<Value>,
    /// The policies, groups or roles that it names.
    pub(super) links: Vec<Holder>,
}

impl Declaration {
    pub(super) fn gives(&self) -> Option<&'static Gives> {
        self.rule.map(|rule| &rule.gives)
    }

    /// The source, if its change is a cause of what the holder gains or loses.
    pub(super) fn cause(&self) -> Option<ResourceId> {
        self.is_touched.then(|| self.source.clone())
    }
}

#[derive(Default)]
pub(super) struct Holding {
    pub(super) before: Vec<Declaration>,
    pub(super) after: Vec<Declaration>,
}

impl Holding {
    pub(super) fn all(&self) -> impl Iterator<Item = &Declaration> {
        self.before.iter().chain(&self.after)
    }

    pub(super) fn causes(&self) -> Vec<ResourceId> {
        self.all().filter_map(Declaration::cause).collect::<IndexSet<_>>().into_iter().collect()
    }
}

/// What the deployment does to a resource as a whole.
pub(super) struct Life {
    /// Its construct path, or else its logical id.
    pub(super) name: String,
    pub(super) resource_type: Text,
    pub(super) is_there_before: bool,
    /// Whether it may still be in the account, as one that is retained is.
    pub(super) is_there_after: bool,
    pub(super) replaces: Replaces,
}

#[derive(Default)]
pub(super) struct Holdings {
    pub(super) by_holder: IndexMap<(Holder, Aspect), Holding>,
    /// Those that a change touches, or whose policies or groups it touches.
    pub(super) affected: IndexSet<(Holder, Aspect)>,
    /// Each policy, group and role that some holder names.
    pub(super) attached: HashSet<Holder>,
    pub(super) lives: HashMap<ResourceId, Life>,
    /// The account of each stack that declares some of this.
    pub(super) accounts: HashMap<StackId, Text>,
}

impl Holdings {
    pub(super) fn affected(&self) -> impl Iterator<Item = (&(Holder, Aspect), &Holding)> {
        self.affected.iter().filter_map(|key| self.by_holder.get_key_value(key))
    }

    pub(super) fn identity_of(&self, holder: &Holder) -> Option<&Holding> {
        self.by_holder.get(&(holder.clone(), Aspect::Identity))
    }

    pub(super) fn life_of(&self, holder: &Holder) -> Option<&Life> {
        if let Holder::Resource(id) = holder { self.lives.get(id) } else { None }
    }

    /// Whether a holder is there both before and after. A guard that comes or goes with its resource is no news.
    pub(super) fn stays(&self, holder: &Holder) -> bool {
        self.life_of(holder).is_none_or(|life| life.is_there_before && life.is_there_after)
    }

    pub(super) fn name_of(&self, holder: &Holder) -> Text {
        match holder {
            Holder::Resource(id) => {
                self.lives.get(id).map_or_else(|| id.logical_id.clone(), |it| it.name.as_str().into())
            }
            Holder::Outside { name, .. } => name.clone(),
        }
    }

    pub(super) fn account_of(&self, source: &ResourceId) -> &str {
        self.accounts.get(&source.stack).map_or("", Text::as_str)
    }
}
