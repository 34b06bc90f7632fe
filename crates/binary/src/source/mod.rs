//! Bytes by offset, whether they lie in memory, in a file or in a stream.
//!
//! Files are read with positioned reads, not mapped: a mapping costs resident memory, and kills
//! the process if the file shrinks.

mod positional;
mod stream;

use std::io::{self, Read};
use std::ops::Range;

use object::pod::{self, Pod};

use crate::error::{Error, Result, at_most, ensure};
use crate::limits;

pub(crate) use positional::Buffered;
pub use positional::{Positional, ReadAt};
pub(crate) use stream::Stream;
pub use stream::{Reopen, Sequential};

pub(crate) trait Source {
    /// Exactly `len` bytes at `offset`. [`View`] has checked them against the length.
    fn bytes(&mut self, offset: u64, len: usize) -> Result<&[u8]>;

    /// Whether going back is costly, so that the reader should go forwards and [`keep`](Self::keep).
    fn is_sequential(&self) -> bool {
        false
    }

    /// The same bytes, if other threads can read them too.
    fn shared(&self) -> Option<Positional<'_>> {
        None
    }

    /// Asks for a range that has not been passed yet to stay readable after it has.
    fn keep(&mut self, _range: Range<u64>) {}
}

impl Source for &[u8] {
    fn bytes(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        Ok(&self[offset as usize..][..len])
    }
}

/// A bounds-checked part of a source. Offsets count from its own start.
pub(crate) struct View<'a> {
    source: &'a mut dyn Source,
    base: u64,
    len: u64,
}

impl<'a> View<'a> {
    pub(crate) fn new(source: &'a mut dyn Source, len: u64) -> Self {
        Self {
            source,
            base: 0,
            len,
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn is_sequential(&self) -> bool {
        self.source.is_sequential()
    }

    pub(crate) fn shared(&self) -> Option<Positional<'_>> {
        self.source.shared()?.slice(self.base, self.len)
    }

    pub(crate) fn keep(&mut self, range: Range<u64>) {
        self.source
            .keep(self.base + range.start.min(self.len)..self.base + range.end.min(self.len));
    }

    /// The range of `what`, if it lies inside.
    pub(crate) fn range(&self, offset: u64, len: u64, what: &str) -> Result<Range<u64>> {
        let end = offset.saturating_add(len);
        ensure!(
            end <= self.len,
            "{what} ends at byte {end}, past the {} bytes that are there (cut short?)",
            self.len
        );
        Ok(offset..end)
    }

    pub(crate) fn slice(&mut self, offset: u64, len: u64, what: &str) -> Result<View<'_>> {
        self.range(offset, len, what)?;
        Ok(View {
            source: self.source,
            base: self.base + offset,
            len,
        })
    }

    /// Everything from `offset` on.
    pub(crate) fn tail(&mut self, offset: u64, what: &str) -> Result<View<'_>> {
        self.slice(offset, self.len.saturating_sub(offset), what)
    }

    pub(crate) fn bytes(&mut self, offset: u64, len: u64, what: &str) -> Result<&[u8]> {
        self.range(offset, len, what)?;
        at_most(len, limits::TABLE_BYTES, "bytes in one table")
            .map_err(|error| error.within(what))?;
        if len == 0 {
            return Ok(&[]);
        }
        self.source.bytes(self.base + offset, len as usize)
    }

    /// Up to `len` bytes: fewer near the end.
    pub(crate) fn peek(&mut self, offset: u64, len: u64) -> Result<&[u8]> {
        let offset = offset.min(self.len);
        self.bytes(offset, len.min(self.len - offset), "data")
    }

    pub(crate) fn table<T: Pod>(&mut self, offset: u64, count: u64, what: &str) -> Result<&[T]> {
        let bytes = self.bytes(offset, count.saturating_mul(size_of::<T>() as u64), what)?;
        pod::slice_from_all_bytes(bytes)
            .map_err(|()| Error::damaged(format_args!("{what} is malformed")))
    }

    pub(crate) fn get<T: Pod>(&mut self, offset: u64, what: &str) -> Result<T> {
        Ok(self.table(offset, 1, what)?[0])
    }

    pub(crate) fn u16(&mut self, offset: u64, what: &str) -> Result<u16> {
        self.get(offset, what).map(u16::from_le_bytes)
    }

    pub(crate) fn u32(&mut self, offset: u64, what: &str) -> Result<u32> {
        self.get(offset, what).map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self, offset: u64, what: &str) -> Result<u64> {
        self.get(offset, what).map(u64::from_le_bytes)
    }

    /// The NUL-terminated string at `offset`.
    pub(crate) fn string(&mut self, offset: u64, what: &str) -> Result<String> {
        for len in [256, 1 << 16] {
            let bytes = self.peek(offset, len)?;
            if let Some(end) = memchr::memchr(0, bytes) {
                return Ok(String::from_utf8_lossy(&bytes[..end]).into_owned());
            }
        }
        Err(Error::damaged(format_args!(
            "{what} at byte {offset} has no end"
        )))
    }

    /// Reads it from the start, for a decompressor.
    pub(crate) fn into_cursor(self) -> Cursor<'a> {
        Cursor {
            view: self,
            position: 0,
        }
    }
}

pub(crate) struct Cursor<'a> {
    view: View<'a>,
    position: u64,
}

impl Cursor<'_> {
    pub(crate) fn position(&self) -> u64 {
        self.position
    }
}

impl io::BufRead for Cursor<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.view
            .peek(self.position, 8 << 10)
            .map_err(io::Error::other)
    }

    fn consume(&mut self, amount: usize) {
        self.position += amount as u64;
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = io::BufRead::fill_buf(self)?.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
