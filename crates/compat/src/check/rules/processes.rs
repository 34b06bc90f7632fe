//! What is loaded into one process must agree: one HIP runtime, and one SMI library.

use std::collections::{BTreeMap, BTreeSet};

use rocm_version::RocmVersion;

use crate::check::case::Case;
use crate::check::world::{NodeId, PackageId};
use crate::check::{codes, runtime};
use crate::knowledge::{self, Library};
use crate::shell::shell_word;
use crate::{Finding, Rocm};

/// The ROCm libraries in a process: by kind, the SONAME of each copy and a file that needs it.
type Loaded<'a> = BTreeMap<&'static str, BTreeMap<&'a str, NodeId>>;

/// The number that ends a SONAME or DLL name.
fn major(soname: &str) -> Option<u16> {
    let number = soname
        .split_once(".so.")
        .map(|(_, it)| it)
        .or_else(|| soname.rsplit_once('_').map(|(_, it)| it))?;
    number.split('.').next()?.parse().ok()
}

impl<'a> Case<'a> {
    pub(in crate::check) fn processes(&mut self) {
        let world = self.world;
        let torch = self.loaded(&world.torch_files());
        let mut reported = BTreeSet::new();
        for root in self.roots.clone() {
            let package = world.nodes[root].package;
            let mut loaded = self.loaded(&[root]);
            if world.packages[package].uses_torch && Some(package) != world.torch {
                let newest = |loaded: &Loaded<'a>| {
                    loaded
                        .get("amdhip64")
                        .and_then(|copies| copies.keys().next_back().copied())
                };
                let expected = newest(&torch);
                let mut copies = loaded.get("amdhip64").into_iter().flatten();
                if let Some((expected, (other, &by))) = expected.and_then(|expected| {
                    Some((
                        expected,
                        copies
                            .find(|(it, _)| major(it).is_some() && major(it) != major(expected))?,
                    ))
                }) {
                    if reported.insert((package, codes::BUILT_FOR_OTHER_ROCM.name())) {
                        self.built_for_other_rocm(package, by, other, expected);
                    }
                    continue;
                }
                for (library, copies) in &torch {
                    loaded.entry(library).or_default().extend(copies);
                }
            }
            let by = |copies: &BTreeMap<&str, NodeId>| -> Vec<_> {
                copies
                    .iter()
                    .map(|(name, &id)| format!("{name}, for {}", world.nodes[id].member.path))
                    .collect()
            };
            if let Some(copies) = loaded.get("amdhip64").filter(|copies| copies.len() > 1)
                && reported.insert((package, codes::TWO_HIP_RUNTIMES.name()))
            {
                let finding = Finding::error(
                    codes::TWO_HIP_RUNTIMES,
                    "two HIP runtimes would be loaded into one process",
                );
                let finding = by(copies).into_iter().fold(finding, Finding::with_evidence);
                self.no(
                    package,
                    finding
                        .with_fix("use builds that link to the same HIP, and bundle no copy of it"),
                );
            }
            if let (Some(new), Some(old)) = (loaded.get("amd_smi"), loaded.get("rocm_smi64"))
                && reported.insert((0, codes::BOTH_SMI_LIBRARIES.name()))
            {
                let finding = Finding::warning(
                    codes::BOTH_SMI_LIBRARIES,
                    "both SMI libraries would be loaded into one process",
                );
                let finding = by(new)
                    .into_iter()
                    .chain(by(old))
                    .fold(finding, Finding::with_evidence);
                self.remark(package, finding.with_fix("if it crashes at exit or finds no GPU, use builds that link to amd_smi alone"));
            }
        }
        self.amdsmi_package();
    }

    fn loaded(&self, roots: &[NodeId]) -> Loaded<'a> {
        let world = self.world;
        let mut loaded = Loaded::new();
        for (id, _) in world.closure(roots) {
            for edge in &world.nodes[id].edges {
                let provider = edge.provider.map(|it| &world.nodes[it]);
                let soname = provider
                    .and_then(|it| it.member.names.first())
                    .unwrap_or(&edge.need.name);
                if let Some(library) = edge.library.or(provider.and_then(|it| it.library)) {
                    loaded
                        .entry(library.name())
                        .or_default()
                        .entry(soname)
                        .or_insert(id);
                }
            }
        }
        loaded
    }

    fn built_for_other_rocm(
        &mut self,
        package: PackageId,
        by: NodeId,
        other: &str,
        expected: &str,
    ) {
        let torch = self
            .world
            .torch
            .and_then(|id| self.world.packages[id].label())
            .unwrap_or_default();
        let finding = Finding::error(
            codes::BUILT_FOR_OTHER_ROCM,
            format!("it was built for another ROCm than {torch}"),
        )
        .with_path(&self.world.nodes[by].member.path)
        .with_evidence(format!(
            "{} needs {other}; torch loads {expected}",
            self.world.nodes[by].member.path
        ));
        let fix = match self.world.packages[package].name() {
            "" => "rebuild it against this torch".to_owned(),
            name => format!(
                "pip install --force-reinstall --no-deps --no-build-isolation --no-binary :all: {}",
                shell_word(name)
            ),
        };
        self.no(package, finding.with_fix(fix));
    }

    /// PyPI numbers the `amdsmi` package after ROCm, and AMD after the library.
    fn amdsmi_package(&mut self) {
        let world = self.world;
        let is_smi =
            |name: &&String| Library::of(name).is_some_and(|library| library.name() == "amd_smi");
        let of_release =
            |rocm: RocmVersion| knowledge::soname_instead("libamd_smi.so.0", rocm).and_then(major);
        for (id, owner) in world
            .packages
            .iter()
            .enumerate()
            .filter(|(_, owner)| owner.is_own && owner.name() == "amdsmi")
        {
            let version = owner.package.version.as_deref().unwrap_or_default();
            let expected = match version.split('.').next().and_then(|it| it.parse().ok()) {
                Some(library @ 20..) => Some(library),
                _ => version.parse().ok().and_then(of_release),
            };
            // Its own copy first, then pip's ROCm or the image's, then the machine's.
            let copies = || {
                world
                    .nodes
                    .iter()
                    .filter(|node| node.member.names.iter().any(|name| is_smi(&name)))
            };
            let brought = copies()
                .find(|node| node.package == id)
                .or_else(|| copies().find(|node| node.member.rocm_install.is_some()));
            let (found, place) = match (brought, self.rocm) {
                (Some(node), _) => (
                    node.member.names.first().and_then(|name| major(name)),
                    node.member.path.clone(),
                ),
                (None, Rocm::Release(rocm)) => (of_release(*rocm), runtime::label(self.rocm)),
                (None, Rocm::Installed(install)) => (
                    install
                        .libraries
                        .iter()
                        .filter(is_smi)
                        .filter_map(|name| major(name))
                        .max(),
                    runtime::label(self.rocm),
                ),
                (None, _) => continue,
            };
            if let (Some(expected), Some(found)) = (expected, found)
                && expected != found
            {
                let message = format!(
                    "the amdsmi Python package is for libamd_smi {expected}, and {place} is or has {found}"
                );
                let root = if let Rocm::Installed(install) = self.rocm {
                    install.root.as_str()
                } else {
                    "/opt/rocm"
                };
                self.no(
                    id,
                    Finding::error(codes::AMDSMI_MISMATCH, message).with_fix(format!(
                        "pip install {}",
                        shell_word(&format!("{root}/share/amd_smi"))
                    )),
                );
            }
        }
    }
}
