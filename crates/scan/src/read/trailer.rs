//! What lies in a file after its program: an AppImage's squashfs, a self-extracting archive.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memmem;
use object::elf::{FileHeader32, FileHeader64};
use object::read::coff::CoffHeader;
use object::read::elf::{FileHeader, ProgramHeader};
use object::read::pe::ImageNtHeaders;
use object::{Endianness, pe};

use super::sniff::{Container, SNIFF_BYTES};
use crate::names;

/// Room for a signature after PyInstaller's table of contents.
const END_BYTES: u64 = 32 << 10;

/// The two parts of a file of code that show a trailer: where the program ends, and where the file does.
pub(super) struct Trailer {
    is_app_image: bool,
    parts: [(Range<u64>, Vec<u8>); 2],
    position: u64,
}

impl Trailer {
    pub(super) fn new(path: &str, start: &[u8], len: u64) -> Self {
        let program = elf_len::<FileHeader64<Endianness>>(start)
            .or_else(|| elf_len::<FileHeader32<Endianness>>(start))
            .or_else(|| pe_len(start));
        let first = program.unwrap_or(len).min(len);
        let last = match program.is_none() || names::is_library(path) {
            true => len,
            false => len.saturating_sub(END_BYTES),
        };
        Self {
            is_app_image: start.starts_with(b"\x7fELF") && start.get(8..10) == Some(b"AI"),
            parts: [first..len.min(first + SNIFF_BYTES), last..len].map(|it| (it, Vec::new())),
            position: 0,
        }
    }

    /// Reads the parts of a file that can be read at any offset.
    pub(super) fn read_from(&mut self, data: rocmkit_binary::Positional) -> io::Result<()> {
        for (range, bytes) in &mut self.parts {
            if let Some(mut part) = data.slice(range.start, range.end - range.start) {
                part.read_to_end(bytes)?;
            }
        }
        Ok(())
    }

    /// Copies the parts out of a stream as they pass.
    pub(super) fn watch<'a>(&'a mut self, reader: &'a mut dyn Read) -> impl Read + 'a {
        Watched(self, reader)
    }

    /// Whether a stream has not passed them yet.
    pub(super) fn is_ahead(&self) -> bool {
        let is_ahead = |range: &Range<u64>| !range.is_empty() && self.position < range.end;
        self.parts.iter().any(|it| is_ahead(&it.0))
    }

    /// The container after the program, and its offset.
    pub(super) fn container(&self) -> Option<(u64, Container)> {
        let [(range, after), (_, end)] = &self.parts;
        let zeros = after.iter().take_while(|it| **it == 0).count();
        let mut found = [0, zeros].into_iter();
        let found =
            found.find_map(|it| Some((range.start + it as u64, Container::of(&after[it..])?)));
        let ends_as_zip = end
            .last_chunk::<22>()
            .is_some_and(|it| it.starts_with(b"PK\x05\x06"));
        match found {
            // A zip is found from its end.
            Some((_, Container::Zip)) => Some((0, Container::Zip)),
            Some(found) => Some(found),
            None if ends_as_zip && !after.is_empty() => Some((0, Container::Zip)),
            None if is_one_file_pyinstaller(end) => {
                Some((0, Container::Foreign("PyInstaller's archive")))
            }
            // Where its squashfs is missing, that reader says so.
            None if self.is_app_image => Some((range.start, Container::Squashfs)),
            None => None,
        }
    }
}

struct Watched<'a>(&'a mut Trailer, &'a mut dyn Read);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.1.read(buffer)?;
        let start = self.0.position;
        self.0.position += count as u64;
        for (range, bytes) in &mut self.0.parts {
            let within = |at: u64| at.saturating_sub(start).min(count as u64) as usize;
            bytes.extend(&buffer[within(range.start)..within(range.end)]);
        }
        Ok(count)
    }
}

fn elf_len<Elf: FileHeader<Endian = Endianness>>(start: &[u8]) -> Option<u64> {
    let header = Elf::parse(start).ok()?;
    let endian = header.endian().ok()?;
    let table = u64::from(header.e_shnum(endian)) * u64::from(header.e_shentsize(endian));
    let segments = header.program_headers(endian, start).unwrap_or_default();
    let ranges = segments.iter().map(|it| it.file_range(endian));
    let ranges = ranges.chain([(header.e_shoff(endian).into(), table)]);
    ranges.map(|(offset, len)| offset.saturating_add(len)).max()
}

fn pe_len(start: &[u8]) -> Option<u64> {
    let mut offset = pe::ImageDosHeader::parse(start)
        .ok()?
        .nt_headers_offset()
        .into();
    let header = match object::read::pe::optional_header_magic(start).ok()? {
        pe::IMAGE_NT_OPTIONAL_HDR64_MAGIC => pe::ImageNtHeaders64::parse(start, &mut offset)
            .ok()?
            .0
            .file_header(),
        _ => pe::ImageNtHeaders32::parse(start, &mut offset)
            .ok()?
            .0
            .file_header(),
    };
    Some(
        header
            .sections(start, offset)
            .ok()?
            .max_section_file_offset(),
    )
}

/// With `--onedir` the libraries lie beside the program, and the table of contents is short.
/// Source: pyinstaller/pyinstaller `PyInstaller/archive/writers.py`.
fn is_one_file_pyinstaller(end: &[u8]) -> bool {
    let cookie = memmem::rfind(end, b"MEI\x0c\x0b\x0a\x0b\x0e");
    let table = cookie.and_then(|at| {
        let len = u32::from_be_bytes(*end.get(at + 16..)?.first_chunk()?);
        let has_version = end.get(at + 20..at + 22)? == [0, 0];
        has_version.then(|| (len, &end[at.saturating_sub(len as usize)..at]))
    });
    table.is_some_and(|(len, it)| len > 8 << 10 || memmem::find(it, b"base_library.zip").is_some())
}
