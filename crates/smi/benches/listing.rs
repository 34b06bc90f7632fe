//! The sysfs backend against the start of rocm_smi 7.0.2. Run it with `cargo xtask bench smi`.
//!
//! Each figure is a median over fresh processes that have the same tree as their `/sys`.

#![allow(clippy::print_stdout)]

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use rocmkit_smi::{BackendKind, Smi};
use testkit::sysfs::{Gpu, mi210_two_hives, mi300x_63_nodes, mounted, write_machine};

const RUNS: usize = 9;

fn main() {
    match env::args().nth(1).as_deref() {
        Some(task @ ("list" | "links" | "rocm-smi")) => {
            let start = Instant::now();
            let devices = if task == "rocm-smi" {
                start_rocm_smi()
            } else {
                read_sysfs(task == "links")
            };
            println!("{devices} {}", start.elapsed().as_secs_f64() * 1e3);
        }
        // `cargo test` runs benchmarks too, without this flag.
        _ if env::args().any(|argument| argument == "--bench") => compare(),
        _ => {}
    }
}

fn read_sysfs(with_links: bool) -> usize {
    let smi = Smi::options().backend(BackendKind::Sysfs).open().unwrap();
    for gpu in smi.devices() {
        black_box((
            gpu.address(),
            gpu.name(),
            gpu.target(),
            gpu.compute_units(),
            gpu.hive(),
        ));
        for other in smi.devices().filter(|_| with_links) {
            let link = gpu.link_to(other).unwrap();
            assert_eq!(link.is_some(), gpu.address() != other.address());
        }
    }
    smi.devices().count()
}

/// Only `rsmi_init` and the count of devices, with none of this crate's work.
#[allow(unsafe_code)]
fn start_rocm_smi() -> usize {
    let path = testkit::cache().join("rocm-smi-7/lib/librocm_smi64.so.1");
    // SAFETY: this is AMD's library, and these are the signatures in its header.
    let (library, init, count) = unsafe {
        let library = libloading::Library::new(path.as_os_str()).unwrap();
        let init = *library
            .get::<extern "C" fn(u64) -> u32>(b"rsmi_init")
            .unwrap();
        let count = *library
            .get::<extern "C" fn(&mut u32) -> u32>(b"rsmi_num_monitor_devices")
            .unwrap();
        (library, init, count)
    };
    let mut devices = 0;
    assert_eq!((init(0), count(&mut devices)), (0, 0));
    std::mem::forget(library);
    devices as usize
}

/// The milliseconds of each task. They take turns, so that a change of load hits all alike.
fn medians<const N: usize>(root: &Path, devices: usize, tasks: [&str; N]) -> [f64; N] {
    let mut times = tasks.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (task, times) in tasks.iter().zip(&mut times) {
            let output = mounted(root, env::current_exe().unwrap())
                .arg(task)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            let printed = String::from_utf8(output.stdout).unwrap();
            let (listed, milliseconds) = printed.trim().split_once(' ').unwrap();
            assert_eq!(listed, devices.to_string());
            times.push(milliseconds.parse::<f64>().unwrap());
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    })
}

/// Lays the real machine's topology over the hand-made one, where the captures are at hand.
fn overlay_capture(root: &Path) -> bool {
    let Some(captures) = testkit::captures() else {
        return false;
    };
    let mut tar = Command::new("tar");
    tar.arg("-xzf")
        .arg(captures.join("mi300x-8gpu-cpx/root.tar.gz"))
        .arg("-C")
        .arg(root);
    tar.status().unwrap().success()
}

fn compare() {
    let quarters = mi300x_63_nodes()
        .into_iter()
        .map(|gpu| Gpu {
            partitions: 4,
            ..gpu
        })
        .collect();
    println!(
        "| Devices | Topology | List | With every link | A link file | rocm_smi starts | List (goal 100×) | Links (goal 15×) |"
    );
    println!("|{}", " --- |".repeat(8));
    for gpus in [mi210_two_hives(), quarters, mi300x_63_nodes()] {
        let size = |gpus: &mut dyn Iterator<Item = &Gpu>| {
            gpus.map(|gpu| usize::from(gpu.partitions)).sum::<usize>()
        };
        let devices = size(&mut gpus.iter());
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("smi-{devices}"));
        let _ = fs::remove_dir_all(&root);
        write_machine(&root, &gpus);
        let topology = if devices == 63 && overlay_capture(&root) {
            "captured"
        } else {
            "hand-made"
        };
        // One link to the CPU, and one to each other device of the hive.
        let link_files = devices * size(&mut gpus.iter().filter(|gpu| gpu.hive == gpus[0].hive));
        let [list, links, peer] = medians(&root, devices, ["list", "links", "rocm-smi"]);
        let each = (links - list) * 1e3 / link_files as f64;
        println!(
            "| {devices} | {topology} | {list:.2} ms | {links:.1} ms | {each:.1} µs | {peer:.0} ms | {:.0}× | {:.1}× |",
            peer / list,
            peer / links
        );
    }
}
