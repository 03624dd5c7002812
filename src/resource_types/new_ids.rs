//! When a deployment gives a resource another physical id.

use super::names::naming_of;

/// True if a replacement with no name in the template surely gets another physical id.
///
/// It is false wherever in doubt. A bucket's policy, for one, is known by its bucket.
pub fn replacement_gets_new_id(resource_type: &str) -> bool {
    naming_of(resource_type).is_some_and(|naming| naming.is_optional) || MADE_UP_IDS.contains(&resource_type)
}

/// True if an update in place may change `Ref`.
pub fn ref_holds_revision(resource_type: &str) -> bool {
    resource_type == "AWS::Batch::JobDefinition"
}

/// The types whose service makes up an id, or counts up a revision, for each resource that it creates.
///
/// A function's version is not one: Lambda publishes none while the function is as it was.
pub static MADE_UP_IDS: &[&str] = &[
    "AWS::ApiGateway::Authorizer",
    "AWS::ApiGateway::Deployment",
    "AWS::ApiGateway::Resource",
    "AWS::ApiGateway::RestApi",
    "AWS::ApiGateway::VpcLink",
    "AWS::ApiGatewayV2::Api",
    "AWS::ApiGatewayV2::Authorizer",
    "AWS::ApiGatewayV2::Integration",
    "AWS::ApiGatewayV2::Route",
    "AWS::ApiGatewayV2::VpcLink",
    "AWS::AppSync::FunctionConfiguration",
    "AWS::AppSync::GraphQLApi",
    "AWS::Batch::JobDefinition",
    "AWS::CertificateManager::Certificate",
    "AWS::CloudFront::Distribution",
    "AWS::Cognito::IdentityPool",
    "AWS::Cognito::UserPool",
    "AWS::Cognito::UserPoolClient",
    "AWS::EC2::Instance",
    "AWS::EC2::InternetGateway",
    "AWS::EC2::NatGateway",
    "AWS::EC2::NetworkAcl",
    "AWS::EC2::NetworkInterface",
    "AWS::EC2::RouteTable",
    "AWS::EC2::Subnet",
    "AWS::EC2::TransitGateway",
    "AWS::EC2::VPC",
    "AWS::EC2::VPCEndpoint",
    "AWS::EC2::VPCPeeringConnection",
    "AWS::EC2::Volume",
    "AWS::ECS::TaskDefinition",
    "AWS::EFS::AccessPoint",
    "AWS::EFS::FileSystem",
    "AWS::EFS::MountTarget",
    "AWS::ElasticLoadBalancingV2::Listener",
    "AWS::ElasticLoadBalancingV2::ListenerRule",
    "AWS::FSx::FileSystem",
    "AWS::IAM::AccessKey",
    "AWS::KMS::Key",
    "AWS::Lambda::EventSourceMapping",
    "AWS::Lambda::LayerVersion",
    "AWS::Route53::HostedZone",
    "AWS::ServiceDiscovery::HttpNamespace",
    "AWS::ServiceDiscovery::PrivateDnsNamespace",
    "AWS::ServiceDiscovery::PublicDnsNamespace",
    "AWS::ServiceDiscovery::Service",
];

/// The CDK or SAM gives these another logical id in order to get another resource, so that is no rename.
const NEW_IDS_ON_PURPOSE: [&str; 4] =
    ["AWS::ApiGateway::Deployment", "AWS::ApiGatewayV2::Deployment", "AWS::CDK::Metadata", "AWS::Lambda::Version"];

/// Whether a resource of this type that goes is never the same thing as one that comes.
pub fn gets_new_ids_on_purpose(resource_type: &str) -> bool {
    NEW_IDS_ON_PURPOSE.contains(&resource_type)
}
