//! Lists the GPU targets that a library holds code for, and the libraries that it needs.
//!
//! `cargo run --example list_gpu_code -- libtorch_hip.so`
#![allow(clippy::print_stdout)]

use std::collections::BTreeMap;
use std::path::PathBuf;

use rocmkit_binary::Reader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let path = path.ok_or("usage: list_gpu_code LIBRARY")?;
    let binary = Reader::new()
        .open(&path)
        .map_err(|error| format!("{}: {error}", path.display()))?
        .ok_or_else(|| format!("{} is of no format that holds code", path.display()))?;

    let mut bytes = BTreeMap::new();
    for object in binary.code_objects() {
        let total: &mut u64 = bytes.entry(object.target().to_string()).or_default();
        *total = total.saturating_add(object.size());
    }

    // Names come from the file, so they are escaped before they reach a terminal.
    println!("{} with code for {} targets", binary.format(), bytes.len());
    for (target, bytes) in &bytes {
        println!("  {}: {bytes} bytes", target.escape_debug());
    }
    for library in binary.linkage().needed() {
        println!("needs {}", library.escape_debug());
    }
    Ok(())
}
