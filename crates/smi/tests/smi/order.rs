//! HIP's order. The expectations follow the runtime's sources, which `variables.rs` names.

use std::fs;

use rocmkit_smi::{Hidden, Smi};
use testkit::sysfs::*;

use crate::{machine, open, open_with};

const ROCR: &str = "ROCR_VISIBLE_DEVICES";
const HIP: &str = "HIP_VISIBLE_DEVICES";
const CUDA: &str = "CUDA_VISIBLE_DEVICES";
const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";

fn buses(smi: &Smi) -> String {
    let buses: Vec<_> = smi
        .devices()
        .map(|gpu| format!("{:02x}", gpu.address().bus()))
        .collect();
    buses.join(" ")
}

#[test]
fn visibility_variables() {
    let root = machine(&[0x63, 0x43, 0x03, 0x46].map(|bus| Gpu { bus, ..MI210 }));
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[], "63 43 03 46"),
        (&[("GPU_DEVICE_ORDINAL", "1")], "63 43 03 46"),
        (&[(ROCR, "")], ""),
        (&[(ROCR, "2,0")], "03 63"),
        (&[(ROCR, " 0x2 , 01")], "03 43"),
        (&[(ROCR, "1,1,2")], "43"),
        (&[(ROCR, "1,4,2")], "43"),
        (&[(ROCR, "1,-1,2")], "43"),
        (&[(ROCR, "gpu-03C0,0")], "03 63"),
        (&[(ROCR, "0,GPU-4,2")], "63"),
        (&[(ROCR, "GPU-46c0ffee12340000")], "46"),
        (&[(HIP, "")], ""),
        (&[(HIP, "-1")], ""),
        (&[(HIP, "3,1")], "46 43"),
        (&[(HIP, "1,1,2")], "43 03"),
        (&[(HIP, "0, 1")], "63"),
        (&[(HIP, "0,01")], "63"),
        (&[(HIP, "GPU-4,0")], "43 63"),
        (&[(HIP, "gpu-43")], ""),
        (&[(CUDA, "2")], "03"),
        (&[(HIP, "1"), (CUDA, "2")], "43"),
        (&[(ROCR, "2,3"), (HIP, "1")], "46"),
        (&[(ROCR, "2"), (HIP, "2")], ""),
    ];
    for (variables, expected) in cases {
        let smi = open_with(root.path(), variables);
        assert_eq!(buses(&smi), *expected, "{variables:?}");
        assert_eq!(smi.all_devices().len(), 4);
        assert!(
            smi.devices()
                .zip(0..)
                .all(|(gpu, index)| gpu.hip_index() == Some(index))
        );
    }
}

#[test]
fn a_uuid_that_partitions_share_or_an_apu_lacks_selects_nothing() {
    let root = machine(&[MI300X_CPX, RADEON_780M]);
    for uuid in ["GPU-05c0ffee12340000", "GPU-0000000000000000"] {
        assert_eq!(buses(&open_with(root.path(), &[(ROCR, uuid)])), "");
    }
}

#[test]
fn a_container_sees_the_gpus_whose_render_nodes_it_has() {
    let root = machine(&[RADEON_780M, RX_7900_XTX]);
    fs::remove_file(root.path().join("dev/dri/renderD128")).unwrap();
    let smi = open_with(root.path(), &[(HIP, "0")]);
    assert_eq!((buses(&smi).as_str(), smi.access()), ("03", Ok(())));
    let gpus: Vec<_> = smi.all_devices().collect();
    assert_eq!(
        (gpus[0].kfd_node(), gpus[0].runtime_node()),
        (Some(2), Some(1))
    );
    assert_eq!(gpus[1].hidden(), Some(Hidden::RenderNode));
}

#[test]
fn a_card_that_the_compute_driver_does_not_offer_is_hidden() {
    let root = machine(&[RX_7900_XTX, RX_6600]);
    fs::remove_dir_all(root.path().join(NODES).join("2")).unwrap();
    let smi = open(root.path());
    assert_eq!(
        smi.all_devices().last().unwrap().hidden(),
        Some(Hidden::NoComputeNode)
    );
}

#[test]
fn an_override_changes_the_reported_target_only() {
    let root = machine(&[RX_6600, RADEON_780M]);
    let reported = |variables: &[(&str, &str)]| -> Vec<_> {
        let smi = open_with(root.path(), variables);
        assert_eq!(
            smi.all_devices().next().unwrap().target().unwrap().as_str(),
            "gfx1032"
        );
        smi.devices()
            .map(|gpu| gpu.reported_target().unwrap().to_string())
            .collect()
    };
    assert_eq!(reported(&[(OVERRIDE, "10.3.0")]), ["gfx1030", "gfx1030"]);
    assert_eq!(reported(&[(OVERRIDE, "9.0.10")]), ["gfx90a", "gfx90a"]);
    // Node 0 is the CPU.
    assert_eq!(
        reported(&[("HSA_OVERRIDE_GFX_VERSION_0", "10.3.0")]),
        ["gfx1032", "gfx1103"]
    );
    assert_eq!(
        reported(&[
            (OVERRIDE, "10.3.0"),
            ("HSA_OVERRIDE_GFX_VERSION_2", "11.0.2")
        ]),
        ["gfx1030", "gfx1102"]
    );
    for malformed in ["", "10.3", "gfx1030", "10.3.0 ", "64.0.0", "9.0.a"] {
        assert!(
            reported(&[(OVERRIDE, malformed)]).is_empty(),
            "{malformed:?}"
        );
    }
}
