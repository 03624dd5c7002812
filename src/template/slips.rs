//! Common slips in a template file. A parser stops on or near the line of a slip, but does not name the slip.

use super::position;
use crate::error::{Error, Position};

/// The error that names the slip behind a syntax error, or that error itself if no slip is near.
pub fn explain(error: Error, text: &str) -> Error {
    let Error::InvalidTemplate { position: Some(stop), .. } = error else { return error };
    let nearby_lines = position::lines(text).zip(1..).skip(stop.line.saturating_sub(2)).take(3);
    for (content, line) in nearby_lines {
        if let Some(slip) = slip_in(content, line == stop.line) {
            return Error::invalid_template(slip, Some(Position { line, column: 1 }));
        }
    }
    error
}

fn slip_in(line: &str, parser_stopped_here: bool) -> Option<&'static str> {
    let content = line.trim_start_matches(' ');
    if line.starts_with("```") {
        Some("this is a Markdown fence; remove it")
    } else if line.starts_with("<<<<<<< ") {
        Some("a merge conflict starts here; resolve it")
    } else if content.starts_with('\u{a0}') || content.contains(":\u{a0}") {
        Some("a no-break space (U+00A0) stands for a space; replace it")
    } else if parser_stopped_here && has_two_tags_in_a_row(content) {
        Some("a value can have only one short tag; write the outer function in its long form, such as `Fn::Base64:`")
    } else {
        None
    }
}

fn has_two_tags_in_a_row(line: &str) -> bool {
    let words = line.split(' ');
    words.clone().zip(words.skip(1)).any(|(word, next)| word.starts_with('!') && next.starts_with('!'))
}
