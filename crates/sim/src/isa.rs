//! The differences between processors that change what machine code does.

use crate::Error;

/// An instruction set, by the numbers in its processor's name: gfx90a is 9.0.10.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Isa {
    pub(crate) major: u32,
    minor: u32,
    stepping: u32,
}

impl Isa {
    /// Reads a processor such as `gfx90a`, or a generic one such as `gfx9-4-generic`.
    pub(crate) fn new(processor: &str) -> Result<Self, Error> {
        Self::parse(processor)
            .filter(|isa| matches!((isa.major, isa.minor), (9 | 11, 0..=5) | (10, 3) | (12, 0)))
            .ok_or_else(|| Error::Target(processor.to_owned()))
    }

    fn parse(processor: &str) -> Option<Self> {
        let digits = processor.strip_prefix("gfx")?;
        let (major, minor, stepping) = match digits.strip_suffix("-generic") {
            Some(family) => {
                let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
                (major, minor, "0")
            }
            None => {
                let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
                let (minor, stepping) = rest.split_at_checked(1)?;
                (major, minor, stepping)
            }
        };
        Some(Self {
            major: major.parse().ok()?,
            minor: minor.parse().ok()?,
            stepping: u32::from_str_radix(stepping, 16).ok()?,
        })
    }

    pub(crate) fn is_rdna(self) -> bool {
        self.major >= 10
    }

    pub(crate) fn is_cdna4(self) -> bool {
        (self.major, self.minor) == (9, 5)
    }

    /// Whether a wave starts with its three work-item ids packed into `v0`.
    pub(crate) fn packs_item_ids(self) -> bool {
        match self.major {
            9 => self.minor >= 4 || self.stepping == 0xa,
            major => major >= 11,
        }
    }

    pub(crate) fn lds_bytes(self) -> u32 {
        if self.is_cdna4() { 160 << 10 } else { 64 << 10 }
    }
}
