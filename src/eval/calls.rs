//! The one caller of functions. It evaluates their arguments and deals with whatever is unknown, so that
//! a function's body sees only values.

use super::{
    Context, Evaluator, Marks, Outcome, Reason, Resolved, Segment, Step, expression::DYNAMIC_REFERENCE, functions,
    settle,
};
use crate::template::{Text, Value};

/// What a function does with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// It looks at the text, so a dynamic reference in it stops the function.
    Read,
    /// It passes the text into its result, where CloudFormation still resolves a dynamic reference.
    Carried,
}

/// Whether a function's arguments are all values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Readiness {
    Ready,
    HasNoValue,
    /// One has been reported.
    Residual,
}

impl Readiness {
    pub(super) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Known(_) => Self::Ready,
            Outcome::NoValue => Self::HasNoValue,
            Outcome::Residual(_) => Self::Residual,
        }
    }

    /// The outcomes as expressions, and the worst state among them.
    pub(super) fn gather(steps: impl IntoIterator<Item = Step<Outcome>>) -> Step<(Vec<Value>, Self)> {
        let mut readiness = Self::Ready;
        let values = steps.into_iter().map(|step| {
            let outcome = step?;
            readiness = readiness.max(Self::of(&outcome));
            Ok(outcome.into_expression())
        });
        Ok((values.collect::<Step<_>>()?, readiness))
    }
}

pub(super) fn residual(name: &Text, arguments: Value) -> Outcome {
    Outcome::Residual(Value::object(vec![(name.clone(), arguments)]))
}

impl Evaluator<'_> {
    /// Reports the function at the present path, and leaves it in place.
    pub(super) fn fail(&mut self, name: &Text, arguments: Value, reason: Reason) -> Outcome {
        self.report(name, reason);
        residual(name, arguments)
    }

    /// Arguments of the wrong shape stay as written: filled in, they might pass for the right one.
    pub(super) fn malformed(&mut self, name: &Text, arguments: &Value, expected: &'static str) -> Step<Outcome> {
        Ok(self.fail(name, arguments.clone(), Reason::wrong_type(name, expected, arguments)))
    }

    pub(super) fn argument(&mut self, expression: &Value, usage: Use) -> Step<Outcome> {
        let was_numeric = self.marks.numeric;
        let outcome = self.within(Context { in_arguments: true, ..self.context }, |it| it.eval(expression));
        // A number that is only read, as an index or a key, is not in the result.
        self.marks.numeric &= was_numeric || usage == Use::Carried;
        match outcome? {
            Outcome::Known(value) if usage == Use::Read && value.has_dynamic_reference() => {
                self.report(DYNAMIC_REFERENCE, Reason::DynamicReference);
                Ok(Outcome::Residual(value))
            }
            outcome => Ok(outcome),
        }
    }

    /// Runs `work` at the path of a function's argument.
    pub(super) fn at_argument<T>(&mut self, name: &Text, index: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        self.at_key(name, |it| it.at(Segment::Index(index), work))
    }

    /// Evaluates the first arguments of a list, one for each of `uses`.
    pub(super) fn arguments(&mut self, name: &Text, items: &[Value], uses: &[Use]) -> Step<(Vec<Value>, Readiness)> {
        let steps = items.iter().zip(uses).enumerate();
        let steps = steps.map(|(index, (item, &usage))| self.at_argument(name, index, |it| it.argument(item, usage)));
        Readiness::gather(steps.collect::<Vec<_>>())
    }

    /// A function of a list of `N` arguments.
    pub(super) fn call<const N: usize>(
        &mut self,
        name: &Text,
        arguments: &Value,
        uses: [Use; N],
        body: impl FnOnce(&mut Self, &[Value; N]) -> Resolved<Value>,
    ) -> Step<Outcome> {
        let expected = if N == 2 { "an array of two arguments" } else { "an array of three arguments" };
        let Some(items) = arguments.as_list().filter(|items| items.len() == N) else {
            return self.malformed(name, arguments, expected);
        };
        let (values, readiness) = self.arguments(name, items, &uses)?;
        let Ok(values) = <[Value; N]>::try_from(values) else { return self.malformed(name, arguments, expected) };
        self.conclude(name, readiness, || Value::list(values.to_vec()), |it| body(it, &values))
    }

    /// A function of one argument that stands by itself.
    pub(super) fn call_with_one(
        &mut self,
        name: &Text,
        argument: &Value,
        usage: Use,
        body: impl FnOnce(&mut Self, &Value) -> Resolved<Value>,
    ) -> Step<Outcome> {
        let outcome = self.at_key(name, |it| it.argument(argument, usage))?;
        let (readiness, value) = (Readiness::of(&outcome), outcome.into_expression());
        self.conclude(name, readiness, || value.clone(), |it| body(it, &value))
    }

    /// A function whose result is in doubt for some origins of its argument. Such an argument stays as
    /// written, since its value would hide that origin from a later evaluation.
    pub(super) fn call_unless(
        &mut self,
        name: &Text,
        argument: &Value,
        doubt: fn(Marks) -> Option<&'static str>,
        body: fn(&Value) -> Result<Value, Reason>,
    ) -> Step<Outcome> {
        let outcome = self.at_key(name, |it| it.argument(argument, Use::Carried))?;
        let (readiness, value, doubt) = (Readiness::of(&outcome), outcome.into_expression(), doubt(self.marks));
        let left = || if doubt.is_some() { argument.clone() } else { value.clone() };
        self.conclude(name, readiness, left, |_| match doubt {
            Some(case) => Err(Reason::uncertain(name, case).into()),
            None => Ok(body(&value)?),
        })
    }

    /// `Fn::Select`. The items after the selected one are not evaluated, and cost no look-up.
    pub(super) fn select(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let Some([index, list]) = arguments.as_list() else {
            return self.malformed(name, arguments, "an array of two arguments");
        };
        let index = self.at_argument(name, 0, |it| it.argument(index, Use::Read))?;
        let enough = match &index {
            Outcome::Known(index) => functions::index(index).map_or(usize::MAX, |index| index.saturating_add(1)),
            _ => usize::MAX,
        };
        let list = self.at_argument(name, 1, |it| match list.as_list() {
            Some(items) => it.within(Context { in_arguments: true, ..it.context }, |it| it.items(items, enough)),
            None => it.argument(list, Use::Carried),
        })?;
        let readiness = Readiness::of(&index).max(Readiness::of(&list));
        let (index, list) = (index.into_expression(), list.into_expression());
        let left = || Value::list(vec![index.clone(), list.clone()]);
        self.conclude(name, readiness, left, |_| Ok(functions::select(&index, &list)?))
    }

    /// Runs a function's body if its arguments are ready. `left` gives them for a function that stays.
    pub(super) fn conclude(
        &mut self,
        name: &Text,
        readiness: Readiness,
        left: impl FnOnce() -> Value,
        body: impl FnOnce(&mut Self) -> Resolved<Value>,
    ) -> Step<Outcome> {
        let is_secret = self.marks.secret;
        let result = match readiness {
            Readiness::Residual => return Ok(residual(name, left())),
            Readiness::HasNoValue => Err(Reason::invalid(name, "an argument is AWS::NoValue")),
            Readiness::Ready => {
                let off_the_record = self.context.off_the_record || is_secret;
                settle(self.within(Context { off_the_record, ..self.context }, body))?
            }
        };
        Ok(match result {
            // Written into the result, it would be taken for code.
            Ok(value) if value.has_expression() => {
                self.fail(name, left(), Reason::uncertain(name, "a value that holds a function"))
            }
            Ok(value) => {
                self.spent = self.spent.saturating_add(value.weight());
                Outcome::Known(value)
            }
            Err(reason) => self.fail(name, left(), if is_secret { reason.redacted(name) } else { reason }),
        })
    }
}
