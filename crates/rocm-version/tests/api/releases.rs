//! Ordering, requirements, and the table of releases.

use rocm_version::{HipVersion, Release, ReleaseLine, RocmVersion, Status, VersionReq};

fn rocm(text: &str) -> RocmVersion {
    text.parse().unwrap()
}

fn joined(items: impl Iterator<Item = impl ToString>) -> String {
    items
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn versions_order_by_number_and_stage() {
    let ascending = [
        "6.4.4",
        "7.2",
        "7.2.4",
        "7.10.0.dev0",
        "7.10.0a20251120",
        "7.10.0a20251120+bkc.20251123",
        "7.10.0a20251121",
        "7.10.0rc0",
        "7.10.0rc2",
        "7.10.0rc10",
        "7.10.0",
        "10.0",
    ];
    for pair in ascending.windows(2) {
        assert!(rocm(pair[0]) < rocm(pair[1]), "{pair:?}");
        assert_eq!(rocm(pair[0]).to_string(), pair[0]);
    }
    assert_eq!(rocm("7.2"), rocm("7.2.0"));
    assert!(HipVersion::new(7, 2, 53211) < HipVersion::new(7, 12, 60610));
    assert_eq!(
        format!("{:>6}|{:<5}|", rocm("7.2.4"), ReleaseLine::new(7, 2)),
        " 7.2.4|7.2  |"
    );
}

#[test]
fn requirements_go_through_semver() {
    let requirement: VersionReq = ">=6.4, <7.1".parse().unwrap();
    for (text, met) in [
        ("6.3.3", false),
        ("6.4", true),
        ("7.0.2", true),
        ("7.0.0rc1", true),
        ("7.1", false),
        ("7.10", false),
    ] {
        assert_eq!(rocm(text).satisfies(&requirement), met, "{text}");
    }
    assert!(HipVersion::new(7, 0, 51831).satisfies(&requirement));
}

#[test]
fn hip_maps_to_releases_by_table() {
    for (hip, lines, releases, nightly) in [
        ("7.15", "10.0", "", false),
        ("7.15.26333-0000000", "10.0", "10.0.0", false),
        ("7.2.53150", "7.11", "", true),
        ("7.3", "7.12", "", true),
        ("7.3.53390", "7.12", "", true),
        ("7.13.26183", "7.13", "", false),
        ("6.5.25171", "7.0", "", true),
        ("6.4.43484-123eb5128", "6.4", "6.4.2 6.4.3 6.4.4", false),
        ("7.0.51831", "7.0", "7.0.0 7.0.1 7.0.2", false),
        ("7.0.51831-7c9236b16", "7.0", "7.0.2", false),
        ("7.2.53211-9999", "7.2", "7.2.1 7.2.2 7.2.3 7.2.4", false),
        ("7.2.26024", "7.2", "", false),
        ("7.2", "7.2 7.11 7.12", "", false),
        ("5.4.22803", "5.4", "", false),
        ("7.7.1000", "", "", false),
        ("7.40.27000", "", "", false),
    ] {
        let origin = hip.parse::<HipVersion>().unwrap().origin();
        let found = (
            joined(origin.lines().iter()),
            joined(origin.releases().map(Release::version)),
            origin.is_nightly(),
        );
        assert_eq!(
            found,
            (lines.to_owned(), releases.to_owned(), nightly),
            "{hip}"
        );
    }
    assert!(HipVersion::without_patch(7, 40).is_newer_than_known());
    assert!(!HipVersion::without_patch(7, 7).is_newer_than_known());
}

#[test]
fn newer_than_known_is_not_never_existed() {
    for (version, status) in [
        (rocm("7.2"), Status::Released),
        (rocm("7.10.0rc0"), Status::Released),
        (rocm("6.3.4"), Status::UnlistedPatch),
        (
            rocm("7.15.0a20260630"),
            Status::Renumbered(ReleaseLine::new(10, 0)),
        ),
        (rocm("4.5"), Status::OlderThanKnown),
        (rocm("rocm7.3"), Status::NeverExisted),
        (rocm("8.0"), Status::NeverExisted),
        (rocm("15.0"), Status::NewerThanKnown),
    ] {
        assert_eq!(version.status(), status, "{version}");
    }
}

#[test]
fn the_table_is_in_order_and_complete() {
    for pair in Release::all().windows(2) {
        assert!(
            pair[0].version() < pair[1].version(),
            "{} is out of order",
            pair[1].version()
        );
    }
    for release in Release::all() {
        let version = release.version();
        assert!(!release.source().is_empty(), "{version} has no source");
        assert!(
            release.date().is_none_or(|date| date.len() == 10),
            "{version}: write the date as YYYY-MM-DD"
        );
        if let Some(hip) = release.hip() {
            assert!(
                hip.origin().releases().any(|found| found == release),
                "HIP {hip} does not lead back to {version}"
            );
        }
    }
    let newest = Release::newest();
    assert!(
        newest.version().hip().is_some(),
        "{} has no HIP version",
        newest.version()
    );
    assert!(
        newest.llvm_major().is_some(),
        "{} has no LLVM version",
        newest.version()
    );
}

#[cfg(feature = "serde")]
#[test]
fn serde_writes_and_reads_strings() {
    let json = r#"["10.1.0a20260811+bkc.20260814","7.0.51831-7c9236b16","7.13"]"#;
    let versions: (RocmVersion, HipVersion, ReleaseLine) = serde_json::from_str(json).unwrap();
    assert_eq!(serde_json::to_string(&versions).unwrap(), json);
    assert!(serde_json::from_str::<RocmVersion>(r#""7.13.26183""#).is_err());
}
