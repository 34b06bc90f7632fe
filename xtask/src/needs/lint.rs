//! What the lint tests need: the source packages of real projects, unpacked and never run.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::Need;
use crate::download::{self, Registry};

/// The PyPI project, the package's name without `.tar.gz`, and its SHA-256.
const PROJECTS: &[(&str, &str, &str)] = &[
    (
        "vllm",
        "vllm-0.9.1",
        "c5ad11603f49a1fad05c88debabb8b839780403ce1b51751ec4da4e8a838082c",
    ),
    (
        "llama-cpp-python",
        "llama_cpp_python-0.3.38",
        "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f",
    ),
    (
        "flash-attn",
        "flash_attn-2.8.3.post2",
        "d0f9f0b08a986cdeadbffcf5ec8b3a8f514366c68ad1853d3ab061bc83cc340b",
    ),
];

pub(super) const NEEDS: &[Need] = &[
    Need {
        name: "pre_commit",
        probe: |_| super::on_path(&["pre-commit", "git"]),
        install: |sh| crate::install::apt(sh, &["pre-commit", "git"]),
    },
    Need {
        name: "lint_projects",
        probe: |_| {
            PROJECTS
                .iter()
                .all(|(_, name, _)| folder().join(name).is_dir())
        },
        install,
    },
];

fn folder() -> PathBuf {
    testkit::cache().join("lint")
}

fn install(sh: &Shell) -> Result<()> {
    let folder = sh.create_dir(folder())?;
    for (project, name, sha256) in PROJECTS
        .iter()
        .filter(|(_, name, _)| !folder.join(name).is_dir())
    {
        let archive = download::pinned(
            sh,
            &Registry::Sdist(project),
            &folder,
            &format!("{name}.tar.gz"),
            sha256,
        )?;
        // A tree appears whole or not at all.
        let staging = folder.join("unpacking");
        sh.remove_path(&staging)?;
        sh.create_dir(&staging)?;
        cmd!(
            sh,
            "tar --extract --no-same-owner --file {archive} --directory {staging}"
        )
        .run()?;
        std::fs::rename(staging.join(name), folder.join(name))?;
        sh.remove_path(&staging)?;
    }
    Ok(())
}
