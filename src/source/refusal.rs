//! Tells a permanent failure, such as a denial, which becomes a fact, from a transient failure, which is an error.

use super::Request;
use crate::{
    error::Failure,
    facts::{STACK_NOT_FOUND, UNREACHABLE},
};

/// The failure of a read through a role whose ARN STS does not accept.
pub(super) const MALFORMED_ROLE_ARN: &str = "MalformedRoleArn";

/// Cloud Control's errors that are about the resource or its type.
pub(super) const UNREADABLE_RESOURCE: [&str; 10] = [
    "GeneralServiceException",
    "HandlerFailureException",
    "HandlerInternalFailureException",
    "InvalidRequestException",
    "NotStabilizedException",
    "PrivateTypeException",
    "ResourceNotFoundException",
    "TypeNotFoundException",
    "UnsupportedActionException",
    "ValidationException",
];

/// Secrets Manager's errors that are about the secret.
const UNREADABLE_SECRET: [&str; 5] = [
    "DecryptionFailure",
    "InvalidParameterException",
    "InvalidRequestException",
    "ResourceNotFoundException",
    "ValidationException",
];

/// True if asking `api` again would not help.
pub(super) fn is_refusal(api: &str, failure: &Failure) -> bool {
    match failure.code.as_str() {
        STACK_NOT_FOUND | UNREACHABLE | MALFORMED_ROLE_ARN => true,
        // An emulator may lack these calls, which only refine the result.
        "InvalidAction" | "UnknownOperationException" => {
            matches!(api, "DescribeType" | "GetTemplate" | "ListImports" | "GetParameters" | "GetSecretValue")
        }
        _ if api == "GetParameters" => may_be_about_one_name(failure),
        code if api == "GetSecretValue" => UNREADABLE_SECRET.contains(&code) || failure.is_denial(),
        code if UNREADABLE_RESOURCE.contains(&code) => matches!(api, "GetResource" | "ListResources" | "DescribeType"),
        _ => failure.is_denial(),
    }
}

/// Gives a missing stack a code of its own. CloudFormation tells it by the message alone.
pub(super) fn name_missing_stack(failure: Failure) -> Failure {
    if failure.code == "ValidationError" && failure.message.contains("does not exist") {
        Failure { code: STACK_NOT_FOUND.into(), ..failure }
    } else {
        failure
    }
}

/// True if SSM may have refused a whole `GetParameters` for the sake of one name in it.
pub(super) fn may_be_about_one_name(failure: &Failure) -> bool {
    failure.is_denial() || matches!(failure.code.as_str(), "ValidationException" | "InvalidKeyId")
}

/// `ListImports` fails for an export that has no importer, and only the message tells this from other failures.
pub(super) fn means_no_importers(request: &Request, failure: &Failure) -> bool {
    matches!(request, Request::ListImports { .. })
        && failure.code == "ValidationError"
        && ["is not imported by any stack", "does not exist"].iter().any(|words| failure.message.contains(words))
}
