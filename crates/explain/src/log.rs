//! One pass over a log, keeping its clues and the first few sightings of each signature.

use std::io::{self, Read};
use std::sync::LazyLock;

use rocmkit_compat::{Finding, Machine};

use crate::clues::{CLUES, Clues};
use crate::read::{self, Matcher};
use crate::recent::Recent;
use crate::sightings::Seen;
use crate::{causes, signatures};

static MATCHER: LazyLock<Matcher> = LazyLock::new(|| Matcher::new(search_strings()));

/// Every string that a log is searched for: the wordings of errors, then the words that mark facts.
pub fn search_strings() -> impl Iterator<Item = &'static str> {
    signatures::all()
        .map(|(_, signature)| signature.wording)
        .chain(CLUES.iter().map(|(string, _)| *string))
}

/// What a log says: its errors, and its facts about the machine and the software.
pub struct Log {
    pub(crate) seen: Vec<Seen>,
    clues: Clues,
}

impl Log {
    /// Reads a log to its end, in a few MiB whatever its size or the length of its lines.
    ///
    /// # Errors
    ///
    /// If `reader` fails, or holds a compressed or binary file.
    pub fn read(reader: impl Read) -> io::Result<Self> {
        let mut log = Self {
            seen: signatures::all().map(Seen::new).collect(),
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
        causes::findings(&self.seen, &self.clues, machine)
    }
}
