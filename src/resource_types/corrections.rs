//! The changes on which the generated data is wrong, or says less than is known. The rows are model-written.
//!
//! "The reference" is AWS's template reference, as the `documentation` of `@aws-cdk/aws-service-spec` holds it.

use super::{
    Condition::{self, Added, Is, IsBlank, ItemEdited, KeepsName, Removed, Set, Was, WasBlank},
    Correction,
    Replaces::{self, Maybe, No, Yes},
    correction::any_change,
};

mod compute;
mod rds;

const UPGRADE_POLICY: &str = "UpdatePolicy.EnableVersionUpgrade";

/// No source says whether an upgrade policy protects the domain in the very update that adds the policy.
const UPGRADE_CASES: &[(&[Condition], Replaces)] =
    &[(&[Was(UPGRADE_POLICY, "true"), Is(UPGRADE_POLICY, "true")], No), (&[Is(UPGRADE_POLICY, "true")], Maybe)];

const RESHARDING_POLICY: &str = "UpdatePolicy.UseOnlineResharding";

const ATTRIBUTE_TYPE_CASES: &[(&[Condition], Replaces)] =
    &[(&[ItemEdited { key: "AttributeName", member: "AttributeType" }], Yes)];

const KEY_NAME: &str = "Properties.PrimaryKey.Name";
const KEY_TYPE: &str = "Properties.PrimaryKey.Type";

/// The corrections of each type, sorted by type.
pub static CORRECTIONS: &[(&str, &[Correction])] = &[
    (
        "AWS::AppSync::GraphQLApi",
        &[Correction {
            paths: &["ApiType", "Visibility"],
            cases: &[(&[Added], Yes)],
            otherwise: Maybe,
            source: "The reference warns that even spelling out the default replaces the API. It is silent on other \
                     edits.",
        }],
    ),
    ("AWS::AutoScaling::AutoScalingGroup", compute::AUTO_SCALING_GROUP),
    (
        "AWS::Batch::ComputeEnvironment",
        &[any_change(
            &["ComputeResources.UpdateToLatestImageVersion"],
            Maybe,
            "The reference lists the property under `ReplaceComputeEnvironment`. The schema does not.",
        )],
    ),
    (
        "AWS::DevOpsAgent::Service",
        &[
            any_change(
                &[
                    "ServiceDetails.GitLab",
                    "ServiceDetails.MCPServer",
                    "ServiceDetails.MCPServerGrafana",
                    "ServiceDetails.MCPServerNewRelic",
                ],
                Maybe,
                "The reference says that all but a new credential replaces the service. The schema does not.",
            ),
            any_change(
                &["ServiceDetails.GitLab.TokenValue"],
                No,
                "The reference says that the token is rotated in place.",
            ),
        ],
    ),
    (
        "AWS::DynamoDB::GlobalTable",
        &[
            Correction {
                paths: &["AttributeDefinitions"],
                cases: ATTRIBUTE_TYPE_CASES,
                otherwise: No,
                source: "Taken to be as for `AWS::DynamoDB::Table`. The reference of this type is silent.",
            },
            Correction {
                paths: &["GlobalSecondaryIndexes", "VectorIndexes"],
                cases: &[
                    (&[ItemEdited { key: "IndexName", member: "KeySchema" }], Maybe),
                    (&[ItemEdited { key: "IndexName", member: "Projection" }], Maybe),
                ],
                otherwise: No,
                source: "The reference has an update create and delete indexes. The spec marks an index's key and \
                         projection as replacing, since local indexes share those nested types.",
            },
            Correction {
                paths: &["KeySchema"],
                cases: &[(&[Added], Maybe), (&[Removed], Maybe)],
                otherwise: Yes,
                source: "The reference says Replacement. The schema makes the property optional, and its effect \
                         conditional.",
            },
        ],
    ),
    (
        "AWS::DynamoDB::Table",
        &[
            Correction {
                paths: &["AttributeDefinitions"],
                cases: ATTRIBUTE_TYPE_CASES,
                otherwise: No,
                source: "The reference says that an edit to an existing definition replaces the table.",
            },
            any_change(
                &["KeySchema"],
                Yes,
                "The reference says Replacement, and DynamoDB has no call that changes a key.",
            ),
            any_change(
                &["LocalSecondaryIndexes"],
                Maybe,
                "DynamoDB makes a local index only with its table, so a change replaces the table or fails.",
            ),
        ],
    ),
    ("AWS::EC2::Instance", compute::INSTANCE),
    (
        "AWS::EC2::TransitGatewayAttachment",
        &[any_change(
            &["Tags"],
            Maybe,
            "The reference recommends another type for changing tags without a replacement. The schema says in place.",
        )],
    ),
    ("AWS::EMR::Cluster", compute::EMR_CLUSTER),
    (
        "AWS::ElastiCache::ReplicationGroup",
        &[Correction {
            paths: &["NodeGroupConfiguration", "NumNodeGroups"],
            cases: &[
                (&[Was(RESHARDING_POLICY, "true"), Is(RESHARDING_POLICY, "true")], No),
                (&[Is(RESHARDING_POLICY, "true")], Maybe),
            ],
            otherwise: Yes,
            source: "The reference says that other shards replace the group, unless the policy is true.",
        }],
    ),
    (
        "AWS::ElasticLoadBalancing::LoadBalancer",
        &[
            Correction {
                paths: &["AvailabilityZones", "Subnets"],
                cases: &[(&[WasBlank, IsBlank], Maybe), (&[WasBlank], Yes), (&[IsBlank], Yes)],
                otherwise: No,
                source: "The reference says that only adding the first item, or removing the last, replaces.",
            },
            Correction {
                paths: &["HealthCheck"],
                cases: &[(&[Added], Yes), (&[Removed], Yes)],
                otherwise: No,
                source: "The reference says that only adding or removing the check replaces.",
            },
        ],
    ),
    (
        "AWS::Elasticsearch::Domain",
        &[Correction {
            paths: &["ElasticsearchVersion"],
            cases: UPGRADE_CASES,
            otherwise: Yes,
            source: "The reference says that a new version replaces the domain, unless the policy is true.",
        }],
    ),
    (
        "AWS::Events::Rule",
        &[Correction {
            paths: &["EventBusName"],
            cases: &[(&[KeepsName { after: ":event-bus/", default: "default" }], Maybe)],
            otherwise: Yes,
            source: "The spec says that a change replaces, and a rule's ARN holds its bus. The schema says that it \
                     depends, and one bus has several spellings.",
        }],
    ),
    (
        "AWS::GlobalAccelerator::Accelerator",
        &[any_change(&["IpAddresses"], Maybe, "The reference says that other addresses take a new accelerator.")],
    ),
    (
        "AWS::Neptune::DBInstance",
        &[any_change(
            &["AllowMajorVersionUpgrade"],
            Maybe,
            "The reference says that a change replaces the cluster with an empty one. The schema says in place.",
        )],
    ),
    (
        "AWS::OpenSearchService::Domain",
        &[
            Correction {
                paths: &["EncryptionAtRestOptions"],
                cases: &[(&[Added], No)],
                otherwise: Maybe,
                source: "The reference says that adding is in place, and that an edit replaces. The schema says that \
                         it depends.",
            },
            Correction {
                paths: &["EngineVersion"],
                cases: UPGRADE_CASES,
                otherwise: Yes,
                source: "The reference says that a new version replaces the domain, unless the policy is true.",
            },
            Correction {
                paths: &["VPCOptions"],
                cases: &[(&[Removed], Yes), (&[Added], Maybe)],
                otherwise: No,
                source: "The reference says that removal replaces. The service's guide says that a public domain \
                         cannot move into a VPC.",
            },
        ],
    ),
    ("AWS::RDS::DBCluster", rds::CLUSTER),
    (
        "AWS::RDS::DBClusterEndpoint",
        &[
            Correction {
                paths: &["ExcludedMembers"],
                cases: &[(&[Set("Properties.StaticMembers")], No), (&[Removed], Maybe)],
                otherwise: No,
                source: "The reference says that going from a list of members to no list takes a new endpoint.",
            },
            Correction {
                paths: &["StaticMembers"],
                cases: &[(&[Set("Properties.ExcludedMembers")], No), (&[Removed], Maybe)],
                otherwise: No,
                source: "The reference says that going from a list of members to no list takes a new endpoint.",
            },
        ],
    ),
    ("AWS::RDS::DBInstance", rds::INSTANCE),
    (
        "AWS::SSM::Document",
        &[Correction {
            paths: &["Content"],
            cases: &[(&[Is("Properties.UpdateMethod", "NewVersion")], No)],
            otherwise: Yes,
            source: "The reference of `UpdateMethod` says that the default is to replace the document.",
        }],
    ),
    (
        "AWS::Serverless::SimpleTable",
        &[Correction {
            paths: &["PrimaryKey"],
            cases: &[
                (&[Added, Is(KEY_NAME, "id"), Is(KEY_TYPE, "String")], No),
                (&[Removed, Was(KEY_NAME, "id"), Was(KEY_TYPE, "String")], No),
            ],
            otherwise: Yes,
            source: "SAM's translator makes the table's key of this property, and its default is the string `id`.",
        }],
    ),
    (
        "AWS::ServiceDiscovery::Service",
        &[any_change(
            &["DnsConfig.DnsRecords.*.Type"],
            Maybe,
            "The reference says that another type of record takes a new service. The schema says in place.",
        )],
    ),
];

pub(super) fn corrections_of(resource_type: &str) -> &'static [Correction] {
    CORRECTIONS.iter().find(|(name, _)| *name == resource_type).map_or(&[], |(_, corrections)| corrections)
}
