//! The codes of `check`'s findings.

crate::codes! {
    NO_CODE_FOR_TARGET = "no-code-for-target": "The files hold no code for this GPU: not for its processor with its features, not for its generic target, and no SPIR-V. Install or make a build for it.";
    NO_CODE_IN_ROCM = "no-code-in-rocm": "A library that would be loaded from this machine's ROCm, such as rocRAND or rocSOLVER, holds no code for this GPU. Install that ROCm's packages for the GPU, or a release that has them.";
    PARTIAL_COVERAGE = "partial-coverage": "Some of a library's bundles have code for this GPU and some do not. It fails only if it launches a kernel from one of the latter, which the files cannot show. Up to ROCm 5.3, and in 5.6 and 6.0, one such bundle is enough to end the process.";
    GUARDED_CODE = "guarded-code": "Some code is missing for this GPU, but the package is known to use it only on the GPUs that it was built for, or only for work across several GPUs.";
    COMPILES_AT_RUN_TIME = "compiles-at-run-time": "No prebuilt code fits this GPU, but the package ships kernel sources. Whether they compile for it shows only by trying.";
    CODE_UNDECIDED = "code-undecided": "There is code that may fit, but something about it or the GPU is not known: a feature setting, a target or container newer than the tables, or code that is yet to be linked.";
    UNSUPPORTED_FORMAT = "unsupported-format": "This ROCm cannot load, or is not known to load, the container or code object version of the code. Use a newer ROCm, or a build made with this one.";
    MISSING_DEVICE_PACKAGE = "missing-device-package": "The library's GPU code is shipped apart, in a kpack archive per target, and the one for this GPU is absent. Install the device package, and name it together with the host package.";
    MISSING_LIBRARY = "missing-library": "A ROCm library is needed under a name that neither the artifact nor this ROCm has. Use a release that has it, or a build for this ROCm.";
    MISSING_PROFILER_LIBRARY = "missing-profiler-library": "A tracing library is needed that this ROCm lacks. It is often packaged apart, and often only a profiling module needs it.";
    MISSING_SYMBOL_VERSION = "missing-symbol-version": "The HIP runtime is older than the one that the file was built with, and lacks a hip_X.Y symbol version. Upgrade ROCm, or use a build for this one.";
    LIBRARY_NOT_FOUND = "library-not-found": "The dynamic loader would not find a needed library in its search paths. Unless the program loads it first by itself, add its folder to LD_LIBRARY_PATH or install it.";
    FOLDER_NOT_SEEN = "folder-not-seen": "A run path sends the dynamic loader to a folder that the snapshot or the flags do not show, so it is not known which library would be loaded. Run the check on the machine itself.";
    ROCBLAS_NO_KERNELS = "rocblas-no-kernels": "The rocBLAS that would be loaded has no kernel files for this GPU, so the first matrix multiplication aborts. Use a ROCm or a device package that has them.";
    HIPBLASLT_NO_KERNELS = "hipblaslt-no-kernels": "hipBLASLt has no kernels for this GPU. Most programs fall back to rocBLAS; PyTorch does with TORCH_BLAS_PREFER_HIPBLASLT=0.";
    NO_BUILD_FOR_ROCM = "no-build-for-rocm": "The package holds a build per ROCm release, and none is for this major version of HIP.";
    ALTERNATIVE_CHOSEN = "alternative-chosen": "The package holds a build per ROCm release or per target. Only the one that it would pick was judged.";
    BUILT_FOR_OTHER_ROCM = "built-for-other-rocm": "An extension needs another major version of HIP than the torch that it is loaded into. Rebuild it against that torch, or install the torch that it was built for.";
    TWO_HIP_RUNTIMES = "two-hip-runtimes": "Two copies of the HIP runtime would be loaded into one process. They share no streams or memory. Use builds that link to the same one.";
    BOTH_SMI_LIBRARIES = "both-smi-libraries": "libamd_smi and librocm_smi64 would be loaded into one process. They export the same names, which has caused crashes at exit and empty device lists.";
    AMDSMI_MISMATCH = "amdsmi-mismatch": "The amdsmi Python package is for another version of libamd_smi than the one installed, so importing it fails on a missing symbol or misreads structures.";
    CUDA_BUILD = "cuda-build": "This is a build for NVIDIA GPUs. Install the ROCm build.";
    CPU_BUILD = "cpu-build": "This build of torch has no GPU support. Install the ROCm build.";
    WRONG_PLATFORM = "wrong-platform": "The files are for another operating system or CPU, or need a newer glibc than the machine has.";
    PLATFORM_ASSUMED = "platform-assumed": "Only flags describe the machine, so it is taken to have the operating system, CPU and glibc that the files need.";
    FEATURE_ASSUMED = "feature-assumed": "The code depends on xnack or sramecc, which was not given for the GPU, so the hardware's default was taken.";
    WEAK_SOURCE = "weak-source": "The answer rests on a row of the tables that is derived or second-hand. A check on a machine that has this ROCm reads its files instead.";
    NO_GPU_CODE = "no-gpu-code": "The files use ROCm's libraries but hold no GPU code of their own, so only the libraries were checked.";
    NO_SIGN_OF_GPU = "no-sign-of-gpu": "Nothing in the files shows that they use an AMD GPU. They may load ROCm or compile kernels at run time, which cannot be seen.";
    UNREADABLE = "unreadable": "A file is damaged or cannot be read, so the answer cannot be yes.";
    NO_ROCM = "no-rocm": "No ROCm with a HIP runtime is installed, and the software brings none. Install one, or set ROCM_PATH.";
    OWN_ROCM = "own-rocm": "The software brings its own HIP runtime, so that is the ROCm that was judged.";
    UNKNOWN_ROCM = "unknown-rocm": "The tables do not have this ROCm release. Run the check on a machine that has it, or upgrade rocmkit.";
    GPU_NEWER_THAN_ROCM = "gpu-newer-than-rocm": "The GPU is newer than this ROCm's runtime or than the tables, so HIP does not show it, or may not.";
    UNSUPPORTED_GPU = "unsupported-gpu": "AMD does not support this GPU in this ROCm release. It often works where the code is there. It is an error if the runtime no longer takes the GPU.";
    KNOWN_ISSUE = "known-issue": "A fault is known for this ROCm release and GPU.";
    OVERRIDE_IN_FORCE = "override-in-force": "HSA_OVERRIDE_GFX_VERSION makes the GPU pass for another, whose code it may not execute correctly.";
    DEPENDENCY_NOT_GIVEN = "dependency-not-given": "The software depends on a GPU package that was not named, or has an editable install whose files lie elsewhere. Name those too. Wheels that are named together are judged together.";
    VERSION_MISMATCH = "version-mismatch": "A GPU package asks for a version of another GPU package that is not the one installed. The two are built and tested together, and often fail to import otherwise. Install a matching set.";
    IGPU_UNCOVERED = "igpu-uncovered": "It does not run on the integrated GPU, which HIP also sees. In many releases the graphics card then loses its code too, above all if it comes second. Hide the integrated GPU with HIP_VISIBLE_DEVICES.";
    OTHER_GPU_IN_THE_WAY = "other-gpu-in-the-way": "There is code for this GPU, but HIP does not give it out while it also sees another kind of GPU: one that has no code, or whose code from a kpack archive is given to all. Hide that one with HIP_VISIBLE_DEVICES.";
    NO_GPU = "no-gpu": "No AMD GPU was named or found, or its target is not known. Name one with --gpu.";
}
