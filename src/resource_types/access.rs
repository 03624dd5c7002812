//! Where each type declares access, from the properties in AWS's template reference.
//!
//! A path is dotted, and a list on the way stands for each of its items. The empty path is all the properties.

use Gives::{Blocks, Boundary, Exposure, Link, Permission, Policies, Role, Rules, SamPolicies, Trust, Unjudged};
use Whose::{Itself, Named};

pub(crate) const ROLE: &str = "AWS::IAM::Role";
pub(crate) const MANAGED_POLICY: &str = "AWS::IAM::ManagedPolicy";
pub(crate) const GROUP: &str = "AWS::IAM::Group";
const USER: &str = "AWS::IAM::User";
const POLICY: &str = "AWS::IAM::Policy";
const BUCKET: &str = "AWS::S3::Bucket";
const QUEUE: &str = "AWS::SQS::Queue";
const TOPIC: &str = "AWS::SNS::Topic";
const FUNCTION: &str = "AWS::Lambda::Function";
const SECURITY_GROUP: &str = "AWS::EC2::SecurityGroup";
const BUS_POLICY: &str = "AWS::Events::EventBusPolicy";
const SAM_FUNCTION: &str = "AWS::Serverless::Function";
const SAM_MACHINE: &str = "AWS::Serverless::StateMachine";

/// One way in which resources of some types declare access.
pub(crate) struct AccessRule {
    pub types: &'static [&'static str],
    pub whose: Whose,
    pub path: &'static str,
    pub gives: Gives,
}

/// Who holds what a rule gives.
pub(crate) enum Whose {
    Itself,
    /// The resources of this type that these properties name.
    Named(&'static str, &'static [&'static str]),
}

/// What stands at a rule's path.
pub(crate) enum Gives {
    /// Identity policies.
    Policies,
    /// Managed policies or groups of this type, whose policies the holder has too. The empty path is the resource itself.
    Link(&'static str),
    Boundary,
    Trust,
    /// A resource policy, and the JSON of the one that counts if there is none.
    ResourcePolicy(Option<&'static str>),
    /// One `Allow` in `Action` and `Principal`. Each row has a property, and the operator and key that test it.
    Permission(&'static [(&'static str, &'static str, &'static str)]),
    /// One statement of a resource policy.
    Statement,
    Rules(Direction),
    /// The role that the holder acts as.
    Role,
    /// A setting that lets anyone in.
    Exposure {
        /// The values that do, from the narrowest up.
        open: &'static [&'static str],
        if_absent: Absent,
        /// The properties that say what is exposed.
        scope: &'static [&'static str],
    },
    /// An object of guards. They are all on without the object, and one that it leaves out is off.
    Blocks(&'static [&'static str]),
    /// SAM's list of documents, managed policies and policy templates.
    SamPolicies,
    /// An object of entries for which a macro writes policies. These keys, at any depth, make no difference to those.
    Unjudged(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Inbound,
    Outbound,
}

/// What an exposure is if its property is left out.
#[derive(Clone, Copy)]
pub(crate) enum Absent {
    Closed,
    Open,
    Unknown,
}

const fn rule(types: &'static [&'static str], whose: Whose, path: &'static str, gives: Gives) -> AccessRule {
    AccessRule { types, whose, path, gives }
}

const RESOURCE_POLICY: Gives = Gives::ResourcePolicy(None);
const DEFAULT_KEY_POLICY: &str = r#"{"Statement": [{"Effect": "Allow", "Action": "kms:*", "Resource": "*",
    "Principal": {"AWS": {"Ref": "AWS::AccountId"}}}]}"#;
const DEFAULT_ENDPOINT_POLICY: &str = r#"{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*", "Principal": "*",
    "Condition": {"StringEquals": {"aws:SourceVpce": "this endpoint"}}}]}"#;

const FUNCTION_CONDITIONS: &[(&str, &str, &str)] = &[
    ("SourceArn", "ArnLike", "aws:SourceArn"),
    ("SourceAccount", "StringEquals", "aws:SourceAccount"),
    ("PrincipalOrgID", "StringEquals", "aws:PrincipalOrgID"),
    ("EventSourceToken", "StringEquals", "lambda:EventSourceToken"),
    ("FunctionUrlAuthType", "StringEquals", "lambda:FunctionUrlAuthType"),
    ("InvokedViaFunctionUrl", "Bool", "lambda:InvokedViaFunctionUrl"),
];
const EVENT_TUNING: &[&str] = &[
    "BatchSize",
    "BisectBatchOnFunctionError",
    "Description",
    "Enabled",
    "Filter",
    "FilterCriteria",
    "FilterPolicy",
    "FunctionResponseTypes",
    "Input",
    "MaximumBatchingWindowInSeconds",
    "MaximumRetryAttempts",
    "Pattern",
    "ScalingConfig",
    "Schedule",
    "ScheduleExpression",
    "StartingPosition",
    "State",
    "TimeoutInMillis",
];
const PUBLIC_ACCESS_BLOCKS: Gives =
    Blocks(&["BlockPublicAcls", "BlockPublicPolicy", "IgnorePublicAcls", "RestrictPublicBuckets"]);

const fn no_authorizer(if_absent: Absent, scope: &'static [&'static str]) -> Gives {
    Exposure { open: &["NONE"], if_absent, scope }
}

#[rustfmt::skip]
const RULES: &[AccessRule] = &[
    rule(&[ROLE, USER, GROUP], Itself, "Policies.PolicyDocument", Policies),
    rule(&[ROLE, USER, GROUP], Itself, "ManagedPolicyArns", Link(MANAGED_POLICY)),
    rule(&[ROLE, USER, SAM_FUNCTION, SAM_MACHINE], Itself, "PermissionsBoundary", Boundary),
    rule(&[ROLE, SAM_FUNCTION], Itself, "AssumeRolePolicyDocument", Trust),
    rule(&[USER], Itself, "Groups", Link(GROUP)),
    rule(&["AWS::IAM::UserToGroupAddition"], Named(USER, &["Users"]), "GroupName", Link(GROUP)),
    rule(&[POLICY, "AWS::IAM::RolePolicy"], Named(ROLE, &["Roles", "RoleName"]), "PolicyDocument", Policies),
    rule(&[POLICY, "AWS::IAM::UserPolicy"], Named(USER, &["Users", "UserName"]), "PolicyDocument", Policies),
    rule(&[POLICY, "AWS::IAM::GroupPolicy"], Named(GROUP, &["Groups", "GroupName"]), "PolicyDocument", Policies),
    rule(&[MANAGED_POLICY], Itself, "PolicyDocument", Policies),
    rule(&[MANAGED_POLICY], Named(ROLE, &["Roles"]), "", Link(MANAGED_POLICY)),
    rule(&[MANAGED_POLICY], Named(USER, &["Users"]), "", Link(MANAGED_POLICY)),
    rule(&[MANAGED_POLICY], Named(GROUP, &["Groups"]), "", Link(MANAGED_POLICY)),
    rule(&["AWS::SSO::PermissionSet"], Itself, "InlinePolicy", Policies),
    rule(&["AWS::SSO::PermissionSet"], Itself, "ManagedPolicies", Link(MANAGED_POLICY)),
    rule(&[SAM_FUNCTION, SAM_MACHINE], Itself, "Policies", SamPolicies),

    rule(&["AWS::S3::BucketPolicy"], Named(BUCKET, &["Bucket"]), "PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::SQS::QueuePolicy", "AWS::SQS::QueueInlinePolicy"], Named(QUEUE, &["Queues", "Queue"]), "PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::SNS::TopicPolicy", "AWS::SNS::TopicInlinePolicy"], Named(TOPIC, &["Topics", "TopicArn"]), "PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::SecretsManager::ResourcePolicy"], Named("AWS::SecretsManager::Secret", &["SecretId"]), "ResourcePolicy", RESOURCE_POLICY),
    rule(&["AWS::Kinesis::ResourcePolicy"], Named("AWS::Kinesis::Stream", &["ResourceArn"]), "ResourcePolicy", RESOURCE_POLICY),
    rule(&["AWS::Logs::ResourcePolicy"], Itself, "PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::KMS::Key", "AWS::KMS::ReplicaKey"], Itself, "KeyPolicy", Gives::ResourcePolicy(Some(DEFAULT_KEY_POLICY))),
    rule(&["AWS::EC2::VPCEndpoint"], Itself, "PolicyDocument", Gives::ResourcePolicy(Some(DEFAULT_ENDPOINT_POLICY))),
    rule(&["AWS::ECR::Repository", "AWS::ECR::PublicRepository"], Itself, "RepositoryPolicyText", RESOURCE_POLICY),
    rule(&["AWS::EFS::FileSystem"], Itself, "FileSystemPolicy", RESOURCE_POLICY),
    rule(&["AWS::OpenSearchService::Domain", "AWS::Elasticsearch::Domain"], Itself, "AccessPolicies", RESOURCE_POLICY),
    rule(&["AWS::ApiGateway::RestApi", "AWS::Events::EventBus", "AWS::S3::AccessPoint"], Itself, "Policy", RESOURCE_POLICY),
    rule(&["AWS::DynamoDB::Table"], Itself, "ResourcePolicy.PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::DynamoDB::Table"], Itself, "StreamSpecification.ResourcePolicy.PolicyDocument", RESOURCE_POLICY),
    rule(&["AWS::Backup::BackupVault"], Itself, "AccessPolicy", RESOURCE_POLICY),
    rule(&[BUS_POLICY], Named("AWS::Events::EventBus", &["EventBusName"]), "Statement", Gives::Statement),
    rule(&[BUS_POLICY], Named("AWS::Events::EventBus", &["EventBusName"]), "", Permission(&[("Condition.Value", "StringEquals", "aws:PrincipalOrgID")])),
    rule(&["AWS::Lambda::Permission"], Named(FUNCTION, &["FunctionName"]), "", Permission(FUNCTION_CONDITIONS)),
    rule(&["AWS::Lambda::LayerVersionPermission"], Named("AWS::Lambda::LayerVersion", &["LayerVersionArn"]), "", Permission(&[("OrganizationId", "StringEquals", "aws:PrincipalOrgID")])),

    rule(&[SECURITY_GROUP], Itself, "SecurityGroupIngress", Rules(Direction::Inbound)),
    rule(&[SECURITY_GROUP], Itself, "SecurityGroupEgress", Rules(Direction::Outbound)),
    rule(&["AWS::EC2::SecurityGroupIngress"], Named(SECURITY_GROUP, &["GroupId", "GroupName"]), "", Rules(Direction::Inbound)),
    rule(&["AWS::EC2::SecurityGroupEgress"], Named(SECURITY_GROUP, &["GroupId"]), "", Rules(Direction::Outbound)),

    rule(&[FUNCTION, SAM_FUNCTION, SAM_MACHINE, "AWS::Glue::Job"], Itself, "Role", Role),
    rule(&["AWS::StepFunctions::StateMachine", "AWS::CodePipeline::Pipeline", "AWS::Pipes::Pipe", "AWS::Events::Rule"], Itself, "RoleArn", Role),
    rule(&["AWS::ECS::TaskDefinition"], Itself, "TaskRoleArn", Role),
    rule(&["AWS::ECS::TaskDefinition"], Itself, "ExecutionRoleArn", Role),
    rule(&["AWS::CodeBuild::Project"], Itself, "ServiceRole", Role),
    rule(&["AWS::AppRunner::Service"], Itself, "InstanceConfiguration.InstanceRoleArn", Role),
    rule(&["AWS::Scheduler::Schedule"], Itself, "Target.RoleArn", Role),
    rule(&["AWS::IAM::InstanceProfile"], Itself, "Roles", Role),
    rule(&["AWS::EC2::Instance", "AWS::AutoScaling::LaunchConfiguration"], Itself, "IamInstanceProfile", Role),
    rule(&["AWS::Cognito::IdentityPoolRoleAttachment"], Itself, "Roles.authenticated", Role),
    rule(&["AWS::Cognito::IdentityPoolRoleAttachment"], Itself, "Roles.unauthenticated", Role),

    rule(&["AWS::Lambda::Url"], Itself, "AuthType", no_authorizer(Absent::Closed, &["TargetFunctionArn", "Qualifier"])),
    rule(&[SAM_FUNCTION], Itself, "FunctionUrlConfig.AuthType", no_authorizer(Absent::Closed, &[])),
    rule(&["AWS::ApiGateway::Method"], Itself, "AuthorizationType", no_authorizer(Absent::Open, &["HttpMethod", "ResourceId"])),
    rule(&["AWS::ApiGatewayV2::Route"], Itself, "AuthorizationType", no_authorizer(Absent::Open, &["RouteKey", "ApiId"])),
    rule(&["AWS::RDS::DBInstance", "AWS::DMS::ReplicationInstance"], Itself, "PubliclyAccessible", Exposure { open: &["true"], if_absent: Absent::Unknown, scope: &[] }),
    rule(&["AWS::RDS::DBCluster", "AWS::Redshift::Cluster", "AWS::RedshiftServerless::Workgroup", "AWS::AmazonMQ::Broker"], Itself, "PubliclyAccessible", Exposure { open: &["true"], if_absent: Absent::Closed, scope: &[] }),
    rule(&[BUCKET], Itself, "AccessControl", Exposure { open: &["AuthenticatedRead", "PublicRead", "PublicReadWrite"], if_absent: Absent::Closed, scope: &[] }),
    rule(&[BUCKET, "AWS::S3::AccessPoint"], Itself, "PublicAccessBlockConfiguration", PUBLIC_ACCESS_BLOCKS),

    rule(&[SAM_FUNCTION, SAM_MACHINE], Itself, "Events", Unjudged(EVENT_TUNING)),
    rule(&["AWS::Serverless::Connector"], Itself, "", Unjudged(&[])),
    rule(&["AWS::Serverless::Api", "AWS::Serverless::HttpApi"], Itself, "Auth", Unjudged(&[])),
];

/// The properties that name a network rule's peer by its addresses, and those that name a group or a prefix list.
pub(crate) const PEER_ADDRESSES: [&str; 2] = ["CidrIp", "CidrIpv6"];
pub(crate) const PEER_NAMES: [&str; 5] = [
    "SourceSecurityGroupId",
    "SourceSecurityGroupName",
    "SourcePrefixListId",
    "DestinationSecurityGroupId",
    "DestinationPrefixListId",
];

pub(crate) fn access_rules(resource_type: &str) -> impl Iterator<Item = &'static AccessRule> {
    RULES.iter().filter(move |rule| rule.types.contains(&resource_type))
}

/// Whether an attribute leads to its resource, as `Arn` and `Endpoint.Port` do. `CidrBlock` and `Value` do not: access
/// that follows those may reach further than it did.
pub(crate) fn is_naming_attribute(attribute: &str) -> bool {
    ["Arn", "ARN", "Id", "ID", "Identifier", "Name", "Port", "Url"].iter().any(|ending| attribute.ends_with(ending))
}

impl AccessRule {
    /// The top-level properties that the rule reads, or `None` for all of them.
    pub(crate) fn properties(&self) -> Option<Vec<&'static str>> {
        let holders = if let Named(_, properties) = self.whose { properties } else { &[] };
        let scope = if let Exposure { scope, .. } = self.gives { scope } else { &[] };
        let own = self.path.split('.').next().filter(|name| !name.is_empty());
        (own.is_some() || matches!(self.gives, Link(_))).then(|| [holders, scope, own.as_slice()].concat())
    }
}
