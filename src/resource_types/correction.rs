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
/// The first three are about the value at the correction's own path, which must then have no `*`. The others have a
/// dotted path from the top of the definition, such as `UpdatePolicy.EnableVersionUpgrade`.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// Only the new definition has a value.
    Added,
    /// Only the deployed definition has a value.
    Removed,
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
}

impl Correction {
    /// The paths, from the top of a definition, that the conditions read.
    pub fn context_paths(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.cases.iter().flat_map(|(conditions, _)| *conditions).filter_map(|condition| match *condition {
            Condition::Was(path, _) | Condition::Is(path, _) | Condition::Set(path) => Some(path),
            Condition::Added | Condition::Removed | Condition::ItemEdited { .. } => None,
        })
    }
}
