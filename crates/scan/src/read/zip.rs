//! Zips, and so wheels and `.conda` packages. Members are read in parallel, the largest first.

use std::io::{self, Read};

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};
use rayon::prelude::*;
use rocmkit_binary::{Positional, ReadAt};

use super::codec::Codec;
use super::origin::Origin;
use super::place::{Data, Place};
use super::walk::{Entry, Walk};
use super::{invalid, sniff, unread};
use crate::listing::Item;
use crate::names;

struct Source<'a>(Positional<'a>);

impl rawzip::ReaderAt for Source<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.0.read_at(buffer, offset)
    }
}

struct Member {
    path: String,
    wayfinder: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    crc: u32,
    offset: u64,
    is_link: bool,
    is_encrypted: bool,
}

fn locate(data: Positional) -> io::Result<ZipArchive<Source>> {
    let located = ZipLocator::new().locate_in_reader(Source(data), &mut [0; 4096], data.len());
    located.map_err(|(_, error)| {
        invalid(format_args!(
            "the zip has no directory at its end (cut short?): {error}"
        ))
    })
}

/// Where the directory starts, if `data` is a zip.
pub(crate) fn directory(data: Positional) -> Option<u64> {
    let is_zip = sniff::start(&mut { data }).ok()?.starts_with(b"PK");
    is_zip.then(|| Some(locate(data).ok()?.directory_offset()))?
}

/// With `in_order`, going back in `data` is costly.
pub(super) fn read(walk: &Walk, place: Place, data: Positional, in_order: bool) -> io::Result<()> {
    if is_last_part(data) {
        return Err(unread("a part of a split zip,"));
    }
    let archive = locate(data)?;
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE * 4];
    place.budget.spend(archive.entries_hint(), 0)?;

    let mut members = Vec::new();
    let (mut count, mut packed) = (0, 0u64);
    let mut entries = archive.entries(&mut buffer);
    while let Some(entry) = entries
        .next_entry()
        .map_err(|error| invalid(format_args!("the zip's directory is damaged: {error}")))?
    {
        count += 1;
        place.budget.spend(
            (count > archive.entries_hint()).into(),
            entry.uncompressed_size_hint(),
        )?;
        packed = packed.saturating_add(entry.compressed_size_hint());
        let name = names::with_slashes(entry.file_path().as_ref());
        let kind = if entry.is_dir() {
            Entry::Other
        } else {
            Entry::File
        };
        if let Some(path) = walk.entry(place, &name, kind)? {
            // In a nested zip each path repeats that of the zip.
            walk.record.hold(place.path.len())?;
            let is_link = entry.mode().is_symlink();
            members.push(Member {
                path,
                wayfinder: entry.wayfinder(),
                method: entry.compression_method(),
                crc: entry.crc32(),
                offset: entry.local_header_offset(),
                is_link,
                is_encrypted: entry.flags().is_encrypted(),
            });
        }
    }
    // Old writers let the count wrap at 65,536.
    if count % (1 << 16) != archive.entries_hint() % (1 << 16) {
        return Err(invalid(format_args!(
            "the zip's directory has {count} of its {} entries",
            archive.entries_hint()
        )));
    }
    if packed > data.len() {
        return Err(invalid(
            "the zip's members overlap, or claim more bytes than it has",
        ));
    }

    // Of several members of one name, unpacking leaves the last.
    let mut seen = std::collections::HashSet::new();
    let mut members: Vec<_> = members
        .iter()
        .rev()
        .filter(|member| seen.insert(&member.path))
        .collect();
    // A .conda is a zip around two tars: the files, and the recipe and its tests.
    let name = |member: &Member| {
        member.path[place.path.len()..]
            .trim_start_matches('/')
            .to_owned()
    };
    let is_files = |it: &String| it.starts_with("pkg-") && it.ends_with(".tar.zst");
    let files = members.iter().take(3).map(|it| name(it)).find(is_files);
    let recipe = files.as_ref().map(|it| it.replacen("pkg-", "info-", 1));
    let read = |member: &&Member| {
        if place.path.is_empty() && walk.depth.is_some_and(|it| it.leaves(&member.path)) {
            let end = member
                .offset
                .saturating_add(member.wayfinder.compressed_size_hint());
            return walk
                .record
                .add(&member.path, Item::Pending(member.offset..end));
        }
        let inner = match Some(name(member)) {
            name if name == recipe => return,
            name if name == files => place.payload(),
            _ => place.member(&member.path),
        };
        let read = read_member(walk, inner, &archive, data, member, in_order);
        walk.report(inner.path, read);
    };
    if in_order {
        members.sort_by_key(|member| member.offset);
        members.iter().for_each(read);
    } else {
        members.sort_by_key(|member| std::cmp::Reverse(member.wayfinder.compressed_size_hint()));
        members.iter().par_bridge().for_each(read);
    }
    Ok(())
}

/// Whether its directory says that other files come before it.
fn is_last_part(data: Positional) -> bool {
    let mut end = [0; 6];
    let part = data.slice(data.len().saturating_sub(22), 6);
    part.is_some_and(|mut it| it.read_exact(&mut end).is_ok())
        && matches!(end, [b'P', b'K', 5, 6, 1..=0xfe, _])
}

fn read_member(
    walk: &Walk,
    place: Place,
    archive: &ZipArchive<Source>,
    data: Positional,
    member: &Member,
    in_order: bool,
) -> io::Result<()> {
    if member.is_encrypted {
        return Err(unread("locked with a password,"));
    }
    let entry = archive
        .get_entry(member.wayfinder)
        .map_err(|error| invalid(format_args!("its header in the zip is damaged: {error}")))?;
    let (start, end) = entry.compressed_data_range();
    let packed = data
        .slice(start, end.saturating_sub(start))
        .ok_or_else(|| invalid("it lies past the end of the zip"))?;
    let len = member.wayfinder.uncompressed_size_hint();
    let codec = match member.method {
        CompressionMethod::STORE if packed.len() != len => {
            return Err(invalid("the zip gives two sizes for it"));
        }
        // A large stored member is read in place, so its checksum is not verified.
        CompressionMethod::STORE if len > 1 << 20 && !in_order => {
            return walk.file(place, Data::Seekable(packed)).map(drop);
        }
        CompressionMethod::STORE => None,
        CompressionMethod::DEFLATE => Some(Codec::Deflate),
        CompressionMethod::ZSTD => Some(Codec::Zstd),
        CompressionMethod::XZ => Some(Codec::Xz),
        CompressionMethod::BZIP2 => Some(Codec::Bzip2),
        other => return Err(unread(format_args!("compressed with {other},"))),
    };
    let (input, source) = (walk.metered(place, packed), Origin::Data(packed));
    let (reader, origin): (Box<dyn Read>, _) = match codec {
        Some(codec) => (
            Box::new(codec.decoder(input)?),
            Origin::Decoded(&source, codec),
        ),
        None => (Box::new(input), Origin::Data(packed)),
    };
    let mut checked = flate2::CrcReader::new(reader.take(len));
    if member.is_link {
        let target = super::link_target(&mut checked)?;
        walk.record
            .add(place.path, Item::Link(names::text(&target)));
    } else if walk.file(place, Data::Stream(&mut checked, Some(len), &origin))? {
        io::copy(
            &mut io::BufReader::with_capacity(64 << 10, &mut checked),
            &mut io::sink(),
        )?;
        if checked.crc().sum() != member.crc || checked.get_ref().limit() != 0 {
            return Err(invalid(
                "its checksum in the zip does not match: it is damaged",
            ));
        }
    }
    Ok(())
}
