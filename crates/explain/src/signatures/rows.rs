//! What a row of the tables holds.

use rocmkit_compat::{Code, Finding};

use crate::diagnose::MatchedError;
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
    pub(super) example: &'static str,
}

/// How a group's sightings become findings.
pub(crate) enum Meaning {
    /// Always the same cause: its message and its fix.
    Plain(&'static str, &'static str),
    /// The known issue with this id.
    Issue(&'static str),
    /// The rest of the log decides, and may show another cause than the group's, or none.
    Reasoned(fn(&MatchedError<'_>) -> Option<Finding>),
}

pub(crate) struct Group {
    pub(crate) code: Code,
    pub(crate) meaning: Meaning,
    pub(super) signatures: &'static [Signature],
}

pub(super) const fn group(code: Code, meaning: Meaning, signatures: &'static [Signature]) -> Group {
    Group {
        code,
        meaning,
        signatures,
    }
}

pub(super) const fn row(
    wording: &'static str,
    source: &'static str,
    example: &'static str,
) -> Signature {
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
    pub(super) const fn near(self, near: &'static [&'static str]) -> Self {
        Self { near, ..self }
    }

    pub(super) const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    pub(super) const fn if_amd(self) -> Self {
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
pub(super) const HIP: &str = "strings of libamdhip64 in conda-forge hip-runtime-amd 6.3.3";
pub(super) const ROCR: &str = "strings of libhsa-runtime64 in conda-forge rocr-runtime 6.3.3";
pub(super) const CLANG: &str = "output of clang 22.1.8 and 16";
pub(super) const OLLAMA: &str = "ollama/ollama discover/@v0.12.0,fb3076099";
pub(super) const REPORTS: &str = "secondary";
