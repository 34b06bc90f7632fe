//! Remembering hits that were looked at already.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

/// Hashes of hits that need no second look. Logs repeat themselves, and a look costs a microsecond.
#[derive(Clone)]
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
        let mut hasher = FxHasher::with_seed(string);
        for piece in clamped(loose).chunks(64) {
            let mut folded = [0; 64];
            for (to, &byte) in folded.iter_mut().zip(piece) {
                *to = if byte.is_ascii_digit() { b'0' } else { byte };
            }
            hasher.write(&folded[..piece.len()]);
        }
        hasher.write(clamped(exact));
        hasher.finish() | 1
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
