//! What the rules are given: one artifact on one device with one ROCm, and the processes in it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use gfx_arch::TargetId;

use super::graph::{Edge, LinkGraph, Node, NodeId, PackageId};
use super::runtime::Runtime;
use crate::knowledge::{self, Behaviour, Fact, Library};
use crate::{Device, Found, Machine, Member, Os, Platform, Rocm, Verdict};

#[derive(Clone, Copy)]
pub(super) struct Evaluation<'a> {
    pub(super) graph: &'a LinkGraph<'a>,
    pub(super) machine: &'a Machine,
    pub(super) device: &'a Device,
    /// The device's target, with the hardware's defaults filled in.
    pub(super) target: TargetId,
    /// What provides the libraries that the software does not bring.
    pub(super) rocm: &'a Rocm,
}

/// The files that would run together, on one HIP runtime.
pub(super) struct Process<'a> {
    pub(super) at: Evaluation<'a>,
    pub(super) runtime: Runtime,
    pub(super) torch: Option<PackageId>,
    /// The files judged for their own sake.
    pub(super) roots: Vec<NodeId>,
    pub(super) groups: Vec<Group<'a>>,
    /// Whether it cannot be told which HIP would be loaded, so that `runtime` says nothing.
    pub(super) is_in_doubt: bool,
    /// The ROCm libraries that its files need.
    libraries: Vec<Library>,
    os: Os,
    /// The needs that the loader's own search has led to each file.
    searched: OnceCell<HashMap<*const Member, Vec<&'a Edge<'a>>>>,
}

/// The files that would be loaded for one package.
pub(super) struct Group<'a> {
    pub(super) package: PackageId,
    pub(super) nodes: Vec<&'a Node<'a>>,
}

/// Why a need that has no provider is neither met nor absent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// The loader finds this file, which cannot be read.
    Unreadable(NodeId),
    /// A folder on the way could not be looked into.
    Unseen,
    /// Only this file has its name, and nothing leads the loader there.
    Nearby(NodeId),
}

impl<'a> Evaluation<'a> {
    /// Whether the ROCm has a library that is left to it, and the row that says so.
    pub(super) fn rocm_has(&self, edge: &Edge) -> (Verdict, Option<Fact>) {
        let name = edge.need.name.rsplit('/').next().unwrap_or_default();
        match self.rocm {
            Rocm::Release(version) => {
                // A file that opens `librocblas.so` takes whichever version there is.
                let is_any = edge.need.is_opened && name.ends_with(".so");
                let versioned = is_any.then(|| knowledge::soname_instead(name, *version));
                let fact = knowledge::has_soname(versioned.flatten().unwrap_or(name), *version);
                (fact.answer().into(), Some(fact))
            }
            Rocm::Installed(install)
                if edge.found != Found::Nowhere
                    && install
                        .libraries
                        .iter()
                        .any(|it| it.eq_ignore_ascii_case(name)) =>
            {
                (Verdict::Yes, None)
            }
            _ => (Verdict::No, None),
        }
    }

    pub(super) fn doubt(&self, edge: &Edge) -> Option<Doubt> {
        let is_lacking = || edge.library.is_some() && self.rocm_has(edge).0 == Verdict::No;
        match edge.found {
            _ if edge.provider.is_some() => None,
            Found::Unreadable(id) => Some(Doubt::Unreadable(id)),
            _ if edge.library.is_some_and(|it| it.is_profiler()) => None,
            Found::Unseen => Some(Doubt::Unseen),
            _ if !edge.need.trail.unseen.is_empty() && is_lacking() => Some(Doubt::Unseen),
            _ => edge.nearby.filter(|_| is_lacking()).map(Doubt::Nearby),
        }
    }

    /// Whether the need is one of a ROCm library, which only the machine's ROCm can meet.
    pub(super) fn is_left_to_rocm(&self, edge: &Edge) -> bool {
        edge.library.is_some() && edge.provider.is_none() && self.doubt(edge).is_none()
    }

    /// Sorts `roots` into processes: one for each environment, torch and HIP runtime.
    pub(super) fn processes(self, roots: &[NodeId]) -> Vec<Process<'a>> {
        let mut sorted: BTreeMap<_, Vec<NodeId>> = BTreeMap::new();
        let is_doubted = |edge: &Edge| edge.is_hip_runtime() && self.doubt(edge).is_some();
        let doubters = self.graph.reaching(|it| it.edges.iter().any(is_doubted));
        for &id in roots {
            let node = &self.graph.nodes[id];
            let is_in_doubt = node.hip.is_none() && doubters.contains_key(&id);
            sorted
                .entry((node.environment, node.torch, node.hip, is_in_doubt))
                .or_default()
                .push(id);
        }
        let process = |((_, torch, hip, is_in_doubt), roots): (_, Vec<NodeId>)| {
            let mut groups: BTreeMap<PackageId, Vec<&Node>> = BTreeMap::new();
            for (id, package) in self.graph.closure(&roots) {
                groups
                    .entry(package)
                    .or_default()
                    .push(&self.graph.nodes[id]);
            }
            let nodes = || groups.values().flatten();
            let mut libraries = Vec::new();
            for library in nodes().flat_map(|it| &it.edges).filter_map(|it| it.library) {
                libraries.extend((!libraries.contains(&library)).then_some(library));
            }
            let platform = nodes().find_map(|it| it.member.platform.as_ref());
            Process {
                libraries,
                os: platform
                    .or(self.machine.platform())
                    .map_or(Os::Linux, Platform::os),
                searched: OnceCell::new(),
                at: self,
                runtime: Runtime::new(self.graph, hip, self.rocm),
                torch,
                roots,
                groups: Vec::from_iter(
                    groups
                        .into_iter()
                        .map(|(package, nodes)| Group { package, nodes }),
                ),
                is_in_doubt,
            }
        };
        sorted.into_iter().map(process).collect()
    }

    /// `gfx906:xnack+` where the files have that processor with other features, else `gfx906`.
    pub(super) fn wanted(&self, built: &[TargetId]) -> String {
        match built
            .iter()
            .any(|it| it.processor() == self.target.processor())
        {
            true => self.target.to_string(),
            false => self.target.processor().to_string(),
        }
    }
}

impl<'a> Process<'a> {
    pub(super) fn nodes(&self) -> impl Iterator<Item = &'a Node<'a>> + Clone {
        self.groups.iter().flat_map(|it| &it.nodes).copied()
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = &'a Edge<'a>> + Clone {
        self.nodes().flat_map(|it| &it.edges)
    }

    /// Whether its runtime can be asked about. One that is absent, in doubt or not in the tables has a finding of its own.
    pub(super) fn knows_runtime(&self) -> bool {
        let is_there = match self.at.rocm {
            _ if self.runtime.node.is_some() => true,
            Rocm::Release(version) => version.known_line().is_some(),
            rocm => *rocm != Rocm::Missing,
        };
        is_there && !self.is_in_doubt
    }

    /// Whether its runtime behaves so, and the row that says it. A runtime that cannot be asked is not blamed.
    pub(super) fn does(&self, behaviour: Behaviour) -> (Verdict, Option<Fact>) {
        match self.runtime.releases.does(behaviour) {
            _ if !self.knows_runtime() => (Verdict::Yes, None),
            Some(fact) => (fact.answer().into(), Some(fact)),
            None => (Verdict::Unknown, None),
        }
    }

    pub(super) fn os(&self) -> Os {
        self.os
    }

    /// Whether any of its files needs a ROCm library that passes `test`.
    pub(super) fn needs(&self, test: impl Fn(Library) -> bool) -> bool {
        self.libraries.iter().copied().any(test)
    }

    /// The needs that the loader's own search has led to `node`.
    pub(super) fn led_to(&self, node: &Node) -> &[&'a Edge<'a>] {
        let file = |id: NodeId| std::ptr::from_ref(self.at.graph.nodes[id].member);
        let searched = self.searched.get_or_init(|| {
            let mut searched: HashMap<_, Vec<_>> = HashMap::new();
            for edge in self.edges() {
                if let Found::Member(id) = edge.found
                    && edge.provider.map(file) == Some(file(id))
                {
                    searched.entry(file(id)).or_default().push(edge);
                }
            }
            searched
        });
        searched
            .get(&std::ptr::from_ref(node.member))
            .map_or(&[], Vec::as_slice)
    }
}
