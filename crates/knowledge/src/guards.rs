//! GPU code that may be absent, because its program does not launch it on every GPU.

use gfx_arch::Processor;

use crate::fact::Basis;
use crate::names::{holds, parse_target};
use crate::rows::{GuardedBundles, GuardedLibrary, Launched, Library};
use crate::tables::guards::{GUARDED_BUNDLES, GUARDED_LIBRARIES};

impl GuardedBundles {
    /// The row that says a bundle for just these `processors` is guarded in the library `file_name`.
    pub fn find(file_name: &str, processors: &[&str]) -> Option<&'static Self> {
        let parsed = processors
            .iter()
            .map(|it| Some(parse_target(it)?.processor()));
        Self::of(file_name, &parsed.collect::<Option<Vec<_>>>()?)
    }

    /// The same for parsed processors.
    #[doc(hidden)]
    pub fn of(file_name: &str, processors: &[Processor]) -> Option<&'static Self> {
        GUARDED_BUNDLES.iter().find(|row| {
            row.libraries.contains(&file_name)
                && !processors.is_empty()
                && processors.iter().all(|&it| row.lets_through(it))
        })
    }

    /// Whether the guard lets `processor` through, so that it does need the code.
    pub fn admits(&self, processor: &str) -> bool {
        parse_target(processor).is_some_and(|it| self.lets_through(it.processor()))
    }

    /// The same for a parsed processor.
    #[doc(hidden)]
    pub fn lets_through(&self, processor: Processor) -> bool {
        holds(self.processors, processor)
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

impl GuardedLibrary {
    /// The row by which `library` may do without code for `processor`.
    pub fn find(library: Library, processor: Processor) -> Option<&'static Self> {
        GUARDED_LIBRARIES.iter().find(|row| {
            row.library == library.name()
                && !matches!(row.launched, Launched::On(list) if holds(list, processor))
        })
    }
}
