//! Describes a library by hand, and asks on which machines it will run.
//!
//! `rocmkit-scan` reads the same description from a file.
#![allow(clippy::print_stdout)]

use rocmkit_compat::gfx_arch::{Gpu, TargetList};
use rocmkit_compat::rocm_version::RocmVersion;
use rocmkit_compat::{Artifact, CodeRole, GpuCode, Machine, Member, Need};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let targets: TargetList = "gfx942;gfx1100".parse()?;
    let mut library = Member::default();
    library.path = "libkernels.so".to_owned();
    library.code.push(GpuCode::new(CodeRole::Bundle, &targets));
    library.needs.push(Need::new("libamdhip64.so.7"));

    let mut artifact = Artifact::default();
    artifact.members.push(library);
    let artifacts = [artifact];

    for (gpu, rocm) in [("MI300X", "7.2"), ("MI300X", "6.4"), ("RX 9070 XT", "7.2")] {
        let machine = Machine::default()
            .with_devices([gpu.parse::<Gpu>()?])
            .with_rocm(rocm.parse::<RocmVersion>()?);
        let report = rocmkit_compat::check(&artifacts, &machine);
        println!("{gpu} with ROCm {rocm}: {}", report.verdict());
        for finding in report.findings() {
            println!("  {}: {}", finding.severity(), finding.message());
            if let Some(fix) = finding.fix() {
                println!("    fix: {fix}");
            }
        }
    }
    Ok(())
}
