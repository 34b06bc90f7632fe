//! The HIP runtime that would be loaded, and what is known of its release.

use rocm_version::{HipVersion, ReleaseLine, RocmVersion};

use super::world::{Node, NodeId, World};
use crate::knowledge::{self, Fact, Format, Library};
use crate::{InstalledRocm, Rocm};

pub(super) struct Runtime {
    /// `ROCm 7.2`, or what else to call it in a sentence.
    pub(super) label: String,
    /// The releases that it can be, as far as the tables go.
    releases: Vec<RocmVersion>,
    /// Its HIP major and minor number.
    pub(super) hip: Option<(u16, u16)>,
    /// The file, if the software brings it or the loader finds it outside the machine's ROCm.
    pub(super) node: Option<NodeId>,
    /// Whether its files show that it is newer than the tables.
    pub(super) is_newer: bool,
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
    pub(super) fn new(world: &World, rocm: &Rocm) -> Self {
        if let Some(id) = own_runtime(world) {
            return Self {
                node: Some(id),
                ..Self::of_file(world, &world.nodes[id])
            };
        }
        match rocm {
            Rocm::Release(version) => Self::known(label(rocm), vec![*version], None),
            Rocm::Installed(install) => {
                let soname = install.libraries.iter().rfind(|name| {
                    Library::of(name).is_some_and(Library::is_hip_runtime) && is_soname(name)
                });
                let symbols: Vec<_> = install
                    .hip_symbol_versions
                    .iter()
                    .flatten()
                    .cloned()
                    .collect();
                Self::of_evidence(label(rocm), install.version, install.hip, soname, &symbols)
            }
            Rocm::Any | Rocm::Missing => Self::known(label(rocm), Vec::new(), None),
        }
    }

    fn of_file(world: &World, node: &Node) -> Self {
        let (member, package) = (node.member, world.packages[node.package].package);
        let version = member.rocm_install.flatten().or(package.rocm);
        let mut runtime = Self::of_evidence(
            String::new(),
            version,
            package.hip,
            member.names.first(),
            &member.hip_symbol_versions,
        );
        runtime.label = match (version, runtime.release()) {
            (Some(version), _) | (None, Some(version)) => {
                format!("the ROCm {version} of {}", member.path)
            }
            (None, None) => member.path.clone(),
        };
        runtime
    }

    /// Goes by the version stated, else by HIP's, else by the runtime's name and symbol versions.
    fn of_evidence(
        label: String,
        version: Option<RocmVersion>,
        hip: Option<HipVersion>,
        soname: Option<&String>,
        symbols: &[String],
    ) -> Self {
        if version.map_or(
            hip.is_some_and(HipVersion::is_newer_than_known),
            RocmVersion::is_newer_than_known,
        ) {
            return Self {
                is_newer: true,
                ..Self::known(label, vec![ReleaseLine::newest().version()], hip)
            };
        }
        let mut releases: Vec<_> = match (
            version.filter(|version| version.known_line().is_some()),
            hip,
        ) {
            (Some(version), _) => vec![version],
            (None, Some(hip)) => hip
                .origin()
                .lines()
                .iter()
                .map(|line| line.version())
                .collect(),
            (None, None) => Vec::new(),
        };
        if let Some(soname) = soname.filter(|_| releases.is_empty()) {
            let fits = |rocm| {
                knowledge::has_soname(soname, rocm).is_yes()
                    && !symbols
                        .iter()
                        .any(|it| knowledge::has_symbol_version(it, rocm).is_no())
            };
            releases = knowledge::lines_where(fits)
                .into_iter()
                .map(ReleaseLine::version)
                .collect();
        }
        Self::known(label, releases, hip)
    }

    fn known(label: String, releases: Vec<RocmVersion>, hip: Option<HipVersion>) -> Self {
        let of_release = |release: &RocmVersion| match release.hip() {
            Some(hip) => (hip.major(), hip.minor()),
            // A release past the tables is taken to keep the newest HIP.
            None if release.is_newer_than_known() => ReleaseLine::newest()
                .hip()
                .map_or((0, 0), |hip| (hip.major(), u16::MAX)),
            None => (release.major(), release.minor()),
        };
        let hip = hip
            .map(|hip| (hip.major(), hip.minor()))
            .or_else(|| releases.first().map(of_release));
        Self {
            label,
            releases,
            hip,
            node: None,
            is_newer: false,
        }
    }

    /// Its release, if it can only be one.
    pub(super) fn release(&self) -> Option<RocmVersion> {
        match self.releases[..] {
            [release] if !self.is_newer => Some(release),
            _ => None,
        }
    }

    /// Whether it loads a format; `None` where the releases that it can be disagree, or it can be any.
    pub(super) fn loads(&self, format: Format) -> Option<Fact> {
        let mut facts = self
            .releases
            .iter()
            .map(|&release| format.loads_on(release));
        let first = facts.next()?;
        facts
            .all(|fact| fact.answer() == first.answer())
            .then_some(first)
    }
}

/// `libamdhip64.so.7` or `amdhip64_7.dll`, and not a link or the full file name.
fn is_soname(name: &str) -> bool {
    name.split_once(".so.")
        .map_or(name.ends_with(".dll"), |(_, version)| {
            !version.contains('.')
        })
}

/// torch's HIP if it has one, else the one that the artifact loads from among its files.
fn own_runtime(world: &World) -> Option<NodeId> {
    let loaded_by = |roots: &[NodeId]| {
        world
            .closure(roots)
            .into_iter()
            .map(|(id, _)| id)
            .find(|&id| world.nodes[id].is_hip_runtime())
    };
    // A runtime that only lies among the files is not the one that they load.
    let mut roots = world.roots.clone();
    if roots.iter().any(|&id| !world.nodes[id].is_part_of_rocm()) {
        roots.retain(|&id| !world.nodes[id].is_part_of_rocm());
    }
    // A build for one release that brings its HIP does not speak for the package's other builds.
    let plain: Vec<_> = roots
        .iter()
        .copied()
        .filter(|&id| world.nodes[id].variant == Default::default())
        .collect();
    loaded_by(&world.torch_files())
        .or_else(|| loaded_by(&plain))
        .or_else(|| {
            let runtimes = roots.iter().map(|&id| loaded_by(&[id]));
            let mut runtimes = runtimes.collect::<Option<Vec<_>>>()?;
            runtimes.dedup();
            (runtimes.len() == 1).then(|| runtimes[0])
        })
}
