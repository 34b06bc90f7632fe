//! The benchmarks of the reductions, softmax and RMSNorm.

use super::{Benchmark, Random, Workload, random_buffer};
use crate::{Buffer, Element, Plain, Result, Rows, SliceMut, Stream, bf16, f16};

const COLUMNS: usize = 4096;
/// Twice the largest cache of an AMD GPU, the MI300's 256 MiB.
const INPUT_BYTES: u64 = 512 << 20;

pub(super) fn benchmarks() -> Vec<Benchmark> {
    fn of<T: Element>() -> [Benchmark; 5] {
        let benchmark = |name, prepare: fn(&Stream) -> _| {
            Benchmark::new(format!("{name} {}", T::NAME), prepare)
        };
        [
            benchmark("sum", |stream| reduction::<T, _>(stream, crate::sum)),
            benchmark("max", |stream| reduction::<T, _>(stream, crate::max)),
            benchmark("argmax", |stream| reduction::<T, _>(stream, crate::argmax)),
            benchmark("softmax", softmax::<T>),
            benchmark("rms_norm", rms_norm::<T>),
        ]
    }
    [of::<f32>(), of::<f16>(), of::<bf16>()]
        .into_iter()
        .flatten()
        .collect()
}

/// Random rows, and how many.
fn input<T: Element>(stream: &Stream) -> Result<(Buffer<T>, usize)> {
    let device = stream.device();
    let bytes = if device.is_simulated() {
        0
    } else {
        INPUT_BYTES.min(device.memory_bytes() / 8)
    };
    let rows = (bytes as usize / (COLUMNS * size_of::<T>())).max(2);
    Ok((random_buffer(stream, rows * COLUMNS)?, rows))
}

fn workload(
    rows: usize,
    bytes: usize,
    launch: impl FnMut(&Stream) -> Result<()> + 'static,
) -> Workload {
    Workload::new(format!("{rows}x{COLUMNS}"), bytes as u64, 0, launch)
}

fn reduction<T: Element, U: Plain>(
    stream: &Stream,
    reduce: fn(&Stream, Rows<'_, T>, SliceMut<'_, U>) -> Result<()>,
) -> Result<Workload> {
    let (x, rows) = input(stream)?;
    let mut out = stream.zeros(rows)?;
    let bytes = x.len() * size_of::<T>() + rows * size_of::<U>();
    Ok(workload(rows, bytes, move |stream| {
        reduce(stream, x.slice().rows(rows, COLUMNS)?, out.slice_mut())
    }))
}

fn softmax<T: Element>(stream: &Stream) -> Result<Workload> {
    let (x, rows) = input::<T>(stream)?;
    let mut y = stream.zeros(x.len())?;
    Ok(workload(
        rows,
        2 * x.len() * size_of::<T>(),
        move |stream| {
            crate::softmax(
                stream,
                x.slice().rows(rows, COLUMNS)?,
                y.slice_mut().rows(rows, COLUMNS)?,
            )
        },
    ))
}

fn rms_norm<T: Element>(stream: &Stream) -> Result<Workload> {
    let (x, rows) = input::<T>(stream)?;
    let mut y = stream.zeros(x.len())?;
    let weight = stream.upload(&Random::new(1).values(COLUMNS, 0.5, 1.5))?;
    Ok(workload(
        rows,
        (2 * x.len() + COLUMNS) * size_of::<T>(),
        move |stream| {
            let (x, y) = (
                x.slice().rows(rows, COLUMNS)?,
                y.slice_mut().rows(rows, COLUMNS)?,
            );
            crate::rms_norm(stream, x, weight.slice(), 1e-6, y)
        },
    ))
}
