//! Errors of the ways to program an AMD GPU other than HIP: OpenCL, OpenMP, SYCL, Kokkos and Julia.

use super::fixes::JOIN_GROUPS;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::codes::*;
use crate::diagnose::On::*;
use crate::diagnose::{access, cause};

const JULIA: &str = "JuliaGPU/AMDGPU.jl@58dd394a";

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(KFD_PERMISSION, Native, "AMD's OpenCL runtime cannot reach the GPU", JOIN_GROUPS),
        cause(NOT_IN_BUILD, Any, "AMD's OpenCL runtime is not installed or registered, or does not cover {gpu}", "install ROCm's OpenCL runtime in a release that knows the GPU"),
    ], &[
        line(REPORTS, "ERROR: «clGetPlatformIDs(-1001)»").if_amd(), line(REPORTS, "ERROR: «clGetDeviceIDs(-1)»").if_amd(),
        line("hashcat/hashcat#1597", "clGetDeviceIDs(): «CL_DEVICE_NOT_FOUND»").if_amd(), line("lightvector/KataGo#89", "error «CL_PLATFORM_NOT_FOUND_KHR»").if_amd(),
        line("gentoo/gentoo#12819", "Platform Name AMD Accelerated Parallel «Processing\nNumber of devices 0»"),
    ]).first(access::no_gpu).test("rocminfo").bare(),
    symptom(&[
        cause(MIXED_RUNTIMES, Any, "AMD's OpenCL runtime cannot build its own helper kernels or make a queue: its parts are of different releases, or do not cover {gpu}", "install OpenCL, comgr and the runtime from one ROCm release that knows the GPU"),
        cause(KFD_PERMISSION, Native, "this user may not open /dev/kfd or the render node", JOIN_GROUPS),
    ], &[
        line("ROCm/legacy-rocm-build#3798", "«could not create command queue» CL_OUT_OF_HOST_MEMORY").if_amd(),
        line("ROCm/ROCR-Runtime#163", "«clCreateCommandQueue»WithProperties -6 (CL_OUT_OF_HOST_MEMORY)").with(&[&["-6", "OUT_OF_HOST"]]).if_amd(),
        line("ROCm/clr#186", "<getWGsizes:1980: «create kernel : error -6»>").if_amd(), line("ROCm/ROCm-OpenCL-Runtime#110", "«ERROR: clBuildProgram(-11)»").if_amd(),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Linux, "the program took Mesa's old OpenCL (Clover), which has no library for this GPU", "uninstall that, and use ROCm's OpenCL or Mesa's Rusticl")], &[
        line("hashcat/hashcat#3469", "fatal error: cannot open file '/usr/share/clc/gfx1010«-amdgcn-mesa-mesa3d.bc»': No such file or directory").with(&[&["rror"]]),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "the program uses the host's memory from the GPU, which needs XNACK", "{set HSA_XNACK=1} on an Instinct GPU || on a Radeon, map or copy the data")], &[
        line("ROCm/aomp#243", "WARNING: «USM SET WITHOUT XNACK» ENABLED."), line("ROCm/aomp#2080", "Running a program that «requires XNACK on a system where» XNACK is disabled."),
    ]),
    symptom(&[cause(NO_CODE_FOR_TARGET, Any, "the program was built for another target than that of {gpu}", "build it with --offload-arch={target}, or that target's option in the project")], &[
        line("llvm/llvm-project#60221", "Target AMDGPU RTL --> «Incompatible: Processor mismatch» [Image: gfx90a]"), line("ROCm/aomp#49", "«Possible gpu arch mismatch»: gfx900"),
        line("idefix-code/idefix#358", "Kokkos::«HIP::initialize WARNING: running kernels» for MI300X (discrete GPU) on a MI300A (APU)."),
    ]).vague(),
    symptom(&[cause(TARGET_NOT_DETECTED, Any, "the build names no target for the GPU", "name it with the option that the message gives")], &[
        line("oneapi-src/unified-runtime#842", "error: «missing AMDGPU architecture for SYCL» offloading"), line("kokkos/kokkos#3941", "HIP enabled but «no AMD GPU architecture» currently enabled."),
    ]),
    symptom(&[cause(WRONG_COMPILER, Linux, "this GCC cannot offload to AMD GPUs, or its output does not fit LLVM's assembler", "install GCC's amdgcn offload compiler, with the LLVM that it names || use amdclang")], &[
        line("MFlowCode/MFC#153", "error: GCC is «not configured to support 'amdgcn»-amdhsa' as '-foffload=' argument"),
        line("ROCm/legacy-rocm-build#1476", "error: .amdhsa_reserve_«xnack_mask does not match target id»"),
    ]),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "AMDGPU.jl does not find that part of ROCm", "install it, and {set ROCM_PATH=\"{rocm}\"} || upgrade AMDGPU.jl").warns()], &[
        line(JULIA, "Warning: «HIP library is unavailable», HIP integration will be disabled."), line(JULIA, "Warning: «HSA runtime is unavailable»"),
        line(JULIA, "Warning: «Device libraries are unavailable»"), line(JULIA, "Warning: «LLD is unavailable, compilation» functionality will be disabled."),
        line(JULIA, "Warning: rocBLAS «is unavailable, functionality will be disabled».").with(&[&["roc", "MIOpen"]]),
    ]).vague(),
];
