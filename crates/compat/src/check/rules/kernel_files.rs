//! The rocBLAS and hipBLASLt that are reached need kernel files for the device.

use std::collections::BTreeSet;

use gfx_arch::Processor;

use crate::check::case::Evidence;
use crate::check::case::{Case, Group, effect};
use crate::check::world::{Node, PackageId};
use crate::check::{Verdict, codes, runtime};
use crate::knowledge::{Component, Library};
use crate::paths::{installed, parent};
use crate::words;
use crate::{ArtifactKind, Finding, Os, Rocm};

impl<'a> Case<'a> {
    pub(in crate::check) fn kernel_files(&mut self, group: &Group<'a>) {
        let rocblas = (
            Component::Rocblas,
            "rocblas",
            Library::reaches_rocblas as fn(Library) -> bool,
        );
        for (component, name, reaches) in [
            rocblas,
            (
                Component::Hipblaslt,
                "hipblaslt",
                Library::reaches_hipblaslt,
            ),
        ] {
            for node in group
                .nodes
                .iter()
                .filter(|node| node.library.is_some_and(|library| library.name() == name))
            {
                self.beside(group.package, component, node);
            }
            let leaves_it_to_rocm = |node: &&&Node| {
                node.edges
                    .iter()
                    .any(|edge| edge.provider.is_none() && edge.library.is_some_and(reaches))
            };
            if let Some(node) = group.nodes.iter().find(leaves_it_to_rocm) {
                self.in_rocm(group.package, component, node);
            }
        }
    }

    /// A library that the software brings looks where its variable says, or else beside itself and one folder up.
    fn beside(&mut self, package: PackageId, component: Component, node: &Node) {
        let folder = parent(installed(&node.member.path));
        let on_machine = match self.world.artifact.kind {
            ArtifactKind::Image => &[],
            _ => self.machine.kernel_folders(),
        };
        let of_component = || {
            let all = self.world.kernel_folders.iter().copied().chain(on_machine);
            all.filter(|it| it.library == component)
        };
        let mut folders: Vec<_> = of_component().filter(|it| it.base.is_none()).collect();
        if folders.is_empty() {
            folders.extend(of_component().filter(|it| {
                it.base
                    .as_deref()
                    .is_some_and(|base| [folder, parent(folder)].contains(&installed(base)))
            }));
        }
        let served: BTreeSet<_> = folders
            .iter()
            .flat_map(|it| &it.processors)
            .copied()
            .collect();
        if served.contains(&self.target.processor()) {
            return;
        }
        // pip's ROCm leaves the kernels to device wheels, and one file says nothing of its neighbours.
        let is_partial = match self.world.artifact.kind {
            ArtifactKind::Wheel => node.member.rocm_install.is_some(),
            kind => {
                kind == ArtifactKind::Archive
                    && self.world.packages[node.package].name().contains("blas")
            }
        };
        let verdict = if folders.is_empty() && is_partial {
            Verdict::Unknown
        } else {
            Verdict::No
        };
        let finding = self
            .gap_in(component, &node.member.path, verdict)
            .with_path(&node.member.path);
        let finding = match folders.first() {
            Some(first) => finding.with_evidence(format!(
                "{} has kernels for: {}",
                first.path,
                words::list(served)
            )),
            None => finding.with_evidence("no folder of its kernels lies beside it"),
        };
        let processor = self.target.processor();
        let is_sent = folders.first().is_some_and(|it| it.base.is_none());
        let fix = match component.folder_variable().filter(|_| is_sent) {
            Some(variable) => {
                format!("unset {variable}, or set it to a folder of kernels for {processor}")
            }
            None if node.member.path.contains("_rocm_sdk_") => {
                format!("install rocm-sdk-device-{processor}, from the index that ROCm came from")
            }
            None => format!("install a build whose {component} has kernels for {processor}"),
        };
        self.report_gap(package, component, verdict, finding.with_fix(fix));
    }

    fn in_rocm(&mut self, package: PackageId, component: Component, node: &Node) {
        let (processor, label) = (self.target.processor(), runtime::label(self.rocm));
        let (verdict, finding) = match self.rocm {
            Rocm::Release(version) if version.known_line().is_some() => {
                let fact = component.covers_device(self.target, *version, self.os());
                if let Some(caveat) = fact
                    .caveat()
                    .filter(|_| fact.is_yes() && component == Component::Rocblas)
                {
                    let message =
                        format!("the rocBLAS of {label} is taken to have kernels for {processor}");
                    self.remark(
                        None,
                        Finding::note(codes::WEAK_SOURCE, message).with_evidence(caveat),
                    );
                }
                let mut finding = self
                    .gap_in(component, &label, effect(&fact))
                    .with_evidence(format!("reached from {}", node.member.path));
                if fact.is_no() && self.os() == Os::Linux {
                    finding = finding.with_evidence(format!(
                        "it has kernels for: {}",
                        words::list(component.processors(*version).filter_map(Processor::new))
                    ));
                }
                (effect(&fact), finding.with_fact(&fact))
            }
            Rocm::Installed(install) => {
                let served = if component == Component::Rocblas {
                    &install.rocblas
                } else {
                    &install.hipblaslt
                };
                let (verdict, evidence) = match served {
                    Some(served) if served.contains(&processor) => return,
                    Some(served) => (
                        Verdict::No,
                        format!("it has kernels for: {}", words::list(served)),
                    ),
                    None => (
                        Verdict::Unknown,
                        "no folder of its kernels was found".to_owned(),
                    ),
                };
                (
                    verdict,
                    self.gap_in(component, &label, verdict)
                        .with_evidence(format!("reached from {}", node.member.path))
                        .with_evidence(evidence),
                )
            }
            _ => return,
        };
        if verdict != Verdict::Yes {
            self.report_gap(package, component, verdict, finding);
        }
    }

    fn gap_in(&self, component: Component, place: &str, verdict: Verdict) -> Finding {
        let code = if component == Component::Rocblas {
            codes::ROCBLAS_NO_KERNELS
        } else {
            codes::HIPBLASLT_NO_KERNELS
        };
        let how = if verdict == Verdict::No {
            "has no"
        } else {
            "is not known to have"
        };
        Finding::warning(
            code,
            format!(
                "the {component} of {place} {how} kernels for {}",
                self.target.processor()
            ),
        )
    }

    fn report_gap(
        &mut self,
        package: PackageId,
        component: Component,
        verdict: Verdict,
        finding: Finding,
    ) {
        if component == Component::Rocblas {
            self.add(verdict, package, finding);
        } else {
            self.remark(package, finding.with_fix("if it fails there, have it use rocBLAS; for PyTorch: export TORCH_BLAS_PREFER_HIPBLASLT=0"));
        }
    }
}
