//! What the parsers of one file share.

use crate::error::{Result, at_most};
use crate::gpu::mention::Mentions;
use crate::{Foreign, Target, limits};

/// The options and running totals of reading one file.
#[derive(Default)]
pub(crate) struct ReadState {
    pub(crate) kernels: bool,
    pub(crate) linkage_only: bool,
    code_objects: u64,
    inflated: u64,
    /// Other vendors' code met inside containers.
    pub(crate) foreign: Vec<Foreign>,
    /// The targets of the last bundle that was read.
    pub(crate) last_targets: Vec<Target>,
    /// The strings that a search for containers also looks for.
    pub(crate) sought: &'static [&'static [u8]],
    /// What those have led to.
    pub(crate) mentions: Mentions,
}

impl ReadState {
    pub(crate) fn new(kernels: bool, linkage_only: bool) -> Self {
        Self {
            kernels,
            linkage_only,
            ..Self::default()
        }
    }

    pub(crate) fn count_code_objects(&mut self, count: u64) -> Result<()> {
        self.code_objects = self.code_objects.saturating_add(count);
        at_most(
            self.code_objects,
            limits::CODE_OBJECTS,
            "code objects in one file",
        )
    }

    /// Books bytes that are about to be inflated.
    pub(crate) fn count_inflated(&mut self, bytes: u64) -> Result<()> {
        self.inflated = self.inflated.saturating_add(bytes);
        let limit = if self.kernels {
            limits::INFLATED_BYTES_WITH_KERNELS
        } else {
            limits::INFLATED_BYTES
        };
        at_most(self.inflated, limit, "bytes inflated from one file")
    }
}
