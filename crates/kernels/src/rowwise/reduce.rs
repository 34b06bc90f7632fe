//! The launcher of `hip/reduce.hip`.

use super::{Rows, Sweep, blocks_to_fill, threads_for};
use crate::error::ensure_shape;
use crate::{Arguments, Element, Kernel, Plain, Result, SliceMut, Stream};

/// A part shorter than this does not repay the second launch.
const SHORTEST_PART: usize = 8192;
/// Parts start on a multiple of this, so that those of an aligned row are aligned.
const PART_ALIGNMENT: usize = 64;
/// What a thread has in flight at once.
const BYTES_PER_ROUND: usize = 64;
const MOST_ROUNDS: usize = 4;

/// Writes the sum of each row, added up in fp32. An empty row gives 0.
///
/// The order of the additions depends only on the shape and the device.
pub fn sum<T: Element>(stream: &Stream, x: Rows<'_, T>, out: SliceMut<'_, f32>) -> Result<()> {
    reduce(stream, "sum", x, Output::values(checked(stream, x, &out)?))
}

/// Writes the largest element of each row: NaN if it holds one, and -∞ if it is empty.
pub fn max<T: Element>(stream: &Stream, x: Rows<'_, T>, out: SliceMut<'_, f32>) -> Result<()> {
    reduce(stream, "max", x, Output::values(checked(stream, x, &out)?))
}

/// Writes the column of each row's first largest element. NaN counts as the largest, and an empty
/// row gives -1.
pub fn argmax<T: Element>(stream: &Stream, x: Rows<'_, T>, out: SliceMut<'_, i64>) -> Result<()> {
    let indices = checked(stream, x, &out)?;
    reduce(stream, "argmax", x, Output { values: 0, indices })
}

/// The address of `out`, once it is known to have a place for each row.
fn checked<T: Plain, U: Plain>(
    stream: &Stream,
    x: Rows<'_, T>,
    out: &SliceMut<'_, U>,
) -> Result<u64> {
    stream.owns("x", x.memory)?;
    stream.owns("out", out.slice())?;
    let (rows, len) = (x.count, out.len());
    ensure_shape!(rows == len, "x has {rows} rows, but out has {len} elements");
    Ok(out.address())
}

/// Where results go. An address is 0 where there is no such array.
#[derive(Clone, Copy)]
struct Output {
    values: u64,
    indices: u64,
}

impl Output {
    fn values(values: u64) -> Self {
        Self { values, indices: 0 }
    }
}

/// One launch.
struct Pass {
    kernel: Kernel,
    element_bytes: usize,
    x: u64,
    rows: usize,
    columns: usize,
    stride: usize,
    /// The columns in each part of a row.
    span: usize,
    /// For argmax: the index that each element of `x` stands for, or 0.
    origins: u64,
}

fn reduce<T: Element>(stream: &Stream, name: &str, x: Rows<'_, T>, out: Output) -> Result<()> {
    if x.count == 0 {
        return Ok(());
    }
    let kernel = |element| {
        let device = stream.device();
        device.kernel(
            &format!("reduce_{element}"),
            &format!("rk_{name}_{element}"),
        )
    };
    // Too few rows would leave most of the GPU idle, so long ones are cut into parts.
    let parts = (blocks_to_fill(stream) / x.count)
        .min(x.columns / SHORTEST_PART)
        .max(1);
    let first = Pass {
        kernel: kernel(T::NAME)?,
        element_bytes: size_of::<T>(),
        x: x.address_of(0),
        rows: x.count,
        columns: x.columns,
        stride: x.stride,
        span: x
            .columns
            .div_ceil(parts)
            .max(1)
            .next_multiple_of(PART_ALIGNMENT),
        origins: 0,
    };
    let parts = first.parts();
    if parts == 1 {
        return first.launch(stream, out);
    }

    let (second, results) = (kernel(f32::NAME)?, x.count * parts);
    let index_bytes = results * size_of::<i64>();
    stream.with_workspace(index_bytes + results * size_of::<f32>(), |workspace| {
        let partial = Output {
            indices: workspace,
            values: workspace + index_bytes as u64,
        };
        first.launch(stream, partial)?;
        let second = Pass {
            kernel: second,
            element_bytes: size_of::<f32>(),
            x: partial.values,
            rows: x.count,
            columns: parts,
            stride: parts,
            span: parts,
            origins: partial.indices,
        };
        second.launch(stream, out)
    })
}

impl Pass {
    fn parts(&self) -> usize {
        self.columns.div_ceil(self.span).max(1)
    }

    fn launch(&self, stream: &Stream, out: Output) -> Result<()> {
        let parts = self.parts();
        // Every wave pays for a reduction, so where there are rows to spare each takes more.
        let rounds = (self.rows / blocks_to_fill(stream)).clamp(1, MOST_ROUNDS);
        let per_thread = rounds * BYTES_PER_ROUND / self.element_bytes;
        let sweep = Sweep {
            kernel: &self.kernel,
            threads: threads_for(&self.kernel, self.span, per_thread),
            rows: self.rows,
            rows_per_block: 1,
            blocks_per_row: parts as u32,
        };
        sweep.launch(stream, |rows| {
            let advance = |address: u64, row_bytes: usize| match address {
                0 => 0,
                _ => address + (rows.start * row_bytes) as u64,
            };
            Arguments::new()
                .with(advance(self.x, self.stride * self.element_bytes))
                .with(self.stride as u64)
                .with(self.columns as u64)
                .with(self.span as u64)
                .with(parts as u64)
                .with(advance(out.values, parts * size_of::<f32>()))
                .with(advance(out.indices, parts * size_of::<i64>()))
                .with(advance(self.origins, self.stride * size_of::<i64>()))
        })
    }
}
