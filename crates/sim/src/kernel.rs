//! One kernel: its metadata and its descriptor.
//!
//! Both are specified in LLVM's "User Guide for AMDGPU Backend".

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rmpv::Value;

use crate::Error;
use crate::code::Code;
use crate::module::{Image, bad};
use crate::start::Descriptor;

/// A kernel of a [`Module`](crate::Module). Cloning it is cheap.
#[derive(Clone)]
pub struct Kernel(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    name: String,
    vgprs: u32,
    sgprs: u32,
    max_block_size: u32,
    pub(crate) dynamic_stack: bool,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) kernarg_bytes: usize,
    pub(crate) descriptor: Descriptor,
    pub(crate) image: Arc<Image>,
    pub(crate) code: Arc<Code>,
}

/// A place in the kernel's argument block.
pub(crate) struct Parameter {
    pub(crate) bytes: Range<usize>,
    /// For an argument that the runtime supplies, its kind without the `hidden_`.
    pub(crate) hidden: Option<String>,
}

impl Kernel {
    pub(crate) fn new(
        metadata: &Value,
        descriptor: Descriptor,
        image: Arc<Image>,
        code: Arc<Code>,
    ) -> Result<Self, Error> {
        let name = metadata[".name"].as_str().unwrap_or_default().to_owned();
        let number = |map: &Value, key: &str| {
            let value = map[key]
                .as_u64()
                .and_then(|value| u32::try_from(value).ok());
            value.ok_or_else(|| bad(format!("`{name}` has no {key}")))
        };
        let kernarg_bytes = number(metadata, ".kernarg_segment_size")? as usize;
        let mut parameters = Vec::new();
        for argument in metadata[".args"].as_array().into_iter().flatten() {
            let start = number(argument, ".offset")? as usize;
            let bytes = start..start + number(argument, ".size")? as usize;
            if bytes.end > kernarg_bytes {
                return Err(bad(format!(
                    "an argument of `{name}` lies outside its block"
                )));
            }
            let kind = argument[".value_kind"].as_str().unwrap_or_default();
            let hidden = kind.strip_prefix("hidden_").map(str::to_owned);
            parameters.push(Parameter { bytes, hidden });
        }
        if code.index_of(descriptor.entry).is_none() {
            return Err(bad(format!("`{name}` has no code")));
        }
        Ok(Self(Arc::new(Parts {
            vgprs: number(metadata, ".vgpr_count")?,
            sgprs: number(metadata, ".sgpr_count")?,
            max_block_size: number(metadata, ".max_flat_workgroup_size")?,
            dynamic_stack: metadata[".uses_dynamic_stack"].as_bool() == Some(true),
            name,
            parameters,
            kernarg_bytes,
            descriptor,
            image,
            code,
        })))
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Lanes in a wave: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.0.code.lanes as u32
    }

    /// Vector registers, with the accumulation registers where they share one file.
    pub fn vgprs(&self) -> u32 {
        self.0.vgprs
    }

    /// Scalar registers.
    pub fn sgprs(&self) -> u32 {
        self.0.sgprs
    }

    /// Bytes of LDS that a workgroup has before any dynamic part.
    pub fn lds_bytes(&self) -> u32 {
        self.0.descriptor.lds_bytes
    }

    /// Bytes of scratch memory for each lane.
    pub fn scratch_bytes(&self) -> u32 {
        self.0.descriptor.scratch_bytes
    }

    /// The most work-items that a workgroup may have.
    pub fn max_block_size(&self) -> u32 {
        self.0.max_block_size
    }

    /// Where each explicit argument lies in the argument block.
    pub fn arguments(&self) -> impl Iterator<Item = Range<usize>> {
        let explicit = self
            .0
            .parameters
            .iter()
            .filter(|parameter| parameter.hidden.is_none());
        explicit.map(|parameter| parameter.bytes.clone())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}
