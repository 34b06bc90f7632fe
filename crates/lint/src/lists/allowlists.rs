//! Holds what a project builds to its allowlists, and those to each other.

use std::collections::{BTreeMap, HashMap};

use gfx_arch::{Allow, Processor, TargetList};
use rocmkit_finding::{Finding, Severity};

use super::agreement::Difference;
use super::binding::Role;
use super::extract::{List, Origin};
use super::program::Guess;
use super::wording::{MARK, spaced};
use crate::{RocmVersion, codes};

/// How many other allowlists of a component each one is compared with.
const PEERS: usize = 32;

pub(super) fn check(declared: &[List], found: &[List], rocm: Option<RocmVersion>) -> Vec<Finding> {
    let requests = || {
        declared
            .iter()
            .chain(found)
            .filter(|it| it.role == Role::Request)
    };
    let allowlists = || found.iter().filter(|list| list.is_allowlist());
    let mut findings = among_themselves(allowlists(), rocm);
    // Allowlists that are alike drop the same requests, so those are looked for once.
    let mut affected = HashMap::<_, Vec<&List>>::new();
    for allowlist in allowlists().filter(|list| !list.is_narrower()) {
        let judge = match allowlist.origin {
            Origin::Program { .. } => refused,
            _ => dropped,
        };
        let kind = (
            &allowlist.document.path,
            &allowlist.component,
            allowlist.targets(),
        );
        let requests = affected.entry(kind).or_insert_with(|| {
            let affected = requests().filter(|request| judge(request, allowlist).is_some());
            // A program's list is at fault once, however many builds it refuses.
            affected
                .take(if is_program(allowlist) { 1 } else { usize::MAX })
                .collect()
        });
        findings.extend(requests.iter().filter_map(|it| judge(it, allowlist)));
    }
    findings
}

fn is_program(list: &List) -> bool {
    matches!(list.origin, Origin::Program { .. })
}

/// Whether one name is the other with more words, as `ck gemm` is `ck`.
fn is_same_component(a: &List, b: &List) -> bool {
    let mut pairs = a.component.split(' ').zip(b.component.split(' '));
    pairs.all(|(a, b)| a == b)
}

/// Whether `other` is in the folder that the build file of `list` is in charge of.
fn governs(list: &List, other: &List) -> bool {
    let path = &list.document.path;
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let modules = folder.to_ascii_lowercase().find("cmake/");
    other
        .document
        .path
        .starts_with(&folder[..modules.unwrap_or(folder.len())])
}

fn among_themselves<'l>(
    lists: impl Iterator<Item = &'l List<'l>>,
    rocm: Option<RocmVersion>,
) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, Vec<&List>>::new();
    for list in lists.filter(|list| !list.name.starts_with("list(")) {
        let group = (list.component.split(' ').next(), list.windows);
        groups.entry(group).or_default().push(list);
    }
    let mut findings = Vec::new();
    for group in groups.values_mut() {
        group.sort_by_key(|list| (is_program(list), std::cmp::Reverse(list.entries.len())));
        for (index, list) in group.iter().enumerate() {
            let is_guessed = |it: &List| matches!(it.origin, Origin::Program { guessed: Some(_) });
            let is_peer = |other: &&&List| {
                is_same_component(list, other)
                    && !(is_guessed(list) && is_guessed(other))
                    && (is_program(other)
                        || (is_program(list) && !list.component.is_empty())
                        || governs(other, list))
            };
            if let Some(peer) = group[..index].iter().take(PEERS).find(is_peer) {
                findings.extend(Difference::new(list, peer, rocm).finding(
                    Severity::Warning,
                    list,
                    peer,
                ));
            }
        }
    }
    findings
}

fn fix() -> String {
    let mark = MARK.replace("it is", "the allowlist is");
    format!("extend the allowlist, or stop asking for it; {mark}")
}

/// What a build asks for, and a build file's allowlist leaves out.
fn dropped(request: &List, allowlist: &List) -> Option<Finding> {
    let passes_through = match request.origin {
        _ if request.document.path == allowlist.document.path => true,
        Origin::Standalone => false,
        Origin::Build if request.name == "--offload-arch" => false,
        Origin::Build => governs(allowlist, request) || governs(request, allowlist),
        _ => true,
    };
    // Another component's list is built by another build.
    if !passes_through
        || !(request.component.is_empty() || request.component == allowlist.component)
    {
        return None;
    }
    let filtered = request
        .targets()
        .filter(&[&Allow::new(allowlist.targets())]);
    let dropped: TargetList = filtered.dropped().iter().map(|it| it.target()).collect();
    let first = dropped.iter().next()?;
    let message = format!(
        "`{}` asks for {}, which {} leaves out",
        request.name,
        spaced(&dropped),
        allowlist.describe()
    );
    let finding = Finding::warning(codes::TARGET_DROPPED, message)
        .with_evidence(format!("it allows: {}", spaced(&allowlist.targets())))
        .with_fix(fix());
    request.place(finding, request.span_of(first))
}

/// What a build makes code for, and the program's allowlist refuses.
fn refused(request: &List, allowlist: &List) -> Option<Finding> {
    let is_direct = is_same_component(request, allowlist);
    if request.origin == Origin::Standalone
        || request.smoke_test
        || !(is_direct || request.component.is_empty())
    {
        return None;
    }
    let allowed = allowlist.processors();
    let mut lacking = Vec::from_iter(request.processors().difference(&allowed).copied());
    lacking.retain(|it| !it.is_generic() && !it.is_spirv());
    // A component may serve some GPUs only. It is likely stale if it stops short within a generation.
    let is_successor = |new: &Processor| {
        let generation = allowed.iter().filter(|it| it.major() == new.major());
        generation.clone().count() > 1 && generation.max() < Some(new)
    };
    let severity = match (allowlist.origin, lacking.iter().any(is_successor)) {
        _ if lacking.is_empty() => return None,
        _ if is_direct => Severity::Warning,
        (
            Origin::Program {
                guessed: Some(Guess::Definition),
            },
            true,
        ) => {
            lacking.retain(is_successor);
            Severity::Warning
        }
        (
            Origin::Program {
                guessed: None | Some(Guess::File),
            },
            false,
        ) => return None,
        _ => Severity::Note,
    };
    let message = format!(
        "`{}` lacks {}, which {} builds",
        allowlist.name,
        spaced(lacking),
        request.describe()
    );
    let finding = Finding::new(codes::TARGET_DROPPED, severity, message).with_fix(fix());
    allowlist.place(finding, allowlist.span.clone())
}
