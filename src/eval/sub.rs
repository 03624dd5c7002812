//! `Fn::Sub`.

use super::{
    Blocked, Evaluator, Outcome, Reason, Resolved, Step, Stop,
    calls::{Readiness, Use},
    functions,
};
use crate::{
    limits,
    template::{
        Text, Value,
        syntax::{self, Piece},
    },
};

impl Evaluator<'_> {
    pub(super) fn sub(&mut self, name: &Text, arguments: &Value) -> Step<Outcome> {
        let Some((source, map)) = syntax::sub_arguments(arguments) else {
            return self.malformed(name, arguments, "a string, or an array of a string and a map");
        };
        if source.len() > limits::SUB_VARIABLES && source.matches("${").nth(limits::SUB_VARIABLES).is_some() {
            return Ok(self.fail(name, arguments.clone(), Reason::Limit("The number of variables")));
        }
        let entries = map.map(Value::entries).unwrap_or_default();
        let steps: Vec<_> = entries
            .iter()
            .map(|(key, value)| self.at_argument(name, 1, |it| it.at_key(key, |it| it.argument(value, Use::Carried))))
            .collect();

        // The string's own variables do not wait for the map, and their names are no secret even if its values are.
        let pieces = syntax::parse_sub(source);
        let is_mapped = |variable: &str| map.and_then(Value::as_object).is_some_and(|map| map.get(variable).is_some());
        let (texts, marks) = self.isolated(|it| {
            let resolve = |piece: &Piece<'_>| match *piece {
                Piece::Literal(text) => Ok(text.into()),
                Piece::Variable(variable) if is_mapped(variable) => Ok(Text::default()),
                Piece::Variable(variable) => it.variable(name, variable),
            };
            pieces.iter().flatten().map(resolve).collect::<Vec<_>>()
        });
        let (values, readiness) = Readiness::gather(steps)?;
        if texts.iter().any(|text| matches!(text, Err(Stop::Blocked))) {
            return Err(Blocked);
        }

        let known = map.map(|_| Value::object(entries.iter().map(|(key, _)| key.clone()).zip(values).collect()));
        let left =
            || known.clone().map_or_else(|| arguments.clone(), |map| Value::list(vec![source.clone().into(), map]));
        let outcome = self.conclude(name, readiness, left, |_| {
            let pieces = pieces.as_ref().map_err(|&problem| Reason::invalid(name, problem))?;
            let mapped = known.as_ref().and_then(Value::as_object);
            let texts = pieces.iter().zip(texts).map(|(piece, text)| match piece {
                Piece::Variable(variable) if let Some(value) = mapped.and_then(|map| map.get(variable)) => {
                    Ok(functions::text(name, value)?)
                }
                _ => text,
            });
            Ok(functions::concatenate(&texts.collect::<Resolved<Vec<_>>>()?, "")?)
        });
        self.marks |= marks;
        outcome
    }

    /// The text of a `${...}` that the map does not have.
    fn variable(&mut self, function: &str, variable: &str) -> Resolved<Text> {
        let (value, marks) = self.watching(|it| match variable.split_once('.') {
            Some((resource, attribute)) => it.attribute(&resource.into(), &attribute.into()),
            None => it.reference(&variable.into()),
        });
        let text = functions::text(function, &value?);
        Ok(text.map_err(|reason| if marks.secret { reason.redacted(function) } else { reason })?)
    }
}
