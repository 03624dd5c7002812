//! What holds for the prediction and the diff of any template. The seed is fixed; `PROPTEST_CASES` runs more.

use std::sync::Arc;

use cfn_evaluate::{StackRequest, source::Source};
use proptest::{prelude::*, sample::subsequence, test_runner::RngSeed};
use serde_json::{Value as Json, json};

use crate::{
    assert_no_change, assert_only_less_certain, diff, entries, generated,
    json::differences,
    predicting, replay,
    support::{self, Account, evaluate, evaluate_with, value},
};

/// It is written in every template, and no edit touches it.
const WRITTEN_PASSWORD: &str = "hidden-in-the-template";
const FUNCTION: &str = "AWS::Lambda::Function";
const BUCKET: &str = "AWS::S3::Bucket";

/// A generated template whose expressions are also in a function's variables, and one in a bucket's name.
fn template() -> impl Strategy<Value = Json> {
    generated::template().prop_map(|template| {
        // No stack is deployed with a name that it does not declare, and `GetTemplate` gives no loop.
        let mut template: Json = serde_json::from_str(&template.to_string().replace("Nope", "Stage")).unwrap();
        template["Outputs"].as_object_mut().unwrap().shift_remove("Fn::ForEach::Each");
        let mut variables: Json =
            entries(&template["Outputs"]).map(|(name, output)| (name, output["Value"].clone())).collect();
        template["Resources"]["Named"] = json!({ "Type": BUCKET, "Properties": { "BucketName": variables["O0"] } });
        variables["Password"] = json!(WRITTEN_PASSWORD);
        template["Resources"]["Reader"] =
            json!({ "Type": FUNCTION, "Properties": { "Environment": { "Variables": variables } } });
        template
    })
}

fn denied_calls() -> impl Strategy<Value = Vec<&'static str>> {
    let calls = vec!["runner", "orders", "db", "ListExports", "DescribeAvailabilityZones", "GetTemplate child"];
    subsequence(calls, 1..4)
}

fn given_parameters() -> impl Strategy<Value = Json> {
    let values = vec![("Stage", "a"), ("Size", "3"), ("Token", "hidden-given-token")];
    subsequence(values, 0..3).prop_map(|values| values.into_iter().collect())
}

/// A secret that is given may name an export, and such a look-up is not recorded.
fn is_replayable(parameters: &Json) -> bool {
    parameters.get("Token").is_none()
}

fn account_with(deployed: &Json, denied: &[&str]) -> Arc<Account> {
    let mut data = generated::account();
    let stack = &mut data["stacks"]["app"];
    stack["template"] = deployed.clone();
    stack["outputs"] = json!({});
    stack["resources"]["Named"] = json!([BUCKET, "named"]);
    stack["resources"]["Reader"] = json!([FUNCTION, "reader"]);
    Arc::new(Account { data, denied: denied.iter().map(ToString::to_string).collect(), ..Account::default() })
}

fn source_with(deployed: &Json, denied: &[&str]) -> Arc<dyn Source> {
    account_with(deployed, denied).source(8)
}

fn request(template: &Json, parameters: &Json) -> StackRequest {
    StackRequest { nested: true, parameters: value(parameters), ..support::request(&template.to_string()) }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases / 2, rng_seed: RngSeed::Fixed(13), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn a_stack_against_its_own_template_has_no_change_and_costs_no_read(template in template()) {
        let account = account_with(&template, &[]);
        assert_no_change(&diff(account.source(8), request(&template, &Json::Null))["result"]);
        prop_assert_eq!(account.calls("GetResource"), 0);
    }

    #[test]
    fn the_prediction_of_an_unchanged_stack_is_its_evaluation(template in template()) {
        let request = || request(&template, &Json::Null);
        let evaluation = evaluate(source_with(&template, &[]), request()).unwrap();
        let prediction = evaluate_with(source_with(&template, &[]), request(), predicting()).unwrap();
        prop_assert_eq!(&prediction["result"], &evaluation["result"]);
    }

    #[test]
    fn hiding_a_fact_only_makes_a_diff_less_certain(
        deployed in template(), given in template(), parameters in given_parameters(), denied in denied_calls(),
    ) {
        let full = diff(source_with(&deployed, &[]), request(&given, &parameters));
        let partial = diff(source_with(&deployed, &denied), request(&given, &parameters));
        assert_only_less_certain(&partial["result"], &full["result"]);
    }

    #[test]
    fn a_diff_holds_no_secret_and_its_snapshot_gives_it_again(
        deployed in template(), given in template(), parameters in given_parameters(), denied in denied_calls(),
    ) {
        let recorded = diff(source_with(&deployed, &denied), request(&given, &parameters));
        let shown = recorded.to_string();
        prop_assert!(!shown.contains("hidden"), "{shown}");
        if is_replayable(&parameters) {
            let replayed = diff(replay(&recorded), request(&given, &parameters));
            prop_assert_eq!(differences("", &replayed, &recorded), [""; 0]);
        }
    }

    #[test]
    fn a_prediction_holds_no_secret_that_it_was_not_given(
        deployed in template(), given in template(), parameters in given_parameters(), denied in denied_calls(),
    ) {
        let predict = |source| evaluate_with(source, request(&given, &parameters), predicting()).unwrap();
        let recorded = predict(source_with(&deployed, &denied));
        let result = &recorded["result"];
        prop_assert!(!generated::SECRETS.iter().any(|secret| result.to_string().contains(secret)), "{result}");
        let rest = json!([result["unresolved"], result["warnings"], recorded["snapshot"]]).to_string();
        prop_assert!(!rest.contains("hidden"), "{rest}");
        if is_replayable(&parameters) {
            prop_assert_eq!(predict(replay(&recorded)), recorded);
        }
    }
}

#[test]
fn a_snapshot_does_not_take_another_template_for_the_deployed_one() {
    let with_name =
        |name| json!({ "Resources": { "Named": { "Type": BUCKET, "Properties": { "BucketName": name } } } });
    let request = |name| request(&with_name(name), &Json::Null);
    let recorded = diff(source_with(&with_name("old"), &[]), request("old"));
    let replayed = diff(replay(&recorded), request("new"));
    let gap = &replayed["result"]["incomplete"][0];
    assert_eq!([&gap["code"], &gap["resource"]], ["NOT_IN_SNAPSHOT", "Named"]);
    assert_eq!(replayed["result"]["resources"]["Named"], Json::Null, "nothing is guessed");
}

#[test]
fn the_check_for_a_replacement_records_nothing_that_stays() {
    let with_name = |name: &str| {
        let name = json!({ "Fn::Join": ["", [name, WRITTEN_PASSWORD]] });
        let named = json!({ "Type": BUCKET, "Properties": { "BucketName": name } });
        json!({ "Resources": { "Named": named }, "Outputs": { "Name": { "Value": { "Ref": "Named" } } } })
    };
    let recorded = evaluate(source_with(&with_name("old"), &[]), request(&with_name("new"), &Json::Null)).unwrap();
    assert!(recorded["result"]["warnings"].to_string().contains("BucketName"));
    assert!(!recorded["snapshot"].to_string().contains(WRITTEN_PASSWORD));
}
