//! `parse_version`.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt};
use rocm_version::RocmVersion;
use rocmkit_api::{self as api, VersionMeaning};

use crate::arguments::{Form, One, read};
use crate::error::{from_api, refused};

/// An argument that gives a version. A float is none, because 7.10 would be 7.1.
pub(crate) enum VersionText {
    Text(String),
    Parsed(rocm_version::Version),
}

impl Form for VersionText {
    const NAME: &str = "a version as a str, an int or a Version";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        if let Ok(version) = object.cast::<Version>() {
            Some(Self::Parsed(version.get().0.parsed))
        } else if object.is_instance_of::<PyInt>() {
            Some(Self::Text(object.str().ok()?.to_string()))
        } else {
            String::read(object).map(Self::Text)
        }
    }
}

/// Text that reads back as the same version.
fn in_full(version: rocm_version::Version) -> String {
    match version {
        rocm_version::Version::Hip(hip) => format!("HIP {hip:#}"),
        rocm => rocm.to_string(),
    }
}

impl VersionText {
    fn parse(self) -> PyResult<Version> {
        match self {
            Self::Text(text) => Ok(Version((*api::version(&text).map_err(from_api)?).clone())),
            Self::Parsed(version) => Ok(version.into()),
        }
    }

    pub(crate) fn release(self) -> PyResult<RocmVersion> {
        let text = match self {
            Self::Text(text) => text,
            Self::Parsed(rocm_version::Version::Rocm(rocm)) => return Ok(rocm),
            Self::Parsed(hip) => in_full(hip),
        };
        RocmVersion::meant_by(&text).map_err(|why| refused(format!("in rocm={text:?}: {why}")))
    }
}

/// The version of a ROCm release or of a HIP build.
///
/// It compares with another Version, or with text that parse_version() reads.
/// A HIP build is ordered against a ROCm version by the releases that it can come
/// from, and Error is raised if they disagree. The two kinds are never equal.
#[pyclass(module = "rocmkit", frozen)]
#[derive(Clone)]
pub(crate) struct Version(VersionMeaning);

impl From<rocm_version::Version> for Version {
    fn from(version: rocm_version::Version) -> Self {
        Self(VersionMeaning::of(version))
    }
}

#[pymethods]
impl Version {
    /// "rocm" or "hip".
    #[getter]
    fn kind(&self) -> &str {
        self.0.kind
    }

    /// The first number.
    #[getter]
    fn major(&self) -> u16 {
        self.0.major
    }

    /// The second number.
    #[getter]
    fn minor(&self) -> u16 {
        self.0.minor
    }

    /// The third number, if it was given.
    #[getter]
    fn patch(&self) -> Option<u32> {
        self.0.patch
    }

    /// The ROCm releases that it can mean, such as ["7.13"], the likeliest first.
    #[getter]
    fn releases(&self) -> Vec<String> {
        self.0.releases.clone()
    }

    /// Whether it came after this rocmkit's tables.
    #[getter]
    fn newer_than_known(&self) -> bool {
        self.0.newer_than_known
    }

    fn __str__(&self) -> &str {
        &self.0.version
    }

    fn __repr__(&self) -> String {
        format!("<Version {}>", self.0.parsed)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let parse = py.import("rocmkit")?.getattr("parse_version")?;
        Ok((parse, (in_full(self.0.parsed),)))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.parsed.hash(&mut hasher);
        hasher.finish()
    }

    fn __richcmp__(&self, other: &Bound<'_, PyAny>, op: CompareOp) -> PyResult<Py<PyAny>> {
        let (py, own) = (other.py(), self.0.parsed);
        let other = read(other).and_then(VersionText::parse);
        let answer = match (op, other.map(|it| it.0.parsed)) {
            (CompareOp::Eq | CompareOp::Ne, Err(_)) => return Ok(py.NotImplemented()),
            (CompareOp::Eq, Ok(other)) => own == other,
            (CompareOp::Ne, Ok(other)) => own != other,
            (_, other) => {
                let other = other?;
                let mut answers = own.orders(other).into_iter().map(|it| op.matches(it));
                let agreed = answers
                    .next()
                    .filter(|first| answers.all(|it| it == *first));
                agreed.ok_or_else(|| refused(format!("cannot tell how {own} stands to {other}")))?
            }
        };
        Ok(PyBool::new(py, answer).to_owned().into_any().unbind())
    }
}

/// Reads a ROCm or HIP version, and tells which of the two it is.
///
/// It takes "7.2.4", torch.version.hip, the integer of hipRuntimeGetVersion(),
/// a file name or a tool's output.
#[pyfunction]
pub(crate) fn parse_version(text: One<VersionText>) -> PyResult<Version> {
    text.0.parse()
}
