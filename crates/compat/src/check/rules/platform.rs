//! On a real machine, the operating system, CPU and glibc must fit.

use crate::check::case::Case;
use crate::check::case::Evidence;
use crate::check::codes;
use crate::check::world::Node;
use crate::{ArtifactKind, Finding, MemberKind, Platform};

fn fits(needed: &Platform, machine: &Platform) -> bool {
    needed.os() == machine.os()
        && needed
            .cpu()
            .zip(machine.cpu())
            .is_none_or(|(needed, has)| needed == has)
}

impl Case<'_> {
    /// Also drops from the roots the builds for other platforms, where there is one for this.
    pub(in crate::check) fn platform(&mut self) {
        let world = self.world;
        let platform = |id: &usize| world.nodes[*id].member.platform.as_ref();
        let Some(machine) = self.machine.platform() else {
            let files = self.roots.iter().filter_map(platform);
            if let Some(needed) = files
                .max_by_key(|it| it.glibc())
                .filter(|_| world.artifact.kind != ArtifactKind::Image)
            {
                self.remark(
                    None,
                    Finding::note(
                        codes::PLATFORM_ASSUMED,
                        format!(
                            "the machine is taken to be {needed}{}",
                            if needed.glibc().is_some() {
                                " or later"
                            } else {
                                ""
                            }
                        ),
                    ),
                );
            }
            return;
        };

        let (fitting, foreign): (Vec<usize>, Vec<usize>) = self
            .roots
            .iter()
            .filter(|id| platform(id).is_some())
            .partition(|id| platform(id).is_some_and(|it| fits(it, machine)));
        let has_own = |id: &usize| {
            fitting
                .iter()
                .any(|other| world.nodes[*other].package == world.nodes[*id].package)
        };
        let (spare, wrong): (Vec<usize>, Vec<_>) = foreign.into_iter().partition(has_own);
        self.roots.retain(|id| !spare.contains(id));
        if let Some(needed) = wrong.first().and_then(platform) {
            let nodes: Vec<_> = wrong.iter().map(|&id| &world.nodes[id]).collect();
            let finding = Finding::error(
                codes::WRONG_PLATFORM,
                format!("it is built for {needed}, and the machine is {machine}"),
            )
            .with_files(&nodes);
            self.no(
                nodes[0].package,
                finding.with_fix("install the build for this platform"),
            );
        }

        let brings_glibc = world.artifact.kind == ArtifactKind::Image
            || world
                .artifact
                .members
                .iter()
                .any(|it| !it.is_outside && it.file_name() == "libc.so.6");
        let Some(has) = machine.glibc().filter(|_| !brings_glibc) else {
            return;
        };
        // The judged files, and the plain CPU libraries of their packages.
        let packages: Vec<_> = self
            .roots
            .iter()
            .map(|&id| world.nodes[id].package)
            .filter(|&id| !world.packages[id].name().is_empty())
            .collect();
        let is_helper = |node: &&Node| {
            !node.uses_amd
                && !node.member.uses_cuda
                && node.member.kind == MemberKind::Linked
                && packages.contains(&node.package)
        };
        let judged = world
            .closure(&self.roots)
            .into_iter()
            .map(|(id, _)| &world.nodes[id]);
        let needs = |node: &Node| {
            node.member
                .platform
                .as_ref()
                .filter(|it| fits(it, machine))
                .and_then(Platform::glibc)
        };
        let too_new: Vec<_> = judged
            .chain(world.nodes.iter().filter(is_helper))
            .filter(|node| needs(node) > Some(has))
            .collect();
        if let Some((major, minor)) = too_new.iter().filter_map(|node| needs(node)).max() {
            let message = format!(
                "it needs glibc {major}.{minor}, and the machine has {}.{}",
                has.0, has.1
            );
            let finding = Finding::error(codes::WRONG_PLATFORM, message).with_files(&too_new);
            self.no(
                too_new[0].package,
                finding
                    .with_fix("run it in a container of a newer system, or build it on this one"),
            );
        }
    }
}
