//! Running clang.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use gfx_arch::{Facts, Processor};

pub(crate) struct Clang {
    pub(crate) version: u32,
    path: PathBuf,
}

/// Standard output, or else the diagnostics.
pub(crate) type Outcome = Result<Vec<u8>, String>;

impl Clang {
    pub(crate) fn new(version: u32) -> Self {
        let name = format!("clang-{version}");
        let cached = testkit::cache().join(&name).join("bin").join(&name);
        let path = testkit::which(&name).unwrap_or(cached);
        assert!(path.is_file(), "{name} is missing");
        Self { version, path }
    }

    /// Runs it on `source`, which `args` must give a language.
    pub(crate) fn run(&self, args: &[&str], source: &str) -> Outcome {
        let mut child = Command::new(&self.path)
            .args(args)
            .args(["-fno-crash-diagnostics", "-ferror-limit=0", "-"])
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("start clang");
        // A driver that refuses its arguments does not read its input.
        let _ = child
            .stdin
            .take()
            .expect("a pipe")
            .write_all(source.as_bytes());
        let output = child.wait_with_output().expect("wait for clang");
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        }
    }

    /// Compiles plain C++ for one GPU.
    pub(crate) fn cpp(&self, target: &str, args: &[&str], source: &str) -> Outcome {
        let cpu = format!("-mcpu={target}");
        let fixed = [
            "--target=amdgcn-amd-amdhsa",
            &cpu,
            "-nogpulib",
            "-x",
            "c++",
            "-o",
            "-",
        ];
        self.run(&[&fixed, args].concat(), source)
    }

    /// Compiles HIP for one GPU to assembly.
    pub(crate) fn hip_assembly(
        &self,
        target: Processor,
        args: &[&str],
        source: &str,
    ) -> Result<String, String> {
        let arch = format!("--offload-arch={target}");
        let fixed = [
            "-x",
            "hip",
            "-nogpuinc",
            "-nogpulib",
            "--offload-device-only",
            &arch,
            "-O1",
            "-S",
            "-o",
            "-",
        ];
        let assembly = self.run(&[&fixed, args].concat(), source)?;
        Ok(String::from_utf8(assembly).expect("assembly is text"))
    }

    /// The processors that it lists.
    pub(crate) fn processors(&self) -> Vec<Processor> {
        let mut command = Command::new(&self.path);
        command.args([
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "--print-supported-cpus",
        ]);
        let output = command.output().expect("start clang");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).expect("text");
        let names = text.split_whitespace().filter(|it| it.starts_with("gfx"));
        let mut processors: Vec<_> = names
            .map(|it| it.parse().expect("a well-formed name"))
            .collect();
        processors.sort();
        assert!(processors.len() > 30, "{text}");
        processors
    }

    /// The targets that it is asked about. clang 22 and 23 share them all between them, 23 taking
    /// those that 22 has only in an early form. Older ones get each architecture that they know.
    pub(crate) fn share(&self) -> Vec<&'static Facts> {
        let mut targets = self.targets();
        match self.version {
            22 => targets.retain(|it| it.first_llvm() <= 20),
            23.. => targets.retain(|it| it.first_llvm() > 20),
            _ => {
                // clang 19 calls the code object version of generic targets unfinished.
                targets.retain(|it| !it.processor().is_generic());
                targets.dedup_by_key(|it| it.family());
            }
        }
        targets
    }

    pub(crate) fn targets(&self) -> Vec<&'static Facts> {
        let row = |it: Processor| {
            it.facts()
                .unwrap_or_else(|| panic!("add {it} to src/data/targets.rs"))
        };
        self.processors().into_iter().map(row).collect()
    }

    /// Fails with every fault that `check` finds in any of the targets.
    pub(crate) fn assert_agrees(
        &self,
        targets: Vec<&'static Facts>,
        check: fn(&Self, &Facts) -> Vec<String>,
    ) {
        assert!(
            !targets.is_empty(),
            "clang {} is asked nothing",
            self.version
        );
        let named = |facts: &'static Facts| {
            check(self, facts)
                .into_iter()
                .map(|fault| format!("{}: {fault}", facts.processor()))
        };
        let faults: Vec<_> = targets.into_iter().flat_map(named).collect();
        assert!(
            faults.is_empty(),
            "clang {} disagrees:\n{}",
            self.version,
            faults.join("\n")
        );
    }
}

/// Each number that follows `label` in `text`.
pub(crate) fn numbers_after(text: &str, label: &str) -> Vec<u32> {
    let number = |rest: &str| {
        rest.trim_start()
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    text.split(label).skip(1).filter_map(number).collect()
}
