//! The kinds of finding that `explain` reports. Where another command has the same cause, the name is the same.

rocmkit_compat::codes! {
    NO_CODE_FOR_TARGET = "no-code-for-target": "A library holds no GPU code for this GPU's target. HIP reports that as an invalid device function, or as no binary or kernel image for the GPU. Install or build one for the target.";
    IGPU_FIRST = "igpu-first": "The integrated GPU is visible beside the card, and the software has no code for it. `HIP_VISIBLE_DEVICES` hides it.";
    OVERRIDE_WRONG = "override-wrong": "`HSA_OVERRIDE_GFX_VERSION` makes the GPU pass for one whose code it cannot run. Unset it.";
    OVERRIDE_MALFORMED = "override-malformed": "`HSA_OVERRIDE_GFX_VERSION` is not three decimal numbers such as 10.3.0, so the runtime does not start.";
    MISSING_DEVICE_PACKAGE = "missing-device-package": "AMD's newer wheels keep their kernels in a package per GPU, and the one for this GPU is not installed.";
    ROCBLAS_NO_KERNELS = "rocblas-no-kernels": "rocBLAS has no Tensile files for this GPU: the release has none, or they are not where it looks.";
    HIPBLASLT_NO_KERNELS = "hipblaslt-no-kernels": "hipBLASLt has no kernels for this GPU, or cannot find them. Callers can mostly fall back to rocBLAS.";
    AOTRITON_NO_KERNELS = "aotriton-no-kernels": "PyTorch's flash and memory-efficient attention come from AOTriton, which does not cover this GPU or holds it back as experimental.";
    UNSUPPORTED_FORMAT = "unsupported-format": "The code object is of a newer version than this ROCm loads.";
    MISSING_LIBRARY = "missing-library": "A ROCm library cannot be loaded: the software was built for another release, or the library is not installed or not on the loader's path.";
    MISSING_SYMBOL_VERSION = "missing-symbol-version": "The software was compiled against a newer HIP than the runtime that was loaded, which is often the one bundled with torch.";
    MIXED_RUNTIMES = "mixed-runtimes": "Libraries of two ROCm installs met in one process or link. Take them all from one.";
    AMDSMI_MISMATCH = "amdsmi-mismatch": "The `amdsmi` Python package is missing, or is of another release than `libamd_smi`.";
    CUDA_BUILD = "cuda-build": "The CUDA build of a package is installed on a machine with an AMD GPU.";
    CPU_BUILD = "cpu-build": "The build of torch without GPU support is installed on a machine with an AMD GPU.";
    DISTRO_MISMATCH = "distro-mismatch": "ROCm's packages were built for another distribution release, whose system libraries differ.";
    KFD_PERMISSION = "kfd-permission": "`/dev/kfd` exists but this user may not open it.";
    KFD_NOT_PASSED = "kfd-not-passed": "The container was started without `/dev/kfd` and `/dev/dri`.";
    DRIVER_NOT_LOADED = "driver-not-loaded": "The `amdgpu` kernel driver is not loaded, so there is no `/dev/kfd`.";
    DRIVER_TOO_OLD = "driver-too-old": "The GPU driver is older than the software's ROCm needs.";
    NO_PCIE_ATOMICS = "no-pcie-atomics": "A kernel calls back to the host, for `printf` or `assert`. That needs PCIe atomics, which chipset slots and many virtual machines lack.";
    NO_VISIBLE_GPU = "no-visible-gpu": "HIP found no GPU. A visibility variable may hide them all; otherwise `rocmkit doctor` on that machine tells why.";
    KNOWN_ISSUE = "known-issue": "The symptom is that of a known issue of this release and GPU.";
    WARP_SIZE_CONSTANT = "warp-size-constant": "`warpSize` stands where C++ needs a constant. From ROCm 7.0 it is a run-time value.";
    WAVEFRONT_SIZE_MACRO = "wavefront-size-macro": "`__AMDGCN_WAVEFRONT_SIZE` is not defined from ROCm 7.2.";
    LANE_MASK_32 = "lane-mask-32": "A 32-bit lane mask was passed to one of HIP's `_sync` functions, which take 64 bits.";
    REMOVED_API = "removed-api": "The source uses a name that HIP or one of its libraries has removed.";
    LINKS_ROCM_SMI = "links-rocm-smi": "The project builds against ROCm SMI, which ROCm 10.1 no longer ships.";
    TARGET_NOT_COMPILED = "target-not-compiled": "The compiler does not accept a target of the build's list: it is too new for it, removed, or misspelt.";
    TARGET_LACKS_FEATURE = "target-lacks-feature": "The source uses an instruction that one of the build's targets does not have.";
    TARGET_NOT_DETECTED = "target-not-detected": "The build asked the machine for its GPU's target and found none, as in a container build. Name the target.";
    ROCWMMA_UNSUPPORTED = "rocwmma-unsupported": "This release of rocWMMA does not cover one of the build's targets.";
    DEVICE_LIBRARIES_MISSING = "device-libraries-missing": "The compiler cannot find ROCm's device libraries (`ocml.bc` and others), or they are older than the target.";
    ROCM_NOT_FOUND = "rocm-not-found": "The build cannot find HIP's headers or CMake files.";
    PROJECT_ALLOWLIST = "project-allowlist": "The project's own list of GPUs leaves this one out. That is its choice, not a limit of ROCm.";
    VERSION_MISREAD = "version-misread": "A package derived a wrong name from the ROCm version, as when 7.12 becomes 82.";
    VERSION_NOT_LISTED = "version-not-listed": "A package's own list of ROCm or HIP versions predates the one installed.";
    VERSION_FILE_MOVED = "version-file-moved": "The software reads `/opt/rocm/.info/version`, which TheRock's packages keep under `/opt/rocm/core` and distributions do not have.";
}
