//! Ranges of releases.

use std::fmt;

use rocm_version::{ReleaseLine, RocmVersion};

use crate::fact::Answer;

type Numbers = (u16, u16, u16);

const OPEN: u16 = u16::MAX;

/// A range of ROCm releases, in version order, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    first: Numbers,
    last: Numbers,
}

/// Reads `6.4`, `6.1-6.3.2`, `7.0-`, `-6.3` or `-` while the tables are compiled.
pub(crate) const fn span(text: &str) -> Span {
    let text = text.as_bytes();
    let mut dash = 0;
    while dash < text.len() && text[dash] != b'-' {
        dash += 1;
    }
    let (first, rest) = text.split_at(dash);
    let last = match rest {
        [_, last @ ..] => last,
        [] => first,
    };
    Span {
        first: numbers(first, 0),
        last: numbers(last, OPEN),
    }
}

const fn numbers(mut text: &[u8], missing: u16) -> Numbers {
    let mut parts = [missing; 3];
    let mut part = 0;
    let mut value = 0;
    while let [byte, rest @ ..] = text {
        if *byte == b'.' {
            (part, value) = (part + 1, 0);
        } else {
            assert!(byte.is_ascii_digit(), "a span is written like 6.1-6.3.2");
            value = value * 10 + (*byte - b'0') as u16;
            parts[part] = value;
        }
        text = rest;
    }
    (parts[0], parts[1], parts[2])
}

impl Span {
    /// Whether `rocm` lies in it. A line without a patch number that lies partly in it is unknown.
    pub fn holds(self, rocm: RocmVersion) -> Answer {
        let (major, minor) = (rocm.major(), rocm.minor());
        let (low, high) = rocm.patch().map_or((0, OPEN), |patch| (patch, patch));
        let (low, high) = ((major, minor, low), (major, minor, high));
        if self.first <= low && high <= self.last {
            Answer::Yes
        } else if high < self.first || self.last < low {
            Answer::No
        } else {
            Answer::Unknown
        }
    }

    /// Whether `rocm`, or any release of the line that it names, lies in it.
    pub fn touches(self, rocm: RocmVersion) -> bool {
        self.holds(rocm) != Answer::No
    }

    pub(crate) fn starts_after(self, rocm: RocmVersion) -> bool {
        (rocm.major(), rocm.minor()) < (self.first.0, self.first.1)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(major, minor, _): Numbers| ReleaseLine::new(major, minor).version();
        let exact = |(major, minor, patch): Numbers| RocmVersion::new(major, minor, patch);
        let last = if self.last.2 == OPEN {
            line(self.last)
        } else {
            exact(self.last)
        };
        let first = if self.first.2 == 0 && self.first != self.last {
            line(self.first)
        } else {
            exact(self.first)
        };
        match (self.first.0, self.last.0) {
            (0, OPEN) => f.write_str("every release"),
            (0, _) => write!(f, "{last} and earlier"),
            (_, OPEN) => write!(f, "{first} and later"),
            _ if first == last => write!(f, "{last}"),
            _ => write!(f, "{first} to {last}"),
        }
    }
}

/// The known release lines for which `test` holds, in version order.
///
/// ```
/// use rocmkit_knowledge::{describe_lines, has_soname, lines_where};
///
/// let lines = lines_where(|rocm| has_soname("libamdhip64.so.6", rocm).is_yes());
/// assert_eq!(describe_lines(&lines), "6.0 to 6.4");
/// ```
pub fn lines_where(mut test: impl FnMut(RocmVersion) -> bool) -> Vec<ReleaseLine> {
    ReleaseLine::all()
        .filter(|line| test(line.version()))
        .collect()
}

/// Sorted `lines` in words, with runs of neighbouring releases joined: `6.0 to 6.4, 7.2`.
pub fn describe_lines(lines: &[ReleaseLine]) -> String {
    let follows =
        |a: &ReleaseLine, b: &ReleaseLine| ReleaseLine::all().find(|line| line > a) == Some(*b);
    let runs: Vec<String> = lines
        .chunk_by(follows)
        .map(|run| match run {
            [first, _, .., last] => format!("{first} to {last}"),
            _ => run
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", "),
        })
        .collect();
    runs.join(", ")
}
