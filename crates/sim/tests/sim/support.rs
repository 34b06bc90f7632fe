use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocmkit_sim::{Arg, Counters, Device, Error, Launch, Module};

/// Every simulated processor, with its wave size.
pub(crate) const TARGETS: [(&str, u32); 11] = [
    ("gfx908", 64),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx950", 64),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1151", 32),
    ("gfx1201", 32),
    ("gfx1201", 64),
];

pub(crate) fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/sim/kernels")
        .join(name)
}

pub(crate) fn stdout(command: &mut Command) -> Vec<u8> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

pub(crate) fn clang() -> Command {
    let mut command = Command::new("clang-22");
    command.args(["-std=c++20", "-O3", "-Wall", "-Wextra", "-Werror"]);
    command
}

/// The code object of a file in `kernels/`.
pub(crate) fn compile(name: &str, (target, lanes): (&str, u32), flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    stdout(
        clang()
            .args([
                "-x",
                "hip",
                "-nogpuinc",
                "-nogpulib",
                "--offload-device-only",
            ])
            .args([
                "--no-gpu-bundle-output",
                &format!("--offload-arch={target}"),
            ])
            .args((lanes == 64).then_some("-mwavefrontsize64"))
            .args(flags)
            .args([source(name), "-o".into(), out.clone()]),
    );
    fs::read(out).unwrap()
}

/// A device with a compiled file.
pub(crate) struct Bench {
    pub(crate) device: Device,
    pub(crate) module: Module,
}

impl Bench {
    pub(crate) fn new(name: &str, target: (&str, u32), flags: &[&str]) -> Self {
        let module = Module::load(&compile(name, target, flags)).unwrap();
        Self {
            device: Device::new(target.0).unwrap(),
            module,
        }
    }

    pub(crate) fn upload(&mut self, words: impl IntoIterator<Item = u32>) -> u64 {
        self.device.upload(
            &words
                .into_iter()
                .flat_map(u32::to_le_bytes)
                .collect::<Vec<_>>(),
        )
    }

    pub(crate) fn words(&mut self, address: u64, count: u32) -> Vec<u32> {
        let bytes = self.device.read(address, 4 * count as usize).unwrap();
        bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect()
    }

    /// Launches so many workgroups of so many work-items.
    pub(crate) fn run(
        &mut self,
        kernel: &str,
        [groups, items]: [u32; 2],
        args: &[Arg],
    ) -> Result<Counters, Error> {
        let launch = Launch::new([groups, 1, 1], [items, 1, 1]).instruction_limit(1 << 20);
        self.device
            .launch(&self.module.kernel(kernel)?, &launch, args)
    }
}
