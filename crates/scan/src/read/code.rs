//! Files of code, and whatever follows the program in them.

use std::io::{self, Read};

use rocmkit_binary::{Binary, Positional, Sequential};

use super::held::Held;
use super::invalid;
use super::place::{Data, Place, after};
use super::sniff::{self, Container};
use super::trailer::Trailer;
use super::walk::Walk;
use crate::listing::Item;
use crate::names;

/// `data` starts with `start`.
pub(super) fn read(walk: &Walk, place: Place, start: &[u8], data: Data) -> io::Result<()> {
    let (name, reader) = (walk.name(place.path), walk.reader);
    let binary = match data {
        Data::Seekable(data) => {
            let mut trailer = Trailer::new(name, start, data.len());
            trailer.read_from(data)?;
            if let Some((offset, container)) = trailer.container() {
                read_trailer(walk, place, container, |read| {
                    after(Data::Seekable(data), offset, read)
                });
            }
            reader.read_at(data)
        }
        Data::Stream(stream, Some(len), origin) => {
            let reopen = || Ok(origin.open(place.budget)? as Box<dyn Read>);
            let mut trailer = Trailer::new(name, start, len);
            let read = reader.stream(
                Sequential::new(&mut trailer.watch(stream), len)
                    .with_reopen(&reopen)
                    .with_head(origin.head()),
            );
            if read.is_ok() && trailer.is_ahead() {
                io::copy(&mut trailer.watch(stream), &mut io::sink())?;
            }
            if let Some((offset, container)) = trailer.container() {
                read_trailer(walk, place, container, |read| {
                    let mut again = origin.open(place.budget)?.take(len);
                    after(Data::Stream(&mut again, Some(len), origin), offset, read)
                });
            }
            read
        }
        Data::Stream(stream, None, _) => {
            let held = Held::whole(stream, None, place.budget)?;
            return read(
                walk,
                place,
                start,
                Data::Seekable(Positional::new(&held, held.len)),
            );
        }
    };
    note(walk, place.path, binary.map_err(invalid)?)
}

/// Reads the container after a program. An AppImage's is what runs, so it is never only data.
fn read_trailer(
    walk: &Walk,
    place: Place,
    container: Container,
    with_data: impl FnOnce(&dyn Fn(Data) -> io::Result<()>) -> io::Result<()>,
) {
    if container == Container::Squashfs || walk.enters(place) {
        let read = with_data(&|data| walk.open(place, container, data));
        walk.report(&names::join(place.path, "(after the program)"), read);
    }
}

fn note(walk: &Walk, path: &str, binary: Option<Binary>) -> io::Result<()> {
    match binary {
        Some(binary) => walk.record.add(path, Item::Code(Box::new(binary))),
        None if names::is_library(walk.name(path)) => {
            return Err(invalid("it has no PE header (cut short?)"));
        }
        None if path.is_empty() => walk.record.add(path, Item::Other(sniff::UNKNOWN.into())),
        None => {}
    }
    Ok(())
}
