//! On a real machine, the operating system, CPU and glibc must fit.

use std::collections::BTreeSet;

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{Node, NodeId};
use crate::check::outcome::{Entry, Evidence};
use crate::{ArtifactKind, Finding, MemberKind, Platform};

/// Whether a file is for the machine's system and CPU; `None` if either has no platform.
fn fits(at: &Evaluation, node: &Node) -> Option<bool> {
    let (needed, machine) = (node.member.platform.as_ref()?, at.machine.platform()?);
    Some(
        needed.os() == machine.os()
            && needed
                .cpu()
                .zip(machine.cpu())
                .is_none_or(|(needed, has)| needed == has),
    )
}

/// Drops the builds for other platforms, where their package has one for this.
pub(super) fn without_spares(at: &Evaluation, mut roots: Vec<NodeId>) -> Vec<NodeId> {
    let nodes = &at.graph.nodes;
    let fitting = roots
        .iter()
        .filter(|&&id| fits(at, &nodes[id]) == Some(true));
    let served: BTreeSet<_> = fitting.map(|&id| nodes[id].package).collect();
    roots.retain(|&id| fits(at, &nodes[id]) != Some(false) || !served.contains(&nodes[id].package));
    roots
}

pub(super) fn judge(at: &Evaluation, roots: &[NodeId]) -> Vec<Entry> {
    let nodes = roots.iter().map(|&id| &at.graph.nodes[id]);
    let Some(machine) = at.machine.platform() else {
        let needed = nodes
            .filter_map(|it| it.member.platform.as_ref())
            .max_by_key(|it| it.glibc());
        let note = |needed: &Platform| {
            let later = if needed.glibc().is_some() {
                " or later"
            } else {
                ""
            };
            let message = format!("the machine is taken to be {needed}{later}");
            Entry::remark(None, Finding::note(codes::PLATFORM_ASSUMED, message))
        };
        return Vec::from_iter(
            needed
                .filter(|_| at.graph.artifact.kind != ArtifactKind::Image)
                .map(note),
        );
    };
    let wrong: Vec<_> = nodes.filter(|it| fits(at, it) == Some(false)).collect();
    let foreign = wrong
        .first()
        .and_then(|it| it.member.platform.as_ref())
        .map(|needed| {
            let message = format!("it is built for {needed}, and the machine is {machine}");
            let finding = Finding::error(codes::WRONG_PLATFORM, message).with_files(&wrong);
            Entry::no(
                wrong[0].package,
                finding.with_fix("install the build for this platform"),
            )
        });
    foreign
        .into_iter()
        .chain(machine.glibc().and_then(|has| glibc(at, roots, has)))
        .collect()
}

fn glibc(at: &Evaluation, roots: &[NodeId], has: (u16, u16)) -> Option<Entry> {
    let graph = at.graph;
    let mut members = graph.artifact.members.iter();
    if graph.artifact.kind == ArtifactKind::Image
        || members.any(|it| !it.is_outside && it.file_name() == "libc.so.6")
    {
        return None;
    }
    // The judged files, and the plain CPU libraries of their packages.
    let packages = roots.iter().map(|&id| graph.nodes[id].package);
    let packages: BTreeSet<_> = packages
        .filter(|&id| !graph.packages[id].name().is_empty())
        .collect();
    let is_helper = |node: &&Node| {
        !node.uses_amd
            && !node.member.uses_cuda
            && node.member.kind == MemberKind::Linked
            && packages.contains(&node.package)
    };
    let judged = graph
        .closure(roots)
        .into_iter()
        .map(|(id, package)| (&graph.nodes[id], package));
    let helpers = graph
        .nodes
        .iter()
        .filter(is_helper)
        .map(|node| (node, node.package));
    let needs = |node: &Node| {
        node.member
            .platform
            .as_ref()?
            .glibc()
            .filter(|_| fits(at, node) == Some(true))
    };
    let (too_new, packages): (Vec<_>, Vec<_>) = judged
        .chain(helpers)
        .filter(|it| needs(it.0) > Some(has))
        .unzip();
    let (major, minor) = too_new.iter().filter_map(|node| needs(node)).max()?;
    let message = format!(
        "it needs glibc {major}.{minor}, and the machine has {}.{}",
        has.0, has.1
    );
    let finding = Finding::error(codes::WRONG_PLATFORM, message).with_files(&too_new);
    Some(Entry::no(
        packages[0],
        finding.with_fix("run it in a container of a newer system, or build it on this one"),
    ))
}
