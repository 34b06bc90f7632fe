//! Data that can be read at any offset.

use std::fs::File;
use std::io;

use super::Source;
use crate::error::Result;

/// Positioned reads, which several threads can make at once.
pub trait ReadAt: Sync {
    /// Reads at `offset`, and returns how many bytes: 0 at the end.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl ReadAt for File {
    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(self, buffer, offset)
    }

    #[cfg(windows)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::windows::fs::FileExt::seek_read(self, buffer, offset)
    }
}

impl ReadAt for Vec<u8> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let rest = usize::try_from(offset)
            .ok()
            .and_then(|offset| self.get(offset..));
        io::Read::read(&mut rest.unwrap_or_default(), buffer)
    }
}

/// A run of bytes of known length in a [`ReadAt`]: a file, or a stored member of an archive.
///
/// As an [`io::Read`] it yields those bytes, and fails if they are no longer there.
#[derive(Clone, Copy)]
pub struct Positional<'a> {
    data: &'a dyn ReadAt,
    start: u64,
    len: u64,
}

impl<'a> Positional<'a> {
    /// The first `len` bytes of `data`.
    pub fn new(data: &'a dyn ReadAt, len: u64) -> Self {
        Self {
            data,
            start: 0,
            len,
        }
    }

    /// Its length in bytes.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A part of it, or `None` if that does not lie inside.
    pub fn slice(&self, offset: u64, len: u64) -> Option<Self> {
        (offset.checked_add(len)? <= self.len).then(|| Self {
            data: self.data,
            start: self.start + offset,
            len,
        })
    }
}

impl ReadAt for Positional<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let wanted = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        match self
            .data
            .read_at(&mut buffer[..wanted], self.start + offset)?
        {
            0 => Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the file shrank while it was being read",
            )),
            count => Ok(count),
        }
    }
}

impl io::Read for Positional<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_at(buffer, 0)?;
        self.start += count as u64;
        self.len -= count as u64;
        Ok(count)
    }
}

/// Holds the last read, so that the fields of one header cost one system call.
pub(crate) struct Buffered<'a> {
    data: Positional<'a>,
    buffer: Vec<u8>,
    held: std::ops::Range<u64>,
}

impl<'a> Buffered<'a> {
    const READ_AHEAD: u64 = 256;

    pub(crate) fn new(data: Positional<'a>) -> Self {
        Self {
            data,
            buffer: Vec::new(),
            held: 0..0,
        }
    }
}

impl Source for Buffered<'_> {
    fn shared(&self) -> Option<Positional<'_>> {
        Some(self.data)
    }

    fn bytes(&mut self, offset: u64, len: usize) -> Result<&[u8]> {
        if offset < self.held.start || offset + len as u64 > self.held.end {
            let count = (len as u64)
                .max(Self::READ_AHEAD)
                .min(self.data.len - offset);
            self.held = 0..0;
            if self.buffer.len() < count as usize {
                self.buffer = vec![0; count as usize];
            }
            let mut part = Positional {
                start: self.data.start + offset,
                len: count,
                ..self.data
            };
            io::Read::read_exact(&mut part, &mut self.buffer[..count as usize])?;
            self.held = offset..offset + count;
        }
        Ok(&self.buffer[(offset - self.held.start) as usize..][..len])
    }
}
