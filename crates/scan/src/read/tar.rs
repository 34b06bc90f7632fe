//! Tar archives: in one pass if compressed, else member by member in parallel.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use rayon::prelude::*;
use tar::{Archive, Entries, Entry, EntryType};

use super::origin::Origin;
use super::{Data, Place, Walk, invalid};
use crate::listing::Item;
use crate::{limits, names};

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
        self.0
            .seek(to)
            .inspect(|&position| self.1.position.set(position))
    }
}

pub(super) fn read(walk: &Walk, place: Place, data: Data) -> io::Result<()> {
    // A layer that is empty, or holds nothing of interest, is still there.
    walk.record.add(place.path, Item::Name);
    let gauge = Gauge::default();
    match data {
        Data::Stream(reader, _, origin) => {
            let mut archive =
                Archive::new(Gauged(BufReader::with_capacity(32 << 10, reader), &gauge));
            each_file(walk, place, archive.entries()?, &gauge, |path, entry| {
                let (len, origin) = (
                    entry.size(),
                    Origin::Part(origin, entry.raw_file_position()),
                );
                walk.report(
                    &path,
                    walk.file(place.member(&path), Data::Stream(entry, Some(len), &origin)),
                );
            })
        }
        Data::Seekable(data) => {
            let mut archive = Archive::new(Gauged(super::origin::Metered::new(data, &()), &gauge));
            let mut members = Vec::new();
            let listed = each_file(
                walk,
                place,
                archive.entries_with_seek()?,
                &gauge,
                |path, entry| {
                    members.push((path, data.slice(entry.raw_file_position(), entry.size())));
                },
            );
            // Of several members of one name, unpacking leaves the last.
            let mut seen = std::collections::HashSet::new();
            let last: Vec<_> = members
                .iter()
                .rev()
                .filter(|(path, _)| seen.insert(path))
                .collect();
            last.into_iter().par_bridge().for_each(|(path, data)| {
                let data = data.ok_or_else(|| invalid("the tar ends inside it"));
                walk.report(
                    path,
                    data.and_then(|data| walk.file(place.member(path), Data::Seekable(data))),
                );
            });
            listed
        }
    }
}

/// Notes the links, and calls `visit` with each regular file that is to be opened.
fn each_file<R: Read>(
    walk: &Walk,
    place: Place,
    entries: Entries<R>,
    gauge: &Gauge,
    mut visit: impl FnMut(String, &mut Entry<R>),
) -> io::Result<()> {
    for entry in entries {
        let mut entry = entry
            .map_err(|error| invalid(format_args!("the tar is damaged or cut short: {error}")))?;
        let is_sparse = entry.header().entry_type() == EntryType::GNUSparse;
        let stored = if is_sparse {
            entry.header().entry_size()?
        } else {
            entry.size()
        };
        place.budget.spend(
            1,
            stored.saturating_add(entry.raw_file_position().saturating_sub(gauge.limit.get())),
        )?;
        gauge
            .limit
            .set(entry.raw_file_position().saturating_add(stored));
        let path = names::member_path(place.path, &entry.path_bytes());
        walk.record.hold(0)?;
        let target = entry.link_name_bytes().unwrap_or_default().into_owned();
        if path.len() > 4096 || target.len() > 4096 {
            return Err(invalid(
                "a name in the tar is longer than 4096 bytes, which is the limit",
            ));
        }
        walk.note_sandbox(&path);
        match entry.header().entry_type() {
            _ if path.trim_end_matches('/') == place.path => {}
            EntryType::Symlink => walk.record.add(
                &path,
                Item::Link(String::from_utf8_lossy(&target).into_owned()),
            ),
            _ if entry.header().entry_type().is_dir() || !walk.wants(&path) => {}
            EntryType::Link => walk
                .record
                .add(&path, Item::Alias(names::member_path(place.path, &target))),
            EntryType::Regular | EntryType::Continuous => visit(path, &mut entry),
            _ if is_sparse && names::promises_code(&path, false) => walk.record.add(
                &path,
                Item::Problem("it is stored as a sparse file, which rocmkit cannot read".into()),
            ),
            _ => {}
        }
    }
    if gauge.ran_dry.get() {
        Err(invalid("the tar has no end marker: it is cut short"))
    } else {
        Ok(())
    }
}
