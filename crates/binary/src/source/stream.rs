//! Data that only comes forwards, out of a decompressor.
//!
//! A sliding window serves reads at or ahead of the position. Ranges that the parser announces are
//! copied aside as they pass. Anything else behind the position costs a second pass.

use std::io::{self, Read};
use std::ops::Range;

use super::Source;
use crate::error::{Error, Result, at_most, ensure};
use crate::limits;

/// Bytes behind a read that stay in the window.
const LOOK_BEHIND: u64 = 16 << 10;
/// The window slides once it holds this much. Small enough to stay in a CPU's cache.
const WINDOW: usize = 512 << 10;
/// Bytes that [`Source::keep`] may set aside.
const KEEP_BUDGET: u64 = 16 << 20;

/// Opens the same data again, from its start.
pub type Reopen<'a> = dyn Fn() -> io::Result<Box<dyn Read + 'a>> + 'a;

/// A file that can only be read forwards, for [`Reader::stream`](crate::Reader::stream).
pub struct Sequential<'a> {
    pub(crate) len: u64,
    reader: &'a mut dyn Read,
    reopen: Option<&'a Reopen<'a>>,
    head: u64,
}

impl<'a> Sequential<'a> {
    /// The `len` bytes that `reader` is about to yield. It may be left short of its end.
    pub fn new(reader: &'a mut dyn Read, len: u64) -> Self {
        Self {
            len,
            reader,
            reopen: None,
            head: 0,
        }
    }

    /// Gives a way to go back, for a file whose tables lie behind what points at them.
    /// Without it such a file is an error.
    #[must_use]
    pub fn with_reopen(mut self, reopen: &'a Reopen<'a>) -> Self {
        self.reopen = Some(reopen);
        self
    }

    /// Keeps this many bytes of the start in memory, where a library's link tables usually lie.
    /// The costlier a reopening, the more this should be.
    #[must_use]
    pub fn with_head(mut self, bytes: u64) -> Self {
        self.head = bytes;
        self
    }
}

struct Kept {
    range: Range<u64>,
    bytes: Vec<u8>,
}

pub(crate) struct Stream<'a> {
    input: Sequential<'a>,
    reopened: Option<Box<dyn Read + 'a>>,
    rewinds: u32,
    /// `window[..filled]` holds the bytes from `start` on.
    window: Vec<u8>,
    start: u64,
    filled: usize,
    kept: Vec<Kept>,
    budget: u64,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(input: Sequential<'a>) -> Self {
        let head = 0..input.head.min(input.len);
        let budget = KEEP_BUDGET + head.end;
        let mut stream = Self {
            input,
            reopened: None,
            rewinds: 0,
            window: Vec::new(),
            start: 0,
            filled: 0,
            kept: Vec::new(),
            budget,
        };
        stream.keep(head);
        stream
    }

    /// How many bytes have been drawn from the reader.
    pub(crate) fn position(&self) -> u64 {
        self.start + self.filled as u64
    }

    fn rewind(&mut self) -> Result<()> {
        let reopen = self
            .input
            .reopen
            .ok_or_else(|| Error::damaged("its parts overlap or are out of order"))?;
        self.rewinds += 1;
        at_most(
            self.rewinds.into(),
            limits::REWINDS.into(),
            "passes over one compressed file",
        )?;
        self.reopened = Some(reopen()?);
        (self.start, self.filled) = (0, 0);
        Ok(())
    }

    /// Reads on until the window holds `range`.
    fn advance(&mut self, range: Range<u64>) -> Result<()> {
        while self.position() < range.end {
            // In steps, so that a lying size allocates no more than the data that is really there.
            let step = (range.end - self.position())
                .max(4096)
                .min(self.input.len - self.position());
            let step = step.min(WINDOW as u64 / 2) as usize;
            if self.filled + step > WINDOW {
                let first = range
                    .start
                    .saturating_sub(LOOK_BEHIND)
                    .clamp(self.start, self.position());
                let dropped = (first - self.start) as usize;
                if dropped > 0 {
                    self.window.copy_within(dropped..self.filled, 0);
                    (self.start, self.filled) = (first, self.filled - dropped);
                }
            }
            if self.window.len() < self.filled + step {
                self.window.resize(self.filled + step, 0);
            }
            let reader: &mut dyn Read = match &mut self.reopened {
                Some(reader) => reader,
                None => self.input.reader,
            };
            let count = reader.read(&mut self.window[self.filled..][..step])?;
            ensure!(
                count > 0,
                "the data ends after {} of {} bytes",
                self.position(),
                self.input.len
            );
            self.filled += count;
            self.copy_aside();
        }
        Ok(())
    }

    fn copy_aside(&mut self) {
        let position = self.position();
        for kept in &mut self.kept {
            let next = kept.range.start + kept.bytes.len() as u64;
            let end = kept.range.end.min(position);
            if self.start <= next && next < end {
                kept.bytes.extend_from_slice(
                    &self.window[(next - self.start) as usize..(end - self.start) as usize],
                );
            }
        }
    }
}

impl Source for Stream<'_> {
    fn bytes(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        let end = offset + len as u64;
        if offset < self.start {
            let holds = |kept: &Kept| {
                kept.range.start <= offset && end <= kept.range.start + kept.bytes.len() as u64
            };
            match self.kept.iter().position(holds) {
                Some(index) => {
                    let kept = &self.kept[index];
                    return Ok(&kept.bytes[(offset - kept.range.start) as usize..][..len]);
                }
                None => self.rewind()?,
            }
        }
        self.advance(offset..end)?;
        Ok(&self.window[(offset - self.start) as usize..][..len])
    }

    fn is_sequential(&self) -> bool {
        true
    }

    fn keep(&mut self, range: Range<u64>) {
        let range = range.start.max(self.start)..range.end;
        let len = range.end.saturating_sub(range.start);
        if len > 0 && len <= self.budget && self.kept.len() < 256 {
            self.budget -= len;
            self.kept.push(Kept {
                range,
                bytes: Vec::with_capacity(len as usize),
            });
            self.copy_aside();
        }
    }
}
