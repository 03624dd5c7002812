//! Whether a view's parameters keep their constraints and the template's `Rules`.

use crate::{
    lang::{self, KnownValues, Marked, Marks, Name, Names},
    report::catch_failure,
    stack::world::{Declaration, ParameterInput, View, definitions::as_read, deployment::MASK, nested},
    step::{Step, together},
    template::{Text, Value, syntax::PSEUDO_PARAMETERS},
};

/// Which parameters are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checked {
    /// Those that the caller gives, and the assertions that involve one of them. This makes no call of its own.
    Given,
    /// Every one that has a value, and every assertion.
    All,
}

/// A clause for each constraint and each assertion that is surely broken. None holds a parameter's value.
pub fn broken_constraints(view: &mut View<'_>, which: Checked) -> Step<Vec<String>> {
    if which == Checked::Given && view.stack().parameters.0.is_empty() {
        return Ok(Vec::new());
    }
    let declarations = section(view, "Parameters")?;
    let rules = section(view, "Rules")?;
    // Both are attempted before either blocks, so that their calls start together.
    let of_parameters = together(
        declarations.entries().iter().map(|(name, declaration)| check_parameter(view, which, name, declaration)),
    );
    let of_rules = together(lang::assertions(&rules).iter().map(|assertion| check_assertion(view, which, assertion)));

    let mut clauses = of_parameters?.concat();
    clauses.extend(of_rules?.into_iter().flatten());
    clauses.dedup();
    Ok(clauses)
}

fn section(view: &mut View<'_>, name: &str) -> Step<Value> {
    Ok(catch_failure(as_read(view, &[name]))?.ok().flatten().unwrap_or_default())
}

fn is_given(view: &View<'_>, name: &str) -> bool {
    matches!(view.stack().parameters.get(name), Some(ParameterInput::Value(_)))
}

/// Whether the template came from `GetTemplate`, which puts `?` for each character outside ASCII.
fn may_have_lost_characters(view: &View<'_>) -> bool {
    view.is_deployed_view() || view.stack().local.is_none()
}

/// Whether a declaration constrains nothing, so that its value is not worth a look-up.
fn takes_any_text(declaration: &Value) -> bool {
    let is_harmless = |(key, _): &(Text, Value)| ["Type", "Default", "Description", "NoEcho"].contains(&key.as_str());
    declaration.get("Type") == Some(&"String".into()) && declaration.entries().iter().all(is_harmless)
}

fn check_parameter(view: &mut View<'_>, which: Checked, name: &Text, written: &Value) -> Step<Vec<String>> {
    if (which == Checked::Given && !is_given(view, name)) || takes_any_text(written) {
        return Ok(Vec::new());
    }
    // The constraints of an SSM-typed parameter are on the name, and `Ref` gives what is stored under it.
    let Ok(Some(declaration)) = catch_failure(Declaration::of(view, name))? else { return Ok(Vec::new()) };
    if declaration.is_ssm_value() {
        return Ok(Vec::new());
    }
    let Some(Marked { value, .. }) = certain_value(view, name)? else { return Ok(Vec::new()) };
    let is_outside_ascii = value.any_text(&|text| !text.is_ascii());
    if is_outside_ascii && may_have_lost_characters(view) && written.any_text(&|text| text.contains('?')) {
        return Ok(Vec::new());
    }
    view.spend(written.weight())?;
    Ok(lang::broken_by(name, written, &value))
}

fn check_assertion(view: &mut View<'_>, which: Checked, assertion: &lang::Assertion<'_>) -> Step<Option<String>> {
    let names = assertion.names();
    if which == Checked::Given && !names.iter().any(|name| is_given(view, name)) {
        return Ok(None);
    }
    if may_have_lost_characters(view) && assertion.holds('?') {
        return Ok(None);
    }
    let values = together(names.iter().map(|name| value_in_rule(view, which, name)))?;
    let known: KnownValues = names.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?))).collect();
    view.spend(known.values().map(|known| known.value.weight()).sum())?;
    Ok(assertion.broken_by(&known))
}

fn value_in_rule(view: &mut View<'_>, which: Checked, name: &Text) -> Step<Option<Marked>> {
    if PSEUDO_PARAMETERS.contains(&name.as_str()) {
        return certain_value(view, name);
    }
    let Ok(Some(declaration)) = catch_failure(Declaration::of(view, name))? else { return Ok(None) };
    if which == Checked::Given {
        // A deployment reads SSM again, so the value that the stack holds decides nothing.
        if declaration.is_ssm_value() {
            return Ok(None);
        }
        // It takes further calls to learn whether a parent stack passed a secret.
        if !is_given(view, name) && !matches!(catch_failure(nested::parent_arn(view))?, Ok(None)) {
            return Ok(None);
        }
    }
    certain_value(view, name)
}

/// What `Ref` gives, unless that only stands for the value that CloudFormation would check.
fn certain_value(view: &mut View<'_>, name: &Text) -> Step<Option<Marked>> {
    let Ok(found) = catch_failure(view.resolve(Name::Reference(name), Marks::empty()))? else { return Ok(None) };
    let may_be_lossy = !is_given(view, name) && found.value.any_text(&|text| text.contains('?'));
    let is_stand_in = found.value.any_text(&|text| text == MASK || text.contains("{{resolve:"));
    Ok(if may_be_lossy || is_stand_in { None } else { Some(found) })
}
