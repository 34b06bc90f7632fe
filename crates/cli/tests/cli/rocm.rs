//! `rocmkit rocm`.

use serde_json::json;

use crate::support::{Run, command, rocmkit};

#[test]
fn a_string_gives_its_kind_numbers_and_releases() {
    for (text, expected) in [
        ("7.13.26183", json!(["hip", 7, 13, 26183, ["7.13"]])),
        (
            "HIP version: 7.15.26333-0000000",
            json!(["hip", 7, 15, 26333, ["10.0"]]),
        ),
        ("7.2.53150", json!(["hip", 7, 2, 53150, ["7.11"]])),
        ("7.3", json!(["hip", 7, 3, null, ["7.12"]])),
        ("2.9.1+rocm6.4", json!(["rocm", 6, 4, null, ["6.4"]])),
        ("v15.1.0", json!(["rocm", 15, 1, 0, ["15.1"]])),
        ("8.0", json!(["rocm", 8, 0, null, []])),
    ] {
        let run = rocmkit(["rocm", text, "--json"]);
        let found = run.json();
        assert_eq!(
            json!(["kind", "major", "minor", "patch", "releases"].map(|key| &found[key])),
            expected
        );
        assert_eq!(run.code, 0);
    }
}

#[test]
fn strings_in_words() {
    let texts = [
        "7.2.4",
        "7.2",
        "6.4.43484",
        "7.2.53150",
        "7.15.0a20260630",
        "15.0",
        "v0.2.5+rocm.1",
        "30.10.1",
        "\x1b[2J",
    ];
    insta::assert_snapshot!(
        texts
            .map(|text| rocmkit(["rocm", text]).to_string())
            .concat()
    );
}

#[test]
fn a_tools_output_comes_through_standard_input() {
    let dir = tempfile::tempdir().unwrap();
    let output = testkit::write(
        dir.path(),
        "out",
        "HIP version: 7.0.51831-7c9236b16\r\nAMD clang version 20.0.0git\r\n",
    );
    let run = Run::of(command(["rocm", "-"]).stdin(std::fs::File::open(output).unwrap()));
    assert_eq!(run.stdout, "HIP 7.0.51831: ROCm 7.0.2\n");
}

#[test]
fn installs_under_a_root() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().to_str().unwrap();
    assert_eq!(
        rocmkit(["rocm", "--root", root, "--json"]).json()["installs"],
        json!([])
    );
    assert_eq!(
        rocmkit(["rocm", "--root", &format!("{root}/missing")]).code,
        2
    );

    testkit::write(dir.path(), "opt/rocm/core-10.0/.info/version", "10.0.0\n");
    testkit::write(
        dir.path(),
        "opt/rocm/core-10.0/lib/libamdhip64.so.7.15.26333-0000000",
        "",
    );
    testkit::write(
        dir.path(),
        "usr/share/hip/version",
        "HIP_VERSION_MAJOR=5\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=21153\n",
    );
    insta::assert_snapshot!(Run::of(
        command(["rocm", "--root", root]).env("ROCM_PATH", "/opt/rocm-6.4.1")
    ));
    let first = &rocmkit(["rocm", "--root", root, "--json"]).json()["installs"][0];
    assert_eq!(
        json!(["root", "rocm", "hip"].map(|key| &first[key])),
        json!(["/opt/rocm/core-10.0", "10.0.0", "7.15.26333"])
    );
}

#[test]
fn installs_of_a_snapshot() {
    let dir = tempfile::tempdir().unwrap();
    testkit::write(dir.path(), "opt/rocm/.info/version", "7.2.4");
    testkit::write(dir.path(), "opt/rocm/lib/libamdhip64.so.7.2.53211", "");
    let snapshot = rocmkit(["snapshot", "--root", dir.path().to_str().unwrap()]).stdout;
    let file = testkit::write(dir.path(), "node.json", snapshot);
    let run = rocmkit(["rocm", "--machine", file.to_str().unwrap()]);
    assert_eq!(
        run.to_string(),
        "exit 0\nROCm 7.2.4 at /opt/rocm (classic): in use, with HIP 7.2.53211\n"
    );
}

#[cfg(unix)]
mod hipconfig {
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use super::*;

    /// An install whose only word on HIP is a `hipconfig` that leaves a mark and then runs `script`.
    fn install(root: &Path, script: &str) {
        testkit::write(root, ".info/version", "6.4.1");
        let program = testkit::write(
            root,
            "bin/hipconfig",
            format!("#!/bin/sh\n: > \"$0.ran\"\n{script}\n"),
        );
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
    }

    #[test]
    fn it_is_asked_on_the_host_and_never_under_a_root() {
        let dir = tempfile::tempdir().unwrap();
        install(dir.path(), "printf 6.4.43483-a187df25c");
        let rooted = rocmkit(["rocm", "--json", "--root", dir.path().to_str().unwrap()]);
        assert_eq!(rooted.json()["installs"][0]["hip"], json!(null));
        assert!(!dir.path().join("bin/hipconfig.ran").exists());
        let live = Run::of(command(["rocm", "--json"]).env("ROCM_PATH", dir.path()));
        assert_eq!(live.json()["installs"][0]["hip"], "6.4.43483");
    }

    #[test]
    fn one_that_hangs_is_given_up_on() {
        let dir = tempfile::tempdir().unwrap();
        install(dir.path(), "exec sleep 3600");
        let found = Run::of(command(["rocm", "--json"]).env("ROCM_PATH", dir.path())).json();
        assert!(dir.path().join("bin/hipconfig.ran").exists());
        assert_eq!(
            (&found["installs"][0]["rocm"], &found["installs"][0]["hip"]),
            (&json!("6.4.1"), &json!(null))
        );
    }
}
