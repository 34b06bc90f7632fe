//! Reads this machine, a root folder or a snapshot into a [`Machine`]. No vendor library is loaded.
//!
//! ```
//! use rocmkit_scan::machine::{Snapshot, Source};
//!
//! let survey = Source::ThisMachine.survey()?;
//! let json = serde_json::to_vec(&survey.snapshot())?;
//! let elsewhere = Snapshot::from_json(&json)?.survey();
//! assert_eq!(elsewhere.machine().devices(), survey.machine().devices());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contents;
mod gpus;
mod installs;
mod platform;
mod privacy;
mod snapshot;
mod software;
pub(crate) mod spec;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs, io};

use rocm_version::{Folder, Search};
pub use rocmkit_compat::Machine;
use rocmkit_compat::{Artifact, ArtifactKind, Found};
pub use rocmkit_smi::{self as smi, Smi};
use rocmkit_smi::{BackendKind, Options};

use self::privacy::Names;
pub use self::snapshot::{Snapshot, SnapshotError};
use self::software::Software;

/// Environment variables, with their values.
type Variables = [(OsString, OsString)];

/// The last value of a variable. An empty one counts as unset.
fn variable<'a>(variables: &'a Variables, name: &str) -> Option<&'a OsString> {
    let (_, value) = variables.iter().rfind(|it| it.0 == name)?;
    (!value.is_empty()).then_some(value)
}

/// Which machine to read, with this process's variables. [`MachineSpec`](crate::MachineSpec) takes others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The one that this process runs on.
    #[default]
    ThisMachine,
    /// The one whose `sys`, `dev`, `opt` and `usr` are in this folder, with this process's variables.
    Root(PathBuf),
    /// The one that this snapshot file describes, with its own variables.
    Snapshot(PathBuf),
}

/// A root folder or snapshot that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MachineError {
    /// It cannot be opened.
    #[error("cannot read {}", path.display())]
    Io {
        /// The folder or file.
        path: PathBuf,
        /// Why.
        source: io::Error,
    },
    /// The file is not a snapshot that this version reads.
    #[error("cannot read {}", path.display())]
    Snapshot {
        /// The file.
        path: PathBuf,
        /// Why.
        source: SnapshotError,
    },
}

impl Source {
    /// Reads the machine in one call.
    pub fn read(&self) -> Result<Machine, MachineError> {
        Ok(self.survey()?.machine())
    }

    /// Reads its raw facts.
    pub fn survey(&self) -> Result<MachineFacts, MachineError> {
        self.facts(&Vec::from_iter(env::vars_os()), true)
    }

    fn facts(
        &self,
        variables: &Variables,
        asks_hipconfig: bool,
    ) -> Result<MachineFacts, MachineError> {
        if let Self::Snapshot(path) = self {
            return Ok(Snapshot::open(path)?.survey());
        }
        let smi = through_sysfs(self.options(variables)?);
        let files = self.files().unwrap_or_else(Folder::host);
        let is_host = *self == Self::ThisMachine;
        let search = Search::new(&files).vars(variables.iter().map(|it| (&it.0, &it.1)));
        let search = if is_host {
            search.on_host(asks_hipconfig)
        } else {
            search
        };
        let installs = search.run();
        Ok(MachineFacts {
            software: Software::read(&files, is_host, &smi, &installs, variables),
            smi: Some(smi),
            library_folders: installs
                .in_use()
                .map_or(Vec::new(), |(it, _)| it.library_dirs().to_vec()),
            files: Some(files),
            variables: variables.to_vec(),
        })
    }

    /// Options that open its GPUs. The backend is left to choose.
    pub fn smi_options(&self) -> Result<Options, MachineError> {
        self.options(&Vec::from_iter(env::vars_os()))
    }

    fn options(&self, variables: &Variables) -> Result<Options, MachineError> {
        let options = Smi::options().environment(variables.iter().map(|it| (&it.0, &it.1)));
        Ok(match self {
            Self::ThisMachine => options,
            Self::Root(path) => {
                fs::read_dir(path).map_err(|source| MachineError::Io {
                    path: path.clone(),
                    source,
                })?;
                options.root(path)
            }
            Self::Snapshot(path) => {
                let missing = || MachineError::Snapshot {
                    path: path.clone(),
                    source: SnapshotError::NoGpuFacts,
                };
                Smi::options().replay(Snapshot::open(path)?.kernel.ok_or_else(missing)?)
            }
        })
    }

    /// Its files. A snapshot has none.
    pub fn files(&self) -> Option<Folder> {
        match self {
            Self::ThisMachine => Some(Folder::host()),
            Self::Root(path) => Some(Folder::new(path)),
            Self::Snapshot(_) => None,
        }
    }
}

fn through_sysfs(options: Options) -> Smi {
    options
        .backend(BackendKind::Sysfs)
        .open()
        .expect("only a library can fail to open")
}

/// The raw facts of a machine, however they were come by.
#[derive(Debug)]
pub struct MachineFacts {
    smi: Option<Smi>,
    software: Software,
    files: Option<Folder>,
    /// Those of the ROCm in use.
    library_folders: Vec<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

/// The first name of [`MachineFacts`].
pub type Survey = MachineFacts;

impl MachineFacts {
    /// The machine, for `check` and `doctor` to judge. This reads the tables of all its ROCm's libraries.
    pub fn machine(&self) -> Machine {
        self.with_gpus(self.software(None).machine())
    }

    /// The same, but quicker: it reads only the libraries that `artifacts` would load. With none, it
    /// serves for everything but `check`.
    pub fn machine_for(&self, artifacts: &[Artifact]) -> Machine {
        // An image sees none of them.
        let on_machine = artifacts.iter().filter(|it| it.kind != ArtifactKind::Image);
        let members = on_machine.flat_map(|it| &it.members);
        let needs = members.flat_map(|it| &it.needs);
        let left = needs.filter(|it| !matches!(it.found, Found::Member(_)));
        let wanted = left.map(|it| it.name.clone()).collect();
        self.with_gpus(self.software(Some(wanted)).machine())
    }

    /// Only the platform, ROCm and variables, which take no further reading. That is enough for
    /// [`Inventory::to_artifact`](crate::Inventory::to_artifact), but not for a verdict.
    pub fn without_gpus(&self) -> Machine {
        self.software.machine()
    }

    fn with_gpus(&self, mut machine: Machine) -> Machine {
        if let Some(files) = &self.files {
            machine = machine.with_files(Arc::new(files.clone()));
        }
        match &self.smi {
            Some(smi) => gpus::add(machine, smi, &self.software.groups),
            None => machine,
        }
    }

    /// With the contents of these libraries, or of all.
    fn software(&self, wanted: Option<Vec<String>>) -> Software {
        let mut software = self.software.clone();
        if let (Some(files), Some(install)) = (&self.files, software.in_use()) {
            install.read_contents(files, &self.library_folders, wanted);
        }
        software
    }

    /// The same facts as data to keep or send, without host names, user names or serial numbers.
    pub fn snapshot(&self) -> Snapshot {
        let mut software = self.software(None);
        let names = self
            .files
            .as_ref()
            .map(|it| Names::of(it, &self.variables))
            .unwrap_or_default();
        software.rewrite_names(|text| names.remove_from(text));
        Snapshot::new(self.smi.as_ref().map(Smi::record), software)
    }
}
