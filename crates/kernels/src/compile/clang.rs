//! clang, as a child process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use super::{CompileTarget, Compiler, Program, command, describe_file};
use crate::{Error, Result};

/// clang 16 or later with lld, upstream's or ROCm's. It needs nothing else of ROCm.
#[derive(Clone, Debug)]
pub struct Clang {
    program: PathBuf,
    identity: String,
}

impl Clang {
    /// The first of: the program that `ROCMKIT_CLANG` names; the clang of a ROCm that a variable
    /// such as `ROCM_PATH` or `VIRTUAL_ENV` selects; the newest `clang-N`, or `clang`, on `PATH`;
    /// the clang of the ROCm in use.
    pub fn find() -> Result<Self> {
        let missing = || Error::NoCompiler("no clang is on PATH or in ROCm's folder".to_owned());
        Self::at(command::find_clang().ok_or_else(missing)?)
    }

    /// This program, which is asked for its version.
    pub fn at(program: impl Into<PathBuf>) -> Result<Self> {
        let program = program.into();
        let unusable = |why: &dyn fmt::Display| {
            Error::NoCompiler(format!("cannot use {} as clang: {why}", program.display()))
        };
        let output = Command::new(&program)
            .arg("--version")
            .output()
            .map_err(|e| unusable(&e))?;
        let version = String::from_utf8_lossy(&output.stdout);
        if !version.contains("clang version") {
            return Err(unusable(&"--version does not say that it is"));
        }
        Ok(Self {
            identity: format!("{version} {}", describe_file(&program)),
            program,
        })
    }

    /// The program.
    pub fn path(&self) -> &Path {
        &self.program
    }
}

impl Compiler for Clang {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, program: &Program, target: &CompileTarget) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().map_err(Error::io(env::temp_dir()))?;
        let [include, source, object] =
            ["include", "program.hip", "program.hsaco"].map(|name| folder.path().join(name));
        fs::write(&source, program.source()).map_err(Error::io(&source))?;
        for (name, text) in program.headers() {
            let path = include.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&include))
                .and_then(|()| fs::write(&path, text))
                .map_err(Error::io(&path))?;
        }

        let mut clang = command::clang(&self.program, target.id(), target.wave_size());
        // clang would derive the unit's id from the temporary path, and no two builds would match.
        clang
            .arg("-cuid=rocmkit")
            .arg("-I")
            .arg(&include)
            .arg(&source)
            .arg("-o")
            .arg(&object);
        let output = clang.output().map_err(Error::io(&self.program))?;
        if output.status.success() {
            return fs::read(&object).map_err(Error::io(&object));
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let refusals = ["invalid target ID", "unsupported HIP gpu architecture"];
        if refusals.iter().any(|refusal| log.contains(refusal)) {
            return Err(Error::UnknownTarget {
                compiler: self.to_string(),
                target: target.id().to_string(),
            });
        }
        let log = log.replace(&format!("{}/", folder.path().display()), "");
        Err(program.rejected(self, target, format!("{log}{}", output.status)))
    }
}

impl fmt::Display for Clang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clang ({})", self.program.display())
    }
}
