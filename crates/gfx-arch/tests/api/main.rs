//! The public API, with no tool but Rust.

mod gpus;
mod lists;
mod pasted;
mod tables;
mod target_ids;
