//! Compiles `src/kernel.hip` for the targets that have matrix cores.
//!
//! `GPU_TARGETS="gfx942;gfx1100" HIPCXX=clang++ cargo run -- gfx942`

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use gfx_arch::build::Targets;
use gfx_arch::{Capability, emit};

fn main() -> Result<(), Box<dyn Error>> {
    let targets = Targets::new()
        .default_list("gfx906;gfx90a;gfx942;gfx1030;gfx1100")
        .filter(Capability::Matrix)
        .configure()?;

    println!("cargo::rerun-if-changed=src/kernel.hip");
    println!("cargo::rerun-if-env-changed=HIPCXX");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let clang = env::var("HIPCXX").unwrap_or_else(|_| "clang++".to_owned());
    let status = Command::new(&clang)
        .args([
            "-x",
            "hip",
            "--offload-device-only",
            "-nogpuinc",
            "-nogpulib",
        ])
        .args(["-O2", "-Wall", "-Wextra", "-Werror", "src/kernel.hip"])
        .args(emit::flags(&targets))
        .arg("-I")
        .arg(&out_dir)
        .arg("-o")
        .arg(out_dir.join("kernel.hipfb"))
        .status()
        .map_err(|error| format!("cannot run {clang} (set HIPCXX): {error}"))?;
    if !status.success() {
        return Err(format!("{clang} ended with {status}").into());
    }
    Ok(())
}
