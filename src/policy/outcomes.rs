//! Every way in which the tests of one condition key can come out together.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{
    Symbols,
    classes::{self, Patterns},
    condition::{Check, Quantifier, Test},
    ranges::Line,
    truth::{OutOfSteps, Steps, Truth},
};

/// Every request has these keys.
const NEVER_ABSENT: [&str; 1] = ["aws:securetransport"];

/// Each outcome has one truth for each of `tests`. The first `own_count` tests are those of the statement under test.
pub(super) fn of_key(
    key: &str,
    tests: &[&Test],
    own_count: usize,
    symbols: &Symbols,
    steps: &mut Steps,
) -> Result<IndexSet<Vec<Truth>>, OutOfSteps> {
    let own_tests = tests.get(..own_count).unwrap_or_default();
    // A key that is compared as two types is split as the first. A test of the other type is in doubt.
    let lines = tests.iter().find_map(|test| lines_of(test));
    let judge = |matches: &dyn Fn(&Test) -> Truth| -> Vec<Truth> {
        let truth_of = |test: &&Test| match &test.check {
            Check::IsAbsent(is_absent) => Truth::from(!is_absent),
            _ if lines_of(test) != lines => Truth::from(own_tests.contains(test)).max(Truth::Maybe),
            _ if test.is_negated => !matches(test),
            _ => matches(test),
        };
        tests.iter().map(truth_of).collect()
    };

    let mut single_values = IndexSet::new();
    match lines {
        Some([]) | None => {
            let mut patterns: Patterns<'_> = own_tests.iter().flat_map(|test| test.patterns()).collect();
            let own_count = patterns.len();
            patterns.extend(tests.iter().flat_map(|test| test.patterns()));
            for class in classes::split(&patterns, None, own_count, symbols, steps)? {
                let matches = |test: &Test| Truth::any(test.patterns().iter().map(|it| class.matches(&patterns, it)));
                single_values.insert(judge(&matches));
            }
        }
        Some(lines) => {
            let ranges = tests.iter().flat_map(|test| test.ranges()).filter(|range| lines.contains(&range.line));
            let ends = ranges.flat_map(|range| [(range.line, range.first), (range.line, range.last.saturating_add(1))]);
            let points: BTreeSet<(Line, u128)> = ends.chain(lines.iter().map(|line| (*line, 0))).collect();
            steps.take(points.len().saturating_mul(points.len()))?;
            for (line, point) in points.into_iter().filter(|(line, point)| line.whole().holds(*line, *point)) {
                single_values.insert(judge(&|test| test.ranges().iter().any(|range| range.holds(line, point)).into()));
            }
        }
    }

    let mut outcomes = IndexSet::new();
    if !NEVER_ABSENT.contains(&key) {
        outcomes.insert(tests.iter().map(|test| holds_if_absent(test).into()).collect());
    }
    let has_many_values = tests.iter().any(|test| test.quantifier.is_some());
    outcomes.extend(if has_many_values { of_sets(&single_values, tests, steps)? } else { single_values });
    Ok(outcomes)
}

/// The lines on which a test compares. Text has none, and `Null` compares nothing.
fn lines_of(test: &Test) -> Option<&'static [Line]> {
    Some(match (&test.check, test.ranges().first().map(|range| range.line)) {
        (Check::IsAbsent(_) | Check::Opaque(_), _) => return None,
        (_, None) => &[],
        (_, Some(Line::Boolean)) => &[Line::Boolean],
        (_, Some(Line::Number)) => &[Line::Number],
        (_, Some(Line::Date)) => &[Line::Date],
        (_, Some(Line::Ipv4 | Line::Ipv6)) => &[Line::Ipv4, Line::Ipv6],
    })
}

fn holds_if_absent(test: &Test) -> bool {
    match (&test.check, test.quantifier) {
        (Check::IsAbsent(is_absent), _) => *is_absent,
        (_, Some(quantifier)) => test.if_exists || quantifier == Quantifier::AllValues,
        (_, None) => test.if_exists || test.is_negated,
    }
}

/// The outcomes for every set of values, from those for each value alone.
fn of_sets(
    single_values: &IndexSet<Vec<Truth>>,
    tests: &[&Test],
    steps: &mut Steps,
) -> Result<IndexSet<Vec<Truth>>, OutOfSteps> {
    let needs_all = |test: &Test| test.quantifier.map_or(test.is_negated, |it| it == Quantifier::AllValues);
    let mut sets = single_values.clone();
    let mut index = 0;
    while let Some(set) = sets.get_index(index).cloned() {
        steps.take(single_values.len() * tests.len())?;
        for value in single_values {
            let truths = set.iter().zip(value).zip(tests);
            sets.insert(
                truths.map(|((old, new), test)| *if needs_all(test) { old.min(new) } else { old.max(new) }).collect(),
            );
        }
        index += 1;
    }
    Ok(sets)
}
