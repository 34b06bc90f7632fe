//! Will this software run on this AMD GPU with this ROCm, and if not, why?

pub mod doctor;
mod finding;
pub mod knowledge;
pub mod targets;

pub use finding::{Code, Excerpt, Finding, Severity};
