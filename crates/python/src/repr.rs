//! `repr()` of the result classes.

use pyo3::prelude::*;

/// `Class(name=value, …)`, for these attributes.
pub(crate) fn repr(object: &Bound<'_, PyAny>, attributes: &[&str]) -> PyResult<String> {
    let show = |name: &&str| Ok(format!("{name}={}", object.getattr(*name)?.repr()?));
    let shown = attributes.iter().map(show).collect::<PyResult<Vec<_>>>()?;
    Ok(format!(
        "{}({})",
        object.get_type().name()?,
        shown.join(", ")
    ))
}
