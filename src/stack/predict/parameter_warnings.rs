//! Warnings on parameters whose predicted value may not be the one that the caller expects.

use super::{
    deployed::is_written_alike,
    opening,
    parameters::{Choice, choice},
    steadiness::{self, is_steady},
};
use crate::{
    lang::{self, Input, Mention},
    report::{Resolved, Warning, catch_failure},
    stack::{
        resolve::parameters,
        world::{Declaration, Steady, View, declaration::declared_parameters},
    },
    step::{Step, together},
    template::Text,
};

/// Gives all the warnings on the parameters of a top-level stack.
pub fn warn_of_parameters(view: &mut View<'_>) -> Step<()> {
    let declared = declared_parameters(view);
    let defaults =
        together(declared.entries().iter().map(|(name, _)| catch_failure(warn_if_default_loses(view, name))));
    for name in unused_new_values(view)? {
        view.warn(Warning::UnusedParameter(name));
    }
    defaults.map(drop)
}

/// The parameters that get a new value, and that the processed template does not use, where no other is at hand.
pub fn unused_new_values(view: &mut View<'_>) -> Step<Vec<Text>> {
    let mut unused = Vec::new();
    if !opening::template_of(view)?.is_ok_and(|opened| opened.may_hold_old_values) {
        return Ok(unused);
    }
    let sections = ["Conditions", "Resources", "Outputs"].map(|name| view.stack().template.document.at(&[name]));
    let used = lang::mentions(&sections.into_iter().flatten().collect());
    for (name, _) in declared_parameters(view).entries() {
        if (view.stack().parameters.get(name).is_some() || !view.stack().is_root)
            && !used.iter().any(|mention| matches!(mention, Mention::Reference(used) if used == name))
            && !is_steady(view, Steady::Input(Input::Reference(name.clone())))?
        {
            unused.push(name.clone());
        }
    }
    Ok(unused)
}

fn warn_if_default_loses(view: &mut View<'_>, name: &Text) -> Resolved<()> {
    let Some(declaration) = Declaration::of(view, name)? else { return Ok(()) };
    if !matches!(choice(view, &declaration)?, Choice::Previous) {
        return Ok(());
    }
    let Some(default) = declaration.default(view)? else { return Ok(()) };
    if is_written_alike(view, &["Parameters", name, "Default"])? {
        return Ok(());
    }
    // A secret's deployed value cannot be seen, so it may be any.
    let kept = if declaration.no_echo {
        None
    } else {
        catch_failure(parameters::guarded_deployed_value(view, name))?.ok().flatten()
    };
    if kept.is_none_or(|kept| !steadiness::are_alike(view, &kept.value, &default.into())) {
        view.warn(Warning::DefaultLoses(name.clone()));
    }
    Ok(())
}
