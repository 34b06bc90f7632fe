//! 7z archives. Their members are compressed together, in blocks, and so are read in order.
//! Source: 7-Zip's `DOC/7zFormat.txt` and `DOC/Methods.txt`.
//!
//! `sevenz-rust2` 0.20 allocates whatever a header claims, so only its decompressors are used.

mod block;
mod header;

use std::io::{self, Read};

use flate2::{Crc, CrcReader};
use rocmkit_binary::Positional;

use self::block::damaged;
use self::header::{Header, Stream};
use super::cpio::{KIND, LINK};
use super::origin::{Origin, Reopen};
use super::place::{Data, Place};
use super::walk::{Entry, Walk};
use super::{link_target, little, skip, too_large};
use crate::limits::LISTING_BYTES;
use crate::names;

const START_BYTES: u64 = 32;
const HEADER_BYTES: u64 = LISTING_BYTES / 4;

pub(super) fn read(walk: &Walk, place: Place, data: Positional) -> io::Result<()> {
    let (header, data) = locate(data)?;
    let mut header = Header::parse(&header, data, &walk.record, place.budget)?;
    if header.is_packed {
        let ([block], [stream]) = (&header.blocks[..], &header.streams[..]) else {
            return Err(damaged("its header is not in one block"));
        };
        let bytes = read_header(&mut block.open()?, stream)?;
        header = Header::parse(&bytes, data, &walk.record, place.budget)?;
    }
    let (stored, empty): (Vec<_>, Vec<_>) = header.files.iter().partition(|it| it.has_stream);
    if header.is_packed || stored.len() != header.streams.len() {
        return Err(damaged("its names do not match its data"));
    }
    let name = |file: &header::File| names::with_slashes(file.name.as_bytes());
    for file in empty {
        let kind = if file.is_empty_file {
            Entry::File
        } else {
            Entry::Other
        };
        if let Some(path) = walk.entry(place, &name(file), kind)? {
            walk.member(
                place,
                &path,
                Data::Seekable(Positional::new(&Vec::new(), 0)),
            );
        }
    }
    let mut files = stored.into_iter().zip(&header.streams);
    for block in &header.blocks {
        let (mut reader, origin, mut offset) = (block.open()?, Origin::Opened(block), 0);
        for (file, stream) in files.by_ref().take(block.files) {
            place.budget.spend(0, stream.len)?;
            let mut data = CrcReader::new((&mut reader).take(stream.len));
            // The mode is in the upper half, if the archive was made on Unix.
            if (file.attributes >> 16) & KIND == LINK {
                walk.entry(place, &name(file), Entry::Link(&link_target(&mut data)?))?;
            } else if let Some(path) = walk.entry(place, &name(file), Entry::File)? {
                let origin = Origin::Part(&origin, offset, stream.len);
                walk.member(
                    place,
                    &path,
                    Data::Stream(&mut data, Some(stream.len), &origin),
                );
            }
            let left = data.get_ref().limit();
            skip(&mut data, left).map_err(damaged)?;
            verify(data.crc(), stream)?;
            offset += stream.len;
        }
        if place.depth <= 1 {
            walk.progress
                .done(block.packed.iter().map(Positional::len).sum());
        }
    }
    Ok(())
}

/// The header, which comes last, and the data that its offsets count in.
fn locate(data: Positional) -> io::Result<(Vec<u8>, Positional)> {
    let part = |offset, len| {
        data.slice(offset, len)
            .ok_or_else(|| damaged("it has no header"))
    };
    let mut start = [0; START_BYTES as usize];
    part(0, START_BYTES)?.read_exact(&mut start)?;
    let stream = |len, crc: &[u8]| Stream {
        len,
        crc: Some(little(crc)),
    };
    read_header(&mut &start[12..], &stream(20, &start[8..12]))?;
    let (offset, len) = (little(&start[12..20]), little(&start[20..28]));
    let mut header = part(offset.saturating_add(START_BYTES), len)?;
    let header = read_header(&mut header, &stream(len, &start[28..]))?;
    Ok((header, part(START_BYTES, offset)?))
}

fn read_header(reader: &mut dyn Read, stream: &Stream) -> io::Result<Vec<u8>> {
    if stream.len > HEADER_BYTES {
        return Err(too_large(HEADER_BYTES));
    }
    let (mut reader, mut bytes) = (CrcReader::new(reader.take(stream.len)), Vec::new());
    reader.read_to_end(&mut bytes).map_err(damaged)?;
    verify(reader.crc(), stream).map(|()| bytes)
}

fn verify(crc: &Crc, stream: &Stream) -> io::Result<()> {
    match stream.crc.is_none_or(|it| it == u64::from(crc.sum())) {
        true => Ok(()),
        false => Err(damaged("a checksum does not match")),
    }
}
