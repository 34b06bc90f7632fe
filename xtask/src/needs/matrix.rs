//! What the matrix tests need.

pub(super) const NEEDS: &[super::Need] = &[];
