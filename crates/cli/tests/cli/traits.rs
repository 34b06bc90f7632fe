//! Made-up packages, each with one trait of a real one. `corpus.rs` has the real ones.

use crate::support::Scratch;

/// XLA's array and the message beside it, after a shorter array of the same form.
const XLA: &str = r#"
    struct view { unsigned long size; const char *text; };
    const struct view family[] = {{6, "gfx942"}, {6, "gfx950"}, {0, 0}};
    const struct view list[] = {{6, "gfx942"}, {7, "gfx1030"}, {7, "gfx1102"}};
    const char message[] = ". The supported AMDGPU versions are ";"#;

impl Scratch {
    /// Compiles a library, linked to these fixtures.
    fn built(&self, path: &str, source: &str, fixtures: &[&str]) -> &Self {
        let links = fixtures
            .iter()
            .map(|it| format!(" '{}'", testkit::fixture(it).display()));
        self.write(path, "").write("source.c", source).sh(&format!(
            "cc -shared -fPIC -s -o {path} source.c -Wl,--no-as-needed{}",
            String::from_iter(links)
        ))
    }

    /// Compiles `user.so`, which needs just this library.
    fn user_of_named(&self, soname: &str) -> &Self {
        self.write("source.c", "").sh(&format!(
            "cc -shared -o needed.so source.c -Wl,-soname,{soname}
             cc -shared -o user.so source.c -Wl,--no-as-needed needed.so"
        ))
    }

    /// Makes the folder `p` a package.
    fn named(&self, name: &str, version: &str) -> &Self {
        let metadata = format!("Name: {name}\nVersion: {version}\n");
        self.write("p/p.dist-info/METADATA", metadata)
            .sh("cd p; find . -type f > ../record; mv ../record p.dist-info/RECORD")
    }

    /// Holds `check` on the path to each row: GPU, ROCm, verdict, and a text that the answer holds.
    #[track_caller]
    fn answers(&self, path: &str, rows: &[(&str, &str, &str, &str)]) -> &Self {
        for (gpu, rocm, verdict, text) in rows {
            let run = self.run(&format!("check {path} --gpu {gpu} --rocm {rocm}"));
            let is_right =
                run.stdout.starts_with(&format!("{verdict}:")) && run.stdout.contains(text);
            assert!(is_right, "{gpu} with {rocm}: {run}");
        }
        self
    }
}

#[test]
fn xla_is_held_to_the_list_in_its_file() {
    Scratch::new()
        .built("xla.so", XLA, &["libamdhip64.so.7"])
        .answers(
            "xla.so",
            &[
                ("gfx1102", "7.2", "yes", ""),
                (
                    "gfx950",
                    "7.2",
                    "no",
                    "it accepts: gfx942 gfx1030 gfx1102\n",
                ),
                ("gfx1031", "7.14", "no", "HSA_OVERRIDE_GFX_VERSION=10.3.0"),
            ],
        );
}

#[test]
fn xla_with_no_array_is_held_to_its_header_or_to_other_builds() {
    let scratch = Scratch::new();
    let message = r#"const char message[] = "The supported AMDGPU versions are";"#;
    scratch
        .built("p/xla.so", message, &["libamdhip64.so.6"])
        .named("any", "1")
        .answers(
            "p",
            &[
                ("gfx90a", "6.4", "yes", ""),
                ("gfx1100", "6.4", "unknown", "framework-refuses-gpu"),
                ("gfx906", "6.4", "no", "rocblas-no-kernels"),
            ],
        );
    let header = "supported_gfx_versions() { return {\"gfx1101\", \"gfx1030\"\n\"gfx1100\"}; }";
    scratch
        .write("p/stream_executor/device_description.h", header)
        .named("any", "1")
        .answers(
            "p",
            &[
                ("gfx1101", "6.4", "yes", ""),
                ("gfx1100", "6.4", "no", "a comma is missing"),
            ],
        );
}

#[test]
fn a_jax_plugin_alone_is_held_to_the_tables() {
    let scratch = Scratch::new();
    scratch.copy("p/k.so", "spirv.so");
    for (version, verdict) in [("0.12.0", "no"), ("0.99.0", "unknown")] {
        scratch.named("jax-rocm7-plugin", version).answers(
            "p",
            &[
                ("gfx1151", "7.14", "yes", ""),
                ("gfx1102", "7.14", verdict, "framework-refuses-gpu"),
            ],
        );
    }
}

#[test]
fn ollama_is_told_to_use_an_integrated_gpu() {
    let scratch = Scratch::new();
    scratch.copy("p/lib/ollama/rocm/libggml-hip.so", "spirv.so");
    for (gpu, is_told) in [("gfx1150", true), ("gfx1151", false), ("gfx1100", false)] {
        let run = scratch.run(&format!("check p --gpu {gpu} --rocm 7.2"));
        assert_eq!(
            (run.code, run.stdout.contains("OLLAMA_IGPU_ENABLE=1")),
            (0, is_told),
            "{run}"
        );
    }
}

#[test]
fn a_library_that_is_named_may_be_opened() {
    let scratch = Scratch::new();
    scratch
        .built(
            "blas.so",
            r#"const char name[] = "librocblas.so";"#,
            &["libamdhip64.so.7"],
        )
        .answers(
            "blas.so",
            &[
                ("gfx1100", "7.2", "yes", ""),
                ("gfx1031", "7.2", "unknown", "may open librocblas.so"),
            ],
        )
        .built("hip.so", r#"const char name[] = "libamdhip64.so.7";"#, &[])
        .answers(
            "hip.so",
            &[("gfx1100", "7.2", "unknown", "it names: libamdhip64.so.7")],
        );
}

#[test]
fn hips_functions_with_no_hip_are_named() {
    let calls = "int hipInit(int); int f(void) { return hipInit(0); }";
    let weak = "__attribute__((weak)) int hipInit(int); int hippo(void); int f(void) { return hipInit(hippo()); }";
    Scratch::new()
        .built("calls.so", calls, &[])
        .answers(
            "calls.so",
            &[(
                "gfx1100",
                "6.4",
                "unknown",
                "export LD_PRELOAD=libamdhip64.so.6\n",
            )],
        )
        .built("weak.so", weak, &[])
        .answers(
            "weak.so",
            &[("gfx1100", "6.4", "unknown", "no-sign-of-gpu")],
        );
}

#[test]
fn device_bitcode_marks_a_compiler_but_not_rocms_own() {
    Scratch::new()
        .copy("p/k.so", "embedded.so")
        .write("p/amdgcn/bitcode/ocml.bc", "")
        .answers("p", &[("gfx1201", "7.2", "no", "no-code-for-target")])
        .write("p/runtime/ocml.bc", "")
        .answers(
            "p",
            &[
                ("gfx1201", "7.2", "unknown", "compiles-at-run-time"),
                ("gfx1100", "6.2", "unknown", "code object version 6"),
            ],
        );
}

#[test]
fn tritons_back_end_is_held_to_the_hip_that_it_asks_for() {
    let driver = "#define TRITON_HIP_DRIVER_REQ_MAJOR_VERSION (7)\n";
    Scratch::new()
        .copy("p/backends/nvidia/cuda.so", "cuda.so")
        .write("p/backends/amd/driver.c", driver)
        .named("triton", "9")
        .answers(
            "p",
            &[
                ("gfx1100", "6.4", "no", "older than 7"),
                ("gfx1100", "7.2", "unknown", "AMD back end"),
            ],
        );
}

/// PyPI's jax-rocm7-pjrt 0.10.0 links to it.
#[test]
fn hiprtcs_builtins_come_with_hip() {
    Scratch::new()
        .user_of_named("libhiprtc-builtins.so.7")
        .answers(
            "user.so",
            &[
                ("gfx1100", "7.2", "yes", ""),
                ("gfx1100", "6.4", "no", "finds libhiprtc-builtins.so.6"),
            ],
        );
}

#[test]
fn bindings_say_what_they_open() {
    for (name, version, text) in [
        ("hip-python", "6.3.3.540.31", "was made for ROCm 6.3\n"),
        ("amdsmi", "26.2.0", "opens libamd_smi at run time\n"),
    ] {
        let scratch = Scratch::new();
        scratch
            .named(name, version)
            .answers("p", &[("gfx1100", "7.2", "unknown", text)]);
    }
}

/// By the libraries' `CMakeLists.txt` at those releases.
#[test]
fn a_named_releases_math_libraries_have_their_own_targets() {
    Scratch::new().user_of_named("libhiprand.so.1").answers(
        "user.so",
        &[
            ("gfx1100", "5.4", "yes", ""),
            ("gfx1100", "5.3", "no", "no-code-in-rocm"),
            ("gfx1010", "6.2", "unknown", "rocRAND"),
            ("gfx1031", "7.2", "unknown", "rocRAND"),
            ("gfx1031", "7.14", "yes", ""),
        ],
    );
}
