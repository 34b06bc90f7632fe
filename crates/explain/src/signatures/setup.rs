//! Errors of loading libraries and of reaching the GPU.

use super::rows::Meaning::Reasoned;
use super::rows::{Group, group, line, row, symptom};
use super::shapes::ERROR;
use super::sources::*;
use crate::codes::*;
use crate::diagnose::On::*;
use crate::diagnose::{access, cause, libraries, packages, setup};

/// Parts of the names of ROCm's libraries and folders.
const ROCM_NAMES: &[&str] = &["hip", "roc", "amd", "hsa", "MIOpen", "rccl", "migraphx"];
/// At link time, an undefined symbol mostly means a forgotten `-l`.
const LINKING: &[&str] = &["referenced by", "lld: error"];
#[rustfmt::skip]
const CUDA_LIBRARIES: &[&str] = &["libcudnn", "libcublasLt", "libcufft", "libcurand", "libcusparse", "libcusolver", "libcupti"];
const PYTORCH: &str = "pytorch/pytorch torch/cuda/__init__.py (secondary)";

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    group(MISSING_LIBRARY, Reasoned(libraries::missing), &[
        row("cannot open shared object file", "shisa-ai/hipEngine#1",
            "./main: error while loading shared libraries: libhipblas.so.2: cannot open shared object file: No such file or directory"),
        row("=> not found", GLIBC, "\tlibrocblas.so.4 => not found").near(ROCM_NAMES),
        line(GLIBC, "libhipblas.so.2: «Kann die Shared-Object-Datei nicht» öffnen"), line(GLIBC, "libhipblas.so.2: «Ne peut ouvrir le fichier d'objet» partagé"),
        line(GLIBC, "libhipblas.so.2: «no se puede abrir el fichero del objeto» compartido"), line(GLIBC, "libhipblas.so.2: «impossibile aprire il file oggetto» condiviso"),
        row("Could not find module", REPORTS,
            "FileNotFoundError: Could not find module 'C:\\Program Files\\AMD\\ROCm\\6.4\\bin\\amdhip64_7.dll' (or one of its dependencies).").near(ROCM_NAMES),
        row("could not be found. Error loading", REPORTS,
            "OSError: [WinError 126] The specified module could not be found. Error loading \"C:\\venv\\torch\\lib\\amdhip64_6.dll\" or one of its dependencies.").near(ROCM_NAMES),
        row(".dll was not found", REPORTS,
            "The code execution cannot proceed because hipblas.dll was not found.").near(ROCM_NAMES),
        row("unable to load amdhip64", OLLAMA,
            "msg=\"unable to load amdhip64_6.dll, please make sure to upgrade to the latest amd driver\""),
    ]),
    group(MISSING_LIBRARY, Reasoned(libraries::in_another_language), &[
        line(GLIBC, "«ImportError: lib»hipblas.so.2: 无法打开共享对象文件"), line(GLIBC, "«OSError: lib»hipblas.so.2: невозможно открыть разделяемый объектный файл"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Any, "Ollama found an AMD GPU, but not its ROCm libraries", "install Ollama's ROCm add-on, or use the image: docker pull ollama/ollama:rocm")], &[
        line("NixOS/nixpkgs#375910", "msg=\"unable to verify rocm library: «no suitable rocm found», falling back to CPU\""),
        row("no compatible rocm library found", OLLAMA, "msg=\"amdgpu detected, but no compatible rocm library found.  Please install ROCm\""),
    ]),
    group(MISSING_SYMBOL_VERSION, Reasoned(libraries::hip_symbol), &[
        row("undefined symbol: hip", "ROCm/flash-attention#31",
            "ImportError: _C.so: undefined symbol: hipGetDevicePropertiesR0600, version hip_6.0").unless(LINKING),
        row("undefined symbol: __hip", GLIBC, "ImportError: _C.so: undefined symbol: __hipRegisterManagedVar").unless(LINKING),
        row("version `hip_", GLIBC,
            "ImportError: /opt/rocm-7.0.2/lib/libamdhip64.so.7: version `hip_7.1' not found (required by /app/_C.so)").near(&["not found", "not defined"]),
        row("The procedure entry point hip", REPORTS,
            "The procedure entry point hipGetDevicePropertiesR0600 could not be located in the dynamic link library"),
    ]),
    group(MIXED_RUNTIMES, Reasoned(libraries::mixed), &[
        row("undefined reference to `hsa_", "ROCm/TheRock#474",
            "/usr/bin/ld: /opt/rocm/lib/libamdhip64.so.6: undefined reference to `hsa_amd_vmem_map@ROCR_1'").near(&["@ROCR_", "libamdhip64"]),
        row("undefined symbol: hsa_", "ROCm/TheRock#484",
            "symbol lookup error: /opt/rocm/lib/libamdhip64.so.6: undefined symbol: hsa_amd_enable_logging, version ROCR_1"),
        row("undefined reference to `amd_comgr_", GLIBC,
            "/usr/bin/ld: libamdhip64.so: undefined reference to `amd_comgr_map_name_expression_to_symbol_name@amd_comgr_2.6'"),
        row("version `amd_comgr_", GLIBC,
            "libamd_comgr.so.2: version `amd_comgr_2.6' not found (required by libamdhip64.so.6)").near(&["not found"]),
        row("undefined symbol: rocblas_", GLIBC,
            "ImportError: /opt/rocm/lib/libhipblas.so.2: undefined symbol: rocblas_gemm_ex_64").unless(&["rocblas_create_handle", "rocblas_destroy_handle"]),
    ]),
    group(AMDSMI_MISMATCH, Reasoned(packages::amdsmi), &[
        row("undefined symbol: amdsmi_", "vllm-project/vllm#28680",
            "AttributeError: /opt/rocm/lib/libamd_smi.so: undefined symbol: amdsmi_get_gpu_kfd_info"),
        row("module 'amdsmi", REPORTS,
            "AttributeError: module 'amdsmi' has no attribute 'amdsmi_get_gpu_enumeration_info'").near(&["has no attribute"]),
        row("No module named 'amdsmi'", "vllm-project/vllm vllm/platforms/rocm.py",
            "torch 2.8.0+rocm6.4\nFailed to import from amdsmi with ModuleNotFoundError(\"No module named 'amdsmi'\")").if_amd(),
    ]).on(Linux),
    group(CUDA_BUILD, Reasoned(setup::wrong_torch), &[
        line(REPORTS, "Radeon RX 7800 XT\npytorch version: 2.8.0«+cu1»28").near(&["torch"]),
        line(REPORTS, "Radeon RX 7800 XT\n«CUDA used to build PyTorch: 1»2.8"),
    ]),
    group(CPU_BUILD, Reasoned(setup::wrong_torch), &[
        line(REPORTS, "Radeon RX 7800 XT\npytorch version: 2.8.0«+cpu»").near(&["torch"]),
    ]),
    group(CUDA_BUILD, Reasoned(packages::cuda_build), &[
        row("Found no NVIDIA driver on your system", "Comfy-Org/ComfyUI#6649",
            "AMD Radeon RX 7800 XT\nRuntimeError: Found no NVIDIA driver on your system."),
        row("No CUDA GPUs are available", PYTORCH,
            "torch 2.8.0+cu128, AMD Radeon RX 7800 XT\nRuntimeError: No CUDA GPUs are available"),
        row("CUDA driver version is insufficient", REPORTS,
            "AMD Radeon RX 7800 XT\nggml_cuda_init: failed to initialize CUDA: CUDA driver version is insufficient for CUDA runtime version"),
        row("libcuda.so.1: cannot open", GLIBC,
            "AMD Instinct MI300X\nImportError: libcuda.so.1: cannot open shared object file: No such file or directory").unless(&["dynamic library", "WARN", "DEBUG", "level=", "loaded ROCm backend"]),
        row("libcudart.so.", GLIBC,
            "torch 2.8.0+rocm6.4\nImportError: libcudart.so.12: cannot open shared object file").near(&["ImportError: libcudart", "vllm._C with ImportError(libcudart", "OSError: libcudart", "libraries: libcudart"]),
        line(GLIBC, "ROCm 6.4.1\nOSError: «libcublas.so.»12: cannot open shared object file").near(&["Error: libcublas", "libraries: libcublas"]),
        line(GLIBC, "ROCm 6.4.1\nOSError: «libnvrtc.so.»12: cannot open shared object file").near(&["Error: libnvrtc"]),
        line("OpenNMT/CTranslate2@0d8bcd36", "ROCm 6.4.1\nRuntimeError: Library cublas64_12.dll «is not found or cannot be loaded»").with(&[&["cublas", "cudnn"]]),
        line("ROCm/onnxruntime@6ac4f7666", "ROCm 6.4.1\n«Failed to create CUDAExecutionProvider»."), line(SGLANG_FORK, "ROCm 6.4.1\n[sgl_kernel] CRITICAL: «Could not load any common_ops» library!"),
        line(USUAL, "ROCm 6.4.1\nCudaSupportError: «CUDA driver library cannot be found»."), line(USUAL, "ROCm 6.4.1\nRuntimeError: «Not compiled with CUDA support»"),
        line("facebookresearch/xformers@ca6d2aa0", "ROCm 6.4.1\nRuntimeError: No such operator xformers::a - did you «forget to build xformers»"),
        line(GLIBC, "ROCm 6.4.1\nOSError: «libcu»dnn.so.9: cannot open shared object file").with(&[CUDA_LIBRARIES, &["cannot open"], ERROR]).unless(&["level="]),
        line(ORT, "ROCm 6.4.1\nFAIL : «Failed to load library libonnxruntime_providers_cuda».so"),
        line("OpenNMT/CTranslate2@0d8bcd36", "ROCm 6.4.1\nValueError: This CTranslate2 «package was not compiled with CUDA» support"),
        line(VLLM, "ROCm 6.4.1\nAssertionError: «libcudart is not loaded» in the current process"),
        line("nvidia-ml-py 13.620.70", "ROCm 6.4.1\npynvml.«NVMLError_LibraryNotFound»: NVML Shared Library Not Found").unless(&["DEBUG", "not available because"]),
        line("xformers 0.0.28.post3", "ROCm 6.4.1\n«xFormers wasn't build with CUDA support»"),
        line("easydiffusion/easydiffusion#1603", "«xFormers was built for»:\n PyTorch 2.0.1+cu118 with CUDA 1108 (you have 2.0.1+rocm5.4.2)").near(&["with CUDA 1"]),
        row("libtorch_cuda.so: cannot open", GLIBC,
            "torch 2.8.0+rocm6.4\nOSError: libtorch_cuda.so: cannot open shared object file"),
        row("libc10_cuda.so: cannot open", GLIBC,
            "torch 2.8.0+rocm6.4\nImportError: libc10_cuda.so: cannot open shared object file"),
    ]),
    symptom(&[cause(CUDA_BUILD, Any, "a package built for ROCm's torch was loaded beside the CUDA or CPU build of torch", "reinstall torch from the same ROCm index as that package")], &[
        row("libtorch_hip.so: cannot open", GLIBC, "ImportError: libtorch_hip.so: cannot open shared object file"),
        row("libc10_hip.so: cannot open", GLIBC, "ImportError: libc10_hip.so: cannot open shared object file"),
    ]),
    group(CPU_BUILD, Reasoned(packages::cuda_build), &[
        row("Torch not compiled with CUDA enabled", PYTORCH,
            "AMD Radeon RX 7800 XT\nAssertionError: Torch not compiled with CUDA enabled"),
    ]),
    group(DISTRO_MISMATCH, Reasoned(libraries::system_too_old), &[
        row("version `GLIBC", GLIBC,
            "/lib/x86_64-linux-gnu/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by /opt/rocm/lib/libamdhip64.so.6)"),
    ]),
    symptom(&[cause(DRIVER_TOO_OLD, Any, "the AMD GPU driver is older than this software's ROCm needs", "install the current AMD driver, and restart")], &[
        row("AMD driver is too old", OLLAMA, "msg=\"AMD driver is too old. Update your AMD driver to enable GPU inference.\""),
        line(CYCLES, "HIPEW initialization failed: «Driver version too old, requires AMD» Adrenalin driver 24.9.1 or newer"),
    ]),
    group(OVERRIDE_MALFORMED, Reasoned(access::malformed_override), &[
        row("HSA_OVERRIDE_GFX_VERSION", ROCR, "HSA_OVERRIDE_GFX_VERSION gfx1030 is invalid").near(&["is invalid"]),

    ]).on(Native),
    symptom(&[cause(OVERRIDE_MALFORMED, Linux, "HSA_OVERRIDE_GFX_VERSION is empty, or is not major.minor.stepping", "{unset HSA_OVERRIDE_GFX_VERSION}")], &[
        line(ROCMINFO, "«Invalid HSA_OVERRIDE_GFX_VERSION format» expected \"1.2.3\""),
    ]),
    group(VERSION_MISREAD, Reasoned(packages::bitsandbytes), &[
        row("ROCm binary not found at", "bitsandbytes-foundation/bitsandbytes#1890",
            "RuntimeError: Configured ROCm binary not found at C:\\venv\\Lib\\site-packages\\bitsandbytes\\libbitsandbytes_rocm83.dll"),
        row("CUDA binary not found at", REPORTS,
            "Configured CUDA binary not found at /venv/bitsandbytes/libbitsandbytes_rocm82.so").near(&["bitsandbytes_rocm"]),
    ]),
    group(VERSION_NOT_LISTED, Reasoned(packages::version_not_listed), &[
        row("is not recognized in the ROCm compatibility matrix", "ROCm/flashinfer#238",
            "RuntimeError: ROCm version 7.15.26333 is not recognized in the ROCm compatibility matrix."),
        row("Unsupported ROCm version", REPORTS, "RuntimeError: Unsupported ROCm version: 10.0"),
        row("Unsupported HIP version", REPORTS, "RuntimeError: Unsupported HIP version 7.16"),
    ]),
    group(VERSION_NOT_LISTED, Reasoned(packages::cubecl), &[
        row("in crate `cubecl_hip_sys`", "tracel-ai/cubecl#922", "error[E0425]: cannot find function `hipMalloc` in crate `cubecl_hip_sys`"),
        row("unresolved import `cubecl_hip_sys", "tracel-ai/cubecl#1147", "error[E0432]: unresolved import `cubecl_hip_sys::HIP_SUCCESS`"),
        row("unresolved imports `cubecl_hip_sys", "tracel-ai/cubecl#1147", "error[E0432]: unresolved imports `cubecl_hip_sys::hipMalloc`, `cubecl_hip_sys::hipFree`"),
    ]),
    group(VERSION_FILE_MOVED, Reasoned(packages::version_file), &[
        row("/.info/version", "ROCm/rocm-systems#7011",
            "FileNotFoundError: [Errno 2] No such file or directory: '/opt/rocm/.info/version'").near(&["No such file", "failed to open", "does not exist"]),
    ]),
];
