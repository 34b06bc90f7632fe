//! Why there is no answer.

use std::fmt::Display;
use std::path::Path;

use rocmkit_fetch::without_credentials;

/// Why there is no answer. It holds no credential.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(without_credentials(&message.to_string()))
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("cannot read {}: {cause}", path.display()))
    }
}

impl From<rocmkit_fetch::Error> for Error {
    fn from(error: rocmkit_fetch::Error) -> Self {
        Self(error.to_string())
    }
}
