//! The strings that mark a fact, and what each shows.

use Clue::Marks;

use super::facts::Mark::{self, *};

/// What follows a string, or what it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    Marks(Mark),
    /// The string starts a target's name.
    Target,
    /// The string is a brand, which starts a product's name.
    Brand,
    /// The string starts a product's name without its brand.
    Model(&'static str),
    /// The string stands in a tool's line about an AMD device.
    Device,
    /// The string is AMD's PCI id, and a device's may follow.
    Vendor,
    /// The string labels the id of any vendor's device.
    DeviceId,
    /// A version may follow directly.
    Rocm,
    /// The next word is the version of the install, or of its HIP.
    Version,
    Override,
    Visibility,
    /// The kernel's release follows.
    Kernel,
    /// The string may end the kernel's release, and with it the line.
    KernelEnd,
    /// The driver's version follows.
    Driver,
    /// The string follows a drive's letter.
    Drive,
    /// The string names the system if it heads a line, and is mostly advice elsewhere.
    System,
    PackagePath,
    /// A rule asks whether the log holds this.
    Phrase(&'static str),
    /// A fix would set this.
    Setting(&'static str),
}

#[rustfmt::skip]
pub(super) const WORDS: &[(&str, Clue)] = &[
    ("gfx", Clue::Target),
    ("rocm", Clue::Rocm),
    ("ROCm version", Clue::Version), ("rocm/core-", Clue::Version), ("ROCm\\", Clue::Version), ("info/version", Clue::Version),
    ("HIP version", Clue::Version), ("HIP runtime version", Clue::Version), ("hipconfig --version", Clue::Version),
    ("ROCM used to build PyTorch", Clue::Version),
    ("HSA_OVERRIDE_GFX_VERSION", Clue::Override),
    ("_VISIBLE_DEVICES=", Clue::Visibility), ("_VISIBLE_DEVICES:", Clue::Visibility),
    ("Linux version", Clue::Kernel), ("uname -", Clue::Kernel), ("Kernel:", Clue::Kernel), ("Kernel version", Clue::Kernel),
    ("Python platform:", Clue::Kernel), ("-generic", Clue::KernelEnd), ("-oem", Clue::KernelEnd), ("-amd64", Clue::KernelEnd), ("-arch1", Clue::KernelEnd), (".x86_64", Clue::KernelEnd),
    ("ROCk module version", Clue::Driver), ("ROCm Driver Version", Clue::Driver), ("amdgpu version:", Clue::Driver),
    ("site-packages/torch/", Clue::PackagePath), ("in <module>", Clue::PackagePath),
    ("when compiling for gfx", Marks(Rocm)), ("ck_tile", Marks(Rocm)), ("stream_executor/rocm", Marks(Rocm)), ("hipSuccess", Marks(Rocm)),
    ("/dev/kfd", Marks(Rocm)), ("amdgpu", Marks(Rocm)), ("rocminfo", Marks(Rocm)), ("platform rocm", Marks(Rocm)), ("ROCm devices", Marks(Rocm)),
    ("library=rocm", Marks(Rocm)), ("MIOpen(", Marks(Rocm)), ("miopenStatus", Marks(Rocm)), ("RCCL version", Marks(Rocm)), 
    ("amdhip64", Marks(Rocm)), ("torch_hip", Marks(Rocm)), ("HSA_STATUS_", Marks(Rocm)), ("HIPBLAS_STATUS", Marks(Rocm)), ("backends/amd", Marks(Rocm)),
    ("backends\\amd", Marks(Rocm)), ("xla_rocm", Marks(Rocm)), ("RocmDevice", Marks(Rocm)), ("ROCM available: True", Marks(Rocm)), ("on ROCm", Marks(Rocm)),
    (".hip:", Marks(Rocm)), ("ops.hip", Marks(Rocm)), ("migraphx", Marks(Rocm)), ("bitsandbytes_rocm", Marks(Rocm)), ("bitsandbytes_hip", Marks(Rocm)),
    ("hipError", Marks(Rocm)), ("HIP API error", Marks(Rocm)), ("rocblas", Marks(Rocm)), ("HIP SDK", Marks(Rocm)), ("LLAMA_HIPBLAS", Marks(Rocm)),
    ("ggml-hip", Marks(Rocm)), ("_rocm_C object", Marks(Rocm)), ("ROCMExecutionProvider", Marks(Rocm)), ("ROCm0", Marks(Rocm)),
    ("by GPU node-", Marks(HipRuntime)), ("HIPAllocator", Marks(HipRuntime)), ("Error [HIP]", Marks(HipRuntime)), ("HIP failure", Marks(HipRuntime)), ("ROCm kernel", Marks(HipRuntime)),
    ("HIP out of memory", Marks(HipRuntime)), ("c10::hip", Marks(HipRuntime)), ("c10/hip", Marks(HipRuntime)), ("ATen/hip", Marks(HipRuntime)),
    ("sources/wsl/", Marks(Wsl)), ("llama runner", Marks(Ollama)), ("status 0xc000", Marks(Windows)),
    ("_rocm_sdk", Marks(Wheels)), ("rocm_sdk", Marks(Wheels)), ("rocm-sdk", Marks(Wheels)), ("+rocmsdk", Marks(Wheels)),
    ("/aiter/", Marks(Aiter)), ("[aiter]", Marks(Aiter)), ("zluda", Marks(Zluda)), ("directml", Marks(DirectMl)), ("sglang", Marks(Sglang)),
    ("amd_linux.go", Marks(Ollama)), ("amd_windows.go", Marks(Ollama)), ("source=routes.go", Marks(Ollama)), ("source=runner.go", Marks(Ollama)),
    ("ollama[", Marks(OllamaService)), ("ollama.service", Marks(OllamaService)), ("/usr/share/ollama", Marks(OllamaService)),
    ("HIP error", Marks(HipRuntime)), ("ROCm error", Marks(HipRuntime)), ("AMD_SERIALIZE_KERNEL", Marks(HipRuntime)),
    ("[AMD/ATI]", Marks(AmdGpu)), ("hipGetLastError()", Marks(AmdGpu)),
    ("[AMD/ATI]", Clue::Device), ("(RADV", Clue::Device), ("(radeonsi", Clue::Device), ("gfx_target_version", Clue::Device),
    ("1002:", Clue::Vendor), ("VEN_1002&DEV_", Clue::Vendor), ("pci:v00001002d", Clue::Vendor),
    ("DEVICE_ID: 0x", Clue::DeviceId), ("Device ID: 0x", Clue::DeviceId), ("deviceID = 0x", Clue::DeviceId), ("Chip ID:", Clue::DeviceId),
    ("Card Model: 0x", Clue::DeviceId), ("Card Series: 0x", Clue::DeviceId),
    ("GeForce", Marks(NvidiaGpu)), ("NVIDIA Corporation", Marks(NvidiaGpu)), ("NVIDIA RTX", Marks(NvidiaGpu)),
    ("NVIDIA H100", Marks(NvidiaGpu)), ("Tesla T4", Marks(NvidiaGpu)),
    ("CUDA capability sm_", Marks(NvidiaGpu)), ("NVIDIA-SMI 5", Marks(NvidiaGpu)), ("NVIDIA B200", Marks(NvidiaGpu)),
    ("NVIDIA L4", Marks(NvidiaGpu)), ("NVIDIA A10", Marks(NvidiaGpu)), ("NVIDIA A40", Marks(NvidiaGpu)), ("NVIDIA H20", Marks(NvidiaGpu)), ("NVIDIA GB", Marks(NvidiaGpu)), ("Jetson", Marks(NvidiaGpu)), ("Tesla V100", Marks(NvidiaGpu)), ("platform cuda", Marks(CudaBuild)),
    ("+cu1", Marks(CudaBuild)), ("CUDA_LAUNCH_BLOCKING=1", Marks(CudaBuild)),
    ("out of memory", Marks(OutOfMemory)), ("out of GPU memory", Marks(OutOfMemory)), ("to allocate ROCm", Marks(OutOfMemory)), ("No available memory for the cache", Marks(OutOfMemory)),
    ("less than desired GPU memory", Marks(OutOfMemory)), ("requires more system memory", Marks(OutOfMemory)), ("pip-build-env", Marks(BuildIsolation)),
    ("Traceback (most recent", Marks(Failure)), ("Segmentation fault", Marks(Failure)), ("(core dumped)", Marks(Failure)), ("terminate called", Marks(Failure)),
    ("RuntimeError:", Marks(Failure)), ("AcceleratorError:", Marks(Failure)), ("Exception Code: 0x", Marks(Failure)),
    ("\\site-packages\\", Marks(Windows)), ("Program Files", Marks(Windows)), ("\\AppData\\", Marks(Windows)), (".dll", Marks(Windows)),
    (":\\", Clue::Drive), ("Windows", Clue::System), ("amd_windows.go", Marks(Windows)), ("Platform: Windows", Marks(Windows)), ("OS: Windows", Marks(Windows)),
    ("Microsoft Windows", Marks(Windows)), ("win_amd64", Marks(Windows)), ("WinError", Marks(Windows)), ("+rocmsdk", Marks(Windows)),
    ("Exception Code: 0x", Marks(Windows)), ("Windows fatal exception", Marks(Windows)),
    ("PS C:", Marks(PowerShell)), ("PS D:", Marks(PowerShell)), ("PS E:", Marks(PowerShell)), ("$env:", Marks(PowerShell)),
    ("apt install", Marks(Apt)), ("apt-get", Marks(Apt)), ("dpkg", Marks(Apt)), ("Ubuntu", Marks(Apt)), ("Debian", Marks(Apt)), ("/dist-packages/", Marks(Apt)),
    ("dnf install", Marks(Dnf)), ("Fedora", Marks(Dnf)), (".fc4", Marks(Dnf)), (".el8", Marks(Dnf)), (".el9", Marks(Dnf)), (".el10", Marks(Dnf)),
    ("Red Hat", Marks(Dnf)), ("Rocky Linux", Marks(Dnf)), ("redhat-linux", Marks(Dnf)),
    ("pacman", Marks(Pacman)), ("Arch Linux", Marks(Pacman)), ("-arch1", Marks(Pacman)), ("cachyos", Marks(Pacman)), ("Manjaro", Marks(Pacman)),
    ("/nix/store", Marks(OtherDistribution)), ("zypper", Marks(OtherDistribution)), ("openSUSE", Marks(OtherDistribution)), ("Gentoo", Marks(OtherDistribution)),
    ("/conda/", Marks(Conda)), ("conda3/", Marks(Conda)), ("anaconda", Marks(Conda)), ("miniconda", Marks(Conda)), ("miniforge", Marks(Conda)), (".conda/", Marks(Conda)),
    ("QEMU", Marks(VirtualMachine)), ("Proxmox", Marks(VirtualMachine)), ("VMware", Marks(VirtualMachine)), ("Hypervisor vendor", Marks(VirtualMachine)),
    ("rocdxg", Marks(Wsl)), ("usecase=wsl", Marks(Wsl)),
    ("WSL2", Marks(Wsl)), ("WSL environment", Marks(Wsl)), ("/dev/dxg", Marks(Wsl)),
    ("docker run", Marks(Container)), ("wslc run", Marks(Container)), ("docker compose", Marks(Container)), ("docker exec", Marks(Container)), ("Error response from daemon", Marks(Container)),
    ("podman", Marks(Podman)), ("Apptainer", Marks(Apptainer)), ("files on this host!", Marks(Apptainer)), ("Singularity>", Marks(Apptainer)), ("singularity exec", Marks(Apptainer)),
    ("ROCk module is loaded", Marks(DriverLoaded)), ("ROCk module version", Marks(DriverLoaded)),
    ("crw------- 1 root root", Marks(KfdRootOnly)), ("crw-rw---- 1 root root", Marks(KfdRootOnly)),
    ("version: 0x00000083", Marks(BadMesFirmware)), ("MES 0x83", Marks(BadMesFirmware)), ("MES firmware 0x83", Marks(BadMesFirmware)),
    ("firmware-20251125", Marks(BadMesFirmware)), ("firmware 20251125", Marks(BadMesFirmware)),
    ("wvSplitK", Marks(SkinnyGemm)), ("skinny_gemms", Marks(SkinnyGemm)),
    ("hipBLASLt", Marks(Hipblaslt)), ("librocm_smi64", Marks(RocmSmi)),
    ("torch", Marks(Torch)), ("pytorch", Marks(Torch)), ("AMD_SERIALIZE_KERNEL=3", Marks(Torch)),
    ("import jax", Marks(Jax)), ("jaxlib", Marks(Jax)), ("jax_plugins", Marks(Jax)),
    ("vllm", Marks(Vllm)), ("ollama", Marks(Ollama)), ("ggml", Marks(LlamaCpp)), ("llama.cpp", Marks(LlamaCpp)), ("ComfyUI", Marks(ComfyUi)),
    ("ROCm: agents=", Marks(Rocm)), ("ROCm runtime", Marks(Rocm)), ("AMD ROCm", Marks(Rocm)), ("ROCm_Host", Marks(Rocm)), ("hipMalloc", Marks(Rocm)),
    ("toolbox enter", Marks(Podman)), ("toolbox create", Marks(Podman)), ("distrobox", Marks(Podman)), ("ramalama", Marks(Podman)),
    ("-rocm-lib", Marks(Rocm)), ("hipInit", Marks(Rocm)),
    ("nightlies.amd.com", Marks(Rocm)), ("repo.amd.com", Marks(Rocm)), ("repo.radeon.com", Marks(Rocm)), ("rocm[lib", Marks(Wheels)), ("rocm[dev", Marks(Wheels)), ("GGML_HIP=ON", Marks(Rocm)),
    ("hip/sdp_utils", Marks(HipRuntime)), ("hip\\sdp_utils", Marks(HipRuntime)), ("ATen/native/hip", Marks(HipRuntime)), ("rocdevice.cpp", Marks(HipRuntime)),
    ("Radeon(TM) Graphics", Marks(UnnamedIntegrated)), ("_hipblas.", Marks(Rocm)), ("llama-server", Marks(LlamaCpp)), ("llama-cli", Marks(LlamaCpp)), ("koboldcpp", Marks(LlamaCpp)),
    ("found 2 ROCm", Marks(SplitModel)), ("found 3 ROCm", Marks(SplitModel)), ("found 4 ROCm", Marks(SplitModel)), ("found 8 ROCm", Marks(SplitModel)),
    ("ROCm1 model buffer", Marks(SplitModel)), ("ROCm1 compute buffer", Marks(SplitModel)), ("--tensor-split", Marks(SplitModel)),
    ("--split-mode row", Marks(SplitModel)), ("--split-mode tensor", Marks(SplitModel)), ("--split-mode layer", Marks(SplitModel)),
    ("Windows 11", Marks(Windows)), ("Windows 10", Marks(Windows)), ("webui-user.bat", Marks(Windows)), ("(Exit code: 1844674407", Marks(Windows)),
    ("DXG_DETECTION", Marks(Wsl)), ("(WSL)", Marks(Wsl)), ("wslc run", Marks(Wsl)), ("microsoft-standard", Marks(Wsl)), ("rocr4wsl", Marks(Wsl)), ("/usr/lib/wsl", Marks(Wsl)), ("/mnt/c/", Marks(Wsl)),
    ("hipify", Marks(Rocm)), ("hipblas", Marks(Rocm)), ("hip_blas", Marks(Rocm)), ("hsa-runtime", Marks(Rocm)), ("amd_comgr", Marks(Rocm)), ("linux-hip", Marks(Rocm)),
    ("hipsparse", Marks(Rocm)), ("hipsolver", Marks(Rocm)), ("hiprtc", Marks(Rocm)), ("rccl.so", Marks(Rocm)), ("MIOpen.so", Marks(Rocm)),
    ("USE_AITER", Marks(Rocm)), ("AiterAttn", Marks(Aiter)), ("ROCM_ARCH", Marks(Rocm)), ("with ROCm: True", Marks(Rocm)), ("amdgcn", Marks(Rocm)), ("hip_runtime", Marks(Rocm)),
    ("__shfl_xor(", Marks(Rocm)), ("amd-smi", Marks(Rocm)), ("rocm-smi", Marks(Rocm)), ("amdclang", Marks(Rocm)), ("HSA agents", Marks(Rocm)), ("requirements-amd", Marks(Rocm)),
    ("[rocm", Marks(Rocm)), ("whl-next", Marks(Wheels)), ("amd-torch-device", Marks(Wheels)), ("whl-multi-arch", Marks(Wheels)),
    ("for Windows x86_64", Marks(Windows)), ("llama-server.exe", Marks(Windows)),
    ("jax._src", Marks(Jax)), ("jax/_src", Marks(Jax)), ("XlaRuntimeError", Marks(Jax)), ("jax-rocm", Marks(Jax)), ("jax 0.", Marks(Jax)),
    ("gfx110X", Marks(Rocm)), ("gfx120X", Marks(Rocm)), ("gfx103X", Marks(Rocm)), ("gfx94X", Marks(Rocm)), ("therock", Marks(Rocm)), ("replaced kernel launches", Marks(Rocm)),
    ("Hardware limit: 65536", Marks(Rocm)), ("amd::roc::", Marks(HipRuntime)),
    ("HSA_OVERRIDE_GFX_VERSION=", Marks(Rocm)), ("miopen_", Marks(Rocm)), ("rocm_smi", Marks(Rocm)), ("ENABLE_HIP=ON", Marks(Rocm)),
    ("HIP_VISIBLE_DEVICES=", Marks(Rocm)), ("ROCR_VISIBLE_DEVICES=", Marks(Rocm)), ("Error: aiter gluon", Marks(Aiter)), ("aiter_meta", Marks(Aiter)), ("aiter.ops", Marks(Aiter)),
    ("MIOpen Error", Marks(Rocm)), ("aotriton", Marks(Rocm)), ("did you mean 'hip", Marks(Rocm)), ("ckF is not", Marks(Rocm)), ("RocmAttention", Marks(Rocm)),
    ("Capturing CUDA graphs", Marks(Vllm)), ("EngineCore", Marks(Vllm)), ("Memory access fault", Marks(GpuFault)), ("illegal memory access", Marks(GpuFault)),
    ("HSACO", Marks(Rocm)), ("rocm_aiter", Marks(Rocm)), ("amd-aiter", Marks(Rocm)), ("TRITON_AMD_ENABLE", Marks(Rocm)), ("_rocm/", Marks(Rocm)), ("_rocm\\", Marks(Rocm)),
    ("Set vram state to", Marks(ComfyUi)), ("got prompt", Marks(ComfyUi)), ("Search for `hipError", Marks(HipRuntime)),
    ("%2Brocm", Marks(Rocm)), ("_hip.h:", Marks(Rocm)), ("_hip.cpp:", Marks(Rocm)), ("_hip.cuh", Marks(Rocm)),
    ("Prompt executed in", Marks(Progress)), ("it/s]", Marks(Progress)), ("s/it]", Marks(Progress)), ("tokens per second", Marks(Progress)), ("startup complete", Marks(Progress)),
    ("MFMA", Marks(Rocm)), ("rsmi_", Marks(Rocm)), ("mesa: CommandLine", Marks(Rocm)), ("amd-torch-device", Marks(DevicePackage)), ("rocm-sdk-device", Marks(DevicePackage)),
    ("hipcc", Marks(Rocm)), ("HIPassert", Marks(Rocm)), ("rocm_ipc", Marks(Rocm)), ("-fgpu-rdc", Marks(Rocm)), ("--hip-link", Marks(Rocm)), ("_hip.so", Marks(Rocm)), ("TritonAMDGPU", Marks(Rocm)), ("rocJPEG", Marks(Rocm)),
    ("hsaKmt", Marks(Rocm)), ("HCC_AMDGPU", Marks(Rocm)), ("HIP installation:", Marks(Rocm)), ("/comgr-", Marks(Rocm)), ("ggml-rocm", Marks(Rocm)), ("rocprof", Marks(Rocm)), ("__ockl_", Marks(Rocm)), ("-gfx9", Marks(Rocm)), ("[aiter]", Marks(Rocm)),
    ("AMD Accelerated Parallel", Marks(Rocm)), ("hipSYCL", Marks(Rocm)), ("HIPStream", Marks(Rocm)), ("hipModule", Marks(Rocm)), ("c10_hip", Marks(Rocm)),
    ("0xC0000005", Marks(Windows)), ("-win-x86_64", Marks(Windows)), ("windows_utils.py", Marks(Windows)), ("internal or external command", Marks(Windows)), ("name of a cmdlet", Marks(Windows)),
    ("name of a cmdlet", Marks(PowerShell)), ("python_embeded", Marks(Windows)), ("wsarecv:", Marks(Windows)),
    ("Hardware limit: 163840", Marks(Rocm)), ("/.singularity.d/", Marks(Apptainer)), ("/lib/ollama/", Clue::PackagePath),
];
