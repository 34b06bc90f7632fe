//! Why a string was refused.

use crate::{HipVersion, RocmVersion};

/// Why a string holds no usable ROCm or HIP version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The string is blank.
    #[error("it is empty")]
    Empty,
    /// Nothing in it reads as a version of ROCm or HIP.
    #[error("it holds no ROCm or HIP version")]
    NoVersion,
    /// A number stands in it, but nothing ties the number to ROCm or HIP.
    #[error(
        "its version is a component's or other software's: nothing ties it to a ROCm release or to HIP"
    )]
    OtherSoftware,
    /// It names the kernel driver, which has numbers of its own.
    #[error("it is the version of the amdgpu kernel driver, which is numbered apart from ROCm")]
    Driver,
    /// It reads as a version of Linux, whose numbers the amdgpu module follows.
    #[error("no ROCm release has this version; Linux and its amdgpu driver have such ones")]
    Kernel,
    /// It is the version of a compiler that does not name its ROCm release.
    #[error("it is an LLVM version, and this compiler does not name its ROCm release")]
    Compiler,
    /// `rocm.1` and the like: the revision of a port.
    #[error("the number after `rocm` counts revisions of a port; it is not a ROCm version")]
    PortRevision,
    /// `rocmsdk20251116` and the like.
    #[error("the number after `rocm` is a build date, not a version")]
    BuildDate,
    /// Only a major number is given.
    #[error("it gives only the major version {0}; the minor version is needed too, as in {0}.0")]
    MajorOnly(u16),
    /// Digits without dots that split in more than one way, or in none.
    #[error("its digits cannot be split into a version without guessing")]
    Ambiguous,
    /// A number is too large for the place it stands in.
    #[error("a number in it is too large for a version")]
    TooLarge,
    /// Text that is no known suffix follows the numbers.
    #[error("the text after its numbers is no suffix of a ROCm or HIP version")]
    Suffix,
    /// A ROCm version was wanted.
    #[error("it is HIP {0}, and HIP is numbered apart from ROCm")]
    IsHip(HipVersion),
    /// A HIP version was wanted.
    #[error("it is ROCm {0}, and ROCm is numbered apart from HIP")]
    IsRocm(RocmVersion),
}
