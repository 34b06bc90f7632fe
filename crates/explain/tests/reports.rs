//! Logs from installing, building and running, on each platform. They are composed after public reports, and their
//! causes and fixes are model-labelled from those.

use rocmkit_explain::{Finding, Log, Machine};

/// File in `logs/wild`, report, code, and words of the message or the fix.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str)] = &[
    ("aiter-built-for-other-torch", "ROCm/aiter#2843", "version-mismatch", "another torch"),
    ("aiter-unknown-arch", "vllm-project/vllm#30952", "project-allowlist", "AITER"),
    ("apt-keeps-ubuntu-rocminfo", "ROCm/legacy-rocm-build#3656", "package-conflict", "Pin-Priority: 600"),
    ("bnb-calls-rocminfo-windows", "bitsandbytes-foundation/bitsandbytes#1843", "tool-not-found", "hipInfo.exe"),
    ("cmake-default-targets", "ggml-org/llama.cpp#3320", "no-code-for-target", "gfx1100"),
    ("cmake-misses-pip-rocm", "ggml-org/llama.cpp#26060", "rocm-not-found", "rocm-sdk path --root"),
    ("conda-libstdcxx-too-old", "ROCm/AMDMIGraphX#3405", "distro-mismatch", "libstdcxx-ng"),
    ("cpu-torch-in-rocm-install", "patientx-cfz/comfyui-rocm#131", "cpu-build", "CPU build"),
    ("cuda-addon-beside-rocm-torch", "pytorch/pytorch#139410", "cuda-build", "its ROCm build"),
    ("dkms-on-hwe-6-14", "ROCm/amdgpu#192", "dkms-build", "--no-dkms"),
    ("execstack-old-wheel", "easydiffusion/easydiffusion#1921", "executable-stack", "--clear-execstack"),
    ("fault-on-linux-6-18", "ROCm/legacy-rocm-build#5051", "known-issue", "Linux 6.17"),
    ("glued-to-its-prefix", "mudler/LocalAI#10660", "hipblaslt-no-kernels", "gfx1201"),
    ("grouped-mm-access-violation", "ROCm/pytorch#3283", "known-issue", "torch 2.11"),
    ("halo-fault-after-update", "ROCm/legacy-rocm-build#5747", "firmware", "20251111"),
    ("halo-segfault-rocm-7-1", "pytorch/pytorch#173367", "known-issue", "ROCm 7.2"),
    ("hip-sdk-6-2-no-gfx1201", "githubcto/FramePack-ZLUDA#4", "rocblas-no-kernels", "newer HIP SDK"),
    ("hipcc-no-cmath", "ROCm/rocHPCG#56", "host-toolchain", "libstdc++-"),
    ("hiprtc-no-type-traits-windows", "ROCm/legacy-rocm-build#5941", "host-toolchain", "Visual Studio"),
    ("image-shipped-cu130-torch", "YanWenKun/ComfyUI-Docker#187", "cuda-build", "CUDA build"),
    ("jax-plugin-needs-libdw", "ROCm/rocm-jax#160", "missing-library", "apt install libdw1"),
    ("layers-split-onto-igpu", "ggml-org/llama.cpp#22013", "igpu-first", "HIP_VISIBLE_DEVICES=0"),
    ("mes-hang-dmesg", "ROCm/legacy-rocm-build#5724", "known-issue", "20251111"),
    ("miopen-db-on-shared-home", "ROCm/tensorflow-upstream#1419", "miopen-cache", "MIOPEN_USER_DB_PATH"),
    ("msvc-cmath-clash", "ggml-org/llama.cpp#22570", "host-toolchain", "older MSVC"),
    ("no-wheel-for-python-3-14", "amd/playbooks#315", "no-wheel", "Python 3.12"),
    ("ollama-drops-gfx906", "ollama/ollama#11569", "rocblas-no-kernels", "Vulkan"),
    ("ollama-skips-igpu", "Crosstalk-Solutions/project-nomad#1092", "gpu-skipped", "OLLAMA_IGPU_ENABLE=1"),
    ("podman-runc-drops-groups", "containers/ramalama#1983", "kfd-permission", "keep-groups"),
    ("ray-sets-two-masks", "vllm-project/vllm#12572", "no-visible-gpu", "NOSET_ROCR_VISIBLE_DEVICES=1"),
    ("rccl-in-vm-no-atomics", "ROCm/legacy-rocm-build#6520", "no-pcie-atomics", "single function"),
    ("secure-boot-rejects-amdgpu", "ROCm/legacy-rocm-build#4328", "secure-boot", "mokutil"),
    ("space-in-venv-path", "ROCm/legacy-rocm-build#3894", "path-has-space", "no space"),
    ("symptom-before-suspicion", "ggml-org/whisper.cpp#2541", "mixed-runtimes", "kernel files"),
    ("torchvision-other-torch", "utensils/comfyui-nix#46", "version-mismatch", "one index"),
    ("triton-lds-lora", "vllm-project/vllm#47209", "kernel-too-large", "num_stages"),
    ("wheel-misses-pip-miopen", "pccr10001/comfyui-gfx1151-fa#1", "missing-library", "_rocm_sdk_*/lib"),
    ("windows-hides-igpu", "ollama/ollama#11975", "igpu-first", "HIP_VISIBLE_DEVICES"),
    ("windows-no-init-process-group", "ROCm/TheRock#1179", "not-in-build", "is_available()"),
    ("wsl-amd-smi-no-driver", "ROCm/amdsmi#75", "wsl", "rocminfo"),
    ("wsl-venv-lacks-rocdxg", "ROCm/librocdxg#46", "wsl", "librocdxg"),
    ("wsl-wheel-brings-own-hsa", "ROCm/hip#3710", "wsl", "libhsa-runtime64"),
    ("xla-no-ld-lld", "openxla/xla#8679", "rocm-not-found", "ROCM_PATH"),
    ("xla-opencl-bc", "ROCm/legacy-rocm-build#1796", "rocm-not-found", "ROCM_PATH"),
    ("zluda-crash-with-igpu-driver", "lshqqytiger/stable-diffusion-webui-amdgpu-forge#128", "igpu-first", "disable the integrated GPU"),
    ("zluda-hip-sdk-not-on-path", "patientx/ComfyUI-Zluda#5", "missing-library", "$env:PATH"),
];

fn explain(text: &str) -> Vec<Finding> {
    Log::read(text.as_bytes())
        .unwrap()
        .explain(&Machine::default())
}

fn log(name: &str) -> String {
    let path = format!("crates/explain/tests/logs/wild/{name}.log");
    std::fs::read_to_string(testkit::root().join(path)).unwrap()
}

/// The first finding's code, message and fix.
fn first(text: &str) -> String {
    let words = |it: &Finding| format!("{}: {} | {}", it.code(), it.message(), it.fix().unwrap());
    explain(text).first().map(words).unwrap_or_default()
}

#[test]
fn every_report_gets_its_cause_first() {
    for (name, report, code, words) in CASES {
        let text = log(name);
        let found = first(&text);
        assert!(
            found.starts_with(code) && found.contains(words),
            "{name} ({report}): {found}"
        );
        assert_eq!(first(&text.replace('\n', "\r\n")), found);
    }
}

#[test]
fn a_log_with_no_rocm_fault_stays_unexplained() {
    let files = [
        "not-amdgpu-ids-warning",
        "not-arm-type-traits",
        "not-comfyui-healthy",
        "not-cuda-flash-attn-abi",
        "not-llama-split-healthy",
        "not-ollama-bad-model",
        "not-torch-bad-index",
        "not-nvidia-driver-old",
    ];
    let on_rocm = [
        "Traceback (most recent call last):\nValueError: shapes (3,) and (4,) are not aligned",
        "FileNotFoundError: [Errno 2] No such file or directory: 'data/train.csv'",
        "ModuleNotFoundError: No module named 'yaml'",
        "TypeError: unsupported operand type(s) for +: 'int' and 'str'",
        "OSError: We couldn't connect to the hub: could not load config.json",
        "INFO: flash attention is not supported on gfx1100, using SDPA\ndone",
        "ImportError: /app/_speedups.so: undefined symbol: png_read_info",
        "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB",
        "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\n-- Configuring done",
        "ERROR: Could not find a version that satisfies the requirement numpyy (from versions: none)",
        "Ignore import error when loading sglang.srt.models.a: No module named 'flashinfer'",
        "OutOfResources: out of resource: shared memory, Required: 131072, Hardware limit: 65536.\nIgnoring this choice.",
        "[aiter] import [module_a] under /app/aiter/jit/module_a.so\nFile \"/w/run.py\"\nTypeError: f() got an unexpected keyword argument 'a'",
        "load_backend: failed to load libggml-cuda.so: libcuda.so.1: cannot open shared object file\nload_backend: loaded ROCm backend",
        "xhci_hcd 0000:0a:00.3: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x000f]\nkfd kfd: amdgpu: added device 1002:744c",
        "Error: model requires more system memory (61.2 GiB) than is available on gfx1100",
    ];
    let on_rocm = on_rocm.map(|it| format!("torch 2.8.0+rocm6.4, AMD Radeon RX 7900 XTX\n{it}"));
    let elsewhere = [
        "NVIDIA GeForce RTX 4090\nFile \"/v/vllm/platforms/rocm.py\"\nRuntimeError: FlashAttention only supports Ampere GPUs or newer.",
        "NVIDIA A100\nRuntimeError: torch._scaled_mm is only supported on compute capability >= 9.0, or ROCm MI300+",
        "Install a build for CUDA or ROCm.\nRuntimeError: Found no NVIDIA driver on your system.",
        "torch 2.8.0+cpu on AMD Ryzen 7 7840U w/ Radeon 780M Graphics\nKeyError: 'a'",
        "AMD Radeon RX 7900 XTX (RADV NAVI31)\nggml_vulkan: Found 1 Vulkan devices\ndone",
        "Device: cuda:0 AMD Radeon RX 7900 XTX [ZLUDA]\npytorch version: 2.6.0+cu118\ndone",
        "ROCM_HOME: None\nCUDA used to build PyTorch: 12.4\nROCM used to build PyTorch: N/A\nKeyError: 'a'",
        "[    2.1] [drm] amdgpu kernel modesetting enabled.\n[   90.0] firefox[12]: Segmentation fault",
        "The following packages have unmet dependencies:\n vlc : Depends: libvlc5 but it is not installable",
    ];
    for text in files
        .map(log)
        .into_iter()
        .chain(on_rocm)
        .chain(elsewhere.map(str::to_owned))
    {
        assert_eq!(first(&text), "", "{text}");
    }
}

#[test]
fn the_facts_name_a_cause_whatever_the_last_line_says() {
    for (facts, last, cause) in [
        ("Radeon RX 7800 XT, torch 2.8.0+cu128", "done", "cuda-build"),
        (
            "Radeon RX 6600, torch 2.8.0+rocm6.4",
            "Segmentation fault",
            "no-code-for-target",
        ),
        (
            "Radeon RX 9070 XT, torch 2.3.0+rocm6.0",
            "Is CUDA available: False",
            "gpu-newer-than-rocm",
        ),
        (
            "Radeon RX 9070 XT\n$ uname -r\n6.8.0-45-generic",
            "hipErrorNoDevice",
            "kernel-too-old",
        ),
        (
            "MI300X, torch 2.9.1+rocm7.2\nROCk module version 6.8.5 is loaded",
            "SIGSEGV",
            "driver-out-of-range",
        ),
        (
            "#1 /opt/rocm-6.4.1/lib/libamdhip64.so\n#2 /opt/rocm-7.2.0/lib/librocblas.so",
            "SIGSEGV",
            "mixed-runtimes",
        ),
    ] {
        let found = first(&format!("{facts}\n{last}\n"));
        assert!(found.starts_with(cause), "{facts}: {found}");
    }
}

#[test]
fn a_fact_counts_where_it_is_stated_and_not_where_it_is_advice() {
    for (text, facts) in [
        ("7.0.0-1005-oem\n", &["system: Linux 7.0.0-1005-oem"][..]),
        ("Get:1 linux-image 6.8.0-45-generic [14 MB]\n", &[]),
        ("Windows, 64 bits\n", &["system: Windows"]),
        ("it also runs on Windows\n", &[]),
        ("ROCR_VISIBLE_DEVICES=0 \n", &["ROCR_VISIBLE_DEVICES=0"]),
        ("hide it (e.g. ROCR_VISIBLE_DEVICES=0 \n", &[]),
    ] {
        let log = Log::read(text.as_bytes()).unwrap();
        assert_eq!(log.facts(&Machine::default()), facts, "{text}");
    }
}

#[test]
fn a_fix_goes_by_what_the_log_shows() {
    let ipc = "NCCL WARN hipIpcGetMemHandle failed : invalid argument";
    let missing = "ROCm 7.2.0\nImportError: libamdhip64.so.7: cannot open shared object file";
    for (text, wanted, unwanted) in [
        (format!("export HSA_ENABLE_IPC_MODE_LEGACY=0\n{ipc}"), "NCCL_P2P_DISABLE=1", "LEGACY"),
        (format!("you could try HSA_ENABLE_IPC_MODE_LEGACY=0\n{ipc}"), "LEGACY=0", "none is left"),
        (format!("Ubuntu 24.04\n{missing}"), "apt install hip-runtime-amd", "amdhip64 package"),
        ("Triton Error [HIP]: Code: 209\nDevice: cuda:0 AMD Radeon RX 9070 XT [ZLUDA]".to_owned(), "gfx1201", "HSA_OVERRIDE"),
        ("RuntimeError: this backend does not work with VLLM_ROCM_USE_AITER_MHA=1".to_owned(), "USE_AITER=0", "MHA=1"),
        (format!("Fedora 43\n{missing}"), "dnf install 'libamdhip64.so.7()(64bit)'", "apt "),
        ("HSA_OVERRIDE_GFX_VERSION=10.3.0\nDevice 0: AMD Radeon RX 6600\nROCm error: invalid device function".to_owned(),
            "build one for gfx1030; or one for gfx1032, and unset", "until then"),
    ] {
        let found = first(&text);
        assert!(found.contains(wanted) && !found.contains(unwanted), "{found}");
    }
}

#[test]
fn a_warning_that_the_program_got_over_is_no_cause_of_what_came_after() {
    let outcomes = [
        "Traceback (most recent call last):\nKeyError: 'labels'",
        "Segmentation fault (core dumped)",
        "100%| 20/20 [00:04<00:00, 4.51it/s]",
    ];
    for warning in [
        "UserWarning: Flash Efficient attention on Current AMD GPU is still experimental.",
        "UserWarning: Attempting to use hipBLASLt on an unsupported architecture! Overriding blas backend to hipblas",
        "UserWarning: Flash attention was not compiled for current AMD GPU architecture.",
        "NCCL WARN Missing \"iommu=pt\" from kernel command line",
        "WARNING AITER is not found or not supported on the current platform",
    ] {
        let text = format!("torch 2.8.0+rocm6.4, AMD Radeon RX 6800 XT\n{warning}\n");
        assert_ne!(first(&text), "", "{text}");
        for outcome in outcomes {
            assert_eq!(first(&format!("{text}{outcome}")), "", "{warning}");
        }
    }
}

#[test]
fn the_cause_behind_a_message_comes_before_that_message() {
    let two_gpus =
        "Device 0: AMD Radeon AI PRO R9700, gfx1201\nDevice 1: AMD Radeon Graphics, gfx1036";
    #[rustfmt::skip]
    let cases = [
        ("apptainer/apptainer#1621", "rocBLAS error: Cannot read /.singularity.d/libs/rocblas/library/TensileLibrary.dat: Illegal seek".to_owned(), "leave out --rocm"),
        ("apptainer/apptainer#2606", "rocminfo: /lib/libc.so.6: version `GLIBC_2.33' not found (required by /.singularity.d/libs/libnuma.so.1)".to_owned(), "leave out --rocm"),
        ("state-spaces/mamba#671", "ROCM_HOME='/opt/rocm'\ntorch.__version__ = 2.6.0+cu124\nFile \"/tmp/pip-build-env-k2/setuptools/build_meta.py\"".to_owned(), "--no-build-isolation"),
        ("ollama/ollama#8765", "cmd=\"/home/user/AI tools/lib/ollama/runners/rocm_avx/server runner\"\nROCm error: invalid device function".to_owned(), "path-has-space"),
        ("ollama/ollama#8765", "cmd=\"/usr/bin/ollama runner --dir /usr/lib/ollama/rocm\"\nROCm error: invalid device function".to_owned(), "no-code-for-target"),
        ("lemonade-sdk/lemonade#1921", format!("{two_gpus}\nllama-server process has terminated with exit code: 139"), "igpu-first"),
        ("sgl-project/sglang#28345", "Job 'raysubmit_7hQ2' submitted\nRuntimeError: No HIP GPUs are available".to_owned(), "RAY_EXPERIMENTAL_NOSET"),
        ("ROCm/pytorch#1340", "rocBLAS error: Could not load /opt/rocm-6.0.0/lib/rocblas/library/TensileLibrary_lazy_gfx1030.dat".to_owned(), "mixed-runtimes"),
        ("ROCm/rocm-libraries#9219", "rocblaslt error: Could not load /opt/rocm/lib/hipblaslt/library/TensileLibrary_lazy_gfx1032.dat".to_owned(), "hipblaslt-no-kernels"),
        ("vllm-project/vllm#47017", "RuntimeError: this path is only supported on AITER. Please enable aiter with VLLM_ROCM_USE_AITER=1".to_owned(), "| export VLLM_ROCM_USE_AITER=1"),
        ("LostRuins/koboldcpp#676", "rocBLAS error: Cannot read TensileLibrary.dat: No such file or directory for GPU arch : gfx1036".to_owned(), "igpu-first"),
        ("mkiol/dsnote#107", "rocBLAS error: Cannot read /app/rocblas/library/TensileLibrary.dat: No such file or directory".to_owned(), "has no kernels for this GPU"),
        ("ROCm/legacy-rocm-build#6046", "$ ldd /opt/rocm-7.2.0/lib/llvm/bin/lld\n\tlibxml2.so.2 => not found".to_owned(), "distro-mismatch"),
        ("lightvector/KataGo#1248", "MIOpen Error: Cannot open database file:C:\\Users\\u\\.miopen\\a.ukdb".to_owned(), "folder .miopen"),
        ("modal-labs/modal-examples#681", "NVIDIA Corporation Tesla T4\nRuntimeError: No HIP GPUs are available".to_owned(), "torch's CUDA build"),
        ("ROCm/TheRock#7081", "torch 2.12.0+rocm7.14.0\namd-torch-device-gfx90a 2.12.0\nhipErrorInvalidImage".to_owned(), "is faulty"),
        ("pytorch/pytorch#188454", "ImportError: librocm_sysdeps_liblzma.so.5: cannot open shared object file".to_owned(), "that library's folder"),
    ];
    for (report, text, wanted) in cases {
        let found = first(&text);
        assert!(found.contains(wanted), "{report}: {found}");
    }
}
