//! Errors that every program words in its own way. A line counts by its parts: a verb, and what it is said of.

use super::rows::Meaning::Reasoned;
use super::rows::{Group, group, line, symptom};
use super::sources::{SGLANG_FORK, VLLM_FORK};
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, libraries, requests};

pub(super) const SHAPE: &str = "a general wording";

pub(super) const ERROR: &[&str] = &[
    "Error",
    "error:",
    "ERROR",
    "Exception",
    "ssertion",
    "atal",
    "FATAL",
    "panic",
];
const TARGET: &[&str] = &[
    "gfx1", "gfx9", "gfx8", "GFX1", "GFX9", "CDNA", "RDNA", "MI2", "MI3", "Navi", "Radeon",
];
const PLATFORM: &[&str] = &[
    "ROCm",
    "ROCM",
    "by Rocm",
    "on rocm",
    "in rocm",
    "for rocm",
    "on HIP",
    "for HIP",
    "on AMD",
    "for AMD",
    "AMD GPU",
    "HIP platform",
    "HIP backend",
    "in HIP",
    "AMD platform",
    "rocBLAS",
    "hipBLAS ",
    "MIOpen does",
];
const NVIDIA: &[&str] = &[
    "NVIDIA",
    "Nvidia",
    "sm_",
    "SM8",
    "SM9",
    "sm8",
    "sm9",
    "ompute capability",
    "Ampere",
    "Hopper",
    "Blackwell",
    "on CUDA",
    "for CUDA",
    "requires CUDA",
    "CUDA 1",
    "CUDA platform",
    "the CUDA",
    "CUDA-only",
];
const LIBRARY: &[&str] = &[
    "libamd",
    "libroc",
    "libhip",
    "libhsa",
    "libMIOpen",
    "librccl",
    "libmigraphx",
    "amdhip64",
    "amd_comgr",
    "hipblas",
    "rocblas",
    "hiprtc",
    "MIOpen.",
];
const PART: &[&str] = &[
    "rocm library",
    "ROCm library",
    "ROCm install",
    "ROCm path",
    "ROCm SDK",
    "HIP SDK",
    "hipcc",
    "hipconfig",
    "amdclang",
    "ROCm clang",
    "rocm-smi",
    "HIP runtime",
    "ROCM_PATH",
    "ROCM_HOME",
    "HIP_PATH",
    "find ROCm",
    "find HIP",
    "find rocm",
    "ROCm not",
    "HIP not",
    "/opt/rocm",
];

/// The math libraries' messages about these have rules of their own.
const KERNEL_FILES: &[&str] = &["TensileLibrary"];

/// The ways to refuse something, each in an example that ends in `$object`.
#[rustfmt::skip]
macro_rules! refusals {
    ($object:literal, $parts:expr, $maker:ident) => {
        &[
            line(SHAPE, concat!("Error: it is «not support»ed: ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «not yet support»ed: ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «not currently support»ed: ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it «doesn't support» ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it «no longer support»s ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: «unsupported» ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it «only support»s ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «supported only» on ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «only available» on ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «not available on» ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «not implemented» for ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it «require»s ", $object)).with($parts).unless(&["requirement", "requires more"]).$maker(),
            line(SHAPE, concat!("Error: it «needs» ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «not compatible» with ", $object)).with($parts).$maker(),
            line(SHAPE, concat!("Error: it is «incompatible with» ", $object)).with($parts).$maker(),
        ]
    };
}

/// The ways to miss something.
#[rustfmt::skip]
macro_rules! absences {
    ($object:literal, $parts:expr) => {
        &[
            line(SHAPE, concat!("Error: «failed to load» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «failed to find» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «could not load» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «could not find» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «cannot load» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «cannot find» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «unable to load» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «unable to find» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «error loading» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «failed to open» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «missing dependency»: ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: «cannot locate» ", $object)).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: ", $object, " «not found»")).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: ", $object, " «does not exist»")).with($parts).unless(KERNEL_FILES),
            line(SHAPE, concat!("Error: ", $object, ": «No such file»")).with($parts).unless(KERNEL_FILES),
        ]
    };
}

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    group(SETTING_NEEDED, Reasoned(requests::setting), &[
        line(VLLM_FORK, "RuntimeError: Please enable aiter with «VLLM_ROCM_»USE_AITER=1").with(&[ERROR]),
        line(SGLANG_FORK, "RuntimeError: AITER requires AMD GPUs with «SGLANG_USE_AITER»=1 environment variable set.").with(&[ERROR]),
        line(SHAPE, "Error: set «AITER_»REBUILD=1").with(&[ERROR, &[" AITER_"]]), line(SHAPE, "Error: set «HSA_XNACK»=1").with(&[ERROR]),
        line(SHAPE, "Error: set «FLASH_ATTENTION_TRITON_AMD_»ENABLE=TRUE").with(&[ERROR]),
    ]),
    group(MISSING_LIBRARY, Reasoned(libraries::named_in_line), absences!("libamd_comgr.so.3", &[LIBRARY, &[".so", ".dll"]])).vague(),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "the software does not find a part of ROCm: it is not installed, or lies elsewhere in this release",
        "install that part, and point ROCM_PATH at the root that `rocmkit rocm` shows || use the ROCm release that the project names")],
        absences!("ROCm SDK", &[ERROR, PART])).bare(),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Any, "the software uses 4-bit floats, which only gfx950 and later have",
            "use a model that is not in FP4 || for vLLM, upgrade, or {set VLLM_ROCM_USE_AITER_FP4BMM=0}").when(&[Near(&["fp4"])]),
        cause(FEATURE_UNSUPPORTED, Any, "the model uses a kind of FP8 that {gpu} does not have: gfx942 has the fnuz kinds, and later GPUs have the others", "use weights in the GPU's kind of FP8, or in 16 bits || upgrade the software")
            .when(&[InLine(&["fnuz"])]),
        cause(FEATURE_UNSUPPORTED, Any, "the software chose a kernel that is not written for {gpu}", "choose another of its back ends or options || upgrade it")
            .when(&[InLine(&["requires gfx", "requires cdna", "requires mi3", "requires rdna"])]),
        cause(PROJECT_ALLOWLIST, Any, "the software's own list of GPUs leaves this one out, for the whole or for this feature",
            "upgrade it || choose another of its back ends or options").only(&[Not(&InLine(&["compute capability"]))]),
    ], refusals!("gfx950", &[ERROR, TARGET], unless_nvidia)).vague(),
    symptom(&[
        cause(VERSION_MISMATCH, Any, "the software needs another release of ROCm than the one that it runs on", "use the release that the message names; torch runs on the one in its own version, whichever the system has")
            .when(&[InLine(&["rocm >", "rocm>", "rocm <", "rocm 5.", "rocm 6.", "rocm 7.", "rocm 10.", "rocm version"])]),
        cause(NOT_IN_BUILD, Any, "on ROCm, the software needs a package that is not installed", "install the ROCm build of the package that the message names").when(&[InLine(&["please install", "be installed"])]),
        cause(FEATURE_UNSUPPORTED, Any, "the software does not have this feature on ROCm, or not on this release of it", "choose another of its back ends or options || upgrade it and ROCm")
            .only(&[Not(&InLine(&["compute capability"]))]),
    ], refusals!("ROCm", &[ERROR, PLATFORM], unless_nvidia)).bare(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the software has this feature only for NVIDIA's GPUs", "turn it off, or use the project's ROCm build or fork")],
        refusals!("sm_80", &[ERROR, NVIDIA], if_amd)).bare(),
];
