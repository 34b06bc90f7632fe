//! From HIP source to a code object.

mod cache;
mod clang;
mod command;
pub(crate) mod mark;
mod program;
mod target;

use std::fmt::{Debug, Display};
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

pub use cache::Cached;
pub use clang::Clang;
pub use command::DEFAULT_TARGETS;
pub use program::Program;
pub use target::CompileTarget;

use crate::Result;

/// Turns HIP source into machine code: [`Hiprtc`](crate::Hiprtc) or [`Clang`]. Its `Display` names
/// it in messages.
pub trait Compiler: Display + Debug + Send + Sync {
    /// Text that differs between two compilers whose output may differ. It is part of a cache's key.
    fn identity(&self) -> &str;

    /// The code object: an AMDGPU ELF file, in no bundle. A failure to compile is
    /// [`Program::rejected`].
    fn compile(&self, program: &Program, target: &CompileTarget) -> Result<Vec<u8>>;
}

/// Tells one build of a compiler's file from another, without reading its hundred megabytes.
pub(crate) fn describe_file(path: &Path) -> String {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let stamp = fs::metadata(&path).ok().map(|file| {
        let modified = file.modified().ok();
        (
            file.len(),
            modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()),
        )
    });
    format!("{} {stamp:?}", path.display())
}
