//! What the processors of one architecture share. A row in `targets.rs` starts from one of these.

use super::matrix::{MFMA1, MFMA2, MFMA3, MFMA4, WMMA1, WMMA2, WMMA3, WMMA3_UNUSABLE};
use super::p;
use crate::Capability::{
    AtomicPkBf16, AtomicPkF16, Bf16Trans, DotBf16, DotF16, DotFp8, DotI8, Tdm,
};
use crate::facts::Registers;
use crate::{Capability, Facts, Fp8, Processor};

const fn registers(total: u32, granule: u32, per_wave: u32, max_waves: u32) -> Registers {
    Registers {
        total,
        granule,
        per_wave,
        max_waves,
    }
}

/// The register file of gfx1100, half as large again as the usual one on RDNA.
pub(super) const LARGE_FILE: Registers = registers(1536, 24, 256, 16);
pub(super) const DOT: &[Capability] = &[DotF16, DotI8];

pub(super) const GCN1: Facts = Facts {
    name: Processor::SPIRV,
    family: "GCN1",
    elf: None,
    llvm: 8,
    last_llvm: None,
    generic: None,
    waves: &[64],
    xnack: false,
    sramecc: false,
    sramecc_by_default: false,
    matrix: None,
    fp8: None,
    instructions: &[],
    lds_kib: Some(32),
    lds_granule: 256,
    registers: registers(256, 4, 256, 10),
    paired: false,
    apu: Some(false),
    note: None,
    source: "measured with clang 23.1.3 and llc 8 to 22; \
        ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
};

pub(super) const GCN2: Facts = Facts {
    family: "GCN2",
    lds_kib: Some(64),
    lds_granule: 512,
    ..GCN1
};

pub(super) const GCN3: Facts = Facts {
    family: "GCN3",
    ..GCN2
};

pub(super) const GCN5: Facts = Facts {
    family: "GCN5",
    generic: Some(p("gfx9-generic")),
    xnack: true,
    ..GCN3
};

pub(super) const CDNA1: Facts = Facts {
    family: "CDNA1",
    generic: None,
    sramecc: true,
    sramecc_by_default: true,
    matrix: MFMA1,
    instructions: DOT,
    ..GCN5
};

pub(super) const CDNA2: Facts = Facts {
    family: "CDNA2",
    matrix: MFMA2,
    instructions: &[DotF16, DotI8, AtomicPkF16],
    registers: registers(512, 8, 512, 8),
    ..CDNA1
};

const WITH_FP8: &str = "measured with clang 23.1.3 and llc 8 to 22; \
    ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29; fp8: HIP's amd_hip_fp8.h (secondary)";

pub(super) const CDNA3: Facts = Facts {
    family: "CDNA3",
    generic: Some(p("gfx9-4-generic")),
    matrix: MFMA3,
    fp8: Some(Fp8::Fnuz),
    instructions: &[DotF16, DotI8, AtomicPkF16, AtomicPkBf16],
    apu: None,
    source: WITH_FP8,
    ..CDNA2
};

/// The two early names of MI300.
pub(super) const CDNA3_EARLY: Facts = Facts {
    generic: None,
    last_llvm: Some(20),
    note: Some("removed in LLVM 21; gfx942 replaces it"),
    source: "measured with clang 19 and llc 15 to 22; ROCm/TheRock PR 202; fp8: HIP's amd_hip_fp8.h (secondary)",
    ..CDNA3
};

pub(super) const CDNA4: Facts = Facts {
    family: "CDNA4",
    matrix: MFMA4,
    fp8: Some(Fp8::Ocp),
    instructions: &[DotF16, DotBf16, DotI8, AtomicPkF16, AtomicPkBf16],
    lds_kib: Some(160),
    lds_granule: 1280,
    apu: Some(false),
    ..CDNA3
};

pub(super) const RDNA1: Facts = Facts {
    family: "RDNA1",
    generic: Some(p("gfx10-1-generic")),
    waves: &[32, 64],
    paired: true,
    registers: registers(1024, 8, 256, 20),
    ..GCN5
};

pub(super) const RDNA2: Facts = Facts {
    family: "RDNA2",
    generic: Some(p("gfx10-3-generic")),
    xnack: false,
    instructions: DOT,
    registers: registers(1024, 16, 256, 16),
    ..RDNA1
};

pub(super) const RDNA3: Facts = Facts {
    family: "RDNA3",
    generic: Some(p("gfx11-generic")),
    matrix: WMMA1,
    instructions: &[DotF16, DotBf16, DotI8],
    ..RDNA2
};

pub(super) const RDNA3_5: Facts = Facts {
    family: "RDNA3.5",
    apu: Some(true),
    ..RDNA3
};

pub(super) const RDNA4M: Facts = Facts {
    family: "RDNA4m",
    generic: Some(p("gfx11-7-generic")),
    matrix: WMMA2,
    fp8: Some(Fp8::Unknown),
    instructions: &[DotF16, DotBf16, DotI8, DotFp8],
    ..RDNA3_5
};

pub(super) const RDNA4: Facts = Facts {
    family: "RDNA4",
    generic: Some(p("gfx12-generic")),
    matrix: WMMA2,
    fp8: Some(Fp8::Ocp),
    instructions: &[DotF16, DotBf16, DotI8, DotFp8, AtomicPkF16, AtomicPkBf16],
    registers: LARGE_FILE,
    source: WITH_FP8,
    ..RDNA3
};

pub(super) const CDNA5: Facts = Facts {
    family: "CDNA5",
    generic: Some(p("gfx12-5-generic")),
    waves: &[32],
    sramecc: true,
    matrix: WMMA3,
    fp8: Some(Fp8::Unknown),
    instructions: &[DotI8, AtomicPkF16, AtomicPkBf16, Bf16Trans, Tdm],
    lds_kib: Some(320),
    lds_granule: 2048,
    paired: false,
    registers: registers(1024, 16, 1024, 16),
    apu: None,
    note: Some("xnack is always on, so its target id takes no xnack setting"),
    source: "measured with clang 23.1.3; ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29; \
        PyPI rocm-bootstrap 0.3.0 targets.py; the name CDNA5 (secondary); \
        fp8 of gfx1250: ROCm/aiter aiter/utility/dtypes.py@e4048607a5",
    ..RDNA4
};

pub(super) const RDNA5: Facts = Facts {
    family: "RDNA5",
    generic: Some(p("gfx13-generic")),
    waves: &[32],
    matrix: WMMA3_UNUSABLE,
    fp8: Some(Fp8::Unknown),
    instructions: &[DotI8, AtomicPkF16, AtomicPkBf16, Bf16Trans],
    registers: LARGE_FILE,
    note: Some(
        "these facts may be placeholders; clang 23.1.3 compiles no WMMA or TDM builtin for it",
    ),
    ..RDNA2
};
