//! The walk over lists and objects, and the choice of function.

use super::{Blocked, Context, Evaluator, Marks, Outcome, Reason, Resolved, Segment, Step, functions};
use crate::template::{Text, Value, syntax};

pub(super) const DYNAMIC_REFERENCE: &str = "DynamicReference";

/// The members of a list or an object, as they are evaluated.
struct Members<T> {
    kept: Vec<T>,
    is_blocked: bool,
    is_residual: bool,
}

impl<T> Members<T> {
    fn new(capacity: usize) -> Self {
        Self { kept: Vec::with_capacity(capacity), is_blocked: false, is_residual: false }
    }

    fn add(&mut self, step: Step<Outcome>, member: impl FnOnce(Value) -> T) {
        self.is_residual |= matches!(step, Ok(Outcome::Residual(_)));
        match step {
            Ok(Outcome::Known(value) | Outcome::Residual(value)) => self.kept.push(member(value)),
            Ok(Outcome::NoValue) => {}
            Err(Blocked) => self.is_blocked = true,
        }
    }

    fn finish(self, build: impl FnOnce(Vec<T>) -> Value) -> Step<Outcome> {
        match self {
            Self { is_blocked: true, .. } => Err(Blocked),
            Self { is_residual: true, kept, .. } => Ok(Outcome::Residual(build(kept))),
            Self { kept, .. } => Ok(Outcome::Known(build(kept))),
        }
    }
}

impl Evaluator<'_> {
    /// A property, a list item, or a whole expression: where a finished string is checked for a dynamic reference.
    pub(super) fn member(&mut self, expression: &Value) -> Step<Outcome> {
        let (reports, resolved) = (self.reports.len(), self.resolved);
        let outcome = self.eval(expression)?;
        if let Outcome::Known(value) = &outcome
            && !self.context.in_arguments
            && self.reports.len() == reports
            && value.has_dynamic_reference()
        {
            self.report(DYNAMIC_REFERENCE, Reason::DynamicReference);
        }
        if expression.as_function().is_some() {
            self.resolved = resolved + usize::from(self.reports.len() == reports);
        }
        Ok(outcome)
    }

    pub(super) fn eval(&mut self, expression: &Value) -> Step<Outcome> {
        if !expression.is_container() || self.is_plain(expression) {
            return Ok(Outcome::Known(expression.clone()));
        }
        let outcome = self.deeper(|it| match (expression.as_list(), expression.as_function()) {
            (Some(items), _) => it.items(items, usize::MAX),
            (_, Some((name, arguments))) => it.function(name, arguments),
            _ => it.object(expression, |it, _, member| it.member(member)),
        });
        outcome.unwrap_or_else(|| {
            self.report(expression.as_function().map_or("Fn::If", |it| it.0), Reason::Limit("The depth of functions"));
            Ok(Outcome::Residual(expression.clone()))
        })
    }

    /// Whether there is nothing in it to evaluate or to report.
    fn is_plain(&self, value: &Value) -> bool {
        !value.has_expression() && (self.context.in_arguments || !value.has_dynamic_reference())
    }

    /// A list. It is cut short once `enough` items are surely there.
    pub(super) fn items(&mut self, items: &[Value], enough: usize) -> Step<Outcome> {
        let (mut members, mut present) = (Members::new(items.len()), 0);
        for (index, item) in items.iter().enumerate() {
            if present >= enough && !members.is_residual {
                break;
            }
            let step = if self.is_plain(item) {
                Ok(Outcome::Known(item.clone()))
            } else {
                self.at(Segment::Index(index), |it| it.member(item))
            };
            match step {
                Ok(Outcome::NoValue) => self.marks.vanished = true,
                _ => present += 1,
            }
            members.add(step, |value| value);
        }
        members.finish(Value::list)
    }

    /// An object that is not one function. `member` evaluates each ordinary entry.
    pub(super) fn object(
        &mut self,
        object: &Value,
        mut member: impl FnMut(&mut Self, &Text, &Value) -> Step<Outcome>,
    ) -> Step<Outcome> {
        let mut members = Members::new(object.entries().len());
        for (key, value) in object.entries() {
            let step = if syntax::adds_siblings(key) {
                self.unexpanded(key, value).map(Outcome::Residual)
            } else {
                self.at_key(key, |it| member(it, key, value))
            };
            members.add(step, |value| (key.clone(), value));
        }
        members.finish(Value::object)
    }

    /// Reports a transform or a loop that stands among other keys, and gives its arguments.
    pub(super) fn unexpanded(&mut self, key: &Text, arguments: &Value) -> Step<Value> {
        if key == syntax::TRANSFORM {
            self.report(key, Reason::Unsupported(key.clone()));
            return self.unreported(arguments);
        }
        let cause = self.memory.failed_loops.get(key).cloned();
        let cause = cause.unwrap_or_else(|| Reason::Unsupported(key.clone()));
        self.at_key(key, |it| it.report("Fn::ForEach", Reason::Loop(cause.into())));
        Ok(arguments.clone())
    }

    /// `expression` as far as it goes, with nothing in it reported.
    pub(super) fn unreported(&mut self, expression: &Value) -> Step<Value> {
        self.capturing(|it| it.eval(expression)).0.map(Outcome::into_expression)
    }

    /// The value of `expression`, or its first failure. `None` is `AWS::NoValue`.
    pub(super) fn value_of(&mut self, expression: &Value) -> Resolved<Option<Value>> {
        let context = Context { in_arguments: false, ..self.context };
        let resolved = self.resolved;
        let (outcome, reports) = self.capturing(|it| it.within(context, |it| it.member(expression)));
        self.resolved = resolved;
        match (outcome?, reports.into_iter().next()) {
            (_, Some(report)) => Err(report.reason.into()),
            (Outcome::Known(value), _) => Ok(Some(value)),
            (Outcome::NoValue, _) => Ok(None),
            (Outcome::Residual(_), None) => Err(Reason::Limit("The size of the result").into()),
        }
    }

    fn function(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let (outcome, marks) = self.isolated(|it| it.dispatch(name, arguments));
        let passes_a_value_on = matches!(name.as_str(), "Ref" | "Fn::If" | "Fn::Select" | "Fn::FindInMap");
        self.marks |= if passes_a_value_on { marks } else { Marks { vanished: false, numeric: false, ..marks } };
        outcome
    }

    /// Runs `work`, and hands over its marks for the caller to pass on or not.
    pub(super) fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Marks) {
        let outer = self.marks;
        let watched = self.watching(work);
        self.marks = outer;
        watched
    }

    fn dispatch(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        use super::calls::Use::{Carried, Read};
        match name.as_str() {
            "Ref" if arguments.as_text().is_some_and(|target| target == syntax::NO_VALUE) => Ok(Outcome::NoValue),
            "Ref" => {
                self.call_with_one(name, arguments, Read, |it, target| it.reference(functions::string(name, target)?))
            }
            "Fn::GetAtt" => self.get_att(name, arguments),
            "Fn::Sub" => self.sub(name, arguments),
            "Fn::If" => self.branch(name, arguments),
            "Fn::FindInMap" => self.find_in_map(name, arguments),
            "Fn::Select" => self.select(name, arguments),
            "Fn::Join" => self.call(name, arguments, [Carried, Carried], |_, all| Ok(functions::join(all)?)),
            "Fn::Split" => self.call(name, arguments, [Read, Read], |_, all| Ok(functions::split(all)?)),
            "Fn::Cidr" => self.call(name, arguments, [Read, Read, Read], |_, all| Ok(functions::cidr(all)?)),
            "Fn::Base64" => self.call_with_one(name, arguments, Read, |_, text| Ok(functions::base64(text)?)),
            "Fn::GetAZs" => self.call_with_one(name, arguments, Read, Self::zones),
            "Fn::ImportValue" => self.call_with_one(name, arguments, Read, Self::import),
            "Fn::GetStackOutput" => self.call_with_one(name, arguments, Read, Self::stack_output),
            "Fn::Length" => self.call_unless(name, arguments, functions::length_doubt, functions::length),
            "Fn::ToJsonString" => self.call_unless(name, arguments, functions::json_doubt, functions::to_json_string),
            _ => self.unsupported(name, arguments),
        }
    }

    fn unsupported(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let arguments = match arguments.as_list() {
            Some(items) => {
                let steps: Vec<_> = items.iter().map(|item| self.unreported(item)).collect();
                Value::list(steps.into_iter().collect::<Step<_>>()?)
            }
            None => self.unreported(arguments)?,
        };
        Ok(self.fail(name, arguments, Reason::Unsupported(name.clone())))
    }
}
