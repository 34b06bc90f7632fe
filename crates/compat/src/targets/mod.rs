//! Target lists held against releases, libraries and artifacts.

/// Every code that this module reports.
pub const CODES: &[crate::Code] = &[];
