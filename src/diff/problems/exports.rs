//! An export that is in use, and goes or changes. The way out depends on what its importers are about to import.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{
    Kind, Role, Tool,
    sites::{Address, Call, Compared, Verdict},
};
use crate::{
    diff::{Problem, ProblemCode},
    template::{Text, Value},
};

/// An export whose importers would stop the deployment.
pub struct BlockedExport {
    pub name: Text,
    /// The names of the stacks that import it now.
    pub importers: Vec<Text>,
    /// Who imports it, and what becomes of it.
    pub clause: String,
    /// If it is not withdrawn, its value changes.
    pub is_withdrawn: bool,
    /// Its deployed value, if a message may quote that.
    pub value: Option<Text>,
}

/// The exports that a stack's new template imports.
pub struct Imports {
    pub names: HashSet<Text>,
    /// Whether the template surely reads nothing else from another stack.
    pub is_complete: bool,
}

pub(super) fn verdicts(call: &Call<'_>) -> Vec<(Address, Verdict)> {
    let place = |stack: &Compared<'_>| call.site(stack.address.tree).map(|site| (&site.account, &site.region));
    let by_name: HashMap<_, &Compared<'_>> =
        call.stacks.iter().map(|stack| ((stack.name, place(stack)), stack)).collect();
    let mut verdicts = Vec::new();
    for stack in &call.stacks {
        for export in &stack.delta.blocked_exports {
            let importers = export.importers.iter().map(|name| by_name.get(&(Some(name), place(stack))).copied());
            let first =
                importers.collect::<Option<Vec<_>>>().and_then(|all| to_deploy_first(call, stack, export, &all));
            let problem =
                Problem::new(ProblemCode::ExportInUse, &export.clause, remedy(stack.delta.site.tool, export, first));
            verdicts.push((stack.address.clone(), Verdict::Fails(problem)));
        }
    }
    verdicts
}

/// The labels of the importers' top-level stacks, if each drops the import, and can be deployed before the producer.
fn to_deploy_first(
    call: &Call<'_>,
    producer: &Compared<'_>,
    export: &BlockedExport,
    importers: &[&Compared<'_>],
) -> Option<String> {
    let trees: IndexSet<usize> = importers.iter().map(|importer| importer.address.tree).collect();
    let claims =
        call.stacks.iter().filter(|stack| !trees.contains(&stack.address.tree)).flat_map(|it| &it.delta.claims);
    let new_exports = claims.filter(|claim| matches!(claim.kind, Kind::Export) && claim.role == Role::Takes);
    let mut lacking: Vec<&str> =
        new_exports.filter_map(|claim| Some(claim.held.as_ref()?.written.last()?.as_str())).collect();
    lacking.push(&export.name);
    let can_go_first = call.stacks.iter().filter(|stack| trees.contains(&stack.address.tree)).all(|stack| {
        stack
            .delta
            .imports
            .as_ref()
            .is_some_and(|it| it.is_complete && !lacking.iter().any(|name| it.names.contains(*name)))
    });
    let labels: Vec<&str> = trees.iter().map(|tree| call.label(*tree)).collect();
    (can_go_first && !trees.contains(&producer.address.tree)).then(|| labels.join(" "))
}

fn remedy(tool: Tool, export: &BlockedExport, to_deploy_first: Option<String>) -> String {
    if let Some(labels) = to_deploy_first {
        return format!(
            "run `cdk deploy --exclusively {labels}` first, which drops the import, and then deploy the rest"
        );
    }
    let importers = export.importers.join(", ");
    let name = Value::from(export.name.clone());
    let value = export.value.clone().map_or("ITS_DEPLOYED_VALUE".to_owned(), |value| Value::from(value).to_string());
    match (tool, export.is_withdrawn) {
        (Tool::Cdk, true) => format!(
            "keep the export with `this.exportValue({value}, {{ name: {name} }})` in this stack, and remove that line once \
             {importers} no longer has the import"
        ),
        (Tool::Template, true) => format!(
            "keep an output with `Value: {value}` and `Export: {{ Name: {name} }}`, and remove it once {importers} no \
             longer has the import"
        ),
        (Tool::Cdk, false) => format!(
            "first put the value {value} in place of the reference in {importers}, and deploy that with `cdk deploy \
             --exclusively`; then deploy this stack, and restore the reference"
        ),
        (Tool::Template, false) => format!(
            "first deploy {importers} with the value {value} in place of the Fn::ImportValue; then deploy this stack, and \
             restore the import"
        ),
    }
}
