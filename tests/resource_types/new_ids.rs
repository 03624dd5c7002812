//! When a deployment gives a resource another physical id.

use cfn_evaluate::internals::resource_types::{
    MADE_UP_IDS, MADE_WITH_ID, TypeInfo, addition_gets_new_id, attribute_holds_id, ref_holds_revision,
    replacement_gets_new_id,
};

use crate::{has_property, lines};

#[test]
fn a_type_whose_service_makes_up_its_id_gets_a_new_one() {
    let mut tested = Vec::new();
    for [short_type, identifier] in lines(include_str!("new_ids.txt")) {
        let resource_type = format!("AWS::{short_type}");
        assert!(replacement_gets_new_id(&resource_type), "{short_type}");
        let info = TypeInfo::bundled(&resource_type).unwrap();
        // With no read handler, nothing says which attribute the physical id is.
        assert!(info.is_in_ref(identifier) || !info.readable, "{short_type}");
        assert!(info.has_attribute(identifier) && !has_property(&resource_type, identifier), "{short_type}");
        tested.push(resource_type);
    }
    assert_eq!(tested, MADE_UP_IDS);
}

#[test]
fn a_type_that_is_known_by_something_else_may_keep_its_id() {
    for resource_type in [
        "AWS::S3::BucketPolicy",
        "AWS::Lambda::Url",
        "AWS::Lambda::Version",
        "AWS::Route53::RecordSet",
        "AWS::SecretsManager::SecretTargetAttachment",
        "Custom::Seed",
    ] {
        assert!(!replacement_gets_new_id(resource_type), "{resource_type}");
    }
}

#[test]
fn a_job_definition_gets_a_new_revision_in_place() {
    assert!(ref_holds_revision("AWS::Batch::JobDefinition"));
    // Only its tags are updated in place, which makes no revision.
    assert!(!ref_holds_revision("AWS::ECS::TaskDefinition"));
}

#[test]
fn an_attribute_that_is_made_with_the_id_is_real_and_its_type_can_get_a_new_id() {
    for (resource_type, attributes) in MADE_WITH_ID {
        assert!(replacement_gets_new_id(resource_type) || addition_gets_new_id(resource_type), "{resource_type}");
        for attribute in *attributes {
            assert!(TypeInfo::bundled(resource_type).unwrap().has_attribute(attribute), "{resource_type} {attribute}");
        }
    }
}

#[test]
fn an_attribute_that_names_another_resource_holds_no_new_id() {
    assert!(attribute_holds_id("AWS::EC2::SecurityGroup", "GroupId"));
    assert!(attribute_holds_id("AWS::IAM::Role", "Arn"));
    for (resource_type, attribute) in [
        ("AWS::EC2::SecurityGroup", "VpcId"),
        ("AWS::EFS::MountTarget", "Id"),
        ("AWS::ElasticLoadBalancingV2::LoadBalancer", "CanonicalHostedZoneID"),
        ("AWS::RDS::DBInstance", "Endpoint.Port"),
    ] {
        assert!(!attribute_holds_id(resource_type, attribute), "{resource_type} {attribute}");
    }
}
