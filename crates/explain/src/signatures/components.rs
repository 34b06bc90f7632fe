//! Failures that name no cause, but arise inside a library whose part can be avoided or replaced.

use super::fixes::NO_DIRECT_TRANSFERS;
use super::miopen::WITHOUT_MIOPEN;
use super::rows::{Group, line, symptom};
use super::serving::{AITER_PINNED, NO_AITER};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, Fact, cause, crashes, setup};

const IN_AITER: &[&str] = &["/aiter/", "_aiter", "/aiter_"];
const OF_AITER: &[&str] = &[
    "aiter/",
    "[aiter]",
    "rocm_aiter",
    "aiter::",
    "_aiter_ops",
    "_ZN5aiter",
];
/// Python has functions of that name too.
#[rustfmt::skip]
const NAMES_AITER: &[&str] = &[" aiter ", " aiter.", " aiter,", "_aiter", " aiters ", " aiterattn", " aitermla", " aiterflash"];
/// A server notes many errors that it gets over.
const IS_RAISED: Fact = Not(&InLine(&["WARNING", "INFO", "DEBUG"]));
const IN_SERVER: Fact = RaisedIn(&["/vllm/", "/sglang/"]);
const INNERMOST: &[&str] = &["#0 ", "#1 ", "segfault at"];
/// Packages that call into the insides of torch, Triton or each other, and so fit only some versions of them.
#[rustfmt::skip]
const GPU_PACKAGES: &[&str] = &[
    "/vllm/", "/sglang/", "/aiter/", "/flash_attn", "/xformers/", "/bitsandbytes/", "/torchao/", "/deepspeed/", "/transformer_engine/",
    "/triton", "/_inductor/", "/apex/", "/jax_plugins/", "/jax_rocm", "/torchvision/", "/torchaudio/",
];
const OF_GPU_PACKAGES: &[&str] = &[
    "'torch",
    "'triton",
    "'vllm",
    "'aiter",
    "'flash_attn",
    "'jax",
    "'flydsl",
    "'amdsmi",
    "'mori",
];

const NVIDIA_TRITON: Cause = cause(
    CUDA_BUILD,
    Any,
    "Triton's CUDA build is installed over ROCm's, and compiled for NVIDIA",
    "uninstall every package with triton in its name, then reinstall torch with the line that `rocmkit find torch` prints || turn that kernel off",
);
const TRITON_FAILS: Cause = cause(
    LIBRARY_FAULT,
    Any,
    "Triton's AMD back end fails on this kernel for {gpu}",
    "upgrade Triton and the package that has the kernel || lower the kernel's num_stages || {set AMDGCN_USE_BUFFER_OPS=0} || choose a path without Triton",
);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(VERSION_MISMATCH, Any, "a package was written for another version of the one that it imports from",
        "install the versions that the importing package pins for ROCm, in a fresh environment").when(&[RaisedIn(GPU_PACKAGES)])], &[
        line(PYTHON, "File \"/e/vllm/a.py\"\nImportError: «cannot import name» 'x' from 'torch._inductor'").with(&[OF_GPU_PACKAGES]).if_amd(),
        line(PYTHON, "File \"/e/vllm/a.py\"\n«AttributeError: module» 'torch' has no attribute 'float4_e2m1fn_x2'").with(&[OF_GPU_PACKAGES]).unless(&["torch.distributed'"]).if_amd(),
        line(PYTHON, "File \"/e/vllm/a.py\"\nModuleNotFoundError: «No module named 'torch.»_inductor.x'").if_amd(),
        line(PYTHON, "File \"/e/sglang/a.py\"\nModuleNotFoundError: «No module named 'vllm.»x'").unless(&["vllm._"]).if_amd(),
        line(PYTHON, "File \"/e/vllm/a.py\"\nAttributeError: 'torch._C.«_CudaDeviceProperties' object has no» attribute 'uuid'").if_amd(),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Linux, "AITER's functions take other arguments than the caller's version gives them",
        "install the AITER version that the caller's ROCm Dockerfile pins, and delete the modules in aiter/jit that an older one compiled")
        .when(&[Near(OF_AITER), Either(&[Not(&Near(&["[aiter] import"])), RaisedIn(IN_AITER), InLine(OF_AITER)])])], &[
        line(PYTHON, "/aiter/a.py\nTypeError: fused_moe() «got an unexpected keyword» argument 'x'"),
        line(PYTHON, "/aiter/a.py\nTypeError: fused_moe() missing 1 «required positional argument»: 'x'"),
        line(PYTHON, "/aiter/a.py\nTypeError: fused_moe() takes 5 «positional arguments but» 6 were given"),
        line("pybind11", "/aiter/a.py\nTypeError: fmoe(): «incompatible function arguments»."),
        line("vllm-project/vllm#43873", "RuntimeError: aiter::topk_softmax() «expected at most» 5 argument(s) but received 7"),
        line("vllm-project/vllm#46760", "RuntimeError: aiter::mla_reduce_v1() «Expected a value of type» 'int' for argument 'n'"),
    ]).vague(),
    symptom(&[
        cause(VERSION_MISMATCH, Any, "the software needs another version of Triton than the one installed", "install the Triton that the message names, in its ROCm build || use an older version of the package that asks for it")
            .when(&[InLine(&["triton>=", "triton >", "triton <", "requires triton", "require triton", "triton version"]), IS_RAISED]),
        cause(SETTING_NEEDED, Linux, "on ROCm, this model or option runs only through AITER, which is off", "{set VLLM_ROCM_USE_AITER=1}, or for SGLang, {set SGLANG_USE_AITER=1}")
            .when(&[InLine(&["only supported with aiter", "only supported on aiter", "to be used with aiter", "requires rocm aiter", "enable aiter"]), IS_RAISED]),
        cause(VERSION_MISMATCH, Linux, "AITER is missing, or is not the version that the caller was written for", AITER_PINNED)
            .when(&[InLine(NAMES_AITER), IS_RAISED, InLine(&["install", "not available", "unavailable", "update aiter", "upgrade", "not found", "cannot find", "ImportError", "needs aiter"])]),
        cause(LIBRARY_FAULT, Linux, "AITER's own code fails on {gpu}, mostly over this model's shapes, types or options", NO_AITER).when(&[RaisedIn(IN_AITER), Not(&Has(Mark::OutOfMemory))]),
        cause(LIBRARY_FAULT, Linux, "the server's path through AITER does not take this model or option", NO_AITER).when(&[InLine(NAMES_AITER), IS_RAISED]),
        NVIDIA_TRITON.when(&[RaisedIn(&["triton/backends/nvidia"])]),
        cause(LIBRARY_FAULT, Any, "ROCm's flash-attn refuses this call, or lacks a feature of CUDA's", "upgrade it || use torch's own attention (sdpa)")
            .when(&[RaisedIn(&["/flash_attn/"]), Not(&Has(Mark::OutOfMemory))]),
        TRITON_FAILS.when(&[RaisedIn(&["triton/backends/amd/compiler"])]),
        cause(FEATURE_UNSUPPORTED, Any, "vLLM's own kernel for ROCm is not built for this head size, block size or shape",
            "choose the attention back end TRITON_ATTN || {set VLLM_ROCM_USE_SKINNY_GEMM=0}").when(&[Near(&["_rocm_C"]), InLine(&["unsupported"])]),
        cause(NOT_IN_BUILD, Any, "{software} takes a path whose kernel it imports only for CUDA, or from a package that is not installed", "upgrade it || turn that option or quantisation off")
            .when(&[IN_SERVER, InLine(&["NameError"]), Not(&Has(Mark::NvidiaGpu))]),
        cause(ROCM_NOT_FOUND, Any, "a launcher of ROCm's wheels calls a program that this build of them lacks", "use another release of the wheels").when(&[RaisedIn(&["rocm_sdk_core/_cli"])]),
        cause(TOOL_NOT_FOUND, Linux, "the software read no GPU from rocminfo, which is missing or cannot reach the GPU", "make `rocminfo` list the GPU; `rocmkit doctor` says why it does not")
            .when(&[Near(&["in get_amdgpu_memory_capacity"])]),
        cause(LIBRARY_FAULT, Any, "the code that {software} has only for ROCm refuses this model or option, or has a bug", "upgrade it || choose another of its back ends")
            .when(&[IN_SERVER, IS_RAISED, Either(&[RaisedInFile(&["rocm", "_hip.", "hip_"]), InLine(&[" on rocm", " amd platform "])]), Not(&Has(Mark::OutOfMemory)), Not(&Has(Mark::NvidiaGpu))]),
    ], &[
        line(PYTHON, "File \"/e/aiter/a.py\"\n«AssertionError»").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«RuntimeError:» x").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«ValueError:» x").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«KeyError:» 1").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«NotImplementedError»").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«IndexError:» x").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«TypeError:» x").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«AttributeError:» x").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«ImportError:» x").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«ModuleNotFoundError:» x").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«NameError:» x").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«UnboundLocalError:» x").if_amd(), line(PYTHON, "File \"/e/aiter/a.py\"\n«ZeroDivisionError:» x").if_amd(),
        line(PYTHON, "File \"/e/aiter/a.py\"\n«FileNotFoundError:» x").if_amd(),
    ]).bare(),
    symptom(&[
        cause(LIBRARY_FAULT, Linux, "one of AITER's kernels faulted on {gpu}", NO_AITER).when(&[Near(OF_AITER), Not(&Gpu(&["gfx1"]))]).warns(),
        cause(FEATURE_UNSUPPORTED, Linux, "AITER's kernels are written for Instinct GPUs, and ran on {gpu}", NO_AITER).when(&[Has(Mark::Aiter), Gpu(&["gfx10", "gfx11", "gfx120"])]).warns(),
        cause(LIBRARY_FAULT, Any, "a kernel that Triton compiled faulted on {gpu}", "upgrade Triton and the package that has the kernel || choose a path without Triton")
            .when(&[Near(&["triton/backends", "triton/runtime", "Triton Error"])]).warns(),
        cause(MULTI_GPU, Native, "a fault came while RCCL was in use between Radeon GPUs, where its direct transfers often fail", NO_DIRECT_TRANSFERS)
            .when(&[Says(&["RCCL version", "NCCL INFO"]), Gpu(&["gfx10", "gfx110", "gfx120"])]).warns(),
        cause(LIBRARY_FAULT, Linux, "a kernel faulted while AITER's were in use, and they are the first to rule out", NO_AITER)
            .when(&[Says(&["[aiter] import", "USE_AITER=1"]), Not(&Has(Mark::OutOfMemory))]).warns(),
    ], &[
        line("vllm-project/vllm#43605", "[aiter] import\n«Memory access fault by» GPU node-2"),
        line("vllm-project/vllm#50347", "aiter/ops/mla.py\nTriton Error [HIP]: Code: 700, Message: an «illegal memory access» was encountered").if_amd(),
        line("ROCm/aiter#4302", "[aiter] import\n!!!!!!! «Segfault encountered» !!!!!!!").if_amd(),
        line(PYTHON, "[aiter] import\n«Fatal Python error: Segm»entation fault").if_amd(),
    ]).bare(),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Any, "a kernel holds NVIDIA's assembly (PTX), which cannot be compiled for an AMD GPU", "turn that kernel off, or upgrade the package that has it").when(&[InLine(&["for constraint"])]),
        NVIDIA_TRITON,
    ], &[
        line("ROCm/legacy-rocm-build#3060", "«ptxas fatal» : Value 'sm_110' is not defined for option 'gpu-name'").if_amd(),
        line("ROCm/legacy-rocm-build#3060", "RuntimeError: Internal Triton «PTX codegen error»").if_amd(),
        line("pytorch/pytorch#98510", "error: «couldn't allocate input reg» for constraint 'l'").if_amd(),
        line(LLVM, "error: «couldn't allocate output reg»ister for constraint 'f'").if_amd(),
        line("triton-lang/triton-windows#45", "RuntimeError: «could not allocate output reg»ister for constraint 'h'").if_amd(),
        line(TRITON, "RuntimeError: «Triton Error [CUDA]»: invalid argument").if_amd(),
        line(TRITON, "RuntimeError: «Implicit conversion of CUDA» __nv_erff device function has been dropped").if_amd(),
        line(GCC, "/usr/bin/ld: «cannot find -lcuda»: No such file").unless(&["-lcudart"]).if_amd(),
    ]),
    symptom(&[TRITON_FAILS], &[
        line("ROCm/triton#941", "note: Pipeline «failed while executing [`TritonAMD»GPUCanonicalizePointers` on 'tt.func' operation]"),
        line("unslothai/unsloth#1160", "RuntimeError: «PassManager::run failed»").if_amd(),
        line("vllm-project/vllm#33180", "Assertion 'isa<A>(b)' failed\nLocation: «ConvertTritonAMDGPUToLLVM»/DotOpToLLVM/MFMA.cpp:869").near(&["Assertion"]),
        line("ROCm/TheRock#1278", "RuntimeError: «LLD failed to link hsaco» source"),
        line("vllm-project/vllm#4268", "/root/«.triton/llvm/»llvm-5e/include/llvm/ADT/SmallVector.h:298: Assertion `idx < size()' failed.").unless(&["-I/", "-isystem"]).near(&["/ADT/", "/Support/", "Assertion"]).if_amd(),
        line("triton 3.5.1", "/project/«third_party/amd/lib/»TritonAMDGPUToLLVM/a.cpp:9: Assertion `x' failed.").near(&["Assertion", "UNREACHABLE"]),
        line(TRITON, "a.py:3:1: error: «failed to legalize operation» 'tt.fp_to_fp'").if_amd(),
        line(TRITON, "«Unsupported conversion from» 'f8E4M3FN' to 'f16'").near(&["f8E"]).if_amd(),
        line("vllm-project/vllm#44973", "error: 'tt.load' op «operation destroyed but still has uses»").if_amd(),
        line("ROCm/aiter#4163", "triton 3.7.0\n*** «Bad machine code»: Virtual register defs don't dominate all uses. ***").if_amd(),
        line("triton-lang/triton#10452", "error: src1 immediate «operand invalid for instruction»").if_amd(),
        line("nlzy/vllm-gfx906#7", "«Intrinsic name not mangled correctly» for type arguments!").if_amd(),
        line(JAX, "RuntimeError: «failed to translate module to LLVM» IR").if_amd(),
    ]).vague(),
    symptom(&[cause(LIBRARY_FAULT, Any, "MIGraphX cannot compile or run an operator of this model",
        "upgrade ROCm and MIGraphX || save the model with fixed shapes, or run it with another provider")], &[
        line("ROCm/onnxruntime#221", "Error: include/«migraphx/op/»multibroadcast.hpp:87: compute_shape: input shape {0} cannot be broadcasted").with(&[&["compute_shape"]]),
        line("microsoft/onnxruntime#28446", "Error rewrite_reshapes: /«AMDMIGraphX»/src/include/migraphx/check_shapes.hpp:220: same_dims: Dimensions do not match")
            .with(&[&["/src/"], &["Error", "what()", "xception", "compute_shape"]]),
        line("ROCm/AMDMIGraphX@f729a52faf", "«migraphx_program_compile: Error»: no kernel"), line(ORT, "«migraphx_parse_onnx»_buffer: Error: Unknown operator: X").with(&[&["Error"]]),
        line("ROCm/AMDMIGraphX@f729a52faf", "throwing an instance of «'migraphx::version_»2_11_0::exception'").with(&[&["exception"]]),
    ]).bare(),
    symptom(&[cause(LIBRARY_FAULT, Any, "one of ROCm's math libraries does not have this operation, size or type on {gpu}", "upgrade ROCm, or the build that bundles it || run that operation on the CPU, or in another type")
        .only(&[Not(&Has(Mark::OutOfMemory))])], &[
        line("pytorch/pytorch#76071", "RuntimeError: cuFFT error: «HIPFFT_»INTERNAL_ERROR").with(&[&["rror"], &["_ERROR", "_NOT_", "_FAILED", "_INVALID"]]).unless(&["case "]),
        line(TORCH, "RuntimeError: «HIPSPARSE_STATUS_»NOT_SUPPORTED").with(&[&["Error"]]), line(JAX, "RuntimeError: «HIPSOLVER_STATUS_»NOT_SUPPORTED").with(&[&["Error"]]),
        line(ROCBLAS, "Error: «rocblas_status_not_implemented»").with(&[&["rror", "fail"]]), line("ROCm/rocSPARSE@1c69e401", "Error: «rocsparse_status_not_implemented»").with(&[&["rror", "fail"]]),
        line("ROCm/jax#557", "operation gpusparseSpMV() failed: «hipSparse not supported» error."), line(JAX, "operation gpusolverDnCreate(&handle) failed: «hipSolver internal error»"),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "the server's own all-reduce does not work between these GPUs", "start it with --disable-custom-all-reduce")], &[
        line(VLLM, "Failed: Cuda error /app/csrc/«custom_all_reduce»_hip.cuh:321 'invalid argument'").with(&[&["Cuda error", "HIP error"]]).if_amd(),
        line(AITER, "RuntimeError: «custom allreduce only supports» num gpus in (2,4,6,8).").if_amd(),
    ]).vague(),
    symptom(&[cause(LIBRARY_FAULT, Any, "the crash came while MIGraphX was in use, which compiles each model for {gpu} as it loads it",
        "upgrade ROCm and MIGraphX, and load one model at a time || run the model with another provider").only(&[Says(&["MIGraphXExecutionProvider", "libmigraphx"])]).warns()], &[
        line("immich-app/immich#28330", "MIGraphXExecutionProvider\nWorker was sent «SIGSEGV»!"), line("glibc 2.36", "MIGraphXExecutionProvider\n«Segmentation fault»"),
    ]).bare(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "the crash is inside ROCm's runtime: that release has a bug, is older than {gpu} or its driver, or is mixed with another",
        "use another release of it, and only one; `rocmkit rocm` lists the installs").warns()], &[
        line("Luce-Org/lucebox#681", "#0  0x76aeb40e3b72 in ?? () from /opt/rocm/lib/«libamdhip64.so».6").with(&[INNERMOST]),
        line(LINUX, "python[9]: segfault at 18 ip 7f sp 7f error 4 in «libhsa-runtime64.so».1").with(&[INNERMOST]),
        line("pytorch/pytorch#192580", "#3  <signal handler called>\n#4  «amd::roc::»VirtualGPU::profilingEnd").with(&[&["#"]]).near(&["signal", "SIGSEGV", "Segmentation"]),
        line("ROCm/rocm-systems#7071", "#1  0x00007ffff7ac1a1e in «rocr::AMD::»GpuAgent::InitDma()").with(&[INNERMOST]),
        line("ROCm/ROCR-Runtime#97", "amd_memory_region.cpp:72: Assertion `status == «HSAKMT_STATUS_SUCCESS»' failed.").with(&[&["Assertion"]]),
        line("rocm-arch/rocm-arch#646", "stl_vector.h:1045: operator[] [with «_Tp = hsa_»signal_s]: Assertion '__n < this->size()' failed.").near(&["Assertion"]),
    ]).first(crashes::segfault).bare(),
    symptom(&[cause(MISSING_LIBRARY, Linux, "one of ROCm's tools needs a Python module that this Python lacks", "install the module that the message names, or leave the virtual environment")
        .when(&[Near(&["amd-smi", "amdsmi_cli", "rocm-smi", "/opt/rocm/libexec", "/opt/rocm/bin"])])], &[
        line("ROCm/amdsmi#19", "> amd-smi\n«ModuleNotFoundError»: No module named 'yaml'").unless(&["named 'amdsmi", "named 'torch", "site-packages"]),
    ]).bare(),
    symptom(&[cause(NOT_IN_BUILD, Any, "vLLM imports a name that it defines only for CUDA, or a plug-in was written for another vLLM", "upgrade vLLM and its plug-ins")], &[
        line("vllm-project/vllm#20346", "ImportError: cannot import name 'flash_attn_varlen_func' «from 'vllm.attention».utils.fa_utils'").with(&[&["cannot import"]]).if_amd(),
    ]).vague(),
    symptom(&[
        cause(KNOWN_ISSUE, Linux, "the MIOpen of ROCm 7.2 overflows the stack of XLA's thread when it first lists its kernels (ROCm/rocm-jax#413)", "use a later ROCm || ulimit -s 65536")
            .when(&[InLine(&["miopen::kernels"])]),
        cause(LIBRARY_FAULT, Any, "the crash is inside one of ROCm's libraries, which the innermost frame names", "use another release of ROCm, and only one; `rocmkit rocm` lists the installs").warns(),
    ], &[
        line("ROCm/MIOpen#3955", "#0  «miopen::»kernels[abi:cxx11]()").with(&[&["#0 "]]), line(REPORTS, "#0  0x7f in «TensileLite::»MasterSolutionLibrary::findTopSolutions ()").with(&[INNERMOST]),
        line(REPORTS, "#0  0x7f in ?? () from /opt/rocm/lib/«librocblas.so».4").with(&[INNERMOST]), line(REPORTS, "#0  0x7f in ?? () from /opt/rocm/lib/«libhipblaslt.so».1").with(&[INNERMOST]),
        line(REPORTS, "#0  0x7f in ?? () from /opt/rocm/lib/«librccl.so».1").with(&[INNERMOST]), line(REPORTS, "#0  0x7f in ?? () from /opt/rocm/lib/«libamd_comgr.so».3").with(&[INNERMOST]),
    ]).first(crashes::segfault).bare(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "vLLM's kernels for thin matrices are not written for {gpu}", "{set VLLM_ROCM_USE_SKINNY_GEMM=0} || upgrade vLLM")], &[
        line("ROCm/vllm#527", "csrc/rocm/«skinny_gemms.hip:»497: void wvSplitK_hf_sml_(): Device-side assertion `false' failed.").with(&[&["void wv", "assertion"]]),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Any, "an attention kernel of Composable Kernel refuses these sizes", NO_AITER)], &[
        line("ROCm/aiter#2608", "fmha_batch_prefill«_kernel.hpp:»661: Assertion `a <= b' failed.").with(&[&["fmha_"], &["ssertion"]]),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "AMD SMI and the ROCm SMI inside torch share symbols, which are freed twice at exit", "import amdsmi before torch || upgrade both")
        .when(&[Says(&["import amdsmi"]), Has(Mark::Torch)])], &[
        line("ROCm/amdsmi#108", "import torch; import amdsmi\n«double free or corruption» (!prev)"),
    ]).bare(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "one of AITER's kernels refuses the types or sizes that it is given, or is missing for {gpu}", NO_AITER)], &[
        line("vllm-project/vllm#53953", "«[AITER] /»app/aiter/csrc/kernels/cache_kernels.cu:4043 norm_weight dtype must match q dtype").with(&[&["[AITER] /"], &[".cu:", ".h:", ".cpp:"]]),
        line(AITER, "[AITER] «aiter_hip_common.h:»240 failed to open pa_bf16.co").with(&[&["[AITER]"], &["failed", "not set"]]),
    ]).bare(),
    symptom(&[
        cause(LIBRARY_FAULT, Linux, "one of AITER's kernels faulted on {gpu}", NO_AITER).when(&[InLine(&["aiter"])]),
        cause(LIBRARY_FAULT, Any, "a kernel of Composable Kernel, which AITER and flash-attention use, faulted on {gpu}", "choose the Triton back end for that operation || upgrade the package that has the kernel")
            .when(&[InLine(&["_ZN7ck_tile", "_ZN2ck"])]),
        cause(MIOPEN_KERNEL, Any, "one of MIOpen's kernels faulted on {gpu}", WITHOUT_MIOPEN).when(&[InLine(&["miopen", "naive_conv", "igemm_", "Im2d2Col", "Im3d2Col"])]),
        cause(AOTRITON_NO_KERNELS, Any, "a kernel of torch's fast attention faulted on {gpu}", "run attention under sdpa_kernel(SDPBackend.MATH) || use another release of torch").when(&[InLine(&[": attn_fwd", ": bwd_kernel"])]),
        cause(MULTI_GPU, Linux, "one of RCCL's kernels faulted", NO_DIRECT_TRANSFERS).when(&[InLine(&["ncclDev", "mscclKernel"])]),
    ], &[
        line("ROCm/aiter#1143", "aborting with error : HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION\n«Kernel Name:» _ZN5aiter50fmoe_bf16").near(&["HSA_STATUS_ERROR", "Memory access fault"]),
        line(USUAL, "«Memory Fault Error» [host: a, GPU index: 0, faulting addr: 0x7f, kernel: _ZN7ck_tile6kentry]"),
    ]).vague(),
];
