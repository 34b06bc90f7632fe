//! The forms that arguments may take. Every refusal is a `ValueError`, that of a wrong type too.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::error::wrong_type;

/// A type that an argument can have.
pub(crate) trait Form: Sized {
    /// Follows "expected" in an error.
    const NAME: &str;

    fn read(object: &Bound<'_, PyAny>) -> Option<Self>;
}

impl Form for String {
    const NAME: &str = "a str";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        let text = object.cast::<PyString>().ok()?;
        Some(text.to_string_lossy().into_owned())
    }
}

impl Form for PathBuf {
    const NAME: &str = "a path";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        object.extract().ok()
    }
}

impl Form for bool {
    const NAME: &str = "a bool";

    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        object.extract().ok()
    }
}

pub(crate) fn read<T: Form>(object: &Bound<'_, PyAny>) -> PyResult<T> {
    match T::read(object) {
        Some(value) => Ok(value),
        None => {
            let found = object.get_type().name()?;
            Err(wrong_type(format!("expected {}, not {found}", T::NAME)))
        }
    }
}

/// One value.
pub(crate) struct One<T>(pub(crate) T);

impl<T: Form> FromPyObject<'_, '_> for One<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        read(&object).map(Self)
    }
}

/// One value, or an iterable of them.
pub(crate) struct Many<T>(pub(crate) Vec<T>);

impl<T: Form> FromPyObject<'_, '_> for Many<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let values = match (read(&object), object.try_iter()) {
            (Err(_), Ok(items)) if !object.is_instance_of::<PyBytes>() => {
                items.map(|item| read(&item?)).collect::<PyResult<_>>()?
            }
            (one, _) => vec![one?],
        };
        Ok(Self(values))
    }
}

impl Many<String> {
    /// The text of a list that has these items.
    pub(crate) fn joined(&self) -> String {
        self.0.join("\n")
    }
}
