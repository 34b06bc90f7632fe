//! `rocmkit rocm`.
