//! One pass over a log, keeping its clues and the first few sightings of each signature.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::LazyLock;

use rocmkit_compat::{Excerpt, Finding, Machine};

use crate::clues::{CLUES, Clues};
use crate::read::{self, Chunk, Hit, Matcher, Window};
use crate::signatures::{self, Group, Signature};

/// Sightings of one signature that differ in the words beside it, such as a library's name.
const MAX_DISTINCT: usize = 8;
/// After so many sightings of one signature, further ones are only counted.
const MAX_EXAMINED: u64 = 2000;
/// How much text on each side of a dismissed hit identifies its repeats.
const DISMISSED_RADIUS: usize = 192;

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(search_strings()));

/// Every string that a log is searched for: the wordings of errors, then the words that mark facts.
pub fn search_strings() -> impl Iterator<Item = &'static str> {
    signatures::all()
        .map(|(_, signature)| signature.wording)
        .chain(CLUES.iter().map(|(string, _)| *string))
}

/// A place where a signature stands.
#[derive(Debug)]
pub(crate) struct Sighting {
    pub(crate) window: Window,
    pub(crate) excerpt: Excerpt,
    pub(crate) line: u64,
    pub(crate) count: u64,
}

/// The sightings of one signature.
pub(crate) struct Seen {
    pub(crate) group: &'static Group,
    pub(crate) signature: &'static Signature,
    pub(crate) sightings: Vec<Sighting>,
    examined: u64,
}

/// What a log says: its errors, and its facts about the machine and the software.
pub struct Log {
    pub(crate) seen: Vec<Seen>,
    pub(crate) clues: Clues,
}

impl Log {
    /// Reads a log to its end, in a few MiB whatever its size or the length of its lines.
    ///
    /// # Errors
    ///
    /// If `reader` fails, or holds a compressed or binary file.
    pub fn read(reader: impl Read) -> io::Result<Self> {
        let unseen = |(group, signature)| Seen {
            group,
            signature,
            sightings: Vec::new(),
            examined: 0,
        };
        let mut log = Self {
            seen: signatures::all().map(unseen).collect(),
            clues: Clues::default(),
        };
        let mut recent = Recent::default();
        read::scan(reader, &MATCHER, |chunk, hit| {
            match hit.string.checked_sub(log.seen.len()) {
                Some(clue) => log
                    .clues
                    .gather(CLUES[clue].1, chunk.text, hit, &mut recent),
                None => log.seen[hit.string].add(chunk, hit, &mut recent),
            }
        })?;
        Ok(log)
    }

    /// The causes of its errors, the most important first; none if no cause is known.
    ///
    /// The GPUs and the ROCm of `machine`, where it has them, replace those that the log names.
    pub fn explain(&self, machine: &Machine) -> Vec<Finding> {
        crate::diagnose::findings(self, machine)
    }
}

impl Seen {
    fn add(&mut self, chunk: &Chunk<'_>, hit: Hit, recent: &mut Recent) {
        if self.examined == MAX_EXAMINED {
            self.sightings[0].count += 1;
            return;
        }
        let around = hit.start.saturating_sub(DISMISSED_RADIUS)..hit.end + DISMISSED_RADIUS;
        let key = Recent::key(hit.string, chunk.text, around, 0..0);
        if recent.has(key) {
            return;
        }
        let window = Window::new(chunk.text, hit);
        if !self.signature.accepts(&window) {
            return recent.add(key);
        }
        self.examined += 1;
        let is_same = |other: &Window| {
            other.word_before() == window.word_before() && other.word_after() == window.word_after()
        };
        match self
            .sightings
            .iter()
            .position(|sighting| is_same(&sighting.window))
        {
            Some(same) => self.sightings[same].count += 1,
            None if self.sightings.len() == MAX_DISTINCT => self.sightings[0].count += 1,
            None => self.sightings.push(Sighting {
                window,
                excerpt: read::excerpt(chunk.text, hit),
                line: chunk.line_number(hit.start),
                count: 1,
            }),
        }
    }
}

/// Hashes of hits that need no second look. Logs repeat themselves, and a look costs a microsecond.
pub(crate) struct Recent(Vec<u64>);

impl Default for Recent {
    fn default() -> Self {
        Self(vec![0; 1 << Self::BITS])
    }
}

impl Recent {
    const BITS: u32 = 14;

    /// Hashes two ranges of `text`: `loose`, in which all digits are alike, and `exact`.
    pub(crate) fn key(string: usize, text: &[u8], loose: Range<usize>, exact: Range<usize>) -> u64 {
        let clamped =
            |range: Range<usize>| &text[range.start.min(text.len())..range.end.min(text.len())];
        fn hash(seed: u64, bytes: &[u8], fold: impl Fn(u8) -> u8 + Copy) -> u64 {
            let mix = |hash: u64, word: u64| {
                (hash.rotate_left(26) ^ word).wrapping_mul(0x517c_c1b7_2722_0a95)
            };
            let (words, tail) = bytes.as_chunks();
            let tail = tail
                .iter()
                .fold(0, |word, &byte| word << 8 | u64::from(fold(byte)));
            words
                .iter()
                .map(|word| u64::from_le_bytes(word.map(fold)))
                .fold(mix(seed, tail), mix)
        }
        let seed = hash((string as u64) << 32, clamped(loose), |byte| {
            if byte.is_ascii_digit() { b'0' } else { byte }
        });
        hash(seed, clamped(exact), |byte| byte) | 1
    }

    pub(crate) fn has(&self, key: u64) -> bool {
        self.0[Self::slot(key)] == key
    }

    pub(crate) fn add(&mut self, key: u64) {
        self.0[Self::slot(key)] = key;
    }

    fn slot(key: u64) -> usize {
        (key >> (u64::BITS - Self::BITS)) as usize
    }
}
