//! Names the cause of the error in a log. `Log::read` takes a file or standard input alike.
#![allow(clippy::print_stdout)]

use rocmkit_explain::{Log, Machine};

const LOG: &str = "\
torch 2.8.0+rocm6.4
Using device: AMD Radeon RX 6600
RuntimeError: HIP error: invalid device function
";

fn main() -> std::io::Result<()> {
    // The default machine adds nothing to what the log says of the GPU and the ROCm.
    for finding in Log::read(LOG.as_bytes())?.explain(&Machine::default()) {
        println!("{}: {}", finding.code(), finding.message());
        for line in finding.evidence() {
            println!("  {line}");
        }
        if let Some(fix) = finding.fix() {
            println!("  fix: {fix}");
        }
    }
    Ok(())
}
