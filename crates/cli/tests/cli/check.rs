//! `rocmkit check`.
