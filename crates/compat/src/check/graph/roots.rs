//! Which files are judged for their own sake, and with which HIP runtime.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{LinkGraph, Node, NodeId};
use crate::paths::encloses;
use crate::variant::Variant;
use crate::{ArtifactKind, MemberKind};

/// Only the files of the first rank that there is are judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Software,
    /// A ROCm install's files count through what loads them.
    Rocm,
    Unlinked,
    KernelFile,
    /// A device package is as good as the libraries that it serves.
    Served,
}

impl<'a> LinkGraph<'a> {
    pub(super) fn choose_roots(&mut self) {
        let folders = self.kernel_folders.values().flatten();
        let folders: HashSet<_> = folders.map(|it| &*it.path).collect();
        let in_kernel_folder = |node: &Node| {
            let path = &node.member.path;
            path.match_indices('/').any(|(end, _)| folders.contains(&path[..end])) || node.member.path.contains("hipsparselt/library/")
                // Those in a folder that the library passes over are no program's own either.
                || ["TensileLibrary", "Kernels.so-"].iter().any(|it| node.member.file_name().starts_with(it))
        };
        let hosts = (0..self.nodes.len()).filter(|&id| self.nodes[id].member.kpack.is_some());
        let hosts = Vec::from_iter(hosts);
        let hosts_of = |archive: &Node| -> Vec<_> {
            let names = |host: &Node| {
                host.member
                    .kpack
                    .iter()
                    .any(|it| it.target_in(&archive.member.path).is_some())
            };
            (hosts.iter().copied())
                .filter(|&host| names(&self.nodes[host]))
                .collect()
        };
        // A library that a package bundles may be opened by name, so it counts even if nothing links to it.
        let users = self
            .nodes
            .iter()
            .filter(|it| it.uses_amd && !it.is_part_of_rocm() && !it.member.is_outside)
            .filter(|it| it.member.kind != MemberKind::GpuCode || !in_kernel_folder(it));
        let users: BTreeSet<_> = users.map(|node| node.package).collect();
        let is_image = self.artifact.kind == ArtifactKind::Image;
        let is_bundled = |node: &Node| {
            node.member.rocm_install.is_none() && users.contains(&node.package) && !is_image
        };

        let mut ranked: BTreeMap<&str, BTreeMap<Rank, BTreeSet<NodeId>>> = BTreeMap::new();
        for (id, node) in self
            .nodes
            .iter()
            .enumerate()
            .take(self.artifact.members.len())
        {
            let Some(environment) = node.environment.filter(|_| node.uses_amd) else {
                continue;
            };
            let hosts = if self.archives.binary_search(&id).is_ok() {
                hosts_of(node)
            } else {
                Vec::new()
            };
            let rank = match node.member.kind {
                _ if !hosts.is_empty() => Rank::Served,
                MemberKind::GpuCode if in_kernel_folder(node) => Rank::KernelFile,
                MemberKind::Unlinked => Rank::Unlinked,
                _ if node.is_part_of_rocm() && !is_bundled(node) => Rank::Rocm,
                _ => Rank::Software,
            };
            let of_rank = ranked
                .entry(environment)
                .or_default()
                .entry(rank)
                .or_default();
            of_rank.extend(if hosts.is_empty() { vec![id] } else { hosts });
        }

        // An environment in a folder is judged as it would be alone. An install's own Python packages are not one.
        let first_in = |folder: &'a str| {
            let alike = ranked
                .range(folder..)
                .take_while(|it| it.0.starts_with(folder));
            let inside = alike.filter(|it| encloses(folder, it.0));
            inside.filter_map(|it| it.1.keys().next()).min()
        };
        let mut chosen: BTreeSet<NodeId> = BTreeSet::new();
        let first = first_in("");
        for (environment, ranks) in &ranked {
            let is_apart = |id: NodeId| {
                !is_image
                    && (self.nodes[id].member.rocm_install.is_none()
                        || self.nodes[id].is_pips_rocm())
            };
            if let Some((rank, ids)) = first_in(environment).and_then(|it| ranks.get_key_value(it))
            {
                chosen.extend(
                    ids.iter()
                        .filter(|&&id| is_apart(id) || Some(rank) == first),
                );
            }
        }
        let mut pools = BTreeMap::new();
        for id in chosen {
            let node = &mut self.nodes[id];
            node.variant = Variant::of(node.member);
            let pool = (node.package, &node.member.code, node.variant.clone());
            match (node.member.kind == MemberKind::GpuCode)
                .then(|| *pools.entry(pool).or_insert(id))
            {
                Some(first) if first != id => self.nodes[first].files += 1,
                _ => self.roots.push(id),
            }
        }
    }

    /// A file runs on torch's HIP, else on the one that it loads, else on the one that its package loads.
    pub(super) fn choose_runtimes(&mut self) {
        let runtimes = self.reaching(|it| it.is_hip_runtime());
        let users = self.reaching(|it| it.edges.iter().any(|it| it.is_hip_runtime()));
        let brought = |graph: &Self, id: NodeId| (!graph.nodes[id].is_installed).then_some(id);
        // `Some(None)` for the machine's, and `None` if it links to none.
        let hip_of = |id: NodeId| match runtimes.get(&id) {
            Some(&runtime) => Some(brought(self, runtime)),
            None => users.get(&id).map(|_| None),
        };
        let mut by_package: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &id in &self.roots {
            by_package
                .entry(self.nodes[id].package)
                .or_default()
                .push((id, hip_of(id)));
        }
        let mut torches = BTreeMap::new();
        for (package, roots) in by_package {
            // A runtime that only lies among the files is not the one that they load.
            let has_software = roots.iter().any(|it| !self.nodes[it.0].is_part_of_rocm());
            let users = roots
                .iter()
                .filter(|it| !has_software || !self.nodes[it.0].is_part_of_rocm());
            // A build for one release that brings its HIP does not speak for the package's other builds.
            let mut plain = users
                .clone()
                .filter(|it| self.nodes[it.0].variant == Variant::default());
            let all: BTreeSet<_> = users.map(|it| it.1.flatten()).collect();
            let own = plain.find_map(|it| it.1.flatten()).or(all
                .first()
                .copied()
                .flatten()
                .filter(|_| all.len() == 1));
            self.packages[package].hip = own;
            for (id, loads) in roots {
                let of_torch = self.nodes[id].torch.and_then(|torch| {
                    *torches.entry(torch).or_insert_with(|| {
                        let mut loaded = self.closure(&self.torch_files(torch)).into_iter();
                        brought(self, loaded.find(|it| self.nodes[it.0].is_hip_runtime())?.0)
                    })
                });
                self.packages[package].hip = of_torch.or(self.packages[package].hip);
                self.nodes[id].hip = of_torch.or(loads.unwrap_or(own));
            }
        }
    }
}
