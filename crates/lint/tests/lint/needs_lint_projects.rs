//! Real projects: source packages that `cargo xtask test --setup` downloads.

use rocmkit_lint::Linter;

use crate::summary;

fn lint(project: &str) -> Vec<String> {
    summary(
        &Linter::new()
            .run(testkit::cache().join("lint").join(project))
            .unwrap(),
    )
}

/// `cuda_compat.h` and the attention kernels define `WARP_SIZE` as `warpSize` for ROCm.
#[test]
#[ignore = "needs lint_projects"]
fn vllm_0_9_1_uses_warp_size_as_a_constant_and_on_the_host() {
    let findings = lint("vllm-0.9.1");
    for expected in [
        "csrc/attention/paged_attention_v1.cu:86 error warp-size-constant",
        "csrc/attention/paged_attention_v2.cu:90 error warp-size-constant",
        "csrc/moe/topk_softmax_kernels.cu:194 error warp-size-constant",
        "csrc/quantization/gguf/mmvq.cuh:44 error host-wave-size",
        "csrc/moe/topk_softmax_kernels.cu:421 error host-wave-size",
    ] {
        assert!(
            findings.iter().any(|finding| finding == expected),
            "{expected} is not in {findings:#?}"
        );
    }
    // These are compiled for CUDA only, and have a `WARP_SIZE` and 32-bit masks of their own.
    assert!(
        !findings
            .iter()
            .any(|finding| finding.contains("allspark") || finding.contains("marlin"))
    );
}

/// It has 32-bit masks behind a shim, and a fixed `WARP_SIZE`, and builds on ROCm 7.
#[test]
#[ignore = "needs lint_projects"]
fn llama_cpp_has_sound_source_and_lists_that_drifted() {
    let findings = lint("llama_cpp_python-0.3.38");
    assert!(
        !findings
            .iter()
            .any(|finding| finding.contains("/ggml/src/")),
        "{findings:#?}"
    );
    assert!(
        findings.iter().any(|finding| finding
            == "vendor/llama.cpp/.devops/rocm.Dockerfile:41 warning list-mismatch")
    );
}
