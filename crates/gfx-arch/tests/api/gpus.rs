use gfx_arch::{Gpu, KernelUsage, Limit, Override, ParseErrorKind, Processor, Safety};

const fn p(name: &'static str) -> Processor {
    Processor::from_static(name)
}

#[test]
fn names_as_people_and_tools_write_them() {
    for (name, found) in [
        ("7900xtx", "Radeon RX 7900 XTX (gfx1100)"),
        ("rx7900xt", "Radeon RX 7900 XT (gfx1100)"),
        (" RX 9070 XT ", "Radeon RX 9070 XT (gfx1201)"),
        ("RX 9060 XT 16GB", "Radeon RX 9060 XT (gfx1200)"),
        ("AMD Radeon™ RX 6700-XT", "Radeon RX 6700 XT (gfx1031)"),
        ("AMD Radeon(TM) 780M Graphics", "Radeon 780M (gfx1103)"),
        ("AMD Instinct MI300X VF", "Instinct MI300X (gfx942)"),
        ("W7800 48GB", "Radeon PRO W7800 48GB (gfx1100)"),
        ("r9700", "Radeon AI PRO R9700 (gfx1201)"),
        ("Radeon VII", "Radeon VII (gfx906)"),
        (
            "AMD RYZEN AI MAX+ 395 w/ Radeon 8060S",
            "Ryzen AI Max+ 395 (gfx1151)",
        ),
        (
            "AMD Ryzen 7 7840U w/ Radeon 780M Graphics",
            "Radeon 780M (gfx1103)",
        ),
        ("MI300", "gfx942"),
        ("7900", "gfx1100"),
        ("0x74A1", "Instinct MI300X (gfx942)"),
        ("[1002:744c]", "gfx1100"),
        ("744C:CC", "Radeon RX 7900 XT (gfx1100)"),
        ("1114:c3", "Radeon 840M (gfx1152)"),
        ("GFX1100", "gfx1100"),
    ] {
        assert_eq!(name.parse::<Gpu>().unwrap().to_string(), found, "{name}");
    }
}

#[test]
fn a_name_is_never_guessed() {
    let error = |name: &str| name.parse::<Gpu>().unwrap_err();
    assert_eq!(error("Radeon 840M").kind(), ParseErrorKind::Ambiguous);
    // Each is one slip from a product of another target, or belongs to another vendor.
    for name in [
        "RX 5600M",
        "RX 660",
        "Ryzen 5 7600",
        "Radeon HD 7700",
        "10de:744c",
        "RTX 4090",
        "AMD Radeon Graphics",
        "",
    ] {
        assert_eq!(error(name).kind(), ParseErrorKind::Gpu, "{name}");
    }
    assert_eq!(error("7900xtz").suggestion(), Some("Radeon RX 7900 XTX"));
    assert_eq!(error("942").suggestion(), Some("gfx942"));
}

#[test]
fn integrated_is_unknown_where_a_target_has_both_forms() {
    let integrated = ["8060S", "gfx1103", "MI300A", "MI300X", "gfx942"]
        .map(|it| it.parse::<Gpu>().unwrap().integrated());
    assert_eq!(
        integrated,
        [Some(true), Some(true), Some(true), Some(false), None]
    );
}

#[test]
fn overrides_have_their_safety() {
    for (real, other, safety, derived) in [
        ("gfx1032", "gfx1030", Safety::IsaSafe, false),
        ("gfx1201", "gfx1200", Safety::IsaSafe, true),
        ("gfx1152", "gfx1150", Safety::ReportedWorking, false),
        ("gfx1101", "gfx1100", Safety::LikelySafe, true),
        ("gfx1151", "gfx1100", Safety::Unverified, false),
        ("gfx1103", "gfx1100", Safety::Misbehaves, false),
        ("gfx1201", "gfx1100", Safety::Misbehaves, false),
        ("gfx90a", "gfx908", Safety::Unsafe, true),
        ("gfx1153", "gfx1100", Safety::Unsafe, true),
        ("gfx1013", "gfx1012", Safety::Unsafe, true),
        ("gfx900", "gfx904", Safety::Unsafe, true),
        ("gfx1400", "gfx1201", Safety::Unsafe, true),
        ("gfx1030", "gfx1031", Safety::Unverified, true),
    ] {
        let pair = Override::between(p(real), p(other)).unwrap();
        assert_eq!(
            (pair.safety(), pair.is_derived()),
            (safety, derived),
            "{real} as {other}"
        );
    }
    for other in ["gfx1100", "gfx11-generic", "gfx1250-strict"] {
        assert_eq!(Override::between(p("gfx1100"), p(other)), None);
    }
    let best = |real| {
        Override::best(p(real), ["gfx1100", "gfx1101", "gfx1102"].map(p))
            .map(|it| it.value().to_string())
    };
    assert_eq!(best("gfx1103").as_deref(), Some("11.0.2"));
    assert_eq!(best("gfx1151").as_deref(), Some("11.0.0"));
    assert_eq!(best("gfx1030"), None);
}

/// Triton 3.9.0's fp16 matmul (4 waves, 16 KiB of LDS), with the occupancy in its assembly.
#[test]
fn occupancy_of_real_kernels() {
    for (target, vgprs, waves) in [
        ("gfx942", 128, 4),
        ("gfx942", 134, 3),
        ("gfx90a", 120, 4),
        ("gfx1100", 215, 7),
        ("gfx1100", 222, 6),
        ("gfx1201", 188, 8),
    ] {
        let facts = p(target).facts().unwrap();
        let kernel = KernelUsage::new(vgprs)
            .lds_bytes(16 << 10)
            .workgroup_size(4 * facts.wave_size());
        assert_eq!(
            facts.occupancy(kernel).unwrap().waves_per_simd(),
            waves,
            "{target}"
        );
    }
}

#[test]
fn kernels_that_do_not_fit() {
    let occupancy = |kernel| {
        p("gfx942")
            .facts()?
            .occupancy(kernel)
            .map(|it| (it.waves_per_simd(), it.limit()))
    };
    let small = KernelUsage::new(0);
    assert_eq!(
        occupancy(KernelUsage::new(u32::MAX)),
        Some((0, Limit::Vgprs))
    );
    assert_eq!(occupancy(small.lds_bytes(65537)), Some((0, Limit::Lds)));
    assert_eq!(
        occupancy(small.workgroup_size(u32::MAX)),
        Some((0, Limit::WorkgroupSize))
    );
    assert_eq!(
        occupancy(small.workgroup_size(0)),
        Some((8, Limit::WaveSlots))
    );
    assert_eq!(occupancy(small.wave_size(32)), None);
}
