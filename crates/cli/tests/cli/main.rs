//! Tests of the real binary, a module per command.

mod bad_input;
mod bombs;
mod check;
mod completions;
mod corpus;
mod devices;
mod doctor;
mod environments;
mod explain;
mod gpu;
mod inspect;
mod interrupted;
mod kernels;
mod lint;
mod matrix;
mod needs_packers;
mod needs_pip;
mod pasted;
mod released;
mod rocm;
mod run;
mod runtime;
mod support;
mod targets;
mod terminal;
mod traits;
