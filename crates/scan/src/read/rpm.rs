//! RPM packages: a lead, two headers, and a compressed cpio archive.
//! Source: rpm-software-management/rpm `docs/manual/format_v4.md`, `format_v6.md` and `include/rpm/rpmtag.h`.

use std::collections::HashMap;
use std::io::{self, Read};

use super::cpio::{self, FILE, KIND, LINK};
use super::origin::Origin;
use super::place::Place;
use super::sniff::{self, Container};
use super::walk::Walk;
use super::{invalid, skip, unread};
use crate::limits::{ENTRIES, NAME_BYTES, TEXT_BYTES};

const LEAD_BYTES: u64 = 96;

const FILE_MODES: u64 = 1030;
const FILE_FLAGS: u64 = 1037;
const FILE_DEVICES: u64 = 1095;
const FILE_INODES: u64 = 1096;
const DIR_INDEXES: u64 = 1116;
const BASE_NAMES: u64 = 1117;
const DIR_NAMES: u64 = 1118;
const LONG_FILE_SIZES: u64 = 5008;
/// A file that the package owns, and does not hold.
const GHOST: u64 = 1 << 6;

pub(super) fn read(
    walk: &Walk,
    place: Place,
    reader: &mut dyn Read,
    origin: &Origin,
) -> io::Result<()> {
    let damaged = |error| {
        invalid(format_args!(
            "the RPM package is damaged or cut short: {error}"
        ))
    };
    let mut input = reader.take(u64::MAX);
    let header = headers(&mut input).map_err(damaged)?;
    let packed = Origin::Part(origin, u64::MAX - input.limit(), u64::MAX);
    let start = sniff::start(&mut input)?;
    let mut input = start.as_slice().chain(input);
    let files = header.files(walk)?;
    match Container::of(&start) {
        _ if start.starts_with(b"0707") => cpio::read(walk, place, &mut input, &packed, &files),
        Some(Container::Compressed(codec)) => {
            let (mut decoder, origin) = (codec.decoder(input)?, Origin::Decoded(&packed, codec));
            cpio::read(walk, place, &mut decoder, &origin, &files)?;
            // The checksum comes last.
            place.budget.drain(&mut decoder)
        }
        Some(_) => Err(unread("an RPM package that is compressed in a way")),
        None => Err(damaged(invalid("no archive follows its header"))),
    }
}

/// The second, after the signature.
fn headers(input: &mut impl Read) -> io::Result<Header> {
    skip(input, LEAD_BYTES)?;
    let len = Header::read(input)?.store.len() as u64;
    skip(input, len.next_multiple_of(8) - len)?;
    Header::read(input)
}

struct Header {
    /// For each tag: its number, type, offset in the store and count.
    index: Vec<u8>,
    store: Vec<u8>,
}

fn number(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

impl Header {
    fn read(input: &mut impl Read) -> io::Result<Self> {
        let mut start = [0; 16];
        input.read_exact(&mut start)?;
        let (index, store) = (number(&start[8..12]) * 16, number(&start[12..]));
        if !start.starts_with(b"\x8e\xad\xe8\x01") || index + store > TEXT_BYTES {
            return Err(invalid("a header is malformed"));
        }
        let mut read = |len| {
            let mut bytes = vec![0; len as usize];
            input.read_exact(&mut bytes).map(|()| bytes)
        };
        Ok(Self {
            index: read(index)?,
            store: read(store)?,
        })
    }

    /// The store from a tag's first value on, and how many values it has.
    fn values(&self, tag: u64) -> (&[u8], usize) {
        let mut entries = self.index.chunks_exact(16);
        let values = entries.find(|it| number(&it[..4]) == tag).and_then(|it| {
            let values = self.store.get(number(&it[8..12]) as usize..)?;
            Some((values, number(&it[12..]) as usize))
        });
        values.unwrap_or_default()
    }

    fn number(&self, tag: u64, width: usize) -> impl Fn(usize) -> Option<u64> {
        let (values, count) = self.values(tag);
        move |index| {
            values
                .chunks_exact(width)
                .take(count)
                .nth(index)
                .map(number)
        }
    }

    fn strings(&self, tag: u64) -> impl Iterator<Item = &[u8]> {
        let (values, count) = self.values(tag);
        values.split(|it| *it == 0).take(count)
    }

    /// The headers that the archive leaves out, which it does if the sizes are long.
    fn files(&self, walk: &Walk) -> io::Result<Vec<cpio::Header>> {
        let (size, mode) = (self.number(LONG_FILE_SIZES, 8), self.number(FILE_MODES, 2));
        let [flags, device, inode, folder] =
            [FILE_FLAGS, FILE_DEVICES, FILE_INODES, DIR_INDEXES].map(|it| self.number(it, 4));
        let folders = Vec::from_iter(self.strings(DIR_NAMES).take(ENTRIES as usize));
        let file = |(index, name): (usize, &[u8])| {
            let (folder, mode) = (*folders.get(folder(index)? as usize)?, mode(index)?);
            let is_stored = flags(index)? & GHOST == 0;
            let identity = [device(index).unwrap_or(0), inode(index)?];
            (folder.len() + name.len() <= NAME_BYTES).then_some(cpio::Header {
                name: [folder, name].concat(),
                mode,
                len: size(index)? * u64::from([FILE, LINK].contains(&(mode & KIND))),
                identity: (is_stored && mode & KIND == FILE).then_some(identity),
            })
        };
        let (mut files, mut last_names) = (Vec::<cpio::Header>::new(), HashMap::new());
        for file in self.strings(BASE_NAMES).enumerate().map_while(file) {
            walk.record.hold(size_of_val(&file) + file.name.len())?;
            if let Some(earlier) = file
                .identity
                .and_then(|it| last_names.insert(it, files.len()))
            {
                files[earlier].len = 0;
            }
            files.push(file);
        }
        Ok(files)
    }
}
