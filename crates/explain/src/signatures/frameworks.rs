//! Errors of PyTorch, Triton and their add-ons.

use super::rows::Meaning::Reasoned;
use super::rows::{Group, group, line, symptom};
use super::shapes::ERROR;
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause, kernels, setup};

const NO_FP8: Cause = cause(
    FEATURE_UNSUPPORTED,
    Any,
    "{gpu} has no kernel for this operation in this 8-bit or 4-bit type in this build; MI300 takes only the fnuz kinds of FP8",
    "use weights in 16 bits, or a quantisation that the software supports on this GPU",
);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(CUDA_BUILD, Any, "an extension that was built for CUDA's torch was loaded beside ROCm's", "uninstall it, and install or compile its ROCm build")
            .when(&[Near(&["_ZN3c104cuda", "_ZN2at4cuda"]), Not(&Near(&["aiter"]))]),
        cause(VERSION_MISMATCH, Any, "an extension was built for another torch than the one installed",
            "install the extension's build for this torch, or rebuild it with pip's --no-build-isolation and --no-cache-dir"),
    ], &[
        line("ROCm/aiter#2843", "ImportError: vllm/_C.abi3.so: «undefined symbol: _ZN3c103hip»19getCurrentHIPStreamEa"),
        line(GLIBC, "ImportError: _C.so: «undefined symbol: _ZN3c10»5ErrorC2E").if_amd(),
        line(GLIBC, "ImportError: _C.so: «undefined symbol: _ZNK3c10»11StorageImpl").if_amd(),
        line(GLIBC, "ImportError: _C.so: «undefined symbol: _ZN2at»4_ops5zeros4call").if_amd(),
        line(GLIBC, "ImportError: _C.so: «undefined symbol: _ZN5torch»3jit").if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "torchvision or torchaudio was built for another torch, or for CUDA",
        "reinstall all three from one index, with the line that `rocmkit find torch torchvision torchaudio` prints")], &[
        line("utensils/comfyui-nix#46", "RuntimeError: «operator torchvision::nms does not exist»").if_amd(),

        line(TORCH, "NotImplementedError: «Could not run 'torchvision::»nms' with arguments from the 'CUDA' backend.").if_amd(),
        line("ROCm/TheRock#1262", "«import torchaudio\nterminate called» after throwing an instance of 'std::bad_alloc'").if_amd(),
        line(TORCHVISION, "RuntimeError: «Couldn't load custom C++ ops».").if_amd(),
        line(TORCHVISION, "RuntimeError: Detected that PyTorch and TorchAudio «were compiled with different CUDA» versions.").if_amd(),
    ]),
    symptom(&[
        cause(NOT_IN_BUILD, Linux, "this build calls ROCm SMI, and was not linked with it", "link it with -lrocm_smi64, or upgrade it || preload librocm_smi64.so").when(&[InLine(&["symbol: rsmi_init"])]),
        cause(MIXED_RUNTIMES, Linux, "the software loaded another RCCL or ROCm library than the one that it was built with",
            "take the other ROCm off the loader's path, or install the software's build for that ROCm"),
    ], &[
        line(GLIBC, "ImportError: libtorch_hip.so: «undefined symbol: nccl»CommWindowRegister").if_amd(),
        line(GLIBC, "ImportError: libtorch_hip.so: «undefined symbol: roc»solver_ssytrs").unless(&["symbol: rocblas_", "rocksdb", "referenced by"]),
        line(GLIBC, "ImportError: librccl.so: «undefined symbol: rsmi_»init").unless(&["referenced by"]),
        line(GLIBC, "ImportError: libtorch_hip.so: «undefined symbol: miopen»SetTuningPolicy").unless(&["referenced by"]),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "the program was written for another release of HIP than the driver or ROCm has", "update the program, and the driver or ROCm")], &[
        line("hashcat/hashcat#2891", "hipFuncSetSharedMemConfig «is missing from HIP» shared library.").unless(&["initialized the NVIDIA", "from HIPRTC"]),
        line("hashcat/hashcat#2971", "«Unsupported AMD HIP runtime version» '0.0.3276' detected! Falling back to OpenCL..."),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "CuPy could not compile a kernel with this ROCm's compiler and headers", "build CuPy from source against the installed ROCm || use the ROCm release that the wheel's name gives")], &[
        line("cupy/cupy#4216", "cupy_backends.cuda.libs.nvrtc.«NVRTCError: HIPRTC_ERROR_COMPILATION» (6)"),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "the libdrm that was loaded is older than ROCm needs, or not of the same set as its neighbours",
        "upgrade the system's libdrm, and remove older copies such as those in /opt/amdgpu")], &[
        line(GLIBC, "libhsa-runtime64.so: «undefined symbol: amdgpu_»va_get_start_addr"),
        line(GLIBC, "libdrm_amdgpu.so.1: «undefined symbol: drm»SyncobjTransfer").if_amd(),
        line(THUNK, "«amdgpu_device_get_fd not available». Please update version of libdrm"),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this build of torch has no torch.distributed, as is usual with ROCm's builds for Windows",
        "upgrade torch || guard the import with torch.distributed.is_available(), or use a version of the package that does")
        .only(&[Either(&[Has(Mark::Windows), InLine(&["_distributed_c10d"])])])], &[
        line("ROCm/TheRock#1179", "C:\\t.py\nAttributeError: «module 'torch.distributed' has no attribute» 'init_process_group'").if_amd(),
        // The CUDA and CPU builds for Windows have this module.
        line(PYTHON, "C:\\t.py\nModuleNotFoundError: «No module named 'torch._C._distributed_c10d»'").near(&["\\"]),
        line(PYTHON, "ModuleNotFoundError: No module «named 'torch._C._distributed_c10d»'").if_amd(),
        line(PYTHON, "C:\\t.py\nImportError: cannot import name 'group' «from 'torch.distributed'»").if_amd(),
        line(TORCH, "C:\\t.py\nRuntimeError: «Distributed package doesn't have NCCL» built in").if_amd(),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this build of torch lacks that library", "use another build, which `rocmkit find torch` names || run that operation on the CPU")], &[
        line("pytorch 2.6.0", "RuntimeError: Calling torch.linalg.cholesky on a CUDA tensor «requires compiling PyTorch with MAGMA».").if_amd(),
        line("pytorch 2.6.0", "RuntimeError: Calling torch.geqrf on a CPU tensor «requires compiling PyTorch with LAPACK».").if_amd(),
        line(USUAL, "RuntimeError: _convert_weight_to_int4pack_cuda «is not available for build».").if_amd(),
    ]),
    symptom(&[cause(AOTRITON_NO_KERNELS, Any, "torch holds its fast attention kernels back on {gpu}, as experimental", "{set TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=1}").harmless()], &[
        line(USUAL, "UserWarning: Flash Efficient attention on Current «AMD GPU is still experimental»."),
    ]).vague(),
    symptom(&[cause(AOTRITON_NO_KERNELS, Any, "this torch has no fast attention kernel for {gpu} and these inputs",
        "allow SDPBackend.MATH || {set TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=1} || upgrade torch")], &[
        line(TORCH, "RuntimeError: «No available kernel. Aborting execution».").if_amd(),
        line(USUAL, "RuntimeError: USE_FLASH_«ATTENTION was not enabled for build».").if_amd(),
    ]),
    symptom(&[NO_FP8], &[
        line(TORCH, "RuntimeError: «torch._scaled_mm is only supported on» CUDA devices with compute capability >= 9.0 or 8.9, or ROCm MI300+").if_amd(),
        line("vllm-project/vllm#43804", "ValueError(\"type fp8e4nv «not supported in this architecture».").with(&[&["fp8"]]).if_amd(),
        line("vllm-project/vllm#33713", "RuntimeError: Unsupported dtype torch.«float8_e4m3fnuz»: should be one of").with(&[ERROR, &["nsupported", "not support", "not implemented", "xpected"]]),
        line(TORCH, "RuntimeError: Expected b.dtype() == «at::kFloat8_e4m3fnuz» to be true, but got false."),
        line(TRITON, "ValueError: type fp8e4b8 is not supported. «The supported fp8 dtypes» are ('fp8e5',)").if_amd(),
        line(AITER, "«MXFP4 is not supported on» gfx942"),
        line(AITER, "AssertionError: «MXFP4 is not available on your device»").if_amd(), line("ROCm/vllm@f8c9a3852", "AssertionError: torch._scaled_mm «(hipBLASLt) rowwise gemm only» support output dtype of bfloat16."),
        line("vllm-project/vllm#42893", "NotImplementedError: \"mul_cuda\" «not implemented for 'Float8»_e8m0fnu'").if_amd(),
        line("pytorch/ao#1066", "«Cannot convert ScalarType Float8»_e4m3fn to hipDataType."),
        line("triton-lang/triton#6542", "LLVM ERROR: «No match found in MFMA» database"),
    ]),
    symptom(&[cause(HIPBLASLT_NO_KERNELS, Any, "hipBLASLt has no kernel for this product's shape or type on {gpu}",
        "{set TORCH_BLAS_PREFER_HIPBLASLT=0} || {set DISABLE_ADDMM_CUDA_LT=1} || upgrade torch").warns()], &[
        line(TORCH, "RuntimeError: CUDA error: «HIPBLAS_STATUS_INVALID_VALUE when calling `hipblasLt»MatmulAlgoGetHeuristic"),
        line(TORCH, "RuntimeError: CUDA error: «HIPBLAS_STATUS_INTERNAL_ERROR when calling `hipblasLt»Matmul"),
    ]).vague(),
    symptom(&[cause(KERNEL_TOO_LARGE, Any, "a kernel asks for more shared memory (LDS) than {gpu} has; most AMD GPUs have 64 KiB, less than NVIDIA's",
        "upgrade the package that has the kernel || lower its num_stages or block sizes")], &[
        line("vllm-project/vllm#47209", "OutOfResources: out of resource: «shared memory, Required»: 69632, Hardware limit: 65536.").if_amd(),
        line(LLVM, "error: «local memory (»69632) exceeds limit (65536) in function 'k'").near(&["exceeds limit"]),
        line("iree-org/iree#17669", "error: 'func.func' op uses 86016 «bytes of shared memory; exceeded» the limit of 65536 bytes").if_amd(),
        line(USUAL, "RESOURCE_EXHAUSTED: «Shared memory size limit exceeded»: requested 98304, available: 65536").if_amd(),
    ]),
    symptom(&[cause(KERNEL_TOO_LARGE, Any, "a kernel was launched with more threads, blocks or shared memory than {gpu} takes; Instinct's waves have 64 threads, not 32",
        "upgrade the package that has the kernel || use a smaller batch, or fewer warps")], &[
        line(TRITON, "OutOfResources: «out of resource: threads», Required: 2048, Hardware limit: 1024.").if_amd(),
        line("mlc-ai/xgrammar#476", "triton.runtime.«errors.OutOfResources»").unless(&["shared memory"]).if_amd(),
        line("unslothai/unsloth#160", "«Triton Error [HIP]: Code: 1,» Messsage: invalid argument"),
        line("tile-ai/tilelang#2912", "HIP Error: «hipModuleLaunchKernel»(...) failed with error: invalid argument").with(&[&["invalid argument", "InvalidValue"]]).unless(&["AITER"]),
        line("openxla/xla#35026", "Failed to launch ROCm kernel: k «with block dimensions: 2048»x1x1: HIP_ERROR_InvalidValue").if_amd(),
        line(HIP, "«hipErrorInvalidConfiguration»").unless(&["case hipError", "#define"]),
        line(HIP, "HIP error: «too many resources requested for launch»").if_amd(),
        line(HIP, "HIP error: «too many blocks in cooperative launch»").if_amd(),
        line("pytorch/FBGEMM#6016", "Total number of threads 5240320000 is «greater than the HIP limit» of 2^32"),
        line(CLR, "Launch params (1024, 1, 1) «are larger than launch bounds» (256) for kernel k"),
        line(ROCR, "«HSA_STATUS_ERROR_INVALID_ALLOCATION»: The requested allocation is not valid."),
        line(HIP, "HIP error: «invalid configuration argument»").if_amd(),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Any, "Triton is missing, or not the one that this torch or package was made for; PyPI's `triton` overwrites ROCm's",
        "uninstall every package with triton in its name, then reinstall torch with the line that `rocmkit find torch` prints")], &[
        line("triton-lang/triton#6634", "ImportError: cannot import name 'intel' «from 'triton»._C.libtriton'").with(&[&["cannot import"]]).if_amd(),
        line("pytorch/pytorch#143718", "ModuleNotFoundError: «No module named 'triton.»ops'").unless(&["WARNING", "xformers"]).if_amd(),
        line(TRITON, "KeyError: 'Keyword argument waves_per_eu «was specified but unrecognised»'").if_amd(),
        line(PYTHON, "AttributeError: «module 'triton»' has no attribute 'language'").near(&["has no attribute"]).if_amd(),
        line(TORCH, "AttributeError: 'KernelMetadata' object «has no attribute 'cluster_dims'»").if_amd(),
        line(TRITON, "AssertionError: «libcuda.so cannot found»!").if_amd(),
        line(TORCH, "RuntimeError: «Cannot find a working triton installation».").if_amd(),
        line(TRITON, "RuntimeError: «2 active drivers»").if_amd(),
        line("ROCm/triton@4a7afd262", "AssertionError: «Triton AMD backend pipeliner has been» updated."),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "Triton loaded a HIP runtime that is missing, or older than it needs", "install the Triton that came with this torch || point TRITON_LIBHIP_PATH at torch's libamdhip64")], &[
        line(TRITON, "RuntimeError: «cannot get address for 'hip»GetProcAddress' from libamdhip64.so"),
        line(TRITON, "RuntimeError: «cannot locate libamdhip64».so after attempted paths"),
        line(TRITON, "RuntimeError: TRITON_LIBHIP_PATH '/a' «does not point to a valid libamdhip»64.so"),
        line(TRITON, "RuntimeError: «cannot open libamdhip64».so"), line(TRITON, "RuntimeError: «cannot query hip»PointerGetAttribute from libamdhip64.so"),
        line("triton-lang/triton-windows@8743423bf", "RuntimeError: «libamdhip64 version» 5.7.31921 is not supported!").with(&[&["not supported"]]), line("triton-lang/triton-windows@8743423bf", "RuntimeError: missing hipDrvLaunchKernelEx symbol; «please update HIP runtime»"),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "this attention library's compiled kernels do not cover {gpu}, or that feature on AMD GPUs",
        "uninstall it, so that torch's own attention is used || for flash-attn, {set FLASH_ATTENTION_TRITON_AMD_ENABLE=TRUE} and install it again")], &[
        line(FLASH, "RuntimeError: «FlashAttention only supports» AMD MI200 GPUs or newer.").if_amd(),
        line("ROCm/flash-attention#51", "RuntimeError: FlashAttention forward «only supports head dimension» at most 128").if_amd(),
        line("ROCm/flash-attention#170", "RuntimeError: «invalid argument for fmha_»fwd").unless(&["aiter", "fmha_v3"]),
        line("Dao-AILab/flash-attention#1579", "RuntimeError: «Paged KV cache block size must be» divisible by 128").if_amd(),
        line(FLASH, "RuntimeError: «This flash attention build does not support» backward.").if_amd(),
        line("Dao-AILab/flash-attention#2132", "«Flash Attention failed, using default SDPA»: schema_.has_value() INTERNAL ASSERT FAILED").if_amd(),
        line("xformers 0.0.28.post3", "NotImplementedError: «No operator found for `memory_efficient_attention»_forward`").if_amd(),
        line(PYTHON, "ModuleNotFoundError: «No module named 'flash_attn_2_cuda'»").if_amd(),
        line(AITER, "NotImplementedError: Softcap is not yet «supported in the AMD Triton» backend"),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this bitsandbytes has no library for ROCm, or none for this release", "pip install --upgrade bitsandbytes || build it with -DCOMPUTE_BACKEND=hip")], &[
        line("bitsandbytes 0.43.3", "The installed version of «bitsandbytes was compiled without GPU support».").if_amd(),
        line("bitsandbytes-foundation/bitsandbytes#1212", "«bitsandbytes native library: 'NoneType' object has no attribute 'split'»"),
        line(BNB, "«CUDA Setup failed despite» GPU being available.").if_amd(),
        line(BNB, "«ROCm VERSION MISMATCH»\nRequested ROCm version: 7.13").near(&["Requested ROCm"]), line("invoke-ai/InvokeAI#8084", "CUDA VERSION MISMATCH\n«Requested CUDA version: 6.»3"),
        line(BNB, "RuntimeError: Method 'a' «not available in CPU-only version of bitsandbytes».").if_amd(),
        line(USUAL, "RuntimeError: CUDA is required but «not available for bitsandbytes».").if_amd(), line(PYTHON, "AttributeError: 'NoneType' object «has no attribute 'cquantize»_blockwise_fp16_nf4'").if_amd(),
        line("bitsandbytes-foundation/bitsandbytes#1508", "RuntimeError: «ROCm Setup failed despite» ROCm being available."),
        line("bitsandbytes 0.43.3", "NameError: name '«str2optimizer»8bit_blockwise' is not defined").with(&[&["NameError"]]).if_amd(),
        line("ROCm/bitsandbytes#30", "«Could not find the bitsandbytes» CUDA binary at libbitsandbytes_hip_nohipblaslt.so").with(&[&["_hip", "_rocm"]]),
        line("bitsandbytes 0.43.3", "«libbitsandbytes_cpu.so: undefined symbol»: cquantize_blockwise_fp16_nf4").if_amd(),
    ]),
    symptom(&[cause(DRIVER_TOO_OLD, Any, "the AMD driver is older than the HIP that the software was built with", "install the current AMD driver, and restart")], &[
        line(HIP, "«hipErrorInsufficientDriver»").unless(&["case hipError", "#define"]),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "TunableOp's stored results name a kernel that this build of torch does not have", "delete tunableop_results*.csv || {set PYTORCH_TUNABLEOP_ENABLED=0}")], &[
        line("vladmandic/sdnext#4772", "RuntimeError: «Expected iter != ops_.end()» to be true, but got false.").if_amd(),
    ]),
    symptom(&[cause(CPU_BUILD, Any, "torch does not see the AMD GPU, so a model in half precision ran on the CPU",
        "install ROCm's torch, which `rocmkit find torch` names, and stop skipping the program's test of the GPU").only(&[Not(&Has(Mark::HipRuntime)), Not(&Says(&["cuda:0", "platform rocm"]))]).warns()], &[
        line(TORCH, "RuntimeError: \"LayerNormKernelImpl\" «not implemented for 'Half'»").near(&["LayerNormKernelImpl", "_cpu"]).if_amd(),
        line(REPORTS, "RuntimeError: «Input type (float) and bias type» (struct c10::Half) should be the same").if_amd(),
    ]).bare(),
    symptom(&[cause(MIXED_RUNTIMES, Any, "two builds of torch, or of one of its libraries, are loaded in one process", "keep one: make an environment that does not see the system's packages")], &[
        line("unslothai/unsloth#3526", "«Key already registered with the same priority»: CUDA").if_amd(),
    ]),
    symptom(&[cause(ROCBLAS_NO_KERNELS, Any, "rocBLAS has no kernel for this product's types on {gpu}", "use another data type, such as float16 or float32 || use a ROCm that covers the GPU")], &[
        line(ROCBLAS, "«rocBLAS error: No Tensile solution found» for { a_type: \"bf16_r\" }"),
        line(ROCBLAS, "«rocblas_status_arch_mismatch»"), line(TORCH, "«HIPBLAS_STATUS_ARCH_MISMATCH»"),
        line(TORCH, "CUDA error: «HIPBLAS_STATUS_NOT_SUPPORTED when calling `hipblasGemm»Ex("),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the program uses managed memory, which needs XNACK and a kernel with HMM", "{set HSA_XNACK=1} on a GPU that has it || allocate with hipMalloc")], &[
        line(CLR, "«hipMallocManaged» failed: operation not supported").with(&[&["not supported", "NotSupported"]]),
    ]).on(Native).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the program asks NVIDIA's tools about the GPU, and has no path for AMD's", "upgrade it, or turn that part off")], &[
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: 'nvidia-smi'»").if_amd(),
        line(PYTHON, "CalledProcessError: «Command 'nvidia-smi»' returned non-zero exit status 127.").with(&[&["CalledProcessError"]]).if_amd(),
        line(GLIBC, "OSError: «libnvidia-ml.so».1: cannot open shared object file").with(&[&["Error"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(CUDA_BUILD, Any, "the software takes every GPU build of torch for CUDA's, and reads torch.version.cuda, which is None on ROCm", "upgrade it, or use its ROCm build or fork")], &[
        line(TORCH, "v = «torch.version.cuda».split('.')\nAttributeError: 'NoneType' object has no attribute 'split'").near(&["NoneType"]).if_amd(),
        line("ROCm/TheRock#3432", "RuntimeError: Pytorch binaries were «compiled with Cuda None».").if_amd(),
    ]).vague(),
    group(NO_CODE_FOR_TARGET, Reasoned(kernels::no_code), &[
        line("ROCm/tensorflow-upstream#2163", "Check failed: err == «hipSuccess (98 vs». 0)"), line("tensorflow-rocm 2.14.0.600", "Check failed: err == «hipSuccess (209 vs». 0)"),
        line("ROCm/tensorflow-upstream#1102", "Device::callbackQueue «aborting with status: 0x100f»"),
    ]),
    symptom(&[
        NO_FP8.when(&[Near(&["_scaled_mm"])]),
        cause(HIPBLASLT_NO_KERNELS, Any, "hipBLAS or hipBLASLt has no kernel for this product on {gpu}", "{set TORCH_BLAS_PREFER_HIPBLASLT=0} || {set DISABLE_ADDMM_CUDA_LT=1} || upgrade torch").warns(),
    ], &[
        line("bitsandbytes-foundation/bitsandbytes#107", "RuntimeError: CUDA error: HIPBLAS_STATUS_NOT_SUPPORTED «when calling `HIPBLAS_STATUS_NOT»_SUPPORTED`"),
        line("pytorch/pytorch#150016", "«RuntimeError: HIPBLAS_STATUS_NOT_SUPPORTED»"),
        line("pytorch/torchtitan#2425", "«hipblaslt solution not found»"),
        line("AMD-AGI/Primus#1141", "RuntimeError: «HIPBLASLT Error:» 6").with(&[&["RuntimeError"]]),
        line(ROCBLAS, "rocBLAS error: «No hipBLASLt solution found»"),
        line("kijai/ComfyUI-Hunyuan3DWrapper#172", "«hipBLASLt error: algo not supported»."), line("ROCm/xla@2418c88b5d", "INTERNAL: «Failed to initialize hipblasLt»"),
        line("ROCm/TransformerEngine@ac80527", "RuntimeError: «Unable to find any suitable algorithms»").if_amd(),
        line(BNB, "Exception: «cublasLt ran into an error»!").if_amd(),
    ]).bare(),
    symptom(&[cause(MISSING_LIBRARY, Linux, "the software was built for a ROCm before 3.5, whose HCC libraries later releases lack", "install a current build of it")], &[
        line("ROCm/pytorch#550", "ImportError: «libhc_am.so».3: cannot open shared object file").near(&["cannot open"]),
        line("ROCm/tensorflow-upstream#1000", "ImportError: «libmcwamp.so».3: cannot open shared object file").near(&["cannot open"]),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "HIP could not load the code that Triton compiled: they are of different ROCm releases", "install the Triton that came with this torch, and delete ~/.triton/cache")], &[
        line("ROCm/triton#323", "SystemError: <built-in «function load_binary> returned NULL» without setting an exception"),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "this module is FlashAttention 3's, whose usual build is for NVIDIA's Hopper only", "have the software use FlashAttention 2 or torch's own attention")], &[
        line("Dao-AILab/flash-attention#1653", "ModuleNotFoundError: «No module named 'flash_attn_interface'»").with(&[&["ModuleNotFoundError"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(CUDA_BUILD, Any, "torchcodec's wheel on PyPI is built for CUDA, and does not load beside ROCm's torch",
        "install its CPU build from PyTorch's index, in the version for this torch || pip uninstall torchcodec")], &[
        line("ghecko/whisperx-rocm-docker#2", "RuntimeError: «Could not load libtorchcodec». Likely causes:").if_amd(),
        line("ROCm/rocm-cli#254", "OSError: Could not load this library: /e«/torchcodec/libtorchcodec»_image.so").with(&[&["Could not load"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "on GPUs with 64 threads to a wave, bitsandbytes has no 4-bit blocks of 64, which quantised models mostly use",
        "upgrade bitsandbytes || load the model in 16 bits, and quantise it here")], &[
        line("unslothai/unsloth#3279", "torch._check(«blocksize in [4096, 2048, 1024, 512, 256, 128]»)"),
    ]),
    symptom(&[cause(CUDA_BUILD, Any, "the software builds a path from CUDA_HOME, which is None on ROCm", "upgrade it, or leave out the part that needs CUDA")], &[
        line("deepspeedai/DeepSpeed#6456", "os.path.«join(CUDA_HOME», \"lib64\")\nTypeError: expected str, bytes or os.PathLike object, not NoneType").near(&["NoneType"]).if_amd(),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Any, "DeepSpeed 0.17 gives its compiler an empty option on ROCm, when it builds an operator", "upgrade DeepSpeed past 0.17.5")], &[
        line("deepspeedai/DeepSpeed#7521", "«in strip_empty_entries»\n return [x for x in args if len(x) > 0]\nTypeError: object of type 'NoneType' has no len()").near(&["NoneType"]),
    ]),
    symptom(&[cause(MEMORY_LIMIT, Any, "the GPU's memory is so full that the runtime has none left for a kernel's scratch space", "leave more of it free; for vLLM, lower --gpu-memory-utilization")], &[
        line(CLR, "Queue 0x7f Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: Code: 0x1008 «Available Free mem» : 0 MB"),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the software needs a part of torch, or an add-on, that only CUDA's builds have", "upgrade it, or turn that optimisation off")], &[
        line("numz/ComfyUI-SeedVR2_VideoUpscaler#323", "RuntimeError: cudnn_convolution: «ATen not compiled with cuDNN» support").unless(&["+cpu"]),
        line("deepspeedai/Megatron-DeepSpeed#201", "RuntimeError: Running CUDA fuser is «only supported on CUDA builds».").unless(&["+cpu"]),
        line("pytorch/pytorch#133241", "RuntimeError: CUDASymmetricMemory «requires PYTORCH_C10_DRIVER_API_SUPPORTED»").if_amd(),
        line("k2-fsa/fast_rnnt#33", "RuntimeError: «Failed to find native CUDA module»").if_amd(),
        line(JAX, "RuntimeError: «cuDNN is not detected».").if_amd(),
        line("huggingface/datasets#7914", "ImportError: To support decoding audio data, «please install 'torchcodec»'.").if_amd(),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the kernel asks for TF32, which Triton has only for some AMD GPUs", "upgrade the package that has the kernel || have it use input_precision=\"ieee\"")], &[
        line("NVlabs/Sana#508", "«input_precision must be one of» ('ieee', 'bf16x3', 'bf16x6'). Got tf32").if_amd(),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Windows, "ROCm's torch for Windows comes without Triton", "pip install triton-windows, in the version for this torch || choose a path without Triton")], &[
        line("AuleTechnologies/Aule-Attention#6", "C:\\a\n«ModuleNotFoundError: No module named 'triton»'").with(&[&["'triton'"]]).unless(&["xformers"]).if_amd(),
    ]).bare(),
    symptom(&[cause(MISSING_LIBRARY, Any, "the program does not find HIP's run-time compiler, which now comes with the HIP SDK or ROCm and not with the driver", "install the HIP SDK or ROCm, and upgrade the program")], &[
        line("hashcat/hashcat#3815", "hiprtcCompileProgram «is missing from HIPRTC» shared library."),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "two copies of HIP or of ROCm's profiler are in one process: the one in torch's wheels, and the system's",
        "import torch before anything else that uses HIP || take the tools, such as rocprofv3, from the same wheels")], &[
        line("meta-pytorch/monarch#4341", "hipApiName has non-null function pointer 1 «despite this being the first instance» of the library being copies"),
        line("ROCm/TheRock#6695", "rocprofiler_force_configure failed with error code «ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED»"),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "this build of torch for ROCm was compiled with NumPy 1, and NumPy 2 is installed", "pip install \"numpy<2\"").when(&[RocmBuild])], &[
        line(TORCH, "torch 2.1.2+rocm6.1.3\nRuntimeError: «Numpy is not available»"),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the program uses AMD's names, and ROCm's torch keeps CUDA's", "name the device \"cuda\", and the back end \"nccl\"")], &[
        line("huggingface/sentence-transformers#2903", "NotImplementedError: Could not run 'aten::empty' with arguments «from the 'HIP' backend»."),
        line(USUAL, "RuntimeError: PyTorch is «not linked with support for hip» devices"),
        line(USUAL, "RuntimeError: Expected one of cpu, cuda device type at start of «device string: rocm»"),
        line("torch 2.8.0", "AssertionError: «Unknown backend type rccl»"),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "DeepSpeed's operators were compiled with another ROCm than torch's", "reinstall DeepSpeed")], &[
        line("deepspeedai/DeepSpeed@edaa72212", "RuntimeError: «HIP version mismatch! DeepSpeed» ops were compiled with a different version"),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "this kernel from Hugging Face's hub has no build for this torch and ROCm", "run without the hub's kernels || use a torch that it is built for")], &[
        line("huggingface/kernels#502", "«Cannot find a build variant» for this system").if_amd(),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "this torch needs the C++ bindings of Open MPI 4, which are not installed, and which Open MPI 5 dropped",
        "where the distribution has version 4, {install libopenmpi-dev / openmpi / openmpi} || use another build of torch")], &[
        line("vllm-project/vllm#49468", "OSError: «libmpi_cxx.so.40: cannot open» shared object file").if_amd(),
        line("ROCm/rocm-cli@739149e3", "libtorch_cpu.so: «undefined symbol: _ZN3MPI»8Datatype4FreeEv").if_amd(),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Any, "the model gave NaN, as some kernels in 16 bits do on {gpu}", "run it, or its VAE, in 32 bits || choose another kind of attention || use the torch of another ROCm release").warns()], &[
        line("AUTOMATIC1111/stable-diffusion-webui#10296", "«A tensor with all NaNs was produced» in Unet.").if_amd(),
        line("Comfy-Org/ComfyUI#14379", "ComfyUI/nodes.py:1590: RuntimeWarning: «invalid value encountered in cast»").with(&[&["nodes.py"]]).if_amd(),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(VERSION_MISMATCH, Any, "bitsandbytes has no library for torch's ROCm, and loaded that of another release, which may crash",
        "upgrade bitsandbytes || install the torch for a ROCm that it has a library for").warns()], &[
        line("shootthesound/Fizgig#103", "«No prebuilt binary for ROCm» 7.16, loading ROCm 7.15 instead."),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the model's fast Mamba kernels are not installed, or not built for ROCm", "build mamba-ssm and causal-conv1d from source, with --no-build-isolation || turn the fast path off")], &[
        line("unslothai/unsloth-zoo@cff2e8b1", "ValueError: «Fast Mamba kernels are not available».").if_amd(),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Any, "the program asks for a package of kernels that is not installed, and whose usual build is for CUDA",
        "have it use torch's own operators, such as attn_implementation=\"sdpa\" || install that package's ROCm build or fork")], &[
        line("transformers 4.56.2", "ImportError: «FlashAttention2 has been toggled on», but it cannot be used").if_amd(),
        line("transformers 4.56.2", "ImportError: packages that were not found in «your environment: flash_attn».").if_amd(),
        line(PYTHON, "«ModuleNotFoundError: No module named 'flash_attn»'").with(&[&["'flash_attn'"]]).if_amd(), line(PYTHON, "«ModuleNotFoundError: No module named 'xformers»'").if_amd(),
        line(PYTHON, "ModuleNotFoundError: No module named 'fused_layer_norm«_cuda'»").with(&[&["ModuleNotFoundError"], &["_cuda'"]]).if_amd(),
        line("Comfy-Org/ComfyUI@a125cd84", "To use the `--use-sage-attention` feature, the `sageattention` «package must be installed first».").if_amd(),
    ]).bare(),
    symptom(&[cause(AOTRITON_NO_KERNELS, Any, "this torch was built without its fast attention for {gpu}, and takes a slow path that needs more memory", "upgrade torch").harmless()], &[
        line(USUAL, "UserWarning: 1Torch was «not compiled with memory efficient attention».").if_amd(), line(USUAL, "UserWarning: Torch was «not compiled with flash attention».").if_amd(),
    ]).bare(),
    symptom(&[cause(MIXED_RUNTIMES, Windows, "two OpenMP runtimes are loaded: that of ROCm's torch, and that of MKL or another wheel", "make a plain virtual environment, without conda's packages").when(&[RocmBuild])], &[
        line(USUAL, "C:\\a torch 2.9.1+rocm7.2\n«OMP: Error #15»: Initializing libomp140.x86_64.dll, but found libiomp5md.dll already initialized."),
    ]),
    symptom(&[
        cause(MEMORY_LIMIT, Any, "XLA took most of the GPU's memory at its start, and left the math library no workspace", "{set XLA_PYTHON_CLIENT_PREALLOCATE=false}").when(&[Says(&["pjrt_", "jaxlib", "rocm_blas.cc"])]),
        cause(MEMORY_LIMIT, Any, "the math library could not get its workspace: the GPU's memory is nearly full", "leave more of the GPU's memory free").only(&[Not(&Has(Mark::OutOfMemory))]),
    ], &[
        line(ROCBLAS, "rocblas_strsm failed with: «rocblas_status_memory_error»"),
        line(REPORTS, "CUDA error: «HIPBLAS_STATUS_ALLOC_FAILED» when calling hipblasCreate(handle)"),
        line("ROCm/xla@2418c88b5d", "could not create miopen handle: «miopenStatusAllocFailed»"), line("ROCm/xla@2418c88b5d", "INTERNAL: «No Blas support for stream»").if_amd(),
        line(USUAL, "CUDA error: «HIPBLAS_STATUS_NOT_INITIALIZED» when calling `hipblasCreate(handle)`"),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the software takes the GPU for NVIDIA's, and reads its target's name as a number", "upgrade it || choose another of its back ends, such as Triton for JAX's Pallas")], &[
        line("ROCm/jax#671", "ValueError: invalid literal for int() «with base 10: 'gfx»950'"), line(PYTHON, "ValueError: could not convert «string to float: 'gfx»950'"),
        line("pytorch/pytorch#147682", "in «_extract_arch_version»\nIndexError: list index out of range").near(&["IndexError"]).if_amd(),
    ]),
];
