//! The header of a 7z archive: its blocks, the streams in them, and the files that those are.

use std::io;

use rocmkit_binary::Positional;

use super::block::{Block, Coder, Input, damaged};
use crate::read::budget::Budget;
use crate::read::little;
use crate::read::record::Record;

// The ids of a header's parts.
const END: u8 = 0;
const HEADER: u8 = 1;
const MAIN_STREAMS: u8 = 4;
const FILES: u8 = 5;
const PACK_INFO: u8 = 6;
const UNPACK_INFO: u8 = 7;
const SUB_STREAMS: u8 = 8;
const SIZES: u8 = 9;
const CRCS: u8 = 10;
const FOLDERS: u8 = 11;
const CODER_SIZES: u8 = 12;
const STREAM_COUNTS: u8 = 13;
const EMPTY_STREAMS: u8 = 14;
const EMPTY_FILES: u8 = 15;
const NAMES: u8 = 17;
const ATTRIBUTES: u8 = 21;
const PACKED_HEADER: u8 = 23;

/// Coders in a block, and inputs of a coder. 7-Zip writes up to four, and as many again to encrypt.
const MOST_CODERS: usize = 8;

#[derive(Default)]
pub(super) struct Header<'a> {
    /// Whether it only says where the real header lies.
    pub(super) is_packed: bool,
    pub(super) blocks: Vec<Block<'a>>,
    pub(super) streams: Vec<Stream>,
    pub(super) files: Vec<File>,
}

pub(super) struct Stream {
    pub(super) len: u64,
    pub(super) crc: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) struct File {
    pub(super) name: String,
    pub(super) attributes: u64,
    pub(super) has_stream: bool,
    /// With no stream it is a folder otherwise.
    pub(super) is_empty_file: bool,
}

fn malformed() -> io::Error {
    damaged("its header is malformed")
}

impl<'a> Header<'a> {
    pub(super) fn parse(
        bytes: &[u8],
        data: Positional<'a>,
        record: &Record,
        budget: &Budget,
    ) -> io::Result<Self> {
        let (mut header, mut input) = (Self::default(), Parser { bytes, record });
        header.is_packed = input.has(PACKED_HEADER);
        if header.is_packed || input.has(HEADER) && input.has(MAIN_STREAMS) {
            header.blocks = input.blocks(data)?;
            header.streams = input.streams(&mut header.blocks)?;
            input.expect(END)?;
        }
        if input.has(FILES) {
            let count = input.number()?;
            budget.spend(count, 0)?;
            header.files = input.files(input.booked::<File>(count)?)?;
        }
        match input.bytes {
            [] | [END, ..] => Ok(header),
            _ => Err(malformed()),
        }
    }
}

struct Parser<'a> {
    bytes: &'a [u8],
    record: &'a Record,
}

impl<'p> Parser<'p> {
    fn take(&mut self, len: u64) -> io::Result<&'p [u8]> {
        let len = usize::try_from(len).map_err(|_| malformed())?;
        self.bytes.split_off(..len).ok_or_else(malformed)
    }

    /// Whether the part with this id comes next.
    fn has(&mut self, id: u8) -> bool {
        self.bytes.first() == Some(&id) && self.take(1).is_ok()
    }

    fn expect(&mut self, id: u8) -> io::Result<()> {
        self.has(id).then_some(()).ok_or_else(malformed)
    }

    /// The leading ones of its first byte say how many more it has.
    fn number(&mut self) -> io::Result<u64> {
        let first = self.take(1)?[0];
        let more = first.leading_ones();
        let high = u64::from(first) & 0x7f >> more;
        Ok(little(self.take(more.into())?) | high.unbounded_shl(8 * more))
    }

    fn below(&mut self, limit: usize) -> io::Result<usize> {
        let number = usize::try_from(self.number()?).ok();
        number.filter(|it| *it < limit).ok_or_else(malformed)
    }

    /// Books the memory of so many `T`.
    fn booked<T>(&self, count: u64) -> io::Result<usize> {
        let count = count.min(u32::MAX.into()) as usize;
        self.record
            .hold(count.saturating_mul(size_of::<T>()))
            .map(|()| count)
    }

    fn count<T>(&mut self) -> io::Result<usize> {
        let count = self.number()?;
        self.booked::<T>(count)
    }

    fn bits(&mut self, count: usize) -> io::Result<Vec<bool>> {
        let bytes = self.take(count.div_ceil(8) as u64)?;
        Ok(Vec::from_iter(
            (0..count).map(|it| bytes[it / 8] << (it % 8) >= 0x80),
        ))
    }

    /// Numbers of four bytes, of which some may be left out. `gap` bytes come before the first.
    fn optional(&mut self, count: usize, gap: u64) -> io::Result<Vec<Option<u64>>> {
        let are_there = match self.take(1)? {
            [0] => self.bits(count)?,
            _ => vec![true; count],
        };
        self.take(gap)?;
        let value = |is_there: bool| is_there.then(|| self.take(4).map(little)).transpose();
        are_there.into_iter().map(value).collect()
    }

    fn crcs(&mut self, count: usize) -> io::Result<Vec<Option<u64>>> {
        match self.has(CRCS) {
            true => self.optional(count, 0),
            false => Ok(Vec::new()),
        }
    }

    fn blocks<'a>(&mut self, data: Positional<'a>) -> io::Result<Vec<Block<'a>>> {
        let (mut runs, mut blocks) = (Vec::new(), Vec::new());
        if self.has(PACK_INFO) {
            let (mut offset, count) = (self.number()?, self.count::<[Positional; 2]>()?);
            self.expect(SIZES)?;
            for _ in 0..count {
                let run = data.slice(offset, self.number()?).ok_or_else(malformed)?;
                offset += run.len();
                runs.push(run);
            }
            self.crcs(count)?;
            self.expect(END)?;
        }
        if self.has(UNPACK_INFO) {
            self.expect(FOLDERS)?;
            let (count, mut runs) = (self.count::<Block>()?, runs.into_iter());
            self.expect(0)?;
            for _ in 0..count {
                blocks.push(self.block(&mut runs)?);
            }
            self.expect(CODER_SIZES)?;
            for coder in blocks.iter_mut().flat_map(|it| &mut it.coders) {
                coder.len = self.number()?;
            }
            for (block, crc) in blocks.iter_mut().zip(self.crcs(count)?) {
                block.crc = crc;
            }
            self.expect(END)?;
        }
        Ok(blocks)
    }

    fn block<'a>(
        &mut self,
        runs: &mut impl Iterator<Item = Positional<'a>>,
    ) -> io::Result<Block<'a>> {
        let (mut block, mut counts) = (Block::default(), Vec::new());
        for _ in 0..self.below(MOST_CODERS + 1)? {
            let flags = self.take(1)?[0];
            let method = self.take((flags & 0xf).into())?.to_vec();
            if flags & 0x10 == 0 {
                counts.push(1);
            } else {
                counts.push(self.below(MOST_CODERS + 1)?);
                // No method has several outputs.
                self.expect(1)?;
            }
            let len = if flags & 0x20 == 0 { 0 } else { self.number()? };
            self.booked::<Coder>(1)?;
            block.coders.push(Coder {
                method,
                properties: self.take(len)?.to_vec(),
                inputs: Vec::new(),
                len: 0,
            });
        }
        // The inputs of all coders are numbered in one row.
        let mut inputs = vec![None; counts.iter().sum()];
        for _ in 1..counts.len() {
            let (input, coder) = (self.below(inputs.len())?, self.below(counts.len())?);
            if inputs.contains(&Some(Input::Coder(coder))) {
                return Err(malformed());
            }
            inputs[input] = Some(Input::Coder(coder));
        }
        let free = Vec::from_iter((0..inputs.len()).filter(|it| inputs[*it].is_none()));
        for index in 0..free.len() {
            let input = match free[..] {
                [only] => only,
                _ => self.below(inputs.len())?,
            };
            inputs[input] = Some(Input::Packed(index));
            block.packed.push(runs.next().ok_or_else(malformed)?);
        }
        let last = (0..counts.len()).find(|it| !inputs.contains(&Some(Input::Coder(*it))));
        (block.last, block.files) = (last.ok_or_else(malformed)?, 1);
        let mut inputs = inputs.into_iter();
        for (coder, count) in block.coders.iter_mut().zip(counts) {
            let own: Option<_> = inputs.by_ref().take(count).collect();
            coder.inputs = own.ok_or_else(malformed)?;
        }
        Ok(block)
    }

    fn streams(&mut self, blocks: &mut [Block]) -> io::Result<Vec<Stream>> {
        let (is_there, mut streams) = (self.has(SUB_STREAMS), Vec::new());
        if is_there && self.has(STREAM_COUNTS) {
            for block in &mut *blocks {
                block.files = self.count::<Stream>()?;
            }
        }
        let has_sizes = is_there && self.has(SIZES);
        for block in blocks.iter().filter(|it| it.files > 0) {
            let mut left = block.coders[block.last].len;
            for _ in 1..block.files {
                let len = if has_sizes {
                    self.number()?
                } else {
                    return Err(malformed());
                };
                left = left.checked_sub(len).ok_or_else(malformed)?;
                streams.push(Stream { len, crc: None });
            }
            let crc = block.crc.filter(|_| block.files == 1);
            streams.push(Stream { len: left, crc });
        }
        if is_there {
            let others = Vec::from_iter(streams.iter_mut().filter(|it| it.crc.is_none()));
            for (crc, stream) in self.crcs(others.len())?.into_iter().zip(others) {
                stream.crc = crc;
            }
            self.expect(END)?;
        }
        Ok(streams)
    }

    fn files(&mut self, count: usize) -> io::Result<Vec<File>> {
        let file = File {
            has_stream: true,
            ..File::default()
        };
        let (mut files, mut seen) = (vec![file; count], 0u32);
        while !self.has(END) {
            let (id, len) = (self.take(1)?[0], self.number()?);
            let mut part = Self {
                bytes: self.take(len)?,
                record: self.record,
            };
            // Each part counts once, and some are only padding.
            let is_new = seen & 1u32.unbounded_shl(id.into()) == 0;
            seen |= 1u32.unbounded_shl(id.into());
            match id {
                _ if !is_new => {}
                EMPTY_STREAMS => {
                    for (file, is_empty) in files.iter_mut().zip(part.bits(count)?) {
                        file.has_stream = !is_empty;
                    }
                }
                EMPTY_FILES => {
                    let empty = Vec::from_iter(files.iter_mut().filter(|it| !it.has_stream));
                    for (is_file, file) in part.bits(empty.len())?.into_iter().zip(empty) {
                        file.is_empty_file = is_file;
                    }
                }
                NAMES => {
                    part.expect(0)?;
                    let mut units = part.bytes.chunks_exact(2).map(|it| little(it) as u16);
                    for file in &mut files {
                        let name = Vec::from_iter(units.by_ref().take_while(|it| *it != 0));
                        file.name = String::from_utf16_lossy(&name);
                    }
                }
                ATTRIBUTES => {
                    for (file, attributes) in files.iter_mut().zip(part.optional(count, 1)?) {
                        file.attributes = attributes.unwrap_or(0);
                    }
                }
                _ => {}
            }
        }
        // A stream that 7-Zip took from its standard input has no name.
        for file in files.iter_mut().filter(|it| it.name.is_empty()) {
            file.name = "(no name)".to_owned();
        }
        Ok(files)
    }
}
