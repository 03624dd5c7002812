//! Styled text for a person: lines, values, and the parts of two texts that differ.

pub mod excerpt;
mod line;
mod stream;
pub mod values;

pub use line::{Line, Style};
pub use stream::{Stream, escaped, printable};

/// Such as `1 output` or `2 outputs`.
pub fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

/// Such as `A, B, C and 2 more`.
pub fn abridged(names: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let names: indexmap::IndexSet<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let names: Vec<String> = names.into_iter().collect();
    match names.split_at_checked(most) {
        Some((shown, rest)) if rest.len() > 1 => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
