//! The rocBLAS and hipBLASLt that are reached need kernel files for the device.

use std::collections::BTreeSet;

use gfx_arch::Processor;

use crate::check::evaluation::{Group, Process};
use crate::check::graph::{Edge, Node, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::check::{codes, runtime};
use crate::knowledge::{Component, Fact, KernelFiles, Library};
use crate::paths::{installed, parent};
use crate::{ArtifactKind, Finding, Os, Rocm, Verdict, fitness, words};

/// Each library with kernel files, its name, and whether another library leads to it.
type WithKernels = (Component, &'static str, fn(Library) -> bool);
const LIBRARIES: [WithKernels; 2] = [
    (Component::Rocblas, "rocblas", Library::reaches_rocblas),
    (
        Component::Hipblaslt,
        "hipblaslt",
        Library::reaches_hipblaslt,
    ),
];

pub(super) fn judge(process: &Process, group: &Group) -> Vec<Entry> {
    let at = &process.at;
    let mut entries = Vec::new();
    for (component, name, reaches) in LIBRARIES {
        let is_it = |library: Option<Library>| library.is_some_and(|it| it.name() == name);
        for node in group
            .nodes
            .iter()
            .filter(|it| is_it(it.library) && !it.is_installed)
        {
            entries.extend(beside(process, group.package, component, node));
        }
        // Some of ROCm's libraries open it by name.
        let is_opened_by_name = |provider: &Node| {
            let has_it = matches!(at.rocm, Rocm::Installed(it) if it.libraries.iter().any(|it| is_it(Library::of(it))));
            has_it && !process.edges().any(|it| is_it(it.library)) && !is_it(provider.library)
        };
        let leads_to_rocms = |edge: &Edge| match edge.provider.map(|id| &at.graph.nodes[id]) {
            _ if !edge.library.is_some_and(reaches) => false,
            Some(provider) => {
                provider.is_installed && (is_it(provider.library) || is_opened_by_name(provider))
            }
            // An install that lacks the library lacks its kernels for the same reason.
            None => {
                at.is_left_to_rocm(edge)
                    && (matches!(at.rocm, Rocm::Release(_)) || at.rocm_has(edge).0 == Verdict::Yes)
            }
        };
        if group
            .nodes
            .iter()
            .flat_map(|it| &it.edges)
            .any(leads_to_rocms)
        {
            let reaches =
                |node: &&&Node| node.edges.iter().any(|it| it.library.is_some_and(reaches));
            let user = group.nodes.iter().find(reaches).unwrap_or(&group.nodes[0]);
            entries.extend(in_rocm(process, group.package, component, user));
        }
    }
    entries
}

/// A library looks where its variable says, or else beside itself and one folder up.
fn beside(
    process: &Process,
    package: PackageId,
    component: Component,
    node: &Node,
) -> Option<Entry> {
    let (at, graph) = (&process.at, process.at.graph);
    let folder = parent(installed(&node.member.path));
    let on_machine = match graph.artifact.kind {
        ArtifactKind::Image => &[],
        _ => at.machine.kernel_folders(),
    };
    let all = graph
        .kernel_folders
        .iter()
        .copied()
        .chain(on_machine)
        .filter(|it| it.library == component);
    let mut folders: Vec<_> = all.clone().filter(|it| it.base.is_none()).collect();
    let variable = component.folder_variable().filter(|_| !folders.is_empty());
    if folders.is_empty() {
        folders.extend(all.filter(|it| {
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
    // pip's ROCm leaves the kernels to device wheels, and one file says nothing of its neighbours.
    let is_partial = !node.member.is_outside
        && match graph.artifact.kind {
            ArtifactKind::Wheel => node.member.rocm_install.is_some(),
            ArtifactKind::Archive => graph.packages[node.package].name().contains("blas"),
            _ => false,
        };
    let (files, evidence) = match folders.first() {
        Some(first) => (
            KernelFiles::Listed(
                &served,
                node.member
                    .rocm_install
                    .flatten()
                    .or(process.runtime.releases.single()),
            ),
            format!("{} has kernels for: {}", first.path, words::list(&served)),
        ),
        None => (
            if is_partial {
                KernelFiles::NotSeen
            } else {
                KernelFiles::NoFolder
            },
            "no folder of its kernels lies beside it".to_owned(),
        ),
    };
    let fact = Some(component.has_kernels(at.target, files)).filter(|it| !it.is_yes())?;
    let processor = at.target.processor();
    let fix = match variable {
        Some(variable) => {
            format!("unset {variable}, or set it to a folder of kernels for {processor}")
        }
        None if node.is_pips_rocm() => {
            format!("install rocm-sdk-device-{processor}, from the index that ROCm came from")
        }
        None => format!("install a build whose {component} has kernels for {processor}"),
    };
    let finding = gap(component, &node.member.path, processor, &fact)
        .with_path(&node.member.path)
        .with_evidence(evidence);
    let doubt = Some(&fact).filter(|it| !it.is_no() && !folders.is_empty());
    Some(graded(
        package,
        component,
        &fact,
        finding.with_fact(doubt).with_fix(fix),
    ))
}

fn in_rocm(
    process: &Process,
    package: PackageId,
    component: Component,
    user: &Node,
) -> Option<Entry> {
    let at = &process.at;
    let (processor, label) = (at.target.processor(), runtime::label(at.rocm));
    let files = fitness::kernel_files(at.rocm, component, process.os())?;
    let fact = component.has_kernels(at.target, files);
    if fact.is_yes() {
        let weakness = fact
            .basis()
            .weakness()
            .filter(|_| component == Component::Rocblas)?;
        let message = format!("the rocBLAS of {label} is taken to have kernels for {processor}");
        let finding =
            Finding::note(codes::WEAK_SOURCE, message).with_citation(Some(weakness), fact.source());
        return Some(Entry::remark(None, finding));
    }
    let has = |list: String| format!("it has kernels for: {list}");
    let (evidence, fix) = match files {
        KernelFiles::Listed(served, _) => (Some(has(words::list(served))), None),
        KernelFiles::Release(version, Os::Linux) if fact.is_no() => (
            Some(has(words::list(
                component.processors(version).filter_map(Processor::new),
            ))),
            None,
        ),
        KernelFiles::NoFolder => (
            Some("no folder of its kernels was found".to_owned()),
            Some(format!(
                "install {component} again, with its kernel files for {processor}"
            )),
        ),
        _ => (None, None),
    };
    let sent = at
        .machine
        .kernel_folders()
        .iter()
        .any(|it| it.library == component)
        && matches!(at.rocm, Rocm::Installed(_));
    let variable = component.folder_variable().filter(|_| sent);
    let fix = variable
        .map(|it| format!("unset {it}, or set it to a folder of kernels for {processor}"))
        .or(fix);
    let finding = gap(component, &label, processor, &fact)
        .with_evidence(format!("reached from {}", user.member.path))
        .with_lines(evidence)
        .with_fact(Some(&fact).filter(|it| !it.is_no() || matches!(at.rocm, Rocm::Release(_))));
    Some(graded(
        package,
        component,
        &fact,
        fix.into_iter().fold(finding, Finding::with_fix),
    ))
}

fn gap(component: Component, place: &str, processor: Processor, fact: &Fact) -> Finding {
    let code = match component {
        Component::Rocblas => codes::ROCBLAS_NO_KERNELS,
        _ => codes::HIPBLASLT_NO_KERNELS,
    };
    let how = Verdict::from(fact.answer()).word("has no", "is not known to have");
    Finding::warning(
        code,
        format!("the {component} of {place} {how} kernels for {processor}"),
    )
}

fn graded(package: PackageId, component: Component, fact: &Fact, finding: Finding) -> Entry {
    const FALL_BACK: &str =
        "if it fails there, have it use rocBLAS; for PyTorch: export TORCH_BLAS_PREFER_HIPBLASLT=0";
    match component.grade(fact).into() {
        Verdict::Yes => Entry::remark(package, finding.with_fix(FALL_BACK)),
        verdict => Entry::new(verdict, package, finding),
    }
}
