//! Errors of compiling and configuring.

use super::rows::Meaning::{Issue, Reasoned};
use super::rows::{Group, group, row, symptom};
use super::sources::*;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause, compiling};

const WARP_SIZE: &[&str] = &[
    "warpSize",
    "'operator int' cannot be used",
    "amd_warp_functions.h",
];
const WARP_SIZE_SOURCE: &str = "AdaptiveCpp/AdaptiveCpp#1890; wording of clang 22.1.8";
const HIPBLAS_7: &str = "ROCm/HIPIFY#1969; icl-utk-edu/magma#63";

const OLD_HEADERS: Cause = cause(
    MIXED_RUNTIMES,
    Linux,
    "the distribution's older HIP headers in /usr/include are compiled by a newer ROCm's compiler, which lacks a macro that they use",
    "remove the distribution's package (libamdhip64-dev or hip-devel), and build in a fresh folder",
)
.when(&[Near(&["/usr/include/hip/"]), Near(&["__AMDGCN_WAVEFRONT_SIZE"])]);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[OLD_HEADERS, cause(WARP_SIZE_CONSTANT, Any,
        "warpSize is used as a constant, and ROCm 7.0 made it a run-time value",
        "use a compile-time wave size per target (`rocmkit targets LIST --emit header` writes one), or branch on warpSize at run time")], &[
        row("is not a constant expression", WARP_SIZE_SOURCE,
            "a.hip:41:16: error: non-type template argument is not a constant expression\n   41 |   block_reduce<warpSize>(buf);").near(WARP_SIZE),
        row("must be initialized by a constant expression", WARP_SIZE_SOURCE,
            "a.hip:3:15: error: constexpr variable 'W' must be initialized by a constant expression\n    3 | constexpr int W = warpSize;").near(WARP_SIZE),
        row("is not an integral constant expression", WARP_SIZE_SOURCE,
            "a.hip:3:15: error: static assertion expression is not an integral constant expression\n    3 | static_assert(warpSize == 64);").near(WARP_SIZE),
        row("array bound is not an integer constant", "AdaptiveCpp/AdaptiveCpp#1890; wording of GCC",
            "a.cpp:12:22: error: array bound is not an integer constant before ']' token\n   12 |   float s[warpSize];").near(WARP_SIZE),
        row("variable length array declaration", WARP_SIZE_SOURCE,
            "a.hip:5:20: error: variable length array declaration cannot have 'static' storage duration\n    5 |   __shared__ float s[warpSize];").near(WARP_SIZE),
        row("constexpr function never produces", "ROCm/pytorch#2862",
            "get_id.hpp:10:39: error: constexpr function never produces a constant expression\n   10 | constexpr index_t get_warp_size()").near(&["warpSize", "warp_size"]),
        row("error: no matching function for call", WARP_SIZE_SOURCE,
            "a.hip:9:3: error: no matching function for call to 'reduce'\n    9 |   reduce<warpSize>(x);").near(&["<warpSize", ", warpSize>"]),
    ]),
    symptom(&[OLD_HEADERS, cause(WAVEFRONT_SIZE_MACRO, Any,
        "the source uses __AMDGCN_WAVEFRONT_SIZE, a macro that the compiler of ROCm 7.2 removed",
        "stop using it: take the wave size per target (`rocmkit targets LIST --emit header` writes it), or from warpSize at run time")], &[
        row("undeclared identifier '__AMDGCN_WAVEFRONT_SIZE", "alpaka-group/mallocMC#299",
            "a.hip:2:30: error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE__'"),
        row("error: '__AMDGCN_WAVEFRONT_SIZE", REPORTS,
            "a.hip:2:5: error: '__AMDGCN_WAVEFRONT_SIZE' is not defined, evaluates to 0 [-Werror,-Wundef]"),
        row("error: macro '__AMDGCN_WAVEFRONT_SIZE", REPORTS,
            "a.hip:2:5: error: macro '__AMDGCN_WAVEFRONT_SIZE' has been marked as deprecated [-Werror,-Wdeprecated-pragma]"),
    ]),
    symptom(&[cause(LANE_MASK_32, Any,
        "a CUDA-style 32-bit lane mask is passed to a __shfl_*_sync or other _sync function; HIP's masks have 64 bits",
        "make the mask a uint64_t on HIP, such as 0xffffffffffffffffULL for all lanes")], &[
        row("The mask must be a 64-bit integer", "rusty1s/pytorch_scatter#498",
            "amd_warp_sync_functions.h:276:52: error: static assertion failed: The mask must be a 64-bit integer."),
    ]),
    group(REMOVED_API, Issue("hipblas-datatype-removed"), &[
        row("unknown type name 'hipblasDatatype_t'", HIPBLAS_7, "a.hip:7:1: error: unknown type name 'hipblasDatatype_t'; did you mean 'hipblasDiagType_t'?"),
        row("'hipblasDatatype_t' was not declared", HIPBLAS_7, "a.cpp:7:1: error: ‘hipblasDatatype_t’ was not declared in this scope"),
        row("'hipblasDatatype_t' does not name a type", HIPBLAS_7, "a.cpp:7:1: error: ‘hipblasDatatype_t’ does not name a type"),
        row("undeclared identifier 'hipblas", HIPBLAS_7, "a.hip:7:1: error: use of undeclared identifier 'hipblasGemmEx_v2'").near(&["_v2", "hipblasDatatype_t"]),
        row("no matching function for call to 'hipblasGemm", HIPBLAS_7, "a.hip:7:1: error: no matching function for call to 'hipblasGemmEx'"),
        row("undeclared identifier 'HIPBLAS_R_", HIPBLAS_7, "a.hip:20:9: error: use of undeclared identifier 'HIPBLAS_R_16F'"),
    ]),
    group(REMOVED_API, Issue("gcnarch-removed"), &[
        row("no member named 'gcnArch'", "ROCm/ROCm CHANGELOG.md@rocm-6.0.0",
            "a.hip:4:9: error: no member named 'gcnArch' in 'hipDeviceProp_tR0600'").unless(&["named 'gcnArchName'"]),
    ]),
    group(LINKS_ROCM_SMI, Reasoned(compiling::rocm_smi), &[
        row("rocm_smi.h' file not found", "ROCm/rocm-systems#10838", "a.cpp:1:10: fatal error: 'rocm_smi/rocm_smi.h' file not found"),
        row("rocm_smi.h: No such file", "ROCm/rocm-systems#10838", "a.cpp:1:10: fatal error: rocm_smi/rocm_smi.h: No such file or directory"),
        row("cannot find -lrocm_smi64", "ROCm/rocm-systems#10838", "/usr/bin/ld: cannot find -lrocm_smi64: No such file or directory"),
        row("provided by \"rocm_smi\"", CMAKE, "Could not find a package configuration file provided by \"rocm_smi\" with any"),
    ]),
    group(TARGET_NOT_COMPILED, Reasoned(compiling::bad_target), &[
        row("invalid target ID", "bitsandbytes-foundation/bitsandbytes#1966", "clang: error: invalid target ID 'gfx1201'; format is a processor name"),
        row("unsupported HIP gpu architecture", CLANG, "clang: error: unsupported HIP gpu architecture: gfx940"),
        row("unknown target CPU", REPORTS, "error: unknown target CPU 'gfx1151'").near(&["CPU 'gfx"]),
    ]),
    symptom(&[cause(TARGET_NOT_COMPILED, Any,
        "Triton does not support this GPU's target",
        "run without Triton (for torch.compile: {set TORCHDYNAMO_DISABLE=1}) || for a new GPU, upgrade Triton")], &[
        row("error: unsupported target: 'gfx", REPORTS, "kernel.py:5:0: error: unsupported target: 'gfx906'"),
    ]),
    symptom(&[cause(TARGET_NOT_COMPILED, Any,
        "the target list names one processor both with and without a feature",
        "for each processor give either the bare name, or every entry with that feature")], &[
        row("invalid offload arch combinations", CLANG, "clang: error: invalid offload arch combinations: 'gfx90a' and 'gfx90a:xnack+'"),
    ]),
    group(TARGET_LACKS_FEATURE, Reasoned(compiling::missing_feature), &[
        row("needs target feature", CLANG,
            "a.hip:2:9: error: '__builtin_amdgcn_mfma_f32_16x16x4f32' needs target feature mai-insts").near(&["__builtin_amdgcn_"]),
        row("instruction not supported on this GPU", REPORTS, "<inline asm>:1:2: error: instruction not supported on this GPU"),
    ]),
    symptom(&[cause(TARGET_NOT_DETECTED, Any,
        "the build asked this machine for its GPU's target, and found no GPU",
        "name the target: --offload-arch=gfx…, -DGPU_TARGETS=gfx… or PYTORCH_ROCM_ARCH=gfx…")], &[
        row("cannot determine hip architecture", CLANG, "clang: error: cannot determine hip architecture: No GPU detected in the system"),
        row("cannot determine amdgcn architecture", REPORTS, "clang: error: cannot determine amdgcn architecture: ; consider passing it via '--offload-arch'"),
        row("Failed to find a default HIP architecture", CMAKE, "CMake Error: Failed to find a default HIP architecture."),
        row("offload-arch failed with return code", "vllm-project/vllm#35642", "clang++: error: no such file or directory: '[WARNING] offload-arch failed with return code 1'").with(&[&["error:"]]),
        row("HIP_ARCHITECTURES is empty", "spack/spack#27165", "CMake Error: HIP_ARCHITECTURES is empty for target \"a\"."),
        row("No valid AMD GPU target was either specified", "ROCm/HIP@9fe6e28e1", "No valid AMD GPU target was either specified or found."),
        row("No GPU arch specified for ROCm build", REPORTS, "No GPU arch specified for ROCm build. Please use PYTORCH_ROCM_ARCH environment variable"),
        row("system GPU detection was unsuc", CLR, "GPU_TARGETS was not set, and system GPU detection was unsuccsesful."),
        row("GPU_ARCHS not set and current device", FLASH, "RuntimeError: GPU_ARCHS not set and current device does not expose gcnArchName."),
        row("GPU_ARCHS not set and no GPU", FLASH, "RuntimeError: GPU_ARCHS not set and no GPU detected."),
        row("GPU_ARCHS is not set to an explicit", AITER, "RuntimeError: No GPU detected and GPU_ARCHS is not set to an explicit target."),
        row("invalid target ID 'native'", "mozilla-ai/llamafile#662", "clang: error: invalid target ID 'native'; format is a processor name"),
        row("found no valid architectures", "ROCm/hip#3206", "-- ROCm Agent Enumurator found no valid architectures").if_amd(),
    ]),
    group(ROCWMMA_UNSUPPORTED, Reasoned(compiling::rocwmma_target), &[
        row("Unsupported architecture", "ggml-org/llama.cpp#11913",
            "rocwmma/internal/config.hpp:76:15: error: static assertion failed: Unsupported architecture").near(&["rocwmma"]),
    ]),
    group(KNOWN_ISSUE, Reasoned(compiling::rocwmma_fp16), &[
        row("ambiguous partial specializations of 'amdgcn_mfma", "ggml-org/llama.cpp#19418",
            "mma_selector.hpp:74:51: error: ambiguous partial specializations of 'amdgcn_mfma<__half, __half, __half, 16, 16, 16>'"),
        row("rocwmma/internal/", "ggml-org/llama.cpp#16153",
            "/opt/rocm-7.0.1/include/rocwmma/internal/mfma_impl.hpp:206:13: error: static assertion failed: amdgcn_mfma<_Float16, _Float16, _Float16>\n1 error generated when compiling for gfx942.").near(&["error:"]),
    ]),
    group(KNOWN_ISSUE, Issue("gfx1010-composable-kernel"), &[
        row("undeclared identifier 'CK_BUFFER_RESOURCE_3RD_DWORD'", "ROCm/composable_kernel#775",
            "amd_buffer_addressing.hpp:32:48: error: use of undeclared identifier 'CK_BUFFER_RESOURCE_3RD_DWORD'"),
    ]),
    group(KNOWN_ISSUE, Issue("gfx1100-dpp-ctrl"), &[
        row("Invalid dpp_ctrl value", "ROCm/legacy-rocm-build#5826", "error: Illegal instruction detected: Invalid dpp_ctrl value: wavefront shifts are not supported on GFX10+").unless(&["broadcasts are"]),
    ]),
    symptom(&[cause(TARGET_LACKS_FEATURE, Any, "code with lane broadcasts, which only GCN and CDNA have, was compiled for a Radeon's target; an older rocPRIM or a build without optimisation leaves it in",
        "build with -O2 and a ROCm that covers the target || leave that target out")], &[
        row("dpp_ctrl value: broadcasts", "jax-ml/jax#19989", "error: Illegal instruction detected: Invalid dpp_ctrl value: broadcasts are not supported on GFX10+"),
    ]),
    group(KNOWN_ISSUE, Issue("hipblaslt-not-built"), &[
        row("Unsupported GPU target", "ROCm/TheRock#1062",
            "CMake Error at hipBLASLt/cmake/tensilelite_supported_architectures.cmake:40 (message):\n  Unsupported GPU target: gfx1030").near(&["hipblaslt", "tensilelite"]),
    ]),
    group(DEVICE_LIBRARIES_MISSING, Reasoned(compiling::device_libraries), &[
        row("cannot find ROCm device library", CLANG, "clang: error: cannot find ROCm device library for gfx1201; provide its path via '--rocm-path'"),
    ]),
    group(PROJECT_ALLOWLIST, Reasoned(compiling::allowlist), &[
        row("One of GPU archs of", "ROCm/flash-attention#37", "AssertionError: One of GPU archs of ['gfx1100'] is invalid or not supported"),
        row("None of the detected ROCm architectures", "vllm-project/vllm cmake/utils.cmake",
            "None of the detected ROCm architectures: gfx1103 is supported.\n  Supported ROCm architectures are: gfx906;gfx908"),
        row("Invalid archs", REPORTS, "AssertionError: Invalid archs: ['gfx1030']. Allowed: ['native', 'gfx90a', 'gfx942']").near(&["gfx"]),
    ]),
];
