//! Tells on which of a few GPUs a wheel will run, and with which ROCm releases.
//!
//! `cargo run --example check_wheel -- kernels-1.0-py3-none-linux_x86_64.whl`
#![allow(clippy::print_stdout)]

use rocmkit_scan::rocmkit_compat::Verdict;
use rocmkit_scan::rocmkit_compat::knowledge::describe_lines;
use rocmkit_scan::{Checker, MachineSpec};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1);
    let checker = Checker::new().with_paths([path.ok_or("usage: check_wheel WHEEL")?]);

    // The wheel is read once, and judged for each GPU.
    for gpu in ["MI300X", "RX 7900 XTX", "RX 9070 XT"] {
        let report = checker.judge(&MachineSpec::default().with_gpus([gpu.parse()?]).read()?);
        let detail = match (report.verdict(), report.findings().first()) {
            (Verdict::Yes, _) => format!("with ROCm {}", describe_lines(report.rocm_releases())),
            // A message quotes names from the wheel, which must not act on the terminal.
            (_, Some(cause)) => cause.message().replace(char::is_control, " "),
            (_, None) => String::new(),
        };
        println!("{gpu}: {}, {detail}", report.verdict());
    }
    Ok(())
}
