#![doc = include_str!("../README.md")]

mod builds;
mod coverage;
mod fact;
mod guards;
mod install;
mod issues;
mod libraries;
mod loader;
mod matrix;
mod names;
mod overrides;
mod platform;
mod recognition;
mod span;
mod support;
mod tables;
pub mod targets;
#[cfg(test)]
mod tests;
mod wsl;

pub use builds::{Build, Project};
pub use coverage::Component;
pub use fact::{Answer, Basis, Fact};
pub use guards::GuardedBundles;
#[doc(hidden)]
pub use guards::{GuardedLibrary, Launched};
pub use issues::{KnownIssue, Phase, Subject};
pub use libraries::{Library, has_soname, has_symbol_version, soname_instead};
pub use loader::Format;
pub use matrix::{Cell, processors};
pub use platform::{Os, Platform};
pub use span::{Span, describe_lines, lines_where};
pub use support::{Support, Tier};
#[doc(hidden)]
pub use {
    coverage::KernelFiles,
    issues::Situation,
    overrides::{OverrideGrade, suggested_override},
    recognition::{Recognition, knows_gpu},
    wsl::{WslBridge, runs_under_wsl},
};

use names::lists;
