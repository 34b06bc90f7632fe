//! The GPU code and the needs of an install's libraries.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gfx_arch::TargetId;
use rocm_version::{Entry, FileTree, Folder};
use rocmkit_binary::{Binary, Placement, Reader};
use rocmkit_compat::InstalledLibrary;
use rocmkit_compat::knowledge::Library;
use serde::{Deserialize, Serialize};

use crate::names;

/// One library, as a snapshot holds it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Contents {
    needs: Vec<String>,
    targets: Option<Vec<String>>,
}

impl Contents {
    pub(super) fn installed(&self) -> InstalledLibrary {
        let mut library = InstalledLibrary::default();
        library.needs.clone_from(&self.needs);
        // A target that cannot be read may be the one that fits.
        let parse = |names: &Vec<String>| names.iter().map(|it| it.parse().ok()).collect();
        library.targets = self.targets.as_ref().and_then(parse);
        library
    }
}

/// Reads the ROCm libraries among `wanted`, which lie in `folders`, and those that they need, which
/// their run paths may lead to instead. One that cannot be read is left out.
pub(super) fn read(
    files: &Folder,
    folders: &[PathBuf],
    wanted: Vec<String>,
) -> BTreeMap<String, Contents> {
    let mut found = BTreeMap::new();
    let mut by_file = HashMap::new();
    let mut wanted: Vec<_> = wanted.into_iter().map(|it| (it, Vec::new())).collect();
    while let Some((name, run_paths)) = wanted.pop() {
        if found.contains_key(&name) || name.contains('/') || Library::of(&name).is_none() {
            continue;
        }
        let places = folders.iter().chain(&run_paths);
        let mut entries = places.filter_map(|it| files.resolve(&it.join(&name)));
        let Some((path, _)) = entries.find(|(_, entry)| *entry == Entry::File) else {
            continue;
        };
        let read = |path: &PathBuf| read_one(files, path);
        if let Some((contents, run_paths)) = by_file.entry(path).or_insert_with_key(read) {
            let needs = contents.needs.iter();
            wanted.extend(needs.map(|it| (it.clone(), run_paths.clone())));
            found.insert(name, contents.clone());
        }
    }
    found
}

/// Also returns the folders of its run paths.
fn read_one(files: &Folder, path: &Path) -> Option<(Contents, Vec<PathBuf>)> {
    let binary = Reader::new().open(files.locate(path)?).ok()??;
    let origin = path.parent()?.to_string_lossy();
    let expand = |it: &String| it.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
    let run_paths = binary
        .linkage()
        .runpath()
        .iter()
        .chain(binary.linkage().rpath());
    let run_paths = run_paths.take(256).map(|it| expand(it).into()).collect();
    let needed = binary.linkage().needed().iter();
    let targets = match binary.kpack_ref() {
        Some(pointer) => archive_targets(files, path, pointer.search_paths()),
        None => bundle_targets(&binary),
    };
    let contents = Contents {
        needs: Vec::from_iter(needed.filter(|it| Library::of(it).is_some()).cloned()),
        targets: targets.map(|all| all.iter().map(TargetId::to_string).collect()),
    };
    Some((contents, run_paths))
}

/// `None` if it has no bundle, or one whose targets cannot all be named.
fn bundle_targets(binary: &Binary) -> Option<BTreeSet<TargetId>> {
    let containers = binary.containers().iter();
    let mut targets = BTreeSet::new();
    for bundle in containers.filter(|it| it.placement() == Placement::FatBinary) {
        for object in bundle.code_objects() {
            targets.insert(object.target().id()?);
        }
    }
    (!targets.is_empty()).then_some(targets)
}

/// The targets of the kpack archives that are there, by their names; `None` if names do not tell.
fn archive_targets(files: &Folder, host: &Path, patterns: &[String]) -> Option<BTreeSet<TargetId>> {
    let mut targets = BTreeSet::new();
    for pattern in patterns {
        let (before, after) = names::file_name(pattern).split_once("@GFXARCH@")?;
        for name in files.list(&host.parent()?.join(names::parent(pattern))) {
            let name = name.to_string_lossy();
            if let Some(target) = name
                .strip_prefix(before)
                .and_then(|it| it.strip_suffix(after))
            {
                targets.insert(target.parse().ok()?);
            }
        }
    }
    Some(targets)
}
