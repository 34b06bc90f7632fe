#![doc = include_str!("../README.md")]

mod artifact;
pub mod check;
pub mod doctor;
mod finding;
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
pub use finding::{Code, Excerpt, Finding, Severity};
pub use machine::*;
pub use platform::{Os, Platform};
pub use {gfx_arch, rocm_version};
