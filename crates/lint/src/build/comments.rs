//! Blanks the comments of build files.

use memchr::{memchr, memmem};

use super::Syntax;

/// `text` with spaces in place of its comments and docstrings. Line breaks stay.
pub(super) fn blank(text: &str, syntax: Syntax) -> String {
    let bytes = text.as_bytes();
    let mut code = bytes.to_vec();
    let (mut at, mut line_start) = (0, true);
    while let Some(&byte) = bytes.get(at) {
        if !line_start && !matches!(byte, b'#' | b'"' | b'\'' | b'/' | b'\\' | b'\n' | b'<') {
            at += 1;
            continue;
        }
        let after_blank = at == 0 || bytes[at - 1].is_ascii_whitespace();
        let rest = &bytes[at..];
        if let Some(len) = comment_len(rest, syntax, line_start, after_blank) {
            code[at..at + len]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
            at += len;
        } else {
            at += string_len(rest, syntax).unwrap_or(1);
        }
        line_start = byte == b'\n' || (line_start && byte.is_ascii_whitespace());
    }
    String::from_utf8(code).expect("comments begin and end at ASCII")
}

/// The length of `rest` up to and including `close`, searched from `from`.
fn through(rest: &[u8], from: usize, close: &[u8]) -> usize {
    memmem::find(&rest[from..], close).map_or(rest.len(), |end| from + end + close.len())
}

fn is_triple_quote(rest: &[u8]) -> bool {
    rest.starts_with(b"\"\"\"") || rest.starts_with(b"'''")
}

fn comment_len(rest: &[u8], syntax: Syntax, line_start: bool, after_blank: bool) -> Option<usize> {
    let line = || Some(memchr(b'\n', rest).unwrap_or(rest.len()));
    match (syntax, rest) {
        (Syntax::Presets, _) => None,
        (Syntax::C, [b'/', b'/', ..]) => line(),
        (Syntax::C, [b'/', b'*', ..]) => Some(through(rest, 2, b"*/")),
        // A list counts with all that its `#if`s may add.
        (Syntax::C, [b'#', rest @ ..]) if line_start => {
            line().filter(|_| !rest.trim_ascii_start().starts_with(b"define"))
        }
        (Syntax::CMake, [b'#', b'[', b'[', ..]) => Some(through(rest, 3, b"]]")),
        (Syntax::CMake, [b'#', b'[', b'=', ..]) => Some(through(rest, 3, b"=]")),
        (Syntax::CMake | Syntax::Python, [b'#', ..]) => line(),
        (Syntax::Python, _) if line_start && is_triple_quote(rest) => {
            Some(through(rest, 3, &rest[..3]))
        }
        (Syntax::Other, [b'<', b'#', ..]) => Some(through(rest, 2, b"#>")),
        (Syntax::Other, [b'/', b'/', ..]) | (_, [b'#', ..]) if after_blank => line(),
        (
            Syntax::Other,
            [b':', b':', ..] | [b'R', b'E', b'M', b' ', ..] | [b'r', b'e', b'm', b' ', ..],
        )
        | (Syntax::Shell, [b'd', b'n', b'l', b' ', ..])
            if line_start =>
        {
            line()
        }
        _ => None,
    }
}

/// The length of the string or escape at the start of `rest`. A quote that its line does not close
/// is taken for an apostrophe.
fn string_len(rest: &[u8], syntax: Syntax) -> Option<usize> {
    match rest {
        [b'\\', b'"' | b'\'' | b'#' | b'\\', ..] => return Some(2),
        _ if syntax == Syntax::Python && is_triple_quote(rest) => {
            return Some(through(rest, 3, &rest[..3]));
        }
        [b'"' | b'\'', ..] => {}
        _ => return None,
    }
    let mut len = 1;
    loop {
        match *rest.get(len)? {
            b'\n' if syntax != Syntax::CMake || rest[0] == b'\'' => return None,
            b'\\' => len += 2,
            byte if byte == rest[0] => return Some(len + 1),
            _ => len += 1,
        }
    }
}
