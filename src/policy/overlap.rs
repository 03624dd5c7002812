//! Whether two patterns may match the same text, whatever their symbols turn out to be. It looks only at how they start
//! and end, so "no" is sure and "yes" is not.

use std::borrow::Cow;

use super::{
    Meaning, Symbols,
    pattern::{Pattern, Token},
};

pub(super) fn may_overlap(first: &Pattern, second: &Pattern, symbols: &Symbols) -> bool {
    let (left, right) = (with_predictions(first, symbols), with_predictions(second, symbols));
    let anchors = [first.is_anchored, second.is_anchored];
    may_start_alike(left.iter(), right.iter(), anchors, symbols)
        && may_start_alike(left.iter().rev(), right.iter().rev(), [false; 2], symbols)
}

fn with_predictions<'a>(pattern: &'a Pattern, symbols: &Symbols) -> Cow<'a, [Token]> {
    if !pattern.has_symbol {
        return Cow::Borrowed(&pattern.tokens);
    }
    let mut tokens = Vec::new();
    for token in &pattern.tokens {
        match meaning_of(token, symbols) {
            Some(Meaning::Predicted(text)) if !text.contains('*') => tokens.extend(text.chars().map(Token::Letter)),
            _ => tokens.push(*token),
        }
    }
    Cow::Owned(tokens)
}

fn meaning_of<'a>(token: &Token, symbols: &'a Symbols) -> Option<&'a Meaning> {
    if let Token::Symbol(letter) = token { symbols.meaning(*letter) } else { None }
}

fn may_start_alike<'a, Tokens: Iterator<Item = &'a Token>>(
    mut left: Tokens,
    mut right: Tokens,
    [left_is_anchored, right_is_anchored]: [bool; 2],
    symbols: &Symbols,
) -> bool {
    let may_be_empty =
        |token: &Token| matches!(token, Token::Many { .. }) || meaning_of(token, symbols) == Some(&Meaning::Anything);
    loop {
        let (first, second) = match (left.next(), right.next()) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return first.into_iter().chain(second).chain(left).chain(right).all(may_be_empty),
        };
        match (first, second) {
            (Token::Letter(first), Token::Letter(second)) if first == second => {}
            (Token::Letter(_), Token::Letter(_)) => return false,
            (Token::Letter(first) | Token::EitherCase(first), Token::Letter(second) | Token::EitherCase(second)) => {
                if !first.eq_ignore_ascii_case(second) {
                    return false;
                }
            }
            _ if may_be_empty(first) || may_be_empty(second) => return true,
            (Token::Symbol(_), Token::Symbol(_)) if first == second => {}
            (Token::Symbol(_), Token::Symbol(_)) => return !(is_name(first, symbols) && is_name(second, symbols)),
            (Token::Symbol(_), Token::Letter(_)) => return may_be_matched(first, right, right_is_anchored, symbols),
            (Token::Letter(_), Token::Symbol(_)) => return may_be_matched(second, left, left_is_anchored, symbols),
            _ => return true,
        }
    }
}

fn is_name(symbol: &Token, symbols: &Symbols) -> bool {
    matches!(meaning_of(symbol, symbols), Some(Meaning::MadeUp | Meaning::Unread))
}

/// Whether a symbol may be matched by the rest of a pattern, which goes on with a letter.
fn may_be_matched<'a>(
    symbol: &Token,
    mut rest: impl Iterator<Item = &'a Token>,
    is_anchored: bool,
    symbols: &Symbols,
) -> bool {
    match meaning_of(symbol, symbols) {
        Some(Meaning::MadeUp) => !is_anchored && rest.any(|token| !matches!(token, Token::Letter(_))),
        _ => true,
    }
}
