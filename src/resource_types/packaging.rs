//! The properties in which `aws cloudformation package` and `sam package` replace a local path with an upload.

/// A property that may hold a local path.
pub struct Packaged {
    /// Its keys under `Properties`, with `*` for any key.
    pub path: &'static [&'static str],
    /// If none of these properties is set either, packaging uploads the template's own folder, or builds an image.
    pub default_unless: Option<&'static [&'static str]>,
}

const fn at(path: &'static [&'static str]) -> Packaged {
    Packaged { path, default_unless: None }
}

const RESOLVER: &[Packaged] =
    &[at(&["CodeS3Location"]), at(&["RequestMappingTemplateS3Location"]), at(&["ResponseMappingTemplateS3Location"])];

/// From the references of those two commands.
const PACKAGED: &[(&str, &[Packaged])] = &[
    ("AWS::ApiGateway::RestApi", &[at(&["BodyS3Location"])]),
    ("AWS::ApiGatewayV2::Api", &[at(&["BodyS3Location"])]),
    ("AWS::AppSync::FunctionConfiguration", RESOLVER),
    ("AWS::AppSync::GraphQLSchema", &[at(&["DefinitionS3Location"])]),
    ("AWS::AppSync::Resolver", RESOLVER),
    ("AWS::CloudFormation::ModuleVersion", &[at(&["ModulePackage"])]),
    ("AWS::CloudFormation::ResourceVersion", &[at(&["SchemaHandlerPackage"])]),
    ("AWS::CloudFormation::Stack", &[at(&["TemplateURL"])]),
    ("AWS::CloudFormation::StackSet", &[at(&["TemplateURL"])]),
    ("AWS::CodeCommit::Repository", &[at(&["Code", "S3"])]),
    ("AWS::ElasticBeanstalk::ApplicationVersion", &[at(&["SourceBundle"])]),
    ("AWS::Glue::Job", &[at(&["Command", "ScriptLocation"])]),
    ("AWS::Lambda::Function", &[at(&["Code"])]),
    ("AWS::Lambda::LayerVersion", &[at(&["Content"])]),
    ("AWS::Serverless::Api", &[at(&["DefinitionUri"])]),
    ("AWS::Serverless::Application", &[at(&["Location"])]),
    (
        "AWS::Serverless::Function",
        &[
            Packaged { path: &["CodeUri"], default_unless: Some(&["InlineCode", "ImageUri"]) },
            Packaged { path: &["ImageUri"], default_unless: Some(&["InlineCode", "CodeUri"]) },
        ],
    ),
    (
        "AWS::Serverless::GraphQLApi",
        &[at(&["SchemaUri"]), at(&["Functions", "*", "CodeUri"]), at(&["Resolvers", "*", "*", "CodeUri"])],
    ),
    ("AWS::Serverless::HttpApi", &[at(&["DefinitionUri"])]),
    ("AWS::Serverless::LayerVersion", &[at(&["ContentUri"])]),
    ("AWS::Serverless::StateMachine", &[at(&["DefinitionUri"])]),
    ("AWS::StepFunctions::StateMachine", &[at(&["DefinitionS3Location"])]),
];

/// The properties of a nested stack, or of a SAM application, that give its template.
pub const TEMPLATE_PROPERTIES: [&str; 3] = ["TemplateURL", "TemplateBody", "Location"];

/// The properties of this type that may hold a local path.
pub fn packaged_properties(resource_type: &str) -> &'static [Packaged] {
    PACKAGED.iter().find(|(name, _)| *name == resource_type).map_or(&[], |(_, properties)| properties)
}

/// True unless `text` is a URL, or an image in a registry of ECR.
pub fn is_local_path(text: &str) -> bool {
    !text.contains("://") && !text.contains(".dkr.ecr") && !text.contains("{{resolve:")
}
