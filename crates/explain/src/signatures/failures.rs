//! Crashes, and errors that name no cause. Most are bugs of the program, so the log's facts decide.

use super::fixes::{NEWER_DRIVER, NO_EXPANDABLE, NO_WAVE_SAVING};
use super::rows::Meaning::Reasoned;
use super::rows::group;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::cause;
use crate::diagnose::{Cause, Fact, crashes, kernels, setup};

pub(super) const HALO: &[&str] = &["gfx1151"];
const RADEON: &[&str] = &["gfx10", "gfx11", "gfx120"];
/// How shells and Python report a process that SIGSEGV ended.
#[rustfmt::skip]
const SEGFAULT_STATUS: &[&str] = &["code 139", "code: 139", "code=139", "status 139", "status: 139", "code -11", "code: -11", "code=-11", "code  : -11", "status -11"];
const FIRMWARE_VERSION: &str =
    "{host}sudo grep MES /sys/kernel/debug/dri/*/amdgpu_firmware_info; uname -r";

const AITER_ON_RADEON: Cause = cause(
    FEATURE_UNSUPPORTED,
    Linux,
    "AITER's kernels are written for Instinct GPUs, and ran on {gpu}",
    "{set VLLM_ROCM_USE_AITER=0}, or for SGLang, {set SGLANG_USE_AITER=0}",
)
.when(&[Has(Mark::Aiter), Gpu(RADEON)])
.warns();

pub(super) const EXPANDABLE: Fact = Says(&["CONF=expandable_segments:True"]);

pub(super) const BAD_MES: Cause = cause(
    FIRMWARE,
    Native,
    "the MES firmware 0x83 of linux-firmware 20251125 makes gfx1151 fault",
    "{host}install another linux-firmware (20251111 worked), and restart",
)
.warns();
const NIGHTLY: Cause = cause(
    KNOWN_ISSUE,
    Any,
    "this is a nightly build of ROCm, and some of those crash",
    "install a release, or the nightly of another week",
)
.only(&[Either(&[Has(Mark::Nightly), Says(&["therock"])])])
.warns();
const SPLIT: Cause = cause(
    MULTI_GPU,
    Any,
    "the model is split over several GPUs, and copies between them fail on many boards",
    "try one GPU: {set HIP_VISIBLE_DEVICES=0} || build llama.cpp with -DGGML_CUDA_NO_PEER_COPY=ON",
)
.only(&[Has(Mark::SplitModel)])
.warns();

#[rustfmt::skip]
const ON_THE_GPU: &[Cause] = &[
    cause(LIBRARY_FAULT, Any, "torch's expandable segments use HIP's virtual memory, which faults on some releases and kernels",
        NO_EXPANDABLE).only(&[EXPANDABLE]).warns(),
    AITER_ON_RADEON,
    cause(LIBRARY_FAULT, Any, "llama.cpp's flash attention kernel faulted on {gpu}", "pass -fa off, or for Ollama, {set OLLAMA_FLASH_ATTENTION=0} || upgrade it")
        .when(&[Near(&["flash_attn_tile", "flash_attn_ext", "flash_attn_vec", "launch_fattn"])]),
    cause(FIRMWARE, Native, "the GPU's command processor faulted, as it does on gfx1151 with the MES firmware 0x83 of linux-firmware 20251125",
        "{host}install another linux-firmware (20251111 worked), and restart").when(&[Says(&["ring:153"]), Says(&["client ID: CPF"]), Not(&Gpu(&["gfx"]))]).warns(),
    SPLIT,
    BAD_MES.only(&[Gpu(HALO)]),
    cause(KERNEL_TOO_OLD, Native, "kernel and ROCm disagree on the registers of {gpu}", "use Linux 6.18.4 or later with ROCm 7.2 or later").only(&[Gpu(HALO), Not(&Kernel("6.19.")), Not(&Kernel("7."))]).warns(),
    cause(KNOWN_ISSUE, Native, "Linux 6.18 has a regression that makes compute work fault on {gpu} (ROCm/legacy-rocm-build#5051)",
        "{host}boot Linux 6.17, or a newer one than 6.18").only(&[Kernel("6.18."), Gpu(&["gfx110", "gfx120"])]).warns(),
    cause(GPU_HANG, Native, "the firmware's scheduler (MES) hung while it saved the GPU's waves",
        NO_WAVE_SAVING).only(&[Says(&["MES failed to respon", "MES might be in unrecoverable"])]),
    cause(GPU_HANG, Native, "the GPU hung, as this generation's integrated GPUs are reported to under compute work (ROCm/legacy-rocm-build#6512)",
        "{host}update the kernel and linux-firmware || use the program's Vulkan back end").only(&[Near(&["GPU Hang"]), Gpu(&["gfx1103", "gfx1150"])]).warns(),
    cause(GPU_HANG, Native, "the GPU hung: a kernel never ended, or the driver or its firmware failed to set it aside", NO_WAVE_SAVING)
        .only(&[Near(&["GPU Hang"]), Not(&Gpu(&["gfx1103", "gfx1150"]))]).warns(),
    cause(GPU_HANG, Windows, "Windows reset the GPU's driver, as it does when a kernel runs over two seconds or the GPU's memory overflows",
        "use a smaller size or batch || install the Adrenalin driver that AMD names for this ROCm").only(&[Near(&["launch failure", "LaunchFailure", "timed out", "PAL failed"])]).warns(),
    cause(KNOWN_ISSUE, Any, "a matrix kernel of hipBLASLt or rocBLAS faulted on {gpu}", "{set TORCH_BLAS_PREFER_HIPBLASLT=0} || use another ROCm release")
        .when(&[Says(&["kernel: Cijk_", "Kernel Name: Cijk_"])]),
    NIGHTLY,
    cause(MEMORY_LIMIT, Any, "the GPU's memory ran out, which an integrated GPU reports in this way", "use a smaller size or batch")
        .only(&[Near(&["launch failure", "LaunchFailure"]), Integrated]).warns(),
    // Their users write no kernels, and give them no indices.
    cause(LIBRARY_FAULT, Any, "a kernel of {software} has a bug that shows on {gpu}, with this model or size",
        "upgrade it || run it without graphs and with another attention back end, to find the kernel")
        .only(&[Either(&[Has(Mark::Vllm), Has(Mark::Sglang), Has(Mark::LlamaCpp), Has(Mark::Ollama), Has(Mark::Jax)]), Near(&["fault", "illegal", "VIOLATION"]), Not(&Has(Mark::OutOfMemory))]).warns(),
    cause(LIBRARY_FAULT, Any, "a kernel of torch or of ROCm's libraries has a bug that shows on {gpu}, with this model or size",
        "{set TORCH_BLAS_PREFER_HIPBLASLT=0} || start ComfyUI with --use-split-cross-attention || use the torch of another ROCm release")
        .only(&[Has(Mark::ComfyUi), Near(&["fault", "illegal", "VIOLATION"]), Not(&Has(Mark::OutOfMemory))]).warns(),
];

/// A program that says so crashed over its model, or did not run on ROCm.
const NOT_ROCMS: Fact = Not(&Says(&[
    "ggml_vulkan",
    "library=vulkan",
    "library=cpu",
    "unknown model architecture",
    "error loading model:",
]));
const HIDDEN_IGPU: Cause = cause(
    IGPU_FIRST,
    Windows,
    "HIP took the GPU inside the CPU, if there is one, which Windows lists before the card",
    "disable the integrated GPU in the Device Manager || {set HIP_VISIBLE_DEVICES=1}",
)
.only(&[MayHaveIntegrated, NOT_ROCMS])
.warns();
const OTHER_DRIVER: Cause = cause(
    DRIVER_TOO_OLD,
    Windows,
    "the HIP that comes with Windows' AMD driver is not one that the software can use",
    "install the current Adrenalin driver, and restart",
)
.only(&[NOT_ROCMS])
.warns();
const BUNDLE: Cause = cause(
    NO_CODE_FOR_TARGET,
    Windows,
    "the ROCm that the software brings lacks working kernels for {gpu}",
    "install another version of it; `rocmkit check` on its folder shows what it covers",
)
.only(&[NOT_ROCMS])
.warns();

#[rustfmt::skip]
const ON_THE_HOST: &[Cause] = &[
    AITER_ON_RADEON, SPLIT,
    cause(KNOWN_ISSUE, Native, "ROCm 7 is reported to crash on RDNA 2 GPUs that pass for gfx1030 (unslothai/unsloth#6124)", "use a build for {gpu} itself, with no override || go back to ROCm 6.4.1")
        .only(&[Gpu(&["gfx1031", "gfx1032"]), Since(7, 0), Not(&Has(Mark::Wheels))]).warns(),
    cause(KNOWN_ISSUE, Windows, "torch._grouped_mm calls a kernel that this torch lacks on Windows (ROCm/TheRock#5284)",
        "upgrade to torch 2.11 for ROCm 7.13 or later || avoid that operator").when(&[Says(&["_grouped_mm"])]),
    cause(KNOWN_ISSUE, Native, "ROCm 6.4.3 crashes on RDNA 2 GPUs that pass for gfx1030 (ollama/ollama#12111)", "go back to ROCm 6.4.1, or try a later release")
        .when(&[Gpu(&["gfx1031", "gfx1032"]), Says(&["6.4.3"])]).warns(),
    cause(KERNEL_TOO_OLD, Native, "kernel and ROCm disagree on the registers of {gpu}, as they do unless both have the fix or both lack it",
        "use Linux 6.18.4 or later with ROCm 7.2 or later, also inside wheels and containers").only(&[Gpu(HALO), Not(&Since(7, 2)), Not(&Says(&["therock"]))]).warns(),
    cause(IGPU_FIRST, Windows, "HIP crashes over the integrated GPU or its driver",
        "disable the integrated GPU in the Device Manager or the BIOS").when(&[Says(&["'gfx1036'", "'gfx90c'", "'gfx1035'"]), Says(&["amdhip64"])]).warns(),
    cause(DRIVER_TOO_OLD, Windows, "HIP crashed as it started, which it does when Windows' AMD driver is not the one that this ROCm needs",
        "install the current Adrenalin driver, and restart; if the CPU has graphics too, disable them")
        .when(&[Says(&["hipGetDeviceCount()", "hipInit()", "in is_available", "in _lazy_init"])]).warns(),
    cause(IGPU_FIRST, Any, "HIP also sees the GPU inside the CPU, if that is switched on, and the software has no code for it",
        kernels::HIDE_INTEGRATED).only(&[CpuGraphics, MayHaveIntegrated, Gpu(RADEON), NOT_ROCMS]).warns(),
    cause(LIBRARY_FAULT, Windows, "ComfyUI's dynamic VRAM crashes with ROCm on Windows", "start it with --disable-dynamic-vram").only(&[Says(&["for dynamic VRAM loading"])]).warns(),
    NIGHTLY,
    cause(MIXED_RUNTIMES, Native, "the ROCm that the program brings does not work with {gpu} or with this kernel", "use another build of the program, or one made with the system's ROCm")
        .only(&[Gpu(HALO), Has(Mark::LlamaCpp), NOT_ROCMS]).warns(),
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(ON_THE_GPU, &[
        line("ROCm/legacy-rocm-build#5238", "Radeon 8060S\n«Memory access fault by GPU» node-2 (Agent handle: 0x55d0) on address (nil)."),
        line(ROCR, "Radeon 8060S\n«HSA_STATUS_ERROR_MEMORY_»APERTURE_VIOLATION: The agent attempted to access memory"),
        line(ROCR, "Radeon 8060S\n«HW Exception by GPU» node-1 (Agent handle: 0x1) reason :GPU Hang"),
        line(HIP, "Radeon 8060S\nHIP error: «an illegal memory access was encountered»").if_amd(),
        line(HIP, "Radeon 8060S\nHIP error: «unspecified launch failure»").if_amd(),
        line("ROCm/legacy-rocm-build#6146", "Radeon 8060S\namdgpu 0000:c5:00.0: amdgpu: «[gfxhub] page fault» (src_id:0 ring:153 vmid:8 pasid:32770)"),
        line(USUAL, "Radeon 8060S\namdgpu: [gfxhub0] no-«retry page fault» (src_id:0 ring:24 vmid:8 pasid:32770)").near(&["amdgpu"]),
        line("ROCm/legacy-rocm-build#5724", "amdgpu 0000:c5:00.0: amdgpu: «MES failed to respon»d to msg=REMOVE_QUEUE"),
        line("ROCm/legacy-rocm-build#6512", "amdgpu: «MES might be in unrecoverable» state, issue a GPU reset"),
        line(CLR, "Radeon 8060S\n«hipErrorIllegalAddress»").unless(&["case hipError", "#define"]),
        line(CLR, "Radeon 8060S\n«hipErrorLaunchFailure»").unless(&["case hipError", "#define"]),
        line("lemonade-sdk/lemonade#838", "Radeon 8060S\nStill waiting for «llama-server...\nStill waiting» for llama-server...").if_amd(),
        line(HIP, "Radeon 8060S\nHIP error: «the launch timed out» and was terminated").if_amd(),
        line("ROCm/MIOpen#3735", "C:\\a\n«PAL failed to» finalize a command buffer!").with(&[&["PAL failed"]]),
        line(REPORTS, "Radeon 8060S\namdgpu 0000:03:00.0: amdgpu: «GPU reset begin»!"),
        line("M-Bab/linux-kernel-amdgpu-binaries#106", "Radeon 8060S\nHSA exception: «Queue create failed at hsaKmt»CreateQueue"),
    ]).first(crashes::gpu_fault).test(FIRMWARE_VERSION).vague(),
    symptom(&[cause(NO_CODE_FOR_TARGET, Any, "the GPU ran code that was built for another target",
        "install or build the software for the GPU's own target, with no override")], &[
        line(ROCR, "«HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION»: The agent attempted to execute an illegal shader instruction."),
        line(ROCR, "«HSA_STATUS_ERROR_OUT_OF_REGISTERS»: Kernel has requested more VGPRs than are available on this agent"),
    ]).first(crashes::gpu_fault).vague(),
    symptom(ON_THE_HOST, &[
        line("ROCm/legacy-rocm-build#2527", "Radeon RX 9070 XT\n[aiter] import\n«Segmentation fault» (core dumped)").if_amd(),
        line("ROCm/TheRock#7702", "Radeon RX 9070 XT\n[aiter] import\nWorker died with «SIGSEGV»").if_amd(),
        line(REPORTS, "Radeon 8060S\nTraining process «exited unexpectedly»").if_amd(),
        line("unslothai/unsloth#7380", "Radeon 8060S\nllama-server «crashed at startup»").if_amd(),
        line(REPORTS, "Radeon 8060S\nprocess «exit»ed with code: 139").with(&[SEGFAULT_STATUS]).if_amd(),
        line(PYTHON, "Radeon 8060S\nprocess failed with «return code» -11").with(&[SEGFAULT_STATUS]).if_amd(),
        line(REPORTS, "Radeon 8060S\nprocess was killed by «signal 11»").if_amd(),
        line(REPORTS, "Radeon 8060S\nMain process exited, code=dumped, «status=11/SEGV»").if_amd(),
        line(REPORTS, "C:\\a amdhip64.dll hipInit()\nprocess failed with exit code «3221225477»").if_amd(),
        line(REPORTS, "C:\\a amdhip64.dll hipInit()\nprocess failed with exit code «-1073741819»").if_amd(),
        line(REPORTS, "Radeon RX 9070 XT\n[aiter] import\npython[9]: «segfault at» 18 ip 00007f").if_amd(),
        line("ROCm/pytorch#3283", "Exception Code: «0xC0000005»\n#1 at::cuda::_grouped_mm(...) (torch_hip.dll+0x270c4a9)").if_amd(),
        line(REPORTS, "amdhip64.dll hipInit() - «Access Violation reading» location 0x00000020").if_amd(),
        line(REPORTS, "«Windows fatal exception: access violation»\n  File \"__init__.py\", line 182 in is_available").if_amd(),
    ]).first(crashes::segfault).vague(),
    symptom(&[
        cause(KFD_PERMISSION, Native, "SELinux lets the container open /dev/kfd, but not map it", "{host}sudo setsebool -P container_use_devices 1").only(&[Has(Mark::Podman), Not(&Has(Mark::Apt))]),
        cause(KNOWN_ISSUE, Native, "the runtime of ROCm 7.2 fails to free memory on {gpu} (ROCm/legacy-rocm-build#6182)", "use ROCm 7.13 or later").only(&[Gpu(HALO), Not(&Since(7, 13))]),
    ], &[
        line(ROCR, "Radeon 8060S\n«Memory critical error by agent» node-0 (Agent handle: 0x1) on address 0x7f. Reason: Memory in use."),
    ]).vague(),
    symptom(&[cause(DRIVER_TOO_OLD, Native, "the kernel's amdgpu driver is older than this runtime needs", NEWER_DRIVER)], &[
        line(ROCR, "HSA Error:  «Incompatible kernel and userspace», Vega 20 disabled. Upgrade amdgpu."),
    ]),
    symptom(&[
        cause(MULTI_GPU, Linux, "torch could not map a tensor that another process shares with it", "take expandable_segments out of PYTORCH_HIP_ALLOC_CONF and PYTORCH_CUDA_ALLOC_CONF || {set HSA_ENABLE_IPC_MODE_LEGACY=0}")
            .when(&[Near(&["_new_shared_cuda", "_share_cuda_"]), RocmBuild]),
        cause(MISSING_DEVICE_PACKAGE, Any, "AOTriton's kernels for torch's fast attention are not installed, or do not fit its library; they come in a wheel for the GPU's family, such as amd-torch-device-gfx11",
            "`rocmkit check` on the environment names a missing wheel || use another release of the wheels || run attention under sdpa_kernel(SDPBackend.MATH)")
            .only(&[Since(7, 13), Not(&Has(Mark::LlamaCpp))]).warns(),
        cause(AOTRITON_NO_KERNELS, Any, "a kernel of torch's fast attention failed to launch on {gpu}, which the next operation reports",
            "run attention under sdpa_kernel(SDPBackend.MATH); ComfyUI takes --use-split-cross-attention || use another release of torch")
            .only(&[Says(&["Using pytorch attention", "AOTRITON_ENABLE_EXPERIMENTAL=1", "scaled_dot_product_attention"]), RocmBuild]).warns(),
    ], &[
        line("pytorch/pytorch#194498", "torch==2.12.0+rocm7.14.0\nAcceleratorError: «CUDA error: invalid argument»"),
        line("ROCm/TheRock#7315", "torch==2.12.0+rocm7.14.0\nsdpa_kernel\n«hipErrorInvalidValue»").near(&["sdpa", "scaled_dot_product"]),
        line("ROCm/TheRock#7992", "torch==2.12.0+rocm7.14.0\nAcceleratorError: «HIP error: invalid argument»"),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[SPLIT, HIDDEN_IGPU, OTHER_DRIVER, BUNDLE], &[
        line("lmstudio-ai/lmstudio-bug-tracker#1395", "«(Exit code: 1844674407»2635812000). Unknown error.").if_amd(),
        line("ollama/ollama#11421", "C:\\a\nllama runner terminated: «exit status 0xc0000»409").unless(&["0xc0000135", "0xc0000139"]).if_amd(),
        line(REPORTS, "C:\\a\nllama «runner process has terminated: exit status 2»").if_amd(),
        line(GGML, "C:\\a\n«ROCm error:» unknown error").unless(&["out of memory"]),
        line("vladmandic/sdnext#5055", "C:\\a\nCUDA «error: invalid argument»").with(&[&["CUDA error", "HIP error"]]).if_amd(),
        line(REPORTS, "C:\\a\nException Code: 0xC0000005\n0x00007FFA, «amdhip64»_7.dll(0x00007FFA) + 0x1 byte(s)").with(&[&["byte(s)", ".dll+0x", "Faulting module", "Module  :"]]),
        line(USUAL, "C:\\a\nOSError: «exception: access violation» writing 0x10").if_amd(),
    ]).first(setup::gpu_failure).bare(),
    group(NO_CODE_FOR_TARGET, Reasoned(setup::gpu_failure), &[
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\nRuntimeError: «HIP error:» invalid argument").unless(&["out of memory"]),
        line(GGML, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«ROCm error:» invalid argument").unless(&["out of memory"]),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\nCUDA error: «HIPBLAS_STATUS_»INTERNAL_ERROR when calling hipblasSgemm").unless(&["ALLOC_FAILED"]),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\ncheckHipErrors() «HIP API error» = 0001"),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\nllama «runner process has terminated»: exit status 2").if_amd(),
        line(OLLAMA, "torch 2.8.0+rocm6.4, Radeon RX 6600\nmsg=\"«llama runner terminated»\" error=\"signal: aborted\"").if_amd(),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«CUDA error:» unknown error").unless(&["out of memory"]).if_amd(),
        line(GGML, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«GGML_ASSERT(stat == cudaSuccess)» failed").if_amd(),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«(Exit code: null)». Please check settings").if_amd(),
        line("unslothai/unsloth#6276", "torch 2.8.0+rocm6.4, Radeon RX 6600\n«llama-server failed to start».").if_amd(),
        line(OLLAMA, "torch 2.8.0+rocm6.4, Radeon RX 6600\nError: «model runner has unexpectedly stopped»").if_amd(),
        line(ROCR, "torch 2.8.0+rocm6.4, Radeon RX 6600\nQueue 0x7f «aborting with error» : HSA_STATUS_ERROR_EXCEPTION").near(&["HSA_STATUS"]),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\nIndexing.hip:1148: «Device-side assertion» `a < b' failed."),
        line(ROCBLAS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«rocblas_status_internal_error»"),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«Aborted (core dumped)»").if_amd(),
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«std::bad_alloc»").if_amd(),
        line("ROCm/clr#186", "torch 2.8.0+rocm6.4, Radeon RX 6600\nclCreateKernel: «CL_OUT_OF_HOST_MEMORY»").if_amd(),
    ]).bare(),
    group(OVERRIDE_WRONG, Reasoned(setup::hopeless_override), &[
        line("ROCm/rocm-systems#3531", "Radeon 8060S\n«HSA_OVERRIDE_GFX_VERSION=»12.0.1"),
    ]).bare(),
    group(NO_CODE_FOR_TARGET, Reasoned(setup::any_failure), &[
        line(REPORTS, "torch 2.8.0+rocm6.4, Radeon RX 6600\n«Traceback (most recent call last)»:"),
    ]).bare(),
    symptom(&[
        cause(IGPU_FIRST, Any, "HIP also sees a GPU inside the CPU, and the software has no code for that", "hide it with HIP_VISIBLE_DEVICES, whose index `rocmkit devices` shows").only(&[MayHaveIntegrated, Gpu(RADEON)]).warns(),
        cause(MIXED_RUNTIMES, Linux, "HIP met a kernel that was registered with another HIP runtime, or none that it could load",
        "keep one ROCm on the loader's path; `rocmkit rocm` lists the installs").warns(),
    ], &[
        line("JuliaGPU/AMDGPU.jl#763", "hip_global.cpp:158 : 0724498634 us:  «Module not initialized»").near(&["hip_global"]),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(IGPU_FIRST, Any, "the program chose the small GPU inside the CPU; a graphics card, if there is one, comes after it",
        "{set HIP_VISIBLE_DEVICES=1} || disable the integrated GPU in the BIOS").warns()], &[
        line("Comfy-Org/ComfyUI#11059", "«AMD arch: gfx1036»"),
    ]).vague(),
    symptom(&[
        cause(GPU_HANG, Native, "a kernel ran too long or never ended, and the driver reset the GPU", "update ROCm, the kernel and linux-firmware || use a smaller batch, or a GPU that drives no display").warns(),
    ], &[
        line(AMDGPU_MODULE, "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* «ring comp_»1.0.1 timeout, signaled seq=5").with(&[&["timeout"]]),
        line("ROCm/legacy-rocm-build#3166", "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* «ring gfx_0.0.0 timeout», signaled seq=1\nProcess information: process python3").near(&["python", "ollama", "llama", "torch", "blender"]),
        line(AMDGPU_MODULE, "amdgpu: «qcm fence wait loop timeout» expired"),
        line(AMDGPU_MODULE, "amdgpu: «Queue preemption failed» for queue with doorbell_id: 80004000"),
    ]).first(crashes::gpu_fault).bare(),
    symptom(&[
        cause(MIXED_RUNTIMES, Any, "a handle of one HIP runtime was given to another: two copies of libamdhip64 are in the process", "load only torch's copy, and take other ROCm installs off the loader's path || upgrade the software").warns(),
        cause(NO_CODE_FOR_TARGET, Any, "a kernel never ran, because the software holds no code for {gpu}", "`rocmkit check` on it shows what it covers").only(&[Near(&["resource handle"])]).warns(),
        cause(MULTI_GPU, Any, "a stream, event or module was used on another GPU than its own, or after it was destroyed", "try one GPU: {set HIP_VISIBLE_DEVICES=0}").warns(),
    ], &[
        line("sgl-project/sglang#39513", "hipModuleLaunchKernel failed: 709 («context is destroyed»)").if_amd(), line(HIP, "HIP error: «invalid device context»").if_amd(),
        line(HIP, "HIP error: «invalid resource handle»").if_amd(), line(CLR, "«hipErrorContextIsDestroyed»").unless(&["case hipError", "#define"]),
        line("ROCm/mori#402", "RuntimeError: «HIP error 709»: hipModuleLaunchKernel"),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "HIP does not have this call on {gpu} with this driver, as is common for virtual and managed memory and for cooperative launches",
        "turn that feature off, such as torch's expandable_segments || upgrade ROCm and the driver").warns()], &[
        line(HIP, "«HIP error: operation not supported»"), line(GGML, "«ROCm error: operation not supported»"),
        line(CLR, "failed: «hipErrorNotSupported»").with(&[&["fail", "rror:", "Error:"]]).unless(&["case hipError", "#define"]),
        line("ROCm/legacy-rocm-build#6539", "«Failed hsa_amd_vmem_»set_access. Failed with status:4096"),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(KERNEL_TOO_LARGE, Any, "the GPU refused a launch: its grid, its work-group or its shared memory is zero or over the limit", "check the launch's sizes || upgrade the package that has the kernel")
        .only(&[Not(&Says(&["PC Sampling"]))]).warns()], &[
        line(ROCR, "«HSA_STATUS_ERROR_INVALID_PACKET_FORMAT»: The AQL packet is malformed."),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(NOT_IN_BUILD, Any, "the CPU lacks an instruction, such as AVX2, that this build of ROCm's libraries or of the program uses", "in a virtual machine, pass the host's CPU type through || use a build for this CPU").warns()], &[
        line("pytorch/pytorch#125310", "«Illegal instruction (core dumped)»").if_amd(), line("ggml-org/llama.cpp#3892", "traps: main[14097] «trap invalid opcode» ip:7f in librocblas.so.3").if_amd(),
        line(USUAL, "«SIGILL: illegal instruction»").if_amd(),
    ]).bare(),
];
