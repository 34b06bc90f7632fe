//! Software that is not for an AMD GPU, or shows no sign of one.

use std::collections::BTreeMap;

use super::dependencies::{is_of_torch, with_torch_set};
use super::no_code;
use crate::check::evaluation::Evaluation;
use crate::check::graph::{LinkGraph, Node, Owner, PackageId};
use crate::check::outcome::{Entry, Evidence};
use crate::check::{advise, codes};
use crate::paths::encloses;
use crate::{ArtifactKind, Finding, Verdict};

/// `is_decided` says whether the other rules have found a cause already.
pub(super) fn judge(at: &Evaluation, is_decided: bool) -> Vec<Entry> {
    let (graph, artifact) = (at.graph, at.graph.artifact);
    let mut cuda: Vec<Vec<&Node>> = vec![Vec::new(); graph.packages.len()];
    for node in graph
        .nodes
        .iter()
        .filter(|it| it.member.uses_cuda && !it.member.is_outside)
    {
        cuda[node.package].push(node);
    }
    let has_torch = graph
        .packages
        .iter()
        .any(|it| it.is_own && it.name() == "torch");
    let (mut entries, mut strays) = (Vec::new(), BTreeMap::<&str, Vec<&Node>>::new());
    for (id, owner) in graph
        .packages
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.uses_amd)
    {
        // A package may vendor the Python files of a torch.
        let is_torch = owner.name() == "torch"
            && owner.package.hip.is_none()
            && (graph.package_in(&owner.package.environment, "torch") == Some(id)
                || !owner.nodes.is_empty());
        if is_torch && (owner.is_own || !graph.roots.is_empty()) {
            entries.push(torch_build(graph, id, &cuda[id]));
        } else if owner.is_own && !cuda[id].is_empty() && !has_amd_back_end(owner) {
            let mut needs = cuda[id].iter().flat_map(|node| &node.member.needs);
            let needs_cuda_torch = needs.any(|it| is_of_cuda_torch(&it.name));
            let finding = Finding::error(
                codes::CUDA_BUILD,
                "it is built for CUDA, and holds no AMD GPU code",
            )
            .with_files(&cuda[id]);
            if is_of_torch(owner.name()) {
                entries.push(Entry::no(id, with_torch_set(at, owner, finding)));
            } else if needs_cuda_torch
                || graph.roots.is_empty() && !has_torch && artifact.packages.len() <= 2
            {
                entries.push(Entry::no(
                    id,
                    finding.with_fix("install or build its ROCm version"),
                ));
            } else {
                strays
                    .entry(&owner.package.environment)
                    .or_default()
                    .extend(&cuda[id]);
            }
        }
    }
    if is_decided || !entries.is_empty() {
        return entries;
    }
    // CUDA packages beside ROCm ones, such as NVIDIA's libraries, do no harm until they are used.
    for (environment, files) in strays {
        let is_apart = artifact.kind != ArtifactKind::Image && !environment.is_empty();
        let mut roots = graph.roots.iter().map(|&id| &graph.nodes[id]);
        entries.push(
            if roots.any(|it| {
                !is_apart
                    || it.environment.is_some_and(|it| {
                        encloses(it, environment) && !it.is_empty() || encloses(environment, it)
                    })
            }) {
                let message = "it also holds packages for CUDA alone, which will not use this GPU";
                Entry::remark(
                    None,
                    Finding::note(codes::CUDA_BUILD, message).with_files(&files),
                )
            } else {
                let finding =
                    Finding::error(codes::CUDA_BUILD, "its GPU packages are built for CUDA")
                        .with_files(&files);
                Entry::no(
                    is_apart.then_some(files[0].package),
                    finding.with_fix("install their ROCm versions"),
                )
            },
        );
    }
    if graph.roots.is_empty() && entries.is_empty() && artifact.is_read_whole() {
        // A wheel of plain Python is no doubt in a set, as it is none in an environment.
        let is_doubt = |it: &Entry| {
            !graph.is_beside_gpu_code
                || artifact.kind != ArtifactKind::Wheel
                || it.effect == Verdict::No
                || it.finding.code() == codes::PLACEHOLDER_PACKAGE
        };
        entries.extend(Some(no_code::judge(at)).filter(is_doubt));
    }
    entries
}

/// Whether a library is one that only the CUDA build of torch has.
pub fn is_of_cuda_torch(library: &str) -> bool {
    library.contains("torch_cuda") || library.contains("c10_cuda")
}

/// Whether it compiles kernels for AMD GPUs too, as Triton does beside its NVIDIA libraries.
fn has_amd_back_end(owner: &Owner) -> bool {
    owner.package.clues.has_device_bitcode || owner.package.clues.triton_hip.is_some()
}

fn torch_build(graph: &LinkGraph, package: PackageId, cuda_files: &[&Node]) -> Entry {
    let torch = graph.packages[package].package;
    let version = torch.version.as_deref().unwrap_or_default();
    let local = version.split_once('+').map_or("", |(_, local)| local);
    let finding = if local.contains("rocm") {
        let message = "this torch is named as a ROCm build, but holds no GPU library";
        return Entry::unknown(
            package,
            Finding::warning(codes::NO_SIGN_OF_GPU, message).with_fix("install it again"),
        );
    } else if torch.cuda.is_some() || local.starts_with("cu") || !cuda_files.is_empty() {
        Finding::error(
            codes::CUDA_BUILD,
            "this is the CUDA build of torch, for NVIDIA GPUs",
        )
    } else {
        Finding::error(
            codes::CPU_BUILD,
            "this build of torch has no support for AMD GPUs",
        )
    };
    Entry::no(package, finding.with_fix(advise::REPLACE_TORCH))
}
