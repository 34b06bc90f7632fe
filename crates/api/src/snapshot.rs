//! `rocmkit snapshot`.

use rocmkit_scan::MachineSpec;
use rocmkit_scan::machine::Snapshot;

use crate::error::{Error, Result};

/// Records a machine's raw facts, without host names, user names or serial numbers. The result
/// serialises as the file that `--machine` reads.
///
/// The GPUs or ROCm that `machine` puts in place of the real ones are not recorded.
pub fn snapshot(machine: &MachineSpec) -> Result<Snapshot> {
    Ok(machine
        .facts()?
        .ok_or_else(Error::only_described)?
        .snapshot())
}

/// The same, with the names of people and hosts.
#[doc(hidden)]
pub fn snapshot_with_names(machine: &MachineSpec) -> Result<Snapshot> {
    let facts = machine.facts()?.ok_or_else(Error::only_described)?;
    Ok(facts.snapshot_with_names())
}
