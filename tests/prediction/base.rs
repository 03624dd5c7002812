//! A diff against a base, beside the diff against that base's deployment. The seed is fixed; `PROPTEST_CASES` runs more.

use cfn_evaluate::{AppStack, diff_app_against};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value as Json, json};

use crate::{
    apps::SECRET,
    assert_no_change, diff_of_app, entries, generated_apps, predicting, stores,
    support::{Account, block_on},
};

fn against(base: Vec<AppStack>, stacks: Vec<AppStack>) -> Json {
    json!(block_on(diff_app_against(base, stacks, &predicting())).unwrap())
}

/// Checks that each action is the deployment's, or a "may" that covers it. Gives how many actions are such a "may".
fn count_doubts(with_base: &Json, with_account: &Json) -> usize {
    let mut doubts = 0;
    for section in ["resources", "outputs"] {
        for (name, _) in entries(&with_base[section]).chain(entries(&with_account[section])) {
            let [got, wanted] = [with_base, with_account].map(|diff| diff[section][name]["action"].as_str());
            let covers = |got: &str| {
                got.starts_with("may-")
                    && wanted.is_none_or(|wanted| got.ends_with(wanted) || wanted.ends_with("update"))
            };
            // The account withholds some values that the templates show.
            let is_surer = got.is_some() && got == wanted.and_then(|wanted| wanted.strip_prefix("may-"));
            assert!(
                got == wanted || is_surer || got.is_some_and(covers),
                "{name}: {got:?} for {wanted:?} in {with_base:#}"
            );
            doubts += usize::from(got != wanted);
        }
    }
    let nested = entries(&with_account["nestedStacks"]);
    doubts + nested.map(|(id, nested)| count_doubts(&with_base["nestedStacks"][id], nested)).sum::<usize>()
}

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 400)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(13), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn where_the_templates_tell_all_a_base_gives_the_very_actions_of_its_deployment(supply in choices()) {
        let (before, after) = (stores::generate(&supply, false), || stores::generate(&supply, true));
        let parameters = |app: &stores::App| json!(app.stacks.iter().map(|stack| &stack.request.parameters).collect::<Vec<_>>());
        if parameters(&before) == parameters(&after()) && !before.is_vague && !after().is_vague {
            let with_account = diff_of_app(Account::of(before.account).source(8), after().stacks);
            let with_base = against(before.stacks, after().stacks);
            for (id, diff) in entries(&with_account["result"]) {
                prop_assert_eq!(count_doubts(&with_base[id], diff), 0, "{:#} {:#}", with_base[id], diff);
                prop_assert_eq!(&with_base[id]["incomplete"], &json!([]));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases / 8, rng_seed: RngSeed::Fixed(13), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn what_only_the_account_knows_is_at_most_a_doubt(supply in choices(), edits in choices()) {
        let (before, after) = generated_apps::versions(&supply, edits);
        let with_account = diff_of_app(Account::of(before.account.clone()).source(8), generated_apps::stacks_of(&after));
        let with_stage = |app| {
            let mut stacks = generated_apps::stacks_of(app);
            stacks.iter_mut().for_each(|stack| stack.request.parameters = crate::support::value(&json!({ "Stage": "prod" })));
            stacks
        };
        let with_base = against(with_stage(&before), with_stage(&after));
        for (id, diff) in entries(&with_account["result"]) {
            count_doubts(&with_base[id], diff);
        }
        prop_assert!(!with_base.to_string().contains(SECRET));
    }

    #[test]
    fn an_app_that_is_its_own_base_has_no_change_although_nothing_is_given(supply in choices()) {
        let (app, _) = generated_apps::versions(&supply, Vec::new());
        for (_, diff) in entries(&against(generated_apps::stacks_of(&app), generated_apps::stacks_of(&app))) {
            assert_no_change(diff);
            prop_assert_eq!(&diff["incomplete"], &json!([]));
        }
    }
}
