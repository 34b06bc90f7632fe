//! Reading versions out of text.
//!
//! Text is tried in this order: a version on its own, the macros of a header or version file, and a
//! version behind a label such as `rocm` or `HIP version:`. Nothing here allocates.

mod fields;
mod labelled;
mod number;

use std::fmt;
use std::str::FromStr;

use crate::{HipVersion, ParseError, ReleaseLine, RocmVersion};

/// A version of either kind, for text that may hold one or the other. There will be no third.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// A ROCm release.
    Rocm(RocmVersion),
    /// A HIP build.
    Hip(HipVersion),
}

/// Which kind of version a label, or the caller, leads us to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Rocm,
    Hip,
}

impl Version {
    /// The ROCm release lines that it can mean, the likeliest first.
    ///
    /// A number that AMD skipped means none. One beyond the table means itself if it is ROCm's, and
    /// none if it is HIP's.
    pub fn lines(self) -> Vec<ReleaseLine> {
        match self {
            Self::Rocm(rocm) if rocm.status() == crate::Status::NeverExisted => Vec::new(),
            Self::Rocm(rocm) => vec![rocm.known_line().unwrap_or(rocm.line())],
            Self::Hip(hip) => hip.origin().lines().to_vec(),
        }
    }

    /// The ROCm release that it means, if it can mean only one line.
    ///
    /// A HIP build that several patch releases share gives their line.
    ///
    /// ```
    /// # use rocm_version::Version;
    /// let release = |text: &str| Some(text.parse::<Version>().ok()?.release()?.to_string());
    /// assert_eq!(release("7.1.25424").as_deref(), Some("7.1.0"));
    /// assert_eq!(release("6.4.43484").as_deref(), Some("6.4"));
    /// assert_eq!(release("HIP 7.2"), None);
    /// ```
    pub fn release(self) -> Option<RocmVersion> {
        let origin = match self {
            Self::Rocm(rocm) => return Some(rocm),
            Self::Hip(hip) => hip.origin(),
        };
        let mut releases = origin.releases();
        match (releases.next(), releases.next()) {
            (Some(only), None) => Some(only.version()),
            _ => origin.line().map(RocmVersion::from),
        }
    }

    fn kind(self) -> Kind {
        match self {
            Self::Rocm(_) => Kind::Rocm,
            Self::Hip(_) => Kind::Hip,
        }
    }
}

/// Reads `text`. Where it holds both kinds, or a number that could be either, `prefer` decides.
fn parse(text: &str, prefer: Option<Kind>) -> Result<Version, ParseError> {
    find(text, prefer).and_then(number::plausible)
}

fn find(text: &str, prefer: Option<Kind>) -> Result<Version, ParseError> {
    let text = text
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '"' | '\''))
        .as_bytes();
    let unprefixed = match text {
        [] => return Err(ParseError::Empty),
        [b'v' | b'V', rest @ ..] => rest.trim_ascii_start(),
        _ => text,
    };
    let alone = number::alone(unprefixed, prefer);
    if alone.is_ok() {
        return alone;
    }
    if let Some(version) = fields::parse(text, prefer) {
        return version;
    }
    match labelled::parse(text, prefer) {
        Err(ParseError::NoVersion | ParseError::OtherSoftware)
            if alone != Err(ParseError::NoVersion) =>
        {
            alone
        }
        labelled => labelled,
    }
}

impl FromStr for Version {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text, None)
    }
}

impl FromStr for RocmVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match parse(text, Some(Kind::Rocm))? {
            Version::Rocm(rocm) => Ok(rocm),
            Version::Hip(hip) => Err(ParseError::IsHip(hip)),
        }
    }
}

impl FromStr for HipVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match parse(text, Some(Kind::Hip))? {
            Version::Hip(hip) => Ok(hip),
            Version::Rocm(rocm) => Err(ParseError::IsRocm(rocm)),
        }
    }
}

impl FromStr for ReleaseLine {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.parse().map(RocmVersion::line)
    }
}

/// Prints the kind too: `ROCm 7.2.4`, `HIP 7.2.53211`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rocm(rocm) => write!(f, "ROCm {rocm}"),
            Self::Hip(hip) => write!(f, "HIP {hip}"),
        }
    }
}

/// `text` without `prefix`, which is given in lower case and matches either case.
fn strip_prefix<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}
