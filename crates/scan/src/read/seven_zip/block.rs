//! A block of a 7z archive: a small tree of decoders, whose leaves are runs of the archive.

use std::fmt::Display;
use std::io::{self, BufReader, Read};

use lzma_rust2::filter::{bcj::BcjReader, bcj2::Bcj2Reader, delta::DeltaReader};
use lzma_rust2::{Lzma2Reader, LzmaReader};
use rocmkit_binary::Positional;
use rocmkit_binary::limits::XZ_MEMORY;

use crate::read::codec::Codec;
use crate::read::origin::Reopen;
use crate::read::{invalid, little, too_large, unread};

#[derive(Default)]
pub(super) struct Block<'a> {
    pub(super) coders: Vec<Coder>,
    /// The coder that feeds no other.
    pub(super) last: usize,
    pub(super) packed: Vec<Positional<'a>>,
    pub(super) crc: Option<u64>,
    /// How many files lie in it.
    pub(super) files: usize,
}

pub(super) struct Coder {
    pub(super) method: Vec<u8>,
    pub(super) properties: Vec<u8>,
    pub(super) inputs: Vec<Input>,
    /// That of its output.
    pub(super) len: u64,
}

/// An index among the block's coders, or among its runs. No coder feeds two.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Coder(usize),
    Packed(usize),
}

type Reader<'a> = Box<dyn Read + Send + 'a>;

impl Reopen for Block<'_> {
    fn open(&self) -> io::Result<Reader<'_>> {
        self.output(Input::Coder(self.last))
    }
}

impl Block<'_> {
    fn output(&self, of: Input) -> io::Result<Reader<'_>> {
        let coder = match of {
            Input::Packed(index) => return Ok(Box::new(BufReader::new(self.packed[index]))),
            Input::Coder(index) => &self.coders[index],
        };
        let inputs = coder.inputs.iter().map(|it| self.output(*it));
        let mut inputs = inputs.collect::<io::Result<Vec<_>>>()?;
        if coder.method == [3, 3, 1, 0x1b] && inputs.len() == 4 {
            return Ok(Box::new(Fused(Some(Bcj2Reader::new(inputs, coder.len)))));
        }
        let input = inputs.pop().filter(|_| inputs.is_empty());
        let input = input.ok_or_else(|| damaged("a decoder has the wrong inputs"))?;
        let dictionary = |size: u64| match size.min(coder.len).max(4096) {
            size @ ..=XZ_MEMORY => Ok(size as u32),
            _ => Err(too_large(XZ_MEMORY)),
        };
        let output: Reader = match (&coder.method[..], &coder.properties[..]) {
            ([0], _) => input,
            ([0x21], &[bits @ ..=40]) => {
                let size = u64::from(2 | bits & 1) << (bits / 2 + 11);
                Box::new(Lzma2Reader::new(input, dictionary(size)?, None))
            }
            ([3, 1, 1], [properties, size @ ..]) if size.len() == 4 => {
                let size = dictionary(little(size))?;
                let reader = LzmaReader::new_with_props(input, coder.len, *properties, size, None);
                Box::new(reader.map_err(damaged)?)
            }
            ([3, 3, 1, 3], []) => Box::new(BcjReader::new_x86(input, 0)),
            ([0xa], []) => Box::new(BcjReader::new_arm64(input, 0)),
            ([3], &[distance]) => Box::new(DeltaReader::new(input, usize::from(distance) + 1)),
            ([4, 1, 8], _) => Box::new(Codec::Deflate.decoder(input)?),
            ([4, 2, 2], _) => Box::new(Codec::Bzip2.decoder(input)?),
            ([4, 0xf7, 0x11, 1], _) => Box::new(Codec::Zstd.decoder(input)?),
            ([6, 0xf1, 7, 1], _) => {
                return Err(unread("a 7z archive that is locked with a password,"));
            }
            _ => return Err(unread("a 7z archive, compressed in a way")),
        };
        Ok(Box::new(Fused(Some(output.take(coder.len)))))
    }
}

/// Fails for good once it has failed. `Lzma2Reader` never returns if it is read again after an error.
struct Fused<R>(Option<R>);

impl<R: Read> Read for Fused<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let reader = self
            .0
            .as_mut()
            .ok_or_else(|| invalid("its data is corrupt"))?;
        reader.read(buffer).inspect_err(|_| self.0 = None)
    }
}

pub(super) fn damaged(cause: impl Display) -> io::Error {
    invalid(format_args!(
        "the 7z archive is damaged or cut short: {cause}"
    ))
}
