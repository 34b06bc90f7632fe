//! Which elements of a slice a strided tensor covers.

use crate::Result;
use crate::error::ensure_shape;

/// Runs of contiguous elements, repeated along some axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent<const AXES: usize> {
    pub(super) name: &'static str,
    pub(super) run: usize,
    /// The count and the stride of each.
    pub(super) axes: [(usize, usize); AXES],
}

impl<const AXES: usize> Extent<AXES> {
    fn is_empty(&self) -> bool {
        self.run == 0 || self.axes.iter().any(|&(count, _)| count == 0)
    }

    /// One past the last element, or `usize::MAX` if that overflows.
    pub(super) fn span(&self) -> usize {
        if self.is_empty() {
            return 0;
        }
        let reach = |&(count, stride): &(usize, usize)| (count - 1).saturating_mul(stride);
        self.axes
            .iter()
            .map(reach)
            .fold(self.run, usize::saturating_add)
    }

    /// Where the run at `index` starts.
    pub(super) fn offset(&self, index: [usize; AXES]) -> usize {
        index
            .iter()
            .zip(self.axes)
            .map(|(at, (_, stride))| at * stride)
            .sum()
    }

    /// Where each run starts.
    pub(super) fn offsets(&self) -> Vec<usize> {
        let start = if self.is_empty() { vec![] } else { vec![0] };
        self.axes.iter().fold(start, |outer, &(count, stride)| {
            let along = |base| (0..count).map(move |at| base + at * stride);
            outer.into_iter().flat_map(along).collect()
        })
    }

    /// Fails unless it lies within `len` elements.
    pub(super) fn check_input(&self, len: usize) -> Result<()> {
        let (name, span) = (self.name, self.span());
        ensure_shape!(span < usize::MAX, "the strides of {name} overflow");
        ensure_shape!(
            span <= len,
            "{name} has {len} elements, but its shape needs {span}"
        );
        Ok(())
    }

    /// Also fails unless the axes nest, without which two blocks could write one element.
    pub(super) fn check_output(&self, len: usize) -> Result<()> {
        self.check_input(len)?;
        if self.is_empty() {
            return Ok(());
        }
        let mut axes = self.axes;
        axes.sort_by_key(|&(_, stride)| stride);
        let mut inner = self.run;
        for (count, stride) in axes.into_iter().filter(|&(count, _)| count > 1) {
            ensure_shape!(
                stride >= inner,
                "{} overlaps itself: a stride of {stride} steps over {inner} elements",
                self.name
            );
            inner += (count - 1) * stride;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn span_and_overlap_agree_with_listing_every_element() {
        for code in 0..4 * 4 * 9 * 4 * 9 {
            let digits = [4, 4, 9, 4, 9].iter().scan(code, |rest, base| {
                let digit = *rest % base;
                *rest /= base;
                Some(digit)
            });
            let d: Vec<usize> = digits.collect();
            let extent = Extent {
                name: "x",
                run: d[0],
                axes: [(d[1], d[2]), (d[3], d[4])],
            };
            let runs = extent.offsets().into_iter();
            let mut all: Vec<_> = runs.flat_map(|start| start..start + extent.run).collect();
            all.sort_unstable();
            let span = all.last().map_or(0, |last| last + 1);
            assert!(extent.check_input(span).is_ok(), "{extent:?}");
            assert!(
                span == 0 || extent.check_input(span - 1).is_err(),
                "{extent:?}"
            );
            let overlaps = all.windows(2).any(|pair| pair[0] == pair[1]);
            assert!(
                !overlaps || extent.check_output(span).is_err(),
                "{extent:?}"
            );
        }
    }
}
