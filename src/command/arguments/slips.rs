//! A slip in `--parameter` leaves a value, which may be a secret, where a stack or a file belongs: `Pw= hunter2`,
//! `A=1 Pw=hunter2`, `Pw=two words`. No error quotes such a word.

use super::Flag;

const DETACHED_VALUE: &str =
    "A word follows --parameter KEY=; take out the space before a value, or give the stack first";
const NOTE: &str = "a word is left out, since it may be a parameter's value: give each KEY=VALUE a --parameter of its \
                    own, and quote a value with a space";

/// The words that may be a parameter's value, or a part of one.
#[derive(Default)]
pub struct Slips(Vec<String>);

impl Slips {
    pub(super) fn note_value(&mut self, flag: Flag, value: &str) {
        if matches!(flag, Flag::Parameter | Flag::ParametersFile) && value.contains('=') {
            self.0.push(value.to_owned());
        }
    }

    /// Refuses a word that directly follows `--parameter KEY=`, since AWS would get that word as a stack's name.
    pub(super) fn note_stack(
        &mut self,
        word: &str,
        last_flag: Option<&(Flag, String)>,
        is_adjacent: bool,
    ) -> Result<(), String> {
        let pair = last_flag.filter(|(flag, _)| *flag == Flag::Parameter).map(|(_, pair)| pair);
        if is_adjacent && pair.and_then(|pair| pair.split_once('=')).is_some_and(|(_, value)| value.is_empty()) {
            return Err(DETACHED_VALUE.to_owned());
        }
        if !word.is_empty() && (pair.is_some() || word.contains('=')) {
            self.0.push(word.to_owned());
        }
        Ok(())
    }

    pub fn screen(&self, message: String) -> String {
        let screened = self.0.iter().fold(message.clone(), |text, slip| without_word(&text, slip));
        if screened == message { message } else { format!("{screened} ({NOTE})") }
    }
}

/// Replaces `word` wherever it is not a part of a longer word.
fn without_word(text: &str, word: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    let mut screened = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let after_word =
            rest.strip_prefix(word).filter(|after| !screened.ends_with(is_in_word) && !after.starts_with(is_in_word));
        screened.push(if after_word.is_some() { '…' } else { first });
        rest = after_word.or(rest.get(first.len_utf8()..)).unwrap_or_default();
    }
    screened
}
