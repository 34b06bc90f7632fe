//! Kernels that run on matrix cores.

use crate::suite::{Benchmark, Check};

pub(crate) fn checks() -> Vec<Check> {
    Vec::new()
}

pub(crate) fn benchmarks() -> Vec<Benchmark> {
    Vec::new()
}
