//! An account in memory, behind the same [`Api`] as AWS.
#![allow(dead_code, clippy::unwrap_used, clippy::indexing_slicing)]

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex},
    time::Duration,
};

use cfn_evaluate::{
    Error, Failure, LocalTemplate, Options, StackRequest, Value, evaluate_template,
    internals::place,
    source::{Api, BoxFuture, CachingSource, Reply, Request, Route, Sharing, Source},
};
use serde_json::{Value as Json, json};

/// `data` is `{ stacks: { name: { template, processed, status, parent, parameters, resolved, outputs,
/// exports: { output: name }, resources: { id: [type, physical id] } } }, reads: { identifier: properties }, exports,
/// ssm }`. Each SSM parameter was written before any resource.
#[derive(Default)]
pub struct Account {
    pub data: Json,
    /// The APIs, the identifiers and the pairs such as `GetTemplate app` whose calls are denied.
    pub denied: Vec<String>,
    /// Decides how long each answer takes.
    pub seed: u64,
    /// Identifiers whose reads take an hour.
    pub slow: Vec<String>,
    /// Each request as it starts, with the time on the test's paused clock.
    pub log: Mutex<Vec<(Request, tokio::time::Instant)>>,
}

pub fn arn_of(stack: &str) -> String {
    format!("arn:aws:cloudformation:eu-west-2:111122223333:stack/{stack}/0")
}

fn entries(object: &Json, item: impl Fn(&String, &Json) -> Json) -> Vec<Json> {
    object.as_object().into_iter().flatten().map(|(key, value)| item(key, value)).collect()
}

impl Account {
    pub fn of(data: Json) -> Arc<Self> {
        Arc::new(Self { data, ..Self::default() })
    }

    pub fn source(self: &Arc<Self>, concurrency: usize) -> Arc<dyn Source> {
        Arc::new(CachingSource::new(self.clone(), Arc::default(), Sharing::Nobody, concurrency))
    }

    pub fn calls(&self, api: &str) -> usize {
        self.log.lock().unwrap().iter().filter(|(request, _)| request.api(&Route::default()) == api).count()
    }

    fn stack(&self, name: &str) -> Result<&Json, Failure> {
        let stack = self.data["stacks"].get(place::stack_name(name));
        stack.ok_or_else(|| Failure::new("ValidationError", format!("Stack with id {name} does not exist")))
    }

    fn reply(&self, request: &Request) -> Result<Json, Failure> {
        Ok(match request {
            Request::DescribeStacks { stack_name } => {
                let stack = self.stack(stack_name)?;
                let shown = |key: &String, value: &Json| match stack["template"]["Parameters"][key]["NoEcho"] {
                    Json::Bool(true) => json!("****"),
                    _ => value.clone(),
                };
                json!({ "Stacks": [{
                    "StackId": arn_of(place::stack_name(stack_name)),
                    "ParentId": stack["parent"].as_str().map(arn_of),
                    "StackStatus": stack.get("status").unwrap_or(&json!("UPDATE_COMPLETE")),
                    "Parameters": entries(&stack["parameters"], |key, it| json!({ "ParameterKey": key, "ParameterValue": shown(key, it), "ResolvedValue": stack["resolved"][key] })),
                    "Outputs": entries(&stack["outputs"], |key, it| json!({ "OutputKey": key, "OutputValue": it, "ExportName": stack["exports"][key] })),
                }] })
            }
            Request::ListStackResources { stack_name, .. } => {
                let summary = |id: &String, it: &Json| json!({ "LogicalResourceId": id, "ResourceType": it[0], "PhysicalResourceId": it[1], "LastUpdatedTimestamp": 2 });
                json!({ "StackResourceSummaries": entries(&self.stack(stack_name)?["resources"], summary) })
            }
            Request::GetTemplate { stack_name, .. } => {
                let stack = self.stack(stack_name)?;
                let processed =
                    stack.get("processed").filter(|_| json!(request)["input"]["TemplateStage"] == "Processed");
                json!({ "TemplateBody": processed.unwrap_or(&stack["template"]).to_string() })
            }
            Request::GetParameters { names, .. } => {
                let parameter = |name: &str| json!({ "Name": name, "Type": "String", "Value": self.data["ssm"][name], "LastModifiedDate": 1 });
                json!({ "Parameters": names.iter().map(|name| parameter(name)).collect::<Json>() })
            }
            Request::ListExports { .. } => {
                let mut exports = entries(&self.data["exports"], |name, value| json!({ "Name": name, "Value": value }));
                for (owner, stack) in self.data["stacks"].as_object().into_iter().flatten() {
                    exports.extend(entries(&stack["exports"], |output, name| {
                        json!({ "Name": name, "Value": stack["outputs"][output], "ExportingStackId": arn_of(owner) })
                    }));
                }
                json!({ "Exports": exports })
            }
            // Nobody imports anything.
            Request::ListImports { .. } => {
                return Err(Failure::new("ValidationError", "It is not imported by any stack"));
            }
            Request::GetCallerIdentity => {
                json!({ "Place": { "partition": "aws", "region": "eu-west-2", "account": "111122223333" } })
            }
            Request::GetResource { identifier, .. } => {
                let properties =
                    self.data["reads"].get(identifier.as_str()).ok_or(Failure::new("ResourceNotFoundException", ""))?;
                json!({ "ResourceDescription": { "Properties": properties.to_string() } })
            }
            Request::DescribeAvailabilityZones => {
                json!({ "AvailabilityZones": [{ "ZoneName": "eu-west-2b" }, { "ZoneName": "eu-west-2a" }] })
            }
            Request::DescribeSubnets { .. } => json!({}),
            _ => return Err(Failure::new("TypeNotFoundException", "")),
        })
    }
}

impl Api for Account {
    fn call<'a>(&'a self, request: &'a Request, route: &'a Route) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            self.log.lock().unwrap().push((request.clone(), tokio::time::Instant::now()));
            let identifier =
                if let Request::GetResource { identifier, .. } = request { identifier.as_str() } else { "" };
            let mut hasher = DefaultHasher::new();
            (self.seed, request).hash(&mut hasher);
            let millis =
                if self.slow.iter().any(|it| it == identifier) { 3_600_000 } else { 1 + hasher.finish() % 100 };
            tokio::time::sleep(Duration::from_millis(millis)).await;
            let api = request.api(route);
            let input = &json!(request)["input"];
            let on_stack = format!("{api} {}", place::stack_name(input["StackName"].as_str().unwrap_or_default()));
            if self.denied.iter().any(|denied| [identifier, api, &on_stack].contains(&denied.as_str())) {
                return Err(Failure::new("AccessDenied", ""));
            }
            Ok(serde_json::from_value(self.reply(request)?).unwrap())
        })
    }
}

/// Runs on a clock that skips all waiting.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(work)
}

pub fn value(json: &Json) -> Value {
    serde_json::from_str(&json.to_string()).unwrap()
}

/// The stack `app`, with a template that is given as text.
pub fn request(text: &str) -> StackRequest {
    StackRequest { name: Some("app".into()), template: Some(LocalTemplate::from_text(text)), ..StackRequest::default() }
}

/// `{ result, snapshot }`, as JavaScript would get them.
pub fn evaluate(source: Arc<dyn Source>, request: StackRequest) -> Result<Json, Error> {
    evaluate_with(source, request, Options::default())
}

pub fn evaluate_with(source: Arc<dyn Source>, request: StackRequest, options: Options) -> Result<Json, Error> {
    Ok(json!(block_on(evaluate_template(source, request, &Options { record: true, ..options }))?))
}

/// Each report's path and code.
pub fn codes(result: &Json) -> Vec<(&str, &str)> {
    result["unresolved"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["path"].as_str().unwrap(), it["code"].as_str().unwrap()))
        .collect()
}
