//! Timing a kernel.

use std::fmt;
use std::time::Duration;

use crate::{Result, Stream};

/// A sample is a batch of launches that takes at least this long.
const SAMPLE_TIME: Duration = Duration::from_millis(20);
const MOST_LAUNCHES: u32 = 4096;
const SAMPLES: usize = 5;

type Prepare = dyn Fn(&Stream) -> Result<Workload> + Send + Sync;
type Launch = dyn FnMut(&Stream) -> Result<()>;

/// One operation at a size that suits the device.
pub struct Benchmark {
    name: String,
    prepare: Box<Prepare>,
}

/// An operation with its data in place.
pub(crate) struct Workload {
    measurement: Measurement,
    launch: Box<Launch>,
}

/// What one launch does, and how long it took.
#[derive(Clone, Debug)]
pub struct Measurement {
    shape: String,
    bytes: u64,
    flops: u64,
    time: Option<Duration>,
}

impl Workload {
    /// `launch` queues the operation once. It must move `bytes` and do `flops`, which is 0 for an
    /// operation that only memory limits.
    pub(crate) fn new(
        shape: impl Into<String>,
        bytes: u64,
        flops: u64,
        launch: impl FnMut(&Stream) -> Result<()> + 'static,
    ) -> Self {
        Self {
            measurement: Measurement {
                shape: shape.into(),
                bytes,
                flops,
                time: None,
            },
            launch: Box::new(launch),
        }
    }
}

impl Benchmark {
    /// `prepare` allocates and fills the data.
    pub(crate) fn new(
        name: impl Into<String>,
        prepare: impl Fn(&Stream) -> Result<Workload> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            prepare: Box::new(prepare),
        }
    }

    /// Such as `softmax f16`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Launches it once to compile and warm up, and then times it with events. The simulator's
    /// time would mean nothing, so none is taken there.
    pub fn run(&self, stream: &Stream) -> Result<Measurement> {
        let Workload {
            mut measurement,
            mut launch,
        } = (self.prepare)(stream)?;
        let mut batch = |launches| {
            let start = stream.record()?;
            (0..launches).try_for_each(|_| launch(stream))?;
            stream.record()?.since(&start)
        };
        batch(1)?;
        if !stream.device().is_simulated() {
            measurement.time = time_per_launch(batch)?;
        }
        Ok(measurement)
    }
}

/// The median over a few batches, or `None` if the clock does not move.
fn time_per_launch(mut batch: impl FnMut(u32) -> Result<Duration>) -> Result<Option<Duration>> {
    let mut launches = 1;
    while batch(launches)? < SAMPLE_TIME && launches < MOST_LAUNCHES {
        launches *= 4;
    }
    let mut samples = (0..SAMPLES)
        .map(|_| batch(launches))
        .collect::<Result<Vec<_>>>()?;
    samples.sort();
    Ok(Some(samples[SAMPLES / 2] / launches).filter(|time| !time.is_zero()))
}

impl Measurement {
    /// The sizes, such as `32768x4096`.
    pub fn shape(&self) -> &str {
        &self.shape
    }

    /// The time of one launch. There is none on the simulator.
    pub fn time(&self) -> Option<Duration> {
        self.time
    }

    /// The bytes that the operation must move, over its time.
    pub fn bytes_per_second(&self) -> Option<f64> {
        self.rate(self.bytes)
    }

    /// The operation's FLOPs over its time. There is none where only memory limits it.
    pub fn flops_per_second(&self) -> Option<f64> {
        self.rate(self.flops)
    }

    fn rate(&self, amount: u64) -> Option<f64> {
        let time = self.time.filter(|_| amount > 0)?;
        Some(amount as f64 / time.as_secs_f64())
    }
}

impl fmt::Debug for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disturbed_sample_does_not_move_the_time() {
        let (each, mut calls) = (Duration::from_micros(100), 0);
        let time = time_per_launch(|launches| {
            calls += 1;
            Ok(each * launches * if calls == 7 { 50 } else { 1 })
        });
        assert_eq!(time.unwrap(), Some(each));
        assert_eq!(time_per_launch(|_| Ok(Duration::ZERO)).unwrap(), None);
    }

    #[test]
    fn rates_are_amounts_over_time() {
        let measurement = Measurement {
            shape: String::new(),
            bytes: 1 << 30,
            flops: 0,
            time: Some(Duration::from_millis(250)),
        };
        assert_eq!(measurement.bytes_per_second(), Some((1u64 << 32) as f64));
        assert_eq!(measurement.flops_per_second(), None);
    }
}
