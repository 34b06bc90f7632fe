use gfx_arch::{Allow, Capability, Filtered, ListParser, TargetList, emit};

fn list(text: &str) -> TargetList {
    text.parse().unwrap()
}

fn summary(filtered: &Filtered) -> (String, Vec<String>) {
    let remarks = filtered.dropped().iter().chain(filtered.doubts());
    (
        filtered.kept().to_string(),
        remarks.map(ToString::to_string).collect(),
    )
}

#[test]
fn every_spelling_gives_the_same_list() {
    for text in [
        "gfx942;gfx90a:xnack-;gfx1200;gfx1201",
        "\u{feff}GFX942\r\ngfx90A:XNACK-\r\n\r\ngfx120X-all\r\n",
        "\"gfx942, gfx90a:xnack-\u{a0}gfx942;;gfx120x\"",
        "['gfx942', 'gfx90a:xnack-', 'gfx1200', 'gfx1201',]",
        "gfx942\\;gfx90a:xnack- \\\n gfx1200 # not gfx1100\n gfx1201",
        "“gfx942” ‘gfx90a:xnack-’ gfx120X-all",
        "--offload-arch=gfx942 --offload-arch=gfx90a:xnack- --offload-arch=gfx1200,gfx1201",
    ] {
        assert_eq!(
            list(text).to_string(),
            "gfx942;gfx90a:xnack-;gfx1200;gfx1201",
            "{text}"
        );
    }
}

#[test]
fn families_follow_the_release() {
    assert_eq!(
        list("gfx94X-dcgpu gfx117X-all").to_string(),
        "gfx942;gfx1170;gfx1171;gfx1172"
    );
    let members = |major, minor| {
        ListParser::new()
            .release(major, minor)
            .parse("gfx115X-all")
            .unwrap()
            .len()
    };
    assert_eq!(
        [members(7, 9), members(7, 11), members(11, 0), members(6, 4)],
        [2, 4, 4, 4]
    );
}

#[test]
fn typos_get_a_suggestion() {
    for (text, meant) in [
        ("gfx942 gfx94X-dcpgu", "gfx94X-dcgpu"),
        ("natve", "native"),
        ("MI300X", "gfx942"),
        ("gfx90a-xnack-", "gfx90a:xnack-"),
    ] {
        assert_eq!(
            text.parse::<TargetList>().unwrap_err().suggestion(),
            Some(meant)
        );
    }
    assert!("native".parse::<TargetList>().is_err());
}

#[test]
fn an_allowlist_matches_whole_names() {
    let allow = Allow::new(list("gfx90a;gfx1250;gfx942:xnack-"));
    let filtered =
        list("gfx1250-strict;gfx90a:xnack-;gfx942;gfx942:sramecc+:xnack-").filter(&[&allow]);
    let (kept, remarks) = summary(&filtered);
    assert_eq!(kept, "gfx90a:xnack-;gfx942:sramecc+:xnack-");
    assert_eq!(
        remarks,
        [
            "gfx1250-strict: it is not in the allowlist",
            "gfx942: the allowlist has only gfx942:xnack-"
        ]
    );
}

#[test]
fn every_reason_is_given_and_doubt_keeps() {
    let filtered =
        list("gfx90a;gfx1201;gfx1170;gfx1202").filter(&[&Capability::Wave32, &Capability::Fp8Ocp]);
    let (kept, remarks) = summary(&filtered);
    assert_eq!(kept, "gfx1201;gfx1170;gfx1202");
    assert_eq!(
        remarks[0],
        "gfx90a: it lacks 32-lane waves by default; it lacks fp8 in the OCP encoding"
    );
    assert_eq!(
        remarks[1],
        "gfx1170: it is not known whether it has fp8 in the OCP encoding"
    );
    assert!(remarks[2].starts_with("gfx1202: it is newer than known"));
}

#[test]
fn a_ci_matrix_is_json_with_distinct_names() {
    let matrix: serde_json::Value =
        serde_json::from_str(&emit::json(&list("gfx90a:xnack+ gfx90a:xnack- gfx1400"))).unwrap();
    assert_eq!(
        matrix,
        serde_json::json!({"include": [
            {"target": "gfx90a:xnack+", "name": "gfx90a-xnack-on", "wave_size": 64},
            {"target": "gfx90a:xnack-", "name": "gfx90a-xnack-off", "wave_size": 64},
            {"target": "gfx1400", "name": "gfx1400", "wave_size": null},
        ]})
    );
}

#[test]
fn a_prefix_is_a_c_name() {
    for text in ["", "1st", "a-b", "a\n#include <x>", "é"] {
        assert!(text.parse::<emit::Prefix>().is_err(), "{text}");
    }
}
