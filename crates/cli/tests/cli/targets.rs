//! `rocmkit targets`.
