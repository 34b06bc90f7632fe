//! The helper for build scripts.
#![cfg(unix)]

use std::process::Command;

use rocm_version::build::Cfgs;

use crate::installs::{search, tree};

fn instructions(lines: &str) -> Vec<String> {
    let mut out = Vec::new();
    let cfgs = Cfgs::new()
        .hip_at_least(7, 0)
        .hip_at_least(10, 0)
        .rocm_at_least(7, 10);
    cfgs.write(&search(tree(lines).path(), &[]), &mut out)
        .unwrap();
    let out = String::from_utf8(out).unwrap();
    assert!(out.contains("cargo::rerun-if-env-changed=ROCM_PATH\n"));
    out.lines()
        .filter(|line| !line.contains("env-changed"))
        .map(|line| line["cargo::".len()..].to_owned())
        .collect()
}

#[test]
fn without_rocm_every_cfg_is_declared_and_none_is_set() {
    assert_eq!(
        instructions(""),
        [
            "rustc-check-cfg=cfg(rocm_found)",
            "rustc-check-cfg=cfg(hip_at_least_7_0)",
            "rustc-check-cfg=cfg(hip_at_least_10_0)",
            "rustc-check-cfg=cfg(rocm_at_least_7_10)",
        ]
    );
}

#[test]
fn rocm_10_has_hip_7() {
    let mut lines = instructions("opt/rocm/core-10.0/.info/version = 10.0.0");
    lines.retain(|line| !line.contains("check-cfg"));
    assert_eq!(
        lines,
        [
            "rerun-if-changed=/opt/rocm/core-10.0/.info/version",
            "rustc-cfg=rocm_found",
            "rustc-cfg=hip_at_least_7_0",
            "rustc-cfg=rocm_at_least_7_10",
        ]
    );
}

#[test]
fn an_open_version_sets_what_holds_for_all_that_it_can_be() {
    let set = |lines: &str| {
        let cfgs = Cfgs::new().hip_at_least(7, 0).hip_at_least(99, 0);
        let cfgs = cfgs.rocm_at_least(7, 2).rocm_at_least(7, 10);
        let mut out = Vec::new();
        cfgs.write(&search(tree(lines).path(), &[]), &mut out)
            .unwrap();
        let out = String::from_utf8(out).unwrap();
        let names = out.lines().filter_map(|it| it.split_once("rustc-cfg="));
        names.map(|(_, name)| name).collect::<Vec<_>>().join(" ")
    };
    let from_7_2 = "rocm_found hip_at_least_7_0 rocm_at_least_7_2";
    // A distribution's own build of HIP 7.2, which ROCm 7.2, 7.11 and 7.12 all had.
    assert_eq!(set("usr/lib/libamdhip64.so.7.2.26043"), from_7_2);
    for newer_than_the_table in [
        "usr/lib/libamdhip64.so.9.0.30001",
        "opt/rocm/.info/version = 19.0.0",
    ] {
        assert_eq!(
            set(newer_than_the_table),
            format!("{from_7_2} rocm_at_least_7_10")
        );
    }
}

/// With default features the crate must stay cheap to depend on.
#[test]
fn it_has_only_three_dependencies() {
    let metadata = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let package = packages
        .iter()
        .find(|package| package["name"] == "rocm-version")
        .unwrap();
    let required = package["dependencies"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kind"] != "dev" && it["optional"] == false);
    assert_eq!(
        required
            .map(|it| it["name"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["encoding_rs", "semver", "thiserror"]
    );
    assert!(package["features"].get("default").is_none());
    assert!(
        package["targets"]
            .as_array()
            .unwrap()
            .iter()
            .all(|target| target["kind"][0] != "custom-build")
    );
}
