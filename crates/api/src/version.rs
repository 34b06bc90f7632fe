//! `rocmkit rocm STRING`.

use rocm_version::{Release, Version};
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::{Answer, Outcome, texts};
use crate::error::{Error, Result};

/// How much of a refused string an error repeats.
const MAX_QUOTED_CHARS: usize = 80;

/// Which ROCm a version string means.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct VersionMeaning {
    /// The version that the string holds.
    #[serde(skip)]
    pub parsed: Version,
    /// `rocm` or `hip`.
    #[doc(hidden)]
    pub kind: &'static str,
    #[doc(hidden)]
    pub major: u16,
    #[doc(hidden)]
    pub minor: u16,
    #[doc(hidden)]
    pub patch: Option<u32>,
    #[doc(hidden)]
    pub version: String,
    /// The ROCm releases that it can mean, such as `7.13`.
    #[doc(hidden)]
    pub releases: Vec<String>,
    /// The listed releases that have this very version, such as `7.2.0`.
    exact_releases: Vec<String>,
    prerelease: bool,
    #[doc(hidden)]
    pub newer_than_known: bool,
    /// Of a ROCm version, the HIP that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    hip: Option<Option<String>>,
    /// Of a HIP version, the commit that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<Option<String>>,
}

/// Tells which ROCm a version, file name, package name or tool's output means.
pub fn version(text: &str) -> Result<Answer<VersionMeaning>> {
    let parsed: Version = text.parse().map_err(|error| {
        let start: String = text.trim().chars().take(MAX_QUOTED_CHARS).collect();
        Error::Argument(format!(
            "cannot read `{start}` as a ROCm or HIP version: {error}"
        ))
    })?;
    Ok(Answer::new(Outcome::Yes, VersionMeaning::of(parsed)))
}

impl VersionMeaning {
    #[doc(hidden)]
    pub fn of(parsed: Version) -> Self {
        let releases = texts(parsed.lines());
        match parsed {
            Version::Rocm(rocm) => Self {
                parsed,
                kind: "rocm",
                major: rocm.major(),
                minor: rocm.minor(),
                patch: rocm.patch().map(u32::from),
                version: rocm.to_string(),
                releases,
                exact_releases: texts(rocm.release().map(Release::version)),
                prerelease: rocm.prerelease().is_some(),
                newer_than_known: rocm.is_newer_than_known(),
                hip: Some(rocm.hip().map(|hip| hip.to_string())),
                commit: None,
            },
            Version::Hip(hip) => Self {
                parsed,
                kind: "hip",
                major: hip.major(),
                minor: hip.minor(),
                patch: hip.patch(),
                version: hip.to_string(),
                releases,
                exact_releases: texts(hip.origin().releases().map(Release::version)),
                prerelease: hip.origin().is_nightly(),
                newer_than_known: hip.is_newer_than_known(),
                hip: None,
                commit: Some(hip.commit().map(|it| it.to_string())),
            },
        }
    }
}
