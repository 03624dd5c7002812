//! The value of one declared variable.

use super::{
    Workload,
    declarations::{Declaration, Form, field},
    parts::{Leaf, Part, Reader},
};
use crate::{
    lang::{self, Marked, Marks},
    report::{Code, Reason, Report, Resolved, StoredProblem, Warning, catch_failure},
    stack::{self, LiveVariable, ReadBy, View},
    step::Step,
    template::{ParameterKind, SecretField, StoredValue, Text, syntax},
};

pub fn outcome(reader: &mut Reader<'_, '_>, workload: &Workload, declared: &Declaration) -> Step<Leaf> {
    let part = &declared.part;
    let leaf = match (&part.doubt, declared.form) {
        (Some(doubt), _) => Leaf::Unknown(vec![doubt.clone()], Marks::of_failure(&doubt.reason)),
        (None, Form::OfFunction) => reader.text(part)?,
        (None, Form::OfContainer) => required(reader, part, "Value")?,
        (None, Form::ContainerSecret) => match required(reader, part, "ValueFrom")? {
            Leaf::Text(source, marks) => as_leaf(part, container_secret(reader.view, &source, marks))?,
            unknown => unknown,
        },
        (None, Form::OfProject) => of_project(reader, part)?,
    };
    match leaf {
        Leaf::Unknown(reports, marks) if declared.form == Form::OfFunction => {
            read_back(reader.view, workload, declared, reports, marks)
        }
        leaf => Ok(leaf),
    }
}

/// The text under `key` in an item, which is never `Absent`.
fn required(reader: &mut Reader<'_, '_>, item: &Part, key: &str) -> Step<Leaf> {
    match field(reader, item, key)? {
        Leaf::Absent => as_leaf(item, Err(Reason::uncertain("A variable", format!("an item with no {key}")).into())),
        leaf => Ok(leaf),
    }
}

fn as_leaf(item: &Part, found: Resolved<Marked>) -> Step<Leaf> {
    Ok(match catch_failure(found)? {
        Ok(Marked { value, marks }) => Leaf::Text(value.as_text().cloned().unwrap_or_default(), marks),
        Err(reason) => Leaf::Unknown(vec![item.report("Value", reason)], Marks::empty()),
    })
}

/// ECS takes a secret by its ARN, bare or with all three segments. Anything else names an SSM parameter.
fn container_secret(view: &mut View<'_>, source: &Text, marks: Marks) -> Resolved<Marked> {
    let stored = if source.starts_with("arn:") && source.split(':').nth(2) == Some("secretsmanager") {
        let (id, segments) = SecretField::split_id(source);
        let secret = SecretField::new(id, &segments).filter(|_| matches!(segments.len(), 0 | 3));
        let expected = "a secret's ARN, bare or followed by :KEY:STAGE:VERSION_ID";
        StoredValue::Secret(secret.ok_or_else(|| malformed("ValueFrom", expected))?)
    } else {
        parameter(source, ParameterKind::Any)?
    };
    stack::stored_value(view, &stored, ReadBy::Service, marks)
}

fn of_project(reader: &mut Reader<'_, '_>, item: &Part) -> Step<Leaf> {
    let kind = field(reader, item, "Type");
    let value = required(reader, item, "Value")?;
    let (kind, text, marks) = match (kind?, value) {
        (Leaf::Text(kind, _), Leaf::Text(text, marks)) => (kind, text, marks),
        (unknown @ Leaf::Unknown(..), _) => return Ok(unknown),
        (_, value) => return Ok(value),
    };
    let found = match kind.as_str() {
        "PLAINTEXT" => return Ok(Leaf::Text(text, marks)),
        "PARAMETER_STORE" => project_parameter(reader.view, &text, marks),
        "SECRETS_MANAGER" => project_secret(reader.view, &text, marks),
        _ => Err(malformed("Type", "PLAINTEXT, PARAMETER_STORE or SECRETS_MANAGER").into()),
    };
    as_leaf(item, found)
}

/// The parameter's type tells whether it is a secret, so it is first asked for with no decryption.
fn project_parameter(view: &mut View<'_>, name: &Text, marks: Marks) -> Resolved<Marked> {
    let mut read = |kind| stack::stored_value(view, &parameter(name, kind)?, ReadBy::Service, marks);
    match catch_failure(read(ParameterKind::Plain))? {
        Err(
            Reason::Stored { problem: StoredProblem::IsSecure | StoredProblem::OtherRegion, .. }
            | Reason::Redacted { .. },
        ) => read(ParameterKind::Any),
        plain => Ok(plain?),
    }
}

fn project_secret(view: &mut View<'_>, source: &Text, marks: Marks) -> Resolved<Marked> {
    let (id, segments) = SecretField::split_id(source);
    let secret = SecretField::new(id, &segments).ok_or_else(|| malformed("Value", "ID[:KEY[:STAGE[:VERSION_ID]]]"))?;
    stack::stored_value(view, &StoredValue::Secret(secret), ReadBy::Service, marks)
}

fn parameter(name: &Text, kind: ParameterKind) -> Result<StoredValue, Reason> {
    let is_name_character = |character: char| character.is_ascii_alphanumeric() || "_./:-".contains(character);
    if name.is_empty() || !name.chars().all(is_name_character) {
        return Err(malformed("A variable", "the name or the ARN of an SSM parameter"));
    }
    Ok(StoredValue::Parameter { name: name.clone(), kind })
}

/// It does not quote the text, since a common slip is to put the secret itself where its name goes.
fn malformed(key: &str, expected: &str) -> Reason {
    Reason::invalid(key, format!("expected {expected}"))
}

/// Reads a variable that cannot be evaluated from the deployed function, if that function surely has the same value.
fn read_back(
    view: &mut View<'_>,
    workload: &Workload,
    declared: &Declaration,
    mut reports: Vec<Report>,
    marks: Marks,
) -> Step<Leaf> {
    let (keys, expression) = declared.part.deciding_expression();
    let is_final = |report: &Report| match report.code() {
        Code::Secret => stack::withholds_secrets(view),
        // The template is at fault, and the report says how to mend it.
        _ => matches!(report.reason, Reason::DoubtfulText | Reason::DoubtfulNumber),
    };
    // A deployment may read a reference again.
    let may_be_read_again = view.is_predicting() && lang::may_hold_dynamic_reference(expression);
    if marks.contains(Marks::UNAVAILABLE) || may_be_read_again || reports.iter().any(is_final) {
        return Ok(Leaf::Unknown(reports, marks));
    }

    let path: Vec<&str> = keys.iter().map(Text::as_str).collect();
    let may_vanish = declared.part.doubt.is_some() || expression.any_text(&|text| text == syntax::NO_VALUE);
    let leaf = match catch_failure(stack::live_variable(view, &workload.logical_id, &declared.name, &path, expression))?
    {
        Ok(LiveVariable::Set(text)) => Leaf::Text(text, Marks::SECRET),
        Ok(LiveVariable::Unset) if may_vanish => Leaf::Absent,
        Ok(LiveVariable::Unset | LiveVariable::NotAsDeployed) => return Ok(Leaf::Unknown(reports, marks)),
        Err(obstacle) => {
            for report in &mut reports {
                report.reason =
                    Reason::NotReadBack { cause: report.reason.clone().into(), obstacle: obstacle.clone().into() };
            }
            return Ok(Leaf::Unknown(reports, marks));
        }
    };
    view.warn(Warning::ReadFromFunction(declared.name.clone()));
    Ok(leaf)
}
