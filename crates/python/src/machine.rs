//! The keyword arguments that say which machine is meant.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use gfx_arch::Gpu;
use pyo3::prelude::*;
use rocmkit_api::MachineSpec;

use crate::arguments::{Many, One};
use crate::error::refused;
use crate::version::VersionText;

/// They mean what the program's flags of the same names mean.
#[derive(Default)]
pub(crate) struct Machine {
    pub(crate) gpu: Option<Many<String>>,
    pub(crate) rocm: Option<One<VersionText>>,
    pub(crate) root: Option<One<PathBuf>>,
    pub(crate) machine: Option<One<PathBuf>>,
}

impl Machine {
    pub(crate) fn is_given(&self) -> bool {
        self.gpu.is_some() || self.rocm.is_some() || self.root.is_some() || self.machine.is_some()
    }

    /// It reads the variables now, while the GIL keeps Python from setting one.
    pub(crate) fn spec(self, py: Python<'_>) -> PyResult<MachineSpec> {
        let mut variables: Vec<_> = env::vars_os().collect();
        let mut spec = match (self.root, self.machine, &self.gpu) {
            (Some(_), Some(_), _) => return Err(refused("give `root` or `machine`, not both")),
            (Some(One(folder)), None, _) => MachineSpec::root(folder),
            (None, Some(One(file)), _) => MachineSpec::snapshot(file),
            (None, None, Some(_)) => MachineSpec::default(),
            (None, None, None) => {
                variables.extend(unactivated_venv(py)?);
                MachineSpec::this_machine()
            }
        };
        if let Some(Many(names)) = self.gpu {
            let lists = names.iter().map(|name| Gpu::parse_list(name));
            let gpus = lists
                .collect::<Result<Vec<_>, _>>()
                .map_err(refused)?
                .concat();
            if gpus.is_empty() {
                return Err(refused("`gpu` names no GPU"));
            }
            spec = spec.with_gpus(gpus);
        }
        if let Some(One(rocm)) = self.rocm {
            spec = spec.with_rocm(rocm.release()?);
        }
        Ok(spec.with_variables(variables))
    }
}

/// The variable that `activate` would have set. A venv's Python uses its packages without it.
fn unactivated_venv(py: Python<'_>) -> PyResult<Option<(OsString, OsString)>> {
    const NAME: &str = "VIRTUAL_ENV";
    let sys = py.import("sys")?;
    let prefix = sys.getattr("prefix")?;
    if env::var_os(NAME).is_some() || prefix.eq(sys.getattr("base_prefix")?)? {
        return Ok(None);
    }
    Ok(Some((NAME.into(), prefix.extract()?)))
}
