//! What the kernels tests need.

pub(super) const NEEDS: &[super::Need] = &[];
