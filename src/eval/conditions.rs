//! Conditions, which are true, false or unknown, and `Fn::If`.

use super::{
    Blocked, Evaluator, Marks, Outcome, Reason, Resolved, Step, Stop,
    calls::{Readiness, Use},
    functions,
    memo::Subject,
    settle,
};
use crate::template::{Text, Value};

impl Evaluator<'_> {
    /// `Fn::If`. Only the taken branch is evaluated.
    pub(super) fn branch(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let Some(all @ [_, if_true, if_false]) = arguments.as_list() else {
            return self.malformed(name, arguments, "an array of a condition's name and two values");
        };
        let (mut left, readiness) = self.arguments(name, all, &[Use::Read])?;
        let is_secret = self.marks.secret;
        let truth = match (readiness, left.first()) {
            (Readiness::Ready, Some(Value::String(condition))) => settle(self.condition(condition))?,
            (_, other) => Err(Reason::wrong_type(name, "a condition's name", other.unwrap_or(&Value::Null))),
        };
        match truth {
            Ok(true) => self.at_argument(name, 1, |it| it.eval(if_true)),
            Ok(false) => self.at_argument(name, 2, |it| it.eval(if_false)),
            Err(reason) => {
                let branches = [if_true, if_false].map(|branch| self.unreported(branch));
                left.extend(branches.into_iter().collect::<Step<Vec<_>>>()?);
                Ok(match readiness {
                    Readiness::Residual => super::calls::residual(name, Value::list(left)),
                    _ => self.fail(name, Value::list(left), if is_secret { reason.redacted(name) } else { reason }),
                })
            }
        }
    }

    pub(super) fn condition(&mut self, name: &Text) -> Resolved<bool> {
        let (truth, marks) = self.isolated(|it| {
            it.once(Subject::Condition(name.clone()), |it| match it.definition(&["Conditions", name])? {
                Some(expression) => it.truth(&expression).map(Value::Bool),
                None => Err(Reason::invalid("Conditions", format!("'{name:.100}' is not declared")).into()),
            })
        });
        match settle(truth)? {
            Ok(truth) => Ok(truth == Value::Bool(true)),
            Err(reason) => {
                self.marks |= Marks { secret: marks.secret, unavailable: marks.unavailable, ..Marks::default() };
                let cause = match reason {
                    Reason::Condition { cause, .. } => cause,
                    other => other.into(),
                };
                Err(Reason::Condition { name: name.clone(), cause }.into())
            }
        }
    }

    fn truth(&mut self, expression: &Value) -> Resolved<bool> {
        let malformed = || Stop::from(Reason::wrong_type("Conditions", "a condition function", expression));
        let (name, arguments) = match (expression, expression.entries()) {
            (Value::Bool(truth), _) => return Ok(*truth),
            (Value::String(text), _) => return text.parse().map_err(|_| malformed()),
            (_, [(name, arguments)]) => (name.as_str(), arguments),
            _ => return Err(malformed()),
        };
        let truth = self.deeper(|it| match (name, arguments.as_list()) {
            ("Condition", None) => {
                let name = it.operand(name, arguments)?;
                it.condition(&name)
            }
            ("Fn::Not", Some([operand])) => it.truth(operand).map(|truth| !truth),
            ("Fn::And", Some(operands)) if (2..=10).contains(&operands.len()) => it.decided_by(false, operands),
            ("Fn::Or", Some(operands)) if (2..=10).contains(&operands.len()) => it.decided_by(true, operands),
            ("Fn::Equals", Some([left, right])) => match (it.operand(name, left), it.operand(name, right)) {
                (Err(Stop::Blocked), _) | (_, Err(Stop::Blocked)) => Err(Stop::Blocked),
                (left, right) => Ok(left? == right?),
            },
            _ => Err(malformed()),
        });
        truth.unwrap_or_else(|| Err(Reason::Limit("The depth of functions").into()))
    }

    /// `Fn::And` or `Fn::Or`: one `decisive` operand settles it, whatever else is unknown.
    fn decided_by(&mut self, decisive: bool, operands: &[Value]) -> Resolved<bool> {
        let steps: Vec<_> = operands.iter().map(|operand| settle(self.truth(operand))).collect();
        let truths = steps.into_iter().collect::<Result<Vec<_>, Blocked>>()?;
        if truths.iter().any(|truth| truth.as_ref().is_ok_and(|&truth| truth == decisive)) {
            return Ok(decisive);
        }
        truths.into_iter().find_map(Result::err).map_or(Ok(!decisive), |reason| Err(reason.into()))
    }

    /// An argument of a condition function, as the text that is compared.
    fn operand(&mut self, function: &str, expression: &Value) -> Resolved<Text> {
        let (value, marks) = self.watching(|it| it.value_of(expression));
        let value = value?.ok_or_else(|| Reason::invalid(function, "an argument is AWS::NoValue"))?;
        let text = functions::text(function, &value);
        Ok(text.map_err(|reason| if marks.secret { reason.redacted(function) } else { reason })?)
    }
}
