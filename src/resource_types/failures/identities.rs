//! The identities that are no names: the properties whose values no two resources of a type may share.

use super::{WayOut, for_any_tool};

/// How a service reads one part of an identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As written.
    Exact,
    /// In any case.
    AnyCase,
    /// In any case, with or without a last dot.
    DomainName,
    /// A function's name or ARN, with any qualifier.
    Function,
    /// A part of a URL's path, where all `{variables}` are one and the same.
    PathPart,
    /// A range of addresses, which clashes with any range that it overlaps.
    Range,
}

/// One part of an identity.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// A dotted path under `Properties`, where `*` is any item. `|` separates paths of which a template sets one.
    pub path: &'static str,
    /// How the service reads the value.
    pub form: Form,
    /// What a missing value stands for. With `None`, a resource that lacks the value has no such identity.
    pub default: Option<&'static str>,
    /// Whether the value is a list of which each item is an identity of its own.
    pub is_each: bool,
}

impl Part {
    /// A part that must be there, and is read as written.
    pub const fn of(path: &'static str) -> Self {
        Self { path, form: Form::Exact, default: None, is_each: false }
    }

    /// The same part, read in this form.
    pub const fn read_as(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// The same part, with a default.
    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn each(self) -> Self {
        Self { is_each: true, ..self }
    }
}

/// When two resources may have one identity after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Never.
    Never,
    /// If this property is the same in both.
    WithSame(&'static str),
    /// If these properties are the same in both, the second may be created. Deleting either then deletes the one thing.
    MergesIfSame(&'static [&'static str]),
    /// The second may be created. Deleting either then deletes the one thing.
    Merges,
    /// If both are new, one may overwrite the other.
    OverwritesIfBothNew,
}

/// One identity of a type.
#[derive(Debug)]
pub struct Identity {
    /// The name of the rule in the docs and the tests.
    pub id: &'static str,
    /// The type that has the identity.
    pub resource_type: &'static str,
    /// What a message calls the identity.
    pub noun: &'static str,
    /// The identity is taken only if all of these are.
    pub parts: &'static [Part],
    /// A resource that sets this property has no such identity.
    pub unless: Option<&'static str>,
    /// When two resources may have the identity.
    pub sharing: Sharing,
    /// Whether the parts are those by which Cloud Control finds the resource.
    pub is_read: bool,
    /// How to get another identity.
    pub way_out: WayOut,
    /// The evidence.
    pub source: &'static str,
}

/// Within what a name or an identity must be unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One region of one account.
    Region,
    /// All regions of one account.
    Account,
    /// All accounts.
    World,
}

/// Within what the name and the identities of this type must be unique.
pub fn reach_of(resource_type: &str) -> Reach {
    match resource_type {
        "AWS::CloudFront::Distribution" | "AWS::S3::Bucket" | "AWS::S3::BucketPolicy" => Reach::World,
        "AWS::CloudFront::Function"
        | "AWS::CloudFront::KeyValueStore"
        | "AWS::CloudWatch::Dashboard"
        | "AWS::Route53::RecordSet" => Reach::Account,
        _ if resource_type.starts_with("AWS::IAM::") => Reach::Account,
        _ => Reach::Region,
    }
}

/// The identities of a type, apart from its name.
pub fn identities_of(resource_type: &str) -> impl Iterator<Item = &'static Identity> {
    IDENTITIES.iter().filter(move |identity| identity.resource_type == resource_type)
}

const fn identity(
    id: &'static str,
    resource_type: &'static str,
    noun: &'static str,
    parts: &'static [Part],
    way_out: &'static str,
    source: &'static str,
) -> Identity {
    let way_out = for_any_tool(way_out);
    Identity { id, resource_type, noun, parts, unless: None, sharing: Sharing::Never, is_read: false, way_out, source }
}

impl Identity {
    const fn shared(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    const fn read(self) -> Self {
        Self { is_read: true, ..self }
    }

    const fn unless(self, property: &'static str) -> Self {
        Self { unless: Some(property), ..self }
    }

    const fn in_cdk(self, cdk: &'static str) -> Self {
        Self { way_out: WayOut { cdk, ..self.way_out }, ..self }
    }
}

const LISTENER: &str = "AWS::ElasticLoadBalancingV2::Listener";

pub(super) static IDENTITIES: &[Identity] = &[
    identity(
        "rest-method",
        "AWS::ApiGateway::Method",
        "method",
        &[Part::of("RestApiId"), Part::of("ResourceId"), Part::of("HttpMethod")],
        "define the method only once",
        "serverless/serverless#7231",
    )
    .read(),
    identity(
        "rest-path",
        "AWS::ApiGateway::Resource",
        "place in the API's paths",
        &[Part::of("RestApiId"), Part::of("ParentId"), Part::of("PathPart").read_as(Form::PathPart)],
        "keep the deployed name of the path's variable, and define each path only once",
        "serverless/serverless#3785",
    ),
    identity(
        "usage-plan-key",
        "AWS::ApiGateway::UsagePlanKey",
        "key in the usage plan",
        &[Part::of("UsagePlanId"), Part::of("KeyId")],
        "add the key to the plan only once",
        "aws/aws-cdk#12698",
    ),
    identity(
        "http-route",
        "AWS::ApiGatewayV2::Route",
        "route key",
        &[Part::of("ApiId"), Part::of("RouteKey")],
        "give the route another RouteKey",
        "anomalyco/sst#513",
    )
    .in_cdk("give the route another `path` or other `methods`"),
    identity(
        "resolver",
        "AWS::AppSync::Resolver",
        "field",
        &[Part::of("ApiId"), Part::of("TypeName"), Part::of("FieldName")],
        "give the field only one resolver",
        "aws/aws-cdk#21350",
    ),
    identity(
        "distribution-alias",
        "AWS::CloudFront::Distribution",
        "alias",
        &[Part::of("DistributionConfig.Aliases").read_as(Form::DomainName).each()],
        "leave the name out of Aliases until the other distribution has dropped it",
        "aws/aws-cdk#12707",
    )
    .in_cdk("leave the name out of `domainNames` until the other distribution has dropped it"),
    identity(
        "user-pool-domain",
        "AWS::Cognito::UserPoolDomain",
        "user pool's one prefix domain",
        &[Part::of("UserPoolId")],
        "give the user pool only one prefix domain",
        "aws/aws-cdk#10062",
    )
    .unless("CustomDomainConfig"),
    identity(
        "vpc-route",
        "AWS::EC2::Route",
        "destination in the route table",
        &[Part::of("RouteTableId"), Part::of("DestinationCidrBlock|DestinationIpv6CidrBlock|DestinationPrefixListId")],
        "give the route table only one route to that destination",
        "EC2's error RouteAlreadyExists",
    ),
    identity(
        "ingress-rule",
        "AWS::EC2::SecurityGroupIngress",
        "rule in the security group",
        &[
            Part::of("GroupId"),
            Part::of("IpProtocol"),
            Part::of("FromPort").or(""),
            Part::of("ToPort").or(""),
            Part::of("CidrIp|CidrIpv6|SourcePrefixListId|SourceSecurityGroupId"),
        ],
        "define the rule only once",
        "Crown-Commercial-Service/digitalmarketplace-aws#104",
    )
    .shared(Sharing::Merges),
    identity(
        "subnet-range",
        "AWS::EC2::Subnet",
        "addresses",
        &[Part::of("VpcId"), Part::of("CidrBlock").read_as(Form::Range)],
        "give the subnet a CidrBlock that is free",
        "aws/aws-cdk#6683",
    )
    .in_cdk("keep the VPC's zones as they are, and add subnets only at the end of `subnetConfiguration`"),
    identity(
        "listener-port",
        LISTENER,
        "port on the load balancer",
        &[Part::of("LoadBalancerArn"), Part::of("Port")],
        "give the listener another port",
        "aws/aws-cdk#13901",
    ),
    identity(
        "target-group",
        LISTENER,
        "target group for another load balancer",
        &[Part::of("DefaultActions.*.TargetGroupArn|DefaultActions.*.ForwardConfig.TargetGroups.*.TargetGroupArn")
            .each()],
        "give the new load balancer a target group of its own, with a new logical id",
        "aws/aws-cdk#5440, aws-cloudformation/cloudformation-coverage-roadmap#780",
    )
    .shared(Sharing::WithSame("LoadBalancerArn"))
    .in_cdk("give the new load balancer a target group of its own, with a new construct id"),
    identity(
        "rule-priority",
        "AWS::ElasticLoadBalancingV2::ListenerRule",
        "priority on the listener",
        &[Part::of("ListenerArn"), Part::of("Priority")],
        "give the rule a priority that is free",
        "Elastic Load Balancing's error PriorityInUse",
    ),
    identity(
        "bus-statement",
        "AWS::Events::EventBusPolicy",
        "statement id on the event bus",
        &[Part::of("EventBusName").or("default"), Part::of("StatementId")],
        "give the statement another id",
        "The primary identifier in the type's schema",
    )
    .read(),
    identity(
        "guardduty-member",
        "AWS::GuardDuty::Member",
        "member account",
        &[Part::of("DetectorId"), Part::of("MemberId")],
        "add the member only once",
        "The primary identifier in the type's schema",
    )
    .read(),
    identity(
        "event-source",
        "AWS::Lambda::EventSourceMapping",
        "event source for the function",
        &[
            Part::of("EventSourceArn"),
            Part::of("FunctionName").read_as(Form::Function),
            Part::of("Topics|Queues|DocumentDBEventSourceConfig").or(""),
            Part::of("AmazonManagedKafkaEventSourceConfig.ConsumerGroupId").or(""),
        ],
        "map the source to the function only once",
        "Lambda's error ResourceConflictException",
    ),
    identity(
        "dns-record",
        "AWS::Route53::RecordSet",
        "DNS record",
        &[
            Part::of("HostedZoneId|HostedZoneName").read_as(Form::DomainName),
            Part::of("Name").read_as(Form::DomainName),
            Part::of("Type"),
            Part::of("SetIdentifier").or(""),
        ],
        "define the record only once",
        "aws/aws-cdk#7244, aws-cloudformation/cloudformation-coverage-roadmap#364",
    )
    .shared(Sharing::MergesIfSame(&["ResourceRecords", "AliasTarget"])),
    identity(
        "bucket-policy",
        "AWS::S3::BucketPolicy",
        "bucket's one policy",
        &[Part::of("Bucket")],
        "put the statements in the policy that the bucket has",
        "aws/aws-cdk#16379, aws/aws-cdk#25039",
    )
    .shared(Sharing::OverwritesIfBothNew)
    .read()
    .in_cdk("add the statements with `addToResourcePolicy`, in the stack that owns the bucket"),
];
