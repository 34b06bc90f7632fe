//! From a log's bytes to the places where known strings stand, in bounded memory.

mod clean;
mod cleaned;
mod matcher;
mod not_text;
mod prefix;
mod window;

use std::io::{self, Read};

use cleaned::CONTEXT_BYTES;
pub(crate) use matcher::{Hit, Matcher, ends_in_count, squeeze};
pub(crate) use window::{Window, excerpt};

/// Small enough for a chunk and its copies to stay in the CPU's cache.
const CHUNK_BYTES: usize = 128 * 1024;
/// A stretch of cleaned text, with context around the hits in it.
pub(crate) struct Chunk<'a> {
    pub(crate) text: &'a [u8],
    lines_before: u64,
}

impl Chunk<'_> {
    /// The number of the file's line in which `text[at]` stands.
    pub(crate) fn line_number(&self, at: usize) -> u64 {
        self.lines_before + count_lines(&self.text[..at]) + 1
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// Calls `visit` for every hit in the log, in order.
pub(crate) fn scan(
    reader: impl Read,
    matcher: &Matcher,
    mut visit: impl FnMut(&Chunk<'_>, Hit),
) -> io::Result<()> {
    let mut source = encoding_rs_io::DecodeReaderBytes::new(reader);
    let mut cleaner = clean::Cleaner::default();
    let (mut raw, mut text, mut hits) = (Vec::new(), Vec::new(), Vec::new());
    let (mut searched, mut lines_before) = (0, 0);
    let mut read_more = |raw: &mut Vec<u8>| {
        raw.reserve(CHUNK_BYTES);
        let len = source.by_ref().take(CHUNK_BYTES as u64).read_to_end(raw)?;
        io::Result::Ok(len == CHUNK_BYTES)
    };
    let mut at_end = !read_more(&mut raw)?;
    not_text::refuse(&raw)?;
    loop {
        let cut = if at_end {
            raw.len()
        } else {
            clean::safe_cut(&raw)
        };
        cleaner.append(&raw[..cut], &mut text);
        raw.drain(..cut);

        let end = if at_end {
            text.len()
        } else {
            text.len().saturating_sub(CONTEXT_BYTES).max(searched)
        };
        matcher.find(&text, searched..end, &mut hits);
        let chunk = Chunk {
            text: &text,
            lines_before,
        };
        for hit in hits.drain(..) {
            visit(&chunk, hit);
        }
        if at_end {
            return Ok(());
        }
        let done = end.saturating_sub(CONTEXT_BYTES);
        lines_before += count_lines(&text[..done]);
        text.drain(..done);
        searched = end - done;
        at_end = !read_more(&mut raw)?;
    }
}
