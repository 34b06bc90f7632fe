//! Every ROCm library and `hip_X.Y` symbol version needed must be in the software or in the ROCm.

use std::collections::BTreeMap;

use crate::check::case::Evidence;
use crate::check::case::{Case, Group, effect};
use crate::check::world::{Edge, Node, PackageId};
use crate::check::{Verdict, codes, runtime};
use crate::knowledge::{self, Library};
use crate::shell::shell_word;
use crate::words;
use crate::{ArtifactKind, Finding, Found, Rocm};

/// One need, and the files that have it.
type Wanted<'a> = (&'a Edge<'a>, Vec<&'a Node<'a>>);

impl<'a> Case<'a> {
    pub(in crate::check) fn libraries(&mut self, group: &Group<'a>) {
        let mut names: BTreeMap<&str, Wanted> = BTreeMap::new();
        let mut symbols: BTreeMap<_, Wanted> = BTreeMap::new();
        let mut lost: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
        for &node in &group.nodes {
            for edge in &node.edges {
                let name = edge.need.name.as_str();
                if edge.library.is_some() && edge.provider.is_none() {
                    names.entry(name).or_insert((edge, Vec::new())).1.push(node);
                }
                for version in &edge.need.hip_symbol_versions {
                    symbols
                        .entry((version, edge.provider, name))
                        .or_insert((edge, Vec::new()))
                        .1
                        .push(node);
                }
                if edge.need.found == Found::Nowhere
                    && edge.provider.is_none()
                    && self.should_be_found(node, edge)
                {
                    lost.entry(name).or_default().push(node);
                }
            }
        }

        let needs_runtime = self.runtime.node.is_none()
            && group
                .nodes
                .iter()
                .any(|node| !node.member.code.is_empty() || node.member.kpack.is_some());
        let lacks_runtime = match self.rocm {
            Rocm::Installed(install) => !install
                .libraries
                .iter()
                .any(|name| Library::of(name).is_some_and(Library::is_hip_runtime)),
            rocm => *rocm == Rocm::Missing,
        };
        let wants_rocm = names
            .values()
            .any(|(edge, _)| !edge.library.is_some_and(Library::is_profiler));
        if *self.rocm == Rocm::Missing && self.runtime.node.is_none() && wants_rocm
            || lacks_runtime && needs_runtime
        {
            return self.no_rocm(group.package, &names);
        }
        let mut absent = Vec::new();
        for (name, (edge, nodes)) in &names {
            if !self.library(group.package, edge, nodes) {
                absent.push(*name);
            }
        }
        for ((version, provider, name), (edge, nodes)) in symbols {
            if provider.is_some() || !absent.contains(&name) {
                self.symbol_version(group.package, version, edge, &nodes);
            }
        }
        if let Some(nodes) = lost.values().next() {
            self.not_found(
                group.package,
                &lost.keys().copied().collect::<Vec<_>>(),
                nodes,
            );
        }
    }

    /// Whether it is worth saying that the loader does not find it.
    fn should_be_found(&self, node: &Node, edge: &Edge) -> bool {
        match (edge.library, self.rocm) {
            (Some(_), Rocm::Installed(install)) => install.libraries.contains(&edge.need.name),
            (Some(_), _) => false,
            // The interpreter and torch are loaded before an extension. A tree with no C library is not a whole system.
            (None, _) => {
                !["libpython", "libtorch", "libc10"]
                    .iter()
                    .any(|start| edge.need.name.starts_with(start))
                    && node
                        .edges
                        .iter()
                        .any(|it| it.need.name == "libc.so.6" && it.need.found != Found::Nowhere)
            }
        }
    }

    fn not_found(&mut self, package: PackageId, names: &[&str], nodes: &[&Node]) {
        let message = format!("the dynamic loader would not find {}", names.join(", "));
        let fix = match self.rocm {
            Rocm::Installed(install)
                if names.iter().any(|name| install.libraries.contains(*name)) =>
            {
                format!(
                    "export LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH",
                    shell_word(&format!("{}/lib", install.root))
                )
            }
            _ => "install what is missing, or add its folder to LD_LIBRARY_PATH".to_owned(),
        };
        self.remark(
            package,
            Finding::warning(codes::LIBRARY_NOT_FOUND, message)
                .with_files(nodes)
                .with_fix(fix),
        );
    }

    fn no_rocm(&mut self, package: PackageId, names: &BTreeMap<&str, Wanted>) {
        let message = match (self.world.artifact.kind, self.rocm) {
            (ArtifactKind::Image, _) => {
                "the image holds no ROCm, and a container does not see the host's".to_owned()
            }
            (_, Rocm::Installed(_)) => format!("{} has no HIP runtime", runtime::label(self.rocm)),
            _ => "it needs ROCm, and none was found".to_owned(),
        };
        let needs = (!names.is_empty()).then(|| format!("needs: {}", words::list(names.keys())));
        self.no(
            package,
            needs.into_iter().fold(
                Finding::error(codes::NO_ROCM, message),
                Finding::with_evidence,
            ),
        );
    }

    /// Reports a library that the ROCm lacks. Returns whether it has it.
    fn library(&mut self, package: PackageId, edge: &Edge, nodes: &[&Node]) -> bool {
        let (name, label) = (&edge.need.name, runtime::label(self.rocm));
        let (verdict, fact, instead) = match self.rocm {
            // The finding that the release is not in the tables says it all.
            Rocm::Release(version) if version.known_line().is_none() => return false,
            Rocm::Release(version) => {
                let fact = knowledge::has_soname(name, *version);
                (
                    effect(&fact),
                    Some(fact),
                    knowledge::soname_instead(name, *version).map(str::to_owned),
                )
            }
            Rocm::Installed(install)
                if install
                    .libraries
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(name)) =>
            {
                return true;
            }
            Rocm::Installed(install) => {
                let same = install
                    .libraries
                    .iter()
                    .filter(|it| Library::of(it) == edge.library && !it.ends_with(".so"));
                (Verdict::No, None, same.min_by_key(|it| it.len()).cloned())
            }
            Rocm::Any | Rocm::Missing => (Verdict::No, None, None),
        };
        if verdict == Verdict::Yes {
            return true;
        }
        let is_profiler = edge.library.is_some_and(Library::is_profiler);
        let code = if is_profiler {
            codes::MISSING_PROFILER_LIBRARY
        } else {
            codes::MISSING_LIBRARY
        };
        let how = if verdict == Verdict::No {
            "does not have"
        } else {
            "is not known to have"
        };
        let finding = Finding::warning(code, format!("it needs {name}, which {label} {how}"))
            .with_files(nodes);
        let finding = instead.iter().fold(finding, |finding, instead| {
            finding.with_evidence(format!("{label} has {instead}"))
        });
        let finding = fact.iter().fold(finding, Finding::with_fact);
        let belongs = |install: &crate::InstalledRocm| {
            install
                .version
                .is_some_and(|version| knowledge::has_soname(name, version).is_yes())
        };
        match self.rocm {
            _ if is_profiler => self.remark(
                package,
                finding.with_fix("install ROCm's tracing libraries, if it fails to load"),
            ),
            Rocm::Installed(install) if belongs(install) && instead.is_none() => {
                self.no(
                    package,
                    finding.with_fix(format!(
                        "install the package of this ROCm that holds {name}"
                    )),
                );
            }
            _ => self.add(verdict, package, finding),
        }
        false
    }

    fn symbol_version(
        &mut self,
        package: PackageId,
        version: &String,
        edge: &Edge,
        nodes: &[&Node],
    ) {
        let has = |found: bool| if found { Verdict::Yes } else { Verdict::No };
        let by_table = |rocm| {
            let fact = knowledge::has_symbol_version(version, rocm);
            (effect(&fact), Some(fact))
        };
        let provider = edge.provider.map(|id| self.world.nodes[id].member);
        let (verdict, fact) = match (provider, self.rocm) {
            (Some(member), _) => (has(member.hip_symbol_versions.contains(version)), None),
            (None, Rocm::Release(rocm)) => by_table(*rocm),
            (None, Rocm::Installed(install)) => {
                match (&install.hip_symbol_versions, install.version) {
                    (Some(defined), _) => (has(defined.contains(version)), None),
                    (None, Some(rocm)) => by_table(rocm),
                    (None, None) => (Verdict::Unknown, None),
                }
            }
            (None, _) => return,
        };
        if verdict != Verdict::Yes {
            let label =
                provider.map_or_else(|| runtime::label(self.rocm), |member| member.path.clone());
            let how = if verdict == Verdict::No {
                "does not define"
            } else {
                "is not known to define"
            };
            let finding = Finding::warning(
                codes::MISSING_SYMBOL_VERSION,
                format!("it needs HIP symbol version {version}, which {label} {how}"),
            );
            self.add(
                verdict,
                package,
                fact.iter()
                    .fold(finding.with_files(nodes), Finding::with_fact),
            );
        }
    }
}
