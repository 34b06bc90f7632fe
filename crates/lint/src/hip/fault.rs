//! What the rules find, before it is put into words.

use super::removed::Api;
use super::symbols::Symbol;

/// A wave size as it was used.
#[derive(Debug)]
pub(super) struct Use {
    pub name: String,
    pub symbol: Symbol,
    /// The construct that it stands in.
    pub place: &'static str,
}

#[derive(Debug)]
pub(super) enum Fault {
    ConstantWarpSize(Use),
    WarpSizeOnHost(Use),
    PerTargetOnHost(Use),
    WavefrontMacro {
        name: String,
        in_condition: bool,
    },
    /// A test for the macro, with nothing that tells targets apart to fall back on.
    WavefrontTest(String),
    NarrowMask(String),
    /// A mask by a name that the file does not define. It is a fault if a header gives it 32 bits.
    ImportedMask {
        call: String,
        mask: String,
    },
    TruncatedMask(String),
    Removed(&'static Api),
    RocmSmi,
}

impl Fault {
    /// Whether the code is right for CUDA, so that it says nothing about which compiler sees it.
    pub(super) fn is_mask(&self) -> bool {
        matches!(
            self,
            Self::NarrowMask(_) | Self::ImportedMask { .. } | Self::TruncatedMask(_)
        )
    }

    pub(super) fn wave_size(&self) -> Option<&Use> {
        match self {
            Self::ConstantWarpSize(used)
            | Self::WarpSizeOnHost(used)
            | Self::PerTargetOnHost(used) => Some(used),
            _ => None,
        }
    }

    /// The word at fault.
    pub(super) fn name(&self) -> &str {
        match self {
            Self::ConstantWarpSize(used)
            | Self::WarpSizeOnHost(used)
            | Self::PerTargetOnHost(used) => &used.name,
            Self::WavefrontMacro { name, .. }
            | Self::WavefrontTest(name)
            | Self::NarrowMask(name)
            | Self::ImportedMask { call: name, .. }
            | Self::TruncatedMask(name) => name,
            Self::Removed(api) => api.name,
            Self::RocmSmi => "",
        }
    }
}
