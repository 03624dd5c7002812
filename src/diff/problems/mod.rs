//! The passes that find the problems which no one stack shows, and keep as problems only those that are certain.

mod claim;
mod exports;
mod names;
mod sites;
mod taken;
mod taken_wording;

pub use claim::{Claim, Held, InAccount, Kind, Role, Term};
pub use exports::{BlockedExport, Imports};
use indexmap::{IndexMap, IndexSet};
pub use names::{FullName, NameUse};
use sites::Call;
pub use sites::{Site, Tool};

use super::delta::{StackComparison, StackOutcome};
use crate::{report::Warning, template::Text};

pub(super) fn find(stacks: &mut IndexMap<Text, StackComparison>) {
    let verdicts = exports::verdicts(&Call::of(stacks));
    sites::record(stacks, verdicts);
    for stack in stacks.values_mut() {
        find_replaced_names(stack);
    }
    let verdicts = taken::verdicts(&Call::of(stacks));
    sites::record(stacks, verdicts);
    stacks.values_mut().for_each(keep_what_is_certain);
}

/// Gives the unique names that come and go in a stack and in those nested in it, for its parent to check.
fn find_replaced_names(stack: &mut StackComparison) -> Vec<NameUse> {
    let StackOutcome::Compared(delta) = &mut stack.outcome else { return Vec::new() };
    let mut uses: Vec<NameUse> = delta.resources.values_mut().filter_map(|resource| resource.name.take()).collect();
    for (logical_id, nested) in &mut delta.nested {
        uses.extend(find_replaced_names(nested).into_iter().map(|name_use| name_use.within(logical_id)));
    }
    delta.problems.extend(names::clashes(&uses, delta.site.tool, &mut stack.warnings));
    uses
}

fn keep_what_is_certain(stack: &mut StackComparison) {
    let StackOutcome::Compared(delta) = &mut stack.outcome else { return };
    delta.nested.values_mut().for_each(keep_what_is_certain);
    let problems: IndexSet<_> = delta.problems.drain(..).collect();
    for problem in problems {
        // The status stops any template.
        if delta.is_surely_deployed || problem.code == super::ProblemCode::StackNotUpdatable {
            delta.problems.push(problem);
        } else {
            stack.warnings.push(Warning::MayFail(problem.clause()));
        }
    }
}
