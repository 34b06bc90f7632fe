//! Finds each needed library where glibc's dynamic loader would, without running anything.
//!
//! The order is that of ld.so(8): a library that is loaded already; the `DT_RPATH` of the file and
//! of those that loaded it, unless it has a `DT_RUNPATH`; `LD_LIBRARY_PATH`; its own `DT_RUNPATH`;
//! `ld.so.conf`; the built-in folders.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use rocm_version::{Entry, FileTree, Folder};
use rocmkit_binary::Linkage;
use rocmkit_compat::knowledge::Library;
use rocmkit_compat::{Artifact, ArtifactKind, Found, Machine, MemberKind, Os, Rocm};

use super::{neighbours, search_path};
use crate::Inventory;
use crate::listing::key;

/// A path in one of the two file systems.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    /// The artifact's: an archive's own tree, or the disk that a file or folder lies on.
    Own(PathBuf),
    /// The machine's.
    System(PathBuf),
}

impl Location {
    fn map(&self, change: impl FnOnce(&Path) -> PathBuf) -> Self {
        match self {
            Self::Own(path) => Self::Own(change(path)),
            Self::System(path) => Self::System(change(path)),
        }
    }
}

struct Loader<'a> {
    artifact: &'a mut Artifact,
    inventory: &'a Inventory,
    machine: &'a Machine,
    system: Option<&'a Folder>,
    /// Where the file or folder lies on disk; `None` for an archive.
    base: Option<PathBuf>,
    /// The location and link tables of each member that can be loaded.
    files: HashMap<usize, (Location, Linkage)>,
    /// What each location holds, as far as it has been asked.
    seen: HashMap<Location, Option<Found>>,
    library_path: Vec<Location>,
    system_folders: Vec<Location>,
}

/// Sets `found` of every need. `files` has the listing path and link tables of each member.
pub(super) fn resolve(
    artifact: &mut Artifact,
    inventory: &Inventory,
    files: Vec<(&str, Linkage)>,
    machine: &Machine,
    system: Option<&Folder>,
) {
    let is_image = inventory.kind == ArtifactKind::Image;
    let mut loader = Loader {
        artifact,
        inventory,
        machine,
        system: system.filter(|_| !is_image),
        base: inventory.on_disk.clone(),
        files: HashMap::new(),
        seen: HashMap::new(),
        library_path: Vec::new(),
        system_folders: Vec::new(),
    };
    for (index, (path, linkage)) in files.into_iter().enumerate() {
        let location = loader.own_path(path);
        let member = &loader.artifact.members[index];
        if loader.base.is_some() && (member.kpack.is_some() || inventory.kind == ArtifactKind::File)
        {
            neighbours::add_companions(loader.artifact, index, &location);
        }
        loader
            .seen
            .insert(Location::Own(location.clone()), Some(Found::Member(index)));
        let member = &loader.artifact.members[index];
        if member.kind == MemberKind::Linked
            && member
                .platform
                .as_ref()
                .is_some_and(|it| it.os() == Os::Linux)
        {
            loader
                .files
                .insert(index, (Location::Own(location), linkage));
        }
    }
    if is_image {
        let variable = inventory
            .environment
            .iter()
            .rfind(|(name, _)| name == "LD_LIBRARY_PATH");
        loader.library_path = variable
            .into_iter()
            .flat_map(|(_, value)| value.split(':'))
            .flat_map(|it| loader.absolute(it))
            .collect();
        loader.system_folders = search_path::system_folders(&inventory.listing)
            .into_iter()
            .map(Location::Own)
            .collect();
    } else if let Some(system) = system {
        loader.library_path = machine
            .library_path()
            .iter()
            .flat_map(|it| loader.absolute(it))
            .collect();
        loader.system_folders = search_path::system_folders(system)
            .into_iter()
            .map(Location::System)
            .collect();
    }
    loader.load_all();
}

impl Loader<'_> {
    fn own_path(&self, path: &str) -> PathBuf {
        let base = self.base.as_deref().unwrap_or(Path::new("/"));
        if path.is_empty() {
            base.to_owned()
        } else {
            base.join(path)
        }
    }

    /// Where an absolute folder can be: in a package that installs there or in the folder being
    /// checked, and on the machine.
    fn absolute(&self, folder: &str) -> Vec<Location> {
        let path = Path::new(folder);
        let is_own = self
            .base
            .as_ref()
            .map_or(self.inventory.kind != ArtifactKind::Wheel, |base| {
                path.starts_with(base)
            });
        let places = [
            is_own.then(|| Location::Own(path.into())),
            self.system.map(|_| Location::System(path.into())),
        ];
        places
            .into_iter()
            .flatten()
            .filter(|_| path.has_root())
            .collect()
    }

    fn expand(&self, folders: &[String], file: &Location) -> Vec<Location> {
        let expand = |folder: &String| {
            let folder = folder.replace("${LIB}", "lib").replace("$LIB", "lib");
            match ["$ORIGIN", "${ORIGIN}"]
                .iter()
                .find_map(|origin| folder.strip_prefix(origin))
            {
                Some(rest) => vec![
                    file.map(|path| path.with_file_name("").join(rest.trim_start_matches('/'))),
                ],
                None => self.absolute(&folder),
            }
        };
        folders.iter().take(256).flat_map(expand).collect()
    }

    /// Loads each file that nothing else needs as the first of a process, and then what is left.
    fn load_all(&mut self) {
        let members = &self.artifact.members;
        let needed: HashSet<_> = members
            .iter()
            .flat_map(|it| &it.needs)
            .map(|need| &need.name)
            .collect();
        let mut order: Vec<_> = self
            .files
            .keys()
            .map(|&index| {
                (
                    members[index]
                        .names
                        .iter()
                        .any(|name| needed.contains(name)),
                    index,
                )
            })
            .collect();
        order.sort_unstable();
        // conda's Python has a DT_RPATH, which every extension inherits.
        let is_conda = self.inventory.listing.below("conda-meta").next().is_some();
        let inherited: Vec<_> = is_conda
            .then(|| Location::Own(self.own_path("lib")))
            .into_iter()
            .collect();
        let mut done = HashSet::new();
        for (_, root) in order {
            if !done.contains(&root) {
                self.load(root, inherited.clone(), &mut done);
            }
        }
    }

    /// Breadth first, as the loader goes. A file keeps what it was given in the first process to load it.
    fn load(&mut self, root: usize, inherited: Vec<Location>, done: &mut HashSet<usize>) {
        let mut loaded: HashMap<String, Found> = HashMap::new();
        let mut queue = VecDeque::from([(root, inherited)]);
        done.insert(root);
        while let Some((index, inherited)) = queue.pop_front() {
            let Some((location, linkage)) = self.files.get(&index).cloned() else {
                continue;
            };
            let has_runpath = !linkage.runpath().is_empty();
            let mut rpath = if has_runpath {
                Vec::new()
            } else {
                self.expand(linkage.rpath(), &location)
            };
            rpath.extend(inherited.into_iter().take(1024));
            let first = if has_runpath { &[][..] } else { &rpath };
            let mut folders = [
                first,
                &self.library_path,
                &self.expand(linkage.runpath(), &location),
            ]
            .concat();
            // Some wheels list dozens of folders that do not exist.
            folders.retain(|folder| !matches!(folder, Location::Own(path) if self.base.is_some() && !path.is_dir()));

            for (position, name) in linkage.needed().iter().enumerate() {
                let found = loaded
                    .get(name)
                    .copied()
                    .unwrap_or_else(|| self.search(name, index, &folders));
                self.artifact.members[index].needs[position].found = found;
                if let Found::Member(provider) = found {
                    loaded.extend(
                        [name, &self.artifact.members[provider].names[0]]
                            .map(|name| (name.clone(), found)),
                    );
                    if done.insert(provider) {
                        queue.push_back((provider, rpath.clone()));
                    }
                } else if found == Found::Machine {
                    loaded.insert(name.clone(), found);
                }
            }
        }
    }

    fn search(&mut self, name: &str, asking: usize, folders: &[Location]) -> Found {
        let cpu = |artifact: &Artifact, index: usize| {
            artifact.members[index]
                .platform
                .as_ref()
                .map(|it| it.cpu().map(str::to_owned))
        };
        for position in 0..folders.len() + self.system_folders.len() {
            let folder = folders
                .get(position)
                .unwrap_or_else(|| &self.system_folders[position - folders.len()]);
            let location = folder.map(|folder| folder.join(name));
            let found = self
                .seen
                .get(&location)
                .copied()
                .unwrap_or_else(|| self.look(&location, name, position >= folders.len()));
            self.seen.insert(location, found);
            match found {
                // The loader passes over a file for another CPU.
                Some(Found::Member(index))
                    if cpu(self.artifact, index) != cpu(self.artifact, asking) => {}
                Some(found) => return found,
                None => {}
            }
        }
        if self.system.is_some() || self.inventory.kind == ArtifactKind::Image {
            Found::Nowhere
        } else {
            Found::NotSearched
        }
    }

    fn look(&mut self, location: &Location, name: &str, is_system_folder: bool) -> Option<Found> {
        let (on_disk, shown) = match (location, &self.base) {
            (Location::Own(path), None) => {
                let real =
                    Location::Own(self.own_path(&self.inventory.listing.follow(&key(path))?));
                return self.seen.get(&real).copied().flatten();
            }
            (Location::Own(path), Some(_)) => {
                let real = path.is_file().then(|| path.canonicalize().ok())??;
                (real.clone(), real)
            }
            (Location::System(path), _) => {
                let (real, _) = self
                    .system?
                    .resolve(path)
                    .filter(|(_, entry)| *entry == Entry::File)?;
                (self.system?.locate(path)?, real)
            }
        };
        // The folder being checked may hold it under another name, or through a link.
        let inside = self.base.as_ref().and_then(|base| {
            self.inventory
                .listing
                .follow(&key(on_disk.strip_prefix(base).ok()?))
        });
        let real = Location::Own(inside.map_or(on_disk.clone(), |path| self.own_path(&path)));
        if let Some(Some(found)) = self.seen.get(&real) {
            return Some(*found);
        }
        let is_the_machines = match (Library::of(name), self.machine.rocm()) {
            (Some(_), Rocm::Installed(install)) => {
                shown.starts_with(&install.root) && install.libraries.contains(name)
            }
            (library, _) => library.is_none() && is_system_folder,
        };
        if is_the_machines && self.system.is_some() {
            return Some(Found::Machine);
        }
        let (index, binary) = neighbours::add(
            self.artifact,
            &on_disk,
            shown.to_string_lossy().into_owned(),
        )?;
        self.files
            .insert(index, (location.clone(), binary.linkage().clone()));
        self.seen.insert(real, Some(Found::Member(index)));
        Some(Found::Member(index))
    }
}
