//! What the arch tests need.

pub(super) const NEEDS: &[super::Need] = &[];
