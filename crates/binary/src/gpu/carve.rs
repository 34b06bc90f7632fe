//! Finds containers by their magic among other data.

use std::collections::BTreeMap;
use std::ops::Range;

use memchr::memmem::Finder;

use super::{bundle, ccob, code_object, fat_binary};
use crate::error::Result;
use crate::reader::Job;
use crate::source::View;
use crate::{Container, ContainerKind, Error, ErrorKind};

pub(crate) struct Found {
    pub(crate) container: Container,
    pub(crate) end: u64,
}

/// Containers by the offset at which they start.
pub(crate) type Carved = BTreeMap<u64, Found>;

/// Calls `visit` with the offset of each occurrence of any of `patterns` in `range`, in order.
/// It returns the offset from which to go on, or 0 for right after the occurrence's start.
pub(crate) fn search(
    view: &mut View,
    range: Range<u64>,
    patterns: &[&[u8]],
    mut visit: impl FnMut(&mut View, u64) -> Result<u64>,
) -> Result<()> {
    const CHUNKS: Range<u64> = 8 << 10..128 << 10;
    let finders: Vec<_> = patterns.iter().map(Finder::new).collect();
    let overlap = patterns
        .iter()
        .map(|pattern| pattern.len() as u64 - 1)
        .max()
        .unwrap_or(0);
    let (mut position, mut chunk) = (range.start, CHUNKS.start);
    let mut hits = Vec::new();
    while position < range.end {
        let bytes = view.bytes(
            position,
            (chunk + overlap).min(range.end - position),
            "a section",
        )?;
        let chunk_end = position + chunk;
        hits.clear();
        hits.extend(
            finders
                .iter()
                .flat_map(|finder| finder.find_iter(bytes))
                .map(|index| position + index as u64),
        );
        hits.sort_unstable();
        for &hit in hits.iter().filter(|&&hit| hit < chunk_end) {
            if hit >= position {
                position = visit(view, hit)?.max(hit + 1);
            }
        }
        // After a jump the next container is usually near, so little is read at first.
        chunk = if position > chunk_end {
            CHUNKS.start
        } else {
            (chunk * 4).min(CHUNKS.end)
        };
        position = position.max(chunk_end);
    }
    Ok(())
}

/// Adds the containers in `range` to `carved`.
///
/// A magic that leads nowhere is passed over, as HIP and LLVM hold these strings themselves.
/// The first one that lay where a linker would put a bundle is returned with its fault.
pub(crate) fn carve(
    job: &mut Job,
    view: &mut View,
    range: Range<u64>,
    carved: &mut Carved,
) -> Result<Option<Error>> {
    let end = range.end;
    let mut suspect = None;
    search(
        view,
        range,
        &[bundle::MAGIC, ccob::MAGIC, code_object::MAGIC],
        |view, start| {
            let mut rest = view.slice(start, end - start, "a section")?;
            let is_elf = rest.peek(0, 1)? == b"\x7f";
            let read = if is_elf {
                code_object::read_embedded(job, &mut rest)
            } else {
                fat_binary::read_bundle(job, &mut rest)
            };
            match read {
                Ok((container, _)) if container.kind == ContainerKind::Unsupported => Ok(0),
                Ok((container, len)) => {
                    carved.insert(
                        start,
                        Found {
                            container,
                            end: start + len,
                        },
                    );
                    Ok(start + len)
                }
                Err(error) if error.kind() == ErrorKind::Damaged => {
                    if !is_elf && start % fat_binary::ALIGNMENT == 0 {
                        suspect.get_or_insert(
                            error.within(format_args!("the bundle at byte {start}")),
                        );
                    }
                    Ok(0)
                }
                Err(error) => Err(error),
            }
        },
    )?;
    Ok(suspect)
}
