//! The queries about importers and SSM parameters, as a source answers them.
#![allow(dead_code, clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod support {
    pub mod engine;
    pub mod json;
    pub mod stub;
}

use std::sync::Arc;

use cfn_evaluate::source::{CachingSource, Fact, NoAnswer, Query, Sharing, Source};
use futures_util::future::join_all;
use serde_json::{Value as Json, json};
use support::stub::Stub;

struct Account {
    stub: Arc<Stub>,
    source: CachingSource,
}

impl Account {
    fn new(account: Json) -> Self {
        let stub = Arc::new(Stub::new(&account, &json!({})));
        Self { source: CachingSource::new(stub.clone(), Arc::default(), Sharing::Nobody, 8), stub }
    }

    /// Asks for all the names together. A refusal is given as its code, and an error as `{ thrown }`.
    fn ask(&self, query: fn(cfn_evaluate::Text) -> Query, names: &[impl AsRef<str>]) -> Json {
        let queries: Vec<Query> = names.iter().map(|name| query(name.as_ref().into())).collect();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let answers = runtime.block_on(join_all(queries.iter().map(|query| self.source.answer(query))));
        let as_json = |answer: Result<Fact, cfn_evaluate::Error>| match answer {
            Ok(Fact::Answer(value)) => json!(value),
            Ok(Fact::NoAnswer(NoAnswer::Refused(failure))) => json!(failure.code),
            Ok(other) => panic!("{other:?}"),
            Err(error) => json!({ "thrown": error.failure().unwrap().code }),
        };
        answers.into_iter().map(as_json).collect()
    }

    fn calls(&self, api: &str) -> u64 {
        self.stub.calls()[api]
    }
}

/// When the stub's parameters were written, in milliseconds. A parameter with older versions was written two hours later.
const WRITTEN: u64 = 1_767_222_000_000;
const REWRITTEN: u64 = WRITTEN + 7_200_000;

fn string(value: &str) -> Json {
    json!({ "Type": "String", "Value": value, "Updated": WRITTEN })
}

#[test]
fn importers_come_from_every_page() {
    let stacks: Vec<String> = (0..150).map(|index| format!("stack-{index:03}")).collect();
    let account = Account::new(json!({ "exports": { "table": { "value": "t", "importedBy": stacks } } }));
    assert_eq!(account.ask(Query::Importers, &["table"]), json!([{ "Names": stacks }]));
    assert_eq!(account.calls("ListImports"), 2);
}

#[test]
fn an_export_that_is_unused_or_missing_has_no_importers() {
    let account = Account::new(json!({ "exports": { "unused": "x" } }));
    assert_eq!(account.ask(Query::Importers, &["unused", "missing"]), json!([{ "Names": [] }, { "Names": [] }]));
}

#[test]
fn a_denial_or_a_missing_call_is_a_fact_and_an_outage_is_an_error() {
    for (api, query) in [("ListImports", Query::Importers as fn(_) -> _), ("GetParameters", Query::SsmParameter)] {
        let failing = |code| Account::new(json!({ "errors": { api: code } })).ask(query, &["a"]);
        assert_eq!(failing("AccessDenied"), json!(["AccessDenied"]));
        assert_eq!(failing("InvalidAction"), json!(["InvalidAction"]));
        assert_eq!(failing("InternalFailure"), json!([{ "thrown": "InternalFailure" }]));
    }
}

#[test]
fn ten_names_share_a_call_and_none_is_asked_twice() {
    let names: Vec<String> = (0..21).map(|index| format!("/p/{index}")).collect();
    let account = Account::new(json!({ "ssm": names.iter().map(|name| (name, name.as_str())).collect::<Json>() }));
    assert_eq!(account.ask(Query::SsmParameter, &names), names.iter().map(|name| string(name)).collect::<Json>());
    assert_eq!(account.calls("GetParameters"), 3);
    assert_eq!(account.ask(Query::SsmParameter, &["/p/20", "/p/3"]), json!([string("/p/20"), string("/p/3")]));
    assert_eq!(account.calls("GetParameters"), 3);
}

#[test]
fn each_name_gets_its_own_answer_and_a_secure_string_no_value() {
    let account = Account::new(json!({ "ssm": {
        "/size": { "value": "new", "older": ["old"] },
        "/shared": "by arn",
        "/list": { "value": "a, b", "type": "StringList" },
        "/key": { "value": "hunter2", "type": "SecureString" },
    } }));
    let arn = "arn:aws:ssm:us-east-1:111122223333:parameter/shared";
    assert_eq!(
        account.ask(Query::SsmParameter, &["/size", "/size:1", "/size:9", arn, "/list", "/key", "/gone"]),
        json!([
            { "Type": "String", "Value": "new", "Updated": REWRITTEN },
            { "Type": "String", "Value": "old", "Updated": REWRITTEN }, {}, string("by arn"),
            { "Type": "StringList", "Value": "a, b", "Updated": WRITTEN },
            { "Type": "SecureString" }, {},
        ])
    );
    assert_eq!(account.calls("GetParameters"), 1);
}

#[test]
fn a_bad_or_denied_name_does_not_spoil_the_others() {
    for code in ["AccessDeniedException", "ValidationException"] {
        let account = Account::new(json!({ "ssm": { "/a": "1", "/bad": { "$error": code }, "/b": "2" } }));
        assert_eq!(account.ask(Query::SsmParameter, &["/a", "/bad", "/b"]), json!([string("1"), code, string("2")]));
    }
}
