//! Finds runs of target names in a build file, whatever separates them.

use std::ops::Range;

use crate::text;

/// Flags that are repeated before each target.
pub(super) const FLAGS: &[&str] = &["--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="];

/// Target names that follow one another.
pub(super) struct Run {
    pub words: Vec<Range<usize>>,
    /// Whether a variable or a pattern goes on after them.
    pub open_ended: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b':' | b'+')
}

/// `gfx` and a number, or a slip of the fingers away from that.
fn is_target_like(word: &str) -> bool {
    let digits = word
        .find(|letter: char| letter.is_ascii_digit())
        .unwrap_or(0);
    let prefix = word[..digits].to_ascii_lowercase();
    let shared = "gfx"
        .chars()
        .filter(|&letter| prefix.contains(letter))
        .count();
    let is_near = prefix.len() <= 4 && shared >= 2 && word.len() >= digits + 3;
    (prefix == "gfx" || is_near) && !word.contains('_')
}

/// The word at `start`, unless it is part of a path, a pattern or a longer name.
fn word_at(code: &str, start: usize) -> Option<Range<usize>> {
    let bytes = &code.as_bytes()[start..];
    let len = bytes
        .iter()
        .take(64)
        .position(|&byte| !is_word_byte(byte))
        .or((bytes.len() <= 64).then_some(bytes.len()))?;
    let goes_on = match &bytes[len..] {
        [
            b'*' | b'[' | b'(' | b'?' | b'$' | b'{' | b'/' | b'|' | b'%',
            ..,
        ] => true,
        [b'.', next, ..] => next.is_ascii_alphanumeric() || *next == b'*',
        _ => false,
    };
    let len = code[start..start + len].trim_end_matches(':').len();
    (len > 0 && !goes_on).then_some(start..start + len)
}

/// The word of the same list that follows offset `at`.
fn next_word(code: &str, at: usize) -> Option<Range<usize>> {
    let mut rest = &code[at..];
    loop {
        rest = rest.trim_start_matches(|letter: char| {
            letter.is_whitespace() || ";,\"'\\".contains(letter)
        });
        match ["- "]
            .iter()
            .chain(FLAGS)
            .find_map(|prefix| rest.strip_prefix(prefix))
        {
            Some(after) => rest = after,
            None => break,
        }
    }
    let word = word_at(code, code.len() - rest.len())?;
    let name = &code[word.clone()];
    // Between bare semicolons, anything with a number in it was meant as a target.
    let is_joined = &code[at..word.start] == ";"
        && name.contains(|letter: char| letter.is_ascii_digit())
        && !name.contains('_');
    let is_key = code[word.end..].starts_with(':');
    (!is_key && (is_target_like(name) || is_joined || matches!(name, "native" | "amdgcnspirv")))
        .then_some(word)
}

pub(super) fn runs(code: &str) -> Vec<Run> {
    let bytes = code.as_bytes();
    let mut runs = Vec::new();
    let mut done = 0;
    for found in memchr::memchr2_iter(b'g', b'G', bytes) {
        if !bytes[found..].iter().take(5).any(u8::is_ascii_digit) {
            continue;
        }
        // `fgx942` starts one letter earlier.
        let start = found - usize::from(found > 0 && bytes[found - 1] == b'f');
        let before = &bytes[..start];
        let is_inside = before
            .last()
            .is_some_and(|&byte| is_word_byte(byte) || b"/.$^|*".contains(&byte));
        if start < done || (is_inside && !before.ends_with(b":-")) {
            continue;
        }
        let Some(first) = word_at(code, start).filter(|word| is_target_like(&code[word.clone()]))
        else {
            continue;
        };
        let words: Vec<_> =
            std::iter::successors(Some(first), |word| next_word(code, word.end)).collect();
        done = words[words.len() - 1].end;
        let after = text::head(&code[done..], 64);
        let open_ended = match after.strip_prefix([';', ',']) {
            Some(joined) if joined.starts_with(|next: char| next.is_alphanumeric()) => true,
            _ => {
                let next = after.trim_start_matches([';', ',', ' ', '"', '\'']);
                next.starts_with(['$', '*', '+'])
                    || next.starts_with("] +")
                    || next.starts_with("gfx")
            }
        };
        runs.push(Run { words, open_ended });
    }
    runs
}
