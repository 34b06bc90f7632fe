//! What can go wrong.

use std::path::PathBuf;

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error says what happened; its [`hint`](Self::hint) says what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A ROCm library is not installed, or does not load.
    #[error("{library} could not be loaded: {}", .attempts.join("; "))]
    #[non_exhaustive]
    LibraryNotFound {
        /// Such as `libamdhip64`.
        library: &'static str,
        /// What was tried, and the loader's answers.
        attempts: Vec<String>,
    },
    /// The library is too old, or is another library altogether.
    #[error("{} does not export `{symbol}`", .path.display())]
    #[non_exhaustive]
    MissingSymbol {
        /// The library.
        path: PathBuf,
        /// The function.
        symbol: &'static str,
    },
    /// HIP sees no GPU at all.
    #[error("no device: HIP finds no AMD GPU")]
    NoDevice,
    /// HIP sees fewer GPUs than that.
    #[error("there is no device {ordinal}: HIP finds {count}")]
    #[non_exhaustive]
    NoSuchDevice {
        /// The device asked for.
        ordinal: u32,
        /// How many there are.
        count: u32,
    },
    /// A HIP call failed.
    #[error("{call} failed with error {code}: {message}")]
    #[non_exhaustive]
    Hip {
        /// The C function.
        call: &'static str,
        /// Its `hipError_t`.
        code: u32,
        /// HIP's words for it.
        message: String,
    },
    /// No usable compiler was found.
    #[error("{0}")]
    NoCompiler(String),
    /// The compiler is older than the target.
    #[error("{compiler} does not know the target {target}")]
    #[non_exhaustive]
    UnknownTarget {
        /// The compiler.
        compiler: String,
        /// The target.
        target: String,
    },
    /// The target is not one that these kernels can be built for.
    #[error("cannot use the target `{target}`: {reason}")]
    #[non_exhaustive]
    BadTarget {
        /// The target.
        target: String,
        /// Why not.
        reason: String,
    },
    /// The compiler rejected the program.
    #[error("{compiler} failed to compile {program} for {target}:\n{log}")]
    #[non_exhaustive]
    Compile {
        /// The compiler.
        compiler: String,
        /// The program's name.
        program: String,
        /// The target.
        target: String,
        /// What the compiler printed.
        log: String,
    },
    /// The kernels were compiled ahead of time, and not for this device.
    #[error("no kernels were built for {target}, only for: {}", .built.join(" "))]
    #[non_exhaustive]
    NotBuiltFor {
        /// The device's target.
        target: String,
        /// The targets of the build.
        built: Vec<String>,
    },
    /// Bytes that should be a code object are not, or lack a kernel.
    #[error("{name}: {reason}")]
    #[non_exhaustive]
    CodeObject {
        /// The file or program.
        name: String,
        /// What is wrong with it.
        reason: String,
    },
    /// Lengths, shapes, strides or devices do not fit together. Nothing was launched.
    #[error("{0}")]
    Shape(String),
    /// A kernel's result differs from the reference.
    #[error("{0}")]
    Mismatch(String),
    /// A file could not be read or written.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's answer.
        cause: std::io::Error,
    },
}

impl Error {
    /// A next step, where there is a usual one.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::LibraryNotFound { .. } => "install ROCm, or set ROCM_PATH to its folder",
            Self::MissingSymbol { .. } => "use the library of ROCm 5.2 or later",
            Self::NoDevice => "run `rocmkit doctor` to see why",
            Self::NoCompiler(_) => "install clang and lld, or set ROCMKIT_CLANG to a clang",
            Self::UnknownTarget { .. } | Self::Compile { .. } => {
                "use a newer ROCm, or compile with a newer clang"
            }
            Self::NotBuiltFor { .. } => "add the device's target to the list, and build again",
            _ => return None,
        })
    }

    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }
}

/// Returns [`Error::Shape`] with this message unless the condition holds.
macro_rules! ensure_shape {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::Error::Shape(format!($($message)+))),
        }
    };
}
pub(crate) use ensure_shape;
