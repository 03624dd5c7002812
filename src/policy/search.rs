//! Looks within one statement for the requests that only the new side permits.
//!
//! It takes one action, principal and resource of the statement at a time, and splits each into classes, and then each
//! condition key. Only the statements that still match go on to the next split.

use indexmap::{IndexMap, IndexSet};

use super::{
    Statement, Symbols,
    classes::{self, Class, Patterns},
    condition::{Check, Test},
    outcomes,
    overlap::may_overlap,
    pattern::{Pattern, Token},
    statement::{Element, account_of},
    truth::{OutOfSteps, Steps, Truth},
};
use crate::{step::with_room_to_recurse, template::Text};

/// The index of the principal among a statement's elements.
const PRINCIPAL: usize = 1;
/// A condition on one of these keys can say what a `Principal` says.
const PRINCIPAL_KEYS: [&str; 6] = [
    "aws:principalarn",
    "aws:principalaccount",
    "aws:principalorgid",
    "aws:principalservicename",
    "aws:userid",
    "kms:calleraccount",
];

/// What a statement does to the gain that is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    OldAllow,
    LiftedDeny,
    NewDeny,
    /// An `Allow` of the old boundary.
    OldLimit,
    NewLimit,
}

/// Another statement, and whether it matches the requests that are being looked at.
#[derive(Clone, Copy)]
pub(super) struct Rival<'a> {
    statement: &'a Statement,
    part: Part,
    matches: Truth,
}

impl<'a> Rival<'a> {
    pub(super) fn new(statement: &'a Statement, part: Part) -> Self {
        Self { statement, part, matches: Truth::Yes }
    }

    fn and(self, matches: Truth) -> Option<Self> {
        (matches != Truth::No).then_some(Self { matches: self.matches.min(matches), ..self })
    }
}

pub(super) struct Question<'a> {
    pub(super) statement: &'a Statement,
    /// Whether the old side lacks this very statement.
    pub(super) is_new: bool,
    pub(super) has_wider_boundary: bool,
    pub(super) has_boundary: bool,
}

/// How sure a gain is, by its action, principal and resource.
pub(super) type Gains = IndexMap<[Text; 3], Truth>;

pub(super) fn gains(
    question: &Question<'_>,
    rivals: &[Rival<'_>],
    symbols: &Symbols,
    steps: &mut Steps,
) -> Result<Gains, OutOfSteps> {
    let own_tests = &question.statement.tests;
    let is_opaque = |test: &Test| matches!(test.check, Check::Opaque(_));
    steps.take(rivals.len())?;
    let rivals = rivals.iter().filter(|rival| question.is_new || rival.part != Part::OldAllow).filter_map(|rival| {
        let is_in_doubt = rival.statement.tests.iter().any(|test| is_opaque(test) && !own_tests.contains(test));
        rival.and(if is_in_doubt { Truth::Maybe } else { Truth::Yes })
    });
    let rivals: Vec<Rival<'_>> = rivals.collect();
    let is_in_doubt = own_tests.iter().any(|test| is_opaque(test) || names_old_principals(test, &rivals));
    let ceiling = if is_in_doubt { Truth::Maybe } else { Truth::Yes };
    let mut search = Search { question, symbols, steps, ceiling, gains: Gains::new() };
    search.choose(&[], &rivals)?;
    Ok(search.gains)
}

/// Whether a test is for callers who were each named as a `Principal`, or whose account was.
fn names_old_principals(test: &Test, rivals: &[Rival<'_>]) -> bool {
    let old_allows = rivals.iter().filter(|rival| rival.part == Part::OldAllow);
    let principals = old_allows.filter_map(|old| old.statement.elements.get(PRINCIPAL)).flat_map(|it| &it.patterns);
    let was_named = |value: &Pattern| {
        principals.clone().any(|old| {
            let is_account = old.tokens.iter().any(|token| matches!(token, Token::Many { .. }));
            let has_same_account = account_of(&old.written).is_some_and(|it| account_of(&value.written) == Some(it));
            old.written == value.written || (is_account && has_same_account)
        })
    };
    PRINCIPAL_KEYS.contains(&test.key.as_str())
        && !test.is_negated
        && !test.patterns().is_empty()
        && test.patterns().iter().all(was_named)
}

/// An element as an answer lists it.
pub(super) fn names_in(element: &Element) -> Vec<Text> {
    let names: Vec<Text> = element.patterns.iter().map(|pattern| pattern.written.clone()).collect();
    if element.is_negated { vec![format!("* except {}", names.join(", ")).into()] } else { names }
}

struct Search<'a> {
    question: &'a Question<'a>,
    symbols: &'a Symbols,
    steps: &'a mut Steps,
    /// The most that can be said of a gain.
    ceiling: Truth,
    gains: Gains,
}

/// One pattern of an element. A `Not` element is taken whole, as `None`.
type Choice<'a> = Option<&'a Pattern>;

impl<'a> Search<'a> {
    /// Goes through each combination of the statement's patterns that starts with `chosen`.
    fn choose(&mut self, chosen: &[Choice<'a>], rivals: &[Rival<'_>]) -> Result<(), OutOfSteps> {
        let index = chosen.len();
        let Some(element) = self.question.statement.elements.get(index) else {
            return if self.was_plainly_allowed(chosen, rivals) { Ok(()) } else { self.split(chosen, &[], rivals) };
        };
        if element.is_negated {
            return self.choose(&[chosen, &[None]].concat(), rivals);
        }
        for pattern in &element.patterns {
            let others = |rival: &Rival<'_>| rival.statement.elements.get(index).map_or(0, |it| it.patterns.len());
            self.steps.take(1 + rivals.iter().map(others).sum::<usize>() / 4)?;
            let may_match = |rival: &&Rival<'_>| {
                rival.statement.elements.get(index).is_none_or(|other| {
                    other.is_negated || other.patterns.iter().any(|other| may_overlap(pattern, other, self.symbols))
                })
            };
            let rivals: Vec<Rival<'_>> = rivals.iter().filter(may_match).copied().collect();
            self.choose(&[chosen, &[Some(pattern)]].concat(), &rivals)?;
        }
        Ok(())
    }

    /// Whether an old statement has the same patterns and no other test, as it has after mere regrouping.
    fn was_plainly_allowed(&self, chosen: &[Choice<'_>], rivals: &[Rival<'_>]) -> bool {
        let own = self.question.statement;
        let covers = |old: &Statement| {
            let mut elements = old.elements.iter().zip(&own.elements).zip(chosen);
            old.tests.iter().all(|test| own.tests.contains(test))
                && elements.all(|((old, own), choice)| match choice {
                    Some(pattern) => {
                        !old.is_negated && old.patterns.iter().any(|it| it == *pattern || it.is_everything())
                    }
                    None => old == own,
                })
        };
        !self.question.has_wider_boundary
            && rivals.iter().all(|rival| rival.part != Part::LiftedDeny)
            && (!self.question.is_new || rivals.iter().any(|it| it.part == Part::OldAllow && covers(it.statement)))
    }

    /// Splits the next element. `names` has what to call the class of each element before it.
    fn split(&mut self, chosen: &[Choice<'_>], names: &[Text], rivals: &[Rival<'_>]) -> Result<(), OutOfSteps> {
        let index = names.len();
        let (Some(own), Some(choice)) = (self.question.statement.elements.get(index), chosen.get(index)) else {
            let truth = self.split_keys(chosen, rivals)?.min(self.ceiling);
            if let (true, Ok(names)) = (truth != Truth::No, <[Text; 3]>::try_from(names.to_vec())) {
                let known = self.gains.entry(names).or_insert(truth);
                *known = truth.max(*known);
            }
            return Ok(());
        };
        let mut patterns: Patterns<'_> =
            choice.map_or_else(|| own.patterns.iter().collect(), |it| [it].into_iter().collect());
        let own_count = patterns.len();
        let others: Vec<&Element> = rivals.iter().filter_map(|rival| rival.statement.elements.get(index)).collect();
        let is_near = |other: &&Pattern| choice.is_none_or(|pattern| may_overlap(pattern, other, self.symbols));
        patterns.extend(others.iter().flat_map(|other| &other.patterns).filter(is_near));

        let mut seen = IndexSet::new();
        for class in classes::split(&patterns, choice.map(|_| 0), own_count, self.symbols, self.steps)? {
            self.steps.take(others.iter().map(|other| other.patterns.len()).sum())?;
            if choice.is_none() && matches(own, &class, &patterns) == Truth::No {
                continue;
            }
            let truths: Vec<Truth> = others.iter().map(|other| matches(other, &class, &patterns)).collect();
            let name = name_of(own, *choice, rivals.iter().zip(others.iter().copied()), &class, &patterns);
            if seen.insert((truths.clone(), name.clone())) {
                let rivals: Vec<Rival<'_>> =
                    rivals.iter().zip(truths).filter_map(|(it, truth)| it.and(truth)).collect();
                self.split(chosen, &[names, &[name]].concat(), &rivals)?;
            }
        }
        Ok(())
    }

    fn split_keys(&mut self, chosen: &[Choice<'_>], rivals: &[Rival<'_>]) -> Result<Truth, OutOfSteps> {
        let statements = std::iter::once(self.question.statement).chain(rivals.iter().map(|rival| rival.statement));
        let tests = statements.flat_map(|statement| &statement.tests);
        let keys: IndexSet<&Text> = tests.map(|test| &test.key).filter(|key| !key.is_empty()).collect();
        let keys: Vec<&Text> = keys.into_iter().collect();
        let truth = self.split_key(&keys, rivals)?;
        Ok(if self.may_restate_principal(chosen, rivals) { truth.min(Truth::Maybe) } else { truth })
    }

    /// Whether a principal and a condition on the caller, one on each side, may mean the same callers.
    fn may_restate_principal(&self, chosen: &[Choice<'_>], rivals: &[Rival<'_>]) -> bool {
        let own = self.question.statement;
        let is_named = chosen.get(PRINCIPAL).copied().flatten().is_some_and(|pattern| !pattern.is_everything());
        let tests_caller = |test: &Test| PRINCIPAL_KEYS.contains(&test.key.as_str()) && !own.tests.contains(test);
        is_named && rivals.iter().any(|it| it.part == Part::OldAllow && it.statement.tests.iter().any(tests_caller))
    }

    /// The most that can be said of a gain, over all values of `keys`.
    fn split_key(&mut self, keys: &[&Text], rivals: &[Rival<'_>]) -> Result<Truth, OutOfSteps> {
        self.steps.take((rivals.len() + 1) * (keys.len() + 1))?;
        let at_most = self.gain(rivals, keys);
        let Some((key, later_keys)) = keys.split_first().filter(|_| at_most != Truth::No) else { return Ok(at_most) };
        let own_tests: Vec<&Test> = self.question.statement.tests.iter().filter(|test| test.key == **key).collect();
        let mut tests = own_tests.clone();
        tests.extend(rivals.iter().flat_map(|rival| &rival.statement.tests).filter(|test| test.key == **key));

        let mut best = Truth::No;
        for outcome in outcomes::of_key(key, &tests, own_tests.len(), self.symbols, self.steps)? {
            let mut truths = outcome.into_iter();
            let mut next_hold = |statement: &Statement| {
                let count = statement.tests.iter().filter(|test| test.key == **key).count();
                truths.by_ref().take(count).min().unwrap_or(Truth::Yes)
            };
            if next_hold(self.question.statement) == Truth::No {
                continue;
            }
            let rivals: Vec<Rival<'_>> =
                rivals.iter().filter_map(|rival| rival.and(next_hold(rival.statement))).collect();
            best = best.max(with_room_to_recurse(|| self.split_key(later_keys, &rivals))?);
            if best.is_certain() {
                break;
            }
        }
        Ok(best)
    }

    /// Whether the requests are gained, if each test of `open_keys` comes out in favour of that.
    fn gain(&self, rivals: &[Rival<'_>], open_keys: &[&Text]) -> Truth {
        let of_part = |part: Part| rivals.iter().filter(move |rival| rival.part == part);
        let one_matches = |part| Truth::any(of_part(part).map(|rival| rival.matches));
        let is_settled = |rival: &&Rival<'_>| rival.statement.tests.iter().all(|test| !open_keys.contains(&&test.key));
        let none_matches = |part| !Truth::any(of_part(part).filter(is_settled).map(|rival| rival.matches));

        let Question { is_new, has_wider_boundary, has_boundary, .. } = *self.question;
        let is_permitted = none_matches(Part::NewDeny).min(one_matches(Part::NewLimit).max((!has_boundary).into()));
        let was_refused = Truth::any([
            one_matches(Part::LiftedDeny),
            none_matches(Part::OldAllow).min(is_new.into()),
            none_matches(Part::OldLimit).min(has_wider_boundary.into()),
        ]);
        is_permitted.min(was_refused)
    }
}

fn matches(element: &Element, class: &Class, patterns: &Patterns<'_>) -> Truth {
    let is_listed = Truth::any(element.patterns.iter().map(|pattern| class.matches(patterns, pattern)));
    if element.is_negated { !is_listed } else { is_listed }
}

/// What to call a class. If `s3:*` stays and a `Deny` of `s3:DeleteObject` goes, the gain is `s3:DeleteObject`.
fn name_of<'a>(
    own: &Element,
    choice: Choice<'_>,
    rivals: impl Iterator<Item = (&'a Rival<'a>, &'a Element)>,
    class: &Class,
    patterns: &Patterns<'_>,
) -> Text {
    let narrowing = rivals.filter(|(rival, element)| match rival.part {
        Part::LiftedDeny | Part::NewLimit => !element.is_negated,
        Part::OldAllow | Part::OldLimit | Part::NewDeny => element.is_negated,
    });
    let narrower = narrowing
        .flat_map(|(_, element)| &element.patterns)
        .filter(|pattern| pattern.detail() > choice.map_or(0, Pattern::detail))
        .filter(|pattern| class.matches(patterns, pattern) == Truth::Yes)
        .max_by_key(|pattern| pattern.detail());
    narrower.or(choice).map_or_else(|| names_in(own).concat().into(), |pattern| pattern.written.clone())
}
