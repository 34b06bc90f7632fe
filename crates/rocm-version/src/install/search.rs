//! Which folders to look in, and which install wins.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use super::paths::{glob, name, real_dir};
use super::{Install, Installs, Problem, Reason, Sourced, hipconfig, layout};
use crate::{FileTree, Folder};

/// Variables that name a root, the strongest first.
const ROOT_VARIABLES: [&str; 3] = ["ROCM_PATH", "ROCM_HOME", "HIP_PATH"];
/// Variables that name an active environment, which may or may not hold ROCm.
const ENVIRONMENT_VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];
/// Programs that mark a folder of `PATH` as an install's.
const TOOLS: [&str; 6] = [
    "hipcc",
    "hipconfig",
    "amdclang",
    "rocm-sdk",
    "hipcc.exe",
    "hipconfig.exe",
];

/// Where installs lie that nothing has to point to, below the tree's root.
const MACHINE_FOLDERS: &[&str] = &[
    "opt/*",
    "opt/rocm/core-*",
    "opt/*/envs/*",
    "usr/local",
    "usr/local/*",
    "Program Files/AMD/ROCm/*",
];
/// Top-level folders that hold no install, or that are slow or wrong to look into.
const NOT_SEARCHED: &[&str] = &[
    "afs", "bin", "boot", "cvmfs", "dev", "etc", "home", "lib", "lib32", "lib64", "libx32",
    "media", "mnt", "net", "nfs", "proc", "root", "run", "sbin", "sys", "tmp", "usr", "var",
];
/// The same as [`MACHINE_FOLDERS`], below a home folder.
const HOME_FOLDERS: &[&str] = &["*", "*/envs/*"];
/// A machine with more home folders than this is shared, and only `HOME` is searched.
const MAX_HOMES: usize = 4;

/// A search for ROCm installs.
///
/// ```
/// use rocm_version::{Folder, Search};
///
/// let image = Folder::new("/mnt/image");
/// let found = Search::new(&image).vars([("ROCM_PATH", "/opt/rocm-6.4.1")]).run();
/// if let Some((install, reason)) = found.in_use() {
///     println!("{:?} at {}: {reason}", install.release(), install.root().display());
/// }
/// ```
#[derive(Clone)]
pub struct Search<'a> {
    tree: &'a dyn FileTree,
    vars: Vec<(OsString, OsString)>,
    prefixes: Vec<PathBuf>,
    is_host: bool,
    asks_hipconfig: bool,
}

impl<'a> Search<'a> {
    /// Every environment variable that a search reads.
    pub const VARIABLES: &'static [&'static str] = &[
        "ROCM_PATH",
        "ROCM_HOME",
        "HIP_PATH",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "LD_LIBRARY_PATH",
        "PATH",
        "HOME",
        "ROCBLAS_TENSILE_LIBPATH",
        "HIPBLASLT_TENSILE_LIBPATH",
        "HIP_DEVICE_LIB_PATH",
        "DEVICE_LIB_PATH",
        "HIP_CLANG_PATH",
    ];

    /// Searches `tree`, with no environment variables set. It only reads files.
    pub fn new(tree: &'a dyn FileTree) -> Self {
        Self {
            tree,
            vars: Vec::new(),
            prefixes: Vec::new(),
            is_host: false,
            asks_hipconfig: false,
        }
    }

    /// Searches this machine, with this process's variables.
    ///
    /// If no file gives the HIP version in use, it runs `hipconfig --version` for at most two seconds.
    pub fn host() -> Search<'static> {
        static HOST: Folder = Folder::host();
        Search::new(&HOST).on_host(true).vars(std::env::vars_os())
    }

    /// Says that the tree is this machine's own, and whether its `hipconfig` may be run.
    #[doc(hidden)]
    #[must_use]
    pub fn on_host(mut self, asks_hipconfig: bool) -> Self {
        (self.is_host, self.asks_hipconfig) = (true, asks_hipconfig);
        self
    }

    /// Sets environment variables. Their paths are read inside the tree.
    #[must_use]
    pub fn vars<K: AsRef<OsStr>, V: AsRef<OsStr>>(
        mut self,
        vars: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let wanted = vars.into_iter().filter_map(|(name, value)| {
            // Windows writes `Path`.
            let name = Self::VARIABLES.iter().find(|known| {
                name.as_ref() == **known || (**known == "PATH" && name.as_ref() == "Path")
            })?;
            Some((name.into(), value.as_ref().to_owned()))
        });
        self.vars.extend(wanted);
        self
    }

    /// Looks in a venv, conda environment or other folder before anywhere else.
    #[must_use]
    pub fn prefix(mut self, path: impl Into<PathBuf>) -> Self {
        self.prefixes.push(path.into());
        self
    }

    /// Finds the installs.
    pub fn run(&self) -> Installs {
        let mut found = self.find_selected();
        self.find_others(&mut found);
        self.find_in_homes(&mut found);
        let mut installs = found.installs;
        if self.asks_hipconfig {
            self.ask_hipconfig(&mut installs);
        }
        self.apply_overrides(&mut installs);
        self.note_closed(&mut installs);
        installs
    }

    /// Where to take a library or a tool from: the install in use, then those that it shadows. It
    /// runs nothing.
    ///
    /// A variable's folder, or `/opt/rocm`, is among them even if it holds only a part of ROCm.
    #[doc(hidden)]
    pub fn selected(&self) -> Vec<Install> {
        let mut found = self.find_selected();
        if found.installs.installs.is_empty() {
            self.find_others(&mut found);
        }
        let mut selected = found.installs.installs;
        selected.retain(|install| !install.reasons.is_empty());
        for (rank, folder, reason) in found.parts.into_iter().rev() {
            selected.insert(rank, layout::part(self.tree, folder, reason));
        }
        selected
    }

    /// Looks wherever something points, the strongest reason first.
    fn find_selected(&self) -> Found<'a> {
        let mut found = Found {
            tree: self.tree,
            installs: Installs::default(),
            tried: HashSet::new(),
            parts: Vec::new(),
        };
        for prefix in &self.prefixes {
            found.environment(prefix, Some(Reason::Given));
        }
        for name in ROOT_VARIABLES {
            let Some(path) = self.path(name) else {
                continue;
            };
            if !found.environment(&path, Some(Reason::Variable(name))) {
                let value = self.var(name).unwrap_or_default().into();
                found.installs.problems.push(if self.tree.is_dir(&path) {
                    Problem::NotAnInstall { name, value }
                } else {
                    Problem::NoSuchFolder { name, value }
                });
                found.part(path, Reason::Variable(name));
            }
        }
        for name in ENVIRONMENT_VARIABLES {
            if let Some(path) = self.path(name) {
                found.environment(&path, Some(Reason::Variable(name)));
            }
        }
        let mut runtimes = self
            .paths("LD_LIBRARY_PATH")
            .filter_map(|dir| layout::runtime_in(self.tree, &dir));
        if let Some(runtime) = runtimes.next() {
            let reason = Some(Reason::SearchPath("LD_LIBRARY_PATH"));
            runtime
                .ancestors()
                .skip(2)
                .take(2)
                .any(|root| found.root(root, reason));
        }
        self.paths("PATH")
            .flat_map(|dir| TOOLS.map(|tool| dir.join(tool)))
            .any(|tool| {
                let real = self.tree.resolve(&tool).map(|(real, _)| real);
                // `amdclang` lies in `lib/llvm/bin`.
                real.is_some_and(|real| {
                    let roots = real
                        .ancestors()
                        .skip(2)
                        .take(if real.ends_with("amdclang") { 3 } else { 1 });
                    roots
                        .into_iter()
                        .any(|root| found.environment(root, Some(Reason::SearchPath("PATH"))))
                })
            });
        // A tree that is itself a tarball or an environment. A whole system is not.
        if !self.tree.is_dir(Path::new("/usr/lib")) {
            found.environment(Path::new("/"), Some(Reason::Given));
        }
        let default = Path::new("/opt/rocm");
        if !found.root(default, Some(Reason::DefaultPath)) {
            found.part(default.into(), Reason::DefaultPath);
        }
        found.environment(Path::new("/usr"), Some(Reason::System));
        found
    }

    /// Looks in the usual places, and puts what it finds there in order, the newest first.
    fn find_others(&self, found: &mut Found<'_>) {
        let top = Path::new("/");
        let selected = found.installs.installs.len();
        let mut folders: Vec<_> = MACHINE_FOLDERS
            .iter()
            .flat_map(|pattern| glob(self.tree, top, pattern))
            .collect();
        for name in self
            .tree
            .list(top)
            .iter()
            .filter(|name| !NOT_SEARCHED.iter().any(|skip| name == skip))
        {
            folders.extend(["", "venv", ".venv"].map(|below| top.join(name).join(below)));
        }
        for folder in &folders {
            found.environment(folder, None);
        }
        let others = &mut found.installs.installs[selected..];
        others.sort_by_key(|install| Reverse(install.release()));
        match others {
            _ if selected > 0 => {}
            [only] => only.reasons.push(Reason::Only),
            [newest, ..] => newest.reasons.push(Reason::Newest),
            [] => {}
        }
    }

    /// Looks in home folders. What it finds there is listed, and is not in use.
    fn find_in_homes(&self, found: &mut Found<'_>) {
        let users = self.tree.list(Path::new("/home"));
        let users = users
            .iter()
            .filter(|_| users.len() <= MAX_HOMES)
            .map(|user| Path::new("/home").join(user));
        for home in self
            .path("HOME")
            .into_iter()
            .chain(users)
            .filter(|home| home != Path::new("/"))
        {
            for folder in HOME_FOLDERS
                .iter()
                .flat_map(|pattern| glob(self.tree, &home, pattern))
            {
                found.environment(&folder, None);
            }
        }
    }

    fn ask_hipconfig(&self, found: &mut Installs) {
        let in_use = found.in_use().map(|(install, _)| install);
        if in_use.is_some_and(|install| install.hip.is_some()) {
            return;
        }
        // Another install's hipconfig would give another install's version.
        let dirs: Vec<_> = match in_use {
            Some(install) => vec![install.root.join("bin")],
            None => self.paths("PATH").collect(),
        };
        let mut programs = dirs
            .iter()
            .flat_map(|dir| ["hipconfig", "hipconfig.exe"].map(|name| dir.join(name)));
        let Some(file) = programs.find(|program| self.tree.is_file(program)) else {
            return;
        };
        let Some(version) = hipconfig::version(&file) else {
            return;
        };
        if in_use.is_none() {
            let dir = file.parent().unwrap_or(&file);
            let root = dir.parent().filter(|_| name(dir) == "bin").unwrap_or(dir);
            let install = Install {
                reasons: vec![Reason::SearchPath("PATH")],
                ..Install::bare(root.to_owned())
            };
            found.installs.insert(0, install);
        }
        found.installs[0].hip = Some(Sourced { version, file });
    }

    /// Applies the variables that move kernel files and device libraries to the install in use.
    fn apply_overrides(&self, found: &mut Installs) {
        let Installs { installs, problems } = found;
        let Some(install) = installs
            .first_mut()
            .filter(|install| !install.reasons.is_empty())
        else {
            return;
        };
        let mut folder = |name: &'static str| {
            // rocBLAS and hipBLASLt take an empty value too, and then find nothing.
            let last = self.vars.iter().rfind(|it| it.0 == name);
            if name.ends_with("_TENSILE_LIBPATH") && last?.1.is_empty() {
                let value = Default::default();
                problems.push(Problem::NoSuchFolder { name, value });
                return Some(None);
            }
            let real = real_dir(self.tree, &self.path(name)?);
            if real.is_none() {
                problems.push(Problem::NoSuchFolder {
                    name,
                    value: self.var(name)?.into(),
                });
            }
            Some(real)
        };
        if let Some(dir) = folder("ROCBLAS_TENSILE_LIBPATH") {
            install.rocblas_dirs = dir.into_iter().collect();
        }
        if let Some(dir) = folder("HIPBLASLT_TENSILE_LIBPATH") {
            install.hipblaslt_dirs = dir.into_iter().collect();
        }
        if let Some(dir) = folder("HIP_DEVICE_LIB_PATH").or_else(|| folder("DEVICE_LIB_PATH")) {
            install.device_library_dir = dir;
        }
        if let Some(dir) = self.path("HIP_CLANG_PATH") {
            install.compiler = layout::clang_in(self.tree, &[dir]);
        }
    }

    /// Names the closed folders that bear on the install in use. Every machine has others.
    fn note_closed(&self, found: &mut Installs) {
        let in_use = found.in_use();
        let mut roots = Vec::from_iter(ROOT_VARIABLES.iter().filter_map(|it| self.path(it)));
        let overrides = Self::VARIABLES
            .iter()
            .filter(|it| it.ends_with("_LIBPATH") || it.ends_with("_LIB_PATH"));
        let mut folders = Vec::from_iter(overrides.filter_map(|it| self.path(it)));
        if let Some((install, _)) = in_use {
            roots.push(install.root.clone());
            folders.extend(
                install
                    .library_dirs
                    .iter()
                    .map(|it| it.join("rocblas/library")),
            );
            folders.extend(install.rocblas_dirs.iter().cloned());
        }
        let is_chosen = |(install, reason): (&Install, Reason)| {
            install.runtime.is_some()
                && ![Reason::System, Reason::Newest, Reason::Only].contains(&reason)
        };
        if !in_use.is_some_and(is_chosen) {
            roots.extend(ENVIRONMENT_VARIABLES.iter().filter_map(|it| self.path(it)));
            roots.extend(self.prefixes.iter().cloned().chain(["/opt/rocm".into()]));
        }
        if in_use.is_none_or(|it| it.0.runtime.is_none()) {
            roots.extend(
                ["opt/rocm*", "opt/rocm/core-*"]
                    .iter()
                    .flat_map(|it| glob(self.tree, Path::new("/"), it)),
            );
            folders.extend(self.paths("LD_LIBRARY_PATH"));
            folders.extend(
                ["usr/lib", "usr/lib64", "usr/lib/x86_64-linux-gnu"]
                    .map(|it| Path::new("/").join(it)),
            );
        }
        folders.extend(roots.iter().flat_map(|it| layout::vital(self.tree, it)));
        let closed = BTreeSet::from_iter(folders.iter().filter_map(|it| self.tree.closed(it)));
        // Nothing is known to be wrong with a variable that leads to one.
        found.problems.retain(|problem| match problem {
            Problem::NoSuchFolder { name, .. } | Problem::NotAnInstall { name, .. } => {
                let places = self
                    .path(name)
                    .into_iter()
                    .flat_map(|it| layout::vital(self.tree, &it));
                places
                    .filter_map(|it| self.tree.closed(&it))
                    .next()
                    .is_none()
            }
            _ => true,
        });
        found
            .problems
            .extend(closed.into_iter().map(|folder| Problem::Closed { folder }));
    }

    /// The last value given to a variable. An empty one counts as unset.
    fn var(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.vars.iter().rfind(|(own, _)| own == name)?;
        (!value.is_empty()).then_some(value)
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        let path = tree_path(self.var(name)?);
        if self.is_host {
            std::path::absolute(path).ok()
        } else {
            Some(path)
        }
    }

    /// The absolute folders of a list such as `PATH`.
    fn paths(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let value = self.var(name).unwrap_or_default();
        let paths: Vec<_> = match value.to_str() {
            Some(list) if drive_path(list).is_some() => list
                .split(';')
                .map(|path| tree_path(path.as_ref()))
                .collect(),
            _ => std::env::split_paths(value).collect(),
        };
        paths.into_iter().filter(|path| path.has_root())
    }
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("vars", &self.vars)
            .field("prefixes", &self.prefixes)
            .finish_non_exhaustive()
    }
}

/// What follows the drive in `C:\path`.
fn drive_path(path: &str) -> Option<&str> {
    path.strip_prefix(|drive: char| drive.is_ascii_alphabetic())?
        .strip_prefix(':')
        .filter(|rest| rest.starts_with('\\'))
}

/// Away from Windows, `C:\a\b` can only mean `/a/b` of a Windows drive that was given as the tree.
fn tree_path(value: &OsStr) -> PathBuf {
    match value.to_str().and_then(drive_path) {
        Some(path) if !cfg!(windows) => path.replace('\\', "/").into(),
        _ => value.into(),
    }
}

/// The installs found so far.
struct Found<'a> {
    tree: &'a dyn FileTree,
    installs: Installs,
    tried: HashSet<PathBuf>,
    /// Folders that something selects and that are no install, each after how many installs.
    parts: Vec<(usize, PathBuf, Reason)>,
}

impl Found<'_> {
    fn part(&mut self, folder: PathBuf, reason: Reason) {
        self.parts
            .push((self.installs.installs.len(), folder, reason));
    }

    /// Adds the install that `path` stands for, and says whether there is one.
    fn root(&mut self, path: &Path, reason: Option<Reason>) -> bool {
        let Some(root) = layout::root_of(self.tree, path) else {
            return false;
        };
        let Installs { installs, problems } = &mut self.installs;
        if self.tried.insert(root.clone()) {
            installs.extend(layout::read(self.tree, &root, problems));
        }
        let Some(install) = installs.iter_mut().find(|install| install.root == root) else {
            return false;
        };
        install
            .reasons
            .extend(reason.filter(|reason| !install.reasons.contains(reason)));
        true
    }

    /// The same for a folder that may also be a Python prefix. Its wheels come first, as Python loads those.
    fn environment(&mut self, path: &Path, reason: Option<Reason>) -> bool {
        if !self.tree.is_dir(path) {
            return false;
        }
        let mut any = false;
        for root in layout::pip_roots(self.tree, path)
            .iter()
            .map(PathBuf::as_path)
            .chain([path])
        {
            any |= self.root(root, reason);
        }
        any
    }
}
