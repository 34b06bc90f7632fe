//! `rocmkit devices`.
