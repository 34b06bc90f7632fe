//! `install`.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use rocm_version::Version::{Hip, Rocm};

use crate::arguments::One;
use crate::error::from_api;
use crate::machine::Machine;
use crate::repr::repr;
use crate::version::Version;

/// One ROCm install.
#[pyclass(module = "rocmkit", frozen, get_all)]
pub(crate) struct Install {
    /// Its folder, with links followed.
    root: OsString,
    /// How it is laid out: "classic", "core", "tarball", "pip", "distribution",
    /// "conda", "spack", "nix" or "windows".
    kind: &'static str,
    /// Its ROCm release, if its files tell.
    rocm: Option<Version>,
    /// Its HIP version, if its files tell.
    hip: Option<Version>,
    /// The folders of its shared libraries.
    library_dirs: Vec<OsString>,
    /// The folders of its headers.
    include_dirs: Vec<OsString>,
    /// The program that compiles HIP: its own clang, or else its hipcc.
    compiler: Option<OsString>,
}

#[pymethods]
impl Install {
    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["root", "kind", "rocm", "hip"])
    }
}

/// The ROCm install that a program would use, or None if none is found.
///
/// With `root`, it searches that folder as a machine, and gives paths as they are there.
#[pyfunction]
#[pyo3(signature = (*, root=None))]
pub(crate) fn install(py: Python<'_>, root: Option<One<PathBuf>>) -> PyResult<Option<Install>> {
    let spec = Machine {
        root,
        ..Machine::default()
    }
    .spec(py)?;
    let found = py
        .detach(|| rocmkit_api::installs(&spec))
        .map_err(from_api)?;
    let in_use = found.installs.iter().find(|it| it.in_use);
    let texts = |paths: &[PathBuf]| paths.iter().map(OsString::from).collect();
    Ok(in_use
        .and_then(|it| Some(&it.files.as_ref()?.install))
        .map(|it| Install {
            root: it.root().into(),
            kind: it.kind().name(),
            rocm: it.release().map(|rocm| Rocm(rocm).into()),
            hip: it.hip().map(|hip| Hip(hip.version()).into()),
            library_dirs: texts(it.library_dirs()),
            include_dirs: texts(it.include_dirs()),
            compiler: it.compiler().map(OsString::from),
        }))
}
