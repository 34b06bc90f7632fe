//! What the version tests need.

pub(super) const NEEDS: &[super::Need] = &[];
