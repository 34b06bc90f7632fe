//! Allowlists in programs, and which lists an allowlist binds.

use crate::check;

const BUILD: (&str, &str) = ("CMakeLists.txt", "set(GPU_TARGETS gfx90a gfx942 gfx950)");

#[test]
fn a_programs_allowlist_is_held_to_the_build() {
    for (path, text) in [
        (
            "pkg/hip_utils.py",
            "PKG_SUPPORTED_ROCM_ARCHS = [\"gfx90a\", \"gfx942\"] @",
        ),
        (
            "pkg/a.py",
            "def check_device():\n    allowed_archs = ('gfx90a', @\n        'gfx942')",
        ),
        (
            "src/a.cpp",
            "static const std::vector<std::string> supported_archs = {\"gfx90a\", \"gfx942\"}; @",
        ),
        (
            "src/a.h",
            "#define SUPPORTED_ARCHS \"gfx90a;gfx942\" @\nint n;",
        ),
        (
            "a/b/c/rocm_compute_capability.h",
            "class RocmComputeCapability {\n public:\n  static constexpr absl::string_view kSupportedGfxVersions[]{\n      \"gfx90a\",  // MI200 @\n      \"gfx942\"};\n};",
        ),
        (
            "src/Context.cpp",
            "bool Context::ckSupported() {\n#ifdef USE_ROCM\n  static const Names supported_archs = {\n    \"gfx90a\", \"gfx942\" @\n  };\n#endif\n}",
        ),
    ] {
        let report = check(&[
            BUILD,
            (path, &text.replace('@', "//~ warning target-dropped")),
        ]);
        let message = report.findings()[0].message();
        assert!(message.ends_with("lacks gfx950, which `GPU_TARGETS` at CMakeLists.txt:1 builds"));
    }
}

#[test]
fn a_typo_in_a_program() {
    check(&[
        (
            "pkg/a.py",
            "SUPPORTED_ROCM_ARCHS = [\"gfx942\", \"gfx95O\"] //~ error target-typo",
        ),
        (
            "src/a.cc",
            "const char* kSupportedArchs[] = {\"gfx924\"}; //~ error target-typo",
        ),
        (
            "src/a_test.cc",
            "const char* kSupportedArchs[] = {\"gfx924\"};",
        ),
    ]);
}

#[test]
fn what_is_no_allowlist_of_the_whole_project() {
    check(&[
        BUILD,
        (
            "src/a.h",
            "const char* kMI300Series[] = {\"gfx942\"};\n// supported_archs = {\"gfx942\"}\nbool b = is_supported_arch(\"gfx942\");",
        ),
        (
            "pkg/a.py",
            "_ON_MI3XX = ['gfx942']\nMX_SUPPORTED_ARCHS = ['gfx950']",
        ),
        (
            "pkg/b.py",
            "SUPPORTED_ARCHS = ['gfx90a', 'gfx942']\nif new: SUPPORTED_ARCHS.append(newest)",
        ),
        ("pkg/c.py", "SUPPORTED_ARCHS = ['gfx90a', 'gfx942', *more]"),
        ("pkg/ops/attention/flash.py", "SUPPORTED_ARCHS = ['gfx950']"),
        (
            "src/b.h",
            "bool is_supported_mfma() {\n  Set supported_archs{\"gfx942\", \"gfx950\"}; //~ note target-dropped\n}",
        ),
    ]);
}

#[test]
fn two_allowlists_that_differ() {
    let cmake = (
        "aten/CMakeLists.txt",
        "set(CK_GEMM_SUPPORTED_ARCHS gfx90a gfx942 gfx950)",
    );
    let program = |name: &str, targets: &str| {
        format!("bool Context::{name}Supported() {{\n  Names supported_archs = {{{targets}\n}}")
    };
    let stale = program(
        "ckGemm",
        "\"gfx942\", \"gfx950\"}; //~ warning list-mismatch",
    );
    let other = program("ckSdpa", "\"gfx942\"};");
    check(&[cmake, ("aten/Context.cpp", &format!("{stale}\n{other}"))]);
    check(&[
        cmake,
        (
            "aten/Context.cpp",
            &program("ck", "\"gfx90a\", \"gfx942\", \"gfx950\"};"),
        ),
    ]);
    check(&[
        ("setup.py", "SUPPORTED_ARCHS = ['gfx942', 'gfx950']"),
        (
            "pkg/a.py",
            "SUPPORTED_ARCHS = ['gfx942'] //~ warning list-mismatch",
        ),
    ]);
    check(&[
        ("a/CMakeLists.txt", "set(SUPPORTED_ARCHS gfx942 gfx950)"),
        ("b/CMakeLists.txt", "set(SUPPORTED_ARCHS gfx1100)"),
    ]);
}

#[test]
fn an_allowlist_binds_only_the_builds_that_pass_through_it() {
    check(&[
        ("lib/CMakeLists.txt", "set(SUPPORTED_ARCHS gfx942 gfx950)"),
        (
            "a.sh",
            "ARCH=gfx1100 //~ warning target-dropped\ncmake -DGPU_TARGETS=$ARCH",
        ),
        ("b.sh", "hipcc --offload-arch=gfx1100 k.hip"),
        (
            "c.sh",
            "set -o pipefail\nGPU_TARGETS=gfx1100\nhipcc --offload-arch=$GPU_TARGETS k.hip",
        ),
        ("demo/CMakeLists.txt", "set(GPU_TARGETS gfx1100)"),
    ]);
}

#[test]
fn an_override_is_meant_to_differ_from_its_default() {
    check(&[
        ("Dockerfile", "ARG GPU_TARGETS=gfx90a;gfx942;gfx1100"),
        (
            "a.sh",
            "docker build --build-arg GPU_TARGETS='gfx942;gfx950' .",
        ),
        (
            "b.sh",
            "docker build --build-arg=\"GPU_TARGETS=gfx942;gfx924\" . //~ error target-typo",
        ),
        (
            ".github/workflows/a.yml",
            "with:\n  build-args: |\n    GPU_TARGETS=gfx942;gfx1200",
        ),
    ]);
}
