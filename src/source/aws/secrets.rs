//! Keeps credentials out of errors. AWS quotes the request, session token and all, when a signature does not match.

use crate::error::Failure;

const HIDDEN: &str = "(credential)";
const TOKEN_HEADER: &str = "x-amz-security-token:";
/// Anything shorter is a dummy, and would match ordinary words.
const SHORTEST: usize = 8;

/// `failure` without `secrets`, and without any token that is quoted as a header.
pub(super) fn hide<'a>(mut failure: Failure, secrets: impl Iterator<Item = &'a str>) -> Failure {
    for secret in secrets.filter(|secret| secret.len() >= SHORTEST) {
        let encoded: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        failure.message = failure.message.replace(secret, HIDDEN).replace(&encoded, HIDDEN);
    }
    // The SDK's own providers sign with tokens that are never handed out.
    let lines = failure.message.split('\n').map(|line| match line.split_once(TOKEN_HEADER) {
        Some((before, _)) => format!("{before}{TOKEN_HEADER}{HIDDEN}"),
        None => line.to_owned(),
    });
    Failure { message: lines.collect::<Vec<_>>().join("\n"), ..failure }
}
