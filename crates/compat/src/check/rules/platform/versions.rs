//! The dynamic loader refuses a file if a library lacks a symbol version that the file needs of it.
//! HIP's own versions are also in the tables, so `libraries` judges those.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{Edge, Node, NodeId, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::{ArtifactKind, Finding, Found, Member, Verdict, words};

pub(super) const NEWER_SYSTEM: &str =
    "run it in a container of a newer system, or build it on this one";

/// What one library lacks.
struct Gap<'a> {
    versions: BTreeSet<&'a str>,
    users: Vec<&'a Node<'a>>,
    provider: &'a Node<'a>,
    verdict: Verdict,
}

fn is_glibcs(version: &str) -> bool {
    version.starts_with("GLIBC_")
}

/// Puts `GLIBCXX_3.4.9` before `GLIBCXX_3.4.10`.
fn numbers(version: &str) -> Vec<u32> {
    let parts = version.split(['_', '.']);
    parts.filter_map(|it| it.parse().ok()).collect()
}

/// What a gap in the provider of `edge` means; `None` if that file only happens to have the name.
fn effect(at: &Evaluation, user: &Node, edge: &Edge, provider: &Node) -> Option<Verdict> {
    let is_provider = |id: NodeId| std::ptr::eq(at.graph.nodes[id].member, provider.member);
    match edge.found {
        Found::Member(id) if is_provider(id) && edge.need.trail.may_be_shadowed => {
            Some(Verdict::Unknown)
        }
        Found::Member(id) if is_provider(id) => Some(Verdict::No),
        _ if Some(provider.package) == user.torch || provider.is_part_of_rocm() => {
            Some(Verdict::No)
        }
        _ => (provider.package == user.package).then_some(Verdict::Unknown),
    }
}

/// One finding for each library that lacks some. With `has_said_glibc`, glibc's are left out.
pub(super) fn judge<'a>(
    at: &Evaluation<'a>,
    loaded: &[(&'a Node<'a>, PackageId)],
    has_said_glibc: bool,
) -> Vec<Entry> {
    let mut gaps: BTreeMap<(PackageId, &str), Gap> = BTreeMap::new();
    for &(user, package) in loaded.iter().filter(|it| it.0.is_broken) {
        for edge in &user.edges {
            let Some(provider) = edge.provider.map(|id| &at.graph.nodes[id]) else {
                continue;
            };
            let lacking = provider.member.lacks_versions(edge.need);
            let lacking = Vec::from_iter(lacking.filter(|it| !has_said_glibc || !is_glibcs(it)));
            if let Some(verdict) = effect(at, user, edge, provider).filter(|_| !lacking.is_empty())
            {
                let gap = gaps.entry((package, &provider.member.path)).or_insert(Gap {
                    versions: BTreeSet::new(),
                    users: Vec::new(),
                    provider,
                    verdict,
                });
                gap.versions.extend(lacking);
                gap.users.push(user);
                gap.verdict = gap.verdict.worst(verdict);
            }
        }
    }
    let entry = |((package, _), gap): ((PackageId, _), Gap)| {
        Entry::new(gap.verdict, package, finding(at, &gap))
    };
    gaps.into_iter().map(entry).collect()
}

fn finding(at: &Evaluation, gap: &Gap) -> Finding {
    let provider: &Member = gap.provider.member;
    let mut versions = Vec::from_iter(gap.versions.iter().copied());
    versions.sort_by_key(|it| std::cmp::Reverse(numbers(it)));
    let is_glibc = versions.iter().all(|it| is_glibcs(it));
    let code = match is_glibc {
        true => codes::WRONG_PLATFORM,
        false => codes::MISSING_SYMBOL_VERSION,
    };
    let message = format!(
        "it needs symbol version {}, which {} does not define",
        words::some_of(&versions),
        provider.path
    );
    let family = versions[0].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let defined = provider.symbol_versions.iter();
    let newest = defined
        .filter(|it| it.starts_with(family) && !numbers(it).is_empty())
        .max_by_key(|it| numbers(it));
    let doubt = (gap.verdict == Verdict::Unknown)
        .then(|| "another copy of that library may be loaded in its place".to_owned());
    let finding = Finding::warning(code, message)
        .with_files(&gap.users)
        .with_lines(newest.map(|it| format!("the newest that it defines is {it}")))
        .with_lines(doubt);
    let name = provider.names.first().unwrap_or(&provider.path);
    let owner = at.graph.packages[gap.provider.package].label();
    finding.with_fix(match (at.graph.artifact.kind, owner) {
        _ if gap.provider.is_installed => "use a newer ROCm, or a build made for this one".to_owned(),
        (_, Some(owner)) if !is_glibc => {
            format!("upgrade {owner}, which holds this {name}, or use a build made with it")
        }
        (ArtifactKind::Image, _) => {
            format!("build the image on a base with a newer {name}, or build the software in it")
        }
        _ if is_glibc => NEWER_SYSTEM.to_owned(),
        _ => format!("replace it with a newer {name}, put one first in LD_LIBRARY_PATH, or build the software against this one"),
    })
}
