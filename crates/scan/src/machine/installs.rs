//! What the files of a ROCm install hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gfx_arch::Processor;
use rocm_version::{FileTree, Folder, HipVersion, Install, InstallKind, Reason, RocmVersion};
use rocmkit_binary::Reader;
use rocmkit_compat::knowledge::Library;
use rocmkit_compat::{InstallSetup, InstalledRocm};
use serde::{Deserialize, Serialize};

use super::contents::{self, Contents};
use crate::kernel_folder;

/// One install, as a snapshot holds it. The files of one that is not in use are not read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct InstallFacts {
    pub(super) root: String,
    kind: String,
    pub(super) in_use: bool,
    selected_by: Vec<String>,
    rocm: Option<RocmVersion>,
    hip: Option<HipVersion>,
    libraries: Option<BTreeSet<String>>,
    library_contents: BTreeMap<String, Contents>,
    hip_symbol_versions: Option<BTreeSet<String>>,
    rocblas_targets: Option<Vec<String>>,
    hipblaslt_targets: Option<Vec<String>>,
    device_libraries: Option<bool>,
    compiler: Option<bool>,
}

impl InstallFacts {
    pub(super) fn read(files: &Folder, install: &Install, in_use: bool) -> Self {
        let selector = |reason: &Reason| match *reason {
            Reason::Variable(name) | Reason::SearchPath(name) => Some(name.to_owned()),
            Reason::DefaultPath => Some("/opt/rocm".to_owned()),
            Reason::System => Some("/usr".to_owned()),
            _ => None,
        };
        let facts = Self {
            root: install.root().to_string_lossy().into_owned(),
            kind: install.kind().name().to_owned(),
            in_use,
            selected_by: install.reasons().iter().filter_map(selector).collect(),
            rocm: install.release(),
            hip: install.hip().map(|hip| hip.version()),
            ..Self::default()
        };
        if !in_use {
            return facts;
        }
        let has = |name: &&str| files.is_file(&install.root().join(name));
        Self {
            libraries: Some(libraries(files, install)),
            hip_symbol_versions: install
                .runtime()
                .and_then(|runtime| symbol_versions(files, runtime)),
            rocblas_targets: kernel_targets(files, install.rocblas_dirs()),
            hipblaslt_targets: kernel_targets(files, install.hipblaslt_dirs()),
            device_libraries: Some(install.device_library_dir().is_some()),
            compiler: Some(
                ["bin/hipcc", "bin/amdclang", "lib/llvm/bin/clang"]
                    .iter()
                    .any(has),
            ),
            ..facts
        }
    }

    /// Reads what these of its libraries hold, or all of them. They lie in `folders`.
    pub(super) fn read_contents(
        &mut self,
        files: &Folder,
        folders: &[PathBuf],
        wanted: Option<Vec<String>>,
    ) {
        let all = || self.libraries.iter().flatten().cloned().collect();
        self.library_contents = contents::read(files, folders, wanted.unwrap_or_else(all));
    }

    /// `None` if its libraries were not read, so that they are not taken to be missing.
    pub(super) fn installed(&self) -> Option<InstalledRocm> {
        let processors = |names: &Option<Vec<String>>| {
            Some(
                names
                    .as_ref()?
                    .iter()
                    .filter_map(|name| Processor::new(name))
                    .collect(),
            )
        };
        let mut install = InstalledRocm::default();
        install.root.clone_from(&self.root);
        (install.version, install.hip) = (self.rocm, self.hip);
        install.libraries = self.libraries.clone()?;
        install
            .hip_symbol_versions
            .clone_from(&self.hip_symbol_versions);
        let contents = self.library_contents.iter();
        install.contents = contents
            .map(|(name, it)| (name.clone(), it.installed()))
            .collect();
        install.rocblas = processors(&self.rocblas_targets);
        install.hipblaslt = processors(&self.hipblaslt_targets);
        Some(install)
    }

    pub(super) fn setup(&self) -> InstallSetup {
        let mut setup = InstallSetup::default();
        (setup.root, setup.kind, setup.version) = (self.root.clone(), self.kind.clone(), self.rocm);
        setup.selected_by.clone_from(&self.selected_by);
        (setup.device_libraries, setup.compiler) = (self.device_libraries, self.compiler);
        setup
    }
}

fn names(files: &Folder, folder: &Path) -> impl Iterator<Item = String> + use<> {
    files
        .list(folder)
        .into_iter()
        .filter_map(|name| name.into_string().ok())
}

/// The loader goes by file names, and a link that dangles is none.
fn libraries(files: &Folder, install: &Install) -> BTreeSet<String> {
    let shares_folders = matches!(
        install.kind(),
        InstallKind::Distribution | InstallKind::Conda
    ) || install.root() == Path::new("/usr/local");
    let is_library =
        |name: &str| name.ends_with(".so") || name.contains(".so.") || name.ends_with(".dll");
    let mut found = BTreeSet::new();
    for folder in install.library_dirs() {
        let wanted =
            |name: &String| is_library(name) && (!shares_folders || Library::of(name).is_some());
        found.extend(
            names(files, folder)
                .filter(wanted)
                .filter(|name| files.is_file(&folder.join(name))),
        );
    }
    found
}

fn symbol_versions(files: &Folder, runtime: &Path) -> Option<BTreeSet<String>> {
    let binary = Reader::new()
        .linkage_only()
        .open(files.locate(runtime)?)
        .ok()??;
    let defined = binary.linkage().defined_versions().iter();
    Some(
        defined
            .filter(|name| name.starts_with("hip_"))
            .cloned()
            .collect(),
    )
}

/// A kernel folder is flat, or has a subfolder for each target.
pub(super) fn kernel_targets(files: &Folder, folders: &[PathBuf]) -> Option<Vec<String>> {
    let mut targets = BTreeSet::new();
    for folder in folders {
        let mut found: Vec<_> = names(files, folder).collect();
        let subfolders: Vec<_> = found
            .iter()
            .filter(|name| name.starts_with("gfx"))
            .map(|name| folder.join(name))
            .collect();
        found.extend(
            subfolders
                .iter()
                .flat_map(|subfolder| names(files, subfolder)),
        );
        targets.extend(kernel_folder::processors(found.iter().map(String::as_str)));
    }
    (!folders.is_empty()).then(|| targets.iter().map(Processor::to_string).collect())
}
