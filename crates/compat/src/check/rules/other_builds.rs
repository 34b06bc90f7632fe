//! Software that is not for an AMD GPU, or shows no sign of one.

use crate::Finding;
use crate::check::case::Case;
use crate::check::case::Evidence;
use crate::check::codes;
use crate::check::world::{Node, PackageId};

impl Case<'_> {
    pub(in crate::check) fn other_builds(&mut self) {
        let world = self.world;
        let mut cuda: Vec<Vec<&Node>> = vec![Vec::new(); world.packages.len()];
        let mut uses_amd = vec![false; world.packages.len()];
        for node in world.nodes.iter().filter(|node| !node.member.is_outside) {
            uses_amd[node.package] |= node.uses_amd;
            if node.member.uses_cuda {
                cuda[node.package].push(node);
            }
        }
        let mut strays = Vec::new();
        for (id, owner) in world
            .packages
            .iter()
            .enumerate()
            .filter(|(id, _)| !uses_amd[*id])
        {
            let is_torch = Some(id) == world.torch && owner.package.hip.is_none();
            let needs_cuda_torch = cuda[id]
                .iter()
                .flat_map(|node| &node.member.needs)
                .any(|need| need.name.contains("torch_cuda") || need.name.contains("c10_cuda"));
            if is_torch && (owner.is_own || !world.roots.is_empty()) {
                self.torch_build(id, &cuda[id]);
                continue;
            }
            if cuda[id].is_empty() || !owner.is_own {
                continue;
            }
            if needs_cuda_torch
                || world.roots.is_empty()
                    && world
                        .torch
                        .is_none_or(|torch| !world.packages[torch].is_own)
                    && world.artifact.packages.len() <= 2
            {
                let finding = Finding::error(
                    codes::CUDA_BUILD,
                    "it is built for CUDA, and holds no AMD GPU code",
                )
                .with_files(&cuda[id]);
                self.no(id, finding.with_fix("install or build its ROCm version"));
            } else {
                strays.extend(&cuda[id]);
            }
        }
        // CUDA packages beside ROCm ones, such as Triton's NVIDIA back end, do no harm until they are used.
        if !strays.is_empty() && !self.is_decided() {
            let finding = Finding::note(
                codes::CUDA_BUILD,
                "it also holds packages for CUDA alone, which will not use this GPU",
            )
            .with_files(&strays);
            match world.roots.is_empty() {
                true => self.no(
                    None,
                    Finding::error(codes::CUDA_BUILD, "its GPU packages are built for CUDA")
                        .with_files(&strays)
                        .with_fix("install their ROCm versions"),
                ),
                false => self.remark(None, finding),
            }
        }
        if world.roots.is_empty() && !self.is_decided() && world.artifact.unreadable.is_empty() {
            let has_sources = world
                .artifact
                .packages
                .iter()
                .any(|package| package.has_kernel_sources);
            let finding = match has_sources {
                true => Finding::warning(
                    codes::COMPILES_AT_RUN_TIME,
                    format!(
                        "{} holds no GPU code, but kernel sources that it may compile at run time",
                        world.artifact.path
                    ),
                ),
                false => Finding::warning(
                    codes::NO_SIGN_OF_GPU,
                    format!("{} shows no sign of using an AMD GPU", world.artifact.path),
                ),
            };
            let evidence = match &world.artifact.description {
                Some(description) => format!("it is {description}"),
                None => "it holds no AMD GPU code and links to no ROCm library".to_owned(),
            };
            self.unknown(
                None,
                finding
                    .with_evidence(evidence)
                    .with_path(&world.artifact.path),
            );
        }
    }

    fn torch_build(&mut self, package: PackageId, cuda_files: &[&Node]) {
        let torch = self.world.packages[package].package;
        let local = torch
            .version
            .as_deref()
            .and_then(|version| version.split_once('+'))
            .map_or("", |(_, local)| local);
        let finding = if local.contains("rocm") {
            let message = "this torch is named as a ROCm build, but holds no GPU library";
            return self.unknown(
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
        self.no(
            package,
            finding.with_fix(
                "pip uninstall torch torchvision torchaudio, and install their ROCm builds",
            ),
        );
    }
}
