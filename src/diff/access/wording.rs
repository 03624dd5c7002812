//! Turns drafts into the entries of each stack: symbols into text, and drafts that differ in one list into one entry.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::{
    AccessChange, AccessKind, Compared, Reach, Shift,
    drafts::Draft,
    holdings::{Holdings, ResourceId},
    reading::Lexicon,
};
use crate::{
    compare::Hole,
    resource_types::is_credential_property,
    stack::StackId,
    template::{Text, Value},
};

/// After a resource's ARN, these mean all that is in the resource.
const CONTENTS: [&str; 4] = ["", "/*", ":*", "/index/*"];

pub(super) fn entries(
    mut drafts: Vec<Draft>,
    holdings: &Holdings,
    lexicon: &Lexicon,
    stacks: &[Compared<'_>],
) -> Vec<Vec<AccessChange>> {
    if lexicon.symbols.is_overfull() {
        drafts = holdings
            .affected()
            .map(|((holder, _), holding)| {
                let draft = Draft::about(holder, holdings.name_of(holder), AccessKind::Identity, holding.causes());
                Draft { reach: Reach::Public, ..draft.with(Shift::MayGain, "(too many values to compare)") }
            })
            .collect();
    }
    let drafts = merged(merged(drafts, |draft| &mut draft.on), |draft| &mut draft.what);
    let words = Words { holdings, lexicon };
    let mut by_stack: HashMap<StackId, Vec<AccessChange>> = HashMap::default();
    for draft in drafts {
        let mut resources: IndexMap<StackId, IndexSet<Text>> = IndexMap::new();
        for ResourceId { stack, logical_id } in &draft.causes {
            resources.entry(*stack).or_default().insert(logical_id.clone());
        }
        for (stack, resources) in resources {
            by_stack.entry(stack).or_default().push(words.entry(&draft, resources.into_iter().collect()));
        }
    }
    let entries_of = |stack: &Compared<'_>| {
        let mut entries = by_stack.remove(&stack.id).unwrap_or_default();
        entries.iter_mut().for_each(|entry| entry.change = entry.change.if_certain(stack.is_certain));
        entries.sort_by_key(|entry| (!entry.change.broadens(), entry.reach, entry.change));
        entries
    };
    stacks.iter().map(entries_of).collect()
}

/// Merges the drafts that differ only in one list.
fn merged(drafts: Vec<Draft>, list_of: fn(&mut Draft) -> &mut Vec<Text>) -> Vec<Draft> {
    let mut groups: IndexMap<_, (Draft, IndexSet<Text>)> = IndexMap::new();
    for mut draft in drafts {
        let list = std::mem::take(list_of(&mut draft));
        let Draft { holder, change, kind, who, what, on, when, reach, causes } = draft.clone();
        let key =
            (holder, change, kind, [who, what, on], when.map(|when| when.to_string()), reach, causes, list.is_empty());
        groups.entry(key).or_insert_with(|| (draft, IndexSet::new())).1.extend(list);
    }
    let whole = |(mut draft, list): (Draft, IndexSet<Text>)| {
        list_of(&mut draft).extend(list);
        draft
    };
    groups.into_values().map(whole).collect()
}

struct Words<'a> {
    holdings: &'a Holdings,
    lexicon: &'a Lexicon,
}

impl Words<'_> {
    fn entry(&self, draft: &Draft, resources: Vec<Text>) -> AccessChange {
        let each = |texts: &[Text], word: fn(&Self, &str) -> String| -> Vec<String> {
            texts.iter().map(|text| word(self, text)).collect::<IndexSet<_>>().into_iter().collect()
        };
        let named = each(&draft.on, Self::named);
        // A peer is a `who` whichever way the traffic goes.
        let on = if draft.kind == AccessKind::Network { named.clone() } else { each(&draft.on, Self::resolved) };
        AccessChange {
            change: draft.change,
            kind: draft.kind,
            who: each(&draft.who, Self::principal),
            what: each(&draft.what, Self::resolved),
            on_names: if named == on { Vec::new() } else { named },
            on,
            when: draft.when.as_ref().map(|when| self.condition(when)),
            reach: draft.reach,
            resources,
        }
    }

    fn resolved(&self, text: &str) -> String {
        let mut resolved = String::new();
        for letter in text.chars() {
            match self.lexicon.shown.get(&letter) {
                Some(shown) => resolved += shown,
                None => resolved.push(letter),
            }
        }
        resolved
    }

    /// An ARN that is only built from a resource's name may be that of another account's role.
    fn principal(&self, text: &str) -> String {
        if text.chars().count() == 1 { self.named(text) } else { self.resolved(text) }
    }

    /// The construct path of the one resource that a text names, with any part of the resource in brackets.
    fn named(&self, text: &str) -> String {
        let life_of = |letter: char| self.holdings.lives.get(self.lexicon.referents.get(&letter)?);
        let mut resources = text.chars().filter_map(|letter| Some((life_of(letter)?, text.split_once(letter)?)));
        match resources.next() {
            Some((life, (start, part))) if !start.contains('*') && CONTENTS.contains(&part) => life.name.clone(),
            Some((life, (start, part))) if !start.contains('*') => format!("{} ({})", life.name, self.resolved(part)),
            _ => self.resolved(text),
        }
    }

    fn condition(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.resolved(text).into(),
            Value::List(items) => items.iter().map(|item| self.condition(item)).collect(),
            Value::Object(entries) => {
                let member = |(key, member): &(Text, Value)| {
                    let shown = if is_credential_property(key) {
                        Hole::secret(Vec::new()).name.into()
                    } else {
                        self.condition(member)
                    };
                    (self.resolved(key).into(), shown)
                };
                Value::object(entries.iter().map(member).collect())
            }
            scalar => scalar.clone(),
        }
    }
}
