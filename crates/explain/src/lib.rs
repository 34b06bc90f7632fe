#![doc = include_str!("../README.md")]

mod causes;
mod clues;
pub mod codes;
mod diagnose;
mod log;
mod read;
mod recent;
mod sightings;
mod signatures;

pub use codes::CODES;
pub use diagnose::LIKELY;
pub use log::{Log, search_strings};
pub use rocmkit_compat::{Code, Excerpt, Finding, Machine, Severity};
pub use signatures::{Wording, wordings};
