//! General errors of loaders and compilers, which show two parts of different versions when they name ROCm's.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause};

const OF_ROCM: &[&str] = &[
    "rocm", "hip", "migraphx", "aiter", "miopen", "rccl", "libroc", "libamd", "libhsa", "MIOpen",
];
const LINKING: &[&str] = &["referenced by", "lld: error"];
const ERROR_IN_HEADER: &[&str] = &[": error:"];
#[rustfmt::skip]
const NVCC_OPTIONS: &[&str] = &["-gencode", "--expt-", "--use_fast_math", "-Xptxas", "--ptxas", "-Xcompiler", "-lineinfo", "--generate-", "--threads", "-maxrregcount", "--extended-lambda"];
const IN_HEADERS: &[&str] = &[
    "include/hip",
    "include/roc",
    "include\\hip",
    "amd_detail",
    "include/thrust",
    "include/ck",
];

pub(super) const TWO_SETS_OF_HEADERS: Cause = cause(MIXED_RUNTIMES, Linux,
    "the distribution's older HIP headers in /usr/include are compiled in place of those of AMD's ROCm",
    "remove the distribution's packages (libamdhip64-dev, libhipblas-dev and their kin), and build in a fresh folder")
    .when(&[Says(&["/usr/include/hip"]), Says(&["/opt/rocm"])]);

const OTHER_API: Cause = cause(
    VERSION_MISMATCH,
    Any,
    "the source uses a part of ROCm's API that this release lacks or has changed",
    "build with the ROCm release that the project names, or update the project",
);
/// A compiler's ways to say that a name is not what the source takes it for.
#[rustfmt::skip]
const NAMED_IN_ERROR: &[&[&str]] = &[&["error: "], &["declared", "named '", "not a member", "does not name", "unknown type", "no matching"]];

/// Names that every release of HIP has: their lack says nothing of the release.
const IN_EVERY_HIP: &[&str] = &[
    "'hipError_t'",
    "'hipSuccess'",
    "'hipStream_t'",
    "'hipMalloc'",
    "'hipFree'",
    "'hipMemcpy'",
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(VERSION_MISMATCH, Any, "the module was built for another version of Python", "use the Python that it was built for, or build it for this one").when(&[Near(&["symbol: _Py", "symbol: Py"])]),
        cause(MISSING_LIBRARY, Linux, "the library was built with LLVM's OpenMP, and that runtime is not loaded", "link it with -lomp || preload ROCm's libomp.so").when(&[InLine(&["__kmpc_", "__tgt_"])]),
        cause(NOT_IN_BUILD, Any, "the library calls rocBLAS, and was not linked with it", "link it with -lrocblas, or upgrade it").when(&[InLine(&["rocblas_create_handle", "rocblas_destroy_handle"])]),
        cause(NOT_IN_BUILD, Linux, "the library calls ROCm SMI, and was not linked with it", "link it with -lrocm_smi64, or upgrade it").when(&[InLine(&["rsmi_init"])]),
        cause(NOT_IN_BUILD, Any, "the library was built without one of its own kernels", "upgrade the package, or build it again in a fresh folder").when(&[Near(&["__device_stub__", "__hip_fatbin", "__hip_gpubin"])]),
        cause(VERSION_MISMATCH, Any, "a library was built against another version of the one that should have this symbol",
            "install both from one source and release, and take other ROCm installs off the loader's path"),
        cause(NOT_IN_BUILD, Any, "this build of the library left out the code or the library that has the symbol", "use another build of it || build it again in a fresh folder"),
    ], &[
        line("ROCm/pytorch#677", "symbol _ZN6miopen, version MIOPEN_HIP_1 «not defined in file» libMIOpen.so.1").with(&[OF_ROCM]),
        line("ROCm/TheRock#2227", "ld: /e/lib/libMIOpen.so.1.0: «undefined reference to» `_ZN2ck16tensor_operation'").with(&[&["/libMIOpen.so", "/libroc", "/libhip", "/libamd", "/libhsa", "/librccl", "/libmigraphx", "_hip.so"]])
            .unless(&["rocksdb", "GLIBC", "CXXABI"]),
        line("ROCm/AMDMIGraphX#745", "ImportError: /opt/rocm/lib/migraphx.so: «undefined symbol:» _Py_ZeroStruct").with(&[OF_ROCM]).unless(LINKING),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Linux, "an extension names a function that its ROCm build left out, or that its torch lacks", "upgrade the package, or build it again in a fresh folder against the installed torch")], &[
        line("vllm-project/vllm#17388", "ImportError: vllm/_C.abi3.so: «undefined symbol: _Z»18cutlass_mla_decodeRKN2at6TensorE").with(&[&["2at6Tensor", "N3c10", "5torch"]]).if_amd(),
    ]).vague(),
    symptom(&[
        TWO_SETS_OF_HEADERS,
        cause(VERSION_MISMATCH, Any, "the source, or another header, defines a name that this release's headers define too", "update the project || use another ROCm release, or include only one of the two")
            .when(&[InLine(&["redefinition"])]),
        OTHER_API,
    ], &[
        line(CLANG, "a.hip:3:1: error: «use of undeclared identifier 'hip»StreamGetId'").unless(IN_EVERY_HIP), line(CLANG, "a.hip:3:1: error: «use of undeclared identifier 'roc»blas_gemm_ex3'"),
        line(CLANG, "a.hip:3:1: error: «use of undeclared identifier '__hip»_cvt_float_to_fp8'"), line(CLANG, "a.hip:3:1: error: «use of undeclared identifier '__builtin_amdgcn»_x'"),
        line(CLANG, "a.hip:3:1: error: «use of undeclared identifier 'HIP_»R_8F_E4M3'"),
        line(CLANG, "a.hip:3:1: error: «unknown type name 'hip»MemLocation'").unless(IN_EVERY_HIP), line(CLANG, "a.hip:3:1: error: «unknown type name 'roc»blas_f8'"),
        line(LLVM, "a.hip:3:1: error: «no matching function for call to 'hip»StreamWaitEvent'"), line(LLVM, "a.hip:3:1: error: «no matching function for call to 'roc»blas_x'"),
        line(LLVM, "a.hip:3:1: error: «no member named» 'memoryType' in 'hipPointerAttribute_t'").near(&["in 'hip", "namespace 'roc", "namespace 'hip", "namespace 'thrust", "in '__hip", "namespace 'c10::hip", "namespace 'at::hip"]),
        line("ROCm/onnxruntime#48", "a.cc:3:1: error: 'struct migraphx::api::onnx_options' «has no member named» 'set_external_data_path'").with(&[&["migraphx::", "struct hip", "struct roc", "amdsmi_", "hsa_"]]),
        line(GCC, "a.cpp:3:1: «error: 'hip»MemLocation' was not declared in this scope").near(&["was not declared", "does not name a type", "has not been declared", "has no member"]),
        line(GCC, "a.cpp:3:1: «error: 'roc»blas_f8' was not declared in this scope").near(&["was not declared", "does not name a type", "has not been declared"]),
        line(GCC, "a.cpp:3:1: «error: 'amdsmi»_x' was not declared in this scope").near(&["was not declared", "does not name a type", "has not been declared", "has no member"]), line(GCC, "a.cpp:3:1: «error: 'hsa_»amd_x' was not declared in this scope").near(&["was not declared", "does not name a type"]),
        line(LLVM, "/opt/rocm/include/hip/amd_detail/amd_hip_bf16.h:9:1: «error: redefinition of» '__shfl_xor_sync'").near(IN_HEADERS),
        line("ggml-org/llama.cpp#7242", "a.cuh:3:1: error: «no matching function for call to '__shfl»_xor'").if_amd(),
        line(LLVM, "a.hip:3:1: error: call to '__shfl_xor' «is ambiguous»\n/opt/rocm/include/hip/amd_detail/a.h:1:1: note: candidate").near(IN_HEADERS),
    ]).vague(),
    symptom(&[TWO_SETS_OF_HEADERS], &[
        line("ggml-org/llama.cpp#15196", "/opt/rocm/bin/hipcc\n/usr/include/hip/hip_bf16.h\n1 «error generated when compiling for» gfx1100."),
        line("ggml-org/llama.cpp#16320", "/opt/rocm/bin/hipcc\n/usr/include/hip/hip_bf16.h\n2 «errors generated when compiling for» gfx1100."),
    ]),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Any, "the build passes nvcc's options to ROCm's compiler: it has no ROCm path", "use the project's ROCm fork, or remove those options from its build script")
            .when(&[Near(NVCC_OPTIONS)]),
        cause(VERSION_MISMATCH, Any, "the compiler is given an option that only another release of ROCm's compiler has", "use the project with the ROCm release that it was made for"),
    ], &[
        line(LLVM, "hipcc\nclang: «error: unsupported option» '--use_fast_math'").near(NVCC_OPTIONS).if_amd(),
        line("ROCm/AMDMIGraphX#4313", "«error: unknown warning option» '-Wnrvo' [-Werror,-Wunknown-warning-option]").if_amd(),
        line(LLVM, "clang: «error: unknown argument»: '--offload-compress'").if_amd(),
        line("llvm-toolchain 19.1.7", "clang (LLVM option parsing): «Unknown command line argument '-amdgpu»-coerce-illegal-types=1'."),
    ]).vague(),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "the link step lacks one of ROCm's libraries", "link with hipcc, or add the library that has the symbol, such as -lamdhip64 or CMake's hip::host")], &[
        line(GCC, "a.o: «undefined reference to `hip»Malloc'"), line(GCC, "a.o: «undefined reference to `__hip»RegisterFatBinary'"),
        line("antirez/ds4#552", "ld.«lld: error: undefined symbol: hip»Malloc"),
        line(GCC, "a.o: «undefined reference to `roc»blas_sgemm'").unless(&["rocksdb"]),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Any, "the project asks CMake for another version of ROCm than the one installed", "install that release, or update the project")], &[
        line(CMAKE, "«Could not find a configuration file for package \"hip»\" that is compatible with requested version \"6.0\"."),
        line(CMAKE, "«Could not find a configuration file for package \"roc»blas\" that is compatible with requested version \"4.0\"."),
    ]),
    symptom(&[
        cause(HOST_TOOLCHAIN, Windows, "ROCm's compiler cannot build a test program: it needs Visual Studio's environment", "build in the x64 Native Tools prompt, with the Ninja generator"),
        cause(HOST_TOOLCHAIN, Linux, "ROCm's compiler cannot build a test program, mostly for lack of the newest GCC's C++ library", "{install g++ / gcc-c++ / gcc}, and that GCC's libstdc++ headers"),
    ], &[
        line("ggml-org/llama.cpp#11498", "-- «Check for working HIP compiler»: /opt/rocm/lib/llvm/bin/clang - broken").with(&[&["broken"]]),
        line("rocm-arch/rocm-arch#468", "\"/opt/rocm/bin/hipcc\"\n\n  «is not able to compile a simple test program».").near(&["hip", "rocm", "amdclang"]),
    ]).bare(),
    symptom(&[cause(VERSION_MISMATCH, Any, "the program passes ONNX Runtime options in the layout of another version", "upgrade the binding, or use the ONNX Runtime that it was written for")], &[
        line("microsoft/onnxruntime#27583", "EnumToName «Failed to map enum value to name»: 25").if_amd(),
    ]),
    symptom(&[
        cause(MISSING_LIBRARY, Windows, "a DLL of HIP or of its libraries is not found", "install the current AMD driver and the HIP SDK that the program names, and {prepend PATH={rocm}\\bin}").when(&[Near(&["c0000135", "3221225781", "1073741515"])]),
        cause(DRIVER_TOO_OLD, Windows, "the HIP that was loaded, which comes with the driver, lacks a function that the program needs", "install the current AMD driver, and take older HIP SDKs off PATH"),
    ], &[
        line("likelovewant/ollama-for-amd#8", "C:\\a\nexit status «0xc0000139»").if_amd(), line("mingw-w64 12.0.0", "C:\\a\nexit status «0xc0000135»").if_amd(),
        line("mingw-w64 12.0.0", "C:\\a\nexit code «3221225785»").if_amd(), line("mingw-w64 12.0.0", "C:\\a\nexit code «3221225781»").if_amd(), line("mingw-w64 12.0.0", "C:\\a\nexit code «-1073741515»").if_amd(),
    ]).vague(),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "torch found a ROCm install, but is itself no ROCm build or sees no AMD GPU",
        "on an AMD GPU, install ROCm's torch, which `rocmkit find torch` names || on another maker's, {unset ROCM_HOME}, and uninstall that ROCm").only(&[Not(&Has(Mark::HipRuntime))]).warns()], &[
        line("YanWenKun/Comfy3D-WinPortable#7", "«No ROCm runtime is found, using ROCM_HOME»='/opt/rocm'"),
    ]).bare(),
    symptom(&[
        TWO_SETS_OF_HEADERS,
        cause(TARGET_LACKS_FEATURE, Any, "Composable Kernel's code does not cover one of the build's targets", "build for the Instinct targets that the project lists || use its Triton back end")
            .when(&[Near(&["include/ck"]), Says(&["compiling for gfx10", "compiling for gfx11", "compiling for gfx12", "compiling for gfx900", "compiling for gfx906", "compiling for gfx8"])]),
        cause(HOST_TOOLCHAIN, Any, "the system's C or C++ headers are newer than this ROCm's clang can take", "point clang at an older GCC with --gcc-install-dir || use a newer ROCm")
            .only(&[Near(&["include/c++", "__clang_hip", "__clang_cuda"])]),
        cause(VERSION_MISMATCH, Any, "the source and these ROCm headers do not fit each other", "build with the ROCm release that the project names, or update the project"),
        cause(WRONG_COMPILER, Any, "ROCm's headers were given to another compiler than their own, or to an older C++ standard", "compile those files with this ROCm's hipcc or amdclang++, and -std=c++17"),
    ], &[
        line(CLANG, "/opt/rocm/«include/hip»/amd_detail/a.h:9:1: error: expected ';'").with(&[ERROR_IN_HEADER]),
        line(CLANG, "/opt/rocm/«include/roc»prim/a.hpp:9:1: error: expected ';'").with(&[ERROR_IN_HEADER]).unless(&["rocksdb"]),
        line(CLANG, "/opt/rocm/«include/ck»/a.hpp:9:1: error: expected ';'").with(&[ERROR_IN_HEADER]).if_amd(),
        line(CLANG, "/opt/rocm/llvm/lib/clang/17/include/«__clang_hip_»cmath.h:9:1: error: expected ';'").with(&[ERROR_IN_HEADER]),
        line(CLANG, "/opt/rocm/«include/thrust»/a.h:9:1: error: expected ';'").with(&[ERROR_IN_HEADER]).if_amd(),
    ]).bare(),
    symptom(&[
        cause(LIBRARY_FAULT, Any, "one of ROCm's CMake files has a bug that shows in this project", "enable the CXX language before find_package || use another ROCm release")
            .when(&[Near(&["cannot create imported target", "Unknown arguments specified", "incorrect number of arguments"])]),
        cause(ROCM_NOT_FOUND, Any, "one of ROCm's CMake files names a part of ROCm that is not there: it is not installed, or the path is of another install",
            "install that part from the same release, {prepend CMAKE_PREFIX_PATH={rocm}}, and configure in a fresh folder"),
    ], &[
        line("spack/spack#33797", "«CMake Error at» /e/lib/cmake/hip/hip-config.cmake:331 (message):").with(&[&["/opt/rocm", "cmake/hip", "cmake/rocm", "cmake/rocb", "cmake/amd_", "cmake/hsa", "FindHIP", "LoadHIP"]]),
        line(CMAKE, "The imported target \"hip::amdhip64\" «references the file»\n \"/opt/rocm/lib/libamdhip64.so\"\nbut this file does not exist.").near(&["rocm", "hip::", "roc::"]),
        line(CMAKE, "Target \"a\" links to: roc::rocblas «but the target was not found».").near(&["hip::", "roc::", "hsa-runtime64::", "hiprtc::"]),
    ]).bare(),
    symptom(&[cause(WRONG_COMPILER, Any, "CUDA's headers and HIP's were included in one file", "take CUDA's headers off the include path (Debian's nvidia-cuda-dev puts them in /usr/include), and guard the file's CUDA includes")], &[
        line("sgl-project/sglang#13772", "/usr/include«/vector_types.h:»184:30: error: definition of type 'int2' conflicts with type alias").with(&[ERROR_IN_HEADER]).if_amd(),
        line(GCC, "/usr/local/cuda/include«/driver_types.h:»184:30: error: redefinition of 'x'").with(&[ERROR_IN_HEADER]).if_amd(),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "the HIP of ROCm's wheels and that of another install meet in one process", "take the other ROCm off the loader's path, and {unset ROCM_PATH}")], &[
        line(TRITON, "RuntimeError: a different HIP runtime is already loaded; «refusing to mix ROCm» installations"),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Any, "HIP's header defines __noinline__ as nothing, which breaks the standard library of GCC 13 and later",
        "include the standard headers before HIP's || use a newer ROCm, or an older GCC")], &[
        line("ROCm/rocm-systems#9897", "error: expected identifier\n 4550 | «[[__gnu__::__noinline__]]»").near(&["error"]),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Any, "clang 22's header for complex numbers uses max before HIP's headers declare it", "add -include __clang_hip_runtime_wrapper.h to the compiler's flags || use a later ROCm, with no older HIP headers in /usr/include")], &[
        line("ROCm/legacy-rocm-build#6213", "«__clang_cuda_complex_builtins.h:»194:27: error: use of undeclared identifier 'max'").with(&[&["undeclared identifier"]]),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Any, "CMake 4 refuses a project, or a dependency of it, that asks for CMake before 3.5", "{set CMAKE_POLICY_VERSION_MINIMUM=3.5} || use CMake 3")], &[
        line("ROCm/AMDMIGraphX#4903", "«Compatibility with CMake < 3.5 has been removed» from CMake.").if_amd(),
        line("ROCm/TheRock#318", "Policy CMP0053 «may not be set to OLD behavior» because this version of CMake no longer supports it.").if_amd(),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "the source or ROCm's headers need C++17, and the build asks for an older standard or finds an older GCC's library", "compile with -std=c++17, and GCC 9 or later")], &[
        line("ROCm/bitsandbytes#89", "error: \"rocPRIM «requires at least C++17»\"").if_amd(),
        line("AMReX-Codes/amrex#3337", "error: «no template named» 'conjunction_v' in namespace 'std'").with(&[&["_v'", "'optional'", "'variant'", "'void_t'"], &["namespace 'std'"]]).if_amd(),
    ]),
    symptom(&[
        cause(HOST_TOOLCHAIN, Linux, "the build needs libdrm's headers, which are not installed", "{install libdrm-dev / libdrm-devel / libdrm}").when(&[InLine(&["drm"])]),
        cause(HOST_TOOLCHAIN, Linux, "the build needs libnuma's development files, which are not installed", "{install libnuma-dev / numactl-devel / numactl}"),
    ], &[
        line("ROCm/TheRock#979", "kfd_ioctl.h:26:10: «fatal error: libdrm/»drm.h: No such file or directory").if_amd(),
        line(GCC, "«fatal error: xf86drm.h»: No such file or directory").if_amd(), line(GCC, "«fatal error: numa.h»: No such file or directory").if_amd(),
        line("jax-ml/jax#26775", "ld: «cannot find -lnuma»").if_amd(),
        line("ROCm/rocm-systems#3808", "«Package 'libdrm», required by 'virtual:world', not found").with(&[&["not found"]]).if_amd(),
    ]),
    symptom(&[
        cause(UNSUPPORTED_FORMAT, Any, "the program gave the runtime a bundle or a compressed file, where it takes only a plain code object", "compile with --no-offload-compress and --no-gpu-bundle-output || upgrade the program")
            .only(&[Near(&["hsa_executable_load"])]),
        cause(UNSUPPORTED_FORMAT, Any, "the code object was made by a newer compiler than this runtime knows", "build and run with one ROCm"),
        cause(NO_CODE_FOR_TARGET, Any, "the code object is for another GPU than {gpu}", "build it for this GPU's target"),
    ], &[
        line(ROCR, "«HSA_STATUS_ERROR_INVALID_CODE_OBJECT»: The code object is invalid."),
    ]).test("rocmkit inspect FILE"),
    symptom(&[cause(MIXED_RUNTIMES, Any, "HIP cannot compile its own helper kernels: its comgr is missing, or is of another ROCm", "install the comgr of this ROCm, and take other releases off the loader's path")], &[
        line(CLR, "«Couldn't create blit kernels»!"), line(CLR, "«Failed to load COMGR library»."),
        line("ROCm/TheRock#7426", "ld.lld: error: «undefined symbol: __amd_»streamOpsIncrement"),
    ]),
    symptom(&[cause(NOT_IN_BUILD, Windows, "this Windows build of torch for ROCm does not export a function that the extension calls", "upgrade torch || compile the extension with clang-cl, as torch is")], &[
        line("ROCm/TheRock#2733", "C:\\a\nerror LNK2001: «unresolved external symbol» \"__declspec(dllimport) public: __cdecl c10::ValueError::ValueError").with(&[&["c10::", "at::"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "an older HIP, often the distribution's, is loaded beside the runtime of a newer ROCm", "remove the distribution's ROCm packages, such as libamdhip64-5 || {prepend LD_LIBRARY_PATH={rocm}/lib}")], &[
        line("ROCm/legacy-rocm-build#6110", "HSA device gfx1100 (PCI ID 744c) has 2 «ISAs but can only support a single» ISA"),
    ]),
    symptom(&[TWO_SETS_OF_HEADERS, OTHER_API], &[
        line("WebODM/OpenSplat#228", "error: '«c10::hip»::HIPCachingAllocator' has not been declared").with(NAMED_IN_ERROR), line(LLVM, "error: no type named 'A' in '«at::hip»'").with(NAMED_IN_ERROR),
        line(LLVM, "error: no template named 'a' in '«rocprim»::detail'").with(NAMED_IN_ERROR), line(GCC, "error: 'A' is not a member of '«hipcub»'").with(NAMED_IN_ERROR),
        line(GCC, "error: 'a' is not a member of '«thrust»'").with(NAMED_IN_ERROR).if_amd(), line(LLVM, "error: no member named 'a' in '«ck_tile»::A'").with(NAMED_IN_ERROR),
        line(LLVM, "error: no member named 'a' in '«rocwmma»::fragment'").with(NAMED_IN_ERROR), line(LLVM, "error: use of undeclared identifier '«miopen»SetA'").with(NAMED_IN_ERROR),
        line(LLVM, "error: use of undeclared identifier '«nccl»CommA'").with(NAMED_IN_ERROR).if_amd(), line(LLVM, "error: unknown type name '«amdsmi_»a_t'").with(NAMED_IN_ERROR),
        line(LLVM, "error: use of undeclared identifier '«HSA_AMD_»A'").with(NAMED_IN_ERROR), line(LLVM, "error: no matching function for call to '«rsmi_»a'").with(NAMED_IN_ERROR),
    ]).bare(),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "the libLLVM of AMD's graphics packages is loaded in place of the system's, and lacks its other targets", "take /opt/amdgpu off the loader's path, or remove the package llvm-amdgpu")
        .when(&[Says(&["llvm-amdgpu", "/opt/amdgpu"])])], &[
        line("ROCm/amdgpu#206", "llvm-amdgpu-libs\nllvm-ar: «undefined symbol: LLVMInitialize»AArch64AsmParser, version LLVM_19.1"),
    ]),
];
