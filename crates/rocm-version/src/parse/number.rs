//! Dotted numbers, their suffixes, and the integer encodings.

use super::{Kind, Version, strip_prefix};
use crate::{HipVersion, ParseError, Prerelease, ReleaseLine, RocmVersion};

/// ROCm's patch numbers stay below this; HIP's build numbers lie above it.
const FIRST_BUILD_NUMBER: u64 = 100;
/// The amdgpu driver's own numbering starts here (30.10 came with ROCm 7.0; Radeon Software uses years).
const FIRST_DRIVER_MAJOR: u64 = 20;

/// The last line whose libraries end in their release's number.
const LAST_STAMPED: ReleaseLine = ReleaseLine::new(7, 2);
/// Ends of Linux kernel versions, whose numbers overlap ROCm's.
const KERNEL_FLAVOURS: [&str; 4] = ["-generic", "-amd64", "-oem", "-azure"];

/// Numbers with dots between them, of which the first three and the last are kept, and the text after them.
#[derive(Clone, Copy)]
pub(super) struct Dotted<'a> {
    numbers: [u64; 4],
    len: usize,
    pub(super) rest: &'a [u8],
}

/// The leading decimal number, which saturates, and the text after it.
#[inline]
pub(super) fn integer(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0_u64;
    let mut rest = text;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        value = value
            .saturating_mul(10)
            .saturating_add(u64::from(digit - b'0'));
        rest = tail;
    }
    (rest.len() < text.len()).then_some((value, rest))
}

impl<'a> Dotted<'a> {
    #[inline]
    pub(super) fn read(text: &'a [u8]) -> Option<Self> {
        let (first, rest) = integer(text)?;
        let mut dotted = Self {
            numbers: [first, 0, 0, 0],
            len: 1,
            rest,
        };
        while let Some((number, rest)) = dotted.rest.strip_prefix(b".").and_then(integer) {
            dotted.len = (dotted.len + 1).min(4);
            dotted.numbers[dotted.len - 1] = number;
            dotted.rest = rest;
        }
        Some(dotted)
    }

    pub(super) fn numbers(&self) -> &[u64] {
        &self.numbers[..self.len]
    }

    /// The release that AMD's packages and libraries carry as their last number: `1.7.0.60401`.
    pub(super) fn stamped_release(&self) -> Option<RocmVersion> {
        match *self.numbers() {
            [_, _, _, stamp] => rocm_integer(stamp),
            // `amdgpu-install_6.3.60300`, `libamdhip64.so.6.2.60204`
            [major, minor, stamp] => rocm_integer(stamp).filter(|rocm| {
                // Later HIP builds encode a date there, which could look alike.
                rocm.line() <= LAST_STAMPED
                    && u64::from(rocm.major()) == major
                    && u64::from(rocm.minor()) == minor
            }),
            _ => None,
        }
    }

    /// Reads the numbers as the `expected` kind, unless they can only be the other one.
    pub(super) fn version(&self, expected: Option<Kind>) -> Result<Version, ParseError> {
        let (major, minor, patch) = match *self.numbers() {
            [number] => return encoded(number, expected),
            [major, minor] => (major, minor, None),
            [major, minor, patch, ..] => (major, minor, Some(patch)),
            [] => return Err(ParseError::NoVersion),
        };
        let is_build = patch.is_some_and(|patch| patch >= FIRST_BUILD_NUMBER);
        // `hip-runtime-amd 6.2.41134.60204` gives both.
        let wants_build = expected == Some(Kind::Hip) && is_build && self.len == 4;
        if let Some(rocm) = self.stamped_release().filter(|_| !wants_build) {
            return Ok(Version::Rocm(rocm));
        }
        let (major, minor) = (narrow(major)?, narrow(minor)?);
        if is_build || expected == Some(Kind::Hip) {
            let hip = match patch {
                Some(patch) => HipVersion::new(major, minor, narrow(patch)?),
                None => HipVersion::without_patch(major, minor),
            };
            return Ok(Version::Hip(
                hip.with_commit(self.rest.strip_prefix(b"-").unwrap_or_default()),
            ));
        }
        let rocm = match patch {
            Some(patch) => RocmVersion::new(major, minor, narrow(patch)?),
            None => ReleaseLine::new(major, minor).version(),
        };
        Ok(Version::Rocm(
            prerelease(self.rest).map_or(rocm, |(pre, _)| rocm.with_prerelease(pre)),
        ))
    }
}

pub(super) fn narrow<T: TryFrom<u64>>(number: u64) -> Result<T, ParseError> {
    T::try_from(number).map_err(|_| ParseError::TooLarge)
}

/// Reads text that is a version and nothing else. With no label to go by, it is strict.
pub(super) fn alone(text: &[u8], prefer: Option<Kind>) -> Result<Version, ParseError> {
    // A deb or rpm epoch.
    let text = match text {
        [b'0'..=b'9', b':', rest @ ..] => rest,
        _ => text,
    };
    let dotted = Dotted::read(text).ok_or(ParseError::NoVersion)?;
    if dotted.len == 1 && !dotted.rest.is_empty() {
        return Err(ParseError::NoVersion);
    }

    if dotted.len > 1 && dotted.stamped_release().is_none() {
        match *dotted.numbers() {
            [0..3, ..] => return Err(ParseError::OtherSoftware),
            [major, ..] if (FIRST_DRIVER_MAJOR..100).contains(&major) => {
                return Err(ParseError::Driver);
            }
            [(100..), ..] | [_, (100..), ..] => return Err(ParseError::OtherSoftware),
            // `7.1.9.31600000`, as amd-smi prints the driver
            [_, _, _, (1_000_000..)] => return Err(ParseError::Driver),
            _ => {}
        }
    }
    if dotted.rest.starts_with(b"-")
        && KERNEL_FLAVOURS
            .iter()
            .any(|flavour| dotted.rest.ends_with(flavour.as_bytes()))
    {
        return Err(ParseError::Kernel);
    }
    let after_prerelease = prerelease(dotted.rest).map(|(_, rest)| rest);
    if !is_package_suffix(after_prerelease.unwrap_or(dotted.rest)) {
        return Err(ParseError::Suffix);
    }
    let prefer = if after_prerelease.is_some() {
        Some(Kind::Rocm)
    } else {
        prefer
    };
    match dotted.version(prefer)? {
        // A number that no release had: 7.3 and 7.16 are HIP's, and 6.10.5 is a kernel's or its driver's.
        Version::Rocm(rocm) if prefer.is_none() && rocm.line().never_existed() => {
            let hip = HipVersion::without_patch(rocm.major(), rocm.minor());
            match (hip.origin().lines().is_empty(), rocm.patch()) {
                (false, None) => Ok(Version::Hip(hip)),
                (true, _) if rocm.major() < 7 => Err(ParseError::Kernel),
                _ => Ok(Version::Rocm(rocm)),
            }
        }
        version => Ok(version),
    }
}

/// Refuses numbers that no label can make a version of that kind. Printed alone, as in a stored
/// file, they would not read back.
pub(super) fn plausible(version: Version) -> Result<Version, ParseError> {
    let (major, minor, is_of_its_kind) = match version {
        Version::Rocm(rocm) => {
            let is_build = rocm
                .patch()
                .is_some_and(|it| u64::from(it) >= FIRST_BUILD_NUMBER);
            (rocm.major(), rocm.minor(), !is_build)
        }
        Version::Hip(hip) => {
            let numbers = [
                hip.major().into(),
                hip.minor().into(),
                hip.patch().unwrap_or(0).into(),
                0,
            ];
            let dotted = Dotted {
                numbers,
                len: 3,
                rest: &[],
            };
            (hip.major(), hip.minor(), dotted.stamped_release().is_none())
        }
    };
    match (u64::from(major), minor) {
        (FIRST_DRIVER_MAJOR..100, _) => Err(ParseError::Driver),
        (3..FIRST_DRIVER_MAJOR, ..100) if is_of_its_kind => Ok(version),
        _ => Err(ParseError::OtherSoftware),
    }
}

/// Whether `text` is what packagers put after a version: `-83~22.04`, `+dfsg-1`, `.43`, a commit.
fn is_package_suffix(text: &[u8]) -> bool {
    let starts_well = match text {
        [] | [b'-' | b'~' | b'_', ..] | [b'.', b'0'..=b'9', ..] | [b'.', b'x' | b'*'] => true,
        // `3.4.0+cu128` is another project's version.
        [b'+', local @ ..] => ![&b"cu"[..], b"xpu", b"cpu"]
            .iter()
            .any(|other| local.starts_with(other)),
        _ => text.starts_with(b".post"),
    };
    starts_well
        && text.iter().enumerate().all(|(at, byte)| match byte {
            // So is `3.4.0+rocm6.4`, with ours behind it.
            b'r' | b'R' => strip_prefix(&text[at..], "rocm").is_none(),
            _ => {
                byte.is_ascii_alphanumeric()
                    || matches!(byte, b'-' | b'+' | b'.' | b'~' | b'_' | b'*')
            }
        })
}

/// Reads the wheel, deb and rpm spellings of a pre-release
/// (ROCm/TheRock docs/packaging/versioning.md@89553ce37).
fn prerelease(text: &[u8]) -> Option<(Prerelease, &[u8])> {
    let (separator, text) = match text {
        [] => return None,
        [separator @ (b'~' | b'-' | b'.' | b'_'), rest @ ..] => (Some(*separator), rest),
        _ => (None, text),
    };
    if let Some(rest) = strip_prefix(text, "rc").or_else(|| strip_prefix(text, "pre")) {
        let (number, rest) = integer(rest.strip_prefix(b".").unwrap_or(rest))?;
        return Some((Prerelease::Candidate(narrow(number).ok()?), rest));
    }
    if let Some(rest) = strip_prefix(text, "dev") {
        return match date(rest) {
            Some((date, rest)) => Some((Prerelease::Dev { date: Some(date) }, rest)),
            None => Some((Prerelease::Dev { date: None }, integer(rest)?.1)),
        };
    }
    let (day, rest) = date(if separator == Some(b'~') {
        text
    } else {
        strip_prefix(text, "a")?
    })?;
    if let Some(commit) = rest.strip_prefix(b"g") {
        let digits = commit
            .iter()
            .take_while(|byte| byte.is_ascii_hexdigit())
            .count();
        return Some((Prerelease::Dev { date: Some(day) }, &commit[digits..]));
    }
    Some(
        match rest
            .get(1..)
            .and_then(|rest| strip_prefix(rest, "bkc."))
            .and_then(date)
        {
            Some((bkc, rest)) => (
                Prerelease::Nightly {
                    date: day,
                    bkc: Some(bkc),
                },
                rest,
            ),
            None => (
                Prerelease::Nightly {
                    date: day,
                    bkc: None,
                },
                rest,
            ),
        },
    )
}

fn date(text: &[u8]) -> Option<(u32, &[u8])> {
    let (number, rest) = integer(text)?;
    is_date(number).then_some((number as u32, rest))
}

/// Whether `number` reads as `YYYYMMDD`.
pub(super) fn is_date(number: u64) -> bool {
    (2015..2100).contains(&(number / 10_000))
        && (1..=12).contains(&(number / 100 % 100))
        && (1..=31).contains(&(number % 100))
}

/// `major * 10000 + minor * 100 + patch`.
pub(super) fn rocm_integer(number: u64) -> Option<RocmVersion> {
    (30_000..FIRST_DRIVER_MAJOR * 10_000)
        .contains(&number)
        .then(|| {
            RocmVersion::new(
                (number / 10_000) as u16,
                (number / 100 % 100) as u16,
                (number % 100) as u16,
            )
        })
}

/// Reads a version that is written as one integer.
fn encoded(number: u64, expected: Option<Kind>) -> Result<Version, ParseError> {
    if let Some(rocm) = rocm_integer(number) {
        return if rocm.line().never_existed() {
            Err(ParseError::Ambiguous)
        } else {
            Ok(Version::Rocm(rocm))
        };
    }
    let (major, minor) = match number {
        3..FIRST_DRIVER_MAJOR => return Err(ParseError::MajorOnly(number as u16)),
        // HIP_VERSION: major * 10^7 + minor * 10^5 + patch
        30_000_000..200_000_000 => (number / 10_000_000, number / 100_000 % 100),
        // Composable Kernel's hip_VERSION_FLAT has three digits for the minor number.
        300_000_000..2_000_000_000 => (number / 100_000_000, number / 100_000 % 1000),
        _ if is_date(number) => return Err(ParseError::BuildDate),
        2_000_000_000.. => return Err(ParseError::TooLarge),
        _ => return Err(ParseError::Ambiguous),
    };
    if minor >= 100 {
        return Err(ParseError::Ambiguous);
    }
    let patch = number % 100_000;
    // hip-python writes ROCm's version in HIP's encoding.
    Ok(
        if patch < FIRST_BUILD_NUMBER && expected != Some(Kind::Hip) {
            Version::Rocm(RocmVersion::new(major as u16, minor as u16, patch as u16))
        } else {
            Version::Hip(HipVersion::new(major as u16, minor as u16, patch as u32))
        },
    )
}
