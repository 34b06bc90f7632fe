//! Visits every file of a tree that `.gitignore` leaves, on all cores.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::build::{self, BuildFile, Syntax};
use crate::hip::{CYTHON, SourceFile};
use crate::{names, text};

/// What the walk found, each part sorted by path.
#[derive(Default)]
pub(crate) struct Tree {
    pub sources: Vec<SourceFile>,
    /// The build files that mention anything of interest.
    pub build_files: Vec<BuildFile>,
    /// Every file of a build system, with its name in findings.
    pub build_scripts: Vec<(String, PathBuf)>,
    /// The sources that may hold a target list.
    pub listing_sources: Vec<BuildFile>,
    /// The folders, each with a closing `/`, that hold a project of their own.
    pub projects: Vec<String>,
    /// Every `rocmkit.toml`, with its name in findings.
    pub configs: Vec<(String, PathBuf)>,
    pub unread: Vec<(String, io::Error)>,
    pub files_read: usize,
}

pub(crate) const CONFIG: &str = "rocmkit.toml";

const SOURCE_EXTENSIONS: &[&str] = &[
    "hip", "cu", "cuh", "c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inl", "inc", "ipp",
    "tpp",
];

enum Found {
    Source(SourceFile, Option<BuildFile>),
    Build(BuildFile),
    Nothing,
}

struct Visitor<'t> {
    root: &'t Path,
    tree: &'t Mutex<Tree>,
    buffer: Vec<u8>,
}

pub(crate) fn walk(root: &Path) -> Tree {
    let tree = Mutex::new(Tree::default());
    WalkBuilder::new(root)
        // CI workflows are hidden files, a source package has no `.git`, and the result must not
        // depend on one user's global settings.
        .hidden(false)
        .require_git(false)
        .git_global(false)
        .filter_entry(|entry| !is_foreign(entry))
        .build_parallel()
        .run(|| {
            let mut visitor = Visitor {
                root,
                tree: &tree,
                buffer: Vec::with_capacity(1 << 18),
            };
            Box::new(move |entry| {
                match entry {
                    Ok(entry) => visitor.visit(&entry),
                    Err(error) => visitor.failed(error),
                }
                WalkState::Continue
            })
        });
    let mut tree = tree.into_inner().expect("no visitor panics");
    tree.sources.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    for files in [&mut tree.build_files, &mut tree.listing_sources] {
        files.sort_unstable_by(|a, b| a.document.path.cmp(&b.document.path));
    }
    tree.unread.sort_by(|a, b| a.0.cmp(&b.0));
    tree.configs.sort();
    tree.projects.sort_unstable();
    tree
}

/// Version control's own folders, and installed packages.
fn is_foreign(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_str();
    entry.depth() > 0
        && matches!(
            name,
            Some(".git" | ".hg" | ".jj" | "node_modules" | "site-packages")
        )
}

impl Visitor<'_> {
    fn tree(&self) -> std::sync::MutexGuard<'_, Tree> {
        self.tree.lock().expect("no visitor panics")
    }

    fn relative(&self, path: &Path) -> String {
        let inside = path
            .strip_prefix(self.root)
            .ok()
            .filter(|rest| !rest.as_os_str().is_empty());
        let path = inside.map_or_else(|| path.file_name().unwrap_or_default(), Path::as_os_str);
        let path = path.to_string_lossy();
        if cfg!(windows) {
            path.replace('\\', "/")
        } else {
            path.into_owned()
        }
    }

    fn failed(&self, error: ignore::Error) {
        let path = match &error {
            ignore::Error::WithPath { path, .. } => self.relative(path),
            _ => String::new(),
        };
        // The other errors are patterns in ignore files that git would skip too.
        if let Some(error) = error.into_io_error() {
            self.tree().unread.push((path, error));
        }
    }

    fn visit(&mut self, entry: &DirEntry) {
        // Not a link, which may lead out of the tree, nor a pipe, which may never end.
        if !entry.file_type().is_some_and(|kind| kind.is_file()) {
            return;
        }
        let path = self.relative(entry.path());
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        if name == CONFIG || name.starts_with("LICENSE") || name.starts_with("COPYING") {
            let mut tree = self.tree();
            tree.projects.push(folder.to_owned());
            if name == CONFIG {
                tree.configs.push((path, entry.path().to_owned()));
            }
            return;
        }

        let syntax = Syntax::of(&path, || text::start(entry.path()));
        let extension = names::extension(name);
        if syntax.is_none()
            && !SOURCE_EXTENSIONS
                .iter()
                .chain(CYTHON)
                .any(|it| *it == extension)
        {
            return;
        }
        if syntax.is_some_and(|syntax| build::may_list_sources(&path, syntax)) {
            self.tree()
                .build_scripts
                .push((path.clone(), entry.path().to_owned()));
        }
        let found = match (text::read(entry.path(), &mut self.buffer), syntax) {
            (Ok(None), _) => return,
            (Ok(Some(text)), None) => {
                let file = SourceFile::new(path, entry.path(), &text);
                let lists = (file.names_targets)
                    .then(|| BuildFile::new(file.path.clone(), Syntax::C, &text));
                Found::Source(file, lists.flatten())
            }
            (Ok(Some(text)), Some(syntax)) => {
                BuildFile::new(path, syntax, &text).map_or(Found::Nothing, Found::Build)
            }
            (Err(error), _) => return self.tree().unread.push((path, error)),
        };
        let mut tree = self.tree();
        tree.files_read += 1;
        match found {
            Found::Source(file, lists) => {
                tree.sources.push(file);
                tree.listing_sources.extend(lists);
            }
            Found::Build(file) => tree.build_files.push(file),
            Found::Nothing => {}
        }
    }
}

impl Tree {
    /// The folder of the innermost project that holds `path`. Vendored code is a project of its
    /// own: it has a licence, a `rocmkit.toml`, or a place under `third_party/` or the like.
    pub(crate) fn project_of<'p>(&self, path: &'p str) -> &'p str {
        let is_project = |folder: &str| {
            let parent = folder.rsplit('/').nth(2).unwrap_or_default();
            matches!(
                parent,
                "vendor" | "third_party" | "third-party" | "3rdparty" | "external" | "extern"
            ) || self
                .projects
                .binary_search_by(|it| (**it).cmp(folder))
                .is_ok()
        };
        let mut folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
        folders
            .find(|folder| is_project(folder))
            .unwrap_or_default()
    }
}
