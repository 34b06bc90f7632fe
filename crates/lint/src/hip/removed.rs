//! What ROCm no longer has.

use rocm_version::ReleaseLine;

/// `warpSize` is a run-time value of device code. Source: ROCm/hip pull request 3821.
pub(super) const CONSTANT_WARP_SIZE: ReleaseLine = ReleaseLine::new(7, 0);
/// `__AMDGCN_WAVEFRONT_SIZE` is undefined. Sources: llvm/llvm-project pull request 157463 and,
/// for the release (secondary), alpaka-group/mallocMC issue 299.
pub(super) const WAVEFRONT_MACRO: ReleaseLine = ReleaseLine::new(7, 2);
/// `librocm_smi64` is not shipped. Source: ROCm/rocm-systems pull request 10838.
pub(super) const ROCM_SMI: ReleaseLine = ReleaseLine::new(10, 1);

/// A name that HIP or one of its libraries removed.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Api {
    pub name: &'static str,
    /// A field, which counts only after `.` or `->`.
    pub is_field: bool,
    pub removed_in: ReleaseLine,
    pub instead: &'static str,
    pub source: &'static str,
}

const ROCM_6: &str = "ROCm/ROCm CHANGELOG.md@rocm-6.0.0";
const HIP_6: &str = "ROCm/clr CHANGELOG.md, \"HIP 6.0\"";
const HIPBLAS_3: &str = "hipBLAS documentation, \"Deprecations by version\"";

#[rustfmt::skip]
pub(super) const APIS: &[Api] = &[
    Api { name: "gcnArch",                       is_field: true,  removed_in: ReleaseLine::new(6, 0), source: ROCM_6,    instead: "`gcnArchName`" },
    Api { name: "hipDeviceAttributeGcnArch",     is_field: false, removed_in: ReleaseLine::new(6, 0), source: ROCM_6,    instead: "`gcnArchName` from `hipGetDeviceProperties`" },
    Api { name: "hipDeviceAttributeGcnArchName", is_field: false, removed_in: ReleaseLine::new(6, 0), source: ROCM_6,    instead: "`gcnArchName` from `hipGetDeviceProperties`" },
    Api { name: "hipblasDatatype_t",             is_field: false, removed_in: ReleaseLine::new(7, 0), source: HIPBLAS_3, instead: "`hipDataType`, or `hipblasComputeType_t` for a GEMM's compute type" },
    Api { name: "hipblasComplex",                is_field: false, removed_in: ReleaseLine::new(7, 0), source: HIPBLAS_3, instead: "`hipComplex`" },
    Api { name: "hipblasDoubleComplex",          is_field: false, removed_in: ReleaseLine::new(7, 0), source: HIPBLAS_3, instead: "`hipDoubleComplex`" },
];

/// Other types have a field of this name, so it counts only on a `hipPointerAttribute_t`.
pub(super) const MEMORY_TYPE: Api = Api {
    name: "memoryType",
    is_field: true,
    removed_in: ReleaseLine::new(6, 0),
    source: HIP_6,
    instead: "`type`",
};

/// It counts only in an `#if` that now takes another branch.
pub(super) const PLATFORM_HCC: Api = Api {
    name: "__HIP_PLATFORM_HCC__",
    is_field: false,
    removed_in: ReleaseLine::new(6, 0),
    source: HIP_6,
    instead: "`__HIP_PLATFORM_AMD__`; the code may still compile, and takes the CUDA branch",
};

pub(super) fn api(name: &str) -> Option<&'static Api> {
    APIS.iter().find(|api| api.name == name)
}
