//! The names that a template may give to resources: which must be unique, and what `Ref` then gives.
//!
//! `rule.rs` explains the notation.

use super::{
    Properties,
    derive::fill_from_properties,
    rule::{
        Guard, Rule,
        Test::{Absent, EndsWith, IsNot, NoCapital, NoColon, NoDot, OneOf, Slashed},
        rule,
    },
    rules::{IN_AWS, arn},
};
use crate::{place::Place, template::Text};

/// A name that no two resources of a type may share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniqueName {
    /// The top-level property that holds it.
    pub property: &'static str,
    /// The properties that name the parent within which it must be unique.
    pub within: &'static [&'static str],
    /// False if two names that differ only in case are known to collide.
    pub is_case_sensitive: bool,
}

/// How the resources of one type are named.
#[derive(Debug)]
pub struct Naming {
    pub(super) name: UniqueName,
    /// True if CloudFormation makes up a random name where the template gives none.
    pub(super) is_optional: bool,
    /// The first rule that applies gives the physical id. There is none if the service adds something of its own.
    pub(super) physical_id: &'static [Rule],
}

/// The name of this type that must be unique, if one is on record.
pub fn unique_name(resource_type: &str) -> Option<UniqueName> {
    naming_of(resource_type).map(|naming| naming.name)
}

/// What `Ref` will give for a new resource, where the template's properties settle it.
pub fn predicted_physical_id<Wait>(
    resource_type: &str,
    place: Option<&Place>,
    properties: &mut Properties<'_, Wait>,
) -> Result<Option<Text>, Wait> {
    match naming_of(resource_type) {
        Some(naming) => fill_from_properties(naming.physical_id, resource_type, place, properties),
        None => Ok(None),
    }
}

/// The name that a resource has, if the physical id of its type shows that.
pub fn name_in_physical_id<'a>(resource_type: &str, physical_id: &'a str) -> Option<&'a str> {
    let naming = naming_of(resource_type)?;
    let placeholder = format!("{{{}}}", naming.name.property);
    let start = naming.physical_id.last()?.format.strip_suffix(&placeholder)?;
    // No name that follows other text in its physical id may hold one of these.
    if start.is_empty() { Some(physical_id) } else { physical_id.rsplit([':', '/', '|']).next() }
}

pub(super) fn naming_of(resource_type: &str) -> Option<&'static Naming> {
    let position = NAMINGS.binary_search_by_key(&resource_type, |(name, _)| name).ok()?;
    NAMINGS.get(position).map(|(_, naming)| naming)
}

const fn required(property: &'static str) -> Naming {
    let name = UniqueName { property, within: &[], is_case_sensitive: true };
    Naming { name, is_optional: false, physical_id: &[] }
}

const fn optional(property: &'static str) -> Naming {
    Naming { is_optional: true, ..required(property) }
}

impl Naming {
    const fn within(self, within: &'static [&'static str]) -> Self {
        Self { name: UniqueName { within, ..self.name }, ..self }
    }

    const fn in_any_case(self) -> Self {
        Self { name: UniqueName { is_case_sensitive: false, ..self.name }, ..self }
    }

    const fn gives(self, physical_id: &'static [Rule]) -> Self {
        Self { physical_id, ..self }
    }
}

const fn id(format: &'static str, guards: &'static [Guard]) -> Rule {
    rule(&[], format).when(guards)
}

/// The row of a type whose physical id is its name, if that passes the test.
macro_rules! named {
    ($presence:ident $property:literal $(, $test:expr)?) => {
        $presence($property).gives(&[id(concat!("{", $property, "}"), &[$(($property, $test))?])])
    };
}

/// The row of a type that stores its name in lower case. Whether `Ref` keeps a capital is not on record.
macro_rules! folded {
    ($presence:ident $property:literal) => {
        named!($presence $property, NoCapital).in_any_case()
    };
}

/// A queue or a topic is refused unless its name ends in `.fifo` exactly when it is one of that kind.
macro_rules! fifo_or_standard {
    ($format:expr, $name:literal, $is_fifo:literal $(, $guard:expr)?) => {
        &[
            id($format, &[$($guard,)? ($is_fifo, OneOf(&["true"])), ($name, EndsWith(".fifo"))]),
            id($format, &[$($guard,)? ($is_fifo, OneOf(&["false"])), ($name, NoDot)]),
        ]
    };
}

const QUEUE_URL: &str = "https://sqs.{region}.amazonaws.com/{account}/{QueueName}";

/// Each type, once and in alphabetical order.
#[rustfmt::skip]
pub static NAMINGS: &[(&str, Naming)] = &[
    ("AWS::ApiGateway::DomainName", folded!(required "DomainName")),
    ("AWS::ApiGateway::Stage", named!(required "StageName").within(&["RestApiId"])),
    ("AWS::ApiGatewayV2::DomainName", folded!(required "DomainName")),
    ("AWS::ApiGatewayV2::Stage", named!(required "StageName").within(&["ApiId"])),
    ("AWS::AppRunner::Service", optional("ServiceName")),
    ("AWS::AppSync::DataSource", required("Name").within(&["ApiId"])),
    ("AWS::Athena::WorkGroup", named!(required "Name")),
    ("AWS::AutoScaling::AutoScalingGroup", named!(optional "AutoScalingGroupName")),
    ("AWS::AutoScaling::LaunchConfiguration", named!(optional "LaunchConfigurationName")),
    ("AWS::Backup::BackupVault", named!(required "BackupVaultName")),
    ("AWS::Batch::ComputeEnvironment", optional("ComputeEnvironmentName")),
    ("AWS::Batch::JobQueue", optional("JobQueueName")),
    ("AWS::CloudFront::Function", required("Name")),
    ("AWS::CloudFront::KeyValueStore", named!(required "Name")),
    ("AWS::CloudTrail::Trail", named!(optional "TrailName", NoColon)),
    ("AWS::CloudWatch::Alarm", named!(optional "AlarmName")),
    ("AWS::CloudWatch::CompositeAlarm", named!(optional "AlarmName")),
    ("AWS::CloudWatch::Dashboard", named!(optional "DashboardName")),
    ("AWS::CodeBuild::Project", named!(optional "Name")),
    ("AWS::CodeDeploy::Application", named!(optional "ApplicationName")),
    ("AWS::CodePipeline::Pipeline", named!(optional "Name")),
    ("AWS::Cognito::UserPoolDomain", named!(required "Domain", NoCapital)),
    ("AWS::Config::ConfigRule", named!(optional "ConfigRuleName")),
    ("AWS::DocDB::DBCluster", folded!(optional "DBClusterIdentifier")),
    ("AWS::DocDB::DBInstance", folded!(optional "DBInstanceIdentifier")),
    ("AWS::DynamoDB::GlobalTable", named!(optional "TableName", NoColon)),
    ("AWS::DynamoDB::Table", named!(optional "TableName", NoColon)),
    ("AWS::EC2::KeyPair", named!(required "KeyName")),
    ("AWS::EC2::LaunchTemplate", optional("LaunchTemplateName")),
    ("AWS::EC2::SecurityGroup", optional("GroupName").within(&["VpcId"]).in_any_case()),
    ("AWS::ECR::Repository", named!(optional "RepositoryName", NoCapital)),
    ("AWS::ECS::Cluster", named!(optional "ClusterName", NoColon)),
    ("AWS::ECS::Service", optional("ServiceName").within(&["Cluster"])),
    ("AWS::EKS::Cluster", named!(optional "Name")),
    ("AWS::EKS::Nodegroup", optional("NodegroupName").within(&["ClusterName"])),
    ("AWS::EMR::SecurityConfiguration", named!(optional "Name")),
    ("AWS::ElastiCache::CacheCluster", folded!(optional "ClusterName")),
    ("AWS::ElastiCache::ReplicationGroup", folded!(optional "ReplicationGroupId")),
    ("AWS::ElastiCache::ServerlessCache", folded!(required "ServerlessCacheName")),
    ("AWS::ElastiCache::SubnetGroup", folded!(optional "CacheSubnetGroupName")),
    ("AWS::ElasticLoadBalancing::LoadBalancer", named!(optional "LoadBalancerName")),
    ("AWS::ElasticLoadBalancingV2::LoadBalancer", optional("Name")),
    ("AWS::ElasticLoadBalancingV2::TargetGroup", optional("Name")),
    ("AWS::Elasticsearch::Domain", named!(optional "DomainName", NoCapital)),
    ("AWS::Events::ApiDestination", named!(optional "Name")),
    ("AWS::Events::Archive", named!(optional "ArchiveName")),
    ("AWS::Events::Connection", named!(optional "Name")),
    ("AWS::Events::EventBus", named!(required "Name")),
    // What `Ref` gives when the bus is named by its ARN, or as `default`, is not on record.
    ("AWS::Events::Rule", optional("Name").within(&["EventBusName"]).gives(&[
        id("{Name}", &[("EventBusName", Absent)]),
        id("{EventBusName}|{Name}", &[("EventBusName", NoColon), ("EventBusName", IsNot("default"))]),
    ])),
    ("AWS::Glue::Crawler", named!(optional "Name")),
    ("AWS::Glue::Job", named!(optional "Name")),
    ("AWS::IAM::Group", named!(optional "GroupName").in_any_case()),
    ("AWS::IAM::InstanceProfile", named!(optional "InstanceProfileName").in_any_case()),
    ("AWS::IAM::ManagedPolicy", optional("ManagedPolicyName").in_any_case().gives(&[
        id("arn:{partition}:iam::{account}:policy{Path=/}{ManagedPolicyName}", &[("Path=/", Slashed)]),
    ])),
    ("AWS::IAM::Role", named!(optional "RoleName").in_any_case()),
    ("AWS::IAM::User", named!(optional "UserName").in_any_case()),
    ("AWS::IoT::TopicRule", named!(optional "RuleName")),
    ("AWS::KMS::Alias", named!(required "AliasName")),
    ("AWS::Kinesis::Stream", named!(optional "Name")),
    ("AWS::KinesisFirehose::DeliveryStream", named!(optional "DeliveryStreamName")),
    ("AWS::Lambda::Alias", required("Name").within(&["FunctionName"]).gives(&[
        id(arn!("lambda", "function:{FunctionName}:{Name}"), &[("FunctionName", NoColon)]),
    ])),
    ("AWS::Lambda::Function", named!(optional "FunctionName", NoColon)),
    ("AWS::Logs::LogGroup", named!(optional "LogGroupName", NoColon)),
    ("AWS::MemoryDB::Cluster", required("ClusterName").in_any_case()),
    ("AWS::Neptune::DBCluster", folded!(optional "DBClusterIdentifier")),
    ("AWS::OpenSearchServerless::Collection", required("Name")),
    ("AWS::OpenSearchService::Domain", named!(optional "DomainName", NoCapital)),
    ("AWS::Pipes::Pipe", named!(optional "Name")),
    ("AWS::RDS::DBCluster", folded!(optional "DBClusterIdentifier")),
    ("AWS::RDS::DBClusterParameterGroup", folded!(optional "DBClusterParameterGroupName")),
    ("AWS::RDS::DBInstance", folded!(optional "DBInstanceIdentifier")),
    ("AWS::RDS::DBParameterGroup", folded!(optional "DBParameterGroupName")),
    ("AWS::RDS::DBProxy", folded!(required "DBProxyName")),
    ("AWS::RDS::DBSubnetGroup", folded!(optional "DBSubnetGroupName")),
    ("AWS::Redshift::Cluster", folded!(optional "ClusterIdentifier")),
    ("AWS::S3::AccessPoint", named!(optional "Name", NoCapital)),
    ("AWS::S3::Bucket", named!(optional "BucketName", NoCapital)),
    ("AWS::SNS::Topic", optional("TopicName").gives(
        fifo_or_standard!(arn!("sns", "{TopicName}"), "TopicName", "FifoTopic=false"),
    )),
    ("AWS::SQS::Queue", optional("QueueName").gives(
        fifo_or_standard!(QUEUE_URL, "QueueName", "FifoQueue=false", IN_AWS),
    )),
    ("AWS::SSM::Parameter", named!(optional "Name", NoColon)),
    ("AWS::Scheduler::Schedule", named!(optional "Name").within(&["GroupName"])),
    ("AWS::Scheduler::ScheduleGroup", named!(optional "Name")),
    ("AWS::SecretsManager::Secret", optional("Name")),
    ("AWS::StepFunctions::Activity", required("Name").gives(&[id(arn!("states", "activity:{Name}"), &[])])),
    ("AWS::StepFunctions::StateMachine", optional("StateMachineName").gives(&[
        id(arn!("states", "stateMachine:{StateMachineName}"), &[]),
    ])),
    ("AWS::WAFv2::IPSet", optional("Name").within(&["Scope"])),
    ("AWS::WAFv2::RegexPatternSet", optional("Name").within(&["Scope"])),
    ("AWS::WAFv2::RuleGroup", optional("Name").within(&["Scope"])),
    ("AWS::WAFv2::WebACL", optional("Name").within(&["Scope"])),
];
