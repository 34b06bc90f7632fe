//! Written by `cargo xtask bindgen`.

#![allow(
    dead_code,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unreachable_pub,
    unsafe_op_in_unsafe_fn,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]

pub(super) mod comgr;
pub(super) mod hip;
pub(super) mod hip6;
pub(super) mod hiprtc;
