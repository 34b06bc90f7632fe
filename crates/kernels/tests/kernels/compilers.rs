//! The sources under clang: for every target, ahead of time, and in someone else's project.

use std::path::{Path, PathBuf};
use std::process::Command;

use rocmkit_kernels::{Clang, Error, KernelSource};

use crate::common;

fn crate_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What the command printed: `Ok` if it succeeded.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        Ok(text)
    } else {
        Err(text)
    }
}

/// Every device source but the generated header.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| {
        if path.is_dir() {
            sources(&path)
        } else {
            vec![path]
        }
    });
    let is_source = |path: &PathBuf| path.extension().is_some_and(|it| it == "h" || it == "hip");
    paths
        .filter(|path| is_source(path) && !path.ends_with("gfx_arch.h"))
        .collect()
}

#[test]
fn a_program_that_is_not_clang_is_refused() {
    for program in [env!("CARGO"), "/no/such/clang"] {
        let error = Clang::at(program).unwrap_err();
        assert!(matches!(error, Error::NoCompiler(_)) && error.to_string().contains(program));
    }
}

#[test]
#[expect(deprecated)]
fn a_folder_without_code_objects_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let error = || KernelSource::folder(&folder).unwrap_err().to_string();
    assert!(error().ends_with("it holds no .hsaco file"), "{}", error());
    testkit::write(folder.path(), "gfx942.hsaco", "text");
    assert!(
        error().ends_with("gfx942.hsaco: it is not a bare AMDGPU code object"),
        "{}",
        error()
    );
}

mod needs_clang_format {
    use super::*;

    #[test]
    #[ignore = "needs clang-format"]
    fn the_sources_are_formatted() {
        let mut format = Command::new("clang-format-22");
        format
            .args(["--dry-run", "--Werror"])
            .args(sources(&crate_path("")));
        run(&mut format).unwrap_or_else(|text| panic!("{text}"));
    }
}

mod needs_clang {
    use std::collections::BTreeSet;

    use rocmkit_binary::Reader;
    use rocmkit_kernels::{CompileTarget, Compiler, Processor, Program};

    use super::*;

    fn target(name: &str) -> CompileTarget {
        CompileTarget::new(name.parse().unwrap())
    }

    /// clang with warnings as errors, for a target of each kind. The caller adds the files.
    fn strict_clang() -> Command {
        let mut clang = Command::new("clang-22");
        clang.args([
            "-x",
            "hip",
            "-std=c++17",
            "-nogpuinc",
            "-nogpulib",
            "-fsyntax-only",
        ]);
        clang.args(["-Wall", "-Wextra", "-Werror"]);
        clang.args(
            ["gfx942", "gfx1030", "gfx1100", "gfx1201"].map(|it| format!("--offload-arch={it}")),
        );
        clang.args(["include", "hip"].map(|it| format!("-I{}", crate_path(it).display())));
        clang
    }

    /// Compiles every kernel for the processors of one generation that clang lists.
    fn compiles_for(generation: u8) {
        let list = [
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "--print-supported-cpus",
        ];
        let listed = run(Command::new("clang-22").args(list)).unwrap();
        let processors = listed.split_whitespace().filter_map(Processor::new);
        let processors: Vec<_> = processors
            .filter(|it| it.major().map(|it| it.min(12)) == Some(generation))
            .collect();
        assert!(processors.len() >= 4, "{listed}");

        let mut kernel_lists = BTreeSet::new();
        for processor in processors {
            let code = common::clang().compile(&Program::all(), &target(processor.as_str()));
            let code = code.unwrap_or_else(|error| panic!("{error}"));
            let binary = Reader::new().with_kernels().parse(&code).unwrap().unwrap();
            let kernels = binary
                .code_objects()
                .flat_map(|object| object.kernels().unwrap());
            kernel_lists.insert(
                kernels
                    .map(|it| it.name().to_owned())
                    .collect::<BTreeSet<_>>(),
            );
        }
        assert_eq!(
            kernel_lists.len(),
            1,
            "a target lacks kernels that another has"
        );
        assert!(
            kernel_lists
                .first()
                .unwrap()
                .contains("rk_softmax_bf16_streaming")
        );
    }

    #[test]
    #[ignore = "needs clang"]
    fn every_kernel_compiles_for_gfx9() {
        compiles_for(9);
    }

    #[test]
    #[ignore = "needs clang"]
    fn every_kernel_compiles_for_gfx10() {
        compiles_for(10);
    }

    #[test]
    #[ignore = "needs clang"]
    fn every_kernel_compiles_for_gfx11() {
        compiles_for(11);
    }

    #[test]
    #[ignore = "needs clang"]
    fn every_kernel_compiles_for_gfx12_and_later() {
        compiles_for(12);
    }

    #[test]
    #[ignore = "needs clang"]
    fn a_target_that_clang_does_not_know_is_named() {
        let error = common::clang()
            .compile(&Program::all(), &target("gfx1400"))
            .unwrap_err();
        assert!(
            error
                .to_string()
                .ends_with("does not know the target gfx1400"),
            "{error}"
        );
    }

    #[test]
    #[ignore = "needs clang"]
    fn a_target_newer_than_the_table_takes_its_wave_size_from_the_device() {
        let program = crate::primitives::program();
        let (name, table) = program
            .headers()
            .find(|(name, _)| name.ends_with("gfx_arch.h"))
            .unwrap();
        let older = table.replace("__gfx1201__", "__forgotten__");
        let program = program.clone().with_header(name, older).unwrap();
        assert!(
            common::clang()
                .compile(&program, &target("gfx1201"))
                .is_err()
        );
        common::clang()
            .compile(&program, &target("gfx1201").with_wave_size(64).unwrap())
            .unwrap();
    }

    #[test]
    #[ignore = "needs clang"]
    fn a_code_object_that_is_cut_short_or_foreign_never_reaches_hip() {
        let code = common::clang()
            .compile(&crate::primitives::program(), &target("gfx942"))
            .unwrap();
        let stream = common::simulated("gfx942", None);
        for len in [0, 16, 64, code.len() / 2, code.len() - 1] {
            let error = stream.device().load(&code[..len]).unwrap_err();
            assert!(
                matches!(error, Error::CodeObject { .. }),
                "{len} bytes: {error}"
            );
        }
        let error = common::simulated("gfx1100", None)
            .device()
            .load(&code)
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "no kernels were built for gfx1100, only for: gfx942"
        );
    }

    #[test]
    #[ignore = "needs clang"]
    fn the_sources_draw_no_warning() {
        let folder = tempfile::tempdir().unwrap();
        let all = testkit::write(folder.path(), "all.hip", Program::all().source());
        let mut clang = strict_clang();
        clang.arg("--cuda-device-only");
        clang
            .arg(all)
            .arg(crate_path("tests/kernels/primitives.hip"));
        run(&mut clang).unwrap_or_else(|text| panic!("{text}"));
    }

    #[test]
    #[ignore = "needs clang"]
    fn the_host_pass_cannot_have_a_wave_size() {
        let folder = tempfile::tempdir().unwrap();
        let check = |code: &str| {
            let source = format!("#include \"rocmkit/rocmkit.h\"\n{code}\n");
            run(strict_clang().arg(testkit::write(folder.path(), "use.hip", source)))
        };
        check("RK_DEVICE unsigned lanes() { return rk::wave_size(); }").unwrap();
        let refusal = check("unsigned lanes() { return rk::wave_size(); }").unwrap_err();
        assert!(refusal.contains("wave_size"), "{refusal}");
    }

    mod needs_hip_5 {
        use super::*;

        #[test]
        #[ignore = "needs clang and HIP 5"]
        fn the_headers_go_with_hips_own_in_both_passes() {
            let source = r#"
                #include "rocmkit/rocmkit.h"
                #include <hip/hip_runtime.h>
                __global__ void total(float* x) { *x = rk::block_reduce(x[threadIdx.x], rk::Sum{}); }
                void launch(float* x) { total<<<1, 96>>>(x); }
            "#;
            let folder = tempfile::tempdir().unwrap();
            let mut clang = strict_clang();
            clang
                .arg("-isystem")
                .arg(testkit::cache().join("hip-5.2.3/usr/include"));
            // HIP 5.2's own headers need the macro that this clang has dropped.
            clang.args([
                "-include",
                "__clang_hip_runtime_wrapper.h",
                "-D__AMDGCN_WAVEFRONT_SIZE=32",
            ]);
            clang.arg(testkit::write(folder.path(), "use.hip", source));
            run(&mut clang).unwrap_or_else(|text| panic!("{text}"));
        }
    }

    #[test]
    #[ignore = "needs clang"]
    fn the_ahead_of_time_list_is_also_the_run_time_check() {
        let simulator = rocmkit_sim::hip_library().unwrap();
        let on = |device| {
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args([
                "run",
                "--quiet",
                "--example",
                "softmax",
                "--features",
                "ahead-of-time",
            ]);
            cargo
                .current_dir(crate_path(""))
                .env("GPU_TARGETS", "gfx1100");
            cargo.env("ROCMKIT_CLANG", common::program("clang-22"));
            cargo
                .env("ROCMKIT_HIP_LIBRARY", &simulator)
                .env("ROCMKIT_SIM_DEVICES", device);
            run(cargo.env("ROCMKIT_HIPRTC_LIBRARY", "/no/compiler/is/needed"))
        };
        let inside = on("gfx1100").unwrap_or_else(|text| panic!("{text}"));
        assert!(inside.starts_with("[0.5, 0.5, 1.0, 0.0]\n"), "{inside}");
        let outside = on("gfx1201").unwrap_err();
        assert!(
            outside.contains("no kernels were built for gfx1201, only for: gfx1100"),
            "{outside}"
        );
    }
}
