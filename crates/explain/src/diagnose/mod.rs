//! What one error means, given the rest of the log.

pub(crate) mod access;
pub(crate) mod compiling;
mod context;
pub(crate) mod crashes;
pub(crate) mod kernels;
pub(crate) mod libraries;
mod matched;
pub(crate) mod math;
mod overrides;
pub(crate) mod packages;
mod place;
pub(crate) mod requests;
mod rules;
pub(crate) mod setup;
mod summary;
mod words;

pub(crate) use context::LogContext;
pub(crate) use matched::MatchedError;
pub use rules::LIKELY;
pub(crate) use rules::{Cause, Fact, HARMLESS, On, cause, decide, or_else};
pub(crate) use words::of_issue;
