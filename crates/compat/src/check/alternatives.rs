//! Packages that hold one build per ROCm release or per target, told apart by their paths.

use std::collections::{BTreeMap, BTreeSet};

use gfx_arch::Processor;
use rocm_version::ReleaseLine;

use super::case::Case;
use super::codes;
use super::world::{NodeId, PackageId};
use crate::paths::installed;
use crate::words;
use crate::{Finding, Member, MemberKind};

/// A HIP major version, with the minor where a name gives one.
type Hip = (u16, Option<u16>);

/// What a path says of the build that a file belongs to. The string is the path up to the end of
/// the telling name, less the telling word: builds that share it are alternatives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variant {
    release: Option<(String, Hip)>,
    target: Option<(String, String)>,
}

impl Variant {
    pub(super) fn of(member: &Member) -> Self {
        let path = installed(&member.path).to_ascii_lowercase();
        let release = word(&path, "rocm", |rest| {
            let digits = rest.trim_start_matches(['_', '-', 'v']);
            let len = digits
                .find(|c: char| !c.is_ascii_digit() && c != '.')
                .unwrap_or(digits.len());
            let number = digits[..len].trim_end_matches('.');
            Some((rest.len() - digits.len() + number.len(), hip_of(number)?))
        });
        let target = word(&path, "gfx", |rest| {
            let len = rest
                .find(|c: char| !c.is_ascii_alphanumeric())
                .unwrap_or(rest.len());
            rest.starts_with(|c: char| c.is_ascii_digit())
                .then(|| (len, format!("gfx{}", &rest[..len])))
        });
        // Loose code objects are a pool: all of them are there to pick from.
        Self {
            release,
            target: target.filter(|_| member.kind != MemberKind::GpuCode),
        }
    }
}

/// The first `start` in `path` whose sequel `parse` takes.
fn word<T>(
    path: &str,
    start: &str,
    parse: impl Fn(&str) -> Option<(usize, T)>,
) -> Option<(String, T)> {
    path.match_indices(start).find_map(|(index, _)| {
        let rest = &path[index + start.len()..];
        let (len, value) = parse(rest)?;
        Some((
            format!("{}*{}", &path[..index], rest[len..].split('/').next()?),
            value,
        ))
    })
}

/// `64`, `714`, `7.2` and `7` name HIP versions; `10` and `101` name ROCm 10, whose HIP is still 7.
fn hip_of(number: &str) -> Option<Hip> {
    let (major, minor) = match number.split_once('.') {
        Some((major, rest)) => (major, rest.split('.').next()?),
        None => number.split_at_checked(if number.starts_with('1') { 2 } else { 1 })?,
    };
    let (major, minor) = (
        major.parse().ok().filter(|major| *major >= 4)?,
        minor.parse().ok(),
    );
    match ReleaseLine::new(major, minor.unwrap_or(0)).hip() {
        Some(hip) if major >= 10 => Some((hip.major(), Some(hip.minor()))),
        _ => Some((major, minor)),
    }
}

/// The exact version, else the nearest lower, else the nearest higher, within the major.
fn pick(builds: &BTreeSet<Hip>, (major, minor): (u16, u16)) -> Option<Hip> {
    let same_major = || builds.iter().copied().filter(|build| build.0 == major);
    same_major()
        .rfind(|build| build.1 <= Some(minor))
        .or_else(|| same_major().next())
}

/// Whether a word such as `gfx942` or `gfx110x` names the processor.
fn names(word: &str, processor: Processor) -> bool {
    let name = processor.as_str();
    word.len() == name.len()
        && word
            .bytes()
            .zip(name.bytes())
            .all(|(a, b)| a == b || a == b'x')
}

impl Case<'_> {
    /// The roots that are left once each package has picked among its builds.
    pub(super) fn choose(&mut self) -> Vec<NodeId> {
        let world = self.world;
        let mut chosen = world.roots.clone();
        for (package, builds) in self.groups(&chosen, |variant| variant.release.as_ref()) {
            let Some(hip) = self.runtime.hip else {
                continue;
            };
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
            self.keep_only(&mut chosen, package, builds, picked);
        }
        for (package, builds) in self.groups(&chosen, |variant| variant.target.as_ref()) {
            let processor = self.target.processor();
            let covers = |ids: &Vec<NodeId>| {
                ids.iter()
                    .flat_map(|&id| world.nodes[id].member.targets())
                    .any(|it| it.runs_on(self.target))
            };
            let named = builds
                .keys()
                .find(|word| *word == processor.as_str())
                .or_else(|| builds.keys().find(|word| names(word, processor)));
            // With none for this GPU they all stay, and the missing code is reported of them all.
            if let Some(picked) = named
                .or_else(|| {
                    builds
                        .iter()
                        .find(|(_, ids)| covers(ids))
                        .map(|(word, _)| word)
                })
                .cloned()
            {
                self.keep_only(&mut chosen, package, builds, Some(picked));
            }
        }
        chosen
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

    #[test]
    fn squashed_numbers_keep_a_two_digit_minor() {
        let read = ["64", "714", "7.2.4", "7", "10", "101", "2"].map(hip_of);
        assert_eq!(
            read,
            [
                Some((6, Some(4))),
                Some((7, Some(14))),
                Some((7, Some(2))),
                Some((7, None)),
                Some((7, Some(15))),
                Some((7, Some(16))),
                None
            ]
        );
    }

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
