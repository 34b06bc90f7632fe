//! The compressed blocks of a squashfs, and its tables and files as runs of them.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

use rocmkit_binary::{Positional, ReadAt};

use crate::read::budget::Budget;
use crate::read::codec::Codec;
use crate::read::{invalid, little};

const TABLE_BLOCK_BYTES: u64 = 8192;
/// In the size of a block of data, the bit that says that it is stored as it is.
const PLAIN: u32 = 1 << 24;

type Block = Arc<Vec<u8>>;

pub(super) struct Blocks<'a> {
    pub(super) data: Positional<'a>,
    pub(super) codec: Codec,
    /// The most that a block of data holds.
    pub(super) size: u64,
    pub(super) budget: &'a Budget,
    /// The last that were read, by offset: those of data, and those of tables.
    pub(super) recent: [Mutex<VecDeque<(u64, Block)>>; 2],
}

impl Blocks<'_> {
    const RECENT: usize = 32;

    pub(super) fn stored(&self, offset: u64, len: u64) -> io::Result<Vec<u8>> {
        let mut part = self
            .data
            .slice(offset, len)
            .ok_or_else(|| damaged("a block lies past its end"))?;
        let mut bytes = vec![0; len as usize];
        part.read_exact(&mut bytes).map(|()| bytes)
    }

    fn get(&self, offset: u64, len: u64, is_plain: bool, is_table: bool) -> io::Result<Block> {
        let recent = &self.recent[usize::from(is_table)];
        let recent = || recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, block)) = recent().iter().find(|it| it.0 == offset) {
            return Ok(block.clone());
        }
        let most = if is_table {
            TABLE_BLOCK_BYTES
        } else {
            self.size
        };
        if len > most {
            return Err(damaged("a block is too large"));
        }
        let mut bytes = self.stored(offset, len)?;
        if !is_plain {
            bytes = self.inflate(&bytes, most).map_err(damaged)?;
        }
        self.budget.spend(0, bytes.len() as u64)?;
        let (block, mut recent) = (Arc::new(bytes), recent());
        recent.truncate(Self::RECENT - 1);
        recent.push_front((offset, block.clone()));
        Ok(block)
    }

    fn inflate(&self, packed: &[u8], most: u64) -> io::Result<Vec<u8>> {
        if self.codec == Codec::Lz4 {
            return lz4_flex::block::decompress(packed, most as usize).map_err(io::Error::other);
        }
        let mut bytes = Vec::with_capacity(most as usize + 1);
        self.codec
            .decoder(packed)?
            .take(most + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn of_data(&self, offset: u64, size: u32) -> io::Result<Block> {
        self.get(offset, (size & !PLAIN).into(), size & PLAIN != 0, false)
    }

    /// Reads a table from byte `skip` of the block at `offset`.
    pub(super) fn table(&self, offset: u64, skip: u64) -> Table<'_> {
        Table {
            blocks: self,
            next: offset,
            block: Block::default(),
            position: skip as usize,
        }
    }
}

pub(super) struct Table<'a> {
    blocks: &'a Blocks<'a>,
    next: u64,
    block: Block,
    position: usize,
}

impl Table<'_> {
    /// Numbers of these widths in bytes.
    pub(super) fn numbers<const N: usize>(&mut self, widths: [usize; N]) -> io::Result<[u64; N]> {
        let mut numbers = [0; N];
        for (number, width) in numbers.iter_mut().zip(widths) {
            let mut bytes = [0; 8];
            self.read_exact(&mut bytes[..width])?;
            *number = u64::from_le_bytes(bytes);
        }
        Ok(numbers)
    }
}

impl Read for Table<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.position >= self.block.len() {
            self.position -= self.block.len();
            let header = little(&self.blocks.stored(self.next, 2)?);
            let len = header & 0x7fff;
            self.block = self.blocks.get(self.next + 2, len, header != len, true)?;
            if self.block.is_empty() {
                return Err(damaged("a block of a table is empty"));
            }
            self.next += 2 + len;
        }
        let count = (&self.block[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

/// A file, of which only the blocks that are read get decompressed.
pub(super) struct File<'a> {
    pub(super) blocks: &'a Blocks<'a>,
    /// The offset and size of each block. A size of 0 is a hole.
    pub(super) own: Vec<(u64, u32)>,
    /// Those of the block in which its end lies among others, and where it lies there.
    pub(super) fragment: Option<(u64, u32, u64)>,
}

impl File<'_> {
    /// Adds the block that follows the last, or else lies at `start`.
    pub(super) fn push(&mut self, start: u64, size: u32) {
        let after = |(offset, size): &(u64, u32)| offset.saturating_add((size & !PLAIN).into());
        self.own.push((self.own.last().map_or(start, after), size));
    }
}

impl ReadAt for File<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let size = self.blocks.size;
        let (block, skip) = match (self.own.get((offset / size) as usize), self.fragment) {
            (Some((_, 0)), _) => {
                let count = io::repeat(0).take(size - offset % size).read(buffer)?;
                return self.blocks.budget.spend(0, count as u64).map(|()| count);
            }
            (Some(&(start, stored)), _) => (self.blocks.of_data(start, stored)?, 0),
            (None, Some((start, stored, skip))) => (self.blocks.of_data(start, stored)?, skip),
            (None, None) => (Block::default(), 0),
        };
        match block.read_at(buffer, skip + offset % size)? {
            0 if !buffer.is_empty() => Err(damaged("a block is shorter than its file says")),
            count => Ok(count),
        }
    }
}

pub(super) fn damaged(cause: impl Display) -> io::Error {
    invalid(format_args!(
        "the squashfs is damaged or cut short: {cause}"
    ))
}
