//! What files show of how they reach the GPU, apart from their links and their code.

use gfx_arch::Processor;

/// Those of one file.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemberClues {
    /// ROCm's libraries that it names and does not link to, and so may open at run time.
    pub libraries: Vec<String>,
    /// HIP's functions that it imports, although it links to no HIP.
    pub unlinked_symbols: Vec<String>,
    /// If it holds XLA, the GPUs that this accepts: none if its list could not be read.
    pub xla: Option<Vec<Processor>>,
}

/// Those of a package's metadata, headers and other files that are not code.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackageClues {
    /// The entries of the list of GPUs in XLA's header, as a compiler reads them.
    pub xla_header: Vec<String>,
    /// Whether it ships the bitcode that a compiler links into AMD kernels.
    pub has_device_bitcode: bool,
    /// If it has Triton's AMD back end, the lowest major version of HIP that this takes.
    pub triton_hip: Option<u16>,
    /// Whether its summary says that it only holds the name.
    pub is_placeholder: bool,
}
