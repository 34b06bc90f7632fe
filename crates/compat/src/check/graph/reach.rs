//! What each file comes to load, found for all of them in one pass backwards over the links.

use std::collections::{BTreeMap, HashMap};

use super::{LinkGraph, Node, NodeId};
use crate::Found;

/// The kinds of library of which a process should hold one copy.
const SINGLE: [&str; 3] = ["amdhip64", "amd_smi", "rocm_smi64"];

impl LinkGraph<'_> {
    /// For each file that passes `test` or loads one that does, the first such that the loader comes to.
    pub(in crate::check) fn reaching(
        &self,
        test: impl Fn(&Node) -> bool,
    ) -> HashMap<NodeId, NodeId> {
        self.nearest(
            (0..self.nodes.len())
                .filter(|&id| test(&self.nodes[id]))
                .collect(),
        )
    }

    /// The same for the files of `level`. The loader goes breadth first, in the order of the needs.
    fn nearest(&self, mut level: Vec<NodeId>) -> HashMap<NodeId, NodeId> {
        let mut found = HashMap::from_iter(level.iter().map(|&id| (id, id)));
        while !level.is_empty() {
            level = Vec::from_iter(level.iter().flat_map(|&id| &self.loaders[id]).copied());
            level.retain(|id| !found.contains_key(id));
            level.sort_unstable();
            level.dedup();
            let first = |&id: &NodeId| {
                let mut loaded = self.nodes[id].edges.iter().filter_map(|it| it.provider);
                Some((id, *loaded.find_map(|it| found.get(&it))?))
            };
            let next = Vec::from_iter(level.iter().filter_map(first));
            found.extend(next);
        }
        found
    }

    /// Sets what passes from each file to those that load it.
    pub(super) fn mark(&mut self) {
        self.loaders = vec![Vec::new(); self.nodes.len()];
        let mut singles: BTreeMap<_, Vec<NodeId>> = BTreeMap::new();
        for (id, node) in self.nodes.iter().enumerate() {
            self.packages[node.package].nodes.push(id);
            for edge in &node.edges {
                edge.provider.inspect(|&it| self.loaders[it].push(id));
                let provider = edge.provider.map(|it| &self.nodes[it]);
                let soname = provider.and_then(|it| it.member.names.first());
                let library = edge.library.or(provider.and_then(|it| it.library));
                if let Some(kind) = library.map(|it| it.name()).filter(|it| SINGLE.contains(it)) {
                    let soname = soname.unwrap_or(&edge.need.name).as_str();
                    singles.entry((kind, soname)).or_default().push(id);
                }
            }
        }
        for ((kind, soname), users) in singles {
            for (id, user) in self.nearest(users) {
                self.nodes[id].singles.push((kind, soname, user));
            }
        }
        let uses_amd = self.reaching(|it| {
            it.has_code()
                || it.member.is_pending
                || it.library.is_some()
                || it.edges.iter().any(|it| it.library.is_some())
        });
        let is_broken = self.reaching(|node| {
            node.edges.iter().any(|edge| match edge.provider {
                Some(id) => self.nodes[id]
                    .member
                    .lacks_versions(edge.need)
                    .next()
                    .is_some(),
                None => {
                    matches!(edge.found, Found::Unreadable(_))
                        || node.member.cannot_do_without(edge.need)
                }
            })
        });
        for (id, node) in self.nodes.iter_mut().enumerate() {
            (node.uses_amd, node.is_broken) =
                (uses_amd.contains_key(&id), is_broken.contains_key(&id));
            self.packages[node.package].uses_amd |= node.uses_amd && !node.member.is_outside;
        }
    }
}
