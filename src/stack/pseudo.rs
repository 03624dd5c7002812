//! Pseudo parameters.

use super::{PlaceHint, View, deployment, parameters, predicted};
use crate::{
    facts::{Facts, Query},
    lang::{self, Marked},
    place,
    report::{OriginSource, Reason, Resolved},
    template::{Text, Value, syntax},
};

pub(super) const NOTIFICATION_ARNS: &str = "AWS::NotificationARNs";
const REGION: &str = "AWS::Region";

pub(super) fn pseudo_parameter(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    if name == syntax::NO_VALUE {
        return Err(Reason::uncertain("Ref", "AWS::NoValue inside text or as a built name").into());
    }
    if !syntax::PSEUDO_PARAMETERS.contains(&name.as_str()) {
        return Err(Reason::Undeclared(name.clone()).into());
    }
    let value = match parameters::given_undeclared(view, name)? {
        Some(given) => {
            view.note_source(OriginSource::Given);
            from_given(name, given.value)?
        }
        None => from_stack(view, name)?.ok_or_else(|| why_unknown(view, name))?,
    };
    Ok(Marked::plain(value))
}

/// Why a stack that is not deployed has no value for a pseudo parameter.
fn why_unknown(view: &View<'_>, name: &Text) -> Reason {
    let is_made_up = name == "AWS::StackId" || (name == "AWS::StackName" && view.stack().parent.is_some());
    if view.is_predicting() && (is_made_up || name == NOTIFICATION_ARNS) {
        return Reason::AfterDeployment(name.clone());
    }
    deployment::no_stack(view, name)
}

fn from_given(name: &str, given: Value) -> Result<Value, Reason> {
    match (name, &given) {
        (NOTIFICATION_ARNS, Value::List(_)) => Ok(given),
        (NOTIFICATION_ARNS, _) => Ok(lang::text(name, &given)?.split_terminator(',').collect()),
        _ => Ok(lang::text(name, &given)?.into()),
    }
}

fn from_stack(view: &mut View<'_>, name: &str) -> Resolved<Option<Value>> {
    Ok(match name {
        "AWS::AccountId" => deployment::place(view)?.map(|place| place.account.clone().into()),
        REGION => region(view)?.map(Value::from),
        "AWS::URLSuffix" => region(view)?.map(|region| place::url_suffix_of(&region).into()),
        "AWS::Partition" => match deployment::place(view)? {
            Some(place) => Some(place.partition.clone().into()),
            None => region(view)?.map(|region| place::partition_of(&region).into()),
        },
        "AWS::StackName" => deployment::real_name(view)?.map(Value::from),
        _ => {
            if name == NOTIFICATION_ARNS
                && view.is_predicting()
                && let Some(topics) = predicted::new_topics(view)?
            {
                view.note_source(OriginSource::Predicted);
                return Ok(Some(topics));
            }
            let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
            let described = match name {
                NOTIFICATION_ARNS => view.notification_arns(stack)?,
                _ => view.stack_id(Query::Stack(stack))?.map(|id| id.map(Value::from)),
            };
            described.map_err(Reason::lookup("DescribeStacks"))?
        }
    })
}

/// The region of the deployed stack or, if there is none, the one that the caller gives.
pub(super) fn region(view: &mut View<'_>) -> Resolved<Option<Text>> {
    if let Some(place) = deployment::place(view)? {
        return Ok(Some(place.region.clone()));
    }
    if let Some(Marked { value: Value::String(given), .. }) = parameters::given_undeclared(view, &REGION.into())? {
        return Ok(Some(given));
    }
    match &view.stack().place {
        PlaceHint::Region(region) if !view.is_deployed_view() => Ok(Some(region.clone())),
        _ => Ok(None),
    }
}
