//! What comes out of a decompressor, held in memory.

use std::collections::VecDeque;
use std::io::{self, Read};

use rocmkit_binary::ReadAt;

use super::budget::Budget;
use super::too_large;
use crate::limits::BUFFERED_BYTES;

const CHUNK: u64 = 1 << 20;

/// The end of a stream, or all of it. It is in chunks, so that it grows without being copied.
pub(super) struct Held {
    chunks: VecDeque<Vec<u8>>,
    pub(super) start: u64,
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

    /// Reads to the end, and keeps about so many bytes.
    pub(super) fn last(bytes: u64, reader: &mut dyn Read, budget: &Budget) -> io::Result<Self> {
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
