//! What a person calls an origin, or the place of an expression.

use foldhash::HashMap;

use crate::{
    command::{
        generated_names::{exported_value, is_generated},
        selection::dotted,
        selector::split_keys,
        targets::{AllStacks, candidate},
    },
    driver::Evaluation,
    report::{Origin, OriginKind},
    template::Text,
};

/// An expression's path, cut after the resource or the output that it is in.
pub struct Place<'a> {
    /// The resource's construct or logical path, or such as `Output Url of Prod/Api`.
    pub owner: String,
    pub construct_path: Option<&'a Text>,
    /// The rest of the path, without a leading `Properties`.
    pub inner_path: String,
}

pub struct Naming<'a> {
    by_label: HashMap<&'a Text, (&'a [Text], &'a Evaluation)>,
}

impl<'a> Naming<'a> {
    pub fn of(all: &'a AllStacks<'_>) -> Self {
        Self { by_label: all.iter().map(|(ids, stack)| (&stack.label, (ids.as_slice(), *stack))).collect() }
    }

    /// A resource of a stack that has no result has only its logical id.
    fn resource(&self, label: &Text, logical_id: &str) -> String {
        match self.by_label.get(label) {
            Some((stack_ids, stack)) => candidate(stack_ids, stack, &logical_id.into()).name(),
            None => format!("{label}/{logical_id}"),
        }
    }

    /// Such as `parameter Tier`, for an origin of a value in `home`.
    pub fn origin(&self, origin: &Origin, home: &Evaluation) -> String {
        let noun = origin.kind.noun();
        let label = origin.stack.as_ref().unwrap_or(&home.label);
        if let Some(value) = self.carried_by(&origin.name, &origin.from, home) {
            return format!("{noun} for {value}");
        }
        match (origin.kind, origin.name.split_once('.'), &origin.stack) {
            (OriginKind::Resource, ..) => format!("{noun} {}", self.resource(label, &origin.name)),
            (OriginKind::Attribute, Some((logical_id, attribute)), _) => {
                format!("{noun} {}.{attribute}", self.resource(label, logical_id))
            }
            (_, _, Some(stack)) => format!("{noun} {} of {stack}", origin.name),
            (_, _, None) => format!("{noun} {}", origin.name),
        }
    }

    /// Such as `Data/Orders.Arn`, if the CDK made `name` up to carry that value. `from` is what is behind the name.
    fn carried_by(&self, name: &str, from: &[Origin], home: &Evaluation) -> Option<String> {
        if !is_generated(name) {
            return None;
        }
        let mut chain = std::iter::successors(from.first(), |origin| origin.from.first());
        let is_value = |origin: &&Origin| matches!(origin.kind, OriginKind::Resource | OriginKind::Attribute);
        let Some(value) = chain.find(is_value) else { return exported_value(name) };
        let named = self.origin(value, home);
        Some(named.split_once(' ')?.1.to_owned())
    }

    pub fn place<'s>(&self, path: &str, stack: &'s Evaluation) -> Place<'s> {
        let keys = split_keys(path);
        let (section, key, inner_keys) = match keys.as_slice() {
            [section, key, inner_keys @ ..] => (section.as_str(), key.as_str(), inner_keys),
            _ => ("", path, [].as_slice()),
        };
        let inner_keys = match inner_keys {
            [first, rest @ ..] if first == "Properties" && !rest.is_empty() => rest,
            all => all,
        };
        let inner_path = dotted(inner_keys);
        if section == "Resources" {
            let owner = self.resource(&stack.label, key);
            return Place { owner, construct_path: stack.construct_paths.get(key), inner_path };
        }
        let origins = stack.origins.as_ref().and_then(|all| all.get(&format!("Outputs.{key}.Value")));
        if let Some(value) = self.carried_by(key, origins.map_or(&[], |found| &found.origins), stack) {
            return Place { owner: format!("Export of {value}"), construct_path: None, inner_path };
        }
        let owner =
            if self.by_label.len() > 1 { format!("Output {key} of {}", stack.label) } else { format!("Output {key}") };
        Place { owner, construct_path: None, inner_path }
    }
}
