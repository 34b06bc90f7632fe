//! A hand-made machine to run commands on.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use testkit::sysfs::{Gpu, link, write_machine};
use testkit::write;

use crate::support::{Run, command};

pub(crate) struct Host {
    root: TempDir,
    variables: Vec<(String, String)>,
}

impl Host {
    pub(crate) fn empty() -> Self {
        Self {
            root: TempDir::new().unwrap(),
            variables: Vec::new(),
        }
    }

    /// These GPUs, and ROCm 7.2.0 with kernels for gfx90a, gfx942, gfx1030 and gfx1100.
    pub(crate) fn with(gpus: &[Gpu]) -> Self {
        let host = Self::empty();
        write_machine(host.path(), gpus);
        host.install("opt/rocm-7.2.0", "7.2.0");
        link(host.path(), "opt/rocm", "opt/rocm-7.2.0");
        host
    }

    pub(crate) fn install(&self, root: &str, version: &str) {
        self.write(&format!("{root}/.info/version"), &format!("{version}-43\n"));
        self.write(&format!("{root}/amdgcn/bitcode/ocml.bc"), "BC");
        for library in ["libamdhip64.so.7", "librocblas.so.5"] {
            write(
                self.path(),
                &format!("{root}/lib/{library}"),
                fs::read(testkit::fixture(library)).unwrap(),
            );
        }
        for target in ["gfx90a", "gfx942", "gfx1030", "gfx1100"] {
            self.write(
                &format!("{root}/lib/rocblas/library/TensileLibrary_lazy_{target}.dat"),
                "x",
            );
            self.write(
                &format!("{root}/lib/rocblas/library/Kernels.so-000-{target}.hsaco"),
                "x",
            );
        }
    }

    pub(crate) fn path(&self) -> &Path {
        self.root.path()
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        write(self.path(), path, text);
    }

    pub(crate) fn remove(&self, path: &str) {
        let path = self.path().join(path);
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
    }

    /// Replaces the variables, given as `NAME=value`.
    pub(crate) fn set(&mut self, variables: &[&str]) -> &Self {
        let pair = |text: &&str| {
            text.split_once('=')
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
        };
        self.variables = variables.iter().filter_map(pair).collect();
        self
    }

    pub(crate) fn run(&self, args: &[&str]) -> Run {
        Run::of(
            command(args)
                .arg("--root")
                .arg(self.path())
                .envs(self.variables.clone()),
        )
    }
}

/// Runs with `--machine`, and with variables that must make no difference.
pub(crate) fn run_on(snapshot: impl AsRef<[u8]>, args: &[&str]) -> Run {
    let folder = TempDir::new().unwrap();
    let mut command = command(args);
    command
        .arg("--machine")
        .arg(write(folder.path(), "node.json", snapshot));
    Run::of(
        command
            .env("HIP_VISIBLE_DEVICES", "")
            .env("ROCM_PATH", "/nowhere"),
    )
}
