//! The operating system, CPU, wheel tags and system libraries must fit, as far as they are known.

mod tags;
mod versions;

use std::collections::BTreeSet;

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{Node, NodeId, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::{ArtifactKind, Finding, Found, MemberKind, Platform};

const LIBC: &str = "libc.so.6";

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
    let loaded = loaded(at, roots);
    let machine = at.machine.platform();
    let is_image = at.graph.artifact.kind == ArtifactKind::Image;
    let mut entries = Vec::from_iter(machine.and_then(|it| foreign(at, roots, it)));
    let too_old = match machine.and_then(Platform::glibc) {
        _ if is_image => without_glibc(at, &loaded, "image"),
        None if machine.is_some_and(Platform::is_musl) => without_glibc(at, &loaded, "machine"),
        has => has.and_then(|has| glibc(at, &loaded, has)),
    };
    let has_said_glibc = too_old.is_some();
    entries.extend(too_old);
    match machine {
        Some(machine) if entries.is_empty() => entries.extend(tags::judge(at, roots, machine)),
        None if !is_image => entries.extend(assumed(at, roots)),
        _ => {}
    }
    entries.extend(versions::judge(at, &loaded, has_said_glibc));
    entries
}

/// The judged files and the plain CPU libraries of their packages, with what they load that matters.
fn loaded<'a>(at: &Evaluation<'a>, roots: &[NodeId]) -> Vec<(&'a Node<'a>, PackageId)> {
    let graph = at.graph;
    let packages = roots.iter().map(|&id| graph.nodes[id].package);
    let packages: BTreeSet<_> = packages
        .filter(|&id| !graph.packages[id].name().is_empty())
        .collect();
    let is_helper = |&id: &NodeId| {
        let node = &graph.nodes[id];
        !node.uses_amd
            && !node.member.uses_cuda
            && node.member.kind == MemberKind::Linked
            && packages.contains(&node.package)
            && fits(at, node) != Some(false)
    };
    let helpers = (0..graph.nodes.len()).filter(is_helper);
    let all = graph.closure(&Vec::from_iter(roots.iter().copied().chain(helpers)));
    let node = |(id, package)| (&graph.nodes[id], package);
    all.into_iter().map(node).collect()
}

/// Says what a machine that only flags describe is taken to be.
fn assumed(at: &Evaluation, roots: &[NodeId]) -> Option<Entry> {
    let nodes = roots.iter().map(|&id| &at.graph.nodes[id]);
    let platforms = nodes.filter_map(|it| it.member.platform.as_ref());
    let mut needed = platforms.max_by_key(|it| it.glibc())?.clone();
    let mut later = "";
    if let Some((major, minor)) = needed.glibc().max(tags::glibc(at, roots)) {
        (needed, later) = (needed.with_glibc(major, minor), " or later");
    }
    let message = format!("the machine is taken to be {needed}{later}");
    let finding = Finding::note(codes::PLATFORM_ASSUMED, message);
    Some(Entry::remark(None, finding))
}

fn foreign(at: &Evaluation, roots: &[NodeId], machine: &Platform) -> Option<Entry> {
    let nodes = roots.iter().map(|&id| &at.graph.nodes[id]);
    let wrong: Vec<_> = nodes.filter(|it| fits(at, it) == Some(false)).collect();
    let needed = wrong.first()?.member.platform.as_ref()?;
    let message = format!("it is built for {needed}, and the machine is {machine}");
    let finding = Finding::error(codes::WRONG_PLATFORM, message).with_files(&wrong);
    Some(Entry::no(
        wrong[0].package,
        finding.with_fix("install the build for this platform"),
    ))
}

/// Nix keeps glibc in a folder that only its own loader knows of, so one anywhere counts.
fn brings_glibc(at: &Evaluation) -> bool {
    let mut members = at.graph.artifact.members.iter();
    members.any(|it| !it.is_outside && it.names.iter().any(|name| name == LIBC))
}

/// For a `system` that is seen whole, so that a C library that it lacks is not just out of sight.
fn without_glibc(at: &Evaluation, loaded: &[(&Node, PackageId)], system: &str) -> Option<Entry> {
    let is_unmet = |it: &&(&Node, PackageId)| {
        let mut edges = it.0.edges.iter();
        edges.any(|it| it.found == Found::Nowhere && it.need.name == LIBC)
    };
    let (users, packages): (Vec<_>, Vec<_>) = loaded.iter().filter(is_unmet).copied().unzip();
    let package = *packages.first().filter(|_| !brings_glibc(at))?;
    let message = format!("it needs glibc, and the {system} has no {LIBC}");
    let finding = Finding::error(codes::WRONG_PLATFORM, message)
        .with_files(&users)
        .with_fix("run it in an image whose base has glibc, such as Debian or Ubuntu");
    Some(Entry::no(package, finding))
}

fn glibc(at: &Evaluation, loaded: &[(&Node, PackageId)], has: (u16, u16)) -> Option<Entry> {
    let needs = |node: &Node| {
        let needed = node.member.platform.as_ref()?.glibc();
        needed.filter(|_| fits(at, node) == Some(true))
    };
    let too_new = loaded.iter().filter(|it| needs(it.0) > Some(has));
    let (too_new, packages): (Vec<_>, Vec<_>) = too_new.copied().unzip();
    let newest = too_new.iter().filter_map(|node| needs(node)).max();
    let (major, minor) = newest.filter(|_| !brings_glibc(at))?;
    let message = format!(
        "it needs glibc {major}.{minor}, and the machine has {}.{}",
        has.0, has.1
    );
    let finding = Finding::error(codes::WRONG_PLATFORM, message).with_files(&too_new);
    Some(Entry::no(
        packages[0],
        finding.with_fix(versions::NEWER_SYSTEM),
    ))
}
