//! Which targets a kernel library exists for.

use std::fmt;

use gfx_arch::{Decision, Feature, Filter, Processor, TargetId, TargetList};
use rocm_version::{ReleaseLine, RocmVersion};

use crate::{Answer, Component, KnownIssue, Os, Phase, Situation, Subject};

/// A kernel library that a build can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Library {
    /// `rocblas`
    Rocblas,
    /// `hipblaslt`
    Hipblaslt,
    /// `ck`: Composable Kernel, by its default build.
    ComposableKernel,
    /// `ck-gemm`: the GEMMs of Composable Kernel that PyTorch builds, which use MFMA.
    CkGemm,
    /// `rocwmma`
    Rocwmma,
    /// `aotriton`
    Aotriton,
}

/// PyTorch's allowlist, each with what is in doubt about it.
/// Source: pytorch/pytorch `aten/src/ATen/Context.cpp`, about 2.9 and at 13da0862 (secondary).
const CK_GEMM: &[(Processor, Option<&str>)] = &[
    (
        Processor::from_static("gfx90a"),
        Some("PyTorch is reported to have dropped it from its CK GEMMs in 2026"),
    ),
    (Processor::from_static("gfx942"), None),
    (Processor::from_static("gfx950"), None),
];

impl Library {
    /// Every library.
    pub const ALL: &[Self] = &[
        Self::Rocblas,
        Self::Hipblaslt,
        Self::ComposableKernel,
        Self::CkGemm,
        Self::Rocwmma,
        Self::Aotriton,
    ];

    /// The name that `--needs` and `rocmkit.toml` take.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rocblas => "rocblas",
            Self::Hipblaslt => "hipblaslt",
            Self::ComposableKernel => "ck",
            Self::CkGemm => "ck-gemm",
            Self::Rocwmma => "rocwmma",
            Self::Aotriton => "aotriton",
        }
    }

    /// The filter for AMD's Linux build of this library in a release.
    pub const fn in_release(self, rocm: RocmVersion) -> LibraryFilter {
        LibraryFilter {
            library: self,
            rocm: Some(rocm),
        }
    }

    /// The filter for the newest release whose build of this library is known.
    pub const fn in_newest_release(self) -> LibraryFilter {
        LibraryFilter {
            library: self,
            rocm: None,
        }
    }

    /// Whether AMD's Linux build of it in `rocm` has kernels for a device; `None` if that is not known.
    #[doc(hidden)]
    pub fn covers(self, device: TargetId, rocm: RocmVersion) -> Option<bool> {
        let fact = self.component().covers_device(device, rocm, Os::Linux);
        let listed = CK_GEMM.iter().find(|(it, _)| *it == device.processor());
        match (fact.answer(), self, listed) {
            (Answer::No, ..) | (Answer::Yes, Self::CkGemm, None) => Some(false),
            (Answer::Yes, Self::CkGemm, Some((_, Some(_doubt)))) => None,
            (Answer::Yes, ..) => Some(true),
            _ => None,
        }
    }

    const fn component(self) -> Component {
        match self {
            Self::Rocblas => Component::Rocblas,
            Self::Hipblaslt => Component::Hipblaslt,
            Self::ComposableKernel | Self::CkGemm => Component::ComposableKernel,
            Self::Rocwmma => Component::Rocwmma,
            Self::Aotriton => Component::Aotriton,
        }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Keeps the targets that a [`Library`] has kernels for. A generic target needs some of its
/// members to have them, and is in doubt unless all do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryFilter {
    library: Library,
    rocm: Option<RocmVersion>,
}

impl LibraryFilter {
    fn newest_known(self) -> RocmVersion {
        let has_row =
            |rocm: &RocmVersion| self.library.component().processors(*rocm).next().is_some();
        let mut releases = ReleaseLine::all().rev().map(ReleaseLine::version);
        releases
            .find(has_row)
            .unwrap_or(ReleaseLine::newest().version())
    }

    fn judge_device(self, device: TargetId) -> Decision {
        if self.library != Library::CkGemm {
            return self.by_coverage(device);
        }
        match CK_GEMM.iter().find(|(it, _)| *it == device.processor()) {
            None => Decision::Drop("it is not among the targets of PyTorch's CK GEMMs".to_owned()),
            Some((_, None)) => self.by_coverage(device),
            Some((_, Some(doubt))) => self
                .by_coverage(device)
                .and(Decision::Doubt((*doubt).to_owned())),
        }
    }

    fn by_coverage(self, device: TargetId) -> Decision {
        let processor = device.processor();
        let component = self.library.component();
        let tabled = self.rocm.filter(|it| !it.is_newer_than_known());
        let rocm = tabled.unwrap_or_else(|| self.newest_known());
        let newest = if tabled.is_some() {
            ""
        } else {
            ", the newest known,"
        };
        let build = format!("{component} in ROCm {rocm}{newest}");
        let fact = component.covers_device(device, rocm, Os::Linux);
        match fact.answer() {
            Answer::Yes => self
                .build_issue(processor, rocm)
                .map_or(Decision::Keep, Decision::Doubt),
            Answer::No => {
                let mut reason = format!("{build} has no kernels for it");
                if let Some(weakness) = fact.basis().weakness() {
                    reason += &format!(" ({weakness})");
                }
                // A release or a GPU that came after the tables may have changed that.
                let later = tabled.is_none() && (self.rocm.is_some() || !processor.is_known());
                if later {
                    Decision::Doubt(reason)
                } else {
                    Decision::Drop(reason)
                }
            }
            _ => {
                let why = fact.note().unwrap_or("the tables cannot tell");
                Decision::Doubt(format!("{build} may have no kernels for it: {why}"))
            }
        }
    }

    fn build_issue(self, processor: Processor, rocm: RocmVersion) -> Option<String> {
        let subject = Subject::Component(self.library.component());
        let situation = Situation::new(processor, rocm, Os::Linux);
        KnownIssue::all()
            .iter()
            .filter(|it| {
                it.phase() == Phase::Build && it.subject() == subject && !it.restates_table()
            })
            .find(|it| it.applies(&situation) != Answer::No)
            .map(KnownIssue::summary)
    }
}

impl Filter for LibraryFilter {
    fn judge(&self, target: TargetId) -> Decision {
        let (processor, library) = (target.processor(), self.library);
        if processor.is_spirv() {
            return Decision::Doubt(format!(
                "it also loads on GPUs that {library} has no kernels for"
            ));
        }
        if processor.members().next().is_none() {
            return self.judge_device(target);
        }
        let judge_member =
            |member| self.judge_device(TargetId::new(member).with(Feature::Xnack, target.xnack()));
        let lacks = |member: &Processor| matches!(judge_member(*member), Decision::Drop(_));
        let lacking: TargetList = processor.members().filter(lacks).collect();
        if lacking.is_empty() {
            let decisions = processor.members().map(judge_member);
            decisions.fold(Decision::Keep, Decision::and)
        } else if lacking.len() == processor.members().count() {
            Decision::Drop(format!("{library} has kernels for none of its members"))
        } else {
            Decision::Doubt(format!(
                "{library} has no kernels for its members {lacking}"
            ))
        }
    }
}
