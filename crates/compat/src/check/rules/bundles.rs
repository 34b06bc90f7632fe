//! Every bundle that HIP registers needs code for the device, in the library or in a kpack archive.

use gfx_arch::TargetId;

use super::guards::is_optional;
use super::selection::{Demands, Pick};
use crate::check::case::Evidence;
use crate::check::case::{Case, Group};
use crate::check::world::{Node, PackageId};
use crate::check::{Verdict, codes};
use crate::knowledge::GuardedBundles;
use crate::words;
use crate::{ArtifactKind, CodeRole, Finding, GpuCode, KpackLookup};

/// How many of one library's bundles have code for the device.
#[derive(Default)]
struct Tally {
    covered: usize,
    undecided: usize,
    /// The targets of the bundles that have none, and how many such bundles there are.
    gaps: Vec<(Vec<TargetId>, usize)>,
}

impl Tally {
    fn built_for(&self) -> impl Iterator<Item = TargetId> {
        self.gaps.iter().flat_map(|(targets, _)| targets).copied()
    }
}

impl<'a> Case<'a> {
    pub(in crate::check) fn bundles(&mut self, group: &Group<'a>) {
        let mut demands = Demands::default();
        let (mut bare, mut built, mut unpacked) = (Vec::new(), Vec::new(), Vec::new());
        let is_alone =
            self.roots.len() == 1 && group.nodes.iter().all(|node| node.library.is_some());
        for &node in group
            .nodes
            .iter()
            .filter(|node| !node.library.is_some_and(is_optional) || is_alone)
        {
            let tally = match &node.member.kpack {
                Some(lookup) => self.tally_archives(node, lookup, &mut demands),
                None => self.tally_own(node, &mut demands),
            };
            if tally.gaps.is_empty() {
                continue;
            }
            let name = node.member.file_name();
            if let Some(finding) = node.library.and_then(|library| self.excuse(library, name)) {
                self.remark(group.package, finding.with_files(&[node]));
            } else if tally.covered + tally.undecided > 0 {
                self.partial(group.package, node, &tally);
            } else if node.member.kpack.is_some() {
                unpacked.push((node, tally));
            } else {
                bare.push(node);
                built.extend(tally.built_for());
            }
        }
        if !bare.is_empty() {
            let wanted = self.wanted(&built);
            let message = format!(
                "{} no code for {wanted}",
                words::count(bare.len(), "library holds", "libraries hold")
            );
            let finding = Finding::error(codes::NO_CODE_FOR_TARGET, message).with_files(&bare);
            self.no(
                group.package,
                finding
                    .with_evidence(format!("built for: {}", words::list(built)))
                    .with_fix(format!("install or build one for {wanted}")),
            );
        }
        if !unpacked.is_empty() {
            self.missing_archives(group.package, &unpacked);
        }
        self.meet(group.package, demands);
    }

    fn tally_own(&self, node: &'a Node<'a>, demands: &mut Demands<'a>) -> Tally {
        let mut tally = Tally::default();
        for code in node
            .member
            .code
            .iter()
            .filter(|code| code.role == CodeRole::Bundle)
        {
            match demands.pick(node, code, self.target) {
                Pick::Code(_) => tally.covered += code.count.max(1),
                Pick::Nothing => tally
                    .gaps
                    .push((code.targets().collect(), code.count.max(1))),
                Pick::Undecided(reason) => {
                    tally.undecided += code.count.max(1);
                    demands.doubt(node, reason);
                }
            }
        }
        tally
    }

    fn tally_archives(
        &self,
        node: &'a Node<'a>,
        lookup: &KpackLookup,
        demands: &mut Demands<'a>,
    ) -> Tally {
        // Each entry, and whether the loader opens its archive for this device.
        let mut entries: std::collections::BTreeMap<&str, Vec<(&GpuCode, bool)>> =
            Default::default();
        for archive in self
            .world
            .archives
            .iter()
            .map(|&id| self.world.nodes[id].member)
        {
            let Some(named) = lookup.target_in(&archive.path) else {
                continue;
            };
            let is_opened = named.is_empty()
                || named
                    .parse::<TargetId>()
                    .is_ok_and(|target| target.runs_on(self.target));
            for code in &archive.code {
                if let CodeRole::Kpack(key) = &code.role {
                    entries.entry(key).or_default().push((code, is_opened));
                }
            }
        }
        let mut tally = Tally::default();
        for key in &lookup.keys {
            let entries = entries.get(key.as_str()).map_or(&[][..], Vec::as_slice);
            if entries.iter().any(|(code, is_opened)| {
                *is_opened && matches!(demands.pick(node, code, self.target), Pick::Code(_))
            }) {
                tally.covered += 1;
            } else {
                tally.gaps.push((
                    entries
                        .iter()
                        .flat_map(|(code, _)| code.targets())
                        .collect(),
                    1,
                ));
            }
        }
        tally
    }

    fn partial(&mut self, package: PackageId, node: &Node, tally: &Tally) {
        let guard = |(targets, _): &(Vec<TargetId>, usize)| {
            let processors: Vec<_> = targets.iter().map(|target| target.processor()).collect();
            let names: Vec<_> = processors
                .iter()
                .map(|processor| processor.as_str())
                .collect();
            GuardedBundles::find(node.member.file_name(), &names)
                .filter(|row| !row.admits(self.target.processor().as_str()))
        };
        let guards: Option<Vec<_>> = tally.gaps.iter().map(guard).collect();
        let missing: usize = tally.gaps.iter().map(|(_, count)| count).sum();
        let total = missing + tally.covered + tally.undecided;
        let message = format!(
            "{missing} of {total} bundles in {} {} no code for {}",
            node.member.file_name(),
            if missing == 1 { "has" } else { "have" },
            self.target.processor()
        );
        let finding = |code| {
            let finding = Finding::note(code, &message).with_files(&[node]);
            match tally.built_for().next() {
                Some(_) => finding.with_evidence(format!("those are built for: {}", words::list(tally.built_for()))),
                None => finding.with_evidence("no kpack archive that was read holds them: they are for other GPUs, or in a device package that is missing"),
            }
        };
        match guards.as_deref() {
            Some([guard, ..]) => {
                let finding = finding(codes::GUARDED_CODE)
                    .with_evidence(format!("they are {}", guard.what()));
                let finding = guard
                    .basis()
                    .caveat(guard.source())
                    .into_iter()
                    .fold(finding, Finding::with_evidence);
                self.remark(package, finding);
            }
            _ => {
                let finding = finding(codes::PARTIAL_COVERAGE)
                    .with_fix("try it: it fails only if it launches a kernel from such a bundle");
                self.unknown(package, finding);
            }
        }
    }

    fn missing_archives(&mut self, package: PackageId, hosts: &[(&Node, Tally)]) {
        let processor = self.target.processor();
        let nodes: Vec<_> = hosts.iter().map(|(node, _)| *node).collect();
        let built: Vec<_> = hosts
            .iter()
            .flat_map(|(_, tally)| tally.built_for())
            .collect();
        let message = format!(
            "{} no kpack archive for {processor}",
            words::count(nodes.len(), "library has", "libraries have")
        );
        let mut finding = Finding::error(codes::MISSING_DEVICE_PACKAGE, message).with_files(&nodes);
        if let Some(path) = nodes[0]
            .member
            .kpack
            .as_ref()
            .and_then(|lookup| lookup.paths.first())
        {
            finding = finding.with_evidence(format!(
                "looked for: {}",
                path.replace("@GFXARCH@", processor.as_str())
            ));
        }
        if !built.is_empty() {
            finding =
                finding.with_evidence(format!("there are archives for: {}", words::list(&built)));
        }
        let owner = self.world.packages[nodes[0].package].name();
        let wanted = match owner {
            "" => format!("the device package for {processor}"),
            _ if owner.starts_with("rocm") => format!("rocm-sdk-device-{processor}"),
            _ => format!("amd-{owner}-device-{processor}"),
        };
        let placeholder = self
            .world
            .packages
            .iter()
            .find(|it| it.name() == wanted)
            .and_then(|it| it.label());
        if let Some(label) = &placeholder {
            finding = finding.with_evidence(format!(
                "{label} is there, but holds no code for it (PyPI has only placeholders)"
            ));
        }
        // An installed tree is complete. A lone host package may just have been named without its device package.
        let is_complete = matches!(
            self.world.artifact.kind,
            ArtifactKind::Folder | ArtifactKind::Image
        ) || !built.is_empty()
            || placeholder.is_some();
        let (verdict, fix) = if is_complete {
            (
                Verdict::No,
                format!("install {wanted}, from the index that the library came from"),
            )
        } else {
            (
                Verdict::Unknown,
                format!("name {wanted} too, to have them judged together"),
            )
        };
        self.add(verdict, package, finding.with_fix(fix));
    }
}

#[cfg(test)]
mod tests {
    use crate::{Artifact, CodeRole, GpuCode, Machine, Member, Verdict};

    #[test]
    fn a_guard_does_not_excuse_a_gpu_that_it_lets_through() {
        let bundle = |list: &str| {
            GpuCode::new(
                CodeRole::Bundle,
                &list.parse::<gfx_arch::TargetList>().unwrap(),
            )
        };
        let torch = [Artifact {
            members: vec![Member {
                path: "libtorch_hip.so".to_owned(),
                code: vec![bundle("gfx90a gfx942 gfx1100"), bundle("gfx942")],
                ..Member::default()
            }],
            ..Artifact::default()
        }];
        for (gpu, verdict) in [("gfx1100", Verdict::Yes), ("gfx90a", Verdict::Unknown)] {
            let machine = Machine::default().with_devices([gpu.parse::<gfx_arch::Gpu>().unwrap()]);
            assert_eq!(crate::check(&torch, &machine).verdict(), verdict, "{gpu}");
        }
    }
}
