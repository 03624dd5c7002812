//! Keeps CloudFormation's `?` out of live resources. Its read APIs give that for each character outside ASCII, so
//! deployed text with a `?` is used only if another source has text that fits it.

use super::{View, ViewKind, definitions::definition};
use crate::{
    compare::Likeness,
    report::{ParameterProblem, Reason, Resolved},
    template::{Text, Value},
};

/// Whether a read API may have put a `?` in this text. One that gave any other character outside ASCII has not.
pub fn may_have_lost_characters(text: &str) -> bool {
    text.contains('?') && text.is_ascii()
}

/// Whether this view must not use `deployed` as it is. The deployed view has its own, stricter check.
pub fn needs_restoring(view: &View<'_>, deployed: &str) -> bool {
    view.leniencies().restores_lost_text && view.kind != ViewKind::Deployed && may_have_lost_characters(deployed)
}

/// The candidate that a read API would give as `deployed`, if there is exactly one.
pub fn only_fit<'a>(deployed: &str, candidates: impl Iterator<Item = &'a Text>) -> Option<Text> {
    let mut fits = candidates.filter(|candidate| Likeness::default().texts(deployed, candidate));
    let first = fits.next()?;
    fits.all(|other| other == first).then(|| first.clone())
}

/// A parameter's real text, from its `Default` and its `AllowedValues`.
pub fn parameter(view: &mut View<'_>, name: &Text, deployed: &str) -> Resolved<Text> {
    let default = definition(view, &["Parameters", name, "Default"])?.unwrap_or_default();
    let allowed = definition(view, &["Parameters", name, "AllowedValues"])?.unwrap_or_default();
    let real = only_fit(deployed, allowed.texts().chain(default.as_text()));
    Ok(real.ok_or_else(|| Reason::parameter(name, ParameterProblem::LostCharacters))?)
}

/// A real physical id, from the property that names the resource.
pub fn physical_id(view: &mut View<'_>, logical_id: &Text, deployed: &str) -> Resolved<Text> {
    let properties: Value = definition(view, &["Resources", logical_id, "Properties"])?.unwrap_or_default();
    let real = only_fit(deployed, properties.entries().iter().filter_map(|(_, property)| property.as_text()));
    Ok(real.ok_or_else(|| Reason::LostCharacters(format!("physical id of '{logical_id}'")))?)
}
