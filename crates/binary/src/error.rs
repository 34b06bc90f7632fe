use std::fmt::Display;
use std::io;

/// Why a file could not be read. The caller adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes could not be had.
    Io,
    /// A structure is cut short or contradicts itself.
    Damaged,
    /// The file is past one of the [`limits`](crate::limits).
    Limit,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn damaged(message: impl Display) -> Self {
        Self {
            kind: ErrorKind::Damaged,
            message: message.to_string(),
        }
    }

    pub(crate) fn limit(what: &str, limit: u64) -> Self {
        Self {
            kind: ErrorKind::Limit,
            message: format!("more than {limit} {what}, which is the limit"),
        }
    }

    /// Names the structure in which the error lies.
    pub(crate) fn within(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// A decompressor reports bad data as an I/O error.
    pub(crate) fn in_compressed_data(mut self) -> Self {
        if self.kind == ErrorKind::Io {
            self.kind = ErrorKind::Damaged;
        }
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(error) => Self {
                kind: ErrorKind::Io,
                message: error.to_string(),
            },
        }
    }
}

/// Fails with [`ErrorKind::Damaged`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::damaged(format_args!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Fails with [`ErrorKind::Limit`] if `count` is past `limit`.
pub(crate) fn at_most(count: u64, limit: u64, what: &str) -> Result<()> {
    if count > limit {
        Err(Error::limit(what, limit))
    } else {
        Ok(())
    }
}
