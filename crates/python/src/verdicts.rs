//! `check` and `explain`.

use std::fs::File;
use std::path::PathBuf;

use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rocmkit_api::{self as api, CheckQuery};
use rocmkit_compat::{Report, Verdict};

use crate::arguments::{Form, Many, One};
use crate::error::{from_api, refused, unreadable};
use crate::machine::Machine;
use crate::repr::repr;
use crate::version::VersionText;

/// One cause, with its evidence and its fix.
///
/// Its texts quote names from the input. Escape them before they reach a terminal.
#[pyclass(module = "rocmkit", frozen, get_all)]
pub(crate) struct Finding {
    /// A stable name for the kind of cause, such as "no-code-for-target".
    code: &'static str,
    /// "error", "warning" or "note".
    severity: String,
    /// What is wrong.
    message: String,
    /// What shows it, a line each.
    evidence: Vec<String>,
    /// What to do about it.
    fix: Option<String>,
    /// What may help until it is fixed.
    stopgap: Option<String>,
    /// The file that it is about.
    path: Option<String>,
    /// The line of that file, from 1.
    line: Option<u64>,
}

#[pymethods]
impl Finding {
    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["code", "severity", "message"])
    }
}

fn findings(findings: &[rocmkit_compat::Finding]) -> Vec<Finding> {
    let convert = |it: &rocmkit_compat::Finding| Finding {
        code: it.code().name(),
        severity: it.severity().to_string(),
        message: it.message().to_owned(),
        evidence: it.evidence().to_vec(),
        fix: it.fix().map(str::to_owned),
        stopgap: it.stopgap().map(str::to_owned),
        path: it.path().map(str::to_owned),
        line: it.line(),
    };
    findings.iter().map(convert).collect()
}

/// The verdict on one device.
#[pyclass(module = "rocmkit", frozen, get_all)]
pub(crate) struct DeviceVerdict {
    /// The device's target id.
    target: Option<String>,
    /// "yes", "no" or "unknown".
    verdict: String,
}

#[pymethods]
impl DeviceVerdict {
    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["target", "verdict"])
    }
}

/// Whether software will run. It is true only if the verdict is "yes".
#[pyclass(module = "rocmkit", frozen)]
pub(crate) struct Check(Report);

#[pymethods]
impl Check {
    /// "yes", "no" or "unknown".
    #[getter]
    fn verdict(&self) -> String {
        self.0.verdict().to_string()
    }

    /// The causes of the verdict, the most important first.
    #[getter]
    fn findings(&self) -> Vec<Finding> {
        findings(self.0.findings())
    }

    /// The verdict on each device, in HIP's order.
    #[getter]
    fn devices(&self) -> Vec<DeviceVerdict> {
        let verdicts = self.0.devices().iter().map(|it| DeviceVerdict {
            target: it.target().map(|target| target.to_string()),
            verdict: it.verdict().to_string(),
        });
        verdicts.collect()
    }

    /// The ROCm releases that it would run on, such as ["7.1", "7.2"].
    #[getter]
    fn rocm_releases(&self) -> Vec<String> {
        self.0
            .rocm_releases()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    fn __bool__(&self) -> bool {
        self.0.verdict() == Verdict::Yes
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["verdict", "findings"])
    }
}

/// Tells whether a wheel, library or environment will run, as `rocmkit check` does.
///
/// `path` is one path or several. Nothing in them is loaded or run. The machine is this
/// one, or the folder `root`, or the snapshot `machine`. `gpu` and `rocm` replace its GPUs
/// and its ROCm. With `gpu` and neither `root` nor `machine`, nothing of this host is used.
/// ReadError is raised if a file cannot be read.
#[pyfunction]
#[pyo3(signature = (path, *, gpu=None, rocm=None, root=None, machine=None))]
pub(crate) fn check(
    py: Python<'_>,
    path: Many<PathBuf>,
    gpu: Option<Many<String>>,
    rocm: Option<One<VersionText>>,
    root: Option<One<PathBuf>>,
    machine: Option<One<PathBuf>>,
) -> PyResult<Check> {
    if path.0.is_empty() {
        return Err(refused("`path` names nothing to check"));
    }
    let spec = Machine {
        gpu,
        rocm,
        root,
        machine,
    }
    .spec(py)?;
    let mut query = CheckQuery::default();
    query.paths = path.0;
    let answer = py
        .detach(|| api::check(&query, &spec, &()))
        .map_err(from_api)?;
    match answer.report.unreadable() {
        [] => Ok(Check(answer.report.clone())),
        [first, ..] => Err(unreadable(format!(
            "cannot read {}: {}",
            first.path, first.cause
        ))),
    }
}

/// What a log means. It is true if a cause is named.
#[pyclass(module = "rocmkit", frozen)]
pub(crate) struct Explanation(Vec<rocmkit_compat::Finding>);

#[pymethods]
impl Explanation {
    /// The causes of the log's errors, the most important first.
    #[getter]
    fn findings(&self) -> Vec<Finding> {
        findings(&self.0)
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["findings"])
    }
}

pub(crate) enum Log {
    Text(Vec<u8>),
    File(PathBuf),
}

impl Form for Log {
    const NAME: &str = "a log as a str, bytes, an exception or a path object";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        if object.is_instance_of::<PyBaseException>() {
            return Self::read(object.str().ok()?.as_any());
        }
        let bytes = || Some(object.cast::<PyBytes>().ok()?.as_bytes().to_vec());
        let text = String::read(object).map(String::into_bytes).or_else(bytes);
        text.map(Self::Text)
            .or_else(|| PathBuf::read(object).map(Self::File))
    }
}

/// Names the causes of the ROCm errors in a log, as `rocmkit explain` does.
///
/// A str, bytes or an exception is the log's text, and a pathlib.Path its file. The other
/// arguments are those of check(), and add what the log does not say. Without them no machine
/// is used.
#[pyfunction]
#[pyo3(signature = (log, *, gpu=None, rocm=None, root=None, machine=None))]
pub(crate) fn explain(
    py: Python<'_>,
    log: One<Log>,
    gpu: Option<Many<String>>,
    rocm: Option<One<VersionText>>,
    root: Option<One<PathBuf>>,
    machine: Option<One<PathBuf>>,
) -> PyResult<Explanation> {
    let machine = Machine {
        gpu,
        rocm,
        root,
        machine,
    };
    let spec = machine.is_given().then(|| machine.spec(py)).transpose()?;
    py.detach(|| {
        let answer = match log.0 {
            Log::Text(bytes) => api::explain("the log", &bytes[..], spec.as_ref()),
            Log::File(path) => {
                let name = path.to_string_lossy();
                let file = File::open(&path)
                    .map_err(|why| unreadable(format!("cannot read {name}: {why}")))?;
                api::explain(&name, file, spec.as_ref())
            }
        };
        Ok(Explanation(answer.map_err(from_api)?.findings.clone()))
    })
}
