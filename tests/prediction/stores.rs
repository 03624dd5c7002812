//! Generated apps with stores. The generator deploys each app itself, so it knows which stores two versions have.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use cfn_evaluate::{AppStack, LocalTemplate};
use serde_json::{Value as Json, json};

use crate::{
    apps::Choices,
    local, selected,
    support::{arn_of, value},
};

const TABLE: &str = "AWS::DynamoDB::Table";
const OTHER_STORES: [&str; 4] = ["AWS::ECR::Repository", "AWS::Kinesis::Stream", "AWS::KMS::Key", "AWS::S3::Bucket"];

#[derive(Default)]
pub struct App {
    pub stacks: Vec<AppStack>,
    /// The data of an `Account`.
    pub account: Json,
    /// The physical id of each store.
    pub stores: BTreeSet<String>,
    /// Whether the app leaves out a nested template or a dependency, so that a diff may be in doubt.
    pub is_vague: bool,
}

/// An expression, and its value.
#[derive(Clone)]
struct Known(Json, String);

/// What an earlier stack gives to later ones.
#[derive(Clone)]
enum Published {
    Expression(Known),
    SsmParameter { name: String, text: String },
}

struct Draft {
    name: String,
    template: Json,
    described: Json,
    /// The values that a condition or a loop may use.
    parameters: Vec<Known>,
    at_hand: Vec<Known>,
    children: Vec<(String, LocalTemplate)>,
}

struct Generator {
    choices: Choices,
    is_edited: bool,
    published: Vec<Published>,
    app: App,
}

/// With the same `supply`, the edited app differs from the other in a few places.
pub fn generate(supply: &[u8], is_edited: bool) -> App {
    let choices = Choices(Vec::from(supply).into_iter());
    let mut generator = Generator { choices, is_edited, published: Vec::new(), app: App::default() };
    for index in 0..3 {
        let name = format!("app{index}");
        let given = generator.word();
        let mut draft = generator.stack(&name, &given);
        generator.publish(&mut draft);
        let mut stack = selected(&name, generator.deploy(draft));
        stack.request.parameters = value(&json!({ "Given": given }));
        if generator.choices.one_in(8) {
            generator.app.is_vague = true;
        } else {
            stack.dependencies = (0..index).map(|earlier| format!("app{earlier}").into()).collect();
        }
        generator.app.stacks.push(stack);
    }
    generator.app
}

impl Draft {
    fn add_parameter(&mut self, name: &str, declaration: Json, deployed: &str, text: &str) {
        self.template["Parameters"][name] = declaration;
        self.described["parameters"][name] = json!(deployed);
        self.parameters.push(Known(json!({ "Ref": name }), text.to_owned()));
        self.at_hand.push(Known(json!({ "Ref": name }), text.to_owned()));
    }

    fn add_resource(&mut self, logical_id: &str, definition: Json, physical_id: &str) {
        self.described["resources"][logical_id] = json!([definition["Type"], physical_id]);
        self.template["Resources"][logical_id] = definition;
    }
}

impl Generator {
    fn edits_here(&mut self) -> bool {
        self.choices.one_in(20) && self.is_edited
    }

    fn word(&mut self) -> String {
        if self.edits_here() { "new" } else { "old" }.to_owned()
    }

    fn stack(&mut self, name: &str, given: &str) -> Draft {
        let (literal, mapped) = (self.word(), self.word());
        let mut draft = Draft {
            name: name.to_owned(),
            template: json!({ "Mappings": { "Words": { "Only": { "Word": mapped } } }, "Resources": {} }),
            described: json!({}),
            parameters: Vec::new(),
            at_hand: vec![
                Known(json!(literal), literal),
                Known(json!({ "Fn::FindInMap": ["Words", "Only", "Word"] }), mapped),
            ],
            children: Vec::new(),
        };
        draft.add_parameter("Given", json!({ "Type": "String" }), given, given);
        self.add_input_from_outside(&mut draft);
        for index in 0..=self.choices.below(3) {
            let logical_id = format!("R{index}");
            match self.choices.below(6) {
                0 => self.add_conditional_store(&mut draft, &logical_id),
                1 => self.add_store_that_may_go(&mut draft, &logical_id),
                2 | 3 if name.matches('-').count() < 2 => self.add_child(&mut draft, &logical_id),
                _ => self.add_named_table(&mut draft, &logical_id),
            }
        }
        let Known(expression, text) = self.choices.among(&draft.at_hand);
        draft.template["Outputs"]["Out"] = json!({ "Value": expression });
        draft.described["outputs"]["Out"] = json!(text);
        draft
    }

    fn add_input_from_outside(&mut self, draft: &mut Draft) {
        if self.published.is_empty() {
            return;
        }
        match self.choices.among(&self.published) {
            Published::Expression(known) => draft.at_hand.push(known),
            Published::SsmParameter { name, text } => {
                let declaration = json!({ "Type": "AWS::SSM::Parameter::Value<String>", "Default": name });
                draft.add_parameter("Stored", declaration, &name, &text);
                draft.described["resolved"]["Stored"] = json!(text);
            }
        }
    }

    fn add_store(&mut self, draft: &mut Draft, logical_id: &str, definition: Json, physical_id: String) {
        draft.add_resource(logical_id, definition, &physical_id);
        self.app.stores.insert(physical_id);
    }

    fn add_named_table(&mut self, draft: &mut Draft, logical_id: &str) {
        let Known(expression, text) = self.choices.among(&draft.at_hand);
        let prefix = format!("{}-{logical_id}-", draft.name);
        let table = json!({ "Type": TABLE, "Properties": { "TableName": { "Fn::Join": ["", [prefix, expression]] } } });
        self.add_store(draft, logical_id, table, prefix + &text);
    }

    fn add_conditional_store(&mut self, draft: &mut Draft, logical_id: &str) {
        let Known(expression, text) = self.choices.among(&draft.parameters);
        draft.template["Conditions"][logical_id] = json!({ "Fn::Equals": [expression, "old"] });
        let store = json!({ "Type": self.choices.among(&OTHER_STORES), "Condition": logical_id });
        draft.template["Resources"][logical_id] = store.clone();
        if text == "old" {
            self.add_store(draft, logical_id, store, format!("{}-{logical_id}", draft.name));
        }
    }

    fn add_store_that_may_go(&mut self, draft: &mut Draft, logical_id: &str) {
        let store = json!({ "Type": self.choices.among(&OTHER_STORES) });
        if !self.edits_here() {
            self.add_store(draft, logical_id, store, format!("{}-{logical_id}", draft.name));
        }
    }

    fn add_child(&mut self, draft: &mut Draft, logical_id: &str) {
        let Known(passed, text) = self.choices.among(&draft.at_hand);
        let name = format!("{}-{logical_id}", draft.name);
        let stores_without_child = self.app.stores.clone();
        let mut child = self.stack(&name, &text);
        child.described["parent"] = json!(draft.name);
        let output = child.described["outputs"]["Out"].as_str().unwrap().to_owned();
        let template = self.deploy(child);

        let (is_read, is_at_hand) = (self.choices.one_in(2), !self.choices.one_in(5));
        if self.edits_here() && !is_read {
            self.app.stores = stores_without_child;
            return;
        }
        let mut hasher = DefaultHasher::new();
        self.app.account["stacks"][&name]["template"].to_string().hash(&mut hasher);
        let url = format!("https://example.com/{}", hasher.finish());
        let properties = json!({ "TemplateURL": url, "Parameters": { "Given": passed } });
        let definition = json!({ "Type": "AWS::CloudFormation::Stack", "Properties": properties });
        draft.add_resource(logical_id, definition, &arn_of(&name));
        if is_read {
            draft.at_hand.push(Known(json!({ "Fn::GetAtt": [logical_id, "Outputs.Out"] }), output));
        }
        self.app.is_vague |= !is_at_hand;
        draft.children.extend(is_at_hand.then(|| (logical_id.to_owned(), template)));
    }

    fn publish(&mut self, draft: &mut Draft) {
        let text = draft.described["outputs"]["Out"].as_str().unwrap().to_owned();
        let name = format!("/{}/out", draft.name);
        let properties = json!({ "Name": name, "Type": "String", "Value": draft.template["Outputs"]["Out"]["Value"] });
        draft.add_resource("Written", json!({ "Type": "AWS::SSM::Parameter", "Properties": properties }), &name);
        self.app.account["ssm"][&name] = json!(text);
        draft.template["Outputs"]["Out"]["Export"] = json!({ "Name": draft.name });
        draft.described["exports"]["Out"] = json!(draft.name);

        let expressions = [
            json!({ "Fn::ImportValue": draft.name }),
            json!({ "Fn::GetStackOutput": { "StackName": draft.name, "OutputName": "Out" } }),
        ];
        self.published.extend(expressions.map(|expression| Published::Expression(Known(expression, text.clone()))));
        self.published.push(Published::SsmParameter { name, text });
    }

    /// Puts the stack in the account, perhaps with a loop that names a table after a parameter.
    fn deploy(&mut self, mut draft: Draft) -> LocalTemplate {
        if self.choices.one_in(4) {
            let Known(expression, text) = self.choices.among(&draft.parameters);
            let mut submitted = draft.template.clone();
            submitted["Transform"] = json!("AWS::LanguageExtensions");
            submitted["Resources"]["Fn::ForEach::Tables"] =
                json!(["Word", [expression], { "Each${Word}": { "Type": TABLE } }]);
            let physical_id = format!("{}-Each{text}", draft.name);
            self.add_store(&mut draft, &format!("Each{text}"), json!({ "Type": TABLE }), physical_id);
            draft.described["processed"] = std::mem::replace(&mut draft.template, submitted);
        }
        let template = local(&draft.template);
        draft.described["template"] = draft.template;
        self.app.account["stacks"][&draft.name] = draft.described;
        draft.children.into_iter().fold(template, |parent, (logical_id, child)| parent.with_nested(logical_id, child))
    }
}
