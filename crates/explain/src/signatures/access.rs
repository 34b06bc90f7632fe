//! Errors of reaching the GPU, on Linux, in containers, under WSL and on Windows.

use rocmkit_compat::doctor::ENROL_KEY;

use super::fixes::{JOIN_GROUPS, NEWER_DRIVER, NO_MASKS, WSL_IMAGE};
use super::rows::{Group, line, symptom};
use super::shapes::{ERROR, SHAPE};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::cause;
use crate::diagnose::{Cause, Fact, access, crashes};

/// Programs with several back ends probe for ROCm on every machine.
const NO_NVIDIA: Fact = Not(&Has(Mark::NvidiaGpu));
/// Ollama has then seen the driver's GPUs in sysfs.
const BY_OLLAMA: Fact = Near(&["amdgpu devices detected"]);
#[rustfmt::skip]
const UNDER_RAY: Fact = Says(&["RAY_EXPERIMENTAL", "RayWorker", "/ray/_private", "backend=ray", "backend ray", "ray::", "Ray instance", "Ray cluster", "raysubmit_"]);

const NO_SMI_UNDER_WSL: Cause = cause(
    WSL,
    Wsl,
    "amd-smi and rocm-smi ask the amdgpu driver, which WSL does not have; the GPU itself may work",
    "use rocminfo to see the GPU; a program that needs amdsmi cannot run under this WSL",
)
.when(&[]);
const NO_KFD_UNDER_WSL: Cause = cause(WSL, Wsl,
    "this runtime looks for the amdgpu driver and /dev/kfd, and WSL reaches the GPU through /dev/dxg",
    "install AMD's runtime for WSL: librocdxg from ROCm 7.1, and before that, amdgpu-install --usecase=wsl,rocm --no-dkms").when(&[]);
const NO_BRIDGE: Cause = cause(
    WSL,
    Wsl,
    "the runtime has no bridge to WSL's /dev/dxg",
    "install librocdxg, and {set HSA_ENABLE_DXG_DETECTION=1}",
);
const WSL_VERSIONS: Cause = cause(
    WSL,
    Wsl,
    "this set of Adrenalin driver, ROCm release, distribution and GPU is not one that AMD supports under WSL",
    "install the versions that AMD's WSL compatibility page lists together",
);
const WSL_SECOND_GPU: Cause = cause(
    WSL,
    Wsl,
    "another GPU, integrated or NVIDIA's, keeps the runtime for WSL from starting",
    "disable that GPU in Windows' Device Manager || upgrade ROCm",
);
const NOT_PASSED: Cause = cause(
    KFD_NOT_PASSED,
    Native,
    "the container was started without the GPU's device nodes, /dev/kfd and /dev/dri",
    "{devices}",
);
const NOT_LOADED: Cause = cause(
    DRIVER_NOT_LOADED,
    Native,
    "the amdgpu kernel driver is not loaded",
    "{host}sudo modprobe amdgpu; if that fails, `sudo dmesg | grep amdgpu` says why",
);
const NOT_IN_GROUP: Cause = cause(
    KFD_PERMISSION,
    Native,
    "this user may not open /dev/kfd or the render node, which belong to the render or video group",
    JOIN_GROUPS,
);

#[rustfmt::skip]
const NO_GPU: &[Cause] = &[
    cause(WSL, Wsl, "under WSL, the wheel's own libhsa-runtime64 looks for /dev/kfd, and hides the one that can reach the GPU",
        "so that the system's is loaded: rm \"$(python -c 'import torch; print(torch.__path__[0])')\"/lib/libhsa-runtime64.so*")
        .when(&[Not(&Has(Mark::Wheels)), Not(&Says(&["rocdxg"])), Not(&Has(Mark::Ollama)), Not(&Has(Mark::LlamaCpp)), Says(&["+rocm", "torch"])]),
    cause(NO_VISIBLE_GPU, Any, "this is ROCm's torch, on a machine whose GPU is NVIDIA's", "install torch's CUDA build")
        .when(&[Has(Mark::NvidiaGpu), InLine(&["No HIP GPUs"]), Not(&Has(Mark::AmdGpu)), Not(&Gpu(&["gfx"]))]),
    cause(CUDA_BUILD, Any, "torch is the CUDA build, which PyPI gives by default", "`rocmkit find torch` prints the line that installs its ROCm build")
        .only(&[Near(&["CUDA GPUs", "CUDA is not", "cuda.is_available", "Torch is not able", "PyTorch build", "of Torch/CUDA", "torch accelerator", "only works on", "gpu backend", "torch device"]), Not(&RocmBuild), Not(&Has(Mark::Zluda)), NO_NVIDIA]),
    cause(PROJECT_ALLOWLIST, Linux, "TensorFlow's own list of GPUs leaves {gpu} out", "upgrade tensorflow-rocm || see `rocmkit check` on its environment for a stopgap")
        .only(&[Says(&["tensorflow"]), Gpu(&["gfx101", "gfx1031", "gfx1032", "gfx1034", "gfx1035", "gfx1036", "gfx1103", "gfx115"])]),
    cause(NO_VISIBLE_GPU, Native, "Ray hides every GPU from a process that asked for none, and this one looks for a GPU all the same",
        "{set RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1} || give that task or job a GPU").only(&[UNDER_RAY, NO_NVIDIA]),
    cause(WSL, Wsl, "the container lacks /dev/dxg, or its image has no runtime for WSL", WSL_IMAGE).only(&[Has(Mark::Container)]),
    NO_BRIDGE, WSL_VERSIONS, WSL_SECOND_GPU,
    cause(DRIVER_TOO_OLD, Windows, "Windows' AMD driver is older than this HIP needs, or does not cover {gpu}",
        "install the current Adrenalin driver, and restart").only(&[NO_NVIDIA]),
    cause(IGPU_FIRST, Windows, "HIP stops at the GPU inside the CPU, which it does not support", "{set HIP_VISIBLE_DEVICES=1}").only(&[MayHaveIntegrated, NO_NVIDIA]),
    cause(VERSION_MISMATCH, Windows, "the HIP SDK is not the version that this ZLUDA was built for", "keep only the HIP SDK that the front end names, and restart").only(&[Has(Mark::Zluda)]),
    cause(MIXED_RUNTIMES, Windows, "HIP and comgr come one from the program's folder and one from the driver", "put all DLLs of one ROCm beside the program").only(&[Has(Mark::LlamaCpp), NO_NVIDIA]),
    cause(NO_VISIBLE_GPU, Native, "{gpu} is older than ROCm's builds support", "use the program's Vulkan back end, or a community build for this GPU")
        .only(&[Gpu(&["gfx6", "gfx7", "gfx8"]), NO_NVIDIA]),
    cause(KFD_NOT_PASSED, Native, "Apptainer was given --nv, which is for NVIDIA's GPUs", "{devices}").when(&[Says(&["find any nv files"])]),
    cause(KFD_PERMISSION, Native, "rootless Podman drops the user's render group, and only its crun runtime can keep it", "{devices}").only(&[Has(Mark::Podman), NO_NVIDIA]),
    NOT_PASSED.only(&[Has(Mark::Container), Not(&Says(&["--device /dev/kfd", "--device=/dev/kfd", "HSA Agents"]))]),
    cause(KFD_PERMISSION, Native, "the container's user is not in the group that owns /dev/kfd", "{devices}").only(&[Has(Mark::Container), Not(&Has(Mark::Podman)), NO_NVIDIA]),
    cause(KFD_NOT_PASSED, Native, "Docker Desktop runs containers in a virtual machine, which has no GPU", "use Docker Engine: docker context use default")
        .only(&[Has(Mark::Container), Not(&Has(Mark::Podman)), Not(&Says(&["HSA Agents"])), NO_NVIDIA]),
    cause(KFD_PERMISSION, Native, "the service's user may not open /dev/kfd",
        "sudo usermod -aG render,video ollama && sudo systemctl restart ollama").only(&[Has(Mark::OllamaService), NO_NVIDIA]),
    NOT_IN_GROUP.only(&[Not(&Has(Mark::Container)), Not(&Has(Mark::OllamaService)), Not(&Says(&["is member of", "HSA Agents"])), NO_NVIDIA]),
    NOT_PASSED.only(&[Not(&Has(Mark::Container)), Not(&Says(&["HSA Agents"])), NO_NVIDIA]),
    NOT_LOADED.only(&[Not(&Has(Mark::DriverLoaded)), NO_NVIDIA]),
    cause(NO_VISIBLE_GPU, Any, "a visibility variable hides the GPU", NO_MASKS).only(&[NO_NVIDIA]),
    cause(NO_VISIBLE_GPU, Any, "the ROCm that the software brings does not fit the GPU or the kernel's driver",
        "install a build for a newer ROCm, which `rocmkit find` names").only(&[NO_NVIDIA]),
    cause(NO_VISIBLE_GPU, Any, "this is a ROCm build, on a machine with no AMD GPU", "install the software's build for the GPU that the machine has")
        .only(&[RocmBuild, Not(&Gpu(&["gfx"])), Not(&Has(Mark::DriverLoaded)), NO_NVIDIA]),
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(KFD_PERMISSION, Native, "/dev/kfd is for root only: no udev rule gives it to the render or video group",
            r#"add a udev rule, then restart: {host}echo 'KERNEL=="kfd", GROUP="render", MODE="0660"' | sudo tee /etc/udev/rules.d/70-kfd.rules"#).when(&[Has(Mark::KfdRootOnly)]),
        cause(KFD_PERMISSION, Native, "SELinux keeps containers from devices", "{host}sudo setsebool -P container_use_devices 1").when(&[Says(&["avc: denied"])]),
        cause(KFD_PERMISSION, Native, "rootless Podman drops the user's render group, and only its crun runtime can keep it", "{devices}").when(&[Has(Mark::Podman)]),
        cause(KFD_PERMISSION, Native, "the container may not open /dev/kfd", "{devices}").when(&[Has(Mark::Container)]),
        cause(KFD_PERMISSION, Native, "a container's or a job's device rules forbid /dev/kfd", "{devices} || ask the scheduler for a GPU").when(&[Near(&["not permitted"])]),
        cause(KFD_PERMISSION, Native, "the service's user may not open /dev/kfd", "sudo usermod -aG render,video ollama && sudo systemctl restart ollama").when(&[Has(Mark::OllamaService)]),
        NOT_IN_GROUP,
    ], &[
        line("ROCm/ROCT-Thunk-Interface#36", "Unable to open «/dev/kfd read-write: Permission denied»"),
        line(REPORTS, "Unable to open «/dev/kfd read-write: Operation not permitted»"),
        line(OLLAMA, "amdgpu devices detected but permission problems block access: open «/dev/kfd: permission denied»"),
        line(REPORTS, "PermissionError: [Errno 13] «Permission denied: '/dev/kfd'»"),
        line(OLLAMA, "amdgpu devices detected but permission problems block access: «permissions not set up properly».").near(&["amdgpu", "Radeon"]),
        line(ROCMINFO, "me is not member of \"render\" «group, the default DRM access group»."),
        line(THUNK, "«Failed to open /dev/dri/renderD»128: Permission denied").near(&["Permission denied"]).if_amd(),
        line("niri-wm/niri#3718", "amdgpu_query_info«(ACCEL_WORKING) failed (-13)»"),
        line(USUAL, "«avc: denied» { map } for path=\"/dev/kfd\"").with(&[&["/dev/kfd"]]),
        line(USUAL, "«User is missing the following required groups»: render"),
    ]),
    symptom(&[
        NO_KFD_UNDER_WSL,
        NOT_PASSED.when(&[Has(Mark::DriverLoaded)]), NOT_PASSED.when(&[Has(Mark::Container)]),
        NOT_PASSED.only(&[BY_OLLAMA]),
        cause(DRIVER_NOT_LOADED, Native, "amdgpu is loaded, but this kernel was built without its compute part", "{host}boot a kernel that has CONFIG_HSA_AMD").only(&[BY_OLLAMA]),
        NOT_LOADED.only(&[Not(&BY_OLLAMA)]), NOT_PASSED.only(&[Not(&BY_OLLAMA)]),
    ], &[
        line("ROCm/legacy-rocm-build#1798", "ROCk module is loaded\nUnable to open «/dev/kfd read-write: No such file» or directory"),
        line(REPORTS, "ls: cannot access «'/dev/kfd': No such file» or directory").unless(&["custom device", "stat /dev"]),
        line(OLLAMA, "amdgpu devices detected but permission problems block access: «kfd driver not loaded»."),
        line(SHAPE, "Error: «/dev/kfd» is not visible").with(&[ERROR, &["no such file", "not visible", "not found", "missing", "not exist", "not present", "not available"]]).unless(&["custom device", "stat /dev"]),
        line("ROCm/TheRock#4176", "agent.cpp:638] «sysfs nodes path '/sys/class/kfd»/kfd/topology/nodes' does not exist"),
    ]).test("ls /sys/module/amdgpu, which is there if the driver is loaded").vague(),
    symptom(&[
        NO_SMI_UNDER_WSL.when(&[Not(&Near(&["ROCk module is NOT", "/dev/kfd"]))]), NO_KFD_UNDER_WSL,
        cause(DRIVER_NOT_LOADED, Native, "the kernel's command line or a blacklist keeps amdgpu from loading",
            "{host}remove nomodeset, and any line that `grep -r amdgpu /etc/modprobe.d /proc/cmdline` shows to blacklist it; then restart")
            .when(&[Says(&["nomodeset", "blacklist amdgpu", "blacklist=amdgpu", "blacklist-amdgpu"])]),
        cause(SECURE_BOOT, Native, "Secure Boot is on, and refuses AMD's DKMS module until its key is enrolled", ENROL_KEY).when(&[Says(&["SecureBoot enabled"])]),
        cause(DRIVER_NOT_LOADED, Native, "the amdgpu kernel driver does not load, or does not take the GPU",
            "{host}`sudo dmesg | grep -i amdgpu` says why").when(&[Says(&["$ sudo modprobe amdgpu", "# modprobe amdgpu"])]),
        NOT_LOADED,
        cause(AMDSMI_MISMATCH, Native, "amdgpu is built into the kernel, and the tool looks only for a module", "upgrade ROCm's tools").only(&[InLine(&["in modules"])]),
        cause(WSL, Native, "this is WSL, which has no amdgpu driver for these tools to ask", "install AMD's runtime for WSL, and use its rocminfo").only(&[Not(&Kernel("")), Not(&Gpu(&["gfx9"]))]),
    ], &[
        line(ROCMINFO, "«ROCk module is NOT loaded», possibly no GPU devices"),
        line(ROCMINFO, "«ROCk module is NOT live», possibly no GPU devices"),
        line(AMDSMI, "ERROR:root:Driver not initialized («amdgpu not found in modules»)"),
        line(AMDSMI, "«AMDSMI_STATUS_DRIVER_NOT_LOADED» - Driver not loaded"),
        line("projectbluefin/common#277", "Error: AMD GPU driver «(amdgpu) is not installed or loaded»."), line(TOOLKIT, "Error: «amdgpu driver unavailable»"),
        line(AMDSMI, "ERROR:root:«Drivers not loaded (amdgpu» and amd_hsmp drivers not found in modules)"),
    ]).test("uname -r; ls /sys/module/amdgpu").vague(),
    symptom(&[
        cause(WSL, Wsl, "WSL has no /dev/kfd to pass on: its GPU is /dev/dxg", WSL_IMAGE).when(&[]),
        cause(WSL, Windows, "Docker on Windows has no /dev/kfd to pass on", "run the program's Windows build, or a container under WSL with /dev/dxg"),
        cause(WSL, Native, "the container engine runs under WSL or in Docker Desktop's virtual machine, which have no /dev/kfd",
            "under WSL, pass /dev/dxg as AMD's guide for WSL says || on Linux, use Docker Engine: docker context use default").only(&[Not(&Has(Mark::Podman))]),
        NOT_LOADED.only(&[Not(&Has(Mark::DriverLoaded))]),
    ], &[
        line(REPORTS, "docker: Error response from daemon: error gathering device information while adding «custom device \"/dev/kfd\"»: no such file or directory."),
        line("podman 5.4.2", "Error: «stat /dev/kfd: no such file» or directory"),
        line("JamesTurland/JimsGarage#163", "error gathering device information while adding «custom device \"/dev/dri»\": no such file or directory").if_amd(),
    ]).test("ls /dev/kfd /dev/dxg; docker context show").vague(),
    symptom(&[
        cause(KFD_PERMISSION, Native, "keep-groups is Podman's option, and Docker takes it for a group's name", "{devices}").when(&[InLine(&["keep-groups"]), Not(&Has(Mark::Podman))]),
        cause(KFD_PERMISSION, Native, "the image has no group of that name; Docker looks names up inside it", "{devices}"),
    ], &[
        line("odysseus-dev/odysseus#515", "docker: Error response from daemon: «Unable to find group render»: no matching entries in group file."),
        line("YanWenKun/ComfyUI-Docker#67", "«Unable to find group video»: no matching entries in group file."),
        line("lamikr/rocm_sdk_builder#247", "«Unable to find group keep-groups»: no matching entries in group file."),
    ]),
    symptom(&[cause(CUDA_BUILD, Linux, "--gpus asks for NVIDIA's container runtime; an AMD GPU is passed as devices", "{devices}")], &[
        line(DOCKER, "docker: Error response from daemon: «could not select device driver» \"\" with capabilities: [[gpu]].").unless(&["driver rocm", "driver amd"]).if_amd(),
        line(USUAL, "«nvidia-container-cli: initialization error»: load library failed").if_amd(), line(USUAL, "unknown or «invalid runtime name: nvidia»").if_amd(),
        line(USUAL, "«failed to discover GPU vendor from CDI»: no known GPU vendor found").if_amd(),
    ]),
    symptom(&[NO_SMI_UNDER_WSL, NOT_LOADED], &[
        line("amd-smi (secondary); the cause is from open-mpi/hwloc#827", "«Unable to detect any GPU devices», check amdgpu version and module status"),
    ]).first(crashes::no_smi_devices).vague(),
    symptom(&[cause(WSL, Linux, "librocdxg, the runtime's bridge to Windows' driver, is not installed or not where this runtime looks",
        "install librocdxg, then {prepend LD_LIBRARY_PATH=/opt/rocm/lib}")], &[
        line("ROCm/librocdxg#46", "«Cannot load librocdxg».so, failed:librocdxg.so: cannot open shared object file"),
        line("ROCm/librocdxg#35", "libhsa-runtime64.so.1: «undefined symbol: hsaKmtOpenKFD»"),
    ]),
    symptom(&[cause(WSL, Linux, "librocdxg, the runtime's bridge to Windows' driver, is older than this ROCm, and lacks a function", "upgrade librocdxg")], &[
        line("ROCm/librocdxg#4", "dlsym failed: /opt/rocm/lib/«librocdxg.so: undefined symbol»: hsaKmtHandleImport"),
    ]),
    symptom(&[cause(WSL, Linux, "the runtime for WSL cannot reach Windows' driver through libdxcore",
        "in Windows, run `wsl --update` and install AMD's driver for WSL; a container needs: {devices}")], &[
        line(GLIBC, "WSL environment detected.\n«libdxcore.so: cannot open» shared object file").if_amd(),
    ]),
    symptom(NO_GPU, &[
        line("pytorch/pytorch (secondary)", "RuntimeError: «No HIP GPUs are available»"),
        line(HIP, "ggml_cuda_init: failed to initialize ROCm: «no ROCm-capable device is detected»"),
        line(HIP, "hipGetDeviceCount failed: «hipErrorNoDevice»").unless(&["case hipError", "== hipError", "enumeration value", "#define cudaError"]),
        line(XLA, "failed call to hipInit: «HIP_ERROR_NoDevice»"),
        line(XLA, "failed call to «hipInit: HIP_ERROR_InvalidDevice»"),
        line(ROCBLAS, "rocBLAS error: Could not initialize «Tensile host: No devices found»"),
        line("pytorch/pytorch (secondary)", "torch 2.13.0+rocm10.0.0\nRuntimeError: «No CUDA GPUs are available»").if_amd(),
        line(XLA, "Unable to initialize backend 'rocm': FAILED_PRECONDITION: «No visible GPU devices».").if_amd(),
        line(TRITON, "RuntimeError: «0 active drivers» ([]). There should only be one.").if_amd(),
    ]).first(access::no_gpu).vague(),
    symptom(NO_GPU, &[
        line(WEBUI, "WARNING: «No ROCm agent was found». Please make sure that graphics driver is installed and up to date."),
        line(WEBUI, "«ROCm agent enumerator failed»: exit status 1"),
        line(REPORTS, "«ROCm: no agent was found»"),
        line("hartmark/sd-rocm#4", "«GFX version detection error»"),
        line("patientx/ComfyUI-Zluda@8622f33e", "RuntimeError: «CUDA is not available»").with(&[&["Error"], &["CUDA is", " cuda is"]]).if_amd(),
        line(TORCH, "RuntimeError: Attempting to deserialize object on a CUDA device «but torch.cuda.is_available() is False».").if_amd(),
        line(HIP, "«HIP error: initialization error»"),
        line("unslothai/unsloth#5180", "your current PyTorch build has «no usable HIP» accelerator"),
        line("unslothai/unsloth-zoo@ce232d6c", "NotImplementedError: Unsloth «cannot find any torch accelerator»?").if_amd(), line("unslothai/unsloth@015bdef0d9", "NotImplementedError: «Unsloth currently only works on» NVIDIA, AMD and Intel GPUs.").if_amd(),
        line("lshqqytiger/stable-diffusion-webui-amdgpu-forge#68", "RuntimeError: «Your device does not support the current version of Torch»/CUDA!").if_amd(),
        line("rhasspy/piper#710", "MisconfigurationException: «No supported gpu backend found»!").if_amd(), line("invoke-ai/launcher#11", "«Using torch device: CPU»").if_amd(),
        line(GGML, "ggml_cuda_init: «failed to initialize ROCm»: unknown error"), line(AITER, "RuntimeError: «No gfx arch found in rocminfo» output."),
        line(AITER, "RuntimeError: «Get GPU Compute Unit from rocminfo failed»"), line("lmstudio-ai/lmstudio-bug-tracker#2358", "«Error trying to query ROCm GPUs»: Failed to get memory info"),
        line("ROCm/legacy-rocm-build#1752", "WARNING: «No AMD GPUs specified»"), line("mozilla-ai/llamafile#446", "warning: hipInfo output «didn't list any graphics cards»"),
        line("JuliaGPU/AMDGPU.jl@58dd394a", "Warning: «HSA initialization failed» with code 4104"),
        line(CYCLES, "HIP hipInit: «No HIP-capable device» available"), line(USUAL, "llama.cpp-linux-x86_64-amd-rocm-avx2: «GPU survey unsuccessful»").if_amd(),
        line(SHAPE, "Error: «no AMD GPU» found").with(&[ERROR]), line(SHAPE, "Error: «no ROCm device»s found").with(&[ERROR]),
        line(SHAPE, "Error: «no HIP device» found").with(&[ERROR]), line(SHAPE, "Error: «no ROCm GPU» found").with(&[ERROR]),
        line(SHAPE, "Error: «no GPU» found").with(&[ERROR, &["found", "detected", "available"]]).if_amd(),
        line(SHAPE, "Error: «AMD GPU not» found").with(&[ERROR, &["found", "detected"]]),
        line(SHAPE, "Error: «ROCm is not available»").with(&[ERROR]),
        line(SHAPE, "«hipGetDeviceCount» failed: 100").with(&[&["failed", "error"], &["100"]]),
        line("CS1o/Stable-Diffusion-Info#5", "Failed to load «ZLUDA: list index out of range»"),
        line("LykosAI/StabilityMatrix#1338", "RuntimeError: «CUDA unknown error»").if_amd(),
        line(TORCH, "UserWarning: CUDA initialization: «Unexpected error from hipGetDeviceCount»()"),
        line(TORCH, "RuntimeError: «Cannot access accelerator device when none» is available.").if_amd(),
        line("ROCm/hip#3353", "HIP «hipInit: Invalid device»"),
        line("ROCm/hip#337", "error: '«hipErrorInvalidDevice'(»101) at square.cpp:60"),
        line(LLVM, "offload-arch: «Failed to get device count»").unless(&["tool failed"]).if_amd(),
        line("easydiffusion/easydiffusion#115", "«Could not find a compatible GPU». Using the CPU.").if_amd(),
        line(REPORTS, "«Is CUDA available: False»").if_amd(),
        line("devnen/Chatterbox-TTS-Server#150", "«ROCm available: False»").with(&[&["ROCm available"]]).if_amd(),
        line("ROCm/tensorflow-upstream#2629", "«GPUs available: []»").if_amd(), line(REPORTS, "«Num GPUs Available: 0»").if_amd(),
        line("pytorch/pytorch#186516", ">>> torch.cuda.«device_count()\n0»").if_amd(),
        line(SGLANG, "NotImplementedError: «No Accelerators(AMD»/NV/MTT GPU, AMD MI instinct accelerators) available").if_amd(),
        line(SGLANG, "RuntimeError: «Cannot detect the ROCm architecture» with PyTorch or rocminfo"), line(TORCH, "RuntimeError: device 1 «is not visible (HIP_VISIBLE_DEVICES»=0)"),
        line(WEBUI, "RuntimeError: «Torch is not able to use GPU»").if_amd(),
        line(TORCH, ">>> «torch.cuda.is_available()\nFalse»").if_amd(),
        line(TORCH, ">>> print(«torch.cuda.is_available())\nFalse»").if_amd(),
    ]).first(access::no_gpu).bare(),
    symptom(&[
        NO_BRIDGE.only(&[Not(&Before(7, 1))]), WSL_VERSIONS, WSL_SECOND_GPU,
        cause(KFD_PERMISSION, Native, "the container lacks the GPU's devices, or its user may not open them", "{devices}").only(&[Has(Mark::Container), Not(&Says(&["is member of"]))]),
        cause(DRIVER_FAILED, Native, "AMD's DKMS driver does not work on this APU, which needs the kernel's own",
            "{host}remove the package amdgpu-dkms, and restart").when(&[Gpu(&["gfx115", "gfx1103"]), Says(&["amdgpu-dkms", "ROCk module version"])]),
        cause(DRIVER_FAILED, Native, "the driver's compute part did not start the GPU, or is older than the runtime needs",
            NEWER_DRIVER),
        cause(NO_VISIBLE_GPU, Native, "this ROCm's runtime does not work with one of the GPUs", "use another release: `rocmkit matrix` shows which know the GPU"),
        NOT_IN_GROUP.only(&[Not(&Has(Mark::Container)), Not(&Says(&["is member of"]))]),
        cause(GPU_HANG, Native, "the GPU hung earlier, or did not wake from runtime power saving", "{host}restart the machine || {boot amdgpu.runpm=0}"),
        cause(KFD_PERMISSION, Native, "/dev is mounted noexec, so the runtime cannot map the GPU's queues", "{host}sudo mount -o remount,exec /dev").only(&[Says(&["Able to open /dev/kfd"])]),
    ], &[
        line(ROCMINFO, "«hsa api call failure at»: /src/rocminfo/rocminfo.cc:1142\nCall returned HSA_STATUS_ERROR_OUT_OF_RESOURCES"),
        line(CLR, "«hsa_init failed» with 1008"), line(ROCMINFO, "«Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES»").unless(&["api call failure"]),
        line(ROCMINFO, "Unable to open «/dev/kfd read-write: Bad address»"),
        line(ROCMINFO, "Unable to open «/dev/kfd read-write: Cannot allocate memory»"),
        line(THUNK, "«AMDKFD_IOC_ACQUIRE_VM failed»"),
        line(REPORTS, "WSL2\n«No WDDM adapters found»."),
    ]).first(access::no_gpu).test("{host}sudo dmesg | grep -i -e kfd -e amdgpu").bare(),
    symptom(&[cause(GPU_HANG, Native, "the driver keeps /dev/kfd locked, because a reset or a suspend of the GPU has not ended", "{host}restart the machine")], &[
        line(KFD, "Unable to open «/dev/kfd read-write: Resource temporarily unavailable»"),
    ]),
    symptom(&[cause(GPU_NEWER_THAN_ROCM, Any, "this ROCm's runtime does not know the GPU", "use a newer ROCm: `rocmkit matrix` shows which know it"),
        cause(MIXED_RUNTIMES, Linux, "an older libhsa-runtime64, of a wheel or another toolchain, is loaded in place of this ROCm's", "{prepend LD_LIBRARY_PATH={rocm}/lib}").only(&[Since(6, 4)])], &[
        line(THUNK, "device ID 0x744c «is not supported in libhsakmt»"),
        line(CLR, "«Unsupported HSA device» gfx1201 (PCI ID 7550) for ISA amdgcn-amd-amdhsa--gfx1201"),
        line(ROCR, "Agent creation failed. «The GPU node has an unrecognized id»."),
    ]).first(access::no_gpu),
    symptom(&[
        cause(NO_VISIBLE_GPU, Linux, "Ray shows each worker one GPU, and the worker still asks for it by its old number",
            "{set RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1}; {set RAY_EXPERIMENTAL_NOSET_ROCR_VISIBLE_DEVICES=1} || {set RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1}")
            .when(&[UNDER_RAY]),
        cause(NO_VISIBLE_GPU, Any, "the program asks for a GPU's number that HIP does not show",
            "start no more processes than `rocmkit devices` shows GPUs, and keep one mask, HIP_VISIBLE_DEVICES, which renumbers them from 0"),
    ], &[
        line(TORCH, "AssertionError: «Invalid device id»").with(&[&["AssertionError"]]).if_amd(),
        line("meta-pytorch/torchforge#725", "torch.cuda.«default_generators[idx]»\nIndexError: tuple index out of range").near(&["IndexError"]).if_amd(),
        line(VLLM_FORK, "ValueError: World size (2) is «larger than the number of available GPUs» (1) in this node.").if_amd(), line("torch 2.8.0", "RuntimeError: device >= 0 && «device < num_gpus INTERNAL» ASSERT FAILED").if_amd(),
        line(HIP, "RuntimeError: HIP error: «invalid device ordinal»").if_amd(),
    ]).first(access::bad_ordinal).vague(),
    symptom(&[cause(NO_VISIBLE_GPU, Any, "the visibility variables disagree, or one is set that this program refuses",
        "keep HIP_VISIBLE_DEVICES alone: {unset ROCR_VISIBLE_DEVICES}; {unset CUDA_VISIBLE_DEVICES}")], &[
        line(TORCH, "RuntimeError: «HIP_VISIBLE_DEVICES contains more devices than» ROCR_VISIBLE_DEVICES"),
        line("ray 2.47.1", "RuntimeError: «Please use HIP_VISIBLE_DEVICES instead of» ROCR_VISIBLE_DEVICES"),
        line(VERL, "ValueError: «Please don't set ROCR_VISIBLE_DEVICES» when HIP/CUDA_VISIBLE_DEVICES is set."),
        line("ray-project/ray#52701", "ValueError: Inconsistent values found. «Please use either HIP_VISIBLE_DEVICES» or CUDA_VISIBLE_DEVICES."),
        line(VLLM, "ValueError: «Inconsistent GPU visibility env vars»: HIP_VISIBLE_DEVICES='0' vs CUDA_VISIBLE_DEVICES='1'"),
        line("ROCm/vllm@f8c9a3852", "«assert val == cuda_val»\nAssertionError"),
        line("ROCm/rocm-systems#1072", "Attempt to enable hip visiblity for agent-2 «which is not visible to HSA» (ROCR)"),
    ]),
    symptom(&[WSL_SECOND_GPU], &[
        line("ROCm/legacy-rocm-build#4460", "WSL2\nvoid «thunk_proxy::QueryAdapterInfo»(D3DKMT_HANDLE, ATIADAPTERINFO*): Assertion `ret == STATUS_SUCCESS' failed."),
    ]),
    symptom(&[cause(WSL, Linux, "the runtime for WSL does not support one of the GPUs, which may be the integrated one",
        "disable the integrated GPU in Windows' Device Manager || use a ROCm that lists the GPU for WSL")], &[
        line("ROCm/legacy-rocm-build#4215", "WSL environment detected.\n«ROCR: unsupported GPU»"),
        line("vladmandic/sdnext#3973", "Assertion props.EngineId.ui32.Major && \"«HSA_OVERRIDE_GFX_VERSION may be needed»\"' failed."),
    ]),
    symptom(&[cause(DRIVER_TOO_OLD, Linux, "Windows' AMD driver is not one that the runtime for WSL can use", "install the Adrenalin driver that AMD names for this ROCm")], &[
        line(USUAL, "WSL environment detected.\nWarning: «Windows driver is old», please update it."),
        line("ROCm/librocdxg#33", "WSL2\n«dxgkio_create_context_virtual»: invalid host handle").if_amd(),
    ]),
    symptom(&[
        cause(KNOWN_ISSUE, Native, "the rocm-smi of ROCm 7.1 warns of a low-power state by mistake (ROCm/legacy-rocm-build#5849)", "ignore it, or use ROCm 7.2.1 or later")
            .when(&[Since(7, 1), Before(7, 2), InLine(&["low-power"])]).harmless(),
        cause(DRIVER_FAILED, Native, "the GPU is asleep under runtime power saving, so its sensors give no value", "{host}echo on | sudo tee /sys/bus/pci/drivers/amdgpu/*/power/control"),
    ], &[
        line("ROCm/rocm_smi_lib#217", "«Expected integer value from monitor», but got \"\""),
        line("amd-smi 10.1", "WARNING: «AMD GPU device(s) is/are in a low-power state». Check power control/runtime_status"),
    ]).bare(),
    symptom(&[
        NO_SMI_UNDER_WSL,
        cause(KFD_NOT_PASSED, Native, "the SMI library cannot start: the container does not show it the GPUs", "{devices}").only(&[Has(Mark::Container)]),
        cause(WSL, Native, "this is WSL, which has no amdgpu driver for the SMI library to ask", "upgrade the caller, so that it passes over that").only(&[Says(&["wsl"])]),
        cause(DRIVER_TOO_OLD, Native, "the SMI library cannot start: the kernel's driver is older than it, or is not loaded", NEWER_DRIVER),
        cause(MIXED_RUNTIMES, Native, "ROCm SMI and AMD SMI are both loaded, and one keeps the other from starting", "link only one of the two").only(&[Not(&Before(7, 0))]),
    ], &[
        line("ROCm/legacy-rocm-build#1274", "ERROR:root:«ROCm SMI returned» 8 (the expected value is 0)"),
        line(REPORTS, "«rsmi_init() failed»"), line(AMDSMI, "«RSMI_STATUS_INIT_ERROR»"), line(AMDSMI, "«AMDSMI_STATUS_INIT_ERROR»"),
        line("gpustack/gpustack#4338", "«Failed to initialize AMD SMI» library"),
    ]).bare(),
    symptom(&[
        NO_SMI_UNDER_WSL,
        cause(WSL, Linux, "under WSL, amdsmi finds no amdgpu driver, and torch then counts no GPUs", "pip uninstall amdsmi").only(&[Not(&Has(Mark::DriverLoaded)), Not(&Gpu(&["gfx9"]))]),
        NOT_LOADED, NOT_PASSED,
    ], &[
        line("ROCm/flash-attention#79", "UserWarning: «Can't initialize amdsmi» - Error code: 34"),
    ]).bare(),
    symptom(&[
        cause(DRIVER_FAILED, Native, "a GPU was unplugged, or was given to a virtual machine, and the driver's compute part still counts it", "{host}restart the machine"),
        cause(DRIVER_FAILED, Native, "the driver's compute part did not start a GPU", NEWER_DRIVER),
    ], &[
        line("ROCm/legacy-rocm-build#4469", "Unable to open «/dev/kfd read-write: Invalid argument»"),
    ]).first(access::no_gpu).test("{host}sudo dmesg | grep -i -e kfd -e amdgpu").vague(),
    symptom(&[
        NO_SMI_UNDER_WSL,
        cause(FEATURE_UNSUPPORTED, Native, "this GPU or its driver does not offer that reading or setting, as is usual on APUs and in virtual machines", "upgrade the caller and ROCm's SMI, so that they pass over it"),
    ], &[
        line(AMDSMI, "AmdSmiLibraryException: Error code: 2 | «AMDSMI_STATUS_NOT_SUPPORTED» - Feature not supported"),
        line(REPORTS, "ERROR: GPU[0]: od volt: «RSMI_STATUS_NOT_SUPPORTED»: This function is not supported"),
        line("ROCm/ROC-smi#12", "File \"/opt/rocm/«bin/rocm-smi\", line» 311, in getFanSpeed"),
    ]).bare(),
    symptom(&[cause(KFD_NOT_PASSED, Linux, "the container engine is asked for AMD's Container Toolkit, which is not installed or not set up", "install it, or pass the devices yourself: {devices}")], &[
        line("docker.io 26.1.5", "docker: Error response from daemon: «unknown or invalid runtime name: amd»"),
        line("podman 4.3.1", "Error: setting up CDI devices: «unresolvable CDI devices amd.com/gpu»=all"),
        line("games-on-whales/wolf#386", "docker: Error response from daemon: «AMD CDI spec not found»"),
        line("facefusion/facefusion-docker#31", "could not select «device driver \"rocm\"» with capabilities: [[gpu]]"), line(USUAL, "could not select «device driver \"amd\" with» capabilities: [[gpu]]"),
    ]),
    symptom(&[cause(KFD_NOT_PASSED, Linux, "no node of the cluster offers a free AMD GPU: the device plugin does not run, finds no driver, or has given all out",
        "see what `kubectl describe nodes` says of amd.com/gpu, and read the device plugin's log")], &[
        line("kubernetes-server 1.34.3", "0/1 nodes are available: 1 «Insufficient amd.com/gpu»."),
        line(USUAL, "cannot allocate «unhealthy devices amd.com/gpu»"),
    ]),
    symptom(&[cause(WSL, Linux, "ROCm's profiler, which torch loads, looks for the amdgpu driver's list of GPUs, and WSL has none", "install the torch that AMD names for WSL || upgrade ROCm")], &[
        line("ROCm/rocprofiler-sdk#149", "agent.cpp:1093] Found 0 «rocprofiler agents and» 2 HSA agents."),
    ]),
    symptom(&[cause(DRIVER_NOT_LOADED, Native, "AMD SMI reads the CPU through the amd_hsmp module, which is not loaded; its readings of GPUs do not need it", "turn HSMP on in the BIOS, then {host}sudo modprobe amd_hsmp").harmless()], &[
        line("ROCm/amdsmi#84", "«ESMI Not initialized», drivers not found"),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "Apptainer's --rocm put the host's libraries into the container, where they do not fit its system or lack their files",
        "leave out --rocm, so that the image's own ROCm is used: {devices}")], &[
        line("apptainer/apptainer#1621", "rocBLAS error: Cannot read «/.singularity.d/libs/»rocblas/library/TensileLibrary.dat: Illegal seek")
            .with(&[&["Cannot read", "not found (required by", "undefined symbol"]]).unless(&["libcuda", "libnv", "libGL"]).if_amd(),
    ]).root(),
];
