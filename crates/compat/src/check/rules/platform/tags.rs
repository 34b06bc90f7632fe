//! pip installs a wheel only if one of the platform tags in its file name fits.

use std::collections::BTreeMap;

use crate::check::codes;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{NodeId, PackageId};
use crate::check::outcome::Entry;
use crate::{ArtifactKind, Finding, Platform};

/// The platform tags of the wheel at `path`, joined by dots; `None` if that is no wheel's name.
fn of_name(path: &str) -> Option<&str> {
    let stem = path.rsplit(['/', '\\']).next()?.strip_suffix(".whl")?;
    let parts: Vec<_> = stem.split('-').collect();
    let is_numbered = |it: &str| it.starts_with(|c: char| c.is_ascii_digit());
    match parts[..] {
        [_, version, _, _, tags] | [_, version, _, _, _, tags] if is_numbered(version) => {
            Some(tags)
        }
        _ => None,
    }
}

/// The tags of the wheel that was given, or of each wheel in a folder that a judged file lies in.
fn wheels<'a>(at: &Evaluation<'a>, roots: &[NodeId]) -> BTreeMap<Option<PackageId>, &'a str> {
    let graph = at.graph;
    if graph.artifact.kind == ArtifactKind::Wheel {
        return BTreeMap::from_iter(of_name(&graph.artifact.path).map(|it| (None, it)));
    }
    let around = |&id: &NodeId| {
        let (node, path) = (&graph.nodes[id], &graph.nodes[id].member.path);
        let end = path.rfind(".whl/")? + ".whl".len();
        Some((Some(node.package), of_name(&path[..end])?))
    };
    roots.iter().filter_map(around).collect()
}

/// The oldest glibc on which pip installs them all.
pub(super) fn glibc(at: &Evaluation, roots: &[NodeId]) -> Option<(u16, u16)> {
    let oldest = |tags: &str| tags.split('.').map(Platform::glibc_of_tag).min()?;
    wheels(at, roots).into_values().filter_map(oldest).max()
}

pub(super) fn judge(at: &Evaluation, roots: &[NodeId], machine: &Platform) -> Vec<Entry> {
    let is_refused = |tags: &str| {
        let tags = tags.to_ascii_lowercase();
        tags.split('.').all(|it| machine.refuses_tag(it))
    };
    let entry = |(package, tags): (Option<PackageId>, &str)| {
        let message = format!("pip refuses a wheel for {tags}, as the machine is {machine}");
        let finding = Finding::error(codes::WRONG_PLATFORM, message)
            .with_evidence("pip goes by the tag in the file's name, whatever its files need")
            .with_fix("install a wheel for this platform, or run it in a container of a system that fits the tag");
        Entry::no(package, finding)
    };
    let wheels = wheels(at, roots).into_iter();
    wheels.filter(|it| is_refused(it.1)).map(entry).collect()
}
