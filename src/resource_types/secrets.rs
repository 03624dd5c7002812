//! Which attributes are credentials, or may hold one.

use super::TypeInfo;

/// How a secret's name ends. This decides only for a name that the bundled table does not list.
const SECRET_ENDINGS: [&str; 5] = ["Secret", "Password", "Token", "PrivateKey", "ApiKey"];

/// Whether an attribute's value may be shown.
#[derive(Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// It is never a secret.
    Open,
    /// It is always a secret.
    Secret,
    /// It gives back this property of the resource, so it is a secret if the property was given one.
    AsProperty(&'static str),
}

/// True if the physical id holds a secret. An AppSync key's ends with the key.
pub fn ref_is_secret(resource_type: &str) -> bool {
    resource_type == "AWS::AppSync::ApiKey"
}

/// Says whether an attribute may be shown, from its name and its resource's type alone.
pub fn secrecy(resource_type: &str, attribute: &str) -> Secrecy {
    if ref_is_secret(resource_type) || is_credential(resource_type, attribute) {
        return Secrecy::Secret;
    }
    if resource_type == "AWS::SSM::Parameter" && attribute == "Value" {
        return Secrecy::AsProperty("Value");
    }
    let info = TypeInfo::bundled(resource_type);
    // A test makes sure that each listed attribute with a name like a secret's has been judged.
    if info.as_ref().is_some_and(|info| info.lists_attribute(attribute)) {
        return Secrecy::Open;
    }
    if SECRET_ENDINGS.iter().any(|ending| attribute.ends_with(ending)) {
        return Secrecy::Secret;
    }
    // A template may fill any property from a secret, as it often does a database's `MasterUsername`.
    match info.and_then(|info| info.property_attribute(attribute)) {
        Some(property) => Secrecy::AsProperty(property),
        None => Secrecy::Open,
    }
}

fn is_credential(resource_type: &str, attribute: &str) -> bool {
    matches!(
        (resource_type, attribute),
        ("AWS::Cognito::UserPoolClient", "ClientSecret")
            | ("AWS::EC2::IpamExternalResourceVerificationToken", "TokenValue")
            | ("AWS::IAM::AccessKey", "SecretAccessKey")
            | ("AWS::IVS::IngestConfiguration", "StreamKey")
            | ("AWS::IVS::StreamKey", "Value")
            | ("AWS::ManagedBlockchain::Accessor", "BillingToken")
            | ("AWS::WorkSpacesThinClient::Environment", "ActivationCode")
    )
}

/// How the name of a property ends if its value is a credential, such as `MasterUserPassword`.
const CREDENTIAL_ENDINGS: [&str; 8] = [
    "authtoken",
    "clientsecret",
    "passphrase",
    "password",
    "privatekey",
    "secretaccesskey",
    "secretkey",
    "secretstring",
];

/// True if text under this key, in any resource's properties, is a credential.
pub fn is_credential_property(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "");
    CREDENTIAL_ENDINGS.iter().any(|ending| name.ends_with(ending))
}
