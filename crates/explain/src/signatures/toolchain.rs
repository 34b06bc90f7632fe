//! Errors of finding ROCm, and of the compilers around it.

use super::install::TOOLS;
use super::mismatches::TWO_SETS_OF_HEADERS;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause};

const STD_HEADERS: &[Cause] = &[
    cause(
        HOST_TOOLCHAIN,
        Windows,
        "HIP's compiler needs the C++ standard headers, even for kernels that MIOpen compiles at run time, and finds none",
        "install Visual Studio's C++ build tools || in torch, avoid MIOpen with torch.backends.cudnn.enabled = False",
    ),
    cause(
        HOST_TOOLCHAIN,
        Linux,
        "the build asks for LLVM's C++ library, which is not installed",
        "{install libc++-dev / libcxx-devel / libc++} || build without -stdlib=libc++",
    )
    .when(&[Says(&["-stdlib=libc++"])]),
    cause(
        HOST_TOOLCHAIN,
        Linux,
        "clang takes the C++ library of the newest GCC that it finds, and that one's development files are not installed",
        "{install \"libstdc++-$(ls -v /usr/lib/gcc/x86_64-linux-gnu | tail -1)-dev\" / gcc-c++ / gcc}",
    ),
];
#[rustfmt::skip]
const HIP_OPTIONS: &[&str] = &["-offload-", "amdgpu", "-hip", "-fhip", "gpu-rdc", "-fgpu-", "-rocm-", "-mcode-object", "-munsafe-fp-atomics", "-mwavefront", "-cuda-gpu-arch=gfx"];
const HIP_WRAPPERS: &[&str] = &["__clang_hip", "__clang_cuda", "cuda_wrappers"];
const ROCM_PARTS: &[&str] = &[
    "by \"hip",
    "by \"roc",
    "by \"amd",
    "by \"hsa",
    "by \"miopen",
    "by \"rccl",
    "by \"composable",
    "by \"migraphx",
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(STD_HEADERS, &[
        line(FAQ, "__clang_hip_runtime_wrapper.h:50:10: fatal error: «'cmath' file not found»").if_amd(),
        line("ROCm/legacy-rocm-build#5941", "miopen_type_traits.hpp:151:10: fatal error: «'type_traits' file not found»").if_amd(),
        line(CLANG, "fatal error: «'cstdlib' file not found»").if_amd(), line("vladmandic/sdnext#1376", "fatal error: «'limits' file not found»").if_amd(),
        line(CLANG, "fatal error: «'iostream' file not found»").if_amd(), line(CLANG, "fatal error: «'cstdint' file not found»").if_amd(),
        line(CLANG, "fatal error: «'utility' file not found»").if_amd(), line(CLANG, "fatal error: «'stdlib.h' file not found»").if_amd(),
        line("intel/llvm#13752", "fatal error: «'cstddef' file not found»").if_amd(), line(CLANG, "fatal error: «'algorithm' file not found»").if_amd(),
        line(CLANG, "fatal error: «'vector' file not found»").if_amd(), line(CLANG, "fatal error: «'string' file not found»").if_amd(), line(CLANG, "fatal error: «'new' file not found»").if_amd(),
        line(CLANG, "fatal error: «'cassert' file not found»").if_amd(), line(CLANG, "fatal error: «'math.h' file not found»").if_amd(), line(CLANG, "fatal error: «'stdio.h' file not found»").if_amd(),
        line(LLVM, "error: \"«Could not find standard C++ header» 'cmath'.").if_amd(),
        line(CLANG, "ld.lld: error: «unable to find library -lstdc++»").if_amd(),
        line(GCC, "/usr/bin/ld: «cannot find -lstdc++»").if_amd(),
    ]),
    symptom(&[
        cause(HOST_TOOLCHAIN, Windows, "this MSVC's <cmath> is newer than HIP's clang, and clashes with its headers",
            "build with an older MSVC toolset (vcvarsall.bat x64 -vcvars_ver=14.3) || use a newer ROCm"),
        cause(HOST_TOOLCHAIN, Linux, "the system's C or C++ headers are newer than this ROCm's clang can take",
            "point clang at an older GCC with --gcc-install-dir || use a newer ROCm"),
    ], &[
        line("ggml-org/llama.cpp#22570", "__clang_cuda_math_forward_declares.h:92:17: error: __device__ function 'isgreater' «cannot overload __host__ __device__ function»").near(HIP_WRAPPERS).if_amd(),
        line(LLVM, "error: «reference to __host__ function '__glibcxx_assert_fail»' in __host__ __device__ function"),
        line("microsoft/STL@2a62bf7b4", "C:\\MSVC\\include\\yvals_core.h: error «STL1000: Unexpected compiler version», expected Clang 19.0.0 or newer.").if_amd(),
        line(CLANG, "/usr/include/c++/13/format:3: «error: use of undeclared identifier 'noinline'»").if_amd(),
    ]),
    symptom(&[
        cause(HOST_TOOLCHAIN, Windows, "Triton compiles a helper with the system's C compiler, which is missing or lacks Python's headers",
            "install Visual Studio's C++ build tools, and use a Python that has its include and libs folders"),
        cause(HOST_TOOLCHAIN, Linux, "Triton compiles a helper with the system's C compiler, which is missing or lacks Python's headers",
            "{install gcc python3-dev / gcc python3-devel / gcc python}"),
    ], &[
        line(TRITON, "RuntimeError: «Failed to find C compiler». Please specify via CC environment variable.").if_amd(),
        line("patientx-cfz/comfyui-rocm#72", "CalledProcessError: Command '['gcc', '/tmp/a/«hip_utils.c»', '-O3', '-shared'").near(&["CalledProcessError", "non-zero exit"]),
        line(TRITON, "CalledProcessError: Command '['gcc', '/tmp/a/main.c', '-O3', '-o', '/tmp/a/«hip_utils.cpython»-312.so'").near(&["CalledProcessError"]),
        line("patientx/ComfyUI-Zluda#130", "Command '['clang', '-o', '«__triton_launcher».so']' returned non-zero exit status 1.").near(&["CalledProcessError", "non-zero exit", "error: Command"]).if_amd(),
        line(GCC, "hip_utils.c:4:10: fatal error: «Python.h: No such file» or directory").if_amd(),
        line("patientx-cfz/comfyui-rocm#102", "«Failed to compile. cc_cmd»: ['clang-cl.exe', 'C:\\Temp\\hip_utils.c']").if_amd(),
        line(USUAL, "C:\\a\nlld-link: error: «could not open 'python3»12.lib': no such file or directory").if_amd(),
        line("CS1o/Stable-Diffusion-Info#68", "C:\\a\n«__triton_launcher.c:»89: error: ',' expected").with(&[&["error"]]).if_amd(),
        line(CLANG, "hip_utils.c:4:10: fatal error: «'Python.h' file not found»").if_amd(),
    ]),
    symptom(&[
        cause(ROCM_NOT_FOUND, Any, "ROCm was installed with pip, where the build does not look",
            "pip install \"rocm[devel]\" from the same index, then give the build the output of `rocm-sdk path --root` as ROCM_PATH and CMAKE_PREFIX_PATH").when(&[Has(Mark::Wheels)]),
        cause(MIOPEN_KERNEL, Any, "MIOpen compiles this kernel at run time, and does not find rocRAND's headers", "install ROCm's rocrand-dev, and point ROCM_PATH at its root || upgrade to a build for a newer ROCm")
            .when(&[Near(&["miopen_rocrand", "rocrand_xorwow.h"])]),
        cause(VERSION_MISMATCH, Any, "one of HIP's headers includes another that this install lacks: the release is too old for it, or two are mixed", "build with a newer ROCm, and keep other HIP headers off the include path")
            .when(&[InLine(&["/include/hip/"]), InLine(&["error: hip/amd_detail"])]),
        cause(ROCM_NOT_FOUND, Linux, "the build takes /usr for ROCm's root, where the distribution's packages keep their CMake files and device libraries in folders of their own",
            "{unset ROCM_PATH}, and install the distribution's HIP development package").when(&[Says(&["ROCm root directory: /usr does"])]),
        cause(REMOVED_API, Any, "the source includes one of ROCm's headers by its old path; from ROCm 6.0 each lies only in its library's folder",
            "include it with that folder, as in <rocblas/rocblas.h>, or update the project").when(&[InLine(&["error: hipblas.h", "error: rocblas.h", "error: hipsparse.h", "error: rocsparse.h", "error: hiprand.h",
                "error: hiprand_kernel.h", "error: hipfft.h", "error: rocfft.h", "error: rocsolver.h", "error: hipsolver.h", "error: rccl.h"])]),
        cause(ROCM_NOT_FOUND, Windows, "the build cannot find the HIP SDK's headers or CMake files", "install AMD's HIP SDK, then {prepend CMAKE_PREFIX_PATH={rocm}}"),
        cause(ROCM_NOT_FOUND, Linux, "the build does not know where ROCm is", "{set ROCM_PATH=\"{rocm}\"}; {prepend CMAKE_PREFIX_PATH={rocm}}"),
        cause(ROCM_NOT_FOUND, Linux, "the development package of that part of ROCm is not installed", "from AMD's repository, {install rocm-hip-sdk}"),
    ], &[
        line("JuliaGPU/AMDGPU.jl#794", "Error: «ROCm discovery failed!»"),
        line("ROCm/TheRock#1830", "«By not providing \"Findhip».cmake\" in CMAKE_MODULE_PATH this project has"),
        line("elixir-nx/xla#58", "ERROR: «MIOpen version file» \"None\" not found").with(&[&["not found"]]),
        line("ROCm/hip#2086", "clang: error: «cannot find ROCm installation».  Provide its path via --rocm-path"),
        line(CLANG, "clang: error: «cannot find HIP runtime»; provide its path via '--rocm-path'"),
        line("ggml-org/llama.cpp#26060", "«Could not find a package configuration file provided by» \"hip\" with any of").near(ROCM_PARTS).unless(&["by \"rocm_smi\""]),
        line(REPORTS, "CMake Error at CMakeDetermineHIPCompiler.cmake:174 (message):\n  «Failed to find ROCm root directory»."),
        line(CMAKE, "«does not contain the HIP runtime CMake package», expected at one of"),
        line(CMAKE, "«Could NOT find roc»blas (missing: ROCBLAS_LIBRARY)").unless(&["rocksdb", "-- Could"]), line(CMAKE, "«Unknown CMake command \"rocm_»setup_version\"."),
        line("ninja 1.11.1", "ninja: error: '/opt/rocm/lib/libamdhip64.so', needed by 'a', «missing and no known rule» to make it").with(&[&["/rocm", "amdhip"]]),
        line(SHELL, "make: *** «No rule to make target» '/opt/rocm/lib/libamdhip64.so', needed by 'a'.").with(&[&["/opt/rocm", "amdhip"]]),
        line(CMAKE, "«Could NOT find HIP» (missing: HIP_ROOT_DIR)"),
        line("patientx-cfz/comfyui-rocm#17", "hip_utils.c:2: error: «include file 'hip/»hip_runtime.h' not found"),
        line("ROCm/roctracer#88", "«No \"FindHIP.cmake\" found» in CMAKE_MODULE_PATH."),
        line(GCC, "«hipblas.h: No such file» or directory"),
        line("ROCm/rocALUTION#133", "«Unknown CMake command \"hip_add_»library\"."),
        line(CMAKE, "«No CMAKE_HIP_COMPILER could be found»."),
        line(TORCH, "OSError: «ROCM_HOME environment variable is not set»."),
        line("ROCm/vllm@671af2b1c", "RuntimeError: «Cannot find ROCM_HOME». ROCm must be available to build the package."),
        line(VLLM_FORK, "CMake Error at CMakeLists.txt:130 (message):\n«Can't find CUDA or HIP installation».").if_amd(), line("deepspeedai/DeepSpeed@edaa72212", "AssertionError: «Could not detect ROCm version»"),
        line("cupy/cupy#6033", "Exception: «Please install hipCUB» and retry"), line("ROCm/tensorflow-upstream#1467", "missing input file 'external/«local_config_rocm/rocm/»a.hpp'").with(&[&["missing input"]]),
        line("ROCm/ROCgdb#36", "configure: error: «amd-dbgapi is required»"),
        line(CMAKE, "variables are used in this project, but «they are set to NOTFOUND».\nROCM_ROCTX_LIB").near(&["ROCM_", "HIP_", "MIOPEN", "ROCBLAS"]), line(GCC, "ld: «cannot find CLANGRT_BUILTINS»-NOTFOUND"),
        line(USUAL, "CMake Error: «rocwmma has not been found»"),
        line(AITER, "«ROCm version file not found»"),
        line(CLANG, "a.cpp:1:10: «fatal error: 'hip»/hip_runtime.h' file not found").unless(&["hip_fp8.h"]),
        line(REPORTS, "a.cpp:1:10: «fatal error: hip»/hip_runtime.h: No such file or directory").near(&["No such file"]),
        line(CLANG, "a.cpp:1:10: «fatal error: 'roc»prim/rocprim.hpp' file not found").unless(&["rocm_smi", "rocksdb"]),
        line(GCC, "a.cpp:1:10: «fatal error: roc»blas/rocblas.h: No such file or directory").near(&["No such file"]).unless(&["rocm_smi", "rocksdb"]),
        line(CLANG, "a.hip:1:10: «fatal error: 'thrust/»complex.h' file not found").unless(&["nvcc", "cuda-gpu-arch=sm"]),
        line(GCC, "a.cpp:1:10: «fatal error: thrust/»complex.h: No such file or directory").if_amd(),
        line(CLANG, "a.cpp:1:10: «fatal error: 'rccl»/rccl.h' file not found"), line(CLANG, "a.cpp:1:10: «fatal error: 'hsa»/hsa.h' file not found"),
        line(CLANG, "a.cpp:1:10: «fatal error: 'miopen»/miopen.h' file not found"),
        line("meta-pytorch/MSLK#476", "ck.hpp:6:10: «fatal error: 'ck/»config.h' file not found").if_amd(), line(CLANG, "a.hip:1:10: «fatal error: 'ck_tile»/core.hpp' file not found"),
        line(GCC, "/usr/bin/ld: «cannot find -lamdhip64»"), line(GCC, "/usr/bin/ld: «cannot find -lhip»blas"), line(GCC, "/usr/bin/ld: «cannot find -lrocblas»"),
        line(CLANG, "ld.lld: error: «unable to find library -lamdhip64»"), line(CLANG, "ld.lld: error: «unable to find library -lhip»blas"),
    ]).test("rocmkit rocm"),
    symptom(&[cause(ROCM_NOT_FOUND, Linux, "the build uses a path that is not there: one of ROCm's old layout, of another install, or of a part that is not installed",
        "install ROCm's compiler || update the project, delete its build folder, and {set ROCM_PATH=\"{rocm}\"}")], &[
        line("justxi/rocm#131", "«Can't exec» \"/usr/llvm/bin/clang\": No such file or directory at /usr/lib/hip/bin/hipcc line 192.").with(&[&["hipcc", "hipconfig", "hipvars"]]),
        line("spack/spack#37232", "«could not find requested file»: /opt/rocm-5.3.0/cmake/FindHIP.cmake").near(&["FindHIP"]),
        line("spack/spack#33426", "Imported target \"blt_hip\" «includes non-existent path»").with(&[&["_hip\"", "\"hip::", "\"roc::"]]),
        line("hypre-space/hypre#1023", "NoHeadersError: «Unable to locate roc»sparse headers in /opt/rocm/include").with(&[&["headers", "librar"]]),
        line(SHELL, "make: «/opt/rocm/hip/bin/hipcc: No such file» or directory"),
        line("kokkos/kokkos-kernels#2137", "sh: /opt/rocm/«llvm/bin/clang: No such file» or directory").near(&["hip", "rocm"]),
        line(SHELL, "sh: /opt/rocm/«llvm/bin/clang++: No such file» or directory").near(&["hip", "rocm"]),
        line(SHELL, "sh: 1: «/llvm/bin/clang++: not found»").if_amd(), line(SHELL, "sh: 1: «/llvm/bin/clang: not found»").if_amd(),

    ]),
    symptom(&[cause(ROCM_NOT_FOUND, Linux, "XLA does not know where ROCm is, and so finds neither its device libraries nor its linker",
        "{set ROCM_PATH=\"{rocm}\"}; {prepend PATH={rocm}/llvm/bin}")], &[
        line("ROCm/legacy-rocm-build#1796", "«bitcode module not found at» ./opencl.bc"),
        line("ROCm/legacy-rocm-build#3835", "«bitcode module is required» by this HLO module but was not found at ./opencl.bc"),
        line("openxla/xla#8679", "INTERNAL: «unable to find ld.lld» in PATH: No such file or directory"),
        line("ROCm/rocm-jax@4006f866f", "jax_rocm_plugin «couldn't locate amdgpu» bitcode"), line("ROCm/xla@2418c88b5d", "«Unable to find potential ROCm-Device-Libs» dir /opt/rocm/amdgcn/bitcode"),
    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Linux, "Triton links its kernels with ROCm's ld.lld, and cannot find it", "{set TRITON_HIP_LLD_PATH=\"{rocm}/llvm/bin/ld.lld\"} || upgrade Triton")], &[
        line("triton 3.2.0", "Exception: «ROCm linker /opt/rocm/llvm/bin/ld.lld not found»."),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "HIP's flags or source went to a compiler that is not ROCm's clang",
        "compile those files with hipcc or amdclang++; for CMake, name it in CMAKE_CXX_COMPILER or CMAKE_HIP_COMPILER, in a fresh build folder")], &[
        line("ROCm/legacy-rocm-build#1922", "t.c:14:10: error: use of «undeclared identifier 'threadIdx'»").if_amd(),
        line(GCC, "error: «'blockIdx' was not declared»").if_amd(), line(GCC, "error: «'threadIdx' was not declared»").if_amd(),
        line(GCC, "c++: error: «unrecognized command-line option» '--offload-arch=gfx1100'").with(&[HIP_OPTIONS]),
        line("spack/spack#27967", "g++: error: «unrecognized command line option» '--amdgpu-target=gfx906'").with(&[HIP_OPTIONS]),
        line("elixir-nx/xla#82", "gcc: error: unrecognized command-line «option '-Qunused»-arguments'").if_amd(),
        line(GCC, "c++: error: «language hip not recognized»"),
        line(GCC, "a.cpp:3:1: error: «'__global__' does not name» a type").if_amd(), line(GCC, "error: «'hipThreadIdx_x' was not declared» in this scope").if_amd(),
        line(GCC, "error: «expected primary-expression before '<'» token\n kernel<<<1, 64>>>(d);").near(&["<<<"]).if_amd(),
        line(GCC, "error: «'hipLaunchKernelGGL' was not declared» in this scope"),
        line("ROCm/hip#3885", "amd_hip_fp16.h: error: «unknown type name '_Float16»_2'").if_amd(),
        line(GCC, "error: «'__builtin_amdgcn_»readfirstlane' was not declared in this scope").near(&["was not declared"]),
        line(REPORTS, "cl : Command line warning D9002 : «ignoring unknown option '--offload-arch»=gfx1100'"),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "CMake's HIP language needs clang itself, not the hipcc wrapper", "set CMAKE_HIP_COMPILER to ROCm's clang++, or leave it unset")], &[
        line(CMAKE, "«CMAKE_HIP_COMPILER is set to the hipcc wrapper»:"),
    ]),
    symptom(&[
        cause(WRONG_COMPILER, Any, "HIP's headers were compiled without the macro that names the platform; ROCm 6 dropped __HIP_PLATFORM_HCC__",
            "add -D__HIP_PLATFORM_AMD__ to the compiler's flags, or link CMake's hip::host"),
        TWO_SETS_OF_HEADERS.only(&[Near(&["/usr/include/hip"])]),
    ], &[
        line(HIP, "#error (\"«Must define exactly one of __HIP_PLATFORM_»AMD__ or __HIP_PLATFORM_NVIDIA__\");"),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "HIP took the platform for NVIDIA's, because it found nvcc or no AMD compiler", "{set HIP_PLATFORM=amd}")], &[
        line("nvidia-cuda-nvcc 13.5.79.post1", "«nvcc fatal : Unknown option '--offload-arch»=gfx1100'"),
        line(SHELL, "sh: 1: «/usr/local/cuda/bin/nvcc: not found»").if_amd(),
        line(GGML, "error: \"«The HIP backend supports only AMD» targets\""),
    ]),
    symptom(&[cause(CUDA_BUILD, Any, "the package is being built for CUDA: it has no ROCm path, or its build saw a torch that is not ROCm's",
        "install ROCm's torch first, and build with pip's --no-build-isolation || use the project's ROCm fork or option")], &[
        line(TORCH, "OSError: «CUDA_HOME environment variable is not set».").if_amd(),
        line(TORCH, "AssertionError: «CUDA_HOME is not set»").if_amd(),
        line("deepspeedai/DeepSpeed#3091", "AssertionError: «CUDA_HOME does not exist», unable to compile CUDA op(s)").if_amd(),
        line("thu-ml/SageAttention#234", "RuntimeError: «Cannot find CUDA_HOME». CUDA must be available to build the package.").if_amd(),
        line("cupy/cupy#3246", "RuntimeError: «Failed to auto-detect CUDA root» directory.").if_amd(),
        line(GGML, "CMake Error:\n «CUDA Toolkit not found»").near(&["CMake Error"]).if_amd(), line(PYTHON, "FileNotFoundError: No such file or «directory: '/usr/local/cuda»/bin/nvcc'").if_amd(),
        line("cupy/cupy@6b6d9563c", "Exception: «Your CUDA environment is invalid».").if_amd(), line(GCC, "/usr/bin/ld: «cannot find -lcurand»").if_amd(), line(GCC, "/usr/bin/ld: «cannot find -lcublas»").if_amd(),
        line("torch 2.8.0", "ValueError: «Unknown CUDA arch (9.»4) or GPU not supported").if_amd(), line("torch 2.8.0", "ValueError: «Unknown CUDA arch (1»1.0) or GPU not supported").if_amd(),
        line("sgl-project/sglang#18811", "RuntimeError: «Could not find CUDA installation». Please set CUDA_HOME environment variable.").if_amd(),
        line(CMAKE, "«Could NOT find CUDAToolkit» (missing: CUDAToolkit_INCLUDE_DIRECTORIES)").unless(&["-- Could"]).if_amd(),
        line("ROCm/vllm@f8c9a3852", "RuntimeError: «Unknown runtime environment»").if_amd(), line(CMAKE, "«Failed to find nvcc».").if_amd(),
        line(TORCH, "Your installed «Caffe2 version uses CUDA» but I cannot find the CUDA libraries.").if_amd(), line(GCC, "/usr/bin/ld: «cannot find -lcudart»").if_amd(),
        line(CMAKE, "«No CMAKE_CUDA_COMPILER could be found».").if_amd(),
        line(CMAKE, "«Could not find nvcc», please set CUDAToolkit_ROOT.").if_amd(),
        line(PYTHON, "FileNotFoundError: [Errno 2] «No such file or directory: 'nvcc'»").if_amd(),
        line(TORCH, "FileNotFoundError: No such file or directory: '/opt«/rocm/bin/nvcc»'"),
        line(FLASH, "flash_attn «was requested, but nvcc was not found».").if_amd(),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "the source uses a part of CUDA that HIP lacks, or that hipify did not translate",
        "guard that code with #ifndef USE_ROCM, or use the project's ROCm fork")], &[
        line(CLANG, "a.hip:3:10: «fatal error: 'cuda»_bf16.h' file not found").if_amd(),
        line(GCC, "a.cpp:3:10: «fatal error: cuda»_runtime_api.h: No such file or directory").if_amd(),
        line(CLANG, "a.hip:3:10: «fatal error: 'cub/»cub.cuh' file not found").if_amd(),
        line(CLANG, "a.hip:3:10: «fatal error: 'cutlass/»cutlass.h' file not found").if_amd(),
        line(CLANG, "a.hip:3:10: «fatal error: 'cooperative_groups»/reduce.h' file not found").if_amd(),
        line(CLANG, "a.hip:3:10: «fatal error: 'mma.h'» file not found").if_amd(), line(GCC, "a.cpp:3:10: «fatal error: mma.h:» No such file or directory").if_amd(),
        line(LLVM, "a.hip:9:5: «error: invalid output constraint» '=f' in asm").if_amd(), line(LLVM, "a.hip:9:5: «error: invalid input constraint» 'l' in asm").if_amd(),
        line(LLVM, "<inline asm>:1:2: «error: invalid instruction»\n cp.async.commit_group;").near(&["cp.async", "mma.sync", "ldmatrix", ".global", ".shared", "bar.sync"]).if_amd(),
        line(CLANG, "a.hip:3:10: fatal «error: 'device_launch_parameters».h' file not found").if_amd(), line("torch 2.8.0", "fatal error: c10/cuda/impl/«cuda_cmake_macros.h: No such» file").if_amd(),
        line(CLANG, "a.hip:9:5: error: «unknown type name 'cu»daLaunchConfig_t'").with(&[&["'cuda", "'CU", "'cublas", "'cusparse", "'curand", "'cufft"]]).if_amd(),
        line(CLANG, "a.hip:9:5: error: «unknown type name 'nv»_bfloat16'").if_amd(), line(CLANG, "a.hip:9:5: error: «undeclared identifier '__nv»_bfloat16'").if_amd(),
        line(CLANG, "a.hip:9:5: error: «undeclared identifier 'nvcuda»'").if_amd(), line(CLANG, "a.hip:9:5: error: «undeclared identifier 'cublas»SetMathMode'").if_amd(),
        line(CLANG, "a.hip:3:10: «fatal error: 'cublas»_v2.h' file not found").if_amd(), line(CLANG, "a.hip:3:10: «fatal error: 'nv»ToolsExt.h' file not found").if_amd(),
        line(CLANG, "a.hip:9:5: error: «unknown type name '__nv_»bfloat16'").if_amd(),
        line(CLANG, "a.hip:9:5: error: «use of undeclared identifier 'cuda»FuncSetAttribute'").if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "the source needs a newer ROCm than the one that it is compiled with", "use a newer ROCm, or an older version of the project")], &[
        line(GGML, "«At least ROCM/HIP V»6.1 is required"),
        line(CLANG, "error: «unknown type name '__hip_fp8»_e4m3'"),
        line(CLANG, "error: «unknown type name '__hip_bfloat16»'"),
        line(CLANG, "error: «use of undeclared identifier 'HIPBLAS»LT_MATMUL_DESC_A_SCALE_MODE'").unless(&["HIPBLAS_R_", "HIPBLAS_C_"]),
        line(CLANG, "fatal error: «'hip/hip_fp8.h' file not found»"),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "the compiler and the device libraries or linker are of different LLVM versions",
        "take all three from one ROCm: use its amdclang++, and {unset HIP_DEVICE_LIB_PATH}")], &[
        line("AdaptiveCpp/AdaptiveCpp#1211", "fatal error: «cannot link module» '/opt/rocm/amdgcn/bitcode/hip.bc'").near(&["amdgcn"]),
        line(LLVM, "error: cannot open file '/opt/rocm/«amdgcn/bitcode/»ocml.bc': Invalid record").with(&[&["Invalid", "Unknown attribute", "Opaque pointers"]]),
        line(LLVM, "ocml.bc: Unknown attribute kind (86) («Producer: 'LLVM»17.0.0git' Reader: 'LLVM 15.0.7')").if_amd(),
        line(LLVM, "lld: error: «incompatible ABI version»: /tmp/a-gfx90a.o").if_amd(),
        line("ROCm/TheRock#206", "«clang-offload-bundler: Unknown command line» argument '--compress'."), line("apache/tvm#8286", "LLVM ERROR: «Unknown specifier in datalayout» string").if_amd(),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "two copies of LLVM are in one process: ROCm's, and that of another ROCm, Mesa or Triton",
        "take other ROCm installs off the loader's path || install those from one source, so that they share an LLVM || import the ROCm package first")], &[
        line(LLVM, "CommandLine Error: Option 'h' «registered more than once»!").if_amd(),
        line("koharu-rs/koharu#972", "CommandLine Error: «Option 'spirv-expand-step' registered» more than once!"),
        line(LLVM, "CommandLine Error: «Option 'amdgpu-»x' registered more than once!").with(&[&["registered more"]]),
        line("inode64/inode64-overlay#56", "LLVM «ERROR: Option» 'basic' already exists!").with(&[&["already exists"]]).if_amd(),
    ]),
    symptom(&[cause(TARGET_NOT_COMPILED, Any, "the build has so many targets that its GPU code no longer fits in one library",
        "build for your own GPU's target alone, or add --offload-compress")], &[
        line("lld 22.1.8", "«relocation R_X86_64_PC32 out of range»: 2200000000; references section '.hip_fatbin'").if_amd(),
        line("ROCm/legacy-rocm-build#1765", "«relocation truncated to fit: R_X86_64_PC32» against symbol `a' defined in .hipFatBinSegment section").if_amd(),
    ]),
    symptom(&[cause(TARGET_NOT_DETECTED, Any, "the tool that names the GPU's target printed something else, and the build took that for a target", "name the target yourself, as in --offload-arch=gfx1100")], &[
        line("ROCm/TheRock#3262", "Warning: The Feature:  C «is unknown. Correct compilation is not guaranteed»."),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "the system's compiler makes position-independent programs by default, and ROCm's clang does not", "add -fPIC to the flags of both")], &[
        line(GCC, "a.hip.o: «relocation R_X86_64_32» against `.rodata' can not be used when making a PIE object").near(&["PIE", "fPIC"]).if_amd(),
    ]),
    symptom(&[cause(KNOWN_ISSUE, Any, "this release of ROCm's compiler fails on this code for this target", "build with another ROCm release || leave out that part of the project, or that target")], &[
        line("hashcat/hashcat#4000", "/usr/src/debug/«rocm-llvm/llvm-project»/llvm/ADT/GenericUniformityImpl.h:1016: Assertion `Cycle->getHeader() == JoinBlock' failed.").with(&[&["Assertion"]]),
        line("rocm-arch/rocm-arch#258", "UNREACHABLE executed at llvm/«lib/Target/AMDGPU/»AMDGPUAsmPrinter.cpp:846!").with(&[&["UNREACHABLE", "Assertion"]]),
        line("ROCm/TransformerEngine#653", "a.cpp:59:6: error: «illegal VGPR to SGPR copy»"),
        line("intel/llvm#17193", "«PLEASE submit a bug report» and include the crash backtrace.\n0. Program arguments: lld -m elf64_amdgpu").near(&["amdgpu", "amdgcn", "rocm", "gfx"]).unless(&["triton"]),
        line(LLVM, "clang: error: «amdgcn-link command failed due» to signal").unless(&["Killed"]),
        line(LLVM, "«LLVM ERROR:» Unsupported calling convention").if_amd().unless(&["out of memory", "inconsistency in registered", "operation destroyed", "already exists", "llvm.amdgcn"]),
        line("pytorch/pytorch#83795", "fatal «error: error in backend»: Cannot select").if_amd(),
        line(LLVM, "error: «Illegal instruction detected»: Operand has incorrect register class.").if_amd(),
        line(LLVM, "clang: error: clang frontend «command failed due to signal»").if_amd().unless(&["Killed"]),
        line(LLVM, "error: «ran out of registers during register allocation»").if_amd(),
    ]).vague(),
    symptom(&[cause(TARGET_LACKS_FEATURE, Any, "the source has inline assembly that one of the build's targets does not take", "narrow the list of targets to those that the project supports")], &[
        line(LLVM, "<inline asm>:1:2: error: «invalid operand for instruction»").if_amd().with(&[&["error"]]),
    ]).vague(),
    symptom(&[cause(PATH_HAS_SPACE, Windows, "hipcc split a path at the space in Program Files", "install ROCm in a folder without a space, or call its clang++ directly")], &[
        line(REPORTS, "«'C:\\Program' is not recognized» as an internal or external command").if_amd(),

        line(LLVM, "C:\\a\nclang: error: «no such file or directory: 'Files»\\AMD\\ROCm'").if_amd(),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "the distribution's hardening flags reach the GPU's compiler, which does not take them", "remove that flag from CFLAGS and CXXFLAGS, or put -Xarch_host before it")], &[
        line(LLVM, "error: option 'cf-protection=return' «cannot be specified on this target»").if_amd(),
        line(LLVM, "clang: error: unsupported option '-fzero-call-used-regs=used-gpr' «for target 'amdgcn»-amd-amdhsa'").with(&[&["error"]]),
        line("llvm/llvm-project#62066", "LLVM ERROR: «unsupported libcall legalization»").if_amd(),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "ROCm's clang does not find its OpenMP headers or runtime", "install ROCm's openmp-extras-dev, or the distribution's libomp || {prepend LD_LIBRARY_PATH={rocm}/llvm/lib}")], &[
        line(CLANG, "fatal error: «'omp.h' file not found»").if_amd(), line(CLANG, "ld.lld: error: «unable to find library -lomp»").if_amd(), line(GCC, "ld: «cannot find -lomp»").if_amd(),
    ]).vague(),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "this hipcc is a Perl script, and one of its modules is not installed", "{install libfile-which-perl liburi-encode-perl libfile-basedir-perl / perl-File-Which perl-URI-Encode perl-File-BaseDir / perl-file-which perl-uri-encode perl-file-basedir}")], &[
        line("ROCm/HIP@f941b38e8", "Can't locate File/Which.«pm in @INC» at /opt/rocm/bin/hipcc line 3").if_amd(),
    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Any, "clang cannot run one of the LLVM tools that HIP needs, such as lld or clang-offload-bundler", "use ROCm's own clang, or install those tools in the version of this one")], &[
        line("llvm-toolchain 19.1.7", "clang: error: «unable to execute command: Executable» \"lld\" doesn't exist!").if_amd(),
        line(LLVM, "clang: error: «unable to execute command: posix_spawn» failed: No such file or directory").if_amd(),
    ]),
    symptom(&[
        cause(DEVICE_LIBRARIES_MISSING, Any, "the GPU code was linked without ROCm's device libraries, or with those of another release", "use the compiler and device libraries of one ROCm, without -nogpulib")
            .when(&[Near(&["__ocml", "__ockl", "__oclc"])]),
        cause(WRONG_COMPILER, Any, "GPU code calls a function of another file, which needs relocatable device code", "compile and link with -fgpu-rdc, or define the function in a header"),
    ], &[
        line("lld 22.1.8", "lld: error: «undefined hidden symbol»: f(int)\nclang: error: amdgcn-link command failed").if_amd(),
        line("lld 22.1.8", "lld: error: «undefined protected symbol»: v"), line("merzlab/QUICK#344", "lld: error: undefined symbol: v\n>>> «referenced by lto.tmp»:(k())").if_amd(), line("lld 22.1.8", "lld: error: «undefined symbol: __oc»ml_sqrt_f32"),
    ]).vague(),
    symptom(&[cause(KERNEL_TOO_LARGE, Any, "a kernel needs more stack than the GPU gives a thread, as unoptimised code often does", "build with -O2, or make its local arrays smaller || for a Triton kernel, choose another back end")], &[
        line("vllm-project/vllm#9319", "error: a.py:211:0: «stack frame size (»164332) exceeds limit (131056) in function 'k'").with(&[&["error"], &["exceeds limit"]]).if_amd(),
        line("ahrefs/ocannl#533", "«[UpdateScratch] scratch_size overflow»!"),
    ]),
    symptom(&[cause(CUDA_BUILD, Any, "PyTorch's sources were not translated to HIP before the build", "run `python tools/amd_build/build_amd.py`, and build again")], &[
        line("pytorch 2.6.0", "CMake Error: File c10/hip/impl/«hip_cmake_macros.h.in does not» exist."), line("pytorch 2.6.0", "CMake Error: File ATen/hip/«HIPConfig.h.in does not» exist."),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "HIP_PLATFORM has a value that this HIP does not know", "{unset HIP_PLATFORM}")], &[
        line(CLR, "«Unexpected HIP_PLATFORM»: hcc"), line("ROCm/legacy-rocm-build#1399", "error: «unknown HIP_PLATFORM» = 'clang'"),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "the file uses HIP without its header", "include <hip/hip_runtime.h> there, or build without the HIP back end")], &[
        line("ROCm/MIVisionX#1725", "Flip.cpp:271:13: error: «unknown type name 'hipError_t'»"),
        line("ROCm/MIVisionX#1725", "Flip.cpp:272:24: error: use of «undeclared identifier 'hipSuccess'»"),
    ]),
    symptom(&[cause(REMOVED_API, Any, "the source uses HCC, the compiler that ROCm 3.5 replaced with clang", "update the project, or port that code to HIP")], &[
        line("ROCm/hipDNN#49", "a.cpp:983:5: error: use of «undeclared identifier 'hc'»").if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Linux, "Bazel's toolchain does not list the include folder of this ROCm's clang, or knows it by another path",
        "set ROCM_PATH to ROCm's real folder, not a link to it, and run `bazel clean --expunge` || build with the ROCm release that the project names")], &[
        line("rocm-arch/tensorflow-rocm#36", "this rule is «missing dependency declarations» for the following files:\n  '/opt/rocm/llvm/lib/clang/14.0.0/include/stddef.h'").near(&["'/opt/rocm"]),
    ]),
    symptom(&[cause(TARGET_LACKS_FEATURE, Any, "the code, or the Triton that made it, uses an instruction that the compiler does not have for this target",
        "leave that target out, or upgrade the package that has the kernel, and Triton if it uses that")], &[
        line("llvm/llvm-project#174586", "LLVM ERROR: «Cannot select: intrinsic %llvm.amdgcn».buffer.wbinvl1"),
    ]),
    symptom(&[cause(CUDA_BUILD, Linux, "the build found a CUDA toolkit on this machine, and looks for NVIDIA's other libraries", "turn CUDA off in the build; for PyTorch, {set USE_CUDA=0}")], &[
        line("ROCm/TheRock#1503", "«Could NOT find NCCL» (missing: NCCL_INCLUDE_DIRS NCCL_LIBRARIES)").unless(&["-- Could"]).if_amd(),

    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Any, "the build names ROCm's compiler, which is not on PATH", "give its whole path, or {prepend PATH={rocm}/llvm/bin}")], &[
        line("ROCm/rocm-jax#400", "«Could not find compiler set in environment» variable CXX:\n\n amdclang++.").near(&["amdclang", "hipcc", "rocm"]),
        line(CMAKE, "The CMAKE_CXX_COMPILER:\n hipcc\n«is not a full path» and was not found in the PATH.").near(&["amdclang", "hipcc", "rocm"]),
        line(SHELL, "bash: «amdclang++: command not found»"),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "MSVC's options went to ROCm's clang++, which takes GCC's", "build every language with one kind of driver: all clang-cl, or all clang and clang++ || upgrade the project")], &[
        line("ROCm/TheRock#5175", "clang++: error: «no such file or directory: '/DWIN32»'"), line("ROCm/TheRock#5175", "clang++: error: «no such file or directory: '/EHsc»'").if_amd(),
        line(CMAKE, "«mixes Clang and MSVC» or some other CL compatible compiler tool.").if_amd(),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "this torch hands HIP sources to MSVC's driver, which does not know them", "upgrade torch || install ninja, which its builds of extensions then use")], &[
        line("pytorch/pytorch#187665", "error: «Don't know how to compile» a.hip").with(&[&[".hip"]]),
    ]),
    symptom(&[cause(TOOL_NOT_FOUND, Windows, "one of ROCm's programs is not on PATH, or not where the caller looks; newer releases keep clang in lib\\llvm\\bin",
        "{prepend PATH={rocm}\\bin} || for hipcc, point HIP_CLANG_PATH at the folder of clang++.exe")], &[
        line("ROCm/TheRock#410", "'D:\\rocm\\bin\\clang++' «is not recognized as an internal» or external command").with(&[&["rocm", "ROCm"]]),
        line("cmd", "'hipInfo' is not «recognized as an internal or external» command").with(&[TOOLS]), line("PowerShell", "The term 'hipcc' «is not recognized as the name» of a cmdlet").with(&[TOOLS]),
    ]).vague(),
    symptom(&[cause(ROCM_NOT_FOUND, Any, "the sources were fetched without their submodules, which hold parts of ROCm", "git submodule update --init --recursive || for TheRock, run build_tools/fetch_sources.py")], &[
        line(FLASH, "AssertionError: csrc/composable_kernel «is missing, please use source distribution» or git clone").with(&[&["aiter", "composable_kernel"]]),
        line(AITER, "AssertionError: «CK is needed by aiter», please make sure clone by"), line("Dao-AILab/flash-attention#1105", "fatal «error: 'fmha_»bwd.hpp' file not found").with(&[&["not found"]]),
        line("ROCm/TheRock#4950", "ninja: error: '/TheRock/base/half/CMakeLists.txt', needed by '«compile_commands_fragment_»rocm-half.json', missing and no known rule").with(&[&["missing"]]),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "the source uses the warp's _sync functions, which HIP has by default only from ROCm 7.0",
        "use a newer ROCm || on ROCm 6.2 to 6.4, add -DHIP_ENABLE_WARP_SYNC_BUILTINS to the compiler's flags")], &[
        line("alpaka-group/alpaka#2646", "error: «use of undeclared identifier '__»activemask'").with(&[&["_sync'", "'__activemask'", "'__syncwarp'", "'__match_a"]]).if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "the source relies on a standard header that it does not include; HIP's headers bring in fewer of them from ROCm 7.0",
        "include that header in the file, such as <cassert> or <cstring>, or update the project").only(&[Says(&["generated when compiling for gfx"]), Not(&Before(7, 0))])], &[
        line("ORNL/ReSolve#404", "a.cpp:72:5: error: use of «undeclared identifier 'assert'»\n1 error generated when compiling for gfx942."),
        line(CLANG, "a.cpp:72:5: error: no member named «'memcpy' in namespace 'std'»\n1 error generated when compiling for gfx942."),
    ]).vague(),
    symptom(&[cause(HOST_TOOLCHAIN, Windows, "this HIP SDK's hipcc and hipconfig are Perl scripts, which need Perl and their own folder", "install Perl || call hipcc.bin.exe or clang++ by its whole path")], &[
        line("ROCm/legacy-rocm-build#3817", "hipcc\n«'perl' is not recognized» as an internal or external command").if_amd(),
        line("ggml-org/llama.cpp#2843", "C:\\a\n«Can't open perl script» \".//hipconfig.pl\": No such file or directory").with(&[&["hip"]]),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Any, "CMake's HIP language is not enabled, or this CMake is older than 3.21 and lacks it", "add enable_language(HIP) to the top CMakeLists.txt || upgrade CMake")], &[
        line(CMAKE, "Missing variable «is:\nCMAKE_HIP_»COMPILE_OBJECT"), line(CMAKE, "Could not find cmake module «file: CMakeDetermineHIP»Compiler.cmake"),
    ]),
    symptom(&[cause(TARGET_NOT_COMPILED, Any, "the list of targets has the wrong separator, or a shell split it at the semicolon", "quote it, as in \"gfx90a;gfx942\"; `rocmkit targets` writes each syntax")], &[
        line(CLANG, "clang++: error: invalid target ID 'gfx90a,gfx942'«; format is a processor» name").with(&[&[",gfx", ";gfx"]]).unless(&["--offload-arch=", "_TARGETS="]),
        line(SHELL, "«bash: gfx»942: command not found").with(&[&["command not found"]]),
    ]).root(),
    symptom(&[cause(MEMORY_LIMIT, Linux, "the system killed the compiler for lack of memory; GPU kernels can take several GB for each job", "{set MAX_JOBS=4}, and build for your own GPU's target alone")
        .when(&[Says(&["--offload-arch", "hipcc", ".hip", "amdgcn", "fmha_"])])], &[
        line(CLANG, "hipcc\nclang++: error: «unable to execute command: Killed»"),
    ]).vague(),
];
