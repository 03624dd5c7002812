//! Stand-ins for parts of a text. Each is one character of Unicode's private planes, so a text that holds some can
//! still be joined, compared, and parsed as JSON.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::template::Text;

const FIRST: u32 = 0xF_0000;

/// What a symbol stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// This text, which names one existing thing. It is compared as text.
    Known(Text),
    /// The name of a thing that will be called this. It is compared as a symbol.
    Predicted(Text),
    /// The name that a new thing will be given, which no text has spelt out.
    MadeUp,
    /// The name of a thing, which other text may spell out.
    Unread,
    /// Some text with no wildcard, as a policy variable is.
    Variable,
    /// Any text, wildcards included.
    Anything,
}

/// The symbols of one comparison, each under an id of the caller's choice.
#[derive(Default)]
pub struct Symbols {
    by_id: IndexMap<String, Meaning>,
    is_overfull: bool,
}

impl Symbols {
    /// The symbol with this id. The first meaning that an id is given stays.
    pub fn symbol(&mut self, id: String, meaning: Meaning) -> char {
        let entry = self.by_id.entry(id);
        let letter = u32::try_from(entry.index()).ok().and_then(|index| char::from_u32(FIRST.checked_add(index)?));
        self.is_overfull |= letter.is_none();
        entry.or_insert(meaning);
        letter.unwrap_or(char::MAX)
    }

    /// Whether two ids had to share a symbol, so that no comparison can be trusted.
    pub fn is_overfull(&self) -> bool {
        self.is_overfull
    }

    /// Whether a character is of those that symbols are made from. The caller must replace any that its input holds.
    pub fn is_reserved(letter: char) -> bool {
        u32::from(letter) >= FIRST
    }

    pub fn meaning(&self, letter: char) -> Option<&Meaning> {
        let index = u32::from(letter).checked_sub(FIRST)?;
        self.by_id.get_index(index as usize).map(|(_, meaning)| meaning)
    }

    /// `text`, with each symbol whose text is known written out.
    pub fn spelt_out<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.is_ascii() {
            return text.into();
        }
        let mut spelt = String::new();
        for letter in text.chars() {
            match self.meaning(letter) {
                Some(Meaning::Known(known)) => spelt += known,
                _ => spelt.push(letter),
            }
        }
        spelt.into()
    }

    /// Whether some part of `text` may be anything at all.
    pub fn has_unknown(&self, text: &str) -> bool {
        text.chars().any(|letter| self.meaning(letter) == Some(&Meaning::Anything))
    }
}
