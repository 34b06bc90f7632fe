//! The kinds of finding that `lint` reports.

rocmkit_finding::codes! {
    LIST_MISMATCH = "list-mismatch": "A target list differs from `rocmkit.toml` or, without one, from another list of the project. Make them agree, or mark the list `rocmkit: narrower`.";
    TARGET_DROPPED = "target-dropped": "A list asks for a target that an allowlist of the same project leaves out, so the build has no code for it, or the program refuses that GPU.";
    TARGET_MISSING = "target-missing": "A list is meant for all GPUs, and lacks one that its ROCm release supports.";
    TARGET_TYPO = "target-typo": "A word in a target list is no target, family or feature.";
    TARGET_NEWER = "target-newer-than-known": "A target is well formed but not in rocmkit's tables, so nothing was checked for it.";
    TARGET_NOT_COMPILED = "target-not-compiled": "The compiler of the ROCm release that a list is built with does not accept one of its targets.";
    TARGET_NO_ROCBLAS = "target-no-rocblas": "The ROCm release that a list is built with ships no rocBLAS kernels for one of its targets. The build succeeds, and the first matrix product fails.";
    TARGET_KNOWN_ISSUE = "target-known-issue": "The ROCm release that a list is built with has a known issue on one of its targets.";
    RELEASE_TABLE_ENDS = "release-table-ends": "A table by ROCm version has no row for a later release, so looking that release up fails.";
    WAVE_SIZE_PATTERN = "wave-size-pattern": "A build chooses the wave size by a pattern on the target's name, and gets some target wrong.";
    WARP_SIZE_CONSTANT = "warp-size-constant": "`warpSize` stands where C++ needs a constant. From ROCm 7.0 it is a run-time value, and this does not compile.";
    WAVEFRONT_SIZE_MACRO = "wavefront-size-macro": "`__AMDGCN_WAVEFRONT_SIZE` is not defined from ROCm 7.2. In code that is a compile error, and in an `#if` it silently counts as 0.";
    HOST_WAVE_SIZE = "host-wave-size": "Host code uses a wave size that is fixed at compile time. The host is compiled once for all targets, so it is wrong for either wave32 or wave64 GPUs. Ask the device.";
    LANE_MASK_32 = "lane-mask-32": "A lane mask has 32 bits. HIP's `_sync` functions refuse it, and it cannot hold the lanes of a wave64 GPU.";
    REMOVED_API = "removed-api": "The source uses a name that HIP or one of its libraries has removed.";
    VERSION_TEST = "hip-version-test": "`HIP_VERSION` is compared with a number of another scheme, so every release takes the same branch.";
    LINKS_ROCM_SMI = "links-rocm-smi": "The project uses ROCm SMI, which ROCm 10.1 no longer ships. AMD SMI replaces it.";
    FILE_NOT_READ = "file-not-read": "A file or folder could not be read, so nothing in it was checked.";
}
