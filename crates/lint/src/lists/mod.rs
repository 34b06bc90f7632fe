//! Target lists, and what else a project says about targets and releases.

mod agreement;
mod allowlists;
mod binding;
mod blocks;
mod config;
mod extract;
mod program;
mod release;
mod tables;
mod targets;
mod waves;
mod wording;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use rocmkit_finding::Finding;

use crate::walk::Tree;
use crate::{Error, RocmVersion};
use binding::Role;
use extract::List;

#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    /// How many lists there are.
    pub count: usize,
    /// Those of the targets that are asked for.
    pub wave_sizes: BTreeSet<u32>,
}

pub(crate) fn check(tree: &Tree, rocm: Option<RocmVersion>) -> Result<Outcome, Error> {
    let mut outcome = Outcome::default();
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
    for file in tree.build_files.iter().chain(&tree.listing_sources) {
        let mut lists = extract::lists(file);
        for table in tables::tables(file) {
            outcome.findings.extend(table.check(rocm));
            lists.extend(table.lists(&lists));
        }
        if !lists.is_empty() {
            projects
                .entry(tree.project_of(&file.document.path))
                .or_default()
                .1
                .extend(lists);
        }
    }
    let mut allowed = BTreeMap::new();
    for (project, (declared, found)) in &projects {
        outcome.count += declared.len() + found.len();
        for list in declared.iter().chain(found) {
            outcome.findings.extend(targets::check(list, rocm));
            if list.role == Role::Request {
                let facts = list.processors().into_iter().filter_map(|it| it.facts());
                outcome.wave_sizes.extend(facts.map(|it| it.wave_size()));
            }
        }
        outcome
            .findings
            .extend(agreement::check(declared, found, rocm));
        outcome
            .findings
            .extend(allowlists::check(declared, found, rocm));
        let whole = found
            .iter()
            .find(|it| it.is_allowlist() && it.component.is_empty());
        allowed.extend(whole.map(|list| (*project, list.processors())));
    }
    for file in &tree.build_files {
        let allowed = allowed.get(tree.project_of(&file.document.path));
        outcome.findings.extend(waves::check(file, allowed, rocm));
    }
    Ok(outcome)
}
