//! What the lint tests need.

pub(super) const NEEDS: &[super::Need] = &[];
