//! cpio archives, as RPM packages hold them. Source: rpm-software-management/rpm `lib/cpio.cc`.

use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use super::origin::Origin;
use super::place::{Data, Place};
use super::walk::{Entry, Walk};
use super::{invalid, link_target, skip};
use crate::limits::NAME_BYTES;

/// What a header says of a file.
#[derive(Clone)]
pub(super) struct Header {
    pub(super) name: Vec<u8>,
    pub(super) mode: u64,
    /// The bytes that follow. Of a file's hard links, only the last has any.
    pub(super) len: u64,
    /// What hard links to one file share, if it has several names.
    pub(super) identity: Option<[u64; 2]>,
}

pub(super) const KIND: u64 = 0o170_000;
pub(super) const FILE: u64 = 0o100_000;
pub(super) const LINK: u64 = 0o120_000;

/// `listed` has the headers that an RPM package keeps apart, where the archive only has their numbers.
pub(super) fn read(
    walk: &Walk,
    place: Place,
    reader: &mut dyn Read,
    origin: &Origin,
    listed: &[Header],
) -> io::Result<()> {
    let damaged = |error| {
        invalid(format_args!(
            "the cpio archive is damaged or cut short: {error}"
        ))
    };
    let mut input = BufReader::with_capacity(32 << 10, reader).take(u64::MAX);
    let mut earlier_names: HashMap<_, Vec<Vec<u8>>> = HashMap::new();
    loop {
        let header = header(&mut input, listed).map_err(damaged)?;
        if header.name == b"TRAILER!!!" {
            return Ok(());
        }
        place.budget.spend(1, header.len)?;
        let origin = Origin::Part(origin, u64::MAX - input.limit(), header.len);
        let mut data = (&mut input).take(header.len);
        match (header.mode & KIND, header.identity) {
            (FILE, Some(identity)) if header.len == 0 => {
                walk.record.hold(header.name.len())?;
                earlier_names.entry(identity).or_default().push(header.name);
            }
            (FILE, identity) => {
                if let Some(path) = walk.entry(place, &header.name, Entry::File)? {
                    walk.member(
                        place,
                        &path,
                        Data::Stream(&mut data, Some(header.len), &origin),
                    );
                }
                for name in identity
                    .and_then(|it| earlier_names.remove(&it))
                    .unwrap_or_default()
                {
                    walk.entry(place, &name, Entry::Alias(&header.name))?;
                }
            }
            (LINK, _) => {
                drop(walk.entry(place, &header.name, Entry::Link(&link_target(&mut data)?))?)
            }
            _ => drop(walk.entry(place, &header.name, Entry::Other)?),
        }
        let left = data.limit();
        skip(&mut input, left)
            .and_then(|()| pad(&mut input))
            .map_err(damaged)?;
    }
}

fn header(input: &mut io::Take<impl Read>, listed: &[Header]) -> io::Result<Header> {
    let mut magic = [0; 6];
    input.read_exact(&mut magic)?;
    let mut number = || {
        let mut digits = [0; 8];
        input.read_exact(&mut digits)?;
        u64::from_str_radix(str::from_utf8(&digits).map_err(invalid)?, 16).map_err(invalid)
    };
    let header = match &magic {
        b"07070X" => {
            let header = listed.get(number()? as usize).cloned();
            header.ok_or_else(|| invalid("it holds a file that no RPM header lists"))?
        }
        b"070701" | b"070702" => {
            let mut fields = [0; 13];
            for field in &mut fields {
                *field = number()?;
            }
            let [
                inode,
                mode,
                _,
                _,
                links,
                _,
                len,
                major,
                minor,
                _,
                _,
                name_len,
                _,
            ] = fields;
            if name_len > NAME_BYTES as u64 {
                return Err(invalid("a name is too long"));
            }
            let mut name = vec![0; name_len as usize];
            input.read_exact(&mut name)?;
            name.truncate(memchr::memchr(0, &name).unwrap_or(name.len()));
            Header {
                name,
                mode,
                len,
                identity: (links > 1).then_some([major << 32 | minor, inode]),
            }
        }
        _ => return Err(invalid("a header has no magic")),
    };
    pad(input).map(|()| header)
}

/// Goes on to a multiple of four bytes.
fn pad(input: &mut io::Take<impl Read>) -> io::Result<()> {
    let position = u64::MAX - input.limit();
    skip(input, position.next_multiple_of(4) - position)
}
