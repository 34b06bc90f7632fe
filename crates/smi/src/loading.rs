//! How a vendor's library is found and run.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct Loading {
    pub(crate) folder: Option<PathBuf>,
    /// The variables by which ROCm is found. `None` stands for this process's.
    pub(crate) environment: Option<Vec<(OsString, OsString)>>,
    pub(crate) quiet: bool,
    pub(crate) skip_trial: bool,
}
