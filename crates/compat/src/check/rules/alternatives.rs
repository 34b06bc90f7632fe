//! Packages that hold one build per ROCm release or per target, told apart by their paths.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{NodeId, PackageId};
use crate::check::outcome::Entry;
use crate::check::runtime::Runtime;
use crate::variant::{Hip, TargetWord, Variant};
use crate::{Finding, Member, words};

/// The files of each of a package's builds.
type Builds<T> = BTreeMap<T, Vec<NodeId>>;

/// The exact version, else the nearest lower, else the nearest higher, within the major.
fn pick(builds: &BTreeSet<Hip>, (major, minor): (u16, u16)) -> Option<Hip> {
    let same_major = || builds.iter().copied().filter(|build| build.0 == major);
    same_major()
        .rfind(|build| build.1 <= Some(minor))
        .or_else(|| same_major().next())
}

/// The roots that are left once each package has picked among its builds, and what it picked.
pub(super) fn choose(at: &Evaluation) -> (Vec<NodeId>, Vec<Entry>) {
    let graph = at.graph;
    let (mut chosen, mut entries) = (BTreeSet::from_iter(graph.roots.clone()), Vec::new());
    let variants = || graph.roots.iter().map(|&id| &graph.nodes[id].variant);
    for depth in 0..variants().map(|it| it.releases.len()).max().unwrap_or(0) {
        for (package, builds) in groups(at, &chosen, |variant| variant.releases.get(depth)) {
            let runtime = Runtime::new(graph, graph.packages[package].hip, at.rocm);
            let Some(hip) = runtime.hip else {
                continue;
            };
            let picked = pick(&builds.keys().copied().collect(), hip);
            entries.push(match picked {
                Some(picked) => picked_note(at, package, &builds, &picked),
                None => none_fits(package, &builds, hip.0, &runtime.label),
            });
            keep_only(&mut chosen, &builds, picked.as_ref());
        }
    }
    for depth in 0..variants().map(|it| it.targets.len()).max().unwrap_or(0) {
        for (package, builds) in groups(at, &chosen, |variant| variant.targets.get(depth)) {
            let covers = |word: &&TargetWord| {
                let files = builds[*word].iter().map(|&id| graph.nodes[id].member);
                files
                    .flat_map(Member::targets)
                    .any(|it| it.runs_on(at.target))
            };
            let named = builds
                .keys()
                .filter_map(|word| Some((word.distance(at.target)?, word)))
                .min();
            // With none for this GPU they all stay, and the missing code is reported of them all.
            if let Some(picked) = named
                .map(|(_, word)| word)
                .or_else(|| builds.keys().find(covers))
            {
                entries.push(picked_note(at, package, &builds, picked));
                keep_only(&mut chosen, &builds, Some(picked));
            }
        }
    }
    (Vec::from_iter(chosen), entries)
}

/// The sets of two or more builds among `roots`.
fn groups<T: Ord + Clone>(
    at: &Evaluation,
    roots: &BTreeSet<NodeId>,
    key: impl Fn(&Variant) -> Option<&(String, T)>,
) -> Vec<(PackageId, Builds<T>)> {
    let mut groups: BTreeMap<_, Builds<T>> = BTreeMap::new();
    for &id in roots {
        let node = &at.graph.nodes[id];
        if let Some((place, build)) = key(&node.variant) {
            groups
                .entry((node.package, place))
                .or_default()
                .entry(build.clone())
                .or_default()
                .push(id);
        }
    }
    let several = groups.into_iter().filter(|(_, builds)| builds.len() > 1);
    several
        .map(|((package, _), builds)| (package, builds))
        .collect()
}

fn keep_only<T: Ord>(chosen: &mut BTreeSet<NodeId>, builds: &Builds<T>, picked: Option<&T>) {
    let others = builds.iter().filter(|it| Some(it.0) != picked);
    for id in others.flat_map(|it| it.1) {
        chosen.remove(id);
    }
}

fn picked_note<T: Ord>(
    at: &Evaluation,
    package: PackageId,
    builds: &Builds<T>,
    picked: &T,
) -> Entry {
    let kept = &builds[picked];
    let files = words::first_of(&at.graph.nodes[kept[0]].member.path, kept.len());
    let message = format!("of its {} builds it picks {files}", builds.len());
    Entry::remark(package, Finding::note(codes::ALTERNATIVE_CHOSEN, message))
}

fn none_fits(package: PackageId, builds: &Builds<Hip>, major: u16, label: &str) -> Entry {
    let show =
        |(major, minor): &Hip| minor.map_or(major.to_string(), |minor| format!("{major}.{minor}"));
    let have: Vec<_> = builds.keys().map(show).collect();
    let message = format!(
        "none of its {} builds is for HIP {major}, which {label} has",
        builds.len()
    );
    let finding = Finding::error(codes::NO_BUILD_FOR_ROCM, message);
    Entry::no(
        package,
        finding.with_evidence(format!("built for HIP {}", have.join(", "))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// bitsandbytes 0.50.2 has these builds.
    #[test]
    fn the_nearest_lower_build_of_the_major_is_picked() {
        let builds = [(6, 4), (7, 0), (7, 1), (7, 2), (7, 14), (7, 15)]
            .map(|(major, minor)| (major, Some(minor)))
            .into();
        let picked = [(7, 2), (7, 13), (7, 17), (6, 1), (5, 7)]
            .map(|hip| pick(&builds, hip).map(|(major, minor)| (major, minor.unwrap())));
        assert_eq!(
            picked,
            [
                Some((7, 2)),
                Some((7, 2)),
                Some((7, 15)),
                Some((6, 4)),
                None
            ]
        );
    }
}
