//! `rocmkit lint`.
