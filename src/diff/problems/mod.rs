//! The pass that finds the problems which no one resource shows, and keeps as problems only those that are certain.

mod names;

use indexmap::{IndexMap, IndexSet};
pub use names::{FullName, NameUse};

use super::delta::{StackComparison, StackOutcome};
use crate::{report::Warning, template::Text};

pub(super) fn find(stacks: &mut IndexMap<Text, StackComparison>) {
    for stack in stacks.values_mut() {
        find_in_tree(stack);
    }
}

/// Gives the unique names that come and go in a stack and in those nested in it, for its parent to check.
fn find_in_tree(stack: &mut StackComparison) -> Vec<NameUse> {
    let StackOutcome::Compared(delta) = &mut stack.outcome else { return Vec::new() };
    let mut uses: Vec<NameUse> = delta.resources.values_mut().filter_map(|resource| resource.name.take()).collect();
    for (logical_id, nested) in &mut delta.nested {
        uses.extend(find_in_tree(nested).into_iter().map(|name_use| name_use.within(logical_id)));
    }
    let problems: IndexSet<_> = delta.problems.drain(..).chain(names::clashes(&uses, &mut stack.warnings)).collect();
    if delta.is_surely_deployed {
        delta.problems.extend(problems);
    } else {
        let clauses = problems.into_iter().map(|problem| problem.message.trim_end_matches('.').to_owned());
        stack.warnings.extend(clauses.map(Warning::MayFail));
    }
    uses
}
