//! The values of `--gpu` and `--rocm`, for every command that has them.

use std::str::FromStr;

use anyhow::Result;
use gfx_arch::{Gpu, ParseError};
use rocm_version::RocmVersion;

/// One value of `--gpu`: a GPU, a list, or a tool's output.
#[derive(Clone)]
pub(crate) struct Gpus(Vec<Gpu>);

impl Gpus {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Gpu> {
        self.0.iter().copied()
    }
}

impl FromStr for Gpus {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Gpu::parse_list(text).map(Self)
    }
}

/// One value of a `--rocm` that takes several releases, with commas between them.
#[derive(Clone)]
pub(crate) struct Releases(Vec<RocmVersion>);

impl Releases {
    pub(crate) fn iter(&self) -> impl Iterator<Item = RocmVersion> {
        self.0.iter().copied()
    }
}

impl FromStr for Releases {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let list = text.split(',').map(release).collect::<Result<_>>();
        match list {
            // A tool's line may have commas of its own: `ROCm version: (7, 2)`.
            Err(_) if text.contains([':', '(']) => release(text).map(|it| Self(vec![it])),
            _ => list.map(Self),
        }
    }
}

/// The release that `rocmkit rocm` gives for this text.
pub(crate) fn release(text: &str) -> Result<RocmVersion> {
    RocmVersion::meant_by(text).map_err(anyhow::Error::msg)
}
