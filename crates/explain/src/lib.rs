//! What does this ROCm error log mean?
//!
//! A log is read once, as a stream, for known error wordings and for facts: GPUs, versions and
//! overrides. Each error is then explained in the light of those facts, with the tables that
//! `rocmkit check` uses.
//!
//! ```
//! use rocmkit_explain::{Log, Machine};
//!
//! let text = "Using device: AMD Radeon RX 6600\nRuntimeError: HIP error: invalid device function\n";
//! let findings = Log::read(text.as_bytes())?.explain(&Machine::default());
//! assert_eq!(findings[0].code(), rocmkit_explain::codes::NO_CODE_FOR_TARGET);
//! assert!(findings[0].fix().unwrap().contains("HSA_OVERRIDE_GFX_VERSION=10.3.0"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod clues;
pub mod codes;
mod diagnose;
mod log;
mod read;
mod signatures;

pub use codes::CODES;
pub use log::{Log, search_strings};
pub use rocmkit_compat::{Code, Excerpt, Finding, Machine, Severity};
pub use signatures::wordings;
