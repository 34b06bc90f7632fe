//! Names the cause of the error in each log that is given, or else in one of its own.
#![allow(clippy::print_stdout)]

use std::fs::File;

use rocmkit_explain::{Log, Machine};

const LOG: &str = "\
torch 2.8.0+rocm6.4
Using device: AMD Radeon RX 6600
RuntimeError: HIP error: invalid device function
";

fn main() -> std::io::Result<()> {
    let paths = Vec::from_iter(std::env::args_os().skip(1));
    if paths.is_empty() {
        print(&Log::read(LOG.as_bytes())?);
    }
    for path in paths {
        println!("== {}", path.display());
        print(&Log::read(File::open(path)?)?);
    }
    Ok(())
}

fn print(log: &Log) {
    // The default machine adds nothing to what the log says of the GPU and the ROCm.
    for finding in log.explain(&Machine::default()) {
        println!(
            "{}[{}]: {}",
            finding.severity(),
            finding.code(),
            finding.message()
        );
        for line in finding.evidence() {
            println!("  {line}");
        }
        if let Some(fix) = finding.fix() {
            println!("  fix: {fix}");
        }
    }
}
