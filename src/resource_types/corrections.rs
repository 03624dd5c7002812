//! The changes on which the generated data is wrong, or says less than is known. The rows are model-written.
//!
//! "The reference" is AWS's template reference, as the `documentation` of `@aws-cdk/aws-service-spec` holds it.

use super::{
    Condition::{self, Added, Is, ItemEdited, Removed, Set, Was},
    Correction,
    Replaces::{self, Maybe, No, Yes},
};

const UPGRADE_POLICY: &str = "UpdatePolicy.EnableVersionUpgrade";

/// No source says whether an upgrade policy protects the domain in the very update that adds the policy.
const UPGRADE_CASES: &[(&[Condition], Replaces)] =
    &[(&[Was(UPGRADE_POLICY, "true"), Is(UPGRADE_POLICY, "true")], No), (&[Is(UPGRADE_POLICY, "true")], Maybe)];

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
    (
        "AWS::EC2::TransitGatewayAttachment",
        &[any_change(
            &["Tags"],
            Maybe,
            "The reference recommends another type for changing tags without a replacement. The schema says in place.",
        )],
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
    (
        "AWS::RDS::DBInstance",
        &[Correction {
            paths: &["LicenseModel"],
            cases: &[(&[Set("Properties.DBSecurityGroups")], Maybe)],
            otherwise: No,
            source: "The reference says that a change replaces an instance with `DBSecurityGroups`. The schema says \
                     in place.",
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

const fn any_change(paths: &'static [&'static str], replaces: Replaces, source: &'static str) -> Correction {
    Correction { paths, cases: &[], otherwise: replaces, source }
}

pub(super) fn corrections_of(resource_type: &str) -> &'static [Correction] {
    CORRECTIONS.iter().find(|(name, _)| *name == resource_type).map_or(&[], |(_, corrections)| corrections)
}
