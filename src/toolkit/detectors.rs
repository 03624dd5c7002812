//! What the toolkit's hotswap code does with each resource type, as far as the class must know.

/// Hotswap evaluates these types before applying any change, and does not catch a refusal. For other types, hotswap
/// catches the refusal or meets it halfway through the changes.
pub(super) const REFUSAL_CANCELS_STACK: [&str; 6] = [
    "AWS::CloudFormation::Stack",
    "AWS::ECS::TaskDefinition",
    "AWS::IAM::Policy",
    "AWS::Lambda::Alias",
    "AWS::Lambda::Function",
    "Custom::CDKBucketDeployment",
];

/// An update of these takes every property, and hotswap copies those that it does not swap from `GetTemplate`.
pub(super) const RESENDS_DEPLOYED_PROPERTIES: [&str; 5] = [
    "AWS::AppSync::ApiKey",
    "AWS::AppSync::FunctionConfiguration",
    "AWS::AppSync::GraphQLSchema",
    "AWS::AppSync::Resolver",
    "AWS::ECS::TaskDefinition",
];
