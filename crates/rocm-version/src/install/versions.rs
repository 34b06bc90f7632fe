//! The files that give an install's two versions, the most trusted first.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::paths::{glob, name};
use super::{InstallKind, Problem, Sourced};
use crate::{FileTree, HipVersion, ParseError, RocmVersion, Version, decode};

/// The real ones are under 4 KiB.
const MAX_FILE_BYTES: usize = 64 * 1024;

const ROCM_FILES: &[&str] = &[
    ".info/version",
    ".info/version-*",
    "include/rocm-core/rocm_version.h",
    "include/rocm_version.h",
];

const HIP_FILES: &[&str] = &[
    "include/hip/hip_version.h",
    "share/hip/version",
    "bin/.hipVersion",
    "hip/include/hip/hip_version.h",
    "hip/bin/.hipVersion",
];

pub(super) struct Reader<'a> {
    pub(super) tree: &'a dyn FileTree,
    /// The root, and for the wheels its sibling folders.
    pub(super) parts: &'a [PathBuf],
    pub(super) runtime: Option<&'a Path>,
    pub(super) problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    pub(super) fn hip(&mut self) -> Option<Sourced<HipVersion>> {
        self.first_file(HIP_FILES).or_else(|| {
            let file = self.runtime?;
            let version = match name(file).parse().ok()? {
                Version::Hip(hip) => hip,
                // `libamdhip64.so.6.2.60204` ends in the release, which leaves two numbers of HIP's.
                Version::Rocm(rocm) => HipVersion::without_patch(rocm.major(), rocm.minor()),
            };
            Some(Sourced {
                version,
                file: file.to_owned(),
            })
        })
    }

    pub(super) fn rocm(
        &mut self,
        kind: InstallKind,
        library_dirs: &[PathBuf],
    ) -> Option<Sourced<RocmVersion>> {
        let root = self.parts.first()?;
        // Only the wheel's own version tells a nightly from the release.
        let wheel = root.parent().filter(|_| kind == InstallKind::Pip);
        wheel
            .and_then(|site| {
                self.first_name(
                    site,
                    &["rocm_sdk_core-*.dist-info", "rocm_sdk_devel-*.dist-info"],
                )
            })
            .or_else(|| self.first_file(ROCM_FILES))
            .or_else(|| {
                self.first_name(
                    root,
                    &[
                        "conda-meta/rocm-core-*.json",
                        "conda-meta/hip-runtime-amd-*.json",
                    ],
                )
            })
            .or_else(|| {
                library_dirs
                    .iter()
                    .find_map(|dir| self.first_name(dir, &["librocm-core.so.*"]))
            })
            .or_else(|| by_name(self.runtime?))
    }

    fn first_file<V: FromStr<Err = ParseError>>(
        &mut self,
        patterns: &[&str],
    ) -> Option<Sourced<V>> {
        let tree = self.tree;
        let files = self.parts.iter().flat_map(|part| {
            patterns
                .iter()
                .flat_map(|pattern| glob(tree, part, pattern))
        });
        for file in files {
            let text = tree
                .read(&file, MAX_FILE_BYTES)
                .map_err(|error| error.to_string());
            match text.and_then(|bytes| {
                decode(&bytes)
                    .parse()
                    .map_err(|error: ParseError| error.to_string())
            }) {
                Ok(version) => return Some(Sourced { version, file }),
                Err(reason) => self.problems.push(Problem::BadVersionFile { file, reason }),
            }
        }
        None
    }

    fn first_name(&self, dir: &Path, patterns: &[&str]) -> Option<Sourced<RocmVersion>> {
        patterns
            .iter()
            .flat_map(|pattern| glob(self.tree, dir, pattern))
            .find_map(|file| by_name(&file))
    }
}

fn by_name(file: &Path) -> Option<Sourced<RocmVersion>> {
    Some(Sourced {
        version: name(file).parse().ok()?,
        file: file.to_owned(),
    })
}

/// The version in a folder's name: `rocm-7.2.4`, `core-10.0`, or the `6.2` of Windows.
pub(super) fn of_folder(root: &Path) -> Option<RocmVersion> {
    let name = name(root);
    name.strip_prefix("core-").unwrap_or(name).parse().ok()
}

/// The version that the root's own name gives, for the layouts in which an installer chose that name.
pub(super) fn named_by_folder(root: &Path, kind: InstallKind) -> Option<Sourced<RocmVersion>> {
    let version = match kind {
        InstallKind::Classic | InstallKind::Core | InstallKind::Windows => of_folder(root)?,
        // `hip-6.2.0-<hash>` and `<hash>-clr-6.2.0`
        InstallKind::Spack => name(root).strip_prefix("hip-")?.parse().ok()?,
        InstallKind::Nix => name(root).split_once("-clr-")?.1.parse().ok()?,
        _ => return None,
    };
    Some(Sourced {
        version,
        file: root.to_owned(),
    })
}

/// The major version in `libamdhip64.so.7.2` or `amdhip64_7.dll`.
pub(super) fn runtime_major(name: &str) -> Option<u16> {
    let (_, version) = name.split_once(".so.").or_else(|| name.split_once('_'))?;
    version.split('.').next()?.parse().ok()
}
