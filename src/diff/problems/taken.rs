//! Finds each claim that takes what something else still has, in any stack of the call or in the account.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{
    claim::{Claim, Held, InAccount, Kind, Role},
    sites::{Address, Call, Compared, Verdict},
    taken_wording::{self as wording, Clash},
};
use crate::{
    diff::ProblemCode,
    report::Warning,
    resource_types::failures::{Reach, Sharing},
    template::Text,
};

/// A claim, with its stack.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub stack: &'a Compared<'a>,
    pub claim: &'a Claim,
    /// Its place among all the claims of the call.
    order: usize,
}

impl Party<'_> {
    pub fn tree(&self) -> usize {
        self.stack.address.tree
    }

    pub fn is_in_stack_of(&self, other: &Self) -> bool {
        self.stack.address == other.stack.address
    }

    pub fn is(&self, other: &Self) -> bool {
        self.is_in_stack_of(other) && self.claim.claimant == other.claim.claimant
    }
}

/// Claims clash only within one of these: a kind, and the account and the region, as far as they matter.
type Space<'a> = (&'a str, Option<&'a Text>, Option<&'a Text>);

/// From the mildest to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Passes,
    Harms,
    MayFail,
    Fails,
}

struct Index<'a> {
    call: &'a Call<'a>,
    by_key: HashMap<(Space<'a>, Vec<&'a str>), Vec<Party<'a>>>,
    /// Those that give up something unknown.
    vague: HashMap<Space<'a>, Vec<Party<'a>>>,
    /// The resources that the pass over names has blamed, by their tree and their path in it.
    blamed: HashSet<(usize, String)>,
}

pub(super) fn verdicts<'a>(call: &'a Call<'a>) -> Vec<(Address, Verdict)> {
    let claims = call.stacks.iter().flat_map(|stack| stack.delta.claims.iter().map(move |claim| (stack, claim)));
    let parties: Vec<Party<'a>> =
        claims.zip(0..).map(|((stack, claim), order)| Party { stack, claim, order }).collect();
    let index = Index::of(call, &parties);

    let mut verdicts = Vec::new();
    let mut unread: IndexMap<(&Address, String), Vec<&str>> = IndexMap::new();
    for taker in parties.iter().filter(|party| party.claim.role == Role::Takes) {
        let Some(held) = &taker.claim.held else { continue };
        let address = &taker.stack.address;
        if matches!(taker.claim.kind, Kind::Name { .. })
            && index.blamed.contains(&path_of(address, &taker.claim.claimant))
        {
            continue;
        }
        match (index.judge(taker, held), &taker.claim.in_account) {
            (Some(verdict), _) => verdicts.push((address.clone(), verdict)),
            (None, InAccount::Unread(read)) => {
                unread.entry((address, wording::why_unread(read))).or_default().push(&taker.claim.claimant);
            }
            (None, _) => {}
        }
    }
    for ((address, why), claimants) in unread {
        verdicts.push((address.clone(), Verdict::Warns(Warning::NotLookedFor { names: claimants.join("', '"), why })));
    }
    verdicts
}

fn path_of(address: &Address, logical_id: &str) -> (usize, String) {
    (address.tree, address.path.iter().map(Text::as_str).chain([logical_id]).collect::<Vec<_>>().join("/"))
}

fn space_of<'a>(call: &Call<'a>, party: &Party<'a>) -> Space<'a> {
    let reach = party.claim.kind.reach();
    let site = call.site(party.tree()).filter(|_| reach != Reach::World);
    let region = site.and_then(|site| site.region.as_ref()).filter(|_| reach == Reach::Region);
    (party.claim.kind.id(), site.and_then(|site| site.account.as_ref()), region)
}

impl<'a> Index<'a> {
    fn of(call: &'a Call<'a>, parties: &[Party<'a>]) -> Self {
        let mut index =
            Self { call, by_key: HashMap::default(), vague: HashMap::default(), blamed: HashSet::default() };
        for party in parties {
            let space = space_of(call, party);
            match &party.claim.held {
                Some(held) => index.by_key.entry((space, held.key())).or_default().push(*party),
                None => index.vague.entry(space).or_default().push(*party),
            }
        }
        for stack in &call.stacks {
            let about_names = stack.delta.problems.iter().filter(|it| it.code == ProblemCode::CustomNameReplaced);
            index.blamed.extend(about_names.filter_map(|it| Some(path_of(&stack.address, it.resource.as_ref()?))));
        }
        index
    }

    fn judge(&self, taker: &Party<'a>, held: &'a Held) -> Option<Verdict> {
        let same_key = self.by_key.get(&(space_of(self.call, taker), held.key())).into_iter().flatten();
        let rivals = same_key.filter(|rival| rival.claim.held.as_ref().is_some_and(|theirs| held.overlaps(theirs)));
        let mut worst = (Outcome::Passes, None);
        // What the account has is then no news.
        let mut has_deployed_rival = false;
        for rival in rivals {
            has_deployed_rival |= rival.claim.role != Role::Takes;
            let outcome = self.outcome(taker, held, rival);
            if outcome > worst.0 {
                worst = (outcome, Some(rival));
            }
            if outcome == Outcome::Fails {
                break;
            }
        }
        if let (InAccount::Found { stack, may_be_deleted_first }, false) = (&taker.claim.in_account, has_deployed_rival)
            && (stack.is_none() || stack.as_ref() != taker.stack.name)
            && worst.0 != Outcome::Fails
        {
            let is_certain =
                taker.claim.is_certain && !may_be_deleted_first && !self.may_be_freed(taker, stack.as_ref());
            return Some(Verdict::of(wording::in_account(taker, held, stack.as_ref()), is_certain));
        }
        let clash = Clash { call: self.call, taker, held, rival: worst.1? };
        Some(match worst.0 {
            Outcome::Harms => Verdict::Warns(Warning::Harm(clash.merging())),
            outcome => Verdict::of(clash.problem(), outcome == Outcome::Fails),
        })
    }

    /// Whether the holder in the account may be in a selected stack after all, and let go in time.
    fn may_be_freed(&self, taker: &Party<'a>, holding_stack: Option<&Text>) -> bool {
        let may_come_first = |tree: usize| !self.call.is_before(taker.tree(), tree);
        let mut trees = self.call.trees.iter().zip(0..);
        if let Some(name) = holding_stack {
            // The name of a nested stack starts as that of its parent does.
            let may_hold = |parent: &Text| name.starts_with(parent.get(..20).unwrap_or(parent));
            return self.call.stacks.iter().any(|stack| stack.name == Some(name))
                || trees.any(|(tree, at)| tree.has_gap && tree.name.is_none_or(may_hold) && may_come_first(at));
        }
        let is_in_time = |rival: &Party<'a>| match rival.claim.role {
            Role::EditsAway => !rival.is(taker) && may_come_first(rival.tree()),
            Role::IsDeletedWith => rival.tree() != taker.tree() && may_come_first(rival.tree()),
            _ => false,
        };
        self.vague.get(&space_of(self.call, taker)).is_some_and(|vague| vague.iter().any(is_in_time))
            || trees.any(|(tree, at)| tree.has_gap && at != taker.tree() && may_come_first(at))
    }

    fn outcome(&self, taker: &Party<'a>, held: &Held, rival: &Party<'a>) -> Outcome {
        let by_order = self.by_order(taker, held, rival);
        let Some(theirs) = rival.claim.held.as_ref().filter(|_| by_order != Outcome::Passes) else { return by_order };
        let is_certain = taker.claim.is_certain && rival.claim.is_certain && self.share_a_place(taker, rival);
        let outcome = if is_certain { by_order } else { Outcome::MayFail };

        let merged = if rival.claim.role == Role::IsDeletedWith { Outcome::Harms } else { Outcome::Passes };
        match (taker.claim.kind.sharing(), held.owner.as_ref().zip(theirs.owner.as_ref())) {
            (Sharing::Never, _) => outcome,
            (Sharing::WithSame(_), Some((ours, theirs))) if ours.surely_differs_from(theirs) => outcome,
            (Sharing::WithSame(_), _) => Outcome::Passes,
            (Sharing::Merges, _) => merged,
            (Sharing::MergesIfSame(_), _) => match held.content.as_ref().zip(theirs.content.as_ref()) {
                Some((ours, theirs)) if ours.surely_differs_from(theirs) => outcome,
                Some((ours, theirs)) if ours.text == theirs.text && merged == Outcome::Harms => merged,
                _ => Outcome::MayFail,
            },
            (Sharing::OverwritesIfBothNew, _) if rival.claim.role == Role::Takes => Outcome::MayFail,
            (Sharing::OverwritesIfBothNew, _) => outcome,
        }
    }

    /// Whether the rival has the thing at the time when the taker needs it.
    fn by_order(&self, taker: &Party<'a>, held: &Held, rival: &Party<'a>) -> Outcome {
        let (ours, theirs) = (taker.tree(), rival.tree());
        if ours != theirs && self.is_one_stack(ours, theirs) {
            return Outcome::Passes;
        }
        match rival.claim.role {
            // Of two that take the same, only the later is blamed.
            Role::Takes if rival.is(taker) || self.call.is_before(ours, theirs) => Outcome::Passes,
            Role::Takes if rival.order > taker.order && !self.call.is_before(theirs, ours) => Outcome::Passes,
            Role::Keeps | Role::EditsAway if rival.is(taker) => Outcome::Passes,
            Role::Takes | Role::Keeps => Outcome::Fails,
            Role::EditsAway if taker.is_in_stack_of(rival) => {
                let is_export = matches!(taker.claim.kind, Kind::Export);
                let waits = taker.claim.dependencies.contains(&rival.claim.claimant);
                if is_export || waits { Outcome::Passes } else { Outcome::MayFail }
            }
            Role::EditsAway if ours == theirs => Outcome::MayFail,
            // The pass over names has these.
            _ if ours == theirs && matches!(taker.claim.kind, Kind::Name { .. }) && held.is_known() => Outcome::Passes,
            Role::IsRetainedWith => Outcome::Fails,
            _ if ours == theirs || self.call.is_before(ours, theirs) => Outcome::Fails,
            _ if self.call.is_before(theirs, ours) => Outcome::Passes,
            _ => Outcome::MayFail,
        }
    }

    /// Two stages with no fixed environment may give one stack name, and are then meant for different accounts.
    fn is_one_stack(&self, ours: usize, theirs: usize) -> bool {
        let [ours, theirs] = [ours, theirs].map(|tree| {
            let tree = self.call.trees.get(tree)?;
            Some((tree.name?, &tree.site?.account, &tree.site?.region))
        });
        ours.is_some() && ours == theirs
    }

    /// For two in one space, in which the account or the region may be unknown.
    fn share_a_place(&self, taker: &Party<'a>, rival: &Party<'a>) -> bool {
        let (_, account, region) = space_of(self.call, taker);
        taker.tree() == rival.tree()
            || match taker.claim.kind.reach() {
                Reach::World => true,
                Reach::Account => account.is_some(),
                Reach::Region => account.is_some() && region.is_some(),
            }
    }
}
