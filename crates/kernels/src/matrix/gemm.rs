//! Matrix multiplication.

use super::extent::Extent;
use super::launch::{Half, format, launch, length};
use super::{Path, Selection};
use crate::error::ensure_shape;
use crate::{Arguments, Device, Element, Result, Slice, SliceMut, Stream};

/// How much of C one workgroup computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tiling {
    /// 256×128, or 128×64 without matrix cores: the fewest instructions and bytes for each FLOP.
    Large,
    /// 64×64, for products whose large tiles would leave compute units idle.
    Small,
    /// 16×32, with the waves dividing K: for the few rows of decoding.
    Skinny,
}

impl Tiling {
    /// Every tiling.
    pub const ALL: &[Self] = &[Self::Large, Self::Small, Self::Skinny];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Large => "large",
            Self::Small => "small",
            Self::Skinny => "skinny",
        }
    }

    /// As in `hip/matrix/gemm.hip`.
    fn size(self, path: Path) -> (usize, usize) {
        match self {
            Self::Large if path == Path::Vector => (128, 64),
            Self::Large => (256, 128),
            Self::Small => (64, 64),
            Self::Skinny => (16, 32),
        }
    }
}

/// The shape of `C = alpha · A · B + beta · C`, where A is `m × k`, B is `k × n` and C is `m × n`.
///
/// Matrices are row-major, and packed unless leading dimensions or batch strides are given. For
/// column-major ones, exchange A with B and `m` with `n`. Strides count elements.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Gemm {
    pub(super) m: usize,
    pub(super) n: usize,
    pub(super) k: usize,
    pub(super) transpose_a: bool,
    pub(super) transpose_b: bool,
    pub(super) batches: usize,
    pub(super) alpha: f32,
    pub(super) beta: f32,
    leading_dimensions: Option<[usize; 3]>,
    batch_strides: Option<[usize; 3]>,
    tiling: Option<Tiling>,
}

impl Gemm {
    /// One product `C = A · B`.
    pub fn new(m: usize, n: usize, k: usize) -> Self {
        Self {
            m,
            n,
            k,
            transpose_a: false,
            transpose_b: false,
            batches: 1,
            alpha: 1.0,
            beta: 0.0,
            leading_dimensions: None,
            batch_strides: None,
            tiling: None,
        }
    }

    /// Whether A is stored as `k × m`.
    pub fn transpose_a(self, transpose_a: bool) -> Self {
        Self {
            transpose_a,
            ..self
        }
    }

    /// Whether B is stored as `n × k`, as the weights of a linear layer are.
    pub fn transpose_b(self, transpose_b: bool) -> Self {
        Self {
            transpose_b,
            ..self
        }
    }

    /// The factor of the product. With 0, A and B are not read.
    pub fn alpha(self, alpha: f32) -> Self {
        Self { alpha, ..self }
    }

    /// The factor of C. With 0, C is not read, and may hold NaN.
    pub fn beta(self, beta: f32) -> Self {
        Self { beta, ..self }
    }

    /// The distance from one stored row of each matrix to the next.
    #[doc(alias("lda", "ldb", "ldc"))]
    pub fn leading_dimensions(self, a: usize, b: usize, c: usize) -> Self {
        Self {
            leading_dimensions: Some([a, b, c]),
            ..self
        }
    }

    /// The number of independent products.
    pub fn batches(self, batches: usize) -> Self {
        Self { batches, ..self }
    }

    /// The distance from one matrix of a batch to the next. With 0, all products share an A or a B.
    pub fn batch_strides(self, a: usize, b: usize, c: usize) -> Self {
        Self {
            batch_strides: Some([a, b, c]),
            ..self
        }
    }

    /// Overrides the tiling that the shape and the device would get.
    pub fn tiling(self, tiling: Tiling) -> Self {
        Self {
            tiling: Some(tiling),
            ..self
        }
    }

    /// The tiling that [`gemm`] uses on `device`.
    pub fn tiling_on(&self, device: &Device) -> Tiling {
        self.choose_tiling(
            Selection::of(device).path(),
            device.compute_units() as usize,
        )
    }

    fn choose_tiling(&self, path: Path, compute_units: usize) -> Tiling {
        let (rows, columns) = Tiling::Large.size(path);
        let large_blocks = (self
            .m
            .div_ceil(rows)
            .saturating_mul(self.n.div_ceil(columns)))
        .saturating_mul(self.batches);
        let mostly_full = self.m > rows / 2 && self.n > columns / 2;
        self.tiling.unwrap_or(match self.m {
            ..=32 if self.k >= 128 => Tiling::Skinny,
            _ if mostly_full && large_blocks >= compute_units => Tiling::Large,
            _ => Tiling::Small,
        })
    }

    /// A, B and C as they are stored, each along its batch and its rows.
    pub(super) fn extents(&self) -> [Extent<2>; 3] {
        let Self { m, n, k, .. } = *self;
        let stored = [
            if self.transpose_a { (k, m) } else { (m, k) },
            if self.transpose_b { (n, k) } else { (k, n) },
            (m, n),
        ];
        [0, 1, 2].map(|i| {
            let (rows, run) = stored[i];
            let stride = self.leading_dimensions.map_or(run, |given| given[i]);
            let batch = self
                .batch_strides
                .map_or(rows.saturating_mul(stride), |given| given[i]);
            Extent {
                name: ["A", "B", "C"][i],
                run,
                axes: [(self.batches, batch), (rows, stride)],
            }
        })
    }

    /// Fails unless matrices of this shape fit slices of these lengths.
    pub(super) fn check(&self, [a_len, b_len, c_len]: [usize; 3]) -> Result<()> {
        for (name, value) in [("m", self.m), ("n", self.n), ("k", self.k)] {
            length(name, value)?;
        }
        let [a, b, c] = self.extents();
        for Extent {
            name,
            run,
            axes: [_, (_, stride)],
        } in [a, b, c]
        {
            ensure_shape!(
                stride >= run,
                "the leading dimension of {name} is {stride}, but its rows have {run} elements"
            );
        }
        a.check_input(a_len)?;
        b.check_input(b_len)?;
        c.check_output(c_len)
    }
}

/// Queues `c = alpha · a · b + beta · c`. Any alignment will do.
///
/// # Errors
/// [`Error::Shape`](crate::Error::Shape) if a matrix does not fit its slice, or C overlaps itself.
pub fn gemm<T: Half, O: Element>(
    stream: &Stream,
    shape: &Gemm,
    a: Slice<'_, T>,
    b: Slice<'_, T>,
    c: SliceMut<'_, O>,
) -> Result<()> {
    shape.check([a.len(), b.len(), c.len()])?;
    stream.owns("A", a)?;
    stream.owns("B", b)?;
    stream.owns("C", c.slice())?;

    let mut arguments = Arguments::new()
        .with(a.address())
        .with(b.address())
        .with(c.address());
    for axis in [1, 0] {
        for extent in shape.extents() {
            arguments = arguments.with(extent.axes[axis].1 as u64);
        }
    }
    let arguments = arguments
        .with(shape.m as u32)
        .with(shape.n as u32)
        .with(if shape.alpha == 0.0 {
            0
        } else {
            shape.k as u32
        })
        .with(format::<O>())
        .with(shape.alpha)
        .with(shape.beta);

    let tiling = shape.tiling_on(stream.device());
    let (rows, columns) = tiling.size(Selection::of(stream.device()).path());
    let [a, b] = [shape.transpose_a, shape.transpose_b].map(|it| if it { 't' } else { 'n' });
    let variant = format!("gemm_{}_{}_{a}{b}", tiling.name(), T::NAME);
    let grid = [
        shape.m.div_ceil(rows),
        shape.n.div_ceil(columns),
        shape.batches,
    ];
    launch(stream, &variant, &grid, None, &arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tiling_follows_the_shape() {
        let on_304_units = |m, n, k| Gemm::new(m, n, k).choose_tiling(Path::Mfma, 304);
        assert_eq!(on_304_units(1, 4096, 4096), Tiling::Skinny);
        assert_eq!(on_304_units(32, 4096, 4096), Tiling::Skinny);
        assert_eq!(on_304_units(1, 4096, 64), Tiling::Small);
        assert_eq!(on_304_units(64, 128_000, 4096), Tiling::Small);
        assert_eq!(on_304_units(1024, 1024, 1024), Tiling::Small);
        assert_eq!(on_304_units(4096, 4096, 4096), Tiling::Large);
    }

    #[test]
    fn bad_shapes_are_named() {
        let error = |shape: Gemm, lens| shape.check(lens).unwrap_err().to_string();
        let shape = Gemm::new(2, 3, 4);
        assert!(shape.check([8, 12, 6]).is_ok());
        assert_eq!(
            error(shape, [7, 12, 6]),
            "A has 7 elements, but its shape needs 8"
        );
        assert_eq!(
            error(shape, [8, 11, 6]),
            "B has 11 elements, but its shape needs 12"
        );
        assert_eq!(
            error(shape, [8, 12, 5]),
            "C has 5 elements, but its shape needs 6"
        );
        assert_eq!(
            error(shape.transpose_b(true).leading_dimensions(4, 3, 3), [99; 3]),
            "the leading dimension of B is 3, but its rows have 4 elements"
        );
        assert_eq!(
            error(shape.batches(2).batch_strides(0, 0, 0), [99; 3]),
            "C overlaps itself: a stride of 0 steps over 3 elements"
        );
        assert_eq!(
            error(shape.batches(usize::MAX), [99; 3]),
            "the strides of A overflow"
        );
        assert_eq!(
            error(Gemm::new(0, 0, 1 << 31), [0; 3]),
            "k is 2147483648, and can be at most 1073741824"
        );
    }
}
