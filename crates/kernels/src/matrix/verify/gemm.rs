//! The reference for GEMM.

use super::{Expectation, Tensor, dot};
use crate::matrix::extent::Extent;
use crate::matrix::{self, Gemm, Half};
use crate::suite::Random;
use crate::{Element, Result, Stream};

/// Checks [`matrix::gemm`] on `shape`. An element may err by `(k + 2) · 2⁻²³ · Σ|a·b|`, and by its
/// rounding to `O`.
pub fn gemm<T: Half, O: Element>(stream: &Stream, shape: &Gemm, seed: u64) -> Result<()> {
    let [a_extent, b_extent, c_extent] = shape.extents();
    shape.check(shape.extents().map(|extent| extent.span()))?;
    let random = &mut Random::new(seed);
    let a = Tensor::<T>::input(stream, random, a_extent, 1.0)?;
    let b = Tensor::<T>::input(stream, random, b_extent, 1.0)?;
    let mut c = Expectation::<O>::new(stream, random, c_extent.span())?;
    matrix::gemm(
        stream,
        shape,
        a.buffer.slice(),
        b.buffer.slice(),
        c.output.buffer.slice_mut(),
    )?;

    let (alpha, beta) = (f64::from(shape.alpha), f64::from(shape.beta));
    for batch in 0..shape.batches {
        let vectors = |values: &[f64], extent: Extent<2>, count, across: bool| -> Vec<Vec<f64>> {
            let at = |i, k| match across {
                true => values[extent.offset([batch, k]) + i],
                false => values[extent.offset([batch, i]) + k],
            };
            (0..count)
                .map(|i| (0..shape.k).map(|k| at(i, k)).collect())
                .collect()
        };
        let rows = vectors(&a.values, a_extent, shape.m, shape.transpose_a);
        let columns = vectors(&b.values, b_extent, shape.n, !shape.transpose_b);
        for (i, row) in rows.iter().enumerate() {
            for (index, column) in (c_extent.offset([batch, i])..).zip(&columns) {
                let (sum, error) = dot(row, column);
                let old = beta * c.output.values[index];
                let error = alpha.abs() * error + old.abs() * <f32 as Element>::EPSILON;
                c.set(index, alpha * sum + old, error);
            }
        }
    }
    c.check(
        stream,
        &format!("gemm {} to {}, {shape:?}", T::NAME, O::NAME),
    )
}
