//! The text around a hit, with lines that a terminal wrapped put together again.

use rocmkit_compat::Excerpt;

use super::cleaned::{BLANK, INNER_BREAK};
use super::matcher::{Hit, squeeze};

/// How much of the context on each side goes into a window.
const RADIUS: usize = 640;
/// How far, in bytes that count, "near" reaches.
const NEAR: usize = 240;
/// How much of a long line is quoted before and after the hit.
const QUOTED_BEFORE: usize = 100;
const QUOTED_AFTER: usize = 140;
/// Widths at which even a single full line is taken as wrapped.
const USUAL_WIDTHS: [usize; 11] = [40, 50, 60, 64, 70, 72, 79, 80, 100, 120, 132];

/// A log pasted from a web page has no-break spaces.
fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\u{a0}', " ")
}

fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | INNER_BREAK)
}

#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(crate) before: String,
    pub(crate) matched: String,
    pub(crate) after: String,
    /// Where in `after` the hit's line was joined to the next. That it was wrapped there is a guess.
    first_join: Option<usize>,
}

impl Window {
    pub(crate) fn new(text: &[u8], hit: Hit) -> Self {
        let (from, to) = (
            hit.start.saturating_sub(RADIUS),
            text.len().min(hit.end + RADIUS),
        );
        let width = wrap_width(&text[from..to]);
        let (mut column, mut first_join) = (0, None);
        let [before, matched, after] =
            [from..hit.start, hit.start..hit.end, hit.end..to].map(|range| {
                let mut joined = Vec::with_capacity(range.len());
                for at in range {
                    match text[at] {
                        b'\r' if text.get(at + 1) == Some(&b'\n') => {}
                        byte if is_break(byte) => {
                            // A break right after a blanked record ends nothing.
                            if Some(column) != width && (at == 0 || text[at - 1] != BLANK) {
                                joined.push(b'\n');
                            } else if at >= hit.end && first_join.is_none() {
                                first_join = Some(to_text(&joined).len());
                            }
                            column = 0;
                        }
                        byte => {
                            column += usize::from(starts_char(byte));
                            joined.extend((byte != BLANK).then_some(byte));
                        }
                    }
                }
                to_text(&joined)
            });
        Self {
            before,
            matched,
            after,
            first_join,
        }
    }

    /// The text after the hit, up to where a line was joined to it, if one was.
    pub(crate) fn until_join(&self) -> Option<&str> {
        self.after.get(..self.first_join?)
    }

    /// The part of the hit's line before it.
    pub(crate) fn line_before(&self) -> &str {
        self.before.rsplit('\n').next().unwrap_or_default()
    }

    /// The part of the hit's line after it.
    pub(crate) fn line_after(&self) -> &str {
        self.after.split('\n').next().unwrap_or_default()
    }

    pub(crate) fn line(&self) -> String {
        [self.line_before(), &self.matched, self.line_after()].concat()
    }

    /// The last word before the hit, which may be on the line before, without the punctuation around it.
    pub(crate) fn word_before(&self) -> &str {
        self.before
            .trim_end_matches(is_separator)
            .rsplit(is_separator)
            .next()
            .unwrap_or_default()
    }

    /// The same after the hit. Colons inside it are kept, for `gfx90a:xnack-`.
    pub(crate) fn word_after(&self) -> &str {
        let word = self
            .after
            .trim_start_matches(is_separator)
            .split(|c| c != ':' && is_separator(c))
            .next();
        word.unwrap_or_default().trim_end_matches([':', '.'])
    }

    /// Whether any of `strings` stands near the hit, ignoring case, blanks and quotes.
    pub(crate) fn has_near(&self, strings: &[&str]) -> bool {
        let (before, after) = (squeeze(&self.before), squeeze(&self.after));
        let near = [
            &before[before.len().saturating_sub(NEAR)..],
            &squeeze(&self.matched),
            &after[..after.len().min(NEAR)],
        ]
        .concat();
        strings.iter().any(|string| near.contains(&squeeze(string)))
    }
}

/// The hit's line, as far as "near" reaches. It is cheaper than a window, unless the line may be wrapped.
pub(crate) fn line_of(text: &[u8], hit: Hit) -> String {
    let run = |bytes: &mut dyn Iterator<Item = &u8>| {
        bytes.take(NEAR).take_while(|it| !is_break(**it)).count()
    };
    let start = hit.start - run(&mut text[..hit.start].iter().rev());
    let line = &text[start..hit.end + run(&mut text[hit.end..].iter())];
    let above = text[..start].trim_ascii_end();
    let above = &text[above.len() - run(&mut above.iter().rev())..start];
    let is_full = |line: &[u8]| USUAL_WIDTHS.contains(&width(line));
    match [above, line]
        .iter()
        .any(|it| it.split(|&byte| is_break(byte)).any(is_full))
    {
        true => Window::new(text, hit).line(),
        false => to_text(line),
    }
}

/// The hit's line as it stands in the log, shortened if it is long, with the hit marked.
pub(crate) fn excerpt(text: &[u8], hit: Hit) -> Excerpt {
    let shown = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::from(BLANK), "");
    let before = text[..hit.start]
        .rsplit(|&byte| is_break(byte))
        .next()
        .unwrap_or_default();
    let before = shown(&before[before.len().saturating_sub(RADIUS)..]);
    let before = match before.char_indices().nth_back(QUOTED_BEFORE) {
        Some((at, _)) if at > 0 => format!("…{}", &before[at..]),
        _ => before.trim_start().to_owned(),
    };
    let after = text[hit.end..]
        .split(|&byte| is_break(byte))
        .next()
        .unwrap_or_default();
    let after = shown(&after[..after.len().min(RADIUS)]);
    let after = match after.char_indices().nth(QUOTED_AFTER) {
        Some((at, _)) => format!("{}…", &after[..at]),
        None => after.trim_end().to_owned(),
    };
    let matched = Window::new(text, hit)
        .matched
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    Excerpt::new(
        [&*before, &matched, &after].concat(),
        before.len()..before.len() + matched.len(),
    )
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || !c.is_ascii() || ":;,=\"'`()[]".contains(c)
}

fn starts_char(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

fn width(line: &[u8]) -> usize {
    line.iter().filter(|&&byte| starts_char(byte)).count()
}

/// The width at which these lines were wrapped, if they were.
///
/// No line is longer, and it is a usual width or is reached by lines that end differently. Lines that end
/// alike are repeats, or the rows of a table.
fn wrap_width(text: &[u8]) -> Option<usize> {
    let (mut widest, mut first_end, mut ends_differ) = (0, 0, false);
    for line in text.split(|&byte| is_break(byte)) {
        let Some(&last) = line.last().filter(|&&last| last != BLANK) else {
            continue;
        };
        let end = if last.is_ascii_digit() { b'0' } else { last };
        let width = width(line);
        if width > widest {
            (widest, first_end, ends_differ) = (width, end, false);
        }
        ends_differ |= width == widest && end != first_end;
    }
    (USUAL_WIDTHS.contains(&widest) || (widest >= 20 && ends_differ)).then_some(widest)
}
