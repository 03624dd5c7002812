//! The lines of a diff: what was not compared, each stack with its problems and changes, the warnings, and the sum.

use indexmap::IndexSet;

use super::{
    changes::{self, Row},
    fates::{self, predicate, sign},
    outline::{Entry, Outline, Remark, Section},
};
use crate::{
    Replaces,
    command::text::{Line, Style, counted, values},
    diff::{Action, Change, OutputDiff, SettingChange},
    report::{Origin, OriginKind},
};

const MOST_CAUSES: usize = 3;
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

pub fn lines(outline: &Outline<'_>, warnings: &IndexSet<String>) -> Vec<Line> {
    let mut lines = Vec::new();
    let gaps = outline.gaps();
    if !gaps.is_empty() {
        lines.push(Line::default().with(Style::Strong, "Not compared"));
        lines.extend(gaps.iter().map(|gap| remark_line('?', gap)));
    }
    for section in outline.sections.iter().filter(|section| section.has_changes() || !section.problems.is_empty()) {
        lines.push(heading(section));
        for problem in &section.problems {
            lines.push(remark_line('!', problem));
            lines.extend(problem.remedy.iter().map(|remedy| Line::indented(4).with(Style::Plain, remedy)));
        }
        for entry in &section.entries {
            lines.push(resource_line(entry));
            lines.extend(changes::lines(entry.changes.iter().map(|change| row_of(change, section, outline))));
        }
        for (name, output) in &section.diff.outputs {
            lines.extend(output_lines(name, output));
        }
        lines.extend(setting_lines(&section.diff.settings));
    }
    let warning_line = |warning: &String| Line::default().with(Style::Caution, "Warning: ").with(Style::Plain, warning);
    lines.extend(warnings.iter().map(warning_line));
    lines.push(sum(outline, gaps.len()));
    lines
}

fn marked(line: Line, is_accepted: bool) -> Line {
    if is_accepted { line.with(Style::Good, " (accepted)") } else { line }
}

fn remark_line(sign: char, remark: &Remark) -> Line {
    marked(Line::indented(2).with(Style::Danger, format!("{sign} {}", remark.message)), remark.is_accepted)
}

fn heading(section: &Section<'_>) -> Line {
    let mut line = Line::default().with(Style::Strong, &section.heading);
    if !section.diff.deployed {
        line = line.with(Style::Plain, " (a new stack)");
    }
    if !section.problems.is_empty() {
        line = line.with(Style::Danger, ": the deployment would fail");
    }
    marked(line, section.is_accepted)
}

fn resource_line(entry: &Entry<'_>) -> Line {
    let resource_type = format!(" ({})", entry.resource.resource_type);
    let line = sign(entry.resource.action).with(Style::Strong, &entry.name).with(Style::Aside, resource_type);
    marked(line.followed_by(fates::of(entry)), entry.is_accepted)
}

fn setting_lines(settings: &[SettingChange]) -> Vec<Line> {
    if settings.is_empty() {
        return Vec::new();
    }
    let rows = settings.iter().map(|SettingChange { path, before, after }| Row {
        path: path.clone(),
        before: before.as_ref(),
        after: after.as_ref(),
        notes: Line::default(),
    });
    std::iter::once(sign(Action::Update).with(Style::Strong, "The stack itself")).chain(changes::lines(rows)).collect()
}

fn output_lines(name: &str, output: &OutputDiff) -> Vec<Line> {
    let mut line = sign(output.action).with(Style::Plain, "Output ").with(Style::Strong, name);
    line = line.with(Style::Plain, predicate(output.action));
    let mut notes = Line::default();
    if !output.imported_by.is_empty() {
        notes = notes.with(Style::Danger, format!("(imported by {})", output.imported_by.join(", ")));
    }
    if output.action == Action::Update
        && output.before == output.after
        && !output.before.iter().any(values::has_unknown)
    {
        return vec![line.with(Style::Plain, " changes its export ").followed_by(notes)];
    }
    if output.before.is_none() && output.after.iter().any(values::has_unknown) {
        return vec![line];
    }
    let row = Row { path: "Value".to_owned(), before: output.before.as_ref(), after: output.after.as_ref(), notes };
    std::iter::once(line).chain(changes::lines([row])).collect()
}

fn row_of<'a>(change: &'a Change, section: &Section<'_>, outline: &Outline<'_>) -> Row<'a> {
    let mut roots = IndexSet::new();
    add_root_causes(&change.causes, &mut IndexSet::new(), &mut roots, &|origin| cause_name(origin, section, outline));
    let mut causes: Vec<String> = roots.iter().take(MOST_CAUSES).cloned().collect();
    if roots.len() > MOST_CAUSES {
        causes.push(format!("and {} more", roots.len() - MOST_CAUSES));
    }

    let mut notes = match change.replaces {
        Replaces::Yes => Line::default().with(Style::Danger, "(forces the replacement)"),
        Replaces::Maybe => Line::default().with(Style::Caution, "(may force a replacement)"),
        Replaces::No => Line::default(),
    };
    if !causes.is_empty() {
        let gap = if notes.width() > 0 { " " } else { "" };
        notes = notes.with(Style::Aside, format!("{gap}({})", causes.join(", ")));
    }
    let path = change.path.strip_prefix("Properties.").unwrap_or(&change.path).to_owned();
    Row { path, before: change.before.as_ref(), after: change.after.as_ref(), notes }
}

/// Adds the root causes of a change. A repeated origin is listed without its causes, so it only looks like a root.
fn add_root_causes(
    origins: &[Origin],
    seen: &mut IndexSet<String>,
    roots: &mut IndexSet<String>,
    name_of: &impl Fn(&Origin) -> String,
) {
    for origin in origins {
        let is_new = seen.insert(format!("{:?} {:?} {}", origin.kind, origin.stack, origin.name));
        if is_new && origin.from.is_empty() {
            roots.insert(name_of(origin));
        }
        add_root_causes(&origin.from, seen, roots, name_of);
    }
}

fn cause_name(origin: &Origin, home: &Section<'_>, outline: &Outline<'_>) -> String {
    let section = match &origin.stack {
        Some(label) => outline.sections.iter().find(|section| section.label == label.as_str()),
        None => Some(home),
    };
    let other_stack = origin.stack.as_ref().map(|label| section.map_or(label.as_str(), |section| &section.heading));
    if matches!(origin.kind, OriginKind::Resource | OriginKind::Attribute) {
        let logical_id = origin.name.split('.').next().unwrap_or_default();
        let entry = section.and_then(|section| section.entries.iter().find(|entry| entry.logical_id == logical_id));
        let name = entry.map_or(logical_id, |entry| &entry.name);
        return other_stack.map_or_else(|| name.to_owned(), |stack| format!("{stack}/{name}"));
    }
    let noun = origin.kind.noun();
    match other_stack {
        Some(stack) => format!("{noun} {} of {stack}", origin.name),
        None => format!("{noun} {}", origin.name),
    }
}

fn sum(outline: &Outline<'_>, gaps: usize) -> Line {
    let sections = &outline.sections;
    let entries = sections.iter().flat_map(|section| &section.entries);
    let mut parts = Vec::new();
    for (action, words) in COUNTED_AS {
        let count = entries.clone().filter(|entry| entry.resource.action == action).count();
        if count > 0 {
            parts.push(format!("{count} {words}"));
        }
    }
    let outputs = sections.iter().map(|section| section.diff.outputs.len()).sum();
    if outputs > 0 {
        parts.push(counted(outputs, "output"));
    }
    let settings = sections.iter().map(|section| section.diff.settings.len()).sum();
    if settings > 0 {
        parts.push(counted(settings, "setting"));
    }
    if parts.is_empty() {
        parts.push(if gaps == 0 { "No changes" } else { "Nothing differs in what was compared" }.to_owned());
    }

    let mut line = Line::default().with(Style::Strong, parts.join(", "));
    let problems = sections.iter().map(|section| section.diff.problems.len()).sum();
    if problems > 0 {
        line = line.with(Style::Strong, ", ").with(Style::Danger, counted(problems, "problem"));
    }
    if gaps > 0 {
        line = line.with(Style::Strong, "; ").with(Style::Danger, format!("{} not compared", counted(gaps, "part")));
    }
    if outline.folded > 0 {
        line =
            line.with(Style::Aside, format!("; only CDK metadata differs in {}", counted(outline.folded, "resource")));
    }
    line
}
