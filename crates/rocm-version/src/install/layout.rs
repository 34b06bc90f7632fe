//! Where each kind of install keeps its files.

use std::path::{Path, PathBuf};

use super::paths::{glob, name, real_dir};
use super::{Install, InstallKind, Problem, Reason, versions};
use crate::{Entry, FileTree};

/// Folders of shared libraries. A `*` stands for any run of characters in one name.
const LIBRARY_DIRS: &[&str] = &[
    "lib",
    "lib64",
    "lib/*-linux-gnu",
    "hip/lib",
    "lib/rocm_sysdeps/lib",
    "lib/llvm/lib",
    "lib/llvm/lib/*-linux-gnu",
    // Fedora's trees per GPU family.
    "lib64/rocm/gfx*/lib",
];

const DEVICE_LIBRARY_DIRS: &[&str] = &[
    "amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/*-linux-gnu/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "lib/clang/*/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
    "lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode",
];

/// The folders of an install's own LLVM. The last is Fedora's.
const LLVM_DIRS: &[&str] = &["lib/llvm/bin", "llvm/bin", "lib64/rocm/llvm/bin"];

const CLANGS: &[&str] = &["amdclang++", "clang++", "clang++.exe", "clang"];

/// `bin` may be the system's, whose plain `clang++` need not be the one that HIP was built with.
const COMPILERS_IN_BIN: &[&str] = &["amdclang++", "clang++.exe", "hipcc"];

const SITE_PACKAGES: &[&str] = &[
    "lib/python3*/site-packages",
    "lib/python3*/dist-packages",
    "lib64/python3*/site-packages",
    "Lib/site-packages",
];

const PIP_PARTS: &[&str] = &["_rocm_sdk_core", "_rocm_sdk_libraries*", "_rocm_sdk_devel"];

/// The folders that match any of `patterns` below any of `bases`, with links followed and each given once.
fn dirs(tree: &dyn FileTree, bases: &[PathBuf], patterns: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for base in bases {
        for path in patterns
            .iter()
            .flat_map(|pattern| glob(tree, base, pattern))
        {
            if let Some(real) = real_dir(tree, &path).filter(|real| !found.contains(real)) {
                found.push(real);
            }
        }
    }
    found
}

fn first_file(tree: &dyn FileTree, folders: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let mut paths = (folders.iter()).flat_map(|folder| names.iter().map(|name| folder.join(name)));
    paths.find(|path| tree.is_file(path))
}

/// The clang in one of `folders`.
pub(super) fn clang_in(tree: &dyn FileTree, folders: &[PathBuf]) -> Option<PathBuf> {
    first_file(tree, folders, CLANGS)
}

fn compiler(tree: &dyn FileTree, parts: &[PathBuf]) -> Option<PathBuf> {
    clang_in(tree, &dirs(tree, parts, LLVM_DIRS))
        .or_else(|| first_file(tree, &dirs(tree, parts, &["bin"]), COMPILERS_IN_BIN))
}

/// The roots of the pip SDKs in the Python prefix or `site-packages` folder `dir`.
pub(super) fn pip_roots(tree: &dyn FileTree, dir: &Path) -> Vec<PathBuf> {
    let mut sites = dirs(tree, &[dir.to_owned()], SITE_PACKAGES);
    sites.push(dir.to_owned());
    sites
        .iter()
        .filter_map(|site| pip_root(tree, site))
        .collect()
}

/// The folders without which the search would miss an install at `root`, or a part of one.
pub(super) fn vital(tree: &dyn FileTree, root: &Path) -> Vec<PathBuf> {
    let mut folders = dirs(
        tree,
        &[root.to_owned()],
        &[SITE_PACKAGES, LIBRARY_DIRS].concat(),
    );
    folders.extend(["", "core", ".kpack", "amdgcn/bitcode"].map(|it| root.join(it)));
    folders
}

fn pip_root(tree: &dyn FileTree, site: &Path) -> Option<PathBuf> {
    ["_rocm_sdk_core", "_rocm_sdk_devel"]
        .iter()
        .find_map(|part| real_dir(tree, &site.join(part)))
}

/// The root of the install that the folder `path` stands for, which need not be `path` itself.
pub(super) fn root_of(tree: &dyn FileTree, path: &Path) -> Option<PathBuf> {
    let real = real_dir(tree, path)?;
    let parent = real.parent().unwrap_or(&real);
    if name(&real).starts_with("_rocm_sdk_") {
        return pip_root(tree, parent);
    }
    // Up to ROCm 5, HIP_PATH names a subfolder.
    if name(&real) == "hip" && tree.is_dir(&parent.join(".info")) {
        return Some(parent.to_owned());
    }
    // TheRock's `/opt/rocm` holds only links into one `core-X.Y`, and a merged `/` only links into `/usr`.
    let owner = real_dir(tree, &real.join("lib")).and_then(|lib| Some(lib.parent()?.to_owned()));
    if let Some(owner) =
        owner.filter(|owner| name(owner).starts_with("core-") || *owner == real.join("usr"))
    {
        return Some(owner);
    }
    if !tree.is_dir(&real.join(".info")) && name(&real) == "rocm" {
        let newest = || {
            glob(tree, &real, "core-*")
                .into_iter()
                .max_by_key(|core| versions::of_folder(core))
        };
        if let Some(core) =
            real_dir(tree, &real.join("core")).or_else(|| real_dir(tree, &newest()?))
        {
            return Some(core);
        }
    }
    Some(real)
}

/// The HIP runtime in `dir`, by its longest name, which says the most about its version.
pub(super) fn runtime_in(tree: &dyn FileTree, dir: &Path) -> Option<PathBuf> {
    let names = tree
        .list(dir)
        .into_iter()
        .filter_map(|name| name.into_string().ok());
    let runtimes = names
        .filter(|name| {
            name.starts_with("libamdhip64.so")
                || (name.starts_with("amdhip64") && name.ends_with(".dll"))
        })
        .filter_map(|name| tree.resolve(&dir.join(name)))
        .filter_map(|(real, entry)| (entry == Entry::File).then_some(real));
    // A release may also carry the previous major version's runtime.
    runtimes.max_by_key(|path| (versions::runtime_major(name(path)), name(path).len()))
}

/// Reads the install at `root`, which has no links in it. `None` if there is neither a version nor a runtime.
pub(super) fn read(
    tree: &dyn FileTree,
    root: &Path,
    problems: &mut Vec<Problem>,
) -> Option<Install> {
    let parts = match root.parent() {
        Some(site) if name(root).starts_with("_rocm_sdk_") => {
            dirs(tree, &[site.to_owned()], PIP_PARTS)
        }
        _ => vec![root.to_owned()],
    };
    let mut library_dirs = dirs(tree, &parts, LIBRARY_DIRS);
    let mut runtime = library_dirs.iter().find_map(|dir| runtime_in(tree, dir));
    let in_windows_sdk = root
        .parent()
        .is_some_and(|parent| parent.ends_with("AMD/ROCm"));
    let has_dlls = |part: &PathBuf| {
        tree.is_file(&part.join("bin/.hipVersion")) || tree.is_dir(&part.join("bin/rocblas"))
    };
    if runtime.is_none() && (in_windows_sdk || name(root) != "usr" || parts.iter().any(has_dlls)) {
        let bins = dirs(tree, &parts, &["bin", "Library/bin"]);
        runtime = bins.iter().find_map(|dir| runtime_in(tree, dir));
        if runtime.is_some() || in_windows_sdk || parts.iter().any(has_dlls) {
            library_dirs.splice(0..0, bins);
        }
    }
    let kind = kind(tree, root, in_windows_sdk);
    let before = problems.len();
    let mut reader = versions::Reader {
        tree,
        parts: &parts,
        runtime: runtime.as_deref(),
        problems,
    };
    let hip = reader.hip();
    let rocm = reader.rocm(kind, &library_dirs);
    let has_version_file = problems.len() > before;
    if rocm.is_none() && hip.is_none() && runtime.is_none() && !has_version_file {
        return None;
    }
    let has_bitcode = |dir: &PathBuf| !glob(tree, dir, "*.bc").is_empty();
    Some(Install {
        rocm: rocm.or_else(|| versions::named_by_folder(root, kind)),
        hip,
        runtime,
        reasons: Vec::new(),
        rocblas_dirs: dirs(
            tree,
            &library_dirs,
            &["rocblas/library", "rocblas/*/library"],
        ),
        hipblaslt_dirs: dirs(
            tree,
            &library_dirs,
            &["hipblaslt/library", "hipblaslt/*/library"],
        ),
        kpack_dirs: dirs(tree, &parts, &[".kpack"]),
        device_library_dir: dirs(tree, &parts, DEVICE_LIBRARY_DIRS)
            .into_iter()
            .find(has_bitcode),
        compiler: compiler(tree, &parts),
        include_dirs: dirs(tree, &parts, &["include"]),
        library_dirs,
        root: root.to_owned(),
        kind,
    })
}

/// A folder with neither a version nor a runtime. It may hold other libraries, or a compiler.
pub(super) fn part(tree: &dyn FileTree, root: PathBuf, reason: Reason) -> Install {
    Install {
        library_dirs: dirs(tree, std::slice::from_ref(&root), LIBRARY_DIRS),
        compiler: compiler(tree, std::slice::from_ref(&root)),
        reasons: vec![reason],
        ..Install::bare(root)
    }
}

fn kind(tree: &dyn FileTree, root: &Path, in_windows_sdk: bool) -> InstallKind {
    let has = |path: &str| tree.is_dir(&root.join(path));
    match name(root) {
        name if name.starts_with("_rocm_sdk_") => InstallKind::Pip,
        _ if in_windows_sdk => InstallKind::Windows,
        _ if has("conda-meta") => InstallKind::Conda,
        _ if has(".spack") => InstallKind::Spack,
        _ if root.starts_with("/nix/store") => InstallKind::Nix,
        name if name == "core" || name.starts_with("core-") => InstallKind::Core,
        "usr" => InstallKind::Distribution,
        _ if has("share/therock") => InstallKind::Tarball,
        name if name == "rocm" || name.starts_with("rocm-") => InstallKind::Classic,
        _ => InstallKind::Tarball,
    }
}

impl Install {
    /// An install of which nothing but the folder is known.
    pub(super) fn bare(root: PathBuf) -> Self {
        Self {
            root,
            kind: InstallKind::Tarball,
            rocm: None,
            hip: None,
            runtime: None,
            reasons: Vec::new(),
            library_dirs: Vec::new(),
            rocblas_dirs: Vec::new(),
            hipblaslt_dirs: Vec::new(),
            kpack_dirs: Vec::new(),
            device_library_dir: None,
            compiler: None,
            include_dirs: Vec::new(),
        }
    }
}
