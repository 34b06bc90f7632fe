//! Will this software run on this AMD GPU with this ROCm, and if not, why?

pub mod doctor;
mod finding;
pub mod knowledge;
mod machine;
mod platform;
pub mod targets;

pub use finding::{Code, Excerpt, Finding, Severity};
pub use machine::*;
pub use platform::{Os, Platform};
pub use {gfx_arch, rocm_version};
