//! Matrix instructions by generation.
//!
//! Source: compiled for every target with clang 23.1.3, which `tests/clang` repeats.

use crate::DataType::{self, Bf16, F8F6F4, F16, F32, F64, Fp8, I4, I8, I32, Xf32};
use crate::MatrixKind::{self, Mfma, Wmma};
use crate::{MatrixCores, MatrixInstruction};

type Group = &'static [MatrixInstruction];

const fn op(
    shape: (u8, u8, u8),
    input: DataType,
    accumulator: DataType,
    builtin: &'static str,
) -> MatrixInstruction {
    MatrixInstruction {
        shape,
        input,
        accumulator,
        builtin,
    }
}

const fn cores(kind: MatrixKind, generation: u8, groups: &'static [Group]) -> Option<MatrixCores> {
    Some(MatrixCores {
        kind,
        generation,
        groups,
    })
}

pub(super) const MFMA1: Option<MatrixCores> = cores(Mfma, 1, &[MFMA_BASE, MFMA_CDNA1_AND_2]);
pub(super) const MFMA2: Option<MatrixCores> =
    cores(Mfma, 2, &[MFMA_BASE, MFMA_CDNA1_AND_2, MFMA_FROM_CDNA2]);
pub(super) const MFMA3_COMMON: Option<MatrixCores> =
    cores(Mfma, 3, &[MFMA_BASE, MFMA_FROM_CDNA2, MFMA_FROM_CDNA3]);
pub(super) const MFMA3: Option<MatrixCores> = cores(
    Mfma,
    3,
    &[
        MFMA_BASE,
        MFMA_FROM_CDNA2,
        MFMA_FROM_CDNA3,
        MFMA_FP8,
        MFMA_XF32,
    ],
);
pub(super) const MFMA4: Option<MatrixCores> = cores(
    Mfma,
    4,
    &[
        MFMA_BASE,
        MFMA_FROM_CDNA2,
        MFMA_FROM_CDNA3,
        MFMA_FP8,
        MFMA_FROM_CDNA4,
    ],
);
pub(super) const WMMA1: Option<MatrixCores> = cores(Wmma, 1, &[WMMA_GFX11]);
pub(super) const WMMA2: Option<MatrixCores> = cores(Wmma, 2, &[WMMA_GFX12]);
pub(super) const WMMA3: Option<MatrixCores> = cores(Wmma, 3, &[WMMA_GFX1250]);
/// clang accepts the builtins, and its back end cannot yet select them.
pub(super) const WMMA3_UNUSABLE: Option<MatrixCores> = cores(Wmma, 3, &[]);
pub(super) const WMMA3_F64: Option<MatrixCores> = cores(Wmma, 3, &[WMMA_GFX1250, WMMA_F64]);

#[rustfmt::skip]
const MFMA_BASE: Group = &[
    op((32, 32, 2), F32, F32, "mfma_f32_32x32x2f32"),
    op((16, 16, 4), F32, F32, "mfma_f32_16x16x4f32"),
    op((32, 32, 8), F16, F32, "mfma_f32_32x32x8f16"),
    op((16, 16, 16), F16, F32, "mfma_f32_16x16x16f16"),
];

#[rustfmt::skip]
const MFMA_CDNA1_AND_2: Group = &[
    op((32, 32, 4), Bf16, F32, "mfma_f32_32x32x4bf16"),
    op((16, 16, 8), Bf16, F32, "mfma_f32_16x16x8bf16"),
    op((32, 32, 8), I8, I32, "mfma_i32_32x32x8i8"),
    op((16, 16, 16), I8, I32, "mfma_i32_16x16x16i8"),
];

#[rustfmt::skip]
const MFMA_FROM_CDNA2: Group = &[
    op((16, 16, 4), F64, F64, "mfma_f64_16x16x4f64"),
    op((32, 32, 8), Bf16, F32, "mfma_f32_32x32x8bf16_1k"),
    op((16, 16, 16), Bf16, F32, "mfma_f32_16x16x16bf16_1k"),
];

#[rustfmt::skip]
const MFMA_FROM_CDNA3: Group = &[
    op((32, 32, 16), I8, I32, "mfma_i32_32x32x16_i8"),
    op((16, 16, 32), I8, I32, "mfma_i32_16x16x32_i8"),
];

#[rustfmt::skip]
const MFMA_FP8: Group = &[
    op((32, 32, 16), Fp8, F32, "mfma_f32_32x32x16_fp8_fp8"),
    op((16, 16, 32), Fp8, F32, "mfma_f32_16x16x32_fp8_fp8"),
];

#[rustfmt::skip]
const MFMA_XF32: Group = &[
    op((32, 32, 4), Xf32, F32, "mfma_f32_32x32x4_xf32"),
    op((16, 16, 8), Xf32, F32, "mfma_f32_16x16x8_xf32"),
];

#[rustfmt::skip]
const MFMA_FROM_CDNA4: Group = &[
    op((32, 32, 16), F16, F32, "mfma_f32_32x32x16_f16"),
    op((16, 16, 32), F16, F32, "mfma_f32_16x16x32_f16"),
    op((32, 32, 16), Bf16, F32, "mfma_f32_32x32x16_bf16"),
    op((16, 16, 32), Bf16, F32, "mfma_f32_16x16x32_bf16"),
    op((32, 32, 32), I8, I32, "mfma_i32_32x32x32_i8"),
    op((16, 16, 64), I8, I32, "mfma_i32_16x16x64_i8"),
    op((32, 32, 64), F8F6F4, F32, "mfma_scale_f32_32x32x64_f8f6f4"),
    op((16, 16, 128), F8F6F4, F32, "mfma_scale_f32_16x16x128_f8f6f4"),
];

#[rustfmt::skip]
const WMMA_GFX11: Group = &[
    op((16, 16, 16), F16, F32, "wmma_f32_16x16x16_f16_w32"),
    op((16, 16, 16), F16, F16, "wmma_f16_16x16x16_f16_w32"),
    op((16, 16, 16), Bf16, F32, "wmma_f32_16x16x16_bf16_w32"),
    op((16, 16, 16), Bf16, Bf16, "wmma_bf16_16x16x16_bf16_w32"),
    op((16, 16, 16), I8, I32, "wmma_i32_16x16x16_iu8_w32"),
    op((16, 16, 16), I4, I32, "wmma_i32_16x16x16_iu4_w32"),
];

#[rustfmt::skip]
const WMMA_GFX12: Group = &[
    op((16, 16, 16), F16, F32, "wmma_f32_16x16x16_f16_w32_gfx12"),
    op((16, 16, 16), F16, F16, "wmma_f16_16x16x16_f16_w32_gfx12"),
    op((16, 16, 16), Bf16, F32, "wmma_f32_16x16x16_bf16_w32_gfx12"),
    op((16, 16, 16), Bf16, Bf16, "wmma_bf16_16x16x16_bf16_w32_gfx12"),
    op((16, 16, 16), Fp8, F32, "wmma_f32_16x16x16_fp8_fp8_w32_gfx12"),
    op((16, 16, 16), I8, I32, "wmma_i32_16x16x16_iu8_w32_gfx12"),
    op((16, 16, 16), I4, I32, "wmma_i32_16x16x16_iu4_w32_gfx12"),
    op((16, 16, 32), I4, I32, "wmma_i32_16x16x32_iu4_w32_gfx12"),
];

#[rustfmt::skip]
const WMMA_GFX1250: Group = &[
    op((16, 16, 4), F32, F32, "wmma_f32_16x16x4_f32"),
    op((16, 16, 32), F16, F32, "wmma_f32_16x16x32_f16"),
    op((16, 16, 32), F16, F16, "wmma_f16_16x16x32_f16"),
    op((16, 16, 32), Bf16, F32, "wmma_f32_16x16x32_bf16"),
    op((16, 16, 32), Bf16, Bf16, "wmma_bf16_16x16x32_bf16"),
    op((16, 16, 64), Fp8, F32, "wmma_f32_16x16x64_fp8_fp8"),
    op((16, 16, 64), Fp8, F16, "wmma_f16_16x16x64_fp8_fp8"),
    op((16, 16, 128), Fp8, F32, "wmma_f32_16x16x128_fp8_fp8"),
    op((16, 16, 128), Fp8, F16, "wmma_f16_16x16x128_fp8_fp8"),
    op((16, 16, 128), F8F6F4, F32, "wmma_f32_16x16x128_f8f6f4"),
    op((16, 16, 64), I8, I32, "wmma_i32_16x16x64_iu8"),
];

#[rustfmt::skip]
const WMMA_F64: Group = &[
    op((16, 16, 4), F64, F64, "wmma_f64_16x16x4_f64"),
];
