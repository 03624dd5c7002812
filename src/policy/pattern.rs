//! One action, resource, principal or value of a condition, with its wildcards.

use std::hash::{Hash, Hasher};

use super::{Meaning, Symbols};
use crate::template::Text;

/// The colons that come before the resource in a whole ARN.
const ARN_FIELDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Token {
    Letter(char),
    /// A letter of ASCII in either case. It is held in lower case.
    EitherCase(char),
    /// Only the same symbol and an asterisk match it.
    Symbol(char),
    One {
        takes_colon: bool,
    },
    Many {
        takes_colon: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Exact,
    IgnoringCase,
    Wildcards,
    /// Wildcards, which stay within their field in the first five fields of a whole ARN.
    Arn,
}

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub(super) tokens: Vec<Token>,
    /// As the policy has it.
    pub(super) written: Text,
    pub(super) has_symbol: bool,
    /// Whether it stays within one existing thing, such as a bucket, so that it matches no other thing's name.
    pub(super) is_anchored: bool,
}

impl Pattern {
    pub(super) fn parse(written: &Text, syntax: Syntax, has_variables: bool, symbols: &mut Symbols) -> Self {
        let text = symbols.spelt_out(written);
        let is_whole_arn = syntax == Syntax::Arn && text.starts_with("arn:") && text.matches(':').count() >= ARN_FIELDS;
        let has_wildcards = matches!(syntax, Syntax::Wildcards | Syntax::Arn);
        let mut fields_left = if is_whole_arn { ARN_FIELDS } else { 0 };
        let mut tokens = Vec::with_capacity(text.len());
        let mut letters = text.chars();
        while let Some(letter) = letters.next() {
            if letter == '$'
                && has_variables
                && let Some((name, rest)) = letters.as_str().strip_prefix('{').and_then(|rest| rest.split_once('}'))
            {
                tokens.push(variable(name, symbols));
                letters = rest.chars();
                continue;
            }
            let takes_colon = fields_left == 0;
            fields_left = fields_left.saturating_sub(usize::from(letter == ':'));
            tokens.push(match letter {
                '*' if has_wildcards => Token::Many { takes_colon },
                '?' if has_wildcards => Token::One { takes_colon },
                _ if syntax == Syntax::IgnoringCase && letter.is_ascii_alphabetic() => {
                    Token::EitherCase(letter.to_ascii_lowercase())
                }
                _ if symbols.meaning(letter).is_some() => Token::Symbol(letter),
                _ => Token::Letter(letter),
            });
        }
        let names_known_thing =
            written.chars().any(|letter| matches!(symbols.meaning(letter), Some(Meaning::Known(_))));
        let is_anchored = names_known_thing || is_within_bucket(&text);
        Self { is_anchored, ..Self::of(tokens, written.clone()) }
    }

    pub(super) fn of(tokens: Vec<Token>, written: Text) -> Self {
        let has_symbol = tokens.iter().any(|token| matches!(token, Token::Symbol(_)));
        Self { tokens, written, has_symbol, is_anchored: false }
    }

    pub(super) fn everything() -> Self {
        Self::of(vec![Token::Many { takes_colon: true }], "*".into())
    }

    pub(super) fn is_everything(&self) -> bool {
        self.tokens == [Token::Many { takes_colon: true }]
    }

    /// Of two patterns that match the same text, the one with more of this tells more.
    pub(super) fn detail(&self) -> usize {
        self.tokens.iter().filter(|token| !matches!(token, Token::Many { .. })).count()
    }
}

/// `${*}`, `${?}` and `${$}` are those very characters.
fn variable(name: &str, symbols: &mut Symbols) -> Token {
    match name {
        "*" => Token::Letter('*'),
        "?" => Token::Letter('?'),
        "$" => Token::Letter('$'),
        _ => {
            // Only the key ignores case, and not the default that may follow it.
            let (key, default) = name.split_once(',').unwrap_or((name, ""));
            Token::Symbol(symbols.symbol(format!("variable {},{default}", key.to_lowercase()), Meaning::Variable))
        }
    }
}

/// A bucket's name has no slash, so `arn:aws:s3:::files/*` matches nothing in another bucket.
fn is_within_bucket(text: &str) -> bool {
    let bucket = text.split_once(":s3:::").and_then(|(_, resource)| resource.split_once('/'));
    bucket.is_some_and(|(name, _)| name.is_ascii() && !name.contains(['*', '?', '$']))
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.tokens == other.tokens
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tokens.hash(state);
    }
}
