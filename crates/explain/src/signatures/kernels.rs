//! Errors of a running program whose kernels are missing.

use super::rows::Meaning::{Issue, Reasoned};
use super::rows::{Group, group, line, row};
use super::shapes::SHAPE;
use super::sources::*;
use crate::codes::*;
use crate::diagnose::{kernels, math};

/// An error's name also stands in source code that a compiler quotes, and in HIP's trace of a run that goes on.
const NOT_AN_ERROR: &[&str] = &[
    "case hipError",
    "== hipError",
    "!= hipError",
    "enumeration value",
    "#define cudaError",
    "continue parsing",
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    group(NO_CODE_FOR_TARGET, Reasoned(kernels::no_code), &[
        row("invalid device function", "pytorch/pytorch#164346",
            "torch 2.9.0+rocm6.4\ntorch.AcceleratorError: CUDA error: invalid device function").if_amd(),
        row("no kernel image is available for execution on the device", HIP,
            "ROCm error: no kernel image is available for execution on the device").if_amd(),
        row("shared object initialization failed", HIP,
            "RuntimeError: HIP error: shared object initialization failed").if_amd(),
        row("named symbol not found", "LostRuins/koboldcpp#692", "CUDA error: named symbol not found\n  hipGetLastError()").if_amd(),
        row("hipErrorInvalidDeviceFunction", "ROCm/MIVisionX#1437",
            ":3:hip_module.cpp:678 : hipLaunchKernel: Returned hipErrorInvalidDeviceFunction").unless(NOT_AN_ERROR),
        row("hipErrorNoBinaryForGpu", "ROCm/legacy-rocm-build#2061",
            "\"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!\"").unless(NOT_AN_ERROR),
        row("HIP_ERROR_NoBinaryForGpu", REPORTS,
            "XlaRuntimeError: INTERNAL: Failed to load HSACO: HIP_ERROR_NoBinaryForGpu"),
        row("Cannot find CO in the bundle", HIP,
            ":1:hip_fatbin.cpp :272 : Cannot find CO in the bundle /app/libops.so for ISA: amdgcn-amd-amdhsa--gfx1101").unless(NOT_AN_ERROR),
        row("No compatible code objects found for", "ROCm/rocm-systems projects/clr/hipamd/src/hip_fatbin.cpp",
            ":1:hip_fatbin.cpp :687 : No compatible code objects found for: gfx1201, value of HIP_FORCE_SPIRV_CODEOBJECT: 0"),
        row("with AMDGPU version", "TensorFlow (secondary)",
            "Ignoring visible gpu device (device: 0, name: AMD Radeon RX 6600) with AMDGPU version : gfx1032. The supported AMDGPU versions are gfx90a, gfx1030.").near(&["The supported AMDGPU versions"]).unless(&["gfx1030gfx1100"]),
        row("no device code compatible with HIP arch", "ollama/ollama ggml-cuda/common.cuh@v0.17.0",
            "mmq.cuh:2589: ERROR: HIP kernel mul_mat_q has no device code compatible with HIP arch 1300."),
        row("HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS", ROCR,
            "Error: AMD HSA Code Object loading failed: HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS").near(&["code object", "executable"]),
        row("HSA_STATUS_ERROR_INVALID_ISA", ROCR,
            "Callback: Queue 0x7f aborting with error : HSA_STATUS_ERROR_INVALID_ISA: The instruction set architecture is invalid."),
        row("device kernel image is invalid", HIP,
            "RuntimeError: HIP error: device kernel image is invalid").if_amd(),
        row("hipErrorInvalidImage", "ROCm/TheRock#7839",
            "hipModuleLoad returned hipErrorInvalidImage").unless(NOT_AN_ERROR),
        line("ROCm/legacy-rocm-build#4311", "Failed to launch ROCm kernel: «hipError_t(303)»"),
        line(XLA, "«hipError_t(98)»"),
        line(CLR, "«hipErrorSharedObjectInitFailed»").unless(NOT_AN_ERROR),
        line(TRITON, "Triton Error [HIP]: «Code: 209», Messsage").near(&["[HIP]"]),
        line(SHAPE, "«HIP error 209»"), line(SHAPE, "«HIP error: 209»"), line(SHAPE, "«HIP error 98»"), line(SHAPE, "«HIP error: 98»"),
        line("ROCm/legacy-rocm-build#2270", "received signal SIGSEGV\n0x00007fffae2b40a7 in «hip::FatBinaryInfo::»AddDevProgram(int) ()").near(&["SIGSEGV", "#0"]).with(&[&["AddDevProgram", "BuildProgram"]]),
        line("AUTOMATIC1111/stable-diffusion-webui#12376", "operator[](size_type) [with _Tp = «hip::DeviceFunc*»]: Assertion '__n < this->size()' failed.").near(&["Assertion"]),
        line(CLR, "«Cannot find Symbol with name»: _Z6kernelPf"),
        line(CLR, "«Unable to find code object for all current devices»"),
        line("ROCm/HIP@f941b38e8", "«No device code available for function»: _Z6kernelPf, for agent: gfx803"),
        line("ROCm/rocFFT#267", "what(): «Missing metadata for __global__ function»: _Z8initdataPdi"), line(HIP, "HIP error: «invalid device symbol»").if_amd(),
        row("hipErrorInvalidKernelFile", REPORTS,
            "hipModuleLoad returned hipErrorInvalidKernelFile").unless(NOT_AN_ERROR),
        row("invalid kernel file", REPORTS,
            "RuntimeError: HIP error: invalid kernel file").if_amd(),
    ]),
    group(MISSING_DEVICE_PACKAGE, Reasoned(kernels::no_kpack), &[
        row("kpack_load_code_object failed", REPORTS,
            "hip_fatbin.cpp:710: kpack_load_code_object failed with error: 13"),
    ]),
    group(UNSUPPORTED_FORMAT, Reasoned(kernels::code_object_version), &[
        row("unsupported code object version", ROCR, "LoaderError: unsupported code object version: 6"),
    ]),
    group(ROCBLAS_NO_KERNELS, Reasoned(math::rocblas), &[
        row("rocBLAS error: Cannot read", "ROCm/legacy-rocm-build#4625",
            "rocBLAS error: Cannot read C:\\Program Files\\AMD\\ROCm\\6.2\\bin\\rocblas\\library\\TensileLibrary.dat: No such file or directory for GPU arch : gfx1201"),
        line("mcmonkeyprojects/SwarmUI#1434", "«Illegal seek for GPU» arch : gfx1103").unless(&["rocBLAS error"]),
        row("rocBLAS error: Could not load", REPORTS,
            "rocBLAS error: Could not load /opt/rocm/lib/rocblas/library/TensileLibrary_lazy_gfx1103.dat"),
        row("rocBLAS error: Could not initialize Tensile", REPORTS,
            "rocBLAS error: Could not initialize Tensile host:\nfilesystem error: directory iterator cannot open directory").unless(&["No devices found"]),
        line(ROCBLAS, "Cannot read /a/rocblas/«library/TensileLibrary.dat:» Illegal seek").unless(&["rocBLAS error: Cannot", "hipblaslt", "rocblaslt"]),
        line(ROCBLAS, "«rocBLAS warning: No paths matched» /opt/rocm/lib/rocblas/library/*gfx1031*co. Make sure that ROCBLAS_TENSILE_LIBPATH is set correctly."),
        line("ROCm/TheRock#5976", "«hipErrorFileNotFound» at rocblas/library/src/tensile_host.cpp").near(&["tensile", "rocblas"]).unless(&["hipblaslt"]),
        row("amdgpu is not supported", OLLAMA,
            "level=WARN source=amd_linux.go:376 msg=\"amdgpu is not supported (supported types:[gfx1030 gfx1100])\" gpu_type=gfx1031 gpu=0"),
        line("ollama/ollama#3189", "source=amd_linux.go:114 msg=\"amdgpu [0] gfx1103 «is not supported by» /tmp/ollama/rocm\"").with(&[&["amdgpu ["]]),
        row("no rocblas support for gfx target", OLLAMA,
            "level=WARN msg=\"dropping ROCm device — no rocblas support for gfx target\" device=ROCm0 gfx_target=gfx1031 supported=\"[gfx1030 gfx1100]\""),
    ]),
    group(HIPBLASLT_NO_KERNELS, Reasoned(math::hipblaslt_unsupported), &[
        row("use hipBLASLt on a unsupported architecture", "ROCm/hipBLASLt#1243",
            "RuntimeError: Attempting to use hipBLASLt on a unsupported architecture!"),
        row("use hipBLASLt on an unsupported architecture", "ROCm/legacy-rocm-build#5643",
            "UserWarning: Attempting to use hipBLASLt on an unsupported architecture! Overriding blas backend to hipblas"),
        row("HIPBLAS_STATUS_NOT_SUPPORTED", "ROCm/hipBLASLt#516",
            "gcnArchName: gfx1030\nRuntimeError: CUDA error: HIPBLAS_STATUS_NOT_SUPPORTED when calling `hipblasLtMatmulAlgoGetHeuristic(").near(&["hipblasLt"]),
    ]),
    group(HIPBLASLT_NO_KERNELS, Reasoned(math::hipblaslt_files), &[
        row("rocblaslt error: Cannot read", "ollama/ollama#11555",
            "rocblaslt error: Cannot read /app/hipblaslt/library/TensileLibrary_lazy_gfx1201.dat: No such file or directory"),
        row("rocblaslt error: Could not load", "ollama/ollama#11555",
            "rocblaslt error: Could not load /app/hipblaslt/library/TensileLibrary_lazy_gfx1030.dat"),
        line("ROCm/TheRock#7976", "«hipModuleLoad failed»: /e/lib/hipblaslt/library/gfx950/Kernels.so-000-gfx950.hsaco\n error: file not found").with(&[&["hipblaslt"]]),
        line("ROCm/hipBLASLt@7d9fb683", "«rocblaslt warning: No paths matched» /opt/rocm/lib/hipblaslt/library/*gfx1100*co."),
    ]),
    group(AOTRITON_NO_KERNELS, Reasoned(math::aotriton), &[
        row("[AOTriton] Accelerated SDPA only supports", REPORTS,
            "RuntimeError: [AOTriton] Accelerated SDPA only supports MI200/MI300X/Navi31 GPUs (gfx90a/gfx942/gfx1100)"),
        row("was not compiled for current AMD GPU architecture", REPORTS,
            "UserWarning: Flash attention was not compiled for current AMD GPU architecture. Attempting to run on architecture gfx1030"),
    ]),
    group(KNOWN_ISSUE, Issue("gfx1250-a0-hipblaslt"), &[
        row("gfx1250v0", "derived from users' reports", "Cannot read /opt/rocm/lib/hipblaslt/library/gfx1250v0").near(&["Cannot read", "Could not load"]),
    ]),
    group(KNOWN_ISSUE, Issue("gfx803-rejected"), &[
        row("deprecated doorbell type", REPORTS, "Agent creation failed.\nThe GPU node uses a deprecated doorbell type"),
    ]),
];
