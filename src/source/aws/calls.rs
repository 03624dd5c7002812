//! Each request as a call of the SDK. The futures are boxed, since each is large and `send` would hold the largest.

use aws_credential_types::Credentials;
use aws_sdk_cloudcontrol::types as cloud_control;
use aws_sdk_cloudformation::types::{self as cloud_formation, RegistryType, TemplateStage};

use super::{Client, failure::Fault, sts};
use crate::{
    error::Failure,
    facts::UNREACHABLE,
    source::{Export, Output, Parameter, Reply, Request, ResourceDescription, ResourceSummary, Stack, Stage, Tag},
    template::Text,
};

/// The status that the SDK makes up for a reply that has none.
const NO_STATUS: &str = "no value was set";

impl Client {
    pub(super) async fn send(&self, request: &Request, credentials: &Credentials) -> Result<Reply, Fault> {
        match request {
            Request::DescribeStacks { stack_name } => self.describe_stack(stack_name).await,
            Request::ListStackResources { stack_name, next_token } => {
                self.list_stack_resources(stack_name, next_token.as_deref()).await
            }
            Request::GetTemplate { stack_name, template_stage } => self.get_template(stack_name, *template_stage).await,
            Request::ListExports { next_token } => self.list_exports(next_token.as_deref()).await,
            Request::ListImports { export_name, next_token } => {
                self.list_imports(export_name, next_token.as_deref()).await
            }
            Request::GetParameters { names, with_decryption } => {
                self.get_parameters(names, *with_decryption, credentials).await
            }
            Request::GetSecretValue(version) => self.get_secret_value(version, credentials).await,
            Request::DescribeType { type_name } => self.describe_type(type_name).await,
            Request::GetResource { type_name, identifier } => self.get_resource(type_name, identifier).await,
            Request::ListResources { type_name, next_token } => {
                self.list_resources(type_name, next_token.as_deref()).await
            }
            Request::DescribeAvailabilityZones => self.availability_zones(credentials).await,
            Request::DescribeSubnets { next_token } => self.default_subnets(next_token.as_deref(), credentials).await,
            Request::GetCallerIdentity => self.reply_with_place(&sts::caller_arn(&self.config).await?),
            Request::GetParameter { .. }
            | Request::SharedResource { .. }
            | Request::SharedOutputs { .. }
            | Request::LocalTemplate { .. } => Err(Failure::new(UNREACHABLE, "only the toolkit answers this").into()),
        }
    }

    async fn describe_stack(&self, stack_name: &str) -> Result<Reply, Fault> {
        let output = Box::pin(self.cloud_formation.describe_stacks().stack_name(stack_name).send()).await?;
        let first = required(output.stacks.unwrap_or_default().into_iter().next())?;
        Ok(Reply { stacks: vec![stack(first)?], ..Reply::default() })
    }

    async fn list_stack_resources(&self, stack_name: &str, token: Option<&str>) -> Result<Reply, Fault> {
        let call = self.cloud_formation.list_stack_resources().stack_name(stack_name);
        let output = Box::pin(call.set_next_token(token.map(str::to_owned)).send()).await?;
        Ok(Reply {
            stack_resource_summaries: convert_all(required(output.stack_resource_summaries)?, resource)?,
            next_token: text(output.next_token),
            ..Reply::default()
        })
    }

    async fn get_template(&self, stack_name: &str, stage: Stage) -> Result<Reply, Fault> {
        let stage = match stage {
            Stage::Original => TemplateStage::Original,
            Stage::Processed => TemplateStage::Processed,
        };
        let call = self.cloud_formation.get_template().stack_name(stack_name).template_stage(stage);
        let output = Box::pin(call.send()).await?;
        let body = required(output.template_body.filter(|body| !body.is_empty()))?;
        Ok(Reply { template_body: Some(body), ..Reply::default() })
    }

    async fn list_exports(&self, token: Option<&str>) -> Result<Reply, Fault> {
        let call = self.cloud_formation.list_exports().set_next_token(token.map(str::to_owned));
        let output = Box::pin(call.send()).await?;
        Ok(Reply {
            exports: convert_all(required(output.exports)?, export)?,
            next_token: text(output.next_token),
            ..Reply::default()
        })
    }

    async fn list_imports(&self, export_name: &str, token: Option<&str>) -> Result<Reply, Fault> {
        let call =
            self.cloud_formation.list_imports().export_name(export_name).set_next_token(token.map(str::to_owned));
        let output = Box::pin(call.send()).await?;
        Ok(Reply {
            imports: Some(required(output.imports)?.into_iter().map(Text::from).collect()),
            next_token: text(output.next_token),
            ..Reply::default()
        })
    }

    async fn describe_type(&self, type_name: &str) -> Result<Reply, Fault> {
        let call = self.cloud_formation.describe_type().r#type(RegistryType::Resource).type_name(type_name);
        let output = Box::pin(call.send()).await?;
        Ok(Reply { schema: Some(required(output.schema)?), ..Reply::default() })
    }

    async fn get_resource(&self, type_name: &str, identifier: &str) -> Result<Reply, Fault> {
        let call = self.cloud_control.get_resource().type_name(type_name).identifier(identifier);
        let found = required(Box::pin(call.send()).await?.resource_description)?;
        let description =
            ResourceDescription { identifier: text(found.identifier), properties: Some(required(found.properties)?) };
        Ok(Reply { resource_description: Some(description), ..Reply::default() })
    }

    async fn list_resources(&self, type_name: &str, token: Option<&str>) -> Result<Reply, Fault> {
        let call = self.cloud_control.list_resources().type_name(type_name).set_next_token(token.map(str::to_owned));
        let output = Box::pin(call.send()).await?;
        // A page with no resources may lack the list, but then it still names the type.
        if output.resource_descriptions.is_none() {
            required(output.type_name)?;
        }
        Ok(Reply {
            resource_descriptions: convert_all(output.resource_descriptions.unwrap_or_default(), listed_resource)?,
            next_token: text(output.next_token),
            ..Reply::default()
        })
    }
}

/// A member that AWS always sends. A reply without it must not pass for an empty answer.
fn required<T>(member: Option<T>) -> Result<T, Fault> {
    member.ok_or_else(|| Fault::malformed("the reply lacks a member that it must have"))
}

/// Like [`required`], for a member that the SDK fills with an empty string or [`NO_STATUS`] if it is missing.
fn required_name(member: Option<&str>) -> Result<Text, Fault> {
    required(member.filter(|name| !name.is_empty() && *name != NO_STATUS).map(Text::from))
}

fn text(member: Option<String>) -> Option<Text> {
    member.map(Text::from)
}

fn convert_all<Item, Converted>(
    items: Vec<Item>,
    convert: impl Fn(Item) -> Result<Converted, Fault>,
) -> Result<Vec<Converted>, Fault> {
    items.into_iter().map(convert).collect()
}

fn stack(stack: cloud_formation::Stack) -> Result<Stack, Fault> {
    Ok(Stack {
        stack_id: Some(required(text(stack.stack_id))?),
        stack_status: Some(required_name(stack.stack_status.as_ref().map(|status| status.as_str()))?),
        parent_id: text(stack.parent_id),
        notification_arns: stack.notification_arns.unwrap_or_default().into_iter().map(Text::from).collect(),
        parameters: convert_all(stack.parameters.unwrap_or_default(), parameter)?,
        outputs: convert_all(stack.outputs.unwrap_or_default(), output)?,
        tags: convert_all(stack.tags.unwrap_or_default(), tag)?,
        enable_termination_protection: stack.enable_termination_protection,
    })
}

fn tag(tag: cloud_formation::Tag) -> Result<Tag, Fault> {
    Ok(Tag { key: required_name(tag.key.as_deref())?, value: text(tag.value) })
}

fn parameter(parameter: cloud_formation::Parameter) -> Result<Parameter, Fault> {
    Ok(Parameter {
        parameter_key: required(text(parameter.parameter_key))?,
        parameter_value: text(parameter.parameter_value),
        resolved_value: text(parameter.resolved_value),
    })
}

fn output(output: cloud_formation::Output) -> Result<Output, Fault> {
    Ok(Output {
        output_key: required(text(output.output_key))?,
        output_value: text(output.output_value),
        export_name: text(output.export_name),
    })
}

fn export(export: cloud_formation::Export) -> Result<Export, Fault> {
    Ok(Export {
        name: required(text(export.name))?,
        value: Some(required(text(export.value))?),
        exporting_stack_id: text(export.exporting_stack_id),
    })
}

fn resource(summary: cloud_formation::StackResourceSummary) -> Result<ResourceSummary, Fault> {
    Ok(ResourceSummary {
        logical_resource_id: required_name(summary.logical_resource_id.as_deref())?,
        physical_resource_id: text(summary.physical_resource_id),
        resource_type: required_name(summary.resource_type.as_deref())?,
        resource_status: Some(required_name(summary.resource_status.as_ref().map(|status| status.as_str()))?),
        last_updated_timestamp: summary.last_updated_timestamp.map(|time| time.as_secs_f64()),
    })
}

fn listed_resource(description: cloud_control::ResourceDescription) -> Result<ResourceDescription, Fault> {
    Ok(ResourceDescription {
        identifier: Some(required(text(description.identifier))?),
        properties: description.properties,
    })
}
