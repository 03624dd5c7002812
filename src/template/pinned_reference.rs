//! CloudFormation may add a version and a time to an SSM reference that has no version, in the processed template:
//! `{{resolve:ssm:NAME}}` becomes `{{resolve:ssm:NAME:3:1776856803514}}`.

use std::borrow::Cow;

use super::{number::is_all_digits, split_at_reference};

/// The SSM name and the version in `NAME:VERSION:TIME`.
pub(super) fn split_pinned(text: &str) -> Option<(&str, &str)> {
    let (versioned, time) = text.rsplit_once(':')?;
    let (name, version) = versioned.rsplit_once(':')?;
    (is_all_digits(version) && is_all_digits(time)).then_some((name, version))
}

/// `text`, with each pinned reference as its author wrote it.
pub fn unpinned(text: &str) -> Cow<'_, str> {
    if !text.contains("{{resolve:ssm") {
        return text.into();
    }
    let mut written = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, reference, after)) = split_at_reference(rest) {
        written += before;
        let inside = reference.strip_suffix("}}").filter(|inside| inside.starts_with("{{resolve:ssm"));
        // The start of a pinned reference has two colons of its own, so `{{resolve:ssm:7:1}}` is not pinned.
        match inside.and_then(split_pinned).filter(|(start, _)| start.matches(':').count() == 2) {
            Some((start, _)) => written.extend([start, "}}"]),
            None => written += reference,
        }
        rest = after;
    }
    (written + rest).into()
}
