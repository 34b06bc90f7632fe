//! Time stamps and process labels at the start of lines.
//!
//! They matter where a collector has put one in the middle of a wrapped message.

use super::cleaned::{BLANK, INNER_BREAK};

const MAX_PREFIX_BYTES: usize = 96;

// In a shape, `0` stands for a run of digits, a leading `a` for a run of letters, `_` for a run of anything but
// blanks and the shape's next byte, and `~` for a run of blanks. Several prefixes may follow each other.

/// GitHub Actions, Kubernetes, and most loggers.
const TIME_SHAPES: &[&[u8]] = &[b"0-0-0T_ ", b"0-0-0 0:_ ", b"0/0/0 0:_ ", b"0:0:_ "];
/// The same in brackets, then dmesg and torchrun.
const BRACKET_SHAPES: &[&[u8]] = &[
    b"[0-0-0T_] ",
    b"[0-0-0 0:_] ",
    b"[0:0:_] ",
    b"[~0.0] ",
    b"[0.0] ",
    b"[rank0]:",
];
/// docker's json-file driver, docker build, and the processes of vLLM and Ray.
const OTHER_SHAPES: &[&[u8]] = &[b"{\"log\":\"", b"#0 0.0 ", b"(_ pid=0) "];

/// Shapes that start with a word. Most lines do, so these are tried only where the word looks right.
const WORD_SHAPES: &[&[u8]] = &[
    // journalctl
    b"a~0 0:0:0 _ _: ",
    // vLLM
    b"a 0-0 0:0:0 [_] ",
    // Kubernetes' CRI
    b"stdout F ",
    b"stderr F ",
    // docker compose
    b"_~| ",
];

/// Blanks the prefixes of the lines that start in `text[from..]`.
pub(super) fn blank(text: &mut [u8], from: usize) {
    let mut at = from;
    let mut is_line_start = from == 0 || matches!(text[from - 1], b'\n' | INNER_BREAK);
    loop {
        if is_line_start {
            let line = &mut text[at..];
            let len = prefix_len(line);
            line[..len].fill(BLANK);
            at += len;
        }
        let Some(skip) = memchr::memchr2(b'\n', INNER_BREAK, &text[at..]) else {
            return;
        };
        at += skip + 1;
        is_line_start = true;
    }
}

fn prefix_len(line: &[u8]) -> usize {
    // What follows the message in a record of docker's json-file driver.
    if line.starts_with(b"\",\"stream\":") {
        let line = &line[..line.len().min(128)];
        return memchr::memchr(b'\n', line).unwrap_or(0);
    }
    let mut len = 0;
    loop {
        let rest = &line[len..];
        let shapes = match rest.first() {
            Some(b'0'..=b'9') => TIME_SHAPES,
            // A build's `[12/345]` starts many lines.
            Some(b'[')
                if rest
                    .iter()
                    .skip(1)
                    .take(16)
                    .find(|byte| !byte.is_ascii_digit())
                    != Some(&b'/') =>
            {
                BRACKET_SHAPES
            }
            Some(b'#' | b'(' | b'{') => OTHER_SHAPES,
            Some(first) if first.is_ascii_alphabetic() && starts_with_label(rest) => WORD_SHAPES,
            _ => return len,
        };
        match shapes.iter().find_map(|shape| matched_len(shape, rest)) {
            Some(more) => len += more,
            None => return len,
        }
    }
}

/// Whether the first word is followed by a number, a bar, or CRI's `F`.
fn starts_with_label(line: &[u8]) -> bool {
    let mut after = line
        .iter()
        .take(32)
        .skip_while(|&&byte| byte > b' ')
        .skip_while(|&&byte| byte == b' ');
    matches!(after.next(), Some(b'0'..=b'9' | b'|' | b'F'))
}

fn matched_len(shape: &[u8], line: &[u8]) -> Option<usize> {
    fn run(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
        text.iter()
            .position(|&byte| !test(byte))
            .unwrap_or(text.len())
    }
    let line = &line[..line.len().min(MAX_PREFIX_BYTES)];
    let mut rest = line;
    for (index, &part) in shape.iter().enumerate() {
        let len = if part == b'0' {
            run(rest, |byte| byte.is_ascii_digit())
        } else if part == b'_' {
            run(rest, |byte| byte > b' ' && byte != shape[index + 1])
        } else if part == b'~' {
            run(rest, |byte| byte == b' ')
        } else if part == b'a' && index == 0 {
            run(rest, |byte| byte.is_ascii_alphabetic())
        } else {
            usize::from(rest.first() == Some(&part))
        };
        if len == 0 {
            return None;
        }
        rest = &rest[len..];
    }
    Some(line.len() - rest.len())
}
