//! What the smi tests need.

pub(super) const NEEDS: &[super::Need] = &[];
