//! Compressed offload bundles: a header, then one zlib or zstd stream that holds a plain bundle.
//!
//! Source: llvm-project `llvm/lib/Object/OffloadBundle.cpp`.

use std::io::{self, BufRead, Read};

use super::bundle;
use crate::error::{Error, Result, ensure};
use crate::source::{Stream, View};
use crate::state::ReadState;
use crate::{Compression, Container, ContainerKind, Sequential};

pub(crate) const MAGIC: &[u8] = b"CCOB";

/// Reads the compressed bundle at the start of `view`. Returns it and its length.
pub(crate) fn read(state: &mut ReadState, view: &mut View) -> Result<(Container, u64)> {
    const HEADER: &str = "the header";
    let (version, method) = (view.u16(4, HEADER)?, view.u16(6, HEADER)?);
    let (header_len, total, inflated) = match version {
        1 => (20, None, view.u32(8, HEADER)?.into()),
        2 => (
            24,
            Some(view.u32(8, HEADER)?.into()),
            view.u32(12, HEADER)?.into(),
        ),
        3 => (32, Some(view.u64(8, HEADER)?), view.u64(16, HEADER)?),
        // Its length cannot be known, so it takes up all that is left.
        4..=15 => {
            return Ok((
                Container::new(ContainerKind::Unsupported, Vec::new()),
                view.len(),
            ));
        }
        _ => return Err(Error::damaged(format_args!("it claims version {version}"))),
    };
    let len = total.unwrap_or(view.len());
    ensure!(len > header_len, "it claims to be {len} bytes long");
    let compression = match method {
        0 => Compression::Zlib,
        1 => Compression::Zstd,
        2..=15 if len <= view.len() => {
            return Ok((Container::new(ContainerKind::Unsupported, Vec::new()), len));
        }
        _ => {
            return Err(Error::damaged(format_args!(
                "it claims compression method {method}"
            )));
        }
    };

    let mut input = view
        .slice(header_len, len - header_len, "the compressed data")?
        .into_cursor();
    let mut decoder = decoder(compression, &mut input)?;
    let mut stream = Stream::new(Sequential::new(&mut decoder, inflated));
    let (objects, _) = bundle::read(state, &mut View::new(&mut stream, inflated), true)
        .map_err(Error::in_compressed_data)?;
    let rest = inflated - stream.position();
    drop(stream);
    if total.is_none() {
        // Version 1 stores no length: it ends where its stream does.
        state.count_inflated(rest)?;
        let found = io::copy(&mut (&mut decoder).take(rest + 1), &mut io::sink());
        ensure!(
            found.is_ok_and(|found| found == rest),
            "it does not inflate to the {inflated} bytes that it claims"
        );
    }
    drop(decoder);
    let container = Container::new(
        ContainerKind::CompressedBundle {
            version,
            compression,
        },
        objects,
    );
    Ok((container, total.unwrap_or(header_len + input.position())))
}

/// A decoder of one stream, which consumes no input past that stream's end.
pub(super) fn decoder<'a>(
    compression: Compression,
    input: impl BufRead + 'a,
) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match compression {
        Compression::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(input)),
        Compression::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
            // LLVM makes the window as large as the whole bundle. Only the part used is touched.
            decoder.window_log_max(if usize::BITS == 64 { 31 } else { 30 })?;
            Box::new(decoder)
        }
    })
}
