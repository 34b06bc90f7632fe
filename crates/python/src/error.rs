//! Rust's errors as the exceptions of `python/rocmkit/__init__.py`.

use std::fmt::Display;

use pyo3::{PyErr, import_exception};
use rocmkit_api as api;

import_exception!(rocmkit, Error);
import_exception!(rocmkit, ArgumentTypeError);
import_exception!(rocmkit, ReadError);

/// A traceback goes to a terminal, so a quoted control character is spelt out.
fn printable(message: impl Display) -> String {
    let spell = |it: char| match it.is_control() {
        true => it.escape_default().to_string(),
        false => it.to_string(),
    };
    message.to_string().chars().map(spell).collect()
}

pub(crate) fn refused(message: impl Display) -> PyErr {
    Error::new_err(printable(message))
}

pub(crate) fn wrong_type(message: impl Display) -> PyErr {
    ArgumentTypeError::new_err(printable(message))
}

pub(crate) fn unreadable(message: impl Display) -> PyErr {
    ReadError::new_err(printable(message))
}

pub(crate) fn from_api(error: impl Into<api::Error>) -> PyErr {
    let error = error.into();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let message = Vec::from_iter(chain.map(ToString::to_string)).join(": ");
    match error {
        api::Error::Read { .. } | api::Error::Machine(_) => unreadable(message),
        _ => refused(message),
    }
}
