//! Decompressors, and how to get at a stream's bytes a second time.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use rocmkit_binary::{Positional, ReadAt};

use super::budget::Budget;
use crate::Progress;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Deflate,
    Gzip,
    Xz,
    Zstd,
}

impl Codec {
    pub(super) fn decoder<'a>(self, input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        let input = BufReader::with_capacity(32 << 10, input);
        Ok(match self {
            Self::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(input)),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Xz => {
                let stream = liblzma::stream::Stream::new_stream_decoder(
                    rocmkit_binary::limits::XZ_MEMORY,
                    liblzma::stream::CONCATENATED,
                )?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(input, stream))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(30)?;
                Box::new(decoder)
            }
        })
    }
}

/// Where a stream comes from.
pub(super) enum Origin<'a> {
    Data(Positional<'a>),
    Decoded(&'a Origin<'a>, Codec),
    /// A member of a tar, at this offset.
    Part(&'a Origin<'a>, u64),
}

impl Origin<'_> {
    pub(super) fn open(&self, budget: &Budget) -> io::Result<Box<dyn Read + '_>> {
        match self {
            Self::Data(data) => Ok(Box::new(*data)),
            Self::Decoded(outer, codec) => codec.decoder(outer.open(budget)?),
            Self::Part(outer, offset) => {
                budget.spend(0, *offset)?;
                let mut reader = outer.open(budget)?;
                io::copy(&mut (&mut reader).take(*offset), &mut io::sink())?;
                Ok(reader)
            }
        }
    }

    /// How much of a library's start to keep, so that its link tables need no second pass.
    /// In a zip that pass is short; in a tar it starts from the first member.
    pub(super) fn head(&self) -> u64 {
        if matches!(self, Self::Part(..)) {
            32 << 20
        } else {
            1 << 20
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
