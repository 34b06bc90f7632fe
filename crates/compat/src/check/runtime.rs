//! The HIP runtime that would be loaded, and what is known of its release.

use rocm_version::{ReleaseLine, RocmVersion};

use super::graph::{LinkGraph, NodeId};
use crate::fitness::Releases;
use crate::{InstalledRocm, Rocm};

pub(super) struct Runtime {
    /// `ROCm 7.2`, or what else to call it in a sentence.
    pub(super) label: String,
    pub(super) releases: Releases,
    /// Its HIP major and minor number.
    pub(super) hip: Option<(u16, u16)>,
    /// The file, if the software brings it or the loader finds it outside the machine's ROCm.
    pub(super) node: Option<NodeId>,
}

/// What to call the machine's ROCm.
pub(super) fn label(rocm: &Rocm) -> String {
    match rocm {
        Rocm::Release(version) => format!("ROCm {version}"),
        Rocm::Installed(InstalledRocm {
            version: Some(version),
            root,
            ..
        }) => format!("ROCm {version} at {root}"),
        Rocm::Installed(InstalledRocm { root, .. }) => format!("the ROCm at {root}"),
        Rocm::Any | Rocm::Missing => "this machine".to_owned(),
    }
}

impl Runtime {
    /// The one in the file `node`, or else the machine's.
    pub(super) fn new(graph: &LinkGraph, node: Option<NodeId>, rocm: &Rocm) -> Self {
        let (label, releases, stated) = match (node.map(|id| &graph.nodes[id]), rocm) {
            (Some(node), _) => {
                let (member, package) = (node.member, graph.packages[node.package].package);
                let version = member.rocm_install.flatten().or(package.rocm);
                let soname = member.names.first().map(String::as_str);
                let releases =
                    Releases::of_own(version, package.hip, soname, &member.hip_symbol_versions);
                let label = match version.or(releases.single()) {
                    Some(version) => format!("the ROCm {version} of {}", member.path),
                    None => member.path.clone(),
                };
                (label, releases, package.hip)
            }
            (None, Rocm::Installed(install)) => (label(rocm), Releases::of(rocm), install.hip),
            (None, _) => (label(rocm), Releases::of(rocm), None),
        };
        let of_release = |release: &RocmVersion| match release.hip() {
            Some(hip) => (hip.major(), hip.minor()),
            // A release past the tables is taken to keep the newest HIP.
            None if release.is_newer_than_known() => ReleaseLine::newest()
                .hip()
                .map_or((0, 0), |hip| (hip.major(), u16::MAX)),
            None => (release.major(), release.minor()),
        };
        let stated = stated.map(|hip| (hip.major(), hip.minor()));
        Self {
            label,
            hip: stated.or_else(|| releases.possible().first().map(of_release)),
            releases,
            node,
        }
    }
}
