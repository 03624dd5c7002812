//! Whether a diff fails the command. What could not be compared never passes a gate.

use super::outline::{Outline, Section};

/// The changes that `--fail-on` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailOn {
    Any,
    /// A resource that holds data goes, is replaced, or loses a replica or its policy, certainly or not.
    Destructive,
}

/// Why the exit status is 2, if it is.
pub fn failure(outline: &Outline<'_>, fail_on: &[FailOn]) -> Option<&'static str> {
    let any_section = |fails: fn(&Section<'_>) -> bool| outline.sections.iter().any(fails);
    if any_section(|section| section.problems.iter().any(|problem| !problem.is_accepted)) {
        Some("The deployment would fail.")
    } else if fail_on.contains(&FailOn::Destructive) && any_section(puts_data_at_risk) {
        Some("With --fail-on destructive, a change that puts data at risk fails the command; --accept lets one pass.")
    } else if fail_on.contains(&FailOn::Any) && any_section(has_change) {
        Some("With --fail-on any, a change fails the command.")
    } else if !fail_on.is_empty() && any_section(|section| section.gaps.iter().any(|gap| !gap.is_accepted)) {
        Some("With --fail-on, a diff that is not complete fails the command; --accept lets a part pass unchecked.")
    } else {
        None
    }
}

fn puts_data_at_risk(section: &Section<'_>) -> bool {
    section.entries.iter().any(|entry| entry.puts_data_at_risk && !entry.is_accepted)
}

fn has_change(section: &Section<'_>) -> bool {
    let has_own_change = !section.diff.outputs.is_empty() || !section.diff.settings.is_empty();
    (has_own_change && !section.is_accepted) || section.entries.iter().any(|entry| !entry.is_accepted)
}
