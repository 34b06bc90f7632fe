//! Errors of compiling and linking HIP source, most of it ported from CUDA.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::cause;

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(VERSION_MISMATCH, Any, "HIP marks hipError_t as nodiscard, and the build turns that warning into an error", "cast the result to void || add -Wno-unused-result -Wno-unused-value to the compiler's flags")], &[
        line("pytorch/pytorch#62511", "c10/hip/a.h:123:7: «error: ignoring return value» of function declared with 'nodiscard' attribute").with(&[&["nodiscard"]]).near(&["hip"]),
    ]).vague(),
    symptom(&[cause(WRONG_COMPILER, Any, "GPU code calls a function that is only for the host, or the reverse; clang checks that more strictly than nvcc", "mark the function __host__ __device__, or guard the call || update the project")], &[
        line("llvm/llvm-project#117831", "a.hip:10:9: note: candidate function not viable: «call to __host__ function from» __global__ function").if_amd(),
        line(LLVM, "a.hip:10:9: note: candidate function not viable: «call to __device__ function from» __host__ function").if_amd(),
        line(LLVM, "a.hip:10:9: «error: reference to __host__» function 'f' in __device__ function").if_amd(),
        line(LLVM, "a.hip:10:9: «error: reference to __device__» function 'f' in __host__ function").if_amd(),
        line("AdaptiveCpp/AdaptiveCpp#106", "error: in function f: «unsupported call to variadic function» printf").if_amd(),
    ]).bare(),
    symptom(&[cause(WRONG_COMPILER, Any, "a variable on the GPU has a constructor, which clang refuses and nvcc takes; or a file for the host alone is compiled as HIP",
        "give the type an empty __device__ constructor || link the host's files with CMake's hip::host, not hip::device")], &[
        line("ROCm/hip#2315", "error: «initialization is not supported for __shared__» variables.").if_amd(),
        line("ROCm/hip#2562", "error: dynamic «initialization is not supported for __device__», __constant__, __shared__, and __managed__ variables.").if_amd(),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "HIP's cooperative groups lack a function that CUDA's have", "use a newer ROCm, or update the project")], &[
        line("deepspeedai/DeepSpeed#3548", "a_hip.h:355:46: error: no member named 'shfl_xor' «in 'cooperative_groups»::thread_block_tile<64>'").with(&[&["error"]]).if_amd(),
        line(LLVM, "a.hip:3:1: error: no member named 'reduce' in «namespace 'cooperative_groups»'").with(&[&["error"]]).if_amd(),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "the extension was written for another torch, whose hipify gave other names", "update the extension || use the torch that it names")], &[
        line("ROCm/xformers#30", "a.hip:100:27: error: no member named 'getCurrentHIPStream' «in namespace 'at::cuda»'").with(&[&["error"]]).if_amd(),
        line(LLVM, "a.hip:3:1: error: no member named 'HIPGuard' «in namespace 'c10::cuda»'").with(&[&["error"]]).if_amd(),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "a GNU dialect of C++ turns on __float128 in the standard library, and the GPU has no such type", "compile with -std=c++17, not gnu++17; for CMake, -DCMAKE_CXX_EXTENSIONS=OFF")], &[
        line("AdaptiveCpp/AdaptiveCpp#50", "error: «__float128 is not supported on this» target").if_amd(),
    ]),
    symptom(&[cause(TARGET_LACKS_FEATURE, Any, "the source uses textures, which MI300 and later do not have", "read plain memory there || leave that target out")], &[
        line("ROCm/legacy-rocm-build#3420", "error: 'tex2D' is unavailable: The «image/texture API not supported» on the device"),
    ]),
    symptom(&[cause(TARGET_LACKS_FEATURE, Any, "the address sanitiser for GPU code needs a target with xnack+", "name the target as gfx942:xnack+ || put -Xarch_host before -fsanitize")], &[
        line("ROCm/TheRock#6207", "clang++: «error: ignoring '-fsanitize»=address' option for offload arch 'gfx942' as it is not currently supported there.").with(&[&["gfx"]]),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "the host's code for 16-bit floats calls helpers that libgcc has only from GCC 12", "install GCC 12 or later || link with --rtlib=compiler-rt")], &[
        line("CHIP-SPV/chipStar#524", "undefined reference to `«__extendhfsf2»'").with(&[&["undefined"]]).if_amd(),
        line(GCC, "undefined reference to `«__truncsfhf2»'").with(&[&["undefined"]]).if_amd(), line(GCC, "undefined symbol: «__truncsfbf2»").with(&[&["undefined"]]).if_amd(),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "the compiler took an object file or a library for HIP source, as it does for every file after -x hip", "compile and link in separate steps || put -x none before those files")], &[
        line("ROCm/hip#2167", "a.o:5:32: error: «source file is not valid UTF-8»").with(&[&[".o:", ".a:", ".so:"]]).if_amd(),
        line("CHIP-SPV/chipStar#514", "a«.o:1:1: error: expected» unqualified-id").if_amd(), line(LLVM, "a«.a:1:1: error: expected» unqualified-id").if_amd(),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Linux, "the hip_bf16.h of an older ROCm, often the distribution's in /usr/include, defines its functions in every file", "remove the distribution's HIP headers || use ROCm 6.1 or later")], &[
        line("ggml-org/llama.cpp#15196", "ld.lld: error: «duplicate symbol: __float2bfloat16»(float)"), line(GCC, "ld: «multiple definition of `__float2bfloat16»(float)'"),
    ]),
    symptom(&[cause(WRONG_COMPILER, Any, "the GPU code of an object was not linked in: it was compiled with -fgpu-rdc or LTO, and the link step does not know of HIP",
        "link with ROCm's clang and -fgpu-rdc --hip-link, without LTO || update the project")], &[
        line("AMReX-Codes/pyamrex#605", "ld.lld: error: undefined «hidden symbol: __hip_gpubin»_handle_9aa2"), line(LLVM, "ld.lld: error: undefined «hidden symbol: __hip_fatbin»_9aa2"),
        line("ROCm/hip-tests#464", "ld.lld: error: «undefined symbol: __hip_fatbin»").with(&[&["lld"]]), line(GCC, "undefined «reference to `__hip_fatbin»'"),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "the system's C++ library is older than the one that ROCm's libraries were built with", "build with GCC 12 or later || install ROCm's packages for this distribution")], &[
        line("easybuilders/easybuild-easyconfigs#18277", "ld: /opt/rocm/lib/libhsa-runtime64.so.1: undefined reference to `std::condition_variable::wait()«@GLIBCXX_»3.4.30'").with(&[&["undefined reference"], &["/libhsa", "/libamd", "/libroc", "/libhip", "/libMIOpen"]]),
    ]),
    symptom(&[cause(WRONG_COMPILER, Windows, "MSVC compiled HIP's sources, as it does under CMake's Visual Studio generator", "configure a fresh folder with -G Ninja, and ROCm's clang as the compiler")], &[
        line("ggml-org/llama.cpp#22390", "C:\\ROCm\\include\\hip\\amd_detail\\math_fwd.h(130,16)«: error C2»065: 'pure': undeclared identifier").with(&[&["amd_detail", "include\\hip", "include/hip"]]),
    ]).vague(),
    symptom(&[
        cause(VERSION_MISMATCH, Any, "from ROCm 7.0, the run-time compiler no longer defines the standard types that this kernel relies on", "use a build of the software for ROCm 7").when(&[InLine(&["__hip_internal"])]),
        cause(ROCM_NOT_FOUND, Any, "the run-time compiler does not find clang's own headers", "{set LLVM_PATH=\"{rocm}/llvm\"} || install the clang that this comgr was built with"),
    ], &[
        line("ROCm/pytorch#2512", "error: unknown type name 'uint32_t'; «did you mean '__hip_internal»::uint32_t'?"),
        line("cupy/cupy#5633", "fatal error: «'__clang_hip_runtime_wrapper.h' file not» found"),
        line("darktable-org/darktable#16769", "fatal error: «malformed or corrupted AST file»: 'could not find file 'opencl-c-base.h' referenced by AST file '/tmp/comgr-f7/a.pch''").if_amd(),
    ]),
    symptom(&[cause(CUDA_BUILD, Any, "hipify-clang reads CUDA source, and so needs the headers of a CUDA toolkit", "pass --cuda-path || use hipify-perl").when(&[Says(&["hipify"])])], &[
        line("ROCm/HIPIFY#92", "hipify-clang\nerror: «cannot find CUDA installation; provide» its path via '--cuda-path'"),
    ]),
    symptom(&[
        cause(FEATURE_UNSUPPORTED, Any, "torch compiles with HIP's half-precision operators and conversions turned off, and the source or a header relies on them",
            "add -U__HIP_NO_HALF_OPERATORS__ -U__HIP_NO_HALF_CONVERSIONS__ to the flags || upgrade the project and ROCm").only(&[InLine(&["__half"])]),
        cause(VERSION_MISMATCH, Any, "this release of HIP lacks an operation on 16-bit floats that CUDA has, or defines one that the project defines too", "update the project || build with the ROCm release that it names"),
    ], &[
        line("ROCm/TheRock#7617", "error: no matching constructor for initialization of '«__half»2'").with(&[&["error: "], &["'__half", " __half"]]).if_amd(),
        line("ROCm/clr#90", "Half.h:530:22: error: no viable conversion from 'const half' to '«__hip_bfloat16»'").with(&[&["error: "], &["'__hip_bfloat16"]]).unless(&["unknown type name"]),
        line(LLVM, "a.hip:3:1: error: «invalid operands to binary expression» ('half' and 'half')").with(&[&["half'"]]).if_amd(),
        line("vllm-project/vllm#57494", "a.hip:319:5: error: «no matching function for call to 'atomic»Add'").if_amd(),
        line(LLVM, "a.hip:3:1: «error: redefinition of 'atomic»Add'").if_amd(),
    ]).vague(),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "HIP's list of exported symbols names some that it does not define, which lld 17 and later refuse", "link with -Wl,--undefined-version || use ROCm 6.2 or later")], &[
        line("ROCm/hip#3382", "ld.lld: error: «version script assignment of» 'hip_4.2' to symbol 'a' failed: symbol not defined").with(&[&["'hip_", "'ROCR_", "'amd_comgr"]]),
    ]),
    symptom(&[cause(HOST_TOOLCHAIN, Linux, "ROCm's linker searches /usr/lib, where this system keeps its 32-bit libraries", "put -L/usr/lib64 first || link with another linker")], &[
        line("madgraph5/madgraph4gpu#1037", "ld.lld: error: /usr/lib/libm.so «is incompatible with elf64»-x86-64").if_amd(),
    ]),
];
