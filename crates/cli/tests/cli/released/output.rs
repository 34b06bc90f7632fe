//! Each command's `--json`, against its schema in `schemas/`.

use std::fs;

use serde_json::Value;
use testkit::sysfs::{MI300X_CPX, RADEON_780M, RX_6600, mi210_two_hives};

use super::schema::Schema;
use crate::devices::Host;
use crate::support::{Run, SAMPLE, Scratch, TORCH};

/// Fails if these outputs lack a saved key or give it another type, even with `UPDATE_GENERATED=1`.
#[track_caller]
fn assert_kept(command: &str, runs: impl IntoIterator<Item = Run>) {
    let outputs: Vec<Value> = runs.into_iter().map(|run| run.json()).collect();
    let (new, path) = (Schema::of(&outputs), format!("schemas/{command}-1.json"));
    if let Ok(saved) = fs::read(testkit::root().join(&path)) {
        let breaks = serde_json::from_slice::<Schema>(&saved)
            .unwrap()
            .breaks(Some(&new), "");
        assert!(
            breaks.is_empty(),
            "this breaks readers of {path}: {breaks:#?}"
        );
    }
    testkit::assert_fresh(
        &path,
        &new.document(&format!("rocmkit {command} --json, schema 1")),
    );
}

/// Runs a command with each line of arguments, in a folder with something of everything.
fn in_folder(command: &str, lines: &[&str]) -> Vec<Run> {
    let scratch = Scratch::new();
    scratch.copy("sample.whl", SAMPLE).copy(TORCH, TORCH);
    for name in [
        "mixed.so",
        "kpack-host.so",
        "rpath.so",
        "runpath.so",
        "cuda.so",
        "rdc_new.o",
        "windows.dll",
        "torch_gfx942.kpack",
    ] {
        scratch.copy(&format!("all/{name}"), name);
    }
    scratch
        .copy(
            "all/rocblas/library/Kernels.so-000-gfx942.hsaco",
            "v5.hsaco",
        )
        .write("all/rocblas/library/TensileLibrary_lazy_gfx942.dat", "x")
        .write(
            "cut.so",
            &fs::read(testkit::fixture("plain.so")).unwrap()[..900],
        )
        .write(
            "run.log",
            "Using AMD Radeon RX 6600\nHIP error: invalid device function\n",
        )
        .write("src/k.hip", "constexpr int n = 256 / warpSize;\n")
        .write(
            "rocmkit.toml",
            "[lists.default]\ntargets = 'gfx906;gfx942'\nenv = 'GPU_TARGETS'\n",
        );
    lines
        .iter()
        .map(|line| scratch.run(format!("{command} --json {line}").trim()))
        .collect()
}

/// Runs a command with each line of arguments, on machines with something of everything.
fn on_machines(command: &str, lines: &[&str]) -> Vec<Run> {
    let mut desktop = Host::with(&[RADEON_780M, RX_6600]);
    desktop.set(&[
        "HSA_OVERRIDE_GFX_VERSION=10.3.0",
        "HIP_VISIBLE_DEVICES=1",
        "ROCM_HOME=/gone",
    ]);
    desktop.write(
        "opt/rocm-7.2.0/share/hip/version",
        "HIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=26015\n",
    );
    let hosts = [
        desktop,
        Host::with(&mi210_two_hives()),
        Host::with(&[MI300X_CPX]),
        Host::empty(),
    ];
    let run = |host: &Host, line| {
        let line = format!("{command} --json {line}");
        host.run(&line.split_whitespace().collect::<Vec<_>>())
    };
    hosts
        .iter()
        .flat_map(|host| lines.iter().map(move |line| run(host, line)))
        .collect()
}

#[test]
fn check() {
    let lines = [
        "sample.whl --gpu 7800xt --rocm 7.2",
        "sample.whl --gpu gfx942",
        "sample.whl --root src",
        "sample.whl --expect gfx942;gfx950",
        &format!("{TORCH} --gpu gfx1100"),
    ];
    assert_kept("check", in_folder("check", &lines));
}

#[test]
fn inspect() {
    assert_kept(
        "inspect",
        in_folder("inspect", &["--kernels all", "sample.whl cut.so", TORCH]),
    );
}

#[test]
fn doctor() {
    assert_kept("doctor", on_machines("doctor", &[""]));
}

#[test]
fn explain() {
    assert_kept(
        "explain",
        in_folder(
            "explain",
            &["run.log", "--codes", "--code no-code-for-target"],
        ),
    );
}

#[test]
fn devices() {
    assert_kept("devices", on_machines("devices", &["--all --topology"]));
}

#[test]
fn rocm() {
    let strings = in_folder(
        "rocm",
        &[
            "7.2.0",
            "7.13.26183",
            "7.11.0a20260106",
            "7.2.26015-fc0010cf6a",
        ],
    );
    assert_kept(
        "rocm",
        strings.into_iter().chain(on_machines("rocm", &[""])),
    );
}

#[test]
fn gpu() {
    assert_kept(
        "gpu",
        in_folder(
            "gpu",
            &[
                "",
                "gfx942",
                "gfx1031",
                "7900xtx",
                "1002:744c",
                "gfx11-generic",
                "gfx110X-all",
            ],
        ),
    );
}

#[test]
fn matrix() {
    assert_kept(
        "matrix",
        in_folder("matrix", &["", "--gpu gfx942 --rocm 11.0"]),
    );
}

#[test]
fn targets() {
    assert_kept(
        "targets",
        in_folder("targets", &["@default --needs mfma", "gfx1153 --rocm 6.4"]),
    );
}

#[test]
fn lint() {
    assert_kept("lint", in_folder("lint", &[""]));
}

mod needs_clang {
    use super::*;
    use crate::kernels::simulated;

    #[test]
    #[ignore = "needs clang"]
    fn selftest_and_bench() {
        for command in ["selftest", "bench"] {
            let mut run = simulated(
                &format!("{command} --compiler clang --json --only max"),
                "gfx1100",
            );
            assert_kept(
                command,
                [
                    Run::of(&mut run),
                    Run::of(run.env("ROCMKIT_SIM_FAIL", "abort")),
                ],
            );
        }
    }
}

mod needs_jsonschema {
    use std::process::Command;

    use super::*;

    #[test]
    #[ignore = "needs jsonschema"]
    fn a_real_validator_takes_the_schemas() {
        let scratch = Scratch::new();
        let is_valid = |output: &Value| {
            scratch.write("output.json", output.to_string());
            let mut validator = Command::new(testkit::cache().join("jsonschema/bin/jsonschema"));
            validator.arg("--instance").arg(scratch.path("output.json"));
            validator
                .arg(testkit::root().join("schemas/check-1.json"))
                .status()
                .unwrap()
                .success()
        };
        let mut output = in_folder("check", &["all --gpu gfx90a,gfx1201 --rocm 6.4"])[0].json();
        assert!(is_valid(&output));
        output["devices"][0]["target"] = 942.into();
        assert!(!is_valid(&output));
    }
}
