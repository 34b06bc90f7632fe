//! Snapshots, and so the sysfs files in them, up to the answers of `devices`, `doctor` and `check`.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use rocmkit_compat::doctor;
use rocmkit_scan::Checker;
use rocmkit_scan::machine::Snapshot;
use rocmkit_smi::{BackendKind, Recording, Sensor, Smi};

static SOFTWARE: LazyLock<Checker> = LazyLock::new(|| {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/built");
    // In memory, so that only the snapshot supplies its libraries.
    let library = std::fs::read(fixtures.join("runpath.so")).unwrap();
    Checker::new()
        .with_paths([fixtures.join("sample-1.0-py3-none-linux_x86_64.whl")])
        .with_source("runpath.so", &library, library.len() as u64)
});

/// Takes the readings that `doctor` has no use for.
fn read_devices(recording: Recording) {
    let options = Smi::options().replay(recording).backend(BackendKind::Sysfs);
    let smi = options.open().unwrap();
    for device in smi.all_devices() {
        assert_eq!(
            device.address().to_string().parse().ok(),
            Some(device.address())
        );
        drop((device.vram_used(), device.utilization(), device.power()));
        drop((device.temperature(Sensor::Edge), device.graphics_clock()));
        drop((device.xgmi_peers(), device.pcie_levels(), device.uuid()));
        smi.all_devices()
            .for_each(|other| drop(device.link_to(other)));
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(snapshot) = Snapshot::from_json(data) else {
        return;
    };
    let mut json = serde_json::to_value(&snapshot).unwrap();
    assert_eq!(
        Snapshot::from_json(json.to_string().as_bytes()).unwrap(),
        snapshot
    );
    if let Some(recording) = serde_json::from_value(json["kernel"].take()).unwrap() {
        read_devices(recording);
    }

    let survey = snapshot.survey();
    let machine = survey.machine();
    rocmkit_fuzz::assert_printable(doctor::examine(&machine).findings(), 0);
    let report = SOFTWARE.judge(&machine);
    rocmkit_fuzz::assert_printable(report.findings(), 0);

    // A snapshot of the replayed machine is of the same machine.
    let again = survey.snapshot().survey().machine();
    assert_eq!(SOFTWARE.judge(&again).verdict(), report.verdict());
});
