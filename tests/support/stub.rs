//! A case's `account` in memory. It answers as `__test__/support/aws-stub.js` does, with the names of the wire.

use std::{collections::BTreeMap, sync::Mutex};

use serde_json::{Value as Json, json};

use super::json::{entries, items};

const PAGE_SIZE: usize = 100;
/// When every stack was deployed, in seconds since 1970.
const DEPLOYED_AT: i64 = 1_767_225_600;

/// An error as AWS sends it.
pub struct ApiError {
    pub code: String,
    pub message: String,
}

impl ApiError {
    fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

pub struct Stub {
    account: Json,
    calls: Mutex<BTreeMap<String, u64>>,
}

impl Stub {
    /// Fills in the account's defaults: it has a stack named `app`, whose deployed template is `template`.
    pub fn new(account: &Json, template: &Json) -> Self {
        let mut account = account.clone();
        fill_in(&mut account["region"], json!("us-east-1"));
        fill_in(&mut account["accountId"], json!("111122223333"));
        fill_in(&mut account["stacks"]["app"]["template"], template.clone());
        fill_in(&mut account["stacks"]["app"]["template"], json!({}));
        let zones = ["a", "b", "c"].map(|letter| text(&account["region"]) + letter);
        fill_in(&mut account["availabilityZones"], json!(zones));
        let zones = account["availabilityZones"].clone();
        fill_in(&mut account["defaultSubnetZones"], zones);
        Self { account, calls: Mutex::default() }
    }

    pub fn region(&self) -> String {
        text(&self.account["region"])
    }

    /// How often each API has been called.
    pub fn calls(&self) -> BTreeMap<String, u64> {
        self.calls.lock().unwrap().clone()
    }

    pub fn answer(&self, api: &str, input: &Json) -> Result<Json, ApiError> {
        *self.calls.lock().unwrap().entry(api.to_owned()).or_default() += 1;
        if let Some(code) = self.account["errors"][api].as_str() {
            return Err(ApiError::new(code, code));
        }
        match api {
            "DescribeStacks" => self.describe_stack(input),
            "ListStackResources" => self.list_stack_resources(input),
            "GetTemplate" => self.get_template(input),
            "ListExports" => Ok(self.list_exports(input)),
            "ListImports" => self.list_imports(input),
            "GetParameters" => self.get_parameters(input),
            "GetSecretValue" => self.get_secret_value(input),
            "DescribeType" => self.describe_type(input),
            "GetResource" => self.get_resource(input),
            "ListResources" => Ok(self.list_resources(input)),
            "DescribeAvailabilityZones" => Ok(self.describe_zones()),
            "DescribeSubnets" => Ok(self.describe_subnets()),
            "GetCallerIdentity" => Ok(self.caller_identity()),
            _ => Err(ApiError::new("InvalidAction", "InvalidAction")),
        }
    }

    fn partition(&self) -> &'static str {
        let partitions = [
            ("cn-", "aws-cn"),
            ("us-gov-", "aws-us-gov"),
            ("us-isob-", "aws-iso-b"),
            ("us-iso-", "aws-iso"),
            ("eusc-", "aws-eusc"),
        ];
        let found = partitions.into_iter().find(|(prefix, _)| self.region().starts_with(prefix));
        found.map_or("aws", |(_, partition)| partition)
    }

    fn stack_id(&self, name: &str) -> String {
        let prefix = format!("arn:{}:cloudformation:{}", self.partition(), self.region());
        format!("{prefix}:{}:stack/{name}/00000000-0000-0000-0000-000000000000", text(&self.account["accountId"]))
    }

    /// The name and the description of the stack that a request names.
    fn find_stack<'a>(&'a self, input: &'a Json) -> Result<(&'a str, &'a Json), ApiError> {
        let name_or_id = input["StackName"].as_str().unwrap();
        let name = if name_or_id.starts_with("arn:") { name_or_id.split('/').nth(1).unwrap_or("") } else { name_or_id };
        match self.account["stacks"].get(name) {
            Some(stack) => Ok((name, stack)),
            None => Err(ApiError::new("ValidationError", format!("Stack with id {name_or_id} does not exist"))),
        }
    }

    fn describe_stack(&self, input: &Json) -> Result<Json, ApiError> {
        let (name, stack) = self.find_stack(input)?;
        let parameters = entries(&stack["parameters"]).map(|(key, parameter)| {
            let is_masked = text(&stack["template"]["Parameters"][key]["NoEcho"]).eq_ignore_ascii_case("true");
            let value = if is_masked { "****".to_owned() } else { text(parameter.get("value").unwrap_or(parameter)) };
            let resolved_value = parameter.get("resolvedValue").map(text);
            json!({ "ParameterKey": key, "ParameterValue": value, "ResolvedValue": resolved_value })
        });
        let outputs = entries(&stack["outputs"])
            .map(|(key, output)| json!({ "OutputKey": key, "OutputValue": ascii(&value_of(output)), "ExportName": output.get("export") }));
        Ok(json!({ "Stacks": [{
            "StackId": self.stack_id(name),
            "StackStatus": status(stack),
            "NotificationARNs": items(&stack["notificationArns"]),
            "Parameters": parameters.collect::<Json>(),
            "Outputs": outputs.collect::<Json>(),
        }] }))
    }

    fn list_stack_resources(&self, input: &Json) -> Result<Json, ApiError> {
        let (_, stack) = self.find_stack(input)?;
        let summaries = entries(&stack["resources"]).map(|(logical_id, resource)| {
            json!({
                "LogicalResourceId": logical_id,
                "PhysicalResourceId": resource["physicalId"],
                "ResourceType": resource["type"],
                "ResourceStatus": status(resource),
                "LastUpdatedTimestamp": resource["updatedAt"].as_i64().unwrap_or(DEPLOYED_AT),
            })
        });
        Ok(page("StackResourceSummaries", summaries, input))
    }

    fn get_template(&self, input: &Json) -> Result<Json, ApiError> {
        let (_, stack) = self.find_stack(input)?;
        let empty = json!({ "Resources": {} });
        let processed = stack.get("processedTemplate").filter(|_| input["TemplateStage"] == "Processed");
        let body = processed.or(stack.get("template")).unwrap_or(&empty);
        Ok(json!({ "TemplateBody": ascii(&text(body)) }))
    }

    /// The name, the exporting stack and the description of each export: the account's, and then the stacks'.
    fn exports(&self) -> Vec<(String, &str, &Json)> {
        let mut exports = Vec::new();
        for (name, export) in entries(&self.account["exports"]) {
            exports.push((name.to_string(), export["stack"].as_str().unwrap_or("producer"), export));
        }
        for (stack_name, stack) in entries(&self.account["stacks"]) {
            for (_, output) in entries(&stack["outputs"]) {
                if let Some(name) = output.get("export") {
                    exports.push((text(name), stack_name, output));
                }
            }
        }
        exports
    }

    fn list_exports(&self, input: &Json) -> Json {
        let exports = self.exports().into_iter().map(|(name, stack, export)| {
            json!({ "Name": name, "Value": value_of(export), "ExportingStackId": self.stack_id(stack) })
        });
        page("Exports", exports, input)
    }

    fn list_imports(&self, input: &Json) -> Result<Json, ApiError> {
        let wanted = text(&input["ExportName"]);
        let Some((.., export)) = self.exports().into_iter().find(|(name, ..)| *name == wanted) else {
            return Err(ApiError::new("ValidationError", format!("Export '{wanted}' does not exist.")));
        };
        let importers = items(&export["importedBy"]);
        if importers.is_empty() {
            return Err(ApiError::new("ValidationError", format!("Export '{wanted}' is not imported by any stack.")));
        }
        Ok(page("Imports", importers.iter().cloned(), input))
    }

    /// A parameter with an `$error` fails the whole call, as one that is denied does.
    fn get_parameters(&self, input: &Json) -> Result<Json, ApiError> {
        let names = items(&input["Names"]);
        if names.len() > 10 {
            return Err(ApiError::new("ValidationException", "At most 10 names"));
        }
        let mut found = Vec::new();
        let mut invalid = Vec::new();
        for name in names {
            if let Some(code) = self.account["ssm"][text(name)]["$error"].as_str() {
                return Err(ApiError::new(code, code));
            }
            match self.ssm_parameter(&text(name), input["WithDecryption"] == true) {
                Some(parameter) => found.push(parameter),
                None => invalid.push(name),
            }
        }
        Ok(json!({ "Parameters": found, "InvalidParameters": invalid }))
    }

    /// `older` holds the values of the versions before the present one.
    fn ssm_parameter(&self, selector: &str, is_decrypted: bool) -> Option<Json> {
        let versioned_name = selector.split_once(":parameter").map_or(selector, |(_, name)| name);
        let (name, version) = match versioned_name.split_once(':') {
            Some((name, version)) => (name, Some(version.parse::<usize>().ok()?)),
            None => (versioned_name, None),
        };
        let parameter = self.account["ssm"].get(name)?;
        let mut values: Vec<String> = items(&parameter["older"]).iter().map(text).collect();
        values.push(value_of(parameter));
        let value = values.get(version.unwrap_or(values.len()).checked_sub(1)?)?;
        let kind = parameter["type"].as_str().unwrap_or("String");
        let account = text(&self.account["accountId"]);
        Some(json!({
            "Name": name,
            "ARN": format!("arn:{}:ssm:{}:{account}:parameter{name}", self.partition(), self.region()),
            "Selector": version.map(|version| format!(":{version}")),
            "Type": kind,
            "Value": if kind == "SecureString" && !is_decrypted { "ciphertext" } else { value },
            // A parameter with older versions was written after the stacks were deployed, and any other before.
            "LastModifiedDate": DEPLOYED_AT + if values.len() > 1 { 3600 } else { -3600 },
        }))
    }

    /// A secret is its current text, or a map of stage or version id to text. `null` for text is a binary secret.
    fn get_secret_value(&self, input: &Json) -> Result<Json, ApiError> {
        let id = text(&input["SecretId"]);
        let name = id.split_once(":secret:").and_then(|(_, name)| name.rsplit_once('-')).map_or(&*id, |(name, _)| name);
        let version = input["VersionId"].as_str().or(input["VersionStage"].as_str()).unwrap_or("AWSCURRENT");
        let secret = &self.account["secrets"][name];
        match if secret.is_string() && version == "AWSCURRENT" { Some(secret) } else { secret.get(version) } {
            Some(Json::Null) => Ok(json!({ "SecretBinary": "AAEC" })),
            Some(found) => Ok(json!({ "SecretString": found })),
            None => Err(ApiError::new("ResourceNotFoundException", "Secrets Manager can't find the specified secret.")),
        }
    }

    fn describe_type(&self, input: &Json) -> Result<Json, ApiError> {
        let type_name = text(&input["TypeName"]);
        match self.account["schemas"].get(&type_name) {
            Some(schema) => Ok(json!({ "Schema": schema.to_string() })),
            None => Err(ApiError::new("TypeNotFoundException", format!("The type '{type_name}' cannot be found."))),
        }
    }

    fn get_resource(&self, input: &Json) -> Result<Json, ApiError> {
        let type_name = text(&input["TypeName"]);
        let mut identifier = text(&input["Identifier"]);
        if identifier.starts_with('{') {
            let parts: Json = serde_json::from_str(&identifier).unwrap();
            identifier = entries(&parts).map(|(_, part)| text(part)).collect::<Vec<_>>().join("|");
        }
        let Some(properties) = self.account["cloudControl"][&type_name].get(&identifier) else {
            let message = format!("Resource of type '{type_name}' with identifier '{identifier}' was not found.");
            return Err(ApiError::new("ResourceNotFoundException", message));
        };
        if let Some(code) = properties["$error"].as_str() {
            return Err(ApiError::new(code, properties["$message"].as_str().unwrap_or(code)));
        }
        Ok(json!({ "ResourceDescription": { "Identifier": identifier, "Properties": properties.to_string() } }))
    }

    /// The real service promises only the identifier of each listed resource.
    fn list_resources(&self, input: &Json) -> Json {
        let resources = &self.account["cloudControl"][text(&input["TypeName"])];
        let descriptions = entries(resources).map(|(id, _)| json!({ "Identifier": id, "Properties": "{}" }));
        page("ResourceDescriptions", descriptions, input)
    }

    fn describe_zones(&self) -> Json {
        let describe = |name| json!({ "ZoneName": name, "ZoneType": "availability-zone", "State": "available" });
        json!({ "AvailabilityZones": items(&self.account["availabilityZones"]).iter().map(describe).collect::<Json>() })
    }

    fn describe_subnets(&self) -> Json {
        let describe = |zone| json!({ "AvailabilityZone": zone });
        json!({ "Subnets": items(&self.account["defaultSubnetZones"]).iter().map(describe).collect::<Json>() })
    }

    fn caller_identity(&self) -> Json {
        let account = &self.account["accountId"];
        json!({ "Place": { "partition": self.partition(), "region": self.region(), "account": account } })
    }
}

fn fill_in(slot: &mut Json, default: Json) {
    if slot.is_null() {
        *slot = default;
    }
}

/// A string as it is, and anything else as JSON.
fn text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// An output, an export or an SSM parameter is its value, or `{ value, ... }` where more is said of it.
fn value_of(entry: &Json) -> String {
    text(entry.get("value").unwrap_or(entry))
}

/// The real service returns '?' for every character outside ASCII.
fn ascii(text: &str) -> String {
    text.replace(|character: char| !character.is_ascii(), "?")
}

fn status(stack_or_resource: &Json) -> &str {
    stack_or_resource["status"].as_str().unwrap_or("CREATE_COMPLETE")
}

/// The reply that holds, under `key`, the page of a listing that the request asks for.
fn page(key: &str, listing: impl Iterator<Item = Json>, input: &Json) -> Json {
    let start = input["NextToken"].as_str().map_or(0, |token| token.parse().unwrap());
    let mut rest = listing.skip(start);
    let page: Json = rest.by_ref().take(PAGE_SIZE).collect();
    let next_token = rest.next().map(|_| (start + PAGE_SIZE).to_string());
    json!({ key: page, "NextToken": next_token })
}
