//! A hotswap changes live resources and leaves the deployed template as it is, so no comparison of templates shows
//! what it did. The CDK keeps the template that it last hotswapped, which tells the resources.

use super::{baseline, deployed::digest_of};
use crate::{
    compare::Likeness,
    report::{Reason, Resolved},
    resource_types::{CDK_METADATA, is_nested_stack},
    stack::world::{View, deployment},
    template::{Text, Value},
};

/// The logical ids of the resources whose hotswapped properties are not those of the deployed template.
pub fn hotswapped_resources(view: &mut View<'_>) -> Resolved<Vec<Text>> {
    let cache = cache_of(view)?.unwrap_or_default();
    let template = cache.get("deployedRootTemplate").or(cache.get("deployedTemplate"));
    let Some(hotswapped) = template.and_then(|template| template.get("Resources")) else { return Ok(Vec::new()) };
    let Some(stack) = deployment::deployed_name(view)? else { return Ok(Vec::new()) };

    let differing = |deployed: &Value| {
        let differs = |(logical_id, resource): &&(Text, Value)| {
            let is_bookkeeping = |name: &Text| is_nested_stack(name) || name == CDK_METADATA;
            let properties_of = |resource: &Value| resource.get("Properties").cloned().unwrap_or_default();
            !resource.get("Type").and_then(Value::as_text).is_none_or(is_bookkeeping)
                && deployed
                    .get(logical_id)
                    .is_some_and(|old| !Likeness::default().values(&properties_of(old), &properties_of(resource)))
        };
        hotswapped.entries().iter().filter(differs).map(|(logical_id, _)| logical_id.clone()).collect()
    };
    let names = baseline::condensed(view, stack, &["$hotswapped", &digest_of(hotswapped)], &["Resources"], differing)?;
    Ok(names.map_err(Reason::lookup("GetTemplate"))?.unwrap_or_default().texts().cloned().collect())
}

/// The part of a top-level stack's cache that is about this stack.
fn cache_of(view: &mut View<'_>) -> Resolved<Option<Value>> {
    if let Some((mut parent, logical_id)) = view.in_parent() {
        return Ok(cache_of(&mut parent)?.and_then(|cache| cache.at(&["nestedStacks", &logical_id]).cloned()));
    }
    let Some(local) = view.stack().local.clone().filter(|local| local.has_hotswap_cache()) else { return Ok(None) };
    let environment = deployment::place_for_names(view)?.map(|place| format!("{}_{}", place.account, place.region));
    Ok(local.hotswap_cache(&environment.unwrap_or_default()).cloned())
}
