//! Which containers and kinds of GPU code each release can load.

use rocm_version::RocmVersion;

use super::fact::tabled;
use super::tables::formats::FORMATS;
use super::{Fact, Span};

/// Something about a file's GPU code that the HIP runtime must understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A code object of this version, such as 5.
    CodeObject(u8),
    /// A compressed bundle (CCOB) with this header version.
    CompressedBundle(u16),
    /// Code for a generic target such as `gfx11-generic`, in a plain bundle or on its own.
    GenericTarget,
    /// Code for a generic target in a compressed bundle.
    CompressedGenericTarget,
    /// An `amdgcnspirv` entry, which is compiled at load time.
    Spirv,
    /// The same, with the environment spelled out in its id (`amdhsa-unknown-amdgcnspirv`).
    SpirvWithEnvironment,
    /// Code kept in a kpack archive beside the host library.
    Kpack,
    /// A bundle entry whose id has a three-field triple, as ROCm 4.0 wrote them.
    ThreeFieldId,
}

pub(crate) struct FormatRow {
    pub(crate) format: Format,
    pub(crate) span: Span,
    pub(crate) fact: Fact,
}

impl Format {
    /// Whether `rocm` loads it.
    pub fn loads_on(self, rocm: RocmVersion) -> Fact {
        let rocm = match tabled(rocm) {
            Ok(rocm) => rocm,
            Err(why) => return Fact::unknown(why),
        };
        let mut rows = FORMATS
            .iter()
            .filter(|row| row.format == self && row.span.touches(rocm));
        match (rows.next(), rows.next()) {
            (Some(row), None) => row.fact,
            (Some(_), Some(_)) => Fact::unknown("it changes between the patch releases; name one"),
            (None, _) => Fact::unknown("this version of the format is not in the tables"),
        }
    }
}
