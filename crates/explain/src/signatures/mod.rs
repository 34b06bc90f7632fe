//! The wordings of errors, grouped by what they mean. Adding one is adding a row; its example is its test.

mod build;
mod kernels;
mod rows;
mod setup;
#[cfg(test)]
mod tests;

use rocmkit_compat::Code;
pub(crate) use rows::{Group, Meaning, Signature};

pub(crate) fn all() -> impl Iterator<Item = (&'static Group, &'static Signature)> {
    let groups = [kernels::GROUPS, setup::GROUPS, build::GROUPS]
        .into_iter()
        .flatten();
    groups.flat_map(|group| {
        group
            .signatures
            .iter()
            .map(move |signature| (group, signature))
    })
}

/// Every wording that is known.
pub fn wordings() -> impl Iterator<Item = Wording> {
    all().map(|(group, signature)| Wording {
        code: group.code,
        text: signature.wording,
        source: signature.source,
    })
}

/// A message that is looked for in logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wording {
    /// The finding that it leads to, unless the rest of the log points elsewhere.
    pub code: Code,
    /// The message.
    pub text: &'static str,
    /// Where it was taken from.
    pub source: &'static str,
}
