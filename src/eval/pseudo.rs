//! Pseudo parameters, and the other facts of the stack itself.

use super::{Evaluator, Reason, Resolved, Step, View, functions, reason::Missing};
use crate::{
    facts::{Gap, Query},
    place::{self, Place},
    template::{Text, Value, syntax},
};

/// In these, the template, the parameters and the outputs describe the resources.
const SETTLED: [&str; 7] = [
    "CREATE_COMPLETE",
    "UPDATE_COMPLETE",
    "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS",
    "UPDATE_ROLLBACK_COMPLETE",
    "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS",
    "IMPORT_COMPLETE",
    "IMPORT_ROLLBACK_COMPLETE",
];

pub(super) const PSEUDO_PARAMETERS: [&str; 7] = [
    "AWS::AccountId",
    "AWS::NotificationARNs",
    "AWS::Partition",
    "AWS::Region",
    "AWS::StackId",
    "AWS::StackName",
    "AWS::URLSuffix",
];

impl Evaluator<'_> {
    pub(super) fn pseudo_parameter(&mut self, name: &Text) -> Resolved<Value> {
        if name == syntax::NO_VALUE {
            return Err(Reason::uncertain("Ref", "AWS::NoValue inside text or as a built name").into());
        }
        if !PSEUDO_PARAMETERS.contains(&name.as_str()) {
            return Err(Reason::target(name, Missing::Undeclared).into());
        }
        if let Some(given) = self.supplied_value(name, self.supplied(name, false))? {
            return Ok(match given {
                Value::List(_) if name == "AWS::NotificationARNs" => given.clone(),
                _ if name == "AWS::NotificationARNs" => functions::text(name, given)?.split_terminator(',').collect(),
                _ => functions::text(name, given)?.into(),
            });
        }
        let scope = self.scope;
        let value = match name.as_str() {
            "AWS::AccountId" => self.place()?.map(|place| place.account.into()),
            "AWS::Region" => self.region()?.map(Value::from),
            "AWS::URLSuffix" => self.region()?.map(|region| place::url_suffix_of(&region).into()),
            "AWS::Partition" => match self.place()? {
                Some(place) => Some(place.partition.into()),
                None => self.region()?.map(|region| place::partition_of(&region).into()),
            },
            "AWS::StackName" => {
                scope.stack.as_ref().or(scope.planned_name.as_ref()).map(|it| place::stack_name(it).into())
            }
            other => match scope.stack.clone() {
                Some(stack) => self.require(Query::Stack(stack), &[other.trim_start_matches("AWS::")])?,
                None => None,
            },
        };
        Ok(value.ok_or_else(|| Reason::target(name, Missing::NoStack))?)
    }

    /// Where the stack really is, whatever pseudo parameters were given.
    pub(super) fn place(&mut self) -> Resolved<Option<Place>> {
        let Some(stack) = self.scope.stack.clone().filter(|_| self.scope.place.is_none()) else {
            return Ok(self.scope.place.clone());
        };
        match self.fact(Query::Stack(stack), &["StackId"])? {
            Ok(id) => Ok(id.as_ref().and_then(Value::as_text).and_then(|arn| Place::of_arn(arn))),
            Err(Gap::Unknown) => Ok(None),
            Err(gap) => Err(Reason::Lookup { api: "DescribeStacks", gap }.into()),
        }
    }

    pub(super) fn region(&mut self) -> Resolved<Option<Text>> {
        if let Some(place) = self.place()? {
            return Ok(Some(place.region));
        }
        let name = Text::new_static("AWS::Region");
        let given = self.supplied_value(&name, self.supplied(&name, false))?.and_then(Value::as_text);
        Ok(given.or(self.scope.region.as_ref()).filter(|_| self.context.view == View::Given).cloned())
    }

    fn stack_status(&mut self) -> Step<Result<Option<Text>, Gap>> {
        let Some(stack) = self.scope.stack.clone() else { return Ok(Ok(None)) };
        Ok(self.fact(Query::Stack(stack), &["StackStatus"])?.map(|status| status?.as_text().cloned()))
    }

    /// Whether the source answered as a mock does.
    pub(super) fn stack_is_unknown(&mut self) -> Step<bool> {
        Ok(self.stack_status()? == Err(Gap::Unknown))
    }

    pub(super) fn stack_is_settled(&mut self) -> Step<bool> {
        Ok(match self.stack_status()? {
            Ok(status) => status.is_none_or(|status| SETTLED.contains(&status.as_str())),
            Err(gap) => gap == Gap::Unknown,
        })
    }

    pub(super) fn warn_if_unsettled(&mut self) -> Step<()> {
        if let Ok(Some(status)) = self.stack_status()?
            && !SETTLED.contains(&status.as_str())
        {
            self.warn(format!(
                "The stack is {status}, so its values may change, and none is derived from its template."
            ));
        }
        Ok(())
    }
}
