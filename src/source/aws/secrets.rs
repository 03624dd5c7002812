//! Keeps credentials out of errors. AWS quotes the request, session token and all, when a signature does not match.

use aws_credential_types::Credentials;

const HIDDEN: &str = "(credential)";
const TOKEN_HEADER: &str = "x-amz-security-token:";
/// Anything shorter is a dummy, and would match ordinary words.
const SHORTEST_SECRET: usize = 8;

/// Replaces each part of `credentials` in `message`, as it is and as a URL has it.
pub(super) fn hide(message: &str, credentials: &Credentials) -> String {
    let token = credentials.session_token().unwrap_or_default();
    let mut message = message.to_owned();
    for secret in [token, credentials.secret_access_key(), credentials.access_key_id()] {
        if secret.len() >= SHORTEST_SECRET {
            let encoded: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            message = message.replace(secret, HIDDEN).replace(&encoded, HIDDEN);
        }
    }
    message
}

/// Redacts any session token that is quoted as a header. A provider may sign with a token that this code never sees.
pub(super) fn hide_token_header(message: &str) -> String {
    let hide_in_line = |line: &str| match line.split_once(TOKEN_HEADER) {
        Some((before, _)) => format!("{before}{TOKEN_HEADER}{HIDDEN}"),
        None => line.to_owned(),
    };
    message.split('\n').map(hide_in_line).collect::<Vec<_>>().join("\n")
}
