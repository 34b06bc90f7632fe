//! Decompressors.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use liblzma::bufread::XzDecoder;
use liblzma::stream::{CONCATENATED, Stream};
use lz4_flex::frame::FrameDecoder;
use rocmkit_binary::limits::XZ_MEMORY;

use super::invalid;

/// Zeros after one compressed stream. A tape's block has at most 1 MiB.
const PADDING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Bzip2,
    Deflate,
    Gzip,
    Lz4,
    Lzma,
    Xz,
    Zlib,
    Zstd,
}

/// Decompresses `input`, and can go to another thread if that can.
pub(super) enum Decoder<R: Read> {
    Bzip2(BzDecoder<BufReader<R>>),
    Deflate(DeflateDecoder<BufReader<R>>),
    Gzip(GzDecoder<BufReader<R>>),
    Lz4(FrameDecoder<BufReader<R>>),
    Xz(XzDecoder<BufReader<R>>),
    Zlib(ZlibDecoder<BufReader<R>>),
    Zstd(zstd::Decoder<'static, BufReader<R>>),
    Ended,
}

impl Codec {
    pub(super) fn decoder<R: Read>(self, input: R) -> io::Result<Decoder<R>> {
        self.start(BufReader::with_capacity(32 << 10, input))
    }

    fn start<R: Read>(self, input: BufReader<R>) -> io::Result<Decoder<R>> {
        let xz = |input, stream| Decoder::Xz(XzDecoder::new_stream(input, stream));
        Ok(match self {
            Self::Bzip2 => Decoder::Bzip2(BzDecoder::new(input)),
            Self::Deflate => Decoder::Deflate(DeflateDecoder::new(input)),
            Self::Gzip => Decoder::Gzip(GzDecoder::new(input)),
            Self::Lz4 => Decoder::Lz4(FrameDecoder::new(input)),
            Self::Lzma => xz(input, Stream::new_lzma_decoder(XZ_MEMORY)?),
            Self::Xz => xz(input, Stream::new_stream_decoder(XZ_MEMORY, CONCATENATED)?),
            Self::Zlib => Decoder::Zlib(ZlibDecoder::new(input)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
                decoder.window_log_max(30)?;
                Decoder::Zstd(decoder)
            }
        })
    }
}

/// Parallel compressors write one stream after another, and bsdtar pads the last with zeros.
impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = match self {
                Self::Bzip2(it) => it.read(buffer)?,
                Self::Deflate(it) => it.read(buffer)?,
                Self::Gzip(it) => it.read(buffer)?,
                Self::Lz4(it) => it.read(buffer)?,
                Self::Xz(it) => it.read(buffer)?,
                Self::Zlib(it) => it.read(buffer)?,
                Self::Zstd(it) => it.read(buffer)?,
                Self::Ended => 0,
            };
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let (codec, mut input) = match std::mem::replace(self, Self::Ended) {
                Self::Bzip2(it) => (Codec::Bzip2, it.into_inner()),
                Self::Gzip(it) => (Codec::Gzip, it.into_inner()),
                Self::Lz4(it) => (Codec::Lz4, it.into_inner()),
                Self::Zstd(it) => (Codec::Zstd, it.finish()),
                _ => return Ok(0),
            };
            skip_zeros(&mut input)?;
            if !input.fill_buf()?.is_empty() {
                *self = codec.start(input)?;
            }
        }
    }
}

/// Returns how many there were.
pub(super) fn skip_zeros(input: &mut impl BufRead) -> io::Result<u64> {
    let mut skipped = 0;
    while skipped <= PADDING_BYTES {
        match input.fill_buf()?.iter().take_while(|it| **it == 0).count() {
            0 => return Ok(skipped as u64),
            count => {
                input.consume(count);
                skipped += count;
            }
        }
    }
    Err(invalid(format_args!(
        "it is padded with more than {} MiB of zeros, which is the limit",
        PADDING_BYTES >> 20
    )))
}
