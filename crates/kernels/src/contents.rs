//! What the launcher reads from a code object.

use gfx_arch::TargetId;

use crate::{Error, Result};

pub(crate) struct Contents {
    pub(crate) target: TargetId,
    pub(crate) kernels: Vec<Signature>,
}

/// What a launch of one kernel must fit.
#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) wave_size: u32,
    pub(crate) max_block_size: u32,
    pub(crate) lds_bytes: u32,
    /// Without the arguments that the runtime appends.
    pub(crate) argument_bytes: usize,
}

impl Contents {
    /// `name` is for messages.
    pub(crate) fn read(name: &str, _code: &[u8]) -> Result<Self> {
        Err(Error::CodeObject {
            name: name.to_owned(),
            reason: "code objects cannot be read yet".to_owned(),
        })
    }

    /// The wave size that it was compiled for, unless it has no kernel.
    pub(crate) fn wave_size(&self) -> Option<u32> {
        Some(self.kernels.first()?.wave_size)
    }
}
