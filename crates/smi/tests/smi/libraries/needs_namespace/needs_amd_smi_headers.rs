//! The amd_smi backend against `amd_smi_stand_in.c`, compiled with AMD's real headers.

use std::path::{Path, PathBuf};
use std::process::Command;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use rocmkit_smi::{BackendKind, LinkKind, Partitioning, PcieLink, Quantity, Sensor, Smi};
use testkit::sysfs::*;

use crate::libraries::{from, on_machine};

/// The stand-in's two GPUs. Its readings differ from the tree's, which shows who answered.
const GPUS: [Gpu; 2] = [
    Gpu {
        domain: 1,
        bus: 0x0b,
        hive: 7,
        ..MI210
    },
    Gpu {
        bus: 3,
        hive: 7,
        ..MI210
    },
];

fn compile(output: &Path, version: u8, define: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/amd_smi_stand_in.c");
    std::fs::create_dir_all(output.parent().unwrap()).unwrap();
    let mut cc = Command::new("cc");
    cc.args([
        "-std=c11", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror",
    ]);
    cc.args([format!("-DVERSION={version}"), format!("-D{define}")]);
    cc.arg("-isystem")
        .arg(testkit::cache().join(format!("amd-smi-{}", version.clamp(24, 25))));
    assert!(
        cc.arg(source)
            .arg("-o")
            .arg(output)
            .status()
            .unwrap()
            .success()
    );
}

/// Builds the stand-in, and returns its folder.
fn build(root: &Path, version: u8, define: &str) -> PathBuf {
    let folder = root.join(format!("{version}-{define}"));
    compile(
        &folder.join(format!("libamd_smi.so.{version}")),
        version,
        define,
    );
    folder
}

fn open(folder: &Path) -> Smi {
    let smi = from(folder).open().unwrap();
    assert_eq!(
        smi.backend().kind(),
        BackendKind::AmdSmi,
        "{:?}",
        smi.passed_over()
    );
    smi
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn each_layout_gives_the_same_units() {
    on_machine(&GPUS, |root| {
        for (version, number) in [(24, "24.7"), (25, "25.3"), (26, "26.4"), (27, "27.4")] {
            let smi = open(&build(root, version, "SOUND"));
            let (library, gpus) = (smi.backend(), smi.devices().collect::<Vec<_>>());
            assert_eq!(library.version().unwrap(), number);
            assert_eq!(library.devices(), [gpus[1].address(), gpus[0].address()]);
            let told = library.identity(gpus[0].address()).unwrap();
            assert_eq!(
                (told.name.unwrap().as_str(), told.target.unwrap().as_str()),
                ("Stand-in", "gfx90a")
            );
            assert_eq!((told.compute_units, told.hive), (Some(104), Some(7)));

            let readings: Vec<_> = Quantity::ALL
                .iter()
                .map(|&it| library.read(gpus[0].address(), it).unwrap().unwrap())
                .collect();
            let expected = [
                48 << 30,
                3 << 30,
                8 << 30,
                5 << 20,
                77,
                60_000,
                61_000,
                62_000,
                310_000_000,
                500_000_000,
                1_700_000_000,
                1_600_000_000,
            ];
            assert_eq!(readings, expected);
            assert_eq!(gpus[0].pcie(), Ok(PcieLink::new(32_000, 16)));
            assert_eq!(
                gpus[0]
                    .link_to(gpus[1])
                    .unwrap()
                    .map(|link| (link.kind, link.weight)),
                Some((LinkKind::Xgmi, Some(30)))
            );
            assert_eq!(
                gpus[0]
                    .partition_mode(Partitioning::Compute)
                    .unwrap()
                    .unwrap(),
                "SPX"
            );
            assert_eq!(gpus[0].partition_mode(Partitioning::Memory), Ok(None));

            // The other GPU answers with success and sentinels, so sysfs supplies the values.
            for quantity in [
                Quantity::Utilization,
                Quantity::Power,
                Quantity::GraphicsClock,
                Quantity::VramTotal,
            ] {
                assert_eq!(library.read(gpus[1].address(), quantity), Ok(None));
            }
            assert_eq!(gpus[1].link_to(gpus[0]).unwrap().unwrap().weight, Some(15));
            assert_eq!(library.identity(gpus[1].address()).unwrap().hive, None);
            assert_eq!(
                (gpus[1].power().unwrap().unwrap().watts(), gpus[1].pcie()),
                (49.0, Ok(PcieLink::new(16_000, 16)))
            );
        }
    });
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn unknown_layouts_are_not_read() {
    on_machine(&GPUS, |root| {
        for version in [28, 29] {
            // These builds abort in every call whose struct has ever changed.
            let smi = open(&build(root, version, "SOUND"));
            let gpu = smi.devices().next().unwrap();
            assert_eq!(gpu.utilization().unwrap().unwrap().get(), 77);
            assert_eq!(
                (gpu.power().unwrap().unwrap().watts(), gpu.pcie()),
                (49.0, Ok(PcieLink::new(16_000, 16)))
            );
        }
    });
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn a_missing_symbol_fails_one_call() {
    on_machine(&GPUS, |root| {
        let smi = open(&build(root, 25, "NO_TEMPERATURE"));
        let gpu = smi.devices().next().unwrap();
        let error = smi
            .backend()
            .read(gpu.address(), Quantity::Temperature(Sensor::Edge))
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "amd-smi: the library does not export `amdsmi_get_temp_metric`"
        );
        assert_eq!(
            gpu.temperature(Sensor::Edge).unwrap().unwrap().celsius(),
            48.0
        );
        assert_eq!(gpu.power().unwrap().unwrap().watts(), 310.0);
    });
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn a_library_that_does_not_work_is_passed_over() {
    on_machine(&GPUS, |root| {
        for (version, define, reason) in [
            (
                25,
                "INIT_STATUS=34",
                "`amdsmi_init` returned status 34 (the driver is not loaded)",
            ),
            (25, "INIT_STATUS=999", "`amdsmi_init` returned status 999"),
            (26, "NO_GPUS", "it lists no GPU, and the kernel lists 2"),
            (
                24,
                "WRONG_ADDRESSES",
                "its PCI addresses are not the kernel's, as when it cannot open /dev/dri",
            ),
            (25, "ABORTS", "it crashed (signal: 6 (SIGABRT)"),
            (23, "SOUND", "version 23.7 is too old"),
        ] {
            let smi = from(&build(root, version, define)).open().unwrap();
            assert_eq!(
                (smi.backend().kind(), smi.devices().count()),
                (BackendKind::Sysfs, 2)
            );
            let said = smi.passed_over()[0].to_string();
            assert!(said.starts_with(&format!("amd-smi: {reason}")), "{said}");
        }
        assert!(
            !std::fs::read_to_string("/proc/self/maps")
                .unwrap()
                .contains("libamd_smi")
        );
    });
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn calls_from_threads_do_not_overlap() {
    on_machine(&GPUS, |root| {
        // The stand-in aborts if they do.
        let folder = build(root, 26, "SOUND");
        let (one, another) = (open(&folder), open(&folder));
        std::thread::scope(|scope| {
            for smi in [&one, &another, &one, &another] {
                let gpu = smi.devices().next().unwrap();
                scope.spawn(move || {
                    (0..20).for_each(|_| assert_eq!(gpu.utilization().unwrap().unwrap().get(), 77))
                });
            }
        });
    });
}

#[allow(unsafe_code)]
fn load_globally(path: PathBuf) -> Library {
    // SAFETY: the stand-in has no initialisers.
    unsafe { Library::open(Some(path.as_os_str()), RTLD_NOW | RTLD_GLOBAL) }.unwrap()
}

#[allow(unsafe_code)]
fn shut_down(library: &Library) {
    // SAFETY: this is the function's signature.
    let function = unsafe { library.get::<extern "C" fn() -> u32>(b"amdsmi_shut_down") };
    assert_eq!(function.unwrap()(), 0);
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn another_user_may_shut_the_library_down() {
    on_machine(&GPUS, |root| {
        let theirs = load_globally(build(root, 25, "SOUND").join("libamd_smi.so.25"));
        let smi = Smi::options().quiet(true).open().unwrap();
        shut_down(&theirs);
        let gpu = smi.device_at("0001:0b:00.0".parse().unwrap()).unwrap();
        assert_eq!(gpu.power().unwrap().unwrap().watts(), 310.0);
    });
}

#[test]
#[ignore = "needs amdsmi.h and a mount namespace"]
fn amd_smi_works_with_rocm_smi_in_the_global_scope() {
    on_machine(&GPUS, |root| {
        // Its `rsmi_init` would take the place of the stand-in's own, as with the real 26.4.
        let rocm_smi = root.join("torch/librocm_smi64.so");
        compile(&rocm_smi, 26, "AS_ROCM_SMI");
        let _theirs = load_globally(rocm_smi);
        let smi = from(&build(root, 26, "SOUND"))
            .backend(BackendKind::AmdSmi)
            .open()
            .unwrap();
        assert_eq!(smi.backend().devices().len(), 2);
    });
}
