use gfx_arch::{Decision, Filter};

use super::*;

/// `keep`, `doubt` or `drop`.
fn word(filter: impl Filter, target: &str) -> &'static str {
    match filter.judge(target.parse().unwrap()) {
        Decision::Keep => "keep",
        Decision::Doubt(_) => "doubt",
        _ => "drop",
    }
}

#[test]
fn compilers_by_release() {
    for (rocm, target, expected) in [
        // hiprtc 6.3.3 compiles for gfx1201, and does not know gfx950.
        ("6.3.3", "gfx1201", "keep"),
        ("6.3.3", "gfx950", "drop"),
        // ROCm 6.4 builds gfx1153, which upstream LLVM 19 does not have.
        ("6.4", "gfx950", "doubt"),
        ("7.0", "gfx950", "keep"),
        ("6.4", "gfx1250", "drop"),
        ("7.1", "gfx1170", "drop"),
        ("7.2", "gfx1250-strict", "drop"),
        ("7.2", "gfx906", "keep"),
        ("6.2", "gfx940", "keep"),
        ("7.2", "gfx940", "drop"),
        ("6.3", "gfx11-generic", "drop"),
        ("7.2", "gfx11-generic", "keep"),
        ("6.2", "amdgcnspirv", "drop"),
        ("7.2", "amdgcnspirv", "keep"),
        ("7.2", "gfx1400", "drop"),
        // Releases whose LLVM is not stated.
        ("5.0", "gfx906", "keep"),
        ("5.0", "gfx1201", "drop"),
        ("7.9", "gfx1250", "doubt"),
        ("7.9", "gfx1103", "keep"),
        ("11.0", "gfx1201", "keep"),
        ("11.0", "gfx1400", "doubt"),
    ] {
        let compiler = Compiler::new(rocm.parse().unwrap());
        assert_eq!(
            word(compiler, target),
            expected,
            "{target} with ROCm {rocm}"
        );
    }
}

#[test]
fn libraries_by_release() {
    for (need, rocm, target, expected) in [
        ("rocblas", "6.3", "gfx906:xnack-", "keep"),
        ("rocblas", "7.2", "gfx908:xnack+", "doubt"),
        ("rocblas", "7.2", "gfx90a:xnack+", "keep"),
        ("rocBLAS", "7.2", "gfx906", "drop"),
        ("rocblas", "7.2", "gfx12-generic", "keep"),
        ("rocblas", "7.2", "gfx10-3-generic", "doubt"),
        ("rocblas", "7.2", "gfx10-1-generic", "drop"),
        ("rocblas", "11.0", "gfx942", "keep"),
        ("rocblas", "11.0", "gfx1013", "doubt"),
        ("rocblas", "", "gfx942", "keep"),
        ("rocblas", "", "gfx803", "drop"),
        ("rocblas", "", "gfx1400", "doubt"),
        ("hipblaslt", "7.2", "gfx1030", "drop"),
        ("ck", "7.2", "gfx1100", "keep"),
        ("ck-gemm", "7.2", "gfx1100", "drop"),
        ("ck_gemm", "", "gfx950", "keep"),
        ("ck-gemm", "", "gfx90a", "doubt"),
        ("ck-gemm", "", "gfx1250-strict", "drop"),
        ("rocwmma", "7.2", "gfx1030", "drop"),
        ("rocwmma", "7.2", "gfx1100", "keep"),
        // It cannot compile fp16 accumulators there.
        ("rocwmma", "7.2", "gfx90a", "doubt"),
    ] {
        let mut filters = Filters::new().need(need.parse().unwrap());
        if !rocm.is_empty() {
            filters = filters.rocm(rocm.parse().unwrap());
        }
        assert_eq!(
            word(filters, target),
            expected,
            "{need} for {target} in ROCm {rocm}"
        );
    }
}

/// The tiers are those of AMD's system requirements and of TheRock's `SUPPORTED_GPUS.md`.
#[test]
fn support_tiers() {
    for (rocm, target, expected) in [
        ("7.13", "gfx942", "keep"),
        ("7.13", "gfx1035", "drop"),
        ("6.3", "gfx1201", "drop"),
        ("7.0", "gfx1201", "keep"),
        ("6.0", "gfx906", "keep"),
        ("7.2", "gfx906", "drop"),
        ("7.2", "gfx10-3-generic", "doubt"),
        ("7.2", "gfx10-1-generic", "drop"),
        ("12.0", "gfx942", "keep"),
        ("12.0", "gfx1010", "doubt"),
        ("12.0", "gfx1400", "doubt"),
    ] {
        let filters = Filters::new().supported().rocm(rocm.parse().unwrap());
        assert_eq!(word(filters, target), expected, "{target} in {rocm}");
    }
    assert_eq!(word(Filters::new().supported(), "gfx803"), "drop");
}
