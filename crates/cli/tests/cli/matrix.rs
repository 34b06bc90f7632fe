//! `rocmkit matrix`.
