//! The releases that a HIP runtime can be, as far as its files and the tables tell.

use std::collections::BTreeSet;

use gfx_arch::Processor;
use rocm_version::{HipVersion, ReleaseLine, RocmVersion, Status};

use crate::Rocm;
use crate::knowledge::{self, Answer, Behaviour, Fact, Library, Os, Recognition};

#[derive(Clone, Debug, Default)]
pub(crate) struct Releases {
    possible: Vec<RocmVersion>,
    /// The release that its files state, where that lies outside the tables.
    untabled: Option<RocmVersion>,
    is_newer: bool,
    /// Whether the software brings it, so that it is not the machine's.
    pub(super) is_own: bool,
    /// The processors that its rocBLAS has files for.
    served: BTreeSet<Processor>,
}

impl Releases {
    /// Those of a machine's ROCm.
    pub(crate) fn of(rocm: &Rocm) -> Self {
        match rocm {
            Rocm::Release(version) => Self {
                possible: vec![*version],
                ..Self::default()
            },
            Rocm::Installed(install) => {
                let soname = install.libraries.iter().map(String::as_str).rfind(|name| {
                    Library::of(name).is_some_and(Library::is_hip_runtime) && is_soname(name)
                });
                let symbols: Vec<_> = install
                    .hip_symbol_versions
                    .iter()
                    .flatten()
                    .cloned()
                    .collect();
                Self {
                    is_own: false,
                    served: install.rocblas.clone().unwrap_or_default(),
                    ..Self::of_own(install.version, install.hip, soname, &symbols)
                }
            }
            Rocm::Any | Rocm::Missing => Self::default(),
        }
    }

    /// Those of a runtime that the software brings: by the version stated, else by HIP's, else by the
    /// runtime's name and symbol versions. One that is newer than the tables is taken for the newest.
    pub(crate) fn of_own(
        version: Option<RocmVersion>,
        hip: Option<HipVersion>,
        soname: Option<&str>,
        symbols: &[String],
    ) -> Self {
        let is_newer = version.map_or(
            hip.is_some_and(HipVersion::is_newer_than_known),
            RocmVersion::is_newer_than_known,
        );
        let mut possible: Vec<_> = match (version.filter(|it| it.known_line().is_some()), hip) {
            _ if is_newer => vec![ReleaseLine::newest().version()],
            (Some(version), _) => vec![version],
            (None, Some(hip)) => hip.origin().lines().iter().map(|it| it.version()).collect(),
            (None, None) => Vec::new(),
        };
        if let Some(soname) = soname.filter(|_| possible.is_empty()) {
            let fits = |&rocm: &RocmVersion| {
                let lacks = |it: &String| knowledge::has_symbol_version(it, rocm).is_no();
                knowledge::has_soname(soname, rocm).is_yes() && !symbols.iter().any(lacks)
            };
            possible.extend(ReleaseLine::all().map(ReleaseLine::version).filter(fits));
        }
        let is_untabled = |it: &RocmVersion| is_newer || it.status() == Status::OlderThanKnown;
        Self {
            possible,
            untabled: version.filter(is_untabled),
            is_newer,
            is_own: true,
            served: BTreeSet::new(),
        }
    }

    pub(crate) fn possible(&self) -> &[RocmVersion] {
        &self.possible
    }

    /// Whether its files show that it is newer than the tables.
    pub(crate) fn is_newer(&self) -> bool {
        self.is_newer
    }

    /// Its release, if it can only be one.
    pub(crate) fn single(&self) -> Option<RocmVersion> {
        match self.possible[..] {
            [release] if !self.is_newer => Some(release),
            _ => None,
        }
    }

    /// Whether it behaves so; `None` where the releases that it can be disagree, or it can be any.
    pub(crate) fn does(&self, behaviour: Behaviour) -> Option<Fact> {
        let mut facts = self.possible.iter().map(|&it| behaviour.of(it));
        let first = facts.next()?;
        facts
            .all(|fact| fact.answer() == first.answer())
            .then_some(first)
    }

    /// What to ask a table that also answers for releases outside it.
    pub(super) fn stated_or_possible(&self) -> &[RocmVersion] {
        match &self.untabled {
            Some(version) => std::slice::from_ref(version),
            None => &self.possible,
        }
    }

    /// Whether it knows a GPU. Kernel files for the GPU rule out the releases that could not know it.
    pub(crate) fn know(&self, processor: Processor, os: Os) -> Recognition {
        let releases = self.stated_or_possible();
        if releases.len() > 1 && self.served.contains(&processor) {
            let mut each = releases
                .iter()
                .map(|&it| knowledge::knows_gpu(&[it], processor, os));
            if let Some(known) = each.find(|it| it.answer == Answer::Yes) {
                return known;
            }
        }
        knowledge::knows_gpu(releases, processor, os)
    }
}

/// `libamdhip64.so.7` or `amdhip64_7.dll`, and not a link or the full file name.
fn is_soname(name: &str) -> bool {
    name.split_once(".so.")
        .map_or(name.ends_with(".dll"), |(_, version)| {
            !version.contains('.')
        })
}
