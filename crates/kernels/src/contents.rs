//! What the launcher reads from a code object.

use gfx_arch::TargetId;
use rocmkit_binary::{Format, Kernel, Reader};

use crate::{Error, Result};

pub(crate) struct Contents {
    pub(crate) target: TargetId,
    pub(crate) kernels: Vec<Signature>,
    /// A kernel that HIP launches when it loads or unloads the code.
    pub(crate) runs_unasked: Option<String>,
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

impl Signature {
    fn of(kernel: &Kernel) -> Option<Self> {
        Some(Self {
            name: kernel.name().to_owned(),
            wave_size: kernel.wave_size().filter(|&lanes| lanes > 0)?,
            max_block_size: kernel.max_workgroup_size().filter(|&threads| threads > 0)?,
            lds_bytes: kernel.lds_bytes()?,
            argument_bytes: kernel.explicit_kernarg_bytes().unwrap_or(0) as usize,
        })
    }
}

impl Contents {
    /// `name` is for messages.
    pub(crate) fn read(name: &str, code: &[u8]) -> Result<Self> {
        let unusable = |reason: &str| Error::CodeObject {
            name: name.to_owned(),
            reason: reason.to_owned(),
        };
        let binary = Reader::new().with_kernels().parse(code);
        let binary = binary.map_err(|error| unusable(&error.to_string()))?;
        let bare = binary
            .filter(|binary| binary.format() == Format::GpuCode && code.starts_with(b"\x7fELF"));
        let object = bare
            .as_ref()
            .and_then(|binary| binary.code_objects().next());
        let object = object.ok_or_else(|| unusable("it is not a bare AMDGPU code object"))?;
        let kernels = object
            .kernels()
            .and_then(|all| all.iter().map(Signature::of).collect());
        let runs_unasked = object
            .kernels()
            .into_iter()
            .flatten()
            .find(|it| it.is_init_or_fini());
        Ok(Self {
            runs_unasked: runs_unasked.map(|it| it.name().to_owned()),
            target: object
                .target()
                .id()
                .ok_or_else(|| unusable("its target is not known"))?,
            kernels: kernels.ok_or_else(|| unusable("its kernels' metadata is incomplete"))?,
        })
    }

    /// The wave size that it was compiled for, unless it has no kernel.
    pub(crate) fn wave_size(&self) -> Option<u32> {
        Some(self.kernels.first()?.wave_size)
    }
}
