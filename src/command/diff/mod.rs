//! `--diff`: what a deployment would do, as text for a person, and whether that fails the command.

mod accepted;
mod changes;
mod fates;
mod gate;
mod outline;
mod text;

use indexmap::IndexSet;
use serde::Serialize;

pub use self::gate::FailOn;
use self::{accepted::Accepted, outline::Outline};
use super::{Flags, text::Line};
use crate::driver::AppDiff;

#[derive(Default, Serialize)]
pub struct DiffReview {
    /// The whole text, warnings included. The last line sums up the others.
    lines: Vec<Line>,
    /// For a format that is not text: what was not compared, and the warnings.
    warnings: Vec<String>,
    /// Why `--accept` cannot be applied.
    refusal: Option<String>,
    /// Why the exit status is 2, if it is.
    failure: Option<&'static str>,
}

/// Reviews the top-level stacks of one call, which are given by their ids.
pub fn review_diff(stacks: &AppDiff, flags: &Flags) -> DiffReview {
    let accepted = match Accepted::of(stacks, &flags.accept) {
        Ok(accepted) => accepted,
        Err(refusal) => return DiffReview { refusal: Some(refusal), ..DiffReview::default() },
    };
    let outline = Outline::of(stacks, &accepted, flags.is_app);
    let mut warnings = IndexSet::new();
    for section in &outline.sections {
        let sentences = section.warnings().map(|warning| warning.sentence(flags.audience()));
        warnings.extend(sentences.map(|sentence| outline.said_of(section, &sentence)));
    }
    warnings.extend(accepted.unused.iter().map(|value| format!("--accept {value:.255} fits no finding.")));

    let gaps = outline.gaps().into_iter().map(|gap| gap.message);
    DiffReview {
        lines: text::lines(&outline, &warnings),
        warnings: gaps.chain(warnings).collect(),
        refusal: None,
        failure: gate::failure(&outline, &flags.fail_on),
    }
}
