//! The CMake module with CMake's HIP language enabled, over a stand-in for ROCm.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::*;

/// A folder with the stand-in, whose machine has a gfx906, and a build folder.
struct Bench(tempfile::TempDir);

impl Bench {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let rocm = dir.path().join("rocm");
        let stub = fs::read(testkit::root().join("examples/cmake/hip_stub.h")).unwrap();
        testkit::write(&rocm, "include/hip/hip_runtime.h", stub);
        testkit::write(&rocm, ".info/version", "7.2.0-43\n");
        testkit::write(
            &rocm,
            "lib/cmake/hip-lang/hip-lang-config.cmake",
            "if(NOT TARGET hip-lang::device)\nadd_library(hip-lang::device INTERFACE IMPORTED)\nendif()\n",
        );
        let clang = "exec clang++-22 -nogpuinc -nogpulib -no-hip-rt -Qunused-arguments \
            -Wl,--unresolved-symbols=ignore-all -isystem \"${0%/*}/../include\" \"$@\"";
        for (name, script) in [("clang++", clang), ("rocm_agent_enumerator", "echo gfx906")] {
            let path = testkit::write(&rocm.join("bin"), name, format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self(dir)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn configure(&self, source: &Path) -> Command {
        let mut command = configure(source, &self.path("build"));
        let root = self.path("rocm");
        command.arg(format!("-DCMAKE_HIP_COMPILER_ROCM_ROOT={}", root.display()));
        command.env("HIPCXX", root.join("bin/clang++"));
        command
    }

    fn build(&self) -> Run {
        Run::of(
            without_lists("cmake")
                .arg("--build")
                .arg(self.path("build")),
        )
    }

    #[track_caller]
    fn builds(&self, file: &str, list: &str) {
        let run = self.build();
        assert_eq!(run.code, 0, "{run}");
        holds_exactly(&self.path("build").join(file), list);
    }

    /// A project of one library, whose default is gfx90a and gfx942.
    fn project(&self, library: &str, expected: &str) -> PathBuf {
        let module = json!(testkit::root().join("cmake/Rocmkit.cmake"));
        let lists = format!(
            "cmake_minimum_required(VERSION 3.21)\nproject(k LANGUAGES HIP)\ninclude({module})\n\
             rocmkit_targets(GPUS DEFAULT gfx90a gfx942)\nadd_library(k {library})\n\
             rocmkit_compile_for(k ${{GPUS}})\nrocmkit_expect(k {expected} STRICT)\n"
        );
        let source = self.path("source");
        let kernel = "#include <hip/hip_runtime.h>\n__global__ void k() {}\n";
        testkit::write(&source, "k.hip", kernel);
        testkit::write(&source, "host.hip", "int host() { return 0; }\n");
        testkit::write(&source, "CMakeLists.txt", lists);
        source
    }
}

#[test]
#[ignore = "needs clang 22 and cmake"]
fn cmakes_own_variable_counts_when_the_user_sets_it() {
    let bench = Bench::new();
    let source = bench.project("SHARED k.hip", "${GPUS}");
    let cache = bench.path("build/CMakeCache.txt");
    succeeds(&mut bench.configure(&source));
    let detected = fs::read_to_string(&cache).unwrap();
    let entry = "\nCMAKE_HIP_ARCHITECTURES:STRING=";
    assert!(detected.contains(&format!("{entry}gfx906\n")), "{detected}");
    bench.builds("libk.so", "gfx90a;gfx942");

    let edited = detected.replace(&format!("{entry}gfx906"), &format!("{entry}gfx1030"));
    fs::write(&cache, edited).unwrap();
    succeeds(&mut bench.configure(&source));
    bench.builds("libk.so", "gfx1030");

    for list in ["gfx906", "gfx1100"] {
        let mut configure = bench.configure(&source);
        configure.arg(format!("-DCMAKE_HIP_ARCHITECTURES={list}"));
        succeeds(configure.env("PYTORCH_ROCM_ARCH", "gfx950"));
        bench.builds("libk.so", list);
    }

    let run = succeeds(bench.configure(&source).arg("-DGPU_TARGETS=gfx1200"));
    let warning = "CMAKE_HIP_ARCHITECTURES (gfx1100) conflicts with GPU_TARGETS (gfx1200)";
    assert!(run.stderr.contains(warning), "{run}");
}

#[test]
#[ignore = "needs clang 22 and cmake"]
fn a_list_from_the_environment_outlives_it() {
    let bench = Bench::new();
    let source = bench.project("SHARED k.hip", "${GPUS}");
    succeeds(bench.configure(&source).env("GPU_TARGETS", "gfx1100"));
    succeeds(bench.configure(&source).env("PYTORCH_ROCM_ARCH", "gfx1030"));
    let run = succeeds(&mut bench.configure(&source));
    assert!(run.stdout.contains("(gfx1030) is remembered"), "{run}");
    bench.builds("libk.so", "gfx1030");

    let run = succeeds(bench.configure(&source).args(["-U", "ROCMKIT_ENV_*"]));
    assert!(run.stdout.contains("GPUS: gfx90a;gfx942\n"), "{run}");

    let mut native = bench.configure(&source);
    let run = succeeds(native.args(["-DGPU_TARGETS=native", "-DROCMKIT_EXECUTABLE=OFF"]));
    assert!(run.stdout.contains("GPUS: gfx906\n"), "{run}");
    assert!(run.stdout.contains("rocmkit_expect(k) is skipped"), "{run}");
}

#[test]
#[ignore = "needs clang 22 and cmake"]
fn an_object_library_is_checked() {
    let bench = Bench::new();
    succeeds(&mut bench.configure(&bench.project("OBJECT k.hip host.hip", "${GPUS}")));
    bench.builds("CMakeFiles/k.dir/k.hip.o", "gfx90a;gfx942");

    succeeds(&mut bench.configure(&bench.project("OBJECT k.hip host.hip", "${GPUS} gfx950")));
    let run = bench.build();
    assert!(
        run.code != 0 && run.stdout.contains("no code for gfx950"),
        "{run}"
    );
}

#[test]
#[ignore = "needs clang 22 and cmake"]
fn the_pytorch_example_chooses_at_run_time_what_it_built() {
    let bench = Bench::new();
    let source = testkit::root().join("examples/pytorch");
    let backend = |device| Run::of(Command::new(bench.path("build/backend")).arg(device)).stdout;

    let list = "gfx908;gfx942;gfx1100";
    succeeds(bench.configure(&source).env("PYTORCH_ROCM_ARCH", list));
    bench.builds("CMakeFiles/ck_gemm.dir/ck_gemm.hip.o", "gfx942");
    assert_eq!(backend("gfx942:sramecc+:xnack-"), "ck_gemm\n");
    assert_eq!(backend("gfx908:sramecc+:xnack-"), "gemm\n");
    assert_eq!(
        backend("gfx950"),
        format!("built for {list}, not for gfx950\n")
    );

    succeeds(bench.configure(&source).env("PYTORCH_ROCM_ARCH", "gfx1201"));
    bench.builds("libops.so", "gfx1201");
    assert_eq!(backend("gfx1201"), "gemm\n");
}

/// The expected lists are those of rocBLAS's own build in each release.
#[test]
#[ignore = "needs clang 22 and cmake"]
fn the_llama_cpp_example_follows_the_images_rocblas() {
    let bench = Bench::new();
    let source = testkit::root().join("examples/llama-cpp");
    succeeds(&mut bench.configure(&source));
    bench.builds(
        "libbackend.so",
        "gfx908;gfx90a;gfx942;gfx950;gfx1030;gfx1100;gfx1151;gfx1200;gfx1201",
    );

    testkit::write(&bench.path("rocm"), ".info/version", "6.1.2-119\n");
    let run = succeeds(&mut bench.configure(&source));
    let kept = "IMAGE_TARGETS: gfx906;gfx908;gfx90a;gfx942;gfx1010;gfx1030;gfx1100\n";
    assert!(run.stdout.contains(kept), "{run}");
}
