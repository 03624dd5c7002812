//! Where each type of resource declares its variables.

use super::parts::{Leaf, Part, Reader};
use crate::{
    lang::Marks,
    report::{Reason, Warning},
    step::{Step, together},
    template::{Text, Value},
};

/// What runs with the environment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Function,
    Container,
    Project,
}

impl Runtime {
    pub fn of(resource: &Value) -> Option<Self> {
        match resource.get("Type")?.as_text()?.as_str() {
            "AWS::Lambda::Function" | "AWS::Serverless::Function" => Some(Self::Function),
            "AWS::ECS::TaskDefinition" => Some(Self::Container),
            "AWS::CodeBuild::Project" => Some(Self::Project),
            _ => None,
        }
    }
}

/// How a variable is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A member of a function's `Variables`.
    OfFunction,
    /// `{ Name, Value }`
    OfContainer,
    /// `{ Name, ValueFrom }`
    ContainerSecret,
    /// `{ Name, Value, Type }`
    OfProject,
}

pub struct Declaration {
    pub name: Text,
    pub name_marks: Marks,
    pub form: Form,
    /// A function's value, or the whole item of a list.
    pub part: Part,
}

pub fn of_function(reader: &mut Reader<'_, '_>, properties: &[Part]) -> Step<Vec<Declaration>> {
    let environment = reader.member(properties, "Environment")?;
    let variables = reader.member(&environment, "Variables")?;
    let declare =
        |(name, part): (Text, Part)| Declaration { name, name_marks: part.marks(), form: Form::OfFunction, part };
    Ok(variables.iter().flat_map(Reader::entries).map(declare).collect())
}

pub fn of_container(reader: &mut Reader<'_, '_>, container: &[Part]) -> Step<Vec<Declaration>> {
    let mut declarations = listed(reader, container, "Environment", Form::OfContainer)?;
    declarations.extend(listed(reader, container, "Secrets", Form::ContainerSecret)?);
    if !reader.items(container, "EnvironmentFiles")?.is_empty() {
        reader.view.warn(Warning::EnvironmentFiles);
    }
    Ok(declarations)
}

pub fn of_project(reader: &mut Reader<'_, '_>, properties: &[Part]) -> Step<Vec<Declaration>> {
    let environment = reader.member(properties, "Environment")?;
    listed(reader, &environment, "EnvironmentVariables", Form::OfProject)
}

/// The items of the list under `key`, each of which has a `Name`.
fn listed(reader: &mut Reader<'_, '_>, holder: &[Part], key: &str, form: Form) -> Step<Vec<Declaration>> {
    let items = reader.items(holder, key)?;
    let names = together(items.iter().map(|item| field(reader, item, "Name")))?;
    let mut declarations = Vec::new();
    for (part, name) in items.into_iter().zip(names) {
        match name {
            Leaf::Text(name, name_marks) => declarations.push(Declaration { name, name_marks, form, part }),
            Leaf::Unknown(reports, _) => reader.gaps.extend(reports),
            Leaf::Absent => reader.gaps.push(part.report("Value", Reason::invalid(key, "an item has no Name"))),
        }
    }
    Ok(declarations)
}

/// The text under `key` in a map.
pub fn field(reader: &mut Reader<'_, '_>, map: &Part, key: &str) -> Step<Leaf> {
    match map.get(key) {
        Some(part) => reader.text(&part),
        None => Ok(Leaf::Absent),
    }
}
