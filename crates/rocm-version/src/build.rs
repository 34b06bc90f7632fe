//! `cfg`s for a build script, by the ROCm that is installed.
//!
//! ```no_run
//! // build.rs
//! use rocm_version::build::Cfgs;
//!
//! Cfgs::new().hip_at_least(7, 0).rocm_at_least(6, 4).emit()?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! The crate can then use `#[cfg(hip_at_least_7_0)]`, `#[cfg(rocm_at_least_6_4)]` and `#[cfg(rocm_found)]`.
//! With no ROCm installed none is set, and the build goes on. Where the files leave the version
//! open, those are set that hold for every version that it can be.

use std::io::{self, Write};

use crate::{HipVersion, Install, Installs, ReleaseLine, Search};

/// The `cfg`s that a build script wants.
#[derive(Clone, Debug, Default)]
pub struct Cfgs {
    hip: Vec<HipVersion>,
    rocm: Vec<ReleaseLine>,
}

impl Cfgs {
    /// Only `rocm_found`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `hip_at_least_MAJOR_MINOR`.
    #[must_use]
    pub fn hip_at_least(mut self, major: u16, minor: u16) -> Self {
        self.hip.push(HipVersion::without_patch(major, minor));
        self
    }

    /// Adds `rocm_at_least_MAJOR_MINOR`. A nightly counts as the release it leads up to.
    #[must_use]
    pub fn rocm_at_least(mut self, major: u16, minor: u16) -> Self {
        self.rocm.push(ReleaseLine::new(major, minor));
        self
    }

    /// Searches this machine, tells Cargo the result, and returns what was found.
    ///
    /// Cargo runs the script again when a variable of the search or a version file changes. It cannot
    /// watch for a first install without running the script in every build, so that takes `cargo clean -p`.
    pub fn emit(&self) -> io::Result<Installs> {
        let installs = Search::host().run();
        self.write(&installs, io::stdout().lock())?;
        Ok(installs)
    }

    /// Writes Cargo's instructions for the result of any search.
    pub fn write(&self, installs: &Installs, mut out: impl Write) -> io::Result<()> {
        let install = installs.in_use().map(|(install, _)| install);
        let stated_hip = install.and_then(|install| install.hip());
        let (hip, line) = (install.and_then(least_hip), install.and_then(least_line));

        for name in Search::VARIABLES {
            writeln!(out, "cargo::rerun-if-env-changed={name}")?;
        }
        let rocm_file = install
            .and_then(|install| install.rocm())
            .map(|rocm| rocm.file());
        let files = [rocm_file, stated_hip.map(|hip| hip.file())]
            .into_iter()
            .flatten();
        // Cargo would scan a whole root, and would read a path's second line as an instruction.
        for file in files.filter(|file| install.is_some_and(|install| install.root() != *file)) {
            if let Some(file) = file.to_str().filter(|file| !file.contains(['\n', '\r'])) {
                writeln!(out, "cargo::rerun-if-changed={file}")?;
            }
        }
        for problem in installs.problems() {
            writeln!(
                out,
                "cargo::warning={}",
                problem.to_string().replace(['\n', '\r'], " ")
            )?;
        }

        let mut cfg = |name: &str, is_set: bool| {
            writeln!(out, "cargo::rustc-check-cfg=cfg({name})")?;
            if is_set {
                writeln!(out, "cargo::rustc-cfg={name}")
            } else {
                Ok(())
            }
        };
        cfg("rocm_found", install.is_some())?;
        for least in &self.hip {
            cfg(
                &format!("hip_at_least_{}_{}", least.major(), least.minor()),
                hip >= Some(*least),
            )?;
        }
        for least in &self.rocm {
            cfg(
                &format!("rocm_at_least_{}_{}", least.major(), least.minor()),
                line >= Some(*least),
            )?;
        }
        Ok(())
    }
}

/// The lowest HIP that the install can have.
fn least_hip(install: &Install) -> Option<HipVersion> {
    if let Some(stated) = install.hip() {
        return Some(stated.version());
    }
    match install.release()? {
        rocm if rocm.is_newer_than_known() => ReleaseLine::newest().hip(),
        rocm => rocm.hip(),
    }
}

/// The lowest release line that the install can be of.
fn least_line(install: &Install) -> Option<ReleaseLine> {
    if let Some(rocm) = install.release() {
        return Some(rocm.known_line().unwrap_or(rocm.line()));
    }
    match install.hip()?.version() {
        hip if hip.is_newer_than_known() => Some(ReleaseLine::newest()),
        hip => hip.origin().lines().iter().copied().min(),
    }
}
