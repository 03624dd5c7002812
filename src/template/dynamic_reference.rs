//! The grammar of `{{resolve:...}}`, and the stored values that it can name.

use super::{Text, number, pinned_reference::split_pinned};

/// An ARN of a secret has this many fields.
const SECRET_ARN_FIELDS: usize = 7;
/// What Secrets Manager takes in an id besides letters and digits, as its own `Invalid name` error lists them, and the
/// colons of an ARN. `!` marks a secret that a service owns, such as `rds!cluster-...`.
const SECRET_ID_SIGNS: &str = "-/_+=.@!:";

/// A value that SSM or Secrets Manager holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoredValue {
    /// `name` is a name or an ARN, and may end in `:version`.
    Parameter {
        name: Text,
        kind: ParameterKind,
    },
    Secret(SecretField),
}

/// What an SSM parameter is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A `String` or a `StringList`, which is no secret.
    Plain,
    /// A `SecureString`.
    Secure,
    /// Any type. It counts as a secret, as a container's `Secrets` do.
    Any,
}

/// One version of a secret, or one key of its JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretField {
    /// A name or an ARN.
    pub id: Text,
    pub key: Option<Text>,
    pub stage: Option<Text>,
    pub version_id: Option<Text>,
}

/// Why the text of a reference names no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadReference {
    /// CloudFormation refuses it. This holds the form that it expects.
    Malformed(&'static str),
    /// What CloudFormation makes of this case is not on record.
    Doubtful(&'static str),
}

impl StoredValue {
    /// Reads one reference, braces included.
    pub fn of_reference(reference: &str) -> Result<Self, BadReference> {
        let Some(body) = reference.strip_prefix("{{resolve:").and_then(|rest| rest.strip_suffix("}}")) else {
            return Err(BadReference::Doubtful("a space before `resolve`"));
        };
        if body.contains("{{") {
            return Err(BadReference::Doubtful("one reference inside another"));
        }
        match body.split_once(':') {
            Some(("ssm", name)) => parameter(name, ParameterKind::Plain),
            Some(("ssm-secure", name)) => parameter(name, ParameterKind::Secure),
            Some(("secretsmanager", rest)) => secret(rest),
            _ => Err(BadReference::Malformed("the service ssm, ssm-secure or secretsmanager, and a name")),
        }
    }

    pub fn is_secret(&self) -> bool {
        !matches!(self, Self::Parameter { kind: ParameterKind::Plain, .. })
    }

    /// The name or the ARN.
    pub fn name(&self) -> &Text {
        match self {
            Self::Parameter { name, .. } => name,
            Self::Secret(field) => &field.id,
        }
    }
}

impl SecretField {
    /// Cuts `ID[:SEGMENT...]` after the id, which is a name or an ARN.
    pub fn split_id(text: &str) -> (&str, Vec<&str>) {
        let id_fields = if text.starts_with("arn:") { SECRET_ARN_FIELDS } else { 1 };
        match text.match_indices(':').nth(id_fields - 1).and_then(|(at, _)| text.split_at_checked(at)) {
            Some((id, segments)) => (id, segments.split(':').skip(1).collect()),
            None => (text, Vec::new()),
        }
    }

    /// `segments` are the key, the stage and the version id, each of which may be empty or left out.
    pub fn new(id: &str, segments: &[&str]) -> Option<Self> {
        let is_id_character =
            |character: char| character.is_ascii_alphanumeric() || SECRET_ID_SIGNS.contains(character);
        if id.is_empty() || !id.chars().all(is_id_character) || segments.len() > 3 {
            return None;
        }
        let segment = |index: usize| segments.get(index).filter(|text| !text.is_empty()).map(|&text| Text::from(text));
        Some(Self { id: id.into(), key: segment(0), stage: segment(1), version_id: segment(2) })
    }
}

fn parameter(versioned_name: &str, kind: ParameterKind) -> Result<StoredValue, BadReference> {
    // The version that CloudFormation has pinned is the one that the stack holds.
    if let Some((name, version)) = split_pinned(versioned_name).filter(|(name, _)| !name.contains(':')) {
        return parameter(&format!("{name}:{version}"), kind);
    }
    let (name, has_valid_version) = match versioned_name.split_once(':') {
        Some((name, version)) => (name, number::is_all_digits(version)),
        None => (versioned_name, true),
    };
    let is_name_character = |character: char| character.is_ascii_alphanumeric() || "_./-".contains(character);
    if name.is_empty() || !name.chars().all(is_name_character) || !has_valid_version {
        return Err(BadReference::Malformed("NAME or NAME:VERSION, with no label and no ARN"));
    }
    Ok(StoredValue::Parameter { name: versioned_name.into(), kind })
}

fn secret(text: &str) -> Result<StoredValue, BadReference> {
    let (id, segments) = SecretField::split_id(text);
    let field = match segments.as_slice() {
        [] => SecretField::new(id, &[]),
        ["" | "SecretString", rest @ ..] => SecretField::new(id, rest),
        _ => None,
    };
    field.map(StoredValue::Secret).ok_or(BadReference::Malformed("ID[:SecretString[:KEY[:STAGE[:VERSION_ID]]]]"))
}

/// Cuts `text` into what is before its first reference, that reference, and what follows. A space before `resolve`
/// counts, because sources differ on it.
pub fn split_at_reference(text: &str) -> Option<(&str, &str, &str)> {
    let (start, body) = memchr::memchr_iter(b'{', text.as_bytes())
        .find_map(|at| Some((at, text.get(at..)?.strip_prefix("{{")?.trim_start().strip_prefix("resolve:")?)))?;
    let (_, after) = body.split_once("}}")?;
    let (before, reference) = text.strip_suffix(after)?.split_at_checked(start)?;
    Some((before, reference, after))
}
