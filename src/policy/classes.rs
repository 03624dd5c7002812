//! Splits all texts into the classes that some patterns can tell apart, by walking the patterns at once as one automaton.

use indexmap::{IndexMap, IndexSet};

use super::{
    Symbols,
    overlap::may_overlap,
    pattern::{Pattern, Token},
    truth::{OutOfSteps, Steps, Truth},
};

/// Stands for every letter that no pattern names.
const OTHER: char = '\u{FFFF}';

pub(super) type Patterns<'a> = IndexSet<&'a Pattern, foldhash::fast::RandomState>;

/// Each place that some pattern has reached: the index of the pattern, and that of its next token.
type State = Vec<(usize, usize)>;

/// Whether each pattern matches the texts of one class.
pub(super) struct Class(Vec<Truth>);

impl Class {
    pub(super) fn matches(&self, patterns: &Patterns<'_>, pattern: &Pattern) -> Truth {
        patterns.get_index_of(pattern).and_then(|index| self.0.get(index)).copied().unwrap_or(Truth::No)
    }
}

/// The classes of all texts or, with `within`, of those that this one of the patterns matches.
///
/// The first `own_count` patterns are those of the statement under test. They define which requests are looked at, so
/// no symbol puts them in doubt.
pub(super) fn split(
    patterns: &Patterns<'_>,
    within: Option<usize>,
    own_count: usize,
    symbols: &Symbols,
    steps: &mut Steps,
) -> Result<Vec<Class>, OutOfSteps> {
    let token_at = |&(pattern, place): &(usize, usize)| patterns.get_index(pattern)?.tokens.get(place);
    let is_wanted = |pattern: usize| within.is_none_or(|wanted| pattern == wanted);

    // Each state, with the state and the letter that first led to it.
    let mut states: IndexMap<State, Option<(usize, Token)>, foldhash::fast::RandomState> = IndexMap::default();
    states.insert(closed((0..patterns.len()).map(|pattern| (pattern, 0)), &token_at), None);
    let mut first_states: IndexMap<Vec<usize>, usize> = IndexMap::new();
    let mut index = 0;
    while let Some(state) = states.get_index(index).map(|(state, _)| state.clone()) {
        let matched: Vec<usize> = state.iter().filter(|at| token_at(at).is_none()).map(|at| at.0).collect();
        if within.is_none_or(|wanted| matched.contains(&wanted)) {
            first_states.entry(matched).or_insert(index);
        }
        let wanted_tokens = state.iter().filter(|at| is_wanted(at.0)).filter_map(token_at);
        let letters = if within.is_some() && !wanted_tokens.clone().any(is_wildcard) {
            letters_named(wanted_tokens)
        } else {
            letters_named(state.iter().filter_map(token_at).chain(&[Token::Letter(OTHER), Token::Letter(':')]))
        };
        for letter in letters {
            steps.take(state.len() + 1)?;
            let moved = state.iter().filter_map(|at| Some((at.0, at.1 + advance(token_at(at)?, letter)?)));
            let next = closed(moved, &token_at);
            if within.is_none() || next.iter().any(|at| is_wanted(at.0)) {
                states.entry(next).or_insert(Some((index, letter)));
            }
        }
        index += 1;
    }

    let way_back = |index: &usize| states.get_index(*index).and_then(|(_, way)| *way);
    let mut classes = Vec::new();
    for (matched, last_state) in first_states {
        steps.take(patterns.len() * (matched.len() + 1))?;
        let ways = std::iter::successors(way_back(&last_state), |(state, _)| way_back(state));
        let mut example: Vec<Token> = ways.map(|(_, letter)| letter).collect();
        example.reverse();
        classes.push(class_of(patterns, &matched, example, own_count, symbols));
    }
    Ok(classes)
}

fn is_wildcard(token: &Token) -> bool {
    matches!(token, Token::One { .. } | Token::Many { .. })
}

fn letters_named<'a>(tokens: impl Iterator<Item = &'a Token>) -> IndexSet<Token, foldhash::fast::RandomState> {
    let mut letters = IndexSet::default();
    for token in tokens.filter(|token| !is_wildcard(token)) {
        match *token {
            Token::EitherCase(letter) => letters.extend([letter, letter.to_ascii_uppercase()].map(Token::Letter)),
            _ => letters.extend([*token]),
        }
    }
    letters
}

/// How many tokens a pattern moves on by reading `letter` at `token`. It is `None` if the letter does not fit.
fn advance(token: &Token, letter: Token) -> Option<usize> {
    let is_colon = letter == Token::Letter(':');
    match (*token, letter) {
        (Token::Many { takes_colon }, _) => (takes_colon || !is_colon).then_some(0),
        (Token::One { takes_colon }, Token::Letter(_)) => (takes_colon || !is_colon).then_some(1),
        (Token::EitherCase(wanted), Token::Letter(letter)) => wanted.eq_ignore_ascii_case(&letter).then_some(1),
        _ => (*token == letter).then_some(1),
    }
}

/// These places, which are in order, and those that follow from an asterisk that matches nothing.
fn closed<'a>(
    places: impl Iterator<Item = (usize, usize)>,
    token_at: &impl Fn(&(usize, usize)) -> Option<&'a Token>,
) -> State {
    let mut state = State::new();
    for mut at in places {
        // A place that is not past the last one has been reached through an asterisk.
        while state.last().is_none_or(|last| *last < at) {
            state.push(at);
            if matches!(token_at(&at), Some(Token::Many { .. })) {
                at.1 += 1;
            }
        }
    }
    state
}

/// A pattern that does not match a class letter by letter still may, once a symbol is replaced by its text.
fn class_of(
    patterns: &Patterns<'_>,
    matched: &[usize],
    example: Vec<Token>,
    own_count: usize,
    symbols: &Symbols,
) -> Class {
    let bounds = matched.iter().filter_map(|index| patterns.get_index(*index).copied());
    let bounds: Vec<&Pattern> = bounds.filter(|bound| !bound.is_everything()).collect();
    let is_anchored = bounds.iter().any(|bound| bound.is_anchored);
    let example = Pattern { is_anchored, ..Pattern::of(example, "".into()) };
    let is_symbolic = example.has_symbol || bounds.iter().any(|bound| bound.has_symbol);

    let truth_of = |(index, pattern): (usize, &&Pattern)| {
        if matched.binary_search(&index).is_ok() {
            Truth::Yes
        } else if index < own_count || !(is_symbolic || pattern.has_symbol) {
            Truth::No
        } else if (example.has_symbol || pattern.has_symbol) && may_overlap(&example, pattern, symbols) {
            Truth::Maybe
        } else if !bounds.is_empty() && bounds.iter().all(|bound| may_overlap(bound, pattern, symbols)) {
            Truth::NotForExample
        } else {
            Truth::No
        }
    };
    Class(patterns.iter().enumerate().map(truth_of).collect())
}
