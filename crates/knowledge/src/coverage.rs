//! Which GPUs each release's kernel libraries are built for.

use std::fmt;

use gfx_arch::{Setting, TargetId};
use rocm_version::{ReleaseLine, RocmVersion};
use serde::Serialize;

use super::fact::tabled;
use super::tables::coverage::{
    AOTRITON, COMPOSABLE_KERNEL, HIPBLASLT, ROCBLAS, ROCBLAS_WITHOUT_XNACK, ROCWMMA,
};
use super::{Answer, Basis, Fact, Os, Span, Support, Tier, lists};

/// A library whose kernels exist only for some GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Component {
    /// rocBLAS, by its Tensile files.
    Rocblas,
    /// hipBLASLt, by its Tensile files.
    Hipblaslt,
    /// Composable Kernel, by its default build.
    ComposableKernel,
    /// rocWMMA, by its default build.
    Rocwmma,
    /// AOTriton, which comes with PyTorch: the newest version that has binaries for the release.
    Aotriton,
}

pub(crate) struct CoverageRow {
    pub(crate) span: Span,
    pub(crate) covered: &'static str,
    /// Processors for which the sources disagree or are silent.
    pub(crate) unsure: &'static str,
    pub(crate) basis: Basis,
    pub(crate) source: &'static str,
}

impl Component {
    /// Every component, in the order of the support matrix.
    pub const ALL: &[Self] = &[
        Self::Rocblas,
        Self::Hipblaslt,
        Self::ComposableKernel,
        Self::Rocwmma,
        Self::Aotriton,
    ];

    /// Its name as AMD writes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rocblas => "rocBLAS",
            Self::Hipblaslt => "hipBLASLt",
            Self::ComposableKernel => "Composable Kernel",
            Self::Rocwmma => "rocWMMA",
            Self::Aotriton => "AOTriton",
        }
    }

    /// The variable that makes it load its kernel files from another folder, if it has such files.
    pub const fn folder_variable(self) -> Option<&'static str> {
        match self {
            Self::Rocblas => Some("ROCBLAS_TENSILE_LIBPATH"),
            Self::Hipblaslt => Some("HIPBLASLT_TENSILE_LIBPATH"),
            _ => None,
        }
    }

    /// Whether AMD's build of it for `rocm` has kernels for `processor`.
    ///
    /// Releases built by TheRock ship kernels in a package per target, so an install may hold fewer.
    pub fn covers(self, processor: &str, rocm: RocmVersion, os: Os) -> Fact {
        let rocm = match tabled(rocm) {
            Ok(rocm) => rocm,
            Err(why) => return Fact::unknown(why),
        };
        if os == Os::Windows {
            let support = Support::of(processor, rocm, os);
            return match (self, support.tier(), support.source()) {
                (Self::Rocblas, Tier::Supported, Some(source)) => Fact::new(
                    Answer::Yes,
                    Basis::Derived,
                    "AMD supports this GPU on Windows",
                    source,
                ),
                _ => Fact::unknown("the tables of kernel files are for Linux"),
            };
        }
        let Some(row) = self.row(rocm) else {
            return Fact::unknown("no list of its targets is known for this release");
        };
        if lists(row.covered, processor) {
            Fact::new(Answer::Yes, row.basis, "", row.source)
        } else if lists(row.unsure, processor) {
            Fact::new(
                Answer::Unknown,
                row.basis,
                "it can be built for this GPU, but was not seen in this release",
                row.source,
            )
        } else {
            Fact::new(Answer::No, row.basis, "", row.source)
        }
    }

    /// The same for a device, whose features may be set otherwise than the build's.
    pub fn covers_device(self, device: TargetId, rocm: RocmVersion, os: Os) -> Fact {
        let (processor, row) = (device.processor(), &ROCBLAS_WITHOUT_XNACK);
        let fact = self.covers(processor.as_str(), rocm, os);
        let is_in_doubt = fact.is_yes()
            && self == Self::Rocblas
            && device.xnack() == Setting::On
            && lists(row.unsure, processor.as_str())
            && tabled(rocm).is_ok_and(|rocm| row.span.touches(rocm));
        if is_in_doubt {
            let why = "its default build has this GPU only as xnack-";
            return Fact::new(Answer::Unknown, row.basis, why, row.source);
        }
        fact
    }

    /// The release lines in which it is known to cover `processor`.
    pub fn lines_covering(self, processor: &str, os: Os) -> Vec<ReleaseLine> {
        super::lines_where(|rocm| self.covers(processor, rocm, os).is_yes())
    }

    /// The processors that it is known to cover in `rocm` on Linux.
    pub fn processors(self, rocm: RocmVersion) -> impl Iterator<Item = &'static str> {
        let row = tabled(rocm).ok().and_then(|rocm| self.row(rocm));
        row.into_iter()
            .flat_map(|row| row.covered.split_whitespace())
    }

    pub(crate) const fn rows(self) -> &'static [CoverageRow] {
        match self {
            Self::Rocblas => ROCBLAS,
            Self::Hipblaslt => HIPBLASLT,
            Self::ComposableKernel => COMPOSABLE_KERNEL,
            Self::Rocwmma => ROCWMMA,
            Self::Aotriton => AOTRITON,
        }
    }

    fn row(self, rocm: RocmVersion) -> Option<&'static CoverageRow> {
        self.rows().iter().find(|row| row.span.touches(rocm))
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
