//! GPU packages that belong with the artifact, but whose files were not given.

use crate::check::case::Case;
use crate::check::codes;
use crate::check::world::PackageId;
use crate::knowledge::Project;
use crate::{ArtifactKind, Finding, words};

fn is_project(name: &str) -> bool {
    Project::of_package(name).is_some()
}

/// Whether it may hold GPU code or ROCm. `numpy` is beside the point.
fn is_gpu(name: &str) -> bool {
    let words = ["rocm", "amd", "triton", "hip-"];
    is_project(name) || words.iter().any(|word| name.contains(word))
}

impl Case<'_> {
    pub(super) fn dependencies(&mut self, package: PackageId) {
        let world = self.world;
        let packages = &world.artifact.packages;
        let required = packages.iter().flat_map(|it| &it.requires);
        let mut absent: Vec<_> = match world.artifact.kind {
            ArtifactKind::Wheel => required.filter(|name| is_gpu(name)).collect(),
            // An installer has had its say on the rest, but a venv may borrow the system's torch.
            ArtifactKind::Folder => required.filter(|name| *name == "torch").collect(),
            _ => Vec::new(),
        };
        absent.retain(|name| !world.packages.iter().any(|it| it.name() == *name));
        if !absent.is_empty() {
            let absent = words::list(absent);
            let message = format!("it depends on {absent}, which was not checked");
            self.remark(
                package,
                Finding::warning(codes::DEPENDENCY_NOT_GIVEN, message)
                    .with_fix("name those wheels too, or the environment that holds them all"),
            );
        }

        // An image's editable packages lie in the image.
        if world.artifact.kind != ArtifactKind::Folder {
            return;
        }
        for it in packages {
            if let (Some(name), Some(url)) = (&it.name, &it.editable_url)
                && (is_gpu(name) || it.requires.iter().any(|name| is_gpu(name)))
            {
                let message = format!("{name} is an editable install, and was not checked");
                self.remark(
                    None,
                    Finding::warning(codes::DEPENDENCY_NOT_GIVEN, message)
                        .with_evidence(format!("its files are at {url}"))
                        .with_fix("if it has compiled extensions, check that folder too"),
                );
            }
        }
    }
}
