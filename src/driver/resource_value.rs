//! `Ref` or `Fn::GetAtt` of one resource, whether or not its template has that expression.

use std::sync::Arc;

use serde::Serialize;

use super::{
    Options, Recorded, Stacks,
    asking::{Asked, Question, ask},
    walk::{Eligibility, Located},
};
use crate::{
    error::Error,
    lang::{Language, Marks, Name, Names, Outcome},
    report::{Report, Warning, catch_failure},
    source::Source,
    stack::{self, View},
    step::Step,
    target::{self, Candidate, Miss},
    template::{Text, Value},
};

/// A resource's `Ref`, or one of its attributes.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ResourceValue {
    /// The whole name of the resource, followed by any attribute.
    pub name: String,
    /// `None` if the value cannot be known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Why there is no value.
    pub unresolved: Vec<Report>,
    /// What may make the value doubtful.
    pub warnings: Vec<Warning>,
}

/// Gives `Ref` for `TARGET`, and the attribute for `TARGET.Attribute`. It looks up only what that value needs.
///
/// # Errors
///
/// It fails as [`evaluate_template`](crate::evaluate_template) does, and if `wanted` names no one resource.
pub async fn evaluate_value(
    source: Arc<dyn Source>,
    stacks: Stacks,
    wanted: &str,
    options: &Options,
) -> Result<Recorded<ResourceValue>, Error> {
    let Recorded { result, snapshot } = ask(source, stacks, &Wanted(wanted.into()), options).await?;
    Ok(Recorded { result: ResourceValue { warnings: result.warnings, ..result.answer }, snapshot })
}

/// `TARGET` or `TARGET.Attribute`.
#[derive(Clone)]
struct Wanted(Text);

impl Question for Wanted {
    type Answer = ResourceValue;

    fn locate(&self, find: impl Fn(&str) -> Result<Candidate, Miss>) -> Result<Located<'_>, Miss> {
        let (resource, member) = target::find_before_dot(&self.0, find)?;
        let target = member.and_then(|member| self.0.strip_suffix(member)?.strip_suffix('.')).unwrap_or(&self.0);
        Ok(Located { resource, target, member })
    }

    fn eligibility(_: &Value) -> Eligibility {
        Eligibility::Itself
    }

    fn answer(
        &self,
        view: &mut View<'_>,
        Asked { aim, template, .. }: &Asked<'_>,
    ) -> Step<Result<ResourceValue, Error>> {
        let logical_id = &aim.logical_id;
        let definition = template.at(&["Resources", logical_id]).cloned().unwrap_or_default();
        let (name, expression) = match &aim.member {
            None => (aim.name.clone(), Value::record([("Ref", logical_id.clone().into())])),
            Some(attribute) if attribute.is_empty() => {
                return Ok(Err(Error::InvalidOptions(format!("Name an attribute of {} after the dot", aim.name))));
            }
            Some(attribute) => (format!("{}.{attribute}", aim.name), expression_for(view, logical_id, attribute)?),
        };
        let mut language = Language::new(view).with_references(stack::references_in(&definition));
        let (value, unresolved) = match language.evaluate(&expression)?.outcome {
            Outcome::Known(value) => (Some(value), Vec::new()),
            Outcome::Residual(_, reports) => (None, reports.into_vec()),
            Outcome::NoValue => return Ok(Err(Error::InvalidOptions(format!("{name} is no resource")))),
        };
        Ok(Ok(ResourceValue { name, value, unresolved, warnings: Vec::new() }))
    }
}

/// `Worker.Alias` in SAM, and `Store.Files` in a module, name a resource and no attribute, so they take `Ref`.
fn expression_for(view: &mut View<'_>, resource: &Text, attribute: &Text) -> Step<Value> {
    let found = catch_failure(view.resolve(Name::Attribute { resource, attribute }, Marks::empty()))?;
    Ok(if found.is_ok_and(|found| found.marks.contains(Marks::WHOLE_RESOURCE)) {
        Value::record([("Ref", Text::from(format!("{resource}.{attribute}")).into())])
    } else {
        Value::record([("Fn::GetAtt", [resource.clone(), attribute.clone()].into_iter().collect())])
    })
}
