//! Time stamps and process labels at the start of lines.
//!
//! They matter where a collector has put one in the middle of a wrapped message.

use super::{BLANK, INNER_BREAK};

/// In a shape, `0` stands for a run of digits, a leading `a` for a run of letters, `_` for a run of anything but
/// blanks and the shape's next byte, and `~` for one or more blanks. Several may follow each other.
const SHAPES: &[&[u8]] = &[
    // GitHub Actions, Kubernetes, and most loggers
    b"0-0-0T_ ",
    b"[0-0-0T_] ",
    b"0-0-0 0:_ ",
    b"[0-0-0 0:_] ",
    b"0/0/0 0:_ ",
    b"0:0:_ ",
    b"[0:0:_] ",
    // dmesg
    b"[~0.0] ",
    b"[0.0] ",
    // docker build
    b"#0 0.0 ",
    // torchrun, vLLM and Ray
    b"[rank0]:",
    b"(_ pid=0) ",
    // docker's json-file driver
    b"{\"log\":\"",
];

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
    let mut len = if line.starts_with("\u{feff}".as_bytes()) {
        3
    } else {
        0
    };
    loop {
        let rest = &line[len..];
        let shapes = match rest.first() {
            Some(b'0'..=b'9' | b'[' | b'#' | b'(' | b'{') => SHAPES,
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
    let mut at = 0;
    for (index, &part) in shape.iter().enumerate() {
        let rest = &line[at..];
        let run = |test: fn(u8, u8) -> bool| {
            let next = shape.get(index + 1).copied().unwrap_or(b' ');
            rest.iter()
                .take(64)
                .take_while(|&&byte| test(byte, next))
                .count()
        };
        let len = match part {
            b'0' => run(|byte, _| byte.is_ascii_digit()),
            b'a' if index == 0 => run(|byte, _| byte.is_ascii_alphabetic()),
            b'_' => run(|byte, next| byte > b' ' && byte != next),
            b'~' => run(|byte, _| byte == b' '),
            _ => usize::from(rest.first() == Some(&part)),
        };
        if len == 0 {
            return None;
        }
        at += len;
    }
    Some(at)
}
