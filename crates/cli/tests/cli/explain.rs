//! `rocmkit explain`.
