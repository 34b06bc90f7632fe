//! What each release's runtime does with a machine. `crates/scan/tests/runtime_verdicts.rs` has the
//! cases that a real runtime judged. These rest on the sources that the tables name, and on the fixes.

use testkit::sysfs::*;

use crate::devices::Host;
use crate::support::{Run, Scratch, among_fixtures};

const RX_580: Gpu = Gpu {
    bus: 0x0c,
    device_id: 0x67df,
    target_version: 80003,
    ..RX_7900_XTX
};

const SPLIT_TORCH: &str = "torch-2.13.0+rocm10.0.0-py3-none-linux_x86_64.whl \
    amd_torch_device_gfx942-2.13.0+rocm10.0.0-py3-none-linux_x86_64.whl \
    amd_torch_device_gfx1100-2.13.0+rocm10.0.0-py3-none-linux_x86_64.whl";

fn check(paths: &str, gpus: &str, rocm: &str) -> Run {
    among_fixtures(&format!("check --json {paths} --gpu {gpus} --rocm {rocm}"))
}

fn check_on(host: &Host, fixture: &str, rocm: &str) -> Run {
    let path = testkit::fixture(fixture);
    host.run(&["check", "--json", path.to_str().unwrap(), "--rocm", rocm])
}

#[test]
fn a_gpu_outside_the_runtimes_lists_is_a_no() {
    for (gpu, rocm, verdict) in [
        ("gfx803", "7.0", "no unsupported-gpu"),
        ("gfx700", "7.2", "no unsupported-gpu"),
        ("gfx600", "7.2", "no unsupported-gpu"),
        ("gfx909", "7.2", "no unsupported-gpu"),
        ("gfx1250", "7.2", "no gpu-newer-than-rocm"),
        ("gfx900", "7.2", "yes"),
    ] {
        assert_eq!(check("spirv.so", gpu, rocm).verdict(), verdict, "{gpu}");
    }
}

#[test]
fn one_card_older_than_vega_stops_every_gpu() {
    let mut host = Host::with(&[RX_7900_XTX, RX_580]);
    host.set(&["ROCR_VISIBLE_DEVICES=0"]);
    let doctor = host.run(&["doctor", "--json"]);
    assert_eq!(
        (doctor.code, doctor.codes()[0].as_str()),
        (1, "gpu-blocks-runtime")
    );
    let verdict = |fixture, rocm| check_on(&host, fixture, rocm).verdict();
    assert_eq!(verdict("plain.so", "7.2"), "no gpu-blocks-runtime");
    assert_eq!(verdict("hip6.so", "6.4"), "yes");
    // The fix: the runtime does not open a GPU whose render node is not there.
    host.remove("dev/dri/renderD129");
    assert_eq!(verdict("plain.so", "7.2"), "yes");
}

#[test]
fn an_uncovered_integrated_gpu_costs_the_card_its_code_in_some_releases() {
    for (path, gpus, rocm, verdict) in [
        ("plain.so", "780M,7900xtx", "7.2", "no igpu-uncovered"),
        ("plain.so", "7900xtx,780M", "7.2", "yes"),
        ("plain.so", "780M,7900xtx", "10.0", "unknown"),
        ("hip6.so", "7900xtx,780M", "6.0", "no igpu-uncovered"),
        ("hip6.so", "7900xtx,780M", "6.1", "yes"),
    ] {
        let run = check(path, gpus, rocm);
        assert_eq!(run.verdict(), verdict, "{path} {gpus} {rocm}: {run}");
    }
    // The library has code for both, but that release's rocBLAS has none for the first.
    let (scratch, code) = (Scratch::new(), testkit::elf::Code::Spirv);
    let library = testkit::elf::Library {
        needs: vec!["libamdhip64.so.7".to_owned(), "librocblas.so.5".to_owned()],
        bundles: vec![vec![code]],
        ..Default::default()
    };
    scratch.write("lib.so", library.bytes());
    let verdict = scratch.verdict("lib.so --gpu gfx1036,gfx1100 --rocm 7.2");
    assert_eq!(verdict, "no igpu-uncovered");
    // ROCm 6.3 gives gfx1153 no number.
    let run = check("hip6.so", "gfx1153,gfx1036,gfx1100", "6.3");
    assert_eq!(
        run.json()["findings"][0]["fix"],
        "export HIP_VISIBLE_DEVICES=1"
    );
}

#[test]
fn all_gpus_get_the_first_ones_code_from_kpack_archives() {
    let run = check(SPLIT_TORCH, "gfx942,gfx1100", "7.14.0");
    assert_eq!(run.verdict(), "no other-gpu-in-the-way");
    let verdicts = [0, 1].map(|it| run.json()["devices"][it]["verdict"].clone());
    assert_eq!(verdicts, ["yes", "no"]);
    // A GPU that has no archive is passed over.
    assert_eq!(
        check(SPLIT_TORCH, "gfx1100,gfx1036", "7.14.0").verdict(),
        "yes"
    );
}

#[test]
fn an_override_with_a_node_number_needs_rocm_6_3() {
    let mut host = Host::with(&[RX_6600, RX_7900_XTX]);
    let fix = |host: &Host, rocm| {
        let findings = host.run(&["doctor", "--json", "--rocm", rocm]).json()["findings"].clone();
        let mut findings = findings.as_array().unwrap().iter();
        findings
            .find(|it| it["code"] == "override-needed")
            .map(|it| it["fix"].clone())
    };
    assert_eq!(
        fix(&host, "6.3").unwrap(),
        "export HSA_OVERRIDE_GFX_VERSION_1=10.3.0"
    );
    assert_eq!(
        fix(&host, "6.1").unwrap(),
        "export HSA_OVERRIDE_GFX_VERSION=10.3.0 ROCR_VISIBLE_DEVICES=0"
    );
    host.set(&["HSA_OVERRIDE_GFX_VERSION_1=10.3.0"]);
    assert!(fix(&host, "6.3").is_none() && fix(&host, "6.1").is_some());
    let target = |rocm| check_on(&host, "hip6.so", rocm).json()["devices"][0]["target"].clone();
    assert_eq!([target("6.1"), target("6.3")], ["gfx1032", "gfx1030"]);
}

#[test]
fn variables_that_leave_hip_no_gpu_or_no_code() {
    let mut host = Host::with(&[
        RX_7900_XTX,
        Gpu {
            bus: 4,
            ..RX_7900_XTX
        },
    ]);
    for (variable, fixture, verdict) in [
        ("ROCR_VISIBLE_DEVICES=0,,1", "plain.so", "no no-visible-gpu"),
        ("ROCR_VISIBLE_DEVICES=0,", "plain.so", "yes"),
        ("ROCR_VISIBLE_DEVICES=0,1,,", "plain.so", "yes"),
        ("HIP_VISIBLE_DEVICES=\"1\"", "plain.so", "yes"),
        (
            "HSA_OVERRIDE_GFX_VERSION=11.0.9",
            "plain.so",
            "no override-malformed",
        ),
        (
            "HIP_FORCE_SPIRV_CODEOBJECT=1",
            "plain.so",
            "no unsupported-format",
        ),
        ("HIP_FORCE_SPIRV_CODEOBJECT=0", "plain.so", "yes"),
        ("HIP_FORCE_SPIRV_CODEOBJECT=1", "spirv.so", "yes"),
    ] {
        let run = check_on(host.set(&[variable]), fixture, "7.2");
        assert_eq!(run.verdict(), verdict, "{variable}: {run}");
    }
    let run = host
        .set(&["HSA_OVERRIDE_GFX_VERSION=11.0.9"])
        .run(&["devices", "--json"]);
    assert_eq!(run.json()["devices"], serde_json::json!([]));
}

#[test]
fn a_packages_own_hip_is_dated_by_its_file_name() {
    let scratch = Scratch::new();
    let hip = testkit::elf::Library {
        soname: Some("libamdhip64.so.5".to_owned()),
        ..Default::default()
    };
    for (name, verdict) in [
        ("libamdhip64.so.5.2.21153-", "no gpu-newer-than-rocm"),
        ("libamdhip64.so.5.2.50203", "no gpu-newer-than-rocm"),
        ("libamdhip64.so.5.7.50701", "yes"),
    ] {
        scratch.write(&format!("{name}.d/{name}"), hip.bytes());
        assert_eq!(
            scratch.verdict(&format!("{name}.d --gpu gfx1100")),
            verdict,
            "{name}"
        );
    }
}

#[test]
fn generic_code_needs_a_generic_version() {
    let mut bytes = std::fs::read(testkit::fixture("generic.so")).unwrap();
    let starts = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"\x7fELF\x02\x01\x01\x40"));
    // The top byte of each code object's `e_flags`.
    for at in Vec::from_iter(starts) {
        assert_eq!(std::mem::take(&mut bytes[at + 51]), 1);
    }
    let scratch = Scratch::new();
    scratch.write("lib.so", bytes);
    let verdict = scratch.verdict("lib.so --gpu gfx1100 --rocm 7.2");
    assert_eq!(verdict, "no unsupported-format");
}

/// As 6.1.0 and 6.3.3 did on the virtual GPU.
#[test]
fn a_gpu_that_only_rocr_knows_crashes_an_old_hip() {
    let verdict = |rocm| check("hip6.so", "gfx1100,gfx909", rocm).verdict();
    assert_eq!(
        [verdict("6.1"), verdict("6.3")],
        ["no gpu-blocks-runtime", "yes"]
    );
}

/// As 6.0.2 to 7.2.4 did on the virtual GPU.
#[test]
fn gpus_that_differ_in_a_feature_cannot_share_an_entry() {
    let run = check("plain.so", "gfx942:sramecc+,gfx942:sramecc-", "7.2");
    assert_eq!(
        run.verdict(),
        "no other-gpu-in-the-way other-gpu-in-the-way"
    );
}

/// Linux's `kfd_process_xnack_mode`: one RDNA GPU in the machine keeps XNACK off for all.
#[test]
fn xnack_stays_off_beside_an_rdna_gpu() {
    let mut host = Host::with(&[MI210, RX_7900_XTX]);
    host.set(&["HSA_XNACK=1", "HIP_VISIBLE_DEVICES=0"]);
    assert_eq!(check_on(&host, "plain.so", "7.2").verdict(), "yes");
    host.remove("dev/dri/renderD129");
    let verdict = check_on(&host, "plain.so", "7.2").verdict();
    assert_eq!(verdict, "no no-code-for-target");
}

mod needs_clang {
    mod needs_conda_runtimes {
        use testkit::oracle::{self, Oracle};
        use testkit::runtimes::{ALL, Origin};

        #[test]
        #[ignore = "needs clang and conda-forge's runtimes"]
        fn check_agrees_with_the_real_runtimes_on_a_sample() {
            let runtimes = Vec::from_iter(ALL.into_iter().filter(|it| it.origin == Origin::Conda));
            let scratch = tempfile::tempdir().unwrap();
            let oracle = Oracle::new(env!("CARGO_BIN_EXE_rocmkit").as_ref(), scratch.path());
            let (score, cases) = oracle.score(&oracle::cases(8, 96, &runtimes)).unwrap();
            assert!(score.is_good(), "{score}");
            for verdict in ["yes", "no"] {
                let count = cases.iter().filter(|it| it.verdict == verdict).count();
                assert!(count >= 20, "only {count} cases are a {verdict}");
            }
        }
    }
}
