//! Caches, peak clocks and peak bandwidth.

use rocmkit_smi::{Clock, Device, SmiError};
use testkit::sysfs::*;

use crate::{machine, open};

pub(crate) fn megahertz(gpu: Device<'_>) -> [Option<u64>; 3] {
    [Clock::Engine, Clock::Fabric, Clock::Memory]
        .map(|it| Some(gpu.max_clock(it).unwrap()?.megahertz()))
}

/// The level, KiB, sharing compute units and instances of each kind.
pub(crate) fn caches(gpu: Device<'_>) -> Vec<(u32, u64, u32, u32)> {
    let caches = gpu.caches().unwrap().into_iter();
    caches
        .map(|it| {
            (
                it.level,
                it.size.get() >> 10,
                it.compute_units,
                it.instances,
            )
        })
        .collect()
}

#[test]
fn the_highest_level_is_the_peak_and_a_reading_is_not() {
    let root = machine(&[RX_7900_XTX]);
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert_eq!(megahertz(gpu), [None; 3]);
    for (text, expected) in [
        ("0: 500Mhz\n1: 2900Mhz *\n2: 2254Mhz\n", Some(2254)),
        ("S: 19Mhz *\r\n0: 1600MHz \r\n1: 400MHz\r\n", Some(1600)),
        ("0: 400Mhz\r1: 800Mhz\r", Some(800)),
        ("0: 2100Mhz *\n", Some(2100)),
        ("0: 0Mhz *\n1: 0Mhz *\n", None),
    ] {
        RX_7900_XTX.set(root.path(), "pp_dpm_fclk", text);
        assert_eq!(megahertz(gpu), [None, expected, None], "{text}");
    }
    let bank = format!("{NODES}/1/mem_banks/0/properties");
    testkit::write(root.path(), &bank, "mem_clk_max 1249\n");
    assert_eq!(megahertz(gpu)[2], Some(1249));
}

/// `mem_max_bandwidth` follows the header and six 16-bit fields in `gpu_metrics_v1_7`.
#[test]
fn the_firmware_states_the_bandwidth_from_version_1_7() {
    let root = machine(&[MI300X_CPX]);
    let smi = open(root.path());
    let partition = smi.devices().nth(3).unwrap();
    for (revision, size, value, expected) in [
        (6, 1664, 5325, None),
        (7, 2208, 5325, Some(5_325_000_000_000)),
        (8, 3872, 5325, Some(5_325_000_000_000)),
        (8, 3872, 0, None),
    ] {
        let fields = [(16, value), (18, 0), (20, 0), (22, 0)];
        MI300X_CPX.set(
            root.path(),
            "gpu_metrics",
            metrics(1, revision, size, &fields),
        );
        assert_eq!(partition.peak_memory_bandwidth(), Ok(expected));
    }
}

#[test]
fn data_caches_are_counted_by_kind() {
    let root = machine(&[MI210]);
    let write = |number: usize, text: &str| {
        testkit::write(
            root.path(),
            &format!("{NODES}/1/caches/{number}/properties"),
            text,
        )
    };
    let smi = open(root.path());
    let gpu = smi.devices().next().unwrap();
    assert_eq!(caches(gpu), []);
    write(0, "level 2\nsize 8192\ntype 9\nsibling_map 1,1,0,1\n");
    write(1, "level 1\nsize 16\ntype 9\nsibling_map 1,0,0,0\n");
    write(2, "level 1\nsize 16\ntype 9\nsibling_map 0,1,0,0\n");
    write(3, "level 1\nsize 32\ntype 10\nsibling_map 1,1,0,0\n");
    assert_eq!(caches(gpu), [(1, 16, 1, 2), (2, 8192, 3, 1)]);
    write(4, "level 1\ntype 9\n");
    assert!(matches!(gpu.caches(), Err(SmiError::Garbled { .. })));
}
