//! What code is compiled for.

use std::fmt;

use gfx_arch::TargetId;

use super::command;
use crate::{Error, Result};

/// A target id and a wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CompileTarget {
    id: TargetId,
    /// `None` for the processor's own.
    wave_size: Option<u32>,
}

impl CompileTarget {
    /// The target, at its own wave size.
    pub fn new(id: TargetId) -> Self {
        Self {
            id,
            wave_size: None,
        }
    }

    /// The same at this wave size, if the processor has it: RDNA 1 to 4 also run 64 lanes. For a
    /// processor that is newer than `gfx-arch`'s table, the caller is believed.
    pub fn with_wave_size(self, lanes: u32) -> Result<Self> {
        let facts = self.id.processor().facts();
        if !facts
            .map_or(&[32, 64][..], |facts| facts.wave_sizes())
            .contains(&lanes)
        {
            return Err(Error::BadTarget {
                target: self.id.to_string(),
                reason: format!("it has no waves of {lanes} lanes"),
            });
        }
        let own = facts.is_some_and(|facts| facts.wave_size() == lanes);
        Ok(Self {
            wave_size: (!own).then_some(lanes),
            ..self
        })
    }

    /// The target id.
    pub fn id(&self) -> TargetId {
        self.id
    }

    pub(crate) fn processor(&self) -> String {
        self.id.processor().to_string()
    }

    pub(super) fn wave_size(&self) -> Option<u32> {
        self.wave_size
    }

    /// The flags that hiprtc and clang both need for it, for a [`Compiler`](crate::Compiler) of
    /// your own.
    pub fn flags(&self) -> Vec<String> {
        command::flags(self.id, self.wave_size)
    }
}

impl fmt::Display for CompileTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.wave_size {
            Some(lanes) => write!(f, "{} in wave{lanes}", self.id),
            None => self.id.fmt(f),
        }
    }
}
