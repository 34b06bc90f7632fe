//! Lists this machine's AMD GPUs in HIP's order, with their memory and load.

#![allow(clippy::print_stdout)]

use rocmkit_smi::{Smi, SmiError};

fn main() -> Result<(), SmiError> {
    let smi = Smi::open()?;
    if let Err(obstacle) = smi.access() {
        println!("{obstacle}");
        if let Some(hint) = obstacle.hint() {
            println!("hint: {hint}");
        }
    }
    for gpu in smi.all_devices() {
        println!("{} {}", gpu.address(), gpu.name().unwrap_or("AMD GPU"));
        // What a device does not report is `None`.
        if let Some(target) = gpu.target() {
            println!("  target: {target}");
        }
        if let (Some(used), Some(total)) = (gpu.vram_used()?, gpu.vram_total()?) {
            println!("  memory: {used} of {total}");
        }
        if let Some(busy) = gpu.utilization()? {
            println!("  busy: {busy}");
        }
        if let Some(why) = gpu.hidden() {
            println!("  hidden from HIP: {why}");
        }
    }
    Ok(())
}
