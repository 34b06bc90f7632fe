//! Tests of the real binary, a module per command.

mod check;
mod devices;
mod doctor;
mod explain;
mod gpu;
mod inspect;
mod kernels;
mod lint;
mod matrix;
mod rocm;
mod support;
mod targets;
