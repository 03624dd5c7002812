//! What a role, a user or a group gains and loses, with its managed policies, groups and boundary; and what a function
//! or the like does by acting as another role.

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::{
    AccessKind, Reach, Shift,
    drafts::{Draft, both_ways},
    holdings::{Declaration, Holder, Holding, Holdings, ResourceId},
    policies::{self, Finding, Policies},
};
use crate::{
    policy::{self, Policy, Symbols},
    resource_types::access::{GROUP, Gives, MANAGED_POLICY},
    stack::predict::Moment,
    step::with_room_to_recurse,
    template::Text,
};

/// All that an identity holds at one moment.
#[derive(Default)]
struct Identity {
    policies: Policies,
    /// The policies and groups whose statements are in no template, each with its source and whether it is surely held.
    outside: IndexMap<Text, (usize, bool)>,
    /// With whether it is surely there.
    boundary: Option<(Holder, bool)>,
    causes: IndexSet<ResourceId>,
}

impl Identity {
    /// Whether it may be allowed more than its statements show.
    fn has_unseen_policy(&self) -> bool {
        !self.outside.is_empty() || !self.policies.unreadable.is_empty()
    }
}

struct Collector<'a> {
    holdings: &'a Holdings,
    symbols: &'a mut Symbols,
    moment: Moment,
    seen: HashSet<(&'a Holder, bool)>,
    identity: Identity,
}

fn declarations_at(holding: &Holding, moment: Moment) -> &[Declaration] {
    if moment == Moment::Before { &holding.before } else { &holding.after }
}

fn identity_of(holdings: &Holdings, holders: &[Holder], moment: Moment, symbols: &mut Symbols) -> Identity {
    let mut collector =
        Collector { holdings, symbols, moment, seen: HashSet::default(), identity: Identity::default() };
    holders.iter().for_each(|holder| collector.add_holder(holder, &[], false));
    collector.identity
}

impl<'a> Collector<'a> {
    /// `way` has the changes among the links that lead to this holder.
    fn add_holder(&mut self, holder: &'a Holder, way: &[ResourceId], is_in_doubt: bool) {
        let holding = self.holdings.identity_of(holder).filter(|_| self.seen.insert((holder, is_in_doubt)));
        for declaration in holding.map(|holding| declarations_at(holding, self.moment)).unwrap_or_default() {
            let is_in_doubt = is_in_doubt || declaration.is_in_doubt;
            let causes = [way, declaration.cause().as_slice()].concat();
            self.identity.causes.extend(declaration.cause());
            let source = self.identity.policies.add_source(causes.clone());
            if matches!(declaration.gives(), Some(Gives::Boundary)) {
                self.identity.boundary = declaration.links.first().map(|boundary| (boundary.clone(), !is_in_doubt));
                continue;
            }
            self.add_documents(declaration, source, is_in_doubt);
            for link in &declaration.links {
                if !is_declared(self.holdings, link) {
                    let name = self.holdings.name_of(link);
                    let is_sure = !is_in_doubt && !self.symbols.has_unknown(&name);
                    let is_group = matches!(link, Holder::Outside { resource_type: GROUP, .. });
                    let noun = if is_group { "group" } else { "policy" };
                    self.identity.outside.insert(format!("{noun} {name}").into(), (source, is_sure));
                }
                with_room_to_recurse(|| self.add_holder(link, &causes, is_in_doubt));
            }
        }
    }

    fn add_documents(&mut self, declaration: &Declaration, source: usize, is_in_doubt: bool) {
        for value in &declaration.values {
            match (declaration.gives(), value.entries()) {
                // A managed policy is among the links.
                (Some(Gives::SamPolicies), []) => {}
                (Some(Gives::SamPolicies), [(template, arguments)]) if template != "Statement" => {
                    let name = format!("policy {template} {}", self.symbols.spelt_out(&arguments.to_string()));
                    let is_sure = !is_in_doubt && !self.symbols.has_unknown(&name);
                    self.identity.outside.insert(name.into(), (source, is_sure));
                }
                _ => {
                    let policy =
                        Policy::read(value, source, self.holdings.account_of(&declaration.source), self.symbols);
                    self.identity.policies.add(policy, source, is_in_doubt, self.symbols);
                }
            }
        }
    }
}

/// Whether a template has all the statements of a policy, a group or a role.
fn is_declared(holdings: &Holdings, holder: &Holder) -> bool {
    holdings.identity_of(holder).is_some() && matches!(holder, Holder::Resource(_))
}

pub(super) fn of_holder(holdings: &Holdings, holder: &Holder, symbols: &mut Symbols) -> Vec<Draft> {
    let is_policy = holdings.life_of(holder).is_some_and(|life| life.resource_type == MANAGED_POLICY);
    // A managed policy is told through its holders. One with none here may have some elsewhere, unless it is new.
    if is_policy && (holdings.attached.contains(holder) || !holdings.stays(holder)) {
        return Vec::new();
    }
    let holders = std::slice::from_ref(holder);
    let [before, after] = [Moment::Before, Moment::After].map(|moment| identity_of(holdings, holders, moment, symbols));
    let name = holdings.name_of(holder);
    let is_unknown = symbols.has_unknown(&name);
    let mut base = Draft::about(holder, name, AccessKind::Identity, Vec::new());
    if is_policy {
        base.reach = Reach::Account;
    }
    let has_policies_elsewhere = is_policy || matches!(holder, Holder::Outside { .. });
    let drafts = compare(holdings, [before, after], has_policies_elsewhere, base, symbols);
    drafts.into_iter().map(|draft| if is_unknown { draft.in_doubt() } else { draft }).collect()
}

pub(super) fn of_role_swap(
    holdings: &Holdings,
    holder: &Holder,
    holding: &Holding,
    symbols: &mut Symbols,
) -> Vec<Draft> {
    let roles_in =
        |declarations: &[Declaration]| -> Vec<Holder> { declarations.iter().flat_map(|it| it.links.clone()).collect() };
    let [old_roles, new_roles] = [&holding.before, &holding.after].map(|declarations| roles_in(declarations));
    if old_roles == new_roles || !holdings.stays(holder) {
        return Vec::new();
    }
    let base = Draft::about(holder, holdings.name_of(holder), AccessKind::Identity, holding.causes());
    if !new_roles.is_empty() && !old_roles.iter().chain(&new_roles).all(|role| is_declared(holdings, role)) {
        return new_roles
            .iter()
            .map(|role| base.with(Shift::MayGain, format!("role {}", holdings.name_of(role))))
            .collect();
    }
    let gone = old_roles.iter().filter(|role| !is_declared(holdings, role));
    let mut drafts: Vec<Draft> =
        gone.map(|role| base.with(Shift::MayLose, format!("role {}", holdings.name_of(role)))).collect();
    // With no role, a function of SAM's acts as one that is made from its own policies.
    let [before, after] = [(old_roles, Moment::Before), (new_roles, Moment::After)].map(|(roles, moment)| {
        identity_of(holdings, if roles.is_empty() { std::slice::from_ref(holder) } else { &roles }, moment, symbols)
    });
    let causes = base.causes.clone();
    drafts.extend(compare(holdings, [before, after], false, base, symbols).into_iter().map(|it| it.caused_by(&causes)));
    drafts
}

fn compare(
    holdings: &Holdings,
    [mut before, mut after]: [Identity; 2],
    has_policies_elsewhere: bool,
    mut base: Draft,
    symbols: &mut Symbols,
) -> Vec<Draft> {
    let limits = [(&before, Moment::Before), (&after, Moment::After)].map(|(identity, moment)| {
        let (boundary, _) = identity.boundary.as_ref().filter(|(boundary, _)| is_declared(holdings, boundary))?;
        Some(identity_of(holdings, std::slice::from_ref(boundary), moment, symbols))
    });
    let causes = [&before, &after].into_iter().chain(limits.iter().flatten()).flat_map(|identity| &identity.causes);
    base.causes = base.causes.iter().chain(causes).cloned().collect::<IndexSet<_>>().into_iter().collect();

    let mut drafts = Vec::new();
    if holdings.stays(&base.holder) {
        drafts.extend(boundary_change(holdings, [&before, &after], &limits, &base));
    }
    let is_outside = |(identity, limit): (&Identity, &Option<Identity>)| {
        identity.boundary.is_some() && limit.as_ref().is_none_or(Identity::has_unseen_policy)
    };
    if ![&before, &after].into_iter().zip(&limits).any(is_outside) {
        [before.policies.permissions.boundary, after.policies.permissions.boundary] =
            limits.map(|limit| Some(limit?.policies.permissions.statements));
    }

    drafts.extend(policies::allowed(&before.policies, &after.policies, symbols).iter().map(|it| it.draft(&base)));
    drafts.extend(outside_changes(&before, &after, &base));
    let has_unseen = |identity: &Identity| has_policies_elsewhere || identity.has_unseen_policy();
    let has_more_to_allow = has_unseen(&after) || after.policies.permissions.statements.iter().any(|it| it.allows());
    drafts.extend(policies::unreadable(&before.policies, &after.policies, has_more_to_allow, &base));

    // A policy that is not seen may allow what a `Deny` or a boundary no longer holds back.
    if has_unseen(&before) && has_unseen(&after) {
        let mut findings = policies::denied(&before.policies, &after.policies, symbols);
        for (change, old, new) in both_ways(&before.policies.permissions, &after.policies.permissions) {
            let wider = policy::widened_boundary(old, new, symbols);
            findings.extend(wider.into_iter().map(|excess| Finding { change, excess, causes: &[] }));
        }
        // The source of a boundary's statement is not one of the holder's.
        let has_boundary = before.boundary.is_some() || after.boundary.is_some();
        let finding_draft =
            |it: Finding<'_>| Finding { causes: if has_boundary { &[] } else { it.causes }, ..it }.draft(&base);
        drafts.extend(findings.into_iter().map(finding_draft).map(Draft::in_doubt));
    }
    drafts
}

/// A boundary that comes, goes or gives way to another. Two that the templates declare are compared by their statements.
fn boundary_change(
    holdings: &Holdings,
    [before, after]: [&Identity; 2],
    [old_limit, new_limit]: &[Option<Identity>; 2],
    base: &Draft,
) -> Option<Draft> {
    let is_read = |limit: &Option<Identity>| limit.as_ref().is_some_and(|limit| !limit.has_unseen_policy());
    let has_causes = [old_limit, new_limit].into_iter().flatten().any(|limit| !limit.causes.is_empty());
    let (change, boundary) = match (&before.boundary, &after.boundary) {
        (None, None) => return None,
        (Some((old, _)), None) => (Shift::Gain, old),
        (None, Some((new, is_sure))) => (Shift::Loss.if_certain(*is_sure), new),
        _ if is_read(old_limit) && is_read(new_limit) => return None,
        (Some((old, _)), Some((new, _))) if old == new && !has_causes => return None,
        (Some((old, _)), Some(_)) => (Shift::MayGain, old),
    };
    Some(Draft {
        kind: AccessKind::Guard,
        on: vec![holdings.name_of(boundary)],
        ..base.with(change, "PermissionsBoundary")
    })
}

/// A policy that comes as another goes may be the narrower of the two.
fn outside_changes(before: &Identity, after: &Identity, base: &Draft) -> Vec<Draft> {
    let is_kept = |name: &Text, other: &Identity| other.outside.contains_key(name);
    let is_swap = both_ways(before, after).iter().all(|(_, old, new)| new.outside.keys().any(|it| !is_kept(it, old)));
    let mut drafts = Vec::new();
    for (change, old, new) in both_ways(before, after) {
        for (name, (source, is_sure)) in &new.outside {
            let was_sure = old.outside.get(name).map(|(_, is_sure)| *is_sure);
            if was_sure >= Some(*is_sure) {
                continue;
            }
            let change = change.if_certain(*is_sure && !is_swap && was_sure.is_none());
            drafts.push(base.with(change, name.clone()).caused_by(new.policies.causes_of(*source)));
        }
    }
    drafts
}

/// What a group gains is not told again of each user that stays in it.
pub(super) fn drop_what_groups_tell(holdings: &Holdings, drafts: &mut Vec<Draft>) {
    let key = |holder: &Holder, draft: &Draft| {
        let when = draft.when.as_ref().map(ToString::to_string);
        (holder.clone(), draft.change, draft.kind, draft.what.clone(), draft.on.clone(), when)
    };
    let of_groups = drafts.iter().filter(|draft| holdings.attached.contains(&draft.holder));
    let told: HashSet<_> = of_groups.map(|draft| key(&draft.holder, draft)).collect();
    drafts.retain(|draft| {
        let Some(Holding { before, after }) = holdings.identity_of(&draft.holder).filter(|_| !told.is_empty()) else {
            return true;
        };
        let lasting =
            before.iter().flat_map(|it| &it.links).filter(|link| after.iter().any(|it| it.links.contains(link)));
        !lasting.filter(|group| **group != draft.holder).any(|group| told.contains(&key(group, draft)))
    });
}
