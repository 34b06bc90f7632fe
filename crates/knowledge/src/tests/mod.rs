//! The tables against each other, and against what real packages link to.

use rocm_version::{ReleaseLine, RocmVersion};

use super::Answer::{No, Unknown, Yes};
use super::tables::{builds, formats, sonames, symbol_versions};
use super::*;

mod answers;

fn rocm(text: &str) -> RocmVersion {
    text.parse().unwrap()
}

/// Names everything that a newly added release still lacks.
#[test]
fn every_release_is_in_every_table() {
    let mut missing = Vec::new();
    for line in ReleaseLine::all() {
        let version = line.version();
        if !Platform::new(Os::Linux)
            .tiers()
            .iter()
            .any(|row| row.span.touches(version))
        {
            missing.push(format!("tables/tiers.rs: no row for {line}"));
        }
        for &component in Component::ALL {
            let rows = component.rows();
            let count = rows.iter().filter(|row| row.span.touches(version)).count();
            // The lists of a few early releases are not known.
            if count > 1 || (count == 0 && line >= ReleaseLine::new(6, 2)) {
                missing.push(format!(
                    "tables/coverage.rs: {count} rows for {component} in {line}"
                ));
            }
        }
        let runtime = sonames::SONAMES
            .iter()
            .find(|row| row.soname.starts_with("libamdhip64") && row.span.touches(version));
        let runtime = runtime
            .filter(|row| row.seen.touches(version))
            .map(|row| row.soname);
        let hip_major = line.hip().map_or(7, |hip| hip.major());
        if runtime != Some(&format!("libamdhip64.so.{hip_major}")) {
            missing.push(format!(
                "tables/sonames.rs: check the names of {line}, then extend their `seen`"
            ));
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn every_processor_named_is_a_known_target() {
    let tiers = [Os::Linux, Os::Windows]
        .into_iter()
        .flat_map(|os| Platform::new(os).tiers())
        .chain(tables::tiers::WSL)
        .map(|row| row.processors);
    let coverage = Component::ALL
        .iter()
        .copied()
        .flat_map(Component::rows)
        .flat_map(|row| [row.covered, row.unsure]);
    let issues = KnownIssue::all().iter().map(|issue| issue.processors);
    let builds = builds::BUILDS.iter().map(|build| build.processors);
    for name in tiers
        .chain(coverage)
        .chain(issues)
        .chain(builds)
        .flat_map(str::split_whitespace)
    {
        assert!(
            gfx_arch::Processor::new(name).is_some_and(gfx_arch::Processor::is_known),
            "{name} is not in gfx-arch's table"
        );
    }
}

#[test]
fn rows_are_complete() {
    for row in sonames::SONAMES {
        assert!(
            Library::of(row.soname).is_some(),
            "{} is not in LIBRARIES",
            row.soname
        );
        assert!(!row.source.is_empty(), "{}", row.soname);
    }
    for row in symbol_versions::SYMBOL_VERSIONS {
        assert!(!row.source.is_empty(), "{}", row.name);
    }
    for issue in KnownIssue::all() {
        assert_eq!(
            KnownIssue::by_id(issue.id()),
            Some(issue),
            "two issues share an id"
        );
        assert!(
            !issue.symptom().is_empty() && !issue.source().is_empty(),
            "{}",
            issue.id()
        );
        if let Subject::Library(name) = issue.subject() {
            assert!(
                sonames::LIBRARIES
                    .iter()
                    .any(|library| library.name() == name),
                "{name}"
            );
        }
    }
    for row in formats::FORMATS {
        for release in rocm_version::Release::all() {
            let fact = row.format.loads_on(release.version());
            assert_ne!(
                fact.basis(),
                Basis::NoRow,
                "{:?} on {}",
                row.format,
                release.version()
            );
        }
    }
}

#[test]
fn issues_that_restate_coverage_agree_with_it() {
    for issue in KnownIssue::all()
        .iter()
        .filter(|issue| issue.restates_table())
    {
        let Subject::Component(component) = issue.subject() else {
            continue;
        };
        for line in lines_where(|rocm| issue.affects_release(rocm)) {
            for processor in issue.processors.split(' ') {
                assert!(
                    component
                        .covers(processor, line.version(), issue.os.unwrap_or(Os::Linux))
                        .is_no(),
                    "{} {line} {processor}",
                    issue.id()
                );
            }
        }
    }
}

/// The needed libraries of published packages, with the release that each was built on.
#[test]
fn real_packages_find_their_libraries_in_their_release() {
    let packages = [
        // cupy-rocm-7-0 14.2.0
        (
            "7.0.0",
            "libamdhip64.so.7 libhipblas.so.3 librocblas.so.5 libhipfft.so.0 libhiprand.so.1 libhipsparse.so.4 librccl.so.1 librocfft.so.0 librocsolver.so.0 libroctx64.so.4",
        ),
        // jax-rocm7-pjrt 0.12.0
        (
            "7.14.0",
            "libamd_smi.so.26 libhipblaslt.so.1 libhsa-runtime64.so.1 librocm_sysdeps_drm.so.2 librocm_sysdeps_drm_amdgpu.so.1 librocm_sysdeps_numa.so.1 librocprofiler-sdk.so.1",
        ),
        // bitsandbytes 0.50.2, its builds for 6.4 and for Windows
        ("6.4", "libhipblas.so.2 libhipblaslt.so.0"),
        (
            "7.2",
            "amdhip64_7.dll hipblas.dll libhipblaslt.dll rocblas.dll",
        ),
        // conda-forge hip-runtime-amd 6.3.3
        ("6.3.3", "libamd_comgr.so.2 libhsa-runtime64.so.1"),
    ];
    for (release, names) in packages {
        for name in names.split(' ') {
            assert!(
                has_soname(name, rocm(release)).is_yes(),
                "{name} in {release}"
            );
        }
    }
}

#[test]
fn sonames_by_release() {
    for (name, release, answer, instead) in [
        ("libamdhip64.so.6", "7.2", No, Some("libamdhip64.so.7")),
        ("libamdhip64.so.4", "5.0", No, Some("libamdhip64.so.5")),
        ("libamdhip64.so.4", "4.0", Yes, None),
        ("libamdhip64.so.7", "4.5", No, None),
        ("librocblas.so.0", "4.0", Unknown, None),
        ("libamdhip64.so.8", "10.2", No, Some("libamdhip64.so.7")),
        ("libamdhip64.so.7", "10.3", Unknown, None),
        ("libamdhip64.so.7", "8.0", Unknown, None),
        ("libamdhip64.so.7", "7.15.0a20260630", Yes, None),
        ("libamdhip64.so", "7.2", Unknown, Some("libamdhip64.so.7")),
        (
            "libamdhip64-1f7b8bcc.so.7",
            "7.2",
            No,
            Some("libamdhip64.so.7"),
        ),
        ("libamd_smi.so.26", "10.1", No, Some("libamd_smi.so.27")),
        ("libamd_smi.so.25", "6.3", Unknown, None),
        ("libamd_smi.so.25", "6.3.2", No, Some("libamd_smi.so.24")),
        ("libamd_smi.so.25", "6.3.3", Yes, None),
        ("librocm_smi64.so.1", "10.1", No, None),
        ("librocm_sysdeps_gmp.so.10", "7.2", No, None),
        ("librocm_sysdeps_gmp.so.10", "7.14", Unknown, None),
        ("libhiptensor.so.0", "7.2", Unknown, None),
        ("AMDHIP64_6.DLL", "7.1", No, Some("amdhip64_7.dll")),
    ] {
        assert_eq!(
            has_soname(name, rocm(release)).answer(),
            answer,
            "{name} in {release}"
        );
        assert_eq!(
            soname_instead(name, rocm(release)),
            instead,
            "{name} in {release}"
        );
    }
    assert!(has_soname("librocblas.so.5.soé", rocm("10.1")).is_no());
    assert_eq!(has_soname("librocblas.so.5", rocm("10.1")).caveat(), None);
    assert!(
        has_soname("librocblas.so.5", rocm("10.2"))
            .caveat()
            .unwrap()
            .contains("derived")
    );
}

#[test]
fn only_rocm_libraries_are_rocm_libraries() {
    for (name, library) in [
        ("torch/lib/libMIOpen.so", Some("MIOpen")),
        ("librocblas-0a1b2c3d.so.4.3.60300", Some("rocblas")),
        ("hiprtc0702.dll", Some("hiprtc")),
        ("amdhip64.dll", Some("amdhip64")),
        ("librocprofiler-sdk-roctx.so.1", Some("rocprofiler")),
        ("librocksdb.so.8", None),
        ("libggml-hip-1f7b8bcc.so", None),
        ("libdrm_amdgpu.so.1", None),
        ("librocblas.sources", None),
        ("", None),
    ] {
        assert_eq!(Library::of(name).map(Library::name), library, "{name}");
    }
    assert!(Library::of("libhipsolver.so.1").unwrap().reaches_rocblas());
    assert!(!Library::of("libhipblaslt.so.1").unwrap().reaches_rocblas());
    assert!(Library::of("libroctx64.so.4").unwrap().is_profiler());
}

#[test]
fn symbol_versions_are_not_release_numbers() {
    for (name, release, answer) in [
        ("hip_6.5", "6.4", No),
        ("hip_6.5", "7.0", Yes),
        ("hip_6.1", "6.1", No),
        ("hip_7.2", "7.1", Unknown),
        ("hip_7.1", "7.9", Unknown),
        ("hip_7.14", "7.9", No),
        ("hip_7.15", "10.0", Yes),
        ("hip_7.19", "10.2", No),
        ("hip_7.19", "10.4", Unknown),
        ("hip_profiler_ext", "10.2", Unknown),
    ] {
        assert_eq!(
            has_symbol_version(name, rocm(release)).answer(),
            answer,
            "{name} in {release}"
        );
    }
}

#[test]
fn formats_by_release() {
    for (format, release, answer) in [
        (Format::CodeObject(5), "5.1", No),
        (Format::CodeObject(6), "6.2", No),
        (Format::CodeObject(6), "6.3", Yes),
        (Format::CodeObject(7), "10.2", Unknown),
        (Format::CompressedBundle(2), "6.1", No),
        (Format::CompressedBundle(3), "7.0", Unknown),
        (Format::CompressedGenericTarget, "6.4", No),
        (Format::SpirvWithEnvironment, "6.4", Unknown),
        (Format::SpirvWithEnvironment, "6.4.0", No),
        (Format::Kpack, "7.2", No),
        (Format::Kpack, "10.0", Yes),
    ] {
        assert_eq!(
            format.loads_on(rocm(release)).answer(),
            answer,
            "{format:?} on {release}"
        );
    }
}

#[test]
fn coverage_and_tiers() {
    for (processor, release, rocblas, tier) in [
        ("gfx906", "6.3", Yes, Tier::Deprecated),
        ("gfx906:xnack-", "6.4", No, Tier::Unsupported),
        ("gfx1151", "7.2", Yes, Tier::Unofficial),
        ("gfx1103", "7.2", Unknown, Tier::Unofficial),
        ("gfx1031", "7.2", No, Tier::Unlisted),
        ("gfx1201", "6.4.0", Yes, Tier::Unlisted),
        ("gfx1201", "6.4.1", Yes, Tier::Supported),
        ("gfx942", "10.3", Unknown, Tier::Unknown),
    ] {
        let version = rocm(release);
        assert_eq!(
            Component::Rocblas
                .covers(processor, version, Os::Linux)
                .answer(),
            rocblas,
            "{processor} {release}"
        );
        assert_eq!(
            Support::of(processor, version, Os::Linux).tier(),
            tier,
            "{processor} {release}"
        );
    }
    assert_eq!(
        Component::Rocblas
            .covers("gfx1201", rocm("6.2"), Os::Windows)
            .answer(),
        No
    );
}

#[test]
fn a_newer_release_assumes_the_newest_known() {
    let newest = Cell::new("gfx942", ReleaseLine::newest().version(), Os::Linux);
    let future = Cell::new("gfx942", rocm("15.0"), Os::Linux);
    assert_eq!(
        (newest.assumed_from(), future.assumed_from()),
        (None, Some(ReleaseLine::newest()))
    );
    assert_eq!(
        (future.support(), future.components()),
        (newest.support(), newest.components())
    );
}

#[test]
fn issues_go_by_release_target_and_use() {
    let ids = |processor, release| -> Vec<_> {
        KnownIssue::of(processor, rocm(release), Os::Linux)
            .map(KnownIssue::id)
            .filter(|id| id.starts_with("rocwmma-2"))
            .collect()
    };
    assert_eq!(ids("gfx90a", "7.0.1"), ["rocwmma-2-0-fp16"]);
    assert_eq!(ids("gfx942", "7.2"), ["rocwmma-2-2-fp16"]);
    assert_eq!(ids("gfx1100", "7.2"), [""; 0]);
    let at_run_time = |uses| {
        let issues = KnownIssue::at_run_time("gfx1010", rocm("6.2"), Os::Linux, move |_| uses);
        issues.filter(|it| it.condition().is_none()).count()
    };
    assert_eq!((at_run_time(false), at_run_time(true)), (0, 1));
}

#[test]
fn a_build_needs_rocblas_kernels_too() {
    let first = |project: Project, processor| project.builds_for(processor, Os::Linux).next();
    assert_eq!(
        first(Project::Torch, "gfx906").map(Build::name),
        Some("torch 2.8.0+rocm6.3")
    );
    assert!(
        first(Project::Torch, "gfx1031")
            .unwrap()
            .install_line("gfx1031")
            .contains("torch[device-gfx1031]")
    );
    assert_eq!(first(Project::Vllm, "gfx1030"), None);
    assert_eq!(Project::of_package("jax_rocm7_pjrt"), Some(Project::Jax));
    assert!(GuardedBundles::find("libtorch_hip.so", &["gfx90a", "gfx942"]).is_some());
    assert!(GuardedBundles::find("libtorch_hip.so", &["gfx90a", "gfx1100"]).is_none());
}

#[test]
fn spans_and_lines_in_words() {
    for (text, words) in [
        ("6.4", "6.4"),
        ("7.1.0", "7.1.0"),
        ("6.1-6.3.2", "6.1 to 6.3.2"),
        ("7.0-", "7.0 and later"),
        ("-", "every release"),
    ] {
        assert_eq!(span::span(text).to_string(), words);
    }
    let lines = lines_where(|rocm| {
        Component::Rocblas
            .covers("gfx1030", rocm, Os::Linux)
            .is_yes()
            && rocm.major() < 10
    });
    assert_eq!(describe_lines(&lines), "5.0 to 7.2, 7.13, 7.14");
}
