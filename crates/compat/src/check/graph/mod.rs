//! One artifact among those installed with it: what each file is, and which one loads which.

mod companions;
mod preloaded;
mod reach;
mod roots;
mod shelves;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::knowledge::Library;
use crate::variant::Variant;
use crate::{
    Artifact, ArtifactKind, CodeRole, Found, KernelFolder, Member, MemberKind, Need, Package, Rocm,
};

pub(super) type NodeId = usize;
pub(super) type PackageId = usize;

pub(super) struct LinkGraph<'a> {
    pub(super) artifact: &'a Artifact,
    /// The artifact's members first, then those of the wheels given with it.
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) packages: Vec<Owner<'a>>,
    /// By the folder of the library that is known to choose them.
    pub(super) kernel_folders: BTreeMap<Option<&'a str>, Vec<&'a KernelFolder>>,
    /// The files that are judged for their own sake, in order, before alternatives are chosen among them.
    pub(super) roots: Vec<NodeId>,
    /// The kpack archives.
    pub(super) archives: Vec<NodeId>,
    /// Whether only the listing was read, of the artifact or of one that is given with it.
    pub(super) is_listing: bool,
    /// Whether it is one of a set of packages, of which some use the GPU.
    pub(super) is_beside_gpu_code: bool,
    /// The ROCm libraries among the files that were given.
    brought: Vec<Library>,
    /// For each node, those that load it.
    loaders: Vec<Vec<NodeId>>,
    /// The packages of each name, and the first of them in each environment.
    by_name: HashMap<&'a str, (Vec<PackageId>, HashMap<&'a str, PackageId>)>,
}

pub(super) struct Owner<'a> {
    pub(super) package: &'a Package,
    /// Whether it is the artifact's, and not a companion's.
    pub(super) is_own: bool,
    /// Whether any of its files holds AMD code or needs a ROCm library.
    pub(super) uses_amd: bool,
    /// The HIP that its files load, which picks among its builds; `None` for the machine's.
    pub(super) hip: Option<NodeId>,
    pub(super) nodes: Vec<NodeId>,
}

impl Owner<'_> {
    pub(super) fn name(&self) -> &str {
        self.package.name.as_deref().unwrap_or_default()
    }

    pub(super) fn label(&self) -> Option<String> {
        let name = self.package.name.as_ref()?;
        let version = self.package.version.as_ref();
        Some(version.map_or_else(|| name.clone(), |version| format!("{name} {version}")))
    }
}

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) member: &'a Member,
    pub(super) package: PackageId,
    /// The Python environment that it is loaded in; `None` for an outside file that no package loads.
    pub(super) environment: Option<&'a str>,
    /// The torch that is imported before it is loaded.
    pub(super) torch: Option<PackageId>,
    /// Which of ROCm's libraries it is.
    pub(super) library: Option<Library>,
    pub(super) edges: Vec<Edge<'a>>,
    /// Whether it, or anything that it loads, holds AMD code or needs a ROCm library.
    pub(super) uses_amd: bool,
    /// Whether it, or anything that it loads, needs a library that is absent, too old or unreadable.
    pub(super) is_broken: bool,
    /// The HIP runtimes and SMI libraries that it comes to load: the kind, the SONAME and a file that needs it.
    pub(super) singles: Vec<(&'static str, &'a str, NodeId)>,
    /// Whether it is a file of the machine's install in use.
    pub(super) is_installed: bool,
    /// How many files it stands for: loose code objects of one kind in one package are one node.
    pub(super) files: usize,
    pub(super) variant: Variant,
    /// For a root, the HIP of its process; `None` for the machine's.
    pub(super) hip: Option<NodeId>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge<'a> {
    pub(super) need: &'a Need,
    pub(super) library: Option<Library>,
    /// How the loader's search ended, with a node in place of a member.
    pub(super) found: Found,
    /// The file that would be loaded; `None` leaves it to the machine's ROCm.
    pub(super) provider: Option<NodeId>,
    /// A copy in the artifact to which nothing leads the loader, but a start-up script could.
    pub(super) nearby: Option<NodeId>,
}

impl Edge<'_> {
    pub(super) fn is_hip_runtime(&self) -> bool {
        self.library.is_some_and(Library::is_hip_runtime)
    }
}

impl Node<'_> {
    pub(super) fn is_hip_runtime(&self) -> bool {
        self.library.is_some_and(Library::is_hip_runtime)
    }

    pub(super) fn is_part_of_rocm(&self) -> bool {
        self.library.is_some() || self.member.rocm_install.is_some()
    }

    pub(super) fn is_pips_rocm(&self) -> bool {
        self.member.path.contains("_rocm_sdk_")
    }

    /// A program starts a process of its own, into which Python has loaded nothing.
    pub(super) fn is_program(&self) -> bool {
        let name = self.member.file_name().to_ascii_lowercase();
        self.member.kind == MemberKind::Linked
            && self.member.platform.is_some()
            && ![".so", ".dll", ".pyd"].iter().any(|it| name.contains(it))
    }

    pub(super) fn has_code(&self) -> bool {
        !self.member.code.is_empty() || self.member.kpack.is_some()
    }
}

impl<'a> LinkGraph<'a> {
    /// That of each artifact with `rocm`. A release that is only named takes the place of the files that
    /// were found in the machine's ROCm. `summary` is [`InstalledRocm::summary`](crate::InstalledRocm::summary).
    pub(super) fn all(
        artifacts: &'a [Artifact],
        rocm: &Rocm,
        summary: Option<&'a Artifact>,
    ) -> Vec<Self> {
        let shared = companions::that_matter(artifacts);
        let is_listing = artifacts.iter().any(|it| it.is_listing);
        let build = |artifact: &'a Artifact| {
            let mut graph = Self {
                artifact,
                nodes: Vec::new(),
                packages: Vec::new(),
                kernel_folders: BTreeMap::new(),
                roots: Vec::new(),
                archives: Vec::new(),
                is_listing,
                is_beside_gpu_code: false,
                brought: Vec::new(),
                loaders: Vec::new(),
                by_name: HashMap::new(),
            };
            graph.add(artifact, rocm);
            if let Some(installer) = companions::installer(artifact) {
                let names = |it: &'a Artifact| companions::claims(it).into_iter();
                let mut taken: HashSet<_> = names(artifact).collect();
                for &(other, is_shared) in &shared {
                    if companions::installer(other) == Some(installer)
                        && !std::ptr::eq(other, artifact)
                        && !names(other).any(|name| taken.contains(name))
                    {
                        taken.extend(names(other));
                        if is_shared {
                            graph.add(other, rocm);
                        }
                    }
                }
            }
            let first_summary = graph.nodes.len();
            if let Some(summary) = summary.filter(|_| artifact.kind != ArtifactKind::Image) {
                graph.add(summary, rocm);
                graph.nodes[first_summary..]
                    .iter_mut()
                    .for_each(|it| it.is_installed = true);
            }
            graph.link(first_summary);
            graph.choose_roots();
            graph.choose_runtimes();
            // The install's own HIP is the machine's, also when it is named.
            if artifact.is_of_machines_rocm && matches!(rocm, Rocm::Installed(_)) {
                graph
                    .nodes
                    .iter_mut()
                    .filter(|it| it.hip == Some(0))
                    .for_each(|it| it.hip = None);
            }
            graph
        };
        let mut graphs = Vec::from_iter(artifacts.iter().map(build));
        let has_code = graphs
            .iter()
            .any(|it| it.artifact.is_in_set && !it.roots.is_empty());
        for graph in &mut graphs {
            graph.is_beside_gpu_code = has_code && graph.artifact.is_in_set;
        }
        graphs
    }

    fn add(&mut self, artifact: &'a Artifact, rocm: &Rocm) {
        static NAMELESS: std::sync::LazyLock<Package> = std::sync::LazyLock::new(Package::default);
        let (first_node, first_package) = (self.nodes.len(), self.packages.len());
        for package in artifact.packages.iter().chain([&*NAMELESS]) {
            let name = package.name.as_deref().unwrap_or_default();
            let (all, firsts) = self.by_name.entry(name).or_default();
            all.push(self.packages.len());
            firsts
                .entry(&package.environment)
                .or_insert(self.packages.len());
            self.packages.push(Owner {
                package,
                is_own: std::ptr::eq(artifact, self.artifact),
                uses_amd: false,
                hip: None,
                nodes: Vec::new(),
            });
        }
        for folder in &artifact.kernel_folders {
            let chosen = self.kernel_folders.entry(folder.chosen_from.as_deref());
            chosen.or_default().push(folder);
        }
        let is_replaced = matches!(rocm, Rocm::Release(_) | Rocm::Any);
        let edge = |need: &'a Need| Edge {
            need,
            library: Library::of(&need.name),
            found: match need.found {
                _ if need.trail.is_machines_rocm && is_replaced => Found::NotSearched,
                Found::Member(index) | Found::Unreadable(index)
                    if index >= artifact.members.len() =>
                {
                    Found::NotSearched
                }
                Found::Member(index) => Found::Member(first_node + index),
                Found::Unreadable(index) => Found::Unreadable(first_node + index),
                found => found,
            },
            provider: None,
            nearby: None,
        };
        let needs = artifact.members.iter().flat_map(|it| &it.needs);
        let of_machine = HashSet::<usize>::from_iter(needs.filter_map(|it| match it.found {
            Found::Member(index) if it.trail.is_machines_rocm => Some(index),
            _ => None,
        }));
        for (index, member) in artifact.members.iter().enumerate() {
            let package = first_package + member.package.min(artifact.packages.len());
            let library = member.names.iter().find_map(|name| Library::of(name));
            let library = library.filter(|_| member.kind == MemberKind::Linked);
            let new = library.filter(|it| !member.is_outside && !self.brought.contains(it));
            self.brought.extend(new);
            let is_archive = member
                .code
                .iter()
                .any(|it| matches!(it.role, CodeRole::Kpack(_)));
            if is_archive || member.damage.is_some() {
                self.archives.push(self.nodes.len());
            }
            // A snapshot writes a home folder as `~` in the root, and as `/~` in the path.
            let is_below = |root: &str| {
                Path::new(member.path.trim_start_matches('/'))
                    .starts_with(root.trim_start_matches('/'))
            };
            self.nodes.push(Node {
                member,
                package,
                environment: (!member.is_outside)
                    .then_some(&self.packages[package].package.environment),
                torch: None,
                library,
                edges: member.needs.iter().map(edge).collect(),
                uses_amd: false,
                is_broken: false,
                singles: Vec::new(),
                is_installed: member.is_outside
                    && matches!(rocm, Rocm::Installed(install) if is_below(&install.root))
                    && of_machine.contains(&index),
                files: 1,
                variant: Variant::default(),
                hip: None,
            });
        }
    }

    pub(super) fn packages_named(
        &self,
        name: &str,
    ) -> impl Iterator<Item = PackageId> + use<'_, 'a> {
        self.by_name
            .get(name)
            .into_iter()
            .flat_map(|it| &it.0)
            .copied()
    }

    /// The package that is imported by this name from one folder.
    pub(super) fn package_in(&self, environment: &str, name: &str) -> Option<PackageId> {
        self.by_name.get(name)?.1.get(environment).copied()
    }

    /// Whether a ROCm library that passes `test` is among the files that were given.
    pub(super) fn brings(&self, test: impl Fn(Library) -> bool) -> bool {
        self.brought.iter().copied().any(test)
    }

    /// Whether a file is a package's, which may open libraries by hand.
    fn is_packaged(&self, node: &Node) -> bool {
        self.artifact.kind == ArtifactKind::Wheel || !self.packages[node.package].name().is_empty()
    }

    /// Whether `owner` may import `other` from another folder: in an image, a venv may borrow the
    /// system's packages, and a user's own folder adds to any.
    pub(super) fn may_borrow(&self, owner: &Owner, other: &Owner) -> bool {
        self.artifact.kind == ArtifactKind::Image
            && (other.package.environment.starts_with("usr/")
                || owner.package.environment.contains("/.local/"))
    }

    /// The names of all that is installed beside a package; `None` if it is not installed.
    pub(super) fn installed_with(&self, owner: &Owner) -> Option<Vec<&str>> {
        let beside = self.packages.iter();
        let beside = beside.filter(|it| it.package.environment == owner.package.environment);
        let names = beside.map(Owner::name);
        owner.package.is_installed.then(|| names.collect())
    }

    /// The given files and all that they load and that matters, each with the package that it is loaded for.
    pub(super) fn closure(&self, roots: &[NodeId]) -> Vec<(NodeId, PackageId)> {
        let mut seen: HashSet<_> = roots.iter().copied().collect();
        let mut all: Vec<_> = roots
            .iter()
            .map(|&id| (id, self.nodes[id].package))
            .collect();
        let mut next = 0;
        while let Some(&(id, package)) = all.get(next) {
            let loaded = self.nodes[id].edges.iter().filter_map(|edge| edge.provider);
            let new = loaded.filter(|&it| {
                (self.nodes[it].uses_amd || self.nodes[it].is_broken) && seen.insert(it)
            });
            all.extend(new.map(|it| (it, package)));
            next += 1;
        }
        all
    }

    /// The files of a torch that use the GPU, less the ROCm that it bundles.
    pub(super) fn torch_files(&self, torch: PackageId) -> Vec<NodeId> {
        let is_torch = |node: &Node| {
            node.uses_amd
                && !node.is_part_of_rocm()
                && !node.member.is_outside
                && node.member.kind == MemberKind::Linked
        };
        (self.packages[torch].nodes.iter().copied())
            .filter(|&id| is_torch(&self.nodes[id]))
            .collect()
    }
}
