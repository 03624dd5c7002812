//! A statement's `Condition`, as tests that must all hold.

use super::{
    Symbols,
    pattern::{Pattern, Syntax},
    ranges::{Line, Range},
    statement::texts_in,
};
use crate::template::{Text, Value};

/// One operator on one key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Test {
    /// In lower case.
    pub(super) key: Text,
    pub(super) check: Check,
    pub(super) is_negated: bool,
    pub(super) if_exists: bool,
    pub(super) quantifier: Option<Quantifier>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Check {
    Texts(Vec<Pattern>),
    Ranges(Vec<Range>),
    /// `Null`.
    IsAbsent(bool),
    /// It cannot be read. Two with the same text hold for the same requests.
    Opaque(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Quantifier {
    AnyValue,
    AllValues,
}

impl Test {
    pub(super) fn opaque(id: String) -> Self {
        Self { key: Text::default(), check: Check::Opaque(id), is_negated: false, if_exists: false, quantifier: None }
    }

    pub(super) fn patterns(&self) -> &[Pattern] {
        if let Check::Texts(patterns) = &self.check { patterns } else { &[] }
    }

    pub(super) fn ranges(&self) -> &[Range] {
        if let Check::Ranges(ranges) = &self.check { ranges } else { &[] }
    }
}

pub(super) fn read(condition: &Value, has_variables: bool, symbols: &mut Symbols) -> Vec<Test> {
    if condition.as_object().is_none() {
        return vec![Test::opaque(condition.to_string())];
    }
    let mut tests = Vec::new();
    for (operator, keys) in condition.entries() {
        if keys.as_object().is_none() {
            tests.push(Test::opaque(format!("{operator} {keys}")));
        }
        for (key, values) in keys.entries() {
            let test = read_test(operator, key, values, has_variables, symbols);
            tests.push(test.unwrap_or_else(|| Test::opaque(format!("{operator} {key} {values}"))));
        }
    }
    tests
}

fn read_test(operator: &str, key: &str, values: &Value, has_variables: bool, symbols: &mut Symbols) -> Option<Test> {
    let (quantifier, operator) = match operator.split_once(':') {
        Some(("ForAnyValue", operator)) => (Some(Quantifier::AnyValue), operator),
        Some(("ForAllValues", operator)) => (Some(Quantifier::AllValues), operator),
        _ => (None, operator),
    };
    let if_exists = operator.ends_with("IfExists");
    let operator = operator.strip_suffix("IfExists").unwrap_or(operator);
    let is_negated = operator.contains("Not");
    let values = texts_in(values).filter(|_| !symbols.has_unknown(key))?;

    let mut texts =
        |syntax| Check::Texts(values.iter().map(|text| Pattern::parse(text, syntax, has_variables, symbols)).collect());
    let ranges = |read: &dyn Fn(&str) -> Option<Range>| {
        values.iter().map(|text| read(text)).collect::<Option<_>>().map(Check::Ranges)
    };
    let positive = operator.replacen("Not", "", 1);
    let check = match positive.as_str() {
        "StringEquals" | "BinaryEquals" => texts(Syntax::Exact),
        "StringEqualsIgnoreCase" => texts(Syntax::IgnoringCase),
        "StringLike" => texts(Syntax::Wildcards),
        "ArnEquals" | "ArnLike" => texts(Syntax::Arn),
        "Bool" if !is_negated => ranges(&Range::of_boolean)?,
        "IpAddress" => ranges(&|text| Range::of_addresses(&symbols.spelt_out(text)))?,
        "Null" if !is_negated && !if_exists && quantifier.is_none() => match values.as_slice() {
            [text] => Check::IsAbsent(text.to_ascii_lowercase().parse().ok()?),
            _ => return None,
        },
        other => {
            let numeric = other.strip_prefix("Numeric").map(|relation| (Line::Number, relation));
            let (line, relation) = numeric.or(other.strip_prefix("Date").map(|relation| (Line::Date, relation)))?;
            ranges(&|text| Range::of_relation(line, relation, text))?
        }
    };
    Some(Test { key: symbols.spelt_out(key).to_lowercase().into(), check, is_negated, if_exists, quantifier })
}
