//! What the cleaning of a log and its search agree on.

/// How much text is kept on each side of a hit.
pub(super) const CONTEXT_BYTES: usize = 1024;

/// Stands in for each byte of a time stamp, so that lines keep the length at which they were wrapped.
pub(super) const BLANK: u8 = 0x01;
/// A line break that was escaped in the file, and so is not counted in its line numbers.
pub(super) const INNER_BREAK: u8 = 0x0b;
