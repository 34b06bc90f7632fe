//! An error needs evidence that a HIP compiler sees the line. In doubt, a finding is a note.

use crate::check;
use crate::source::hip;

const SHARED: &str = "#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#endif";
const CALL: &str = "__device__ int top(int v) { return __shfl_sync(0xffffffff, v, 31); }";
const WAVE: &str =
    "#ifdef __GFX9__\nconstexpr int kWarpSize = 64;\n#else\nconstexpr int kWarpSize = 32;\n#endif";

/// A file for CUDA and HIP.
#[track_caller]
fn shared(text: &str) {
    check(&[("k.cu", &format!("{SHARED}\n{text}"))]);
}

#[test]
fn a_file_that_only_nvidia_can_compile() {
    let ptx = r#"__device__ void f(int v) { asm("ld.global.nc.u32 %0, [%0];" : "=r"(v)); }"#;
    let amd = r#"__device__ void f(int v) { asm("v_mov_b32 %0, 0" : "=v"(v)); }"#;
    let (note, error) = (
        format!("{CALL} //~ note lane-mask-32"),
        format!("{CALL} //~ error lane-mask-32"),
    );
    shared(&format!("{ptx}\n{note}"));
    shared(&format!("#ifndef K_H\n#define K_H\n{ptx}\n{note}\n#endif"));
    shared(&format!("#include <cuda/barrier>\n{note}"));
    shared(&format!("#ifndef USE_ROCM\n{ptx}\n#endif\n{error}"));
    shared(&format!("#if HAS_PTX\n{ptx}\n#endif\n{error}"));
    shared(&format!("{amd}\n{error}"));
    let refusal = "#if !defined(USE_ROCM) && CUDA_ARCH < 1200\n#error \"needs SM12x\"\n#endif";
    check(&[
        ("a.cuh", &format!("{refusal}\n{note}")),
        ("moe_sm90a.cuh", &format!("{SHARED}\n{note}")),
    ]);
}

#[test]
fn a_signature_of_any_length() {
    let parameters = "float* a, ".repeat(400);
    hip(&format!(
        "{WAVE}
__global__ void k({parameters} Tile<size(4)> t) {{ *a = kWarpSize; }}
void launch({parameters} int n) {{ n = kWarpSize; }} //~ error host-wave-size"
    ));
}

#[test]
fn a_jinja_template() {
    hip(&format!(
        "{WAVE}\n{}",
        "{# it's a comment: { #}
__global__ void
{%- if dense %}
{{ name }}_dense(
{%- else %}
{{ name }}_sparse(
{%- endif %}
  Tile<size(4)> t) { t[0] = kWarpSize; }
void {{ name }}_launch() { dim3 block(kWarpSize); } //~ error host-wave-size"
    ));
}

#[test]
fn a_feature_macro_that_is_off_for_hip() {
    for definition in [
        "#ifdef USE_ROCM\n#define HAS_CLUSTERS false\n#else\n#define HAS_CLUSTERS true\n#endif",
        "#ifndef USE_ROCM\n#define HAS_CLUSTERS 1\n#endif",
        "#if defined(USE_ROCM)\n#define ON_AMD 1\n#endif\n#define HAS_CLUSTERS (!ON_AMD)",
    ] {
        let user =
            format!("#if HAS_CLUSTERS\n{CALL}\n#else\n{CALL} //~ error lane-mask-32\n#endif");
        shared(&format!("{definition}\n{user}"));
        check(&[
            (
                "features.h",
                &format!("#ifndef F_H\n#define F_H\n{definition}\n#endif"),
            ),
            ("k.hip", &format!("#include \"features.h\"\n{user}")),
        ]);
    }
    // The build may replace a default.
    let default = "#ifndef FAST\n#define FAST 0\n#endif\n#if FAST";
    hip(&format!("{default}\n{CALL} //~ error lane-mask-32\n#endif"));
    shared(&format!("{default}\n{CALL} //~ note lane-mask-32\n#endif"));
}

#[test]
fn a_template_counts_once_it_is_instantiated() {
    let template = |finding| {
        format!(
            "template <int N> {CALL} //~ {finding} lane-mask-32\n\
             template <class T> struct Sum {{ __device__ int run() {{ return top<1>(0); }} }};"
        )
    };
    let user = "__global__ void k() { Sum<int>().run(); }";
    shared(&template("note"));
    shared(&format!("{}\n{user}", template("error")));
    hip(&template("error"));
    check(&[
        ("sum.cuh", &format!("{SHARED}\n{}", template("error"))),
        ("k.cu", &format!("#include \"sum.cuh\"\n{user}")),
    ]);
}

#[test]
fn a_macro_counts_once_it_is_expanded() {
    check(&[
        (
            "compat.h",
            "#define OLD hipblasDatatype_t //~ note removed-api
#define USED hipblasDatatype_t //~ error removed-api",
        ),
        (
            "a.cpp",
            "USED type; // not OLD\n#ifndef USE_ROCM\nOLD other;\n#endif",
        ),
    ]);
}

#[test]
fn the_projects_own_warp_size() {
    for rows in [
        "constexpr int ROWS = warpSize / 8;",
        "#define ROWS (warpSize / 8)",
    ] {
        check(&[
            ("a.cuh", "constexpr unsigned warpSize = 32;"),
            ("b.cuh", &format!("#include \"a.cuh\"\n{rows}")),
            (
                "c.cuh",
                "#include \"b.cuh\"\nconstexpr int PASS = 2 * ROWS;",
            ),
            (
                "d.cuh",
                "#include \"c.cuh\"\nvoid launch() { constexpr int n = PASS + ROWS; }",
            ),
            (
                "e.cuh",
                "constexpr int n = warpSize; //~ note warp-size-constant",
            ),
        ]);
    }
}

#[test]
fn what_the_build_defines_is_the_projects_own() {
    let launch = format!("{WAVE}\nvoid launch() {{ dim3 block(kWarpSize); }}");
    for (targets, finding) in [
        ("gfx90a gfx942", ""),
        ("gfx942 gfx1100", " //~ error host-wave-size"),
        ("", " //~ note host-wave-size"),
    ] {
        let build = format!("add_definitions(-D__GFX9__)\nset(GPU_TARGETS {targets})");
        check(&[
            ("CMakeLists.txt", &build),
            ("k.hip", &format!("{launch}{finding}")),
        ]);
    }
    check(&[
        ("Makefile", "FLAGS = -D__AMDGCN_WAVEFRONT_SIZE=64"),
        ("k.hip", "__device__ int n = __AMDGCN_WAVEFRONT_SIZE;"),
    ]);
}

#[test]
fn an_assertion_counts_if_it_tells_32_from_64() {
    hip(&format!(
        "{WAVE}
void launch() {{
  static_assert(1024 % kWarpSize == 0);
  static_assert(kMaxThreads % kWarpSize == 0, \"whole waves\");
  static_assert(96 % kWarpSize == 0); //~ error host-wave-size
}}"
    ));
}

#[test]
fn a_macro_that_drops_its_cuda_argument() {
    let definition =
        "#ifdef USE_HIP\n#define HIP_OR_CUDA(h, c) h\n#else\n#define HIP_OR_CUDA(h, c) c\n#endif";
    let user = "__device__ int next(int v) {
  v = HIP_OR_CUDA(__shfl_down(v, 1), f(v, __shfl_down_sync(0xffffffff, v, 1)));
  return HIP_OR_CUDA(__shfl_sync(0xffffffff, v, 1), 0); //~ error lane-mask-32
}";
    shared(&format!("{definition}\n{user}"));
    check(&[
        ("control.h", definition),
        ("k.hip", &format!("#include <control.h>\n{user}")),
    ]);
}

#[test]
fn a_source_that_the_build_no_longer_lists() {
    let names = Vec::from_iter((0..8).map(|index| format!("src/op{index}.cu")));
    for (more, severity) in [
        ("", "note"),
        ("file(GLOB MORE src/other/*.cu)", "note"),
        ("list(APPEND SOURCES src/new/gemm.cu)", "note"),
        ("file(GLOB MORE src/old/*.cu)", "error"),
        ("list(APPEND SOURCES src/old/gemm.cu)", "error"),
    ] {
        let build = format!("set(SOURCES {})\n{more}", names.join(" "));
        let fault = format!("constexpr int n = warpSize; //~ {severity} warp-size-constant");
        let unit = format!("#include \"gemm.cuh\"\n{fault}");
        let mut files = Vec::from_iter(names.iter().map(|name| (&**name, "")));
        files.extend([
            ("CMakeLists.txt", &*build),
            ("src/old/gemm.cu", &unit),
            ("src/old/gemm.cuh", &fault),
            ("format.ps1", "clang-format *.cu"),
            ("tools/generate.py", "render('templates/sum.cu')"),
            (
                "templates/sum.cu",
                "int n = p.gcnArch; //~ error removed-api",
            ),
        ]);
        check(&files);
    }
}
