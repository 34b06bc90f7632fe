//! Compiles small kernels with clang and runs them.

mod loading;
mod support;

mod needs_clang {
    mod counters;
    mod expressions;
    mod faults;
    mod instructions;
    mod launches;
    mod matrix;
    mod stand_in;
}
