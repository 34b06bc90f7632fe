//! Reads software once, and judges it on any number of machines.

use std::path::Path;

use gfx_arch::TargetList;
use rocmkit_binary::ReadAt;
use rocmkit_compat::{Artifact, Machine, Report};

use crate::{Inventory, Scanner, artifact};

/// Software that has been read, and can be judged on any number of machines.
///
/// What cannot be read is among the findings of every report. Wheels are judged as if they were
/// installed together.
#[derive(Debug, Default)]
pub struct Checker {
    inventories: Vec<Inventory>,
    /// What each holds, before any library is looked up.
    artifacts: Vec<Artifact>,
}

impl Checker {
    /// A checker of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads files, folders, archives or images, several at once.
    #[must_use]
    pub fn with_paths<P: AsRef<Path>>(self, paths: impl IntoIterator<Item = P>) -> Self {
        self.with_inventories(Scanner::new().scan_all(paths))
    }

    /// Reads a file or archive from the first `len` bytes of `data`. Reports call it `name`.
    #[must_use]
    pub fn with_source(self, name: &str, data: &dyn ReadAt, len: u64) -> Self {
        self.with_inventories([Scanner::new().scan_source(name, data, len)])
    }

    /// Takes what a [`Scanner`] has read.
    #[must_use]
    pub fn with_inventories(mut self, inventories: impl IntoIterator<Item = Inventory>) -> Self {
        for inventory in inventories {
            self.artifacts
                .push(inventory.to_artifact(&Machine::default(), None));
            self.inventories.push(inventory);
        }
        self
    }

    /// Will the software run on `machine`? See [`MachineSpec`](crate::MachineSpec) for how to read one.
    pub fn judge(&self, machine: &Machine) -> Report {
        let files = machine.files().and_then(|it| it.downcast_ref());
        let files = files.filter(|_| !matches!(machine.rocm(), rocmkit_compat::Rocm::Release(_)));
        let artifacts: Vec<_> = (self.inventories.iter())
            .map(|it| artifact::build(it, machine, files))
            .collect();
        rocmkit_compat::check(&artifacts, machine)
    }

    /// Holds the software to a target list, and judges it on `machine` too if one is given.
    /// See [`Report::expecting`].
    #[doc(hidden)]
    pub fn expect(&self, list: &TargetList, strict: bool, machine: Option<&Machine>) -> Report {
        match machine {
            Some(machine) => self.judge(machine).expecting(&self.artifacts, list, strict),
            None => Report::of_targets(&self.artifacts, list, strict),
        }
    }
}
