//! Undoing what terminals and log collectors add: JSON escapes, colour codes and line prefixes.

use memchr::{memchr, memchr2, memrchr};

use super::cleaned::INNER_BREAK;
use super::prefix;

const ESC: u8 = 0x1b;
/// How far back from a chunk's end a place to cut it is sought.
const CUT_SEARCH_BYTES: usize = 4096;
/// Longer than any colour code.
const MAX_SEQUENCE_BYTES: usize = 64;

/// Where `raw` can be cut without splitting an escape, and if possible without splitting a line.
pub(super) fn safe_cut(raw: &[u8]) -> usize {
    let from = raw.len().saturating_sub(CUT_SEARCH_BYTES);
    let tail = &raw[from..];
    memrchr(b'\n', tail)
        .or_else(|| memrchr(b' ', tail))
        .map_or(raw.len(), |at| from + at + 1)
}

#[derive(Clone, Default)]
pub(super) struct Cleaner {
    unescaped: Vec<u8>,
    /// Whether the current line has shown that its backslashes are those of Windows paths.
    literal_backslashes: bool,
}

impl Cleaner {
    pub(super) fn append(&mut self, raw: &[u8], text: &mut Vec<u8>) {
        let start = text.len();
        self.unescape(raw);
        strip_colours(
            if self.unescaped.is_empty() {
                raw
            } else {
                &self.unescaped
            },
            text,
        );
        prefix::blank(text, start);
    }

    /// Fills `unescaped`, or leaves it empty if `raw` has no backslash.
    fn unescape(&mut self, raw: &[u8]) {
        self.unescaped.clear();
        let mut at = 0;
        while let Some(skip) = memchr(b'\\', &raw[at..]) {
            let (plain, slash) = (&raw[at..at + skip], at + skip);
            self.literal_backslashes = self.literal_backslashes && memchr(b'\n', plain).is_none();
            self.unescaped.extend_from_slice(plain);
            let escape =
                escape(&raw[..slash], &raw[slash + 1..]).filter(|_| !self.literal_backslashes);
            self.literal_backslashes = escape.is_none();
            let (c, len) = escape.unwrap_or(('\\', 0));
            self.unescaped
                .extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            at = slash + 1 + len;
        }
        self.literal_backslashes = self.literal_backslashes && memchr(b'\n', &raw[at..]).is_none();
        if at > 0 {
            self.unescaped.extend_from_slice(&raw[at..]);
        }
    }
}

/// The character that a backslash stands for, and how many bytes `after` it belong to it.
fn escape(before: &[u8], after: &[u8]) -> Option<(char, usize)> {
    let follows_drive = match before {
        [.., gap, letter, b':'] => {
            letter.is_ascii_alphabetic() && b" \n\t\"'(=;:\xa0".contains(gap)
        }
        [letter, b':'] => letter.is_ascii_alphabetic(),
        _ => false,
    };
    Some(match after {
        [c @ (b'\\' | b'"' | b'\'' | b'/'), ..] => (char::from(*c), 1),
        _ if follows_drive => return None,
        [b'r', b'\\', b'n', ..] => (char::from(INNER_BREAK), 3),
        // `bin\rocblas`
        [b'r', b'o', b'c', ..] => return None,
        [b'n' | b'r', ..] => (char::from(INNER_BREAK), 1),
        [b't', ..] => ('\t', 1),
        [b'b' | b'f', next, ..] if !next.is_ascii_alphabetic() => (' ', 1),
        [b'x', b'1', b'b', ..] | [b'0', b'3', b'3', ..] => (char::from(ESC), 3),
        [b'u', rest @ ..] => {
            let mut digits = rest
                .get(..4)?
                .iter()
                .map(|&digit| char::from(digit).to_digit(16));
            let code = digits.try_fold(0, |code, digit| Some(code * 16 + digit?))?;
            let c = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            (
                if c == '\n' {
                    char::from(INNER_BREAK)
                } else {
                    c
                },
                5,
            )
        }
        _ => return None,
    })
}

/// Leaves out what a terminal does not show: its sequences, and NULs.
///
/// `anstream` would drop the rest of the log after a title that is never closed, and is slower.
fn strip_colours(mut rest: &[u8], text: &mut Vec<u8>) {
    while let Some(at) = memchr2(ESC, 0, rest) {
        text.extend_from_slice(&rest[..at]);
        let after = &rest[at + 1..];
        rest = &after[match rest[at] {
            ESC => sequence_len(after),
            _ => after.iter().take_while(|&&byte| byte == 0).count(),
        }..];
    }
    text.extend_from_slice(rest);
}

/// The length of the terminal sequence that follows an escape byte; 0 if there is none.
fn sequence_len(after: &[u8]) -> usize {
    match after {
        [b'[', rest @ ..] => {
            let parameters = rest
                .iter()
                .take(MAX_SEQUENCE_BYTES)
                .take_while(|byte| (0x20..0x40).contains(*byte))
                .count();
            1 + parameters
                + usize::from(
                    rest.get(parameters)
                        .is_some_and(|last| (0x40..0x7f).contains(last)),
                )
        }
        // A title or a link, up to a bell or the next escape byte.
        [b']', rest @ ..] => {
            let rest = &rest[..rest.len().min(CUT_SEARCH_BYTES)];
            let end = memchr2(0x07, ESC, rest).filter(|&end| memchr(b'\n', &rest[..end]).is_none());
            end.map_or(0, |end| 1 + end + usize::from(rest[end] != ESC))
        }
        [b'(', b'B', ..] => 2,
        [b'\\', ..] => 1,
        _ => 0,
    }
}
