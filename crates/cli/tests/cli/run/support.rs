//! Builds the test programs, and starts them on a real runtime.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::runtimes::{HIP_5_2, HIP_7_2, Runtime};

use crate::support::{Run, command};

pub(super) const GPUS: [&str; 4] = ["gfx90a", "gfx942", "gfx1100", "gfx1201"];

pub(super) fn source(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    folder.join("tests/cli/run/programs").join(name)
}

/// What this compiler makes of a source. Tests share it, as they do the compiler's time.
pub(super) fn built(source: &Path, compiler: &mut Command) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (fs::read(source).unwrap(), format!("{compiler:?}")).hash(&mut hasher);
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("run-{:x}", hasher.finish()));
    let lock = File::create(program.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    if !program.exists() {
        let run = Run::of(compiler.arg("-o").arg(&program));
        assert_eq!(run.code, 0, "{run}");
    }
    program
}

/// The flag that links a library of a runtime, whose own needs the linker cannot see.
pub(super) fn link(library: &Path) -> String {
    format!("-Wl,{},--allow-shlib-undefined", library.display())
}

/// `programs.hip`, for [`GPUS`] and this runtime's major release.
pub(super) fn programs(runtime: &Runtime) -> PathBuf {
    let mut clang = Command::new("clang++-22");
    // conda-forge has no headers. Those of HIP 5.2 want a macro for `warpSize`, which is not used.
    let headers = match *runtime {
        HIP_7_2 => HIP_7_2,
        _ => {
            clang.args(["-D__AMDGCN_WAVEFRONT_SIZE=64", "-mcode-object-version=5"]);
            HIP_5_2
        }
    };
    let bitcode = testkit::cache().join("device-libs/lib/amdgcn/bitcode");
    let source = source("programs.hip");
    clang
        .args(["-O2", "-no-hip-rt", "-Wall", "-Werror"])
        .arg(format!("--rocm-path={}", headers.prefix().display()))
        .arg(format!("--rocm-device-lib-path={}", bitcode.display()))
        .arg(format!("--offload-arch={}", GPUS.join(",")))
        .arg(&source)
        .arg(link(&runtime.hip()));
    built(&source, &mut clang)
}

/// `rocmkit run` with these flags, for a program on this runtime.
pub(super) fn on(runtime: &Runtime, flags: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = command(format!("run {flags} --").split(' '));
    command.args(runtime.command(program));
    command
}

/// Runs some of `programs.hip`.
pub(super) fn program(runtime: &Runtime, flags: &str, names: &str) -> Run {
    Run::of(on(runtime, flags, programs(runtime)).args(names.split(' ')))
}

/// Each line follows from the program's source. A wave of 32 adds its own half to itself: 2 × 528.
pub(super) fn gives_right_answers(runtime: &Runtime, gpu: &str) {
    let names = "copies memories streams lds atomics print wave pool reset";
    let run = program(runtime, &format!("--gpu {gpu}"), names);
    let wave = if gpu.starts_with("gfx9") { 2080 } else { 1056 };
    let expected = format!(
        "0 wrong\n5 10 15 20\n0 wrong, 1 callback, time passed\n255 256 32640 98176\n\
         499500 999 400 200 1000 500 250\nhello from thread 3: 2.50\n{wave}\n1212\n0\n"
    );
    assert!(
        run.code == 0 && run.stdout == expected,
        "{gpu} on {}: {run}",
        runtime.release
    );
}

/// Runs `rocmkit selftest` through this runtime's HIP and hiprtc.
pub(super) fn passes_the_selftest(runtime: &Runtime, gpu: &str) {
    let mut command = command(["run", "--gpu", gpu, env!("CARGO_BIN_EXE_rocmkit")]);
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kernels-of-hiprtc");
    command.env("ROCMKIT_KERNEL_CACHE", cache);
    command.env("ROCM_PATH", runtime.prefix());
    let run = Run::of(command.args(["selftest", "--json"]));
    let library = run.json()["library"].take();
    assert!(library.as_str().unwrap().contains(&runtime.name()), "{run}");
    assert!(
        run.code == 0 && run.json()["verdict"] == "simulated",
        "{run}"
    );
}
