//! The changes that a service refuses, and those that succeed and do harm.

use super::{WayOut, for_any_tool};
use crate::resource_types::is_custom;

/// What a row looks for. A path is dotted, and starts under `Properties`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Test {
    /// The value at one of these paths changes. Each path comes with its default, or with the empty text.
    Changes(&'static [(&'static str, &'static str)]),
    /// More than `most` items come into `list` or leave it. Items are told apart by `key`, here and below.
    ItemsComeOrGo { list: &'static str, key: &'static str, most: usize },
    /// An item that stays gets another value for one of these `members` or, with none listed, for any.
    ItemChanges { list: &'static str, key: &'static str, members: &'static [&'static str] },
    /// An item goes.
    ItemGoes { list: &'static str, key: &'static str },
    /// An item comes whose key is `among` these.
    ItemComes { list: &'static str, key: &'static str, among: &'static [&'static str] },
    /// One of two items goes that are equal but for the member `ignoring`.
    DuplicateGoes { list: &'static str, ignoring: &'static str },
    /// An entry of the map at this path changes or goes.
    EntryChanges(&'static str),
    /// The resources of the stack that `list` names have another `parent` than those that it named.
    OtherParent { list: &'static str, parent: &'static str },
    /// The keys and values of the map at `path` have more than `most` bytes.
    MapTooLarge { path: &'static str, most: usize },
    /// The inline policies of a role, wherever the stack defines them, have more than `most` characters.
    PoliciesTooLarge { most: usize },
    /// A version comes, and its function changes in no property but these.
    NothingToPublish(&'static [&'static str]),
    /// A security group that stays gets its first egress rule, inline or as a resource.
    FirstEgress,
    /// The resource is to be deleted, and one of these properties is true as it is deployed.
    Protected(&'static [&'static str]),
    /// The resource comes, and a resource that stays depends on it.
    ComesBeforeExisting,
    /// The resource goes, and the one that `property` names stays, and was deployed without `tag`.
    LeavesUntagged { property: &'static str, tag: &'static str },
}

/// What happens if a row's test holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The service refuses the update.
    Refused,
    /// The service has the very thing already.
    Exists,
    /// The evidence does not show that it always fails.
    MayFail,
    /// The deployment succeeds.
    Harms,
}

/// One rule.
#[derive(Debug)]
pub struct Refusal {
    /// The name of the rule in the docs and the tests.
    pub id: &'static str,
    /// `Custom::*` is any custom resource, and `*` is any type.
    pub resource_type: &'static str,
    /// What the rule looks for.
    pub test: Test,
    /// The rule holds only for a resource that has this value at this path, before and after.
    pub only_if: Option<(&'static str, &'static str)>,
    /// What happens then.
    pub effect: Effect,
    /// Follows the resource's name in a message. `{}` is what the test has found.
    pub predicate: &'static str,
    /// What to do about it.
    pub way_out: WayOut,
    /// The evidence.
    pub source: &'static str,
}

/// The rules for a type as it is deployed.
pub fn refusals_of(resource_type: &str) -> impl Iterator<Item = &'static Refusal> {
    REFUSALS.iter().filter(move |row| match row.resource_type {
        "*" => !is_custom(resource_type),
        "Custom::*" => is_custom(resource_type),
        exact => exact == resource_type,
    })
}

const TABLE: &str = "AWS::DynamoDB::Table";
const USER_POOL: &str = "AWS::Cognito::UserPool";
const SECURITY_GROUP: &str = "AWS::EC2::SecurityGroup";
const INDEXES: &str = "GlobalSecondaryIndexes";

#[rustfmt::skip]
const STANDARD_ATTRIBUTES: &[&str] = &[
    "address", "birthdate", "email", "family_name", "gender", "given_name", "locale", "middle_name", "name", "nickname",
    "phone_number", "picture", "preferred_username", "profile", "updated_at", "website", "zoneinfo",
];

const NEW_USER_POOL: WayOut = WayOut {
    cdk: "undo the change, or add a user pool with another construct id and move the users to it",
    template: "undo the change, or add a user pool with another logical id and move the users to it",
};

const KEEP_ATTRIBUTE: WayOut = WayOut {
    cdk: "leave the deployed attributes as they are, and add a new one to `customAttributes`",
    template: "leave the deployed entries of Schema as they are, and add a custom attribute with a new name",
};

const IN_TWO_STEPS: WayOut = for_any_tool("remove all the equal rules in one deployment, and add one back in the next");

const fn refused(
    id: &'static str,
    resource_type: &'static str,
    test: Test,
    predicate: &'static str,
    way_out: WayOut,
    source: &'static str,
) -> Refusal {
    Refusal { id, resource_type, test, only_if: None, effect: Effect::Refused, predicate, way_out, source }
}

impl Refusal {
    const fn but(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    const fn only_if(self, path: &'static str, value: &'static str) -> Self {
        Self { only_if: Some((path, value)), ..self }
    }
}

pub(super) static REFUSALS: &[Refusal] = &[
    refused(
        "sign-in-settings",
        USER_POOL,
        Test::Changes(&[
            ("UsernameConfiguration.CaseSensitive", "true"),
            ("UsernameAttributes", ""),
            ("AliasAttributes", ""),
        ]),
        "changes its {}, which Cognito fixes when it creates a user pool",
        NEW_USER_POOL,
        "Cognito's error \"Updates are not allowed for property\"",
    ),
    refused(
        "attribute-edited",
        USER_POOL,
        Test::ItemChanges { list: "Schema", key: "Name", members: &[] },
        "edits the attribute {}, and Cognito changes no attribute of a user pool",
        KEEP_ATTRIBUTE,
        "aws/aws-cdk#8585",
    ),
    refused(
        "attribute-removed",
        USER_POOL,
        Test::ItemGoes { list: "Schema", key: "Name" },
        "drops the attribute {}, and Cognito deletes no attribute of a user pool",
        for_any_tool("put the attribute back as it is deployed, and leave it unused"),
        "aws-amplify/amplify-js#6459",
    ),
    refused(
        "standard-attribute-added",
        USER_POOL,
        Test::ItemComes { list: "Schema", key: "Name", among: STANDARD_ATTRIBUTES },
        "adds the standard attribute {}, and Cognito adds only custom attributes to a user pool",
        KEEP_ATTRIBUTE,
        "Cognito's error \"Invalid AttributeDataType input\"",
    ),
    refused(
        "two-indexes",
        TABLE,
        Test::ItemsComeOrGo { list: INDEXES, key: "IndexName", most: 1 },
        "adds or removes the indexes {}, and DynamoDB takes one such change in an update",
        WayOut {
            cdk: "add or remove one call of `addGlobalSecondaryIndex` for each `cdk deploy`",
            template: "add or remove one entry of GlobalSecondaryIndexes in each deployment",
        },
        "aws/aws-cdk#12246",
    ),
    refused(
        "index-edited",
        TABLE,
        Test::ItemChanges { list: INDEXES, key: "IndexName", members: &["KeySchema", "Projection"] },
        "changes the keys or the projection of the index {}, which DynamoDB does not allow",
        for_any_tool("add an index with another name in one deployment, and remove the old index in the next"),
        "The error \"Cannot update GSI's properties other than Provisioned Throughput\"",
    ),
    refused(
        "local-index",
        TABLE,
        Test::Changes(&[("LocalSecondaryIndexes", "")]),
        "changes its {}, which DynamoDB makes only with a new table",
        for_any_tool("use a global secondary index, or add a new table and copy the data"),
        "AWS's reference of LocalSecondaryIndexes",
    )
    .but(Effect::MayFail),
    refused(
        "duplicate-ingress",
        SECURITY_GROUP,
        Test::DuplicateGoes { list: "SecurityGroupIngress", ignoring: "Description" },
        "drops one of two equal rules from its {}, which may revoke the rule that stays",
        IN_TWO_STEPS,
        "aws-cloudformation/cloudformation-coverage-roadmap#612",
    )
    .but(Effect::Harms),
    refused(
        "duplicate-egress",
        SECURITY_GROUP,
        Test::DuplicateGoes { list: "SecurityGroupEgress", ignoring: "Description" },
        "drops one of two equal rules from its {}, which may revoke the rule that stays",
        IN_TWO_STEPS,
        "Taken to be as for ingress",
    )
    .but(Effect::Harms),
    refused(
        "first-egress",
        SECURITY_GROUP,
        Test::FirstEgress,
        "gets its first egress rule, from {}, which removes the default rule that allows all outbound traffic",
        for_any_tool("add a rule for all the outbound traffic that is still needed"),
        "AWS's reference of AWS::EC2::SecurityGroup",
    )
    .but(Effect::Harms),
    refused(
        "volume-settings",
        "AWS::EC2::Volume",
        Test::Changes(&[("Encrypted", "false"), ("AvailabilityZone", "")]),
        "changes its {}, which EC2 fixes when it creates a volume",
        for_any_tool("undo the change, or take a snapshot and add a new volume that is made from it"),
        "kubernetes-retired/kube-aws#1347, awsdocs/aws-cloudformation-user-guide#556",
    ),
    refused(
        "code-deploy-service",
        "AWS::ECS::Service",
        Test::Changes(&[("TaskDefinition", ""), ("LoadBalancers", ""), ("NetworkConfiguration", "")]),
        "changes its {}, which only CodeDeploy may do to a service that it controls",
        WayOut {
            cdk: "keep the deployed value, with `addPropertyOverride` on the `CfnService` if need be, and roll the \
                  change out with CodeDeploy",
            template: "keep the deployed value in the template, and roll the change out with CodeDeploy",
        },
        "aws/aws-cdk#7040",
    )
    .only_if("DeploymentController.Type", "CODE_DEPLOY"),
    refused(
        "inline-policy-size",
        "AWS::IAM::Role",
        Test::PoliciesTooLarge { most: 10_240 },
        "has inline policies of at least {} characters, and IAM takes 10,240 for a role",
        WayOut {
            cdk: "set the context key `@aws-cdk/aws-iam:minimizePolicies` to true, or move statements to an \
                  `iam.ManagedPolicy`",
            template: "move statements to an AWS::IAM::ManagedPolicy, or merge them with wildcards",
        },
        "serverless/serverless#7643",
    ),
    refused(
        "key-settings",
        "AWS::KMS::Key",
        Test::Changes(&[("KeySpec", "SYMMETRIC_DEFAULT"), ("KeyUsage", "ENCRYPT_DECRYPT"), ("MultiRegion", "false")]),
        "changes its {}, which KMS fixes when it creates a key",
        for_any_tool("undo the change, and add a second key; keep the first while any data is encrypted with it"),
        "AWS's reference of AWS::KMS::Key",
    ),
    refused(
        "variables-size",
        "AWS::Lambda::Function",
        Test::MapTooLarge { path: "Environment.Variables", most: 4096 },
        "has variables of at least {} bytes, and Lambda takes 4,096",
        for_any_tool("move the long values to SSM or a file, and pass the function only their names"),
        "Lambda's error \"exceeded the 4KB limit\"",
    ),
    refused(
        "nothing-to-publish",
        "AWS::Lambda::Version",
        Test::NothingToPublish(&["Tags", "ReservedConcurrentExecutions"]),
        "is a new version of {}, which has not changed since its last version, so Lambda has nothing to publish",
        WayOut {
            cdk: "change the function's `description` too, which gives Lambda something to publish",
            template: "keep the version as it is deployed, under its logical id, or change the function's Description too",
        },
        "aws/aws-cdk#11537, aws/aws-cdk#16913",
    )
    .but(Effect::Exists),
    refused(
        "subnet-group-vpc",
        "AWS::RDS::DBSubnetGroup",
        Test::OtherParent { list: "SubnetIds", parent: "VpcId" },
        "gets {} of another VPC, and RDS moves no subnet group",
        WayOut {
            cdk: "pass the database a new `rds.SubnetGroup`, with another construct id",
            template: "give the subnet group another logical id, and another name if it has one",
        },
        "aws/aws-cdk#28369",
    ),
    refused(
        "secret-regenerated",
        "AWS::SecretsManager::Secret",
        Test::Changes(&[("GenerateSecretString", "")]),
        "changes its {}, which writes a new secret, without any keys that were added since",
        for_any_tool("undo the change, and rotate the secret to get a new value"),
        "AWS's reference of GenerateSecretString",
    )
    .but(Effect::Harms),
    refused(
        "service-token",
        "Custom::*",
        Test::Changes(&[("ServiceToken", "")]),
        "changes its {}, which CloudFormation does not allow",
        WayOut {
            cdk: "keep the provider's construct id and function name, or give the custom resource another construct \
                  id too, which deletes the old one",
            template: "keep the provider's logical id and name, or give the custom resource another logical id too, \
                       which deletes the old one",
        },
        "aws-cloudformation/cloudformation-coverage-roadmap#802",
    ),
    refused(
        "cross-region-export",
        "Custom::CrossRegionExportWriter",
        Test::EntryChanges("WriterProps.exports"),
        "changes or drops {}, which the CDK refuses while a stack in another region reads it",
        for_any_tool("first deploy the reading stack without that reference, with `cdk deploy --exclusively`"),
        "aws/aws-cdk#30771; the handler differs between versions of the CDK",
    )
    .but(Effect::MayFail),
    refused(
        "delete-existing-record",
        "Custom::DeleteExistingRecordSet",
        Test::ComesBeforeExisting,
        "deletes the DNS record of {}, which is deployed already and is not created again",
        for_any_tool("leave `deleteExisting` off for a record that is deployed"),
        "The CDK's reference of `deleteExisting`",
    )
    .but(Effect::Harms),
    refused(
        "auto-delete-turned-off",
        "Custom::S3AutoDeleteObjects",
        Test::LeavesUntagged { property: "BucketName", tag: "aws-cdk:auto-delete-objects" },
        "goes, and was deployed by an old CDK whose handler then empties the bucket {}, although that stays",
        for_any_tool("deploy with a current CDK and `autoDeleteObjects` on, and only then turn it off"),
        "aws/aws-cdk#16756",
    )
    .but(Effect::Harms),
    refused(
        "deletion-protection",
        "*",
        Test::Protected(&["DeletionProtection", "DeletionProtectionEnabled", "DisableApiTermination"]),
        "has {} on, so the clean-up cannot delete it, and leaves it outside the stack",
        for_any_tool("turn that off in an earlier deployment, or delete the resource yourself afterwards"),
        "aws-cloudformation/cloudformation-coverage-roadmap#744, on a clean-up that fails",
    )
    .but(Effect::Harms),
];
