//! The tables of resource types: each rule, each kind of identifier, and the generated data.
#![allow(clippy::unwrap_used, clippy::panic)]

mod after_update;
mod corrections;
mod names;
mod new_ids;
mod sam_updates;
mod stateful;
mod update_rules;

use std::{collections::BTreeSet, convert::Infallible};

use cfn_evaluate::{
    Text,
    internals::place::{self, Place},
    internals::resource_types::{self, DeployedResource, Identifier, Properties, Property, RULES, Secrecy, TypeInfo},
};

/// One line of `rules.txt`.
#[derive(Debug)]
struct Example {
    short_type: &'static str,
    attribute: &'static str,
    physical_id: &'static str,
    context: &'static str,
    /// `None` means that no rule applies.
    value: Option<&'static str>,
}

/// The cells of each line of a table that is not a comment.
fn lines<const CELLS: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; CELLS]> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let cells: Vec<&str> = line.split(" |").map(str::trim).collect();
        cells.try_into().unwrap()
    })
}

fn examples() -> impl Iterator<Item = Example> {
    lines(include_str!("rules.txt")).map(|[short_type, attribute, physical_id, context, value]| Example {
        short_type,
        attribute,
        physical_id,
        context,
        value: (value != "-").then_some(value),
    })
}

/// True if the generated table has this top-level property as one that a template may set.
fn has_property(resource_type: &str, property: &str) -> bool {
    let rules = resource_types::UpdateRules::of(resource_type);
    rules.otherwise(property) == resource_types::Replaces::No
        || rules.replacing_paths().any(|(path, _)| path == property)
}

/// Runs `work` on a resource, in a context that is written as in `rules.txt`.
fn with_resource<T>(
    short_type: &str,
    physical_id: &str,
    context: &str,
    work: impl FnOnce(&DeployedResource<'_>, &mut Properties<'_, Infallible>) -> Result<T, Infallible>,
) -> T {
    let setting = |name: &str| context.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let region = setting("region").unwrap_or("eu-west-2");
    let place =
        Place { partition: place::partition_of(region).into(), region: region.into(), account: "111122223333".into() };
    let resource_type = format!("AWS::{short_type}");
    let physical_id = Text::from(physical_id);
    let resource = DeployedResource { resource_type: &resource_type, physical_id: &physical_id, place: Some(&place) };
    let mut properties = |name: &str| match setting(name) {
        None => Ok(Property::Absent),
        Some("?") => Ok(Property::Unknown),
        Some(text) => Ok(Property::Text(text.into())),
    };
    let Ok(result) = work(&resource, &mut properties);
    result
}

#[test]
fn each_rule_gives_its_value_or_leads_to_a_read() {
    for example in examples() {
        let derived =
            with_resource(example.short_type, example.physical_id, example.context, |resource, properties| {
                resource_types::derive(resource, example.attribute, false, properties)
            });
        assert_eq!(derived.as_deref(), example.value, "{example:?}");
    }
}

#[test]
fn each_rule_has_an_example_that_holds_and_one_that_fails() {
    let covered: BTreeSet<_> =
        examples().map(|example| (example.short_type, example.attribute, example.value.is_some())).collect();
    for (resource_type, rules) in RULES {
        let short_type = resource_type.strip_prefix("AWS::").unwrap();
        for attribute in rules.iter().flat_map(|rule| rule.attributes) {
            assert!(covered.contains(&(short_type, attribute, true)), "none holds: {short_type} {attribute}");
            assert!(covered.contains(&(short_type, attribute, false)), "none fails: {short_type} {attribute}");
        }
    }
}

#[test]
fn each_table_lists_each_type_once_and_in_order() {
    fn check<T>(table: &[(&str, T)]) {
        for ((earlier, _), (later, _)) in table.iter().zip(table.iter().skip(1)) {
            assert!(earlier < later, "{later} must come before {earlier}");
        }
    }
    check(RULES);
    check(resource_types::NAMINGS);
    check(resource_types::AFTER_UPDATE);
}

#[test]
fn with_no_physical_id_only_the_rules_that_need_none_apply() {
    let mut derived = BTreeSet::new();
    for example in examples() {
        let value = with_resource(example.short_type, "", example.context, |resource, properties| {
            resource_types::derive(resource, example.attribute, false, properties)
        });
        if value.is_some() {
            derived.insert(format!("{} {}", example.short_type, example.attribute));
        }
    }
    let wanted = ["EC2::Subnet AvailabilityZone", "EC2::Subnet CidrBlock", "EC2::Subnet VpcId", "EC2::VPC CidrBlock"];
    assert_eq!(Vec::from_iter(derived), wanted);
}

#[test]
fn the_toolkits_formats_take_any_physical_id_and_no_others_do() {
    let derive = |short_type, attribute, physical_id| {
        with_resource(short_type, physical_id, "", |resource, properties| {
            resource_types::derive(resource, attribute, true, properties)
        })
    };
    assert_eq!(derive("AppSync::DataSource", "Name", "a/b/c/d").unwrap(), "d");
    assert_eq!(derive("S3::Bucket", "Arn", "a|b").unwrap(), "arn:aws:s3:::a|b");
    assert_eq!(derive("SQS::Queue", "Arn", "my-queue"), None);
}

#[test]
fn an_identifier_names_one_resource_or_is_not_built() {
    let exact = |text: &str| Some(Identifier::Exact(text.into()));
    let rule = |suffix: &str| exact(&format!("arn:aws:events:eu-west-2:{suffix}"));
    let foreign_bus = "EventBusName=arn:aws:events:eu-west-2:444455556666:event-bus/orders";
    let target = "ScalingTargetId=service/a/b|ecs:service:DesiredCount|ecs";
    for (short_type, id, context, wanted) in [
        ("SQS::Queue", "https://queue", "", exact("https://queue")),
        ("ApiGateway::Deployment", "dep1", "RestApiId=api1", exact("dep1|api1")),
        ("ApiGateway::Stage", "live", "RestApiId=api1 StageName=other", exact("api1|live")),
        ("ApiGateway::Stage", "live", "RestApiId=?", None),
        ("ApiGateway::Stage", "live", "RestApiId=a|b", None),
        ("ApiGateway::Stage", "live", "", None),
        ("EKS::Addon", "prod|vpc-cni", "", exact("prod|vpc-cni")),
        ("EKS::Addon", "prod|vpc-cni|more", "", None),
        ("ApplicationAutoScaling::ScalingPolicy", "arn:p", "ScalableDimension=d", exact("arn:p|d")),
        ("ApplicationAutoScaling::ScalingPolicy", "arn:p", target, exact("arn:p|ecs:service:DesiredCount")),
        ("ApplicationAutoScaling::ScalingPolicy", "arn:p", "", None),
        ("Events::Rule", "nightly", "", rule("111122223333:rule/nightly")),
        ("Events::Rule", "placed", "EventBusName=orders", rule("111122223333:rule/orders/placed")),
        ("Events::Rule", "orders|placed", foreign_bus, rule("444455556666:rule/orders/placed")),
        ("Events::Rule", "orders|placed", "EventBusName=refunds", None),
        ("Events::Rule", "orders|placed", "EventBusName=?", None),
        ("Scheduler::Schedule", "hourly", "", exact("hourly")),
        ("Scheduler::Schedule", "hourly", "GroupName=batch", None),
        ("EC2::EIP", "192.0.2.1", "", Some(Identifier::Listed)),
        ("AppSync::GraphQLApi", "arn:a:apis/x1", "", Some(Identifier::Either("arn:a:apis/x1".into(), "x1".into()))),
        (
            "Batch::JobDefinition",
            "arn:a:job-definition/render:4",
            "",
            Some(Identifier::Newest { name: "render".into(), property: "JobDefinitionArn" }),
        ),
    ] {
        let built = with_resource(short_type, id, context, |resource, properties| {
            resource_types::identifier(resource, TypeInfo::bundled(resource.resource_type).as_ref(), properties)
        });
        assert_eq!(built, wanted, "{short_type} {id} with {context}");
    }
}

#[test]
fn the_identifier_rule_checks_what_a_part_looks_like() {
    for (resource_type, attribute, id, wanted) in [
        ("AWS::SNS::Topic", "TopicArn", "arn:aws:sns:r:1:a", Some("arn:aws:sns:r:1:a")),
        ("AWS::SNS::Topic", "TopicArn", "a", None),
        ("AWS::SQS::Queue", "QueueUrl", "jobs", None),
        ("AWS::EC2::VPCCidrBlock", "Id", "assoc-1|vpc-1", Some("assoc-1")),
        ("AWS::EC2::VPCCidrBlock", "Id", "assoc-1", None),
        ("AWS::EFS::MountTarget", "Id", "fsmt-1", None),
        ("AWS::Lambda::Function", "FunctionName", "worker", None),
        ("AWS::RDS::DBInstance", "DBInstanceIdentifier", "App-Db", None),
    ] {
        let info = TypeInfo::bundled(resource_type).unwrap();
        assert_eq!(
            info.identifier_attribute(resource_type, attribute, id),
            wanted,
            "{resource_type} {attribute} of {id}"
        );
    }
}

#[test]
fn the_index_finds_each_type_and_attribute_of_the_table() {
    for line in include_str!("../../src/resource_types/registry.tsv").lines() {
        let cells: Vec<&str> = line.split('\t').collect();
        let [resource_type, flags, _, _, _, attributes, property_attributes, _, _, _] = cells.try_into().unwrap();
        let names: Vec<&str> =
            attributes.split_terminator('|').chain(property_attributes.split_terminator('|')).collect();
        let info = TypeInfo::bundled(resource_type).unwrap();
        assert_eq!(info.readable, flags.contains("readable"), "{resource_type}");
        assert_eq!(info.attributes().collect::<Vec<_>>(), names, "{resource_type}");
        assert!(names.iter().all(|name| info.has_attribute(name)), "{resource_type}");
    }
}

#[test]
fn the_index_finds_nothing_that_the_table_lacks() {
    for resource_type in ["", "A", "AWS::S3", "AWS::S3::Bucket2", "Zeta::A::B"] {
        assert!(TypeInfo::bundled(resource_type).is_none(), "{resource_type}");
    }
    let bucket = TypeInfo::bundled("AWS::S3::Bucket").unwrap();
    for name in ["", "Ar", "Arn|DomainName", "BucketName"] {
        assert!(!bucket.has_attribute(name), "{name}");
    }
}

#[test]
fn a_property_that_is_an_attribute_is_as_secret_as_what_it_was_given() {
    for (resource_type, attribute, wanted) in [
        ("AWS::SNS::Topic", "DisplayName", Secrecy::AsProperty("DisplayName")),
        ("AWS::EC2::Instance", "UserData", Secrecy::AsProperty("UserData")),
        ("AWS::RDS::DBInstance", "MasterUsername", Secrecy::AsProperty("MasterUsername")),
        ("AWS::RDS::DBInstance", "MasterUserPassword", Secrecy::Secret),
        ("AWS::ElastiCache::ReplicationGroup", "AuthToken", Secrecy::Secret),
        ("AWS::SNS::Topic", "TopicName", Secrecy::Open),
    ] {
        assert_eq!(resource_types::secrecy(resource_type, attribute), wanted, "{resource_type} {attribute}");
    }
}

/// When the data is generated again, a new name of this kind must be put on one list or the other.
#[test]
fn each_attribute_named_like_a_secret_is_withheld_or_known_to_be_harmless() {
    const ENDINGS: [&str; 9] = [
        "Secret",
        "Password",
        "Passphrase",
        "Token",
        "TokenValue",
        "Key",
        "Credential",
        "Credentials",
        "ActivationCode",
    ];
    let harmless = [
        "AWS::AppConfig::ExperimentDefinition Control.Key",
        "AWS::BedrockAgentCore::ApiKeyCredentialProvider ApiKeySecretJsonKey",
        "AWS::BedrockAgentCore::OAuth2CredentialProvider ClientSecretJsonKey",
        "AWS::CodeArtifact::Domain EncryptionKey",
        "AWS::EC2::EnclaveCertificateIamRoleAssociation CertificateS3ObjectKey",
        // The ARNs of secrets.
        "AWS::EVS::Environment Credentials",
        "AWS::Route53Profiles::Profile ClientToken",
        "AWS::S3Tables::Table VersionToken",
        "AWS::ServiceCatalogAppRegistry::Application ApplicationTagKey",
    ];
    let mut open = Vec::new();
    for (resource_type, info) in TypeInfo::all() {
        for attribute in info.attributes() {
            let is_suspect = ENDINGS.iter().any(|ending| attribute.ends_with(ending));
            if is_suspect && resource_types::secrecy(resource_type, attribute) == Secrecy::Open {
                open.push(format!("{resource_type} {attribute}"));
            }
        }
    }
    assert_eq!(open, harmless);
}

#[test]
fn the_tables_in_the_docs_are_current() {
    assert!(include_str!("../../docs/update-table.md") == resource_types::update_catalog(), "run `npm run generate`");
    assert!(include_str!("../../docs/attribute-table.md") == resource_types::catalog(), "run `npm run generate`");
    let problems = resource_types::failures::problem_catalog();
    assert!(include_str!("../../docs/problem-table.md") == problems, "run `npm run generate`");
}
