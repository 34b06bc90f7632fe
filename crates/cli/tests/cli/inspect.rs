//! `rocmkit inspect`.
