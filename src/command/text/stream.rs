//! Text as a stream gets it: in colour or not, and with no character that a terminal would obey.

use serde::Deserialize;
use ts_rs::TS;

use super::{Line, Style};

#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    pub is_terminal: bool,
    pub has_colour: bool,
}

impl Stream {
    pub fn line(self, line: &Line) -> String {
        let painted = |(style, text): &(Style, String)| match ansi_code(*style).filter(|_| self.has_colour) {
            Some(code) => format!("\x1b[{code}m{}\x1b[0m", escaped(text, &[])),
            None => escaped(text, &[]),
        };
        format!("{}\n", line.spans().iter().map(painted).collect::<String>().trim_end())
    }

    /// A pipe or a file gets the exact text.
    pub fn data(self, text: String) -> String {
        if self.is_terminal { escaped(&text, &['\n', '\t']) } else { text }
    }
}

fn ansi_code(style: Style) -> Option<u8> {
    match style {
        Style::Plain => None,
        Style::Strong => Some(1),
        Style::Aside => Some(2),
        Style::Danger | Style::Old => Some(31),
        Style::Good | Style::New => Some(32),
        Style::Caution => Some(33),
    }
}

/// Whether a character moves the cursor, starts a command, or changes the order in which text is shown.
fn is_control(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{206f}')
}

/// Shows each control character that is not `kept` as an escape, such as `\u009b`.
fn escaped(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) && !kept.contains(&letter) {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Text from a template or from AWS, made fit for a message: one line, with each control character replaced.
pub fn printable(text: &str) -> String {
    let lines: Vec<&str> = text.split('\n').map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ").replace(is_control, "\u{fffd}")
}
