//! A recording answers as its machine does, and holds no serial number.

use rocmkit_smi::{Clock, Partitioning, Quantity, Smi};
use testkit::sysfs::*;

use crate::{machine, open_with};

/// Every answer but the UUIDs.
fn answers(smi: &Smi) -> String {
    let mut text = format!("{:?} {:?} {:?}\n", smi.access(), smi.host(), smi.problems());
    for gpu in smi.all_devices() {
        let read = |&quantity| smi.backend().read(gpu.address(), quantity);
        let readings: Vec<_> = Quantity::ALL.iter().map(read).collect();
        let links: Vec<_> = smi.all_devices().map(|other| gpu.link_to(other)).collect();
        let what = (
            gpu.name(),
            gpu.reported_target(),
            gpu.compute_units(),
            gpu.hidden(),
            gpu.hive(),
            gpu.integrated(),
        );
        let pcie = (
            gpu.pcie(),
            gpu.pcie_max(),
            gpu.pcie_slot(),
            gpu.pcie_levels(),
        );
        let rest = (
            gpu.numa_node(),
            gpu.is_asleep(),
            gpu.partition_mode(Partitioning::Memory),
            [Clock::Engine, Clock::Fabric, Clock::Memory].map(|it| gpu.max_clock(it)),
            gpu.peak_memory_bandwidth(),
        );
        text += &format!("{gpu:?} {what:?} {readings:?} {links:?} {pcie:?} {rest:?}\n");
    }
    text
}

/// Returns the recording as JSON.
#[track_caller]
pub(crate) fn assert_replays(smi: &Smi) -> String {
    let json = serde_json::to_string(&smi.record()).unwrap();
    let replayed = Smi::options()
        .replay(serde_json::from_str(&json).unwrap())
        .open()
        .unwrap();
    assert_eq!(answers(&replayed), answers(smi));
    json
}

#[test]
fn same_answers_and_no_serial_numbers() {
    let gpus = [MI300X_CPX, RX_7900_XTX, RX_6600, RADEON_780M];
    let root = machine(&gpus);
    RX_6600.set(root.path(), "gpu_busy_percent", "garbled");
    RX_6600.set(root.path(), "serial_number", "692251001234");
    let cases: [&[(&str, &str)]; 4] = [
        &[("HSA_OVERRIDE_GFX_VERSION_10", "10.3.0")],
        &[(
            "ROCR_VISIBLE_DEVICES",
            "gpu-0BC0FFEE,GPU-03c0ffee12340000,GPU-77c0ffee,0",
        )],
        &[
            ("ROCR_VISIBLE_DEVICES", "9,8"),
            ("HIP_VISIBLE_DEVICES", "GPU-0"),
        ],
        &[("CUDA_VISIBLE_DEVICES", "GPU-05c0ffee12340000,9")],
    ];
    for variables in cases {
        let json = assert_replays(&open_with(root.path(), variables)).to_lowercase();
        for gpu in &gpus[..3] {
            assert!(!json.contains(&gpu.unique_id().to_string()));
        }
        assert!(
            !json.contains("c0ffee") && !json.contains("692251001234"),
            "{variables:?}"
        );
    }
}
