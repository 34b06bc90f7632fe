use gfx_arch::{Capability, Feature, Fit, GfxVersion, Processor, TargetId};
use proptest::prelude::*;

fn id(text: &str) -> TargetId {
    text.parse().unwrap()
}

#[test]
fn ids_print_canonically() {
    for (text, canonical) in [
        ("GFX90A:XNACK-:sramecc+", "gfx90a:sramecc+:xnack-"),
        ("gfx9-4-generic:xnack+", "gfx9-4-generic:xnack+"),
        ("gfx1250-Strict", "gfx1250-strict"),
        ("gfx14-2-generic", "gfx14-2-generic"),
        ("amdgcnspirv", "amdgcnspirv"),
    ] {
        assert_eq!(id(text).to_string(), canonical);
    }
    assert_eq!(format!("{:>14}|", id("gfx90a:xnack-")), " gfx90a:xnack-|");
}

#[test]
fn mistakes_are_named() {
    let refused = |text| TargetId::parse_checked(text).unwrap_err();
    for (text, meant) in [
        ("gfx924", Some("gfx942")),
        ("gfx9420", Some("gfx942")),
        ("gfx1003", Some("gfx1030")),
        ("gfx11000", Some("gfx1100")),
        ("gfx9Oa", Some("gfx90a")),
        ("gxf942", Some("gfx942")),
        ("1100", Some("gfx1100")),
        ("gfx1250strict", Some("gfx1250-strict")),
        ("gfx90a:xnack", Some("gfx90a:xnack-")),
        ("gfx1100:xnack-", Some("gfx1100")),
        ("gfx90a:xnack+:xnack-", None),
        ("gfx90a:", None),
        ("sm_80", None),
        ("", None),
    ] {
        assert_eq!(refused(text).suggestion(), meant, "{text}");
    }
    assert_eq!(
        refused("a\x1b[2J\n").to_string(),
        r"`a\u{1b}[2J\n` is not an AMD GPU target"
    );
}

#[test]
fn newer_targets_are_kept_with_nothing_claimed() {
    for name in ["gfx1202", "gfx1400", "gfx960", "gfx9999", "gfx14-generic"] {
        let processor = TargetId::parse_checked(name).unwrap().processor();
        assert_eq!(processor.as_str(), name);
        assert!(processor.is_newer_than_known());
        assert_eq!(processor.supports(Capability::Wave32), None);
    }
    assert_eq!(
        Processor::from_kfd_version(140_011),
        Processor::new("gfx140b")
    );
}

#[test]
fn order_is_by_number() {
    let names = [
        "gfx803",
        "gfx908",
        "gfx90a",
        "gfx942",
        "gfx1030",
        "gfx1250",
        "gfx1250-strict",
        "gfx1251",
        "gfx9-generic",
        "gfx10-3-generic",
        "amdgcnspirv",
    ];
    assert!(names.map(id).is_sorted_by(|a, b| a < b));
}

/// After ROCm/rocm-systems `projects/clr/hipamd/src/hip_fatbin.cpp` and comgr's matching of ids.
#[test]
fn code_meets_devices_as_in_hip() {
    let mi250 = "gfx90a:sramecc+:xnack-";
    for (code, device, fit) in [
        ("gfx90a", mi250, Fit::Own),
        ("gfx90a:xnack-", mi250, Fit::Own),
        ("gfx90a:xnack+", mi250, Fit::OtherSetting(Feature::Xnack)),
        (
            "gfx90a:sramecc-",
            mi250,
            Fit::OtherSetting(Feature::Sramecc),
        ),
        (
            "gfx90a:xnack-",
            "gfx90a",
            Fit::UnknownSetting(Feature::Xnack),
        ),
        (
            "gfx90a:sramecc+:xnack+",
            "gfx90a:xnack-",
            Fit::OtherSetting(Feature::Xnack),
        ),
        ("gfx908", mi250, Fit::OtherProcessor),
        ("gfx1030", "gfx1031", Fit::OtherProcessor),
        ("gfx1250", "gfx1250-strict", Fit::OtherProcessor),
        ("gfx9-generic", mi250, Fit::OtherProcessor),
        (
            "gfx9-4-generic:xnack-",
            "gfx950:sramecc+:xnack-",
            Fit::Generic,
        ),
        ("gfx11-generic", "gfx1151", Fit::Generic),
        ("gfx11-generic", "gfx1170", Fit::OtherProcessor),
        ("gfx12-generic", "gfx1250", Fit::OtherProcessor),
        ("gfx1100", "gfx11-generic", Fit::OtherProcessor),
        ("gfx12-generic", "gfx1202", Fit::UnknownMembership),
        ("gfx12-generic", "gfx1400", Fit::OtherProcessor),
        ("gfx1400", "gfx1400", Fit::Own),
        ("amdgcnspirv", "gfx1201", Fit::Spirv),
    ] {
        assert_eq!(id(code).fit(id(device)), fit, "{code} on {device}");
    }
}

#[test]
fn defaults_fill_only_what_is_known() {
    for (given, filled) in [
        ("gfx942", "gfx942:sramecc+:xnack-"),
        ("gfx942:xnack+", "gfx942:sramecc+:xnack+"),
        ("gfx906", "gfx906:xnack-"),
        ("gfx1100", "gfx1100"),
        ("gfx1400", "gfx1400"),
    ] {
        assert_eq!(id(given).with_defaults(), id(filled));
    }
}

#[test]
fn versions_are_decimal() {
    for (name, kfd, version) in [
        ("gfx90a", 90010, "9.0.10"),
        ("gfx90c", 90012, "9.0.12"),
        ("gfx1151", 110_501, "11.5.1"),
        ("gfx1250", 120_500, "12.5.0"),
    ] {
        let processor = Processor::from_static(name);
        assert_eq!(Processor::from_kfd_version(kfd), Some(processor));
        assert_eq!(processor.kfd_version(), Some(kfd));
        assert_eq!(processor.version().unwrap().to_string(), version);
        assert_eq!(
            version.parse::<GfxVersion>().unwrap().processor(),
            Some(processor)
        );
    }
    assert_eq!(
        [0, 90099, u32::MAX].map(Processor::from_kfd_version),
        [None; 3]
    );
    for (text, meant) in [
        ("gfx1030", "10.3.0"),
        ("10.3", "10.3.0"),
        ("9.0.a", "9.0.10"),
        ("\"11.0.0\"", "11.0.0"),
    ] {
        assert_eq!(
            text.parse::<GfxVersion>().unwrap_err().suggestion(),
            Some(meant)
        );
    }
}

#[cfg(feature = "serde")]
#[test]
fn serde_uses_the_printed_form() {
    let list: gfx_arch::TargetList = "gfx90a:xnack- gfx1400".parse().unwrap();
    let json = r#"["gfx90a:xnack-","gfx1400"]"#;
    assert_eq!(serde_json::to_string(&list).unwrap(), json);
    assert_eq!(
        serde_json::from_str::<gfx_arch::TargetList>(json).unwrap(),
        list
    );
    assert!(serde_json::from_str::<Processor>(r#""sm_80""#).is_err());
}

proptest! {
    #[test]
    fn what_parses_prints_as_it_was_written(text in "gfx[0-9a-f-]{1,5}(-generic|-strict)?(:sramecc[+-])?(:xnack[+-])?") {
        if let Ok(id) = text.parse::<TargetId>() {
            prop_assert_eq!(id.to_string(), text);
        }
    }

    #[test]
    fn any_text_gives_targets_or_a_one_line_error(text in "(?s)(gfx|RX |1002:)?.{0,70}") {
        let errors = [text.parse::<gfx_arch::Gpu>().err(), text.parse::<gfx_arch::TargetList>().err(), text.parse::<GfxVersion>().err()];
        for error in errors.into_iter().flatten() {
            prop_assert!(!error.to_string().contains(char::is_control));
        }
    }
}
