//! Why something could not be fetched.

use std::fmt::Display;

use crate::address::without_credentials;

/// What could not be fetched, and why. It holds no credential.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot fetch {subject}: {cause}")]
pub struct Error {
    subject: String,
    cause: String,
    pub(crate) status: Option<u16>,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(subject: impl Display, cause: impl Display) -> Self {
        Self {
            subject: subject.to_string(),
            cause: without_credentials(&cause.to_string()),
            status: None,
        }
    }

    /// The same cause, of what the user named.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self {
            subject: subject.to_string(),
            ..self
        }
    }

    /// The HTTP status, if the server answered with one.
    pub fn status(&self) -> Option<u16> {
        self.status
    }
}
