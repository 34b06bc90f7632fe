//! The wordings of errors, grouped by what they mean. Adding one is adding a row; its example is its test.

mod build;
mod kernels;
mod setup;
#[cfg(test)]
mod tests;

use rocmkit_compat::{Code, Finding};

use crate::diagnose::Case;
use crate::read::Window;

/// One wording. It matches whatever the case, blanks, line breaks and quotes.
pub(crate) struct Signature {
    pub(crate) wording: &'static str,
    /// If any are given, one of them must stand near the wording.
    near: &'static [&'static str],
    /// None of these may stand near it.
    unless: &'static [&'static str],
    /// Whether CUDA or other software prints it too, so that the log must show an AMD GPU or ROCm.
    pub(crate) needs_amd: bool,
    /// What prints it, or a report that shows it.
    pub(crate) source: &'static str,
    /// A log, composed after the source, whose first finding has the group's code.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    example: &'static str,
}

/// How a group's sightings become findings.
pub(crate) enum Meaning {
    /// Always the same cause: its message and its fix.
    Plain(&'static str, &'static str),
    /// The known issue with this id.
    Issue(&'static str),
    /// The rest of the log decides, and may show another cause than the group's, or none.
    Reasoned(fn(&Case<'_>) -> Option<Finding>),
}

pub(crate) struct Group {
    pub(crate) code: Code,
    pub(crate) meaning: Meaning,
    signatures: &'static [Signature],
}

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

const fn group(code: Code, meaning: Meaning, signatures: &'static [Signature]) -> Group {
    Group {
        code,
        meaning,
        signatures,
    }
}

const fn row(wording: &'static str, source: &'static str, example: &'static str) -> Signature {
    Signature {
        wording,
        near: &[],
        unless: &[],
        needs_amd: false,
        source,
        example,
    }
}

impl Signature {
    const fn near(self, near: &'static [&'static str]) -> Self {
        Self { near, ..self }
    }

    const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    const fn if_amd(self) -> Self {
        Self {
            needs_amd: true,
            ..self
        }
    }

    pub(crate) fn accepts(&self, window: &Window) -> bool {
        (self.near.is_empty() || window.has_near(self.near))
            && (self.unless.is_empty() || !window.has_near(self.unless))
    }
}

// Sources that several rows share. `secondary` marks a wording known from users' reports.
const HIP: &str = "strings of libamdhip64 in conda-forge hip-runtime-amd 6.3.3";
const ROCR: &str = "strings of libhsa-runtime64 in conda-forge rocr-runtime 6.3.3";
const CLANG: &str = "output of clang 22.1.8 and 16";
const OLLAMA: &str = "ollama/ollama discover/@v0.12.0,fb3076099";
const REPORTS: &str = "secondary";
