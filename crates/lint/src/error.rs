//! Why there is no report.

use std::io;
use std::path::PathBuf;

/// Why a tree could not be linted at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tree's root, a `rocmkit.toml` in it or the baseline cannot be read.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A `rocmkit.toml` or the baseline is not valid.
    #[error("{}:{line}: {message}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: u64,
        /// What is wrong with it.
        message: String,
    },
}
