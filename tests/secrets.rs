//! No secret is shown, and what is no secret is given, in generated apps. The seed is fixed; `PROPTEST_CASES` runs more.
#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

#[path = "support/apps.rs"]
mod apps;
mod support;

use std::sync::Arc;

use apps::{App, Choices, SECRET, Stack};
use cfn_evaluate::{
    AppStack, Error, LocalTemplate, Options, StackRequest, evaluate_app, evaluate_template,
    source::{Snapshot, Source},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value as Json, json};
use support::{Account, arn_of, block_on, value};

/// What the caller asks about.
enum Target {
    /// The stack at this index, as the one that is selected in the app.
    InApp(usize),
    /// The stack at this index among all stacks, nested ones too, by its ARN.
    Alone(usize),
}

struct Call {
    app: App,
    target: Target,
    /// The local templates no longer say where the secrets go.
    is_edited: bool,
    overrides: Json,
    unavailable: Json,
    denied: Vec<String>,
}

impl Call {
    /// A call in which nothing stands in the way.
    fn plain(choices: &mut Choices) -> Self {
        let is_app = choices.one_in(2);
        // Outside an app, another top-level stack is a stranger, whose exports are open.
        let app = App::generate(choices, if is_app { 3 } else { 1 });
        let target = if is_app {
            Target::InApp(2 - choices.below(3))
        } else {
            Target::Alone(choices.below(app.all_stacks().len()))
        };
        Self { app, target, is_edited: false, overrides: json!({}), unavailable: json!({}), denied: Vec::new() }
    }

    fn with_obstacles(mut self, choices: &mut Choices) -> Self {
        let names: Vec<String> = self.app.all_stacks().iter().map(|stack| stack.name.clone()).collect();
        for _ in 0..=choices.below(3) {
            let name = choices.among(&names);
            match choices.below(6) {
                0 => self.is_edited = true,
                1 => self.overrides = overrides_of(&self.stack().template),
                2 => self.unavailable[choices.among(&["Token", "Stage", "Passed0", "AWS::Region"])] = Json::Null,
                3 => self.denied.push(choices.among(&["ListExports", "GetTemplate", "GetResource"]).to_owned()),
                4 if name != self.stack().name => {
                    let api = choices.among(&["GetTemplate", "DescribeStacks", "ListStackResources"]);
                    self.denied.push(format!("{api} {name}"));
                }
                _ => {
                    // In an update, AWS gives the new template while resources still hold the old values.
                    let stack = &mut self.app.account["stacks"][name];
                    stack["status"] = json!("UPDATE_IN_PROGRESS");
                    stack["template"] = edited(&stack["template"]);
                }
            }
        }
        self
    }

    fn stack(&self) -> &Stack {
        match self.target {
            Target::InApp(index) => &self.app.stacks[index],
            Target::Alone(index) => self.app.all_stacks()[index],
        }
    }

    fn local_template(&self, stack: &Stack) -> LocalTemplate {
        let template = if self.is_edited { edited(&stack.template) } else { stack.template.clone() };
        let mut local = LocalTemplate::from_serialized(template.to_string());
        for (logical_id, child) in &stack.children {
            local = local.with_nested(logical_id.as_str(), self.local_template(child));
        }
        local
    }

    fn request(&self, stack: &Stack, name: &str) -> StackRequest {
        let is_target = stack.name == self.stack().name;
        StackRequest {
            name: Some(name.into()),
            template: Some(self.local_template(stack)),
            unavailable_parameters: value(&self.unavailable),
            overrides: value(if is_target { &self.overrides } else { &Json::Null }),
            nested: true,
            ..StackRequest::default()
        }
    }

    /// The result of the target, and the snapshot.
    fn run(&self, source: Arc<dyn Source>, reveal_secrets: bool) -> Result<(Json, Json), Error> {
        let options = Options { record: true, reveal_secrets, ..Options::default() };
        let target = self.stack();
        if let Target::Alone(_) = self.target {
            let recorded = block_on(evaluate_template(source, self.request(target, &arn_of(&target.name)), &options))?;
            return Ok((json!(recorded.result), json!(recorded.snapshot)));
        }
        let app_stack = |stack: &Stack| AppStack {
            id: stack.name.as_str().into(),
            request: self.request(stack, &stack.name),
            is_selected: stack.name == target.name,
            ..AppStack::default()
        };
        let recorded = block_on(evaluate_app(source, self.app.stacks.iter().map(app_stack).collect(), &options))?;
        Ok((json!(recorded.result)[&target.name].take(), json!(recorded.snapshot)))
    }

    fn live(&self, seed: u64) -> Arc<dyn Source> {
        let account =
            Account { data: self.app.account.clone(), denied: self.denied.clone(), seed, ..Account::default() };
        Arc::new(account).source(8)
    }
}

fn replay(snapshot: &Json) -> Arc<dyn Source> {
    Snapshot::read(&snapshot.to_string()).unwrap().replay().unwrap()
}

/// The same template, in which nothing is declared secret, and no resource is given anything but a literal.
fn edited(template: &Json) -> Json {
    let mut template = template.clone();
    for parameter in template["Parameters"].as_object_mut().unwrap().values_mut() {
        // AWS goes on masking a value, so only a new parameter could drop `NoEcho`.
        if parameter["NoEcho"] == false {
            parameter["Default"] = json!("edited");
        }
    }
    for resource in
        template.get_mut("Resources").and_then(Json::as_object_mut).into_iter().flat_map(|all| all.values_mut())
    {
        for pointer in ["/Properties/Value", "/Properties/Parameters/Passed0"] {
            if let Some(property) = resource.pointer_mut(pointer) {
                *property = json!("edited");
            }
        }
    }
    template["Outputs"]["Out0"] = json!({ "Value": "edited" });
    template
}

fn overrides_of(template: &Json) -> Json {
    let logical_ids = template["Resources"].as_object().into_iter().flat_map(|resources| resources.keys());
    let literals = json!({ "Properties.Value": "overridden", "Properties.Parameters.Passed1": "overridden" });
    logical_ids.map(|logical_id| (logical_id.clone(), literals.clone())).collect()
}

/// Checks that each output that is given has its deployed value, and that one with no secret in it is given.
fn check_outputs(stack: &Stack, result: &Json, is_revealed: bool) {
    for (name, deployed) in &stack.outputs {
        let given = &result["template"]["Outputs"][name]["Value"];
        // A dynamic reference stays in its text, and is reported.
        let is_value = given.as_str().is_some_and(|text| !text.contains("{{resolve:"));
        if !deployed.draws_on_secret || (is_value && !is_revealed) {
            assert_eq!(*given, deployed.text, "{name} of {}: {:#}", stack.name, result["unresolved"]);
        }
    }
    for (logical_id, child) in &stack.children {
        check_outputs(child, &result["nestedStacks"][logical_id], is_revealed);
    }
}

#[track_caller]
fn assert_no_secret(shown: &Json) {
    assert!(!shown.to_string().contains(SECRET), "{shown}");
}

fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 100..400)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(12), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn all_but_the_secrets_is_given(supply in choices()) {
        let call = Call::plain(&mut Choices(supply.into_iter()));
        let (result, snapshot) = call.run(call.live(0), false).unwrap();
        assert_no_secret(&json!([result, snapshot]));
        check_outputs(call.stack(), &result, false);
        prop_assert_eq!(call.run(replay(&snapshot), false).unwrap().0, result);
    }

    #[test]
    fn no_obstacle_shows_a_secret_or_spoils_a_replay(supply in choices(), obstacles in choices(), seed: u64) {
        let call = Call::plain(&mut Choices(supply.into_iter())).with_obstacles(&mut Choices(obstacles.into_iter()));
        let (result, snapshot) = call.run(call.live(0), false).unwrap();
        assert_no_secret(&json!([result, snapshot]));
        prop_assert_eq!(&call.run(replay(&snapshot), false).unwrap().0, &result);
        // The answers come in another order.
        prop_assert_eq!(call.run(call.live(seed), false).unwrap(), (result, snapshot));
    }

    #[test]
    fn a_revealed_secret_is_replayed_only_when_it_is_asked_for(supply in choices()) {
        let call = Call::plain(&mut Choices(supply.into_iter()));
        let (result, snapshot) = call.run(call.live(0), true).unwrap();
        check_outputs(call.stack(), &result, true);
        assert_no_secret(&json!([result["unresolved"], result["warnings"]]));
        prop_assert_eq!(call.run(replay(&snapshot), true).unwrap().0, result);
        assert_no_secret(&json!(call.run(replay(&snapshot), false).unwrap()));
    }
}

/// Without this, the properties could hold because no secret ever comes near a result.
#[test]
fn the_generated_apps_put_secrets_within_reach() {
    let reveals_one = |seed: &usize| {
        let supply: Vec<u8> = (1..400).map(|index| (index * index * seed % 251) as u8).collect();
        let call = Call::plain(&mut Choices(supply.into_iter()));
        call.run(call.live(0), true).unwrap().0.to_string().contains(SECRET)
    };
    assert!((1..=60).filter(reveals_one).count() >= 15);
}
