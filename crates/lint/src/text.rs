//! Reads files as text, and places findings in them.

use std::cell::OnceCell;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::{memchr, memchr_iter};
use rocmkit_finding::{Excerpt, Finding};

use crate::Error;

/// No hand-written source is larger; generated data is.
const MAX_BYTES: u64 = 32 << 20;
/// A NUL among this many first bytes marks a file that is not text, as it does for git.
const SNIFF: usize = 8000;
/// How much of a long line an excerpt shows on each side of the finding.
const MARGIN: usize = 100;

/// Reads a file through `buffer`. `None` is a binary file.
pub(crate) fn read(path: &Path, buffer: &mut Vec<u8>) -> io::Result<Option<String>> {
    buffer.clear();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(buffer)?;
    // In an encoding such as Latin-1, ASCII survives, which is all that the rules read.
    let text = rocm_version::decode(buffer);
    let has = |byte, text: &str| memchr(byte, text.as_bytes()).is_some();
    if has(0, head(&text, SNIFF)) {
        // A file that starts as source does was meant to be read, so it is not skipped in silence.
        let is_source = |c: char| c.is_ascii_graphic() || c.is_ascii_whitespace();
        return match text.trim_start_matches('\0').starts_with(is_source) {
            true => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is not text: it holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8",
            )),
            false => Ok(None),
        };
    }
    if buffer.len() as u64 > MAX_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            "it is over 32 MiB",
        ));
    }
    Ok(Some(match has(b'\n', &text) {
        true => text,
        false => text.replace('\r', "\n"),
    }))
}

/// Reads a file without which the tree cannot be checked.
pub(crate) fn read_required(path: &Path) -> Result<String, Error> {
    read(path, &mut Vec::new())
        .and_then(|text| text.ok_or_else(|| io::Error::other("it is not text")))
        .map_err(|source| Error::Read {
            path: path.to_owned(),
            source,
        })
}

/// The start of a file, or nothing if it cannot be read.
pub(crate) fn start(path: &Path) -> String {
    let mut bytes = Vec::with_capacity(SNIFF);
    match File::open(path).and_then(|file| file.take(SNIFF as u64).read_to_end(&mut bytes)) {
        Ok(_) => rocm_version::decode(&bytes),
        Err(_) => String::new(),
    }
}

/// A search for any of a few words.
pub(crate) fn searcher<'w>(words: impl IntoIterator<Item = &'w &'static str>) -> AhoCorasick {
    // The leftmost kinds are the ones that search with SIMD.
    let searcher = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(words);
    searcher.expect("a few short words")
}

pub(crate) fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Where `text` holds `word`, and not as a part of a longer one.
pub(crate) fn find_word(text: &str, word: &str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(|&at| {
        !word.is_empty()
            && !text[..at].ends_with(is_word_letter)
            && !text[at + word.len()..].starts_with(is_word_letter)
    })
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    find_word(text, word).next().is_some()
}

/// The last `limit` bytes of `text`, or a few fewer.
pub(crate) fn tail(text: &str, limit: usize) -> &str {
    (text.len().saturating_sub(limit)..)
        .find_map(|start| text.get(start..))
        .unwrap_or_default()
}

/// The first `limit` bytes of `text`, or a few fewer.
pub(crate) fn head(text: &str, limit: usize) -> &str {
    (0..=limit.min(text.len()))
        .rev()
        .find_map(|end| text.get(..end))
        .unwrap_or_default()
}

/// A file that findings may point into.
#[derive(Debug)]
pub(crate) struct Document {
    /// Relative to the root, with `/` between folders.
    pub path: String,
    pub text: String,
    line_starts: OnceCell<Vec<usize>>,
}

impl Document {
    pub(crate) fn new(path: String, text: String) -> Self {
        Self {
            path,
            text,
            line_starts: OnceCell::new(),
        }
    }

    fn line_starts(&self) -> &[usize] {
        let after_breaks = memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(after_breaks).collect())
    }

    pub(crate) fn line_count(&self) -> usize {
        self.line_starts().len()
    }

    /// The line that holds byte `at`, counted from 0.
    pub(crate) fn line_of(&self, at: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= at) - 1
    }

    /// The bytes of a line, without its line break.
    pub(crate) fn line_span(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        starts[line]
            ..starts
                .get(line + 1)
                .map_or(self.text.len(), |next| next - 1)
    }

    pub(crate) fn line(&self, line: usize) -> &str {
        &self.text[self.line_span(line)]
    }

    /// `path:line`.
    pub(crate) fn position(&self, at: usize) -> String {
        format!("{}:{}", self.path, self.line_of(at) + 1)
    }

    /// Points a finding at `span`, unless a `rocmkit: allow(code)` mark waives it.
    pub(crate) fn place(&self, finding: Finding, span: Range<usize>) -> Option<Finding> {
        let line = self.line_of(span.start);
        let waived = self
            .marks(line..line + 1)
            .any(|mark| waives(mark, &finding));
        let finding = finding.with_path(&self.path).with_line(line as u64 + 1);
        (!waived).then(|| finding.with_excerpt(self.excerpt(line, span)))
    }

    fn excerpt(&self, line: usize, span: Range<usize>) -> Excerpt {
        let whole = self.line_span(line);
        let end = span.end.min(whole.end);
        let (before, marked, after) = (
            &self.text[whole.start..span.start],
            &self.text[span.start..end],
            &self.text[end..whole.end],
        );
        let (lead, kept) = (tail(before, MARGIN), head(marked, 2 * MARGIN).trim_end());
        let rest = if kept.len() == marked.len() {
            head(after, MARGIN)
        } else {
            ""
        };
        let open = if lead.len() < before.len() { "..." } else { "" };
        let is_cut = marked.len() > 2 * MARGIN || after.len() > MARGIN;
        let close = if is_cut { "..." } else { "" };
        let lead = lead.trim_start();
        let start = open.len() + lead.len();
        Excerpt::new(
            format!("{open}{lead}{kept}{}{close}", rest.trim_end()),
            start..start + kept.len(),
        )
    }

    /// What follows each `rocmkit:` on these lines, on the lines that they continue, and in the
    /// comments right above.
    pub(crate) fn marks(&self, lines: Range<usize>) -> impl Iterator<Item = &str> {
        let attached = |&line: &usize| {
            let text = self.line(line).trim();
            text.ends_with(['\\', '`'])
                || ["#", "//", "/*", "::", "REM "]
                    .iter()
                    .any(|open| text.starts_with(open))
        };
        let above = (0..lines.start).rev().take(64).take_while(attached);
        lines.chain(above).flat_map(|line| {
            // A mark on a very long line is looked for at its end only.
            tail(self.line(line), 4096)
                .split("rocmkit:")
                .skip(1)
                .map(str::trim_start)
        })
    }
}

/// Whether a mark reads `allow(…)` and names the finding's code.
pub(crate) fn waives(mark: &str, finding: &Finding) -> bool {
    let codes = mark
        .strip_prefix("allow(")
        .and_then(|rest| rest.split_once(')'));
    codes.is_some_and(|(codes, _)| {
        codes
            .split(',')
            .any(|code| code.trim() == finding.code().name())
    })
}
