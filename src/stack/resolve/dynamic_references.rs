//! What one `{{resolve:...}}` stands for, and the attributes that only hand one back.

use super::stored::{ReadBy, stored_value};
use crate::{
    lang::{DYNAMIC_REFERENCE, Language, Marked, Marks, References},
    report::{Reason, Resolved, Warning},
    resource_types,
    stack::world::{View, ViewKind, definitions, deployment},
    template::{BadReference, StoredValue, Text, Value},
};

/// The CDK's custom resource through which a stack imports from another region.
pub const EXPORT_READER: &str = "Custom::CrossRegionExportReader";

/// What CloudFormation does with the references in the properties of this entry of `Resources`.
pub fn references_in(resource: &Value) -> References {
    match resource.get("Type").and_then(Value::as_text) {
        Some(resource_type) if resource_types::is_custom(resource_type) => References::ResolvedUnlessSecret,
        _ => References::Resolved,
    }
}

pub fn dynamic_reference(view: &mut View<'_>, reference: &Text) -> Resolved<Marked> {
    if !view.settings().resolves_references {
        return Err(Reason::ReferencesNotResolved.into());
    }
    let stored = StoredValue::of_reference(reference).map_err(|bad| match bad {
        BadReference::Malformed(expected) => Reason::wrong_type(DYNAMIC_REFERENCE, expected, &reference.clone().into()),
        BadReference::Doubtful(case) => Reason::uncertain(DYNAMIC_REFERENCE, case),
    })?;
    let value = stored_value(view, &stored, ReadBy::CloudFormation, Marks::empty())?;
    if deployment::deployed_name(view)?.is_some() {
        view.warn(Warning::PresentReferences);
    }
    Ok(value)
}

/// An attribute of the CDK's export reader, or `None` for any other. CloudFormation resolves the references in the
/// reader's `imports`, and its handler answers with that very map.
pub fn reader_attribute(view: &mut View<'_>, logical_id: &str, attribute: &str) -> Resolved<Option<Marked>> {
    // The deployed view needs the value at the last deployment, and a reference gives only today's.
    if !view.settings().resolves_references || view.kind == ViewKind::Deployed {
        return Ok(None);
    }
    if definitions::declared_type(view, logical_id)?.is_none_or(|declared| declared != EXPORT_READER) {
        return Ok(None);
    }
    let path = ["Resources", logical_id, "Properties", "ReaderProps", "imports", attribute];
    let import = definitions::definition(view, &path)?;
    let Some(import) = import.filter(|import| import.as_text().is_some() && import.has_dynamic_reference()) else {
        return Ok(None);
    };
    let evaluated = Language::new(view).with_references(References::ResolvedUnlessSecret).evaluate(&import)?;
    Ok(evaluated.strictly()?)
}
