//! An API as text: a line for each item, with its path and the facts that a user can rely on.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result};

const HEADING: &str = "# The released API. `cargo xtask api` fails if a fact is lost, and `cargo xtask release` writes it.";
const SEPARATOR: &str = " | ";
/// Ends a fact that holds only with the optional features.
const OPTIONAL: &str = " (with features)";
/// Starts the fact of a type's second path. Its other facts stand under its first.
pub(super) const SAME_AS: &str = "same as ";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct List(BTreeMap<String, BTreeSet<String>>);

impl List {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut list = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (item, facts) = line
                .split_once(SEPARATOR)
                .with_context(|| format!("`{line}` states no fact"))?;
            facts.split(SEPARATOR).for_each(|it| list.add(item, it));
        }
        Ok(list)
    }

    pub(super) fn add(&mut self, item: &str, fact: impl Into<String>) {
        let facts = self.0.entry(item.to_owned()).or_default();
        facts.insert(fact.into());
    }

    /// Adds what only `with_features` has.
    pub(super) fn add_optional(&mut self, with_features: Self) {
        for (item, facts) in with_features.0 {
            for fact in facts {
                if !self.states(&item, &fact) {
                    self.add(&item, fact + OPTIONAL);
                }
            }
        }
    }

    pub(super) fn items(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(super) fn has(&self, item: &str) -> bool {
        self.0.contains_key(item)
    }

    /// Whether signatures call a type by this path.
    pub(super) fn is_first_path(&self, path: &str) -> bool {
        let facts = self.0.get(path);
        facts.is_some_and(|facts| !facts.iter().any(|it| it.starts_with(SAME_AS)))
    }

    fn states(&self, item: &str, fact: &str) -> bool {
        self.0.get(item).is_some_and(|facts| facts.contains(fact))
    }

    /// A message for each item that `present` lacks, or of which it lacks a fact.
    pub(super) fn losses(&self, present: &Self) -> Vec<String> {
        let loss = |(item, facts): (&String, &BTreeSet<String>)| {
            let Some(now) = present.0.get(item) else {
                return Some(format!("{item} is gone, or hidden"));
            };
            let lost = facts
                .difference(now)
                .filter(|it| !now.contains(it.trim_end_matches(OPTIONAL)));
            let lost: String = lost.map(|it| format!("\n  - {it}")).collect();
            let new: String = (now.difference(facts).map(|it| format!("\n  + {it}"))).collect();
            (!lost.is_empty()).then(|| format!("{item}{lost}{new}"))
        };
        self.0.iter().filter_map(loss).collect()
    }

    /// Takes out the items whose paths start in these crates.
    pub(crate) fn take(&mut self, crates: &[String]) -> Self {
        let all = std::mem::take(&mut self.0).into_iter();
        let (taken, left) = all.partition(|(item, _)| {
            let root = item.split("::").next();
            crates.iter().any(|it| root == Some(it))
        });
        self.0 = left;
        Self(taken)
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING}")?;
        for (item, facts) in &self.0 {
            let facts: Vec<_> = facts.iter().map(String::as_str).collect();
            writeln!(f, "{item}{SEPARATOR}{}", facts.join(SEPARATOR))?;
        }
        Ok(())
    }
}
