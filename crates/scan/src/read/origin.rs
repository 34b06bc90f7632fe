//! How to get at a stream's bytes a second time.

use std::io::{self, Read, Seek, SeekFrom};

use rocmkit_binary::{Positional, ReadAt};

use super::budget::Budget;
use super::codec::Codec;
use super::held::Held;
use crate::Progress;

/// Where a stream comes from.
pub(super) enum Origin<'a> {
    Data(Positional<'a>),
    Decoded(&'a Origin<'a>, Codec),
    /// A member of an archive, at this offset and of this length.
    Part(&'a Origin<'a>, u64, u64),
    Opened(&'a dyn Reopen),
}

/// What can be read from its start any number of times.
pub(super) trait Reopen: Sync {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>>;
}

/// A member that its archive's reader only lends has to be copied.
impl<F: Fn() -> io::Result<Held> + Sync> Reopen for F {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(Box::new(self()?))
    }
}

impl Origin<'_> {
    pub(super) fn open(&self, budget: &Budget) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match self {
            Self::Data(data) => Box::new(*data),
            Self::Decoded(outer, codec) => Box::new(codec.decoder(outer.open(budget)?)?),
            Self::Part(outer, offset, len) => {
                budget.spend(0, *offset)?;
                let mut reader = outer.open(budget)?;
                super::skip(&mut reader, *offset)?;
                Box::new(reader.take(*len))
            }
            Self::Opened(source) => source.open()?,
        })
    }

    /// How much of a library's start to keep, so that its link tables need no second pass.
    /// In a zip that pass is short; in a tar it starts from the first member.
    pub(super) fn head(&self) -> u64 {
        match self {
            Self::Part(..) | Self::Opened(_) => 32 << 20,
            Self::Data(_) | Self::Decoded(..) => 1 << 20,
        }
    }
}

/// Reads positional data like a file, and reports how far it has got.
pub(super) struct Metered<'a> {
    data: Positional<'a>,
    position: u64,
    reported: u64,
    progress: &'a dyn Progress,
}

impl<'a> Metered<'a> {
    pub(super) fn new(data: Positional<'a>, progress: &'a dyn Progress) -> Self {
        Self {
            data,
            position: 0,
            reported: 0,
            progress,
        }
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.data.read_at(buffer, self.position)?;
        self.position += count as u64;
        if self.position > self.reported + (1 << 20) {
            self.progress.done(self.position - self.reported);
            self.reported = self.position;
        }
        Ok(count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.data.len().checked_add_signed(offset),
        };
        self.position = position
            .filter(|&it| it <= self.data.len())
            .ok_or_else(|| super::invalid("the archive is cut short"))?;
        Ok(self.position)
    }
}
