//! `--diff`: what a deployment would do, as text for a person, and whether that fails the command.

mod accepted;
mod changes;
mod fates;
mod gate;
mod outline;
mod text;

use indexmap::IndexSet;

pub use self::gate::FailOn;
use self::{accepted::Accepted, outline::Outline};
use super::{arguments::Flag, output::Printer, text::Style};
use crate::driver::AppDiff;

/// `stacks` has the top-level stacks by id. The error says why `--accept` cannot be applied.
pub fn print(stacks: &AppDiff, printer: &mut Printer<'_>) -> Result<(), String> {
    let flags = printer.flags;
    let accepted = Accepted::of(stacks, &flags.values(Flag::Accept).collect::<Vec<_>>())?;
    let outline = Outline::of(stacks, &accepted, flags.is_app());
    let mut warnings = IndexSet::new();
    for section in &outline.sections {
        let sentences = section.warnings().map(|warning| warning.sentence(flags.audience()));
        warnings.extend(sentences.map(|sentence| outline.said_of(section, &sentence)));
    }
    warnings.extend(accepted.unused.iter().map(|value| format!("--accept {value:.255} fits no finding.")));

    if flags.has(Flag::Format) {
        for warning in outline.gaps().into_iter().map(|gap| gap.message).chain(warnings) {
            printer.warn(&warning);
        }
        printer.print_result(flags.has(Flag::Stats));
    } else {
        let mut lines = text::lines(&outline, &warnings);
        // A pipe gets the cost only with `--stats`, so that the same deployment always prints the same text.
        if (printer.streams.stdout.is_terminal || flags.has(Flag::Stats))
            && let Some(sum) = lines.pop()
        {
            lines.push(sum.with(Style::Aside, format!(" {}", printer.cost(outline.sections.len()))));
        }
        printer.print_lines(&lines);
    }
    if let Some(failure) = gate::failure(&outline, &flags.fail_on().unwrap_or_default()) {
        printer.fail_check(Some(failure));
    }
    Ok(())
}
