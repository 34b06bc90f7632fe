//! What the sysfs backend says of sound machines.

use std::fs;

use rocmkit_smi::{BackendKind, LinkKind, Partitioning, PcieLink, Sensor, Smi};
use testkit::sysfs::*;

use crate::{edit, machine, open, open_with};

#[test]
fn a_radeon_in_typed_units() {
    let root = machine(&[RX_7900_XTX]);
    let smi = open(root.path());
    assert_eq!(
        (smi.backend().kind(), smi.access()),
        (BackendKind::Sysfs, Ok(()))
    );
    let gpu = smi.device_at("03:00.0".parse().unwrap()).unwrap();
    assert_eq!(gpu.name(), Some("Radeon RX 7900 XTX"));
    assert_eq!(gpu.target().unwrap().as_str(), "gfx1100");
    assert_eq!(
        (gpu.wave_size(), gpu.compute_units(), gpu.integrated()),
        (Some(32), Some(96), Some(false))
    );
    assert_eq!(gpu.uuid().unwrap(), "GPU-03c0ffee12340000");
    assert_eq!(gpu.vram_total().unwrap().unwrap().get(), 24 << 30);
    // Not a sentinel, as it would be for a sensor.
    assert_eq!(gpu.gtt_used().unwrap().unwrap().get(), 65535);
    assert_eq!(gpu.utilization().unwrap().unwrap().get(), 25);
    assert_eq!(
        gpu.temperature(Sensor::Junction)
            .unwrap()
            .unwrap()
            .celsius(),
        52.0
    );
    assert_eq!(gpu.power().unwrap().unwrap().watts(), 49.0);
    assert_eq!(gpu.graphics_clock().unwrap().unwrap().megahertz(), 900);
    assert_eq!(
        gpu.pcie().unwrap().unwrap().bytes_per_second(),
        31_507_692_307
    );
    assert_eq!(
        (gpu.numa_node(), gpu.hive(), gpu.partition()),
        (Ok(Some(0)), None, None)
    );
    assert_eq!(gpu.xgmi_peers(), Ok(Some(vec![])));
    assert!(smi.device_at("04:00.0".parse().unwrap()).is_none());
}

#[test]
fn an_apu_has_its_carve_out_and_no_link_or_uuid() {
    let root = machine(&[RADEON_780M]);
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert_eq!(
        (gpu.integrated(), gpu.uuid(), gpu.pcie()),
        (Some(true), None, Ok(None))
    );
    assert_eq!(gpu.vram_total().unwrap().unwrap().get(), 4 << 30);
    fs::remove_file(
        root.path()
            .join(RADEON_780M.folder())
            .join("mem_info_vram_total"),
    )
    .unwrap();
    assert_eq!(gpu.vram_total(), Ok(None), "its memory bank is the GTT");
}

#[test]
fn wave_size_is_each_devices_own() {
    let root = machine(&[MI210, RX_7900_XTX]);
    let sizes: Vec<_> = open(root.path())
        .devices()
        .map(|gpu| gpu.wave_size().unwrap())
        .collect();
    assert_eq!(sizes, [64, 32]);
}

#[test]
fn links_within_and_between_hives() {
    let mut gpus = mi210_two_hives();
    gpus.push(RX_6600);
    let root = machine(&gpus);
    let smi = open(root.path());
    let gpus: Vec<_> = smi.devices().collect();
    let link = |to: usize| {
        gpus[0]
            .link_to(gpus[to])
            .unwrap()
            .map(|link| (link.kind, link.hops.unwrap(), link.weight.unwrap()))
    };
    assert_eq!(link(0), None);
    assert_eq!(link(1), Some((LinkKind::Xgmi, 1, 15)));
    assert_eq!(link(4), Some((LinkKind::Pcie, 3, 72)));
    assert_eq!(link(8), Some((LinkKind::Pcie, 2, 40)));
    assert_eq!(gpus[0].xgmi_peers().unwrap().unwrap().len(), 3);
    assert_ne!(gpus[0].hive(), gpus[4].hive());
}

#[test]
fn partitions_are_not_peers() {
    let root = machine(&mi300x_63_nodes());
    let smi = open(root.path());
    let gpus: Vec<_> = smi.devices().collect();
    assert_eq!(gpus.len(), 63);
    assert!(
        gpus.iter().map(|gpu| gpu.kfd_node().unwrap()).eq(2..65),
        "nodes sort as numbers"
    );
    for gpu in &gpus {
        assert_eq!(gpu.xgmi_peers().unwrap().unwrap().len(), 7);
        assert_eq!(gpu.vram_total().unwrap().unwrap().get(), 24 << 30);
        assert_eq!(
            gpu.partition_mode(Partitioning::Compute).unwrap().unwrap(),
            "CPX"
        );
    }
    assert_eq!(
        (gpus[11].address().to_string(), gpus[11].partition()),
        ("0000:27:00.3".to_owned(), Some(3))
    );
    assert_eq!(gpus[11].physical_address(), gpus[8].address());
    assert_eq!(
        gpus[11].link_to(gpus[8]).unwrap().unwrap().kind,
        LinkKind::SameGpu
    );
}

#[test]
fn the_domain_tells_gpus_on_one_bus_apart() {
    let mi300a = |domain| Gpu {
        domain,
        bus: 2,
        device_id: 0x74a0,
        partitions: 1,
        ..MI300X_CPX
    };
    let root = machine(&[0, 1, 2, 3].map(mi300a));
    let smi = open(root.path());
    let gpu = smi.device_at("0002:02:00.0".parse().unwrap()).unwrap();
    assert_eq!(
        (gpu.hip_index(), gpu.partition(), gpu.integrated()),
        (Some(2), None, Some(true))
    );
    assert_eq!(gpu.xgmi_peers().unwrap().unwrap().len(), 3);
}

#[test]
fn without_the_topology_the_target_comes_from_the_pci_id() {
    let root = machine(&[RX_6600]);
    fs::remove_dir_all(root.path().join("sys/class/kfd")).unwrap();
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert_eq!(gpu.target().unwrap().as_str(), "gfx1032");
    assert_eq!((gpu.compute_units(), gpu.xgmi_peers()), (None, Ok(None)));
}

#[test]
fn a_gpu_newer_than_the_tables_is_listed() {
    let root = machine(&[Gpu {
        device_id: 0x7fff,
        target_version: 140001,
        ..RX_7900_XTX
    }]);
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert_eq!(
        (gpu.target().unwrap().as_str(), gpu.name(), gpu.integrated()),
        ("gfx1401", None, None)
    );
}

#[test]
fn the_firmwares_link_outranks_the_bridge_inside_the_card() {
    let root = machine(&[RX_7900_XTX]);
    let (root, gpu) = (root.path(), RX_7900_XTX);
    let smi = open(root);
    let link = || smi.devices().next().unwrap().pcie().unwrap();
    gpu.set(root, "current_link_speed", "32.0 GT/s PCIe\n");
    gpu.set(
        root,
        "pp_dpm_pcie",
        "0: 8.0GT/s, x8 306Mhz *\n1: 8.0GT/s, x8 623Mhz *\n",
    );
    assert_eq!(link(), PcieLink::new(16_000, 16));
    gpu.set(root, "gpu_metrics", metrics(1, 200, 120, &[]));
    assert_eq!(link(), PcieLink::new(8_000, 8));
    gpu.set(root, "pp_dpm_pcie", "");
    assert_eq!(link(), PcieLink::new(32_000, 16));
}

#[test]
fn the_cards_width_is_that_of_the_port_facing_the_slot() {
    let root = machine(&[RX_6600]);
    let root = root.path();
    let port = "sys/devices/pci0000:00/0000:09:00.0";
    for (name, text) in [
        ("vendor", "0x1002"),
        ("0000:0a:00.0/vendor", "0x1002"),
        ("max_link_speed", "16.0 GT/s PCIe"),
        ("max_link_width", "8"),
    ] {
        testkit::write(root, &format!("{port}/{name}"), text);
    }
    RX_6600.set(root, "max_link_width", "16");
    let behind = format!("{port}/0000:0a:00.0/0000:0b:00.0");
    fs::rename(root.join(RX_6600.folder()), root.join(&behind)).unwrap();
    fs::remove_file(root.join("sys/class/drm/card0")).unwrap();
    link(root, "sys/class/drm/card0/device", &behind);
    assert_eq!(
        open(root).devices().next().unwrap().pcie_max(),
        Ok(PcieLink::new(16_000, 8))
    );
}

#[test]
fn features_come_from_the_device_and_the_process() {
    let root = machine(&[MI210, RX_7900_XTX]);
    let ids = |variables| -> Vec<_> {
        let smi = open_with(root.path(), variables);
        smi.devices()
            .map(|gpu| gpu.with_features(gpu.target().unwrap()).to_string())
            .collect()
    };
    assert_eq!(ids(&[]), ["gfx90a:sramecc+", "gfx1100"]);
    edit(
        root.path(),
        &format!("{NODES}/1/properties"),
        "746037888",
        "678929024",
    );
    assert_eq!(
        ids(&[("HSA_XNACK", "1")]),
        ["gfx90a:sramecc-:xnack-", "gfx1100"]
    );
    // Linux allows XNACK only to a process that can open no RDNA GPU.
    std::fs::remove_file(root.path().join("dev/dri/renderD129")).unwrap();
    assert_eq!(ids(&[("HSA_XNACK", "1")]), ["gfx90a:sramecc-:xnack+"]);
}

#[test]
fn it_can_be_shared_between_threads() {
    let root = machine(&mi210_two_hives());
    let smi: Smi = open(root.path());
    std::thread::scope(|scope| {
        for gpu in smi.devices() {
            scope.spawn(move || assert_eq!(gpu.xgmi_peers().unwrap().unwrap().len(), 3));
        }
    });
}

#[test]
fn owned_devices_outlive_their_listing_and_are_never_a_part_of_it() {
    let root = machine(&mi210_two_hives());
    let variables = [("HIP_VISIBLE_DEVICES", "1"), ("HSA_XNACK", "1")];
    let devices = open_with(root.path(), &variables).into_devices().unwrap();
    let first = devices[0].get();
    assert_eq!((devices.len(), first.address().bus()), (8, 0x43));
    assert_eq!(
        first.target_id().unwrap().to_string(),
        "gfx90a:sramecc+:xnack+"
    );

    testkit::write(
        root.path(),
        &format!("{NODES}/3/properties"),
        "simd_count x",
    );
    assert!(open(root.path()).into_devices().is_err());
}

#[test]
fn a_set_is_fully_connected_within_a_hive() {
    let root = machine(&[&mi210_two_hives()[..], &[MI300X_CPX]].concat());
    let smi = open(root.path());
    let devices: Vec<_> = smi.devices().collect();
    let connected = |range| rocmkit_smi::Device::fully_connected(&devices[range]).unwrap();
    assert_eq!(
        [0..0, 0..4, 3..5, 8..16].map(connected),
        [true, true, false, true].map(Some)
    );
}
