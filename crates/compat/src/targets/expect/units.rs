//! Splitting an artifact into the things that should each hold the whole list.

use std::collections::{BTreeMap, BTreeSet};

use gfx_arch::TargetId;

use crate::{Artifact, CodeRole, GpuCode, Member, variant};

pub(super) type Targets = BTreeSet<TargetId>;

/// A library, or a set of files from which one is picked for the device.
#[derive(Default)]
pub(super) struct Unit {
    /// Its path, or a description.
    pub(super) name: String,
    /// Each set of targets that a bundle holds, and how many bundles do.
    pub(super) bundles: BTreeMap<Targets, usize>,
    /// Its builds, if there is one for each target.
    pub(super) alternatives: Vec<(String, Targets)>,
    /// Why the program may manage without this code on some GPUs.
    pub(super) optional: Option<&'static str>,
    /// What else could explain a gap.
    pub(super) caveat: Option<&'static str>,
}

impl Unit {
    fn new(name: impl Into<String>, bundles: impl IntoIterator<Item = (Targets, usize)>) -> Self {
        let mut unit = Self {
            name: name.into(),
            ..Self::default()
        };
        for (targets, count) in bundles {
            *unit.bundles.entry(targets).or_default() += count;
        }
        unit
    }

    pub(super) fn targets(&self) -> Targets {
        self.bundles.keys().flatten().copied().collect()
    }
}

pub(super) fn of(artifact: &Artifact) -> Vec<Unit> {
    let members: Vec<_> = artifact
        .members
        .iter()
        .filter(|it| !it.is_outside)
        .collect();
    let mut units = libraries(&members);
    units.extend(kpacks(&members));
    for package in BTreeSet::from_iter(members.iter().map(|it| it.package)) {
        let members: Vec<_> = members
            .iter()
            .copied()
            .filter(|it| it.package == package)
            .collect();
        let has_sources = artifact
            .packages
            .get(package)
            .is_some_and(|it| it.has_kernel_sources);
        units.extend(pool(&members, &CodeRole::Pool, has_sources));
        units.extend(pool(&members, &CodeRole::Aotriton, has_sources));
    }
    units
}

fn with_role<'a>(member: &'a Member, role: &'a CodeRole) -> impl Iterator<Item = &'a GpuCode> {
    member.code.iter().filter(move |code| code.role == *role)
}

/// Files with bundles. Those whose paths differ only in a target's name make one unit.
fn libraries(members: &[&Member]) -> Vec<Unit> {
    let mut groups: BTreeMap<_, Vec<Unit>> = BTreeMap::new();
    for member in members {
        let code = || with_role(member, &CodeRole::Bundle);
        if code().next().is_none() {
            continue;
        }
        let mut unit = Unit::new(
            &member.path,
            code().map(|it| (it.targets().collect(), it.count)),
        );
        if code().any(|it| it.objects.is_empty() || it.objects.iter().any(|it| it.target.is_none()))
        {
            unit.caveat = Some("it also has code whose target or format is newer than known");
        }
        groups
            .entry(without_targets(&member.path))
            .or_default()
            .push(unit);
    }
    let merge = |(pattern, mut builds): (String, Vec<Unit>)| {
        if builds.len() == 1 {
            return builds.remove(0);
        }
        Unit {
            alternatives: builds
                .iter()
                .map(|it| (it.name.clone(), it.targets()))
                .collect(),
            ..Unit::new(pattern, [(reachable(&builds), 1)])
        }
    };
    groups.into_iter().map(merge).collect()
}

/// The targets of the builds, less those whose GPU would pick another build by its name.
fn reachable(builds: &[Unit]) -> Targets {
    let describe = |build: &Unit| (variant::targets(&build.name).pop(), build.targets());
    let builds: Vec<_> = builds.iter().map(describe).collect();
    let is_reached = |&target: &TargetId| {
        let ranked = builds.iter().map(|(word, held)| {
            let distance = word.as_ref().and_then(|(_, word)| word.distance(target));
            (distance.unwrap_or(u8::MAX), !held.contains(&target))
        });
        ranked.min().is_some_and(|(_, lacks)| !lacks)
    };
    let all: Targets = builds.iter().flat_map(|(_, held)| held).copied().collect();
    all.into_iter().filter(is_reached).collect()
}

/// `lib/gfx90a/libk_gfx90a.so` as `lib/gfx*/libk_gfx*.so`.
fn without_targets(path: &str) -> String {
    let mut pattern = path.to_owned();
    for (range, _) in variant::targets(path).into_iter().rev() {
        pattern.replace_range(range, "gfx*");
    }
    pattern
}

/// Libraries whose bundles were moved into archives, and archives whose library is not here.
fn kpacks(members: &[&Member]) -> Vec<Unit> {
    let is_kpack = |code: &GpuCode| matches!(code.role, CodeRole::Kpack(_));
    let archives = members
        .iter()
        .copied()
        .filter(|it| it.code.iter().any(is_kpack));
    let archives: Vec<_> = archives.collect();
    let mut unclaimed = targets_by_key(archives.iter().copied());
    let mut units = Vec::new();
    for (member, lookup) in members
        .iter()
        .filter_map(|it| Some((it, it.kpack.as_ref()?)))
    {
        let is_found = |archive: &&Member| lookup.target_in(&archive.path).is_some();
        let by_key = targets_by_key(archives.iter().copied().filter(is_found));
        let bundle = |key: &String| (by_key.get(key.as_str()).cloned().unwrap_or_default(), 1);
        units.push(Unit {
            caveat: Some(
                "its code is in kpack archives: check a folder that has them installed beside it",
            ),
            ..Unit::new(&member.path, lookup.keys.iter().map(bundle))
        });
        for key in &lookup.keys {
            unclaimed.remove(key.as_str());
        }
    }
    if !unclaimed.is_empty() {
        units.push(Unit::new(
            "the set of kpack archives",
            unclaimed.into_values().map(|it| (it, 1)),
        ));
    }
    units
}

fn targets_by_key<'a>(archives: impl Iterator<Item = &'a Member>) -> BTreeMap<&'a str, Targets> {
    let mut by_key: BTreeMap<&str, Targets> = BTreeMap::new();
    for code in archives.flat_map(|it| &it.code) {
        if let CodeRole::Kpack(key) = &code.role {
            by_key.entry(key).or_default().extend(code.targets());
        }
    }
    by_key
}

/// One package's code objects that are picked from at run time.
fn pool(members: &[&Member], role: &CodeRole, has_sources: bool) -> Option<Unit> {
    let holders: Vec<_> = members
        .iter()
        .filter(|it| with_role(it, role).next().is_some())
        .collect();
    let name = match holders[..] {
        [] => return None,
        [only] if only.code.iter().all(|code| code.role == *role) => only.path.clone(),
        [only] => format!("the set of code objects in {}", only.path),
        [first, ..] => format!("the set of {} files such as {}", holders.len(), first.path),
    };
    let targets = holders
        .iter()
        .flat_map(|it| with_role(it, role))
        .flat_map(GpuCode::targets);
    let is_library =
        |it: &&Member| it.kpack.is_some() || with_role(it, &CodeRole::Bundle).next().is_some();
    let optional = if members.iter().any(is_library) {
        Some("such code is picked at run time, and is often meant for only some GPUs")
    } else {
        has_sources.then_some("the package also ships kernel sources, which it may compile")
    };
    Some(Unit {
        optional,
        ..Unit::new(name, [(targets.collect(), 1)])
    })
}
