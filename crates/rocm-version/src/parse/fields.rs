//! Versions spread over `*_VERSION_MAJOR`, `_MINOR` and `_PATCH`, in headers and version files.

use super::number::{integer, narrow};
use super::{Kind, Version};
use crate::{HipVersion, ParseError, ReleaseLine, RocmVersion};

/// The first value that each name is given.
#[derive(Clone, Copy, Default)]
struct Fields<'a> {
    major: Option<u64>,
    minor: Option<u64>,
    patch: Option<u64>,
    commit: &'a [u8],
}

/// `None` if the text sets no major version.
pub(super) fn parse(text: &[u8], prefer: Option<Kind>) -> Option<Result<Version, ParseError>> {
    // Unlike the loop below, this looks at a word at a time.
    if !text.contains(&b'V') {
        return None;
    }
    let (mut rocm, mut hip) = (Fields::default(), Fields::default());
    let mut rest = text;
    while let Some(at) = rest.iter().position(|&byte| byte == b'V') {
        let (before, from) = rest.split_at(at);
        rest = &from[1..];
        let Some(name) = from.strip_prefix(b"VERSION_") else {
            continue;
        };
        let fields = match before {
            [.., b'R', b'O', b'C', b'M', b'_'] if starts_word(before, 5) => &mut rocm,
            [.., b'H', b'I', b'P', b'_'] if starts_word(before, 4) => &mut hip,
            _ => continue,
        };
        let (slot, after) = match name {
            [b'M', b'A', b'J', b'O', b'R', after @ ..] => (&mut fields.major, after),
            [b'M', b'I', b'N', b'O', b'R', after @ ..] => (&mut fields.minor, after),
            [b'P', b'A', b'T', b'C', b'H', after @ ..] => (&mut fields.patch, after),
            _ => {
                if let Some(after) = name
                    .strip_prefix(b"GITHASH")
                    .filter(|_| fields.commit.is_empty())
                {
                    fields.commit = value(after);
                }
                continue;
            }
        };
        if let Some((number, after)) = integer(value(after)) {
            slot.get_or_insert(number);
            rest = after;
        }
    }
    match (rocm.major, hip.major) {
        (Some(major), None) => Some(rocm.rocm(major)),
        (Some(major), Some(_)) if prefer != Some(Kind::Hip) => Some(rocm.rocm(major)),
        (_, major) => major.map(|major| hip.hip(major)),
    }
}

/// Whether the last `len` bytes of `text` are not the tail of a longer name.
fn starts_word(text: &[u8], len: usize) -> bool {
    text[..text.len() - len]
        .last()
        .is_none_or(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
}

/// Skips what stands between a name and its value. HIP's `VERSION` file has a line break there.
fn value(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii_start();
    let text = text.strip_prefix(b"=").unwrap_or(text).trim_ascii_start();
    text.strip_prefix(b"\"")
        .or_else(|| text.strip_prefix(b"'"))
        .unwrap_or(text)
}

impl Fields<'_> {
    fn line(self, major: u64) -> Result<(u16, u16), ParseError> {
        let major = narrow(major)?;
        Ok((
            major,
            narrow(self.minor.ok_or(ParseError::MajorOnly(major))?)?,
        ))
    }

    fn rocm(self, major: u64) -> Result<Version, ParseError> {
        let (major, minor) = self.line(major)?;
        Ok(Version::Rocm(match self.patch {
            Some(patch) => RocmVersion::new(major, minor, narrow(patch)?),
            None => ReleaseLine::new(major, minor).version(),
        }))
    }

    fn hip(self, major: u64) -> Result<Version, ParseError> {
        let (major, minor) = self.line(major)?;
        Ok(Version::Hip(match self.patch {
            Some(patch) => HipVersion::new(major, minor, narrow(patch)?).with_commit(self.commit),
            None => HipVersion::without_patch(major, minor),
        }))
    }
}
