//! Adds to a refusal what only the evaluator knows: where the expression stands, and how the parameters were given.

use super::{Circumstances, Refusal, ToolkitStack, blame, detectors::REFUSAL_CANCELS_STACK, refusal::Fault, sites};
use crate::{
    report::{ParameterProblem, Reason},
    stack::ParameterInput,
    template::{Text, Value},
};

impl ToolkitStack {
    pub(super) fn refusal(&self, expression: &Value, Fault { reason, path }: Fault) -> Refusal {
        let template = &self.stack.template.document;
        let sites = self.subjects.sites_of(template, expression);
        let reference = self.passed_reference(&reason).or_else(|| blame::reference(expression, &path));
        let place = blame::place(&self.stack, &sites, &path).map(|place| self.in_own_stack(place));
        // An expression that is not found may be that of any resource which hotswap is at work on.
        let suspects = if sites.is_empty() { self.subjects.resources(template) } else { sites };
        let spares_other_changes = suspects.iter().any(|site| !REFUSAL_CANCELS_STACK.contains(&site.resource_type()));
        let circumstances = Circumstances { place, reference, spares_other_changes, ..self.of_parameter(&reason) };
        Refusal::Unresolved(reason, circumstances.into())
    }

    /// For a failure that has no path. If `expression` is a part of a resource, a denied call makes hotswap fall back.
    pub(super) fn explained(&self, expression: &Value, refusal: Refusal) -> Refusal {
        let is_in_resource = !self.subjects.sites_of(&self.stack.template.document, expression).is_empty();
        match if is_in_resource { refusal.falling_back_if_denied() } else { refusal } {
            Refusal::Unresolved(reason, _) => self.refusal(expression, reason.into()),
            error @ Refusal::Error(_) => error,
        }
    }

    /// For a failure to find the name or the identifier of a resource. Hotswap catches none of those.
    pub(super) fn about_resource(&self, logical_id: &Text, what: &str, refusal: Refusal) -> Refusal {
        let Refusal::Unresolved(reason, _) = refusal else { return refusal };
        let sites = sites::resources(&self.stack.template.document, std::iter::once(logical_id));
        let resource = blame::place(&self.stack, &sites, "").unwrap_or_else(|| format!("resource '{logical_id}'"));
        let place = Some(self.in_own_stack(format!("the {what} of {resource}")));
        let circumstances = Circumstances { place, ..self.of_parameter(&reason) };
        Refusal::Unresolved(reason, circumstances.into())
    }

    fn in_own_stack(&self, place: String) -> String {
        if self.origin.is_some() { format!("{place} in nested stack '{}'", self.name()) } else { place }
    }

    /// What the parent stack passes to a parameter that is withheld, which says more than the `Ref` to that parameter.
    fn passed_reference(&self, reason: &Reason) -> Option<String> {
        let Reason::Parameter { name, problem: ParameterProblem::Withheld } = reason else { return None };
        let (_, passed) = self.origin.as_deref()?;
        Some(format!("{} (passed as '{name}')", blame::reference(passed.get(name)?, "")?))
    }

    fn of_parameter(&self, reason: &Reason) -> Circumstances {
        let Reason::Parameter { name, .. } = reason.root() else { return Circumstances::default() };
        let mut top = self;
        while let Some((parent, _)) = top.origin.as_deref() {
            top = parent;
        }
        let declaration = top.stack.template.document.at(&["Parameters", name]);
        let default = declaration.as_ref().and_then(|declaration| declaration.get("Default"));
        let is_given_default = matches!(top.stack.parameters.get(name), Some(ParameterInput::Value(given)) if Some(&given.value) == default);
        Circumstances {
            is_top_level_parameter: declaration.is_some(),
            is_default_filled_in: is_given_default && !self.family.settings.chosen_parameters.contains(name),
            ..Circumstances::default()
        }
    }
}
