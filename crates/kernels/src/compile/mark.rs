//! The text by which this version's own machine code is known.
//!
//! The safe launchers pass raw addresses in a layout that changes with the sources, so code of any
//! other origin would write anywhere.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// Every file under `include/` and `hip/`, by the name that includes it.
pub(super) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

static MARK: LazyLock<String> = LazyLock::new(|| {
    let mut hash = Sha256::new();
    // By lines, so that a checkout's line endings make no difference.
    let lines = FILES.iter().flat_map(|(_, text)| text.lines());
    lines.for_each(|line| [line, "\n"].iter().for_each(|it| hash.update(it)));
    format!(
        "rocmkit-kernels {} {:x}",
        env!("CARGO_PKG_VERSION"),
        hash.finalize()
    )
});

/// A line of source that puts the mark into its code object.
pub(super) fn definition() -> String {
    let mark = &*MARK;
    format!("extern \"C\" __attribute__((device, used)) const char rk_mark[] = \"{mark}\";\n")
}

/// Fails unless `code`, which a message calls `name`, was compiled from this version's kernels.
pub(crate) fn check(name: &str, code: &[u8]) -> Result<()> {
    match memchr::memmem::find(code, MARK.as_bytes()) {
        Some(_) => Ok(()),
        None => Err(Error::CodeObject {
            name: name.to_owned(),
            reason: format!(
                "it was not compiled from the kernels of rocmkit-kernels {}: build it again",
                env!("CARGO_PKG_VERSION")
            ),
        }),
    }
}
