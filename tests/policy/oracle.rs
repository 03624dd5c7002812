//! Decides one request, as IAM's reference describes it. It shares no code with the comparison.

use serde_json::Value as Json;

pub const ACCOUNT: &str = "444455556666";
pub const ROLE: &str = "arn:aws:iam::444455556666:role/one";

#[derive(Clone, Debug)]
pub struct Side {
    pub statements: Vec<Json>,
    pub boundary: Option<Vec<Json>>,
}

#[derive(Debug)]
pub struct Request {
    action: &'static str,
    principal: &'static str,
    resource: &'static str,
    tags: Vec<&'static str>,
    size: Option<i64>,
}

/// One request of each class that the generated statements can tell apart.
pub fn requests() -> Vec<Request> {
    let values = ["a", "b", "a*", "ax", "c"];
    let tag_sets =
        (0..32).map(|bits| (0..5).filter(|bit| bits >> bit & 1 == 1).map(|bit| values[bit]).collect::<Vec<_>>());
    let mut requests = Vec::new();
    for tags in tag_sets {
        for action in ["s:geta", "s:getb", "s:seta", "s:put", "t:a", "u:a"] {
            for principal in [ROLE, "arn:aws:iam::444455556666:role/two", "arn:aws:iam::777788889999:role/one"] {
                for resource in ["xy", "xzy", "x", "y", "z"] {
                    let request = |size| Request { action, principal, resource, tags: tags.clone(), size };
                    requests.extend([None, Some(1), Some(2), Some(3), Some(4), Some(5)].map(request));
                }
            }
        }
    }
    requests
}

impl Side {
    pub fn permits(&self, request: &Request) -> bool {
        let permits = |statements: &Vec<Json>| {
            let has = |effect: &str| statements.iter().any(|it| it["Effect"] == effect && matches(it, request));
            has("Allow") && !has("Deny")
        };
        permits(&self.statements) && self.boundary.iter().all(permits)
    }

    pub fn with(&self, symbol: &str, value: &str) -> Self {
        let replaced = |statements: &Vec<Json>| -> Vec<Json> {
            serde_json::from_str(&serde_json::to_string(statements).unwrap().replace(symbol, value)).unwrap()
        };
        Self { statements: replaced(&self.statements), boundary: self.boundary.as_ref().map(replaced) }
    }
}

fn glob(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([], _) => text.is_empty(),
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|taken| glob(rest, &text[taken..])),
        ([wanted, rest @ ..], [letter, more @ ..]) => (wanted == letter || *wanted == b'?') && glob(rest, more),
        _ => false,
    }
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

fn matches(statement: &Json, request: &Request) -> bool {
    let element = |[name, negated]: [&str; 2], text: &str| {
        let is_listed = |list| texts(list).any(|pattern| glob(pattern.to_lowercase().as_bytes(), text.as_bytes()));
        statement.get(name).map_or_else(|| !is_listed(&statement[negated]), is_listed)
    };
    let principal = statement["Principal"]["AWS"].as_str().unwrap();
    let mut tests = statement["Condition"].as_object().unwrap().iter();
    (principal == "*" || request.principal.contains(principal))
        && element(["Action", "NotAction"], request.action)
        && element(["Resource", "NotResource"], request.resource)
        && tests.all(|(operator, keys)| holds(operator, keys, request))
}

fn holds(operator: &str, keys: &Json, request: &Request) -> bool {
    let bound = || keys["size"].as_i64().unwrap();
    match operator {
        "Null" => return keys["tag"] == request.tags.is_empty(),
        "NumericLessThan" => return request.size.is_some_and(|size| size < bound()),
        "NumericGreaterThanEquals" => return request.size.is_some_and(|size| size >= bound()),
        "NumericNotEquals" => return request.size != Some(bound()),
        _ if request.tags.is_empty() && operator.ends_with("IfExists") => return true,
        _ => {}
    }
    let is_negated = operator.contains("Not");
    let fits = |tag: &&str| {
        let is_match = |value: &str| {
            if operator.contains("Like") { glob(value.as_bytes(), tag.as_bytes()) } else { value == *tag }
        };
        texts(&keys["Tag"]).any(is_match) != is_negated
    };
    let needs_all = operator.starts_with("ForAllValues") || (is_negated && !operator.starts_with("ForAnyValue"));
    if needs_all { request.tags.iter().all(fits) } else { request.tags.iter().any(fits) }
}
