//! What a caller can choose of a report.

use serde::Deserialize;

use crate::command::arguments::{Flag, Flags};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for a marker and a footer.
const COMMENT_BYTES: usize = 65_000;
/// The verdict and the note on what is left out always fit into this.
const FEWEST_BYTES: usize = 1_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    #[serde(default)]
    pub verbose: bool,
    max_bytes: Option<usize>,
    pub source_url: Option<String>,
}

impl Layout {
    pub fn of(flags: &Flags) -> Result<Self, String> {
        let layout = Self {
            verbose: flags.has(Flag::Verbose),
            max_bytes: flags.value(Flag::MaxBytes).map(|digits| digits.parse().unwrap_or_default()),
            source_url: flags.value(Flag::SourceUrl).map(str::to_owned),
        };
        layout.check("--max-bytes", "--source-url").map(|()| layout)
    }

    /// The arguments are the caller's names for the two options.
    pub(super) fn check(&self, max_bytes: &str, source_url: &str) -> Result<(), String> {
        let is_web_address = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        if self.max_bytes() < FEWEST_BYTES {
            Err(format!("{max_bytes} must be a whole number from {FEWEST_BYTES}"))
        } else if !self.source_url.iter().all(is_web_address) {
            Err(format!("{source_url} must start with https:// or http://"))
        } else {
            Ok(())
        }
    }

    pub(super) fn max_bytes(&self) -> usize {
        self.max_bytes.unwrap_or(COMMENT_BYTES)
    }
}
