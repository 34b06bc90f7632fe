//! `import rocmkit` and `devices()`, against the same question through rocm_smi's own Python bindings.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use testkit::sysfs::{mi210_two_hives, mi300x_63_nodes, mounted, write_machine};
use xshell::{Shell, cmd};

use super::measure::goal;
use crate::ship::python::assemble;
use crate::{install, needs};

const RUNS: usize = 9;

/// What `benches/python/list_devices.py` prints.
#[derive(Deserialize)]
struct Run {
    import_ms: f64,
    total_ms: f64,
    devices: Vec<(String, String)>,
}

pub(super) fn run(sh: &Shell) -> Result<()> {
    needs::ensure(sh, "rocm_smi")?;
    needs::ensure(sh, "namespace")?;
    let python = install::venv(sh, "pip", &[])?.join("bin/python");
    cmd!(sh, "cargo build --quiet --release --package rocmkit-python").run()?;
    let built = crate::target_dir(sh).join("release");
    let ours = built.join("python");
    assemble(sh, &built, &ours)?;
    let theirs = testkit::cache().join("rocm-smi-7/libexec/rocm_smi");

    println!("| Machine | Import | With `devices()` | rocm_smi 7.0.2 | Faster by |");
    println!("|{}", " --- |".repeat(5));
    let mut last = (0.0, 0.0);
    for (name, gpus) in [
        ("8 MI210", mi210_two_hives()),
        ("63 MI300X partitions", mi300x_63_nodes()),
    ] {
        let folder = sh.create_temp_dir()?;
        let root = folder.path();
        write_machine(root, &gpus);
        let captures = testkit::captures().filter(|_| gpus[0].partitions > 1);
        if let Some(captures) = &captures {
            cmd!(
                sh,
                "tar -xzf {captures}/mi300x-8gpu-cpx/root.tar.gz -C {root}"
            )
            .quiet()
            .run()?;
        }
        let topology = captures.map_or("hand-made", |_| "captured topology");
        let count: usize = gpus.iter().map(|gpu| usize::from(gpu.partitions)).sum();

        // They take turns, so that a change of load hits both. The first turn writes the bytecode.
        let mut times = [const { Vec::new() }; 3];
        for _ in 0..=RUNS {
            let own = once(root, &python, "rocmkit", &ours)?;
            let peer = once(root, &python, "rocm_smi", &theirs)?;
            ensure!(
                own.devices.len() == count && own.devices == peer.devices,
                "{:?} and {:?} differ",
                own.devices,
                peer.devices
            );
            for (times, time) in times
                .iter_mut()
                .zip([own.import_ms, own.total_ms, peer.total_ms])
            {
                times.push(time);
            }
        }
        let [import, own, peer] = times.map(|mut times| {
            times[1..].sort_by(f64::total_cmp);
            times[1 + RUNS / 2]
        });
        println!(
            "| {name}, {topology} | {import:.1} ms | {own:.1} ms | {peer:.0} ms | {:.0}× |",
            peer / own
        );
        last = (import, peer / own);
    }
    println!(
        "\nOn the MI300X: import under 10 ms {}, 20× faster {}",
        goal(last.0 < 10.0),
        goal(last.1 >= 20.0)
    );
    Ok(())
}

/// Asks in a fresh Python, which has the tree as its `/sys`.
fn once(root: &Path, python: &Path, module: &str, packages: &Path) -> Result<Run> {
    let output = mounted(root, python)
        .arg(testkit::root().join("benches/python/list_devices.py"))
        .arg(module)
        .env("PYTHONPATH", packages)
        .env_remove("PYTHONDONTWRITEBYTECODE")
        .output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}
