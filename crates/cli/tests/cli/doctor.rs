//! `doctor` on hand-made machines, each broken in one way.

use serde_json::json;
use testkit::sysfs::*;

use crate::devices::{Host, run_on};
use crate::support::Run;

/// The findings as `severity code: fix` lines. Each must have evidence, and the exit code must fit.
#[track_caller]
fn findings(run: &Run) -> Vec<String> {
    let findings = run.json()["findings"].as_array().unwrap().clone();
    assert_eq!(
        run.code == 1,
        findings
            .iter()
            .any(|finding| finding["severity"] == "error"),
        "{run}"
    );
    let line = |finding: &serde_json::Value| {
        assert!(
            !finding["evidence"].as_array().unwrap().is_empty(),
            "{finding}"
        );
        let [severity, code, fix] =
            ["severity", "code", "fix"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {code}: {fix}")
    };
    findings.iter().map(line).collect()
}

/// Each expected line is the start of a finding's.
#[track_caller]
fn check_run(run: &Run, expected: &[&str]) {
    let found = findings(run);
    let fits = found.len() == expected.len()
        && found
            .iter()
            .zip(expected)
            .all(|(line, start)| line.starts_with(start));
    assert!(fits, "{found:#?}");
}

#[track_caller]
fn check(host: &Host, expected: &[&str]) {
    check_run(&host.run(&["doctor", "--json"]), expected);
}

#[test]
fn a_healthy_machine_gets_a_few_green_lines() {
    let host = Host::with(&[RX_7900_XTX]);
    host.write("sys/module/amdgpu/version", "6.16.13\n");
    insta::assert_snapshot!(host.run(&["doctor"]));
    check(&Host::with(&[MI300X_CPX]), &[]);
}

#[test]
fn no_gpu_no_driver_and_wsl_are_told_apart() {
    let host = Host::empty();
    check(&host, &["error no-amd-gpu", "note no-rocm"]);
    host.write("sys/bus/pci/devices/0000:03:00.0/class", "0x030000\n");
    host.write("sys/bus/pci/devices/0000:03:00.0/vendor", "0x1002\n");
    check(
        &host,
        &[
            "error driver-not-loaded: sudo modprobe amdgpu",
            "note no-rocm",
        ],
    );
    host.write("sys/module/amdgpu/initstate", "live\n");
    check(
        &host,
        &["error driver-not-loaded: sudo dmesg", "note no-rocm"],
    );
    host.write(
        "sys/bus/pci/devices/0000:03:00.0/uevent",
        "DRIVER=vfio-pci\n",
    );
    check(
        &host,
        &[
            "error driver-not-loaded: sudo driverctl set-override 0000:03:00.0 amdgpu",
            "note no-rocm",
        ],
    );

    let host = Host::empty();
    host.write("dev/dxg", "");
    check(&host, &["warning wsl", "note no-rocm"]);
    assert_eq!(host.run(&["doctor"]).code, 3);
}

#[test]
fn a_container_without_the_device_files() {
    for missing in ["dev/kfd", "dev/dri"] {
        let host = Host::with(&[RX_7900_XTX]);
        host.write(".dockerenv", "");
        host.remove(missing);
        check(
            &host,
            &["error kfd-not-passed: docker run --device /dev/kfd --device /dev/dri"],
        );
    }
}

/// Through a snapshot, because root may open anything.
#[test]
fn no_permission_names_the_group_and_the_flags() {
    let mut snapshot = Host::with(&[RX_7900_XTX]).run(&["snapshot"]).json();
    snapshot["groups"] = json!({ "109": "render", "44": "video" });
    let closed = |mode, gid| json!({ "exists": true, "usable": false, "mode": mode, "gid": gid });
    snapshot["kernel"]["entries"]["dev/dri/renderD128"] = closed(0o660, 44);
    let mut check = |path: &str, entry, fix: &str| {
        snapshot["kernel"]["entries"][path] = entry;
        check_run(
            &run_on(snapshot.to_string(), &["doctor", "--json"]),
            &[&format!("error kfd-permission: {fix}")],
        );
    };
    check(
        "dev/kfd",
        closed(0o660, 109),
        r#"sudo usermod -aG render,video "$USER""#,
    );
    check(
        ".dockerenv",
        json!({ "exists": true }),
        "docker run --device /dev/kfd --device /dev/dri --group-add 109 --group-add 44",
    );
    check("dev/kfd", closed(0o600, 0), "sudo chgrp render /dev/kfd");
    check(
        "dev/kfd",
        closed(0o666, 109),
        "docker run --device /dev/kfd --device /dev/dri … (a volume",
    );
}

#[test]
fn the_kernel_says_whether_a_device_file_may_be_opened() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let host = Host::with(&[RX_7900_XTX]);
    let set_mode = |path: &str, mode| {
        std::fs::set_permissions(host.path().join(path), PermissionsExt::from_mode(mode)).unwrap()
    };
    set_mode("", 0o755);
    set_mode("dev/kfd", 0o060);
    // A copy, because the build folder may be closed to other users.
    let program = host.path().join("rocmkit");
    let copied = std::process::Command::new("cp")
        .arg(env!("CARGO_BIN_EXE_rocmkit"))
        .arg(&program)
        .status();
    assert!(copied.unwrap().success());
    let mut command = std::process::Command::new(program);
    command
        .env_clear()
        .args(["doctor", "--json", "--root"])
        .arg(host.path());
    if host.path().metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    check_run(&Run::of(&mut command), &["error kfd-permission"]);
}

#[test]
fn order_and_visibility() {
    let mut host = Host::with(&[RADEON_780M, RX_7900_XTX]);
    let hide = "export HIP_VISIBLE_DEVICES";
    check(
        &host,
        &[
            &format!("warning igpu-first: {hide}=1"),
            &format!("note rocblas-no-kernels: {hide}=1"),
        ],
    );
    check(host.set(&["HIP_VISIBLE_DEVICES=1"]), &[]);
    // The numbers count what the first filter leaves, and not the present order.
    check(
        host.set(&["ROCR_VISIBLE_DEVICES=1,0", "HIP_VISIBLE_DEVICES=1,0"]),
        &[&format!("warning igpu-first: {hide}=0"), "note"],
    );
    check(
        host.set(&["CUDA_VISIBLE_DEVICES="]),
        &["error no-visible-gpu: unset CUDA_VISIBLE_DEVICES"],
    );
    check(
        host.set(&["ROCR_VISIBLE_DEVICES=1", "HIP_VISIBLE_DEVICES=1"]),
        &["error no-visible-gpu: unset HIP_VISIBLE_DEVICES"],
    );
    check(
        host.set(&["HIP_VISIBLE_DEVICES=1,5"]),
        &[&format!("warning visibility-list-cut: {hide}=1")],
    );
}

#[test]
fn overrides() {
    let export = "export HSA_OVERRIDE_GFX_VERSION";
    let mut host = Host::with(&[RX_6600]);
    check(
        &host,
        &[
            "error rocblas-no-kernels",
            &format!("warning override-needed: {export}=10.3.0"),
            "warning unsupported-gpu",
        ],
    );
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION=10.3.0"]),
        &["warning unsupported-gpu", "note override-in-use"],
    );
    let wrong = format!("error override-wrong: unset HSA_OVERRIDE_GFX_VERSION; {export}=10.3.0");
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION=11.0.0"]),
        &[&wrong, "warning unsupported-gpu"],
    );
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION=gfx1030"]),
        &[&format!("error override-malformed: {export}=10.3.0")],
    );
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION="]),
        &["error override-malformed: unset"],
    );

    let mut host = Host::with(&[RX_7900_XTX]);
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION=11.0.0"]),
        &["warning override-needless: unset"],
    );
    check(
        host.set(&["HSA_OVERRIDE_GFX_VERSION_0=10.3.0"]),
        &["warning override-needless: unset HSA_OVERRIDE_GFX_VERSION_0"],
    );
    check(
        Host::with(&[MI210]).set(&["HSA_OVERRIDE_GFX_VERSION=9.4.2"]),
        &["error override-wrong"],
    );
    let unsafe_one = findings(
        &Host::with(&[RADEON_780M])
            .set(&["HSA_OVERRIDE_GFX_VERSION=11.0.0"])
            .run(&["doctor", "--json"]),
    );
    assert!(
        unsafe_one[0].starts_with("error override-unsafe"),
        "{unsafe_one:?}"
    );

    // One card's cure harms the other, so the fix is for that node alone.
    let both = format!("error override-wrong: unset HSA_OVERRIDE_GFX_VERSION; {export}_2=10.3.0");
    check(
        Host::with(&[RX_7900_XTX, RX_6600]).set(&["HSA_OVERRIDE_GFX_VERSION=10.3.0"]),
        &[&both, "warning unsupported-gpu", "note override-in-use"],
    );
}

#[test]
fn the_files_tell_why_the_driver_has_not_taken_a_gpu() {
    let host = Host::empty();
    let first = |start: &str| check(&host, &[start, "note no-rocm"]);
    for (name, value) in [
        ("class", "0x030000"),
        ("vendor", "0x1002"),
        ("device", "0x7550"),
    ] {
        host.write(&format!("sys/bus/pci/devices/0000:03:00.0/{name}"), value);
    }
    host.write("proc/sys/kernel/osrelease", "6.8.0-45-generic\n");
    first("error kernel-too-old");
    host.write("proc/sys/kernel/osrelease", "6.14.0-24-generic\n");
    host.write("lib/firmware/amdgpu/gc_11_0_0_mec.bin.zst", "");
    first("error firmware");
    host.write("lib/firmware/amdgpu/gc_12_0_1_mec.bin.zst", "");
    let secure_boot = "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";
    host.write(secure_boot, "\x06\0\0\0\x01");
    first("error driver-not-loaded: sudo modprobe");
    host.write(
        "lib/modules/6.14.0-24-generic/updates/dkms/amdgpu.ko.zst",
        "",
    );
    first("error secure-boot: sudo mokutil");
    host.write(secure_boot, "\x06\0\0\0\0");
    first("error driver-not-loaded: sudo modprobe");
    host.write("etc/modprobe.d/blacklist-amdgpu.conf", "blacklist amdgpu\n");
    first("error driver-not-loaded: remove that line");
}

#[test]
fn gfx1151_is_held_to_its_kernel_and_firmware() {
    let host = card(110_501);
    let has = |code: &str| {
        host.run(&["doctor", "--json"])
            .codes()
            .contains(&code.to_owned())
    };
    for (release, is_old) in [
        ("6.18.3-arch1-1", true),
        ("6.18.4-arch1-1", false),
        ("6.14.0-1017-oem", true),
        ("6.14.0-1018-oem", false),
    ] {
        host.write("proc/sys/kernel/osrelease", release);
        assert_eq!(has("kernel-too-old"), is_old, "{release}");
    }
    for (version, is_bad) in [("0x00000080\n", false), ("0x00000083\n", true)] {
        host.write(
            &format!("{}/fw_version/mes_fw_version", RX_7900_XTX.folder()),
            version,
        );
        assert_eq!(has("firmware"), is_bad, "{version}");
    }
}

/// A machine whose one card has this `gfx_target_version`.
fn card(target_version: u32) -> Host {
    Host::with(&[Gpu {
        target_version,
        device_id: 0xffff,
        ..RX_7900_XTX
    }])
}

#[test]
fn an_override_is_graded_before_it_is_called_needless() {
    let mut host = card(110002);
    let found = findings(
        &host
            .set(&["HSA_OVERRIDE_GFX_VERSION=11.0.0"])
            .run(&["doctor", "--json", "--rocm", "7.2"]),
    );
    assert_eq!(
        found[0],
        "error override-unsafe: unset HSA_OVERRIDE_GFX_VERSION"
    );
    for value in ["10.3.9", "1.2.3", "63.255.255"] {
        let mut host = card(110000);
        let run = host
            .set(&[&format!("HSA_OVERRIDE_GFX_VERSION={value}")])
            .run(&["doctor", "--json"]);
        assert!(
            findings(&run)[0].starts_with("error override-malformed: unset"),
            "{run}"
        );
    }
}

#[test]
fn a_pair_without_a_row_is_never_offered_and_is_a_warning() {
    let mut host = card(110500);
    let args = ["doctor", "--json", "--rocm", "6.2"];
    check_run(
        &host.run(&args),
        &["error rocblas-no-kernels", "warning unsupported-gpu"],
    );
    check_run(
        &host.set(&["HSA_OVERRIDE_GFX_VERSION=11.0.2"]).run(&args),
        &["warning override-in-use", "warning unsupported-gpu"],
    );
}

#[test]
fn rocblas_needs_the_gpus_own_kernels() {
    check(
        Host::with(&[RX_7900_XTX]).set(&["ROCBLAS_TENSILE_LIBPATH=/opt"]),
        &["error rocblas-no-kernels: unset ROCBLAS_TENSILE_LIBPATH"],
    );
    let host = Host::with(&[RX_7900_XTX]);
    host.remove("opt/rocm-7.2.0/lib/rocblas");
    host.write(
        "opt/rocm-7.2.0/lib/rocblas/library/TensileLibrary_lazy_gfx11-generic.dat",
        "",
    );
    check(&host, &["error rocblas-no-kernels"]);
    let named = |gpu| host.run(&["doctor", "--json", "--gpu", gpu, "--rocm", "7.2"]);
    check_run(
        &named("gfx908:xnack+"),
        &["warning rocblas-no-kernels: export HSA_XNACK=0"],
    );
    check_run(&named("gfx908:xnack-"), &[]);
}

#[test]
fn a_release_that_does_not_know_the_gpu() {
    let host = Host::empty();
    for (gpu, rocm, expected) in [
        ("gfx1310", "7.9", "warning gpu-newer-than-rocm"),
        ("gfx1400", "7.2", "warning gpu-newer-than-rocm"),
        ("gfx950", "6.3", "error gpu-newer-than-rocm: use ROCm 7.0"),
        ("gfx940", "7.2", "error unsupported-gpu"),
    ] {
        let found = findings(&host.run(&["doctor", "--json", "--gpu", gpu, "--rocm", rocm]));
        assert!(found.iter().any(|it| it.starts_with(expected)), "{found:?}");
    }
}

#[test]
fn wsl_has_its_own_list_and_needs_a_bridge() {
    let mut host = Host::empty();
    host.write("dev/dxg", "");
    host.install("opt/rocm", "7.2.0");
    let on = |host: &Host, gpu| host.run(&["doctor", "--json", "--gpu", gpu]);
    check_run(&on(&host, "gfx1100"), &["warning wsl: install librocdxg"]);
    host.write("opt/rocm/lib/librocdxg.so", "");
    check_run(
        &on(&host, "gfx1100"),
        &["warning wsl: export HSA_ENABLE_DXG_DETECTION=1"],
    );
    host.set(&["HSA_ENABLE_DXG_DETECTION=1"]);
    check_run(&on(&host, "gfx1100"), &[]);
    let snapshot = host.run(&["snapshot"]).stdout;
    check_run(
        &run_on(snapshot, &["doctor", "--json", "--gpu", "gfx1100"]),
        &[],
    );

    let instinct = on(&host, "MI300X");
    check_run(
        &instinct,
        &["warning unsupported-gpu: use Linux without WSL"],
    );
    assert!(!instinct.stdout.contains("AMD supports"), "{instinct}");
    let early = host.run(&["doctor", "--json", "--gpu", "gfx1100", "--rocm", "6.0"]);
    check_run(&early, &["error wsl: use ROCm 6.2"]);
}

#[test]
fn an_issue_of_wsl_shows_only_there() {
    let args = ["doctor", "--gpu", "gfx1151", "--rocm", "10.2"];
    let host = Host::empty();
    assert!(!host.run(&args).stdout.contains("WSL"));
    host.write("dev/dxg", "");
    assert!(host.run(&args).stdout.contains("illegal memory access"));
}

#[test]
fn the_drivers_range() {
    let host = Host::with(&[MI210]);
    host.write("sys/module/amdgpu/version", "6.8.5\n");
    check(&host, &["warning driver-out-of-range: use ROCm 7.0"]);
    check_run(&host.run(&["doctor", "--json", "--rocm", "6.4"]), &[]);
}

#[test]
fn installs() {
    let mut host = Host::with(&[RX_7900_XTX]);
    check(
        host.set(&["ROCM_PATH=/opt/it's gone"]),
        &["error path-variable-invalid: export ROCM_PATH=/opt/rocm-7.2.0"],
    );
    host.install("opt/rocm-6.4.1", "6.4.1");
    check(host.set(&[]), &[]);
    check(
        host.set(&["LD_LIBRARY_PATH=/opt/rocm-6.4.1/lib", "ROCM_PATH=/opt/rocm"]),
        &["warning installs-shadowed: export ROCM_PATH=/opt/rocm-7.2.0"],
    );
    check(
        host.set(&["LD_LIBRARY_PATH=/opt/rocm-6.4.1/lib"]),
        &["note installs-shadowed"],
    );
    host.set(&[]);
    host.remove("opt/rocm-7.2.0/amdgcn");
    check(&host, &["warning device-libraries-missing"]);
    host.remove("opt/rocm-7.2.0/lib/rocblas");
    check(
        &host,
        &[
            "error rocblas-no-kernels: AMD's build of this release has them",
            "warning device-libraries-missing",
        ],
    );
}

#[test]
fn the_distributions_hip_beside_amds() {
    let host = Host::with(&[RX_7900_XTX]);
    host.install("usr", "5.7.1");
    check(&host, &["warning installs-shadowed"]);
    assert!(host.run(&["doctor"]).stdout.contains("/usr/include"));
}

#[test]
fn a_narrow_link_but_not_an_idle_one() {
    let (gpu, host) = (RX_7900_XTX, Host::with(&[RX_7900_XTX]));
    gpu.set_lanes(host.path(), 4);
    check(&host, &["warning pcie-link-narrow"]);
    let set = |levels: &str, lanes, speed, busy: &str| {
        gpu.set(host.path(), "pp_dpm_pcie", levels);
        gpu.set(
            host.path(),
            "gpu_metrics",
            metrics(1, 3, 120, &[(74, lanes), (76, speed)]),
        );
        gpu.set(host.path(), "current_link_width", lanes.to_string());
        gpu.set(host.path(), "gpu_busy_percent", busy);
    };
    set("0: 2.5GT/s, x1 *\n1: 16.0GT/s, x16\n", 1, 25, "0");
    check(&host, &[]);
    set("0: 2.5GT/s, x1 *\n1: 16.0GT/s, x4\n", 1, 25, "0");
    check(&host, &["warning pcie-link-narrow"]);
    set("", 4, 25, "0");
    check(&host, &[]);
    set("", 4, 160, "0");
    check(&host, &["warning pcie-link-narrow"]);
    gpu.set(host.path(), "power/runtime_status", "suspended\n");
    check(&host, &[]);
}

#[test]
fn known_issues_of_the_release_and_gpu() {
    let host = Host::with(&[Gpu {
        device_id: 0x1586,
        target_version: 110501,
        ..RADEON_780M
    }]);
    let warned = |rocm| {
        findings(&host.run(&["doctor", "--json", "--rocm", rocm]))
            .iter()
            .any(|line| line.starts_with("warning known-issue"))
    };
    assert_eq!(["7.1", "7.14"].map(warned), [true, false]);
}

#[test]
fn markdown_keeps_the_machines_text_as_text() {
    let mut host = Host::with(&[RADEON_780M, RX_7900_XTX]);
    host.set(&["ROCM_HOME=/x/`<b>@team\n# title"]);
    insta::with_settings!({ filters => vec![(r"rocmkit: `.*`", "rocmkit: `VERSION`")] }, {
        insta::assert_snapshot!(host.run(&["doctor", "--format", "markdown"]));
    });
}
