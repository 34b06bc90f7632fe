//! Programs on all seven runtimes, and code that others wrote. `cargo xtask runtimes` runs these.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use testkit::runtimes::{ALL, HIP_6_3, HIP_7_2};

use super::support::{GPUS, built, gives_right_answers, link, on, passes_the_selftest, source};
use crate::support::{Run, Scratch, command};

#[test]
#[ignore = "needs the runtimes"]
fn rocminfo_runs_on_each_runtime() {
    for runtime in ALL {
        let own = runtime.prefix().join("bin/rocminfo");
        let oldest = testkit::cache().join("rocminfo/usr/bin/rocminfo");
        let rocminfo = if own.exists() { own } else { oldest };
        let run = Run::of(&mut on(&runtime, "--gpu gfx1030,gfx90a", rocminfo));
        let isas = ["amdhsa--gfx1030", "amdhsa--gfx90a:sramecc+:xnack-"];
        assert!(isas.iter().all(|it| run.stdout.contains(it)), "{run}");
        assert_eq!(run.code, 0, "{run}");
    }
}

#[test]
#[ignore = "needs the runtimes"]
fn hip_programs_give_right_answers_on_the_newer_ones() {
    for runtime in ALL.iter().filter(|it| it.release > HIP_6_3.release) {
        for gpu in GPUS {
            gives_right_answers(runtime, gpu);
        }
    }
}

/// 6.3's LLVM is older than the compiler, and cannot read all its encodings without help.
#[test]
#[ignore = "needs the runtimes"]
fn the_math_library_and_the_rest_of_the_language_work() {
    let language = "virtuals recursion arrays pointers votes atomics clocks grid ";
    // 512 cases of 50 functions, each in two types or two halves.
    for (name, expected) in [("libm.hip", "51200 agree\n"), ("language.hip", language)] {
        let (source, mut clang) = (source(name), Command::new("clang++-22"));
        let bitcode = testkit::cache().join("device-libs/lib/amdgcn/bitcode");
        clang
            .args(["-O2", "-no-hip-rt", "-mcode-object-version=5"])
            .arg(format!("--rocm-path={}", HIP_7_2.prefix().display()))
            .arg(format!("--rocm-device-lib-path={}", bitcode.display()))
            .arg(format!("--offload-arch={}", GPUS.join(",")))
            .arg(&source)
            .arg(link(&HIP_6_3.hip()));
        let program = built(&source, &mut clang);
        for gpu in GPUS {
            let run = Run::of(&mut on(&HIP_6_3, &format!("--gpu {gpu}"), &program));
            assert_eq!(run.stdout, expected, "{gpu}: {run}");
        }
    }
}

#[test]
#[ignore = "needs the runtimes"]
fn the_selftest_passes_on_each_gpu() {
    for gpu in GPUS {
        passes_the_selftest(&HIP_6_3, gpu);
    }
}

#[test]
#[ignore = "needs the runtimes"]
fn rocrands_generators_agree_with_its_host_generators() {
    let (source, mut compiler) = (source("rocrand.cpp"), Command::new("g++"));
    compiler
        .args(["-O1", "-D__HIP_PLATFORM_AMD__", "-I"])
        .args([&HIP_7_2.prefix().join("include"), &source])
        .arg(link(&HIP_7_2.libraries().join("librocrand.so.1")))
        .arg(link(&HIP_7_2.hip()));
    let program = built(&source, &mut compiler);
    // Every `rocrand_rng_type` but MT19937, whose set-up is too long. The GPUs share them out.
    let types = (401..=406).chain(408..=411).chain([501, 502, 504, 505]);
    for (kind, gpu) in types.zip(GPUS.iter().cycle()) {
        let run = Run::of(on(&HIP_7_2, &format!("--gpu {gpu}"), &program).arg(kind.to_string()));
        assert_eq!(run.stdout, format!("{kind}: 0 0 0\n"), "{gpu}: {run}");
    }
}

/// CuPy's wheel links a tracer that Debian lacks, and asks `hipcc` where the headers are.
fn stand_ins() -> Scratch {
    let scratch = Scratch::new();
    let hipcc =
        "#!/bin/sh\nexec clang++-22 --rocm-path=$ROCM_HOME -nogpulib --offload-device-only \"$@\"";
    scratch
        .write("hipcc", hipcc)
        .write(
            "tracer.c",
            "void roctracer_start() {} void roctracer_stop() {}",
        )
        .write("tracer.map", "ROCTRACER_4.0 { global: *; };")
        .sh("cc -shared -fPIC tracer.c -Wl,--version-script=tracer.map -o libroctracer64.so.4");
    std::fs::set_permissions(scratch.path("hipcc"), PermissionsExt::from_mode(0o755)).unwrap();
    scratch
}

#[test]
#[ignore = "needs the runtimes"]
fn cupy_agrees_with_numpy() {
    let scratch = stand_ins();
    let folder = scratch.path("").display().to_string();
    for gpu in GPUS {
        let mut words = HIP_7_2.command(testkit::cache().join("cupy/bin/python"));
        words[2].push(format!(":{folder}"));
        let mut command = command(["run", "--gpu", gpu, "--"]);
        command
            .args(words)
            .arg(source("cupy_against_numpy.py"))
            .env(
                "PATH",
                format!("{folder}:{}", std::env::var("PATH").unwrap()),
            )
            .env("ROCM_HOME", HIP_7_2.prefix())
            .env("HOME", &folder);
        let run = Run::of(&mut command);
        assert!(
            run.code == 0 && run.stdout.ends_with("mask\n"),
            "{gpu}: {run}"
        );
    }
}
