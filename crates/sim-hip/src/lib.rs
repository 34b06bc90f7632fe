//! A stand-in for `libamdhip64` whose devices are simulated.
//!
//! Each exported function has the signature and the pointer rules of its namesake in
//! `hip_runtime_api.h`; those rules are the safety contract of every `unsafe fn` here. Work is done
//! before a call returns, so streams and events only have to exist.

// The whole crate is a C interface, with C's names.
#![allow(unsafe_code, non_snake_case)]

mod devices;
mod handles;
mod memory;
mod modules;
mod simulator;
mod status;
mod streams;
