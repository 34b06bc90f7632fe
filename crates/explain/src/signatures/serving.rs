//! Errors of vLLM, SGLang, AITER, Ollama and llama.cpp.

use super::fixes::NO_MASKS;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::cause;
use crate::diagnose::{Cause, setup};

pub(super) const NO_AITER: &str = "upgrade AITER and the server together || turn AITER off: {set VLLM_ROCM_USE_AITER=0}, or for SGLang, {set SGLANG_USE_AITER=0}";
pub(super) const AITER_PINNED: &str =
    "install the AITER version that the caller's ROCm Dockerfile pins";
const SMI_UNDER_WSL: Cause = cause(
    WSL,
    Wsl,
    "the program finds GPUs through amdsmi, which needs the amdgpu driver that WSL does not have",
    "upgrade it, or use Linux without WSL",
);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(PROJECT_ALLOWLIST, Linux, "AITER's own list of targets leaves this GPU out", "upgrade the server, or pip uninstall amd-aiter aiter; some versions import it even when it is off")], &[
        line("vllm-project/vllm#30952", "Get GPU arch from rocminfo failed \"«Unknown GPU architecture: gfx»1201."),
        line(PYTHON, "  File \"/app/aiter/ops/triton/utils/arch_info.py\"\n«KeyError: 'gfx»1201'").near(&["aiter"]),
    ]),
    symptom(&[cause(PROJECT_ALLOWLIST, Any, "the project's own list of GPUs leaves this one out", "upgrade the project, or add the target to that list; its kernels may or may not work there")], &[
        line(PYTHON, "«KeyError: 'gfx1»201'").unless(&["aiter"]),
        line(SGLANG_FORK, "Warning: «Unsupported GPU architecture detected 'gfx»1100'. Expected 'gfx942' or 'gfx950'."),
        line(AITER, "«Unsupported arch: gfx»1201"),
        line("lemonade-sdk/lemonade#2686", "«Unsupported GPU: gfx»950").unless(&["gfx1036"]),
        line(AITER, "RuntimeError: «Unknown gfx 'gfx»1030' in GPU_ARCHS"), line("ROCm/composable_kernel#618", "include/ck/ck.hpp:29:2: error: «Not supported target»").with(&[&["ck"]]),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "AITER has no kernel for this model's shapes or types on {gpu}", NO_AITER)], &[
        line("vllm-project/recipes#620", "RuntimeError: wrong! device_gemm with the specified compilation parameters «does not support this GEMM problem»"),
        line(AITER, "RuntimeError: «This GEMM is not supported»!"),
        line(AITER, "«cannot get heuristic kernel»! gqa:8"),
        line(AITER, "«no kernel support a»8w8 for this gpu arch"),
        line(AITER, "aiter\nRuntimeError: «invalid argument for fmha»_fwd").near(&["aiter", "fmha_v3"]), line(AITER, "RuntimeError: «invalid argument for batch_prefill»"),
        line(AITER, "«Unsupported kernel config for moe» heuristic dispatch"),
        line(SGLANG_FORK, "ValueError: «moe_runner_backend=aiter is not supported» for intermediate_size_per_partition=96"), line(AITER, "RuntimeError: «get_cfg Unsupported» input_type:Float4_e2m1fn_x2"),
        line(AITER, "FileNotFoundError: No such file or directory: '/aiter/«ops/triton/configs/»gfx1100-MHA-DEFAULT.json'").with(&[&["No such file"]]),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "AITER could not compile or load one of its kernels for {gpu}", NO_AITER)], &[
        line(AITER, "[aiter] «failed jit build» [module_rmsnorm]"),
        line("sgl-project/sglang#26916", "RuntimeError: «[aiter] build [»module_moe] under /aiter/jit/build failed !!!!!!").with(&[&["failed"]]),
        line(PYTHON, "ModuleNotFoundError: «No module named 'aiter.jit.»module_moe'"),
        line("ROCm/aiter#1332", "[AITER] asm_fmha_fwd_v3_gfx942.cpp:141 «fail to call hipModule»LaunchKernel"),
    ]).vague(),
    symptom(&[
        cause(VERSION_MISMATCH, Linux, "AITER is missing, or is not the version that the caller was written for", AITER_PINNED),
        cause(VERSION_MISMATCH, Linux, "Triton is too old for that module of AITER, whose import hides the real error", "install the Triton that AITER pins").only(&[InLine(&["aiter.ops.triton"])]),
    ], &[
        line(PYTHON, "ImportError: cannot import name 'gemm_a8w8' «from 'aiter»'").near(&["cannot import"]),
        line(PYTHON, "AttributeError: «module 'aiter»' has no attribute 'rms_norm'").near(&["has no attribute"]),
        line(AITER, "ImportError: «Unsupported `flydsl` version»: expected >=`0.1.8`, got `0.1.4`."),
        line("ROCm/aiter#3141", "ImportError: cannot import name 'a' «from 'flydsl».compiler'").with(&[&["cannot import"]]),
        line(PYTHON, "ModuleNotFoundError: «No module named 'aiter»'").unless(&["aiter.jit.", "WARNING"]),
    ]),
    symptom(&[
        SMI_UNDER_WSL,
        cause(AMDSMI_MISMATCH, Native, "vLLM finds AMD GPUs through amdsmi, which is not installed or does not fit this ROCm", "{amdsmi}"),
        cause(CUDA_BUILD, Native, "this is vLLM's CUDA build, the one on PyPI", "`rocmkit find vllm` prints the line that installs its ROCm build"),
        cause(KFD_NOT_PASSED, Native, "the container cannot reach the GPU", "{devices}"),
    ], &[
        line(VLLM, "RuntimeError: «Failed to infer device type»").if_amd(),
        line(TORCH, "RuntimeError: «Device string must not be empty»").if_amd(),
        line(VLLM, "«No platform detected, vLLM is running on UnspecifiedPlatform»").if_amd(),
    ]).test("python -c 'import amdsmi, torch; amdsmi.amdsmi_init(); print(torch.version.hip)'").vague(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "AITER waits for a lock of its build folder; a build that was killed leaves it behind", "if no compiler is running, delete the lock file that the message names").only(&[Not(&Says(&["finish build", "[aiter] import ["]))]).warns()], &[
        line(AITER, "[aiter] «waiting for baton release» at /app/aiter/jit/build/lock_module_moe"),
    ]).bare(),
    symptom(&[cause(LIBRARY_FAULT, Linux, "AITER compiles kernels into its own folder, which is missing, or which this user may not write", "{set AITER_JIT_DIR=\"$HOME/.aiter/jit\"}")], &[
        line(PYTHON, "«PermissionError: [Errno 13]» Permission denied: '/e/aiter/jit/build'").with(&[&["aiter"]]),
        line("glibc 2.36", "OSError: [Errno 30] «Read-only file system»: '/e/aiter/jit/build'").with(&[&["aiter"]]),
        line("ROCm/aiter#887", "FileNotFoundError: No such file or directory: '/e«/aiter/jit/build/lock_»module_moe'").with(&[&["FileNotFoundError"]]),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Linux, "HIP was started before the workers were forked, as a query for the GPU's target does on ROCm",
        "start workers with spawn: for vLLM, {set VLLM_WORKER_MULTIPROC_METHOD=spawn}").when(&[Has(Mark::Vllm)])], &[
        line("vllm-project/vllm#7791", "vllm\nRuntimeError: «Cannot re-initialize CUDA in forked» subprocess.").if_amd(),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Linux, "a package's compiled operators did not load, are of another version, or lack this one on ROCm or on {gpu}",
        "install or build its ROCm version for this torch and this GPU's target; `rocmkit find` names published builds")], &[
        line("sgl-project/sglang#5668", "AttributeError: «'_OpNamespace' '»sgl_kernel' object has no attribute 'awq_dequantize'").near(&["has no attribute"]).if_amd(),
        line("sgl-project/sglang#3392", "AttributeError: «module 'vllm._custom_ops' has no attribute» 'silu_and_mul'").if_amd(),
        line(PYTHON, "ImportError: cannot import name 'awq_dequantize' «from 'sgl_kernel»'").if_amd(),
        line(PYTHON, "ModuleNotFoundError: «No module named 'sgl_kernel»'").if_amd(),
        line(TORCH, "AttributeError: «'_OpNamespace' '_rocm_C' object has no attribute» 'paged_attention'"),
        line(PYTHON, "ModuleNotFoundError: «No module named 'vllm._»C'").unless(&["from vllm._rocm_C with"]).if_amd(),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the software has this quantisation or feature only for NVIDIA, or for other AMD GPUs",
        "use a model or an option that it supports on this GPU || upgrade it")], &[
        line(SGLANG, "ValueError: awq_marlin quantization «is currently not supported in rocm»."),
        line(VLLM, "NotImplementedError: this «is not supported on ROCm»").near(&["Error"]).unless(&["WARNING"]),
        line(VLLM, "NotImplementedError: No FP8 «MoE backend supports the deployment configuration».").if_amd(),
        line("vllm-project/vllm#45498", "ValueError: No MXFP8 «MoE backends available».").with(&[&["Error: No "]]).if_amd(),
        line(VLLM, "ValueError: «Failed to find a kernel that can implement» the WNA16 linear layer.").if_amd(),
        line(VLLM, "ValueError: «No valid attention backend found for rocm»"),
        line(PYTHON, "ModuleNotFoundError: «No module named 'flashinfer»'").if_amd().unless(&["WARNING"]),
        line("vllm-project/vllm#17495", "ModuleNotFoundError: «No module named 'vllm.vllm_flash»_attn.layers'").if_amd(),
        line(PYTHON, "ImportError: cannot import name 'x' «from 'vllm.vllm_flash»_attn'").if_amd(),
        line(PYTHON, "ModuleNotFoundError: «No module named 'cuda»'").if_amd().unless(&["WARNING"]),
        line(PYTHON, "ModuleNotFoundError: «No module named 'cutlass»'").if_amd().unless(&["WARNING"]),
        line(VLLM, "RuntimeError: Quantization scheme is not supported for the current GPU. «Min capability»: 80.").if_amd(),
        line(PYTHON, "ModuleNotFoundError: «No module named 'deep_gemm»'").if_amd().unless(&["WARNING"]),
        line(SGLANG_FORK, "ImportError: «Can not import FA3» in sgl_kernel.").if_amd(), line(SGLANG_FORK, "AssertionError: «FlashAttention v3 Backend requires» SM>=80 and SM<=90.").if_amd(),
        line(VLLM_FORK, "AssertionError: Sinks are «only supported in FlashAttention 3»").if_amd(), line(VLLM_FORK, "ValueError: not supported for the current GPU. «Minimum capability»: 100.").with(&[&["current GPU"]]).if_amd(),
        line(VLLM_FORK, "RuntimeError: «Unsupported data type of kv cache»: fp8_e5m2").if_amd(),
    ]),
    symptom(&[
        cause(GRAPH_CAPTURE, Any, "up to ROCm 7.2.0, a query from another thread, such as RCCL's watchdog, breaks a graph's capture (ROCm/aiter#2857)",
            "use ROCm 7.2.1 or later || run without graphs: --enforce-eager for vLLM, --disable-cuda-graph for SGLang").when(&[Says(&["watchdog"]), Not(&Since(7, 3))]),
        cause(GRAPH_CAPTURE, Any, "something allocated, copied or waited while a HIP graph was being captured",
            "run without graphs (--enforce-eager for vLLM, --disable-cuda-graph for SGLang) || upgrade the software and ROCm"),
    ], &[
        line(HIP, "HIP error: «operation not permitted when stream is capturing»").if_amd(),
        line(HIP, "HIP error: «operation failed due to a previous error during capture»").if_amd(),
        line(HIP, "HIP error: «operation not permitted on an event last recorded in a capturing stream»").if_amd(),
        line(HIP, "«hipErrorStreamCapture»Invalidated").unless(&["case hipError", "#define"]),
        line(HIP, "HIP error: «capturing stream has unjoined work»").if_amd(), line(HIP, "HIP error: «dependency created on uncaptured work» in another stream").if_amd(),
        line(HIP, "HIP error: operation would make the legacy stream «depend on a capturing blocking stream»").if_amd(),
        line("ROCm/ATOM@6c4bbba30", "RuntimeError: Cannot copy between CPU and CUDA tensors «during CUDA graph capture»").with(&[&["Error"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(GPU_SKIPPED, Any, "Ollama leaves integrated GPUs out unless it is told to use them", "{set OLLAMA_IGPU_ENABLE=1}").only(&[Integrated])], &[
        line(OLLAMA, "msg=\"«dropping integrated GPU»; to enable, set OLLAMA_IGPU_ENABLE=1\" compute=gfx1103"),
    ]),
    symptom(&[cause(GPU_SKIPPED, Any, "Ollama skips an integrated GPU that has under 1 GiB set aside for it",
        "give it more memory in the BIOS (UMA frame buffer) || upgrade Ollama, and {set OLLAMA_VULKAN=1}").only(&[Not(&Says(&["library=rocm", "library=cuda"]))])], &[
        line("ollama/ollama#4836", "msg=\"«unsupported Radeon iGPU detected» skipping\" id=0 total=\"512.0 MiB\""),
    ]),
    symptom(&[cause(GPU_SKIPPED, Any, "Ollama's ROCm does not cover GPUs older than Vega", "upgrade Ollama, and use its Vulkan back end: {set OLLAMA_VULKAN=1}")], &[
        line(OLLAMA, "msg=\"«amdgpu too old» gfx803\"").unless(&["too old gfx000"]),
    ]),
    symptom(&[
        cause(DRIVER_TOO_OLD, Any, "Ollama's ROCm hangs on a driver that is older than it", "{host}install the AMD driver for ROCm 7, and restart"),
    ], &[
        line("ollama/ollama docs/troubleshooting.mdx@fb3076099", "msg=\"failure during GPU discovery\" error=\"«failed to finish discovery before timeout»\"").if_amd(),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(ROCBLAS_NO_KERNELS, Any, "Ollama tried its ROCm on {gpu} and dropped it, as happens when that ROCm has no kernels for it",
        "upgrade Ollama || use its Vulkan back end: {set OLLAMA_VULKAN=1}").only(&[Not(&Says(&["library=ROCm compute="]))]).warns()], &[
        line(OLLAMA, "msg=\"«filtering device which didn't fully initialize»\" id=0 library=ROCm").near(&["rocm"]),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(NOT_IN_BUILD, Any, "this llama.cpp or whisper.cpp was built without its HIP back end",
        "build it in a fresh folder with -DGGML_HIP=ON; the older names LLAMA_HIPBLAS and GGML_HIPBLAS are ignored")], &[
        line("Mozilla-Ocho/llamafile@cfa861a", "warning: «not compiled with GPU offload support», --n-gpu-layers option will be ignored").if_amd(),
        line("ggml-org/llama.cpp#15245", "«variables were not used by the project»:\n    LLAMA_HIPBLAS").near(&["_HIPBLAS"]),
        line("llama.cpp 0.7.0", "warning: «no usable GPU found», --gpu-layers option will be ignored").if_amd(),
        line("NixOS/nixpkgs#548188", "«whisper_backend_init_gpu: no GPU found»").if_amd(),
    ]).bare(),
    symptom(&[cause(MEMORY_LIMIT, Native, "an integrated GPU gets only a part of the system's memory, and that part is used up",
        "use a smaller model || {host}raise ttm.pages_limit, in pages of 4 KiB, on the kernel's command line").only(&[Integrated])], &[
        line(GGML, "Device 0: Radeon 8060S\nallocating 70000.00 MiB on device 0: «cudaMalloc failed: out of memory»"),
        line(GGML, "Device 0: Radeon 8060S\nerror loading model: unable «to allocate ROCm0» buffer"),
    ]).vague(),
    symptom(&[
        cause(NO_VISIBLE_GPU, Any, "a visibility variable hides the GPU from Ollama", NO_MASKS).only(&[Says(&["user overrode visible devices"]), Not(&Says(&["library=rocm"]))]).warns(),
        cause(GPU_SKIPPED, Linux, "this Ollama has no ROCm libraries: they are a download, an image tag or a package of their own",
        "install Ollama's ROCm add-on, the image ollama/ollama:rocm, or the distribution's ollama-rocm").only(&[Not(&Has(Mark::NvidiaGpu)), Not(&Says(&["ollama/rocm", "library=rocm", "library=vulkan"]))]).warns(),
        cause(KFD_PERMISSION, Native, "Ollama may not open /dev/kfd, or its container lacks it", "{host}sudo usermod -aG render,video ollama || {devices}").only(&[Not(&Has(Mark::NvidiaGpu)), Not(&Says(&["library=rocm"]))]).warns(),
        cause(ROCBLAS_NO_KERNELS, Any, "Ollama's ROCm does not cover {gpu}", "upgrade Ollama || use its Vulkan back end: {set OLLAMA_VULKAN=1}").only(&[Not(&Has(Mark::NvidiaGpu)), Not(&Says(&["library=rocm"]))]).warns(),
    ], &[
        line(OLLAMA, "msg=\"«no compatible GPUs were discovered»\"").if_amd(),
        line(OLLAMA, "msg=\"«inference compute\" id=cpu» library=cpu").if_amd(),
        line("ollama/ollama@bc8909fb3", "msg=\"«no compatible amdgpu devices» detected\""),
    ]).test("{set OLLAMA_DEBUG=1}, and read its log again").bare(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "llama.cpp's virtual memory pool does not work with this ROCm", "build it with -DGGML_HIP_NO_VMM=ON")], &[
        line(GGML, "«HipVMM Failure»: out of memory"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "this ROCm build of llama.cpp does not find one of its own libraries", "put the folder of its libraries on LD_LIBRARY_PATH || use another build or image tag")], &[
        line("ggml-org/llama.cpp#23550", "error while loading «shared libraries: libllama».so: cannot open shared object file").if_amd(),
        line(GLIBC, "error while loading «shared libraries: libggml».so: cannot open shared object file").if_amd(),
        line(GLIBC, "error while loading «shared libraries: libmtmd».so: cannot open shared object file").if_amd(),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this path of the software on ROCm needs a package that is not installed, or is of another version", "install the version that the software's ROCm Dockerfile pins")], &[
        line(PYTHON, "ModuleNotFoundError: «No module named 'mori»'").unless(&["WARNING"]).if_amd(), line(PYTHON, "ModuleNotFoundError: «No module named 'flydsl»'").unless(&["WARNING"]),
        line(PYTHON, "ModuleNotFoundError: «No module named 'triton_kernels»'").unless(&["WARNING"]).if_amd(), line(PYTHON, "ModuleNotFoundError: «No module named 'quark»'").unless(&["WARNING"]).if_amd(),
        line(VLLM, "ImportError: The package `«amd-quark` is required» to use MX-FP4 models."), line(VLLM, "AssertionError: «MoRI kernels not found»."),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "AITER is not installed, or the server does not use it on {gpu}, so a slower path runs", "on an Instinct GPU, install AITER").harmless()], &[
        line(VLLM, "WARNING «AITER is not found or not supported» on the current platform"),
    ]).bare(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the attention back end that was chosen does not take this model's head size, type or options", "choose another, such as TRITON_ATTN, or let vLLM choose")], &[
        line("vllm-project/vllm#38824", "ValueError: Selected backend ROCM_ATTN «is not valid for this configuration». Reason: ['head_size not supported']").if_amd(),
        line("vllm-project/recipes@8959cf6", "ValueError: «No common block size for» 16.").if_amd(),
        line(VLLM_FORK, "NotImplementedError: Encoder self-attention and encoder/decoder «cross-attention are not implemented» for TritonAttentionImpl").if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Linux, "AITER's table of tuned kernels names one that its compiled module lacks", "{set AITER_REBUILD=1} || upgrade AITER")], &[
        line(AITER, "RuntimeError: kernel 'a' «is not present in the compiled registry»."),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Linux, "vLLM's sleep mode needs HIP's virtual memory, which does not work in this ROCm", "start it without sleep mode || upgrade ROCm and vLLM")], &[
        line("vllm-project/vllm#12695", "CUDA Error: invalid argument at /app/csrc/«cumem_allocator.cpp:»62").with(&[&["CUDA Error"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(MEMORY_LIMIT, Linux, "MoRI's shared heap is too small for this many experts or ranks", "{set MORI_SHMEM_HEAP_SIZE=16G}").when(&[Says(&["mori"])])], &[
        line("ROCm/MAD#168", "mori\n«Out of heap memory»"),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "vLLM finds both NVIDIA's and AMD's GPUs, and takes only one kind", "run it in a container with one maker's devices || to use NVIDIA's, pip uninstall amdsmi")], &[
        line(VLLM_FORK, "RuntimeError: «Only one platform plugin can be» activated, but got: ['cuda', 'rocm']").with(&[&["rocm"]]),
    ]),
    symptom(&[cause(MEMORY_LIMIT, Any, "an integrated GPU shares its memory with the host, so what is free changes while vLLM measures it", "lower --gpu-memory-utilization || give --kv-cache-memory-bytes").only(&[Integrated])], &[
        line(VLLM_FORK, "Radeon 8060S\nAssertionError: «Error in memory profiling»."), line(VLLM_FORK, "Radeon 8060S\nValueError: Free memory on device on startup is «less than desired GPU» memory utilization"),
    ]).vague(),
];
