//! `support`, `targets` and `covers`.

use gfx_arch::{Gpu, TargetId, TargetList, emit};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use rocmkit_api::TargetsQuery;
use rocmkit_knowledge::{Os, Platform};

use crate::arguments::{Many, One};
use crate::error::{from_api, refused};
use crate::machine::Machine;
use crate::repr::repr;
use crate::version::VersionText;

/// How far AMD supports a target in a release. It is true if AMD is known to support it.
#[pyclass(module = "rocmkit", frozen)]
pub(crate) struct Support(rocmkit_knowledge::Support);

#[pymethods]
impl Support {
    /// "supported", "deprecated", "unofficial", "unsupported", "unlisted" or "unknown".
    #[getter]
    fn tier(&self) -> &'static str {
        self.0.tier().name()
    }

    /// The public document that says so. An unlisted or unknown target has none.
    #[getter]
    fn source(&self) -> Option<&'static str> {
        self.0.source()
    }

    /// What qualifies the tier, such as the products that are meant.
    #[getter]
    fn note(&self) -> Option<&'static str> {
        self.0.note()
    }

    fn __bool__(&self) -> bool {
        self.0.tier().is_official() == Some(true)
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["tier", "note", "source"])
    }
}

/// AMD's support on Linux for a target or product in a ROCm release.
#[pyfunction]
pub(crate) fn support(target: One<String>, rocm: One<VersionText>) -> PyResult<Support> {
    let processor = target.0.parse::<Gpu>().map_err(refused)?.processor();
    let (rocm, linux) = (rocm.0.release()?, Platform::new(Os::Linux));
    Ok(Support(rocmkit_knowledge::Support::on(
        processor, rocm, &linux,
    )))
}

/// A filtered target list.
#[pyclass(module = "rocmkit", frozen, get_all)]
pub(crate) struct Targets {
    /// The targets that are left, in their order.
    kept: Vec<String>,
    /// Each target that went, and the reason.
    dropped: Py<PyDict>,
    /// Each target that is kept although a filter cannot tell, and the reason.
    warnings: Py<PyDict>,
    /// An --offload-arch argument for each target that is kept.
    flags: Vec<String>,
}

#[pymethods]
impl Targets {
    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        repr(this, &["kept", "dropped", "warnings"])
    }
}

/// Filters a target list, as `rocmkit targets` does.
///
/// `allow` keeps only the targets of another list. `needs` keeps those with these
/// capabilities or libraries. `rocm` keeps those that the release compiles for, and
/// `supported` those that AMD supports. Each list is text or an iterable of str.
#[pyfunction]
#[pyo3(
    signature = (list, *, allow=None, needs=None, rocm=None, supported=One(false)),
    text_signature = "(list, *, allow=None, needs=None, rocm=None, supported=False)"
)]
pub(crate) fn targets(
    py: Python<'_>,
    list: Many<String>,
    allow: Option<Many<String>>,
    needs: Option<Many<String>>,
    rocm: Option<One<VersionText>>,
    supported: One<bool>,
) -> PyResult<Targets> {
    let spec = Machine {
        rocm,
        ..Machine::default()
    }
    .spec(py)?;
    let mut query = TargetsQuery::default();
    query.list.text = Some(list.joined());
    query.list.variables = spec.variables().to_vec();
    query.allow = allow.iter().map(Many::joined).collect();
    query.needs = needs.iter().map(Many::joined).collect();
    query.supported = supported.0;
    let answer = py
        .detach(|| rocmkit_api::targets(&query, &spec))
        .map_err(from_api)?;

    let [dropped, warnings] = [&answer.dropped, &answer.warnings].map(|reasons| {
        let pairs = reasons.iter().map(|it| (&it.target, &it.reason));
        pairs.into_py_dict(py).map(Bound::unbind)
    });
    Ok(Targets {
        kept: answer.targets.iter().map(|it| it.to_string()).collect(),
        dropped: dropped?,
        warnings: warnings?,
        flags: emit::flags(&answer.targets),
    })
}

/// Whether a build for this target list has code that runs on a device.
///
/// `gcn_arch_name` is HIP's name for the device, such as "gfx90a:sramecc+:xnack-".
#[pyfunction]
pub(crate) fn covers(list: Many<String>, gcn_arch_name: One<String>) -> PyResult<bool> {
    let list: TargetList = list.joined().parse().map_err(refused)?;
    let device: TargetId = gcn_arch_name.0.trim().parse().map_err(refused)?;
    Ok(list.covers(device))
}
