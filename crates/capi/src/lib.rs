//! `librocmkit`: arguments from C in, statuses and plain structs out.
//!
//! The doc comments become those of `include/rocmkit.h`, so the names are C's. A pointer from C is an
//! `Option` of a reference, and the header's opening comment is what callers promise of it.

#![allow(unsafe_code, non_camel_case_types, unreachable_pub)]

mod call;
mod device;
mod smi;
mod target;
mod text;
mod version;
