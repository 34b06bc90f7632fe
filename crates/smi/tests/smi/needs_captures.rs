//! Real machines' sysfs, held to the facts in each capture's `SOURCE` file and to what AMD's
//! libraries answered over it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocmkit_smi::{Device, GpuMetrics, LinkKind, PcieLink, Quantity, Sensor, Smi};

use crate::recording::assert_replays;

fn captures() -> PathBuf {
    testkit::captures().expect("ROCMKIT_CAPTURES")
}

/// Calls `check` with each capture's folder and devices.
fn each_capture(mut check: impl FnMut(&Path, &Smi)) {
    for entry in fs::read_dir(captures()).unwrap() {
        let folder = entry.unwrap().path();
        let (archive, unpacked) = (folder.join("root.tar.gz"), tempfile::tempdir().unwrap());
        if archive.is_file() {
            assert!(
                Command::new("tar")
                    .arg("-xzf")
                    .arg(archive)
                    .arg("-C")
                    .arg(unpacked.path())
                    .status()
                    .unwrap()
                    .success()
            );
            check(&folder, &crate::open(unpacked.path()));
        } else if folder.join("sys").is_dir() {
            check(&folder, &crate::open(&folder));
        }
    }
}

/// The word after `key` in a line.
fn word<'a>(line: &'a str, key: &str) -> &'a str {
    line.split_once(key)
        .unwrap_or_else(|| panic!("{key} in {line}"))
        .1
        .split([' ', ',', '('])
        .next()
        .unwrap()
}

fn nonzero(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&number| number != 0)
}

fn check_node(smi: &Smi, line: &str) {
    let node = word(line, "node ").trim_end_matches(':').parse().ok();
    let gpu = smi.devices().find(|gpu| gpu.kfd_node() == node).unwrap();
    assert_eq!(gpu.address().to_string(), word(line, "location="));
    assert_eq!(gpu.compute_units(), word(line, "CUs=").parse().ok());
    assert_eq!(
        gpu.target().unwrap().kfd_version(),
        word(line, "version=").parse().ok().or(Some(90000))
    );
    assert_eq!(gpu.hive(), nonzero(word(line, "hive=")));
    assert_eq!(
        gpu.uuid(),
        nonzero(word(line, "unique_id=")).map(|id| format!("GPU-{id:016x}"))
    );
    assert_eq!(
        gpu.render_node().unwrap(),
        format!("/dev/dri/renderD{}", word(line, "render="))
    );
    if gpu.integrated() != Some(true) {
        let bank = nonzero(word(line, "mem=[").trim_end_matches(']'));
        assert_eq!(gpu.vram_total().unwrap().map(|size| size.get()), bank);
    }
}

fn check_card(smi: &Smi, gpu: Device<'_>, source: &str) {
    for (key, quantity) in [
        ("mem_info_vram_total = ", Quantity::VramTotal),
        ("mem_info_vram_used = ", Quantity::VramUsed),
        ("mem_info_gtt_total = ", Quantity::GttTotal),
        ("gpu_busy_percent = ", Quantity::Utilization),
        ("temp1_input = ", Quantity::Temperature(Sensor::Edge)),
        ("power1_average = ", Quantity::Power),
        ("power1_cap = ", Quantity::PowerCap),
        ("freq1_input = ", Quantity::GraphicsClock),
    ] {
        let expected = source
            .lines()
            .find(|line| line.contains(key))
            .and_then(|line| word(line, key).parse().ok());
        assert_eq!(
            smi.backend().read(gpu.address(), quantity),
            Ok(expected),
            "{key}"
        );
    }
    let starred = source
        .lines()
        .find(|line| line.contains("starred"))
        .map(|line| {
            let speed: f64 = word(&line[line.find('[').unwrap()..], ": ")
                .trim_end_matches("GT/s")
                .parse()
                .unwrap();
            PcieLink::new((speed * 1e3) as u32, word(line, ", x").parse().unwrap()).unwrap()
        });
    assert_eq!(gpu.pcie(), Ok(starred));
    assert!(gpu.target().is_some());
}

#[test]
#[ignore = "needs the captures"]
fn every_capture_agrees_with_its_source_and_replays() {
    let mut checked = 0;
    each_capture(|folder, smi| {
        let source = fs::read_to_string(folder.join("SOURCE")).unwrap();
        assert_eq!(
            (smi.problems(), smi.access()),
            (&[][..], Ok(())),
            "{folder:?}"
        );
        let nodes: Vec<_> = source
            .lines()
            .filter(|line| line.contains("gpu_id="))
            .collect();
        assert_eq!(smi.devices().count(), nodes.len().max(1), "{folder:?}");
        nodes.iter().for_each(|line| check_node(smi, line));
        if let Some(line) = source.lines().find(|line| line.contains("slot=")) {
            check_card(
                smi,
                smi.device_at(word(line, "slot=").parse().unwrap()).unwrap(),
                &source,
            );
        }
        assert_replays(smi);
        checked += 1;
    });
    assert!(checked >= 17, "{checked}");
}

#[test]
#[ignore = "needs the captures"]
fn the_values_that_amd_smi_gave_agree() {
    let mut checked = 0;
    each_capture(|folder, smi| {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let Ok(answers) =
            fs::read_to_string(captures().join(format!("real-library-answers/{name}.txt")))
        else {
            return;
        };
        let lines: Vec<_> = answers
            .split_once("## amd_smi-26.4\n")
            .unwrap()
            .1
            .lines()
            .collect();
        assert_eq!(
            smi.devices().count().to_string(),
            word(lines[0], "devices=")
        );
        for pair in lines[1..].chunks_exact(2) {
            let (line, more) = (pair[0], pair[1]);
            let gpu = smi
                .devices()
                .nth(word(more, "hip=").parse().unwrap())
                .unwrap();
            let at = gpu.address();
            let packed = at.domain() << 16
                | u32::from(at.bus()) << 8
                | u32::from(at.device() << 3 | at.function());
            assert_eq!(format!("{packed:#x}"), word(line, "bdf[0]="));
            assert_eq!(&gpu.target().unwrap().as_str()[3..], word(line, "gfx=0x"));
            assert_eq!(gpu.compute_units(), word(line, " cu=").parse().ok());
            assert_eq!(gpu.hive(), nonzero(word(line, "hive[0]=")));
            assert_eq!(
                gpu.uuid().as_deref().unwrap_or("GPU-0000000000000000"),
                word(more, "uuid=")
            );
            let links = |far| {
                smi.devices()
                    .filter_map(|other| gpu.link_to(other).unwrap())
                    .filter(|link| (link.kind == LinkKind::Pcie) == far)
                    .count()
            };
            assert_eq!(
                (links(false).to_string(), links(true).to_string()),
                (word(line, "onehop=").into(), word(line, "far=").into())
            );
            if line.contains(" vram[0]=") {
                assert_eq!(
                    gpu.vram_total().unwrap().unwrap().get().to_string(),
                    word(line, " vram[0]=")
                );
            }
            if name.starts_with("apu") {
                assert_eq!(
                    gpu.temperature(Sensor::Edge)
                        .unwrap()
                        .unwrap()
                        .celsius()
                        .to_string(),
                    word(line, "temp[0]=")
                );
                assert_eq!(
                    (gpu.pcie(), gpu.pcie_max()),
                    (Ok(None), Ok(PcieLink::new(16_000, 16)))
                );
            }
            checked += 1;
        }
    });
    assert_eq!(checked, 1 + 1 + 8 + 63 + 32);
}

#[test]
#[ignore = "needs the captures"]
fn real_metrics_files() {
    let folder = captures().join("gpu_metrics");
    let decode = |name: &str| GpuMetrics::decode(&fs::read(folder.join(name)).unwrap()).unwrap();
    let source = fs::read_to_string(folder.join("SOURCE")).unwrap();
    let lines: Vec<_> = source.lines().collect();
    let entries: Vec<_> = lines
        .windows(3)
        .filter(|entry| entry[0].starts_with("v1.3"))
        .collect();
    assert_eq!(entries.len(), 5);
    for entry in entries {
        let (read, number) = (decode(entry[0]), |key| {
            word(entry[2], key).parse::<f64>().unwrap()
        });
        assert_eq!(
            [read.edge, read.junction, read.memory].map(|it| it.unwrap().celsius()),
            ["edge=", "hotspot=", "mem="].map(number)
        );
        assert_eq!(read.power.unwrap().watts(), number("socket_power="));
        assert_eq!(
            f64::from(read.utilization.unwrap().get()),
            number("gfx_activity=")
        );
        assert_eq!(
            read.graphics_clock.unwrap().megahertz() as f64,
            number("cur_gfxclk=")
        );
        assert_eq!(
            read.pcie,
            PcieLink::new(
                number("link_speed=") as u32 * 100,
                number("link_width=") as u16
            )
        );
    }
    // Against the same machines' hwmon files, which were read a moment apart.
    for (name, celsius, watts) in [
        ("v2.1-phoenix.bin", 25.0, 3.1),
        ("v3.0-strixpoint.bin", 38.0, 9.1),
    ] {
        let read = decode(name);
        assert!(
            (read.edge.unwrap().celsius() - celsius).abs() < 1.5
                && (read.power.unwrap().watts() - watts).abs() < 1.0,
            "{read:?}"
        );
    }
    assert!((20.0..100.0).contains(&decode("v2.2-mangohud-apu.bin").edge.unwrap().celsius()));
}

/// The caches, and Strix Point's engine clock, are what amd_smi 26.4 gave over these captures. The
/// other clocks are read off their files.
#[test]
#[ignore = "needs the captures"]
fn caches_and_peak_clocks() {
    let mut checked = 0;
    each_capture(|folder, smi| {
        let (caches, clocks): (&[_], _) = match folder.file_name().unwrap().to_str().unwrap() {
            "apu-strix-point" => (
                &[
                    (1, 16, 2, 6),
                    (1, 32, 1, 12),
                    (1, 256, 6, 2),
                    (2, 2048, 12, 1),
                ],
                [Some(2900), Some(1960), Some(1000)],
            ),
            "apu-vangogh" => (
                &[
                    (1, 16, 1, 8),
                    (1, 16, 2, 4),
                    (1, 128, 8, 1),
                    (2, 1024, 8, 1),
                ],
                [Some(1600), None, Some(687)],
            ),
            "mi308x-8gpu-cpx-nps4" => (
                &[
                    (1, 16, 1, 4),
                    (1, 16, 2, 8),
                    (1, 32, 1, 20),
                    (2, 4096, 20, 1),
                    (3, 65536, 20, 1),
                ],
                [Some(1420), None, Some(1300)],
            ),
            _ => return,
        };
        let gpu = smi.devices().next().unwrap();
        assert_eq!(crate::peaks::caches(gpu), caches, "{folder:?}");
        assert_eq!(crate::peaks::megahertz(gpu), clocks, "{folder:?}");
        checked += 1;
    });
    assert_eq!(checked, 3);
}
