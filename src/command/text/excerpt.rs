//! The parts of two long texts that differ, with a little of what stands around them.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffOp, DiffTag};

use super::line::{Line, Style};

/// A line that is longer than this loses what is far from any difference.
const LONGEST_WHOLE_LINE: usize = 100;
const CONTEXT_LINES: usize = 1;
/// Each word, and each character between words, is a token.
const CONTEXT_TOKENS: usize = 10;
/// After this, the rest of two texts is shown as replaced, which is true but longer.
const PATIENCE: Duration = Duration::from_millis(200);

/// Text with an escape for each control character, so that a change in one can be seen.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            control if control.is_control() => shown.extend(control.escape_default()),
            other => shown.push(other),
        }
    }
    shown
}

pub fn removed(line: Line) -> Line {
    Line::of(Style::Old, "- ").followed_by(line)
}

pub fn added(line: Line) -> Line {
    Line::of(Style::New, "+ ").followed_by(line)
}

fn edits(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
}

pub fn differing_parts(before: &str, after: &str) -> Vec<Line> {
    let old: Vec<&str> = before.split('\n').collect();
    let new: Vec<&str> = after.split('\n').collect();
    let mut lines = Vec::new();
    for (index, hunk) in similar::group_diff_ops(edits(&old, &new), CONTEXT_LINES).into_iter().enumerate() {
        if index > 0 {
            lines.push(Line::of(Style::Aside, "  …"));
        }
        for edit in hunk {
            let old_lines = old.get(edit.old_range()).unwrap_or_default();
            let new_lines = new.get(edit.new_range()).unwrap_or_default();
            if edit.tag() == DiffTag::Equal {
                lines.extend(old_lines.iter().map(|line| context_line(line)));
            } else if old_lines.len() == new_lines.len() {
                lines.extend(old_lines.iter().zip(new_lines).flat_map(|(old, new)| edited_line(old, new)));
            } else {
                lines.extend(old_lines.iter().map(|line| removed(Line::of(Style::Old, visible(line)))));
                lines.extend(new_lines.iter().map(|line| added(Line::of(Style::New, visible(line)))));
            }
        }
    }
    lines
}

fn context_line(line: &str) -> Line {
    let start: String = line.chars().take(LONGEST_WHOLE_LINE).collect();
    let cut = if start.len() < line.len() { "…" } else { "" };
    Line::indented(2).with(Style::Aside, visible(&start) + cut)
}

fn tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut word_start = 0;
    for (index, separator) in line.match_indices(|character: char| !character.is_alphanumeric()) {
        tokens.extend(line.get(word_start..index));
        tokens.push(separator);
        word_start = index + separator.len();
    }
    tokens.extend(line.get(word_start..));
    tokens.retain(|token| !token.is_empty());
    tokens
}

/// A removed and an added line for each place where the two differ. Only the words that differ have colour.
fn edited_line(before: &str, after: &str) -> Vec<Line> {
    let old = tokens(before);
    let new = tokens(after);
    let is_long = before.chars().count().max(after.chars().count()) > LONGEST_WHOLE_LINE;
    let context = if is_long { CONTEXT_TOKENS } else { LONGEST_WHOLE_LINE };
    let mut lines = Vec::new();
    for hunk in similar::group_diff_ops(edits(&old, &new), context) {
        lines.push(removed(side_of(&hunk, &old, DiffOp::old_range, Style::Old)));
        lines.push(added(side_of(&hunk, &new, DiffOp::new_range, Style::New)));
    }
    lines
}

fn side_of(hunk: &[DiffOp], tokens: &[&str], range_of: fn(&DiffOp) -> Range<usize>, style: Style) -> Line {
    let start = hunk.first().map_or(0, |first| range_of(first).start);
    let end = hunk.last().map_or(0, |last| range_of(last).end);
    let mut line = left_out(tokens.get(..start).unwrap_or_default());
    for edit in hunk {
        let text = tokens.get(range_of(edit)).unwrap_or_default().concat();
        line = line.with(if edit.tag() == DiffTag::Equal { Style::Plain } else { style }, visible(&text));
    }
    line.followed_by(left_out(tokens.get(end..).unwrap_or_default()))
}

/// What stands for the tokens on one side of a hunk. A few, such as `arn:aws:`, are not worth leaving out.
fn left_out(tokens: &[&str]) -> Line {
    if tokens.len() > CONTEXT_TOKENS {
        Line::of(Style::Aside, "…")
    } else {
        Line::of(Style::Plain, visible(&tokens.concat()))
    }
}
