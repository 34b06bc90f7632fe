//! Reading versions out of text.
//!
//! Text is tried in this order: a version on its own, the macros of a header or version file, and a
//! version behind a label such as `rocm` or `HIP version:`. Nothing here allocates.

mod fields;
mod labelled;
mod number;

use std::cmp::Ordering;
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

    /// Each way in which it may stand to `other`. A HIP build stands to a ROCm version as the
    /// releases that it can come from do, so there may be several ways, or none that is known.
    #[doc(hidden)]
    pub fn orders(self, other: Self) -> Vec<Ordering> {
        match (self, other) {
            (Self::Rocm(a), Self::Rocm(b)) => vec![a.cmp(&b)],
            (Self::Hip(a), Self::Hip(b)) => vec![a.cmp(&b)],
            (Self::Rocm(_), Self::Hip(_)) => {
                other.orders(self).iter().map(|it| it.reverse()).collect()
            }
            (Self::Hip(hip), Self::Rocm(rocm)) => {
                let origin = hip.origin();
                let mut from: Vec<_> = origin.releases().map(|it| it.version()).collect();
                if from.is_empty() {
                    from.extend(origin.lines().iter().map(|it| it.version()));
                }
                if from.is_empty() && hip.is_newer_than_known() && !rocm.is_newer_than_known() {
                    return vec![Ordering::Greater];
                }
                from.iter().map(|it| it.cmp(&rocm)).collect()
            }
        }
    }

    fn kind(self) -> Kind {
        match self {
            Self::Rocm(_) => Kind::Rocm,
            Self::Hip(_) => Kind::Hip,
        }
    }
}

impl RocmVersion {
    /// The one release that a person means by `text`, which may give a HIP version.
    #[doc(hidden)]
    pub fn meant_by(text: &str) -> Result<Self, String> {
        // Where a tool prints both versions, ROCm's is the more exact.
        let version = match (text.parse::<Self>(), text.parse::<Version>()) {
            (Ok(rocm), _) if rocm.status() != crate::Status::NeverExisted => return Ok(rocm),
            (_, Ok(version)) => version,
            (stated, Err(_)) => return stated.map_err(|error| error.to_string()),
        };
        let lines: Vec<_> = version.lines().iter().map(ToString::to_string).collect();
        version.release().ok_or_else(|| match lines.join(" or ") {
            none if none.is_empty() => {
                format!("no known ROCm release has {version}; give the release's own number")
            }
            lines => format!("{version} could be ROCm {lines}; give one of them"),
        })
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
