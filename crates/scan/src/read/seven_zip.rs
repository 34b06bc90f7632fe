//! 7z archives. Their members are compressed together, in blocks, and so are read in order.

use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};

use rocmkit_binary::Positional;
use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Error, Password};

use super::cpio::{KIND, LINK};
use super::held::Held;
use super::origin::{Metered, Origin};
use super::walk::{Data, Entry, Place, Walk};
use super::{invalid, link_target, unread};
use crate::names;

pub(super) fn read(walk: &Walk, place: Place, data: Positional) -> io::Result<()> {
    // The crate trusts a header whose checksum is right.
    let read = panic::catch_unwind(AssertUnwindSafe(|| read_all(walk, place, data)));
    read.unwrap_or_else(|_| Err(invalid("the 7z archive's header is malformed")))
}

fn read_all(walk: &Walk, place: Place, data: Positional) -> io::Result<()> {
    let archive = Archive::read(&mut Metered::new(data, &()), &Password::empty()).map_err(fault)?;
    for file in &archive.files {
        place.budget.spend(1, file.size)?;
        if !file.has_stream {
            let kind = if file.is_directory {
                Entry::Other
            } else {
                Entry::File
            };
            if let Some(path) = walk.entry(place, &name(file), kind)? {
                walk.member(
                    place,
                    &path,
                    Data::Seekable(Positional::new(&Vec::new(), 0)),
                );
            }
        }
    }
    let mut input = walk.metered(place, data);
    for block in 0..archive.blocks.len() {
        each_file(&archive, block, &mut input, |file, reader| {
            let copy = || copy(place, data, &archive, block, file);
            // The mode is in the upper half, if the archive was made on Unix.
            if u64::from(file.windows_attributes >> 16) & KIND == LINK {
                walk.entry(place, &name(file), Entry::Link(&link_target(reader)?))?;
            } else if let Some(path) = walk.entry(place, &name(file), Entry::File)? {
                walk.member(
                    place,
                    &path,
                    Data::Stream(reader, Some(file.size), &Origin::Copied(&copy)),
                );
            }
            Ok(true)
        })?;
    }
    Ok(())
}

fn name(file: &ArchiveEntry) -> Vec<u8> {
    names::with_slashes(file.name.as_bytes())
}

/// Calls `visit` with each file of a block, while it returns true.
fn each_file(
    archive: &Archive,
    block: usize,
    input: &mut Metered,
    mut visit: impl FnMut(&ArchiveEntry, &mut dyn Read) -> io::Result<bool>,
) -> io::Result<()> {
    let password = Password::empty();
    let decoder = BlockDecoder::new(1, block, archive, &password, input);
    let read = decoder.for_each_entries(&mut |file, reader| {
        let goes_on = !file.has_stream || visit(file, reader)?;
        // The next file starts where this one ends, and there its checksum is verified.
        io::copy(reader, &mut io::sink())?;
        Ok(goes_on)
    });
    read.map(drop).map_err(fault)
}

fn copy(
    place: Place,
    data: Positional,
    archive: &Archive,
    block: usize,
    wanted: &ArchiveEntry,
) -> io::Result<Held> {
    let mut held = None;
    each_file(
        archive,
        block,
        &mut Metered::new(data, &()),
        |file, reader| {
            place.budget.spend(0, file.size)?;
            if std::ptr::eq(file, wanted) {
                held = Some(Held::whole(reader, Some(file.size), place.budget)?);
            }
            Ok(held.is_none())
        },
    )?;
    held.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

fn fault(error: Error) -> io::Error {
    let cause = match error {
        Error::UnsupportedCompressionMethod(method) if method.contains("AES") => {
            return unread("a 7z archive that is locked with a password,");
        }
        Error::UnsupportedCompressionMethod(method) => {
            return unread(format_args!(
                "a 7z archive that is compressed with {method},"
            ));
        }
        Error::Io(error, _) => error.to_string(),
        other => other.to_string(),
    };
    invalid(format_args!(
        "the 7z archive is damaged or cut short: {cause}"
    ))
}
