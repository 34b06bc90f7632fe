//! The launchers of `hip/softmax.hip` and `hip/rms_norm.hip`.

use std::ops::Range;

use super::{Rows, RowsMut, Sweep, blocks_to_fill, threads_for};
use crate::error::ensure_shape;
use crate::{Arguments, Element, Kernel, Result, Slice, Stream};

/// The elements that each thread holds, in the kernels that keep a row in registers.
const RESIDENT: [usize; 2] = [8, 32];

/// With this many rows to a block, reading the weights adds 3% to the bytes moved.
const MOST_ROWS_PER_BLOCK: usize = 16;

/// Writes the softmax of each row of `x` to `y`, computed in fp32.
///
/// An element of -∞ is masked and gives 0, also where the whole row is masked. A row that holds NaN
/// or +∞ gives NaN throughout.
pub fn softmax<T: Element>(stream: &Stream, x: Rows<'_, T>, y: RowsMut<'_, T>) -> Result<()> {
    let Some(plan) = Plan::new(stream, "softmax", x, y.0)? else {
        return Ok(());
    };
    plan.sweep(1)
        .launch(stream, |rows| plan.arguments(&rows).with(x.columns as u64))
}

/// [`softmax`], with the result in place of the input.
pub fn softmax_in_place<T: Element>(stream: &Stream, x: RowsMut<'_, T>) -> Result<()> {
    softmax(stream, x.0, x)
}

/// Writes `x / sqrt(mean(x²) + epsilon) * weight` for each row of `x` to `y`, computed in fp32 and
/// rounded once. `weight` has an element for each column.
pub fn rms_norm<T: Element>(
    stream: &Stream,
    x: Rows<'_, T>,
    weight: Slice<'_, T>,
    epsilon: f32,
    y: RowsMut<'_, T>,
) -> Result<()> {
    stream.owns("weight", weight)?;
    let (columns, len) = (x.columns, weight.len());
    ensure_shape!(
        columns == len,
        "x has {columns} columns, but weight has {len} elements"
    );
    ensure_shape!(
        epsilon >= 0.0,
        "epsilon is {epsilon}, but must be 0 or more"
    );
    let Some(plan) = Plan::new(stream, "rms_norm", x, y.0)? else {
        return Ok(());
    };
    // Rows share a block, and so one read of the weights, only once the GPU is full.
    let rows_per_block = (x.count / blocks_to_fill(stream)).clamp(1, MOST_ROWS_PER_BLOCK);
    plan.sweep(rows_per_block).launch(stream, |rows| {
        plan.arguments(&rows)
            .with(weight.address())
            .with(columns as u64)
            .with(rows.len() as u32)
            .with(rows_per_block as u32)
            .with((1.0 / columns as f64) as f32)
            .with(epsilon)
    })
}

/// [`rms_norm`], with the result in place of the input.
pub fn rms_norm_in_place<T: Element>(
    stream: &Stream,
    x: RowsMut<'_, T>,
    weight: Slice<'_, T>,
    epsilon: f32,
) -> Result<()> {
    rms_norm(stream, x.0, weight, epsilon, x)
}

/// Checked operands, and the kernel for their width.
struct Plan<'a, T> {
    x: Rows<'a, T>,
    y: Rows<'a, T>,
    kernel: Kernel,
    threads: u32,
}

impl<'a, T: Element> Plan<'a, T> {
    /// `None` when there is nothing to do.
    fn new(stream: &Stream, name: &str, x: Rows<'a, T>, y: Rows<'a, T>) -> Result<Option<Self>> {
        stream.owns("x", x.memory)?;
        stream.owns("y", y.memory)?;
        ensure_shape!(
            x.shape() == y.shape(),
            "x has {} rows of {}, but y has {} of {}",
            x.count,
            x.columns,
            y.count,
            y.columns
        );
        if x.count == 0 || x.columns == 0 {
            return Ok(None);
        }

        let variant = format!("{name}_{}", T::NAME);
        let kernel = |form: &str| {
            stream
                .device()
                .kernel(&variant, &format!("rk_{variant}_{form}"))
        };
        let plan = |kernel: Kernel, per_thread| {
            let threads = threads_for(&kernel, x.columns, per_thread);
            Ok(Some(Self {
                x,
                y,
                kernel,
                threads,
            }))
        };
        for per_thread in RESIDENT {
            let kernel = kernel(&format!("x{per_thread}"))?;
            if x.columns <= per_thread * kernel.max_block_size() as usize {
                return plan(kernel, per_thread);
            }
        }
        plan(kernel("streaming")?, 1)
    }

    fn sweep(&self, rows_per_block: usize) -> Sweep<'_> {
        Sweep {
            kernel: &self.kernel,
            threads: self.threads,
            rows: self.x.count,
            rows_per_block,
            blocks_per_row: 1,
        }
    }

    /// The arguments that both kernels begin with.
    fn arguments(&self, rows: &Range<usize>) -> Arguments {
        Arguments::new()
            .with(self.x.address_of(rows.start))
            .with(self.x.stride as u64)
            .with(self.y.address_of(rows.start))
            .with(self.y.stride as u64)
    }
}
