//! The first line of a report. It counts all that the diff has, whatever is folded or cut below it.

use indexmap::IndexSet;

use super::{access, outline::Outline};
use crate::{
    command::text::{Line, Style, counted},
    diff::{Action, Reach},
};

/// What each action is counted as, from the gravest down.
const COUNTED_AS: [(Action, &str); 8] = [
    (Action::Remove, "to remove"),
    (Action::MayRemove, "perhaps to remove"),
    (Action::Replace, "to replace"),
    (Action::MayReplace, "perhaps to replace"),
    (Action::Update, "to update"),
    (Action::MayUpdate, "perhaps to update"),
    (Action::Add, "to add"),
    (Action::MayAdd, "perhaps to add"),
];

pub fn of(outline: &Outline<'_>) -> Line {
    let gaps = outline.gaps().len();
    let changes = match changes(outline).join(", ") {
        counts if !counts.is_empty() => counts,
        _ if gaps == 0 => "No changes".to_owned(),
        _ => "Nothing differs in what was compared".to_owned(),
    };
    let mut line = Line::default();
    if outline.sections.iter().any(|section| !section.problems.is_empty()) {
        line = line.with(Style::Danger, "The deployment would fail. ");
    }
    line = line.with(Style::Strong, changes);
    for danger in dangers(outline, gaps) {
        line = line.with(Style::Strong, "; ").with(Style::Danger, danger);
    }
    if outline.folded > 0 {
        line =
            line.with(Style::Aside, format!("; only CDK metadata differs in {}", counted(outline.folded, "resource")));
    }
    line
}

fn changes(outline: &Outline<'_>) -> Vec<String> {
    let diffs = outline.sections.iter().map(|section| section.diff);
    let entries = outline.sections.iter().flat_map(|section| &section.entries);
    let actions = COUNTED_AS.iter().filter_map(|(action, words)| {
        let count = entries.clone().filter(|entry| entry.resource.action == *action).count();
        (count > 0).then(|| format!("{count} {words}"))
    });
    let others = some_of([
        (diffs.clone().map(|diff| diff.outputs.len()).sum(), "output", ""),
        (diffs.clone().map(|diff| diff.settings.len()).sum(), "setting", ""),
        (diffs.filter(|diff| diff.left_app).count(), "stack", " no longer in the app"),
    ]);
    actions.chain(others).collect()
}

fn dangers(outline: &Outline<'_>, gaps: usize) -> impl Iterator<Item = String> {
    let sections = outline.sections.iter();
    let gains = sections.clone().flat_map(|section| &section.access).filter(|(entry, _)| entry.change.broadens());
    let foreign =
        gains.filter(|(entry, _)| entry.reach <= Reach::OtherAccount).map(|(entry, _)| access::sentence(entry));
    some_of([
        (sections.clone().map(|section| section.problems.len()).sum(), "problem", ""),
        (sections.flat_map(|section| &section.entries).filter(|it| it.puts_data_at_risk).count(), "store", " at risk"),
        (foreign.collect::<IndexSet<_>>().len(), "opening", " to outside the account"),
        (gaps, "part", " not compared"),
    ])
}

/// Each row is a count, its noun and the words after the noun. A count of none is left out.
fn some_of<const N: usize>(rows: [(usize, &'static str, &'static str); N]) -> impl Iterator<Item = String> {
    rows.into_iter().filter(|(count, ..)| *count > 0).map(|(count, noun, rest)| counted(count, noun) + rest)
}
