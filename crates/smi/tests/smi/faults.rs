//! Machines that are broken, bare or changing.

use std::fs;
use std::process::Command;

use rocmkit_smi::{BackendKind, LibraryFault, Sensor, Smi, SmiError};
use tempfile::TempDir;
use testkit::sysfs::*;
use testkit::write;

use crate::{edit, machine, open};

#[test]
fn obstacles_are_told_apart() {
    let bare = TempDir::new().unwrap();
    let access = || open(bare.path()).access().unwrap_err();
    assert_eq!(access(), SmiError::NoGpu);
    write(
        bare.path(),
        "sys/bus/pci/devices/0000:03:00.0/class",
        "0x120000\n",
    );
    write(
        bare.path(),
        "sys/bus/pci/devices/0000:03:00.0/vendor",
        "0x10de\n",
    );
    assert_eq!(access(), SmiError::NoGpu);
    write(
        bare.path(),
        "sys/bus/pci/devices/0000:03:00.0/vendor",
        "0x1002\n",
    );
    assert_eq!(
        access(),
        SmiError::DriverNotLoaded("03:00.0".parse().unwrap())
    );
    write(bare.path(), "dev/dxg", "");
    assert_eq!(access(), SmiError::Wsl);

    let root = machine(&[RX_7900_XTX]);
    let access = || open(root.path()).access();
    fs::remove_dir_all(root.path().join("dev/dri")).unwrap();
    assert_eq!(access(), Err(SmiError::DeviceFileMissing("dev/dri".into())));
    fs::remove_file(root.path().join("dev/kfd")).unwrap();
    assert_eq!(access(), Err(SmiError::DeviceFileMissing("dev/kfd".into())));
    // A copy of sysfs alone says nothing about device files.
    fs::remove_dir(root.path().join("dev")).unwrap();
    assert_eq!(access(), Ok(()));
}

#[test]
fn a_device_that_vanishes_between_two_reads() {
    let root = machine(&[RX_7900_XTX]);
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert!(gpu.power().unwrap().is_some());
    fs::remove_dir_all(root.path().join(RX_7900_XTX.folder())).unwrap();
    let gone = SmiError::DeviceGone(gpu.address());
    assert_eq!(
        (gpu.power(), gpu.pcie(), gpu.numa_node()),
        (Err(gone.clone()), Err(gone.clone()), Err(gone))
    );
}

#[test]
fn empty_and_sentinel_values_are_none_and_garbled_ones_name_the_file() {
    let root = machine(&[RADEON_780M]);
    let smi = open(root.path());
    let read = |text: &[u8]| {
        RADEON_780M.set(root.path(), "hwmon/hwmon2/temp1_input", text);
        let temperature = smi.devices().next().unwrap().temperature(Sensor::Edge);
        temperature
            .map(|found| found.map(|it| it.millicelsius()))
            .map_err(|error| error.to_string())
    };
    assert_eq!(read(b"-5000\n\0\0\0"), Ok(Some(-5000)));
    for absent in ["", "\n", "65535000\n", "18446744073709551615\n"] {
        assert_eq!(read(absent.as_bytes()), Ok(None));
    }
    let message = r#"/sys/class/drm/card0/device/hwmon/hwmon2/temp1_input is garbled: "4\u{1b}8" is not a number"#;
    assert_eq!(read(b"4\x1b8"), Err(message.to_owned()));
    assert!(
        read(&vec![b'1'; 1 << 20])
            .unwrap_err()
            .contains("longer than any sysfs file")
    );
}

#[test]
fn a_pipe_in_the_tree_does_not_hang() {
    let root = machine(&[RADEON_780M]);
    let path = root
        .path()
        .join(RADEON_780M.folder())
        .join("gpu_busy_percent");
    fs::remove_file(&path).unwrap();
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    assert_eq!(
        open(root.path()).devices().next().unwrap().utilization(),
        Ok(None)
    );
}

#[test]
fn a_garbled_node_is_reported_and_the_others_are_listed() {
    let root = machine(&[RX_7900_XTX, RX_6600]);
    let path = format!("{NODES}/1/properties");
    edit(
        root.path(),
        &path,
        "gfx_target_version 110000",
        "gfx_target_version 11oooo",
    );
    for _ in ["garbled", "empty"] {
        let smi = open(root.path());
        assert!(
            matches!(smi.problems(), [SmiError::Garbled { path: named, .. }] if *named == path)
        );
        assert_eq!((smi.devices().count(), smi.all_devices().len()), (1, 2));
        write(root.path(), &path, "");
    }
}

#[test]
fn no_cut_of_a_node_panics_or_changes_its_address() {
    let root = machine(&[RX_7900_XTX]);
    let path = format!("{NODES}/1/properties");
    let text = fs::read_to_string(root.path().join(&path)).unwrap();
    for (end, _) in text.match_indices(['\n', ' ']) {
        write(root.path(), &path, &text[..end]);
        let smi = open(root.path());
        let addresses: Vec<_> = smi
            .all_devices()
            .map(|gpu| gpu.address().to_string())
            .collect();
        assert_eq!(addresses, ["0000:03:00.0"], "{}", &text[..end]);
        smi.record();
    }
}

#[test]
fn a_library_cannot_read_a_folder() {
    let error = Smi::options()
        .root("/")
        .backend(BackendKind::RocmSmi)
        .open()
        .unwrap_err();
    assert!(matches!(
        error,
        SmiError::Library {
            fault: LibraryFault::NotThisMachine,
            ..
        }
    ));
}

#[test]
fn a_library_that_is_missing_or_is_not_one() {
    let folder = TempDir::new().unwrap();
    let options = Smi::options().library_folder(folder.path());
    write(folder.path(), "libamd_smi.so.26", "not a library");
    let smi = options.open().unwrap();
    assert_eq!(smi.backend().kind(), BackendKind::Sysfs);
    let reasons: Vec<_> = smi.passed_over().iter().map(ToString::to_string).collect();
    let folder = folder.path().display();
    assert!(
        reasons[0].starts_with(&format!(
            "amd-smi: cannot be loaded: {folder}/libamd_smi.so.26: "
        )),
        "{reasons:?}"
    );
    assert_eq!(reasons[1], format!("rocm-smi: not found (tried {folder})"));
}
