//! What a process has loaded by hand before a file's needs are looked for.
//!
//! Python packages open their libraries by path, after which the loader takes a name for enough. That
//! holds within one environment only, and across the wheels that are given together.

use std::collections::HashMap;

use super::shelves::{Copies, Shelf, Shelves};
use super::{Edge, LinkGraph, Node, NodeId};
use crate::paths::encloses;
use crate::{ArtifactKind, Found};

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
        let shelves = Shelves::of(self, first_summary);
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
                (edge.provider, edge.nearby) =
                    self.provider(node, &edge, &shelves.named(&edge.need.name));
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
        let torch_of = |node: &Node| {
            let owner = &self.packages[node.package];
            let links = || node.edges.iter().any(|it| is_torch_library(&it.need.name));
            match node.environment? {
                _ if owner.name() == "torch" => Some(node.package),
                _ if node.is_program() => None,
                environment => self.package_in(environment, "torch").or_else(|| {
                    let mut torches = links().then(|| self.packages_named("torch"))?;
                    torches.find(|&id| {
                        let torch = &self.packages[id];
                        encloses(environment, &torch.package.environment)
                            || self.may_borrow(owner, torch)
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
        node: &Node<'a>,
        edge: &Edge,
        copies: &Copies<'_, 'a>,
    ) -> (Option<NodeId>, Option<NodeId>) {
        let any = &|_: &Node| true;
        let find = |shelf: Shelf<'a>, is_open: bool| {
            copies.nearest(&self.nodes, node, &[(is_open.then_some(shelf), any)])
        };
        let (own, pips) = (
            Shelf::Package(node.package),
            Shelf::PipsRocm(node.environment),
        );
        let searched = match edge.found {
            Found::Member(id) => Some(id),
            _ => None,
        };

        // `import torch` comes first, and so does pip's ROCm, ahead of the machine's.
        let is_inside = searched.is_some_and(|it| !self.nodes[it].member.is_outside);
        let is_torchs_own = is_inside && Some(node.package) == node.torch;
        let preloaded = (node.torch)
            .and_then(|it| find(Shelf::Package(it), !is_torchs_own))
            .or_else(|| find(pips, !is_inside && !node.is_program()));
        let is_settled = matches!(
            edge.found,
            Found::Member(_) | Found::Unreadable(_) | Found::Machine
        ) && !edge.need.trail.is_off_path;
        let of_others = || {
            let may_import = self.is_packaged(node) && !node.is_program();
            // Debian's and conda's packages put their libraries in one folder.
            let is_archive = self.artifact.kind == ArtifactKind::Archive;
            let is_companion = !self.packages[node.package].is_own;
            let install = node.member.rocm_install;
            copies.nearest(
                &self.nodes,
                node,
                &[
                    (may_import.then_some(Shelf::Public(node.environment)), any),
                    (is_archive.then_some(Shelf::Companions), &|it| {
                        it.package != node.package
                    }),
                    ((is_archive && is_companion).then_some(Shelf::Own), any),
                    (install.map(|_| Shelf::Install), &|it| {
                        it.member.rocm_install == install
                    }),
                ],
            )
        };
        let is_package =
            self.is_packaged(node) && (!node.is_program() || Some(node.package) == node.torch);
        let by_hand = || match is_settled || node.member.is_outside {
            true => None,
            false => find(own, is_package).or_else(of_others),
        };
        let is_left = matches!(edge.found, Found::NotSearched | Found::Machine);
        let in_summary = copies.on(Shelf::Summary).iter().min().filter(|_| is_left);
        let provider = preloaded
            .or_else(by_hand)
            .or(searched)
            .or(in_summary.copied());
        let is_around = |it: &Node| {
            let environments = it.environment.zip(node.environment);
            environments.is_some_and(|(outer, inner)| encloses(outer, inner))
        };
        let nearby = || {
            copies.nearest(
                &self.nodes,
                node,
                &[
                    (Some(own), any),
                    (Some(pips), any),
                    (Some(Shelf::Nameless), &is_around),
                ],
            )
        };
        (provider, provider.is_none().then(nearby).flatten())
    }
}
