//! One artifact among those installed with it: what each file is, and who provides what to whom.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::alternatives::Variant;
use super::companions;
use crate::knowledge::Library;
use crate::paths::installed;
use crate::{
    Artifact, ArtifactKind, CodeRole, Found, KernelFolder, Member, MemberKind, Need, Package,
};

pub(super) type NodeId = usize;
pub(super) type PackageId = usize;

pub(super) struct World<'a> {
    pub(super) artifact: &'a Artifact,
    /// The artifact's members first, then those of the wheels given with it.
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) packages: Vec<Owner<'a>>,
    pub(super) kernel_folders: Vec<&'a KernelFolder>,
    /// The files that are judged for their own sake, before alternatives are chosen among them.
    pub(super) roots: Vec<NodeId>,
    /// torch, if it is there.
    pub(super) torch: Option<PackageId>,
    /// The kpack archives.
    pub(super) archives: Vec<NodeId>,
}

pub(super) struct Owner<'a> {
    pub(super) package: &'a Package,
    /// Whether it is the artifact's, and not a companion's.
    pub(super) is_own: bool,
    /// Whether it is loaded into a process that has imported torch.
    pub(super) uses_torch: bool,
}

impl Owner<'_> {
    pub(super) fn name(&self) -> &str {
        self.package.name.as_deref().unwrap_or_default()
    }

    pub(super) fn label(&self) -> Option<String> {
        let name = self.package.name.as_ref()?;
        Some(
            self.package
                .version
                .as_ref()
                .map_or_else(|| name.clone(), |version| format!("{name} {version}")),
        )
    }
}

pub(super) struct Node<'a> {
    pub(super) member: &'a Member,
    pub(super) package: PackageId,
    /// Which of ROCm's libraries it is.
    pub(super) library: Option<Library>,
    pub(super) edges: Vec<Edge<'a>>,
    /// Whether it, or anything that it loads, holds AMD code or needs a ROCm library.
    pub(super) uses_amd: bool,
    /// How many files it stands for: loose code objects of one kind in one package are one node.
    pub(super) files: usize,
    pub(super) variant: Variant,
}

pub(super) struct Edge<'a> {
    pub(super) need: &'a Need,
    pub(super) library: Option<Library>,
    /// The file that would be loaded; `None` leaves it to the machine's ROCm.
    pub(super) provider: Option<NodeId>,
}

impl Node<'_> {
    pub(super) fn is_hip_runtime(&self) -> bool {
        self.library.is_some_and(Library::is_hip_runtime)
    }

    pub(super) fn is_part_of_rocm(&self) -> bool {
        self.library.is_some() || self.member.rocm_install.is_some()
    }
}

fn is_torch_library(name: &str) -> bool {
    let name = name.trim_start_matches("lib");
    ["torch.", "torch_", "c10.", "c10_"]
        .iter()
        .any(|start| name.starts_with(start))
}

impl<'a> World<'a> {
    /// That of each artifact.
    pub(super) fn all(artifacts: &'a [Artifact]) -> Vec<Self> {
        let shared = companions::are_shared(artifacts);
        (0..artifacts.len())
            .map(|index| Self::new(artifacts, index, &shared))
            .collect()
    }

    fn new(artifacts: &'a [Artifact], index: usize, shared: &[bool]) -> Self {
        let artifact = &artifacts[index];
        let mut world = Self {
            artifact,
            nodes: Vec::new(),
            packages: Vec::new(),
            kernel_folders: Vec::new(),
            roots: Vec::new(),
            torch: None,
            archives: Vec::new(),
        };
        world.add(artifact, true);
        if artifact.kind == ArtifactKind::Wheel {
            let names = |artifact: &'a Artifact| artifact.packages.iter().flat_map(|it| &it.name);
            let mut taken: HashSet<_> = names(artifact).collect();
            for (other, &is_shared) in artifacts.iter().zip(shared) {
                // Two builds of one package cannot be installed together.
                if other.kind == ArtifactKind::Wheel
                    && !std::ptr::eq(other, artifact)
                    && !names(other).any(|name| taken.contains(name))
                {
                    taken.extend(names(other));
                    if is_shared {
                        world.add(other, false);
                    }
                }
            }
        }
        world.torch = world
            .packages
            .iter()
            .position(|owner| owner.name() == "torch");
        world.join_torch();
        world.link();
        world.choose_roots();
        world
    }

    fn add(&mut self, artifact: &'a Artifact, is_own: bool) {
        static NAMELESS: Package = Package {
            name: None,
            version: None,
            requires: Vec::new(),
            has_kernel_sources: false,
            editable_url: None,
            hip: None,
            rocm: None,
            cuda: None,
        };
        let (first_node, first_package) = (self.nodes.len(), self.packages.len());
        for package in artifact.packages.iter().chain([&NAMELESS]) {
            self.packages.push(Owner {
                package,
                is_own,
                uses_torch: package.requires.iter().any(|name| name == "torch"),
            });
        }
        self.kernel_folders.extend(&artifact.kernel_folders);
        for member in &artifact.members {
            let package = first_package + member.package.min(artifact.packages.len());
            self.packages[package].uses_torch |=
                member.needs.iter().any(|need| is_torch_library(&need.name));
            let edge = |need: &'a Need| Edge {
                need,
                library: Library::of(&need.name),
                provider: match need.found {
                    Found::Member(index) if index < artifact.members.len() => {
                        Some(first_node + index)
                    }
                    _ => None,
                },
            };
            let edges: Vec<_> = member.needs.iter().map(edge).collect();
            let library = member
                .names
                .iter()
                .find_map(|name| Library::of(name))
                .filter(|_| member.kind == MemberKind::Linked);
            let has_code = !member.code.is_empty() || member.kpack.is_some();
            if member
                .code
                .iter()
                .any(|code| matches!(code.role, CodeRole::Kpack(_)))
            {
                self.archives.push(self.nodes.len());
            }
            self.nodes.push(Node {
                uses_amd: has_code
                    || library.is_some()
                    || edges.iter().any(|edge| edge.library.is_some()),
                variant: Variant::default(),
                files: 1,
                member,
                package,
                library,
                edges,
            });
        }
    }

    /// What is installed beside torch is taken to be imported with it, whatever its metadata says.
    fn join_torch(&mut self) {
        let mut files = self
            .nodes
            .iter()
            .filter(|node| Some(node.package) == self.torch);
        let Some((site, _)) =
            files.find_map(|node| installed(&node.member.path).split_once("torch/lib/"))
        else {
            return;
        };
        for node in self.nodes.iter().filter(|node| !node.member.is_outside) {
            self.packages[node.package].uses_torch |=
                installed(&node.member.path).starts_with(site);
        }
    }

    /// Finds a provider for the needs that the loader's search paths do not settle. Python packages
    /// load their libraries by hand, after which a name is enough.
    fn link(&mut self) {
        let mut by_name: HashMap<String, Vec<NodeId>> = HashMap::new();
        for (id, node) in
            self.nodes.iter().enumerate().filter(|(_, node)| {
                node.member.kind == MemberKind::Linked && !node.member.is_outside
            })
        {
            for name in &node.member.names {
                by_name
                    .entry(name.to_ascii_lowercase())
                    .or_default()
                    .push(id);
            }
        }
        for id in 0..self.nodes.len() {
            let (package, member) = (self.nodes[id].package, self.nodes[id].member);
            for index in 0..self.nodes[id].edges.len() {
                let edge = &self.nodes[id].edges[index];
                let candidates = by_name
                    .get(&edge.need.name.to_ascii_lowercase())
                    .map_or(&[][..], Vec::as_slice);
                let cpu = |member: &'a Member| member.platform.as_ref().map(|it| it.cpu());
                let find = |test: &dyn Fn(&Node) -> bool| {
                    let fitting = candidates.iter().copied().filter(|&it| {
                        test(&self.nodes[it]) && cpu(self.nodes[it].member) == cpu(member)
                    });
                    // Among several builds, the nearest.
                    let shared = |it: &NodeId| {
                        self.nodes[*it]
                            .member
                            .path
                            .bytes()
                            .zip(member.path.bytes())
                            .take_while(|(a, b)| a == b)
                            .count()
                    };
                    fitting.rev().max_by_key(shared)
                };
                // `import torch` comes first, and the loader reuses what is loaded already.
                let in_torch =
                    find(&|node| Some(node.package) == self.torch && Some(package) != self.torch);
                let loaded_first = in_torch.filter(|_| self.packages[package].uses_torch);
                // pip's ROCm is loaded by hand as well, ahead of the machine's.
                let preloaded = find(&|node| node.member.path.contains("_rocm_sdk_"))
                    .filter(|_| self.packages[package].package.name.is_some());
                let by_hand = || {
                    find(&|node| node.package == package)
                        .or(in_torch)
                        .or_else(|| find(&|node| self.is_shared(node)))
                };
                let provider = match edge.need.found {
                    Found::Member(_) => loaded_first.or(edge.provider),
                    Found::Machine => loaded_first.or(preloaded).or_else(|| {
                        find(&|node| node.package == package && Some(package) == self.torch)
                    }),
                    _ => loaded_first.or_else(by_hand),
                };
                self.nodes[id].edges[index].provider = provider;
            }
        }
        while let Some(id) = (0..self.nodes.len()).find(|&id| {
            let node = &self.nodes[id];
            !node.uses_amd
                && node
                    .edges
                    .iter()
                    .filter_map(|edge| edge.provider)
                    .any(|it| self.nodes[it].uses_amd)
        }) {
            self.nodes[id].uses_amd = true;
        }
    }

    /// Whether other packages can count on a file. A copy of a ROCm library inside an unrelated
    /// package is loaded only when that package is imported.
    fn is_shared(&self, node: &Node) -> bool {
        let name = self.packages[node.package].name();
        node.library.is_none()
            || node.member.rocm_install.is_some()
            || name.is_empty()
            || name.starts_with("rocm")
    }

    /// A ROCm install's files count through what loads them, and objects only where nothing is linked.
    fn choose_roots(&mut self) {
        let in_kernel_folder = |node: &Node| {
            self.kernel_folders
                .iter()
                .any(|folder| node.member.path.starts_with(&format!("{}/", folder.path)))
        };
        let hosts_of = |archive: &Node| -> Vec<_> {
            let names = |host: &Node| {
                host.member
                    .kpack
                    .iter()
                    .any(|it| it.target_in(&archive.member.path).is_some())
            };
            (0..self.nodes.len())
                .filter(|&host| names(&self.nodes[host]))
                .collect()
        };
        // A library that a package bundles may be opened by name, so it counts even if nothing links to it.
        let users = self
            .nodes
            .iter()
            .filter(|node| node.uses_amd && !node.is_part_of_rocm());
        let users: BTreeSet<_> = users.map(|node| node.package).collect();
        let is_bundled = |node: &Node| {
            node.member.rocm_install.is_none()
                && users.contains(&node.package)
                && self.artifact.kind != ArtifactKind::Image
        };
        let mut ranked: BTreeMap<u8, BTreeSet<NodeId>> = BTreeMap::new();
        for (id, node) in self
            .nodes
            .iter()
            .enumerate()
            .take(self.artifact.members.len())
        {
            if !node.uses_amd || node.member.is_outside {
                continue;
            }
            let hosts: Vec<_> = if self.archives.contains(&id) {
                hosts_of(node)
            } else {
                Vec::new()
            };
            let rank = match node.member.kind {
                // A device package is as good as the libraries that it serves.
                _ if !hosts.is_empty() => 4,
                MemberKind::GpuCode
                    if in_kernel_folder(node)
                        || node.member.path.contains("hipsparselt/library/") =>
                {
                    3
                }
                MemberKind::Unlinked => 2,
                _ if node.is_part_of_rocm() && !is_bundled(node) => 1,
                _ => 0,
            };
            ranked
                .entry(rank)
                .or_default()
                .extend(if hosts.is_empty() { vec![id] } else { hosts });
        }

        let mut pools = BTreeMap::new();
        for id in ranked.pop_first().unwrap_or_default().1 {
            let node = &mut self.nodes[id];
            node.variant = Variant::of(node.member);
            let is_loose = node.member.kind == MemberKind::GpuCode;
            match is_loose.then(|| {
                *pools
                    .entry((node.package, &node.member.code, node.variant.clone()))
                    .or_insert(id)
            }) {
                Some(first) if first != id => self.nodes[first].files += 1,
                _ => self.roots.push(id),
            }
        }
    }

    /// The given files and all that they load, each with the package that it is loaded for.
    pub(super) fn closure(&self, roots: &[NodeId]) -> Vec<(NodeId, PackageId)> {
        let mut seen: BTreeSet<_> = roots.iter().copied().collect();
        let mut all: Vec<_> = roots
            .iter()
            .map(|&id| (id, self.nodes[id].package))
            .collect();
        let mut next = 0;
        while let Some(&(id, package)) = all.get(next) {
            let loaded = self.nodes[id].edges.iter().filter_map(|edge| edge.provider);
            all.extend(
                loaded
                    .filter(|&it| self.nodes[it].uses_amd && seen.insert(it))
                    .map(|it| (it, package)),
            );
            next += 1;
        }
        all
    }

    /// torch's own files that use the GPU.
    pub(super) fn torch_files(&self) -> Vec<NodeId> {
        let is_torch = |node: &Node| {
            Some(node.package) == self.torch && node.uses_amd && !node.is_part_of_rocm()
        };
        (0..self.nodes.len())
            .filter(|&id| {
                is_torch(&self.nodes[id]) && self.nodes[id].member.kind == MemberKind::Linked
            })
            .collect()
    }
}
