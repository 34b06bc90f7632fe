//! What one path holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rocm_version::Folder;
use rocmkit_binary::Binary;
use rocmkit_compat::{Artifact, ArtifactKind, KernelFolder, Machine, Unreadable};

use crate::listing::{Item, Listing};
use crate::{artifact, kernel_folder, names};

/// The files of code in one file, folder, archive or image.
#[derive(Clone, Debug)]
pub struct Inventory {
    pub(crate) path: PathBuf,
    /// Where a file or folder really lies. What is in an archive, or in memory, lies on no disk.
    pub(crate) on_disk: Option<PathBuf>,
    pub(crate) kind: ArtifactKind,
    /// The path itself has the empty name.
    pub(crate) listing: Listing,
    /// An image's `ENV`.
    pub(crate) environment: Vec<(String, String)>,
}

/// A file of CPU or GPU code. Hard links and symbolic links to it are not listed again.
#[derive(Clone, Debug)]
pub struct File<'a> {
    path: String,
    binary: &'a Binary,
}

impl<'a> File<'a> {
    /// Its path in the folder, archive or image; for a lone file, the path given.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it holds and needs.
    pub fn binary(&self) -> &'a Binary {
        self.binary
    }
}

impl Inventory {
    /// The path that was read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it is.
    pub fn kind(&self) -> ArtifactKind {
        self.kind
    }

    /// What it turned out to be, if that is nothing that can be read for code: `a linker script`.
    pub fn description(&self) -> Option<&str> {
        match self.listing.0.get("")? {
            Item::Other(description) => Some(description),
            _ => None,
        }
    }

    /// Its files of code, by path.
    pub fn files(&self) -> impl Iterator<Item = File<'_>> {
        self.binaries().map(|(path, binary)| File {
            path: self.shown(path),
            binary,
        })
    }

    /// Its folders of rocBLAS and hipBLASLt kernels.
    pub fn kernel_folders(&self) -> Vec<KernelFolder> {
        let mut folders: BTreeMap<_, (_, _, Vec<&str>)> = BTreeMap::new();
        for (path, _) in self
            .listing
            .0
            .iter()
            .filter(|(_, item)| !matches!(item, Item::Problem(_)))
        {
            if let Some((library, base, folder)) = kernel_folder::enclosing(path) {
                folders
                    .entry(folder)
                    .or_insert((library, base, Vec::new()))
                    .2
                    .push(names::file_name(path));
            }
        }
        let folder = |(path, (library, base, names)): (&str, (_, &str, Vec<&str>))| {
            let mut folder = KernelFolder::new(library, path.to_owned(), Some(base.to_owned()));
            folder.processors = kernel_folder::processors(names);
            folder
        };
        folders.into_iter().map(folder).collect()
    }

    /// What could not be read. Each path starts with the one given.
    pub fn unreadable(&self) -> Vec<Unreadable> {
        let given = self.path.to_string_lossy();
        let problem = |(path, item): (&String, &Item)| match item {
            Item::Problem(cause) if path.is_empty() => Some(Unreadable::new(&*given, cause)),
            Item::Problem(cause) => Some(Unreadable::new(names::join(&given, path), cause)),
            _ => None,
        };
        self.listing.0.iter().filter_map(problem).collect()
    }

    /// What [`rocmkit_compat::check()`] judges: the files by package, with each needed library looked
    /// up as the dynamic loader would.
    ///
    /// `system` is the file system of `machine`, in which absolute run paths, `LD_LIBRARY_PATH`
    /// and `ld.so.conf` are followed. Without it only `$ORIGIN` is.
    pub fn to_artifact(&self, machine: &Machine, system: Option<&Folder>) -> Artifact {
        artifact::build(self, machine, system)
    }

    pub(crate) fn binaries(&self) -> impl Iterator<Item = (&str, &Binary)> {
        self.listing.0.iter().filter_map(|(path, item)| match item {
            Item::Code(binary) => Some((path.as_str(), &**binary)),
            _ => None,
        })
    }

    pub(crate) fn shown(&self, path: &str) -> String {
        if path.is_empty() {
            self.path.to_string_lossy().into_owned()
        } else {
            path.to_owned()
        }
    }
}
