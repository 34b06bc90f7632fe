//! Why a command has no answer.

use std::io;

use rocmkit_scan::machine::MachineError;
use rocmkit_smi::SmiError;

/// Why a command has no answer. The cause of an error, if it has one, is its `source`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is not valid, or names nothing that is known.
    #[error("{0}")]
    Argument(String),
    /// A file or stream cannot be read.
    #[error("cannot read {name}")]
    #[non_exhaustive]
    Read {
        /// What it is called.
        name: String,
        /// Why.
        source: io::Error,
    },
    /// A `rocmkit.toml` is not found or not valid, or lacks the list that is asked for.
    #[error("{0}")]
    Config(String),
    /// The machine's root folder or snapshot cannot be read.
    #[error(transparent)]
    Machine(#[from] MachineError),
    /// The source tree cannot be linted.
    #[error(transparent)]
    Lint(#[from] rocmkit_lint::Error),
    /// The backend that is asked for cannot be used.
    #[error("{}", with_hint(.0))]
    Backend(SmiError),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn argument(message: impl ToString) -> Self {
        Self::Argument(message.to_string())
    }

    /// For a command that reads a real machine.
    pub(crate) fn only_described() -> Self {
        Self::argument("the machine is only described: give this one, a root folder or a snapshot")
    }

    pub(crate) fn reading(name: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read {
            name: name.to_string(),
            source,
        }
    }
}

pub(crate) fn with_hint(error: &SmiError) -> String {
    let hint = error.hint();
    hint.map_or(error.to_string(), |hint| format!("{error}; {hint}"))
}
