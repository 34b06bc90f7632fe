//! The folders that a system's dynamic loader searches. Source: the ld.so(8) and ldconfig(8) manuals.

use std::path::{Path, PathBuf};

use rocm_version::{FileTree, Install, InstallKind};
use rocmkit_compat::Rocm;
use serde::{Deserialize, Serialize};

use crate::inventory::Inventory;

/// The folders that are searched for every file of a system.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct SearchPath {
    /// Those of `ld.so.conf`, and then the built-in ones.
    pub(super) configured: Vec<PathBuf>,
    /// The library folders of the ROCm in use.
    pub(crate) rocm: Vec<PathBuf>,
    /// Whether that is Spack's or Nix's, which stays in place when another release is installed.
    pub(crate) rocm_stays: bool,
}

impl SearchPath {
    fn of(tree: &dyn FileTree, rocm: Vec<PathBuf>) -> Self {
        Self {
            configured: system_folders(tree),
            rocm,
            rocm_stays: false,
        }
    }

    /// That of a machine with this install in use.
    pub(crate) fn of_install(tree: &dyn FileTree, install: Option<&Install>) -> Self {
        Self {
            rocm_stays: install
                .is_some_and(|it| matches!(it.kind(), InstallKind::Spack | InstallKind::Nix)),
            ..Self::of(
                tree,
                install.map_or(Vec::new(), |it| it.library_dirs().to_vec()),
            )
        }
    }

    /// That of a machine whose ROCm a caller has described.
    pub(crate) fn of_described(tree: &dyn FileTree, rocm: &Rocm) -> Self {
        match rocm {
            Rocm::Installed(install) => Self::of(tree, vec![Path::new(&install.root).join("lib")]),
            _ => Self::of(tree, Vec::new()),
        }
    }

    /// An image's entry point may select any of its installs but pip's, which serves its own environment.
    pub(super) fn of_image(image: &Inventory) -> Self {
        let installs = image
            .installs
            .all()
            .iter()
            .filter(|it| it.kind() != InstallKind::Pip);
        Self::of(
            &image.listing,
            installs.flat_map(Install::library_dirs).cloned().collect(),
        )
    }
}

/// A folder of a run path, for a file in `origin`, and whether it starts from there.
pub(super) fn expand(folder: &str, origin: &Path) -> (PathBuf, bool) {
    let folder = folder.replace("${LIB}", "lib").replace("$LIB", "lib");
    match ["$ORIGIN", "${ORIGIN}"]
        .iter()
        .find_map(|it| folder.strip_prefix(it))
    {
        Some(rest) => (origin.join(rest.trim_start_matches('/')), true),
        None => (folder.into(), false),
    }
}

/// A snapshot writes a home folder as `~`, and its record of libraries as `/~`.
pub(super) fn rooted(path: &str) -> PathBuf {
    if path.starts_with('~') {
        Path::new("/").join(path)
    } else {
        path.into()
    }
}

const BUILT_IN: [&str; 8] = [
    "/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu",
    "/lib/aarch64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/lib64",
    "/usr/lib64",
    "/lib",
    "/usr/lib",
];

/// Those of `ld.so.conf`, from which the loader's cache is made, and then the built-in ones.
pub(super) fn system_folders(tree: &dyn FileTree) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    read_configuration(
        tree,
        Path::new("/etc/ld.so.conf"),
        &mut Vec::new(),
        &mut folders,
    );
    folders.extend(BUILT_IN.map(PathBuf::from));
    folders.retain(|folder| tree.is_dir(folder));
    folders
}

fn read_configuration(
    tree: &dyn FileTree,
    path: &Path,
    seen: &mut Vec<PathBuf>,
    folders: &mut Vec<PathBuf>,
) {
    let Some((real, _)) = tree
        .resolve(path)
        .filter(|(real, _)| !seen.contains(real) && seen.len() < 1024)
    else {
        return;
    };
    seen.push(real);
    let text = tree.read(path, 1 << 16).unwrap_or_default();
    for line in String::from_utf8_lossy(&text)
        .lines()
        .filter_map(|line| line.split('#').next())
        .map(str::trim)
    {
        match line
            .strip_prefix("include")
            .filter(|rest| rest.starts_with([' ', '\t']))
        {
            Some(patterns) => {
                for pattern in patterns
                    .split_whitespace()
                    .map(|pattern| path.with_file_name("").join(pattern))
                {
                    let (Some(folder), Some(name)) = (pattern.parent(), pattern.file_name()) else {
                        continue;
                    };
                    for found in tree
                        .list(folder)
                        .iter()
                        .filter(|found| matches(&name.to_string_lossy(), &found.to_string_lossy()))
                    {
                        read_configuration(tree, &folder.join(found), seen, folders);
                    }
                }
            }
            None => folders.extend(line.starts_with('/').then(|| PathBuf::from(line))),
        }
    }
}

/// A pattern with at most one `*`, as distributions write them.
fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((before, after)) => name
            .strip_prefix(before)
            .is_some_and(|rest| rest.ends_with(after)),
        None => pattern == name,
    }
}
