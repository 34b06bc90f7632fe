#![doc = include_str!("../README.md")]

mod artifact;
pub mod check;
pub mod doctor;
pub mod knowledge;
mod machine;
mod paths;
mod platform;
mod shell;
pub mod targets;
mod variant;
mod words;

pub use artifact::*;
pub use check::{Report, Verdict, check};
pub use machine::*;
pub use platform::{Os, Platform};
pub use rocmkit_finding::{Code, Excerpt, Finding, Severity, codes};
pub use {gfx_arch, rocm_version};
