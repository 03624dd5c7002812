//! One origin by itself: its kind, its name, its value, and where that was found.

use smol_str::format_smolstr;

use crate::{
    lang::{Input, Marked, Marks, Names},
    report::{Origin, OriginKind, OriginSource, Reason, Resolved, catch_failure},
    stack::{
        predict, secrecy,
        world::{Declaration, Node, Steady, View, ViewKind, definitions, deployment},
    },
    step::Step,
    template::{Text, Value},
};

pub(super) struct Described {
    /// It has no `stack` and no `from` yet.
    pub(super) origin: Origin,
    pub(super) is_secret: bool,
}

/// The value, unless it is a secret. A value that only may be a secret is given if the caller has asked for secrets.
pub(super) fn shown(view: &View<'_>, Marked { value, marks }: Marked) -> Option<Value> {
    let is_withheld = marks.contains(Marks::SECRET) || secrecy::hides(view, marks);
    if is_withheld { None } else { Some(value) }
}

fn described(
    view: &View<'_>,
    kind: OriginKind,
    name: Text,
    value: Result<Marked, Reason>,
    source: OriginSource,
) -> Described {
    let (value, source, is_secret) = match value {
        Ok(marked) => {
            let is_secret = marked.marks.contains(Marks::SECRET);
            (shown(view, marked), source, is_secret)
        }
        Err(reason) => (None, OriginSource::Unknown, Marks::of_failure(&reason).may_be_secret()),
    };
    Described { origin: Origin { kind, name, stack: None, value, source, from: Vec::new() }, is_secret }
}

/// `None` for a name that stands for nothing in this view, such as one that an edit has dropped.
pub(super) fn describe(view: &mut View<'_>, input: &Input) -> Resolved<Option<Described>> {
    let value = catch_failure(view.resolve(input.as_name(), Marks::empty()))?;
    // A macro may supply a name that the template does not declare.
    let has_value = value.as_ref().is_ok_and(|marked| marked.value != Value::Null);
    let exists = |view: &mut View<'_>, path: &[&str]| -> Resolved<bool> {
        Ok(has_value || definitions::as_read(view, path)?.is_some())
    };
    let (kind, name) = match input {
        Input::Reference(name) if name.starts_with("AWS::") || Declaration::of(view, name)?.is_some() => {
            (OriginKind::Parameter, name.clone())
        }
        Input::Reference(name) if exists(view, &["Resources", name, "Type"])? => (OriginKind::Resource, name.clone()),
        Input::Attribute(logical_id, attribute) if exists(view, &["Resources", logical_id, "Type"])? => {
            (OriginKind::Attribute, format_smolstr!("{logical_id}.{attribute}"))
        }
        Input::Condition(name) if exists(view, &["Conditions", name])? => (OriginKind::Condition, name.clone()),
        Input::MapEntry(keys) if has_value => (OriginKind::Mapping, keys.join(".").into()),
        Input::DynamicReference(reference) => (OriginKind::DynamicReference, reference.clone()),
        Input::Export(name) => (OriginKind::Export, name.clone()),
        Input::StackOutput(output) => (OriginKind::Output, format_smolstr!("{}.{}", output.stack, output.output)),
        Input::Reference(_) | Input::Attribute(..) | Input::Condition(_) | Input::MapEntry(_) => return Ok(None),
    };
    let source = if value.is_ok() { source_of(view, input)? } else { OriginSource::Unknown };
    Ok(Some(described(view, kind, name, value, source)))
}

/// Where the value of a name was found. The name must have a value.
fn source_of(view: &mut View<'_>, input: &Input) -> Resolved<OriginSource> {
    let (node, usual_source) = match input {
        Input::Condition(_) | Input::MapEntry(_) => return Ok(OriginSource::Template),
        Input::DynamicReference(reference) => {
            let noted = view.source_of(Node::DynamicReference(reference.clone()));
            return Ok(noted.unwrap_or(OriginSource::Read));
        }
        Input::Reference(name) => (Node::Reference(name.clone()), OriginSource::Deployed),
        Input::Attribute(logical_id, name) => (Node::Attribute(logical_id.clone(), name.clone()), OriginSource::Read),
        Input::Export(name) => (Node::Export(name.clone()), OriginSource::Read),
        Input::StackOutput(output) => (Node::StackOutput(output.clone()), OriginSource::Read),
    };
    if let Some(noted) = view.source_of(node) {
        return Ok(noted);
    }
    if let Input::Reference(name) = input {
        if name.starts_with("AWS::") {
            let is_deployed = deployment::deployed_name(view)?.is_some();
            return Ok(if is_deployed { OriginSource::Deployed } else { OriginSource::Derived });
        }
        if let Some(declaration) = Declaration::of(view, name)?.filter(|_| view.is_predicting()) {
            return predict::parameter_source(view, &declaration);
        }
    }
    if !view.is_predicting() {
        return Ok(usual_source);
    }
    if predict::is_steady(view, Steady::Input(input.clone()))? {
        return source_of(&mut view.as_kind(ViewKind::Before), input);
    }
    Ok(OriginSource::Predicted)
}

/// An output of the view's stack.
pub(super) fn describe_output(view: &mut View<'_>, name: &Text) -> Step<Described> {
    let is_held = view.is_deployed_view() || predict::is_steady(view, Steady::Output(name.clone()))?;
    let (value, source) = if is_held {
        (predict::held_output(view, name), OriginSource::Deployed)
    } else if view.is_predicting() {
        (view.ask(Node::Output(name.clone())), OriginSource::Predicted)
    } else {
        (view.ask(Node::Output(name.clone())), OriginSource::Template)
    };
    let value = catch_failure(value)?;
    Ok(described(view, OriginKind::Output, name.clone(), value, source))
}
