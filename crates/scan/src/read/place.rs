//! Where a file lies, and how its bytes come.

use std::io::{self, Read};

use rocmkit_binary::Positional;

use super::budget::Budget;
use super::origin::Origin;
use super::{invalid, skip, sniff};
use crate::names;

/// Where a file lies.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// Its path in the listing: empty for the input, or for the payload of a wrapper such as `.deb`.
    pub(super) path: &'a str,
    /// How many archives lie around it.
    pub(super) depth: u32,
    /// Whether it seems to lie in a root file system.
    pub(super) in_system: bool,
    pub(super) budget: &'a Budget,
}

impl<'a> Place<'a> {
    pub(super) fn member(self, path: &'a str) -> Self {
        Self {
            path,
            in_system: self.in_system || names::is_blob(self.path),
            ..self.payload()
        }
    }

    /// That of what a wrapper holds, which takes the wrapper's name.
    pub(super) fn payload(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }
}

/// A file's bytes.
pub(super) enum Data<'a> {
    Seekable(Positional<'a>),
    /// Out of a decompressor, with the length if an archive states it.
    Stream(&'a mut dyn Read, Option<u64>, &'a Origin<'a>),
}

/// Gives `read` the first bytes of `data`, and all of it.
pub(super) fn sniffed<T>(
    data: Data,
    read: impl FnOnce(&[u8], Data) -> io::Result<T>,
) -> io::Result<T> {
    match data {
        Data::Seekable(data) => read(&sniff::start(&mut { data })?, Data::Seekable(data)),
        Data::Stream(reader, size, origin) => {
            let start = sniff::start(reader)?;
            read(
                &start,
                Data::Stream(&mut start.as_slice().chain(reader), size, origin),
            )
        }
    }
}

/// Gives `read` what follows the first `offset` bytes of `data`.
pub(super) fn after(
    data: Data,
    offset: u64,
    read: impl FnOnce(Data) -> io::Result<()>,
) -> io::Result<()> {
    match data {
        Data::Seekable(data) => {
            let rest = data.slice(offset, data.len().saturating_sub(offset));
            read(Data::Seekable(
                rest.ok_or_else(|| invalid("it is cut short"))?,
            ))
        }
        Data::Stream(reader, size, origin) => {
            skip(reader, offset)?;
            let size = size.map(|it| it.saturating_sub(offset));
            read(Data::Stream(
                reader,
                size,
                &Origin::Part(origin, offset, size.unwrap_or(u64::MAX)),
            ))
        }
    }
}
