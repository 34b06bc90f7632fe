//! UTF-16, as PowerShell writes it, to UTF-8.

use std::io::{self, Read};

#[derive(Clone, Copy)]
enum Encoding {
    Undecided,
    Bytes,
    Utf16(fn([u8; 2]) -> u16),
}

const MARK: &[u8] = "\u{feff}".as_bytes();

/// Starts of files that are compressed or packed, and so cannot be read as text.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ\0", "xz"),
    (b"PK\x03\x04", "zip"),
    (b"\x7fELF", "ELF"),
    (b"\x89PNG", "PNG"),
];

pub(super) struct Decoder<R> {
    reader: R,
    encoding: Encoding,
    /// UTF-16 bytes that are not converted yet.
    pending: Vec<u8>,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(reader: R) -> Self {
        Self {
            reader,
            encoding: Encoding::Undecided,
            pending: Vec::new(),
        }
    }

    /// Appends the text of the next `len` bytes, and says whether more may follow.
    pub(super) fn read_more(&mut self, out: &mut Vec<u8>, len: usize) -> io::Result<bool> {
        let start = out.len();
        out.reserve(len);
        let more = self.reader.by_ref().take(len as u64).read_to_end(out)? == len;
        if let Encoding::Undecided = self.encoding {
            self.encoding = detect(&out[start..])?;
        }
        if let Encoding::Utf16(unit) = self.encoding {
            self.pending.extend(out.drain(start..));
            self.convert(unit, out);
        }
        // Without a byte order mark, as when `>>` appends to a UTF-8 file, UTF-16 is ASCII among NULs.
        if memchr::memchr(0, &out[start..]).is_some() {
            out.retain(|&byte| byte != 0);
        }
        // Left in, a byte order mark would count towards the width at which its line was wrapped.
        if memchr::memmem::find(&out[start..], MARK).is_some() {
            let mut rest = &out.split_off(start)[..];
            while let Some(at) = memchr::memmem::find(rest, MARK) {
                out.extend_from_slice(&rest[..at]);
                rest = &rest[at + MARK.len()..];
            }
            out.extend_from_slice(rest);
        }
        Ok(more)
    }

    fn convert(&mut self, unit: fn([u8; 2]) -> u16, out: &mut Vec<u8>) {
        let (mut pairs, _) = self.pending.as_chunks();
        // The second half of a surrogate pair may be in the next chunk.
        if let [rest @ .., last] = pairs
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            pairs = rest;
        }
        for c in char::decode_utf16(pairs.iter().copied().map(unit)) {
            match c.unwrap_or(char::REPLACEMENT_CHARACTER) {
                c if c.is_ascii() => out.push(c as u8),
                c => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        let converted = pairs.len() * 2;
        self.pending.drain(..converted);
    }
}

fn detect(start: &[u8]) -> io::Result<Encoding> {
    if let Some((_, kind)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("it is a {kind} file, not a text log"),
        ));
    }
    // A mark followed by single bytes is a damaged UTF-8 log.
    let has_nuls = memchr::memchr(0, start).is_some();
    Ok(match start {
        [0xff, 0xfe, ..] if has_nuls => Encoding::Utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] if has_nuls => Encoding::Utf16(u16::from_be_bytes),
        _ => Encoding::Bytes,
    })
}
