//! GPU code that may be absent, because its program does not launch it on every GPU.

use super::tables::guards::{GUARDED_BUNDLES, GUARDED_LIBRARIES};
use super::{Basis, Library, lists};

/// Bundles that a library holds for a few GPUs only, and launches only on those.
#[derive(Debug, PartialEq, Eq)]
pub struct GuardedBundles {
    pub(crate) libraries: &'static [&'static str],
    pub(crate) processors: &'static str,
    pub(crate) what: &'static str,
    pub(crate) basis: Basis,
    pub(crate) source: &'static str,
}

impl GuardedBundles {
    /// The row that says a bundle for just these `processors` is guarded in the library `file_name`.
    pub fn find(file_name: &str, processors: &[&str]) -> Option<&'static Self> {
        GUARDED_BUNDLES.iter().find(|row| {
            row.libraries.contains(&file_name)
                && !processors.is_empty()
                && processors.iter().all(|processor| row.admits(processor))
        })
    }

    /// Whether the guard lets `processor` through, so that it does need the code.
    pub fn admits(&self, processor: &str) -> bool {
        lists(self.processors, processor)
    }

    /// What the bundles hold.
    pub const fn what(&self) -> &'static str {
        self.what
    }

    /// What the row rests on.
    pub const fn basis(&self) -> Basis {
        self.basis
    }

    /// Its public source.
    pub const fn source(&self) -> &'static str {
        self.source
    }
}

/// A library of ROCm whose bundles, all of them, are launched only in some cases.
#[doc(hidden)]
pub struct GuardedLibrary {
    pub(crate) library: &'static str,
    pub launched: Launched,
    pub why: &'static str,
    pub basis: Basis,
    pub source: &'static str,
}

#[doc(hidden)]
pub enum Launched {
    /// On these processors.
    On(&'static str),
    /// By a well-known project, only when it works across several GPUs.
    AcrossGpus,
}

impl GuardedLibrary {
    /// The row by which `library` may do without code for `processor`.
    pub fn find(library: Library, processor: &str) -> Option<&'static Self> {
        GUARDED_LIBRARIES.iter().find(|row| {
            row.library == library.name()
                && !matches!(row.launched, Launched::On(list) if lists(list, processor))
        })
    }
}
