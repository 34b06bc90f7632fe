//! What is wrong with a machine's ROCm set-up.

/// Every code that this module reports.
pub const CODES: &[crate::Code] = &[];
