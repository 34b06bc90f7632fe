//! The crate as its users see it.

mod build;
mod installs;
mod releases;
mod spellings;
