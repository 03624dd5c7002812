//! The generated data on which changes replace a resource.

use cfn_evaluate::internals::resource_types::{
    Replaces::{self, Maybe, No, Yes},
    UpdateRules,
};

/// What a change at exactly this path does.
pub fn replaces(resource_type: &str, path: &str) -> Replaces {
    let rules = UpdateRules::of(resource_type);
    let covers = |listed: &str| path == listed || path.starts_with(&format!("{listed}."));
    let worst = rules.replacing_paths().filter(|(listed, _)| covers(listed)).map(|(_, replaces)| replaces).max();
    worst.unwrap_or_else(|| rules.otherwise(path.split('.').next().unwrap()))
}

fn check(rows: &[(&str, &str, Replaces)]) {
    for (short_type, path, wanted) in rows {
        assert_eq!(replaces(&format!("AWS::{short_type}"), path), *wanted, "{short_type} {path}");
    }
}

#[test]
fn the_everyday_changes_of_an_app_have_a_certain_answer() {
    check(&[
        ("ApiGateway::Deployment", "Description", No),
        ("ApiGateway::Deployment", "RestApiId", Yes),
        ("ApiGateway::Method", "Integration.Uri", No),
        ("ApiGateway::Stage", "DeploymentId", No),
        ("DynamoDB::Table", "GlobalSecondaryIndexes.*.IndexName", No),
        ("DynamoDB::Table", "TableName", Yes),
        ("EC2::SecurityGroup", "GroupDescription", Yes),
        ("ECS::TaskDefinition", "ContainerDefinitions.*.Image", Yes),
        ("IAM::Policy", "PolicyDocument.Statement", No),
        ("IAM::Policy", "Roles", No),
        ("IAM::Role", "Path", Yes),
        ("Lambda::Alias", "FunctionVersion", No),
        ("Lambda::Function", "Code.S3Key", No),
        ("Lambda::Function", "Environment.Variables.BATCH", No),
        ("Lambda::Function", "FunctionName", Yes),
        ("Lambda::Permission", "SourceArn", Yes),
        ("Lambda::Version", "CodeSha256", Yes),
        ("Lambda::Version", "FunctionScalingConfig", No),
        ("S3::BucketPolicy", "PolicyDocument", No),
        ("SQS::Queue", "FifoQueue", Yes),
        ("SQS::QueuePolicy", "Queues", No),
        ("SSM::Parameter", "Value", No),
        ("StepFunctions::StateMachine", "DefinitionString", No),
    ]);
}

#[test]
fn the_resource_specification_answers_for_a_type_with_no_handlers() {
    check(&[
        ("IAM::AccessKey", "Status", No),
        ("IAM::AccessKey", "Serial", Yes),
        ("IAM::UserToGroupAddition", "Users", No),
        ("Route53::RecordSetGroup", "RecordSets", No),
        ("WAFRegional::IPSet", "IPSetDescriptors", No),
    ]);
}

#[test]
fn a_nested_path_counts_only_where_it_leads() {
    check(&[
        ("KinesisFirehose::DeliveryStream", "ElasticsearchDestinationConfiguration.VpcConfiguration.SubnetIds", Yes),
        ("KinesisFirehose::DeliveryStream", "ElasticsearchDestinationConfiguration.IndexName", No),
        ("MSK::Replicator", "ReplicationInfoList.*.SourceKafkaClusterArn", Yes),
        ("MSK::Replicator", "ReplicationInfoList.*.TopicReplication.TopicsToReplicate", No),
        ("EKS::Cluster", "KubernetesNetworkConfig.IpFamily", Yes),
        ("EKS::Cluster", "KubernetesNetworkConfig.ElasticLoadBalancing", Maybe),
    ]);
}

#[test]
fn doubt_and_silence_are_maybe() {
    check(&[
        // The schema says that it depends.
        ("EC2::Instance", "InstanceType", Maybe),
        ("DynamoDB::Table", "KeySchema", Maybe),
        ("AutoScaling::AutoScalingGroup", "LaunchTemplate", Maybe),
        // Only the spec says that it replaces.
        ("Batch::JobQueue", "Tags", Maybe),
        ("Glue::Database", "DatabaseInput.Name", Maybe),
        // It is a part of the identifier.
        ("Route53::RecordSet", "SetIdentifier", Maybe),
        ("EventSchemas::RegistryPolicy", "RegistryName", Maybe),
        // The type has no update handler.
        ("CloudFront::MonitoringSubscription", "MonitoringSubscription", Maybe),
        ("Glue::SecurityConfiguration", "EncryptionConfiguration", Maybe),
        // The type has no handlers, and the resource specification lacks the property.
        ("MediaLive::Channel", "AnywhereSettings", Maybe),
        ("FSx::FileSystem", "NetworkType", Maybe),
        // The data lacks it.
        ("S3::Bucket", "Novelty", Maybe),
        ("Novel::Thing", "Name", Maybe),
        ("CloudFormation::CustomResource", "ServiceToken", Maybe),
    ]);
    assert_eq!(replaces("Custom::Seed", "Rows"), Maybe);
}

#[test]
fn metadata_and_nested_stacks_are_never_replaced() {
    for resource_type in ["AWS::CDK::Metadata", "AWS::CloudFormation::Stack", "AWS::Serverless::Application"] {
        let rules = UpdateRules::of(resource_type);
        assert_eq!(rules.replacing_paths().count(), 0, "{resource_type}");
        assert_eq!(rules.otherwise("Anything"), No, "{resource_type}");
    }
}

#[test]
fn a_type_says_whether_it_holds_data_and_deletes_first() {
    for (resource_type, is_stateful, deletes_first) in [
        ("AWS::DynamoDB::Table", true, false),
        ("AWS::SQS::Queue", true, false),
        ("AWS::ECS::TaskDefinition", false, false),
        ("AWS::Logs::MetricFilter", false, true),
        ("Custom::Seed", false, false),
    ] {
        let rules = UpdateRules::of(resource_type);
        assert_eq!(rules.is_stateful(), is_stateful, "{resource_type}");
        assert_eq!(rules.deletes_before_creating(), deletes_first, "{resource_type}");
    }
}
