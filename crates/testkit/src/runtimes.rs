//! The real HIP runtimes that `cargo xtask runtimes` unpacks in the cache.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// Whose build a runtime is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// conda-forge's, which does not move.
    Conda,
    /// Debian 12's, which runs on this machine's C library.
    Bookworm,
    /// That of these newer suites of Debian, the preferred one first. It brings its own C library.
    Debian(&'static [&'static str]),
}

/// One build of HIP, with its ROCr and comgr.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Runtime {
    /// Its ROCm release.
    pub release: &'static str,
    /// Whose build it is.
    pub origin: Origin,
}

const fn runtime(release: &'static str, origin: Origin) -> Runtime {
    Runtime { release, origin }
}

/// The oldest.
pub const HIP_5_2: Runtime = runtime("5.2.3", Origin::Bookworm);
/// The newest that CI has.
pub const HIP_6_3: Runtime = runtime("6.3.3", Origin::Conda);
/// The newest of all, with rocRAND and what CuPy needs.
pub const HIP_7_2: Runtime = runtime("7.2.4", Origin::Debian(&["experimental", "sid"]));

/// All of them, the oldest first.
pub const ALL: [Runtime; 7] = [
    HIP_5_2,
    runtime("5.7.1", Origin::Debian(&["trixie"])),
    runtime("6.0.2", Origin::Conda),
    runtime("6.1.0", Origin::Conda),
    HIP_6_3,
    runtime("6.4.3", Origin::Debian(&["sid"])),
    HIP_7_2,
];

impl Runtime {
    /// Its folder's name in the cache.
    pub fn name(&self) -> String {
        format!("hip-{}", self.release)
    }

    /// The folder that holds its `include` and `lib`.
    pub fn prefix(&self) -> PathBuf {
        let root = crate::cache().join(self.name());
        match self.origin {
            Origin::Conda => root,
            _ => root.join("usr"),
        }
    }

    /// The folder of its libraries.
    pub fn libraries(&self) -> PathBuf {
        self.prefix().join(match self.origin {
            Origin::Conda => "lib",
            _ => "lib/x86_64-linux-gnu",
        })
    }

    /// Its `libamdhip64`.
    pub fn hip(&self) -> PathBuf {
        let major = &self.release[..1];
        self.libraries().join(format!("libamdhip64.so.{major}"))
    }

    /// Whether it is unpacked.
    pub fn is_there(&self) -> bool {
        self.hip().exists()
    }

    /// The words of a command that starts `program`, a path, on this runtime.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Vec<OsString> {
        let loader = match self.origin {
            Origin::Debian(_) => self.libraries().join("ld-linux-x86-64.so.2"),
            _ => "/lib64/ld-linux-x86-64.so.2".into(),
        };
        let libraries = self.libraries().into();
        vec![
            loader.into(),
            "--library-path".into(),
            libraries,
            program.as_ref().into(),
        ]
    }
}
