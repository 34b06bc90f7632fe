//! Facts that a log gives in passing: its GPUs, versions, variables and software.

mod devices;
mod facts;
mod gpus;
mod names;
mod products;
mod system;

use std::sync::LazyLock;

use rocm_version::{Status, Version};

pub(crate) use facts::{Clues, LoggedGpu, Mark};
pub(crate) use gpus::target_at;

use crate::read::{Hit, Window, squeeze};
use crate::recent::Recent;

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

use Clue::Marks;
use Mark::*;

/// Every string that marks a fact.
pub(crate) fn all() -> impl Iterator<Item = (&'static str, Clue)> {
    static MODELS: LazyLock<Vec<String>> = LazyLock::new(names::models);
    static IDS: LazyLock<Vec<String>> = LazyLock::new(devices::unnamed);
    let brands = names::brands().into_iter().map(|it| (it, Clue::Brand));
    let models = MODELS.iter().map(|it| (&**it, Clue::Model(it)));
    let ids = IDS.iter().map(|it| (&**it, Clue::DeviceId));
    brands.chain(models).chain(ids).chain(WORDS.iter().copied())
}

#[rustfmt::skip]
const WORDS: &[(&str, Clue)] = &[
    ("gfx", Clue::Target),
    ("rocm", Clue::Rocm),
    ("ROCm version", Clue::Version), ("rocm/core-", Clue::Version), ("ROCm\\", Clue::Version), ("info/version", Clue::Version),
    ("HIP version", Clue::Version), ("HIP runtime version", Clue::Version), ("hipconfig --version", Clue::Version),
    ("ROCM used to build PyTorch", Clue::Version),
    ("HSA_OVERRIDE_GFX_VERSION", Clue::Override),
    ("_VISIBLE_DEVICES=", Clue::Visibility), ("_VISIBLE_DEVICES:", Clue::Visibility),
    ("Linux version", Clue::Kernel), ("uname -", Clue::Kernel), ("Kernel:", Clue::Kernel), ("Kernel version", Clue::Kernel),
    ("Python platform:", Clue::Kernel), ("-generic", Clue::Kernel), ("-oem", Clue::Kernel), ("-amd64", Clue::Kernel), ("-arch1", Clue::Kernel), (".x86_64", Clue::Kernel),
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
    ("hipcc", Marks(Rocm)), ("rocm_ipc", Marks(Rocm)), ("-fgpu-rdc", Marks(Rocm)), ("--hip-link", Marks(Rocm)), ("_hip.so", Marks(Rocm)), ("TritonAMDGPU", Marks(Rocm)), ("rocJPEG", Marks(Rocm)),
    ("hsaKmt", Marks(Rocm)), ("HCC_AMDGPU", Marks(Rocm)), ("HIP installation:", Marks(Rocm)), ("/comgr-", Marks(Rocm)), ("ggml-rocm", Marks(Rocm)), ("rocprof", Marks(Rocm)), ("__ockl_", Marks(Rocm)), ("-gfx9", Marks(Rocm)), ("[aiter]", Marks(Rocm)),
    ("AMD Accelerated Parallel", Marks(Rocm)), ("hipSYCL", Marks(Rocm)), ("HIPStream", Marks(Rocm)), ("hipModule", Marks(Rocm)), ("c10_hip", Marks(Rocm)), ("AMDGPU.jl", Marks(Rocm)),
    ("0xC0000005", Marks(Windows)), ("-win-x86_64", Marks(Windows)), ("windows_utils.py", Marks(Windows)), ("internal or external command", Marks(Windows)), ("name of a cmdlet", Marks(Windows)),
    ("name of a cmdlet", Marks(PowerShell)), ("python_embeded", Marks(Windows)), ("wsarecv:", Marks(Windows)),
    ("Hardware limit: 163840", Marks(Rocm)), ("/.singularity.d/", Marks(Apptainer)), ("/lib/ollama/", Clue::PackagePath),
];

impl Clues {
    pub(crate) fn gather(&mut self, clue: Clue, text: &[u8], hit: Hit, recent: &mut Recent) {
        let (before, after) = (&text[..hit.start], &text[hit.end..]);
        if matches!(clue, Clue::Rocm) && system::names_rocm(before, after) {
            self.mark(Rocm);
        }
        // The bytes before and after a hit that its meaning depends on.
        let (before_len, after_len) = match clue {
            Marks(mark) => return self.mark(mark),
            Clue::Phrase(phrase) => return self.phrases.extend([phrase]),
            Clue::Drive if system::ends_in_drive(before) => return self.mark(Windows),
            Clue::System if system::heads_a_line(text, hit) => return self.mark(Windows),
            Clue::Drive | Clue::System => return,
            Clue::PackagePath => (96, 0),
            Clue::Kernel | Clue::Driver | Clue::Setting(_) => (16, 48),
            Clue::Rocm | Clue::Target if !number_follows(after) => return,
            Clue::Rocm => (1, token_len(after) + "/lib/lib".len()),
            Clue::Model(_) if !products::starts_a_word(text, hit) => return,
            Clue::Target | Clue::Model(_) => (16, token_len(after)),
            Clue::Vendor if !devices::id_follows(after) => return,
            // `device 15` is a device's index.
            Clue::DeviceId
                if text[hit.end - 1].is_ascii_digit()
                    && !after.first().is_some_and(u8::is_ascii_hexdigit) =>
            {
                return;
            }
            Clue::DeviceId => (16, 24),
            Clue::Device | Clue::Vendor => (16, 64),
            Clue::Brand | Clue::Version | Clue::Override | Clue::Visibility => (16, 32),
        };
        let key = Recent::key(
            hit.string,
            text,
            hit.start.saturating_sub(before_len)..hit.end,
            hit.end..hit.end + after_len,
        );
        if recent.has(key) {
            return;
        }
        recent.add(key);
        let window = Window::new(text, hit);
        match clue {
            Marks(_) | Clue::Phrase(_) | Clue::Drive | Clue::System => {}
            Clue::Kernel => self.kernel(&window),
            Clue::Driver => self.driver(&window),
            Clue::PackagePath => self.package_path(&window),
            Clue::Setting(setting) => self.setting(setting, &window),
            Clue::Target => self.target(&window),
            Clue::Brand => self.brand(&window),
            Clue::Model(model) => self.model(model, &window),
            Clue::Device | Clue::Vendor => self.device(&window),
            Clue::DeviceId => self.device_id(&window),
            Clue::Rocm => self.rocm(&window),
            Clue::Version => self.version(&window),
            Clue::Override => self.gfx_override(&window),
            Clue::Visibility => self.visibility(&window),
        }
    }

    fn rocm(&mut self, window: &Window) {
        // `ROCm0` is a device's name in llama.cpp, and "ROCm 6.0 or later" is advice.
        let word = window
            .after
            .strip_prefix([' ', '-'])
            .unwrap_or(&window.after);
        let word = word
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .next()
            .unwrap_or_default();
        let is_advice = ["requires", "install", "upgrade to", "since"]
            .iter()
            .any(|verb| window.line_before().trim_end().ends_with(verb));
        if is_advice
            || window.line_after().contains("or later")
            || !word.trim_end_matches('.').contains('.')
        {
            return;
        }
        if let Ok(version) = format!("rocm{word}").parse() {
            self.note_version(version, window.before.ends_with(['+', '.']));
            if word.contains("rc20") || word.contains("a20") {
                self.mark(Nightly);
            }
            let is_loaded = window.after.starts_with(&format!("-{word}/lib/lib"));
            if let (Version::Rocm(rocm), true) = (version, is_loaded) {
                facts::push_new(&mut self.loaded_from, rocm.line());
            }
            for package in ["torch", "torchvision", "torchaudio"] {
                if let (Version::Rocm(rocm), Some(own)) = (version, version_of(package, window)) {
                    self.torch_family.insert(package, rocm.line());
                    self.torch = self.torch.take().or((package == "torch").then_some(own));
                }
            }
        }
    }

    fn version(&mut self, window: &Window) {
        let word = window
            .word_after()
            .split(['/', '\\'])
            .next()
            .unwrap_or_default();
        let is_hip = window
            .matched
            .get(..3)
            .is_some_and(|start| start.eq_ignore_ascii_case("hip"));
        let version = if is_hip {
            word.parse().map(Version::Hip)
        } else {
            word.parse()
        };
        if let Ok(version) = version {
            self.note_version(version, false);
        }
    }

    fn note_version(&mut self, version: Version, is_packaged: bool) {
        match version {
            Version::Hip(hip) => self.hip = self.hip.or(Some(hip)),
            Version::Rocm(rocm) if rocm.status() == Status::NeverExisted => {}
            Version::Rocm(rocm) if is_packaged => self.packaged = self.packaged.or(Some(rocm)),
            Version::Rocm(rocm) => self.installed = self.installed.or(Some(rocm)),
        }
    }

    fn gfx_override(&mut self, window: &Window) {
        let before = window.line_before().to_ascii_lowercase();
        if system::is_advice(window) {
            return;
        }
        if before.trim_end().ends_with("unset") {
            self.gfx_override = None;
        }
        // It may be the variable for one node, and may be quoted as a key.
        let rest = window
            .after
            .trim_start_matches(|c: char| c.is_ascii_digit() || "_\"']".contains(c));
        let Some(rest) = rest.trim_start().strip_prefix(['=', ':']) else {
            return;
        };
        // The runtime takes an empty value for a malformed one.
        if ["=\"\"", "=''", "=\n"]
            .iter()
            .any(|it| window.after.starts_with(it))
        {
            self.gfx_override = Some(Err("empty".to_owned()));
            return;
        }
        let value = rest
            .trim_start_matches([' ', '"', '\''])
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .next();
        let value = value.unwrap_or_default().trim_end_matches('.');
        if value.starts_with(|c: char| c.is_ascii_digit()) || value.starts_with("gfx") {
            // In a list of Docker Compose, quotes after the `=` are part of the value.
            let is_listed = before.starts_with(' ') && before.trim() == "-";
            self.gfx_override = Some(if is_listed && window.after.starts_with("=\"") {
                Err(format!("\"{value}\""))
            } else {
                value.parse().map_err(|_| value.to_owned())
            });
        }
    }
}

/// The `2.8.0` of `torch 2.8.0+rocm6.4`, for a hit on `rocm`.
fn version_of(package: &str, window: &Window) -> Option<String> {
    let line = squeeze(window.line_before());
    let line = line.strip_suffix('+')?;
    let after = line[line.rfind("torch")?..].strip_prefix(package)?;
    let version = after
        .trim_start_matches("version")
        .trim_start_matches([':', '=', '-']);
    version
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| version.to_owned())
}

/// Whether a digit comes next, after at most a dash and a wrapped line's break.
fn number_follows(after: &[u8]) -> bool {
    let next = after
        .iter()
        .take(128)
        .find(|&&byte| byte.is_ascii_graphic() && byte != b'-');
    next.is_some_and(u8::is_ascii_digit)
}

/// The length of the version or target id that follows, with any break inside it.
fn token_len(after: &[u8]) -> usize {
    let is_part = |byte: &&u8| {
        byte.is_ascii_alphanumeric() || **byte < b' ' || matches!(byte, b'.' | b':' | b'+' | b'-')
    };
    1 + after.iter().skip(1).take(96).take_while(is_part).count()
}
