//! Reads software once, and judges it on any number of machines.

use std::path::Path;

use gfx_arch::TargetList;
use rocm_version::Folder;
use rocmkit_binary::{ReadAt, Reader};
use rocmkit_compat::{Artifact, ArtifactKind, Machine, Report};

use crate::artifact;
use crate::inventory::Inventory;
use crate::load::{self, Disk, Files, SearchPath, System};
use crate::machine::container;
use crate::scanner::Scanner;

/// Software that has been read, and can be judged on any number of machines.
///
/// What cannot be read is among the findings of every report. Wheels are judged as if they were
/// installed together.
#[derive(Debug, Default)]
pub struct Checker {
    inventories: Vec<Inventory>,
    /// What each holds, before any library is looked up.
    artifacts: Vec<Artifact>,
    /// For the libraries that lie around a file or folder.
    disk: Disk,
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
        for inventory in inventories.into_iter().flat_map(Inventory::into_systems) {
            self.artifacts.push(artifact::build(&inventory, &self.disk));
            self.inventories.push(inventory);
        }
        self
    }

    /// Will the software run on `machine`? See [`MachineSpec`](crate::MachineSpec) for how to read one.
    pub fn judge(&self, machine: &Machine) -> Report {
        let system = system_of(machine);
        let linked = |(mut artifact, inventory): (Artifact, &Inventory)| {
            load::link(&mut artifact, inventory, &self.disk, machine, system);
            let gpus = system.and_then(|it| it.gpus.as_ref());
            let enter =
                || container::enter(machine, gpus, &inventory.environment, artifact.is_sandbox);
            let container = (inventory.kind == ArtifactKind::Image)
                .then(enter)
                .flatten();
            (artifact, container)
        };
        let artifacts = self.artifacts.iter().cloned().zip(&self.inventories);
        rocmkit_compat::check_each(artifacts.map(linked).collect(), machine)
    }

    /// Whether only the listing was read of any wheel.
    #[doc(hidden)]
    pub fn has_listings(&self) -> bool {
        self.artifacts.iter().any(|it| it.is_listing)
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

/// That of a machine which was read, and not only named.
fn system_of(machine: &Machine) -> Option<&System> {
    machine.files()?.downcast_ref()
}

impl Inventory {
    /// What [`rocmkit_compat::check()`] judges: the files by package, with each needed library looked
    /// up as the dynamic loader would. A [`Checker`] does both in one call, and also applies an image's
    /// variables to the GPUs.
    ///
    /// `system` is the file system of `machine`, in which absolute run paths, `LD_LIBRARY_PATH`
    /// and `ld.so.conf` are followed. A machine that was read from a host, a folder or a snapshot
    /// needs none.
    pub fn to_artifact(&self, machine: &Machine, system: Option<&Folder>) -> Artifact {
        let given = system.map(|files| System {
            search_path: match system_of(machine) {
                Some(read) => read.search_path.clone(),
                None => SearchPath::of_described(files, machine.rocm()),
            },
            files: Files::Live(files.clone(), Reader::new()),
            gpus: None,
        });
        let disk = Disk::default();
        let mut artifact = artifact::build(self, &disk);
        load::link(
            &mut artifact,
            self,
            &disk,
            machine,
            given.as_ref().or(system_of(machine)),
        );
        artifact
    }
}
