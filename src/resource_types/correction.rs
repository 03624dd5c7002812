//! The form of a correction to the generated data on updates. `corrections.rs` has the rows.

use super::Replaces;

/// What a change at some paths does, where the generated data is wrong or says less.
///
/// A correction takes the place of the generated data at its paths and inside them. Where the paths of two corrections
/// are nested, the inner path wins.
#[derive(Debug)]
pub struct Correction {
    /// Dotted paths under `Properties`, with `*` for any item or key.
    pub paths: &'static [&'static str],
    /// The first case whose conditions all hold gives the answer.
    pub cases: &'static [(&'static [Condition], Replaces)],
    /// The answer if no case holds.
    pub otherwise: Replaces,
    /// Who says so.
    pub source: &'static str,
}

/// Something that the deployed and the new definition of a resource show.
///
/// Some conditions have a dotted path from the top of the definition, such as `UpdatePolicy.EnableVersionUpgrade`. The
/// others are about the value at the correction's own path, which must then have no `*`.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// Only the new definition has a value.
    Added,
    /// Only the deployed definition has a value.
    Removed,
    /// The deployed value is absent, an empty text or an empty list.
    WasBlank,
    /// The new value is absent, an empty text or an empty list.
    IsBlank,
    /// The value goes from the first text to the second text.
    Moves(&'static str, &'static str),
    /// The new value is this text.
    Becomes(&'static str),
    /// The two texts differ only in their capitals.
    Recased,
    /// The two texts are the same up to this separator, as `t3.small` and `t3.large` are up to the dot.
    KeepsStart(char),
    /// Both values name the same thing, each by its name, by its ARN or by being absent.
    KeepsName {
        /// What stands before the name in an ARN.
        after: &'static str,
        /// The name that an absent value stands for.
        default: &'static str,
    },
    /// Both lists have the same items.
    Reordered,
    /// Both lists have an item with the same `key`, and the two items differ in `member`.
    ItemEdited {
        /// The member that tells the items of the list apart.
        key: &'static str,
        /// The member that is compared.
        member: &'static str,
    },
    /// The deployed definition has this text at this path. The text of a boolean is `true` or `false`.
    Was(&'static str, &'static str),
    /// The new definition has this text at this path.
    Is(&'static str, &'static str),
    /// Either definition has a value at this path.
    Set(&'static str),
    /// The deployed definition has no value at this path.
    WasUnset(&'static str),
    /// The text at this path of the deployed definition starts with one of these texts.
    StartedWith(&'static str, &'static [&'static str]),
}

impl Condition {
    /// The path, from the top of a definition, that the condition reads in place of the correction's own path.
    pub fn context_path(&self) -> Option<&'static str> {
        match *self {
            Self::Was(path, _)
            | Self::Is(path, _)
            | Self::Set(path)
            | Self::WasUnset(path)
            | Self::StartedWith(path, _) => Some(path),
            _ => None,
        }
    }
}

impl Correction {
    /// The paths, from the top of a definition, that the conditions read.
    pub fn context_paths(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.cases.iter().flat_map(|(conditions, _)| *conditions).filter_map(Condition::context_path)
    }
}

/// A correction with no condition.
pub(super) const fn any_change(paths: &'static [&'static str], replaces: Replaces, source: &'static str) -> Correction {
    Correction { paths, cases: &[], otherwise: replaces, source }
}
