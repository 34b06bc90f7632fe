//! No command, flag or function contradicts another.
//!
//! The cases are every known GPU, release and listed override, and machines and software that are
//! put together at random. The slowest questions are put for a sample of them.
//! `ROCMKIT_SEED=7` draws other cases, and `ROCMKIT_CASES=10` ten times as many.

mod ask;
mod fixes;
mod host;
mod installs;
mod names;
mod overrides;
mod parts;
mod releases;
mod routes;
mod software;
mod tally;
