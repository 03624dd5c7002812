//! Applies the rules of a type to one resource.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::{
    DeployedResource, Properties, Property,
    format::{Captures, match_shape, split_at_variable},
    rule::{Rule, Test, is_property},
    rules::{rules_for, toolkit_formats_any_id},
};
use crate::{place::Place, template::Text};

/// The attribute's value by the first rule that applies, or `None` if the resource must be read.
///
/// With an empty physical id, as for a new resource, only the rules that need no id apply.
///
/// With `as_toolkit`, an attribute that the toolkit's own evaluator formats is derived from any physical id.
pub fn derive<Wait>(
    resource: &DeployedResource<'_>,
    attribute: &str,
    as_toolkit: bool,
    properties: &mut Properties<'_, Wait>,
) -> Result<Option<Text>, Wait> {
    let takes_any_id = as_toolkit && toolkit_formats_any_id(resource.resource_type, attribute);
    for rule in rules_for(resource.resource_type, attribute) {
        let captures = if takes_any_id { Some(Vec::new()) } else { match_id(rule, resource.physical_id) };
        let Some(captures) = captures else { continue };
        let mut variables = Variables { resource, captures, properties };
        if let Some(value) = variables.value_by(rule, takes_any_id)? {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// The value of the first rule that applies to a resource that has no physical id yet.
pub(super) fn fill_from_properties<Wait>(
    rules: &[Rule],
    resource_type: &str,
    place: Option<&Place>,
    properties: &mut Properties<'_, Wait>,
) -> Result<Option<Text>, Wait> {
    let resource = DeployedResource { resource_type, physical_id: &Text::default(), place };
    let mut variables = Variables { resource: &resource, captures: Vec::new(), properties };
    for rule in rules {
        if let Some(value) = variables.value_by(rule, false)? {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// What the rule's shape captures, or `None` if the physical id does not have that shape.
fn match_id<'a>(rule: &Rule, physical_id: &'a str) -> Option<Captures<'a>> {
    match rule.shape {
        Some(shape) => match_shape(shape, physical_id),
        None if physical_id.starts_with("arn:") || physical_id.contains('|') => None,
        None => Some(Vec::new()),
    }
}

/// Why a rule gives no value.
enum NoValue<Wait> {
    /// A guard fails, or a variable is not known.
    DoesNotApply,
    /// The caller must fetch something before it can give a property.
    Wait(Wait),
}

/// What one rule can see of one resource.
struct Variables<'a, 'b, Wait> {
    resource: &'a DeployedResource<'a>,
    captures: Captures<'a>,
    properties: &'a mut Properties<'b, Wait>,
}

impl<Wait> Variables<'_, '_, Wait> {
    /// The rule's value, or `None` if it does not apply.
    fn value_by(&mut self, rule: &Rule, takes_any_id: bool) -> Result<Option<Text>, Wait> {
        match self.apply(rule, takes_any_id) {
            Ok(value) => Ok(Some(value.into())),
            Err(NoValue::DoesNotApply) => Ok(None),
            Err(NoValue::Wait(wait)) => Err(wait),
        }
    }

    fn apply(&mut self, rule: &Rule, takes_any_id: bool) -> Result<String, NoValue<Wait>> {
        for (variable, test) in rule.guards {
            if takes_any_id && *variable == "id" {
                continue;
            }
            if !self.passes(variable, test)? {
                return Err(NoValue::DoesNotApply);
            }
        }
        self.fill(rule.format)
    }

    fn passes(&mut self, variable: &str, test: &Test) -> Result<bool, NoValue<Wait>> {
        Ok(match test {
            Test::Absent => self.property(variable)? == Property::Absent,
            Test::OneOf(formats) => self.is_one_of(variable, formats)?,
            Test::StartsWith(prefix) => self.value(variable)?.starts_with(&self.fill(prefix)?),
            Test::EndsWith(suffix) => self.value(variable)?.ends_with(suffix),
            Test::IsNot(text) => self.value(variable)? != *text,
            Test::Slashed => is_slashed(&self.value(variable)?),
            Test::NoColon => !self.value(variable)?.contains(':'),
            Test::NoDot => !self.value(variable)?.contains('.'),
            Test::HasCapital => self.value(variable)?.contains(char::is_uppercase),
            Test::NoCapital => !self.value(variable)?.contains(char::is_uppercase),
            Test::Digits => self.value(variable)?.bytes().all(|byte| byte.is_ascii_digit()),
            Test::IpAddress => self.value(variable)?.parse::<Ipv4Addr>().is_ok(),
            Test::CanonicalCidr => is_canonical_cidr(&self.value(variable)?),
        })
    }

    fn is_one_of(&mut self, variable: &str, formats: &[&'static str]) -> Result<bool, NoValue<Wait>> {
        let value = self.value(variable)?;
        let mut is_found = false;
        for format in formats {
            is_found |= self.fill(format)? == value;
        }
        Ok(is_found)
    }

    fn fill(&mut self, mut format: &'static str) -> Result<String, NoValue<Wait>> {
        const LONG_ARN: usize = 128;
        let mut filled = String::with_capacity(LONG_ARN);
        while let Some(split) = split_at_variable(format) {
            filled.push_str(split.literal);
            filled.push_str(&self.value(split.variable)?);
            format = split.rest;
        }
        filled.push_str(format);
        Ok(filled)
    }

    fn value(&mut self, variable: &str) -> Result<Text, NoValue<Wait>> {
        let value = if is_property(variable) { self.property_or_default(variable)? } else { self.built_in(variable) };
        match value {
            // A service replaces an empty property with a value of its own, which no rule can know.
            Some(text) if !text.is_empty() => Ok(text),
            _ => Err(NoValue::DoesNotApply),
        }
    }

    fn property(&mut self, name: &str) -> Result<Property, NoValue<Wait>> {
        (self.properties)(name).map_err(NoValue::Wait)
    }

    /// The value of a variable such as `VpcId` or `Path=/`.
    fn property_or_default(&mut self, variable: &str) -> Result<Option<Text>, NoValue<Wait>> {
        let (name, default) = match variable.split_once('=') {
            Some((name, default)) => (name, Some(default)),
            None => (variable, None),
        };
        Ok(match self.property(name)? {
            Property::Text(text) => Some(text),
            Property::Absent => default.map(Text::from),
            Property::Unknown => None,
        })
    }

    /// The value of a variable that comes from the type, the physical id or the stack's place.
    fn built_in(&self, variable: &str) -> Option<Text> {
        let DeployedResource { resource_type, physical_id, place } = *self.resource;
        if let Some(position) = variable.strip_prefix("id.") {
            return physical_id.split('/').nth(position.parse().ok()?).map(Text::from);
        }
        match variable {
            "id" => Some(physical_id.clone()),
            "partition" => Some(place?.partition.clone()),
            "region" => Some(place?.region.clone()),
            "account" => Some(place?.account.clone()),
            "kind" => Some(resource_type.rsplit(':').next()?.to_ascii_lowercase().into()),
            _ => self.captures.iter().find(|(name, _)| *name == variable).map(|(_, text)| Text::new(text)),
        }
    }
}

fn is_slashed(path: &str) -> bool {
    path.starts_with('/') && path.ends_with('/')
}

fn is_canonical_cidr(text: &str) -> bool {
    text.parse::<Ipv4Net>().is_ok_and(|block| block.trunc().to_string() == text)
}
