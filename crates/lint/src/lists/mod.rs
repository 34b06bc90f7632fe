//! Target lists in build files.

mod agreement;
mod binding;
mod blocks;
mod config;
mod extract;
mod release;
mod targets;
mod words;

use std::collections::BTreeMap;
use std::ops::Range;

use rocmkit_finding::Finding;

use crate::walk::Tree;
use crate::{Error, RocmVersion, text};
use extract::List;

/// The findings, and how many lists there are.
pub(crate) fn check(
    tree: &Tree,
    rocm: Option<RocmVersion>,
) -> Result<(Vec<Finding>, usize), Error> {
    let configs = (tree.configs.iter())
        .map(|(path, location)| config::Declared::read(path, location))
        .collect::<Result<Vec<_>, _>>()?;
    // For each project, what its `rocmkit.toml` declares and what its build files hold.
    let mut projects = BTreeMap::<&str, (Vec<List>, Vec<List>)>::new();
    for config in &configs {
        projects
            .entry(tree.project_of(config.path()))
            .or_default()
            .0 = config.lists();
    }
    for file in &tree.build_files {
        let lists = extract::lists(file);
        if !lists.is_empty() {
            projects
                .entry(tree.project_of(&file.document.path))
                .or_default()
                .1
                .extend(lists);
        }
    }
    let (mut findings, mut count) = (Vec::new(), 0);
    for (declared, found) in projects.values() {
        count += declared.len() + found.len();
        for list in declared.iter().chain(found) {
            findings.extend(targets::check(list, rocm));
        }
        findings.extend(agreement::check(declared, found, rocm));
    }
    Ok((findings, count))
}

impl List<'_> {
    /// Points a finding at a part of the list, unless a mark waives it.
    fn place(&self, finding: Finding, span: Range<usize>) -> Option<Finding> {
        if self.marks.iter().any(|mark| text::waives(mark, &finding)) {
            return None;
        }
        self.document.place(finding, span)
    }
}

/// Targets with spaces between them.
fn spaced<T: ToString>(targets: impl IntoIterator<Item = T>) -> String {
    targets
        .into_iter()
        .map(|target| target.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}
