//! The types that hold data, beyond the CDK's list.

use std::collections::BTreeSet;

use cfn_evaluate::internals::resource_types::{HOLDS_DATA, UpdateRules, is_custom};

#[test]
fn each_type_is_real_listed_once_and_not_on_the_list_of_the_cdk() {
    let registry = include_str!("../../src/resource_types/registry.tsv");
    let mut seen = BTreeSet::new();
    for resource_type in HOLDS_DATA.iter().flat_map(|(_, types)| *types) {
        assert!(seen.insert(resource_type), "{resource_type} is listed twice");
        assert!(UpdateRules::of(resource_type).is_stateful(), "{resource_type}");
        if !is_custom(resource_type) {
            let row = registry.lines().find_map(|line| line.strip_prefix(resource_type)?.strip_prefix('\t'));
            let flags = row.unwrap_or_else(|| panic!("{resource_type} is no type")).split('\t').next().unwrap();
            assert!(!flags.contains("stateful"), "the CDK lists {resource_type}");
        }
    }
}

#[test]
fn a_store_holds_data_and_what_the_template_describes_does_not() {
    for (resource_type, is_stateful) in [
        ("AWS::ECR::Repository", true),
        ("AWS::EC2::Instance", true),
        ("AWS::RedshiftServerless::Namespace", true),
        ("Custom::AWSCDK-EKS-Cluster", true),
        ("Custom::DynamoDBReplica", true),
        ("AWS::RedshiftServerless::Workgroup", false),
        ("AWS::Lambda::Function", false),
        ("AWS::SNS::Topic", false),
        ("AWS::SSM::Parameter", false),
        ("Custom::S3AutoDeleteObjects", false),
    ] {
        assert_eq!(UpdateRules::of(resource_type).is_stateful(), is_stateful, "{resource_type}");
    }
}
