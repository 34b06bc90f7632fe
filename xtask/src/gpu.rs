//! `cargo xtask test --gpu`: the tests in modules named `needs_gpu`, on real hardware.

use anyhow::{Result, bail};
use rocmkit_smi::{BackendKind, Device, Smi};
use xshell::{Shell, cmd};

/// Runs them once for each visible device, which is then the only one that HIP sees.
/// The `gpu` profile runs one test at a time, so no two share a device.
pub(crate) fn run(sh: &Shell) -> Result<()> {
    let smi = Smi::options().backend(BackendKind::Sysfs).open()?;
    if let Err(obstacle) = smi.access() {
        let hint = obstacle
            .hint()
            .map_or(String::new(), |hint| format!("; {hint}"));
        bail!("the hardware tests cannot run: {obstacle}{hint}");
    }
    if let (None, Some(why)) = (
        smi.devices().next(),
        smi.all_devices().find_map(Device::hidden),
    ) {
        bail!("the hardware tests cannot run: HIP sees no GPU, because {why}");
    }

    let mut failed = Vec::new();
    for (device, index) in smi
        .devices()
        .filter_map(|device| Some((device, device.rocr_index()?)))
    {
        let target = device
            .target()
            .map_or("unknown target".to_owned(), |target| target.to_string());
        println!("\n## {} ({target})\n", device.address());
        let nextest = cmd!(
            sh,
            "cargo nextest run --workspace --profile gpu --run-ignored only"
        );
        if nextest
            .env("HIP_VISIBLE_DEVICES", index.to_string())
            .run()
            .is_err()
        {
            failed.push(device.address().to_string());
        }
    }
    if !failed.is_empty() {
        bail!("hardware tests failed on {}", failed.join(", "));
    }
    Ok(())
}
