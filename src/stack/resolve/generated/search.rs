//! Finds a resource that SAM generated in the listing of its stack.

use crate::{
    facts::{Facts, Query},
    report::{Reason, Resolved, ResourceProblem},
    stack::world::{View, definitions, deployment, given},
    template::Text,
};

/// SAM takes this many characters of a hash for a logical id.
pub(super) const HASH_LENGTH: usize = 10;

/// A resource whose hash has changed is listed beside its successor, with one of these, until the clean-up ends.
const LEAVING: [&str; 3] = ["DELETE_IN_PROGRESS", "DELETE_COMPLETE", "DELETE_SKIPPED"];

/// What a generated logical id may look like.
pub(super) enum IdShape {
    Exact(Text),
    /// This prefix, and a hash that a source template does not settle.
    Hashed(Text),
    /// A prefix and a hash, on a stage or a domain with this name.
    Named {
        prefix: Text,
        name: Text,
    },
}

pub(super) struct Search {
    /// The name as the template has it.
    pub(super) name: Text,
    pub(super) resource_type: &'static str,
    pub(super) shapes: Vec<IdShape>,
}

impl Search {
    /// The logical id of the one resource that fits.
    pub(super) fn run(&self, view: &mut View<'_>) -> Resolved<Text> {
        if let [IdShape::Exact(logical_id)] = self.shapes.as_slice()
            && given::given_id(view, logical_id).is_some()
        {
            return Ok(logical_id.clone());
        }
        if let Some(stack) = deployment::asked_name(view)? {
            view.want(Query::Resources(stack));
        }
        let stack = deployment::deployed_name(view)?.ok_or_else(|| deployment::no_stack(view, &self.name))?;
        let mut found = Vec::new();
        for shape in &self.shapes {
            for logical_id in self.ids_like(view, &stack, shape)? {
                if !found.contains(&logical_id) && self.may_be(view, &stack, &logical_id)? {
                    found.push(logical_id);
                }
            }
        }
        let problem = match found.as_slice() {
            [only] => return Ok(only.clone()),
            [] => ResourceProblem::NotDeployed,
            [one, other, ..] => ResourceProblem::Ambiguous(one.clone(), other.clone()),
        };
        Err(Reason::resource(&self.name, problem).into())
    }

    fn ids_like(&self, view: &mut View<'_>, stack: &Text, shape: &IdShape) -> Resolved<Vec<Text>> {
        let lookup_failed = Reason::lookup("ListStackResources");
        let (prefix, name) = match shape {
            IdShape::Exact(logical_id) => return Ok(vec![logical_id.clone()]),
            IdShape::Hashed(prefix) => (prefix, None),
            IdShape::Named { prefix, name } => (prefix, Some(name)),
        };
        let mut ids = view.logical_ids_of_type(stack.clone(), self.resource_type)?.map_err(&lookup_failed)?;
        ids.retain(|logical_id| logical_id.strip_prefix(prefix.as_str()).is_some_and(is_hash));
        let Some(name) = name else { return Ok(ids) };
        let mut named = Vec::new();
        for logical_id in ids {
            let physical_id = view.physical_id(stack.clone(), &logical_id)?.map_err(&lookup_failed)?;
            if physical_id.is_some_and(|physical_id| name_in(&physical_id) == name) {
                named.push(logical_id);
            }
        }
        Ok(named)
    }

    /// A resource that the template declares by itself is not one that SAM generates.
    fn may_be(&self, view: &mut View<'_>, stack: &Text, logical_id: &Text) -> Resolved<bool> {
        if *logical_id != self.name && definitions::declared_type(view, logical_id)?.is_some() {
            return Ok(false);
        }
        let listed = view.listed(stack, logical_id)?.map_err(Reason::lookup("ListStackResources"))?;
        Ok(listed.is_some_and(|listed| {
            listed.resource_type == self.resource_type && !LEAVING.contains(&listed.status.as_str())
        }))
    }
}

fn is_hash(text: &str) -> bool {
    text.len() == HASH_LENGTH && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// The physical id of a stage or a domain is its name. That of a private domain ends in `/domainnames/NAME+ID`.
fn name_in(physical_id: &str) -> &str {
    let private = physical_id.split_once("/domainnames/").and_then(|(_, rest)| rest.split_once('+'));
    private.map_or(physical_id, |(name, _)| name)
}
