//! Each command's `--json`, against its schema in `schemas/`.

use std::fs;
use std::process::Command;

use serde_json::Value;
use testkit::sysfs::{MI300X_CPX, RADEON_780M, RX_6600, mi210_two_hives};

use crate::devices::Host;
use crate::support::{Run, SAMPLE, Scratch, TORCH, rocmkit};

/// What an outside validator finds wrong with these outputs.
fn misfits(command: &str, outputs: impl IntoIterator<Item = Value>) -> Option<String> {
    let schema = testkit::root().join(format!("schemas/{command}-1.json"));
    let scratch = Scratch::new();
    let mut validator = Command::new(testkit::cache().join("jsonschema/bin/jsonschema"));
    for (index, output) in outputs.into_iter().enumerate() {
        let name = format!("{index}.json");
        scratch.write(&name, output.to_string());
        validator.arg("--instance").arg(scratch.path(&name));
    }
    let run = Run::of(validator.arg(schema));
    (run.code != 0).then_some(run.stderr)
}

#[track_caller]
fn assert_fit(command: &str, runs: impl IntoIterator<Item = Run>) {
    assert_eq!(misfits(command, runs.into_iter().map(|it| it.json())), None);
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

#[test]
#[ignore = "needs jsonschema"]
fn find_and_fleets() {
    let lines = [
        "torch -f . --gpu gfx1100 --python 3.12",
        "torch -f . --gpu gfx803 --python 3.12",
        "ollama --gpu gfx1100",
    ];
    assert_fit("find", in_folder("find", &lines));
    let scratch = Scratch::new();
    testkit::sysfs::write_machine(&scratch.path("root"), &[RX_6600]);
    scratch
        .copy("k.so", "plain.so")
        .write("nodes/cut.json", "{")
        .run("snapshot --root root --output nodes");
    for (schema, line) in [("check", "check k.so"), ("doctor", "doctor")] {
        let run = || [scratch.run(&format!("{line} --machines nodes --json"))];
        assert_fit(schema, run());
        assert_fit(&format!("{schema}-machines"), run());
    }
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
#[ignore = "needs jsonschema"]
fn check() {
    let lines = [
        "sample.whl --gpu 7800xt --rocm 7.2",
        "sample.whl --gpu gfx942",
        "sample.whl --root src",
        "sample.whl --expect gfx942;gfx950",
        &format!("{TORCH} --gpu gfx1100"),
    ];
    assert_fit("check", in_folder("check", &lines));
}

#[test]
#[ignore = "needs jsonschema"]
fn a_value_of_another_type_does_not_fit() {
    let mut output = in_folder("check", &["all --gpu gfx90a,gfx1201 --rocm 6.4"])[0].json();
    assert_eq!(misfits("check", [output.clone()]), None);
    output["devices"][0]["target"] = 942.into();
    assert!(misfits("check", [output]).is_some_and(|it| it.contains("942")));
}

#[test]
#[ignore = "needs jsonschema"]
fn inspect() {
    assert_fit(
        "inspect",
        in_folder("inspect", &["--kernels all", "sample.whl cut.so", TORCH]),
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn doctor() {
    assert_fit("doctor", on_machines("doctor", &[""]));
}

#[test]
#[ignore = "needs jsonschema"]
fn explain() {
    assert_fit(
        "explain",
        in_folder(
            "explain",
            &["run.log", "--codes", "--code no-code-for-target"],
        ),
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn devices() {
    assert_fit(
        "devices",
        on_machines("devices", &["", "--all --topology --verbose"]),
    );
}

#[test]
#[ignore = "needs jsonschema"]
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
    let stored = rocmkit("rocm --json --machine fixtures/released/snapshot-1.json".split(' '));
    let installs = on_machines("rocm", &[""]).into_iter().chain([stored]);
    assert_fit("rocm", installs.chain(strings));
}

#[test]
#[ignore = "needs jsonschema"]
fn gpu() {
    assert_fit(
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
                "gfx1310",
                "gfx110X-all",
            ],
        ),
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn matrix() {
    assert_fit(
        "matrix",
        in_folder("matrix", &["", "--gpu gfx942 --rocm 11.0"]),
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn targets() {
    assert_fit(
        "targets",
        in_folder("targets", &["@default --needs mfma", "gfx1153 --rocm 6.4"]),
    );
}

#[test]
#[ignore = "needs jsonschema"]
fn lint() {
    assert_fit("lint", in_folder("lint", &[""]));
}

mod needs_clang {
    use super::*;
    use crate::kernels::simulated;

    #[test]
    #[ignore = "needs clang and jsonschema"]
    fn selftest_and_bench() {
        for command in ["selftest", "bench"] {
            let mut run = simulated(
                &format!("{command} --compiler clang --json --only max"),
                "gfx1100",
            );
            assert_fit(
                command,
                [
                    Run::of(&mut run),
                    Run::of(run.env("ROCMKIT_SIM_FAIL", "abort")),
                ],
            );
        }
    }
}
