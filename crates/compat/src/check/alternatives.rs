//! Packages that hold one build per ROCm release or per target, told apart by their paths.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::case::Case;
use super::codes;
use super::world::{NodeId, PackageId};
use crate::paths::installed;
use crate::variant::{self, Hip, TargetWord};
use crate::words;
use crate::{Finding, Member, MemberKind};

/// What a path says of the builds that a file belongs to, from the outermost folder inwards. A
/// string is the path up to the end of a telling name, less the telling word: builds that share it
/// are alternatives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variant {
    releases: Vec<(String, Hip)>,
    targets: Vec<(String, TargetWord)>,
}

impl Variant {
    pub(super) fn of(member: &Member) -> Self {
        let path = installed(&member.path);
        let mut variant = Self {
            releases: placed(path, variant::releases(path)),
            targets: Vec::new(),
        };
        // Loose code objects are a pool: all of them are there to pick from.
        if member.kind != MemberKind::GpuCode {
            variant.targets = placed(path, variant::targets(path));
        }
        variant
    }
}

fn placed<T>(path: &str, words: Vec<(Range<usize>, T)>) -> Vec<(String, T)> {
    let place = |(range, word): (Range<usize>, T)| {
        let after = path[range.end..].split('/').next().unwrap_or_default();
        (format!("{}*{after}", &path[..range.start]), word)
    };
    words.into_iter().map(place).collect()
}

/// The exact version, else the nearest lower, else the nearest higher, within the major.
fn pick(builds: &BTreeSet<Hip>, (major, minor): (u16, u16)) -> Option<Hip> {
    let same_major = || builds.iter().copied().filter(|build| build.0 == major);
    same_major()
        .rfind(|build| build.1 <= Some(minor))
        .or_else(|| same_major().next())
}

impl Case<'_> {
    /// The roots that are left once each package has picked among its builds.
    pub(super) fn choose(&mut self) -> Vec<NodeId> {
        let world = self.world;
        let mut chosen = world.roots.clone();
        let variants = || world.roots.iter().map(|&id| &world.nodes[id].variant);
        for depth in 0..variants().map(|it| it.releases.len()).max().unwrap_or(0) {
            self.choose_release(&mut chosen, depth);
        }
        for depth in 0..variants().map(|it| it.targets.len()).max().unwrap_or(0) {
            self.choose_target(&mut chosen, depth);
        }
        chosen
    }

    fn choose_release(&mut self, chosen: &mut Vec<NodeId>, depth: usize) {
        let Some(hip) = self.runtime.hip else {
            return;
        };
        for (package, builds) in self.groups(chosen, |variant| variant.releases.get(depth)) {
            let picked = pick(&builds.keys().copied().collect(), hip);
            if picked.is_none() {
                let show = |(major, minor): &Hip| {
                    minor.map_or(major.to_string(), |minor| format!("{major}.{minor}"))
                };
                let have: Vec<_> = builds.keys().map(show).collect();
                let message = format!(
                    "none of its {} builds is for HIP {}, which {} has",
                    builds.len(),
                    hip.0,
                    self.runtime.label
                );
                self.no(
                    package,
                    Finding::error(codes::NO_BUILD_FOR_ROCM, message)
                        .with_evidence(format!("built for HIP {}", have.join(", "))),
                );
            }
            self.keep_only(chosen, package, builds, picked);
        }
    }

    fn choose_target(&mut self, chosen: &mut Vec<NodeId>, depth: usize) {
        let (world, device) = (self.world, self.target);
        for (package, builds) in self.groups(chosen, |variant| variant.targets.get(depth)) {
            let covers = |word: &&TargetWord| {
                let files = builds[*word].iter().map(|&id| world.nodes[id].member);
                files.flat_map(Member::targets).any(|it| it.runs_on(device))
            };
            let named = builds
                .keys()
                .filter_map(|word| Some((word.distance(device)?, word)))
                .min();
            let picked = named.map(|(_, word)| word);
            // With none for this GPU they all stay, and the missing code is reported of them all.
            if let Some(picked) = picked.or_else(|| builds.keys().find(covers)).cloned() {
                self.keep_only(chosen, package, builds, Some(picked));
            }
        }
    }

    /// The sets of two or more builds among `roots`.
    fn groups<T: Ord + Clone>(
        &self,
        roots: &[NodeId],
        key: impl Fn(&Variant) -> Option<&(String, T)>,
    ) -> Vec<(PackageId, BTreeMap<T, Vec<NodeId>>)> {
        let mut groups: BTreeMap<_, BTreeMap<T, Vec<NodeId>>> = BTreeMap::new();
        for &id in roots {
            let node = &self.world.nodes[id];
            if let Some((place, build)) = key(&node.variant) {
                groups
                    .entry((node.package, place))
                    .or_default()
                    .entry(build.clone())
                    .or_default()
                    .push(id);
            }
        }
        groups
            .into_iter()
            .filter(|(_, builds)| builds.len() > 1)
            .map(|((package, _), builds)| (package, builds))
            .collect()
    }

    fn keep_only<T: Ord>(
        &mut self,
        chosen: &mut Vec<NodeId>,
        package: PackageId,
        mut builds: BTreeMap<T, Vec<NodeId>>,
        picked: Option<T>,
    ) {
        let total = builds.len();
        if let Some(kept) = picked.and_then(|picked| builds.remove(&picked)) {
            let files = words::first_of(&self.world.nodes[kept[0]].member.path, kept.len());
            self.remark(
                package,
                Finding::note(
                    codes::ALTERNATIVE_CHOSEN,
                    format!("of its {total} builds it picks {files}"),
                ),
            );
        }
        chosen.retain(|id| !builds.values().any(|others| others.contains(id)));
    }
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
