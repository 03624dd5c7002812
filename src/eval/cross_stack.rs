//! The functions that read beyond the stack: exports, other stacks' outputs and availability zones.

use super::{Evaluator, Reason, Resolved, View, functions, parameters::MASK};
use crate::{
    facts::Query,
    place,
    template::{Text, Value},
};

impl Evaluator<'_> {
    fn check_online(&self, function: &'static str) -> Result<(), Reason> {
        if self.scope.is_online() { Ok(()) } else { Err(Reason::Offline(function)) }
    }

    /// For a function whose value now need not be the one that was deployed.
    fn check_not_historic(&self, function: &'static str) -> Result<(), Reason> {
        match self.context.view {
            View::Given => self.check_online(function),
            View::Deployed => Err(Reason::invalid(function, "its value may have changed since the deployment")),
        }
    }

    pub(super) fn import(&mut self, name: &Value) -> Resolved<Value> {
        let name = functions::string("Fn::ImportValue", name)?;
        self.check_online("Fn::ImportValue")?;
        if self.scope.app_secrets.contains(name) {
            self.release_secret(name)?;
        }
        let value = self.require_text(Query::Export(name.clone()), &["Value"])?;
        self.published("export", name, value.ok_or_else(|| Reason::NoExport(name.clone()))?)
    }

    pub(super) fn stack_output(&mut self, arguments: &Value) -> Resolved<Value> {
        const NAME: &str = "Fn::GetStackOutput";
        const KEYS: [&str; 4] = ["StackName", "OutputName", "Region", "RoleArn"];
        let [stack, name, region, role] =
            KEYS.map(|key| arguments.get(key).map(|it| functions::string(NAME, it)).transpose());
        let has_only_those = arguments.entries().iter().all(|(key, _)| KEYS.contains(&key.as_str()));
        let (Some(stack), Some(name), true) = (stack?.filter(|it| !it.is_empty()), name?, has_only_those) else {
            let expected = "StackName, OutputName and perhaps Region and RoleArn";
            return Err(Reason::wrong_type(NAME, expected, arguments).into());
        };
        self.check_not_historic(NAME)?;
        let region = match region? {
            Some(region) if self.region()?.as_ref() != Some(region) => Some(region.clone()),
            _ => None,
        };
        // Either would go into a request that can only be refused, and a region into a host name.
        let is_name = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if !is_name(place::stack_name(stack)) || region.as_ref().is_some_and(|it| it.is_empty() || !is_name(it)) {
            return Err(Reason::wrong_type(NAME, "the names of a stack and a region", arguments).into());
        }
        let qualified = format!("{}.{name}", place::stack_name(stack));
        if self.scope.app_secrets.contains(qualified.as_str()) {
            self.release_secret(&qualified)?;
        }
        self.deployed_output(stack, region, role?.cloned(), name)
    }

    pub(super) fn deployed_output(
        &mut self,
        stack: &Text,
        region: Option<Text>,
        role: Option<Text>,
        name: &str,
    ) -> Resolved<Value> {
        let value = self.require_text(Query::Outputs { stack: stack.clone(), region, role }, &["Outputs", name])?;
        let missing = || Reason::NoOutput { stack: place::stack_name(stack).into(), name: name.into() };
        self.published("output", name, value.ok_or_else(missing)?)
    }

    /// The value of an output or an export, unless CloudFormation has masked it.
    fn published(&mut self, kind: &str, name: &str, value: Text) -> Resolved<Value> {
        if value.contains(MASK) {
            self.marks.secret = true;
            return Err(Reason::Masked(name.into()).into());
        }
        let value = self.checked_for_loss(kind, name, value)?;
        Ok(self.looked_up(value.into()))
    }

    pub(super) fn zones(&mut self, region: &Value) -> Resolved<Value> {
        const NAME: &str = "Fn::GetAZs";
        let region = functions::string(NAME, region)?;
        self.check_not_historic(NAME)?;
        if !region.is_empty() && self.region()?.as_ref() != Some(region) {
            return Err(Reason::uncertain(NAME, "a region other than the stack's").into());
        }
        let zones = self.require(Query::Zones, &["Names"])?;
        Ok(zones.ok_or_else(|| Reason::invalid(NAME, "the region lists no zones"))?)
    }
}
