//! The logical ids that SAM gives to the resources behind `Worker.Alias`, `Api.Stage` and their like.

use smol_str::format_smolstr;

use super::{
    search::{HASH_LENGTH, IdShape},
    settings::Owner,
};
use crate::{
    report::{Reason, Resolved, catch_failure},
    stack::world::View,
    template::{Text, Value, syntax},
};

/// What the id behind `member` may look like. There is no shape if SAM generates no such resource for `owner`.
pub(super) fn of_member(view: &mut View<'_>, owner: &mut Owner, member: &str) -> Resolved<Vec<IdShape>> {
    let shape = match member {
        "Stage" => return stage(view, owner),
        "Deployment" => {
            // It has no hash if the API has no definition.
            let prefix = format_smolstr!("{}Deployment", owner.logical_id);
            return Ok(vec![IdShape::Hashed(prefix.clone()), IdShape::Exact(prefix)]);
        }
        "Alias" => alias(view, owner)?,
        "Version" => version(view, owner)?,
        "DestinationTopic" => destination(view, owner, "SNS", "Topic")?,
        "DestinationQueue" => {
            check_no_event_has_a_queue(view, owner)?;
            destination(view, owner, "SQS", "Queue")?
        }
        "DomainName" | "DomainNameV2" => domain(view, owner, member)?,
        "UsagePlan" | "UsagePlanKey" | "ApiKey" => part_of_usage_plan(view, owner, member)?,
        _ => None,
    };
    Ok(shape.into_iter().collect())
}

fn alias(view: &mut View<'_>, function: &mut Owner) -> Resolved<Option<IdShape>> {
    let Some(name) = function.text(view, &["AutoPublishAlias"])? else { return Ok(None) };
    let name = name.replace('-', "D").replace('_', "U");
    Ok(Some(IdShape::Exact(format_smolstr!("{}Alias{name}", function.logical_id))))
}

fn version(view: &mut View<'_>, function: &mut Owner) -> Resolved<Option<IdShape>> {
    if function.written(view, &["AutoPublishAlias"])?.is_none() {
        return Ok(None);
    }
    let prefix = format_smolstr!("{}Version", function.logical_id);
    Ok(Some(match function.text(view, &["AutoPublishCodeSha256"])? {
        Some(hash) => IdShape::Exact(format_smolstr!("{prefix}{:.HASH_LENGTH$}", hash.as_str())),
        None => IdShape::Hashed(prefix),
    }))
}

/// The topic or the queue that SAM makes for an outcome with no `Destination`. Of two, the name stands for the later.
fn destination(view: &mut View<'_>, function: &mut Owner, service: &str, suffix: &str) -> Resolved<Option<IdShape>> {
    for outcome in ["OnFailure", "OnSuccess"] {
        let path_to = |key| ["EventInvokeConfig", "DestinationConfig", outcome, key];
        if function.text(view, &path_to("Type"))?.is_none_or(|written| written != service) {
            continue;
        }
        // For a destination that may vanish, SAM makes one that has a condition.
        let written = function.written(view, &path_to("Destination"))?;
        if written.is_none_or(|written| written.any_text(&|text| text == syntax::NO_VALUE)) {
            let logical_id = format_smolstr!("{}EventInvokeConfig{outcome}{suffix}", function.logical_id);
            return Ok(Some(IdShape::Exact(logical_id)));
        }
    }
    Ok(None)
}

/// `DestinationQueue` stands for the last queue that SAM makes for the function, and those of events come later.
fn check_no_event_has_a_queue(view: &mut View<'_>, function: &mut Owner) -> Resolved<()> {
    let events = function.written(view, &["Events"])?.unwrap_or_default();
    let may_have_queue = |(_, event): &(Text, Value)| {
        let properties = event.get("Properties").unwrap_or(&Value::Null);
        properties.get("SqsSubscription").is_some_and(|subscription| subscription.get("QueueArn").is_none())
            || properties.get("DeadLetterConfig").is_some_and(|config| config.get("Arn").is_none())
            || !event.is_map()
            || (properties.has_expression() && !properties.is_map())
    };
    if events.entries().iter().any(may_have_queue) {
        let case = format!("'{}.DestinationQueue', where an event may have a queue too,", function.logical_id);
        return Err(Reason::uncertain("Ref", case).into());
    }
    Ok(())
}

/// The id holds the stage's name only if SAM gets that as text, and not as a function.
fn stage(view: &mut View<'_>, api: &mut Owner) -> Resolved<Vec<IdShape>> {
    let written = api.written(view, &["StageName"])?.unwrap_or_default();
    if !written.has_expression() {
        let name = api.text(view, &["StageName"])?;
        return Ok(named_stage(api, name).into_iter().collect());
    }
    let mut shapes = vec![IdShape::Exact(format_smolstr!("{}Stage", api.logical_id))];
    let transforms = view.stack().template.document.at(&["Transform"]).unwrap_or_default();
    if syntax::extends_language_before_sam(&transforms) {
        // That transform evaluates some functions and not others, so the listing has to tell.
        if let Ok(name) = catch_failure(api.text(view, &["StageName"]))? {
            shapes.extend(named_stage(api, name));
        }
    }
    Ok(shapes)
}

fn named_stage(api: &Owner, name: Option<Text>) -> Option<IdShape> {
    let infix = match (api.kind.as_str(), name.as_deref()) {
        ("HttpApi", None | Some("$default")) => "ApiGatewayDefault",
        ("WebSocketApi", None | Some("default")) => "Default",
        (_, Some(name)) if name.chars().all(char::is_alphanumeric) => name,
        (_, Some(name)) => {
            return Some(IdShape::Named { prefix: format_smolstr!("{}Stage", api.logical_id), name: name.into() });
        }
        (_, None) => return None,
    };
    Some(IdShape::Exact(format_smolstr!("{}{infix}Stage", api.logical_id)))
}

/// A domain's logical id does not hold the API's id, so only the domain's name tells which API owns the domain.
fn domain(view: &mut View<'_>, api: &mut Owner, member: &str) -> Resolved<Option<IdShape>> {
    let mut prefix = "ApiGatewayDomainNameV2";
    if api.kind == "Api" {
        let is_private = api.text(view, &["Domain", "EndpointConfiguration"])?.is_some_and(|kind| kind == "PRIVATE");
        match (member, is_private) {
            ("DomainName", false) => prefix = "ApiGatewayDomainName",
            ("DomainNameV2", true) => {}
            _ => return Ok(None),
        }
    }
    let name = api.text(view, &["Domain", "DomainName"])?;
    Ok(name.map(|name| IdShape::Named { prefix: prefix.into(), name }))
}

fn part_of_usage_plan(view: &mut View<'_>, api: &mut Owner, member: &str) -> Resolved<Option<IdShape>> {
    Ok(match api.text(view, &["Auth", "UsagePlan", "CreateUsagePlan"])?.as_deref() {
        Some("PER_API") => Some(IdShape::Exact(format_smolstr!("{}{member}", api.logical_id))),
        Some("SHARED") => Some(IdShape::Exact(format_smolstr!("Serverless{member}"))),
        _ => None,
    })
}
