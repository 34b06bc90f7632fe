//! The checks and benchmarks of every kernel.
//!
//! One list serves the simulator, the hardware tests, `rocmkit selftest` and `rocmkit bench`.
//!
//! ```no_run
//! let stream = rocmkit_kernels::Hip::load()?.device(0)?.stream()?;
//! for check in rocmkit_kernels::suite::checks() {
//!     check.run(&stream)?;
//! }
//! # Ok::<(), rocmkit_kernels::Error>(())
//! ```

mod benchmark;
mod compare;
mod inputs;
mod random;
mod rowwise;
mod workloads;

use std::fmt;

pub(crate) use benchmark::Workload;
pub use benchmark::{Benchmark, Measurement};
pub(crate) use random::random_buffer;
// For the workspace's own tests and benchmarks; no stable interface.
#[doc(hidden)]
pub use {compare::compare, random::Random};

use crate::{Result, Stream, matrix};

type Body = dyn Fn(&Stream) -> Result<()> + Send + Sync;

/// Runs one operation on several inputs, and holds each result to an f64 reference.
pub struct Check {
    name: String,
    body: Box<Body>,
}

impl Check {
    pub(crate) fn new(
        name: impl Into<String>,
        body: impl Fn(&Stream) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            body: Box::new(body),
        }
    }

    /// Such as `softmax f16`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs it on this stream's device. A wrong result is [`Error::Mismatch`](crate::Error::Mismatch).
    pub fn run(&self, stream: &Stream) -> Result<()> {
        (self.body)(stream)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Every check.
pub fn checks() -> Vec<Check> {
    rowwise::checks()
        .into_iter()
        .chain(matrix::checks())
        .collect()
}

/// Every benchmark.
pub fn benchmarks() -> Vec<Benchmark> {
    workloads::benchmarks()
        .into_iter()
        .chain(matrix::benchmarks())
        .collect()
}
