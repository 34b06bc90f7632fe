//! Pairs for `HSA_OVERRIDE_GFX_VERSION`. The first row that matches counts.
//! An entry of `posing_as` is the start of a name: `gfx115` is every gfx115x.

use super::p;
use crate::Safety::{IsaSafe, LikelySafe, Misbehaves, ReportedWorking, Unsafe, Unverified};
use crate::overrides::Row;

pub(crate) static OVERRIDES: &[Row] = &[
    Row {
        real: &[
            p("gfx1031"),
            p("gfx1032"),
            p("gfx1033"),
            p("gfx1034"),
            p("gfx1035"),
            p("gfx1036"),
        ],
        posing_as: &["gfx1030"],
        safety: IsaSafe,
        derived: false,
        reason: "the same instruction set; one crash is reported, on gfx1036",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29; \
            ROCm/Tensile issue 1907; \
            ROCm/legacy-rocm-build issues 1797, 3015",
    },
    Row {
        real: &[p("gfx1011"), p("gfx1012"), p("gfx1013")],
        posing_as: &["gfx1010"],
        safety: IsaSafe,
        derived: false,
        reason: "gfx1010 is the common subset; dot instructions go unused",
        source: "NixOS/nixpkgs PR 298388; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1010")],
        posing_as: &["gfx1011", "gfx1012"],
        safety: Unsafe,
        derived: true,
        reason: "gfx1010 lacks the dot instructions",
        source: "measured with clang 23.1.3",
    },
    Row {
        real: &[p("gfx1010")],
        posing_as: &["gfx1030"],
        safety: Misbehaves,
        derived: false,
        reason: "a different instruction set; failures are reported from ROCm 5.3 on",
        source: "measured with clang 23.1.3; \
            ROCm/legacy-rocm-build issue 2527",
    },
    Row {
        real: &[p("gfx902"), p("gfx909"), p("gfx90c")],
        posing_as: &["gfx900"],
        safety: LikelySafe,
        derived: true,
        reason: "same instruction family, with the mix instructions of gfx900",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx904"), p("gfx906")],
        posing_as: &["gfx900", "gfx902", "gfx909", "gfx90c"],
        safety: Unsafe,
        derived: true,
        reason: "gfx900 code may use v_mad_mix, which this GPU lacks",
        source: "NixOS/nixpkgs PR 298388; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx900"), p("gfx902"), p("gfx909"), p("gfx90c")],
        posing_as: &["gfx904"],
        safety: Unsafe,
        derived: true,
        reason: "gfx904 code may use v_fma_mix, which this GPU lacks",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx900"), p("gfx902"), p("gfx90c")],
        posing_as: &["gfx906"],
        safety: Unsafe,
        derived: true,
        reason: "this GPU lacks gfx906's dot instructions",
        source: "measured with clang 23.1.3; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1102"), p("gfx1103")],
        posing_as: &["gfx1100", "gfx1101"],
        safety: Misbehaves,
        derived: false,
        reason: "the same instructions but fewer registers; tuned kernels can ask for too many",
        source: "ROCm/legacy-rocm-build issue 4557",
    },
    Row {
        real: &[p("gfx1101")],
        posing_as: &["gfx1100"],
        safety: LikelySafe,
        derived: true,
        reason: "same register file; workarounds for hardware hazards may differ",
        source: "ROCm/legacy-rocm-build docs/reference/gpu-arch-specs.rst@089d7513c55; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1103")],
        posing_as: &["gfx1102"],
        safety: LikelySafe,
        derived: true,
        reason: "same register file; every library needs gfx1102 kernels",
        source: "ROCm/legacy-rocm-build docs/reference/gpu-arch-specs.rst@089d7513c55; \
            ROCm/legacy-rocm-build issue 4557",
    },
    Row {
        real: &[p("gfx1150"), p("gfx1152")],
        posing_as: &["gfx1100", "gfx1151"],
        safety: Unsafe,
        derived: true,
        reason: "a register file of 512 KiB against 768 KiB",
        source: "prbasyal-amd/ROCm docs/reference/gpu-specs.rst@752068599d1; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1151")],
        posing_as: &["gfx1100"],
        safety: Unverified,
        derived: false,
        reason: "same instruction family",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1152")],
        posing_as: &["gfx1150"],
        safety: ReportedWorking,
        derived: false,
        reason: "reported to work with llama.cpp",
        source: "ggml-org/llama.cpp issue 19949",
    },
    Row {
        real: &[p("gfx1100"), p("gfx1101"), p("gfx1102"), p("gfx1103")],
        posing_as: &["gfx115"],
        safety: Unsafe,
        derived: true,
        reason: "this GPU lacks the scalar floating-point instructions",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1170"), p("gfx1171"), p("gfx1172")],
        posing_as: &["gfx110", "gfx115"],
        safety: Unsafe,
        derived: true,
        reason: "a different form of WMMA",
        source: "measured with clang 23.1.3; \
            ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1200"), p("gfx1201")],
        posing_as: &["gfx1200", "gfx1201"],
        safety: IsaSafe,
        derived: true,
        reason: "gfx12-generic covers both with no restrictions",
        source: "ROCm/llvm-project llvm/docs/AMDGPUUsage.rst@023037adc29",
    },
    Row {
        real: &[p("gfx1201")],
        posing_as: &["gfx9", "gfx10", "gfx11"],
        safety: Misbehaves,
        derived: false,
        reason: "GPU resets and hangs are reported",
        source: "ROCm/rocm-systems PR 3461",
    },
    Row {
        real: &[p("gfx908"), p("gfx90a"), p("gfx942"), p("gfx950")],
        posing_as: &["gfx"],
        safety: Unsafe,
        derived: true,
        reason: "matrix instructions differ between CDNA generations, and so do fp8 and LDS size",
        source: "measured with clang 23.1.3; \
            secondary",
    },
];
