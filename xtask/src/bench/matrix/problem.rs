//! The problems that both sides solve. Their shapes suit the baselines in `benches/triton`.

use half::f16;
use rocmkit_kernels::suite::Random;

/// `m`, `n` and `k`: whole tiles for every variant.
pub(super) const GEMM: [usize; 3] = [256, 128, 1024];
pub(super) const GEMM_FLOPS: usize = 2 * GEMM[0] * GEMM[1] * GEMM[2];

pub(super) const QUERIES: usize = 128;
pub(super) const KEYS: usize = 1024;

pub(super) const CONTEXTS: [i32; 3] = [1000, 37, 513];
pub(super) const TABLE_WIDTH: usize = 64;
pub(super) const KV_HEADS: usize = 2;
pub(super) const GROUP: usize = 8;
pub(super) const HEAD_SIZE: usize = 128;
pub(super) const BLOCK_SIZE: usize = 16;

/// The keys and values of all contexts.
pub(super) fn context_bytes() -> usize {
    CONTEXTS.iter().sum::<i32>() as usize * KV_HEADS * HEAD_SIZE * 2 * size_of::<f16>()
}

pub(super) fn block_tables() -> Vec<i32> {
    (0..(CONTEXTS.len() * TABLE_WIDTH) as i32).rev().collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Gemm { transpose_b: bool },
    Flash { head_size: usize },
    Paged,
}

pub(super) struct Problem {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// A and B, or Q, K and V.
    pub(super) inputs: Vec<Vec<f16>>,
    pub(super) output_len: usize,
}

impl Problem {
    pub(super) fn all() -> [Self; 5] {
        [
            Self::new("GEMM NT", Kind::Gemm { transpose_b: true }),
            Self::new("GEMM NN", Kind::Gemm { transpose_b: false }),
            Self::new("flash, head 64", Kind::Flash { head_size: 64 }),
            Self::new("flash, head 128", Kind::Flash { head_size: 128 }),
            Self::new("paged", Kind::Paged),
        ]
    }

    fn new(name: &'static str, kind: Kind) -> Self {
        let mut random = Random::new(0);
        let mut values = |len, limit: f64| random.values(len, -limit, limit);
        let mut attention = |q, kv| (vec![values(q, 3.0), values(kv, 1.0), values(kv, 1.0)], q);
        let (inputs, output_len) = match kind {
            Kind::Flash { head_size } => attention(QUERIES * head_size, KEYS * head_size),
            Kind::Paged => {
                let heads = CONTEXTS.len() * KV_HEADS * HEAD_SIZE;
                attention(heads * GROUP, heads * TABLE_WIDTH * BLOCK_SIZE)
            }
            Kind::Gemm { .. } => {
                let [m, n, k] = GEMM;
                (vec![values(m * k, 1.0), values(k * n, 1.0)], m * n)
            }
        };
        Self {
            name,
            kind,
            inputs,
            output_len,
        }
    }
}
