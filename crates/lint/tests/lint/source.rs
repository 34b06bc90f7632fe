//! The rules for HIP source.

use crate::{check, check_with, on};

#[track_caller]
pub(crate) fn hip(text: &str) {
    check(&[("k.hip", text)]);
}

/// One kernel body each, and whether it needs `warpSize` to be a constant.
const STATEMENTS: &[(&str, bool)] = &[
    ("constexpr int n = 256 / warpSize;", true),
    ("static constexpr int n{warpSize};", true),
    ("static_assert(warpSize >= 32, \"\");", true),
    ("if constexpr (warpSize == 64) { p[0] = 1; }", true),
    ("__shared__ float tile[4][warpSize + 1];", true),
    (
        "const int n = 1024 / warpSize; __shared__ int tile[n];",
        true,
    ),
    ("p[0] = sum<int, warpSize>(1);", true),
    ("p[0] = sum<int, (256 / warpSize)>(1);", true),
    ("Tile<Tile<int, warpSize>, 2> tile;", true),
    ("enum { Lanes = warpSize };", true),
    ("switch (p[0]) { case warpSize: break; }", true),
    ("int lane = p[0] % warpSize;", false),
    ("const int n = 256 / warpSize; p[n] = 0;", false),
    ("for (int i = 0; i < warpSize; i++) p[i] = i > 2;", false),
    ("if (p[0] < warpSize && p[1] > 0) p[warpSize] = 0;", false),
    ("p[0] = p[1] < warpSize >> 1;", false),
    ("p[0] = p[1] < warpSize ? 1 : p[2] > 3;", false),
    (
        "p[0] = static_cast<int>(warpSize) + sum<int, 2>(warpSize);",
        false,
    ),
    ("if constexpr (sizeof(int) == 4) p[0] = warpSize;", false),
    ("if (p[0]) p[1] = 0; else p[warpSize] = 0;", false),
    (
        "constexpr int warpSize = 32; __shared__ int tile[warpSize];",
        false,
    ),
    (
        "auto f = [&](int i) { return i % warpSize; }; p[0] = f(1);",
        false,
    ),
];

fn kernel(body: &str) -> String {
    format!("__global__ void k(int* p) {{ {body} }}")
}

#[test]
fn warp_size_as_a_constant() {
    for (body, breaks) in STATEMENTS {
        hip(&(kernel(body)
            + if *breaks {
                " //~ error warp-size-constant"
            } else {
                ""
            }));
    }
}

/// Clang says which of the statements compile when `warpSize` is a run-time value.
mod needs_clang {
    use std::process::Command;

    const PRELUDE: &str = "#define __global__ __attribute__((global))
        #define __device__ __attribute__((device))
        #define __shared__ __attribute__((shared))
        template <class T, int N> __device__ T sum(T x) { return x; }
        template <class T, int N> struct Tile {};";

    #[test]
    #[ignore = "needs clang"]
    fn clang_agrees_on_what_needs_a_constant() {
        let dir = tempfile::tempdir().unwrap();
        let compiles = |declaration: &str, body: &str| {
            let source = format!("{PRELUDE}\n{declaration}\n{}", super::kernel(body));
            let flags = "-x hip -nogpuinc -nogpulib --offload-device-only --offload-arch=gfx942 -fsyntax-only";
            let mut clang = Command::new("clang-22");
            clang
                .args(flags.split(' '))
                .arg(testkit::write(dir.path(), "k.hip", source));
            clang.output().unwrap().status.success()
        };
        for (body, breaks) in super::STATEMENTS {
            assert!(compiles("constexpr int warpSize = 64;", body), "{body}");
            assert_eq!(
                !compiles("__device__ int warpSize;", body),
                *breaks,
                "{body}"
            );
        }
    }
}

#[test]
fn constants_outside_functions() {
    hip("
const int kLanes = warpSize; //~ error warp-size-constant
template <int W = warpSize> __device__ void f(); //~ error warp-size-constant
__global__ void __launch_bounds__(4 * warpSize) k() {} //~ error warp-size-constant
__device__ int shuffle(int x, int width = warpSize) { return x; }
struct Props { int warpSize; };
void h(hipDeviceProp_t* p, Props q) { dim3 block(p->warpSize, q.warpSize); }
void g(int warpSize) { dim3 block(warpSize); }
void after() { dim3 block(warpSize); } //~ error host-wave-size
#if warpSize == 64 //~ error warp-size-constant
#endif");
}

#[test]
fn comments_strings_and_dead_branches_are_not_findings() {
    hip(r#"
// constexpr int a = warpSize; \
   constexpr int b = warpSize;
/* __AMDGCN_WAVEFRONT_SIZE
#endif */
const char* s = "prop.gcnArch \" hipblasDatatype_t";
const char* r = R"x(
constexpr int c = warpSize; )" )x";
int n = 1'000; char q = '"';
#if 0
it's constexpr int d = warpSize;
#elif defined(__CUDACC__) || defined(__HIP_PLATFORM_NVIDIA__)
constexpr int e = warpSize;
#else
constexpr int f = warpSize; //~ error warp-size-constant
#endif
#if not defined(USE_ROCM) and SOMETHING
constexpr int g = warpSize;
#endif
#ifdef GGML_USE_HIP
#else
constexpr int h = warpSize;
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
constexpr int i = warpSize;
#endif
#if SOMETHING || __has_include(<x.h>)
constexpr int j = warpSize; //~ error warp-size-constant
#endif"#);
}

#[test]
fn a_macro_is_followed_through_includes() {
    let report = check(&[
        (
            "csrc/compat.h",
            "#ifndef USE_ROCM\n#define WARP_SIZE 32\n#else\n#define WARP_SIZE warpSize\n#endif",
        ),
        (
            "csrc/tiles.h",
            "#include \"compat.h\"\n#define WAVES (256 / WARP_SIZE)",
        ),
        (
            "csrc/moe/a.cu",
            "#include \"../tiles.h\"
__global__ void k() { __shared__ int x[WAVES]; } //~ error warp-size-constant
void launch() { k<<<1, WARP_SIZE>>>(); } //~ error host-wave-size
#undef WARP_SIZE
#define WARP_SIZE 32
void fixed() { k<<<1, WARP_SIZE>>>(); }",
        ),
        ("csrc/b.cu", "#include \"compat.h\"\n#include \"part.CUH\""),
        (
            "csrc/part.CUH",
            "void part() { dim3 block(WARP_SIZE); } //~ error host-wave-size",
        ),
        ("other/compat.h", "#define WARP_SIZE 32"),
        (
            "other/b.cu",
            "#include \"compat.h\"\nconstexpr int n = WARP_SIZE;",
        ),
    ]);
    assert_eq!(
        report.findings()[1].evidence()[1],
        "`WARP_SIZE` comes from `warpSize` at csrc/compat.h:4"
    );
}

#[test]
fn a_wave_size_chosen_by_target_is_for_the_device_only() {
    hip("
#if defined(__gfx90a__) || defined(__gfx942__)
#define IS_BIG
#endif
#ifdef IS_BIG
#define WAVE_SIZE 64
constexpr int kWarpSize = 64;
#else
#define WAVE_SIZE 32
constexpr int kWarpSize = 32;
#endif
__host__ __device__ constexpr int warp_size() {
#ifdef __GFX9__
  return 64;
#else
  return 32;
#endif
}
constexpr int kThreads = 4 * kWarpSize;
template <int N> __global__ void k() { __shared__ int x[WAVE_SIZE]; constexpr int n = warp_size(); }
MY_INLINE int unknown_side() { return WAVE_SIZE; }
#define LAUNCH(n) k<n><<<1, WAVE_SIZE>>>() //~ note host-wave-size
template <class T> void launch(hipStream_t s) {
  dim3 block{WAVE_SIZE, 4}; //~ error host-wave-size
  hipLaunchKernelGGL(k<1>, 1, kThreads, 0, s); //~ error host-wave-size
  int rows = 256 / warp_size(); //~ error host-wave-size
  each([=] __device__ (int i) { return i % WAVE_SIZE; });
#ifdef __HIP_DEVICE_COMPILE__
  int unseen = WAVE_SIZE;
#endif
}");
}

#[test]
fn a_host_overload_or_a_fixed_width_is_fine() {
    hip("
struct Utils {
  static __host__ int get_warp_size() { return props().warpSize; }
  static __device__ constexpr int get_warp_size() {
#ifdef __GFX9__
    return 64;
#else
    return 32;
#endif
  }
};
#define WARP_SIZE Utils::get_warp_size()
#define TILE_WARP_SIZE 32
void launch() { k<<<TILE_WARP_SIZE, WARP_SIZE>>>(); }");
}

#[test]
fn branches_that_each_open_a_function_do_not_nest() {
    hip("
#ifdef FAST
__global__ void k(int a) {
#else
__global__ void k() {
#endif
  int n = warpSize;
}
void launch() { k<<<1, warpSize>>>(); } //~ error host-wave-size");
}

#[test]
fn the_wavefront_macro() {
    hip("
#define WAVE __AMDGCN_WAVEFRONT_SIZE //~ error wavefront-size-macro
#if __AMDGCN_WAVEFRONT_SIZE__ == 64 //~ error wavefront-size-macro
#endif
#ifdef __AMDGCN_WAVEFRONT_SIZE //~ warning wavefront-size-macro
int a = __AMDGCN_WAVEFRONT_SIZE;
#else
int a = 64;
#endif
#ifdef __AMDGCN_WAVEFRONT_SIZE
static_assert(__AMDGCN_WAVEFRONT_SIZE > 0);
#endif
#if HIP_VERSION_MAJOR < 7
int b = __AMDGCN_WAVEFRONT_SIZE;
#endif
void launch() { k<<<1, WAVE>>>(); } //~ error host-wave-size");
    hip("
#ifndef __AMDGCN_WAVEFRONT_SIZE
#ifdef __GFX9__
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#endif
__device__ int lanes() { return __AMDGCN_WAVEFRONT_SIZE; }");
}

#[test]
fn sources_that_only_a_cuda_build_compiles_are_skipped() {
    let fault = "#include \"compat.h\"\nconstexpr int n = WARP_SIZE;";
    check(&[
        (
            "CMakeLists.txt",
            "set(SRC both.cu)\nif(GPU_LANG STREQUAL \"CUDA\")\n  list(APPEND SRC \"only.cu\" both.cu)\nendif()",
        ),
        ("compat.h", "#define WARP_SIZE warpSize"),
        (
            "both.cu",
            &format!(
                "{fault} //~ error warp-size-constant\n#ifndef USE_ROCM\n#include \"dead.cuh\"\n#endif"
            ),
        ),
        ("only.cu", &format!("#include \"only.cuh\"\n{fault}")),
        ("only.cuh", fault),
        ("dead.cuh", fault),
    ]);
}

#[test]
fn removed_names() {
    check(&[
        (
            "a.cpp",
            "
int arch(hipDeviceProp_t& p) { return p.gcnArch; } //~ error removed-api
const char* name(hipDeviceProp_t* p) { int gcnArch = 0; return p->gcnArchName + gcnArch; }
static hipblasDatatype_t convert(int type); //~ error removed-api
#define cudaDataType_t hipblasDatatype_t //~ error removed-api
cudaDataType_t type;
#if HIP_VERSION >= 60500000
hipDataType now;
#else
hipblasDatatype_t before;
#endif
#if MY_ROCM_VERSION < 7
hipblasComplex old;
#endif",
        ),
        (
            "b.cpp",
            "typedef hipDataType hipblasDatatype_t;\nhipblasDatatype_t shimmed;",
        ),
    ]);
}

#[test]
fn the_memory_type_of_hips_pointer_attributes() {
    hip("
bool a(void* p) {
  hipPointerAttribute_t first, second;
  return first.memoryType == second.type; //~ error removed-api
}
int b(const hipPointerAttribute_t* found) { return found->memoryType; } //~ error removed-api
int c(cudaPointerAttributes first, Own* found) { return first.memoryType + found->memoryType; }
int d(hipPointerAttribute_t& a, Pool pool) {
#if HIP_VERSION_MAJOR < 6
  return a.memoryType;
#endif
  return pool.a.memoryType;
}");
}

#[test]
fn the_old_platform_macro() {
    let test = "#ifdef __HIP_PLATFORM_HCC__\n#endif";
    hip("
#ifndef __HIP_PLATFORM_HCC__ //~ error removed-api
#endif
#if defined(__HIP_PLATFORM_HCC__) && FAST //~ error removed-api
#endif
#if defined(__HIPCC__) || defined(__HIP_PLATFORM_HCC__) || defined(MY_AMD)
#endif
#if defined(__HIP_PLATFORM_HCC__)
#elif defined(__HIP_PLATFORM_AMD__)
#endif");
    for definer in [
        (
            "CMakeLists.txt",
            "add_compile_definitions(__HIP_PLATFORM_HCC__)",
        ),
        (
            "tools/flags.py",
            "macros.append(('__HIP_PLATFORM_HCC__', '1'))",
        ),
        (
            "compat.h",
            "#ifndef __HIP_PLATFORM_HCC__\n#define __HIP_PLATFORM_HCC__\n#endif",
        ),
    ] {
        check(&[definer, ("a.cpp", test)]);
    }
}

#[test]
fn an_older_release_makes_warnings_of_later_removals() {
    let text = "constexpr int n = warpSize; //~ warning warp-size-constant
int a = p.gcnArch; //~ error removed-api
hipblasDatatype_t t; //~ warning removed-api";
    check_with(&on("6.4"), &[("k.hip", text)]);
}

#[test]
fn linking_rocm_smi() {
    let files = [
        (
            "CMakeLists.txt",
            "# rocm_smi64
find_package(rocm_smi REQUIRED) //~ warning links-rocm-smi
target_link_libraries(app
  PRIVATE rocm_smi64) //~ warning links-rocm-smi
message(STATUS \"no rocm_smi here\")",
        ),
        ("Makefile", "LIBS = -lrocm_smi64 //~ warning links-rocm-smi"),
        (
            "setup.py",
            "Extension(libraries=['rocm_smi64']) //~ warning links-rocm-smi\nrun('rocm_smi.py')",
        ),
        (
            "either/CMakeLists.txt",
            "if(NEW)\nlink_libraries(amd_smi)\nelse()\nlink_libraries(rocm_smi64)\nendif()",
        ),
        (
            "smi.c",
            "#include <rocm_smi/rocm_smi.h> //~ warning links-rocm-smi",
        ),
    ];
    check(&files);
    check_with(
        &on("10.1"),
        &[("Makefile", "LIBS = -lrocm_smi64 //~ error links-rocm-smi")],
    );
}

#[test]
fn rocm_smi_as_a_fallback_in_a_file_of_its_own() {
    check(&[
        ("smi/new.cc", "#include \"amd_smi/amdsmi.h\""),
        ("smi/old.cc", "#include \"rocm_smi/rocm_smi.h\""),
        (
            "tool/main.cc",
            "#include \"rocm_smi/rocm_smi.h\" //~ note links-rocm-smi",
        ),
    ]);
}

#[test]
fn a_mark_waives_one_code_on_one_line() {
    hip("
// rocmkit: allow(warp-size-constant)
constexpr int a = warpSize;
constexpr int b = warpSize; // rocmkit: allow(removed-api, warp-size-constant)
constexpr int c = warpSize; // rocmkit: allow(removed-api) //~ error warp-size-constant");
}

#[test]
fn names_outlive_their_namespace_but_not_their_macro() {
    check(&[
        ("own.h", "namespace lib {\nconstexpr auto warpSize = 32;\n}"),
        ("own.hip", "#include \"own.h\"\nconstexpr int n = warpSize;"),
        (
            "wave.h",
            "namespace lib {\n#ifdef __GFX9__\nconstexpr int kWaveSize = 64;\n#else\nconstexpr int kWaveSize = 32;\n#endif\n}",
        ),
        (
            "k.hip",
            "#include \"wave.h\"
#define LAUNCH() { int warpSize = ask(); dim3 block(warpSize); }
void a() { dim3 block(warpSize); } //~ error host-wave-size
Tensor GEMM(int n) { n /= lib::kWaveSize; } //~ error host-wave-size",
        ),
    ]);
}
