//! Which file includes which, as far as names alone can tell.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::SourceFile;
use crate::text;

/// The paths that `text` includes, one a line. This is the quick reading that every file gets: it
/// follows no `#if`.
pub(super) fn scan(text: &str) -> String {
    let mut paths = String::new();
    for at in memmem::find_iter(text.as_bytes(), b"include") {
        let Some(before) = text::tail(&text[..at], 64)
            .trim_end_matches([' ', '\t'])
            .strip_suffix('#')
        else {
            continue;
        };
        let before = before.trim_end_matches([' ', '\t']);
        let after = text::head(&text[at + "include".len()..], 512).trim_start();
        if (before.is_empty() || before.ends_with('\n'))
            && let Some(quoted) = after.strip_prefix(['"', '<'])
            && let Some(end) = quoted
                .bytes()
                .position(|byte| matches!(byte, b'"' | b'>' | b'\n'))
        {
            paths.push_str(&quoted[..end]);
            paths.push('\n');
        }
    }
    paths
}

pub(super) fn file_name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// `path` as seen from the folder of `from`.
fn join(from: &str, path: &str) -> String {
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// An include of a file.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub includer: usize,
    /// Whether a HIP build may reach it.
    pub live: bool,
}

pub(super) struct Graph<'a> {
    files: &'a [SourceFile],
    by_name: HashMap<&'a str, Vec<usize>>,
    /// Who includes a path that ends in this file name, and how they spell it.
    unresolved: HashMap<&'a str, Vec<(usize, &'a str)>>,
    /// Each file's includers, filled in when its name is first asked about.
    edges: Vec<Vec<Edge>>,
    /// What each file includes, filled in likewise.
    included: HashMap<usize, Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(files: &'a [SourceFile]) -> Self {
        let (mut by_name, mut mentions) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, file) in files.iter().enumerate() {
            by_name
                .entry(file_name(&file.path))
                .or_default()
                .push(index);
            for path in file.includes.lines() {
                mentions
                    .entry(file_name(path))
                    .or_default()
                    .push((index, path));
            }
        }
        Self {
            files,
            by_name,
            unresolved: mentions,
            edges: vec![Vec::new(); files.len()],
            included: HashMap::new(),
        }
    }

    /// The file beside the includer, or else the nearest whose path ends that way.
    pub(super) fn resolve(&self, includer: usize, path: &str) -> Option<usize> {
        let from = &self.files[includer].path;
        let candidates = self.by_name.get(file_name(path))?;
        let ends_so = |&index: &usize| {
            let rest = self.files[index]
                .path
                .strip_suffix(path.trim_start_matches(['.', '/']));
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        if candidates.len() > 1 || path.contains("./") {
            let beside = join(from, path);
            if let Ok(index) = self.files.binary_search_by(|file| file.path.cmp(&beside)) {
                return Some(index);
            }
        }
        // The files are sorted by path, so those below one folder stand together.
        let path_of = |&index: &usize| self.files[index].path.as_str();
        let folders = from.rmatch_indices('/').map(|(slash, _)| &from[..=slash]);
        folders.chain([""]).find_map(|folder| {
            let first = candidates.partition_point(|it| path_of(it) < folder);
            let below = candidates[first..].iter().copied();
            let below = below.take_while(|it| path_of(it).starts_with(folder));
            (below.filter(ends_so)).max_by_key(|it| std::cmp::Reverse(path_of(it).len()))
        })
    }

    pub(super) fn includers(&mut self, file: usize) -> &[Edge] {
        let mentions = self.unresolved.remove(file_name(&self.files[file].path));
        for (includer, path) in mentions.unwrap_or_default() {
            if let Some(included) = self.resolve(includer, path) {
                let dead = &self.files[includer].first_reading.dead_includes;
                let live = dead.iter().all(|dead| dead != path);
                self.edges[included].push(Edge { includer, live });
            }
        }
        &self.edges[file]
    }

    /// The files that `file` includes, directly or not, whatever `#if` they stand under.
    pub(super) fn headers(&mut self, file: usize) -> Vec<usize> {
        let (mut found, mut seen) = (vec![file], HashSet::from([file]));
        let mut next = 0;
        while let Some(&file) = found.get(next) {
            if !self.included.contains_key(&file) {
                let paths = self.files[file].includes.lines();
                let included = paths.filter_map(|path| self.resolve(file, path)).collect();
                self.included.insert(file, included);
            }
            found.extend(self.included[&file].iter().filter(|it| seen.insert(**it)));
            next += 1;
        }
        found.split_off(1)
    }

    /// The headers that only `users` include. Such a header may use what its includer brought in.
    pub(super) fn parts_of(&mut self, users: &HashSet<usize>) -> Vec<usize> {
        let files = self.files;
        let units = users.iter().filter(|&&user| !files[user].is_header());
        let included =
            units.flat_map(|&user| files[user].includes.lines().map(move |path| (user, path)));
        let mut parts: Vec<usize> = included
            .filter_map(|(user, path)| self.resolve(user, path))
            .collect();
        parts.sort_unstable();
        parts.dedup();
        parts.retain(|part| {
            !users.contains(part)
                && self
                    .includers(*part)
                    .iter()
                    .all(|edge| users.contains(&edge.includer))
        });
        parts
    }

    /// The files that include `file` in a HIP build, directly or not, each with its distance.
    pub(super) fn dependants(&mut self, file: usize) -> Vec<(usize, usize)> {
        let (mut found, mut seen) = (vec![(file, 0)], HashSet::from([file]));
        let mut next = 0;
        while let Some(&(file, distance)) = found.get(next) {
            let live = self
                .includers(file)
                .iter()
                .filter(|edge| edge.live && seen.insert(edge.includer));
            found.extend(live.map(|edge| (edge.includer, distance + 1)));
            next += 1;
        }
        found.split_off(1)
    }
}
