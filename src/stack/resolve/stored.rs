//! Reads one value of SSM or Secrets Manager. A secret is fetched only if secrets are revealed, and is then marked.

use crate::{
    facts::{Facts, SecretVersion, SsmParameter},
    lang::{Marked, Marks},
    place::{self, Place},
    report::{OriginSource, Reason, Resolved, StoredProblem, catch_failure},
    stack::{
        secrecy,
        world::{View, deployment, given},
    },
    template::{ParameterKind, SecretField, StoredValue, Text, Value, json, number},
};

/// The stage that Secrets Manager gives if none is named.
const CURRENT_STAGE: &str = "AWSCURRENT";
/// The ECS agent prints a longer integer with an exponent.
const LONGEST_SERVICE_INTEGER: usize = 6;

/// Who reads the value in AWS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadBy {
    /// CloudFormation, as it deploys. It reads in the stack's region.
    CloudFormation,
    /// ECS or CodeBuild, as a task or a build starts. It reads in the region that an ARN names.
    Service,
}

/// The present text of `stored`. `name_marks` are those of the text that named it, and the result has them too.
pub fn stored_value(view: &mut View<'_>, stored: &StoredValue, reader: ReadBy, name_marks: Marks) -> Resolved<Marked> {
    let result = catch_failure(view.off_the_record_if(name_marks, |view| read(view, stored, reader)))?;
    let text = result.map_err(|reason| name_marks.screen("A look-up", reason))?;
    let marks = if stored.is_secret() { Marks::SECRET } else { Marks::empty() };
    Ok(Marked { value: text.into(), marks: marks | name_marks.restrictions() })
}

fn read(view: &mut View<'_>, stored: &StoredValue, reader: ReadBy) -> Resolved<Text> {
    let name = stored.name();
    // This comes first, so that a given value that is withheld as a secret does not count as unused.
    let given = matches!(stored, StoredValue::Parameter { .. }).then(|| given::given_ssm_value(view, name));
    if stored.is_secret() {
        secrecy::require_revealed(view, name)?;
    }
    if let Some(given) = given.flatten() {
        view.note_source(OriginSource::Given);
        return Ok(given);
    }
    if !view.stack().is_online {
        return Err(Reason::Offline("A value of SSM or Secrets Manager").into());
    }
    if stored.is_secret() && view.settings().is_replay {
        return Err(Reason::stored(name, StoredProblem::NeverRecorded).into());
    }
    let region = other_region(view, name, reader)?;
    if region.is_some() && (reader == ReadBy::CloudFormation || !stored.is_secret()) {
        return Err(Reason::stored(name, StoredProblem::OtherRegion).into());
    }
    match stored {
        StoredValue::Parameter { kind: ParameterKind::Plain, .. } => plain_parameter(view, name),
        StoredValue::Parameter { kind, .. } => decrypted_parameter(view, name, *kind, region),
        StoredValue::Secret(field) => secret(view, field, reader, region),
    }
}

/// The region in an ARN, unless the value is read in the stack's own.
fn other_region(view: &mut View<'_>, name: &Text, reader: ReadBy) -> Resolved<Option<Text>> {
    let Some(Place { region, .. }) = Place::of_arn(name) else { return Ok(None) };
    let own = deployment::place_for_names(view)?.map(|own| own.region.clone()).filter(|own| !own.is_empty());
    match &own {
        Some(own) if *own == region => return Ok(None),
        None if reader == ReadBy::CloudFormation => return Ok(None),
        _ => {}
    }
    // The region goes into the name of the host that gets a signed request.
    let is_label = region.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    if !is_label || own.is_some_and(|own| place::partition_of(&own) != place::partition_of(&region)) {
        return Err(Reason::stored(name, StoredProblem::NoRegion).into());
    }
    Ok(Some(region))
}

fn plain_parameter(view: &mut View<'_>, name: &Text) -> Resolved<Text> {
    match view.ssm_parameter(name.clone())?.map_err(Reason::lookup("GetParameters"))? {
        SsmParameter::Value(value) => Ok(value),
        SsmParameter::Missing => Err(Reason::stored(name, StoredProblem::NoParameter).into()),
        SsmParameter::Secure => Err(Reason::stored(name, StoredProblem::IsSecure).into()),
    }
}

fn decrypted_parameter(view: &mut View<'_>, name: &Text, kind: ParameterKind, region: Option<Text>) -> Resolved<Text> {
    match view.decrypted_parameter(name.clone(), region)?.map_err(Reason::lookup("GetParameters with decryption"))? {
        None => Err(Reason::stored(name, StoredProblem::NoParameter).into()),
        Some(found) if kind == ParameterKind::Secure && !found.is_secure => {
            Err(Reason::stored(name, StoredProblem::IsNotSecure).into())
        }
        Some(found) => Ok(found.value),
    }
}

fn secret(view: &mut View<'_>, field: &SecretField, reader: ReadBy, region: Option<Text>) -> Resolved<Text> {
    // Both spellings of the default stage share one call.
    let stage = field.stage.clone().filter(|stage| stage != CURRENT_STAGE || field.version_id.is_some());
    let version = SecretVersion { id: field.id.clone(), stage, version_id: field.version_id.clone() };
    let found = match view.secret_string(version, region)? {
        Ok(Some(text)) => match &field.key {
            Some(key) => text_at_key(&text, key, reader),
            None => Ok(text),
        },
        Ok(None) => Err(StoredProblem::Binary),
        Err(why) if why.is_refusal("ResourceNotFoundException") => Err(StoredProblem::NoSecret),
        Err(why) => return Err(Reason::Lookup { api: "GetSecretValue", why }.into()),
    };
    Ok(found.map_err(|problem| Reason::stored(&field.id, problem))?)
}

fn text_at_key(secret: &str, key: &Text, reader: ReadBy) -> Result<Text, StoredProblem> {
    // The parser's own message is dropped, since it may quote the secret.
    let parsed = json::parse(secret).map_err(|_| StoredProblem::NotJson)?;
    let is_printed_as_written = |digits: &str| {
        number::is_integer(digits) && (reader == ReadBy::CloudFormation || digits.len() <= LONGEST_SERVICE_INTEGER)
    };
    match parsed.as_object().ok_or(StoredProblem::NotJson)?.get(key) {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Bool(truth)) => Ok(truth.to_string().into()),
        Some(Value::Number(digits)) if is_printed_as_written(digits) => Ok(digits.clone()),
        Some(_) => Err(StoredProblem::NotText(key.clone())),
        None => Err(StoredProblem::NoKey(key.clone())),
    }
}
