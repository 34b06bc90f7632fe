//! Finding many strings at once, whatever their case, blanks, line breaks and quotes.

use std::hint::select_unpredictable;
use std::ops::Range;

use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::dfa::DFA;
use aho_corasick::{Anchored, StartKind};

use super::CONTEXT_BYTES;

/// Each step of a DFA waits for the one before. Running several side by side fills that wait.
const LANES: usize = 4;
const SKIP: u8 = 0;

/// Each byte in lower case, or [`SKIP`] for one that does not count: blanks, controls, quotes and non-ASCII.
static FOLDED: [u8; 256] = {
    let mut table = [SKIP; 256];
    let mut byte = b'!';
    while byte < 0x7f {
        if !matches!(byte, b'"' | b'\'' | b'`') {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// The bytes of `text` that count, in lower case.
pub(crate) fn squeeze(text: &str) -> String {
    text.bytes()
        .map(|byte| FOLDED[usize::from(byte)])
        .filter(|&byte| byte != SKIP)
        .map(char::from)
        .collect()
}

/// Where one of the strings stands.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub(crate) string: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

pub(crate) struct Matcher {
    dfa: DFA,
    start: StateID,
}

impl Matcher {
    pub(crate) fn new<'a>(strings: impl Iterator<Item = &'a str>) -> Self {
        let mut builder = DFA::builder();
        let dfa = builder
            .prefilter(false)
            .start_kind(StartKind::Unanchored)
            .build(strings.map(squeeze));
        let dfa = dfa.expect("the tables are far below the DFA's limits");
        let start = dfa
            .start_state(Anchored::No)
            .expect("it was built for unanchored searches");
        Self { dfa, start }
    }

    /// Appends the hits that end in `range` and do not start in the middle of a word, in order.
    pub(super) fn find(&self, text: &[u8], range: Range<usize>, hits: &mut Vec<Hit>) {
        let len = range.len() / LANES;
        let starts: [usize; LANES] = std::array::from_fn(|lane| range.start + lane * len);
        let lanes = starts.map(|start| &text[start..start + len]);
        let mut states = starts.map(|start| self.state_at(text, start));
        for (offset, _) in lanes[0].iter().enumerate() {
            for lane in 0..LANES {
                let next = self.step(&mut states[lane], lanes[lane][offset]);
                if self.dfa.is_special(next) {
                    self.report(next, text, starts[lane] + offset + 1, hits);
                }
            }
        }
        let mut state = states[LANES - 1];
        for at in range.start + LANES * len..range.end {
            let next = self.step(&mut state, text[at]);
            self.report(next, text, at + 1, hits);
        }
        hits.sort_by_key(|hit| hit.end);
    }

    /// Advances `state`, and returns the state to look for matches in. A skipped byte never gives one.
    #[inline(always)]
    fn step(&self, state: &mut StateID, byte: u8) -> StateID {
        let folded = FOLDED[usize::from(byte)];
        let next = self.dfa.next_state(Anchored::No, *state, folded);
        *state = select_unpredictable(folded == SKIP, *state, next);
        next
    }

    /// The state in which a search from the start would arrive at `at`.
    fn state_at(&self, text: &[u8], at: usize) -> StateID {
        let mut state = self.start;
        for &byte in &text[start_of(text, at, self.dfa.max_pattern_len())..at] {
            self.step(&mut state, byte);
        }
        state
    }

    #[cold]
    fn report(&self, state: StateID, text: &[u8], end: usize, hits: &mut Vec<Hit>) {
        if !self.dfa.is_match(state) {
            return;
        }
        for index in 0..self.dfa.match_len(state) {
            let string = self.dfa.match_pattern(state, index);
            let start = start_of(text, end, self.dfa.pattern_len(string));
            let in_word = start > 0
                && text[start - 1].is_ascii_alphabetic()
                && text[start].is_ascii_alphabetic();
            if !in_word {
                hits.push(Hit {
                    string: string.as_usize(),
                    start,
                    end,
                });
            }
        }
    }
}

/// The position `count` counting bytes before `end`, but no further back than the context that is kept.
fn start_of(text: &[u8], end: usize, count: usize) -> usize {
    let earliest = end.saturating_sub(CONTEXT_BYTES);
    (earliest..end)
        .rev()
        .filter(|&at| FOLDED[usize::from(text[at])] != SKIP)
        .nth(count - 1)
        .unwrap_or(earliest)
}
