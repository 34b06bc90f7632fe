//! Splits C, C++ and HIP into tokens. Comments vanish, and a string is one token.

use memchr::{memchr, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// A string or character literal.
    Literal,
    Punct,
    /// The `#` that opens a directive.
    Hash,
    /// The end of a directive's last line.
    DirectiveEnd,
    /// A statement of a Jinja template: `{% if dense %}`.
    Tag,
}

/// What the `#if`s around a token say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Guards {
    /// The host pass never sees it.
    pub device_only: bool,
    /// Chosen by the compiler's target macros, which the host pass lacks.
    pub per_pass: bool,
    /// Chosen by anything that names a GPU family or a wave size.
    pub per_target: bool,
    /// Chosen by a version macro whose value is not known.
    pub per_version: bool,
    /// Chosen by any macro whose value is not known.
    pub optional: bool,
    /// Chosen by a test of the GPU's vendor.
    pub per_vendor: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// The byte offset in the file.
    pub at: usize,
    pub kind: Kind,
    pub guards: Guards,
}

impl Token<'_> {
    pub(super) fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }
}

/// The text of `tokens[index]`, or `""` out of range. Pairs with `wrapping_sub` to look behind.
pub(super) fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    line_start: bool,
    in_directive: bool,
    is_template: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line_start: true,
            in_directive: false,
            is_template: text.contains("%}") && (text.contains("{% ") || text.contains("{%-")),
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Stops at the new line that ends a `//` comment, which a backslash continues.
    fn skip_line_comment(&mut self) {
        while let Some(end) = memchr(b'\n', self.rest()) {
            let line = &self.rest()[..end];
            self.at += end;
            if !line.strip_suffix(b"\r").unwrap_or(line).ends_with(b"\\") {
                return;
            }
            self.at += 1;
        }
        self.at = self.text.len();
    }

    /// Skips blanks and comments, up to a token or the end of a directive.
    fn skip_blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => self.at += 1,
                [b'\n', ..] if !self.in_directive => {
                    self.line_start = true;
                    self.at += 1;
                }
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'/', b'/', ..] => self.skip_line_comment(),
                [b'/', b'*', body @ ..] => {
                    self.at += 2 + memmem::find(body, b"*/").map_or(body.len(), |end| end + 2);
                }
                [b'{', b'#', body @ ..] if self.is_template => {
                    self.at += 2 + memmem::find(body, b"#}").map_or(body.len(), |end| end + 2);
                }
                _ => return,
            }
        }
    }
}

/// An unclosed quote, such as the apostrophe in an `#error` line, ends with its line.
fn quoted_len(rest: &[u8]) -> usize {
    let mut len = 1;
    loop {
        match &rest[len..] {
            [] | [b'\n', ..] => return len,
            [b'\\', b'\r', b'\n', ..] => len += 3,
            [b'\\', _, ..] => len += 2,
            [byte, ..] if *byte == rest[0] => return len + 1,
            _ => len += 1,
        }
    }
}

/// The length of `"tag(…)tag"`.
fn raw_string_len(rest: &[u8]) -> Option<usize> {
    let open = rest.iter().take(18).position(|&byte| byte == b'(')?;
    let close = [b")", &rest[1..open], b"\""].concat();
    Some(memmem::find(&rest[open..], &close).map_or(rest.len(), |end| open + end + close.len()))
}

fn word_or_raw_string(rest: &[u8]) -> (Kind, usize) {
    let len = rest
        .iter()
        .position(|&byte| !is_word_byte(byte))
        .unwrap_or(rest.len());
    if rest.get(len) == Some(&b'"')
        && matches!(&rest[..len], b"R" | b"LR" | b"uR" | b"UR" | b"u8R")
        && let Some(raw) = raw_string_len(&rest[len..])
    {
        return (Kind::Literal, len + raw);
    }
    (Kind::Word, len)
}

/// A Jinja statement, or an expression, which counts as a word.
fn template_part(rest: &[u8]) -> Option<(Kind, usize)> {
    let (kind, close) = match rest {
        [b'{', b'%', ..] => (Kind::Tag, b"%}"),
        [b'{', b'{', ..] => (Kind::Word, b"}}"),
        _ => return None,
    };
    let end = memmem::find(&rest[..rest.len().min(1024)], close)?;
    Some((kind, end + close.len()))
}

fn number_len(rest: &[u8]) -> usize {
    let mut len = 1;
    loop {
        match &rest[len..] {
            [b'\'', next, ..] if next.is_ascii_alphanumeric() => len += 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || *byte == b'.' => len += 1,
            _ => return len,
        }
    }
}

/// `>` is always a token by itself, because `>>` may close two templates.
fn punct_len(rest: &[u8]) -> usize {
    match rest {
        [b'<', b'<', b'<', ..] => 3,
        [
            b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'|' | b'&',
            b'=',
            ..,
        ]
        | [b'<', b'<', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b':', b':', ..]
        | [b'-', b'>', ..] => 2,
        _ => 1,
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let rest = self.rest();
        let (kind, len) = match rest.first() {
            None | Some(b'\n') if self.in_directive => {
                self.in_directive = false;
                (Kind::DirectiveEnd, 0)
            }
            None => return None,
            Some(b'#') if self.line_start => {
                self.in_directive = true;
                (Kind::Hash, 1)
            }
            Some(b'"' | b'\'') => (Kind::Literal, quoted_len(rest)),
            Some(b'0'..=b'9') => (Kind::Number, number_len(rest)),
            Some(&byte) if is_word_byte(byte) => word_or_raw_string(rest),
            Some(b'{') if self.is_template => template_part(rest).unwrap_or((Kind::Punct, 1)),
            Some(_) => (Kind::Punct, punct_len(rest)),
        };
        let at = self.at;
        self.at += len;
        self.line_start = false;
        Some(Token {
            text: &self.text[at..self.at],
            at,
            kind,
            guards: Guards::default(),
        })
    }
}
