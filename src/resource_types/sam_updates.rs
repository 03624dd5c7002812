//! What a change does to the resource that a SAM resource becomes, for the properties that only SAM has by that name.
//!
//! The rows are model-written, from `aws-sam-translator` 1.115.0. A property that SAM passes on under its own name,
//! such as `FunctionName`, has the rule of the deployed type. The other resources that SAM generates, such as a
//! function's role, are not judged here.

use super::{Replaces, SERVERLESS_PREFIX};

pub(super) struct SamProperties {
    /// The type, less `AWS::Serverless::`.
    kind: &'static str,
    always_replacing: &'static [&'static str],
    maybe_replacing: &'static [&'static str],
    in_place: &'static [&'static str],
}

static SAM_PROPERTIES: &[SamProperties] = &[
    SamProperties {
        kind: "Api",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &[
            "AccessLogSetting",
            "AlwaysDeploy",
            "Auth",
            "CacheClusterEnabled",
            "CacheClusterSize",
            "CanarySetting",
            "Cors",
            "DefinitionBody",
            "DefinitionUri",
            "Domain",
            "GatewayResponses",
            "MergeDefinitions",
            "MethodSettings",
            "Models",
            "OpenApiVersion",
            "PropagateTags",
            "StageName",
            "TracingEnabled",
            "Variables",
        ],
    },
    SamProperties {
        kind: "CapacityProvider",
        always_replacing: &["OperatorRole"],
        maybe_replacing: &[],
        in_place: &["LoggingConfig", "ManagedResourceTags", "ScalingConfig"],
    },
    SamProperties {
        kind: "Function",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &[
            "AssumeRolePolicyDocument",
            "AutoPublishAlias",
            "AutoPublishAliasAllProperties",
            "AutoPublishCodeSha256",
            "CodeUri",
            "DeadLetterQueue",
            "DeploymentPreference",
            "EventInvokeConfig",
            "Events",
            "FunctionUrlConfig",
            "ImageUri",
            "InlineCode",
            "PermissionsBoundary",
            "Policies",
            "PropagateTags",
            "ProvisionedConcurrencyConfig",
            "RolePath",
            "SourceKMSKeyArn",
            "Tracing",
            "VersionDeletionPolicy",
            "VersionDescription",
        ],
    },
    SamProperties {
        kind: "GraphQLApi",
        always_replacing: &[],
        maybe_replacing: &["Auth.LambdaAuthorizer", "Auth.OpenIDConnect", "Auth.UserPool"],
        in_place: &[
            "ApiKeys",
            "Auth",
            "Cache",
            "DataSources",
            "DomainName",
            "Functions",
            "Logging",
            "Resolvers",
            "SchemaInline",
            "SchemaUri",
        ],
    },
    SamProperties {
        kind: "HttpApi",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &[
            "AccessLogSettings",
            "Auth",
            "DefaultRouteSettings",
            "DefinitionBody",
            "DefinitionUri",
            "Domain",
            "PropagateTags",
            "RouteSettings",
            "StageName",
            "StageVariables",
        ],
    },
    // SAM hashes every property into a layer's logical id, so even `RetentionPolicy` makes a new version.
    SamProperties {
        kind: "LayerVersion",
        always_replacing: &["ContentUri", "PublishLambdaVersion", "RetentionPolicy"],
        maybe_replacing: &[],
        in_place: &[],
    },
    SamProperties {
        kind: "MicrovmImage",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &["CodeUri", "PropagateTags"],
    },
    SamProperties {
        kind: "NetworkConnector",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &["ComputeTypes", "PropagateTags", "VpcConfig"],
    },
    SamProperties { kind: "SimpleTable", always_replacing: &["PrimaryKey"], maybe_replacing: &[], in_place: &[] },
    SamProperties {
        kind: "StateMachine",
        always_replacing: &["Name", "Type"],
        maybe_replacing: &[],
        in_place: &[
            "AutoPublishAlias",
            "DefinitionUri",
            "DeploymentPreference",
            "Events",
            "Logging",
            "PermissionsBoundary",
            "Policies",
            "PropagateTags",
            "Role",
            "RolePath",
            "Tracing",
            "UseAliasAsEventTarget",
        ],
    },
    SamProperties {
        kind: "WebFunction",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &[
            "AuthType",
            "AutoDeploymentMode",
            "CodeUri",
            "EgressNetworkConnectorArn",
            "EndpointDescription",
            "EndpointName",
            "EndpointType",
            "EntryPoint",
            "EnvironmentVariables",
            "ExecutionRoleArn",
            "InlineCode",
            "KmsKeyArn",
            "LoggingConfig",
            "MaxConcurrencyPerEnvironment",
            "ReplicaRegions",
            "RevisionDescription",
            "RevisionWeights",
            "Runtime",
            "ScalingConfig",
            "ThrottleConfig",
            "Timeout",
        ],
    },
    SamProperties {
        kind: "WebSocketApi",
        always_replacing: &[],
        maybe_replacing: &[],
        in_place: &[
            "AccessLogSettings",
            "Auth",
            "DefaultRouteSettings",
            "Domain",
            "PropagateTags",
            "RouteSettings",
            "Routes",
            "StageName",
            "StageVariables",
        ],
    },
];

impl SamProperties {
    pub(super) fn of(resource_type: &str) -> Option<&'static Self> {
        let kind = resource_type.strip_prefix(SERVERLESS_PREFIX)?;
        SAM_PROPERTIES.iter().find(|properties| properties.kind == kind)
    }

    pub(super) fn replacing_paths(&self) -> impl Iterator<Item = (&'static str, Replaces)> + use<> {
        let always = self.always_replacing.iter().map(|path| (*path, Replaces::Yes));
        always.chain(self.maybe_replacing.iter().map(|path| (*path, Replaces::Maybe)))
    }

    pub(super) fn is_in_place(&self, property: &str) -> bool {
        self.in_place.contains(&property)
    }
}
