//! Test data that is the same on every run.

use crate::{Buffer, Element, Result, Stream};

/// A seeded generator.
#[derive(Clone, Debug)]
pub struct Random(fastrand::Rng);

impl Random {
    /// The same seed gives the same numbers.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A number from `low` up to `high`.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// A whole number below `limit`, or 0 if there is none.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit.max(1))
    }

    /// `count` numbers from `low` to `high`, rounded to `T`.
    pub fn values<T: Element>(&mut self, count: usize, low: f64, high: f64) -> Vec<T> {
        (0..count)
            .map(|_| T::from_f64(self.uniform(low, high)))
            .collect()
    }
}

/// A benchmark's input, within ±1. Zeros would draw less power and so run at a higher clock.
pub(crate) fn random_buffer<T: Element>(stream: &Stream, len: usize) -> Result<Buffer<T>> {
    let pattern = stream.upload(&Random::new(0).values(len.min(1_000_003), -1.0, 1.0))?;
    let mut buffer = stream.zeros(len)?;
    for start in (0..len).step_by(pattern.len()) {
        let count = pattern.len().min(len - start);
        stream.copy(
            pattern.slice().range(..count)?,
            buffer.slice_mut().range(start..start + count)?,
        )?;
    }
    Ok(buffer)
}
