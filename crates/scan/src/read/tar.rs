//! Tar archives: in one pass if compressed, else member by member in parallel.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use rayon::prelude::*;
use rocmkit_binary::Positional;
use tar::{Archive, Entries, Entry, EntryType};

use super::codec::skip_zeros;
use super::held::Held;
use super::origin::{Metered, Origin};
use super::place::{Data, Place};
use super::sniff::{self, Content};
use super::sparse::Sparse;
use super::walk::{self, Walk};
use super::{invalid, unread};
use crate::listing::Item;
use crate::{limits, names};

const BLOCK: usize = 512;

/// How far the archive has been read, and may be.
#[derive(Default)]
struct Gauge {
    position: Cell<u64>,
    /// The `tar` crate reads a long name into memory whatever size it claims.
    limit: Cell<u64>,
    /// That crate also takes the end of the data for the end of the archive.
    ran_dry: Cell<bool>,
}

struct Gauged<'a, R>(R, &'a Gauge);

impl<R: Read> Read for Gauged<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.position.get() > self.1.limit.get().saturating_add(limits::TEXT_BYTES) {
            return Err(invalid(
                "a header in the tar is larger than any name can be",
            ));
        }
        let count = self.0.read(buffer)?;
        self.1.position.set(self.1.position.get() + count as u64);
        self.1.ran_dry.set(count == 0 && !buffer.is_empty());
        Ok(count)
    }
}

impl<R: Seek> Seek for Gauged<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let sought = self.0.seek(to);
        self.1.position.set(match sought {
            Ok(position) => position,
            Err(_) => self.0.seek(SeekFrom::End(0))?,
        });
        self.1.ran_dry.set(sought.is_err());
        sought
    }
}

/// Goes to the next tar, as several can follow each other. Returns how far that is, and its first bytes.
fn next(reader: &mut impl BufRead) -> io::Result<Option<(u64, Vec<u8>)>> {
    let mut offset = skip_zeros(reader)?;
    let mut start = sniff::start(reader)?;
    if !sniff::is_tar(&start) {
        // tar ignores whatever else comes after its end marker.
        return match Content::of("", &start) {
            Content::Other(_) => Ok(None),
            _ => Err(unread("a tar with more after its end,")),
        };
    }
    // The `tar` crate refuses a label, which has no size.
    if start[156] == b'V' {
        start.drain(..BLOCK);
        offset += BLOCK as u64;
    }
    Ok(Some((offset, start)))
}

pub(super) fn read(walk: &Walk, place: Place, data: Data) -> io::Result<()> {
    // A layer that is empty, or holds nothing of interest, is still there.
    walk.record.add(place.path, Item::Name);
    match data {
        Data::Stream(reader, _, origin) => stream(walk, place, reader, origin),
        Data::Seekable(data) => {
            let mut members = Vec::new();
            let listed = list(walk, place, data, &mut members);
            // Of several members of one name, unpacking leaves the last.
            let mut seen = std::collections::HashSet::new();
            let last = Vec::from_iter(members.iter().rev().filter(|(path, _)| seen.insert(path)));
            last.into_iter()
                .par_bridge()
                .for_each(|(path, data)| match data {
                    Some(data) => walk.member(place, path, Data::Seekable(*data)),
                    None => walk.report::<()>(path, Err(invalid("the tar ends inside it"))),
                });
            listed
        }
    }
}

fn stream(walk: &Walk, place: Place, reader: &mut dyn Read, origin: &Origin) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(32 << 10, reader);
    let (mut offset, mut ahead) = (0, Vec::new());
    loop {
        let mut rest = ahead.as_slice().chain(&mut reader);
        let Some((skipped, start)) = next(&mut rest)? else {
            return Ok(());
        };
        offset += skipped;
        let (gauge, origin) = (Gauge::default(), Origin::Part(origin, offset, u64::MAX));
        let mut input = start.as_slice().chain(rest);
        let mut archive = Archive::new(Gauged(&mut input, &gauge));
        each_file(
            walk,
            place,
            archive.entries()?,
            &gauge,
            &origin,
            |path, entry| {
                let len = entry.size();
                let origin = Origin::Part(&origin, entry.raw_file_position(), len);
                walk.member(place, &path, Data::Stream(entry, Some(len), &origin));
            },
        )?;
        offset += gauge.position.get();
        let (start, rest) = input.into_inner();
        ahead = [start, rest.into_inner().0].concat();
    }
}

fn list<'a>(
    walk: &Walk,
    place: Place,
    mut data: Positional<'a>,
    members: &mut Vec<(String, Option<Positional<'a>>)>,
) -> io::Result<()> {
    let from = |data: Positional<'a>, offset| {
        let rest = data.slice(offset, data.len().saturating_sub(offset));
        rest.ok_or_else(|| invalid("the tar is cut short"))
    };
    while let Some((offset, _)) = next(&mut BufReader::new(data))? {
        data = from(data, offset)?;
        let gauge = Gauge::default();
        let mut archive = Archive::new(Gauged(Metered::new(data, &()), &gauge));
        let entries = archive.entries_with_seek()?;
        each_file(
            walk,
            place,
            entries,
            &gauge,
            &Origin::Data(data),
            |path, entry| {
                members.push((path, data.slice(entry.raw_file_position(), entry.size())));
            },
        )?;
        data = from(data, gauge.position.get())?;
    }
    Ok(())
}

/// Notes the links, reads the sparse files, and calls `visit` with each other file that is to be opened.
fn each_file<R: Read>(
    walk: &Walk,
    place: Place,
    entries: Entries<R>,
    gauge: &Gauge,
    origin: &Origin,
    mut visit: impl FnMut(String, &mut Entry<R>),
) -> io::Result<()> {
    // Its end marker costs as much as an entry.
    place.budget.spend(1, 0)?;
    // umoci ends a layer with its last file's data, and container engines take that.
    let is_whole_layer =
        || names::is_blob(place.path) && gauge.ran_dry.get() && gauge.position == gauge.limit;
    for entry in entries {
        if entry.is_err() && is_whole_layer() {
            break;
        }
        let mut entry = entry
            .map_err(|error| invalid(format_args!("the tar is damaged or cut short: {error}")))?;
        let kind = entry.header().entry_type();
        let stored = match kind {
            EntryType::GNUSparse => entry.header().entry_size()?,
            _ => entry.size(),
        };
        place.budget.spend(
            1,
            stored.saturating_add(entry.raw_file_position().saturating_sub(gauge.limit.get())),
        )?;
        gauge
            .limit
            .set(entry.raw_file_position().saturating_add(stored));
        let target = entry.link_name_bytes().unwrap_or_default().into_owned();
        let (kind, sparse) = match kind {
            EntryType::Symlink => (walk::Entry::Link(&target), None),
            EntryType::Link => (walk::Entry::Alias(&target), None),
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                (walk::Entry::File, Sparse::of(&mut entry)?)
            }
            // The rest of a file from the volume before.
            _ if kind.as_byte() == b'M' => return Err(unread("a part of a tar in volumes,")),
            _ => (walk::Entry::Other, None),
        };
        let name = sparse.as_ref().and_then(|it| it.name.clone());
        let name = name.unwrap_or_else(|| entry.path_bytes().into_owned());
        match (walk.entry(place, &name, kind)?, sparse) {
            (Some(path), Some(sparse)) => {
                let read = read_sparse(walk, place.member(&path), &sparse, &mut entry, origin);
                walk.report(&path, read);
            }
            (Some(path), None) => visit(path, &mut entry),
            (None, _) => {}
        }
    }
    if gauge.ran_dry.get() && !is_whole_layer() {
        Err(invalid("the tar has no end marker: it is cut short"))
    } else {
        Ok(())
    }
}

fn read_sparse<R: Read>(
    walk: &Walk,
    place: Place,
    sparse: &Sparse,
    entry: &mut Entry<R>,
    origin: &Origin,
) -> io::Result<bool> {
    let (header, budget) = (entry.raw_header_position(), place.budget);
    let copy = || {
        let origin = Origin::Part(origin, header, u64::MAX);
        let mut archive = Archive::new(origin.open(budget)?);
        let entry = archive
            .entries()?
            .next()
            .ok_or(io::ErrorKind::UnexpectedEof)??;
        Held::whole(&mut sparse.expand(entry, budget)?, Some(sparse.len), budget)
    };
    let mut reader = sparse.expand(entry, budget)?;
    walk.file(
        place,
        Data::Stream(&mut reader, Some(sparse.len), &Origin::Opened(&copy)),
    )
}
