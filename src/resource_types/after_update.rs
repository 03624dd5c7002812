//! What becomes of an attribute when its resource is updated in place. No schema says so.

use self::AfterUpdate::{Mirrors, Stays, StaysUnless, Unknown};
use super::{TypeInfo, ref_holds_revision, rules_for, table};

/// What an update in place does to one attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterUpdate {
    /// It keeps its value.
    Stays,
    /// It keeps its value unless one of these top-level properties changes.
    StaysUnless(&'static [&'static str]),
    /// It has the value of this scalar property, before and after, and on a new resource too. If the template does
    /// not set the property, this says nothing of the value.
    Mirrors(&'static str),
    /// Only the deployment can tell.
    Unknown,
}

/// What becomes of an attribute when its resource is updated in place.
pub fn after_update(resource_type: &str, attribute: &str) -> AfterUpdate {
    if let Some((_, outcome)) = rows_of(resource_type).iter().find(|(attributes, _)| attributes.contains(&attribute)) {
        return *outcome;
    }
    if ref_holds_revision(resource_type) {
        return Unknown;
    }
    if follows_from_id(resource_type, attribute) || is_fixed_by_schema(resource_type, attribute) {
        Stays
    } else {
        Unknown
    }
}

/// True if the attribute is derived from the physical id alone. It stays even where a guard makes it a read.
fn follows_from_id(resource_type: &str, attribute: &str) -> bool {
    let has_rule = rules_for(resource_type, attribute).next().is_some();
    has_rule && !rules_for(resource_type, attribute).any(|rule| rule.needs_properties())
}

/// True for an attribute that is a part of the identifier, or that gives back a create-only property.
fn is_fixed_by_schema(resource_type: &str, attribute: &str) -> bool {
    let (Some(info), Some(row)) = (TypeInfo::bundled(resource_type), table::row_of(resource_type)) else {
        return false;
    };
    if !info.has_attribute(attribute) {
        return false;
    }
    // With no read handler, the schema's identifier is a placeholder.
    let is_identifier = info.readable && info.read_only_parts.contains(attribute);
    is_identifier || table::find_sorted(row.always_replacing.names(), attribute).is_some()
}

fn rows_of(resource_type: &str) -> &'static [UpdateRow] {
    let position = AFTER_UPDATE.binary_search_by_key(&resource_type, |(name, _)| name).ok();
    position.and_then(|position| AFTER_UPDATE.get(position)).map_or(&[], |(_, rows)| rows)
}

/// Some attributes of a type, and what an update does to each of them.
type UpdateRow = (&'static [&'static str], AfterUpdate);

const ARN_STAYS: &[UpdateRow] = &[(&["Arn"], Stays)];

/// Each type, once and in alphabetical order, with the attributes of which neither its schema nor its rules tell.
#[rustfmt::skip]
pub static AFTER_UPDATE: &[(&str, &[UpdateRow])] = &[
    ("AWS::Amplify::App", &[(&["AppId", "DefaultDomain"], Stays), (&["AppName"], StaysUnless(&["Name"]))]),
    ("AWS::ApiGateway::DomainName", &[
        (&["DomainNameArn"], Stays),
        (
            &["DistributionDomainName", "DistributionHostedZoneId", "RegionalDomainName", "RegionalHostedZoneId"],
            StaysUnless(&["EndpointConfiguration"]),
        ),
    ]),
    // Whether importing a definition anew keeps the root resource is not on record.
    ("AWS::ApiGateway::RestApi", &[(&["RootResourceId"], StaysUnless(&["Body", "BodyS3Location"]))]),
    ("AWS::ApiGatewayV2::Api", &[(&["ApiEndpoint", "ExecuteApiArn"], Stays)]),
    ("AWS::ApiGatewayV2::DomainName", &[
        (&["DomainNameArn"], Stays),
        (&["RegionalDomainName", "RegionalHostedZoneId"], StaysUnless(&["DomainNameConfigurations"])),
    ]),
    ("AWS::AppRunner::Service", &[(&["ServiceId"], Stays), (&["ServiceUrl"], StaysUnless(&["NetworkConfiguration"]))]),
    ("AWS::AppSync::Api", &[(&["Dns.Http", "Dns.Realtime"], Stays)]),
    ("AWS::AppSync::DataSource", &[(&["Name"], Mirrors("Name"))]),
    ("AWS::AppSync::DomainName", &[(&["AppSyncDomainName", "DomainNameArn", "HostedZoneId"], Stays)]),
    ("AWS::AppSync::FunctionConfiguration", &[
        (&["Name"], StaysUnless(&["Name"])),
        (&["DataSourceName"], StaysUnless(&["DataSourceName"])),
    ]),
    ("AWS::AppSync::GraphQLApi", &[
        (&["GraphQLDns", "GraphQLEndpointArn", "GraphQLUrl", "RealtimeDns", "RealtimeUrl"], Stays),
    ]),
    ("AWS::AppSync::Resolver", &[(&["FieldName"], Mirrors("FieldName")), (&["TypeName"], Mirrors("TypeName"))]),
    ("AWS::AutoScaling::AutoScalingGroup", &[(&["AutoScalingGroupARN"], Stays)]),
    ("AWS::Backup::BackupPlan", &[(&["BackupPlanArn"], Stays)]),
    ("AWS::Backup::BackupVault", &[(&["BackupVaultArn"], Stays)]),
    ("AWS::CloudFront::CloudFrontOriginAccessIdentity", &[(&["S3CanonicalUserId"], Stays)]),
    ("AWS::CloudFront::Distribution", &[(&["DomainName"], Stays)]),
    ("AWS::CloudFront::KeyValueStore", &[(&["Arn", "Id"], Stays)]),
    ("AWS::CloudTrail::Trail", &[
        (&["Arn"], StaysUnless(&["IsOrganizationTrail"])),
        (&["SnsTopicArn"], StaysUnless(&["SnsTopicName"])),
    ]),
    ("AWS::CodeCommit::Repository", &[
        (&["Arn", "CloneUrlHttp", "CloneUrlSsh", "Name"], StaysUnless(&["RepositoryName"])),
    ]),
    ("AWS::Cognito::IdentityPool", &[(&["Name"], StaysUnless(&["IdentityPoolName"]))]),
    ("AWS::Cognito::UserPool", &[(&["ProviderName", "ProviderURL"], StaysUnless(&["IssuerConfiguration"]))]),
    ("AWS::Cognito::UserPoolClient", &[(&["ClientSecret"], StaysUnless(&["PublishSecretsInAWSSecretsManager"]))]),
    ("AWS::Cognito::UserPoolDomain", &[(&["CloudFrontDistribution"], StaysUnless(&["CustomDomainConfig", "Routing"]))]),
    ("AWS::Config::ConfigRule", &[(&["Arn", "ConfigRuleId"], Stays)]),
    ("AWS::DocDB::DBCluster", &[
        (&["ClusterResourceId", "Endpoint", "ReadEndpoint"], Stays),
        (&["Port"], StaysUnless(&["Port"])),
    ]),
    ("AWS::DocDB::DBInstance", &[(&["Endpoint"], Stays)]),
    ("AWS::DynamoDB::GlobalTable", &[(&["TableId"], Stays), (&["StreamArn"], StaysUnless(&["StreamSpecification"]))]),
    ("AWS::DynamoDB::Table", &[(&["StreamArn"], StaysUnless(&["StreamSpecification"]))]),
    // The public address is missing because an update that stops the instance changes it.
    ("AWS::EC2::Instance", &[
        (&["PrivateIp", "VpcId"], Stays),
        (&["PrivateDnsName"], StaysUnless(&["PrivateDnsNameOptions"])),
    ]),
    ("AWS::EC2::NetworkInterface", &[
        (&["VpcId"], Stays),
        (&["PrimaryPrivateIpAddress"], StaysUnless(&["PrivateIpAddresses"])),
    ]),
    ("AWS::EC2::PrefixList", &[(&["Arn", "OwnerId"], Stays)]),
    ("AWS::EC2::Subnet", &[(&["Ipv6CidrBlocks"], StaysUnless(&["Ipv6CidrBlock"]))]),
    ("AWS::EC2::TransitGateway", &[(&["TransitGatewayArn"], Stays)]),
    ("AWS::EC2::VPC", &[
        (&["CidrBlockAssociations", "DefaultNetworkAcl", "DefaultSecurityGroup", "Ipv6CidrBlocks"], Stays),
    ]),
    ("AWS::EC2::VPCEndpoint", &[
        (&["CreationTimestamp"], Stays),
        (&["DnsEntries"], StaysUnless(&["DnsOptions", "IpAddressType", "PrivateDnsEnabled", "SubnetIds"])),
        (&["NetworkInterfaceIds"], StaysUnless(&["IpAddressType", "PrivateDnsEnabled", "SubnetIds"])),
    ]),
    ("AWS::EKS::Cluster", &[
        (&["ClusterSecurityGroupId", "Endpoint", "OpenIdConnectIssuerUrl"], Stays),
        (&["CertificateAuthorityData"], StaysUnless(&["ActiveCertificateAuthorityId", "CertificateAuthority"])),
    ]),
    ("AWS::EKS::Nodegroup", ARN_STAYS),
    ("AWS::ElastiCache::CacheCluster", &[(
        &["ConfigurationEndpoint.Address", "ConfigurationEndpoint.Port", "RedisEndpoint.Address", "RedisEndpoint.Port"],
        StaysUnless(&["TransitEncryptionEnabled"]),
    )]),
    // The host names differ with encryption, and which endpoints exist depends on the cluster mode.
    ("AWS::ElastiCache::ReplicationGroup", &[(
        &[
            "ConfigurationEndPoint.Address", "ConfigurationEndPoint.Port", "PrimaryEndPoint.Address",
            "PrimaryEndPoint.Port", "ReaderEndPoint.Address", "ReaderEndPoint.Port",
        ],
        StaysUnless(&["ClusterMode", "TransitEncryptionEnabled", "TransitEncryptionMode"]),
    )]),
    ("AWS::ElastiCache::ServerlessCache", &[
        (&["ARN", "Endpoint.Address", "Endpoint.Port", "ReaderEndpoint.Address", "ReaderEndpoint.Port"], Stays),
    ]),
    ("AWS::ElasticLoadBalancing::LoadBalancer", &[
        (&["CanonicalHostedZoneName", "CanonicalHostedZoneNameID", "DNSName"], Stays),
    ]),
    ("AWS::ElasticLoadBalancingV2::LoadBalancer", &[
        (&["CanonicalHostedZoneID", "DNSName"], Stays),
        (&["SecurityGroups"], StaysUnless(&["SecurityGroups"])),
    ]),
    ("AWS::Elasticsearch::Domain", &[(&["DomainEndpoint"], StaysUnless(&["VPCOptions"]))]),
    ("AWS::Events::ApiDestination", &[(&["Arn", "ArnForPolicy"], Stays)]),
    ("AWS::Events::Archive", ARN_STAYS),
    ("AWS::Events::Connection", &[
        (&["Arn", "ArnForPolicy"], Stays),
        (&["SecretArn"], StaysUnless(&["AuthParameters", "AuthorizationType", "KmsKeyIdentifier"])),
    ]),
    ("AWS::Events::Rule", &[(&["Arn"], StaysUnless(&["EventBusName"]))]),
    ("AWS::GlobalAccelerator::Accelerator", &[
        (&["DnsName"], Stays),
        (&["DualStackDnsName", "Ipv4Addresses", "Ipv6Addresses"], StaysUnless(&["IpAddressType", "IpAddresses"])),
    ]),
    ("AWS::IAM::AccessKey", &[(&["SecretAccessKey"], Stays)]),
    ("AWS::IAM::Group", &[(&["Arn"], StaysUnless(&["Path"]))]),
    ("AWS::IAM::InstanceProfile", ARN_STAYS),
    ("AWS::IAM::ManagedPolicy", &[(&["PolicyId"], Stays)]),
    ("AWS::IAM::Role", &[(&["Arn", "RoleId"], Stays)]),
    ("AWS::IAM::User", &[(&["Arn"], StaysUnless(&["Path"]))]),
    ("AWS::Lambda::CodeSigningConfig", &[(&["CodeSigningConfigId"], Stays)]),
    ("AWS::Lambda::EventSourceMapping", &[(&["EventSourceMappingArn"], Stays)]),
    ("AWS::Lambda::Url", &[(&["FunctionUrl"], Stays)]),
    ("AWS::Logs::LogGroup", &[(&["LogGroupArn"], Stays)]),
    ("AWS::MemoryDB::Cluster", &[(&["ARN", "ClusterEndpoint.Address", "ClusterEndpoint.Port"], Stays)]),
    ("AWS::Neptune::DBCluster", &[
        (&["ClusterResourceId", "Endpoint", "ReadEndpoint"], Stays),
        (&["Port"], StaysUnless(&["DBPort"])),
    ]),
    ("AWS::OpenSearchServerless::Collection", &[(&["Arn", "CollectionEndpoint", "DashboardEndpoint"], Stays)]),
    ("AWS::OpenSearchService::Domain", &[
        (&["Id"], Stays),
        (&["DomainEndpoint", "DomainEndpointV2"], StaysUnless(&["IPAddressType", "VPCOptions"])),
    ]),
    ("AWS::RDS::DBCluster", &[
        (&["DBClusterResourceId", "Endpoint.Address", "ReadEndpoint.Address"], Stays),
        (&["Endpoint.Port"], StaysUnless(&["Port"])),
        (&["MasterUserSecret.SecretArn"], StaysUnless(&["ManageMasterUserPassword", "MasterUserSecret"])),
    ]),
    ("AWS::RDS::DBInstance", &[
        (&["DbiResourceId", "Endpoint.Address", "Endpoint.HostedZoneId"], Stays),
        (&["Endpoint.Port"], StaysUnless(&["Port"])),
        (&["MasterUserSecret.SecretArn"], StaysUnless(&["ManageMasterUserPassword", "MasterUserSecret"])),
    ]),
    ("AWS::RDS::DBProxy", &[(&["DBProxyArn", "Endpoint", "VpcId"], Stays)]),
    ("AWS::Redshift::Cluster", &[(&["Endpoint.Address"], Stays), (&["Endpoint.Port"], StaysUnless(&["Port"]))]),
    ("AWS::Route53::HostedZone", &[(&["NameServers"], Stays)]),
    ("AWS::S3::AccessPoint", &[(&["Alias", "Arn", "NetworkOrigin"], Stays)]),
    ("AWS::SNS::Topic", &[(&["DisplayName"], Mirrors("DisplayName"))]),
    ("AWS::SSM::Parameter", &[(&["Type"], Mirrors("Type")), (&["Value"], Mirrors("Value"))]),
    ("AWS::Scheduler::Schedule", &[(&["Arn"], StaysUnless(&["GroupName"]))]),
    ("AWS::Scheduler::ScheduleGroup", ARN_STAYS),
    ("AWS::ServiceDiscovery::PrivateDnsNamespace", &[(&["HostedZoneId"], Stays)]),
    ("AWS::ServiceDiscovery::PublicDnsNamespace", &[(&["HostedZoneId"], Stays)]),
    ("AWS::ServiceDiscovery::Service", ARN_STAYS),
    ("AWS::WAFv2::WebACL", &[(&["LabelNamespace"], Stays)]),
];
