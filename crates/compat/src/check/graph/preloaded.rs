//! What a process has loaded by hand before a file's needs are looked for.
//!
//! Python packages open their libraries by path, after which the loader takes a name for enough. That
//! holds within one environment only, and across the wheels that are given together.

use std::collections::HashMap;

use super::{Edge, LinkGraph, Node, NodeId, Owner};
use crate::paths::encloses;
use crate::{ArtifactKind, Found, MemberKind};

fn is_torch_library(name: &str) -> bool {
    let name = name.trim_start_matches("lib");
    ["torch.", "torch_", "c10.", "c10_"]
        .iter()
        .any(|start| name.starts_with(start))
}

impl<'a> LinkGraph<'a> {
    /// Gives each need its provider. The nodes from `first_summary` on stand for the install's libraries.
    pub(super) fn link(&mut self, first_summary: NodeId) {
        self.join_torch();
        let mut by_name: HashMap<String, Vec<NodeId>> = HashMap::new();
        for (id, node) in self.nodes.iter().enumerate() {
            if node.member.kind == MemberKind::Linked
                && (!node.member.is_outside || id >= first_summary)
            {
                for name in &node.member.names {
                    by_name
                        .entry(name.to_ascii_lowercase())
                        .or_default()
                        .push(id);
                }
            }
        }
        let has_pips_rocm = self
            .nodes
            .iter()
            .any(|it| it.is_pips_rocm() && !it.member.is_outside);
        let mut copies = HashMap::new();
        let mut id = 0;
        while id < self.nodes.len() {
            for index in 0..self.nodes[id].edges.len() {
                let node = &self.nodes[id];
                let mut edge = node.edges[index];
                let candidates = by_name.get(&edge.need.name.to_ascii_lowercase());
                (edge.provider, edge.nearby) =
                    self.provider(node, &edge, candidates.map_or(&[], Vec::as_slice));
                // An outside file gets what its loader's process holds, so each such process has a copy.
                let (environment, torch) = (node.environment, node.torch);
                if let Some(provider) = edge.provider
                    && self.nodes[provider].member.is_outside
                    && (torch.is_some() || has_pips_rocm && environment.is_some())
                {
                    edge.provider = Some(
                        *copies
                            .entry((provider, environment, torch))
                            .or_insert_with(|| {
                                self.nodes.push(Node {
                                    environment,
                                    torch,
                                    ..self.nodes[provider].clone()
                                });
                                self.nodes.len() - 1
                            }),
                    );
                }
                self.nodes[id].edges[index] = edge;
            }
            id += 1;
        }
        self.mark();
    }

    /// What is installed beside torch is taken to be imported with it, whatever its metadata says.
    /// So is a file that links to torch, if it is in no environment or may borrow one.
    fn join_torch(&mut self) {
        let all = self.packages.iter().enumerate();
        let torches: Vec<_> = all.filter(|(_, it)| it.name() == "torch").collect();
        let torch_of = |node: &Node| {
            let owner = &self.packages[node.package];
            let links = || node.edges.iter().any(|it| is_torch_library(&it.need.name));
            let find =
                |test: &dyn Fn(&Owner) -> bool| torches.iter().find(|it| test(it.1)).map(|it| it.0);
            match node.environment? {
                _ if owner.name() == "torch" => Some(node.package),
                _ if node.is_program() => None,
                environment => find(&|it| it.package.environment == environment).or_else(|| {
                    find(&|it| {
                        links()
                            && (encloses(environment, &it.package.environment)
                                || self.may_borrow(owner, it))
                    })
                }),
            }
        };
        let found: Vec<_> = self.nodes.iter().map(torch_of).collect();
        self.nodes
            .iter_mut()
            .zip(found)
            .for_each(|(node, torch)| node.torch = torch);
    }

    /// The file that `node` gets for a need, and failing that, one that lies nearby.
    fn provider(
        &self,
        node: &Node,
        edge: &Edge,
        candidates: &[NodeId],
    ) -> (Option<NodeId>, Option<NodeId>) {
        let cpu = |it: &Node<'a>| it.member.platform.as_ref().map(|it| it.cpu());
        let own_cpu = node.member.platform.as_ref().map(|it| it.cpu());
        let find = |test: &dyn Fn(&Node) -> bool| {
            let fits = |it: &Node<'a>| !it.member.is_outside && cpu(it) == own_cpu && test(it);
            // Among several builds, the nearest.
            let shared = |it: &NodeId| {
                let pairs = self.nodes[*it]
                    .member
                    .path
                    .bytes()
                    .zip(node.member.path.bytes());
                pairs.take_while(|(a, b)| a == b).count()
            };
            candidates
                .iter()
                .copied()
                .filter(|&it| fits(&self.nodes[it]))
                .rev()
                .max_by_key(shared)
        };
        let name = |it: &Node| self.packages[it.package].name();
        let is_beside = |it: &Node| it.environment == node.environment;
        let searched = match edge.found {
            Found::Member(id) => Some(id),
            _ => None,
        };

        // `import torch` comes first, and so does pip's ROCm, ahead of the machine's.
        let is_inside = searched.is_some_and(|it| !self.nodes[it].member.is_outside);
        let is_torchs_own = is_inside && Some(node.package) == node.torch;
        let preloaded =
            find(&|it| Some(it.package) == node.torch && !is_torchs_own).or_else(|| {
                find(&|it| it.is_pips_rocm() && is_beside(it) && !is_inside && !node.is_program())
            });
        let is_settled = matches!(
            edge.found,
            Found::Member(_) | Found::Unreadable(_) | Found::Machine
        ) && !edge.need.trail.is_off_path;
        // A package may load another's libraries, but not the copies that the other has bundled for itself.
        let are_packages = |it: &Node| {
            self.artifact.kind == ArtifactKind::Wheel
                || !name(it).is_empty() && !name(node).is_empty()
        };
        let is_public = |it: &Node| {
            it.library.is_none() && !it.member.path.contains(".libs/")
                || name(it).starts_with("rocm-sdk-")
        };
        let is_shared = |it: &Node| {
            is_beside(it) && are_packages(it) && is_public(it) && !node.is_program()
                // Debian's and conda's packages put their libraries in one folder.
                || self.artifact.kind == ArtifactKind::Archive && it.package != node.package
                    && !(self.packages[it.package].is_own && self.packages[node.package].is_own)
                || it.member.rocm_install.is_some()
                    && it.member.rocm_install == node.member.rocm_install
        };
        let is_package = (!name(node).is_empty() || self.artifact.kind == ArtifactKind::Wheel)
            && (!node.is_program() || Some(node.package) == node.torch);
        let by_hand =
            || find(&|it| it.package == node.package && is_package).or_else(|| find(&is_shared));
        let in_summary = || {
            let is_left = matches!(edge.found, Found::NotSearched | Found::Machine);
            candidates
                .iter()
                .copied()
                .find(|&it| is_left && self.nodes[it].member.is_outside)
        };
        let provider = preloaded
            .or_else(|| {
                (!is_settled && !node.member.is_outside)
                    .then(by_hand)
                    .flatten()
            })
            .or(searched)
            .or_else(in_summary);
        let is_nearby = |it: &Node| {
            it.package == node.package
                || it.is_pips_rocm() && is_beside(it)
                || name(it).is_empty()
                    && it
                        .environment
                        .zip(node.environment)
                        .is_some_and(|(outer, inner)| encloses(outer, inner))
        };
        (
            provider,
            provider.is_none().then(|| find(&is_nearby)).flatten(),
        )
    }

    /// Sets `uses_amd` and `is_broken`, which pass from each file to those that load it.
    fn mark(&mut self) {
        let mut loaders = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            node.edges
                .iter()
                .filter_map(|it| it.provider)
                .for_each(|it| loaders[it].push(id));
        }
        let spread = |test: &dyn Fn(&Node) -> bool| {
            let mut marked: Vec<_> = self.nodes.iter().map(test).collect();
            let mut waiting: Vec<_> = (0..marked.len()).filter(|&id| marked[id]).collect();
            while let Some(id) = waiting.pop() {
                waiting.extend(
                    loaders[id]
                        .iter()
                        .filter(|&&it| !std::mem::replace(&mut marked[it], true)),
                );
            }
            marked
        };
        let uses_amd = spread(&|it| {
            it.has_code() || it.library.is_some() || it.edges.iter().any(|it| it.library.is_some())
        });
        let is_broken = spread(&|node| {
            let mut unmet = node.edges.iter().filter(|it| it.provider.is_none());
            let is_too_old = |it: &Edge| {
                let provider = it.provider.map(|id| self.nodes[id].member);
                provider.is_some_and(|file| file.lacks_versions(it.need).next().is_some())
            };
            node.edges.iter().any(is_too_old)
                || unmet.any(|it| {
                    matches!(it.found, Found::Unreadable(_))
                        || node.member.cannot_do_without(it.need)
                })
        });
        for (id, node) in self.nodes.iter_mut().enumerate() {
            (node.uses_amd, node.is_broken) = (uses_amd[id], is_broken[id]);
            self.packages[node.package].uses_amd |= node.uses_amd && !node.member.is_outside;
        }
    }
}
