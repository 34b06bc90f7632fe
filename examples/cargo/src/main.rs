//! The run-time side. A real program takes the name from `hipDeviceProp_t.gcnArchName`.

use std::process::ExitCode;

use gfx_arch::{ParseError, TargetId};

const BUNDLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernel.hipfb"));

/// For `hipModuleLoadData`. It is in the section where tools look for GPU code.
#[used]
#[unsafe(link_section = ".hip_fatbin")]
static KERNELS: [u8; BUNDLE.len()] = *BUNDLE.first_chunk().unwrap();

fn main() -> Result<ExitCode, ParseError> {
    let device: TargetId = std::env::args().nth(1).unwrap_or_default().parse()?;
    let targets = gfx_arch::built_targets!();
    if !targets.covers(device) {
        println!("built for {targets}, not for {device}");
        return Ok(ExitCode::FAILURE);
    }
    println!("{device} is covered");
    Ok(ExitCode::SUCCESS)
}
