//! What the text of a diff shows, under which names and in which order. The rest is the CDK's own bookkeeping.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::accepted::Accepted;
use crate::{
    diff::{Action, Change, IncompleteCode, ResourceDiff, StackDiff},
    driver::AppDiff,
    report::Warning,
    resource_types::CDK_METADATA,
    template::{Text, Value},
};

const CDK_METADATA_PREFIXES: [&str; 2] = ["aws:cdk:", "aws:asset:"];

pub struct Outline<'a> {
    /// One for each stack, nested or not. Those with problems come first, and then those that destroy data.
    pub sections: Vec<Section<'a>>,
    /// How many resources change in nothing but the CDK's own metadata.
    pub folded: usize,
    is_app: bool,
}

pub struct Section<'a> {
    pub heading: String,
    /// The name by which an origin refers to this stack.
    pub label: String,
    pub diff: &'a StackDiff,
    /// Those that destroy data come first.
    pub entries: Vec<Entry<'a>>,
    pub problems: Vec<Remark>,
    /// What was not compared in this very stack.
    pub gaps: Vec<Remark>,
    /// Whether `--accept` names the whole stack.
    pub is_accepted: bool,
}

/// A problem, or something that was not compared.
pub struct Remark {
    pub message: String,
    /// What to do, unless the message says that.
    pub remedy: Option<String>,
    pub is_accepted: bool,
    /// Whether the same is true of every stack of the app.
    is_app_wide: bool,
}

/// A resource that is shown.
pub struct Entry<'a> {
    /// Its construct path within the stack, or else its logical id.
    pub name: String,
    pub logical_id: &'a str,
    pub resource: &'a ResourceDiff,
    pub changes: Vec<&'a Change>,
    /// Whether it is a nested stack that has a section of its own.
    pub is_compared_stack: bool,
    pub puts_data_at_risk: bool,
    pub is_accepted: bool,
}

impl Section<'_> {
    pub fn has_changes(&self) -> bool {
        !self.entries.is_empty() || !self.diff.outputs.is_empty() || !self.diff.settings.is_empty()
    }

    /// The heading already tells of a stack that is not deployed.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let is_told = |warning: &Warning| {
            *warning == Warning::NotDeployed || (warning.is_also_a_gap() && !self.diff.incomplete.is_empty())
        };
        self.diff.warnings.iter().filter(move |warning| !is_told(warning))
    }
}

impl<'a> Outline<'a> {
    pub fn of(stacks: &'a AppDiff, accepted: &Accepted, is_app: bool) -> Self {
        let mut outline = Self { sections: Vec::new(), folded: 0, is_app };
        for (id, diff) in stacks {
            let label = if id.is_empty() { diff.stack_name.as_deref().unwrap_or_default() } else { id.as_str() };
            let heading = if label.is_empty() { "The template" } else { label };
            outline.add(heading.to_owned(), label.to_owned(), std::slice::from_ref(id), diff, accepted);
        }
        outline.sections.sort_by_key(|section| {
            (section.problems.is_empty(), !section.entries.iter().any(|entry| entry.resource.puts_data_at_risk()))
        });
        outline
    }

    /// A sentence that starts with its stack, if the call has several.
    pub fn said_of(&self, section: &Section<'_>, sentence: &str) -> String {
        let is_named = self.is_app || self.sections.len() > 1;
        if is_named { format!("{}: {sentence}", section.heading) } else { sentence.to_owned() }
    }

    /// What was not compared, in all stacks. What is true of the whole app is told once.
    pub fn gaps(&self) -> Vec<Remark> {
        let mut acceptance: IndexMap<String, bool> = IndexMap::new();
        for section in &self.sections {
            for gap in &section.gaps {
                let message = if gap.is_app_wide { gap.message.clone() } else { self.said_of(section, &gap.message) };
                *acceptance.entry(message).or_insert(true) &= gap.is_accepted;
            }
        }
        let remark = |(message, is_accepted)| Remark { message, remedy: None, is_accepted, is_app_wide: false };
        acceptance.into_iter().map(remark).collect()
    }

    fn add(&mut self, heading: String, label: String, ids: &[Text], diff: &'a StackDiff, accepted: &Accepted) {
        let problems = diff.problems.iter().map(|problem| Remark {
            message: problem.message.clone(),
            remedy: Some(problem.command_remedy().to_owned()),
            is_accepted: accepted.has_code(problem.code) || accepted.has_place(ids, problem.resource.as_ref()),
            is_app_wide: false,
        });
        let gaps = diff.incomplete.iter().filter_map(|gap| {
            Some(Remark {
                message: gap.for_command.clone()?,
                remedy: None,
                is_accepted: accepted.has_code(gap.code) || accepted.has_place(ids, gap.resource.as_ref()),
                is_app_wide: gap.code == IncompleteCode::MissingContext,
            })
        });
        let entries = self.entries(&heading, diff, |logical_id| accepted.has_place(ids, Some(logical_id)));
        self.sections.push(Section {
            heading: heading.clone(),
            label: label.clone(),
            diff,
            entries,
            problems: problems.collect(),
            gaps: gaps.collect(),
            is_accepted: accepted.has_place(ids, None),
        });

        for (logical_id, nested) in &diff.nested_stacks {
            let construct = diff.resources.get(logical_id).and_then(|resource| resource.construct_path.as_deref());
            let nested_heading = construct.map_or_else(|| format!("{heading}/{logical_id}"), construct_name);
            let nested_ids = [ids, std::slice::from_ref(logical_id)].concat();
            self.add(nested_heading, format!("{label}/{logical_id}"), &nested_ids, nested, accepted);
        }
    }

    fn entries(&mut self, heading: &str, diff: &'a StackDiff, is_accepted: impl Fn(&Text) -> bool) -> Vec<Entry<'a>> {
        let mut entries = Vec::new();
        for (logical_id, resource) in &diff.resources {
            let mut changes: Vec<&Change> = resource.changes.iter().filter(|change| !is_cdk_metadata(change)).collect();
            let is_update = matches!(resource.action, Action::Update | Action::MayUpdate);
            if resource.resource_type == CDK_METADATA
                || (is_update && changes.is_empty() && !resource.changes.is_empty())
            {
                self.folded += 1;
                continue;
            }
            let nested = diff.nested_stacks.get(logical_id);
            if is_update && nested.is_some_and(StackDiff::has_changes) {
                changes.retain(|change| !is_way_into_nested_stack(change));
                if changes.is_empty() {
                    continue;
                }
            }
            // The stores in a nested stack are judged, and accepted, one by one.
            let is_told_inside = resource.loses.is_empty() && nested.is_some_and(has_data_at_risk);
            entries.push(Entry {
                name: name_within(heading, logical_id, resource),
                logical_id,
                resource,
                changes,
                is_compared_stack: nested.is_some(),
                puts_data_at_risk: resource.puts_data_at_risk() && !is_told_inside,
                is_accepted: is_accepted(logical_id),
            });
        }
        tell_namesakes_apart(&mut entries);
        entries.sort_by_key(|Entry { resource, .. }| {
            (!resource.puts_data_at_risk(), !resource.action.is_destructive(), resource.retained)
        });
        entries
    }
}

fn has_data_at_risk(diff: &StackDiff) -> bool {
    diff.resources.values().any(ResourceDiff::puts_data_at_risk)
}

/// Whether a change is to a nested stack's template or parameters. The nested stack's own diff shows its effect.
fn is_way_into_nested_stack(change: &Change) -> bool {
    let mut keys = change.path.split('.');
    keys.next() == Some("Properties") && matches!(keys.next(), Some("TemplateURL" | "Location" | "Parameters"))
}

fn is_cdk_metadata(change: &Change) -> bool {
    let is_cdk_key = |key: &str| CDK_METADATA_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    if change.path != "Metadata" {
        return change.path.strip_prefix("Metadata.").is_some_and(is_cdk_key);
    }
    let has_only_cdk_keys =
        |side: &Value| side.as_object().is_some() && side.entries().iter().all(|(key, _)| is_cdk_key(key));
    change.before.iter().chain(&change.after).all(has_only_cdk_keys)
}

/// A construct path without the parts that the CDK adds below the construct that its user wrote.
fn construct_name(path: &str) -> String {
    if path.ends_with(".NestedStackResource")
        && let Some((stack, _)) = path.rsplit_once(".NestedStack/")
    {
        return stack.to_owned();
    }
    path.strip_suffix("/Resource").unwrap_or(path).to_owned()
}

fn name_within(heading: &str, logical_id: &str, resource: &ResourceDiff) -> String {
    let Some(path) = &resource.construct_path else {
        return logical_id.to_owned();
    };
    let name = construct_name(path);
    name.strip_prefix(&format!("{heading}/")).unwrap_or(&name).to_owned()
}

/// One construct may go under one logical id and come back under another.
fn tell_namesakes_apart(entries: &mut [Entry<'_>]) {
    let mut counts: HashMap<String, usize> = HashMap::default();
    for entry in entries.iter() {
        *counts.entry(entry.name.clone()).or_default() += 1;
    }
    for entry in entries {
        if counts.get(&entry.name).is_some_and(|count| *count > 1) {
            entry.name = format!("{} [{}]", entry.name, entry.logical_id);
        }
    }
}
