//! The made-up machines that the tests of the Python module and the C library read.

use std::path::Path;

use testkit::sysfs::{self, Gpu, MI300X_CPX, NODES, RADEON_780M, RX_7900_XTX, write_machine};

/// Writes `hives`, `partitions`, `desktop`, `garbled` and `empty` into `folder`.
pub(super) fn write(folder: &Path) {
    let hives = folder.join("hives");
    write_machine(&hives, &sysfs::mi210_two_hives());
    write_rocm(&hives, "7.2.4", "7.2.53211");

    let partitions = folder.join("partitions");
    write_two_mi300x(&partitions);
    write_rocm(&partitions, "10.0.0", "7.15.26333");

    write_machine(&folder.join("desktop"), &[RADEON_780M, RX_7900_XTX]);

    let garbled = folder.join("garbled");
    write_machine(&garbled, &[RADEON_780M, RX_7900_XTX]);
    testkit::write(
        &garbled,
        &format!("{NODES}/1/properties"),
        "simd_count many",
    );

    testkit::write(folder, "empty/etc/hostname", "");
}

fn write_rocm(root: &Path, release: &str, hip: &str) {
    let runtime = format!("lib/libamdhip64.so.{hip}");
    for (file, text) in [
        (".info/version", release),
        (&runtime, ""),
        ("lib/llvm/bin/amdclang++", ""),
        ("include/hip/hip_runtime.h", ""),
    ] {
        testkit::write(root, &format!("opt/rocm/{file}"), text);
    }
}

/// The first partition has caches, and the second a garbled one.
fn write_two_mi300x(root: &Path) {
    let gpus = [
        MI300X_CPX,
        Gpu {
            bus: 0x27,
            ..MI300X_CPX
        },
    ];
    write_machine(root, &gpus);
    // 5325 GB/s in 64 bits, then 16 lanes at 32 GT/s.
    let fields = [(16, 5325), (18, 0), (20, 0), (22, 0), (68, 16), (70, 320)];
    for gpu in gpus {
        gpu.set(root, "gpu_metrics", sysfs::metrics(1, 7, 2208, &fields));
        for (clock, highest) in [("sclk", 2100), ("fclk", 1800), ("mclk", 1300)] {
            let levels = format!("0: 500Mhz *\n1: {highest}Mhz\n");
            gpu.set(root, &format!("pp_dpm_{clock}"), levels);
        }
    }
    for (cache, text) in [
        ("1/caches/0", "level 1\nsize 32\ntype 9\nsibling_map 1,0"),
        ("1/caches/1", "level 1\nsize 32\ntype 9\nsibling_map 0,1"),
        ("1/caches/2", "level 2\nsize 4096\ntype 9\nsibling_map 1,1"),
        ("2/caches/0", "level one"),
    ] {
        testkit::write(root, &format!("{NODES}/{cache}/properties"), text);
    }
}
