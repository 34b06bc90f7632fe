//! ROCm and HIP versions.

use std::mem::MaybeUninit;

use rocm_version::{HipVersion, Version};

use self::rocmkit_version_kind::*;
use crate::call::{answer, invalid, rocmkit_status};
use crate::text::Text;

/// Whose version it is. The two differ: ROCm 10.0 ships HIP 7.15.
#[repr(C)]
pub enum rocmkit_version_kind {
    /// A ROCm release, such as 7.2.4.
    ROCMKIT_VERSION_ROCM = 0,
    /// A HIP build, such as 7.2.53211.
    ROCMKIT_VERSION_HIP = 1,
}

/// A ROCm or HIP version.
#[repr(C)]
pub struct rocmkit_version {
    /// Whose version it is.
    kind: rocmkit_version_kind,
    /// The first number.
    major: u32,
    /// The second number.
    minor: u32,
    /// The third number; 0 if it was not given.
    patch: u32,
    /// The first number of the ROCm release that it means; 0 if it can mean several, or none.
    rocm_major: u32,
    /// That release's second number.
    rocm_minor: u32,
    /// Whether it came after this library's tables.
    newer_than_known: bool,
}

impl From<Version> for rocmkit_version {
    fn from(version: Version) -> Self {
        let (kind, major, minor, patch, newer_than_known) = match version {
            Version::Rocm(it) => (
                ROCMKIT_VERSION_ROCM,
                it.major(),
                it.minor(),
                it.patch().map(u32::from),
                it.is_newer_than_known(),
            ),
            Version::Hip(it) => (
                ROCMKIT_VERSION_HIP,
                it.major(),
                it.minor(),
                it.patch(),
                it.is_newer_than_known(),
            ),
        };
        let (rocm_major, rocm_minor) = match version.lines()[..] {
            [only] => (only.major().into(), only.minor().into()),
            _ => (0, 0),
        };
        Self {
            kind,
            major: major.into(),
            minor: minor.into(),
            patch: patch.unwrap_or(0),
            rocm_major,
            rocm_minor,
            newer_than_known,
        }
    }
}

/// Reads a ROCm or HIP version, such as "7.2.4" or "6.4.43484-123eb5128".
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_version_parse(
    text: Text,
    result: Option<&mut MaybeUninit<rocmkit_version>>,
) -> rocmkit_status {
    answer(result, || Ok(text.parse::<Version>("text")?.into()))
}

/// Reads `HIP_VERSION`, or the number that `hipRuntimeGetVersion` gives, such as 60443484.
#[unsafe(no_mangle)]
pub extern "C" fn rocmkit_version_from_hip_int(
    number: i64,
    result: Option<&mut MaybeUninit<rocmkit_version>>,
) -> rocmkit_status {
    answer(result, || {
        let hip = number.to_string().parse::<HipVersion>();
        let hip = hip.map_err(|why| invalid(format_args!("{number} is no HIP version: {why}")))?;
        Ok(Version::Hip(hip).into())
    })
}
