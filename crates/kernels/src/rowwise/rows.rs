//! Device memory seen as rows.

use crate::error::ensure_shape;
use crate::{Plain, Result, Slice, SliceMut};

/// Rows of equal length that are known to lie within a [`Slice`].
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, T> {
    pub(super) memory: Slice<'a, T>,
    pub(super) count: usize,
    pub(super) columns: usize,
    pub(super) stride: usize,
}

/// Rows of equal length that are known to lie within a [`SliceMut`].
#[derive(Debug)]
pub struct RowsMut<'a, T>(pub(super) Rows<'a, T>);

impl<T: Plain> Rows<'_, T> {
    /// The number of rows, and the elements in each.
    pub fn shape(&self) -> (usize, usize) {
        (self.count, self.columns)
    }

    pub(super) fn address_of(&self, row: usize) -> u64 {
        self.memory.address() + (row * self.stride * size_of::<T>()) as u64
    }
}

impl<'a, T: Plain> Slice<'a, T> {
    /// All of it, as `count` rows of `columns` elements.
    pub fn rows(self, count: usize, columns: usize) -> Result<Rows<'a, T>> {
        let len = self.len();
        ensure_shape!(
            count.checked_mul(columns) == Some(len),
            "{len} elements are not {count} rows of {columns}"
        );
        self.strided_rows(count, columns, columns)
    }

    /// `count` rows of `columns` elements, which start `stride` elements apart.
    pub fn strided_rows(self, count: usize, columns: usize, stride: usize) -> Result<Rows<'a, T>> {
        ensure_shape!(
            stride >= columns,
            "rows of {columns} overlap at a stride of {stride}"
        );
        // A stride that leads to no element is not bounded by the length, so it is dropped.
        let stride = if columns == 0 || count <= 1 {
            columns
        } else {
            stride
        };
        let end = match count.checked_sub(1) {
            Some(last) => last
                .checked_mul(stride)
                .and_then(|start| start.checked_add(columns)),
            None => Some(0),
        };
        let len = self.len();
        ensure_shape!(
            end.is_some_and(|end| end <= len),
            "{count} rows of {columns} at a stride of {stride} do not fit {len} elements"
        );
        Ok(Rows {
            memory: self,
            count,
            columns,
            stride,
        })
    }
}

impl<'a, T: Plain> SliceMut<'a, T> {
    /// All of it, as `count` rows of `columns` elements.
    pub fn rows(self, count: usize, columns: usize) -> Result<RowsMut<'a, T>> {
        self.into_slice().rows(count, columns).map(RowsMut)
    }

    /// `count` rows of `columns` elements, which start `stride` elements apart.
    pub fn strided_rows(
        self,
        count: usize,
        columns: usize,
        stride: usize,
    ) -> Result<RowsMut<'a, T>> {
        self.into_slice()
            .strided_rows(count, columns, stride)
            .map(RowsMut)
    }
}
