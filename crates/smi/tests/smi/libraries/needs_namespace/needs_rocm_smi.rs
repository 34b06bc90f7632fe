//! AMD's real rocm_smi, 5.2 from Debian and 7.0.2 from conda-forge, against the sysfs backend.

use std::fs;
use std::path::PathBuf;

use rocmkit_smi::{BackendKind, LibraryFault, Partitioning, PcieLink, Quantity, Smi, SmiError};
use testkit::sysfs::*;

use crate::libraries::{from, on_machine, sysfs};

fn folder(major: u8) -> PathBuf {
    testkit::cache().join(if major == 5 {
        "rocm-smi-5/usr/lib"
    } else {
        "rocm-smi-7/lib"
    })
}

fn open(major: u8) -> Smi {
    let smi = from(&folder(major)).open().unwrap();
    assert_eq!(
        smi.backend().kind(),
        BackendKind::RocmSmi,
        "{:?}",
        smi.passed_over()
    );
    smi
}

/// The library alone, with nothing filled in, gives what sysfs gives.
fn assert_agrees(smi: &Smi, knows_target: bool) {
    let (library, sysfs) = (smi.backend(), sysfs());
    let kernel = sysfs.backend();
    assert_eq!(library.devices().len(), kernel.devices().len());
    for at in kernel.devices() {
        let (told, known) = (library.identity(at).unwrap(), kernel.identity(at).unwrap());
        assert_eq!(
            (told.hive, told.target),
            (known.hive, known.target.filter(|_| knows_target))
        );
        for &quantity in Quantity::ALL {
            assert!(kernel.read(at, quantity).unwrap().is_some());
            assert_eq!(
                library.read(at, quantity),
                kernel.read(at, quantity),
                "{quantity:?}"
            );
        }
        assert_eq!(library.pcie(at), kernel.pcie(at));
        for other in kernel.devices() {
            assert_eq!(
                library.link(at, other),
                kernel.link(at, other),
                "{at} to {other}"
            );
        }
    }
    // The libraries have orders of their own.
    assert!(
        smi.devices()
            .map(|gpu| gpu.address())
            .eq(sysfs.devices().map(|gpu| gpu.address()))
    );
}

fn partitioned() -> [Gpu; 2] {
    [0, 1].map(|domain| Gpu {
        domain,
        partitions: 4,
        ..MI300X_CPX
    })
}

fn assert_partitions_agree(smi: &Smi) {
    let sysfs = sysfs();
    assert_eq!(smi.devices().count(), 8);
    for (gpu, same) in smi.devices().zip(sysfs.devices()) {
        assert_eq!(
            (gpu.address(), gpu.vram_total(), gpu.pcie()),
            (same.address(), same.vram_total(), same.pcie())
        );
        assert_eq!(gpu.xgmi_peers().unwrap().unwrap().len(), 1);
        assert_eq!(
            gpu.partition_mode(Partitioning::Compute).unwrap().unwrap(),
            "CPX"
        );
    }
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn version_5_agrees() {
    on_machine(&mi210_two_hives(), |_| {
        let smi = open(5);
        assert_agrees(&smi, false);
        // It lacks this one function, and sysfs has no value to give instead.
        let error = smi
            .devices()
            .next()
            .unwrap()
            .partition_mode(Partitioning::Compute)
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "rocm-smi: the library does not export `rsmi_dev_compute_partition_get`"
        );
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn version_7_agrees() {
    on_machine(&mi210_two_hives(), |_| {
        assert_agrees(&open(7), true);
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn version_5_misses_partitions() {
    on_machine(&partitioned(), |_| {
        let smi = open(5);
        assert!(smi.backend().devices().len() < 8);
        assert_partitions_agree(&smi);
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn version_7_lists_partitions() {
    on_machine(&partitioned(), |_| {
        let smi = open(7);
        assert_eq!(smi.backend().devices(), sysfs().backend().devices());
        assert_partitions_agree(&smi);
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn version_5_is_not_shown_newer_metrics() {
    on_machine(&[MI210], |root| {
        MI210.set(
            root,
            "gpu_metrics",
            metrics(1, 5, 360, &[(112, 16), (114, 320)]),
        );
        assert_eq!(
            open(5).devices().next().unwrap().pcie(),
            Ok(PcieLink::new(32_000, 16))
        );
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn a_library_that_fails_on_a_file_is_passed_over() {
    on_machine(&[MI210], |root| {
        MI210.set(root, "hwmon/hwmon2/temp1_label", "");
        let smi = from(&folder(5)).open().unwrap();
        assert_eq!(
            (smi.backend().kind(), smi.devices().count()),
            (BackendKind::Sysfs, 1)
        );
        assert!(
            smi.passed_over()[1]
                .to_string()
                .starts_with("rocm-smi: `rsmi_init` returned status 8")
        );
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn a_truncated_library_is_passed_over() {
    on_machine(&[MI210], |root| {
        let whole = fs::read(folder(7).join("librocm_smi64.so.1")).unwrap();
        testkit::write(root, "lib/librocm_smi64.so.1", &whole[..whole.len() / 8]);
        let error = from(&root.join("lib"))
            .backend(BackendKind::RocmSmi)
            .open()
            .unwrap_err();
        assert!(matches!(
            error,
            SmiError::Library {
                fault: LibraryFault::FailedTrial(_) | LibraryFault::NotLoadable(_),
                ..
            }
        ));
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn no_gpus_is_not_believed() {
    on_machine(&[MI210], |root| {
        // 5.2 stops looking at the first card number that is missing.
        fs::rename(
            root.join("sys/class/drm/card0"),
            root.join("sys/class/drm/card1"),
        )
        .unwrap();
        let smi = from(&folder(5)).open().unwrap();
        assert_eq!(
            (smi.backend().kind(), smi.devices().count()),
            (BackendKind::Sysfs, 1)
        );
        assert_eq!(
            smi.passed_over()[1].to_string(),
            "rocm-smi: it lists no GPU, and the kernel lists 1"
        );
    });
}

#[test]
#[ignore = "needs rocm_smi and a mount namespace"]
fn the_library_that_the_process_has_is_used() {
    on_machine(&[MI210], |_| {
        drop(open(7));
        let smi = Smi::options().quiet(true).open().unwrap();
        assert_eq!(smi.backend().version().as_deref(), Some("7.8"));
        assert!(matches!(
            smi.passed_over(),
            [SmiError::Library {
                fault: LibraryFault::OtherLoaded,
                ..
            }]
        ));
    });
}
