//! Reading at any offset of what comes out of a decompressor.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use rocmkit_binary::ReadAt;

use super::budget::Budget;
use super::origin::Origin;
use super::{skip, too_large};
use crate::limits::BUFFERED_BYTES;

const CHUNK: u64 = 1 << 20;

/// The end of a stream, or all of it. It is in chunks, so that it grows without being copied.
pub(super) struct Held {
    chunks: VecDeque<Vec<u8>>,
    start: u64,
    pub(super) len: u64,
}

impl Held {
    /// `size` is the length, if an archive states it.
    pub(super) fn whole(
        reader: &mut dyn Read,
        size: Option<u64>,
        budget: &Budget,
    ) -> io::Result<Self> {
        if size <= Some(BUFFERED_BYTES) {
            let held = Self::last(u64::MAX, &mut reader.take(BUFFERED_BYTES + 1), budget)?;
            if held.len <= BUFFERED_BYTES {
                return Ok(held);
            }
        }
        Err(too_large(BUFFERED_BYTES))
    }

    fn last(bytes: u64, reader: &mut dyn Read, budget: &Budget) -> io::Result<Self> {
        let (mut chunks, mut start, mut len) = (VecDeque::new(), 0, 0);
        while len % CHUNK == 0 {
            let mut chunk = Vec::new();
            chunk.try_reserve_exact(CHUNK as usize)?;
            if reader.take(CHUNK).read_to_end(&mut chunk)? == 0 {
                break;
            }
            budget.spend(0, chunk.len() as u64)?;
            len += chunk.len() as u64;
            chunks.push_back(chunk);
            if len - start > bytes {
                chunks.pop_front();
                start += CHUNK;
            }
        }
        Ok(Self { chunks, start, len })
    }
}

impl ReadAt for Held {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let chunk = self
            .chunks
            .get((offset / CHUNK - self.start / CHUNK) as usize);
        chunk.map_or(Ok(0), |it| it.read_at(buffer, offset % CHUNK))
    }
}

impl Read for Held {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_at(buffer, self.start)?;
        self.start += count as u64;
        if count > 0 && self.start.is_multiple_of(CHUNK) {
            self.chunks.pop_front();
        }
        Ok(count)
    }
}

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
