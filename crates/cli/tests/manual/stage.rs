//! The folder in which a page's commands run, and the machines that they see.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use testkit::sysfs::{self, Gpu, MI210, RADEON_780M, RX_6600, RX_7900_XTX};

const SAMPLE: &str = "sample-1.0-py3-none-linux_x86_64.whl";

pub(crate) struct Stage(TempDir);

impl Stage {
    pub(crate) fn new(page: &str) -> Self {
        let stage = Self(TempDir::new().unwrap());
        for tool in ["cat", "grep", "head", "mkdir"] {
            stage.link(&format!("../bin/{tool}"), testkit::which(tool).unwrap());
        }
        stage.link("fixtures", testkit::root().join("fixtures"));
        for package in testkit::corpus::packages().filter(|it| it.is_small()) {
            stage.link(package.file, package.path());
        }
        for name in ["kernels.whl", "dist/kernels-1.0-py3-none-linux_x86_64.whl"] {
            stage.link(name, testkit::fixture(SAMPLE));
        }
        let is_crash = page == "docs/start-crash.md";
        stage.machine(
            "desktop",
            if is_crash {
                &[RX_6600]
            } else {
                &[RADEON_780M, RX_7900_XTX]
            },
        );
        stage.machine("node7", &[MI210]);
        if !is_crash {
            stage.package(".venv", "kernels", "1.0", "_kernels.so", "plain.so");
        }
        stage.write(
            "../machines/crash.log",
            include_str!("../../../explain/tests/logs/igpu-first-linux.log"),
        );
        match page {
            "docs/check.md" => drop(stage.run("ssh node7 rocmkit snapshot > node.json")),
            "docs/lint.md" => stage.write(
                "src/k.hip",
                "#define WARP_SIZE warpSize\nconstexpr int n = 256 / WARP_SIZE;\n",
            ),
            "docs/start-crash.md" => {
                stage.package(
                    ".venv",
                    "torch",
                    "2.11.0+rocm7.2",
                    "lib/libtorch_hip.so",
                    "libtorch_hip.so",
                );
                stage.write(
                    "../machines/crash.log",
                    "RuntimeError: HIP error: invalid device function\n",
                );
            }
            "docs/start-cluster.md" => {
                stage.machine("node127", &[RX_6600]);
                for (name, numbers) in [("node7", 1..=126), ("node127", 127..=128)] {
                    let (_, snapshot) = stage.run(&format!("ssh {name} rocmkit snapshot"));
                    numbers
                        .for_each(|it| stage.write(&format!("nodes/node{it:03}.json"), &snapshot));
                }
                stage.package("envs/train", "kernels", "1.0", "_kernels.so", "plain.so");
                stage.package("envs/train", "solver", "2.4", "_solver.so", "hip6.so");
            }
            "docs/start-build-rs.md" => {
                stage.link("target/release/my-program", testkit::fixture("program"))
            }
            _ => {}
        }
        stage
    }

    /// Returns the exit code, and both streams as a terminal would show them.
    pub(crate) fn run(&self, command: &str) -> (i32, String) {
        let output = Command::new("/bin/sh")
            .arg("-c")
            .arg(format!("{}\n{command}", include_str!("shell.sh")))
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", self.path("../bin"))
            .env("HOME", self.path("../home"))
            .env("MACHINES", self.path("../machines"))
            .env("ROCMKIT", env!("CARGO_BIN_EXE_rocmkit"))
            .env("WORKSPACE", testkit::root())
            .output()
            .unwrap();
        let printed = [output.stdout, output.stderr].concat();
        (
            output.status.code().unwrap_or(-1),
            String::from_utf8(printed).unwrap(),
        )
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        testkit::write(&self.path(""), path, contents);
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("work").join(path)
    }

    fn link(&self, path: &str, target: PathBuf) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        symlink(target, self.path(path)).unwrap();
    }

    fn copy(&self, path: &str, fixture: &str) {
        self.write(path, fs::read(testkit::fixture(fixture)).unwrap());
    }

    /// A machine with these GPUs and ROCm 7.2.0.
    fn machine(&self, name: &str, gpus: &[Gpu]) {
        let root = format!("../machines/{name}");
        let rocm = format!("{root}/opt/rocm-7.2.0");
        sysfs::write_machine(&self.path(&root), gpus);
        self.link(&format!("{root}/opt/rocm"), "rocm-7.2.0".into());
        self.write(&format!("{root}/etc/ld.so.conf"), "/opt/rocm/lib\n");
        self.write(&format!("{rocm}/.info/version"), "7.2.0\n");
        self.write(&format!("{rocm}/amdgcn/bitcode/ocml.bc"), "BC");
        self.write(
            &format!("{rocm}/share/hip/version"),
            "HIP_VERSION_MAJOR=7\nHIP_VERSION_MINOR=2\nHIP_VERSION_PATCH=26015\n",
        );
        for name in ["libamdhip64.so.7", "libhipblas.so.3", "librocblas.so.5"] {
            self.copy(&format!("{rocm}/lib/{name}"), name);
        }
        for target in ["gfx90a", "gfx942", "gfx1030", "gfx1100"] {
            let index = format!("{rocm}/lib/rocblas/library/TensileLibrary_lazy_{target}.dat");
            self.write(&index, "index");
            let code = format!("{rocm}/lib/rocblas/library/Kernels.so-000-{target}.hsaco");
            self.copy(&code, "v4.hsaco");
        }
    }

    /// Installs a package of one library into a venv.
    fn package(&self, venv: &str, name: &str, version: &str, file: &str, fixture: &str) {
        let site = format!("{venv}/lib/python3.12/site-packages");
        let info = format!("{site}/{name}-{version}.dist-info");
        let metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n");
        self.write(&format!("{info}/METADATA"), metadata);
        self.write(&format!("{info}/RECORD"), format!("{name}/{file},,\n"));
        self.copy(&format!("{site}/{name}/{file}"), fixture);
    }
}
