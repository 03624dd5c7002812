//! The changes of one resource: the short ones as a table, and each long one as lines under its path.

use crate::{
    command::text::{
        Line, Style,
        excerpt::{added, differing_parts, removed},
        values,
    },
    compare::{Likeness, Side, dotted_path},
    template::{Value, json},
};

const INDENT: usize = 6;
const GAP: usize = 2;
/// A row whose path and values are wider than this is spread over several lines.
const WIDEST_ROW: usize = 100;
/// A path or a pair of values that is wider than this does not move the column after it.
const WIDEST_COLUMN: usize = 44;
const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 400;

pub struct Row<'a> {
    pub path: String,
    pub before: Option<&'a Value>,
    pub after: Option<&'a Value>,
    pub notes: Line,
}

/// A row with its values laid out.
struct Laid {
    path: Line,
    /// `before → after`, if that is short.
    beside: Line,
    below: Vec<Line>,
    notes: Line,
}

pub fn lines<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Vec<Line> {
    let laid: Vec<Laid> = rows.into_iter().flat_map(lay_out_parts).collect();
    let column = |width_of: fn(&Laid) -> usize| {
        let short_rows = laid.iter().filter(|row| row.below.is_empty());
        short_rows.map(width_of).filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let path_width = column(|row| row.path.width());
    let values_width = column(|row| row.beside.width());

    let mut lines = Vec::new();
    for Laid { path, beside, below, notes } in laid {
        let has_notes = notes.width() > 0;
        let mut line = Line::indented(INDENT);
        if below.is_empty() {
            line = line.followed_by(path.padded_to(path_width)).followed_by(Line::indented(GAP));
            line = line.followed_by(if has_notes { beside.padded_to(values_width) } else { beside });
        } else {
            line = line.followed_by(path);
        }
        if has_notes {
            line = line.followed_by(Line::indented(GAP)).followed_by(notes);
        }
        lines.push(line);
        lines.extend(below.into_iter().map(|line| Line::indented(INDENT + GAP).followed_by(line)));
    }
    lines
}

/// The JSON object or list in a string.
fn document_in(value: Option<&Value>) -> Option<Value> {
    json::parse(value?.as_text()?).ok().filter(Value::is_container)
}

/// JSON in a string gets a row for each value in it that differs. If none does, it is compared as text.
fn lay_out_parts(row: Row<'_>) -> Vec<Laid> {
    let (Some(before), Some(after)) = (document_in(row.before), document_in(row.after)) else {
        return vec![lay_out(row)];
    };
    let before = Side::known(&before);
    let after = Side::known(&after);
    let differences = Likeness::default().differences(Vec::new(), &before, &after);
    if differences.is_empty() {
        return vec![lay_out(row)];
    }
    let mut laid = Vec::new();
    for difference in differences {
        laid.push(lay_out(Row {
            path: format!("{} › {}", row.path, dotted_path(&difference.path)),
            before: difference.before.shown().as_ref(),
            after: difference.after.shown().as_ref(),
            notes: row.notes.clone(),
        }));
    }
    laid
}

fn lay_out(Row { path, before, after, notes }: Row<'_>) -> Laid {
    let path = Line::default().with(Style::Plain, path);
    let beside =
        values::inline(before, Style::Old).with(Style::Aside, " → ").followed_by(values::inline(after, Style::New));
    let has_line_break =
        before.iter().chain(&after).any(|side| values::text_of(side).is_some_and(|text| text.contains('\n')));
    if !has_line_break && path.width().min(WIDEST_COLUMN) + beside.width() <= WIDEST_ROW - INDENT {
        return Laid { path, beside, below: Vec::new(), notes };
    }

    let below = match (before.and_then(values::text_of), after.and_then(values::text_of)) {
        (Some(before), Some(after)) if before != after => cut(differing_parts(before, after)),
        _ => {
            let old = before.into_iter().flat_map(|value| values::block(value, Style::Old)).map(removed);
            let new = after.into_iter().flat_map(|value| values::block(value, Style::New)).map(added);
            [cut(old.collect()), cut(new.collect())].concat()
        }
    };
    Laid { path, beside: Line::default(), below, notes }
}

/// Keeps one huge value from burying the other changes.
fn cut(mut lines: Vec<Line>) -> Vec<Line> {
    for line in lines.iter_mut().filter(|line| line.width() > LONGEST_LINE) {
        let note = format!("… and {} more characters, which --format json has", line.width() - LONGEST_LINE);
        *line = line.start(LONGEST_LINE).with(Style::Aside, note);
    }
    if lines.len() > MOST_LINES + 1 {
        let note = format!("  … and {} more lines, which --format json has", lines.len() - MOST_LINES);
        lines.truncate(MOST_LINES);
        lines.push(Line::default().with(Style::Aside, note));
    }
    lines
}
