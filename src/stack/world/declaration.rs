//! What a template declares of a parameter.

use super::{View, ViewKind, definitions::definition};
use crate::{
    lang::{self, Marks},
    report::{Reason, Resolved},
    template::{Text, Value},
};

/// A parameter's declaration, less its `Default`, which is read only if it is needed.
pub struct Declaration {
    pub name: Text,
    kind: Text,
    pub no_echo: bool,
}

/// Whether a declaration with this under `NoEcho` is that of a secret.
pub fn is_no_echo(flag: Option<&Value>) -> bool {
    match flag {
        Some(Value::String(text)) => text.eq_ignore_ascii_case("true"),
        None | Some(Value::Bool(false)) => false,
        Some(_) => true,
    }
}

impl Declaration {
    /// `None` if the view's template has no such parameter.
    pub fn of(view: &mut View<'_>, name: &Text) -> Resolved<Option<Self>> {
        let kind = match definition(view, &["Parameters", name, "Type"])? {
            Some(kind) if kind.is_or_lists_macro() && !view.is_deployed_view() => {
                return Err(Reason::FromMacro(format!("the type of the parameter '{name:.100}'")).into());
            }
            Some(kind) => kind.as_text().cloned().unwrap_or_default(),
            None if definition(view, &["Parameters", name])?.is_some() => Text::default(),
            None => return Ok(None),
        };
        let no_echo = is_no_echo(definition(view, &["Parameters", name, "NoEcho"])?.as_ref());
        Ok(Some(Self { name: name.clone(), kind, no_echo }))
    }

    pub fn default(&self, view: &mut View<'_>) -> Resolved<Option<Text>> {
        match definition(view, &["Parameters", &self.name, "Default"])? {
            Some(default) => Ok(Some(self.text_of(&default)?)),
            None => Ok(None),
        }
    }

    pub fn is_ssm_value(&self) -> bool {
        self.kind.starts_with("AWS::SSM::Parameter::Value<")
    }

    fn is_comma_delimited(&self) -> bool {
        self.kind.contains("CommaDelimitedList")
    }

    fn is_list(&self) -> bool {
        self.kind.contains("List<") || self.is_comma_delimited()
    }

    /// The marks of any value of this parameter.
    pub fn marks(&self) -> Marks {
        let mut marks = Marks::empty();
        marks.set(Marks::SECRET, self.no_echo);
        marks.set(Marks::NUMBER_PARAMETER, self.kind.contains("Number"));
        marks
    }

    /// The parameter's text, from a value that a caller or a `Default` gives.
    pub fn text_of(&self, value: &Value) -> Result<Text, Reason> {
        if let Value::String(text) = value {
            return Ok(text.clone());
        }
        let subject = format!("Parameter {}", self.name);
        match value.as_list() {
            Some(items) if self.is_list() => {
                let items: Result<Vec<Text>, Reason> = items.iter().map(|item| lang::text(&subject, item)).collect();
                Ok(items?.join(",").into())
            }
            _ => lang::text(&subject, value),
        }
    }

    /// What `Ref` gives for the parameter's text.
    pub fn value_of(&self, text: &Text) -> Value {
        if self.is_comma_delimited() || (self.is_ssm_value() && self.is_list()) {
            text.split(',').map(str::trim_ascii).collect()
        } else if self.is_list() {
            text.split(',').collect()
        } else {
            text.clone().into()
        }
    }
}

/// Whether the given template makes a secret of this parameter. A diff then shows no old value of it either.
pub fn is_no_echo_as_given(view: &mut View<'_>, name: &Text) -> Resolved<bool> {
    let declaration = Declaration::of(&mut view.as_kind(ViewKind::Given), name)?;
    Ok(declaration.is_some_and(|declaration| declaration.no_echo))
}

pub fn declared_parameters(view: &View<'_>) -> Value {
    view.stack().template.document.at(&["Parameters"]).unwrap_or_default()
}
