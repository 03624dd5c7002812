//! The routine of a release: new code, and the resources that get another logical id each time.

use super::CDK_METADATA;

/// A type to which the CDK or SAM gives another logical id in order to get another resource.
pub struct Rollover {
    resource_type: &'static str,
    /// What a report calls the new resource.
    pub noun: &'static str,
    /// The type that is then pointed at the new resource.
    pub pointer: &'static str,
}

const ROLLOVERS: &[Rollover] = &[
    Rollover { resource_type: "AWS::ApiGateway::Deployment", noun: "deployment", pointer: "AWS::ApiGateway::Stage" },
    Rollover {
        resource_type: "AWS::ApiGatewayV2::Deployment",
        noun: "deployment",
        pointer: "AWS::ApiGatewayV2::Stage",
    },
    Rollover { resource_type: "AWS::Lambda::Version", noun: "version", pointer: "AWS::Lambda::Alias" },
];

/// The paths that hold the address of a resource's code.
const CODE_PATHS: &[(&str, &[&str])] = &[
    ("AWS::Lambda::Function", &["Code", "Code.S3Key", "Code.S3ObjectVersion", "Code.ImageUri"]),
    ("AWS::Lambda::LayerVersion", &["Content", "Content.S3Key", "Content.S3ObjectVersion"]),
    ("AWS::Serverless::Function", &["CodeUri", "CodeUri.Key", "ImageUri"]),
    ("AWS::Serverless::LayerVersion", &["ContentUri", "ContentUri.Key"]),
];

/// The row of a type, if it has one.
pub fn rollover(resource_type: &str) -> Option<&'static Rollover> {
    ROLLOVERS.iter().find(|row| row.resource_type == resource_type)
}

/// Whether a resource of this type that goes is never the same thing as a resource that comes.
pub fn gets_new_ids_on_purpose(resource_type: &str) -> bool {
    resource_type == CDK_METADATA || rollover(resource_type).is_some()
}

/// `path` is dotted, and starts below `Properties`.
pub fn is_code_path(resource_type: &str, path: &str) -> bool {
    CODE_PATHS.iter().any(|(name, paths)| *name == resource_type && paths.contains(&path))
}

/// Whether the CDK may regroup the statements of this type, all of which `access` compares by meaning.
pub fn may_be_regrouped(resource_type: &str) -> bool {
    ["AWS::IAM::Policy", "AWS::IAM::Role"].contains(&resource_type)
}
