//! Turns a snapshot of format version 1 into one of version 2. No other file knows of a snapshot's age.
//!
//! Version 1 was written by releases that looked at fewer facts before they gave a value. What they took for granted
//! is spelt out here, so that a replay gives the values that its recording gave.

use std::collections::BTreeMap;

use super::entry::Entry;
use crate::{
    facts::{OPEN, Query, dotted},
    place::Place,
    template::Value,
};

/// By query.
type Facts = BTreeMap<String, Entry>;

/// The ARNs that version 1 derived with no look at the resource's properties: type, attribute, service and kind.
const UNGUARDED_ARNS: [[&str; 4]; 3] = [
    ["AWS::CloudTrail::Trail", "Arn", "cloudtrail", "trail/"],
    ["AWS::Lambda::EventSourceMapping", "EventSourceMappingArn", "lambda", "event-source-mapping:"],
    ["AWS::ServiceDiscovery::Service", "Arn", "servicediscovery", "service/"],
];

pub(super) fn from_version_1(facts: &mut Facts) {
    // In version 1 this query has an answer only if the recording revealed secrets.
    let withheld_secrets = facts.remove(&Query::Recording.to_string()).is_none();
    let stacks: Vec<String> =
        facts.keys().filter_map(|query| query.strip_prefix("stack ")).map(str::to_owned).collect();
    for stack in &stacks {
        add(facts, Query::Stack(stack.into()), "ParentId".to_owned(), Value::Null);
        add_unguarded_arns(facts, stack);
    }
    if withheld_secrets {
        for path in open_subjects(facts) {
            add(facts, Query::Recording, path, Value::Bool(true));
        }
    }
}

/// Adds a part, unless the query was refused or has that part.
fn add(facts: &mut Facts, query: Query, path: String, value: Value) {
    let entry = facts.entry(query.to_string()).or_default();
    if entry.is_answered() {
        entry.values.entry(path).or_insert(value);
    }
}

/// A recording that withheld secrets holds a parameter or an attribute only if that is no secret. That is true of an
/// output or an SSM parameter's `Value` only where the recording asked for the expression behind the value.
fn open_subjects(facts: &Facts) -> Vec<String> {
    let mut subjects = Vec::new();
    for (query, entry) in facts {
        let Some((kind, stack)) = query.split_once(' ') else { continue };
        let was_template_refused =
            facts.get(&Query::Template(stack.into()).to_string()).is_some_and(|template| !template.is_answered());
        for path in entry.paths() {
            let (sections, name): (&[&str], &str) = match (kind, path.split('.').collect::<Vec<_>>().as_slice()) {
                ("stack", ["Parameters", name, "Value"]) => (&["Parameters"], name),
                ("resources", [logical_id, "Type"]) if was_template_refused => (&["Attributes", "Values"], logical_id),
                ("resources", [logical_id, "Type"]) => (&["Attributes"], logical_id),
                ("template", ["Resources", logical_id, "Properties", "Value"]) => (&["Values"], logical_id),
                ("template", ["Outputs", name, "Value"]) => (&["Outputs"], name),
                ("stack" | "outputs", ["Outputs", name]) if was_template_refused => (&["Outputs"], name),
                _ => continue,
            };
            subjects.extend(sections.iter().map(|section| dotted(&[OPEN, stack, section, name])));
        }
    }
    subjects
}

/// Adds each of the [`UNGUARDED_ARNS`] as if Cloud Control had given it.
fn add_unguarded_arns(facts: &mut Facts, stack: &str) {
    let text = |query: Query, path: &str| facts.get(&query.to_string())?.values.get(path)?.as_text().cloned();
    let Some(place) = text(Query::Stack(stack.into()), "StackId").and_then(|id| Place::of_arn(&id)) else { return };
    let Some(listing) = facts.get(&Query::Resources(stack.into()).to_string()) else { return };
    let template = facts.get(&Query::Template(stack.into()).to_string());

    let mut reads = Vec::new();
    for (path, listed_type) in &listing.values {
        let row = UNGUARDED_ARNS.iter().find(|[resource_type, ..]| *listed_type == Value::from(*resource_type));
        let (Some(logical_id), Some([resource_type, attribute, service, kind])) = (path.strip_suffix(".Type"), row)
        else {
            continue;
        };
        let properties = format!("Resources.{logical_id}.Properties");
        let was_guarded = template.is_some_and(|template| template.paths().any(|path| path.starts_with(&properties)));
        if let Some(id) = text(Query::Resources(stack.into()), &format!("{logical_id}.PhysicalId"))
            && !was_guarded
            && !id.contains(':')
        {
            let arn = format!("arn:{}:{service}:{}:{}:{kind}{id}", place.partition, place.region, place.account);
            reads.push((Query::Read { resource_type: (*resource_type).into(), identifier: id }, *attribute, arn));
        }
    }
    for (query, attribute, arn) in reads {
        add(facts, query, attribute.to_owned(), arn.as_str().into());
    }
}
