//! The only place where the cases and the released snapshots meet the crate's API.

use std::sync::Arc;

use cfn_evaluate::{
    EnvironmentTarget, Error, Failure, LocalTemplate, Options, StackRequest, Stacks, Value, diff_template,
    evaluate_environment, evaluate_template,
    source::{self, Api, BoxFuture, CachingSource, Reply, Request, Route, Sharing, Snapshot, Source},
};
use serde_json::{Value as Json, json};

use super::stub::Stub;

/// An error, with the codes in its chain of causes.
#[derive(Debug)]
pub struct Thrown {
    pub codes: Vec<String>,
    pub message: String,
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        let mut codes = vec![error.code().to_owned()];
        codes.extend(error.failure().map(|failure| failure.code.to_string()));
        Self { codes, message: error.to_string() }
    }
}

/// Does what the library's `function` does with `{ ...options, record: true }`, and gives `{ result, snapshot }`.
pub fn call(function: &str, options: &Json, aws: &Arc<Stub>) -> Result<Json, Thrown> {
    let value = |json: &Json| serde_json::from_str::<Value>(&json.to_string()).unwrap();
    let stack = options["stackName"].as_str().or(options["snapshot"]["stackName"].as_str());
    let source: Arc<dyn Source> = match (&options["snapshot"], stack) {
        (Json::Null, Some(stack)) => {
            Arc::new(CachingSource::new(aws.clone(), Arc::default(), Sharing::Nobody, 8).around(stack.into()))
        }
        (Json::Null, None) => source::nothing(),
        (snapshot, _) => Snapshot::read(&snapshot.to_string())?.replay()?,
    };
    let request = StackRequest {
        name: stack.map(Into::into),
        template: match &options["template"] {
            Json::Null => None,
            Json::String(text) => Some(LocalTemplate::from_text(text)),
            object => Some(LocalTemplate::from_serialized(object.to_string())),
        },
        parameters: value(&options["parameters"]),
        unavailable_parameters: value(&reasons_by_name(&options["unavailableParameters"])),
        attributes: value(&options["attributes"]),
        physical_ids: value(&options["physicalIds"]),
        overrides: value(&options["overrides"]),
        nested: options["nested"] == true,
    };
    let target = EnvironmentTarget {
        resource: options["target"].as_str().unwrap_or_default().into(),
        container: options["container"].as_str().map(Into::into),
    };
    let options = Options {
        region: options["region"].as_str().map(Into::into),
        reveal_secrets: options["revealSecrets"] == true,
        resolve_dynamic_references: options["resolveDynamicReferences"] == true,
        predict: options["predict"] == true,
        reset_parameters: options["usePreviousParameters"] == false,
        offline: options["offline"] == true,
        exports: value(&options["exports"]),
        ssm_parameters: value(&options["ssmParameters"]),
        record: true,
        ..Options::default()
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    Ok(match function {
        "evaluateTemplate" => json!(runtime.block_on(evaluate_template(source, request, &options))?),
        "diffTemplate" => json!(runtime.block_on(diff_template(source, request, &options))?),
        "evaluateEnvironment" => {
            json!(runtime.block_on(evaluate_environment(source, Stacks::One(request.into()), &target, &options))?)
        }
        _ => unreachable!("no case may call {function}"),
    })
}

/// `unavailableParameters` is a list of names, or a map of each name to a reason. The engine takes the map.
fn reasons_by_name(unavailable: &Json) -> Json {
    match unavailable {
        Json::Array(names) => names.iter().map(|name| (name.as_str().unwrap(), Json::Null)).collect(),
        reasons => reasons.clone(),
    }
}

impl Api for Stub {
    fn call<'a>(&'a self, request: &'a Request, route: &'a Route) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let answer = self.answer(request.api(route), &json!(request)["input"]);
            // No answer from AWS is ready at once.
            tokio::task::yield_now().await;
            match answer {
                Ok(reply) => Ok(serde_json::from_value(reply).unwrap()),
                Err(error) => Err(Failure::new(&error.code, error.message)),
            }
        })
    }
}
