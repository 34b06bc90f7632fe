//! Whether it will run.

use std::fmt;

use serde::Serialize;

/// Whether it will run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It loads and finds its kernels. The program may still have bugs.
    Yes,
    /// Something could not be established.
    Unknown,
    /// Something that it needs is not there.
    No,
}

impl Verdict {
    /// `No` if either is, else `Unknown` if either is.
    #[must_use]
    pub fn worst(self, other: Self) -> Self {
        if other as u8 > self as u8 {
            other
        } else {
            self
        }
    }

    /// `no` for a no, and `doubt` for anything else.
    pub(crate) fn word(self, no: &'static str, doubt: &'static str) -> &'static str {
        if self == Self::No { no } else { doubt }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yes => "yes",
            Self::Unknown => "unknown",
            Self::No => "no",
        })
    }
}
