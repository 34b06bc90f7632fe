//! ROCm and HIP versions: alone, behind a label, and in headers and version files.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use rocm_version::{HipVersion, ReleaseLine, RocmVersion, Version};

/// Parses `text`, and holds what is read to be printed in a form that reads the same.
fn round_trip<T: FromStr + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    assert_eq!(format!("{value:#}").parse().ok().as_ref(), Some(&value));
    Some(value)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = rocm_version::decode(data);
    round_trip::<ReleaseLine>(&text);
    if let Some(rocm) = round_trip::<RocmVersion>(&text) {
        assert!(rocm.without_prerelease() >= rocm);
        assert!(rocm.release().is_none() || !rocm.is_newer_than_known());
    }
    if let Some(hip) = round_trip::<HipVersion>(&text) {
        let origin = hip.origin();
        assert!(origin.line().is_none_or(|it| origin.lines().contains(&it)));
    }
    if let Some(version) = round_trip::<Version>(&text) {
        drop(version.lines());
        assert_eq!(format!(" {text}\r\n").parse(), Ok(version));
    }
    if let Err(error) = text.parse::<Version>() {
        assert!(!error.to_string().is_empty());
    }
});
