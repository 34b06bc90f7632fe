//! `rocmkit kernels`.
