//! Finds containers by their magic among other data.

use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use memchr::memmem::Finder;

use super::fat_binary::{self, Carved, Found};
use super::{bundle, ccob, code_object, mention};
use crate::error::{Result, at_most};
use crate::source::{Buffered, View};
use crate::state::ReadState;
use crate::{ContainerKind, Error, ErrorKind, limits};

const MAGICS: &[&[u8]] = &[bundle::MAGIC, ccob::MAGIC, code_object::MAGIC];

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

/// The offsets of the magics in a large part of a file, found by several threads.
/// `None` where one thread going forwards is as good.
fn search_in_parallel(
    view: &View,
    range: &Range<u64>,
    patterns: &[&[u8]],
) -> Option<Result<Vec<u64>>> {
    const PART: u64 = 8 << 20;
    let data = view
        .shared()
        .filter(|_| range.end - range.start >= 2 * PART)?;
    let threads = thread::available_parallelism()
        .ok()
        .filter(|it| it.get() > 1)?
        .get()
        .min(4);
    let next = AtomicU64::new(range.start);
    let work = || -> Result<Vec<u64>> {
        let mut source = Buffered::new(data);
        let mut view = View::new(&mut source, data.len());
        let mut hits = Vec::new();
        loop {
            let start = next.fetch_add(PART, Ordering::Relaxed);
            if start >= range.end {
                return Ok(hits);
            }
            // A magic may straddle two parts.
            let end = range.end.min(start + PART + 64);
            search(&mut view, start..end, patterns, |_, hit| {
                hits.push(hit);
                at_most(
                    hits.len() as u64,
                    limits::CODE_OBJECTS,
                    "magics in one section",
                )
                .map(|()| 0)
            })?;
        }
    };
    Some(thread::scope(|scope| {
        // Where no thread can be had, this one does it all.
        let others: Vec<_> = (1..threads)
            .flat_map(|_| thread::Builder::new().spawn_scoped(scope, work))
            .collect();
        let mut hits = work()?;
        for other in others {
            hits.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        hits.sort_unstable();
        Ok(hits)
    }))
}

/// Adds the containers in `range` to `carved`, and the strings that are sought to `state`.
///
/// A magic that leads nowhere is passed over, as HIP and LLVM hold these strings themselves.
/// The first one that lay where a linker would put a bundle is returned with its fault.
pub(crate) fn carve(
    state: &mut ReadState,
    view: &mut View,
    range: Range<u64>,
    carved: &mut Carved,
) -> Result<Option<Error>> {
    let end = range.end;
    let mut suspect = None;
    let patterns = [MAGICS, state.sought].concat();
    let mut visit = |view: &mut View, start| {
        let first = view.peek(start, 1)?[0];
        if state.sought.iter().any(|it| it[0] == first) {
            return mention::note(&mut state.mentions, view, start).map(|()| 0);
        }
        let mut rest = view.slice(start, end - start, "a section")?;
        let is_elf = first == 0x7f;
        let read = if is_elf {
            code_object::read_embedded(state, &mut rest)
        } else {
            fat_binary::read_bundle(state, &mut rest)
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
                if !is_elf && start % bundle::ALIGNMENT == 0 {
                    suspect.get_or_insert(error.within(format_args!("the bundle at byte {start}")));
                }
                Ok(0)
            }
            Err(error) => Err(error),
        }
    };
    match search_in_parallel(view, &range, &patterns).transpose()? {
        Some(hits) => {
            let mut position = range.start;
            for hit in hits {
                if hit >= position {
                    position = visit(view, hit)?.max(hit + 1);
                }
            }
        }
        None => search(view, range, &patterns, visit)?,
    }
    Ok(suspect)
}
