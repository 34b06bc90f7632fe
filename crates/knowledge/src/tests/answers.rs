//! The typed answers, against what real runtimes and AMD's lists say.

use std::collections::BTreeSet;

use gfx_arch::{Decision, Filter, Processor};

use super::*;
use crate::targets::Compiler;

fn gpu(name: &str) -> Processor {
    name.parse().unwrap()
}

/// Debian's and conda-forge's builds of the HIP runtime, started on a mock driver with each GPU.
#[test]
fn a_release_knows_the_gpus_that_its_runtime_took() {
    #[rustfmt::skip]
    let seen = [
        ("5.2.3", "gfx803 gfx906 gfx90a gfx1010 gfx1030", "gfx950 gfx1036 gfx1102 gfx1103 gfx1151 gfx1153 gfx1200"),
        ("5.7.1", "gfx803 gfx900 gfx942 gfx1010 gfx1031 gfx1100 gfx1102", "gfx950 gfx1152 gfx1153"),
        ("6.0.2", "gfx803 gfx900 gfx908 gfx1010 gfx1031 gfx1036 gfx1102", "gfx950 gfx1153 gfx1200 gfx1201"),
        ("6.1.0", "gfx803 gfx906 gfx1010 gfx1101 gfx1103 gfx1151", "gfx950 gfx1152 gfx1200"),
        ("6.3.3", "gfx803 gfx942 gfx1036 gfx1103 gfx1150 gfx1151 gfx1200", "gfx1152 gfx1250"),
        ("6.4.3", "gfx803 gfx906 gfx1010 gfx1031 gfx1103 gfx1201", "gfx950"),
        ("7.2.4", "gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1152 gfx1153", "gfx803 gfx1250"),
    ];
    for (release, took, refused) in seen {
        for (names, is_known) in [(took, true), (refused, false)] {
            for name in names.split(' ') {
                let answer = knows_gpu(&[rocm(release)], gpu(name), Os::Linux).answer;
                assert_eq!(answer == Yes, is_known, "{name} in {release}");
            }
        }
    }
}

#[test]
fn each_behaviour_has_one_row_for_each_release() {
    let rows = crate::tables::runtimes::BEHAVIOURS;
    for behaviour in rows.iter().flat_map(|row| row.behaviours) {
        for line in ReleaseLine::all() {
            let basis = behaviour.of(line.version()).basis();
            assert_ne!(basis, Basis::NoRow, "{behaviour:?} in {line}");
        }
    }
}

#[test]
fn a_release_without_an_llvm_number_is_bounded_by_its_neighbours() {
    for (releases, name, answer) in [
        ("7.9", "gfx1310", Unknown),
        ("7.9", "gfx950", Yes),
        ("7.9", "gfx1250-strict", No),
        ("5.0", "gfx1031", Yes),
        ("5.1", "gfx1100", No),
        ("7.2", "gfx940", No),
        ("6.0 6.4", "gfx1100", Yes),
        ("6.0 6.4", "gfx1201", Unknown),
        ("6.4 6.0", "gfx1201", Unknown),
        ("6.0 7.0", "gfx950", Unknown),
        ("6.0 6.4", "gfx1250", No),
        ("11.0", "gfx1400", Unknown),
        ("", "gfx1100", Yes),
        ("", "gfx1400", Unknown),
    ] {
        let versions: Vec<_> = releases.split_whitespace().map(rocm).collect();
        let known = knows_gpu(&versions, gpu(name), Os::Linux);
        assert_eq!(known.answer, answer, "{name} in {releases}");
        assert_eq!(known.reason.is_empty(), answer == Yes);
    }
}

#[test]
fn targets_keeps_whatever_a_release_supports_or_has_kernels_for() {
    for version in ReleaseLine::all().map(ReleaseLine::version) {
        for name in processors(Os::Linux) {
            if Support::of(name, version, Os::Linux).tier().is_official() == Some(true)
                || Component::Rocblas.covers(name, version, Os::Linux).is_yes()
            {
                let decision = Compiler::new(version).judge(gpu(name).into());
                assert_eq!(decision, Decision::Keep, "{name} in {version}");
            }
        }
    }
}

#[test]
fn overrides_by_pair() {
    for (real, reported, answer) in [
        ("gfx1100", "gfx1100", None),
        ("gfx1032", "gfx1030", Some(Yes)),
        ("gfx1151", "gfx1100", Some(Yes)),
        ("gfx1150", "gfx1102", Some(Unknown)),
        ("gfx1202", "gfx1201", Some(Unknown)),
        ("gfx1102", "gfx1100", Some(No)),
        ("gfx1102", "gfx1109", Some(No)),
        ("gfx1153", "gfx1100", Some(No)),
        ("gfx1032", "gfx1100", Some(No)),
        ("gfx90a", "gfx942", Some(No)),
        ("gfx1032", "gfx1039", Some(No)),
    ] {
        let grade = OverrideGrade::of(gpu(real), gpu(reported));
        assert_eq!(
            grade.map(OverrideGrade::answer),
            answer,
            "{real} as {reported}"
        );
    }
}

#[test]
fn only_an_override_that_would_be_accepted_is_offered() {
    let linux = Platform::new(Os::Linux);
    for real in Processor::known() {
        for other in Processor::known() {
            let offered = suggested_override(real, &linux, |it| it == other);
            let grade = OverrideGrade::of(real, other).map(OverrideGrade::answer);
            assert_eq!(offered.is_some(), grade == Some(Yes), "{real} as {other}");
        }
    }
    let offered = |platform| suggested_override(gpu("gfx1032"), &platform, |_| true);
    assert_eq!(
        offered(linux.clone()).unwrap().value().to_string(),
        "10.3.0"
    );
    assert_eq!(offered(linux.with_wsl()), None);
    assert_eq!(offered(Platform::new(Os::Windows)), None);
}

#[test]
fn kernels_by_folder_and_by_release() {
    let listed = BTreeSet::from(["gfx908", "gfx90a", "gfx11-generic"].map(gpu));
    let modes = Default::default();
    let folder = KernelFiles::Listed(&listed, Some(rocm("7.2")), &modes);
    let release = KernelFiles::Release(rocm("7.2"), Os::Linux);
    for (device, files, answer) in [
        ("gfx908:xnack-", folder, Yes),
        ("gfx908:xnack+", folder, Unknown),
        ("gfx908:xnack+", release, Unknown),
        ("gfx90a:xnack+", release, Yes),
        ("gfx1100", folder, No),
        ("gfx1100", KernelFiles::NoFolder, No),
        ("gfx1100", KernelFiles::NotSeen, Unknown),
    ] {
        let fact = Component::Rocblas.has_kernels(device.parse().unwrap(), files);
        assert_eq!(
            Component::Rocblas.grade(&fact),
            answer,
            "{device} {files:?}"
        );
        assert_eq!(Component::Hipblaslt.grade(&fact), Yes);
    }
}

#[test]
fn names_are_parsed() {
    let version = rocm("7.2");
    for name in ["GFX1100", " gfx1100\n", "Gfx90A:SRAMECC+:xnack-"] {
        assert!(Component::Rocblas.covers(name, version, Os::Linux).is_yes());
        assert_eq!(
            Cell::new(name, version, Os::Linux).support().tier(),
            Tier::Supported
        );
        assert!(Project::Torch.builds_for(name, Os::Linux).next().is_some());
    }
    for name in [
        "",
        "banana",
        "sm_80",
        "gfx924",
        "gfx1100 gfx1101",
        "gfx90a:fast",
    ] {
        let cell = Cell::new(name, version, Os::Linux);
        assert_eq!(cell.support().tier(), Tier::Unknown, "{name}");
        assert!(
            cell.components()
                .iter()
                .all(|(_, it)| it.answer() == Unknown)
        );
    }
    assert!(
        KnownIssue::by_id("gfx115x-wsl")
            .unwrap()
            .affects_processor("GFX1151")
    );
    assert!(GuardedBundles::find("libtorch_hip.so", &["GFX942:xnack-"]).is_some());
}

#[test]
fn an_issue_applies_where_its_condition_holds() {
    let applies = |id, name, release, fill: &dyn Fn(&mut Situation)| {
        let mut situation = Situation::new(gpu(name), rocm(release), Os::Linux);
        fill(&mut situation);
        KnownIssue::by_id(id).unwrap().applies(&situation)
    };
    for (wsl, in_wsl, in_firmware) in [
        (Some(true), Yes, No),
        (Some(false), No, Unknown),
        (None, Unknown, Unknown),
    ] {
        let fill = |it: &mut Situation| it.wsl = wsl;
        assert_eq!(applies("gfx115x-wsl", "gfx1151", "10.2", &fill), in_wsl);
        assert_eq!(applies("gfx115x-wsl", "gfx1151", "10.1", &fill), No);
        assert_eq!(
            applies("gfx1151-mes-0x83", "gfx1151", "10.2", &fill),
            in_firmware
        );
    }
    for (product, torch, answer) in [
        (Some("Instinct MI325X"), Some("2.13.0+rocm10.0.0"), Yes),
        (Some("Instinct MI300X"), Some("2.12.0+rocm10.0.0"), No),
        (None, None, Unknown),
    ] {
        let fill = |it: &mut Situation| {
            (it.product, it.torch) = (product, torch);
            it.uses = Some(&|_| true);
        };
        assert_eq!(applies("gfx942-hpl-slow", "gfx942", "10.2", &fill), answer);
        assert_eq!(
            applies("gfx90a-torch-kpack", "gfx90a", "10.0", &fill),
            answer
        );
    }
}

#[test]
fn wsl_has_its_own_releases_and_gpus() {
    for (name, release, answer) in [
        ("gfx1100", "6.0", No),
        ("gfx1100", "6.1.2", No),
        ("gfx1100", "6.1", Unknown),
        ("gfx1100", "6.1.3", Yes),
        ("gfx1201", "6.3", Unknown),
        ("gfx1151", "7.2", Yes),
        ("gfx942", "7.2", Unknown),
        ("gfx1030", "10.0", Unknown),
        ("gfx1100", "11.0", Unknown),
    ] {
        let fact = runs_under_wsl(gpu(name), rocm(release));
        assert_eq!(fact.answer(), answer, "{name} in {release}");
    }
    let newest = runs_under_wsl(gpu("gfx1100"), ReleaseLine::newest().version());
    assert!(newest.is_yes(), "tables/tiers.rs: no row for WSL");
}
