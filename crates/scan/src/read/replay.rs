//! Reading at any offset of a stream that is too large to hold.

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use rocmkit_binary::ReadAt;

use super::budget::Budget;
use super::held::Held;
use super::origin::Origin;
use super::skip;

/// A zip of any size: its end, with the directory, is held, and the rest is decompressed again.
pub(super) struct Replay<'a> {
    pub(super) end: Held,
    origin: &'a Origin<'a>,
    budget: &'a Budget,
    /// Where each has got to. One reads the members in order, and others follow for second passes.
    readers: Mutex<Vec<(u64, Box<dyn Read + Send + 'a>)>>,
}

impl<'a> Replay<'a> {
    const WHOLE_BYTES: u64 = 128 << 20;
    const END_BYTES: u64 = 16 << 20;
    const READERS: usize = 4;

    pub(super) fn new(
        reader: &mut dyn Read,
        size: Option<u64>,
        origin: &'a Origin<'a>,
        budget: &'a Budget,
    ) -> io::Result<Self> {
        let bytes = match size > Some(Self::WHOLE_BYTES) {
            true => Self::END_BYTES,
            false => Self::WHOLE_BYTES,
        };
        Ok(Self {
            end: Held::last(bytes, reader, budget)?,
            origin,
            budget,
            readers: Mutex::default(),
        })
    }

    /// Whether going back costs a pass.
    pub(super) fn is_sequential(&self) -> bool {
        self.end.start > 0
    }
}

impl ReadAt for Replay<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if offset >= self.end.start {
            return self.end.read_at(buffer, offset);
        }
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        readers.sort_by_key(|it| it.0);
        let (position, mut reader) = match readers.iter().rposition(|it| it.0 <= offset) {
            Some(nearest) => readers.remove(nearest),
            None => (0, self.origin.open(self.budget)?),
        };
        self.budget.spend(0, offset - position)?;
        skip(&mut reader, offset - position)?;
        let count = reader.read(buffer)?;
        readers.truncate(Self::READERS - 1);
        readers.push((offset + count as u64, reader));
        Ok(count)
    }
}
