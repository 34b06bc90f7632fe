//! Looking up paths in a tree.

use std::path::{Path, PathBuf};

use crate::{Entry, FileTree};

/// The existing paths below `base` that match `pattern`, sorted.
pub(super) fn glob(tree: &dyn FileTree, base: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = vec![base.to_owned()];
    for part in pattern.split('/') {
        let Some((start, end)) = part.split_once('*') else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let matches = |name: &str| {
            name.strip_prefix(start)
                .is_some_and(|rest| rest.ends_with(end))
        };
        paths = paths
            .iter()
            .flat_map(|dir| {
                let names = tree.list(dir).into_iter();
                names
                    .filter(|name| matches(&name.to_string_lossy()))
                    .map(move |name| dir.join(name))
            })
            .collect();
    }
    paths.retain(|path| tree.resolve(path).is_some());
    paths
}

pub(super) fn real_dir(tree: &dyn FileTree, path: &Path) -> Option<PathBuf> {
    tree.resolve(path)
        .and_then(|(real, entry)| (entry == Entry::Directory).then_some(real))
}

pub(super) fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
