//! What is known about ROCm releases: their libraries, the code they load, and the GPUs they cover.
//!
//! Every look-up is three-valued, and its [`Fact`] says how well it is established and where it comes
//! from. A release beyond the tables gives [`Answer::Unknown`]. Processors are named as `gfx90a`; any
//! features after a colon are ignored.
//!
//! ```
//! use rocmkit_compat::knowledge::{self, Answer, Component, Os};
//!
//! let rocm = "7.2".parse()?;
//! assert_eq!(knowledge::has_soname("libamdhip64.so.6", rocm).answer(), Answer::No);
//! assert_eq!(knowledge::soname_instead("libamdhip64.so.6", rocm), Some("libamdhip64.so.7"));
//! assert!(Component::Rocblas.covers("gfx1151", rocm, Os::Linux).is_yes());
//! # Ok::<(), rocm_version::ParseError>(())
//! ```

mod builds;
mod coverage;
mod fact;
mod guards;
mod issues;
mod libraries;
mod loader;
mod matrix;
mod span;
mod support;
mod tables;
#[cfg(test)]
mod tests;

pub use builds::{Build, Project};
pub use coverage::Component;
pub use fact::{Answer, Basis, Fact};
pub use guards::GuardedBundles;
pub(crate) use guards::{GuardedLibrary, Launched};
pub use issues::{KnownIssue, Phase, Subject};
pub use libraries::{Library, has_soname, has_symbol_version, soname_instead};
pub use loader::Format;
pub use matrix::{Cell, processors};
pub use span::{Span, describe_lines, lines_where};
pub use support::{Support, Tier};

pub use crate::Os;

/// Whether the space-separated `list` names `processor`.
fn lists(list: &str, processor: &str) -> bool {
    let processor = processor.split(':').next().unwrap_or(processor);
    list.split(' ')
        .any(|name| !name.is_empty() && name == processor)
}
