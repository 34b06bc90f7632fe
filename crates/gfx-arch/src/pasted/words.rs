//! A line as words, each with the punctuation before it.

#[derive(Clone, Copy, Default)]
pub(super) struct Word<'a> {
    /// ASCII letters and digits.
    pub(super) text: &'a str,
    /// What stands between the word before and this one.
    pub(super) gap: &'a str,
    /// The line from this word on.
    pub(super) rest: &'a str,
}

impl Word<'_> {
    pub(super) fn after(&self) -> &str {
        &self.rest[self.text.len()..]
    }

    /// Whether it may go on with a name, as the `XT` of `RX 7900 XT` and `RX-7900-XT` does.
    pub(super) fn is_joined(&self) -> bool {
        !self.text.is_empty() && self.gap.bytes().all(|it| b" -_+".contains(&it))
    }

    /// Its value, if it is that many hexadecimal digits, with or without `0x`.
    pub(super) fn hex(&self, digits: usize) -> Option<u16> {
        hex(self.text, digits)
    }
}

pub(super) fn hex(text: &str, digits: usize) -> Option<u16> {
    let text = text
        .strip_prefix("0x")
        .or(text.strip_prefix("0X"))
        .unwrap_or(text);
    (text.len() == digits).then(|| u16::from_str_radix(text, 16).ok())?
}

/// `line` in lower-case ASCII, without trade marks, and with plain blanks and dashes.
pub(super) fn plain(line: &str) -> String {
    let plain = line.chars().filter_map(|c| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        _ if c.is_ascii_graphic() => Some(c.to_ascii_lowercase()),
        _ => Some(' '),
    });
    String::from_iter(plain)
        .replace("(tm)", " ")
        .replace("(r)", " ")
}

pub(super) fn split(mut line: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    while let Some(start) = line.find(|c: char| c.is_ascii_alphanumeric()) {
        let (gap, rest) = line.split_at(start);
        line = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let text = &rest[..rest.len() - line.len()];
        words.push(Word { text, gap, rest });
    }
    words
}
