//! Conditions, which are true, false or unknown. An unknown one is a failure.

use super::{Marked, Marks, Name, Names, functions, mappings::lossy_spelling, value_of};
use crate::{
    report::{Reason, Resolved, Stop, any_true, catch_failure},
    step::with_room_to_recurse,
    template::{Text, Value, syntax},
};

const SECTION: &str = "Conditions";
const OPERANDS_OF_AND_OR: std::ops::RangeInclusive<usize> = 2..=10;

/// The truth of a declared condition. One bit tells nothing of a secret, so it has no marks.
pub(super) fn named(names: &mut dyn Names, name: &Text, name_marks: Marks) -> Resolved<bool> {
    match catch_failure(names.resolve(Name::Condition(name), name_marks))? {
        Ok(truth) => Ok(truth.value == Value::Bool(true)),
        // The reason names this condition and the first cause, but not the conditions in between.
        Err(Reason::Condition { cause, .. }) => Err(Reason::Condition { name: name.clone(), cause }.into()),
        Err(cause) => Err(Reason::Condition { name: name.clone(), cause: cause.into() }.into()),
    }
}

/// The truth of what defines a condition.
pub fn truth_of(names: &mut dyn Names, expression: &Value) -> Resolved<bool> {
    let malformed = || Stop::from(Reason::wrong_type(SECTION, "a condition function", expression));
    let (function, arguments) = match (expression, expression.entries()) {
        (Value::Bool(truth), _) => return Ok(*truth),
        (Value::String(text), _) => return text.parse().map_err(|_| malformed()),
        (_, [(function, arguments)]) => (function, arguments),
        _ => return Err(malformed()),
    };
    with_room_to_recurse(|| match (function.as_str(), arguments.as_list()) {
        ("Condition", None) => {
            let (name, marks) = operand(names, function, arguments)?;
            catch_failure(named(names, &name, marks))?.map_err(|reason| marks.screen(function, reason).into())
        }
        ("Fn::Not", Some([operand])) => Ok(!truth_of(names, operand)?),
        ("Fn::And", Some(operands)) if OPERANDS_OF_AND_OR.contains(&operands.len()) => {
            decided_by(names, false, operands)
        }
        ("Fn::Or", Some(operands)) if OPERANDS_OF_AND_OR.contains(&operands.len()) => decided_by(names, true, operands),
        ("Fn::Equals", Some([left, right])) => {
            // Both are attempted before either blocks, so that their calls start together.
            let left = catch_failure(operand(names, function, left));
            let right = catch_failure(operand(names, function, right));
            let (left, right) = (left?, right?);
            Ok(are_equal(&left?.0, &right?.0)?)
        }
        _ if arguments.is_or_lists_macro() => Err(Reason::Unsupported(syntax::TRANSFORM.into()).into()),
        _ => Err(malformed()),
    })
}

/// One text may have come from a read API, which gives `?` for a character outside ASCII, and the other not.
fn are_equal(left: &str, right: &str) -> Result<bool, Reason> {
    let may_be_lossy_copy = |copy: &str, original: &str| {
        copy.contains('?') && !original.is_ascii() && lossy_spelling(copy) == lossy_spelling(original)
    };
    if left != right && (may_be_lossy_copy(left, right) || may_be_lossy_copy(right, left)) {
        return Err(Reason::uncertain("Fn::Equals", "text in which '?' may stand for another character"));
    }
    Ok(left == right)
}

/// `Fn::And` or `Fn::Or`: one operand that is `decisive` settles it, whatever else is unknown.
fn decided_by(names: &mut dyn Names, decisive: bool, operands: &[Value]) -> Resolved<bool> {
    let is_decided = any_true(operands.iter().map(|operand| Ok(truth_of(names, operand)? == decisive)))?;
    Ok(if is_decided { decisive } else { !decisive })
}

/// An argument of a condition function, as the text that is compared.
fn operand(names: &mut dyn Names, function: &str, expression: &Value) -> Resolved<(Text, Marks)> {
    let Some(Marked { value, marks }) = value_of(names, expression)? else {
        return Err(Reason::invalid(function, "an argument is AWS::NoValue").into());
    };
    let text = functions::text(function, &value).map_err(|reason| marks.screen(function, reason))?;
    Ok((text, marks))
}
