//! Whether an attribute holds a secret that a template put there. It is decided from the text of the
//! templates, before any value is read.

use foldhash::HashMap;

use super::{
    Blocked, Evaluator, Fallback, Reason, Resolved, Step, Supplied, View,
    memo::Subject,
    mentions::{Mention, mentions},
    resources::Resource,
    settle,
};
use crate::{
    attributes::{self, NESTED_STACK, Secrecy},
    facts::Gap,
    limits,
    template::{Text, Value, syntax},
};

/// Even the start of one counts: CDK builds them from pieces.
fn starts_dynamic_reference(value: &Value) -> bool {
    value.any_text(&|text| syntax::dynamic_reference_start(text).is_some())
}

/// A snapshot that was recorded with `revealSecrets` holds a value, but not what would tell that it is secret.
fn is_unrecorded(reason: &Reason) -> bool {
    matches!(reason, Reason::Lookup { gap: Gap::NotRecorded, .. })
}

fn any(steps: Vec<Step<bool>>) -> Step<bool> {
    Ok(steps.into_iter().collect::<Result<Vec<_>, Blocked>>()?.contains(&true))
}

impl Evaluator<'_> {
    /// Fails on a secret attribute, unless secrets are to be revealed.
    pub(super) fn guard_secret(&mut self, resource: &Resource, attribute: &Text) -> Resolved<()> {
        // A revealed value that may be secret is treated as one, with no call to find out.
        let is_secret = match attributes::secrecy(&resource.resource_type, attribute) {
            Secrecy::Open if resource.resource_type != NESTED_STACK => false,
            Secrecy::Open if self.scope.reveal_secrets => false,
            _ if self.scope.reveal_secrets => true,
            _ => self.attribute_is_secret(&resource.logical_id, &resource.resource_type, attribute)?,
        };
        if is_secret { self.release_secret(&format!("{}.{attribute}", resource.logical_id)) } else { Ok(()) }
    }

    fn attribute_is_secret(&mut self, logical_id: &Text, resource_type: &str, attribute: &Text) -> Step<bool> {
        let verdict = self.once(Subject::IsSecret(logical_id.clone(), attribute.clone()), |it| {
            Ok(Value::Bool(match (attributes::secrecy(resource_type, attribute), attribute.strip_prefix("Outputs.")) {
                (_, Some(output)) if resource_type == NESTED_STACK => it.output_is_secret(logical_id, output)?,
                (Secrecy::AsProperty(property), _) => it.property_is_secret(logical_id, property)?,
                (secrecy, _) => secrecy == Secrecy::Secret,
            }))
        });
        Ok(settle(verdict)?.map_or(true, |verdict| verdict == Value::Bool(true)))
    }

    /// By the deployed property, or failing that by the given one.
    fn property_is_secret(&mut self, logical_id: &str, property: &str) -> Step<bool> {
        let path = ["Resources", logical_id, "Properties", property];
        match (settle(self.deployed_definition(&path))?, self.scope.template.at(&path)) {
            (Ok(Some(deployed)), _) => self.in_view(View::Deployed, |it| it.holds_secret(&deployed)),
            (Err(reason), _) if is_unrecorded(&reason) => Ok(true),
            (_, Some(given)) => self.in_view(View::Given, |it| it.holds_secret(&given)),
            _ => Ok(false),
        }
    }

    /// By the nested stack's deployed template, and by what this stack passes to it.
    fn output_is_secret(&mut self, logical_id: &Text, output: &str) -> Step<bool> {
        let stack = settle(self.resource(logical_id).and_then(|resource| self.physical_id(&resource)))?;
        let Ok(stack) = stack else { return Ok(self.is_known_secret(format_args!("/{logical_id}.{output}"))) };
        if self.scope.depth >= limits::STACK_DEPTH {
            return Ok(true);
        }
        let passed = settle(self.definition(&["Resources", logical_id, "Properties", "Parameters"]))?;
        let passed = passed.ok().flatten().unwrap_or_default();
        let verdicts: Vec<_> = passed.entries().iter().map(|(_, value)| self.holds_secret(value)).collect();
        let mut withheld = HashMap::default();
        for ((name, _), is_secret) in passed.entries().iter().zip(&verdicts) {
            if let Ok(true) = is_secret {
                withheld.insert(name.clone(), Supplied::Withheld);
            }
        }
        let child = self.scope.child(Some(stack), withheld, Fallback::Deployed);
        let is_secret = self.in_child(&child, |it| {
            it.in_view(View::Deployed, |it| match settle(it.deployed_definition(&["Outputs", output, "Value"]))? {
                Ok(Some(value)) => it.holds_secret(&value),
                other => Ok(other.is_err_and(|reason| is_unrecorded(&reason))),
            })
        });
        any(verdicts).and(is_secret)
    }

    /// Whether any branch of `expression` draws on a secret, in the present view.
    pub(super) fn holds_secret(&mut self, expression: &Value) -> Step<bool> {
        if starts_dynamic_reference(expression) {
            return Ok(true);
        }
        let mut found = Vec::new();
        mentions(expression, &mut found);
        any(found.iter().map(|mention| Ok(settle(self.mention_is_secret(mention))?.unwrap_or(true))).collect())
    }

    fn mention_is_secret(&mut self, mention: &Mention) -> Resolved<bool> {
        Ok(match mention {
            Mention::Anything => true,
            Mention::Published(name) => self.scope.app_secrets.contains(name),
            Mention::Name(name) if name.starts_with("AWS::") => false,
            Mention::Name(name) => match self.declaration(name)? {
                Some(declaration) => match self.supplied(name, true) {
                    Some(Supplied::Secret(_) | Supplied::Withheld) => true,
                    Some(Supplied::Value(value)) if starts_dynamic_reference(value) => true,
                    _ => declaration.no_echo || self.is_known_secret(format_args!(":{name}")),
                },
                None => self.declared_type(name)?.is_some_and(|it| attributes::ref_is_secret(&it)),
            },
            Mention::Attribute(resource, attribute) => {
                let declared_type = self.declared_type(resource)?.unwrap_or_default();
                self.attribute_is_secret(resource, &declared_type, attribute)?
            }
            Mention::Map(name) => {
                let path: Vec<&str> = ["Mappings"].into_iter().chain(name.as_deref()).collect();
                let maps = match self.context.view {
                    View::Given => self.definition(&path)?,
                    View::Deployed => self.deployed_definition(&path)?,
                };
                maps.as_ref().is_some_and(starts_dynamic_reference)
            }
        })
    }

    /// Whether the app's secrets have this stack's name with `suffix`.
    fn is_known_secret(&self, suffix: std::fmt::Arguments<'_>) -> bool {
        self.scope
            .planned_name
            .as_ref()
            .is_some_and(|it| self.scope.app_secrets.contains(format!("{it}{suffix}").as_str()))
    }

    /// What this stack adds to [`Scope::app_secrets`](super::Scope::app_secrets), given those known so far.
    pub fn app_secrets(&mut self, nested_stacks: &[Text]) -> Step<Vec<Text>> {
        let (stack, mut names) = (self.scope.planned_name.clone().unwrap_or_default(), Vec::new());
        for (name, output) in self.scope.template.at(&["Outputs"]).unwrap_or_default().entries() {
            if self.holds_secret(output.get("Value").unwrap_or(&Value::Null))? {
                names.push(format!("{stack}.{name}").into());
                let export = settle(self.value_of(output.at(&["Export", "Name"]).unwrap_or(&Value::Null)))?;
                names.extend(export.ok().flatten().and_then(|name| name.as_text().cloned()));
            }
        }
        for id in nested_stacks {
            let passed = self.scope.template.at(&["Resources", id, "Properties", "Parameters"]).unwrap_or_default();
            for (name, value) in passed.entries() {
                names.extend(self.holds_secret(value)?.then(|| format!("{stack}/{id}:{name}").into()));
            }
        }
        Ok(names)
    }
}
