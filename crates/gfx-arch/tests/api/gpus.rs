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

/// By libdrm 2.4.134's `amdgpu.ids`, `pci.ids`, ROCr's `topology.c` and TheRock's list of targets.
#[test]
fn pci_ids_and_code_names_have_their_targets() {
    for (target, names) in [
        ("gfx950", "0x75b0, 0x75b3"),
        (
            "gfx942",
            "0x74a2, 0x74b6, 0x74a8, 0x74a9, 0x74bd, 0x74b5, 0x74b9, MI308X",
        ),
        ("gfx90a", "0x7410, Aldebaran"),
        ("gfx908", "0x7388, 0x738e, 0x7390, arcturus"),
        ("gfx902", "0x15d8, 0x15dd, Raven"),
        (
            "gfx900",
            "0x6862, 0x6863, 0x6864, 0x6868, 0x686c, RX Vega 64",
        ),
        ("gfx803", "RX 590, RX 480, RX 470, polaris10"),
        ("gfx1010", "0x731e, RX 5600M"),
        ("gfx1011", "Radeon Pro 5600M"),
        ("gfx1012", "0x7347"),
        ("gfx1013", "0x13fe"),
        ("gfx1030", "0x73ae, SIENNA_CICHLID, Navi 21"),
        ("gfx1031", "RX 6750 GRE 12GB, 73df:d5"),
        ("gfx1032", "0x73e1, RX 6750 GRE 10GB, RX 6650M XT, RX 6600S"),
        ("gfx1034", "0x7421, 0x7423, 0x7424, RX 6550M, RX 6500M"),
        ("gfx1036", "Raphael"),
        ("gfx1101", "0x7461, navi32"),
        ("gfx1102", "0x7483, 0x7481, 0x7489, 0x7499, W7500"),
        ("gfx1150", "Strix Point"),
        ("gfx1151", "AMD Strix Halo iGPU"),
        ("gfx1152", "Krackan 1"),
    ] {
        for name in names.split(", ") {
            let found = name.parse::<Gpu>().map(|it| it.processor());
            assert_eq!(found, Ok(p(target)), "{name}");
        }
    }
    let error = "RX 6750 GRE".parse::<Gpu>().unwrap_err();
    assert!(error.to_string().contains("12GB (gfx1031) or"), "{error}");
    assert_eq!(Processor::from_elf_machine(0xeb), Some(p("gfx1250-strict")));
}

#[test]
fn a_name_is_never_guessed() {
    let error = |name: &str| name.parse::<Gpu>().unwrap_err();
    assert_eq!(error("Radeon 840M").kind(), ParseErrorKind::Ambiguous);
    // Each is one slip from a product of another target, or belongs to another vendor.
    for name in [
        "RX 5650M",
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
