//! The versions that GPU packages ask of each other. The expected answers are those of PEP 440 and PEP 508.

use super::SITE;
use crate::support::Scratch;

impl Scratch {
    /// Installs a package with GPU code and these requirements.
    fn requiring(&self, name: &str, version: &str, requirements: &[&str]) -> &Self {
        let lines = requirements
            .iter()
            .map(|it| format!("Requires-Dist: {it}\r\n"));
        self.package(name, version, &[(&format!("{name}/k.so"), "plain.so")])
            .write(
                &format!("{SITE}/{name}-{version}.dist-info/METADATA"),
                format!(
                    "Name: {name}\r\nVersion: {version}\r\n{}",
                    String::from_iter(lines)
                ),
            )
    }
}

#[test]
fn a_gpu_package_is_held_to_its_pins() {
    for (requirement, verdict) in [
        ("runtime==2.11.0", "yes"),
        ("Runtime (==2.11)", "yes"),
        ("runtime==2.11.0+rocm7.2", "yes"),
        ("runtime~=2.10", "yes"),
        ("runtime==2.11.*", "yes"),
        ("runtime==2.11.0+rocm7.1", "unknown"),
        ("runtime==2.10.0", "unknown"),
        ("runtime >=2.4, <2.11", "unknown"),
        ("runtime[extra]!=2.11.0", "unknown"),
        ("runtime==1; sys_platform == 'linux'", "unknown"),
        ("runtime==1; python_version >= '3.12'", "unknown"),
        ("runtime==1; sys_platform == 'win32'", "yes"),
        ("runtime==1; python_version < '3.12'", "yes"),
        ("runtime==1; extra == 'test'", "yes"),
        ("runtime\r\n  ==2.10.0", "unknown"),
        ("numpy<2", "yes"),
        ("tritonclient==2.0", "yes"),
        ("jax-rocm7-pjrt~=0.12.0", "unknown"),
        ("jax-rocm7-pjrt==0.12.0", "unknown"),
        ("jax-rocm7-pjrt==0.12.0; os_name == 'nt'", "yes"),
        (
            "amd-x-device-gfx942==2; extra == 'device-gfx942'",
            "unknown",
        ),
        ("amd-x-device-gfx950==2; extra == 'device-gfx950'", "yes"),
    ] {
        let scratch = Scratch::new();
        scratch
            .requiring("plugin", "1.0", &[requirement])
            .requiring("runtime", "2.11.0+rocm7.2", &[])
            .package("amd_x_device_gfx942", "1", &[])
            .package("numpy", "2.0", &[("numpy/core.so", "cpu.so")]);
        for folder in ["venv", SITE] {
            let found = scratch.verdict(&format!("{folder} --gpu gfx1100 --rocm 7.2"));
            assert_eq!(found, verdict, "{requirement} in {folder}");
        }
    }
}

#[test]
fn a_torchvision_for_another_torch_names_both_and_replaces_both() {
    let scratch = Scratch::new();
    let run = scratch
        .torch()
        .requiring("torchvision", "0.23.0", &["torch==2.8.0"])
        .run("check --json venv --gpu gfx1100");
    let finding = &run.json()["findings"][0];
    let (message, fix) = (finding["message"].to_string(), finding["fix"].to_string());
    assert_eq!(run.verdict(), "unknown");
    assert!(
        message.contains("torch==2.8.0") && message.contains("2.11.0+rocm7.2"),
        "{run}"
    );
    assert!(
        fix.contains("--index-url") && fix.contains("torchvision"),
        "{run}"
    );
}

/// RECORD is a CSV file, in which a quote inside a field is doubled.
#[test]
fn a_recorded_path_may_hold_quotes_and_commas() {
    let scratch = Scratch::new();
    scratch
        .package("odd", "1.0", &[("a\"b,c/k.so", "plain.so")])
        .write(
            &format!("{SITE}/odd-1.0.dist-info/RECORD"),
            "\"a\"\"b,c/k.so\",,\n",
        );
    let json = scratch.run("check --json venv --gpu gfx1100").json();
    assert_eq!(json["artifacts"][0]["packages"][0]["name"], "odd");
}

#[test]
fn a_cuda_torchvision_meets_the_pin_and_still_fails() {
    let scratch = Scratch::new();
    scratch
        .torch()
        .package("torchvision", "0.26.0", &[("torchvision/_C.so", "cuda.so")]);
    assert_eq!(scratch.verdict("venv --gpu gfx1100"), "no cuda-build");
}

#[test]
fn a_package_with_an_egg_info_is_installed() {
    for (version, verdict) in [("0.9.1", "yes"), ("0.9.0", "unknown")] {
        let scratch = Scratch::new();
        scratch
            .requiring("plugin", "1.0", &["jax-rocm7-pjrt==0.9.1"])
            .write(
                &format!("{SITE}/jax_rocm7_pjrt-{version}-py3.12.egg-info/PKG-INFO"),
                format!("Name: jax-rocm7-pjrt\nVersion: {version}\n"),
            );
        assert_eq!(scratch.verdict("venv --gpu gfx1100 --rocm 7.2"), verdict);
    }
}
