//! Sources that no build compiles any more.

use std::collections::HashMap;
use std::path::PathBuf;

use super::headers::Headers;
use crate::walk::Tree;
use crate::{names, text};

/// A build is taken to list its sources if it names at least this many, and most of them.
const LISTED: usize = 8;

pub(super) struct Orphans<'t> {
    tree: &'t Tree,
    texts: HashMap<&'t str, String>,
    /// For each extension, whether the build lists such sources by name.
    lists_sources: HashMap<String, bool>,
}

fn split(path: &str) -> (&str, &str) {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    (folder, name.split('.').next().unwrap_or_default())
}

/// The path that a script is writing at offset `at`, up to there.
fn written(script: &str, at: usize) -> &str {
    let mut words = text::tail(&script[..at], 200).rsplit([' ', '\t', '\n', '"', '\'', '(']);
    words.next().unwrap_or_default()
}

/// Whether the last folder that is spelt out in `written`, if any is, is one of those of `path`.
fn leads_to(written: &str, path: &str) -> bool {
    let is_literal = |it: &&str| !it.contains(['*', '$', '}', ')', '.']) && !it.is_empty();
    let mut folders = written.rsplit('/').skip(1).filter(is_literal);
    folders
        .next()
        .is_none_or(|folder| path.split('/').any(|it| it == folder))
}

fn names_file(script: &str, path: &str) -> bool {
    text::find_word(script, split(path).1).any(|at| leads_to(written(script, at), path))
}

/// Whether a script has a pattern such as `kernels/*.cu` or `${name}.cu` that may match `path`.
fn may_glob(script: &str, path: &str) -> bool {
    let ending = format!(".{}", names::extension(path));
    let is_pattern = |(at, _)| {
        let pattern = written(script, at);
        (pattern.is_empty() || pattern.contains('*') || pattern.ends_with(['}', ')']))
            && !script[at + ending.len()..].starts_with(text::is_word_letter)
            && leads_to(pattern, path)
    };
    script.match_indices(&ending).any(is_pattern) || script.contains("aux_source_directory")
}

impl<'t> Orphans<'t> {
    pub(super) fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            texts: HashMap::new(),
            lists_sources: HashMap::new(),
        }
    }

    fn text(&mut self, (path, location): &'t (String, PathBuf)) -> &str {
        let read = || {
            text::read(location, &mut Vec::new())
                .ok()
                .flatten()
                .unwrap_or_default()
        };
        self.texts.entry(path).or_insert_with(read)
    }

    /// Whether a script above `path`, or with `anywhere` any script, may name it.
    fn is_named(&mut self, path: &str, anywhere: bool) -> bool {
        let tree = self.tree;
        tree.build_scripts.iter().any(|script| {
            let is_above = path.starts_with(split(&script.0).0);
            (is_above || anywhere) && {
                let text = self.text(script);
                names_file(text, path)
                    || ((is_above || script.0.ends_with(".cmake")) && may_glob(text, path))
            }
        })
    }

    fn lists_sources(&mut self, extension: String) -> bool {
        if !self.lists_sources.contains_key(&extension) {
            let paths = self.tree.sources.iter().map(|it| &it.path);
            let paths = Vec::from_iter(paths.filter(|it| names::extension(it) == extension));
            let sample = Vec::from_iter(paths.iter().step_by(paths.len() / 64 + 1));
            let named = sample
                .iter()
                .filter(|path| self.is_named(path, false))
                .count();
            self.lists_sources.insert(
                extension.clone(),
                named >= LISTED && 2 * named > sample.len(),
            );
        }
        self.lists_sources[&extension]
    }

    /// Whether the build lists its sources, and neither `file` nor any that includes it is among them.
    pub(super) fn contains(&mut self, file: usize, headers: &mut Headers) -> bool {
        let users = headers.graph.dependants(file).into_iter().map(|it| it.0);
        let units = users.chain([file]).map(|it| &self.tree.sources[it]);
        let units = Vec::from_iter(units.filter(|it| !it.is_header()).map(|it| &*it.path));
        !units.is_empty()
            && !units.iter().any(|unit| self.is_named(unit, false))
            && (units.iter()).all(|unit| {
                self.lists_sources(names::extension(unit)) && !self.is_named(unit, true)
            })
    }
}
