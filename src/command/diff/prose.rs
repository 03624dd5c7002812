//! A line as inline Markdown. A sentence may hold any of a user's text, and a backslash does not stop a host from making
//! a mention, a link or an emoji of that. So only ordinary words stay outside a code span.

use crate::command::text::{Line, Style, escaped};

/// A longer number may be the hash of a commit, which a host links.
const LONGEST_NUMBER: usize = 6;

#[derive(Default)]
struct Writer {
    markdown: String,
    /// The text of the code span that is still open.
    code: String,
    /// The spaces after that text, which belong to the span if more code follows.
    spaces: String,
}

pub fn prose(line: &Line) -> String {
    let mut writer = Writer::default();
    for (style, text) in line.spans() {
        let text = escaped(text, &[]);
        if *style == Style::Strong {
            writer.add_code(&text);
        } else {
            writer.add_sentence(&text);
        }
    }
    writer.close_code();
    writer.markdown
}

impl Writer {
    /// The engine's own sentences have commands and code between backticks.
    fn add_sentence(&mut self, text: &str) {
        if text.matches('`').count() % 2 == 1 {
            return text.split_inclusive(' ').for_each(|word| self.add_word(word));
        }
        for (number, part) in text.split('`').enumerate() {
            if number % 2 == 1 {
                self.add_code(part);
            } else {
                part.split_inclusive(' ').for_each(|word| self.add_word(word));
            }
        }
    }

    fn add_word(&mut self, word: &str) {
        let inner = word.trim_start_matches('(');
        let core = inner.trim_end_matches([' ', ',', '.', ';', ':', ')']);
        if is_ordinary(core) {
            return self.add_plain(word);
        }
        self.add_plain(word.strip_suffix(inner).unwrap_or_default());
        self.add_code(core.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(core));
        self.add_plain(inner.strip_prefix(core).unwrap_or_default());
    }

    fn add_plain(&mut self, text: &str) {
        if !self.code.is_empty() && text.bytes().all(|byte| byte == b' ') {
            self.spaces += text;
        } else {
            self.close_code();
            self.markdown += text;
        }
    }

    fn add_code(&mut self, text: &str) {
        self.code += &std::mem::take(&mut self.spaces);
        self.code += text;
    }

    fn close_code(&mut self) {
        if !self.code.is_empty() {
            self.markdown += &code_span(&std::mem::take(&mut self.code));
        }
        self.markdown += &std::mem::take(&mut self.spaces);
    }
}

fn is_ordinary(word: &str) -> bool {
    let is_number = word.len() <= LONGEST_NUMBER && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_in_word = |byte: u8| byte.is_ascii_alphabetic() || b"'-".contains(&byte);
    is_number || (word.starts_with(|first: char| first.is_ascii_alphabetic()) && word.bytes().all(is_in_word))
}

/// `text` must have no control character.
pub fn code_span(text: &str) -> String {
    let ticks = backticks_around(text, 1);
    let padding = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A run of at least `fewest` backticks that is longer than any run in `text`.
pub fn backticks_around(text: &str, fewest: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}
