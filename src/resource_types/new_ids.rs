//! When a deployment gives a resource another physical id.

use super::{names::naming_of, rules_for};

/// True if a replacement with no name in the template surely gets another physical id.
///
/// It is false wherever in doubt. A bucket's policy, for one, is known by its bucket.
pub fn replacement_gets_new_id(resource_type: &str) -> bool {
    naming_of(resource_type).is_some_and(|naming| naming.is_optional) || makes_up_id(resource_type)
}

/// True if each new resource of the type gets an id of its own, whatever name the template gives.
pub fn makes_up_id(resource_type: &str) -> bool {
    MADE_UP_IDS.contains(&resource_type)
}

/// True if the attribute is the resource's own id or ARN, or is otherwise new whenever the physical id is new.
pub fn attribute_holds_id(resource_type: &str, attribute: &str) -> bool {
    // A mount target's `Id` is the id of its file system.
    if (resource_type, attribute) == ("AWS::EFS::MountTarget", "Id") {
        return false;
    }
    let kind = resource_type.rsplit(':').next().unwrap_or_default();
    matches!(attribute.strip_prefix(kind).unwrap_or(attribute), "Arn" | "ARN" | "Id")
        || rules_for(resource_type, attribute).next().is_some_and(|rule| rule.format.contains("{id}"))
        || MADE_WITH_ID.iter().any(|(name, attributes)| *name == resource_type && attributes.contains(&attribute))
}

/// The property of which each change counts this attribute up, in an update in place.
pub fn counted_property(resource_type: &str, attribute: &str) -> Option<&'static str> {
    ((resource_type, attribute) == ("AWS::EC2::LaunchTemplate", "LatestVersionNumber")).then_some("LaunchTemplateData")
}

/// If the attribute numbers the resources of one parent, the property that names the parent.
pub fn numbered_within(resource_type: &str, attribute: &str) -> Option<&'static str> {
    ((resource_type, attribute) == ("AWS::Lambda::Version", "Version")).then_some("FunctionName")
}

/// True if a resource that is added gets an id that no other has had, although a replacement may keep its id.
///
/// Lambda publishes no version while the function is as it was, and CloudFormation then fails to create the resource.
pub fn addition_gets_new_id(resource_type: &str) -> bool {
    resource_type == "AWS::Lambda::Version"
}

/// Further attributes that hold the physical id, or that the service makes up along with the id.
pub static MADE_WITH_ID: &[(&str, &[&str])] = &[
    ("AWS::ApiGateway::RestApi", &["RootResourceId"]),
    ("AWS::ApiGatewayV2::Api", &["ApiEndpoint"]),
    ("AWS::AppSync::FunctionConfiguration", &["FunctionArn", "FunctionId"]),
    ("AWS::AppSync::GraphQLApi", &["ApiId", "GraphQLUrl"]),
    ("AWS::CloudFront::CloudFrontOriginAccessIdentity", &["S3CanonicalUserId"]),
    ("AWS::CloudFront::Distribution", &["DomainName"]),
    ("AWS::Cognito::UserPool", &["ProviderName", "ProviderURL"]),
    ("AWS::Cognito::UserPoolClient", &["ClientId"]),
    ("AWS::DocDB::DBCluster", &["Endpoint", "ReadEndpoint"]),
    ("AWS::DynamoDB::Table", &["StreamArn"]),
    ("AWS::EC2::EIP", &["AllocationId"]),
    ("AWS::EC2::VPC", &["DefaultNetworkAcl", "DefaultSecurityGroup", "VpcId"]),
    ("AWS::ECS::Service", &["Name"]),
    ("AWS::ElasticLoadBalancing::LoadBalancer", &["DNSName"]),
    ("AWS::ElasticLoadBalancingV2::LoadBalancer", &["DNSName", "LoadBalancerFullName"]),
    ("AWS::ElasticLoadBalancingV2::TargetGroup", &["TargetGroupFullName"]),
    ("AWS::Lambda::Version", &["FunctionArn"]),
    ("AWS::RDS::DBCluster", &["Endpoint.Address", "ReadEndpoint.Address"]),
    ("AWS::RDS::DBInstance", &["Endpoint.Address"]),
];

/// True if an update in place may change `Ref`.
pub fn ref_holds_revision(resource_type: &str) -> bool {
    resource_type == "AWS::Batch::JobDefinition"
}

/// The types whose service makes up an id, or counts up a revision, for each resource that it creates.
///
/// A function's version is not one: Lambda publishes none while the function is as it was.
pub static MADE_UP_IDS: &[&str] = &[
    "AWS::ApiGateway::ApiKey",
    "AWS::ApiGateway::Authorizer",
    "AWS::ApiGateway::Deployment",
    "AWS::ApiGateway::RequestValidator",
    "AWS::ApiGateway::Resource",
    "AWS::ApiGateway::RestApi",
    "AWS::ApiGateway::UsagePlan",
    "AWS::ApiGateway::VpcLink",
    "AWS::ApiGatewayV2::Api",
    "AWS::ApiGatewayV2::Authorizer",
    "AWS::ApiGatewayV2::Deployment",
    "AWS::ApiGatewayV2::Integration",
    "AWS::ApiGatewayV2::Route",
    "AWS::ApiGatewayV2::VpcLink",
    "AWS::AppSync::FunctionConfiguration",
    "AWS::AppSync::GraphQLApi",
    "AWS::AutoScaling::ScalingPolicy",
    "AWS::Batch::JobDefinition",
    "AWS::CertificateManager::Certificate",
    "AWS::CloudFront::CachePolicy",
    "AWS::CloudFront::CloudFrontOriginAccessIdentity",
    "AWS::CloudFront::Distribution",
    "AWS::CloudFront::OriginAccessControl",
    "AWS::Cognito::IdentityPool",
    "AWS::Cognito::UserPool",
    "AWS::Cognito::UserPoolClient",
    "AWS::EC2::EIP",
    "AWS::EC2::EgressOnlyInternetGateway",
    "AWS::EC2::Instance",
    "AWS::EC2::InternetGateway",
    "AWS::EC2::LaunchTemplate",
    "AWS::EC2::NatGateway",
    "AWS::EC2::NetworkAcl",
    "AWS::EC2::NetworkInterface",
    "AWS::EC2::RouteTable",
    "AWS::EC2::SecurityGroup",
    "AWS::EC2::Subnet",
    "AWS::EC2::TransitGateway",
    "AWS::EC2::VPC",
    "AWS::EC2::VPCEndpoint",
    "AWS::EC2::VPCPeeringConnection",
    "AWS::EC2::VPNGateway",
    "AWS::EC2::Volume",
    "AWS::ECS::TaskDefinition",
    "AWS::EFS::AccessPoint",
    "AWS::EFS::FileSystem",
    "AWS::EFS::MountTarget",
    "AWS::ElasticLoadBalancingV2::Listener",
    "AWS::ElasticLoadBalancingV2::ListenerRule",
    "AWS::ElasticLoadBalancingV2::LoadBalancer",
    "AWS::ElasticLoadBalancingV2::TargetGroup",
    "AWS::FSx::FileSystem",
    "AWS::IAM::AccessKey",
    "AWS::KMS::Key",
    "AWS::Lambda::EventSourceMapping",
    "AWS::Lambda::LayerVersion",
    "AWS::Route53::HealthCheck",
    "AWS::Route53::HostedZone",
    "AWS::SecretsManager::Secret",
    "AWS::ServiceDiscovery::HttpNamespace",
    "AWS::ServiceDiscovery::PrivateDnsNamespace",
    "AWS::ServiceDiscovery::PublicDnsNamespace",
    "AWS::ServiceDiscovery::Service",
];
