//! What the sim tests need.

pub(super) const NEEDS: &[super::Need] = &[];
