#![doc = include_str!("../README.md")]

mod artifact;
mod image;
mod inventory;
pub mod kernel_folder;
pub mod limits;
mod listing;
pub mod machine;
mod names;
mod read;
mod scanner;

use std::path::Path;

pub use inventory::{File, Inventory};
use rocmkit_compat::{Machine, Report};
pub use scanner::{Progress, Scanner};
pub use {rocmkit_binary, rocmkit_compat};

/// Reads the paths and judges them together. What cannot be read is among the findings.
///
/// Libraries that the paths do not bring are asked of `machine`'s ROCm. To look them up in a
/// machine's files as its loader would, use [`Inventory::to_artifact`].
pub fn check<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>, machine: &Machine) -> Report {
    let inventories = Scanner::new().scan_all(paths);
    let artifacts: Vec<_> = inventories
        .iter()
        .map(|inventory| inventory.to_artifact(machine, None))
        .collect();
    rocmkit_compat::check(&artifacts, machine)
}
