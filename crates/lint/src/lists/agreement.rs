//! Holds a project's lists to its `rocmkit.toml` and to each other.

use std::collections::{BTreeMap, HashMap};

use gfx_arch::Processor;
use rocmkit_finding::{Finding, Severity};

use super::binding::Role;
use super::extract::List;
use super::targets;
use super::wording::{MARK, spaced};
use crate::{RocmVersion, codes, names};

pub(super) fn check(declared: &[List], found: &[List], rocm: Option<RocmVersion>) -> Vec<Finding> {
    let requests = found.iter().filter(|list| list.role == Role::Request);
    if declared.is_empty() {
        among_themselves(requests, rocm)
    } else {
        requests
            .filter_map(|list| against_declared(list, declared, rocm))
            .collect()
    }
}

/// What `list` has and lacks beside `reference`.
pub(super) struct Difference {
    lacks: Vec<Processor>,
    adds: Vec<Processor>,
}

impl Difference {
    pub(super) fn new(list: &List, reference: &List, rocm: Option<RocmVersion>) -> Self {
        Self {
            lacks: missing(list, reference, rocm),
            adds: missing(reference, list, rocm),
        }
    }

    fn len(&self) -> usize {
        self.lacks.len() + self.adds.len()
    }

    pub(super) fn finding(
        &self,
        severity: Severity,
        list: &List,
        reference: &List,
    ) -> Option<Finding> {
        let parts = [("lacks", &self.lacks), ("adds", &self.adds)].into_iter();
        let parts: Vec<String> = parts
            .filter(|(_, targets)| !targets.is_empty())
            .map(|(verb, targets)| format!("{verb} {}", spaced(targets)))
            .collect();
        if parts.is_empty() {
            return None;
        }
        let message = format!(
            "`{}` differs from {}: it {}",
            list.name,
            reference.describe(),
            parts.join(" and ")
        );
        let fix = match severity {
            Severity::Error => "take the list from `rocmkit targets`, or correct one of the two",
            _ => "make the two agree, or state the list once in rocmkit.toml",
        };
        let finding = Finding::new(codes::LIST_MISMATCH, severity, message)
            .with_evidence(format!("that list: {}", spaced(&reference.targets())))
            .with_fix(if self.adds.is_empty() {
                format!("{fix}; {MARK}")
            } else {
                fix.to_owned()
            });
        list.place(finding, list.span.clone())
    }
}

/// The processors of `other` that `list` has no code for, and no reason to leave out.
fn missing(list: &List, other: &List, rocm: Option<RocmVersion>) -> Vec<Processor> {
    if list.is_narrower() || list.smoke_test || !list.complete {
        return Vec::new();
    }
    let own = list.processors();
    let is_covered = |processor: &Processor| {
        own.contains(processor)
            || processor
                .generic()
                .is_some_and(|generic| own.contains(&generic))
            || processor.members().any(|member| own.contains(&member))
    };
    // A list may leave out what its own ROCm cannot serve, when the other is for another ROCm.
    let release = |list: &List| list.releases.first().map(|mention| mention.version);
    let own_release = release(list)
        .filter(|own| rocm.is_none() && Some(own.line()) != release(other).map(RocmVersion::line));
    let is_excused = |processor: &Processor| {
        own_release.is_some_and(|rocm| targets::is_unusable(*processor, rocm, list))
    };
    other
        .processors()
        .into_iter()
        .filter(|processor| !is_covered(processor) && !is_excused(processor))
        .collect()
}

/// A list must equal the declared list that its name or variable picks, or else any one of them.
fn against_declared(list: &List, declared: &[List], rocm: Option<RocmVersion>) -> Option<Finding> {
    let is_named = |reference: &&List| {
        reference.variables.contains(&list.name)
            || (list.windows && reference.windows)
            || list.component == names::words(&reference.name).join(" ")
    };
    let named: Vec<&List> = declared.iter().filter(is_named).collect();
    let candidates = if named.is_empty() {
        declared.iter().collect()
    } else {
        named
    };
    let differences = candidates
        .into_iter()
        .map(|reference| (Difference::new(list, reference, rocm), reference));
    let (difference, reference) = differences.min_by_key(|(difference, _)| difference.len())?;
    difference.finding(Severity::Error, list, reference)
}

/// Lists for one component and one platform are held to the commonest of them, or the longest.
fn among_themselves<'l>(
    lists: impl Iterator<Item = &'l List<'l>>,
    rocm: Option<RocmVersion>,
) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, Vec<&List>>::new();
    // One target alone is a test build or a special image, and not a claim about the project.
    for list in lists.filter(|list| list.complete && !list.overrides && list.processors().len() > 1)
    {
        groups
            .entry((list.component.as_str(), list.windows))
            .or_default()
            .push(list);
    }
    let mut findings = Vec::new();
    for group in groups.values() {
        let mut votes = HashMap::<_, usize>::new();
        for list in group {
            *votes.entry(list.processors()).or_default() += 1;
        }
        let candidates = group.iter().rev().filter(|list| !list.is_narrower());
        let Some(reference) =
            candidates.max_by_key(|list| (votes[&list.processors()], list.processors().len()))
        else {
            continue;
        };
        for list in group {
            findings.extend(Difference::new(list, reference, rocm).finding(
                Severity::Warning,
                list,
                reference,
            ));
        }
    }
    findings
}
