#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod advise;
mod artifact;
pub mod check;
pub mod doctor;
mod fitness;
mod machine;
mod paths;
mod shell;
pub mod targets;
mod variant;
mod words;

pub use artifact::*;
pub use check::{Report, Verdict, check};
#[doc(hidden)]
pub use fitness::{kernel_files, platform, severity_of};
pub use machine::*;
pub use rocmkit_finding::{Code, Excerpt, Finding, Severity, codes};
#[doc(inline)]
pub use rocmkit_knowledge as knowledge;
pub use rocmkit_knowledge::{Os, Platform};
#[doc(hidden)]
pub use shell::shell_word;
pub use {gfx_arch, rocm_version};
