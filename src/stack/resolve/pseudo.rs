//! Pseudo parameters.

use crate::{
    facts::{Facts, Query},
    lang::{self, Marked},
    place,
    report::{OriginSource, Reason, Resolved},
    stack::world::{View, deployment, given},
    template::{Text, Value, syntax},
};

pub const NOTIFICATION_ARNS: &str = "AWS::NotificationARNs";

pub fn pseudo_parameter(view: &mut View<'_>, name: &Text) -> Resolved<Marked> {
    if name == syntax::NO_VALUE {
        return Err(Reason::uncertain("Ref", "AWS::NoValue inside text or as a built name").into());
    }
    if !syntax::PSEUDO_PARAMETERS.contains(&name.as_str()) {
        return Err(Reason::Undeclared(name.clone()).into());
    }
    let value = match given::given_undeclared(view, name)? {
        Some(given) => {
            view.note_source(OriginSource::Given);
            from_given(name, given.value)?
        }
        None => from_stack(view, name)?.ok_or_else(|| deployment::no_stack(view, name))?,
    };
    Ok(Marked::plain(value))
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
        "AWS::Region" => deployment::region(view)?.map(Value::from),
        "AWS::URLSuffix" => deployment::region(view)?.map(|region| place::url_suffix_of(&region).into()),
        "AWS::Partition" => match deployment::place(view)? {
            Some(place) => Some(place.partition.clone().into()),
            None => deployment::region(view)?.map(|region| place::partition_of(&region).into()),
        },
        "AWS::StackName" => deployment::real_name(view)?.map(Value::from),
        _ => {
            let Some(stack) = deployment::deployed_name(view)? else { return Ok(None) };
            let described = match name {
                NOTIFICATION_ARNS => view.notification_arns(stack)?,
                _ => view.stack_id(Query::Stack(stack))?.map(|id| id.map(Value::from)),
            };
            described.map_err(Reason::lookup("DescribeStacks"))?
        }
    })
}
