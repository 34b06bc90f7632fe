//! The folders that a system's dynamic loader searches last. Source: the ld.so(8) and ldconfig(8) manuals.

use std::path::{Path, PathBuf};

use rocm_version::FileTree;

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
