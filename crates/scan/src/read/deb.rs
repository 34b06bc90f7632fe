//! Debian packages: an `ar` archive whose `data.tar` holds the files.

use std::io;

use object::ReadCache;
use object::read::archive::ArchiveFile;
use rocmkit_binary::Positional;

use super::origin::Metered;
use super::place::{Data, Place};
use super::walk::Walk;
use super::{invalid, unread};

pub(super) fn read(walk: &Walk, place: Place, data: Positional) -> io::Result<()> {
    let damaged = |error| {
        invalid(format_args!(
            "the Debian package is damaged or cut short: {error}"
        ))
    };
    let cache = ReadCache::new(Metered::new(data, &()));
    // The format has three members, and allows a few signatures among them.
    for member in ArchiveFile::parse(&cache)
        .map_err(damaged)?
        .members()
        .take(16)
    {
        let member = member.map_err(damaged)?;
        if member.name().starts_with(b"data.tar") {
            let (offset, len) = member.file_range();
            let files = data
                .slice(offset, len)
                .ok_or_else(|| invalid("the Debian package is cut short"))?;
            return match walk.file(place.payload(), Data::Seekable(files))? {
                true => Ok(()),
                false => Err(unread("a Debian package that is compressed in a way")),
            };
        }
    }
    Err(invalid("the Debian package has no data.tar (cut short?)"))
}
