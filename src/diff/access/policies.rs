//! Compares the policies of one holder, and judges those of a resource and a role's trust.

use indexmap::IndexMap;

use super::{
    AccessKind, Reach, Shift,
    drafts::{Draft, both_ways},
    holdings::{Aspect, Declaration, Holder, Holding, Holdings, ResourceId},
    reach::Viewpoint,
    reading::Referents,
};
use crate::{
    policy::{self, Excess, Permissions, Policy, Symbols},
    resource_types::{access::Gives, is_credential_property},
    template::{Text, Value, json},
};

/// What an entry has in place of actions that cannot be read.
const UNREADABLE: &str = "(a policy that cannot be read)";

/// The policies of one holder at one moment.
#[derive(Default)]
pub(super) struct Policies {
    pub(super) permissions: Permissions,
    /// Each part that cannot be read, by its text, with its source.
    pub(super) unreadable: IndexMap<String, usize>,
    /// For each source, the changes on the way from the holder to it.
    causes: Vec<Vec<ResourceId>>,
}

impl Policies {
    pub(super) fn add_source(&mut self, causes: Vec<ResourceId>) -> usize {
        self.causes.push(causes);
        self.causes.len() - 1
    }

    pub(super) fn causes_of(&self, source: usize) -> &[ResourceId] {
        self.causes.get(source).map_or(&[], Vec::as_slice)
    }

    pub(super) fn add(&mut self, policy: Policy, source: usize, is_in_doubt: bool, symbols: &Symbols) {
        for mut statement in policy.statements {
            if is_in_doubt {
                statement.doubt(format!("source {source} is there"));
            }
            self.permissions.statements.push(statement);
        }
        let doubt = if is_in_doubt { "perhaps" } else { "" };
        let texts = policy.unreadable.iter().map(|part| format!("{doubt}{}", symbols.spelt_out(&part.to_string())));
        self.unreadable.extend(texts.map(|text| (text, source)));
    }

    /// The sources of the unreadable parts that `other` lacks.
    fn unreadable_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        self.unreadable.iter().filter(|(text, _)| !other.unreadable.contains_key(*text)).map(|(_, source)| *source)
    }
}

/// A part of a statement that is gained or lost, with what causes that if its own source does.
pub(super) struct Finding<'a> {
    pub(super) change: Shift,
    pub(super) excess: Excess<'a>,
    pub(super) causes: &'a [ResourceId],
}

impl Finding<'_> {
    pub(super) fn draft(&self, base: &Draft) -> Draft {
        let Excess { statement, is_certain, actions, resources, .. } = &self.excess;
        let (what, on, when) = (actions.clone(), resources.clone(), statement.condition.clone());
        Draft { change: self.change.if_certain(*is_certain), what, on, when, ..base.clone() }.caused_by(self.causes)
    }
}

/// What the `Allow` statements gain and lose.
pub(super) fn allowed<'a>(before: &'a Policies, after: &'a Policies, symbols: &Symbols) -> Vec<Finding<'a>> {
    let mut findings = Vec::new();
    for (change, old, new) in both_ways(before, after) {
        // A `Deny` or a boundary may be the cause, wherever that is declared.
        let is_limited = old.permissions.boundary.is_some() || old.permissions.statements.iter().any(|it| !it.allows());
        for excess in policy::newly_allowed(&old.permissions, &new.permissions, symbols) {
            let is_own_doing = !is_limited || !old.permissions.statements.contains(excess.statement);
            let causes = if is_own_doing { new.causes_of(excess.statement.source) } else { &[] };
            findings.push(Finding { change, excess, causes });
        }
    }
    findings
}

/// The `Deny` statements that go, as gains, and those that come, as losses.
pub(super) fn denied<'a>(before: &'a Policies, after: &'a Policies, symbols: &Symbols) -> Vec<Finding<'a>> {
    let lifted = |(change, old, new): (Shift, &'a Policies, &'a Policies)| {
        let finding =
            move |excess: Excess<'a>| Finding { change, causes: old.causes_of(excess.statement.source), excess };
        policy::lifted_denials(&old.permissions, &new.permissions, symbols).into_iter().map(finding)
    };
    both_ways(before, after).into_iter().flat_map(lifted).collect()
}

/// A part that cannot be read may allow anything as it comes. It may have been a `Deny`, if `has_more_to_allow`.
pub(super) fn unreadable(before: &Policies, after: &Policies, has_more_to_allow: bool, base: &Draft) -> Vec<Draft> {
    let draft =
        |change, policies: &Policies, source| base.with(change, UNREADABLE).caused_by(policies.causes_of(source));
    let as_it_goes = if has_more_to_allow { Shift::MayGain } else { Shift::MayLose };
    let come = after.unreadable_beyond(before).map(|source| draft(Shift::MayGain, after, source));
    come.chain(before.unreadable_beyond(after).map(|source| draft(as_it_goes, before, source))).collect()
}

pub(super) fn of_resource(
    holdings: &Holdings,
    holder: &Holder,
    aspect: &Aspect,
    holding: &Holding,
    symbols: &mut Symbols,
    referents: &Referents,
) -> Vec<Draft> {
    let [before, after] = [&holding.before, &holding.after].map(|declarations| {
        let mut policies = Policies::default();
        for declaration in declarations {
            let source = policies.add_source(Vec::from_iter(declaration.cause()));
            for document in declaration.values.iter().flat_map(|value| documents_in(declaration, value)) {
                let policy = Policy::read(&document, source, holdings.account_of(&declaration.source), symbols);
                policies.add(policy, source, declaration.is_in_doubt, symbols);
            }
        }
        policies
    });
    let name = holdings.name_of(holder);
    let kind = if *aspect == Aspect::Trust { AccessKind::Trust } else { AccessKind::Resource };
    let base = Draft::about(holder, name.clone(), kind, holding.causes());
    let account = holding.all().next().map_or("", |declaration| holdings.account_of(&declaration.source));
    let viewpoint = Viewpoint { account, symbols, referents };
    let stays = holdings.stays(holder);

    let mut findings: Vec<_> = allowed(&before, &after, symbols).into_iter().map(|finding| (finding, kind)).collect();
    if stays && kind == AccessKind::Resource {
        findings.extend(denied(&before, &after, symbols).into_iter().map(|finding| (finding, AccessKind::Guard)));
    }
    let mut drafts = Vec::new();
    for (finding, kind) in findings {
        let mut draft = Draft { kind, ..finding.draft(&base) };
        let statement = finding.excess.statement;
        if kind == AccessKind::Guard {
            draft.what = draft.what.iter().map(|action| format!("Deny {action}").into()).collect();
        }
        // A policy with no principal, such as a device's, is for whoever it is attached to.
        if statement.principal.is_none() && matches!(aspect, Aspect::Found(_)) {
            let kind = if kind == AccessKind::Guard { kind } else { AccessKind::Identity };
            drafts.push(Draft { kind, reach: Reach::Account, ..draft });
            continue;
        }
        if draft.on == ["*"] {
            draft.on = vec![name.clone()];
        }
        let mut by_reach: IndexMap<Reach, Vec<Text>> = IndexMap::new();
        for principal in &finding.excess.principals {
            let reach = viewpoint.of_principal(principal, statement);
            // Without a `Deny`, the account's own policies decide. What an `Allow` then gives has its own entry.
            let reach = if kind == AccessKind::Guard { reach.max(Reach::Account) } else { reach };
            by_reach.entry(reach).or_default().push(principal.clone());
        }
        drafts.extend(by_reach.into_iter().map(|(reach, who)| Draft { who, reach, ..draft.clone() }));
    }
    let anyone = Draft { who: vec!["(unknown)".into()], on: vec![name], reach: Reach::OtherAccount, ..base };
    drafts.extend(unreadable(&before, &after, stays, &anyone));
    if !after.unreadable.is_empty() && kind == AccessKind::Trust {
        drafts.extend(denied(&before, &after, symbols).iter().map(|it| it.draft(&anyone)).map(Draft::in_doubt));
    }
    drafts
}

/// The policy documents that a declared value amounts to.
fn documents_in(declaration: &Declaration, value: &Value) -> Vec<Value> {
    let document = |statement: Value| Value::record([("Version", "2012-10-17".into()), ("Statement", statement)]);
    match declaration.gives() {
        Some(Gives::Statement) => {
            let parsed = value.as_text().and_then(|text| json::parse(text).ok());
            vec![document(parsed.unwrap_or_else(|| value.clone()))]
        }
        Some(Gives::Permission(_)) if value.as_object().is_none() => vec![value.clone()],
        Some(Gives::Permission(conditions)) => permission(value, conditions).map(document).into_iter().collect(),
        Some(_) => vec![value.clone()],
        None => found_in(value),
    }
}

fn permission(properties: &Value, conditions: &[(&str, &str, &str)]) -> Option<Value> {
    let principal = properties.get("Principal")?;
    let is_service = principal.as_text().is_some_and(|name| name.contains('.') && !name.starts_with("arn:"));
    let mut tests: IndexMap<Text, Vec<(Text, Value)>> = IndexMap::new();
    for (path, operator, key) in conditions {
        // `InvokedViaFunctionUrl: false` is no condition.
        let is_set = |value: &&Value| *operator != "Bool" || value.to_string().trim_matches('"') != "false";
        if let Some(value) = properties.at(&path.split('.').collect::<Vec<_>>()).filter(is_set) {
            tests.entry((*operator).into()).or_default().push(((*key).into(), value.clone()));
        }
    }
    Some(Value::record([
        ("Effect", "Allow".into()),
        ("Action", properties.get("Action").cloned().unwrap_or_default()),
        ("Principal", Value::record([(if is_service { "Service" } else { "AWS" }, principal.clone())])),
        (
            "Condition",
            Value::object(tests.into_iter().map(|(operator, keys)| (operator, Value::object(keys))).collect()),
        ),
    ]))
}

/// Each part of a value that is a policy document, also within JSON text.
fn found_in(value: &Value) -> Vec<Value> {
    if policy::holds_statements(value) {
        return vec![value.clone()];
    }
    if let Some(text) = value.as_text().filter(|text| text.trim_start().starts_with('{') && text.contains("Statement"))
    {
        return json::parse(text).map_or_else(|_| vec![value.clone()], |parsed| found_in(&parsed));
    }
    let members = value.entries().iter().filter(|(key, _)| !is_credential_property(key)).map(|(_, member)| member);
    members.chain(value.as_list().unwrap_or_default()).flat_map(found_in).collect()
}
