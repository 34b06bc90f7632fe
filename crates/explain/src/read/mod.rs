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
pub(crate) use window::{Window, excerpt, line_of};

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

/// A search that is under way.
#[derive(Clone, Default)]
struct Search {
    cleaner: clean::Cleaner,
    /// What was read and is not yet cleaned.
    raw: Vec<u8>,
    text: Vec<u8>,
    searched: usize,
    lines_before: u64,
    is_text: bool,
    hits: Vec<Hit>,
}

impl Search {
    /// Visits the hits in what was read, but for those whose context is still to come.
    fn advance(
        &mut self,
        matcher: &Matcher,
        at_end: bool,
        mut visit: impl FnMut(&Chunk<'_>, Hit),
    ) -> io::Result<()> {
        if !std::mem::replace(&mut self.is_text, true) {
            not_text::refuse(&self.raw)?;
        }
        let cut = if at_end {
            self.raw.len()
        } else {
            clean::safe_cut(&self.raw)
        };
        self.cleaner.append(&self.raw[..cut], &mut self.text);
        self.raw.drain(..cut);

        let held_back = if at_end { 0 } else { CONTEXT_BYTES };
        let end = self.text.len().saturating_sub(held_back).max(self.searched);
        matcher.find(&self.text, self.searched..end, &mut self.hits);
        let chunk = Chunk {
            text: &self.text,
            lines_before: self.lines_before,
        };
        self.hits.drain(..).for_each(|hit| visit(&chunk, hit));

        let done = end.saturating_sub(CONTEXT_BYTES);
        self.lines_before += count_lines(&self.text[..done]);
        self.text.drain(..done);
        self.searched = end - done;
        Ok(())
    }
}

/// Gives `state` every hit in the log, in order.
///
/// Where the reader would block, `so_far` gets a copy that has seen the log end there. The search itself waits for
/// a whole chunk, so its result does not depend on where a stream pauses.
pub(crate) fn scan<S: Clone>(
    reader: impl Read,
    matcher: &Matcher,
    mut state: S,
    visit: impl Fn(&mut S, &Chunk<'_>, Hit),
    mut so_far: Option<&mut dyn FnMut(&S)>,
) -> io::Result<S> {
    let mut source = encoding_rs_io::DecodeReaderBytes::new(reader).take(CHUNK_BYTES as u64);
    let mut search = Search::default();
    loop {
        search.raw.reserve(source.limit() as usize);
        if let Err(error) = source.read_to_end(&mut search.raw) {
            let is_pause = error.kind() == io::ErrorKind::WouldBlock;
            let so_far = so_far.as_mut().filter(|_| is_pause).ok_or(error)?;
            let (mut search, mut copy) = (search.clone(), state.clone());
            // A line that is half written could name another GPU.
            let line_end = memchr::memrchr2(b'\n', b'\r', &search.raw);
            search.raw.truncate(line_end.map_or(0, |at| at + 1));
            search.advance(matcher, true, |chunk, hit| visit(&mut copy, chunk, hit))?;
            so_far(&copy);
            continue;
        }
        let at_end = source.limit() > 0;
        search.advance(matcher, at_end, |chunk, hit| visit(&mut state, chunk, hit))?;
        if at_end {
            return Ok(state);
        }
        source.set_limit(CHUNK_BYTES as u64);
    }
}
