//! Remembering hits that were looked at already.

use std::ops::Range;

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
