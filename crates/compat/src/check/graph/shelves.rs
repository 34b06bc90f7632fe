//! The libraries of a graph by name and by place, so that a need looks only at those that may serve it.

use std::collections::HashMap;

use super::{LinkGraph, Node, NodeId, PackageId};
use crate::MemberKind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shelf<'a> {
    Package(PackageId),
    /// The ROCm that pip installed in this environment.
    PipsRocm(Option<&'a str>),
    /// What other packages of this environment may load: not the copies that one has bundled for itself.
    Public(Option<&'a str>),
    /// The files of no package.
    Nameless,
    /// The files of a ROCm install.
    Install,
    /// The files of the packages that were given with the artifact.
    Companions,
    /// The artifact's own files.
    Own,
    /// What stands for the libraries of the machine's install.
    Summary,
}

/// Each shelf of each name in lower case, sorted by path.
pub(super) struct Shelves<'a>(HashMap<String, HashMap<Shelf<'a>, Vec<NodeId>>>);

/// Those of one name.
pub(super) struct Copies<'s, 'a>(Option<&'s HashMap<Shelf<'a>, Vec<NodeId>>>);

impl<'a> Shelves<'a> {
    /// The nodes from `first_summary` on stand for the install's libraries.
    pub(super) fn of(graph: &LinkGraph<'a>, first_summary: NodeId) -> Self {
        let mut ids = Vec::from_iter(0..graph.nodes.len());
        ids.sort_by_key(|&id| &graph.nodes[id].member.path);
        let mut all = Self(HashMap::new());
        for id in ids {
            let node = &graph.nodes[id];
            let (member, owner) = (node.member, &graph.packages[node.package]);
            let is_public = node.library.is_none() && !member.path.contains(".libs/")
                || owner.name().starts_with("rocm-sdk-");
            let shelves = match () {
                () if member.kind != MemberKind::Linked => continue,
                () if id >= first_summary => vec![(true, Shelf::Summary)],
                () if member.is_outside => continue,
                () => vec![
                    (true, Shelf::Package(node.package)),
                    (node.is_pips_rocm(), Shelf::PipsRocm(node.environment)),
                    (
                        is_public && graph.is_packaged(node),
                        Shelf::Public(node.environment),
                    ),
                    (owner.name().is_empty(), Shelf::Nameless),
                    (member.rocm_install.is_some(), Shelf::Install),
                    (!owner.is_own, Shelf::Companions),
                    (owner.is_own, Shelf::Own),
                ],
            };
            for name in &member.names {
                let copies = all.0.entry(name.to_ascii_lowercase()).or_default();
                for (_, shelf) in shelves.iter().filter(|it| it.0) {
                    copies.entry(*shelf).or_default().push(id);
                }
            }
        }
        all
    }

    pub(super) fn named(&self, name: &str) -> Copies<'_, 'a> {
        Copies(self.0.get(&name.to_ascii_lowercase()))
    }
}

impl<'a> Copies<'_, 'a> {
    pub(super) fn on(&self, shelf: Shelf<'a>) -> &[NodeId] {
        self.0
            .and_then(|it| it.get(&shelf))
            .map_or(&[], Vec::as_slice)
    }

    /// Among several builds, the first of those whose path has the longest start in common with that
    /// of `user`. Each shelf comes with a test for its files.
    pub(super) fn nearest(
        &self,
        nodes: &[Node<'a>],
        user: &Node<'a>,
        shelves: &[(Option<Shelf<'a>>, Test<'_, 'a>)],
    ) -> Option<NodeId> {
        let cpu = |it: &Node<'a>| it.member.platform.as_ref().map(|it| it.cpu());
        let (path, own) = (
            |id: NodeId| nodes[id].member.path.as_bytes(),
            user.member.path.as_bytes(),
        );
        let shared = |id: NodeId| path(id).iter().zip(own).take_while(|(a, b)| a == b).count();
        let best = |&(shelf, test): &(Option<Shelf<'a>>, Test<'_, 'a>)| {
            let ids = self.on(shelf?);
            let fits = |id: &&NodeId| cpu(&nodes[**id]) == cpu(user) && test(&nodes[**id]);
            let from = |start: &[u8]| ids.partition_point(|&id| path(id) < start);
            let (before, after) = ids.split_at(from(own));
            let neighbours = before
                .iter()
                .rfind(fits)
                .into_iter()
                .chain(after.iter().find(fits));
            let longest = neighbours.map(|&id| shared(id)).max()?;
            ids[from(&own[..longest])..].iter().find(fits).copied()
        };
        let found = shelves.iter().filter_map(best);
        found.max_by_key(|&id| (shared(id), std::cmp::Reverse(id)))
    }
}

type Test<'t, 'a> = &'t dyn Fn(&Node<'a>) -> bool;
