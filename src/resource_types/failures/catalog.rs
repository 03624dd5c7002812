//! Writes the page `docs/problem-table.md`.

use super::{Effect, Identity, Refusal, Sharing, Test, identities::IDENTITIES, refusals::REFUSALS};

const HEAD: &str = "\
# The rules behind problems

`npm run generate` writes this page from the engine's tables. [Problems](diff.md#problems) tells how to read a result.

The rows are model-written, from public reports and AWS's reference as of December 2026. None was run on AWS, and a \
service may since have lifted a limit: `--accept` lets such a problem pass. A rule that rests on an unknown value gives \
a warning at most.

| Rule | Type | Gives | When | Source |
|---|---|---|---|---|
";

/// The rules that hold for any type, as id, code, description and source.
#[rustfmt::skip]
const GENERAL: &[[&str; 4]] = &[
    ["undeclared-name", "TEMPLATE_INVALID", "`Ref`, `Fn::GetAtt` or `Fn::Sub` names nothing, in a branch that is taken.", "aws/aws-cdk#12791, serverless/serverless#4745"],
    ["dropped-resource", "TEMPLATE_INVALID", "Such a function names a resource whose condition is false.", "The error \"Unresolved resource dependencies\""],
    ["invalid-expression", "TEMPLATE_INVALID", "A function fails on known arguments, as with a key that the mapping lacks or an index past the end.", "AWS's reference of each function"],
    ["undeclared-condition", "TEMPLATE_INVALID", "A `Condition` or an `Fn::If` names no condition, or a condition that fails as above.", "The error \"Unresolved condition dependency\""],
    ["undeclared-dependency", "TEMPLATE_INVALID", "`DependsOn` names no resource.", "The error \"Unresolved resource dependencies\""],
    ["nested-output", "TEMPLATE_INVALID", "A parent reads an output that its nested stack will not have.", "The error \"Output not found in stack\""],
    ["nested-parameter", "TEMPLATE_INVALID", "A parent passes a parameter that its nested stack does not declare.", "The error \"Parameters do not exist in the template\""],
    ["quota", "TEMPLATE_INVALID", "A template has over 500 resources; over 200 outputs, parameters or mappings; or over 1 MB.", "CloudFormation's quotas"],
    ["circle", "CIRCULAR_DEPENDENCY", "References and `DependsOn` form a circle, leaving out branches that are not taken.", "serverless/serverless#4231, aehrc/smart-forms#2069"],
    ["stack-status", "STACK_NOT_UPDATABLE", "The stack is `UPDATE_ROLLBACK_FAILED`, `IMPORT_ROLLBACK_FAILED` or `DELETE_FAILED`.", "The error \"is in ... state and can not be updated\""],
    ["name-replaced", "CUSTOM_NAME_REPLACED", "A resource is replaced and keeps its [name](update-table.md#names), or takes the name of one that goes from the same tree of stacks.", "aws/aws-cdk#15357"],
    ["name-in-app", "NAME_TAKEN", "A resource takes a name that another in a selected stack has or gets.", "serverless/serverless#3237"],
    ["name-in-account", "NAME_TAKEN", "A new resource has a name under which Cloud Control finds one.", "aws/aws-cdk#11208"],
    ["export-taken", "EXPORT_TAKEN", "An output takes the name of an export that another stack has or gets.", "aws/aws-cdk#24349"],
    ["export-in-use", "EXPORT_IN_USE", "An export that another stack imports goes or changes.", "aws/aws-cdk#7602"],
    ["export-not-found", "EXPORT_NOT_FOUND", "Neither the account nor a selected stack gives an import.", "The error \"No export named ... found\""],
    ["type-changed", "TYPE_CHANGED", "A logical id gets another type.", "aws/aws-sam-cli#6786"],
    ["parameter", "PARAMETER_INVALID", "A parameter has no value, or one that is not allowed.", "AWS's reference of parameters and rules"],
];

/// The id of each rule, in the order of the page.
pub fn rule_ids() -> Vec<&'static str> {
    let general = GENERAL.iter().map(|[id, ..]| *id);
    general.chain(IDENTITIES.iter().map(|row| row.id)).chain(REFUSALS.iter().map(|row| row.id)).collect()
}

/// The page, in Markdown.
pub fn problem_catalog() -> String {
    let general = GENERAL.iter().map(|[id, code, when, source]| line(id, "*", &format!("`{code}`"), when, source));
    let lines = general.chain(IDENTITIES.iter().map(identity_line)).chain(REFUSALS.iter().map(refusal_line));
    HEAD.to_owned() + &lines.collect::<String>()
}

fn line(id: &str, resource_type: &str, gives: &str, when: &str, source: &str) -> String {
    let resource_type = if resource_type == "*" { "Any".to_owned() } else { format!("`{resource_type}`") };
    format!("| `{id}` | {resource_type} | {gives} | {when} | {source} |\n")
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>, separator: &str) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(separator)
}

fn identity_line(row: &Identity) -> String {
    let parts: Vec<String> = row.parts.iter().map(|part| listed(part.path.split('|'), " or ")).collect();
    let mut when = format!("A second resource takes the {}: {}.", row.noun, parts.join(", "));
    when.extend(row.unless.map(|property| format!(" Not with `{property}`.")));
    when += &match row.sharing {
        Sharing::Never | Sharing::Merges => String::new(),
        Sharing::WithSame(property) => format!(" Not with the same `{property}`."),
        Sharing::MergesIfSame(same) => format!(" A warning if {} are equal.", listed(same.iter().copied(), " and ")),
        Sharing::OverwritesIfBothNew => " A warning if both are new.".to_owned(),
    };
    when.extend(row.is_read.then_some(" The account is read too."));
    let gives = if row.sharing == Sharing::Merges { "A warning, if the first goes" } else { "`NAME_TAKEN`" };
    line(row.id, row.resource_type, gives, &when, row.source)
}

fn refusal_line(row: &Refusal) -> String {
    let found = match row.test {
        Test::Changes(paths) => listed(paths.iter().map(|(path, _)| *path), " or "),
        Test::Protected(paths) => listed(paths.iter().copied(), " or "),
        Test::DuplicateGoes { list, .. } | Test::OtherParent { list, .. } => format!("`{list}`"),
        Test::MapTooLarge { .. } | Test::PoliciesTooLarge { .. } => "N".to_owned(),
        Test::ItemsComeOrGo { .. } => "X and Y".to_owned(),
        _ => "X".to_owned(),
    };
    let mut when = format!("The resource {}.", row.predicate.replace("{}", &found));
    when.extend(row.only_if.map(|(path, value)| format!(" Only if `{path}` is `{value}`.")));
    let gives = match row.effect {
        Effect::Refused => "`UPDATE_NOT_ALLOWED`",
        Effect::Exists => "`NAME_TAKEN`",
        Effect::MayFail | Effect::Harms => "A warning",
    };
    line(row.id, row.resource_type, gives, &when, row.source)
}
