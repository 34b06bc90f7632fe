//! The forward pass of attention.

use super::extent::Extent;
use super::launch::{Half, Heads, format, launch, length};
use crate::error::ensure_shape;
use crate::{Arguments, Element, Result, Slice, SliceMut, Stream};

/// As in `hip/matrix/flash_attention.hip`.
const BLOCK_QUERIES: usize = 128;

/// Keeps a block of keys within reach of 32-bit offsets.
const MAX_TOKEN_STRIDE: usize = 1 << 24;

/// The distances, in elements, between the heads of a tensor. A head's elements are contiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides([usize; 3]);

impl Strides {
    /// From one sequence of the batch, one token and one head to the next.
    pub fn new(batch: usize, token: usize, head: usize) -> Self {
        Self([batch, token, head])
    }

    /// A packed `[batch, tokens, heads, head_size]` tensor.
    pub fn tokens_first(tokens: usize, heads: usize, head_size: usize) -> Self {
        let token = heads.saturating_mul(head_size);
        Self::new(tokens.saturating_mul(token), token, head_size)
    }

    /// A packed `[batch, heads, tokens, head_size]` tensor.
    pub fn heads_first(tokens: usize, heads: usize, head_size: usize) -> Self {
        let head = tokens.saturating_mul(head_size);
        Self::new(heads.saturating_mul(head), head_size, head)
    }
}

/// The shape of `softmax(scale · Q · Kᵀ) · V`.
///
/// Tensors are `[batch, tokens, heads, head_size]` unless [`strides`](Self::strides) says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct FlashAttention {
    pub(super) queries: usize,
    pub(super) keys: usize,
    pub(super) batches: usize,
    pub(super) heads: Heads,
    pub(super) causal: bool,
    strides: Option<[Strides; 4]>,
}

impl FlashAttention {
    /// One sequence with no mask, and a KV head for each query head. The head size is 64 or 128.
    pub fn new(queries: usize, keys: usize, heads: usize, head_size: usize) -> Self {
        Self {
            queries,
            keys,
            batches: 1,
            heads: Heads::new(heads, head_size),
            causal: false,
            strides: None,
        }
    }

    /// The number of sequences, which all have the same lengths.
    pub fn batches(self, batches: usize) -> Self {
        Self { batches, ..self }
    }

    /// Fewer heads in K and V, each shared by a group of consecutive query heads.
    pub fn kv_heads(mut self, kv_heads: usize) -> Self {
        self.heads.kv_count = kv_heads;
        self
    }

    /// Whether a query sees only the keys up to its own place. The last query stands at the last
    /// key, as when queries extend a cached prefix.
    pub fn causal(self, causal: bool) -> Self {
        Self { causal, ..self }
    }

    /// A positive factor of the scores, in place of `1 / sqrt(head_size)`.
    pub fn scale(mut self, scale: f32) -> Self {
        self.heads.scale = scale;
        self
    }

    /// The layout of each tensor.
    pub fn strides(self, q: Strides, k: Strides, v: Strides, out: Strides) -> Self {
        Self {
            strides: Some([q, k, v, out]),
            ..self
        }
    }

    /// Q, K, V and the output, each along its batch, tokens and heads.
    pub(super) fn extents(&self) -> [Extent<3>; 4] {
        let (q, kv) = (
            (self.queries, self.heads.count),
            (self.keys, self.heads.kv_count),
        );
        [0, 1, 2, 3].map(|i| {
            let (tokens, heads) = [q, kv, kv, q][i];
            let packed = Strides::tokens_first(tokens, heads, self.heads.size);
            let Strides([batch, token, head]) = self.strides.map_or(packed, |given| given[i]);
            Extent {
                name: ["Q", "K", "V", "the output"][i],
                run: self.heads.size,
                axes: [(self.batches, batch), (tokens, token), (heads, head)],
            }
        })
    }

    /// Fails unless tensors of this shape fit slices of these lengths.
    pub(super) fn check(&self, [q_len, k_len, v_len, out_len]: [usize; 4]) -> Result<()> {
        self.heads.check()?;
        length("the number of queries", self.queries)?;
        length("the number of keys", self.keys)?;
        let [q, k, v, out] = self.extents();
        for Extent {
            name,
            axes: [_, (_, stride), _],
            ..
        } in [k, v]
        {
            ensure_shape!(
                stride <= MAX_TOKEN_STRIDE,
                "the token stride of {name} is {stride}, and can be at most {MAX_TOKEN_STRIDE}"
            );
        }
        q.check_input(q_len)?;
        k.check_input(k_len)?;
        v.check_input(v_len)?;
        out.check_output(out_len)
    }
}

/// Queues attention, without ever storing the scores. A query that sees no key gets zeros.
///
/// # Errors
/// [`Error::Shape`](crate::Error::Shape) if the heads or the scale are not supported, a tensor does
/// not fit its slice, or the output overlaps itself.
pub fn flash_attention<T: Half, O: Element>(
    stream: &Stream,
    shape: &FlashAttention,
    q: Slice<'_, T>,
    k: Slice<'_, T>,
    v: Slice<'_, T>,
    out: SliceMut<'_, O>,
) -> Result<()> {
    shape.check([q.len(), k.len(), v.len(), out.len()])?;
    for (name, input) in [("Q", q), ("K", k), ("V", v)] {
        stream.owns(name, input)?;
    }
    stream.owns("the output", out.slice())?;

    let FlashAttention {
        queries,
        keys,
        heads,
        ..
    } = *shape;
    let addresses = [q.address(), k.address(), v.address(), out.address()];
    let axes = shape.extents().into_iter().flat_map(|extent| extent.axes);
    let words = addresses
        .into_iter()
        .chain(axes.map(|(_, stride)| stride as u64));
    let reach = keys as i32 - if shape.causal { queries as i32 - 1 } else { 0 };
    let arguments = (words.fold(Arguments::new(), Arguments::with))
        .with(queries as u32)
        .with(keys as u32)
        .with(heads.count as u32)
        .with(heads.group() as u32)
        .with(reach)
        .with(format::<O>())
        .with(heads.scale_log2());
    let variant = format!("flash_{}_{}", T::NAME, heads.size);
    let grid = [queries.div_ceil(BLOCK_QUERIES), heads.count, shape.batches];
    launch(stream, &variant, &grid, None, &arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_shapes_are_named() {
        let error = |shape: FlashAttention, lens| shape.check(lens).unwrap_err().to_string();
        let shape = FlashAttention::new(2, 3, 4, 64).kv_heads(2);
        let lens = [512, 384, 384, 512];
        assert!(shape.check(lens).is_ok());
        for (i, name) in ["Q", "K", "V", "the output"].into_iter().enumerate() {
            let mut short = lens;
            short[i] -= 1;
            let (has, needs) = (short[i], lens[i]);
            let expected = format!("{name} has {has} elements, but its shape needs {needs}");
            assert_eq!(error(shape, short), expected);
        }
        assert_eq!(
            error(FlashAttention::new(1, 1, 1, 96), lens),
            "the head size must be 64 or 128, not 96"
        );
        for kv_heads in [0, 3, 8] {
            assert_eq!(
                error(shape.kv_heads(kv_heads), lens),
                format!("4 query heads do not divide into groups for {kv_heads} KV heads")
            );
        }
        for scale in [0.0, -1.0, f32::NAN, f32::INFINITY] {
            assert!(error(shape.scale(scale), lens).starts_with("the scale must be positive"));
        }
        let (packed, wide) = (
            Strides::tokens_first(2, 4, 64),
            Strides::new(0, 1 << 25, 64),
        );
        assert_eq!(
            error(shape.strides(packed, packed, wide, packed), [1 << 30; 4]),
            "the token stride of V is 33554432, and can be at most 16777216"
        );
        assert_eq!(
            error(
                shape.strides(packed, packed, packed, Strides::new(0, 128, 64)),
                [999; 4]
            ),
            "the output overlaps itself: a stride of 128 steps over 256 elements"
        );
    }
}
