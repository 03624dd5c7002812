//! Whether another stack would stop an export from going or from changing.

use crate::{
    diff::{
        gap::{Cause, Gap, Subject},
        problems::BlockedExport,
    },
    facts::Facts,
    report::{Unanswered, Warning},
    stack::View,
    step::Step,
    template::Text,
};

/// What a deployment does to an export, or may do.
#[derive(Clone, Copy)]
pub(super) struct Threat {
    /// If it is not withdrawn, its value changes.
    pub(super) is_withdrawn: bool,
    pub(super) is_certain: bool,
}

impl Threat {
    fn clause(self) -> &'static str {
        match (self.is_certain, self.is_withdrawn) {
            (true, true) => "which would be removed",
            (true, false) => "whose value would change",
            (false, true) => "which may be removed",
            (false, false) => "whose value may change",
        }
    }
}

#[derive(Default)]
pub(super) struct Importers {
    pub(super) names: Vec<Text>,
    pub(super) blocked: Option<BlockedExport>,
    pub(super) gap: Option<Gap>,
}

/// Finds out who imports the export that `output` gives. What is not a certain problem is a warning.
pub(super) fn importers(view: &mut View<'_>, output: &Text, export: &Text, threat: Threat) -> Step<Importers> {
    let fate = threat.clause();
    let names = match view.importers(export.clone())? {
        Ok(names) if names.is_empty() => return Ok(Importers::default()),
        Ok(names) => names,
        Err(why) => {
            let call = Unanswered { api: "ListImports", why };
            view.warn(Warning::ImportersUnknown(format!(
                "Another stack may import '{export}', {fate} ({})",
                call.reason()
            )));
            let gap = Gap::new(Subject::Importers(output.clone()), Cause::Unanswered(call));
            return Ok(Importers { gap: Some(gap), ..Importers::default() });
        }
    };
    let verb = if names.len() == 1 { "imports" } else { "import" };
    let clause = format!("{} {verb} '{export}', {fate}", names.join(", "));
    if threat.is_certain {
        let (name, is_withdrawn) = (export.clone(), threat.is_withdrawn);
        let blocked = BlockedExport { name, importers: names.clone(), clause, is_withdrawn, value: None };
        return Ok(Importers { names, blocked: Some(blocked), gap: None });
    }
    view.warn(Warning::MayFail(clause));
    Ok(Importers { names, ..Importers::default() })
}

/// For an export whose name is a secret, or is unknown.
pub(super) fn warn_of_unnamed(view: &mut View<'_>, output: &Text, threat: Threat) {
    view.warn(Warning::MayFail(format!("Another stack may import the output '{output}', {}", threat.clause())));
}
